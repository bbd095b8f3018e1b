"""Kernel ridge regression of the offset's whole distribution on a gap's features.

For each of a row of thresholds, whether the truth lies below it is regressed on fixed random
rectified projections of the features, summed over the gap and its mirror image. The normal
equations add up over folds, so the fits that leave out each fold cost little more than one.
"""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache, reduce
from operator import iadd
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cho_factor, cho_solve
from scipy.special import ndtr

from amodal.models.chord import Real, chord_frame, crossing, cut, mirrored, reach, upward
from amodal.models.frame import Complex
from amodal.models.interface import ModelFailure
from amodal.models.learning.features import features
from amodal.models.learning.library import NEVER_SCORED, Library

# Empirical values, not derived ones.
FOLDS = 8  # a fit that leaves one out still learns from most shapes
_STARTS = 60  # gap positions a shape; those between them add next to nothing
_PENALTY = 6.0  # against a weight of about 1 a shape
_TYPICAL_WEIGHT = 4.3  # reach / gap length × perimeter, in shape units; brings a shape's to about 1
_PROJECTIONS, _LOCAL_PROJECTIONS, _INPUTS_EACH = 1600, 600, 3
_BIAS_SD = 0.7  # in the features' SDs: how far from their mean the projections bend
_KNEE = 0.15  # of the reach; thresholds lie closest within it
_THRESHOLDS = np.linspace(-1, 1, 49) * np.arcsinh(1.05 / _KNEE)  # to just beyond the reach
_BLUR = 0.4 * (_THRESHOLDS[1] - _THRESHOLDS[0])  # an SD; lets offsets between thresholds differ
_BATCH = 64  # shapes at a time, to bound the memory


@dataclass(frozen=True, eq=False)
class Equations:
    """The normal equations of each fold, as [ΦᵀΦ | ΦᵀY]."""

    folds: dict[int, NDArray[np.float32]]

    def solve(self, without: Collection[int]) -> NDArray[np.float32]:
        """The weights learned from all but these folds."""
        parts = [part for fold, part in self.folds.items() if fold not in without]
        if not parts:
            raise ModelFailure("no shape is left to learn from")
        total = reduce(iadd, parts[1:], parts[0].copy())
        gram, targets = np.split(total, [len(total)], axis=1)
        free = np.arange(1, len(gram))  # the first projection is the constant
        gram[free, free] += _PENALTY
        factor = cho_factor(gram.T, check_finite=False)
        return cho_solve(factor, targets, check_finite=False)


def fold_of(group: int) -> int:
    return NEVER_SCORED if group == NEVER_SCORED else group % FOLDS


def equations(
    library: Library, n_hidden: int, end_dots: int | None, upright: bool = False
) -> Equations:
    """From gaps all around every shape, weighted to count errors in shape units, shape by shape."""
    starts = np.unique(np.arange(_STARTS) * library.dots // _STARTS)
    shape_folds = np.array([fold_of(group) for group in library.groups[: library.count]])
    folds: dict[int, NDArray[np.float32]] = {}
    for fold in np.unique(shape_folds).tolist():
        members = np.flatnonzero(shape_folds == fold)
        for shapes in np.split(members, range(_BATCH, len(members), _BATCH)):
            rows = np.repeat(shapes, len(starts))
            contours = library.runs(rows, np.tile(starts, len(shapes)))
            visible, curves = cut(contours, n_hidden, end_dots)
            offsets, crossings = crossing(curves)
            if not (clear := crossings == 1).any():
                continue
            rows, visible, offsets = rows[clear], visible[clear], offsets[clear]
            unit = chord_frame(contours[clear, :-n_hidden])[1][:, 0]
            up = upward(unit) if upright else None
            scale = reach(visible[:, 0].real, n_hidden)
            weight = scale / (n_hidden + 1) * abs(unit) * library.dots / _TYPICAL_WEIGHT
            weight /= np.bincount(rows)[rows]
            root = np.sqrt(weight, dtype=np.float32)[:, None]
            inputs: NDArray[Any] = projections(visible.astype(np.complex64), n_hidden, end_dots, up)
            inputs *= root
            targets = below(offsets / scale).astype(np.float32) * root
            folds[fold] = folds.get(fold, 0) + np.c_[inputs.T @ inputs, inputs.T @ targets]
    return Equations(folds)


def projections(
    visible: Complex, n_hidden: int, end_dots: int | None, up: Complex | None
) -> NDArray[Any]:
    """In the precision of the dots."""
    ups = None if up is None else np.r_[up, -up.conj()]  # so that a mirror image stands upright too
    inputs = features(np.r_[visible, mirrored(visible)], n_hidden, end_dots, ups)
    size, dtype = _LOCAL_PROJECTIONS if end_dots else _PROJECTIONS, visible.real.dtype
    directions, biases = _random_layer(inputs.shape[1], size, dtype)
    outputs = inputs.astype(dtype) @ directions
    outputs += biases
    own, mirror = np.split(np.maximum(outputs, 0, out=outputs), 2)
    return np.add(own, mirror, out=own)


@cache
def _random_layer(inputs: int, size: int, dtype: np.dtype) -> tuple[NDArray, NDArray]:
    rng = np.random.default_rng(0)
    used = rng.random((inputs, size)).argsort(axis=0) < _INPUTS_EACH
    directions = rng.standard_normal((inputs, size)) * used
    directions /= np.linalg.norm(directions, axis=0)
    biases = _BIAS_SD * rng.standard_normal(size)
    directions[:, 0], biases[0] = 0, 1
    return directions.astype(dtype), biases.astype(dtype)


def below(offsets: Real) -> Real:
    """For offsets as shares of the reach, whether each lies below each threshold, blurred."""
    return ndtr((_THRESHOLDS - np.arcsinh(offsets / _KNEE)[..., None]) / _BLUR)


def quantiles(distribution: Real, levels: tuple[float, ...]) -> Real:
    """Those of a distribution given at the thresholds, as shares of the reach."""
    return _KNEE * np.sinh(np.interp(levels, np.sort(distribution), _THRESHOLDS))
