"""One way of reading a table's rows as stimuli and answers: an index base, a sign and a scale."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from amodal.analysis.completion.importing.table import Trials
from amodal.stimuli.gaps import MIN_VISIBLE, Stimulus, hidden_count, occlude
from amodal.stimuli.geometry import MIDDLE, signed_area

Positive = Literal["outward", "inward", "up", "down", "right", "left"]
GAP = ["outline", "first_hidden", "n_hidden", "probe_at"]
_AXES = {"right": (0, 1), "left": (0, -1), "up": (1, 1), "down": (1, -1)}


def with_gaps(trials: Trials, outlines: pd.Series) -> pd.DataFrame:
    """The rows with `outline`, `dots`, `n_hidden`, `gap_percent`, and their `gap`'s number."""
    rows = trials.rows.assign(outline=outlines, dots=[len(shape.points) for shape in outlines])
    if "probe_at" not in rows:
        rows["probe_at"] = MIDDLE
    stated = "gap_percent" in rows
    by_percent = (
        [hidden_count(*pair) for pair in zip(rows["dots"], rows["gap_percent"], strict=True)]
        if stated
        else None
    )
    if "n_hidden" not in rows:
        rows["n_hidden"] = by_percent
    if not stated:
        rows["gap_percent"] = (100 * (rows["n_hidden"] + 1) / rows["dots"]).round(1)
    for row in rows[~rows["n_hidden"].between(1, rows["dots"] - MIN_VISIBLE)].itertuples():
        raise trials.error(
            row.Index,
            f"the gap would hide {max(row.n_hidden, 0)} of {row.dots} dots. Give n_hidden from 1 "
            f"to {row.dots - MIN_VISIBLE}, or gap_percent as a percentage, like 25.",
        )
    rows["gap"] = rows.groupby(GAP, sort=False).ngroup()
    return rows


@dataclass(frozen=True, eq=False)
class Reading:
    rows: pd.DataFrame  # from `with_gaps`
    first_index: int = 0

    @cached_property
    def stimuli(self) -> list[Stimulus | None]:
        """Of each gap. None where the hidden part meets the probe line more than once."""
        found: list[Stimulus | None] = []
        for shape, first, n_hidden, at in self.rows.drop_duplicates("gap")[GAP].itertuples(
            index=False
        ):
            found.append(None)
            with suppress(ValueError):
                share = at if signed_area(shape.points) > 0 else 1 - at
                found[-1] = occlude(shape.points, first - self.first_index, n_hidden, share)
        return found

    @cached_property
    def about(self) -> pd.DataFrame:
        """Each row's probe line, truth and shape unit. NaN without a stimulus."""
        own = [
            (*s.line.midpoint, *s.line.normal, s.line.chord, s.truth, s.shape_unit)
            if s
            else [np.nan] * 7
            for s in self.stimuli
        ]
        table = pd.DataFrame(own, columns=["x", "y", "nx", "ny", "chord", "truth", "unit"])
        return table.iloc[self.rows["gap"]].set_axis(self.rows.index)

    def sign(self, positive: Positive) -> pd.Series | int:
        """What turns a number that is positive in this direction into an outward offset."""
        if positive in _AXES:
            axis, sign = _AXES[positive]
            return sign * np.sign(self.about[("nx", "ny")[axis]]).replace(0, 1)
        return 1 if positive == "outward" else -1

    def offsets(self, positive: Positive = "outward", scale: float = 1) -> pd.Series:
        """Each answer on its probe line, positive outward."""
        if "response" in self.rows:
            return self.rows["response"] * scale * self.sign(positive)
        return self._apart(scale)[0]

    def aside(self, scale: float = 1, flip: int = 1) -> pd.Series:
        """How far each point lies beside its probe line, in chords."""
        return self._apart(scale, flip)[1].abs() / self.about["chord"]

    def _apart(self, scale: float, flip: int = 1) -> tuple[pd.Series, pd.Series]:
        line = self.about
        x, y = (
            self.rows["response_x"] * scale - line["x"],
            self.rows["response_y"] * scale * flip - line["y"],
        )
        return x * line["nx"] + y * line["ny"], y * line["nx"] - x * line["ny"]
