"""Outlines from NumPy and MATLAB files: contours at any depth of nesting, or else masks."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from amodal.stimuli.geometry import as_complex, as_points
from amodal.stimuli.importing.axes import is_opencv
from amodal.stimuli.importing.contours import apart, outline
from amodal.stimuli.importing.found import Axes, Found, NoOutline, Options, attempt
from amodal.stimuli.importing.images import array_image, image_outlines
from amodal.stimuli.importing.tracing import SMALLEST_PX

ENDINGS = (".npy", ".npz", ".mat")
_NAMES = ("shape", "name", "label")


def read(path: Path, options: Options) -> list[Found]:
    try:
        with path.open("rb") as file:
            if path.suffix.lower() == ".mat":
                content = loadmat(file, simplify_cells=True)
            else:
                content = np.load(file, allow_pickle=False)
                content = content if isinstance(content, np.ndarray) else dict(content)
    except NotImplementedError:
        raise ValueError("it is a MATLAB 7.3 file; save it again with save(..., '-v7')") from None
    except ValueError as error:
        pickled = ", or holds pickled objects, which can run code; save plain arrays"
        raise ValueError("it is damaged" + pickled * ("pickle" in str(error))) from None
    found = _curve_outlines(content, options) or _mask_outlines(content, options)
    if not found:
        raise NoOutline("it has no array of x and y or of complex points, and no mask")
    return found


def _curve_outlines(content: Any, options: Options) -> list[Found]:
    curves = []
    for place, name, array in _arrays(content, "", ""):
        pieces = _split(np.squeeze(array))
        axes: Axes = "y-down" if options.axes == "auto" and is_opencv(array) else options.axes
        remark = "it was read as OpenCV's pixels, with y down" * (axes != options.axes)
        for number, z in enumerate(pieces, start=1):
            read = partial(outline, as_points(z), axes, remark)
            curves.append((read, name, (place + f" {number}" * (len(pieces) > 1)).strip()))
    return [attempt(read, name, place * (len(curves) > 1)) for read, name, place in curves]


def _mask_outlines(content: Any, options: Options) -> list[Found]:
    masks = [
        (place, name, array)
        for place, name, array in _arrays(content, "", "")
        if array.ndim == 2 and min(array.shape) >= SMALLEST_PX and array.dtype.kind != "c"
        if (array == array.astype(np.float32).round()).all()
    ]
    return [
        replace(found, name=name, place=f"{place * (len(masks) > 1)} {found.place}".strip())
        for place, name, array in masks
        for found in image_outlines(array_image(array), options.figure)
    ]


def _arrays(value: Any, place: str, name: str) -> Iterator[tuple[str, str, np.ndarray]]:
    """Every numeric array in nested structs and cells, with its place and any name."""
    if hasattr(value, "_fieldnames"):  # a struct inside a cell matrix
        value = {key: getattr(value, key) for key in value._fieldnames}
    if isinstance(value, dict):
        fields = {key.lower(): item for key, item in value.items()}
        name = next((fields[k] for k in _NAMES if isinstance(fields.get(k), str)), name)
        if "x" in fields and "y" in fields:
            paired = _paired(fields["x"], fields["y"])
            yield from _arrays(paired, place, name)
            value = {key: item for key, item in value.items() if key.lower() not in ("x", "y")}
        for key, item in value.items():
            yield from _arrays(item, f"{place} {key}", name)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        items = value if isinstance(value, list) else value.ravel(order="F")
        for number, item in enumerate(items, start=1):
            yield from _arrays(item, f"{place} {number}", name)
    elif isinstance(value, np.ndarray) and value.dtype.names:
        yield from _arrays({key: value[key] for key in value.dtype.names}, place, name)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        yield place, name, value


def _paired(x: Any, y: Any) -> Any:
    x, y = np.asarray(x), np.asarray(y)
    if x.shape != y.shape:
        raise ValueError(f"its x and y differ in size: {x.shape} and {y.shape}")
    if x.dtype == object:
        return [_paired(*pair) for pair in zip(x.flat, y.flat, strict=True)]
    return x + 1j * y if x.dtype.kind in "iuf" and y.dtype.kind in "iuf" else None


def _split(array: np.ndarray) -> list[np.ndarray]:
    """The curves in a numeric array. It may hold many, along either axis."""
    if array.dtype.kind != "c":
        pairs = [axis for axis, size in enumerate(array.shape) if size == 2]
        if not pairs or array.dtype == bool:
            return []
        array = as_complex(np.moveaxis(array.astype(float), 1 if 1 in pairs else pairs[-1], -1))
    if array.ndim not in (1, 2) or max(array.shape) < 3:
        return []
    if array.ndim == 2 and _roughness(array) > _roughness(array.T):
        array = array.T
    return [piece for z in np.atleast_2d(array) for piece in apart(z)]


def _roughness(rows: np.ndarray) -> float:
    """Step size against extent: small along a contour, large across different shapes."""
    rows = np.ma.masked_invalid(rows)
    extent = np.abs(rows - rows.mean(axis=1, keepdims=True)).mean()
    return np.abs(np.diff(rows)).mean() / extent if rows.shape[1] > 2 and extent else np.inf
