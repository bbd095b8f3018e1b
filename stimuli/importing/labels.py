"""Masks in which each value or colour marks another object."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from PIL import Image
from scipy import ndimage

from amodal.stimuli.importing.found import Found, attempt, check_count, joined
from amodal.stimuli.importing.tracing import WORKING_PX, trace, trace_mask

# All these limits are empirical.
_TOO_DARK = 64  # greys up to this are numbers, since nobody could see them as a picture
_FLAT = 0.5  # the share of a mask's marked pixels that have only their like as neighbours
_SOFT = 0.01  # the share of their rim that may have values with no such pixel, as a soft edge has
_THIN_LABELS = 1  # such values may be a border drawn around the objects
_PART = 0.05  # of the marked area; a smaller patch of colour is a detail, not an object
_VOC = [0, 0, 0, 128, 0, 0, 0, 128, 0]  # how the palette of PASCAL VOC and LabelMe begins
_VOC_VOID = 255  # the band that it draws around objects
_OPAQUE_BLACK = 0xFF000000
_CHOOSE = "if each is an object, add --figure labels"


def mask_outlines(image: Image.Image, figure: str) -> list[Found] | None:
    """An outline for each label, or the one object with a remark. None for any other picture."""
    step = -(-max(image.size) // WORKING_PX)
    size = (-(-image.width // step), -(-image.height // step))
    values = _values(image.resize(size, Image.Resampling.NEAREST))
    ground = _ground(values)
    if figure == "labels":
        if (values != ground).any() and not _is_flat(values, ground):
            return [Found(None, "it has soft edges or shading, so it is no mask of labels")]
        return list(_each(_values(image), ground))
    marked = np.unique(values[values != ground])
    if len(marked) < 2 or not _is_flat(values, ground):
        return None
    # Such a mask counts from 1, or was cut from one that does.
    counted = ground >= 0 and values.max() <= max(_TOO_DARK, 2 * len(marked))
    if figure == "auto" and (counted or _is_voc(image)):
        return list(_each(_values(image), ground))
    parts = _outer_parts(values, ground)
    if figure == "light" and ground in (0, _OPAQUE_BLACK) and (counted or parts > 1):
        return [attempt(partial(trace_mask, _values(image) != ground))]
    if figure != "auto" or parts < 2:
        return None
    if _is_black(image, ground):
        return [
            Found(None, f"it has {parts} flat colours on black; {_CHOOSE}, or else --figure light")
        ]
    found = attempt(partial(trace, image, figure))
    return [Found(found.points, joined(found.remark, f"it has {parts} flat colours; {_CHOOSE}"))]


def _values(image: Image.Image) -> np.ndarray:
    """One number a pixel: its grey, its label, or its packed colour."""
    if image.mode == "L" or image.mode.startswith(("I", "F")):
        return np.nan_to_num(np.asarray(image))
    if _is_voc(image):
        indices = np.asarray(image)
        return np.where(indices == _VOC_VOID, 0, indices)
    rgba = np.asarray(image.convert("RGBA"))
    if (rgba[..., 3] == 255).all() and (rgba[..., :2] == rgba[..., 1:3]).all():
        return rgba[..., 0]
    return np.where(rgba[..., 3] == 0, 0, rgba.view("<u4")[..., 0])


def _is_voc(image: Image.Image) -> bool:
    return image.mode == "P" and (image.getpalette() or [])[: len(_VOC)] == _VOC


def _is_black(image: Image.Image, ground: float) -> bool:
    return ground == _OPAQUE_BLACK or (ground == 0 and not image.has_transparency_data)


def _ground(values: np.ndarray) -> float:
    """0 where the border has it, or else the border's commonest value."""
    rim = np.concatenate([values[0], values[-1], values[:, 0], values[:, -1]])
    kinds, counts = np.unique(rim, return_counts=True)
    unseen = values.max() <= _TOO_DARK
    return 0 if unseen and 0 in kinds else kinds[counts.argmax()].item()


def _is_flat(values: np.ndarray, ground: float) -> bool:
    """Whether it consists of patches of one value with hard edges."""
    marked = values != ground
    inner = marked & (ndimage.maximum_filter(values, 3) == ndimage.minimum_filter(values, 3))
    if inner.sum() < _FLAT * marked.sum() or (values % 1).any():
        return False
    # A soft edge gives the ground neighbours whose values fill no patch.
    edge = marked & ndimage.binary_dilation(~marked)
    soft = np.isin(values[edge], values[inner], invert=True)
    few = len(np.unique(values[edge][soft])) <= _THIN_LABELS < len(np.unique(values[inner]))
    return bool(few or soft.mean() <= _SOFT)


def _outer_parts(values: np.ndarray, ground: float) -> int:
    """How many sizeable patches of different values border on the ground."""
    marked = values != ground
    kinds, areas = np.unique(values[marked], return_counts=True)
    outer = np.isin(kinds, values[marked & ndimage.binary_dilation(~marked)])
    return int((outer & (areas >= min(_PART, 0.5 / len(kinds)) * areas.sum())).sum())


def _each(values: np.ndarray, ground: float) -> Iterator[Found]:
    kinds = np.unique(values)
    check_count(len(kinds) - 1, "labels")
    numbers = np.searchsorted(kinds, values).astype(np.uint16) + 1
    coloured = values.dtype == np.uint32
    for kind, box in zip(kinds.tolist(), ndimage.find_objects(numbers), strict=True):
        if kind != ground:
            name = f"#{kind.to_bytes(4, 'little')[:3].hex()}" if coloured else f"{kind:.10g}"
            # One more pixel on each side shows whether the picture's edge cuts it.
            around = tuple(slice(max(side.start - 1, 0), side.stop + 1) for side in box)
            yield attempt(partial(trace_mask, values[around] == kind), place=f"label {name}")
