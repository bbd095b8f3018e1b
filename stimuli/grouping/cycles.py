"""Cycles of region boundaries that fit a part of a vocabulary, in a photograph.

After Sala and Dickinson, who grow paths of boundaries. Here a cycle is the rim of a set of regions,
which makes it closed from the start. Sets come from merging like regions, and the promising ones
gain and lose regions for as long as that brings them nearer to a part.
"""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
import shapely
from scipy.ndimage import median_filter, uniform_filter1d
from skimage.measure import label
from skimage.segmentation import felzenszwalb, find_boundaries, watershed

from amodal.stimuli.geometry import as_complex, as_points
from amodal.stimuli.grouping.cues import fitted, gradient_of, lab_of
from amodal.stimuli.grouping.naming import Named, Namer
from amodal.stimuli.grouping.superpixels import Regions
from amodal.stimuli.grouping.symmetric import sampled
from amodal.stimuli.grouping.vocabulary import along

# Empirical values, chosen on composed scenes.
SIDE_PX = 400
MISFIT, SUPPORT = 0.014, 0.87  # the most and the least that a part may have
_SMALLEST, _LARGEST = 0.004, 0.7  # shares of the picture
_TRIED, _IMPROVED, _FITTED = 2000, 60, 45  # sets
_STEPS, _MOVES = 6, 14  # of improving one set, and the changes that each step tries
_WORSE = 2  # a part with more than this times the doubt of its piece does not replace it
_ROUGH = 0.13  # the rough misfit from which a set is not worth fitting
_EDGE = 0.05  # the step in colour, in hundreds of CIELAB units, that supports a rim
_THINNEST_PX = 4
_DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (5, 5))
_SCALE, _LEAST_PX, _LEAST_CORE = 100, 30, 12  # of the regions
_ACROSS = np.arange(-6, 6.1, 0.5)  # pixels from a part's rim, where its edge is sought

Set = frozenset[int]


@dataclass(frozen=True, eq=False)
class Found:
    part: Named  # in pixels of the picture that was given, with y down
    support: float  # the share of its rim that has an edge

    @property
    def doubt(self) -> float:
        return self.part.misfit / self.support**8


@dataclass(frozen=True, eq=False)
class _Search:
    pixels: np.ndarray
    namer: Namer
    scores: dict[Set, float] = field(default_factory=dict)

    @cached_property
    def lab(self) -> np.ndarray:
        return cv2.GaussianBlur(lab_of(self.pixels), (0, 0), 0.7)

    @cached_property
    def unlined(self) -> np.ndarray:
        """A thin line across a part must not divide it."""
        return cv2.medianBlur(self.lab, 5)

    @cached_property
    def gradient(self) -> np.ndarray:
        return gradient_of(self.unlined)

    @cached_property
    def regions(self) -> Regions:
        """Only a region's core is kept, so that a soft edge or a thin line is none of its own."""
        labels = felzenszwalb(self.unlined * 4, scale=_SCALE, sigma=0, min_size=_LEAST_PX)
        cores = label(np.where(find_boundaries(labels, 2), 0, labels + 1), connectivity=1)
        cores[np.bincount(cores.ravel())[cores] < _LEAST_CORE] = 0
        grown = watershed(self.gradient, cores)
        return Regions(np.unique(grown, return_inverse=True)[1])

    @cached_property
    def strengths(self) -> np.ndarray:
        return self.regions.along(self.gradient)

    def merged(self, by_edges: float) -> Iterator[Set]:
        """Every set that arises as the most alike neighbours are merged, and each with one more."""
        regions, count = self.regions, len(self.regions.areas)
        sets = [frozenset([i]) for i in range(count)]
        areas, colours = regions.areas.tolist(), list(regions.inside(self.lab) * [0.6, 1, 1])
        borders: list[dict[int, np.ndarray]] = [{} for _ in sets]
        sums = np.column_stack([regions.lengths, regions.lengths * self.strengths])
        for (a, b), own in zip(regions.pairs.tolist(), sums, strict=True):
            borders[a][b] = borders[b][a] = own

        def cost(a: int, b: int) -> tuple[float, int, int]:
            edge, apart = borders[a][b][1] / borders[a][b][0], colours[a] - colours[b]
            unlike = by_edges * 3 * edge + (1 - by_edges) * np.sqrt(apart @ apart)
            return unlike * min(areas[a], areas[b]) ** 0.25, a, b

        heapq.heapify(queue := [cost(a, b) for a, b in regions.pairs.tolist()])
        yield from sets
        while queue:
            _, a, b = heapq.heappop(queue)
            if b not in borders[a]:
                continue
            new, joint = len(sets), dict[int, np.ndarray]()
            for old in (a, b):
                for other, own in borders[old].items():
                    del borders[other][old]
                    if other not in (a, b):
                        borders[other][new] = joint[other] = joint.get(other, 0) + own
                borders[old] = {}
            sets.append(sets[a] | sets[b])
            areas.append(areas[a] + areas[b])
            colours.append((areas[a] * colours[a] + areas[b] * colours[b]) / areas[new])
            borders.append(joint)
            yield sets[new]
            for other in joint:
                heapq.heappush(queue, cost(new, other))
                if 0.15 < areas[other] / areas[new] < 7:
                    yield sets[new] | sets[other]

    def members(self, chosen: Set) -> np.ndarray:
        members = np.zeros(len(self.regions.areas), bool)
        members[list(chosen)] = True
        return members

    def closure(self, chosen: Set) -> float:
        """From 0 to 1, by the contrast along its rim; 0 if its size or place rules it out."""
        regions, members = self.regions, self.members(chosen)
        if not _SMALLEST < regions.areas @ members / regions.labels.size < _LARGEST:
            return 0
        lengths = regions.lengths * np.not_equal(*members[regions.pairs.T])
        rim = lengths.sum() + 5 * regions.rims @ members
        ragged = max(rim / (7 * np.sqrt(regions.areas @ members)), 1)
        return float(lengths @ (self.strengths / (self.strengths + _EDGE / 2)) / rim / ragged)

    def rim(self, chosen: Set) -> np.ndarray:
        """Counter-clockwise when y is taken to point up."""
        mask: np.ndarray = self.members(chosen).view(np.uint8).take(self.regions.labels)
        solid = cv2.morphologyEx(
            cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _DISC), cv2.MORPH_OPEN, _DISC
        )
        mask = solid if solid.any() else mask  # without slits and whiskers
        contours, _ = cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        rim = as_complex(max(contours, key=len)[::-1, 0].astype(float))
        rim = (rim + np.roll(rim, 1) + np.roll(rim, -1)) / 3  # without the pixels' steps
        return rim + 0.5 * _outward(rim)

    def misfit(self, chosen: Set) -> float:
        if chosen not in self.scores:
            closure = self.closure(chosen) if chosen else 0
            rough = self.namer.rough_misfit(self.rim(chosen)) if closure else 1
            self.scores[chosen] = rough + 0.2 * (1 - closure)
        return self.scores[chosen]

    def improved(self, chosen: Set) -> Set:
        regions = self.regions
        for _ in range(_STEPS):
            members = self.members(chosen)
            parted = np.not_equal(*members[regions.pairs.T]) * regions.lengths
            shared, whole = (
                np.bincount(regions.pairs.ravel(), own.repeat(2))
                for own in (parted, regions.lengths)
            )
            moves = np.argsort(-shared / (whole + regions.rims), kind="stable")[:_MOVES].tolist()
            moves = sorted(moves, key=lambda i: self.misfit(chosen ^ {i}))
            before = chosen
            for i in moves:
                if self.misfit(before ^ {i}) >= self.misfit(before):
                    break
                chosen = min(chosen, chosen ^ {i}, key=self.misfit)
            if chosen == before:
                break
        return chosen

    def joined(self, sets: list[Set]) -> Iterator[Set]:
        """Each two that touch, since a part may have two tones."""
        ends = np.array([self.members(own)[self.regions.pairs.T] for own in sets], np.float32)
        touch = ends[:, 0] @ ends[:, 1].T if sets else np.zeros((0, 0))
        for a, b in np.argwhere(np.triu(touch + touch.T, 1)):
            if self.overlap(sets[a], sets[b]) < 0.3:
                yield sets[a] | sets[b]

    def overlap(self, a: Set, b: Set) -> float:
        return float(self.regions.areas[list(a & b)].sum() / self.regions.areas[list(a | b)].sum())

    def unlike(self, sets: list[Set], most: int, overlap: float) -> list[Set]:
        kept: list[Set] = []
        for chosen in sorted(sets, key=self.misfit):
            if len(kept) < most and all(self.overlap(chosen, other) < overlap for other in kept):
                kept.append(chosen)
        return kept

    def edge(self, outline: np.ndarray) -> tuple[np.ndarray, float]:
        """The strongest edge near an outline, and the share of the outline that has one."""
        rim = along(outline, 96)
        out = _outward(rim)
        # Colours are averaged along the rim, so that a texture's edges cancel.
        colours = sampled(self.lab, rim[:, None] + np.outer(out, _ACROSS))
        colours = uniform_filter1d(colours, 3, axis=0, mode="wrap")
        steps = np.linalg.norm(colours[:, 6:] - colours[:, :-6], axis=2)
        places = _ACROSS[3:-3]
        best = places[(steps * np.exp(-((places / 3) ** 2) / 2)).argmax(axis=1)]
        inside = sampled(np.ones(self.lab.shape[:2]), rim + 3 * out) > 0.99
        seen = (steps[:, abs(places) <= 1].max(axis=1) > _EDGE) & inside
        return rim + out * median_filter(best, 3, mode="wrap"), float(seen.mean())

    def fitted(self, chosen: Set) -> Found | None:
        """Regions only lead to a part. It is judged on the picture's own edges."""
        if self.namer.rough_misfit(rim := self.rim(chosen)) > _ROUGH:
            return None
        part = self.namer.name(rim)
        if part.misfit > 3 * MISFIT or abs(part.axis) * min(part.form.width, 1) < _THINNEST_PX:
            return None
        for _ in range(2):
            rim, support = self.edge(part.outline)
            if support < SUPPORT - 0.3:
                return None
            part = self.namer.name(rim)
        support = self.edge(part.outline)[1]
        return Found(part, support) if part.misfit < MISFIT and support > SUPPORT else None


def _outward(rim: np.ndarray) -> np.ndarray:
    return np.asarray(np.exp(1j * np.angle(np.roll(rim, -1) - np.roll(rim, 1))) / 1j)


def named_parts(photo: np.ndarray, namer: Namer) -> list[Found]:
    """The largest first."""
    search = _Search(fitted(photo, SIDE_PX), namer)
    if not len(search.regions.pairs):
        return []
    sets = dict.fromkeys(own for by_edges in (0, 0.5, 1) for own in search.merged(by_edges))
    closures = {own: closure for own in sets if (closure := search.closure(own))}
    closed = sorted(closures, key=closures.__getitem__, reverse=True)[:_TRIED]
    better = [*map(search.improved, search.unlike(closed, _IMPROVED, 0.7))]
    better += map(search.improved, search.unlike([*search.joined(better)], _IMPROVED // 4, 0.7))
    found = filter(None, map(search.fitted, search.unlike(better, _FITTED, 0.85)))
    scale = max(photo.shape[:2]) / SIDE_PX
    return [
        replace(own, part=own.part.moved(scale * (0.5 + 0.5j), scale)) for own in _wholes([*found])
    ]


def _wholes(found: list[Found]) -> list[Found]:
    """Of parts that nearly coincide, the best. And no part that is a piece of another."""
    regions = {own: shapely.Polygon(as_points(own.part.outline)).buffer(0) for own in found}
    best: list[Found] = []
    for own in sorted(found, key=lambda own: own.doubt):
        mine = regions[own]
        if all((mine & regions[b]).area < 0.8 * (mine | regions[b]).area for b in best):
            best.append(own)
    kept: list[Found] = []
    for own in sorted(best, key=lambda own: -regions[own].area):
        mine = regions[own]
        larger = (regions[other] for other in kept if other.doubt < _WORSE * own.doubt)
        if not any(
            (mine & other).area > 0.7 * mine.area
            and (mine.boundary & other.boundary.buffer(3)).length > 0.15 * mine.length
            for other in larger
        ):
            kept.append(own)
    return kept
