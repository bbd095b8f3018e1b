"""Signs that a table has been read the wrong way: counted from 1, the other way up, in other units.

Each is an error only where the data show it, and only if the analyst has not stated that choice.
"""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import get_args

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import stdtr

from amodal.analysis.completion.importing.reading import Positive, Reading
from amodal.analysis.completion.importing.table import Trials
from amodal.common.errors import InputError
from amodal.models import complete
from amodal.models.interface import ModelFailure

ALPHA = 1e-3  # for refusing a table
FEWEST_GAPS = 20
MOST_GAPS = 1500  # are enough to tell
ON_LINE, NEAR_LINE = 0.004, 0.25  # in chords
_PLAUSIBLE = (0.08, 6)  # the answers' size over the truths'


@dataclass(frozen=True)
class Stated:
    """What the analyst said of the table. None is for what they did not."""

    first_index: int | None = None
    positive: Positive | None = None
    scale: float | None = None


def examined(trials: Trials, reading: Reading, stated: Stated) -> list[str]:
    """Raises an InputError with the mend, or gives what the checks found."""
    rows, base = reading.rows, reading.first_index
    for row in rows[~(rows["first_hidden"] - base).between(0, rows["dots"] - 1)].itertuples():
        mend = (
            "If it counts from 1, add --first-index 1."
            if row.first_hidden == row.dots
            else "Mend it, or check --first-index."
        )
        raise trials.error(
            row.Index,
            (
                f"first_hidden is {row.first_hidden}, but '{row.shape}' has the dots {base} to "
                f"{row.dots - 1 + base}. {mend}"
            ),
        )
    other = (
        replace(reading, first_index=1)
        if stated.first_index is None and rows["first_hidden"].min()
        else None
    )
    if "response" not in rows and (found := _of_points(trials, reading, other, stated)):
        return found
    return _of_offsets(trials, reading, other, stated)


def _of_points(
    trials: Trials, reading: Reading, other: Reading | None, stated: Stated
) -> list[str]:
    """Points on their probe lines settle everything. Those only near them settle nothing."""
    scale = stated.scale or 1
    if (aside := reading.aside(scale).median()) < ON_LINE:
        return ["The answers lie on their probe lines, which confirms the index and the axes."]
    opening = f"{trials.path}: the answers lie {aside:.0%} of a chord beside their probe lines"
    if other and other.aside(scale).median() < max(ON_LINE, aside / 2):
        raise InputError(
            f"{opening}, but on them if first_hidden counts from 1. Add --first-index 1."
        )
    if reading.aside(scale, flip=-1).median() < min(aside / 2, NEAR_LINE):
        raise InputError(
            f"{opening}, but on them with y the other way up. Turn the sign of response_y."
        )
    if not aside < NEAR_LINE:
        raise InputError(
            f"{opening}. Give response_x and response_y in the shape file's own coordinates, "
            "with its origin and its direction of y. --scale mends only the unit."
        )
    trials.notes.append(
        f"The answers lay {aside:.0%} of a chord beside their probe lines, and were projected "
        "onto them."
    )
    return []


def _of_offsets(
    trials: Trials, reading: Reading, other: Reading | None, stated: Stated
) -> list[str]:
    scale, positive, path = stated.scale or 1, stated.positive or "outward", trials.path
    about = reading.about
    ratio = (reading.offsets(positive, scale) / about["unit"]).abs().median() / (
        about["truth"] / about["unit"]
    ).abs().median()
    if stated.scale is None and ratio > _PLAUSIBLE[1]:
        raise _other_unit(trials, ratio)
    cues = cache(_cues)

    def fit(own: Reading, way: Positive) -> pd.Series:
        return _unexplained(own, own.offsets(way, scale), cues(own))

    if len(misses := fit(reading, positive)) < FEWEST_GAPS:
        return ["There are too few stimuli to check the sign and the index. Look at the picture."]
    if stated.positive is None and "response" in reading.rows:
        best = min(get_args(Positive), key=lambda way: fit(reading, way).sum())
        if _better(fit(reading, best), misses, 5):
            raise InputError(
                f"{path}: the answers follow the shapes better if positive means {best} than if it "
                f"means outward. Add --positive {best}, or --positive outward if you are sure."
            )
    if other and _better(fit(other, positive), misses):
        raise InputError(
            f"{path}: first_hidden is never 0, and the answers follow the shapes better if it "
            "counts from 1. Add --first-index 1, or --first-index 0 if you are sure."
        )
    blind = _unexplained(reading, reading.offsets(positive, scale), cues(reading).iloc[:, :0])
    if not _better(misses, blind):
        return [
            (
                "The answers were not shown to follow the shapes, so nothing confirms their sign "
                "or index."
            )
        ]
    if stated.scale is None and ratio < _PLAUSIBLE[0]:
        raise _other_unit(trials, ratio)
    found = ["The answers follow the shapes with this sign."]
    if other and not _better(misses, fit(other, positive)):
        found.append(
            "first_hidden is never 0, and the answers do not show whether it counts from 0 or 1. "
            "Make sure."
        )
    return found


def _other_unit(trials: Trials, ratio: float) -> InputError:
    return InputError(
        f"{trials.path}: the answers are {ratio:.2g} times the size of the true offsets, so they "
        "seem to be in another unit than the shapes. Convert them with --scale FACTOR, or add "
        "--scale 1 if you are sure."
    )


def _cues(reading: Reading) -> pd.DataFrame:
    """What an observer's offset may follow on each gap, in shape units."""
    rows = {}
    for gap, stimulus in enumerate(reading.stimuli[:MOST_GAPS]):
        with suppress(ModelFailure):
            if stimulus:
                curves = (
                    complete("elastica", stimulus.visible, stimulus.n_hidden, lam=lam).curve
                    for lam in (8, 128)
                )
                rows[gap] = (
                    np.array([stimulus.truth, *map(stimulus.line.crossing, curves)])
                    / stimulus.shape_unit
                )
    return pd.DataFrame.from_dict(rows, orient="index")


def _unexplained(reading: Reading, offsets: pd.Series, cues: pd.DataFrame) -> pd.Series:
    """Each gap's squared miss when the cues, with weights from 0 up, predict its mean answer."""
    rows = reading.rows
    answers = (offsets / reading.about["unit"]).groupby(rows["gap"]).mean().reindex(cues.index)
    table = cues.assign(answer=answers).dropna()
    table -= table.groupby(rows.groupby("gap")["gap_percent"].first()).transform("mean")
    y, x = table.pop("answer"), table.to_numpy(float)
    return (y - x @ nnls(x, y)[0] if x.size else y) ** 2


def _better(misses: pd.Series, than: pd.Series, choices: int = 1) -> bool:
    """By a paired test of the misses' sizes: a few wild gaps would sway their squares."""
    gain = (np.sqrt(than) - np.sqrt(misses)).dropna()
    if len(gain) < FEWEST_GAPS or not gain.std() > 0:
        return False
    return bool(stdtr(len(gain) - 1, -gain.mean() / gain.sem()) < ALPHA / choices)
