"""What is on the screen at one moment. The window and the PNG preview draw the same scenes.

Positions are in degrees from the screen's centre, with y up.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from amodal.stimuli.geometry import Points

Colour = tuple[int, int, int]

PILOT_DOT_PX = 3.0  # a dot of this size shows on any screen
PILOT_LINE_PX = 1.0


@dataclass(frozen=True, eq=False)
class Dots:
    """Equal round dots, drawn with their exact area and centre. Overlapping ones merge."""

    centres_deg: Points
    diameter_deg: float
    colour: Colour
    pilot_px: float = PILOT_DOT_PX  # a pilot never draws them smaller


@dataclass(frozen=True, eq=False)
class Polygon:
    """A filled polygon: the pixels whose centres lie inside it."""

    corners_deg: Points
    colour: Colour


@dataclass(frozen=True, eq=False)
class Area:
    """What an odd number of its outlines enclose, with edges as smooth as those of dots."""

    outlines_deg: tuple[Points, ...]
    colour: Colour


@dataclass(frozen=True, eq=False)
class Line:
    """A polyline with round ends and corners."""

    points_deg: Points
    width_deg: float
    colour: Colour


@dataclass(frozen=True, eq=False)
class Gabors:
    """Patches of sine grating that modulate the light under them. They add none on the whole.

    Each has a stripe's edge through its centre, and a Gaussian envelope of half a wavelength's SD.
    """

    centres_deg: Points
    angles_deg: NDArray[np.float64]  # of the stripes, counter-clockwise from the right
    wavelength_deg: float
    contrast: float


@dataclass(frozen=True, eq=False)
class Picture:
    """A square of 8-bit greys, top row first, scaled to the nearest whole number of pixels."""

    greys: NDArray[np.uint8]
    centre_deg: tuple[float, float]
    side_deg: float


Layer = Dots | Polygon | Area | Line | Gabors | Picture
Scene = tuple[Layer, ...]  # from back to front
