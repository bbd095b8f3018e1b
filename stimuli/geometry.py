"""Plane geometry of closed contours and of the probe line."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

Points = NDArray[np.float64]  # shape (n, 2)

MIDDLE = 0.5  # of the chord: where the probe line stands unless a study moves it
_ON_LINE = 1e-9  # a point this many chords from the probe line lies on it


def checked_points(points: ArrayLike, at_least: int = 3) -> Points:
    """The points as a float array, or a ValueError that says what is wrong with them."""
    array = np.asarray(points)
    if array.ndim != 2 or array.shape[1] != 2 or len(array) < at_least or np.iscomplexobj(array):
        raise ValueError(f"expected at least {at_least} rows of (x, y), not shape {array.shape}")
    array = array.astype(float)
    if not np.isfinite(array).all():
        raise ValueError("every coordinate must be a finite number")
    return array


def as_complex(points: Points) -> NDArray[np.complex128]:
    return points[..., 0] + 1j * points[..., 1]


def as_points(z: NDArray[np.complexfloating]) -> Points:
    return np.stack([z.real, z.imag], axis=-1).astype(float)


def signed_area(points: Points) -> float:
    """Positive for a counter-clockwise contour."""
    z = as_complex(points - points[0])
    return float((z[:-1].conj() * z[1:]).imag.sum() / 2)


def counter_clockwise(points: Points) -> Points:
    return points if signed_area(points) >= 0 else points[::-1]


def turning_angles(points: Points) -> NDArray[np.float64]:
    """The turn at each dot of one or many closed contours, in radians, positive to the left."""
    z = as_complex(points)
    edges = np.roll(z, -1, axis=-1) - z
    return np.asarray(np.angle(edges * np.roll(edges, 1, axis=-1).conj()), dtype=float)


def radii(points: Points) -> NDArray[np.float64]:
    """Each dot's distance from the centroid, which is the mean of the dots."""
    return np.abs(as_complex(points - points.mean(axis=0)))


def spacing(run: Points) -> float:
    """The mean distance from one dot of an open run to the next."""
    return float(np.hypot(*np.diff(run, axis=0).T).mean())


def shape_unit(points: Points) -> float:
    return float(radii(points).mean())


@dataclass(frozen=True, eq=False)
class ProbeLine:
    """A line at a right angle to a gap's chord. Offsets along it are positive outward."""

    midpoint: NDArray[np.float64]  # where it meets the chord
    normal: NDArray[np.float64]
    chord: float
    share: float = MIDDLE  # of the chord, from the last visible dot to `midpoint`

    @classmethod
    def of(cls, visible: Points, share: float = MIDDLE) -> Self:
        """The line of counter-clockwise dots whose gap leads from the last dot to the first."""
        a, b = visible[-1], visible[0]
        dx, dy = b - a
        chord = float(np.hypot(dx, dy))
        if chord == 0:
            raise ValueError("the gap's two ends coincide, so it has no probe line")
        return cls((1 - share) * a + share * b, np.array([dy, -dx]) / chord, chord, share)

    @property
    def along(self) -> NDArray[np.float64]:
        """The chord's direction, from the last visible dot to the first."""
        return np.array([-self.normal[1], self.normal[0]])

    def at(self, offset: ArrayLike) -> NDArray[np.float64]:
        return self.midpoint + np.multiply.outer(offset, self.normal)

    def offset_of(self, points: ArrayLike) -> NDArray[np.float64]:
        """The offset of the nearest position on the line."""
        return (np.asarray(points) - self.midpoint) @ self.normal

    def crossings(self, curve: Points) -> NDArray[np.float64]:
        """The offsets at which a polyline meets the line. A vertex on the line counts once."""
        return np.sort(self._meetings(curve)[0])

    def crossing(self, curve: Points) -> float:
        """The offset of a polyline that meets the line. Of several, it is the median."""
        return middle(self.crossings(curve))

    def tangent_deg(self, curve: Points) -> float:
        """A polyline's orientation at its middle crossing, counter-clockwise from the chord.

        The direction turns evenly from the middle of one segment to the middle of the next.
        """
        curve = curve[np.r_[True, np.diff(curve, axis=0).any(axis=1)]]
        offsets, places = self._meetings(curve)
        steps = np.diff(as_complex(curve)) / complex(*self.along)
        place = places[offsets.argsort()[(len(offsets) - 1) // 2]]
        angle = np.interp(place, np.arange(len(steps)) + 0.5, np.unwrap(np.angle(steps)))
        return float(orientation(np.degrees(angle)))

    def _meetings(self, curve: Points) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each crossing's offset, and its place on the polyline in vertices."""
        local = as_complex(curve - self.midpoint) * complex(self.normal[0], -self.normal[1])
        offset = local.real
        side = np.where(np.abs(local.imag) <= _ON_LINE * self.chord, 0.0, local.imag)
        i, on = (
            np.flatnonzero(np.sign(side[:-1]) * np.sign(side[1:]) < 0),
            np.flatnonzero(side == 0),
        )
        fall = side[i] - side[i + 1]
        between = offset[i] + (offset[i + 1] - offset[i]) * side[i] / fall
        return np.concatenate([between, offset[on]]), np.concatenate([i + side[i] / fall, on])


def middle(offsets: NDArray[np.float64]) -> float:
    """The median of sorted offsets."""
    at = offsets.tolist()
    return (at[len(at) // 2] + at[(len(at) - 1) // 2]) / 2 + 0.0  # never −0


def orientation(angle_deg: Any) -> Any:
    """A line's angle, which repeats every 180°, from −90 up to 90."""
    return (angle_deg + 90) % 180 - 90
