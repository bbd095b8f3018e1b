"""Rows of numbers whose columns are not called x and y, as pandas, R and MATLAB save them."""

import csv
import re
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.common.errors import InputError
from amodal.common.numbers import decimal_marks, parse_number
from amodal.stimuli.geometry import Points, as_complex
from amodal.stimuli.importing.axes import axis_columns
from amodal.stimuli.importing.found import NoOutline
from amodal.stimuli.importing.grouping import is_bookkeeping

NUMERIC = re.compile(r"[+\-−–]?[.,．]?\d([\d.,．'’]| \d{3})*([eE][+-]?\d+)?|nan?", re.IGNORECASE)
_COMMENT = re.compile(r"(%|#(?!N/A|[A-Z/0]+[!?])).*")  # a spreadsheet's #DIV/0! is none
_WORD = re.compile(r"\b(?!nan?\b|inf\b)[^\W\d]{2}", re.IGNORECASE)
_STRAY_STEPS = 3  # a first point this many longest steps from both neighbours is suspect
_SAMPLED = 12  # points; among fewer, a long step means nothing
_DEFAULT_NAMES = (["v1", "v2"], ["x1", "x2"], ["var1", "var2"])  # R's and MATLAB's
Rows = dict[int, list[str]]  # by line


def split_cells(line: str) -> list[str]:
    """A line's cells, apart by semicolons, bars, tabs, spaces or else commas."""
    line = line.strip().rstrip(",;|").strip()
    outside = re.sub(r'"[^"]*"', "0", line)
    separator = next((mark for mark in ";|" if mark in outside), ",")
    if separator == "," and ("," not in outside or re.search(r"\d\s+[-+−.\d]", outside)):
        return [cell.strip('"') for cell in re.findall(r'"[^"]*"|\S+', line)]
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    return [cell.strip() for cell in cells]


def bare_table(path: Path, lines: list[str]) -> tuple[Points, pd.DataFrame, bool]:
    """The points, their other columns by line, and whether they are pixel columns and rows."""
    title, rows = _rows(lines)
    if len(rows) < 2 or not any(all(map(NUMERIC.fullmatch, row[-2:])) for row in rows.values()):
        raise NoOutline("it has no rows of x and y")
    (line, first), (_, second) = islice(rows.items(), 2)
    if numbered := _numbers_columns(first, len(second)):
        del rows[line]
    width = len(next(iter(rows.values())))
    for number, cells in rows.items():
        if len(cells) != width:
            raise InputError(f"{path}, line {number}: it needs {width} values, like the first row.")
    frame = pd.DataFrame(list(rows.values()), list(rows), dtype=object)
    if sum(bool(re.fullmatch(r"[xy]_?\d+", name)) for name in title) > 2:
        raise ValueError("it has several x and y columns; give it one point a row, as in shape,x,y")
    if len(frame) == 2 and width > 2:
        title, frame = _turned(frame, title, numbered)
        lines_of = np.tile(list(rows), (len(frame), 1))
    else:
        lines_of = np.repeat(list(rows), 2).reshape(-1, 2)
    others = frame.iloc[:, :-2]
    # A header with a name too few stands over row names, which may be any.
    indexed = width == 3 and (
        len(first) - (first[0] == "") == 2 if numbered else title in _DEFAULT_NAMES
    )
    if frame.shape[1] < 2 or not (indexed or all(is_bookkeeping(others[key]) for key in others)):
        raise ValueError(f"it has {width} columns and no header; name them, as in shape,x,y")
    points = _points(path, frame.iloc[:, -2:].to_numpy(), lines_of)
    headed = title in _DEFAULT_NAMES or axis_columns(title[-2:])
    if width == 2 and not headed and _starts_with_header(path, rows, points):
        points, others = points[1:], others[1:]
    x, y, pixels = axis_columns(title[-2:]) or (0, 1, False)
    return points[:, [x, y]], others, pixels


def _rows(lines: list[str]) -> tuple[list[str], Rows]:
    """The words of the last title line, and the rows under it."""
    title: list[str] = []
    rows: Rows = {}
    for number, whole in enumerate(lines, start=1):
        line = _COMMENT.sub("", whole)
        cells = split_cells(line)
        if any(cells) and (rows or not _is_title(line, lines[number : number + 1])):
            rows[number] = cells
        elif not rows and (words := re.findall(r"[^\W\d]\w*", re.sub(r"[(\[].*?[)\]]", "", whole))):
            title = [word.lower() for word in words]
    return title, rows


def _is_title(line: str, following: list[str]) -> bool:
    """A title, unlike a first row with a bad cell, has no number or has words among spaces."""
    cells = split_cells(line)
    if len(cells) < 2 or not any(map(NUMERIC.fullmatch, cells)):
        return True
    named_row = len(cells) > 2 and any(split_cells(row)[:1] == cells[:1] for row in following)
    tabbed_row = "\t" in line and all(re.search(r"\d", cell) for cell in line.split("\t"))
    return bool(_WORD.search(line)) and not (re.search('[,;|"]', line) or named_row or tabbed_row)


def _numbers_columns(cells: list[str], width: int) -> bool:
    """Whether this is surely pandas' header 0, 1, 2, …, which `0,1` over two columns is not."""
    names = cells[cells[0] == "" :]
    counts = len(names) > 1 and all(map(_is_number, names, range(len(names))))
    return counts and width > 2


def _is_number(cell: str, value: int) -> bool:
    try:
        return parse_number(cell) == value
    except ValueError:
        return False


def _turned(
    frame: pd.DataFrame, title: list[str], numbered: bool
) -> tuple[list[str], pd.DataFrame]:
    """Two rows as two columns. Their first cells may be their names."""
    names = [cell.lower() for cell in frame[0]]
    # pandas numbers the rows from 0 under its header, and R from 1 under V1, V2, …
    counted = (numbered and names == ["0", "1"]) or (title[:1] == ["v1"] and names == ["1", "2"])
    named = counted or axis_columns(names) is not None
    return names * named, frame.T.iloc[int(named) :].reset_index(drop=True)


def _points(path: Path, cells: np.ndarray, lines: np.ndarray) -> Points:
    marks, points = decimal_marks(cells.ravel()), np.full(cells.shape, np.nan)
    for row, pair in enumerate(cells):
        if not all(cell.lower() in ("nan", "na") for cell in pair):
            for k, cell in enumerate(pair):
                try:
                    points[row, k] = parse_number(cell, marks)
                except ValueError as error:
                    raise InputError(f"{path}, line {lines[row, k]}: '{cell}' {error}.") from None
    return points


def _starts_with_header(path: Path, rows: Rows, points: Points) -> bool:
    """Whether the first of two columns' rows is pandas' `0,1` or the table's size."""
    (line, first), *rest = rows.items()
    z = as_complex(points[np.isfinite(points).all(axis=1)])
    if len(z) < 4 or z[0] == z[-1]:
        return False
    reach, longest = np.abs(z[[1, -1]] - z[0]), np.abs(np.diff(z[1:])).max()
    stray = len(z) > _SAMPLED and reach.min() > _STRAY_STEPS * longest
    if z[0] in (1j, len(rest) + 2j):
        cells = [cell for _, row in rest for cell in row]
        # pandas writes a whole float as 40.0, and would not have written this point as 0,1.
        floats = "".join(first).isdecimal() and all(re.search("[.,eE]", cell) for cell in cells)
        if stray or (floats and any(re.search(r"[.,]0+$", cell) for cell in cells)):
            return True
        in_step = len(z) > _SAMPLED or np.abs(z).max() < _SAMPLED  # or typed on a small grid
        if in_step and reach.max() <= np.sqrt(2) * longest:
            return False
    elif not stray:
        return False
    raise InputError(
        f"{path}, line {line}: '{' '.join(first)}' could be a header or a point. If it is a "
        "header, replace it with x,y. If it is a point, put the line x,y above it."
    )
