"""The Euler spiral: the curve, tangent to both visible end segments, whose curvature is linear.

With t running from 0 to 1 along it, its direction from the chord's is
θ(t) = θ₀ + (θ₁ − θ₀)·t + A·t·(t − 1), and it reaches the far end where ∫ sin θ dt = 0. Of the many
roots A, Newton's method from 3(θ₀ + θ₁) finds the one without needless loops, as in pyclothoids.
"""

import numpy as np

from amodal.models.frame import Complex, end_angles
from amodal.models.interface import Guess, ModelFailure
from amodal.stimuli.geometry import Points, as_complex, as_points

SEGMENTS = 256
_STEPS = 30  # of Newton's method; the limit only ends a search which is failing
_ON_CHORD, _LEAST_CHORD = 1e-13, 1e-9  # as shares of the spiral's length
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(3)
_T = (np.arange(SEGMENTS)[:, None] + (_NODES + 1) / 2) / SEGMENTS


def complete(visible: Points, n_hidden: int) -> Guess:
    a, b = as_complex(visible[[-1, 0]])
    return Guess(as_points(a + (b - a) * spiral(*end_angles(visible))))


def spiral(start: float, end: float) -> Complex:
    """The points between 0 and 1 of the spiral that leaves and arrives in these directions."""
    bend = 3 * (start + end)
    for _ in range(_STEPS):
        direction = np.exp(1j * (start + (end - start) * _T + bend * _T * (_T - 1)))
        path = np.cumsum(direction @ _WEIGHTS) / (2 * SEGMENTS)
        if path[-1].real < _LEAST_CHORD:
            break
        if abs(path[-1].imag) < _ON_CHORD:
            return path[:-1] / path[-1]
        bend -= path[-1].imag / ((direction.real * _T * (_T - 1)) @ _WEIGHTS).mean() * 2
    raise ModelFailure("both ends point straight away from the gap, so the spiral is endless")
