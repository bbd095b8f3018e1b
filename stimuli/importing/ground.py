"""Telling the figure from the ground, by transparency or by difference from the border's colour."""

from collections.abc import Callable

import numpy as np
from scipy import ndimage
from skimage.filters import threshold_otsu

from amodal.stimuli.importing.frames import Box, inside_axes

Cover = Callable[[np.ndarray], np.ndarray]
"""Maps RGBA pixels in 0..1 to how far the figure covers each: over 0.5 is inside."""

# All these limits are empirical.
_TRANSPARENT = 0.001  # the share of clear pixels from which opacity marks the figure
_CARD_FILL = 0.96  # of its bounding box: a rectangle, perhaps with rounded corners
_CARD_SHARE = 0.2  # of the picture; a tall mask shown by imshow has a third
_CARD_CONTRAST, _CARD_RANGE = 0.2, (0.002, 0.998)  # between quantiles that ignore stray pixels
_FRAME_HOLE, _HOLE_FILL = 0.3, 0.9  # a frame's hole, as shares of the frame's box and of its own
_RIM_PX = 2
_GRID_PX = 3  # wider than a grid's lines
_ONE_PIECE = 0.85  # the share of the largest piece, as an object with specks has
_NOTCH_MOUTH = 0.5  # of the notch's width; feet or a neck on the edge are narrower
_EITHER = (
    "either colour could be the background; add a margin, or say which is the object "
    "with --figure dark or --figure light"
)

# Contrasts with the ground are compared with the figure's own, its `level`.
_PLAIN_BORDER = 0.55  # the share of the border that must be ground: a little over half
_LEVEL_TO_NOISE = 5  # the least ratio of the level to the contrast within that share
_FIGURE_ON_BORDER = 0.4  # the largest share of the border that may look like figure
_FLAT_PX, _LEVEL_TO_FLAT = 5, 50  # a flat area varies by under level / 50 within 5 pixels
_PALE = (1 / 8, 0.75)  # of the level
_PALE_AREA = 0.01  # of the figure's; less is ignored


def separate(pixels: np.ndarray, figure: str, opacity: float) -> tuple[Box, Cover]:
    """The part of the picture inside any card, frame or axes, and the rule that finds its figure.

    Where there is transparency, the figure begins at the given share of full opacity.
    """
    whole = np.s_[0 : pixels.shape[0], 0 : pixels.shape[1]]
    solid = pixels[..., 3].max()
    if solid == 0:
        raise ValueError("it is blank: every pixel is transparent")
    clear = (pixels[..., 3] < solid / 2).mean() > _TRANSPARENT

    def by_opacity(p: np.ndarray) -> np.ndarray:
        return np.minimum(p[..., 3] / (2 * opacity * solid), 1)

    cover = by_opacity if clear else _by_colour(pixels, figure)
    mask = cover(pixels) > 0.5
    box = bounds(mask)
    inner = whole
    filled = without_holes(mask[box])
    if filled.mean() > _CARD_FILL and (clear or filled.size > _CARD_SHARE * mask.size):
        # A rectangle with something on it is a card or a frame; a plain one is the shape.
        card = _inside_frame(mask, box)
        if _is_patterned(pixels[card], solid) and (clear or figure == "auto"):
            inner, cover = card, _by_colour(pixels[card], figure)
            mask = cover(pixels[card]) > 0.5
    if mask.any() and (axes := _axes(mask)):
        plot = pixels[inner][axes]
        rows, columns = (
            slice(outer.start + side.start, outer.start + side.stop)
            for outer, side in zip(inner, axes, strict=True)
        )
        if _TRANSPARENT < (plot[..., 3] < solid / 2).mean() < 1 - _TRANSPARENT:
            return (rows, columns), by_opacity
        if mask[axes].mean() < 0.5 or _is_patterned(plot, solid):
            inner, cover = (rows, columns), _by_colour(plot, figure)
    if cover is not by_opacity and figure == "auto" and _could_be_notch(cover(pixels[inner]) > 0.5):
        raise ValueError(_EITHER)
    return inner, cover


def _axes(mask: np.ndarray) -> Box | None:
    """The inside of a plot's frame, or of its panel, which a grid may cut into tiles."""
    if box := inside_axes(mask, without_holes(mask)):
        return box
    tiled = ndimage.grey_closing(mask, _GRID_PX)
    return inside_axes(tiled, without_holes(tiled))


def _is_patterned(pixels: np.ndarray, solid: float) -> bool:
    colours = pixels[pixels[..., 3] > solid / 2][:, :3]
    spread = np.ptp(np.quantile(colours, _CARD_RANGE, axis=0), 0) if colours.size else 0
    return bool(np.max(spread) > _CARD_CONTRAST)


def _could_be_notch(mask: np.ndarray) -> bool:
    """Whether the figure could as well be the ground in a notch of a tightly cropped object.

    The rest is then one piece, and the figure opens widely on an edge of the picture.
    """
    rest, objects = ndimage.label(~mask)[0], ndimage.label(mask)[0]
    areas = np.bincount(rest.ravel())[1:]
    if not mask.any() or not areas.size or areas.max() < _ONE_PIECE * areas.sum():
        return False
    main = objects == np.bincount(objects.ravel())[1:].argmax() + 1
    return any(
        side[[0, -1]].sum(axis=1).max() >= _NOTCH_MOUTH * side.any(axis=0).sum()
        for side in (main, main.T)
    )


def bounds(mask: np.ndarray) -> Box:
    boxes = ndimage.find_objects(mask.astype(np.uint8))
    if not boxes:
        raise ValueError("it is blank, or its figure is too faint or too small to see")
    return boxes[0]


def without_holes(mask: np.ndarray) -> np.ndarray:
    """As `ndimage.binary_fill_holes`, in one pass."""
    labels, _ = ndimage.label(~np.pad(mask, 1))
    return labels[1:-1, 1:-1] != labels[0, 0]


def _inside_frame(mask: np.ndarray, box: Box) -> Box:
    """The box within a rectangle's blurred rim and, if it is hollow, within its line."""
    holes = without_holes(mask) & ~mask
    if holes[box].mean() > _FRAME_HOLE and without_holes(holes[bounds(holes)]).mean() > _HOLE_FILL:
        box = bounds(holes)
    rows, columns = (slice(side.start + _RIM_PX, max(side.stop - _RIM_PX, 0)) for side in box)
    return rows, columns


def _by_colour(pixels: np.ndarray, figure: str) -> Cover:
    rgb = pixels[..., :3]
    # The corners weigh as much as the rest of the border, which a tightly cropped figure touches.
    rim = np.concatenate([rgb[0], rgb[-1], rgb[:, 0], rgb[:, -1]])
    rim = np.concatenate([rim, np.tile(rgb[[0, 0, -1, -1], [0, -1, 0, -1]], (len(rim) // 4, 1))])
    if figure != "auto":
        grey = rgb.mean(axis=2)
        light = grey > threshold_otsu(grey)
        side = light if figure == "dark" else ~light
        rim = rgb[side] if side.any() else rim
    ground = np.quantile(rim, 0.5, axis=0, method="lower")

    def contrast(colours: np.ndarray) -> np.ndarray:
        return np.max([np.abs(colours[..., k] - ground[k]) for k in range(3)], axis=0)

    field, around = contrast(rgb), contrast(rim)
    split = threshold_otsu(field)
    if not (field > split).any():
        raise ValueError("it is blank: the whole picture has one colour")
    level = np.median(field[field > split])
    noise = np.quantile(around, _PLAIN_BORDER)
    if noise > level / _LEVEL_TO_NOISE:
        raise ValueError(
            "its background is not plain, or nothing stands out from it; say which part is the "
            "object with --figure dark or --figure light"
        )
    if (around > level / 2).mean() > _FIGURE_ON_BORDER:
        raise ValueError(_EITHER)
    # Flat areas that are paler than the rest but clearly not ground, such as a yellow beak,
    # are figure too. Soft edges are not flat, so a silhouette is still cut at half height.
    flat = ndimage.morphological_gradient(field, size=_FLAT_PX) < level / _LEVEL_TO_FLAT
    ripple = np.quantile(around[around <= level / 2], 0.98)  # the ground's own, but for outliers
    floor = max(level * _PALE[0], 2 * ripple)
    pale = flat & (field > floor) & (field < level * _PALE[1])
    if pale.sum() > _PALE_AREA * (field > split).sum():
        # Nine tenths of them become solid, as long as the cut at half height clears the ripple.
        level = max(np.quantile(field[pale], 0.1), 1.5 * floor)
    return lambda p: np.minimum(contrast(p) / level, 1)
