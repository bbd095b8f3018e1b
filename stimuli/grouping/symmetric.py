"""Symmetric parts in a photograph, and the objects that they form.

After Levinshtein, Dickinson and Sminchisescu. Superpixels of several sizes stand for inscribed
discs. A learned affinity says whether two neighbours lie along one part, chains of them become
ribbons, and a second affinity says which ribbons are attached.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import combinations

import cv2
import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from amodal.stimuli.grouping.cues import Cues
from amodal.stimuli.grouping.cutting import VIEW_PX, WHOLE, Cut, Hint, View, closer, window
from amodal.stimuli.grouping.learned import chance
from amodal.stimuli.grouping.ribbons import Ribbon
from amodal.stimuli.grouping.superpixels import Regions, superpixels

# Empirical values, chosen on composed scenes. Lengths are in pixels of the view.
STEPS = (6, 9, 13, 19, 28, 42, 60)
AFFINITY = 0.15  # the least that joins two discs
NEW = 0.12  # of a part's area must lie outside all better ones
_LEAST_AREA = 60
_COMPACTNESS = 0.5
_RAY = np.linspace(0, 1.6, 25)  # in steps: where a disc's rim is sought
_STATIONS = np.linspace(0, 1, 3)
_STRAIGHT = np.cos(np.radians(50))  # of the sharpest turn within a chain
_MISFIT = (2.5, 0.2)  # the most, plus this share of the radius


@dataclass(frozen=True, eq=False)
class Links:
    """Neighbouring superpixels of one size. Places are x + iy, with y down."""

    pairs: np.ndarray
    centres: np.ndarray  # [link, station]: midway between the contours on its two sides
    radii: np.ndarray
    features: np.ndarray


@dataclass(frozen=True, eq=False)
class Part:
    ribbon: Ribbon
    score: float  # the mean affinity along it
    object: int = 0


def sampled(values: np.ndarray, places: np.ndarray) -> np.ndarray:
    """0 beyond the picture."""
    x, y = (own.reshape(len(places), -1).astype(np.float32) for own in (places.real, places.imag))
    found = cv2.remap(values.astype(np.float32), x, y, cv2.INTER_LINEAR)
    return found.reshape(*places.shape, *values.shape[2:])


def links_of(cues: Cues, step: int) -> Links | None:
    regions: Regions = superpixels(cues, step, _COMPACTNESS)
    y, x = (regions.inside(own) for own in np.indices(cues.figure.shape))
    likely = regions.inside(cues.figure)[regions.pairs].min(axis=1) > 0.08
    if not len(pairs := regions.pairs[likely]):
        return None
    first, second = (x + 1j * y)[pairs.T]
    normal = 1j * np.exp(1j * np.angle(second - first))[:, None]
    stations = first[:, None] + np.outer(second - first, _STATIONS)
    rays = stations[..., None, None] + (normal * [[step, -step]])[:, None, :, None] * _RAY
    figure, contour = sampled(cues.figure, rays), sampled(cues.contour, rays)
    # A ray ends where the figure falls to half of its start: [link, station, side].
    within = np.minimum.accumulate(
        (4 * figure / (figure[..., :1] + 0.01) - 1.5).clip(0, 1), axis=-1
    )
    reach = np.maximum(within.sum(axis=-1) - 0.5, 0.5) * _RAY[1]
    flank = (-np.diff(within, axis=-1) * contour[..., 1:]).sum(axis=-1)
    radii, aside = reach.mean(axis=2), (reach[..., 0] - reach[..., 1]) / 2
    ends = [np.sort(own[:, ::2], axis=1) for own in (np.log(radii), abs(aside) / radii)]
    each = (
        np.log(radii),
        abs(aside) / radii,
        flank.min(axis=2),
        flank.max(axis=2),
        figure[..., 0, 0],
    )
    centres = stations + normal * aside * step
    # The largest disc that fits there, and whether a larger one fits just beside it.
    depths = sampled(cues.depth, centres[..., None] + 2 * normal[..., None] * [0, -1, 1])
    inscribed, ridge = depths[..., 0] + 0.5, depths[..., 0] - depths[..., 1:].mean(axis=2)
    features = [
        np.sort(inscribed / (radii * step), axis=1).clip(0, 2),
        np.sort(ridge, axis=1),
        np.log(inscribed).mean(axis=1),
        *ends,
        *(own.mean(axis=1) for own in each),
        within[..., -1].mean(axis=(1, 2)),
        abs(aside[:, 0] - aside[:, 2]),
        abs(aside[:, 0] + aside[:, 2] - 2 * aside[:, 1]),
        abs(radii[:, 0] + radii[:, 2] - 2 * radii[:, 1]),
        abs(second - first) / step,
        regions.along(cues.contour)[likely],
        regions.across(cues.lab)[likely],
        np.full(len(pairs), np.log(step)),
    ]
    return Links(pairs, centres, inscribed, np.column_stack(features))


def _chains(links: Links) -> Iterator[Part]:
    """The strongest free link grows at both ends, for as long as one ribbon fits."""
    affinity = chance("affinity", links.features)
    order = [i for i in np.argsort(-affinity, kind="stable").tolist() if affinity[i] > AFFINITY]
    used: set[int] = set()
    for seed in order:
        if seed in used:
            continue
        chain, ends = [seed], links.pairs[seed].tolist()
        centres, radii = links.centres[seed], links.radii[seed]
        used.add(seed)
        for _ in range(2):
            grown = True
            while grown:
                grown = False
                for i in (i for i in order if i not in used and ends[1] in links.pairs[i]):
                    way = 1 if links.pairs[i, 0] == ends[1] else -1
                    more = np.r_[centres, links.centres[i, ::way][1:]]
                    wider = np.r_[radii, links.radii[i, ::way][1:]]
                    turn = np.angle((more[-1] - more[-3]) * (more[-3] - more[-5]).conj())
                    most = _MISFIT[0] + _MISFIT[1] * wider.mean()
                    if np.cos(turn) > _STRAIGHT and Ribbon.fit(more, wider).misfit < most:
                        centres, radii, ends[1], grown = more, wider, links.pairs[i, ::way][1], True
                        chain.append(i)
                        used.add(i)
                        break
            centres, radii, ends = centres[::-1], radii[::-1], ends[::-1]
        yield Part(Ribbon.fit(centres, radii), float(affinity[chain].mean()))


def loose_parts(cues: Cues) -> list[Part]:
    """Of all sizes, without those that repeat a better one."""
    found = [part for step in STEPS if (links := links_of(cues, step)) for part in _chains(links)]
    kept, covered = [], shapely.Polygon()
    for part in sorted(found, key=lambda part: -(part.score**2) * part.ribbon.length):
        region = part.ribbon.region
        if (region - covered).area > max(NEW * region.area, _LEAST_AREA):
            kept.append(part)
            covered |= region
    return kept


def attachment_features(cues: Cues, parts: list[Part]) -> tuple[np.ndarray, np.ndarray]:
    """Every pair of two or more parts, and what lies on the shortest way between their axes."""
    pairs = np.array(list(combinations(range(len(parts)), 2)))
    axes, radii = (np.array([getattr(p.ribbon, name) for p in parts]) for name in ("axis", "radii"))
    a, b = pairs.T
    apart = abs(axes[a, :, None] - axes[b, None]) - radii[a, :, None] - radii[b, None]
    i, j = np.divmod(apart.reshape(len(pairs), -1).argmin(axis=1), axes.shape[1])
    way = axes[a, i, None] + np.outer(axes[b, j] - axes[a, i], np.linspace(0, 1, 32))
    figure, contour = sampled(cues.figure, way), sampled(cues.contour, way)
    colours = sampled(cues.lab, axes).mean(axis=1)
    features = [
        np.arcsinh(apart.min(axis=(1, 2)) / 4),
        np.log(np.sort([radii[a, i], radii[b, j]], axis=0)).T,
        *(figure.min(axis=1), figure.mean(axis=1), contour.max(axis=1), contour.mean(axis=1)),
        np.linalg.norm(colours[a] - colours[b], axis=1),
    ]
    return pairs, np.column_stack(features)


def _grouped(cues: Cues) -> list[Part]:
    """Objects are counted from 0, the largest first."""
    if len(parts := loose_parts(cues)) < 2:
        return parts
    pairs, features = attachment_features(cues, parts)
    pairs = pairs[chance("attachment", features) > 0.5]
    _, labels = connected_components(coo_array((np.ones(len(pairs)), pairs.T), (len(parts),) * 2))
    areas = np.bincount(labels, [part.ribbon.region.area for part in parts])
    ranks = np.argsort(np.argsort(-areas))[labels].tolist()
    found = (Part(p.ribbon, p.score, rank) for p, rank in zip(parts, ranks, strict=True))
    return sorted(found, key=lambda part: (part.object, -part.ribbon.region.area))


def parts_in(photo: np.ndarray) -> list[Part]:
    """In the photograph's pixels, counted from its top left corner. A small figure is zoomed."""
    view = View(photo, WHOLE, Hint())
    if (figure := view.cues.figure > 0.3).any() and (box := closer(Cut(view, figure))):
        view = View(photo, box, Hint())
    rows, columns = window(view.box, photo.shape)
    scale = max(view.crop.shape[:2]) / VIEW_PX
    corner = complex(columns.start, rows.start) + scale * (0.5 + 0.5j)
    return [replace(part, ribbon=part.ribbon.moved(corner, scale)) for part in _grouped(view.cues)]
