"""Which way is up: by the user's word, a column's name, or the marks of the tool that traced it."""

import re
from collections.abc import Sequence

import numpy as np

from amodal.stimuli.geometry import Points
from amodal.stimuli.importing.found import Axes

_CHAIN_PX = 16  # a smaller figure of whole numbers is more likely typed than traced
_CHAIN_POINTS = 20  # and so is one with fewer points
_ROWS = r"(pixel_)?(r|rr|rows?)|axis_0"
_COLUMNS = r"(pixel_)?(c|cc|cols?|columns?)|axis_1"


def upright(points: Points, axes: Axes) -> tuple[Points, str]:
    """The points as x to the right and y up, and a remark if that had to be inferred."""
    remark = ""
    if axes == "auto" and _is_find_contours(points):
        axes, remark = "row-column", "it was read as rows and columns, as find_contours gives them"
    elif axes == "auto" and (points >= 0).all() and _looks_traced(points):
        remark = "it seems to be in pixels, but was read with y up: try --y-down or --row-column"
    if axes == "row-column":
        points = points[:, ::-1]
    return points * [1, -1 if axes in ("y-down", "row-column") else 1], remark


def axis_columns(names: Sequence[str]) -> tuple[int, int, bool] | None:
    """Which columns run across and up, and whether they are a picture's columns and rows."""
    for across, up, pixels in (
        ("x", "y", False),
        (r"(.*[\W_])?x([\W_].*)?", r"(.*[\W_])?y([\W_].*)?", False),
        (
            r"xs|x(pos|coord|val|px|mm)\w*|(pos|coord)x",
            r"ys|y(pos|coord|val|px|mm)\w*|(pos|coord)y",
            False,
        ),
        (_COLUMNS, _ROWS, True),
    ):
        xs, ys = ([i for i, n in enumerate(names) if re.fullmatch(p, n)] for p in (across, up))
        if len(xs) == len(ys) == 1 and xs != ys:
            return xs[0], ys[0], pixels
    return None


def is_opencv(array: np.ndarray) -> bool:
    """findContours gives n × 1 × 2 integers of 32 bits, and starts in the top row."""
    if array.dtype != np.int32 or array.shape[1:] != (1, 2) or not array.size:
        return False
    return bool(array.min() >= 0 and array[0, 0, 1] == array[..., 1].min())


def is_pixel_chain(points: Points) -> bool:
    """Whether each step, the closing one too, goes whole pixels in one of the eight directions."""
    steps = np.abs(points - np.roll(points, 1, axis=0))
    straight = (steps.min(axis=1) == 0) | (steps[:, 0] == steps[:, 1])
    large = np.ptp(points, axis=0).max() >= _CHAIN_PX
    return bool(large and straight.all() and (steps % 1 == 0).all())


def _looks_traced(points: Points) -> bool:
    return len(points) >= _CHAIN_POINTS and (is_pixel_chain(points) or _is_marched(points))


def _is_marched(points: Points) -> bool:
    """Marching squares puts each point on a line of the pixel grid, at most one cell on."""
    whole = points % 1 == 0
    near = np.abs(np.diff(points, axis=0)).max(initial=0) <= 1
    return bool(near and whole.any(axis=1).all() and not whole.all())


def _is_find_contours(points: Points) -> bool:
    """It scans row by row, so a contour closes, and starts, in the last cell of its last row.

    A contour whose columns were swapped or flipped afterwards starts in its first or last column.
    """
    if len(points) < _CHAIN_POINTS or points.min() < 0 or not _is_marched(points):
        return False
    last_row, last_column = points[0] >= points.max(axis=0) - 1
    first_column = points[0, 1] <= points[:, 1].min() + 1
    return bool(last_row and not (last_column or first_column) and (points[0] == points[-1]).all())
