"""How near the models' errors are to people's, as the thesis compares them.

Correlations are of signed errors, centred within participant and condition, so that neither a
person's bias nor the difference between conditions can produce one. Intervals come from a bootstrap
that resamples participants and, within each condition, shapes. A resample is a pair of weight
vectors, so all of them are scored in a few matrix products.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import CONDITION, others

RESAMPLES = 2000
MIN_DF = 20  # shapes, beyond one a condition; with fewer, a bootstrap's intervals are too narrow
ALL = "all"
Array = NDArray[np.float64]


@dataclass(frozen=True)
class _Bootstrap:
    """Row 0 of the weights is the data as they are."""

    trials: pd.DataFrame
    person: NDArray[np.intp]  # of each trial
    item: NDArray[np.intp]
    stimuli: pd.Index
    conditions: dict[tuple, slice]  # each cell's stimuli
    person_weights: Array
    item_weights: Array
    df: int

    @classmethod
    def of(cls, trials: pd.DataFrame, resamples: int) -> "_Bootstrap":
        trials = trials.sort_values([*cell(trials), "stimulus", "participant"])
        person, people = pd.factorize(trials["participant"], sort=True)
        item, stimuli = pd.factorize(trials["stimulus"])
        spans = pd.Series(item, trials.index).groupby([trials[key] for key in cell(trials)])
        conditions = {key: slice(span.min(), span.max() + 1) for key, span in spans}
        # Stimuli cut from one shape are drawn together, in the first condition that has the shape.
        items = trials.drop_duplicates("stimulus")
        shape = items.groupby(["shape_class", "shape"], sort=False).ngroup().to_numpy()
        strata = items.drop_duplicates(["shape_class", "shape"]).groupby(CONDITION).size()
        df = (strata - 1).sum()
        *by_shape, by_person = _weights((*strata, len(people)), resamples if df >= MIN_DF else 0)
        by_item = np.hstack(by_shape)[:, shape]
        return cls(trials, person, item, stimuli, conditions, by_person, by_item, df)

    def _grid(self, values: Array) -> Array:
        """Per-trial values, summed by stimulus and participant."""
        shape = len(self.stimuli), self.person_weights.shape[1]
        cell = np.ravel_multi_index((self.item, self.person), shape)
        return np.bincount(cell, values, shape[0] * shape[1]).reshape(shape).astype(float)

    def correlation(self, other: Array) -> Array:
        """Of people's errors with a per-trial value: (each condition and then all, resample)."""
        known = np.isfinite(other)
        x, y = np.where(known, self.trials["error"], 0), np.where(known, other, 0)
        grids = [self._grid(term) for term in (known * 1.0, x, y, x * y, x * x, y * y)]
        moments, people = [], self.person_weights
        for span in self.conditions.values():
            n, sx, sy, xy, xx, yy = self.item_weights[:, span] @ np.array([g[span] for g in grids])
            share = people / np.maximum(n, 1)
            pairs = (xy, sx, sy), (xx, sx, sx), (yy, sy, sy)
            moments.append([np.vecdot(ab, people) - np.vecdot(a * share, b) for ab, a, b in pairs])
        xy, xx, yy = np.array([*moments, np.sum(moments, axis=0)]).transpose(1, 0, 2)
        return xy / np.sqrt(np.where((xx > 1e-10) & (yy > 1e-10), xx * yy, np.nan))

    def mean_settings(self) -> Array:
        """(resample, stimulus); NaN where nobody in a resample answered."""
        count = self._grid(np.ones(len(self.trials)))
        own = self._grid(self.trials["error"].to_numpy()) / np.maximum(count, 1)
        people = self.person_weights @ (count > 0).T
        return self.person_weights @ own.T / np.where(people > 0, people, np.nan)

    def average(self, values: Array) -> Array:
        """The mean over stimuli of (resample, stimulus) values, where they are known."""
        known = np.isfinite(values)
        total = self.item_weights.sum(axis=1, where=known)
        summed = (values * self.item_weights).sum(axis=1, where=known)
        return summed / np.where(total, total, np.nan)


@lru_cache(maxsize=1)  # a report's two tables have the same
def _weights(sizes: tuple[int, ...], resamples: int) -> list[Array]:
    rng = np.random.default_rng(0)
    return [np.vstack([np.ones(n), rng.multinomial(n, [1 / n] * n, resamples)]) for n in sizes]


def _by_model(predictions: pd.DataFrame, stimuli: pd.Index | pd.Series) -> dict[str, Array]:
    return {
        str(model): rows.set_index("stimulus")["error"].reindex(stimuli).to_numpy(float)
        for model, rows in predictions.groupby("model", sort=False)
    }


def _estimate(name: str, draws: Array) -> dict[str, float]:
    known = draws[1:][np.isfinite(draws[1:])]
    enough = len(known) > len(draws) / 2
    low, high = np.percentile(known, [2.5, 97.5]) if enough else (np.nan, np.nan)
    return {name: draws[0], f"{name}_low": low, f"{name}_high": high}


def _ceiling(r: Array, k: float) -> Array:
    """The correlation ρ of a person with what people share, from r with the mean of k others.

    That mean is itself noisy: r² = ρ² · kρ² / (1 + (k − 1)ρ²), by Spearman and Brown.
    """
    square = np.where(r > 0, r, np.nan) ** 2
    linear = square * (k - 1)
    return np.sqrt((linear + np.sqrt(linear**2 + 4 * k * square)) / (2 * k))


def correlations(
    trials: pd.DataFrame, predictions: pd.DataFrame, resamples: int = RESAMPLES
) -> pd.DataFrame:
    """Each model's correlation `r` with single settings, for each condition and for "all".

    `ceiling` is the correlation that a perfect model of what people share would reach, and `share`
    is r / ceiling; both need two participants. Each has a 95% interval, `_low` to `_high`.
    """
    boot = _Bootstrap.of(trials, resamples)
    rest = others(boot.trials)
    k = 1 / (1 / rest["count"][rest["count"] > 0]).mean() if rest["count"].any() else np.nan
    ceilings: dict[bytes, Array] = {}
    rows = []
    for model, errors in _by_model(predictions, boot.trials["stimulus"]).items():
        answered = np.isfinite(errors)  # a model's ceiling is that of the stimuli it answered
        if (key := answered.tobytes()) not in ceilings:
            ceilings[key] = _ceiling(boot.correlation(np.where(answered, rest["mean"], np.nan)), k)
        places = [*boot.conditions, (ALL, np.nan, np.nan)]
        for place, r, ceiling in zip(places, boot.correlation(errors), ceilings[key], strict=True):
            rows.append(
                {"model": model, **dict(zip(cell(trials), place, strict=False))}
                | _estimate("r", r)
                | _estimate("ceiling", ceiling)
                | _estimate("share", r / ceiling)
            )
    return pd.DataFrame(rows)


def partial_correlations(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.Series:
    """Each model's correlation with single settings once the true offset is held fixed.

    Both errors contain the true offset, which alone makes them correlate. The linear model's error
    is nothing else, so its value is undefined.
    """
    result = {}
    for model, errors in _by_model(predictions, trials["stimulus"]).items():
        rows = trials.assign(model=errors, truth=trials["truth_deg"] / trials["shape_unit_deg"])
        rows, columns = rows.dropna(subset="model"), ["error", "model", "truth"]
        means = rows.groupby(["participant", *cell(rows)])[columns].transform("mean")
        centred = (rows[columns] - means).to_numpy()
        pair, truth = centred[:, :2], centred[:, 2:]
        x, y = (pair - truth @ np.linalg.lstsq(truth, pair)[0]).T
        varies = min(x @ x, y @ y) > 1e-5 * len(x)  # above the rounding of a re-saved file
        result[model] = x @ y / np.sqrt((x @ x) * (y @ y)) if varies else np.nan
    return pd.Series(result, dtype=float)


def model_differences(
    trials: pd.DataFrame, predictions: pd.DataFrame, resamples: int = RESAMPLES
) -> pd.DataFrame:
    """Paired differences, first − second, in `mad` and in `r`, on the stimuli that both answered.

    `low` and `high` (95%) and `p_adjusted` use the bootstrap's standard error, and are
    Bonferroni-adjusted over the pairs.
    """
    boot = _Bootstrap.of(trials, resamples)
    errors, settings = _by_model(predictions, boot.stimuli), boot.mean_settings()
    pairs = list(combinations(errors, 2))
    scores: dict[tuple[str, bytes], Array] = {}

    def score(model: str, shared: NDArray[np.bool_]) -> Array:
        if (key := (model, shared.tobytes())) not in scores:
            own = np.where(shared, errors[model], np.nan)
            mad, r = boot.average(np.abs(own - settings)), boot.correlation(own[boot.item])[-1]
            scores[key] = np.array([mad, r])
        return scores[key]

    rows = []
    for first, second in pairs:
        shared = np.isfinite(errors[first] + errors[second])
        differences = score(first, shared) - score(second, shared)
        for measure, draws in zip(["mad", "r"], differences, strict=True):
            rows.append(
                (measure, first, second, shared.sum(), draws[0], pd.Series(draws[1:]).std())
            )
    names = ["measure", "first", "second", "stimuli", "difference", "se"]
    table = pd.DataFrame(rows, columns=names).astype({"difference": float, "se": float})
    df = max(boot.df, 1)
    table["se"] *= np.sqrt(
        1 + len({key[:2] for key in boot.conditions}) / df
    )  # resampling n shapes varies as n − 1
    se = table["se"].where(table["se"] > 1e-12)
    margin = -stdtrit(df, 0.025 / max(len(pairs), 1)) * se
    return table.assign(
        low=table["difference"] - margin,
        high=table["difference"] + margin,
        p_adjusted=np.minimum(2 * stdtr(df, -(table["difference"] / se).abs()) * len(pairs), 1),
    ).sort_values("measure", kind="stable", ignore_index=True)
