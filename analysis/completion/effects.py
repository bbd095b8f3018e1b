"""An effect that is planted in simulated observers: "style=line:0.1"."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from amodal.analysis.completion import levels
from amodal.common.errors import InputError
from amodal.common.numbers import parse_number
from amodal.conditions.completion.condition import FACTORS
from amodal.experiment.task import Row

_SHORT = {"gap": "gap_percent", "class": "shape_class"}
_YES_NO = {"true": "1", "yes": "1", "false": "0", "no": "0"}


@dataclass(frozen=True)
class Effect:
    """Settings at one level lie this much farther outward, in shape units."""

    key: str
    level: str
    size: float

    @classmethod
    def parse(cls, text: str, rows: Sequence[Row]) -> Self:
        """`rows` are the study's stimuli, as they are planned."""
        shown = {
            key: {levels.text(row.get(key)) for row in rows} - {""}
            for key in (*levels.CONDITION, *FACTORS)
        }
        shown = {key: own for key, own in shown.items() if len(own) > 1}
        if not shown:
            raise InputError(
                f"--effect {text}: nothing varies in this study. For a bias, use --bias."
            )
        example = next(
            f"{key}={max(own, key=levels.rank)}:0.1" for key, own in reversed(shown.items())
        )
        try:
            key, level, size = map(str.strip, re.split(r"=|:(?=[^:]*$)", text))
            amount = parse_number(size)
        except ValueError:
            raise InputError(
                f"--effect {text}: write a level and its shift in shape units, like {example}."
            ) from None
        if (key := _SHORT.get(key.lower(), key.lower())) not in shown:
            raise InputError(
                f"--effect {text}: {key} does not vary in this study. These do: {', '.join(shown)}."
            )
        spellings = [level, level.lower(), _YES_NO.get(level.lower())]
        with suppress(ValueError):
            spellings.append(levels.text(parse_number(level.rstrip("%°"))))
        if (found := next((each for each in spellings if each in shown[key]), None)) is None:
            known = ", ".join(sorted(shown[key], key=levels.rank))
            raise InputError(f"--effect {text}: {key} has no level {level}. Its levels: {known}.")
        return cls(key, found, amount)

    def on(self, row: Row) -> float:
        return self.size * (levels.text(row.get(self.key)) == self.level)
