"""What is on the screen at one moment. The window and the PNG preview draw the same scenes.

Positions are in degrees from the screen's centre, with y up.
"""

from dataclasses import dataclass

from amodal.stimuli.geometry import Points

Colour = tuple[int, int, int]

PILOT_DOT_PX = 3.0  # a dot of this size shows on any screen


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


Layer = Dots | Polygon
Scene = tuple[Layer, ...]  # from back to front
