"""Which rows of a table of points belong to which outline, when no column is called `shape`."""

import re

import numpy as np
import pandas as pd
import shapely

from amodal.stimuli.geometry import Points, as_complex
from amodal.stimuli.importing.contours import are_separate, is_open, jumps

_NAMING = re.compile(
    r"(.*[\W_])?(id|name|label|shape|specimen|object|outline|contour|polygon|roi|file|filename"
    r"|image|animal|species|item|stimulus)[\W_]?(id|name|no|nr|num|number|index|idx)?"
)
_FEWEST = 3  # points of an outline


def groups(points: Points, others: pd.DataFrame) -> list[tuple[str, slice]]:
    """Each outline's name and rows, given the table's other columns, indexed by line.

    A column whose name says so marks the outlines. Any other column, a count that starts again
    and an empty line do so only where the points agree.
    """
    others = others.where(others != "").ffill().fillna("")
    runs = {key: _changes(others[key]) for key in others}
    runs = {key: at for key, at in runs.items() if _typical_run(at, len(points)) >= _FEWEST}
    naming = [key for key in runs if _NAMING.fullmatch(str(key))]
    starts = sorted({int(row) for key in naming for row in runs[key]})
    if starts and _are_arcs(points, starts):
        naming, starts = [], []
    if not starts:
        candidates = [([key], at) for key, at in runs.items() if len(at)]
        candidates += [([], at) for key in others if len(at := _restarts(others[key]))]
        gaps = np.flatnonzero(np.diff(others.index) > 1) + 1
        for keys, at in candidates:
            if are_separate(points, at) or _uncrosses(points, at):
                naming, starts = keys, list(at)
                break
        else:
            starts = list(gaps) if are_separate(points, gaps) else []
    # A column that is the same throughout adds nothing to the names of several outlines.
    naming = [key for key in naming if len(runs[key]) or not starts]
    return [
        (" ".join(others[naming].iloc[start]), slice(start, stop))
        for start, stop in zip([0, *starts], [*starts, len(points)], strict=True)
    ]


def is_bookkeeping(column: pd.Series) -> bool:
    """Whether a column without a name counts the points or names their outlines."""
    changes = _changes(column)
    runs = np.diff([0, *changes, len(column)])
    if 1 < len(runs) == column.nunique() and runs.min() >= _FEWEST:
        return True
    numbers = pd.to_numeric(column, errors="coerce").to_numpy(float)
    starts = np.flatnonzero(np.diff(numbers, prepend=np.nan) != 1)
    counts = set(numbers[starts]) in ({0}, {1}) and np.diff([*starts, len(column)]).min() >= _FEWEST
    return bool(counts or column.str.contains(r"[^\W\d_]{2}").all())


def _changes(column: pd.Series) -> np.ndarray:
    cells = column.to_numpy()
    return np.flatnonzero(cells[1:] != cells[:-1]) + 1


def _restarts(column: pd.Series) -> np.ndarray:
    steps = np.diff(pd.to_numeric(column, errors="coerce").to_numpy(float))
    return np.flatnonzero((steps < 0) & ((steps == 1) | (steps < 0)).all()) + 1


def _typical_run(starts: np.ndarray, count: int) -> float:
    return float(np.median(np.diff([0, *starts, count])))


def _are_arcs(points: Points, starts: list[int]) -> bool:
    """Whether the pieces are stretches of one outline."""
    return any(map(is_open, np.split(as_complex(points), starts))) and not jumps(points, starts)


def _uncrosses(points: Points, starts: np.ndarray) -> bool:
    """Whether the points cross themselves as one outline, but not as these closed pieces."""
    pieces = np.split(points, starts)
    if np.isnan(points).any() or any(len(p) < _FEWEST or is_open(as_complex(p)) for p in pieces):
        return False
    whole, *each = (shapely.linearrings(part).is_simple for part in (points, *pieces))
    return all(each) and not whole
