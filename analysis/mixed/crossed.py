"""Tests with participants and stimuli both random: one mixed model for each hypothesis.

A hypothesis's weights turn the systems' values into one score for each participant and stimulus,
such as a model's error less a person's. The mean of the scores is the contrast, and the ways in
which they vary are its sources of error. So no test borrows a variance from other gaps, classes or
systems, and none needs their correlations. A model's value is the same in all scores of a stimulus:
it falls to that stimulus's random effect and counts once.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from amodal.analysis.mixed import corrections, reml
from amodal.analysis.mixed.likelihood import Layout, Sums
from amodal.analysis.mixed.result import LEAST_STIMULI, ROUNDING, THEIRS_ALONE, Result
from amodal.analysis.mixed.values import Values

# With fewer, participants who agree by chance would earn the stimuli's degrees of freedom.
ENOUGH_PARTICIPANTS = 4
BATCH_NUMBERS = 1_000_000  # tests are fitted together, in arrays of about this size


def test(values: Values, hypotheses: Sequence[np.ndarray]) -> list[Result]:
    """The result for each array of weights [contrast, system, condition]."""
    missing = np.isnan(values.means)
    results, notes = [Result()] * len(hypotheses), [""] * len(hypotheses)
    alike = defaultdict(list)  # tests that can be fitted together
    for index, weights in enumerate(hypotheses):
        used = abs(weights).sum(axis=0)
        systems, conditions = used.sum(axis=1) > 0, used.sum(axis=0) > 0
        wanted = conditions[values.condition]
        stimuli = wanted & ~missing[systems].any(axis=0)
        counts = np.bincount(values.condition[stimuli], minlength=len(conditions))
        if counts[conditions].min() >= LEAST_STIMULI:
            people = bool(systems[: len(values.deviations)].any())
            alike[stimuli.tobytes(), len(weights), people].append(index)
            if stimuli.sum() < wanted.sum():
                notes[index] = f"On the {stimuli.sum()} of {wanted.sum()} stimuli with values."
        elif systems[0] and missing[0, wanted].any():
            notes[index] = "Not tested: people's MAD needs a second participant."
        else:
            notes[index] = f"Not tested: a condition has under {LEAST_STIMULI} stimuli with values."

    for (stimuli_key, n_contrasts, people), indices in alike.items():
        part = values.on(np.frombuffer(stimuli_key, bool))
        conditions, condition = np.unique(part.condition, return_inverse=True)
        layout = Layout(part.answered, condition)
        size = n_contrasts * (part.means.size + part.answered.size)
        size += reml.POINTS * len(conditions) * len(layout.merge) ** 2 if people else 0
        n_batches = min(len(indices), 1 + len(indices) * size // BATCH_NUMBERS)
        for batch in np.array_split(indices, n_batches):
            weights = np.array([hypotheses[index][..., conditions] for index in batch])
            for index, result in zip(batch, _fit(part, layout, weights, people), strict=True):
                results[index] = result
    return [result.noting(note) for result, note in zip(results, notes, strict=True)]


# A test of constant scores divides 0 by 0, and is reported as such.
@np.errstate(invalid="ignore", divide="ignore")
def _fit(values: Values, layout: Layout, weights: np.ndarray, people: bool) -> list[Result]:
    """Tests [test, contrast, system, condition] that use all these stimuli."""
    # So scaled, every stimulus weighs the same in the contrast, and pooled variances suit it
    # however the conditions differ in size and spread.
    weights = (weights / layout.share)[..., layout.condition]
    terms = weights * np.nan_to_num(values.means)
    means = terms.sum(axis=2)
    estimate = means.mean(axis=2)
    centres = means @ layout.in_condition / layout.in_condition.sum(axis=0)
    means -= centres[..., layout.condition]
    rounding = ROUNDING**2 * (terms**2).sum(axis=(1, 2, 3))
    constant = (means**2).sum(axis=(1, 2)) <= rounding

    # Scores that are the same for every participant leave an ordinary linear model.
    sources = [corrections.stimulus_source(layout, means)]
    n_tests, n_contrasts = estimate.shape
    variance = np.where(constant, 0, sources[0].variance)
    df = np.full(n_tests, n_contrasts * sources[0].df, float)
    n_participants, notes = layout.least_participants, [""] * n_tests
    if people and n_participants == 1:
        notes = [f"Only one participant, so {THEIRS_ALONE}."] * n_tests
    elif people:
        of_people = weights[:, :, : len(values.deviations)]
        sums = Sums.of(layout, means, np.einsum("iqks,kps->iqps", of_people, values.deviations))
        sources.append(corrections.participant_source(layout, sums))
        alone = layout.raters.max() == 1  # then participants differ only through their stimuli
        if (mixed := ~constant if alone else sums.within > rounding).any():
            shift, variance[mixed], df[mixed] = reml.fit(
                layout, sums.take(mixed), values.closed_form
            )
            estimate[mixed] += shift
        if n_participants < ENOUGH_PARTICIPANTS:
            notes = [f"Only {n_participants} participants, so the test is cautious."] * n_tests
        apart = np.einsum("iqks,ks->i", of_people**2, (values.deviations**2).sum(axis=1))
        for i in np.flatnonzero((apart <= rounding) & ~alone):
            notes[i] = f"The participants do not differ, so {THEIRS_ALONE}."

    if recounted := corrections.recounted(layout, means, values.shape):
        exchanged = corrections.exchange(variance, df, sources[0], recounted)
        variance, df = np.where(constant, (variance, df), exchanged)
        sources[0] = recounted
    if people and n_participants > 1:
        if values.participant_df:
            grouped = replace(sources[1], df=values.participant_df)
            df = np.where(
                variance * sources[1].variance > 0,
                corrections.exchange(variance, df, sources[1], grouped)[1],
                df,
            )
            sources[1] = grouped
        if sources[1].df < ENOUGH_PARTICIPANTS - 1:
            df = np.minimum(df, n_contrasts * sources[1].df)
    epsilons = np.ones((2, n_tests)) if n_contrasts == 1 else corrections.box_epsilons(sources)
    numbers = estimate[:, 0], np.sqrt(variance), (estimate**2).mean(axis=1) / variance, df
    return [_checked(Result(*row)) for row in zip(*numbers, *epsilons, notes, strict=True)]


def _checked(result: Result) -> Result:
    if np.isnan(result.se):
        return Result(note="Not tested: the mixed model did not converge.")
    if result.se == 0:
        return Result(result.estimate, note="Not tested: the same on every stimulus.")
    return result
