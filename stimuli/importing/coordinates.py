"""Outlines from coordinates: text tables, NumPy files and MATLAB files."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.io import loadmat

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.numbers import decimal_marks, parse_number
from amodal.common.tables import HEADER_WITHIN_LINES, LIMIT_MB, decode_text, read_table
from amodal.stimuli.geometry import Points, as_complex, as_points
from amodal.stimuli.importing.found import Found, NoOutline, Options, attempt
from amodal.stimuli.sets import table_outlines

TEXT_ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".xy")
ARRAY_ENDINGS = (".npy", ".npz", ".mat")
# How many of its longest steps apart a curve's ends may lie. A piece between NaNs gets fewer, as
# it could be part of a contour with missing points.
_OPEN_STEPS, _OPEN_PIECE_STEPS = 10, 2
_NUMERIC = re.compile(r"[+\-−]?[.,]?\d[\d.,]*([eE][+-]?\d+)?|nan", re.IGNORECASE)
_COMPLEX = re.compile(r"\(?[+-]?[\d.]+(e[+-]?\d+)?[+-][\d.]+(e[+-]?\d+)?[ij]\)?")
_COMMENT = re.compile(r"(%|#(?!N/A|[A-Z/0]+[!?])).*")  # a spreadsheet's #DIV/0! is none
_WORD = re.compile(r"\b(?!nan?\b|inf\b)[^\W\d]{2}", re.IGNORECASE)
_NAMES = ("shape", "name", "label")


def read_text(path: Path, options: Options) -> list[Found]:
    lines = decode_text(path, read_bytes(path, LIMIT_MB)).splitlines()
    words = (set(re.split(r"[\s,;|\"#%]+", line.lower())) for line in lines[:HEADER_WITHIN_LINES])
    headers = [i for i, names in enumerate(words) if {"x", "y"} <= names]
    if not headers:
        return _found(_bare_numbers(path, lines), options)
    header = lines[headers[-1]] = lines[headers[-1]].lstrip("#% ")
    if not re.search(r"[,;\t|]", header):  # columns apart by spaces
        lines = ["\t".join(line.split()) for line in lines]
    table = read_table(path, ("x", "y"), "\n".join(lines).encode())
    names = [table.frame[key] for key in _NAMES if key in table.frame]
    table.frame["shape"] = names[0] if names else path.stem
    return [
        attempt(partial(_outline, o.points, options), o.name, o.name * bool(names), o.notes)
        for o in table_outlines(table)
    ]


def read_arrays(path: Path, options: Options) -> list[Found]:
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
    return _found(content, options)


def _bare_numbers(path: Path, lines: list[str]) -> np.ndarray:
    """Rows of numbers under any title, apart by semicolons, tabs, commas or spaces."""
    packed = [line.replace(" ", "") for line in lines if line.strip()]
    if packed and all(map(_COMPLEX.fullmatch, packed)):
        return np.array([complex(line.replace("i", "j")) for line in packed])
    rows: dict[int, list[str]] = {}
    for number, line in enumerate(lines, start=1):
        line = _COMMENT.sub("", line).replace('"', "").strip().rstrip(",;")
        spaced = not re.search(r"[,;]", line) or re.search(r"\d\s+[-+−.\d]", line)
        separator = ";" if ";" in line else None if spaced else ","  # other commas are decimal
        cells = [cell.strip() for cell in line.split(separator)]
        # A title, unlike a first row with a bad cell, has no number or has words among spaces.
        title = len(cells) < 2 or not any(map(_NUMERIC.fullmatch, cells))
        if line and (rows or not (title or (separator is None and _WORD.search(line)))):
            rows[number] = cells
    if len(rows) < 2 or not any(all(map(_NUMERIC.fullmatch, cells)) for cells in rows.values()):
        raise NoOutline("it has no rows of x and y")
    marks = decimal_marks(cell for cells in rows.values() for cell in cells)
    width, values = len(next(iter(rows.values()))), []
    for number, cells in rows.items():
        if len(cells) != width:
            raise InputError(f"{path}, line {number}: it needs {width} values, like the first row.")
        blank = all(cell.lower() == "nan" for cell in cells)
        for cell in cells:
            try:
                values.append(np.nan if blank else parse_number(cell, marks))
            except ValueError as error:
                raise InputError(f"{path}, line {number}: '{cell}' {error}.") from None
    if 2 not in (width, len(rows)):
        raise ValueError(f"it has {width} columns and no header; name them, as in shape,x,y")
    return np.reshape(values, (-1, width))


def _found(content: Any, options: Options) -> list[Found]:
    curves = list(_curves(content, "", ""))
    if not curves:
        raise NoOutline("it has no array of x and y, or of complex points")
    return [
        attempt(partial(_outline, as_points(z), options), name, place.strip() * (len(curves) > 1))
        for place, name, z in curves
    ]


def _curves(value: Any, place: str, name: str) -> Iterator[tuple[str, str, np.ndarray]]:
    """Every complex curve in nested structs, cells and matrices, with its place and any name."""
    if hasattr(value, "_fieldnames"):  # a struct inside a cell matrix
        value = {key: getattr(value, key) for key in value._fieldnames}
    if isinstance(value, dict):
        fields = {key.lower(): item for key, item in value.items()}
        name = next((fields[k] for k in _NAMES if isinstance(fields.get(k), str)), name)
        if "x" in fields and "y" in fields:
            paired = _paired(fields["x"], fields["y"])
            yield from _curves(paired, place, name)
            value = {key: item for key, item in value.items() if key.lower() not in ("x", "y")}
        for key, item in value.items():
            yield from _curves(item, f"{place} {key}", name)
    elif isinstance(value, list) or (isinstance(value, np.ndarray) and value.dtype == object):
        items = value if isinstance(value, list) else value.ravel(order="F")
        for number, item in enumerate(items, start=1):
            yield from _curves(item, f"{place} {number}", name)
    elif isinstance(value, np.ndarray) and value.dtype.names:
        yield from _curves({key: value[key] for key in value.dtype.names}, place, name)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "iufc":
        curves = _split(np.squeeze(value))
        for number, z in enumerate(curves, start=1):
            yield place + f" {number}" * (len(curves) > 1), name, z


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
        if not pairs:
            return []
        array = as_complex(np.moveaxis(array.astype(float), 1 if 1 in pairs else pairs[-1], -1))
    if array.ndim not in (1, 2) or max(array.shape) < 3:
        return []
    if array.ndim == 2 and _roughness(array) > _roughness(array.T):
        array = array.T
    return [piece for z in np.atleast_2d(array) for piece in _between_nans(z)]


def _between_nans(z: np.ndarray) -> list[np.ndarray]:
    """As in MATLAB's plots, NaN ends a curve. If that leaves one open, it is a missing point."""
    pieces = [p[~np.isnan(p)] for p in np.split(z, np.flatnonzero(np.isnan(z)))]
    pieces = [piece for piece in pieces if len(piece)]
    broken = len(pieces) > 1 and any(_is_open(piece, _OPEN_PIECE_STEPS) for piece in pieces)
    return [z] if broken else pieces


def _is_open(z: np.ndarray, steps: float) -> bool:
    """Whether the ends are further apart than so many of the longest step."""
    return bool(abs(z[0] - z[-1]) > steps * np.abs(np.diff(z)).max(initial=0))


def _roughness(rows: np.ndarray) -> float:
    """Step size against extent: small along a contour, large across different shapes."""
    rows = np.ma.masked_invalid(rows)
    extent = np.abs(rows - rows.mean(axis=1, keepdims=True)).mean()
    return np.abs(np.diff(rows)).mean() / extent if rows.shape[1] > 2 and extent else np.inf


def _outline(points: Points, options: Options) -> tuple[Points, str]:
    if np.isfinite(points).all() and _is_open(as_complex(points), _OPEN_STEPS):
        raise ValueError(
            "it is an open curve; if a straight line should close it, repeat its first point"
        )
    return points * [1, -1 if options.y_down else 1], ""
