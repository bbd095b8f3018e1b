"""Many gaps at once, each in its chord frame.

In the chord frame the gap leads along +x with its midpoint at 0, so the probe line is the y axis
and an offset is −y. The unit is the spacing of the visible dots.
"""

import numpy as np
from numpy.typing import NDArray

from amodal.models.frame import Complex

Real = NDArray[np.floating]

STANDARD_DOTS = 120  # the default count; tuned lengths are in its spacings, so they suit any count
_SLACK = 0.02  # in squared half lengths of the gap: a taut gap keeps a reach to divide by


def chord_frame(visible: Complex, end_dots: int | None = None) -> tuple[Complex, Complex]:
    """The origin and the unit vector for each row. With `end_dots`, only those set the spacing."""
    steps = np.abs(np.diff(visible))
    if end_dots:
        steps = np.concatenate([steps[..., : end_dots - 1], steps[..., 1 - end_dots :]], axis=-1)
    a, b = visible[..., -1:], visible[..., :1]
    return (a + b) / 2, (b - a) / np.abs(b - a) * steps.mean(axis=-1, keepdims=True)


def upward(unit: Complex) -> Complex:
    """The direction in which the dots' y axis points, in the chord frame with this unit vector."""
    return 1j * abs(unit) / unit


def reach(half_chord: Real, n_hidden: int) -> Real:
    """How far out the hidden part could cross if it were pulled taut, and never quite 0."""
    half_length = (n_hidden + 1) / 2
    return half_length * np.sqrt(np.maximum(1 - (half_chord / half_length) ** 2, 0) + _SLACK)


def from_gap(count: int) -> NDArray[np.intp]:
    """How many dots each of this many visible ones lies from the nearer end of the gap."""
    return np.minimum(np.arange(count), np.arange(count)[::-1])


def mirrored(visible: Complex) -> Complex:
    """The mirror image in the probe line, counter-clockwise again."""
    return -visible[..., ::-1].conj()


def cut(contours: Complex, n_hidden: int, end_dots: int | None = None) -> tuple[Complex, Complex]:
    """Each row's visible dots, and its last `n_hidden` with both ends, in its chord frame."""
    origin, unit = chord_frame(contours[:, :-n_hidden], end_dots)
    z = (contours - origin) * (1 / unit)
    return z[:, :-n_hidden], np.c_[z[:, -n_hidden - 1 :], z[:, 0]]


def crossing(curves: Complex) -> tuple[Real, NDArray[np.intp]]:
    """Each row's middle offset on the probe line, and how often it crosses. It must cross."""
    p, q = curves[:, :-1], curves[:, 1:]
    row, column = np.nonzero((p.real < 0) != (q.real < 0))
    p, q = p[row, column], q[row, column]
    offsets = -(p.imag + (q.imag - p.imag) * p.real / (p.real - q.real))
    counts = np.bincount(row, minlength=len(curves))
    return offsets[np.lexsort((offsets, row))][counts.cumsum() - (counts + 1) // 2], counts


def resampled(runs: Complex, count: int) -> Complex:
    """Open runs of dots at another even count. The ends stay."""
    if count == runs.shape[-1]:
        return runs
    at = np.linspace(0, runs.shape[-1] - 1, count)
    i = np.minimum(at.astype(int), runs.shape[-1] - 2)
    return runs[..., i] * (1 + i - at) + runs[..., i + 1] * (at - i)
