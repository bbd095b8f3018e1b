"""From the inside-or-outside answers to a stimulus, to where its contour was seen and how sharply.

The chance of "outside" is a cumulative normal of the dot's offset, with a fixed lapse rate. Its
mean is the *location* and its SD the *precision*. One stimulus has too few trials for an SD of its
own, so that is drawn toward the SD which fits all of the participant's stimuli in the cell.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.special import logsumexp, ndtr, softmax

from amodal.analysis.completion.levels import cell

LAPSE = 0.01  # of each wrong key
FEWEST_TRIALS = 12  # of a stimulus, for a location
AT_LIMIT = 0.25  # of its trials at an end of the range: the contour may lie beyond
_LOG_SDS = np.linspace(np.log(0.005), np.log(4), 31)  # in shape units
_BETWEEN_STIMULI = 0.4  # the SD of log precision that is assumed
_STEPS = 81


def located(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a participant and stimulus, like a trial with a setting.

    It has `response_deg`, the location; `precision`, in shape units; and `choices`, their number.
    Answers that never changed show no precision.
    """
    trials = trials.assign(at_limit=trials["dot_deg"].abs() >= trials["range_deg"] - 1e-5)
    pairs = trials.groupby(["participant", "stimulus"], sort=False)
    means = [name for name in ("trial", "at_limit", "confidence") if name in trials]
    rows = (
        pairs.head(1)
        .set_index(["participant", "stimulus"])
        .drop(columns=["staircase", "dot_deg", "outside"])
    )
    rows[means], rows["rt_s"], rows["choices"] = (
        pairs[means].mean(),
        pairs["rt_s"].median(),
        pairs.size(),
    )
    rows["dropped_frames"] = pairs["dropped_frames"].median()
    rows = rows[rows["choices"] >= FEWEST_TRIALS].reset_index()
    dots = (trials["dot_deg"] / trials["shape_unit_deg"]).to_numpy()
    outside, places = trials["outside"].to_numpy(), pairs.indices
    found = np.empty((len(rows), 2))
    for at in rows.groupby(["participant", *cell(rows)], dropna=False).indices.values():
        own = rows.iloc[at]
        limits = own["range_deg"] / own["shape_unit_deg"]
        pieces = zip(own["participant"], own["stimulus"], limits, strict=True)
        found[at] = fitted(
            [(dots[places[p, s]], outside[places[p, s]], limit) for p, s, limit in pieces]
        )
    response_deg = found[:, 0] * rows["shape_unit_deg"]
    error_deg = response_deg - rows["truth_deg"].astype(float)
    return rows.assign(
        response_deg=response_deg,
        error_deg=error_deg,
        error=error_deg / rows["shape_unit_deg"],
        precision=found[:, 1],
        at_limit=(rows["at_limit"] >= AT_LIMIT).astype(int),
    )


def _by_sd(dots: np.ndarray, outside: np.ndarray, limit: float) -> tuple[np.ndarray, np.ndarray]:
    """At each SD, the log likelihood over all locations in the range, and their posterior mean."""
    shown, which = np.unique(dots.round(6), return_inverse=True)
    yes = np.bincount(which, outside)
    no, sds = np.bincount(which) - yes, np.exp(_LOG_SDS)[:, None]
    # The grid is finest where the staircases settled, which is where a sharp observer needs it.
    centre, width = (
        np.median(dots[len(dots) // 2 :]),
        max(np.diff(shown).min(initial=limit), limit / 200),
    )
    ends = np.arcsinh((np.array([-limit, limit]) - centre) / width)
    grid = centre + width * np.sinh(np.linspace(ends[0], ends[1], _STEPS))
    chance = LAPSE + (1 - 2 * LAPSE) * ndtr((shown - grid[:, None]) / sds[..., None])
    joint = np.log(chance) @ yes + np.log1p(-chance) @ no + np.log(np.gradient(grid))
    return logsumexp(joint, axis=1), softmax(joint, axis=1) @ grid


def fitted(stimuli: Sequence[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """Each one's location and precision, from its dots, answers and range. They are of one cell."""
    evidence, locations = np.moveaxis(np.array([_by_sd(*each) for each in stimuli]), 1, 0)
    shared = softmax(evidence.sum(axis=0)) @ _LOG_SDS
    posterior = softmax(evidence - (_LOG_SDS - shared) ** 2 / (2 * _BETWEEN_STIMULI**2), axis=1)
    changed = [np.ptp(answers) > 0 for _, answers, _ in stimuli]
    precision = np.where(changed, np.exp(posterior @ _LOG_SDS), np.nan)
    return np.column_stack([(posterior * locations).sum(axis=1), precision])
