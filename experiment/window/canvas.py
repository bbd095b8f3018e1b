"""From a scene to a display's pixels. The window and the PNG preview both go through here."""

from dataclasses import dataclass, field

import numpy as np
from PIL import Image

from amodal.experiment.window import shading
from amodal.experiment.window.ink import Colours, Floats, Ink, Painted, Tile, coverage, fill, paint
from amodal.stimuli.geometry import Points
from amodal.stimuli.scene import (
    PILOT_LINE_PX,
    Area,
    Colour,
    Dots,
    Gabors,
    Layer,
    Line,
    Picture,
    Polygon,
    Scene,
)

_LARGE_DOT_PX = 20  # from here on, most of a dot's pixels are solid


@dataclass(eq=False)
class Canvas:
    """A display's pixels and greys. Degrees count from its centre."""

    size_px: tuple[int, int]
    px_per_deg: float
    background: Colour
    gamma: float
    pilot: bool = False
    _last: dict[Layer, list[Painted]] = field(default_factory=dict, init=False)

    def paint(self, scene: Scene) -> list[Painted]:
        """The layers' pixels. What the last scene had too is not painted again."""
        painted: list[Painted] = []
        own = {}
        before, same_ground = iter(self._last), True
        for layer in scene:
            same_ground = same_ground and layer is next(before, None)
            # Edges blend with what lies under them, except a polygon's.
            known = same_ground or (isinstance(layer, Polygon) and layer in self._last)
            own[layer] = self._last[layer] if known else self._paint(layer, painted)
            painted += own[layer]
        self._last = own
        return painted

    def picture(self, scene: Scene) -> Colours:
        """The whole display as [row, column, RGB], top row first."""
        width, height = self.size_px
        pixels = np.full((height, width, 3), self.background, dtype=np.uint8)
        for layer in self.paint(scene):
            if isinstance(layer, Ink):
                inside = ((layer.xy >= 0) & (layer.xy < self.size_px)).all(axis=1)
                x, y = layer.xy[inside].T
                pixels[y, x] = layer.rgb[inside]
            elif isinstance(layer, Tile):
                whole = Image.fromarray(pixels)
                whole.paste(Image.fromarray(layer.greys), tuple(layer.corner.tolist()))
                pixels = np.array(whole)
            else:
                for row, left, right in layer.runs.tolist():
                    if 0 <= row < height:
                        pixels[row, max(left, 0) : max(right, 0)] = layer.colour
        return pixels[::-1]

    def enlarged_px(self, scene: Scene) -> tuple[float, float] | None:
        """The smallest dots that a pilot enlarges: their diameter, and that which is drawn."""
        dots = [layer for layer in scene if isinstance(layer, Dots)] if self.pilot else []
        sizes = [(layer.diameter_deg * self.px_per_deg, layer.pilot_px) for layer in dots]
        return min(((true, drawn) for true, drawn in sizes if true < drawn), default=None)

    def _paint(self, layer: Layer, under: list[Painted]) -> list[Painted]:
        ground, scale = shading.Ground(self.background, self.gamma, under), self.px_per_deg
        if isinstance(layer, Polygon):
            return [fill(self._px(layer.corners_deg), layer.colour)]
        if isinstance(layer, Picture):
            side = max(round(layer.side_deg * scale), 1)
            scaled = Image.fromarray(layer.greys[::-1]).resize(
                (side, side), Image.Resampling.BICUBIC
            )
            corner = np.rint(self._px(np.array(layer.centre_deg)) - side / 2).astype(np.int64)
            return [Tile(corner, np.asarray(scaled))]
        if isinstance(layer, Area):
            return shading.area([*map(self._px, layer.outlines_deg)], layer.colour, ground)
        if isinstance(layer, Line):
            width_px = max(layer.width_deg * scale, PILOT_LINE_PX * self.pilot)
            return shading.line(self._px(layer.points_deg), width_px, layer.colour, ground)
        centres_px = self._px(layer.centres_deg)
        if isinstance(layer, Gabors):
            period_px = layer.wavelength_deg * scale
            return shading.gabors(centres_px, layer.angles_deg, period_px, layer.contrast, ground)
        diameter_px = max(layer.diameter_deg * scale, layer.pilot_px * self.pilot)
        if diameter_px >= _LARGE_DOT_PX:
            return shading.covered(*coverage(centres_px, diameter_px), layer.colour, ground)
        return [paint(centres_px, diameter_px, layer.colour, self.background, self.gamma, under)]

    def _px(self, points_deg: Points) -> Floats:
        return points_deg * self.px_per_deg + np.divide(self.size_px, 2)
