"""What the user chose for each photograph: --pick, --point, --box and --refine."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any

import numpy as np

from amodal.common.errors import InputError
from amodal.stimuli.grouping.cutting import Hint
from amodal.stimuli.grouping.photos import Source

_EXAMPLES = {"pick": "3", "point": "120,80", "box": "10,20,300,240"}
_LEAST_BOX_PX = 8


@dataclass(frozen=True)
class Choice:
    """Places are in the upright photograph's pixels, from its top left corner."""

    pick: int = 1
    point: Sequence[float] | None = None
    box: Sequence[float] | None = None
    refine: str = "pixels"

    def hint(self, size: tuple[int, int]) -> Hint:
        """Raises ValueError if a place does not suit a picture of that size."""
        point: Any = self.point and tuple(np.divide(self.point, size).tolist())
        box: Any = self.box and tuple(np.sort(np.reshape(self.box, (2, 2)) / size, axis=0).flat)
        for option, shares in (("point", point), ("box", box)):
            if shares and not (max(shares) <= 1 and min(shares) >= 0):
                raise ValueError(
                    f"--{option} lies outside its {size[0]} × {size[1]} pixels; give x and y from "
                    "the top left corner"
                )
        if box and (np.subtract(box[2:], box[:2]) * size).min() < _LEAST_BOX_PX:
            raise ValueError(
                "--box is too thin; give two opposite corners, as left,top,right,bottom"
            )
        if box and point and not all(box[i] <= point[i] <= box[i + 2] for i in (0, 1)):
            raise ValueError("--point lies outside --box; move one of them")
        return Hint(point, box)


def stated(
    options: Mapping[str, Sequence[str]], sources: list[Source]
) -> dict[str, dict[str, Any]]:
    """By source, the changes to its `Choice`. A new place drops the earlier pick and place."""
    found: dict[str, dict[str, Any]] = {}
    for option, texts in options.items():
        example = _EXAMPLES[option]
        for text in texts:
            name, _, value = text.rpartition("=")
            words = re.split(r"[,;\s]+", value.strip("()[] "))
            pattern = r"0*[1-9]\d{0,5}" if option == "pick" else r"-?\d{1,9}(\.\d+)?"
            if len(words) != len(example.split(",")) or not all(
                re.fullmatch(pattern, w) for w in words
            ):
                raise InputError(f"--{option} {text}: write it like --{option} NAME={example}.")
            own = found.setdefault(_named(name.strip(), sources, f"--{option} {text}"), {})
            own[option] = int(words[0]) if option == "pick" else [*map(float, words)]
    anew = {"pick": 1, "point": None, "box": None}
    return {name: own if set(own) == {"pick"} else anew | own for name, own in found.items()}


def _named(name: str, sources: list[Source], option: str) -> str:
    if not name and len(sources) == 1:
        return sources[0].name
    known = {own.path.name.casefold(): own.name for own in sources[::-1]}
    known |= {(own.name + own.path.suffix).casefold(): own.name for own in sources}
    known |= {own.name.casefold(): own.name for own in sources}
    if (key := name.replace("\\", "/").casefold()) not in known:
        like = get_close_matches(key, known, 1, 0)[0]
        raise InputError(
            f"{option}: put the name of one of these photographs before the =, such as "
            f"{known[like]}."
        )
    return known[key]
