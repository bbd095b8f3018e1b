"""Paths of a moving target, as functions of time, so that they hold at any refresh rate.

After Fulvio, Maloney and Schrater (2015). Positions are in degrees of visual angle, with y up.
Angles are in degrees about the origin, from the x axis, positive upward.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import erf

from amodal.stimuli.geometry import Points, as_complex, as_points

RATE_TOLERANCE = 0.01  # a 59.94 Hz display serves as one of 60 Hz
_ON_TIME = 1e-6  # in frames: rounding must not move a time on a frame's edge across it
_BEND_POINTS = 2001  # over which arc length is summed; odd, so that one is the bottom of the bend


def turned(points: Points, angle_deg: float) -> Points:
    return as_points(as_complex(points) * np.exp(1j * np.radians(angle_deg)))


@dataclass(frozen=True)
class Sampling:
    """The target is drawn on `shown` frames and left out of the next `hidden`, at `rate_hz`."""

    shown: int = 1
    hidden: int = 0
    rate_hz: float = 160.0

    def __str__(self) -> str:
        if not self.hidden:
            return "continuous"
        return f"{self.shown} of {self.shown + self.hidden} frames at {self.rate_hz:g} Hz"

    def visible(self, time_s: ArrayLike) -> NDArray[np.bool_]:
        """Whether the target is drawn at each time. A run of shown frames ends at time 0."""
        frames_left = np.floor(_ON_TIME - np.asarray(time_s) * self.rate_hz)
        return frames_left % (self.shown + self.hidden) < self.shown

    def fits(self, refresh_hz: float) -> bool:
        """Whether both runs last a whole number of this display's frames."""
        step = np.gcd(self.shown, self.hidden) * refresh_hz / self.rate_hz
        return not self.hidden or abs(step - round(step)) <= RATE_TOLERANCE * step

    def on_display(self, refresh_hz: float) -> "Sampling":
        """The nearest pattern in a display's own frames."""
        shown, hidden = (
            max(round(frames * refresh_hz / self.rate_hz), min(frames, 1))
            for frames in (self.shown, self.hidden)
        )
        return Sampling(shown, hidden, refresh_hz)


@dataclass(frozen=True)
class Arc:
    """A concave-up circular arc, travelled left to right from `-duration_s`.

    At time 0 it is level and at the origin, the middle of a half-disk occluder's straight edge.
    """

    curvature_per_deg: float
    speed_deg_s: float = 5.0
    duration_s: float = 0.75
    occluder_radius_deg: float = 6.55
    sampling: Sampling = Sampling()

    def at(self, time_s: ArrayLike) -> Points:
        length = self.speed_deg_s * np.asarray(time_s)
        turn = self.curvature_per_deg * length
        return as_points(length * np.sinc(turn / (2 * np.pi)) * np.exp(0.5j * turn))

    @property
    def exit_deg(self) -> float:
        """Where the arc, continued, would cross the occluder's curved edge."""
        return float(np.degrees(np.arcsin(self.curvature_per_deg * self.occluder_radius_deg / 2)))


@dataclass(frozen=True)
class Bend:
    """Two straight lines that meet at the origin in a V, with the corner rounded off.

    The V is blurred along x by a Gaussian as wide as the target travels in `smoothness_s`. So all
    smoothnesses share their first and last lines. The speed is constant, and the target is at the
    bottom of the bend at time 0.
    """

    smoothness_s: float
    turn_deg: float = 60.0
    speed_deg_s: float = 5.0
    duration_s: float = 1.0

    def at(self, time_s: ArrayLike) -> Points:
        length = self.speed_deg_s * np.asarray(time_s)
        x = np.linspace(-1, 1, _BEND_POINTS) * max(np.abs(length).max(), 1e-6)
        steps = np.hypot(np.diff(x), np.diff(self._height(x)))
        along = np.concatenate([[0], steps.cumsum()]) - steps.sum() / 2
        x = np.interp(length, along, x)
        return np.stack([x, self._height(x)], axis=-1)

    def _height(self, x: NDArray[np.float64]) -> NDArray[np.float64]:
        half_turn = np.radians(self.turn_deg) / 2
        width = np.sqrt(2) * self.smoothness_s * self.speed_deg_s * np.cos(half_turn)
        u = x / width
        return np.tan(half_turn) * width * (u * erf(u) + np.exp(-(u**2)) / np.sqrt(np.pi))
