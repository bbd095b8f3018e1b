"""A quick search for mirror axes, in many gaps at once.

A reflection pairs dot i with dot c − i, for some c. The least-squares axis of a weighted set of
pairs has a closed form in a few sums, and circular convolution gives those for every c at once.
"""

from dataclasses import dataclass

import numpy as np
from scipy.fft import fft, ifft

from amodal.models.chord import STANDARD_DOTS, Real
from amodal.models.frame import Complex

FEWEST_PAIRED = 14  # dots in 120 that have a visible partner
_SLIP = 0.1  # squared spacings: dots need not fall on each other's images


@dataclass(frozen=True, eq=False)
class Axes:
    """For each c in the last dimension, the reflection z → centre + turn·conj(z − centre)."""

    centre: Complex
    turn: Complex
    doubt: Real  # the mismatch, discounted by the number and the spread of the pairs


def search(visible: Complex, n_hidden: int, weights: Real) -> Axes:
    """The best axis for each pairing. A contour is 120 long; each visible dot has a weight."""
    dots = visible.shape[-1] + n_hidden
    squares = visible.real**2 + visible.imag**2
    seen, z, zz = (fft(x, dots) for x in (np.ones(visible.shape[-1]), visible, squares))
    w, wz, wzz = (fft(weights * x, dots) for x in (1, visible, squares))
    total = np.maximum(ifft(w * seen).real, 1e-6)
    centre = ifft(wz * seen + w * z) / (2 * total)
    product = ifft(wz * z) / total - centre**2
    spread = np.maximum(ifft(wzz * seen + w * zz).real / (2 * total) - abs(centre) ** 2, 1e-6)
    mismatch = 2 * np.maximum(spread - abs(product), 0) + _SLIP
    doubt = np.sqrt(mismatch / (np.sqrt(spread) * total * STANDARD_DOTS / dots))
    enough = ifft(seen**2).real > FEWEST_PAIRED * dots / STANDARD_DOTS + 0.01  # for FFT rounding
    return Axes(centre, product / (abs(product) + 1e-30), np.where(enough, doubt, np.inf))


def reflect(z: Complex, centre: Complex | complex, turn: Complex | complex) -> Complex:
    return centre + turn * (z - centre).conj()
