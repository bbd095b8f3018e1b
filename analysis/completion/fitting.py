"""Fitting a model's settings to people by least squares, and trying the fit on held-out shapes.

Every model has a *gain*, which scales its offsets. In the values reported for a model with settings
of its own, it stays at 1 unless the data speak against that: a large λ and a small gain look alike.
"""

from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from amodal.analysis.completion.measures import ALPHA, CONDITION
from amodal.analysis.completion.settings import FOLDS, Settings
from amodal.analysis.mixed.clustered import Estimate
from amodal.models.sweeps import Sweep

_INSIDE = 0.7  # of the probe's range: an aim within it leaves room for the noise
_JUMP = (
    0.02  # shape units: a change that departs this much more than its neighbours' size is a jump
)
_TINY = 1e-9  # a sum of squares below this is rounding

Fitted = tuple[str, float, float, float]  # a setting, its value, and the ends of its 95% interval
# The best settings, their predictions, and [any, row] how those change between tried values.
_Solution = tuple[list[Fitted], np.ndarray, np.ndarray]


@dataclass(frozen=True, eq=False)
class Candidates:
    """A model's predictions in shape units, at each row of its sweep and, last, as it was run."""

    sweep: Sweep
    aims: np.ndarray  # [candidate, stimulus]
    limit: np.ndarray  # [stimulus]: nobody can answer beyond the probe's range

    @classmethod
    def of(cls, sweep: Sweep, as_run_deg: np.ndarray, stimuli: pd.DataFrame) -> Self:
        """A failure counts as the condition's mean."""
        unit = stimuli["shape_unit_deg"].to_numpy()
        limit = stimuli["range_deg"].to_numpy() / unit
        aims = np.vstack([sweep.offsets, as_run_deg]) / unit
        conditions = [stimuli[key].to_numpy() for key in CONDITION]
        means = pd.DataFrame(aims.clip(-limit, limit).T).groupby(conditions).transform("mean")
        return cls(sweep, np.nan_to_num(np.where(np.isnan(aims), means.T, aims)), limit)

    @cached_property
    def offsets(self) -> np.ndarray:
        return self.aims.clip(-self.limit, self.limit)


@dataclass(frozen=True, eq=False)
class Fit:
    """One model, fitted to a cohort or to one participant."""

    settings: Settings
    candidates: Candidates
    left: np.ndarray | None = None  # `unweighted`, if the same trials were fitted before

    @property
    def unweighted(self) -> np.ndarray:
        """[candidate, row]: what the baseline leaves of the predictions."""
        settings = replace(self.settings, weight=np.ones(1))
        return settings.left(self.candidates.offsets.take(settings.item, axis=1) * settings.reach)

    @cached_property
    def _x(self) -> np.ndarray:
        return np.asarray(
            (self.unweighted if self.left is None else self.left) * self.settings.weight
        )

    @cached_property
    def _sums(self) -> tuple[np.ndarray, np.ndarray]:
        """Σxy and Σx² as [candidate, fold]."""
        in_fold = 1.0 * (self.settings.fold[:, None] == np.arange(FOLDS))
        return self._x @ (self.settings.y[:, None] * in_fold), self._x**2 @ in_fold

    @cached_property
    def by_fold(self) -> tuple[np.ndarray, np.ndarray]:
        """[fold, row]: the candidate that suits the other folds best; and its gain on those."""
        xy, xx = (sums.sum(axis=1, keepdims=True) - sums for sums in self._sums)
        gains = _gains(xy, xx)
        best = (gains * xy).argmax(axis=0)
        return self._x[best], gains[best, np.arange(FOLDS)]

    @cached_property
    def held_out(self) -> np.ndarray:
        """Each row's prediction from a fit to other shapes."""
        (x, gains), fold = self.by_fold, self.settings.fold
        return gains[fold] * x[fold, np.arange(len(fold))]

    @cached_property
    def saved(self) -> np.ndarray:
        """By how much each row's squared error falls with its held-out prediction."""
        return self.held_out * (2 * self.settings.y - self.held_out)

    @cached_property
    def p(self) -> float:
        """For the held-out predictions being of any use for these participants."""
        evidence = self.settings.by_shape.total(self.settings.y * self.held_out)
        return float(evidence.p_above) if self.saved.sum() > _TINY else 1.0

    @cached_property
    def best(self) -> np.ndarray:
        """[stimulus]: the offsets at the settings that suit all the shapes best, without a gain."""
        xy, xx = (sums.sum(axis=1) for sums in self._sums)
        return self.candidates.offsets[(2 * xy - xx).argmax()]

    def values(self) -> list[Fitted]:
        """Each setting, and then the gain. A gain that stays at 1 has no interval."""
        xy, xx = (sums.sum(axis=1) for sums in self._sums)
        gains = _gains(xy, xx)
        best = (gains * xy).argmax()
        # Settings at or near a limit of the probe's range are cut off, and would bias the values.
        gain, limit = max(gains[best], _TINY), self.candidates.limit
        inside = (gain * abs(self.candidates.aims[best]) < _INSIDE * limit)[self.settings.item]
        fit = self
        if inside.mean() > 0.5 and not (inside.all() and gain >= 1):
            # A small gain brings aims from beyond the range into it.
            fit = Fit(
                self.settings.on(inside), replace(self.candidates, limit=limit / min(gain, 1))
            )
        rows, x, along = fit._solve(free=False)
        if rows and fit._slope(fit.settings.y - x, _without(x, along)).p >= ALPHA:
            return [*rows, ("gain", 1.0, np.nan, np.nan)]
        rows, x, along = fit._solve(free=True)
        return [*rows, fit._gain(x, along)]

    def _slope(self, y: np.ndarray, x: np.ndarray) -> Estimate:
        xx = x @ x + _TINY
        slope = x @ y / xx
        return self.settings.clusters.estimate(slope, x * (y - slope * x) / xx)

    def _gain(self, x: np.ndarray, along: np.ndarray) -> Fitted:
        gain = self._slope(_without(self.settings.y, along), _without(x, along))
        return ("gain", gain.value, *gain.interval)

    def _solve(self, free: bool) -> _Solution:
        sweep = self.candidates.sweep
        if not sweep.values:
            return [], self._x[-1], self._x[:0]
        xy, xx = (sums.sum(axis=1)[:-1] for sums in self._sums)
        gains = _gains(xy, xx) if free else np.ones(len(xy))
        best = int((gains * (2 * xy - gains * xx)).argmax())
        name, *others = sweep.values
        if not others and isinstance(sweep.limits[name][0], float):
            return self._smooth(name, best, gains[best], free)
        # The interval spans the candidates that do not fit reliably worse than the best.
        squares = (self.settings.y - gains[:, None] * self._x[:-1]) ** 2
        kept = self.settings.clusters.total(squares - squares[best]).interval[0] <= 0
        sizes, rows, along = [len(own) for own in sweep.values.values()], [], []
        grid, centre = self._x[:-1].reshape(*sizes, -1), np.unravel_index(best, sizes)
        places = zip(range(len(sizes)), centre, np.nonzero(kept.reshape(sizes)), strict=True)
        for (name, own), (axis, at, span) in zip(sweep.values.items(), places, strict=True):
            # The truth may lie between the values tried, unless they are all the whole numbers.
            slack = int(isinstance(sweep.limits[name][0], float) or max(np.diff(own)) > 1)
            rows.append(self._row(name, int(at), span.min() - slack, span.max() + slack))
            around: list[Any] = list(centre)
            around[axis] = slice(max(int(at) - slack, 0), int(at) + slack + 1)
            along += list(np.diff(grid[tuple(around)], axis=0))
        return rows, self._x[best], np.reshape(along, (-1, self._x.shape[1]))

    def _smooth(self, name: str, best: int, gain: float, free: bool) -> _Solution:
        """Between two tried values, predictions are taken to change evenly.

        Within each such step the fit is a regression, which gives a place and a margin in steps.
        Each end of the interval is in the nearest step whose own margin ends inside it.
        """
        y, last = self.settings.y, len(self._x) - 2

        line = cache(partial(self._line, gain=gain))

        @cache
        def within(step: int) -> Estimate:
            x, along = line(step)
            if not free:
                return self._slope(y - x, along)
            own, moved = np.linalg.lstsq(np.c_[x, along], y)[0]
            place = moved / max(own, _TINY)
            lever = _without(along, (x + np.clip(place, 0, 1) * along)[None])
            influence = lever * (y - own * x - moved * along) / (abs(own) * (lever @ lever) + _TINY)
            return self.settings.clusters.estimate(place, influence)

        step = min(best, last - 1)
        while step < last - 1 and within(step).value > 1:
            step += 1
        while step and within(step).value < 0:
            step -= 1
        place, margin = step + np.clip(within(step).value, 0, 1), within(step).margin
        down, up = range(step, -1, -1), range(step, last)
        low = next((i + end for i in down if (end := within(i).interval[0]) > 0), 0)
        high = next((i + end for i in up if (end := within(i).interval[1]) < 1), last)
        # Where predictions turn a corner at a tried value, the steps on both sides point past it.
        low, high = low if low < place else place - margin, high if high > place else place + margin
        x, along = line(step)
        return [self._row(name, place, low, high)], x + (place - step) * along, along[None]

    def _line(self, step: int, gain: float) -> tuple[np.ndarray, np.ndarray]:
        """The predictions at a step's start, and their change over it.

        A few may jump within it, as when elastica swings round to the other side. Such a stimulus
        takes the side that its settings are on, and changes as it does in the steps around.
        """
        settings, offsets = self.settings, self.candidates.offsets[:-1]
        change = offsets[step + 1] - offsets[step]
        usual = np.median(np.diff(offsets[max(step - 2, 0) : step + 4], axis=0), axis=0)
        jump = np.where(abs(change - usual) > _JUMP + abs(usual), change - usual, 0)
        towards = (jump[settings.item] * settings.reach) * settings.weight
        moved, whole = (
            np.bincount(settings.item, towards * each, len(jump))
            for each in (settings.y - gain * self._x[step], gain * towards)
        )
        start = offsets[step] + jump * (moved > whole / 2)
        x, along = settings.left(
            np.array([start, change - jump])[:, settings.item] * settings.reach
        )
        return x, along

    def _row(self, name: str, place: float, low: float, high: float) -> Fitted:
        """From places among the tried values. An interval that reaches their end is open there."""
        own, limits = self.candidates.sweep.values[name], self.candidates.sweep.limits[name]
        value, lowest, highest = np.interp([place, low, high], np.arange(len(own)), own)
        lowest = limits[0] if low <= 0 else lowest
        return name, value, lowest, limits[1] if high >= len(own) - 1 else highest


def _gains(xy: np.ndarray, xx: np.ndarray) -> np.ndarray:
    """A model that runs against the settings explains nothing."""
    return np.where(xx > _TINY, np.maximum(xy, 0) / (xx + _TINY), 0)


def _without(x: np.ndarray, others: np.ndarray) -> np.ndarray:
    return x - np.linalg.lstsq(others.T, x)[0] @ others
