"""The distribution of most entropy over four places that has given marginals, by full enumeration.

Consistent marginals are met by iterative proportional fitting. For others, the distribution of the
same form is found whose marginals are nearest, by their mean Kullback–Leibler divergence.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.optimize import minimize
from scipy.special import rel_entr

PAIRS = list(combinations(range(4), 2))
EXACT = 1e-9  # the largest miss of a marginal that counts as met
_SWEEPS, _PATIENCE, _PROGRESS = 2000, 25, 0.9  # the miss must fall to this share, in so many sweeps
_STEPS = 400  # of the search for the nearest
_TINY = 1e-300


def spread(table: np.ndarray, places: Sequence[int]) -> np.ndarray:
    """A table over some places, shaped to broadcast over all four."""
    return table.reshape([len(table) if place in places else 1 for place in range(4)])


def summed(tables: np.ndarray) -> np.ndarray:
    """The sum of a table for each of the `PAIRS`, for every configuration."""
    ab, ac, ad, bc, bd, cd = map(spread, tables, PAIRS)
    return np.asarray(ab + ac + bc + (ad + bd) + cd)


def marginals(p: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """[place, kind] and [pair, kind, kind]."""
    ones = np.ones(len(p))
    abc, abd, cd = p @ ones, ones @ p, p.reshape(-1, len(p), len(p)).sum(axis=0)
    second = np.array([abc.sum(2), abc.sum(1), abd.sum(1), abc.sum(0), abd.sum(0), cd])
    return np.array([second[0].sum(1), second[0].sum(0), cd.sum(1), cd.sum(0)]), second


def divergence(targets: tuple[np.ndarray, ...], found: tuple[np.ndarray, ...]) -> float:
    """The mean over the ten tables, in nats."""
    pairs = zip(targets, found, strict=True)
    return float(sum(rel_entr(t, m + _TINY).sum() for t, m in pairs) / (4 + len(PAIRS)))


def solve(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The probability of each configuration, with an axis for each place."""
    agree = all(
        abs(table.sum(1) - first[i]).max() < EXACT and abs(table.sum(0) - first[j]).max() < EXACT
        for table, (i, j) in zip(second, PAIRS, strict=True)
    )
    met = _proportional(second) if agree else None
    return _nearest(first, second) if met is None else met


def _proportional(second: np.ndarray) -> np.ndarray | None:
    """None if it stalls: tables can agree at each place and still fit no distribution."""
    p, misses = np.full(second.shape[1:] * 2, 1 / second[0].size ** 2), list[float]()
    while len(misses) < _SWEEPS:
        miss = 0.0
        for table, pair in zip(second, PAIRS, strict=True):
            own = np.einsum(p, range(4), pair)
            p *= spread(table / (own + _TINY), pair)
            miss = max(miss, abs(own - table).max())
        if miss < EXACT:
            return p
        misses.append(miss)
        if len(misses) > _PATIENCE and miss > _PROGRESS * misses[-_PATIENCE]:
            break
    return None


def _nearest(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    independent = np.array([np.outer(first[i], first[j]) for i, j in PAIRS])
    typical = (second + independent) / 2 + 1e-9
    start, scale = np.log(typical) / 3, typical**-0.5  # each place is in three pairs

    def distribution(values: np.ndarray) -> np.ndarray:
        p = summed(start + scale * values.reshape(scale.shape))
        p -= p.max()
        np.exp(p, out=p)
        return np.asarray(p / p.sum())

    def cost(values: np.ndarray) -> tuple[float, np.ndarray]:
        found = marginals(p := distribution(values))
        singles, pulls = first / (found[0] + _TINY), second / (found[1] + _TINY)
        for pull, (i, j) in zip(pulls, PAIRS, strict=True):
            pull += (singles[i][:, None] + singles[j]) / 3
        p *= 1 - summed(pulls / (4 + len(PAIRS)))
        return divergence((first, second), found), (scale * marginals(p)[1]).ravel()

    options = {"maxiter": _STEPS, "maxfun": 2 * _STEPS, "ftol": 1e-13, "gtol": 1e-10}
    return distribution(
        minimize(cost, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options).x
    )
