"""The shapes that a model knows, and how well each fits some visible dots."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy.fft import fft, ifft

from amodal.common.errors import InputError
from amodal.models.chord import Real, from_gap, mirrored, resampled
from amodal.models.frame import Complex
from amodal.models.interface import Training
from amodal.stimuli.gaps import MIN_VISIBLE
from amodal.stimuli.geometry import (
    Points,
    as_complex,
    as_points,
    checked_points,
    counter_clockwise,
    signed_area,
)
from amodal.stimuli.sets import load_shapes
from amodal.stimuli.similarity import duplicate_groups

Indices = NDArray[np.intp]

MAX_SHAPES = 600  # of a study's scored shapes, so that a large study's time stays in proportion
NEVER_SCORED = -1  # the group of a study's training shapes
DOTS = (24, 480)  # other counts are resampled to the nearer of these
_FEW_SHAPES = 60  # a smaller library earns a warning about its intervals
_SAME, _ALIKE, _ALIKE_IF_BEST = 1e-4, 0.10, 0.15  # RMS errors, as shares of the dots' spread
_MOST_ALIKE = 3  # groups barred for likeness alone, so that a plain contour cannot bar them all
_TILT = 2.0  # a fit that is tilted by θ has its error multiplied by 1 + _TILT·(1 − cos θ)
_LEAST_MISFIT = 1e-12  # keeps an exact fit's likelihood finite


@dataclass(frozen=True, eq=False)
class Library:
    """Counter-clockwise shapes in shape units, then their left-right mirror images in order."""

    contours: Complex
    groups: Indices  # near-duplicates share a group
    spectra: Complex

    @classmethod
    def of(cls, shapes: list[Points], groups: Indices) -> Self:
        z = as_complex(np.array([counter_clockwise(points) for points in shapes]))
        z = z - z.mean(axis=1, keepdims=True)
        z /= abs(z).mean(axis=1, keepdims=True)
        z = np.r_[z, mirrored(z)]
        return cls(z, np.tile(groups, 2), fft(z))

    @property
    def dots(self) -> int:
        return self.contours.shape[1]

    @property
    def count(self) -> int:
        return len(self.contours) // 2

    @cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.contours.tobytes() + self.groups.tobytes()).hexdigest()

    def runs(self, rows: Indices, starts: Indices) -> Complex:
        """These contours, each from its starting dot on."""
        return self.contours[rows[:, None], (starts[:, None] + np.arange(self.dots)) % self.dots]

    def misfit(self, visible: Complex, weights: Real, up: Complex | None = None) -> Real:
        """By contour and starting dot, the share of the dots' weighted variance that a fit leaves.

        Visible dot i is tied to the contour's dot start + i. The best shift, turn and scale have a
        closed form in three sums, and circular correlation gives those for every start at once.
        Given which direction is `up` among the dots, a fit that tilts its contour counts as worse.
        """
        weights = weights / weights.sum()
        target = visible - weights @ visible
        target /= np.sqrt(weights @ abs(target) ** 2)
        variance = _variances(self, tuple(weights))
        overlap = ifft(self.spectra * fft(weights * target, self.dots).conj(), overwrite_x=True)
        squares = overlap.real**2 + overlap.imag**2
        misfit = np.maximum(1 - squares / variance, _LEAST_MISFIT)
        if up is not None:
            misfit *= 1 + _TILT * (1 - (overlap * up).imag / np.sqrt(squares + _LEAST_MISFIT))
        return misfit

    def sources(self, visible: Complex, end_dots: int) -> list[int]:
        """The groups that have these very `end_dots` at each end of the gap."""
        used = from_gap(len(visible)) < end_dots
        return self.groups[self.misfit(visible, 1.0 * used).min(axis=1) < _SAME**2].tolist()

    def lookalikes(self, visible: Complex) -> list[int]:
        """The groups that the visible dots may have been cut from, or from a near-duplicate of."""
        rms = np.sqrt(self.misfit(visible, np.ones(len(visible))).min(axis=1))
        order = np.argsort(rms)
        alike = rms[order] < _ALIKE
        alike[0] = rms[order[0]] < _ALIKE_IF_BEST
        exact = self.groups[rms < _SAME].tolist()
        return sorted(
            {*exact, *list(dict.fromkeys(self.groups[order[alike]].tolist()))[:_MOST_ALIKE]}
        )


@lru_cache(maxsize=8)
def _variances(library: Library, weights: tuple[float, ...]) -> Real:
    """Of each contour's dots from each start on. All gaps of one size share them."""
    window = fft(weights, library.dots).conj()
    mean_square = ifft(fft(abs(library.contours) ** 2) * window).real
    return mean_square - abs(ifft(library.spectra * window)) ** 2


def of_study(training: Training, upright: bool = False) -> Library:
    """A class's training shapes, and its scored shapes for cross-fitting."""
    scored = sorted(training.scored)[:MAX_SHAPES]
    groups = [NEVER_SCORED] * len(training.shapes) + [training.groups[name] for name in scored]
    posed = training.upright if upright else training.scored
    shapes = [*training.shapes.values(), *(posed[name] for name in scored)]
    return Library.of(shapes, np.array(groups))


def caveats(library: Library) -> list[str]:
    if library.count >= _FEW_SHAPES:
        return []
    return [
        f"it has only {library.count} shapes to learn from, so its intervals may be too narrow."
    ]


def of_shapes(shapes: Mapping[str, Points], dots: int) -> Library:
    """A library of the caller's own shapes."""
    if not isinstance(shapes, Mapping) or not shapes:
        raise InputError("shapes must map names to dots, as the result of load_shapes does.")
    outlines = [checked_points(points) for points in shapes.values()]
    if any(len(points) != dots for points in outlines):
        raise InputError(f"Every shape must have {dots} dots: use load_shapes(..., dots={dots}).")
    return Library.of(outlines, np.arange(len(outlines)))


@lru_cache(maxsize=4)
def natural(dots: int) -> Library:
    shapes = list(load_shapes("natural", dots).values())
    return Library.of(shapes, duplicate_groups(shapes))


def for_natural(visible: Complex, n_hidden: int) -> tuple[Library, Complex]:
    """The natural shapes for a stimulus outside a study, and its visible dots at their count."""
    dots = len(visible) + n_hidden
    hidden_length = (n_hidden + 1) * abs(np.diff(visible)).mean()
    if signed_area(as_points(visible)) + hidden_length**2 / (2 * np.pi) < 0:  # even a half disc
        raise InputError("The visible dots run clockwise. Reverse them: visible[::-1].")
    library = natural(int(np.clip(dots, *DOTS)))
    count = round((len(visible) - 1) * library.dots / dots) + 1
    return library, resampled(visible, int(np.clip(count, MIN_VISIBLE, library.dots - 1)))
