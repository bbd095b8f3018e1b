"""A psychometric function's threshold, fitted by psignifit, with a bootstrap interval."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from psignifit import psignifit
from psignifit.sigmoids import Gaussian
from scipy.special import betaln, logsumexp, ndtr, ndtri, softmax

from amodal.experiment.staircase import Rule, Staircase

LAPSE = 0.01  # fixed, since a staircase stays too near the threshold to measure it
REPLICATES = 1000  # leaves 25 beyond each end of the 95% interval
_LEVEL_DECIMALS = 4  # levels that differ only by rounding are pooled
_LEAST_WIDEST_STEPS = 4  # keeps a range of widths open, however short the staircase's own
# psignifit finds where the posterior is not negligible on one grid, and integrates on another. The
# bootstrap refits on the second, so its size sets the cost.
_SEARCH_GRID, _FIT_GRID = {"threshold": 150, "width": 100}, {"threshold": 50, "width": 30}
_NEGLIGIBLE_MARGINAL, _NEGLIGIBLE_CELL = 1e-9, 1e-12
_WIDTH_IN_SDS = 2 * ndtri(0.95)
_WIDTHS = 12  # that are averaged over in the odds against guessing


class _Normal(Gaussian):
    """psignifit's cumulative normal, without the cost of scipy.stats on every call.

    Its threshold is where the staircase settles, which is the level that the data fix best.
    """

    def __init__(self, rule: Rule, floor: float) -> None:
        super().__init__()
        self.floor = floor
        self._z = ndtri((rule.target - floor) / (1 - LAPSE - floor))

    def _value(self, stimulus_level: NDArray, threshold: NDArray, width: NDArray) -> NDArray:
        return ndtr((stimulus_level - threshold) * (_WIDTH_IN_SDS / width) + self._z)

    def chance(self, levels: NDArray, threshold: ArrayLike, width: ArrayLike) -> NDArray:
        return self(levels, threshold, width, self.floor, LAPSE)


@dataclass(frozen=True, eq=False)
class Fit:
    threshold: float
    spread: float  # the cumulative normal's SD
    sigmoid: _Normal
    replicates: NDArray[np.float64]  # the threshold's bootstrap distribution
    counts: NDArray[np.float64]  # a row per level: level, yeses, trials
    log_odds: float  # that the answers depend on the level, and are not guesses

    @property
    def interval(self) -> NDArray[np.floating]:
        return np.percentile(self.replicates, [2.5, 97.5])

    @property
    def bracketed(self) -> bool:
        """Whether levels were shown on both sides of the threshold."""
        return bool(self.counts[0, 0] < self.threshold < self.counts[-1, 0])

    def curve(self, levels: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.sigmoid.chance(levels, self.threshold, self.spread * _WIDTH_IN_SDS)


def fit(levels: ArrayLike, yes: ArrayLike, rule: Rule, floor: float = LAPSE) -> Fit | None:
    """Fit the share of yeses, which rises with the level from `floor`. None if nothing varies.

    The estimate is the posterior mean, with priors flat in the threshold and in the log width.
    The width, from 5 to 95% of the rise, is at most the staircase's whole range.
    """
    shown, which = np.unique(np.asarray(levels).round(_LEVEL_DECIMALS), return_inverse=True)
    counts = np.column_stack([shown, np.bincount(which, np.asarray(yes)), np.bincount(which)])
    if len(shown) < 2 or np.ptp(np.asarray(yes, dtype=int)) == 0:
        return None
    narrowest, sigmoid = rule.step / 2, _Normal(rule, floor)
    widest = max(rule.highest - rule.lowest, _LEAST_WIDEST_STEPS * rule.step)
    result = psignifit(
        counts,
        experiment_type="2AFC" if floor == 0.5 else "yes/no",
        sigmoid=sigmoid,
        fixed_parameters={"lambda": LAPSE, "eta": 0.0} | ({} if floor == 0.5 else {"gamma": floor}),
        priors={"threshold": np.ones_like, "width": lambda w: 1 / np.maximum(w, narrowest)},
        bounds={"width": (narrowest, widest)},
        steps_moving_bounds=dict(_SEARCH_GRID),
        grid_steps=dict(_FIT_GRID),
        max_bound_value=_NEGLIGIBLE_MARGINAL,
        verbose=False,
        debug=True,
    )
    grid, mean = result.parameter_values, result.parameter_estimate_mean
    functions = np.stack(np.meshgrid(grid["threshold"], grid["width"], indexing="ij"), axis=-1)
    posterior = result.debug["posteriors"].ravel()
    errors = _bootstrap(functions.reshape(-1, 2), posterior, sigmoid, rule, len(which))
    return Fit(
        mean["threshold"],
        mean["width"] / _WIDTH_IN_SDS,
        sigmoid,
        mean["threshold"] - errors,
        counts,
        _log_odds(counts, sigmoid, rule),
    )


def _log_odds(counts: NDArray, sigmoid: _Normal, rule: Rule) -> float:
    """The Bayes factor of a psychometric function against guessing.

    A guesser's staircase wanders, and a fit still finds a threshold in that. Unlike a test of the
    fit, this factor holds however the levels were chosen. A guesser may favour one key, which
    in two-interval trials leaves the share correct at a half.
    """
    levels, yes, no = counts[:, 0], counts[:, 1], counts[:, 2] - counts[:, 1]
    thresholds = np.arange(rule.lowest, rule.highest + rule.step / 4, rule.step / 2)
    widths = np.geomspace(rule.step, max(rule.highest - rule.lowest, 4 * rule.step) / 2, _WIDTHS)
    chance = sigmoid.chance(levels, thresholds[:, None, None], widths[:, None])
    seeing = logsumexp(np.log(chance) @ yes + np.log1p(-chance) @ no, b=1 / chance[..., 0].size)
    if sigmoid.floor == 0.5:
        return float(seeing - counts[:, 2].sum() * np.log(0.5))
    return float(seeing - betaln(yes.sum() + 1, no.sum() + 1))


def _bootstrap(
    functions: NDArray, posterior: NDArray, sigmoid: _Normal, rule: Rule, trials: int
) -> NDArray[np.float64]:
    """The errors of refits to new runs of the staircase, on a grid of (threshold, width).

    New answers at the old levels would give intervals that are too wide, since a staircase follows
    the threshold. Each run answers by a function drawn from the posterior, because a staircase
    leaves the slope uncertain. The log likelihood is linear in the counts, so all the refits are
    one matrix product.
    """
    rng = np.random.default_rng(0)
    live = posterior > _NEGLIGIBLE_CELL
    threshold, width = functions[live].T
    drawn = rng.choice(live.sum(), REPLICATES, p=posterior[live] / posterior[live].sum())
    levels = np.arange(rule.lowest, rule.highest + rule.step / 2, rule.step)
    chance = sigmoid.chance(levels, threshold[:, None], width[:, None])
    nearest = np.abs(levels - threshold[drawn, None]).argmin(axis=1)
    places = Staircase(Rule(rule.down, (1,), 0, len(levels) - 1), nearest, settled=True)
    runs, counts = np.arange(REPLICATES), np.zeros((REPLICATES, 2, len(levels)))
    for luck in rng.random((trials, REPLICATES)):
        at = places.level
        yes = (luck < chance[drawn, at]).astype(int)
        counts[runs, yes, at] += 1
        places.add(yes)
    likelihood = counts.reshape(REPLICATES, -1) @ np.log(np.hstack([1 - chance, chance])).T
    return softmax(likelihood - np.log(width), axis=1) @ threshold - threshold[drawn]
