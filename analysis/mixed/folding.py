"""Tests where one item is shown at several levels, to the same people or to different groups.

An item's stimuli are folded into one, each as a further system. A hypothesis's score for a
participant and item is then their own contrast between those levels, so whatever the item or the
participant adds to all levels alike drops out. Between groups it is the item's part that drops out:
each participant departs from their own group's mean.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from amodal.analysis.mixed import crossed
from amodal.analysis.mixed.people import grouped_df, within_share
from amodal.analysis.mixed.result import ALONE_IN_GROUP, LEAST_STIMULI, Result
from amodal.analysis.mixed.values import Values

LEAST_PAIRED = 0.5  # of the answers: with fewer, each stimulus is scored by itself


@dataclass(frozen=True)
class Structure:
    item: np.ndarray  # [stimulus]
    of_cell: np.ndarray  # [cell]: the group that has it
    of_participant: np.ndarray


def test(values: Values, structure: Structure, hypotheses: Sequence[np.ndarray]) -> list[Result]:
    """As `crossed.test`. The conditions of `values` and of the weights are cells."""
    results, alike = [Result()] * len(hypotheses), defaultdict(list)
    for index, weights in enumerate(hypotheses):
        share = within_share(weights, structure.of_cell)
        alike[weights.any(axis=(0, 1)).tobytes(), share].append(index)
    for (cells, share), indices in alike.items():
        own = [hypotheses[index] for index in indices]
        found = _test(values, structure, np.frombuffer(cells, bool), own, share)
        for index, result in zip(indices, found, strict=True):
            results[index] = result
    return results


def _test(
    values: Values,
    structure: Structure,
    used: np.ndarray,
    hypotheses: list[np.ndarray],
    share: float,
) -> list[Result]:
    stimuli = np.flatnonzero(used[values.condition])
    by_item = defaultdict(list)
    for stimulus in stimuli[values.condition[stimuli].argsort(kind="stable")].tolist():
        by_item[structure.item[stimulus]].append(stimulus)
    groups = np.unique(structure.of_cell[used])
    present = np.asarray(values.answered[:, stimuli].any(axis=1))
    if len(groups) > 1 and _sizes(structure, present)[groups].min() < 2:
        return [Result(note=ALONE_IN_GROUP)] * len(hypotheses)
    if len(by_item) == len(stimuli):
        return crossed.test(values, hypotheses)
    # Items with the same cells form a stratum. One that only lacks answers is left out.
    cells_of = {item: tuple(values.condition[own].tolist()) for item, own in by_item.items()}
    counts = {k: n for k, n in Counter(cells_of.values()).items() if n >= LEAST_STIMULI}
    strata = [own for own in counts if not any(set(own) < set(other) for other in counts)]
    kept = [item for item in by_item if cells_of[item] in strata]
    in_cell = np.zeros(len(used))
    for own in strata:
        in_cell[list(own)] += counts[own]
    if not in_cell[used].all():
        return crossed.test(values, hypotheses)

    slots = max(map(len, strata))
    at = np.array([by_item[item] + [-1] * (slots - len(by_item[item])) for item in kept]).T
    filled = at >= 0  # [slot, item]
    group = structure.of_cell[values.condition[at]]
    due = filled[:, None] & (group[:, None] == structure.of_participant[:, None])  # [slot, p, item]
    given = due & np.moveaxis(values.answered[:, at], 0, 1)
    answered = (given == due).all(axis=0) & due.any(axis=0)
    present = answered.any(axis=1)
    sizes = _sizes(structure, present)
    few = (given & answered).sum() < LEAST_PAIRED * values.answered[:, stimuli].sum()
    if few or (len(groups) > 1 and sizes[groups].min() < 2):
        return crossed.test(values, hypotheses)

    given &= answered
    means, deviations = _recentred(values, at, given)
    if len(groups) > 1:
        # So scaled, the scores' mean is the contrast, and their spread that within the groups.
        size, everyone = np.maximum(sizes[group], 2), present.sum()
        widened = np.sqrt(size / (size - 1) * (everyone - 1) / everyone)
        deviations *= (widened * answered.sum(axis=0) / np.maximum(given.sum(axis=1), 1))[:, None]
    folded = Values(
        np.where(filled, means, 0).reshape(-1, len(kept)),
        deviations.reshape(-1, *answered.shape),
        answered,
        np.array([strata.index(cells_of[item]) for item in kept]),
        values.shape[at[0]],
        share * grouped_df(sizes[groups]) if len(groups) > 1 else None,
        values.closed_form,
    )
    spread = np.zeros((len(used), slots, len(strata)))
    for i, own in enumerate(strata):
        spread[own, range(len(own)), i] = counts[own] / in_cell[list(own)]
    weights = [
        np.tensordot(own, spread, 1).reshape(len(own), -1, len(strata)) for own in hypotheses
    ]
    note = f"On the {len(kept)} of {len(by_item)} shapes with all levels." * (
        len(kept) < len(by_item)
    )
    return [result.noting(note) for result in crossed.test(folded, weights)]


def _sizes(structure: Structure, present: np.ndarray) -> np.ndarray:
    return np.bincount(structure.of_participant[present], minlength=structure.of_cell.max() + 1)


def _recentred(values: Values, at: np.ndarray, given: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Means [system, slot, item] and deviations [system, slot, participant, item]."""
    deviations = np.moveaxis(values.deviations[..., at], 1, 2) * given
    raters = given.sum(axis=1)
    shift = deviations.sum(axis=2) / np.maximum(raters, 1)
    means = values.means[:, at]
    means[: len(shift)] += np.where(raters, shift, np.nan)
    return means, (deviations - shift[:, :, None]) * given
