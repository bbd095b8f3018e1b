"""Tests with participants random and the stimuli fixed, as when those were not sampled."""

import numpy as np

from amodal.analysis.mixed.result import ALONE_IN_GROUP, ROUNDING, Result


def grouped_df(sizes: np.ndarray) -> float:
    """Of a contrast between groups of equal variance. With equal sizes, people less groups."""
    return float((1 / sizes).sum() ** 2 / (1 / (sizes**2 * (sizes - 1))).sum())


def within_share(weights: np.ndarray, of_cell: np.ndarray) -> float:
    """The share of the contrasts [contrast, ..., cell] that one group can tell apart.

    Contrasts that differ only between groups draw on the same participants' variance, and so share
    its degrees of freedom.
    """
    used = weights.reshape(-1, len(of_cell)).any(axis=0)
    if len(weights) == 1 or len(groups := np.unique(of_cell[used])) == 1:
        return 1.0
    own = weights[..., of_cell == groups[0]].reshape(len(weights), -1)
    return float(np.linalg.matrix_rank(own) / len(weights))


def test(
    means: np.ndarray, of_participant: np.ndarray, of_cell: np.ndarray, weights: np.ndarray
) -> Result:
    """From means [participant, cell], NaN where there is none, and weights [contrast, cell].

    With one group and one contrast it is the paired t test. F has Greenhouse and Geisser's ε.
    """
    used = weights.any(axis=0)
    scores = []
    for group in np.unique(of_cell[used]):
        cells = used & (of_cell == group)
        own = means[of_participant == group][:, cells] @ weights[:, cells].T
        scores.append(own[np.isfinite(own).all(axis=1)])
    sizes = np.array([len(own) for own in scores])
    if sizes.min() < 2:
        alone = "Not tested: fewer than 2 participants have all these levels."
        return Result(note=ALONE_IN_GROUP if len(sizes) > 1 else alone)
    estimate, count = np.sum([own.mean(axis=0) for own in scores], axis=0), len(weights)
    covariance = np.sum([np.atleast_2d(np.cov(own.T)) / len(own) for own in scores], axis=0)
    variance = np.trace(covariance) / count
    if variance <= (ROUNDING * np.abs(np.concatenate(scores)).max()) ** 2:
        return Result(estimate[0], note="Not tested: the participants do not differ.")
    epsilon = count * variance**2 / (covariance**2).sum()
    f, df = (
        (estimate**2).mean() / variance,
        count * within_share(weights, of_cell) * grouped_df(sizes),
    )
    return Result(estimate[0], np.sqrt(variance), f, df, epsilon, epsilon)
