"""A mixed model for binary or normal answers, with two crossed groupings, by maximum likelihood.

    η = mean[cell] + Σ over groupings of slopes · (sd * u[member]),   u ~ N(0, I)

Binary answers have the chance 1 / (1 + exp(−η)). The u are integrated out by Laplace's method,
as lme4's glmer does; for normal answers that is exact. With A the derivative of η in u, W the
answers' weights and H = I + A'WA, the loss is −log p(y | η) + ½|u|² + ½ log|H| at the best u. Its
gradient is analytic. H is block-diagonal within a grouping, so only the smaller one costs a cube.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, logit

from amodal.analysis.mixed.matrices import diagonal

PRIOR_SD = 3.0  # of the log odds of a cell in which all answers are alike, which have no maximum
_STEP = 1e-5  # of the differences that give the curvature
_LEAST_SD = 1e-3  # of normal answers' residuals, as a share of their whole SD


@dataclass(frozen=True, eq=False)
class Grouping:
    member: np.ndarray  # [answer], counted from 0
    slopes: np.ndarray  # [answer, term]: each term has a variance of its own

    @cached_property
    def count(self) -> int:
        return int(self.member.max()) + 1

    @cached_property
    def design(self) -> csr_array:
        """[answer, member and term]."""
        n, terms = self.slopes.shape
        columns = self.member[:, None] * terms + np.arange(terms)
        return csr_array((self.slopes.ravel(), columns.ravel(), np.arange(n + 1) * terms))


@dataclass(frozen=True)
class Fit:
    means: np.ndarray  # [cell]
    covariance: np.ndarray  # theirs, from the curvature of the loss in all parameters
    sds: tuple[np.ndarray, np.ndarray]  # [term], of each grouping
    bounded: bool  # whether a cell needed the prior


def fit(
    y: np.ndarray, cell: np.ndarray, groupings: tuple[Grouping, Grouping], binary: bool
) -> Fit | None:
    """None if the search does not end at a minimum."""
    centre, scale = (0.0, 1.0) if binary else (y.mean(), y.std() or 1.0)
    order = 1 if groupings[0].design.shape[1] >= groupings[1].design.shape[1] else -1
    large, small = groupings[::order]
    loss = _Loss((y - centre) / scale, cell, large, small, binary)
    counts, sums = np.bincount(cell), np.bincount(cell, loss.y)
    means = logit((sums + 0.5) / (counts + 1)) if binary else sums / counts
    sds = [[0.5] + [0.15] * (own.slopes.shape[1] - 1) for own in (large, small)]
    start = np.concatenate([means, *sds, [] if binary else [0.7]])
    first = np.diag(np.r_[np.full(len(means), 2.0), np.full(len(start) - len(means), 0.3)])
    options = {"gtol": 1e-3, "hess_inv0": first / min(large.count, small.count)}
    found = minimize(loss, start, jac=True, method="BFGS", options=options)
    at, slope = found.x, loss(found.x)[1]
    hessian = np.array([loss(at + step)[1] - slope for step in _STEP * np.eye(len(at))]) / _STEP
    curvatures, axes = np.linalg.eigh((hessian + hessian.T) / 2)
    known = curvatures > 1e-3  # two variances that the data cannot tell apart leave a level ridge
    inverse = (axes[:, known] / curvatures[known]) @ axes[:, known].T
    if not slope @ inverse @ slope < 1e-3 or curvatures[0] < -0.5:
        return None
    means, own, other, _ = np.split(at - inverse @ slope, loss.cuts)
    covariance = inverse[: len(means), : len(means)] * scale**2
    first_sds, second_sds = (abs(own) * scale, abs(other) * scale)[::order]
    return Fit(centre + scale * means, covariance, (first_sds, second_sds), bool(loss.prior.any()))


class _Loss:
    """Of the means, both groupings' SDs and, for normal answers, the residual SD."""

    def __init__(
        self, y: np.ndarray, cell: np.ndarray, large: Grouping, small: Grouping, binary: bool
    ) -> None:
        self.y, self.cell, self.large, self.small, self.binary = y, cell, large, small, binary
        share = np.bincount(cell, y) / np.bincount(cell)
        self.prior = (binary & (share % 1 == 0)) / PRIOR_SD**2
        self.cuts = np.cumsum([len(share), large.slopes.shape[1], small.slopes.shape[1]])
        self.u = np.zeros(large.design.shape[1] + small.design.shape[1])  # the next search's start
        self.pairs = [_products(a, b) for a, b in ((large, large), (large, small), (small, small))]

    def __call__(self, parameters: np.ndarray) -> tuple[float, np.ndarray]:
        means, own, other, rest = np.split(parameters, self.cuts)
        large, small, cut = self.large, self.small, self.large.design.shape[1]
        sd = np.r_[np.tile(own, large.count), np.tile(other, small.count)]
        variance = 1.0 if self.binary else rest[0] ** 2 + _LEAST_SD**2

        def forward(u: np.ndarray) -> np.ndarray:
            return np.asarray(large.design @ (sd * u)[:cut] + small.design @ (sd * u)[cut:])

        def back(values: np.ndarray) -> np.ndarray:
            return np.r_[values @ large.design, values @ small.design]

        def misfit(u: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
            """−log p(y | η) + ½|u|², and the first's slope (negated) and curvature in η."""
            eta = means[self.cell] + forward(u)
            if self.binary:
                chance = expit(eta)
                total = -np.log(np.maximum(np.where(self.y, chance, 1 - chance), 1e-300)).sum()
                return total + u @ u / 2, self.y - chance, chance * (1 - chance)
            residual, weight = (self.y - eta) / variance, np.full(len(eta), 1 / variance)
            total = variance * residual @ residual + len(eta) * np.log(variance)
            return (total + u @ u) / 2, residual, weight

        u, (value, residual, weight) = self.u, misfit(self.u)
        curvature, before = _Curvature(self, own, other, weight), np.inf
        for _ in range(200):
            step = curvature.solve(sd * back(residual) - u)
            if (size := abs(step).max()) < 1e-10:
                break
            while (tried := misfit(u + step))[0] > value + 1e-7:
                step /= 2
            u, (value, residual, weight) = u + step, tried
            if self.binary and size > before / 4:  # until then, the earlier curvature serves
                curvature = _Curvature(self, own, other, weight)
            before = size
        if self.binary:
            curvature = _Curvature(self, own, other, weight)
        self.u = u

        # How the determinant moves: directly with the SDs, and through the weights as η moves.
        rows = curvature.inverse_rows(own, other)
        leverage = np.vecdot(rows[0], large.slopes * own) + np.vecdot(rows[1], small.slopes * other)
        bend = weight * (1 - 2 * (self.y - residual)) * leverage / 2 * self.binary
        shift = curvature.solve(sd * back(bend))
        by_eta = bend - residual - weight * forward(shift)
        by_sd = np.split(back(by_eta) * u + back(residual) * shift, [cut])
        slope = [np.bincount(self.cell, by_eta) + self.prior * means] + [
            part.reshape(group.count, -1).sum(axis=0) + weight @ (row * group.slopes)
            for part, group, row in zip(by_sd, (large, small), rows, strict=True)
        ]
        if not self.binary:
            slope.append(
                rest * ((len(weight) - weight @ leverage) / variance - residual @ residual)
            )
        return value + curvature.log_det / 2 + self.prior @ means**2 / 2, np.concatenate(slope)


def _products(a: Grouping, b: Grouping) -> csr_array:
    """From weights to A'WA at SDs of 1: a grouping's own blocks, or all that cross the two."""
    (n, rows), columns = a.slopes.shape, b.slopes.shape[1]
    row, column = np.indices((rows, columns)).reshape(2, -1)
    width = columns if a is b else b.design.shape[1]
    place = (a.member[:, None] * rows + row) * width + column
    place += 0 if a is b else b.member[:, None] * columns
    values = (a.slopes[:, row] * b.slopes[:, column]).ravel()
    shape = (n, a.design.shape[1] * width)
    return csr_array((values, place.ravel(), np.arange(n + 1) * len(row)), shape)


class _Curvature:
    """H, with the larger grouping's blocks eliminated."""

    def __init__(self, loss: _Loss, own: np.ndarray, other: np.ndarray, weight: np.ndarray) -> None:
        self.large, self.small = large, small = loss.large, loss.small
        blocks, cross, lower = (weight @ products for products in loss.pairs)
        blocks = blocks.reshape(large.count, len(own), -1) * np.outer(own, own)
        diagonal(blocks)[...] += 1
        cross = cross.reshape(large.count, len(own), -1) * np.outer(
            own, np.tile(other, small.count)
        )
        self.inverses = np.linalg.inv(blocks)
        self.through = (self.inverses @ cross).reshape(-1, cross.shape[2])
        rest = -cross.reshape(self.through.shape).T @ self.through
        diagonal(rest)[...] += 1
        each = np.arange(small.count)
        by_member = rest.reshape(small.count, len(other), small.count, -1)
        by_member[each, :, each] += lower.reshape(small.count, len(other), -1) * np.outer(
            other, other
        )
        self.factor = cho_factor(rest, check_finite=False)
        self.log_det = (
            np.linalg.slogdet(blocks)[1].sum() + 2 * np.log(self.factor[0].diagonal()).sum()
        )

    def solve(self, vector: np.ndarray) -> np.ndarray:
        upper, lower = np.split(vector, [len(self.through)])
        lower = cho_solve(self.factor, lower - upper @ self.through, check_finite=False)
        upper = np.matvec(self.inverses, upper.reshape(self.large.count, -1)).ravel()
        return np.r_[upper - self.through @ lower, lower]

    def inverse_rows(self, own: np.ndarray, other: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Of each answer's row of A H⁻¹, the entries of its own two members."""
        large, small = self.large, self.small
        lower = cho_solve(self.factor, np.eye(self.through.shape[1]), check_finite=False)
        cross = -(self.through @ lower).reshape(large.count, len(own), -1)
        upper = self.inverses - cross @ self.through.reshape(cross.shape).mT
        cross = cross.reshape(*cross.shape[:2], small.count, -1)[large.member, :, small.member]
        lower = lower.reshape(small.count, len(other), small.count, -1)[
            small.member, :, small.member
        ]
        a, b = large.slopes * own, small.slopes * other
        return (
            np.einsum("nij,nj->ni", upper[large.member], a) + np.einsum("nij,nj->ni", cross, b),
            np.einsum("nij,ni->nj", cross, a) + np.einsum("nij,nj->ni", lower, b),
        )
