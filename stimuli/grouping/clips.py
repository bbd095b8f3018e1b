"""Spatiotemporal closure: one set of superpixels through all the frames of a clip.

Optical flow ties each superpixel to those that it becomes in the next frame. Parting them has a gap
too, so the least ratio of gap to volume follows one object, even where a frame is unclear.
"""

from dataclasses import replace
from itertools import islice, pairwise

import cv2
import numpy as np
from scipy.special import expit, logit

from amodal.stimuli.grouping.closure import Graph
from amodal.stimuli.grouping.cues import Cues, Point, cues_of, depth_of, fitted, gradient_of
from amodal.stimuli.grouping.cutting import VIEW_PX, WHOLE, Cut, Hint, View, agreement

_LOST = "the clip's object is lost"
# Empirical values. Speeds are in pixels of the view, from one frame to the next.
_IN_TIME = 0.1  # the gap of a pixel that is parted from what it becomes, if it keeps its colour
_COLOUR = 0.15  # the change of colour, in hundreds of CIELAB units, that lowers that by e
_MOVING = (0.4, 1.2)  # speeds from which a pixel moves, in part and wholly
_MOTION = 6  # log odds for what moves
_STILL = 2  # log odds against what stands still, where something moves
_SOME = (0.01, 0.5)  # shares of the picture between which what moves is an object
# The share of what moves that a single frame must show, to be trusted: if it is unclear, or clear.
_SEEN, _CLEAR = (0.6, 0.15), 0.75
_SAME = 0.9


def _flow(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    greys = (cv2.cvtColor(own, cv2.COLOR_RGB2GRAY) for own in (first, second))
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    finder.setFinestScale(0)
    return np.asarray(finder.calc(*greys, None))  # type: ignore[call-overload]


def _own_motion(flow: np.ndarray) -> np.ndarray:
    """The speed that the camera's motion leaves. That is the affine one which most pixels share."""
    places = np.dstack([*np.indices(flow.shape[:2], np.float32)[::-1]])
    some = places[::8, ::8].reshape(-1, 2)
    camera, _ = cv2.estimateAffine2D(some, some + flow[::8, ::8].reshape(-1, 2), method=cv2.LMEDS)
    expected = places if camera is None else cv2.transform(places, camera)
    return np.asarray(np.linalg.norm(places + flow - expected, axis=2))


def _with_motion(cues: Cues, flows: list[np.ndarray]) -> Cues:
    """Ground that is covered or uncovered seems to move one way in time. So the least counts."""
    moving = np.interp(np.min([*map(_own_motion, flows)], axis=0), _MOVING, (0, 1))
    if not _SOME[0] < moving.mean() < _SOME[1]:
        return cues
    moves = _MOTION
    clear = agreement(cues.figure, cues.figure > 0.5) > _CLEAR
    if (cues.figure * moving).sum() > _SEEN[clear] * moving.sum():
        moves = 0  # the flow spills over an outline, so it only rules out what stands still
    figure = expit(logit(cues.figure.clip(0.02, 0.98)) + (moves + _STILL) * moving - _STILL)
    rim = (3 * gradient_of(figure.astype(np.float32))).clip(0, 1)
    return Cues(cues.pixels, figure.astype(np.float32), np.maximum(cues.contour, rim))


def _arrivals(flow: np.ndarray) -> np.ndarray:
    """The flat place that each pixel moves to."""
    places = np.round(np.indices(flow.shape[:2]) + flow.transpose(2, 0, 1)[::-1]).astype(int)
    return np.ravel_multi_index(tuple(places), flow.shape[:2], mode="clip")


def _followed(view: View, flow: np.ndarray) -> Point:
    """Where the deepest point of the pointed object goes."""
    mask = view.cut(view.best).mask
    y, x = divmod(int(_arrivals(flow).flat[depth_of(mask).argmax()]), mask.shape[1])
    return (x + 0.5) / mask.shape[1], (y + 0.5) / mask.shape[0]


def joined(views: list[View], flows: list[np.ndarray]) -> Graph:
    graphs = [view.graph for view in views]
    starts = np.cumsum([0, *(len(graph.areas) for graph in graphs)])
    pairs = [graph.pairs + start for graph, start in zip(graphs, starts, strict=False)]
    gaps = [graph.gaps for graph in graphs]
    for t, (now, then) in enumerate(pairwise(views)):
        to, count = _arrivals(flows[t]).ravel(), len(then.regions.areas)
        change = now.cues.lab.reshape(-1, 3) - then.cues.lab.reshape(-1, 3)[to]
        codes = now.regions.labels.ravel() * count + then.regions.labels.ravel()[to]
        codes, link = np.unique(codes, return_inverse=True)
        pairs.append(np.column_stack(np.divmod(codes, count)) + starts[t : t + 2])
        gaps.append(_IN_TIME * np.bincount(link, np.exp(-np.linalg.norm(change, axis=1) / _COLOUR)))
    nodes = zip(*((g.rims, g.areas, g.allowed, g.needed) for g in graphs), strict=True)
    return Graph(np.concatenate(pairs), np.concatenate(gaps), *map(np.concatenate, nodes))


def clip_cuts(frames: list[np.ndarray], hint: Hint) -> list[list[Cut]]:
    """[choice][frame]. A hint is for the first frame."""
    small = [fitted(frame, VIEW_PX) for frame in frames]
    onward = [_flow(*two) for two in pairwise(small)]
    point = hint.point or (hint.box and tuple(np.reshape(hint.box, (2, 2)).mean(axis=0)))
    views: list[View] = []
    for t, frame in enumerate(frames):
        point = _followed(views[-1], onward[t - 1]) if point and t else point
        cues = cues_of(small[t], point)
        if not point:  # a pointed object may stand still
            back = [_flow(small[t], own) for own in small[max(t - 1, 0) : t]]
            cues = _with_motion(cues, onward[t : t + 1] + back)
        views.append(View(frame, WHOLE, Hint(point), cues))
    graph = joined(views, onward)
    sets = [best := graph.best()]
    if not point and (rest := graph.without(best)).allowed.any():
        sets.append(rest.best())
    sets += islice(graph.between(best, graph.allowed), 1)
    ends, found = np.cumsum([len(view.graph.areas) for view in views])[:-1], list[list[Cut]]()
    for chosen in sets:
        cuts = [
            view.cut(own) if own.any() else replace(view.cut(view.best), doubt=_LOST)
            for view, own in zip(views, np.split(chosen, ends), strict=True)
        ]
        volume = np.array([cut.mask for cut in cuts])
        if all(agreement(volume, np.array([c.mask for c in other])) < _SAME for other in found):
            found.append(cuts)
    return found
