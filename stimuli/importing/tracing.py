"""The outline of the one object in a picture, to a fraction of a pixel."""

from contextlib import suppress

import numpy as np
from PIL import Image
from scipy import ndimage
from skimage.measure import find_contours

from amodal.stimuli.geometry import Points, signed_area
from amodal.stimuli.importing.found import joined
from amodal.stimuli.importing.frames import Box
from amodal.stimuli.importing.ground import bounds, separate, without_holes
from amodal.stimuli.statistics import compactness

# All these limits are empirical.
WORKING_PX = 1000  # larger pictures are averaged down to at most this
SMALLEST_PX = 16
_BLUR_PX = 0.9  # enough to remove the staircase of pixels
_SECOND_OBJECT, _ALL_OTHERS, _SPECK = 0.15, 0.3, 0.01  # shares of the largest object's area
_THINNEST = 0.02  # compactness
_SOLID = 5 * _THINNEST  # asked of an object that needs its translucent parts
_OPAQUE, _TRANSLUCENT = 0.5, 0.1  # the opacity at which the figure begins, on each try
_WHOLE_PICTURE = 0.995  # of its area
_ALONG_EDGE = 0.1  # of the picture's width plus height; an object that touches more gets a remark
_MARGIN_PX, _PADDING_PX = 3, 5  # room for an object's soft rim, and for the blur
_STRIP_ROWS = 64
_HAIRLINE_COVER = 0.8  # enough to stay inside the outline, which lies at 0.5
_KEPT_AREA = 0.95  # an outline with less of the object has lost a real part
_RECTANGLE = 0.995  # of its bounding box
_FRAMED = "a card, frame or axes around it were removed"
_CUT = "the edge of the picture is part of the outline"


class TooSmall(ValueError):
    """The object has too few pixels."""


class _Broken(ValueError):
    """The figure is not one solid object."""


def trace(image: Image.Image, figure: str) -> tuple[Points, str]:
    """The outline in the image's pixels, y up, and a remark on what had to be left out."""
    try:
        return _trace(image, figure, _OPAQUE)
    except _Broken:
        # Translucent parts may complete it, but only a clean, solid result is believed.
        with suppress(ValueError):
            points, remark = _trace(image, figure, _TRANSLUCENT)
            if remark in ("", _FRAMED) and abs(compactness(points)) > _SOLID:
                return points, joined(remark, "it holds together only by translucent parts")
        raise


def trace_mask(mask: np.ndarray) -> tuple[Points, str]:
    """As `trace`, where each pixel is known to be figure or ground. The top edge is at y = 0."""
    rows, columns = bounds(mask)
    step = -(-max(mask[rows, columns].shape) // WORKING_PX)
    cover = np.asarray(Image.fromarray(mask[rows, columns]).convert("F").reduce(step)) / 255
    _, remark = _main_object(cover > 0.5)
    y, x = ((_contour(cover) + 0.5 - _PADDING_PX) * step + [rows.start, columns.start]).T
    return np.column_stack([x, -y]), joined(remark, _CUT * _is_cut(mask))


def _is_cut(mask: np.ndarray) -> bool:
    return bool(mask[[0, -1]].sum() + mask[:, [0, -1]].sum() > _ALONG_EDGE * sum(mask.shape))


def _trace(image: Image.Image, figure: str, opacity: float) -> tuple[Points, str]:
    step = -(-max(image.size) // WORKING_PX)
    pixels = _pixels(image, np.s_[0 : image.height, 0 : image.width], step)
    inner, cover = separate(pixels, figure, opacity)
    field = cover(pixels[inner])
    framed = field.shape != pixels.shape[:2]
    try:
        mask, remark = _main_object(field > 0.5)
    except _Broken as error:
        hint = "if it is a plot, save it without grid and legend" * framed
        raise _Broken(joined(str(error), hint)) from None
    remark = joined(_FRAMED * framed, remark)
    if mask.mean() > _WHOLE_PICTURE:
        raise ValueError("its figure fills the whole picture; add a margin around the object")
    if _is_cut(mask):
        remark = joined(remark, _CUT)
    if mask[bounds(mask)].mean() > _RECTANGLE:
        remark = joined(remark, "it is a rectangle; if the object is inside that, crop to it")
    # Look again at the object alone, which a large picture has at a finer step.
    rows, columns = (
        slice(
            step * (part.start + max(side.start - _MARGIN_PX, 0)),
            min(step * min(part.start + side.stop + _MARGIN_PX, part.stop), size),
        )
        for side, part, size in zip(bounds(mask), inner, image.size[::-1], strict=True)
    )
    step = -(-max(rows.stop - rows.start, columns.stop - columns.start) // WORKING_PX)
    contour = _contour(cover(_pixels(image, (rows, columns), step)))
    y, x = ((contour + 0.5) * step + [rows.start, columns.start]).T
    points = np.column_stack([x, image.height - y])
    if abs(compactness(points)) < _THINNEST:
        raise _Broken("it is a thin or ragged line, not a solid shape; close it or fill it")
    return points, remark


def _pixels(image: Image.Image, box: Box, step: int) -> np.ndarray:
    """RGBA in 0..1, averaged over step × step blocks, a strip at a time to spare memory."""
    rows, columns = box
    deep = image.mode.startswith(("I", "F"))  # converting these to 8 bits would clip them
    strips = []
    for top in range(rows.start, rows.stop, _STRIP_ROWS * step):
        bottom = min(top + _STRIP_ROWS * step, rows.stop)
        strip = image.crop((columns.start, top, columns.stop, bottom))
        strips.append(np.asarray(strip.convert("F" if deep else "RGBA").reduce(step), np.float32))
    pixels = np.concatenate(strips)
    if not deep:
        return pixels / 255
    grey = np.nan_to_num(pixels)  # any range will do: only contrast ratios count
    return np.dstack([grey, grey, grey, np.ones_like(grey)])


def _main_object(mask: np.ndarray) -> tuple[np.ndarray, str]:
    """The largest object, with its holes filled."""
    labels, _ = ndimage.label(without_holes(mask), np.ones((3, 3)))
    areas = np.bincount(labels.ravel())[1:]
    bounds(mask)  # refuses a blank
    return labels == areas.argmax() + 1, left_out(areas)


def left_out(areas: np.ndarray) -> str:
    """A remark on keeping only the largest of an object's parts, or a refusal."""
    others = np.sort(areas)[:-1] / areas.max()
    if (large := (others > _SECOND_OBJECT).sum()) or others.sum() > _ALL_OTHERS:
        parts = f"{large + 1} large separate objects" if large else "many small separate parts"
        raise _Broken(f"it has {parts}; join them, or save one object a file")
    lost = others.sum() / (1 + others.sum())
    return f"separate parts with {lost:.0%} of the area were left out" * bool(lost > _SPECK)


def _contour(cover: np.ndarray) -> Points:
    cover = np.pad(cover, _PADDING_PX)
    mask, _ = _main_object(cover > 0.5)
    if max(side.stop - side.start for side in bounds(mask)) < SMALLEST_PX:
        raise TooSmall(f"its object is under {SMALLEST_PX} pixels across; use a larger picture")
    # Only the rim keeps its grey: holes become solid, and specks vanish.
    cover = np.where(mask & (ndimage.binary_erosion(mask) | (cover <= 0.5)), 1, cover)
    cover = cover * ndimage.binary_dilation(mask, iterations=2)
    smooth = ndimage.gaussian_filter(cover, _BLUR_PX)
    # Blur removes hairlines. If that cuts off a real part, the hairlines stay.
    for field in (smooth, np.maximum(smooth, _HAIRLINE_COVER * mask)):
        contours = find_contours(field, 0.5, fully_connected="high")
        areas = np.abs([signed_area(contour) for contour in contours])
        if areas.size and areas.max() > _KEPT_AREA * mask.sum():
            break
    return contours[areas.argmax()]
