"""Outlines from the TPS files of morphometrics, as tpsDig writes them: with y up.

A specimen begins with `LM=n` and n landmarks. `OUTLINES=k` or `CURVES=k` is followed by k lists,
each `POINTS=n` and n points. `ID=` and `IMAGE=` name it.
"""

import re
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PureWindowsPath

import numpy as np

from amodal.common.files import read_bytes
from amodal.common.numbers import decimal_marks, parse_number
from amodal.common.tables import decode_text
from amodal.stimuli.geometry import Points, as_complex, as_points
from amodal.stimuli.importing.bare import split_cells
from amodal.stimuli.importing.contours import is_open, outline
from amodal.stimuli.importing.found import Axes, Found, NoOutline, Options, attempt, check_count

ENDINGS = (".tps",)
LIMIT_MB = 20
BEGINNING = re.compile(r'(^|[\r\n])[ \t"]*LM3?[ \t]*=[ \t]*\d', re.IGNORECASE)
_KEY = re.compile(r'[\s"]*([A-Za-z]\w*)\s*=(.*)')
_LISTS = ("LM", "LM3", "POINTS")
_MEET_STEPS = 3  # curves meet if their ends are at most this many of their longest steps apart


@dataclass
class _List:
    kind: str  # LM, LM3, CURVES or OUTLINES
    line: int
    count: str
    rows: dict[int, list[str]] = field(default_factory=dict)


@dataclass
class _Specimen:
    keys: dict[str, str] = field(default_factory=dict)
    lists: list[_List] = field(default_factory=list)

    @property
    def name(self) -> str:
        """tpsDig numbers the IDs by itself, and then the picture's name says more."""
        given, picture = self.keys.get("ID", ""), PureWindowsPath(self.keys.get("IMAGE", "")).stem
        return picture if given.isdecimal() or not given else given


def read(path: Path, options: Options) -> list[Found]:
    specimens = _specimens(decode_text(path, read_bytes(path, LIMIT_MB))[0].splitlines())
    if not specimens:
        raise NoOutline("no line begins a specimen with LM=; if one does, save it as UTF-8")
    check_count(len(specimens), "specimens")
    rows = (row for each in specimens for part in each.lists for row in part.rows.values())
    marks = decimal_marks(cell for row in rows for cell in row)
    axes: Axes = "y-up" if options.axes == "auto" else options.axes
    found = []
    for number, specimen in enumerate(specimens, start=1):
        place = f"specimen {number}" * (len(specimens) > 1)
        try:
            curves, remark = _curves(specimen, marks)
        except ValueError as error:
            found.append(Found(None, str(error), specimen.name, place))
            continue
        for k, points in enumerate(curves, start=1):
            where = (place + f" outline {k}" * (len(curves) > 1)).strip()
            found.append(attempt(partial(outline, points, axes, remark), specimen.name, where))
    return found


def _specimens(lines: list[str]) -> list[_Specimen]:
    specimens: list[_Specimen] = []
    kind, filling = "CURVES", None
    for number, line in enumerate(lines, start=1):
        if match := _KEY.match(line):
            key, value, filling = match[1].upper(), match[2].strip(' \t",;\u00a0'), None
            if key in ("LM", "LM3"):
                specimens.append(_Specimen())
            if specimens and key in _LISTS:
                filling = _List(kind if key == "POINTS" else key, number, value)
                specimens[-1].lists.append(filling)
            elif specimens:
                specimens[-1].keys[key] = value
                kind = key if key in ("CURVES", "OUTLINES") else kind
        elif filling and any(cells := split_cells(line)):
            filling.rows[number] = cells
    return specimens


def _curves(specimen: _Specimen, marks: set[str]) -> tuple[list[Points], str]:
    """Its outlines if it has any, or else its curves, or else its landmarks."""
    if specimen.lists[0].kind == "LM3":
        raise ValueError("its points have three dimensions; give a flat outline")
    for kind in ("OUTLINES", "CURVES", "LM"):
        lists = [part for part in specimen.lists if part.kind == kind]
        if (stated := specimen.keys.get(kind, str(len(lists)))) != str(len(lists)):
            raise ValueError(f"it says {kind}={stated}, but has {len(lists)} lists after POINTS=")
        if curves := [points for part in lists if len(points := _points(part, marks))]:
            break
    else:
        raise ValueError("it has no points; digitize its outline")
    if kind == "LM":
        if (curves[0] == -1).all(axis=1).any():
            raise ValueError("a landmark is marked as missing, by -1 -1; place or remove it")
        return curves, "it has only landmarks, which were joined in their order"
    if kind == "CURVES" and len(curves) > 1 and any(is_open(as_complex(c)) for c in curves):
        return [_end_to_end(curves)], f"its {len(curves)} curves were joined end to end"
    return curves, ""


def _points(part: _List, marks: set[str]) -> Points:
    points = []
    for line, cells in part.rows.items():
        if len(cells) != 2:
            raise ValueError(f"line {line}: it needs 2 values, x and y")
        for cell in cells:
            try:
                points.append(parse_number(cell, marks))
            except ValueError as error:
                raise ValueError(f"line {line}: '{cell}' {error}") from None
    if part.count != str(len(part.rows)):
        raise ValueError(
            f"line {part.line}: it announces {part.count} points, but {len(part.rows)} follow; "
            "add the missing ones, or mend the number"
        )
    return np.reshape(points, (-1, 2))


def _end_to_end(curves: list[Points]) -> Points:
    """Curves that were drawn in any order and direction, as one."""
    whole, *rest = (as_complex(points) for points in curves)
    reach = _MEET_STEPS * max(np.abs(np.diff(z)).max(initial=0) for z in (whole, *rest))
    while rest:
        gaps = np.abs(np.array([z[[0, -1]] for z in rest]) - whole[-1])
        if gaps.min() > reach:
            raise ValueError("its curves do not meet; draw them all the way round the outline")
        nearest, backwards = divmod(int(gaps.argmin()), 2)
        whole = np.append(whole, rest.pop(nearest)[:: -1 if backwards else 1])
    return as_points(whole)
