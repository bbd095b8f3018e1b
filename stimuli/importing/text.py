"""Outlines from tables of coordinates, in text files and workbooks."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.common import workbooks
from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.tables import (
    HEADER_WITHIN_LINES,
    LIMIT_MB,
    SEPARATORS,
    Table,
    column_names,
    decode_text,
    parse_table,
)
from amodal.stimuli.geometry import Points, as_complex, as_points
from amodal.stimuli.importing import tps
from amodal.stimuli.importing.axes import axis_columns
from amodal.stimuli.importing.bare import NUMERIC, bare_table, split_cells
from amodal.stimuli.importing.contours import apart, outline
from amodal.stimuli.importing.found import Axes, Found, NoOutline, Options, attempt, joined
from amodal.stimuli.importing.grouping import groups
from amodal.stimuli.sets import NOTES, Outline, table_outlines

ENDINGS = (".csv", ".tsv", ".txt", ".dat", ".xy")
_COMPLEX = re.compile(r"\(?[+-]?[\d.]+(e[+-]?\d+)?[+-][\d.]+(e[+-]?\d+)?[ij]\)?")


def read(path: Path, options: Options) -> list[Found]:
    text, encoding = decode_text(path, read_bytes(path, LIMIT_MB))
    if "\0" in text.rstrip("\0"):
        raise ValueError("it is not text in a known encoding; save it as CSV UTF-8")
    if tps.BEGINNING.search(text):
        return tps.read(path, options)
    return _text_outlines(path, text.splitlines(), encoding, options.axes)


def read_workbook(path: Path, options: Options) -> list[Found]:
    """The outlines of every sheet that has any."""
    sheets = {}
    for title, text in workbooks.sheet_texts(path, read_bytes(path, LIMIT_MB)).items():
        try:
            sheets[title] = _text_outlines(path, text.splitlines(), "utf-8", options.axes)
        except NoOutline:
            continue
        except ValueError as error:
            sheets[title] = [Found(None, str(error).removeprefix(str(path)).lstrip(",: "))]
    if not sheets:
        raise NoOutline("no sheet has rows of x and y")
    return [
        replace(found, place=f"{title * (len(sheets) > 1)} {found.place}".strip())
        for title, outlines in sheets.items()
        for found in outlines
    ]


def _text_outlines(path: Path, lines: list[str], encoding: str, axes: Axes) -> list[Found]:
    doubt = ""
    if header := _header(lines):
        number, x, y, pixels = header
        table = parse_table(path, (x, y), _from_header(lines, number), encoding)
        outlines, doubt = _named(table, x, y), table.doubt
    elif (z := _complex_numbers(lines)) is not None:
        outlines, pixels = [Outline("", as_points(z))], False
    else:
        points, others, pixels = bare_table(path, lines)
        outlines = _grouped(path, points, others)
    found = []
    for each in outlines:
        pieces = apart(as_complex(each.points))
        for number, z in enumerate(pieces, start=1):
            count = f" {number}" * (len(pieces) > 1)
            name = each.name and each.name + count
            finish = partial(outline, as_points(z), "y-down" if pixels else axes, doubt)
            found.append(attempt(finish, name, name or count.strip(), each.notes))
    if len(found) == 1 and found[0].points is None and "crosses" in found[0].remark:
        mend = "list its points in order, or name several outlines in a column called shape"
        found = [replace(found[0], remark=joined(found[0].remark, mend))]
    if len(found) > 1:
        found = [replace(f, place=f.place or str(i)) for i, f in enumerate(found, start=1)]
    return found


def _header(lines: list[str]) -> tuple[int, str, str, bool] | None:
    """The header's index, its names for x and y, and whether those count pixels."""
    filled = [(i, line) for i, line in enumerate(lines[: HEADER_WITHIN_LINES + 1]) if line.strip()]
    found = None
    for at, (number, line) in enumerate(filled):
        for separator in SEPARATORS + " ":
            names = column_names(line.lstrip("#% "), separator)
            if columns := axis_columns(names):
                x, y, pixels = columns
                below = [row for _, row in filled[at + 1 :]]
                # A title that mentions x and y has no such columns under it.
                needed = len(names) if separator == " " else max(x, y) + 1
                if not below or any(_is_row(row, separator, needed) for row in below):
                    found = number, names[x], names[y], pixels
                break
        if found and found[0] != number and _has_number(split_cells(line)):
            break
    return found


def _from_header(lines: list[str], number: int) -> str:
    """The table alone, on the lines where it stood, so that messages count as an editor does."""
    header, body = lines[number].lstrip("#% "), lines[number + 1 :]
    if not re.search("shape|name|label", header, re.IGNORECASE):  # a name may begin with #
        body = ["" if re.match(r"[#%](\s|$)", line) else line for line in body]
    # pandas' index has no name, but starts again with each outline of a concatenated table.
    header = re.sub(rf'^("")?(?=[{SEPARATORS}])', "unnamed", header)
    return "\n".join([""] * number + [header, *body])


def _is_row(line: str, separator: str, width: int) -> bool:
    cells = line.split(separator.strip(" ") or None)
    return len(cells) >= width and _has_number(cells)


def _has_number(cells: list[str]) -> bool:
    return any(NUMERIC.fullmatch(cell.strip().strip('"')) for cell in cells)


def _named(table: Table, x: str, y: str) -> list[Outline]:
    frame = table.frame.drop(columns=[x, y]).rename(columns={"license": "licence"})
    if table.frame.empty:
        raise InputError(f"{table.path}: there are no points under the header. Add them.")
    if "shape" in frame:
        return table_outlines(replace(table, frame=table.frame.rename(columns={x: "x", y: "y"})))
    given = ~table.frame[[x, y]].isin(["NaN", "nan", "NA"]).all(axis=1).to_numpy()
    points, rest = np.full((len(frame), 2), np.nan), replace(table, frame=table.frame[given])
    points[given] = np.column_stack([rest.numbers(x), rest.numbers(y)])
    return _grouped(table.path, points, frame)


def _grouped(path: Path, points: Points, others: pd.DataFrame) -> list[Outline]:
    notes = [key for key in NOTES if key in others]
    return [
        Outline(
            f"{path.stem} {name}" if NUMERIC.fullmatch(name) and "name" not in others else name,
            points[rows],
            {key: next(filter(None, others[key].iloc[rows]), "") for key in notes},
        )
        for name, rows in groups(points, others.drop(columns=notes))
    ]


def _complex_numbers(lines: list[str]) -> np.ndarray | None:
    """Complex numbers under any title, one a line or all in one line."""
    rows = [
        re.split("[,;\t]", line.replace(" ", "").strip(",;\t")) for line in lines if line.strip()
    ]
    first = next((i for i, row in enumerate(rows) if _COMPLEX.fullmatch(row[0])), None)
    if first is None or (len(rows) > first + 1 and max(map(len, rows[first:])) > 1):
        return None
    cells = [cell for row in rows[first:] for cell in row]
    # It could be a count, or a point with no imaginary part.
    if first and len(rows[first - 1]) == 1 and NUMERIC.fullmatch(rows[first - 1][0]):
        raise ValueError("a real number stands above its complex ones; remove it, or add +0i")
    for cell in cells:
        if not (_COMPLEX.fullmatch(cell) or NUMERIC.fullmatch(cell)):
            raise ValueError(f"'{cell}' is not a complex number; write it like 1.5+2i")
    return np.array([complex(cell.replace("i", "j")) for cell in cells])
