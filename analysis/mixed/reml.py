"""REML fits of many tests at once, with Satterthwaite's degrees of freedom as in lmerTest.

The search runs over t, where a variance ratio is sinh²(t) / (the answers behind one effect). The
deviance is even in t, so a variance of zero is an ordinary minimum; for large t it is near linear.
"""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np

from amodal.analysis.mixed.likelihood import Layout, Sums, evaluate

STEP = 2e-3  # of the central differences
POINTS = 13  # that they need in three dimensions
TOLERANCE = 1e-9  # the gain in deviance below which a fit is done
FLAT = 1e-3  # a curvature of the deviance below which the data say nothing
STALLED = 1e-6  # in t: a step halved to less has found nothing better
NUDGE = 0.1  # in t: the step that frees a variance from zero
ITERATIONS = 100  # a fit that needs more is reported as failed
# Along a nearly level ridge, as when nobody shares a stimulus, a search creeps. Any place will do.
CREEPING, CREEPING_FROM = 1e-6, 90  # the tolerance from that iteration on
# Scores without any residual have an unbounded likelihood. This share of noise bounds it.
LEAST_RESIDUAL = 1e-6
# With this many patterns of answers, an evaluation is dear, and the mean squares are a close guess.
MANY_ROWS = 30
SLOPE_STEP = 1e-5  # there, the share by which a mean square is raised to find the deviance's slope
LAST_STEP = 5e-5  # and in t, a step so short that it is taken along the gradients, unchecked


def fit(
    layout: Layout, sums: Sums, closed_form: bool = False
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each test's contrasts, their variance and its degrees of freedom; NaN if the search fails.

    With `closed_form`, complete data are fitted from their mean squares, which is faster. Reports
    do without: the search stops a little short, and their digits must stay those of release 0.1.0.
    """
    total = sums.within + sums.between @ layout.group_raters
    sums = replace(sums, within=sums.within + LEAST_RESIDUAL * total)
    return _closed_form(layout, sums) if closed_form and layout.complete else _search(layout, sums)


def _closed_form(layout: Layout, sums: Sums) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A source whose mean square is below the residual's has no variance, and joins that."""
    n_participants, n_stimuli = layout.answered.shape
    totals = sums.shared[:, 0, :, 0]  # of each condition's stimulus means, times √participants
    squares, dfs = _squares(layout, sums)
    squares[:, 0] -= (totals**2).sum(axis=2) @ (1 / (layout.share * n_stimuli))
    dfs = dfs * totals.shape[-1]
    mean_squares = squares / np.maximum(dfs, 1)
    is_residual = np.array([False, False, False, True])
    # Pooling the lowest first gives the least of all pooled mean squares, which is the residual's.
    pools = is_residual | (mean_squares[:, None] <= mean_squares[..., None])
    residual = (np.matvec(pools, squares) / (pools @ dfs)).min(axis=1, keepdims=True)
    pooled = is_residual | (mean_squares <= residual)
    # The contrast's variance is in proportion to stimuli + participants − residual.
    signs = np.array([1, 1, 0, -1])
    own, rest = ~pooled * signs * mean_squares, pooled @ signs * residual[:, 0]
    variance = own.sum(axis=1) + rest
    doubt = own**2 @ (1 / np.maximum(dfs, 1)) + rest**2 / (pooled @ dfs)
    estimate = totals.sum(axis=1) / (n_stimuli * np.sqrt(n_participants))
    return estimate, variance / layout.answered.size, variance**2 / doubt


def _search(layout: Layout, sums: Sums) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    n_tests, n_conditions, n_participants, n_contrasts = sums.own.shape
    n_answers = layout.raters.sum()
    sizes = n_answers / np.array([len(layout.condition), n_participants, n_participants])
    n_free = 2 if n_conditions == 1 else 3  # one condition has no profile
    offsets, gradient_of, hessian_of = _stencil(n_free)

    estimate = np.full((n_tests, n_contrasts), np.nan)
    variance, df = np.full((2, n_tests), np.nan)
    at = _start(layout, sums, sizes)[:, :n_free]
    best_at, best = at.copy(), np.full(n_tests, np.inf)
    active = np.arange(n_tests)
    for iteration in range(ITERATIONS):
        ratios = np.zeros((len(active), len(offsets), 3))
        ratios[..., :n_free] = np.sinh(at[active, None] + offsets) ** 2 / sizes[:n_free]
        deviance, contrasts, variances = evaluate(layout, sums.take(active), ratios)
        rise = deviance - deviance[:, :1]
        gradient = rise @ gradient_of
        hessian = np.tensordot(rise, hessian_of, 1)
        curvatures, axes = np.linalg.eigh(hessian)
        # Descend from saddles too, and stay put along what the data cannot tell apart.
        inverse = (axes / np.maximum(np.abs(curvatures), FLAT)[:, None]) @ axes.mT
        step = -np.matvec(inverse, gradient)
        # A variance that came to rest at zero too soon has no gradient to leave by.
        stuck = (np.abs(at[active]) < STEP) & (np.linalg.diagonal(hessian) < -FLAT)
        step[stuck] = NUDGE

        gain = -np.vecdot(step, gradient)
        worse = deviance[:, 0] > best[active]
        stalled = np.abs(at[active] - best_at[active]).max(axis=1) < STALLED
        short = (np.abs(step).max(axis=1) < LAST_STEP) & ~worse & (len(layout.merge) >= MANY_ROWS)
        level = gain < (TOLERANCE if iteration < CREEPING_FROM else CREEPING)
        done = np.where(worse, stalled, (short | level) & ~stuck.any(axis=1))
        change = np.log(variances[done]) @ gradient_of
        uncertainty = np.vecdot(change, np.matvec(inverse[done], change))
        df[active[done]] = 1 / (uncertainty + 1 / (n_contrasts * (n_answers - n_conditions)))
        last = (step * short[:, None])[done]
        estimate[active[done]] = contrasts[done, 0] + np.vecmat(
            last @ gradient_of.T, contrasts[done]
        )
        variance[active[done]] = variances[done, 0] * np.exp(np.vecdot(change, last))

        better = active[~worse]
        best_at[better], best[better] = at[better], deviance[~worse, 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True), 1)  # at most 1 in any t
        at[active] += np.where(worse[:, None], (best_at - at)[active] / 2, step)
        active = active[~done]
        if not len(active):
            break
    return estimate, variance, df


@cache
def _stencil(n: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Offsets, zero first, and the weights that make values there a gradient and a Hessian."""
    axes = np.eye(n)
    half = np.array([*axes, *(a + b for a, b in combinations(axes, 2))])
    offsets = np.vstack([np.zeros(n), half, -half])
    along_axis = np.abs(offsets).sum(axis=1, keepdims=True) == 1
    products = (offsets[:, :, None] * offsets[:, None]).reshape(-1, n * n) / 2
    hessian_of = np.linalg.pinv(products).T.reshape(-1, n, n)
    return STEP * offsets, along_axis * offsets / (2 * STEP), hessian_of / STEP**2


def _start(layout: Layout, sums: Sums, sizes: np.ndarray) -> np.ndarray:
    """From ratios of mean squares, which are cosh²(t) if no answer is missing."""
    squares, dfs = _squares(layout, sums)
    if dfs[-1] < len(layout.counts) and layout.raters.mean() < 2:  # hardly a stimulus is shared
        return np.ones((len(squares), 3))
    mean_squares = squares / np.maximum(dfs, 1)
    ratios = mean_squares[:, :-1] / mean_squares[:, -1:]
    if len(layout.merge) < MANY_ROWS:
        return np.arccosh(np.sqrt(np.maximum(ratios, 1.01)))  # leaving t = 0 would take a nudge
    # On complete data, the slope in a ratio's logarithm is df × (1 − the best ratio / this one).
    # A step by that rule comes close, for under half the cost of a gradient with its Hessian.
    ratios = np.maximum(ratios, 1)
    points = ratios[:, None] * (1 + SLOPE_STEP * np.eye(4, 3, -1))
    deviance = evaluate(layout, sums, (points - 1) / sizes)[0]
    slope = (deviance[:, 1:] - deviance[:, :1]) / np.log1p(SLOPE_STEP)
    ratios *= np.clip(1 - slope / np.maximum(dfs[:-1] * sums.own.shape[-1], 1), 0.5, 2)
    return np.arccosh(np.sqrt(np.maximum(ratios, 1)))


def _squares(layout: Layout, sums: Sums) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squares [test, source] and a contrast's degrees of freedom, as if none were missing.

    The sources are stimuli, participants, profiles and the residual.
    """
    n_participants, n_conditions = layout.counts.shape
    n_stimuli = len(layout.condition)
    stimuli = sums.between @ layout.group_raters
    profiles = ((sums.own**2).sum(axis=3) / np.maximum(layout.counts.T, 1)).sum(axis=(1, 2))
    people = (sums.own.sum(axis=1) ** 2).sum(axis=2) @ (1 / layout.counts.sum(axis=1))
    profiles_df = np.count_nonzero(layout.counts) - n_conditions
    residual_df = layout.raters.sum() - n_stimuli - profiles_df
    dfs = [n_stimuli - n_conditions, n_participants - 1, profiles_df - n_participants + 1]
    squares = np.column_stack([stimuli, people, profiles - people, sums.within - profiles])
    return squares, np.array([*dfs, residual_df])
