"""How far apart models are on a set of stimuli, and a greedy search for a set where they are.

Predictions are [stimulus, model, setting], with the setting that the analysis runs first.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

_FLAT = 1e-9  # a sum of squares below this is that of a model which says the same throughout
_SOFTNESS = 1e-3  # shape units²: keeps the search going while a pair is not apart at all


def _left(gram: np.ndarray, settings: int) -> np.ndarray:
    """[..., model, setting, rival]: what the rival leaves of those predictions, at its best."""
    squares = np.linalg.diagonal(gram)
    left = squares[..., None] - np.maximum(gram, 0) ** 2 / (squares[..., None, :] + _FLAT)
    return np.asarray(
        left.reshape(*gram.shape[:-2], -1, settings, gram.shape[-1] // settings, settings).min(
            axis=-1
        )
    )


def greedy(predictions: np.ndarray, groups: np.ndarray, count: int) -> list[int]:
    """The places of up to `count` stimuli, the most useful first, and at most one of each group."""
    n, models, settings = predictions.shape
    if not n:
        return []
    x = predictions.reshape(n, -1)
    varies = (np.ptp(predictions, axis=0) > 0)[..., None] & ~np.eye(models, dtype=bool)[:, None]
    mean, gram = np.median(x, axis=0), np.zeros((x.shape[1],) * 2)  # the median stands in for one
    free, chosen = np.ones(n, bool), list[int]()
    while len(chosen) < count and free.any():
        places, weight = np.flatnonzero(free), len(chosen) + 1
        apart = x[places] - mean
        grams = gram + apart[:, :, None] * apart[:, None] * weight / (weight + 1)
        best = (1 / (_left(grams, settings)[:, varies] + _SOFTNESS)).sum(axis=1).argmin()
        chosen.append(int(places[best]))
        mean, gram = mean + apart[best] / (weight + 1), grams[best]
        free &= groups != groups[chosen[-1]]
    return chosen


def separations(conditions: Sequence[np.ndarray], names: Sequence[str]) -> pd.Series:
    """For each pair, the mean square that one leaves of the other, the harder way round."""
    centred = [
        own.reshape(len(own), -1) - own.reshape(len(own), -1).mean(axis=0) for own in conditions
    ]
    gram = np.mean([x.T @ x / (len(x) - 1) for x in centred], axis=0)
    settings = conditions[0].shape[2]
    left = _left(gram, settings)[:, 0]
    left[np.diag(gram)[::settings] < _FLAT] = np.inf
    pairs = combinations(range(len(names)), 2)
    return pd.Series({f"{names[a]}, {names[b]}": min(left[a, b], left[b, a]) for a, b in pairs})
