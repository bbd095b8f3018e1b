"""Formlets: an ellipse deformed by local warps of the plane, added greedily.

Elder, Oleskiw, Yakubovich and Peyré, On Growth and Formlets (2013). A formlet moves a point at
distance r from its centre ζ to r + α·sin(2πr/σ)·exp(−r²/σ²). Its gain α is solved exactly and
clipped to (−σ/2π, 0.1956σ), which keeps the warp invertible.
"""

from collections.abc import Sequence

import numpy as np

from amodal.models.frame import Complex, Frame
from amodal.models.interface import Guess, ModelFailure
from amodal.models.pursuit.formlet_search import apply_formlets, find_formlets
from amodal.models.pursuit.outset import COUNT, EXACT, ellipse, guess_of, offsets_of, searched
from amodal.stimuli.geometry import Points

GRAIN = 2.0**-10  # in RMS radii: about 0.1 px on the default display
_LARGEST = 100  # the search's lattices cover the dots; in their own frame they never reach this


def complete(visible: Points, n_hidden: int, count: int = COUNT) -> Guess:
    return guess_of(fit(visible, n_hidden, count), visible)


def fit(visible: Points, n_hidden: int, count: int = COUNT) -> Points:
    frame = Frame.of(visible)
    return frame.outside(_fits(frame.inside(visible), n_hidden, count)[-1])


def offsets(visible: Points, n_hidden: int, at: float, count: Sequence[int]) -> np.ndarray:
    frame = Frame.of(visible)
    dots = frame.inside(visible)
    return offsets_of(_fits(dots, n_hidden, max(count)), dots, frame, at, count)


def _fits(dots: Complex, n_hidden: int, count: int) -> Complex:
    """The ellipse, and the curve after each formlet.

    The search is chaotic, so every pose of a contour must hand it the very same numbers.

    It gets the dots in their own frame, rounded, and of their mirror image and reverse order the
    version that sorts first. The gains are then solved on the dots as they are, which is stable.
    """
    n = len(dots)
    rounded = np.round(dots / GRAIN) * GRAIN
    ways = [(mirror, reverse) for reverse in (False, True) for mirror in (False, True)]
    way = min(ways, key=lambda way: _flipped(rounded, n, *way).view(float).tolist())
    guide, target = _flipped(rounded, n, *way), _flipped(dots, n, *way)
    places = searched(search, ellipse(guide, n_hidden), guide, count)
    return _flipped(deform(ellipse(target, n_hidden), target, places)[0], n, *way)


def search(start: Complex, target: Complex, count: int) -> np.ndarray:
    """Rows of ζx, ζy, σ: the formlets that lead the curve's first points toward the target."""
    if not np.abs([start[: len(target)], target]).max() < _LARGEST:
        raise ModelFailure("the dots' coordinates are too large or too small to compute with")
    places = np.empty((count, 3))
    return places[: find_formlets(start[: len(target)].copy(), target, places, EXACT)]


def deform(start: Complex, target: Complex, places: np.ndarray) -> tuple[Complex, np.ndarray]:
    """The start and the curve after each of these formlets, and each one's best gain α."""
    curves, gains = np.tile(start, (len(places) + 1, 1)), np.empty(len(places))
    apply_formlets(curves, target, places, gains)
    return curves, gains


def _flipped(z: Complex, n_visible: int, mirror: bool, reverse: bool) -> Complex:
    """The same curve, mirrored or run backwards, in its own frame. Doing it twice undoes it."""
    if reverse:
        z = -np.concatenate([z[..., :n_visible][..., ::-1], z[..., n_visible:][..., ::-1]], axis=-1)
    return z.conj() if mirror else z
