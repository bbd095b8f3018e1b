"""From a list of points to outlines: where one ends, whether it is closed, and its small knots."""

from collections.abc import Sequence

import numpy as np
import shapely

from amodal.stimuli.geometry import Points, as_complex, as_points, signed_area
from amodal.stimuli.importing.axes import is_pixel_chain, upright
from amodal.stimuli.importing.found import Axes, joined

# The gap between a curve's ends, in its longest steps. All these limits are empirical.
_OPEN_STEPS, _OPEN_SAMPLED_STEPS = 10, 3  # refused: any curve, and a sampled one
_SAMPLED = 12  # points; fewer are a polygon's corners, whose last side may be its longest
_DOUBTFUL_STEPS, _DOUBTFUL_MEDIAN_STEPS = 1.5, 10  # closed, with a remark
_PIECE_STEPS = 2  # a piece between NaNs gets few, as it could be a contour with missing points
_STRAY_STEPS = 3  # from a suspect point to both of its neighbours
_JUMP_STEPS = 3  # from one outline to the next
_NEGLIGIBLE = 0.02  # of the outline's extent: a gap, a spur or a loop
_SPUR_PX = 3  # a longer line of single pixels is part of the shape
_REVERSED_AREA = 0.01  # the share that may be enclosed backwards or twice


def outline(points: Points, axes: Axes, remark: str = "") -> tuple[Points, str]:
    """A contour upright, closed and untangled, with remarks on each thing that this took."""
    if len(points) < 3 or not np.isfinite(points).all():
        return points, remark  # `checked_outline` says what is wrong
    closing, stray = _closing(points), _stray(points)
    points, turned = upright(points, axes)
    points, mended = untangled(points)
    return points, joined(remark, turned, closing, stray, mended)


def is_open(z: np.ndarray, steps: float = _PIECE_STEPS) -> bool:
    """Whether the ends are further apart than so many of the longest step."""
    return bool(abs(z[0] - z[-1]) > steps * np.abs(np.diff(z)).max(initial=0))


def _closing(points: Points) -> str:
    z = as_complex(points)
    gap, steps = abs(z[0] - z[-1]), np.abs(np.diff(z))
    # A tracer that keeps only corners leaves out a last straight side of any length.
    corners_only = steps.max() > 2 and is_pixel_chain(points)
    if corners_only or gap <= _NEGLIGIBLE * np.ptp(points, axis=0).max():
        return ""
    if is_open(z, _OPEN_SAMPLED_STEPS if len(z) >= _SAMPLED else _OPEN_STEPS):
        raise ValueError(
            "it is an open curve; if a straight line should close it, repeat its first point"
        )
    doubtful = is_open(z, _DOUBTFUL_STEPS) or gap > _DOUBTFUL_MEDIAN_STEPS * np.median(steps)
    return "its ends lie apart, and were joined by a straight line" * bool(doubtful)


def _stray(points: Points) -> str:
    """A remark on one point far from both of its neighbours, as a typo or a row of sums is."""
    steps = np.abs(as_complex(points - np.roll(points, 1, axis=0)))
    reach = np.minimum(steps, np.roll(steps, -1))
    if len(points) < _SAMPLED or reach.max() <= _STRAY_STEPS * np.sort(steps)[-3]:
        return ""
    x, y = points[reach.argmax()]
    return (
        f"the point ({x:g}, {y:g}) lies far from the rest; remove it if it is none of the outline"
    )


def untangled(points: Points) -> tuple[Points, str]:
    """Without the spurs and tiny loops that tracing leaves. A real crossing stays as it is."""
    if len(points) < 4 or not np.isfinite(points).all() or _is_simple(points):
        return points, ""
    parts = shapely.get_parts(shapely.get_parts(shapely.make_valid(shapely.Polygon(points))))
    area = shapely.area(parts)
    if not area.sum() or abs(abs(signed_area(points)) / area.sum() - 1) > _REVERSED_AREA:
        return points, ""
    body, chain = shapely.Polygon(parts[area.argmax()].exterior), is_pixel_chain(points)
    shapely.prepare(body)
    reach = _SPUR_PX if chain else _NEGLIGIBLE * np.ptp(points, axis=0).max()
    if shapely.dwithin(body, shapely.points(points), reach).all():
        remark = "spurs or loops where it touched itself were removed"
    elif chain:
        # The chain runs through its pixels' centres, and their edges lie half a pixel out.
        body = shapely.union_all(shapely.buffer(parts, 0.5, quad_segs=2))
        remark = "it was widened by half a pixel, since parts are one pixel thin"
    else:
        return points, ""
    return shapely.get_coordinates(body.exterior), remark


def _is_simple(points: Points) -> bool:
    return len(points) >= 3 and bool(shapely.is_simple(shapely.linearrings(points)))


def apart(z: np.ndarray) -> list[np.ndarray]:
    """The curves of one list. Each ends at a NaN, as in MATLAB's plots, or back at its start."""
    pieces = [p[~np.isnan(p)] for p in np.split(z, np.flatnonzero(np.isnan(z)))]
    pieces = [piece for piece in pieces if len(piece)]
    if len(pieces) > 1 and any(map(is_open, pieces)):
        return [z]  # the NaN is a missing point
    return [loop for piece in pieces for loop in _loops(piece)]


def _loops(z: np.ndarray) -> list[np.ndarray]:
    loops, rest = [], z
    while len(rest):
        back = np.flatnonzero(rest[3:] == rest[0])
        if not len(back) or not np.isfinite(z).all():
            return [z]
        loop, rest = np.split(rest, [back[0] + 4])
        if not _is_simple(as_points(loop)):
            return [z]
        loops.append(loop)
    return loops


def are_separate(points: Points, starts: Sequence[int] | np.ndarray) -> bool:
    """Whether the pieces that begin at these rows are plainly outlines of their own."""
    pieces = np.split(as_complex(points), starts)
    if len(pieces) < 2 or any(len(z) < 3 or is_open(z) for z in pieces):
        return False
    return jumps(points, starts) or all(z[0] == z[-1] for z in pieces)


def jumps(points: Points, starts: Sequence[int] | np.ndarray) -> bool:
    """Whether the pen is lifted before any of these rows."""
    steps = np.abs(np.diff(as_complex(points)))
    between = np.asarray(starts, int) - 1
    return bool(steps[between].max() > _JUMP_STEPS * np.delete(steps, between).max(initial=0))
