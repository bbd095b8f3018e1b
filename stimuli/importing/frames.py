"""Finding the axes of a plot, or another frame, around a figure."""

import numpy as np
from scipy import ndimage

Box = tuple[slice, slice]

# All these limits are empirical.
_SIDE = 0.9  # a rectangle's rows and columns are this long, against its longest; ticks are not
_FILL = 0.99  # of its box
_WITH_TICKS = 1.05  # the most that ticks and attached labels add to its area
_LINE = 0.9  # the share of a row or column that a frame's line covers
_THICKEST = 0.05  # a frame's line, as a share of the frame
_LETTERS = 4  # this many separate marks outside a rectangle are the labels of axes
_CONTENT = 0.002  # of the area inside; less is dirt
_RIM_PX = 2  # a line's blur


def inside_axes(mask: np.ndarray, filled: np.ndarray) -> Box | None:
    """The box within a rectangle that holds the real figure. `filled` is the mask without holes.

    That is a thin frame around something separate, or any rectangle with labels beside it.
    """
    objects, count = ndimage.label(filled, np.ones((3, 3)))
    largest = objects == np.bincount(objects.ravel())[1:].argmax() + 1
    rows, columns = (_span(largest.sum(axis=axis)) for axis in (1, 0))
    body = largest[rows, columns]
    if body.mean() < _FILL or largest.sum() > _WITH_TICKS * body.size:
        return None
    ink = mask[rows, columns]
    lines = [_line_widths(ink.mean(axis=axis)) for axis in (1, 0)]
    thin = all(max(pair) <= _THICKEST * size for pair, size in zip(lines, ink.shape, strict=True))
    rows, columns = (
        slice(side.start + first * thin + _RIM_PX, side.stop - last * thin - _RIM_PX)
        for side, (first, last) in zip((rows, columns), lines, strict=True)
    )
    within = mask[rows, columns]
    if min(within.shape) <= 2 * _RIM_PX:
        return None
    if count > _LETTERS:
        return rows, columns
    separate = within.mean() > _CONTENT and not (within[[0, -1]].any() or within[:, [0, -1]].any())
    return (rows, columns) if thin and separate else None


def _span(lengths: np.ndarray) -> slice:
    long = np.flatnonzero(lengths >= _SIDE * np.median(lengths[lengths > lengths.max() / 2]))
    return slice(int(long[0]), int(long[-1]) + 1)


def _line_widths(cover: np.ndarray) -> tuple[int, int]:
    """How many rows are ink from each end."""
    clear = np.flatnonzero(cover < _LINE)
    return (int(clear[0]), int(len(cover) - 1 - clear[-1])) if len(clear) else (len(cover),) * 2
