"""The one reader and writer of CSV tables."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit
from numpy.typing import NDArray

from amodal.common.errors import InputError
from amodal.common.files import read_bytes, write_atomically
from amodal.common.numbers import decimal_marks, parse_number

LIMIT_MB = 200
HEADER_WITHIN_LINES = 50
_SEPARATORS = ",;\t|"
_FORMULA = re.compile(r"'*\s*[=+\-@]")


@dataclass(frozen=True)
class Table:
    """A table's cells as text, indexed by their line in the file."""

    path: Path
    frame: pd.DataFrame
    has_commas: bool  # inside cells, so that decimal marks need a closer look

    @cached_property
    def marks(self) -> set[str]:
        return decimal_marks(self.frame.to_numpy().ravel())

    def numbers(self, column: str) -> NDArray[np.float64]:
        cells = self.frame[column]
        values = pd.to_numeric(cells, errors="coerce").to_numpy(dtype=float, na_value=np.nan)
        if np.isfinite(values).all() and not self.has_commas:
            return np.array(cells.tolist(), dtype=float)  # exact to the last digit
        return np.array([self._number(line, column, cell) for line, cell in cells.items()])

    def _number(self, line: Any, column: str, cell: str) -> float:
        try:
            return parse_number(cell, self.marks)
        except ValueError as error:
            raise InputError(f"{self.path}, line {line}: {column} '{cell}' {error}.") from None


def decode_text(path: Path, content: bytes) -> str:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(f"{path}: this is a workbook, not a text table. Save it as CSV UTF-8.")
    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def read_table(path: Path, required: Sequence[str], content: bytes | None = None) -> Table:
    """Read a table whose header has the required columns, from `content` if that is given.

    Any separator, letter case, title above the header and empty rows are allowed.
    """
    content = read_bytes(path, LIMIT_MB) if content is None else content
    lines = io.StringIO(decode_text(path, content), newline="")
    first, separator, header = _find_header(path, lines, required)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    rows, width = {}, len(header)
    try:
        for cells in reader:
            line, cells = first + reader.line_num, [cell.strip() for cell in cells]
            if any(cells[width:]):
                raise InputError(
                    f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                    f"Remove the extra ones, or put quotes around a value that holds '{separator}'."
                )
            if any(cells):
                rows[line] = cells[:width] + [""] * (width - len(cells))
    except csv.Error as error:
        line = first + reader.line_num
        raise InputError(f"{path}, line {line}: {error}. Check the quote marks.") from None
    frame = pd.DataFrame(list(rows.values()), list(rows), header, dtype=object)
    frame = frame.loc[:, frame.columns != ""]
    body = "".join(frame.to_numpy().ravel())
    return Table(path, frame.map(_unescape) if "'" in body else frame, "," in body)


def _find_header(
    path: Path, lines: Iterable[str], required: Sequence[str]
) -> tuple[int, str, list[str]]:
    missing = list(required)
    for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), start=1):
        for separator in _SEPARATORS:
            names = [
                re.sub(r"[\s-]+", "_", name.strip(' \t\r\n"\ufeff').lower())
                for name in line.split(separator)
            ]
            lacking = [name for name in required if name not in names]
            if not lacking:
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise InputError(
                        f"{path}, line {number}: two columns are called '{twice[0]}'. Remove one."
                    )
                return number, separator, names
            missing = min(missing, lacking, key=len)
    raise InputError(
        f"{path}: no header row has the column{'s' * (len(missing) > 1)} {', '.join(missing)}. "
        f"The table needs a header with {', '.join(required)}."
    )


def _escape(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unescape(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_bytes(rows: Iterable[Iterable[Any]], separator: str = ",", missing: str = "") -> bytes:
    """Rows as CSV. Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator, lineterminator="\n").writerows(
        [
            missing if cell is None or cell is pd.NA or cell != cell else _escape(cell)
            for cell in row
        ]
        for row in rows
    )
    return out.getvalue().encode()


def table_bytes(frame: pd.DataFrame, separator: str = ",", missing: str = "") -> bytes:
    return csv_bytes([frame.columns, *frame.itertuples(index=False)], separator, missing)


def write_table(frame: pd.DataFrame, path: Path, separator: str = ",", missing: str = "") -> None:
    write_atomically(path, table_bytes(frame, separator, missing))
