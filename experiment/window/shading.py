"""The pixels of areas, lines and Gabor patches. Units and blending are those of `ink`."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import shapely

from amodal.experiment.window import ink
from amodal.experiment.window.ink import ROW, Fill, Floats, Ink, Integers, Painted
from amodal.stimuli.scene import Colour

_LINES = 24  # strips across a pixel
_SOLID = 1 - 1e-6  # a larger share is 1, but for the rounding of a running sum
_GABOR_SDS = 3.2  # beyond these, no contrast changes a grey by a level
_CORNER_STEPS = 4  # in a quarter of a round corner


@dataclass(frozen=True)
class Ground:
    """What a layer is painted on."""

    background: Colour
    gamma: float
    under: Sequence[Painted]

    def light(self, xy: Integers) -> Floats:
        return ink.light_under(xy, self.background, self.gamma, self.under)


def covered(xy: Integers, share: Floats, colour: Colour, ground: Ground) -> list[Painted]:
    """The inside goes into runs, which are far quicker to draw than single pixels."""
    solid, painted = share > _SOLID, list[Painted]()
    if solid.any():
        x, y = xy[solid].T
        first = np.flatnonzero(np.diff(y * ROW + x, prepend=-(2**62)) != 1)
        last = np.r_[first[1:], len(x)] - 1
        painted.append(Fill(np.column_stack([y[first], x[first], x[last] + 1]), colour))
    light = ink.mixed(ground.light(xy[~solid]), share[~solid], colour, ground.gamma)
    return [*painted, Ink(xy[~solid], ink.encode(light, ground.gamma))]


def area(rings_px: Sequence[Floats], colour: Colour, ground: Ground) -> list[Painted]:
    """What the rings enclose, by the even-odd rule."""
    start = np.concatenate(rings_px)
    end = np.concatenate([np.roll(ring, -1, axis=0) for ring in rings_px])
    first, last = np.sort(np.ceil(np.array([start[:, 1], end[:, 1]]) * _LINES - 0.5), axis=0)
    counts = (last - first).astype(int)
    edge = np.arange(len(start)).repeat(counts)
    if not len(edge):
        return []
    line = (first - counts.cumsum() + counts)[edge] + np.arange(len(edge))
    (x, y), (dx, dy) = start[edge].T, (end - start)[edge].T
    crossing = x + ((line + 0.5) / _LINES - y) * dx / dy
    order = np.lexsort((crossing, line))
    left, right = crossing[order].reshape(-1, 2).T
    return covered(*ink.shares(line[order[::2]], left, right, _LINES), colour, ground)


def line(points_px: Floats, width_px: float, colour: Colour, ground: Ground) -> list[Painted]:
    path = shapely.linestrings(points_px if len(points_px) > 1 else points_px[[0, 0]])
    band = shapely.buffer(path, width_px / 2, quad_segs=_CORNER_STEPS)
    rings = shapely.get_rings(shapely.get_parts(band))
    return area([shapely.get_coordinates(ring) for ring in rings], colour, ground)


def gabors(
    centres_px: Floats, angles_deg: Floats, wavelength_px: float, contrast: float, ground: Ground
) -> list[Painted]:
    """Overlapping patches add. Pixels that they leave as they were are left out."""
    sd = wavelength_px / 2
    steps = np.arange(-np.ceil(_GABOR_SDS * sd), np.ceil(_GABOR_SDS * sd) + 1)
    pixels = np.floor(centres_px)[:, None] + np.stack(np.meshgrid(steps, steps), -1).reshape(-1, 2)
    x, y = np.moveaxis(pixels + 0.5 - centres_px[:, None], -1, 0)
    angles = np.radians(angles_deg)[:, None]
    across = y * np.cos(angles) - x * np.sin(angles)
    wave = np.sin(2 * np.pi * across / wavelength_px) * np.exp(-(x**2 + y**2) / (2 * sd**2))
    xy = pixels.reshape(-1, 2).astype(np.int64)
    _, first, which = np.unique(xy[:, 1] * ROW + xy[:, 0], return_index=True, return_inverse=True)
    xy, wave = xy[first], np.bincount(which, wave.ravel()).clip(-1, 1)
    below = ground.light(xy)
    rgb = ink.encode(below * (1 + contrast * wave[:, None]), ground.gamma)
    changed = (rgb != ink.encode(below, ground.gamma)).any(axis=1)
    return [Ink(xy[changed], rgb[changed])] if changed.any() else []
