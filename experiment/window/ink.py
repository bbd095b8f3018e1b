"""The pixels of a polygon, and those that show dots exactly, however small, large or overlapping.

A pixel's share of ink is the union of the discs under a tent one pixel in radius. Tents sum to
one and reproduce straight lines, so each dot keeps its area and its centre at any sub-pixel
position. Ink is mixed in linear light and then encoded for the display's gamma.

Positions are in pixels, y up; the pixel (i, j) covers [i, i + 1) × [j, j + 1).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from amodal.stimuli.scene import Colour

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Colours = NDArray[np.uint8]

ROW = 2**20  # a pixel's key is y * ROW + x, which sorts pixels row by row
NEIGHBOURS = np.array([[-1, 0, 1], [ROW - 1, ROW, ROW + 1]])[..., None, None]
SMALL_DOT_PX = 3.0  # below this, rounding to 8 bits would change a dot's ink by over 0.5%
_LINES = 12  # the fewest strips across a pixel, and across a dot
_NO_INK = 1e-7  # a smaller share is the rounding of a running sum
_CENTRE_SLACK = 0.05  # in px²: a ridge, since the last pixels cannot restore both ink and centre


@dataclass(frozen=True)
class Ink:
    """Opaque pixels, sorted row by row: (n, 2) indices and (n, 3) 8-bit colours."""

    xy: Integers
    rgb: Colours

    @cached_property
    def keys(self) -> Integers:
        return self.xy[:, 1] * ROW + self.xy[:, 0]

    def over(self, keys: Integers, ground: Colours) -> Colours:
        """The colours of these pixels once this is drawn on them."""
        at = self.keys[:-1].searchsorted(keys)
        covered = self.keys[at] == keys
        return np.where(covered[:, None], self.rgb[at], ground) if covered.any() else ground


@dataclass(frozen=True)
class Fill:
    """Opaque pixels of one colour, as sorted runs of (y, first x, the x after the last)."""

    runs: Integers
    colour: Colour

    @cached_property
    def quads(self) -> NDArray[np.float32]:
        """The four corners of each run, or of each pile of equal ones."""
        runs = self.runs[np.lexsort(self.runs.T)]
        piled = (np.diff(runs, axis=0) == (1, 0, 0)).all(axis=1)
        y, left, right = runs[np.r_[True, ~piled][: len(runs)]].T
        top = runs[np.r_[~piled, True][: len(runs)], 0] + 1
        corners = np.column_stack([left, y, right, y, right, top, left, top])
        return corners.reshape(-1, 2).astype(np.float32)

    def over(self, keys: Integers, ground: Colours) -> Colours:
        """The colours of these pixels once this is drawn on them."""
        ends = (self.runs[:, :1] * ROW + self.runs[:, 1:]).ravel()
        covered = ends.searchsorted(keys, side="right") % 2 == 1
        return np.where(covered[:, None], np.array(self.colour, np.uint8), ground)


@dataclass(frozen=True)
class Tile:
    """An opaque square of greys, bottom row first, and its lower left pixel."""

    corner: Integers
    greys: NDArray[np.uint8]

    def over(self, keys: Integers, ground: Colours) -> Colours:
        """The colours of these pixels once this is drawn on them."""
        at = np.array(np.divmod(keys, ROW)) - self.corner[::-1, None]
        inside = at.clip(0, len(self.greys) - 1)
        return np.where((at == inside).all(axis=0)[:, None], self.greys[*inside, None], ground)


Painted = Ink | Fill | Tile


def fill(corners_px: Floats, colour: Colour) -> Fill:
    """The pixels whose centres lie inside a polygon, by the even-odd rule."""
    (x, y), (next_x, next_y) = corners_px.T, np.roll(corners_px, -1, axis=0).T
    rows = np.arange(np.floor(y.min()), np.ceil(y.max()))
    row, edge = np.nonzero((y <= rows[:, None] + 0.5) != (next_y <= rows[:, None] + 0.5))
    along = (rows[row] + 0.5 - y[edge]) / (next_y - y)[edge]
    crossings = np.ceil(x[edge] + along * (next_x - x)[edge] - 0.5)
    pairs = crossings[np.lexsort((crossings, row))].reshape(-1, 2)
    return Fill(np.column_stack([rows[row[::2]], pairs]).astype(np.int64), colour)


def paint(
    centres_px: Floats,
    diameter_px: float,
    colour: Colour,
    background: Colour,
    gamma: float,
    under: Sequence[Painted] = (),
) -> Ink:
    """Dots of one colour on the background, or on top of what is drawn `under` them."""
    xy, share = coverage(centres_px, diameter_px)
    light = mixed(light_under(xy, background, gamma, under), share, colour, gamma)
    if diameter_px < SMALL_DOT_PX:
        light = _spare_rounding(light, xy, centres_px, gamma)
    return Ink(xy, encode(light, gamma))


def light_under(xy: Integers, background: Colour, gamma: float, under: Sequence[Painted]) -> Floats:
    ground, keys = np.array([background], dtype=np.uint8), xy[:, 1] * ROW + xy[:, 0]
    for layer in under:
        ground = layer.over(keys, ground)
    return _linear(gamma).take(ground)


def mixed(below: Floats, share: Floats, colour: Colour, gamma: float) -> Floats:
    return below + share[:, None] * (_linear(gamma).take(colour) - below)


def coverage(centres_px: Floats, diameter_px: float) -> tuple[Integers, Floats]:
    """The pixels that the dots touch, and each one's share of ink, from 0 to 1."""
    lines_per_px = max(_LINES, int(np.ceil(_LINES / diameter_px)))
    return shares(*_spans(centres_px, diameter_px / 2, lines_per_px), lines_per_px)


def shares(line: Floats, left: Floats, right: Floats, lines_per_px: int) -> tuple[Integers, Floats]:
    """As `coverage`, for any figure that is given as disjoint spans on thin level strips."""
    # Along a row the share changes only near a span's ends. An end, seen through the tent, makes
    # three steps (a quadratic B-spline), which two rows divide. A running sum gives the shares.
    row, up = np.divmod((line + 0.5) / lines_per_px - 0.5, 1)
    column, across = np.divmod(np.array([left, right]) + 0.5, 1)
    along = np.array([(1 - across) ** 2 / 2, 0.5 + across * (1 - across), across**2 / 2])
    along[:, 1] *= -1
    steps = np.array([along * (1 - up), along * up]) / lines_per_px
    keys = ((row * ROW + column).astype(np.int64) + NEIGHBOURS).ravel()
    order = keys.argsort(kind="stable")
    keys, share = keys[order], steps.ravel()[order].cumsum()[:-1]
    run = (keys[1:] - keys[:-1]) * (share > _NO_INK)
    ends = run.cumsum()
    y, x = np.divmod((keys[1:] - ends).repeat(run) + np.arange(ends[-1]) + ROW // 2, ROW)
    return np.array([x - ROW // 2, y]).T, share.repeat(run)


def _spans(centres: Floats, radius: float, lines_per_px: int) -> tuple[Floats, Floats, Floats]:
    """The union of the discs as disjoint spans (line, left, right) on thin level strips."""
    x, y = centres.T[..., None]
    edges = np.floor((y - radius) * lines_per_px) + np.arange(int(2 * radius * lines_per_px) + 3)
    height = np.minimum(np.maximum((edges / lines_per_px - y) / radius, -1), 1)
    area_below = radius**2 * (np.arcsin(height) + height * np.sqrt(1 - height**2))
    half = (area_below[:, 1:] - area_below[:, :-1]) * lines_per_px / 2  # each strip's exact area
    line, left, right = edges[:, :-1].ravel(), (x - half).ravel(), (x + half).ravel()
    if len(centres) == 1:
        return line, left, right
    order = np.lexsort((left, line))
    line, left, right = line[order], left[order], right[order]
    start = (line - line[0]) * (right.max() - left.min() + 1)  # lays the lines end to end
    reached = np.maximum.accumulate(right + start)
    left[1:] = np.maximum(left[1:], reached[:-1] - start[1:])
    kept = right > left
    return line[kept], left[kept], right[kept]


def _spare_rounding(light: Floats, xy: Integers, centres_px: Floats, gamma: float) -> Floats:
    """Light whose rounding to 8 bits changes each dot's ink and centre as little as it can.

    A dot's pixels are rounded from the outside in. Each hands what it lost to the pixels still
    unrounded, in the smallest shares that restore the dot's ink and, nearly, its centre.
    """
    pixels_px = xy + 0.5
    distance_px, dot = KDTree(centres_px).query(pixels_px)
    order = np.lexsort((distance_px, dot))
    dot, light = dot[order], light.copy()
    rank = np.arange(len(dot)) - np.searchsorted(dot, dot)
    moments = np.column_stack([np.ones(len(dot)), pixels_px[order] - centres_px[dot]])
    ridge = np.diag([0, _CENTRE_SLACK, _CENTRE_SLACK])
    for inner in (4, 3, 2, 1):  # a dot's centre lies among four pixels
        lost = light[order] - _linear(gamma)[encode(light[order], gamma)]
        lost[rank < inner] = 0
        free = moments * (rank < inner)[:, None]
        starts = np.flatnonzero(rank == 0)
        owed = np.add.reduceat(moments[:, :, None] * lost[:, None], starts)
        gram = np.add.reduceat(free[:, :, None] * free[:, None], starts) + ridge
        shares = np.linalg.solve(gram, owed)[np.cumsum(rank == 0) - 1]
        light[order] += np.einsum("pm,pmc->pc", free, shares) - lost
    return light


@cache
def _linear(gamma: float) -> Floats:
    """The light that each 8-bit level gives."""
    return (np.arange(256) / 255) ** gamma


def encode(light: Floats, gamma: float) -> NDArray[np.uint8]:
    return np.rint(255 * np.minimum(np.maximum(light, 0), 1) ** (1 / gamma)).astype(np.uint8)
