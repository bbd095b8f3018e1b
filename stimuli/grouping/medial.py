"""The parts of a known outline, and the outline rebuilt from them.

Here the inscribed discs need no guessing. Branches of their axis are taken one by one, the one that
sticks out furthest first, and each is split until a ribbon fits it.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage
from skimage.draw import polygon2mask
from skimage.graph import MCP_Geometric
from skimage.morphology import skeletonize

from amodal.stimuli.geometry import Points, as_complex, as_points, signed_area
from amodal.stimuli.grouping.naming import Named, Namer
from amodal.stimuli.grouping.ribbons import Ribbon
from amodal.stimuli.spacing import checked_outline

# All these are empirical. Lengths are in pixels of a drawing whose area is _SIZE².
_SIZE, _MOST_PX = 100, 600
_STICKS_OUT = (6, 0.15)  # a branch must, by this plus a share of the radius where it joins
_TOLERANCE = (3.5, 0.22)  # for a ribbon's misfit: this plus a share of its radius
_SHORTEST = 6  # discs
_ADDS = 0.1  # of its own area: a ribbon that adds less to the others is dropped
_OWN_MARGIN, _SMOOTHING = 3, 1.5
_WHOLE = 0.03  # the misfit below which one part of a vocabulary serves for a whole outline
MOST_BRANCHES = 30


@dataclass(frozen=True, eq=False)
class Parts:
    outline: shapely.Polygon
    ribbons: list[Ribbon]
    joints: list[shapely.Polygon]  # thin strips along the whole axis, which hold the parts together
    pixel: float  # in the outline's unit

    def named(self, namer: Namer) -> list[Named]:
        """Each ribbon's share of the figure, fitted by the vocabulary."""
        if (whole := namer.name(_rim(self.outline))).misfit < _WHOLE:
            return [whole]
        shares = (r.region.buffer(_OWN_MARGIN * self.pixel) & self.outline for r in self.ribbons)
        return [namer.name(_rim(share)) for share in shares if share.area]

    def rebuilt(self, namer: Namer | None = None) -> Points:
        """The outline of the ribbons together or, with a vocabulary, of its parts."""
        regions = [ribbon.region for ribbon in self.ribbons]
        if namer:
            regions = [shapely.Polygon(as_points(p.outline)).buffer(0) for p in self.named(namer)]
        union = shapely.union_all(regions + self.joints * (len(regions) > 1))
        radius = _SMOOTHING * self.pixel  # closes slits, which dots could not show
        return as_points(_rim(union.buffer(radius).buffer(-0.9 * radius)))


def parts_of(points: Points) -> Parts:
    pixel = max(np.sqrt(abs(signed_area(points))) / _SIZE, np.ptp(points, axis=0).max() / _MOST_PX)
    corner = points.min(axis=0) - 2 * pixel
    drawn = (points - corner) / pixel
    mask = polygon2mask(drawn.max(axis=0).astype(int) + 3, drawn)
    mask[tuple(_dense(drawn).round().astype(int).T)] = True  # so that thin necks hold
    depth, origin = ndimage.distance_transform_edt(mask) - 0.6, complex(*corner)
    ribbons, joints = list[Ribbon](), list[shapely.Polygon]()
    for path, own in _branches(skeletonize(mask), depth):
        centres, radii = as_complex(path.astype(float)), depth[tuple(path.T)]
        ribbons += [r.moved(origin, pixel) for r in _split(centres[own], radii[own])]
        line = shapely.LineString(as_points(origin + pixel * np.r_[centres[0], centres]))
        joints.append(line.simplify(pixel).buffer(pixel))
    for ribbon in sorted(ribbons, key=lambda ribbon: ribbon.length):
        others = shapely.union_all([other.region for other in ribbons if other is not ribbon])
        if (ribbon.region - others).area < _ADDS * min(
            ribbon.region.area, (pixel * _SIZE) ** 2 / 8
        ):
            ribbons.remove(ribbon)
    return Parts(shapely.Polygon(points), ribbons, joints, pixel)


def rebuilt(points: Points, namer: Namer | None) -> Points:
    return checked_outline(parts_of(points).rebuilt(namer))


def _dense(points: Points) -> Points:
    return shapely.get_coordinates(shapely.linearrings(points).segmentize(0.5))


def _branches(skeleton: np.ndarray, depth: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Each branch's pixels, and which of them lie outside the earlier branches' discs."""
    places = np.argwhere(skeleton)
    centres, radii = as_complex(places.astype(float)), depth[skeleton]
    taken, trunk = places[[radii.argmax()]], True
    search = MCP_Geometric(np.where(skeleton, 1.0, -1))
    for _ in range(MOST_BRANCHES):
        apart = abs(centres[:, None] - as_complex(taken.astype(float))) - depth[tuple(taken.T)]
        out = apart.min(axis=1) + radii
        out[~np.isfinite(search.find_costs(taken)[0][skeleton])] = -np.inf
        path = np.array(search.traceback(places[(out - 0.3 * radii).argmax()]))
        if out.max() < _STICKS_OUT[0] + _STICKS_OUT[1] * depth[tuple(path[0])] * (not trunk):
            break
        if trunk and len(taken) == 1:
            taken = path
            continue
        if trunk and abs(path[0] - taken[0]).max() <= _SHORTEST:  # the trunk's other half
            taken, path = np.r_[path[::-1], taken[1:]], path[:0]
        if trunk:
            yield taken, np.ones(len(taken), bool)
            trunk = False
        if len(path):
            clear = np.full(skeleton.shape, np.inf)
            clear[skeleton] = apart.min(axis=1)
            beyond = clear[tuple(path.T)] > -0.7 * depth[tuple(path.T)]
            yield path, np.arange(len(path)) >= min(beyond.argmax(), len(path) - 1)
            taken = np.r_[taken, path]
    if trunk:
        yield taken, np.ones(len(taken), bool)


def _split(centres: np.ndarray, radii: np.ndarray) -> list[Ribbon]:
    whole = Ribbon.fit(centres, radii)
    if whole.misfit < _TOLERANCE[0] + _TOLERANCE[1] * radii.mean() or len(radii) < 2 * _SHORTEST:
        return [whole]
    halves = [
        (slice(i + 1), slice(i, None)) for i in range(_SHORTEST, len(radii) - _SHORTEST + 1, 4)
    ]
    best = min(halves, key=lambda two: sum(Ribbon.fit(centres[s], radii[s]).misfit for s in two))
    return [ribbon for side in best for ribbon in _split(centres[side], radii[side])]


def _rim(region: shapely.Geometry) -> np.ndarray:
    """The counter-clockwise outline of its largest piece."""
    largest = max(shapely.get_parts(region), key=lambda piece: piece.area)
    return as_complex(shapely.get_coordinates(shapely.orient_polygons(largest).exterior)[:-1])
