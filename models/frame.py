"""A frame that depends on the visible dots alone, so that pose and size cannot sway a model."""

import cmath
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from amodal.models.interface import ModelFailure
from amodal.stimuli.geometry import Points, as_complex, as_points

Complex = NDArray[np.complex128]


@dataclass(frozen=True)
class Frame:
    """The visible dots have mean 0 and RMS radius 1. The gap leads along +x; outward is −y."""

    origin: complex
    axis: complex  # where the frame's 1 lies, from its origin

    @classmethod
    def of(cls, visible: Points) -> Self:
        z = as_complex(visible)
        origin, chord = z.mean(), z[0] - z[-1]
        return cls(origin, chord / abs(chord) * rms(z - origin))

    def inside(self, points: Points) -> Complex:
        return (as_complex(points) - self.origin) / self.axis

    def outside(self, z: Complex) -> Points:
        return as_points(z * self.axis + self.origin)


def end_angles(visible: Points) -> tuple[float, float]:
    """The directions of travel into and out of the gap, from that of the chord, in radians."""
    before, a, b, after = (complex(*dot) for dot in visible[-2:].tolist() + visible[:2].tolist())
    if before == a or after == b:
        raise ModelFailure("two dots at an end of the gap coincide, so there is no tangent")
    return cmath.phase((a - before) / (b - a)), cmath.phase((after - b) / (b - a))


def rms(z: Complex) -> float:
    return float(np.sqrt(np.mean(z.real**2 + z.imag**2)))
