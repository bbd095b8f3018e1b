"""Drawn strokes: as text for a table's cell, and joined into one curve across a gap."""

from collections.abc import Sequence

import numpy as np
import shapely

from amodal.stimuli.geometry import Points

MAX_POINTS = 1500  # so that the text fits a spreadsheet's cell
TOLERANCE_DEG = 0.002  # a tenth of a pixel on the usual display


def as_text(strokes: Sequence[Points]) -> str:
    """SVG's path notation, in degrees: each stroke is M, and then the x and y of its points.

    Points that lie on the way between their neighbours are left out.
    """
    tolerance, kept = TOLERANCE_DEG, list(strokes)
    for _ in range(20):
        kept = [_simplified(stroke, tolerance) for stroke in strokes]
        if sum(map(len, kept)) <= MAX_POINTS:
            break
        tolerance *= 2
    return " ".join("M " + " ".join(f"{v:z.3f}" for v in stroke.ravel()) for stroke in kept)


def _simplified(stroke: Points, tolerance: float) -> Points:
    if len(stroke) < 3:
        return stroke
    line = shapely.simplify(shapely.linestrings(stroke), tolerance, preserve_topology=False)
    return np.asarray(shapely.get_coordinates(line))


def read_strokes(text: str) -> list[Points]:
    """The strokes of a `strokes` cell, each as rows of (x, y) in degrees.

    Args:
        text: The cell's text.
    """
    first, *parts = text.split("M")
    try:
        strokes = [np.array(part.split(), float).reshape(-1, 2) for part in parts]
        if not first.strip() and all(len(s) and np.isfinite(s).all() for s in strokes):
            return strokes
    except ValueError:
        pass
    raise ValueError("strokes is not a drawing")


def joined(strokes: Sequence[Points], start: Points, end: Points) -> tuple[Points, float]:
    """One curve from start to end, and the longest jump in it that was not drawn.

    Strokes may come in any order and direction. The nearest end is joined next, and a stroke that
    is no help on the way, such as a stray tap, is left out.
    """
    parts, left, jumps = [start[None]], list(strokes), []
    while left:
        here = parts[-1][-1]
        apart = np.array([np.hypot(*(stroke[[0, -1]] - here).T) for stroke in left])
        i, backward = np.unravel_index(apart.argmin(), apart.shape)
        if apart.min() >= np.hypot(*(end - here)):
            break
        stroke = left.pop(i)[:: -1 if backward else 1]
        if np.hypot(*np.diff(stroke, axis=0).T).sum() > apart.min():
            jumps.append(apart.min())
            parts.append(stroke)
    jumps.append(np.hypot(*(end - parts[-1][-1])))
    return np.concatenate([*parts, end[None]]), float(max(jumps))


def resampled(curve: Points, count: int) -> Points:
    """At equal steps along its length, ends included."""
    path = np.r_[0, np.hypot(*np.diff(curve, axis=0).T).cumsum()]
    at = np.linspace(0, path[-1], count)
    return np.column_stack([np.interp(at, path, curve[:, 0]), np.interp(at, path, curve[:, 1])])
