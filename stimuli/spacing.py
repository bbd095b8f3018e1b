"""Dots on an outline, with the same straight distance between all neighbours.

Equal steps of arc length are not enough: a chord across a tip is shorter than its arc, which
would tell traced shapes from synthetic ones.
"""

from collections.abc import Sequence

import numpy as np
import shapely

from amodal.common.errors import InputError
from amodal.stimuli.geometry import Points, as_complex, as_points, counter_clockwise

DOTS = (8, 2000)
"""The fewest and most dots that a shape may have."""
EVEN = 0.005
"""Dots count as even when no neighbour distance is further than this share from their mean."""
_SEARCHES = ((range(1), 0.02), (range(1, 5), 0.02), (range(5, 13), 0.1), (range(13, 29), 1.0))
"""The starts to try next, and by how many spacings the best walk may then miss its start."""
_PASSES = 9  # openings of the compasses tried from each start
_SAME_POINT, _ONE_LINE = 1e-9, 1e-6  # a step and a width, as shares of the outline's extent
_WIDENINGS = (0, *(0.03 * 2**k for k in range(20)))  # in spacings


def checked_outline(points: Points) -> Points:
    """Counter-clockwise and without repeated points, or a ValueError that says what is wrong."""
    if not np.isfinite(points).all():
        raise ValueError("it has missing or infinite coordinates")
    if len(points):
        step = np.abs(as_complex(points - np.roll(points, -1, axis=0)))
        points = points[step > _SAME_POINT * np.ptp(points, axis=0).max()]
    if len(points) < 3:
        raise ValueError("it has fewer than 3 different points")
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if spread[1] < _ONE_LINE * spread[0]:
        raise ValueError("its points lie on one line")
    if not shapely.is_simple(shapely.linearrings(points)):
        where = shapely.is_valid_reason(shapely.Polygon(points)).partition("[")[2].strip("]")
        near = ", ".join(f"{float(value):.4g}" for value in where.split())
        raise ValueError(f"it crosses or touches itself near ({near})")
    return counter_clockwise(points)


def check_dots(dots: int) -> None:
    if not DOTS[0] <= dots <= DOTS[1]:
        raise InputError(f"A shape can have {DOTS[0]} to {DOTS[1]} dots, not {dots}.")


def even_dots(outlines: Sequence[Points], dots: int) -> list[Points]:
    """Each checked outline as a simple equilateral polygon; one that already is stays as it is.

    A pair of compasses walks along the outline, at the opening that brings it back to its start.
    The walk jumps at narrow tips, so many starts are tried, and what the best one still misses is
    shared among all dots. Only if chords cross from every start is the outline widened.
    """
    check_dots(dots)
    done = {i: p for i, p in enumerate(outlines) if len(p) == dots and _unevenness(p) < EVEN}
    for widening in _WIDENINGS:
        curves = {i: _curve(p, widening / dots) for i, p in enumerate(outlines) if i not in done}
        best: dict[int, tuple[float, Points]] = {}
        for starts, slack in _SEARCHES:
            if pending := {i: curve for i, curve in curves.items() if i not in done}:
                # Multiples of the golden ratio spread the starts evenly, however many there are.
                _search(pending, dots, np.array(starts) * 0.618034 % 1, best)
                done |= {i: points for i, (miss, points) in best.items() if miss < slack}
    return [done[i] for i in range(len(outlines))]


def _unevenness(points: Points) -> float:
    chords = np.linalg.norm(np.roll(points, -1, axis=0) - points, axis=1)
    return float(np.abs(chords / chords.mean() - 1).max())


def _curve(points: Points, widening: float) -> np.ndarray:
    """The closed complex curve, from its farthest point, widened by a share of its length."""
    polygon = shapely.Polygon(points)
    if widening:
        wide = polygon.buffer(widening * polygon.length).exterior
        points = counter_clockwise(shapely.get_coordinates(wide)[:-1])
    z = as_complex(points)
    reach = np.abs(z - complex(*polygon.centroid.coords[0]))
    z = np.roll(z, -np.argmax(reach >= reach.max() * (1 - 1e-9)))  # the first of any that tie
    return np.append(z, z[0])


def _search(
    curves: dict[int, np.ndarray],
    dots: int,
    starts: np.ndarray,
    best: dict[int, tuple[float, Points]],
) -> None:
    """Update `best`: for each curve, the simple polygon whose walk missed its start by least."""
    keys = list(curves)
    lengths = [np.abs(np.diff(z)).sum() for z in curves.values()]
    # The curves lie end to end on one axis, each of length 1 and laid thrice, so that a walk
    # can pass its start.
    laps = [np.tile(z[:-1] - z[0], 3) / s for z, s in zip(curves.values(), lengths, strict=True)]
    track = np.concatenate([*laps, [0]])
    arc = np.append(0, np.cumsum(np.abs(np.diff(track))))
    lane = np.repeat(np.arange(len(curves)), len(starts))
    start = 3 * lane + np.tile(starts, len(curves))
    low, high = np.zeros(len(start)), np.full(len(start), 1 / dots)
    opening = high.copy()
    least = np.array([best[key][0] if key in best else 1.0 for key in keys])
    for _ in range(_PASSES):
        z, end = _walk(track, arc, start, opening, dots)
        covered = end - start
        # A walk can end beside its start without going once around, so the arc counts too. It
        # counts less, as an arc is longer than its chord.
        miss = np.maximum(np.abs(z[:, -1] - z[:, 0]), np.abs(covered - 1) / 3) / opening
        order = np.argsort(miss, kind="stable")
        order = order[miss[order] < least[lane[order]]]
        for k, missed, polygon in zip(lane[order], miss[order], close_walks(z[order]), strict=True):
            if missed < least[k]:
                points = as_points(polygon * lengths[k] + curves[keys[k]][0])
                ring = shapely.linearrings(points)
                if ring.is_simple and ring.is_ccw and _unevenness(points) < EVEN / 100:
                    least[k], best[keys[k]] = missed, (missed, points)
        low, high = np.where(covered < 1, opening, low), np.where(covered < 1, high, opening)
        opening = opening / covered
        opening = np.where((low < opening) & (opening < high), opening, (low + high) / 2)
        going = least[lane] >= _SEARCHES[0][1]
        if not going.any():
            break
        lane, start, low, high, opening = (v[going] for v in (lane, start, low, high, opening))


def close_walks(walks: np.ndarray) -> np.ndarray:
    """Close each walk by turning all of its steps a little, which keeps them equal."""
    steps = np.diff(walks)
    length = np.abs(steps).mean(axis=1, keepdims=True)
    for _ in range(5):  # Newton's method: step e turns by the angle e × force
        miss, bias = steps.mean(axis=1, keepdims=True), (steps**2).mean(axis=1, keepdims=True)
        force = (miss * length**2 + miss.conj() * bias) / (length**4 - np.abs(bias) ** 2 + 1e-30)
        steps = length * np.sign(steps * (1 - 2j * (steps.conj() * force).imag))
    z = np.cumsum(steps, axis=1) - steps
    return z + (walks[:, :-1] - z).mean(axis=1, keepdims=True)


def _walk(
    track: np.ndarray, arc: np.ndarray, start: np.ndarray, opening: np.ndarray, steps: int
) -> tuple[np.ndarray, np.ndarray]:
    """Many walks at once: the points that each visits, and the arc length at which it ends."""
    z = np.empty((steps + 1, len(start)), complex)
    z[0], at = np.interp(start, arc, track), start
    for step in range(steps):
        # The first vertex outside the compasses' circle ends the segment that leaves it.
        outside = np.searchsorted(arc, at + opening).clip(max=len(arc) - 1)
        behind = np.flatnonzero(np.abs(track[outside] - z[step]) < opening)
        window = 4
        while len(behind):
            ahead = np.minimum(outside[behind, None] + np.arange(1, window + 1), len(arc) - 1)
            left = np.abs(track[ahead] - z[step, behind, None]) >= opening[behind, None]
            left[:, -1] |= ahead[:, -1] == len(arc) - 1
            out = left.any(axis=1)
            outside[behind] = ahead[np.arange(len(behind)), np.where(out, left.argmax(axis=1), -1)]
            behind, window = behind[~out], window * 2
        first = track[outside - 1]
        heading = np.sign(track[outside] - first)
        local = (z[step] - first) * heading.conj()
        run = local.real + np.sqrt(np.maximum(opening**2 - local.imag**2, 0))
        z[step + 1], at = first + run * heading, arc[outside - 1] + run
    return z.T, at
