"""Corrections for what one pooled variance a source of error leaves out. The first axis is tests.

They rest on moments: the stimuli's and the participants' shares in the error of the estimates.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from amodal.analysis.mixed.likelihood import Layout, Sums

# With fewer stimuli in a condition, it matters that conditions differ in variance.
ENOUGH_STIMULI = 20


@dataclass(frozen=True)
class Source:
    """What a source of error adds to the contrasts' covariance, and how well that is known."""

    covariance: np.ndarray  # [test, contrast, contrast]
    df: np.ndarray | float  # for each contrast

    @property
    def variance(self) -> np.ndarray:
        return np.linalg.trace(self.covariance) / self.covariance.shape[-1]


def stimulus_source(layout: Layout, means: np.ndarray) -> Source:
    """As the mixed model sees it. `means` is [test, contrast, stimulus], centred by condition."""
    n_stimuli, n_conditions = layout.in_condition.shape
    df = n_stimuli - n_conditions
    return Source(means @ means.mT / (n_stimuli * df), df)


def participant_source(layout: Layout, sums: Sums) -> Source:
    n_participants = layout.least_participants
    shares = (layout.share / layout.counts.sum(axis=0)) @ np.moveaxis(sums.own, 1, 2)
    return Source(shares.mT @ shares * n_participants / (n_participants - 1), n_participants - 1)


def recounted(layout: Layout, means: np.ndarray, shape: np.ndarray) -> Source | None:
    """The stimuli's part where the model misjudges it, else None.

    Stimuli that show one shape form a cluster. Small conditions get Welch's degrees of freedom.
    """
    names, shape = np.unique(shape, return_inverse=True)
    counts = np.bincount(np.unique(layout.condition * len(names) + shape) // len(names))
    reused = len(names) < len(shape)
    if counts.min() < 2 or (not reused and counts.min() >= ENOUGH_STIMULI):
        return None
    shares = means * np.sqrt(counts / (counts - 1))[layout.condition] / len(shape)
    if reused:
        in_shape = csr_array((np.ones(len(shape)), (np.arange(len(shape)), shape)))
        shares = (shares.reshape(-1, len(shape)) @ in_shape).reshape(*means.shape[:2], -1)
        return Source(shares @ shares.mT, len(names) * np.mean((counts - 1) / counts))
    parts = (shares**2).sum(axis=1) @ layout.in_condition
    return Source(shares @ shares.mT, parts.sum(axis=1) ** 2 / (parts**2 @ (1 / (counts - 1))))


def exchange(
    variance: np.ndarray, df: np.ndarray, old: Source, new: Source
) -> tuple[np.ndarray, np.ndarray]:
    """A fit's variance and degrees of freedom, with one source put in another's place."""
    n_contrasts = old.covariance.shape[-1]
    before = np.minimum(old.variance, variance)
    after = before * new.variance / old.variance
    doubt = variance**2 / df + (after**2 / new.df - before**2 / old.df) / n_contrasts
    variance = variance + after - before
    return variance, 1 / np.maximum(doubt / variance**2, 1 / df)


def box_epsilons(sources: list[Source]) -> tuple[np.ndarray, np.ndarray]:
    """The factors for an F test's two degrees of freedom (Box's, as Greenhouse and Geisser use it).

    They are 1 if a term's contrasts are uncorrelated and equally variable, and 1 / their number if
    they move as one. The second weighs each source by its part in the error term's uncertainty.
    """

    def epsilon(parts: list[Source]) -> np.ndarray:
        spherical = sum(part.variance**2 / part.df for part in parts)
        actual = sum((part.covariance**2).sum(axis=(1, 2)) / part.df for part in parts)
        return np.asarray(parts[0].covariance.shape[-1] * spherical / actual)

    total = np.sum([source.covariance for source in sources], axis=0)
    return epsilon([Source(total, 1)]), epsilon(sources)
