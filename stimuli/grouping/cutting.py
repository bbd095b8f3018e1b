"""From a photograph to its best few closures, each as a mask."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Self

import cv2
import numpy as np

from amodal.stimuli.grouping.closure import Graph
from amodal.stimuli.grouping.cues import Cues, Point, cues_of, fitted, resized
from amodal.stimuli.grouping.refining import one_object, refined
from amodal.stimuli.grouping.superpixels import Regions, graph_of, superpixels

CHOICES = 10
VIEW_PX, FINE_PX = 256, 900  # the longer side for grouping, and for the last refinement
_MARGIN, _ZOOM_BELOW = 0.3, 0.5  # of an object's size; a view of under this share is worth a look
_LEAST_VIEW_PX = 48
_SAME = 0.96  # masks that agree better are one choice
_SPECK = 0.001  # of the view's area
_NEAR_PX = 3
_CLEAR, _BETTER = 0.65, 0.15  # a cut's support, and by how much one from a part must beat it
_ELSEWHERE = 0.6  # the weight of such a cut's support, in the order of the choices
_STILL_IT = 0.4  # the least agreement of a closer look with the first

Box = tuple[float, float, float, float]  # left, top, right and bottom, as shares of the picture
WHOLE: Box = (0, 0, 1, 1)
_PARTS = [(x, y, x + 0.6, y + 0.6) for x in (0, 0.4) for y in (0, 0.4)] + [(0.2, 0.2, 0.8, 0.8)]


@dataclass(frozen=True)
class Hint:
    point: Point | None = None  # on the object
    box: Box | None = None  # around it


def agreement(a: np.ndarray, b: np.ndarray) -> float:
    """Region F: twice the overlap, over the sum of the areas. Either may be soft."""
    return float(2 * (a * b).sum() / max(a.sum() + b.sum(), 1e-9))


def window(box: Box, shape: tuple[int, ...]) -> tuple[slice, slice]:
    """The rows and columns of a box, at least one of each."""
    rows, columns = (
        slice(start := min(round(low * side), side - 1), max(round(high * side), start + 1))
        for low, high, side in zip(box[1::-1], box[:1:-1], shape, strict=False)
    )
    return rows, columns


@dataclass(frozen=True, eq=False)
class View:
    """A part of the photograph, as the grouping sees it."""

    photo: np.ndarray
    box: Box
    hint: Hint
    given: Cues | None = None  # in place of the network's own

    @property
    def crop(self) -> np.ndarray:
        return self.photo[window(self.box, self.photo.shape)]

    def own(self, places: tuple[float, ...]) -> tuple[float, ...]:
        """From shares of the photograph to shares of the view."""
        low, high = np.reshape(self.box, (2, 2))
        return tuple(((np.reshape(places, (-1, 2)) - low) / (high - low)).clip(0, 1).ravel())

    @cached_property
    def point(self) -> Point | None:
        return self.hint.point and self.own(self.hint.point)  # type: ignore[return-value]

    @cached_property
    def cues(self) -> Cues:
        cues = self.given or cues_of(fitted(self.crop, VIEW_PX), self.point)
        return replace(cues, figure=cues.figure * self.allowed(cues.figure.shape))

    def allowed(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape[:2], bool)
        mask[window(self.own(self.hint.box or WHOLE), shape)] = True  # type: ignore[arg-type]
        return mask

    def pointed(self, shape: tuple[int, ...]) -> np.ndarray:
        mask = np.zeros(shape[:2], bool)
        if self.point:
            mask[window(self.point * 2, shape)] = True
        return mask

    @cached_property
    def regions(self) -> Regions:
        return superpixels(self.cues)

    @cached_property
    def graph(self) -> Graph:
        shape, graph = self.cues.figure.shape, graph_of(self.cues, self.regions)
        share = self.regions.inside(self.allowed(shape))
        needed = self.regions.inside(self.pointed(shape)) > 0
        return replace(graph, allowed=share >= share.max() / 2, needed=needed)

    @cached_property
    def best(self) -> np.ndarray:
        return self.graph.best()

    def cut(self, chosen: np.ndarray, within_px: float | None = None) -> "Cut":
        mask = chosen[self.regions.labels]
        pointed = self.pointed(mask.shape)
        mask = one_object(mask, pointed if pointed.any() else mask)
        found = refined(self.cues, mask, within_px)
        if (pointed & ~found).any() or agreement(found, mask) < 0.5:
            found = refined(self.cues, mask, _NEAR_PX) if not within_px else mask
        return Cut(self, found & self.allowed(mask.shape))

    def rivals(self) -> Iterator[np.ndarray]:
        """Other closures: larger ones, those by colour alone, and other objects."""
        graph, regions = self.graph, self.regions
        yield self.best
        larger = islice(graph.between(self.best, graph.allowed | graph.needed), 12)
        yield from (own for own in larger if regions.areas @ own < 1.6 * regions.areas @ self.best)
        contrast = regions.across(self.cues.lab) + 2 * regions.along(self.cues.gradient)
        plain = regions.lengths * np.exp(-contrast / (np.median(contrast) + 1e-6))
        for gaps in (plain, np.sqrt(plain * graph.gaps), np.minimum(plain, graph.gaps)):
            for areas in (graph.areas, regions.areas):
                yield replace(graph, gaps=gaps, areas=areas).best()
        for _ in range(0 if self.point else 2):
            if (graph := graph.without(graph.best())).allowed.any():
                yield graph.best()
            else:
                break


@dataclass(frozen=True, eq=False)
class Cut:
    view: View
    mask: np.ndarray  # over the view, at any size
    exact: bool = False  # whether it needs no refining at a larger size
    doubt: str = ""  # about how it was found
    sureness: float | None = None  # the segmenter's, from 0 to 1

    @cached_property
    def support(self) -> float:
        """How well it agrees with where the network sees figure."""
        return agreement(resized(self.mask, self.view.cues.figure), self.view.cues.figure)

    @cached_property
    def box(self) -> Box:
        x, y, width, height = cv2.boundingRect(self.mask.view(np.uint8))
        corners = np.array([[x, y], [x + width, y + height]]) / self.mask.shape[::-1]
        low, high = np.reshape(self.view.box, (2, 2))
        return tuple((low + corners * (high - low)).ravel())

    @property
    def free(self) -> bool:
        """Whether it ends within its view, except at the photograph's own edges."""
        sides = self.mask[:, 0], self.mask[0], self.mask[:, -1], self.mask[-1]
        return not any(
            side.any() and 0 < at < 1 for side, at in zip(sides, self.view.box, strict=True)
        )

    def at_size(self, shape: tuple[int, ...]) -> np.ndarray:
        """Over the whole photograph, with that many rows and columns."""
        whole = np.zeros(shape[:2], bool)
        part = whole[window(self.view.box, shape)]
        soft: np.ndarray = self.mask.view(np.uint8) * np.uint8(255)
        if part.size > 2 * soft.size:  # or its pixels would show as steps
            soft = cv2.GaussianBlur(soft, (0, 0), 0.7)
        part[:] = cv2.resize(soft, part.shape[::-1]) > 127
        return whole

    def finished(self) -> Self:
        """Refined again at the photograph's own size, if that is much larger than the view's."""
        side = min(max(self.view.crop.shape), FINE_PX)
        if self.exact or side < 1.5 * VIEW_PX:
            return self
        cues = self.view.cues.enlarged(fitted(self.view.crop, side))
        mask = resized(self.mask, cues.figure) > 0.5
        return replace(self, mask=refined(cues, mask, 1.5 * side / VIEW_PX), exact=True)


def around(box: Box, shape: tuple[int, ...]) -> Box:
    """With a margin, and never much narrower than it is long."""
    low, high = np.reshape(box, (2, 2)) * shape[1::-1]
    size = np.maximum(high - low, max((high - low).max() / 1.6, _LEAST_VIEW_PX)) * (0.5 + _MARGIN)
    corners = (low + high) / 2 + np.outer([-1, 1], size)
    return tuple((corners / shape[1::-1]).clip(0, 1).ravel().tolist())


def closer(cut: Cut) -> Box | None:
    """A box around a small object, for a second look."""
    left, top, right, bottom = box = around(cut.box, cut.view.photo.shape)
    return box if (right - left) * (bottom - top) < _ZOOM_BELOW else None


def _holds(box: Box, point: Point | None) -> bool:
    return not point or all(box[i] < point[i] < box[i + 2] for i in (0, 1))


def _looked_for(view: View) -> Cut:
    """The view's best closure, from a closer look if it is small."""
    cut = view.cut(view.best)
    if not view.hint.box and (box := closer(cut)):
        near = View(view.photo, box, view.hint)
        again, shape = near.cut(near.best), (VIEW_PX, VIEW_PX)
        if agreement(again.at_size(shape), cut.at_size(shape)) > _STILL_IT:
            return again
    return cut


def cuts_of(photo: np.ndarray, hint: Hint) -> Iterator[Cut]:
    """The first choice, then its rivals. Those are not worked out until they are asked for."""
    first = _looked_for(View(photo, around(hint.box, photo.shape) if hint.box else WHOLE, hint))
    # A small object shows better in a part of the photograph, but so does a chance blot.
    parts = (View(photo, box, hint) for box in _PARTS if _holds(box, hint.point) and not hint.box)
    others = (cut for cut in map(_looked_for, parts) if cut.free)
    rivals = [first, *(others if first.support < _CLEAR else ())]
    if (best := max(rivals, key=lambda cut: cut.support)).support > first.support + _BETTER:
        first = replace(best, doubt="no one object stands out")
    yield first
    rivals += others
    scores = {cut: _ELSEWHERE * cut.support for cut in rivals}
    wider = [] if first.view.box == WHOLE else [View(photo, WHOLE, hint)]
    for view in (first.view, *wider):
        sets = {chosen.tobytes(): chosen for chosen in view.rivals()}
        cuts = (view.cut(chosen, _NEAR_PX) for chosen in sets.values())
        scores |= {cut: cut.support for cut in cuts}
    yield from islice(distinct([first, *sorted(scores, key=lambda cut: -scores[cut])]), 1, CHOICES)


def distinct(cuts: list[Cut]) -> Iterator[Cut]:
    shape, kept = fitted(cuts[0].view.photo, VIEW_PX).shape, list[np.ndarray]()
    for cut in cuts:
        mask = cut.at_size(shape)
        speck = cut.mask.mean() < _SPECK
        if not kept or not (speck or any(agreement(mask, other) > _SAME for other in kept)):
            kept.append(mask)
            yield cut
