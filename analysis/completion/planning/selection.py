"""How far apart models are on a set of stimuli, and a greedy search for a set where they are.

Predictions are [stimulus, model, setting], with the setting that the analysis runs first. Observers
may have any of the first `PLAUSIBLE`. A rival is fitted, and so may have any at all.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

PLAUSIBLE = 3
_FLAT = 1e-9  # a sum of squares below this is that of a model which says the same throughout
# The report's test of a lead is t = Σr² / √(Σr⁴ + NOISE Σr²) or so, where r is what the rival
# leaves of a stimulus. So a few large differences are worth less than many fair ones.
NOISE = 1.0  # in shape units²; it stands for the noise of the settings and of the held-out fits
_GOOD, _FEWEST = 0.95, 20  # a quantile of the pool, and the fewest stimuli that a study has
_PRIOR = 2  # stimuli like the pool's, which steady the first steps' gains


def _gains(gram: np.ndarray) -> np.ndarray:
    """[one, rival]: the rival's best gain for predicting the one. It is never negative."""
    return np.asarray(np.maximum(gram, 0) / (np.diag(gram) + _FLAT))


def greedy(predictions: np.ndarray, cues: np.ndarray, groups: np.ndarray, count: int) -> list[int]:
    """The places of up to `count` stimuli, the most useful first, and at most one of each group.

    What `cues` [stimulus, any] explain is of no use, since the report takes it out.
    """
    n, models, settings = predictions.shape
    if n < 2:
        return list(range(n))
    x = predictions.reshape(n, -1)
    varies = (np.ptp(x, axis=0) > 0).reshape(models, settings)
    true = np.flatnonzero(varies & (np.arange(settings) < PLAUSIBLE))
    is_rival = (true // settings)[:, None] != np.arange(models * settings) // settings
    design = np.column_stack([np.ones(n), cues])
    prior = _PRIOR * np.cov(x.T)
    free, chosen = np.ones(n, bool), list[int]()
    while len(chosen) < count and free.any():
        # Alone, the wildest would always look best. So each is judged among good ones to come.
        ahead = max(_FEWEST - len(chosen), 0)
        weighted = design.T * (np.bincount(chosen, minlength=n) + (_PRIOR + ahead) / n)
        apart = x - design @ np.linalg.lstsq(weighted @ design, weighted @ x)[0]
        gains = _gains(prior + apart[chosen].T @ apart[chosen])[true]
        squares = (apart[:, true, None] - gains * apart[:, None]) ** 2  # [stimulus, one, rival]
        good = np.quantile(squares, _GOOD, axis=0)
        total, doubt = (
            (squares[chosen] ** k).sum(axis=0) + ahead * good**k + squares[free] ** k
            for k in (1, 2)
        )
        weakness = (doubt + NOISE * total + _FLAT) / (total**2 + _FLAT**2)  # 1 / t²
        # By the logarithm, a model that is hard to name anyway cannot claim the whole set.
        cost = np.log((weakness * is_rival).max(axis=2)).sum(axis=1)
        chosen.append(int(np.flatnonzero(free)[cost.argmin()]))
        free &= groups != groups[chosen[-1]]
    return chosen


def separations(conditions: Sequence[np.ndarray], names: Sequence[str]) -> pd.Series:
    """For each pair, the mean square that one leaves of the other, the harder way round."""
    centred = [
        own.reshape(len(own), -1) - own.reshape(len(own), -1).mean(axis=0) for own in conditions
    ]
    gram = np.mean([x.T @ x / (len(x) - 1) for x in centred], axis=0)
    settings = conditions[0].shape[2]
    left = np.diag(gram)[:, None] - _gains(gram) * gram
    left = left[::settings].reshape(len(names), len(names), settings).min(axis=2)
    left[np.diag(gram)[::settings] < _FLAT] = np.inf
    pairs = combinations(range(len(names)), 2)
    return pd.Series({f"{names[a]}, {names[b]}": min(left[a, b], left[b, a]) for a, b in pairs})
