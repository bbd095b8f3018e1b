"""Shapelets: an ellipse plus local loops, added greedily.

A component is a real 2×2 matrix times γ(t) = exp(−u²/2)·(cos 2πu, sin 2πu), u = (t − μ)/σ. μ takes
every dot's position and σ 128 even steps over (0, 1]; t − μ wraps into [−½, ½). Each step adds
the component, its matrix solved exactly, that most lowers the squared error on the visible dots.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from amodal.models.compiled.lanes import WIDTH
from amodal.models.frame import Complex, Frame
from amodal.models.interface import Guess
from amodal.models.pursuit.outset import COUNT, EXACT, ellipse, guess_of, offsets_of, searched
from amodal.models.pursuit.shapelet_search import ROWS, apply_shapelets, find_shapelets
from amodal.stimuli.geometry import Points

SIGMAS = np.arange(1, 129) / 128
LEAST_VISIBLE_ENERGY = 0.01  # with a smaller share, an atom's gain is almost unconstrained
_DEGENERATE = 1e-6  # of a pair's larger eigenvalue: a direction with less is left out
_FLOAT32_ERROR = 3e-7  # of the largest singular value: a few roundings in float32
_NEGLIGIBLE = 1e-9  # entries of the factors that are set to 0, so that the search can skip them
_BANDS = (0, 6, 12, 30, len(SIGMAS))  # runs of σ whose waves are alike enough to share a basis


class Atoms(NamedTuple):
    """The dictionary for one number of visible and hidden dots. Axis 0 of a pair is cos, sin."""

    waves: np.ndarray  # [pair, σ, (t − μ) mod 1]
    whitening: np.ndarray  # [σ, μ, 2, pair]: makes a pair orthonormal on the visible dots, or 0
    lane_whitening: np.ndarray  # the same in float32, [μ block, σ, 2, pair, lane]
    basis: np.ndarray  # k by lag; mix @ basis gives the waves from lag 0 to half the contour
    mix: np.ndarray  # σ by k; both are stored as by `_grouped`
    basis_spans: np.ndarray  # the columns that are not 0, for each group of rows
    mix_spans: np.ndarray


def complete(visible: Points, n_hidden: int, count: int = COUNT) -> Guess:
    return guess_of(fit(visible, n_hidden, count), visible)


def fit(visible: Points, n_hidden: int, count: int = COUNT) -> Points:
    frame = Frame.of(visible)
    target = frame.inside(visible)
    return frame.outside(pursue(ellipse(target, n_hidden), target, count))


def offsets(visible: Points, n_hidden: int, at: float, count: Sequence[int]) -> np.ndarray:
    frame = Frame.of(visible)
    target = frame.inside(visible)
    fits = _fits(ellipse(target, n_hidden), target, max(count))
    return offsets_of(fits, target, frame, at, count)


def pursue(start: Complex, target: Complex, count: int) -> Complex:
    """The curve after adding `count` shapelets, so that its first points approach the target."""
    return _fits(start, target, count)[-1]


def _fits(start: Complex, target: Complex, count: int) -> Complex:
    """The start, and the curve after each shapelet."""
    places, atoms = searched(_search, start, target, count), _atoms(len(target), len(start))
    curves = np.tile(start, (len(places) + 1, 1))
    apply_shapelets(curves, target, places, atoms.waves, atoms.whitening)
    return curves


def _search(start: Complex, target: Complex, count: int) -> np.ndarray:
    places, atoms = np.empty((count, 2), np.int64), _atoms(len(target), len(start))
    return places[: find_shapelets(start.copy(), target, places, EXACT, *atoms)]


@lru_cache(maxsize=16)
def _atoms(n_visible: int, n: int) -> Atoms:
    u = ((np.arange(n) / n + 0.5) % 1 - 0.5) / SIGMAS[:, None]
    waves = np.exp(-(u**2) / 2) * np.stack([np.cos(2 * np.pi * u), np.sin(2 * np.pi * u)])
    waves[abs(waves) < 1e-100] = 0  # subnormal products are slow
    whitening = _whitening(waves, n_visible)
    lanes = np.pad(whitening, [(0, 0), (0, -n % WIDTH), (0, 0), (0, 0)])
    lanes = lanes.reshape(len(SIGMAS), -1, WIDTH, 2, 2).transpose(1, 0, 3, 4, 2)
    basis, mix = _factors(waves[:, :, : n // 2 + 1])
    lanes = np.ascontiguousarray(lanes, np.float32)
    return Atoms(waves, whitening, lanes, basis, mix, _spans(basis), _spans(mix))


def _whitening(waves: np.ndarray, n_visible: int) -> np.ndarray:
    n = waves.shape[2]
    products = waves[:, None] * waves
    windows = sliding_window_view(np.tile(products, 2), n_visible, axis=-1)
    gram = windows[..., :n, :].sum(axis=-1)[..., -np.arange(n)]
    values, vectors = np.linalg.eigh(gram.transpose(2, 3, 0, 1))
    seen = np.trace(gram) >= LEAST_VISIBLE_ENERGY * np.trace(products).sum(axis=-1, keepdims=True)
    usable = seen[..., None] & (values > _DEGENERATE * values[..., 1:])
    scale = np.where(usable, values, np.inf) ** -0.5
    return np.ascontiguousarray(scale[..., None] * vectors.swapaxes(-1, -2))


def _factors(waves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Low-rank factors of each band of σ, as exact as float32."""
    bases, mixes = [], []
    for low, high in pairwise(_BANDS):
        left, values, right = np.linalg.svd(waves[:, low:high], full_matrices=False)
        rank = int((values > _FLOAT32_ERROR * values.max()).sum(axis=1).max())
        basis, mix = (values[..., None] * right)[:, :rank], left[..., :rank]
        bases.append(np.pad(basis, [(0, 0), (0, -rank % ROWS), (0, 0)]))
        after = len(SIGMAS) - high + -len(SIGMAS) % ROWS
        mixes.append(np.pad(mix, [(0, 0), (low, after), (0, -rank % ROWS)]))
    basis, mix = np.concatenate(bases, axis=1), np.concatenate(mixes, axis=2)
    return _grouped(basis), _grouped(mix)


def _grouped(matrices: np.ndarray) -> np.ndarray:
    """In float32, as [pair, group of rows, column, row]: the order in which the search reads."""
    groups = matrices.reshape(2, -1, ROWS, matrices.shape[2]).mT
    return np.ascontiguousarray(np.where(abs(groups) < _NEGLIGIBLE, 0, groups), np.float32)


def _spans(matrices: np.ndarray) -> np.ndarray:
    used = abs(matrices).max(axis=(0, 3)) > 0
    return np.stack([used.argmax(axis=1), used.shape[1] - used[:, ::-1].argmax(axis=1)], axis=1)
