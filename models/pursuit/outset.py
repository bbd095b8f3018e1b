"""What the two global models share: their starting ellipse and the form of their answer.

A fit is a whole closed curve. Its first points stand for the visible dots, the rest for the hidden.
"""

import hashlib
from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np

from amodal.models.chord import crossing
from amodal.models.frame import Complex, Frame, rms
from amodal.models.interface import Guess
from amodal.stimuli.geometry import Points, as_complex

COUNT = 64  # components in a fit, by default
EXACT = 1e-12  # a residual this small, in RMS radii, leaves nothing to fit
_SEARCHES = 16_384  # that are kept, at about 1.5 kB each: both models' for 8,000 stimuli

Search = Callable[[Complex, Complex, int], np.ndarray]


def searched(search: Search, start: Complex, target: Complex, count: int) -> np.ndarray:
    """Where a search puts its components. A sweep that follows a prediction finds them ready."""
    kept = _slot(search, hashlib.sha256(start.tobytes() + target.tobytes()).digest(), count)
    if not kept:
        kept.append(search(start, target, count))
    return kept[0]


@lru_cache(maxsize=_SEARCHES)
def _slot(search: Search, digest: bytes, count: int) -> list[np.ndarray]:
    return []


def forget_searches() -> None:
    _slot.cache_clear()


def ellipse(target: Complex, n_hidden: int) -> Complex:
    """The least-squares affine image of a circle, with dot i tied to its point i."""
    circle, inverse = _circle(len(target), n_hidden)
    return (circle * (inverse * target).sum(axis=1)).sum(axis=1)


def guess_of(fit: Points, visible: Points) -> Guess:
    return Guess(fit[len(visible) :], rms(as_complex(fit[: len(visible)] - visible)))


def offsets_of(
    fits: Complex, target: Complex, frame: Frame, at: float, counts: Sequence[int]
) -> np.ndarray:
    """From the fits after 0, 1, 2… components, in the frame. The last one stands for any more."""
    fits = fits[np.minimum(counts, len(fits) - 1)]
    ends = np.ones((len(fits), 1))
    curves = np.hstack([ends * target[-1], fits[:, len(target) :], ends * target[0]])
    return crossing(curves - ((1 - at) * target[-1] + at * target[0]))[0] * abs(frame.axis)


@lru_cache(maxsize=64)
def _circle(n_visible: int, n_hidden: int) -> tuple[np.ndarray, np.ndarray]:
    angle = np.linspace(0, 2 * np.pi, n_visible + n_hidden, endpoint=False)
    circle = np.stack([np.ones_like(angle), np.cos(angle), np.sin(angle)], axis=1)
    return circle, np.linalg.pinv(circle[:n_visible])
