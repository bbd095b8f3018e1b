"""The restricted likelihood of the mixed model that is fitted to a contrast's scores.

    score[p, s] = mean[c] + stimulus[s] + participant[p] + profile[p, c] + residual[p, s]

Stimulus s lies in condition c, which holds the share w[c] of the stimuli; the contrast is w'mean.
A participant's profile over the conditions has w'profile = 0, and covariance proportional to
diag(1 / w) − 11'. The three variances enter as ratios to the residual's, which is profiled out.

The effects are integrated out in turn: stimuli, then profiles, then participants. Stimuli with
equally many answers share their sums, and participants who answered the same stimuli share one
row, so the cost grows only with the number of such rows. Points of a test that differ in the
participant ratio alone share all but the last step.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from amodal.analysis.mixed.matrices import diagonal, identity_plus, inverted, solved

_LEAST_RATIO = 1e-30  # stands for 0 as a divisor


@dataclass(frozen=True)
class Layout:
    """Who answered what. Every participant and every stimulus has an answer."""

    answered: np.ndarray  # [participant, stimulus]
    condition: np.ndarray  # [stimulus], counted from 0

    @cached_property
    def in_condition(self) -> np.ndarray:
        """[stimulus, condition], 0 or 1."""
        return np.eye(self.condition.max() + 1)[self.condition]

    @cached_property
    def counts(self) -> np.ndarray:
        """Answers by [participant, condition]."""
        return self.answered @ self.in_condition

    @cached_property
    def least_participants(self) -> int:
        """In any one condition."""
        return int(np.count_nonzero(self.counts, axis=0).min())

    @cached_property
    def share(self) -> np.ndarray:
        return self.in_condition.mean(axis=0)

    @cached_property
    def raters(self) -> np.ndarray:
        return self.answered.sum(axis=0)

    @cached_property
    def merge(self) -> np.ndarray:
        """Orthonormal rows that each sum the participants who answered the same stimuli."""
        pattern = _distinct(self.answered)[1]
        members = np.eye(pattern.max() + 1)[pattern].T
        return members / np.sqrt(members.sum(axis=1, keepdims=True))

    @cached_property
    def group_raters(self) -> np.ndarray:
        return np.unique(self.raters)

    @cached_property
    def groups(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """For each number of raters: its stimuli, and their merged answers [condition, row, s]."""
        merged = self.in_condition.T[:, None] * (self.merge @ self.answered)
        return [(among, merged[..., among]) for among in self.group_raters[:, None] == self.raters]

    @cached_property
    def overlaps(self) -> np.ndarray:
        """Stimuli that two rows share, by [group, condition, row, row]."""
        return np.array([merged @ merged.mT for _, merged in self.groups])

    @property
    def complete(self) -> bool:
        return bool(self.answered.all())


@dataclass(frozen=True)
class Sums:
    """All that the likelihood needs of the scores. The first axis counts tests.

    A test of several contrasts stacks them as replicates that share their variances.
    """

    within: np.ndarray  # squares about the stimulus means
    between: np.ndarray  # [test, group]: squares of the stimulus means
    own: np.ndarray  # [test, condition, participant, contrast]: sums about the stimulus means
    shared: np.ndarray  # [test, group, condition, row, contrast]: sums of the stimulus means

    @classmethod
    def of(cls, layout: Layout, means: np.ndarray, deviations: np.ndarray) -> "Sums":
        """From stimulus means [test, contrast, s] and deviations [test, contrast, p, s]."""
        groups = [(means[..., among], merged) for among, merged in layout.groups]
        return cls(
            within=np.einsum("iqps,iqps->i", deviations, deviations),
            between=np.stack([(part**2).sum(axis=(1, 2)) for part, _ in groups], axis=1),
            own=(deviations @ layout.in_condition).transpose(0, 3, 2, 1),
            shared=np.stack([merged @ part.mT[:, None] for part, merged in groups], axis=1),
        )

    def take(self, tests: np.ndarray) -> "Sums":
        return replace(self, **{name: value[tests] for name, value in vars(self).items()})


def evaluate(
    layout: Layout, sums: Sums, ratios: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The REML deviance (less a constant), the contrasts and their variance, by [test, point].

    `ratios` is [test, point, 3]: the stimulus, participant and profile variance ratios.
    """
    stimulus, participant, profile = np.moveaxis(ratios, -1, 0)
    if len(layout.share) == 1:
        profile = np.zeros_like(profile)  # one condition has none
    first, pair = _distinct(np.vstack([stimulus, profile]).T)
    free = profile[:, first, None] / layout.share  # of an effect drawn freely in each condition
    common = participant - profile  # of one that the conditions share; may be negative
    merge, n_contrasts = layout.merge, sums.own.shape[-1]
    ones = merge.sum(axis=1)

    # Stimuli. What is left is a quadratic form in the rows' effects: squares, slope, curvature.
    raters = layout.group_raters
    kept = 1 / (1 + stimulus[:, first, None] * raters)
    log_det = -np.log(kept) @ [among.sum() for among, _ in layout.groups]
    squares = sums.within[:, None] + np.matvec(kept * raters, sums.between)
    slope = (merge @ sums.own)[:, None] + np.einsum("ijg,igcrq->ijcrq", kept, sums.shared)
    unlike, alike = _distinct(stimulus[:, first].T)
    curvature = np.tensordot((kept[:, unlike] - 1) / raters, layout.overlaps, 1)
    diagonal(curvature)[...] += layout.counts.T @ merge.T**2
    curvature, pull = curvature.take(alike, axis=1), (curvature @ ones)[:, alike]

    # The rows' free effects. From here on, the curvature is summed over the conditions.
    if free.any():
        divisor = np.maximum(free, _LEAST_RATIO)
        inverse, part = inverted(identity_plus(divisor, curvature))
        log_det += part.sum(axis=2)
        before, slope, pull = slope, inverse @ slope, np.matvec(inverse, pull)
        squares -= (free * (before * slope).sum(axis=(3, 4))).sum(axis=2)
        # inverse @ curvature = (I − inverse) / free, where only the diagonal would lose digits.
        exact = np.vecdot(inverse, curvature).sum(axis=2)
        curvature = np.vecmat(-1 / divisor, inverse.reshape(*free.shape, -1))
        curvature = curvature.reshape(*exact.shape, -1)
        diagonal(curvature)[...] = exact
    else:
        curvature = curvature.sum(axis=2)

    # The conditions' means.
    information = pull @ ones
    means = ones @ slope / information[..., None]
    log_det += np.log(information).sum(axis=2)
    squares -= (information * (means**2).sum(axis=3)).sum(axis=2)
    slope = slope.sum(axis=2) - pull.mT @ means
    weight = pull / information[..., None]
    curvature -= pull.mT @ weight

    # The rows' common effects.
    columns = np.concatenate([slope, (layout.share @ weight)[..., None]], axis=3)[:, pair]
    solution, part = solved(identity_plus(common, curvature[:, pair]), columns)
    products = common[..., None, None] * (columns.mT @ solution)
    own_log_det, own_squares = _departures(layout, sums, free[:, pair], common)
    log_det = log_det[:, pair] + part + own_log_det
    squares = squares[:, pair] - np.linalg.trace(products[..., :-1, :-1]) - own_squares

    residual_df = n_contrasts * (layout.raters.sum() - len(layout.share))
    variance = ((1 / information) @ layout.share**2)[:, pair] + products[..., -1, -1]
    return (
        n_contrasts * log_det + residual_df * np.log(squares),
        (layout.share @ means)[:, pair] - products[..., -1, :-1],
        variance * squares / residual_df,
    )


def _departures(
    layout: Layout, sums: Sums, free: np.ndarray, common: np.ndarray
) -> tuple[np.ndarray | float, np.ndarray | float]:
    """Participants' departures from their row, which neither stimuli nor means affect.

    Returns what they add to the log determinant, and what they take from the squares.
    """
    merge = layout.merge
    if len(merge) == len(layout.answered):
        return 0.0, 0.0
    departure = sums.own - merge.T @ (merge @ sums.own)
    spread = 1 + free[..., None] * layout.counts.T
    joint = 1 + common[..., None] * (layout.counts.T / spread).sum(axis=2)
    log_det = (np.log(spread).sum(axis=2) + np.log(joint)) @ (1 - (merge**2).sum(axis=0))
    squares = (free[..., None] / spread * (departure**2).sum(axis=3)[:, None]).sum(axis=(2, 3))
    total = (departure[:, None] / spread[..., None]).sum(axis=2)
    return log_det, squares + common * ((total**2).sum(axis=3) / joint).sum(axis=2)


def _distinct(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where each different row first occurs, and every row's place among those."""
    places: dict[bytes, int] = {}
    place = [places.setdefault(row.tobytes(), len(places)) for row in rows]
    return np.array([place.index(i) for i in range(len(places))]), np.array(place)
