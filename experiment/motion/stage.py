"""A motion trial as scenes: what stands still, and each frame of the target's flights."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from amodal.stimuli.geometry import Points
from amodal.stimuli.motion import Arc, Bend, turned
from amodal.stimuli.scene import Colour, Dots, Polygon, Scene

TRACK_DOT_DEG = 0.04  # in a preview: fine enough to show the gaps of a sub-sampled path
_RATE_SLACK = 1.001  # so that a span of whole frames at 60 Hz keeps its last one at 59.94


@dataclass(frozen=True)
class Flight:
    """One pass of the target: a path, turned about the origin and then shifted."""

    path: Arc | Bend
    span_s: tuple[float, float]
    rotation_deg: float
    shift_deg: tuple[float, float] = (0, 0)

    def frames(self, refresh_hz: float) -> Points:
        """The target's centre on each frame of a display; NaN where it is left out."""
        first, last = np.trunc(np.multiply(self.span_s, refresh_hz * _RATE_SLACK))
        times_s = np.arange(first, last + 1) / refresh_hz
        centres = turned(self.path.at(times_s), self.rotation_deg) + self.shift_deg
        if isinstance(self.path, Arc):
            centres[~self.path.sampling.on_display(refresh_hz).visible(times_s)] = np.nan
        return centres


@dataclass(frozen=True, eq=False)
class Stage:
    flights: list[Flight]
    target_deg: float  # its diameter
    target_colour: Colour
    props: Scene  # these lie in front of the target
    fixation_deg: Points
    fixation_colour: Colour
    cue_colour: Colour

    @cached_property
    def still(self) -> Scene:
        return (*self.props, Polygon(self.fixation_deg, self.fixation_colour))

    @property
    def cued(self) -> Scene:
        """The fixation dot has changed colour, in place of the tone."""
        return (*self.props, Polygon(self.fixation_deg, self.cue_colour))

    def film(self, flight: Flight, refresh_hz: float) -> list[Scene]:
        return [
            (Dots(centre[None], self.target_deg, self.target_colour), *self.still)
            if np.isfinite(centre).all()
            else self.still
            for centre in flight.frames(refresh_hz)
        ]

    def preview(self, refresh_hz: float) -> Scene:
        """The target where it appears, and a fine dot at its centre in every later frame."""
        centres = np.concatenate([flight.frames(refresh_hz) for flight in self.flights])
        centres = centres[np.isfinite(centres[:, 0])]
        track = Dots(centres, TRACK_DOT_DEG, self.target_colour)
        return (track, Dots(centres[:1], self.target_deg, self.target_colour), *self.still)
