"""The one reader and writer of tables."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from bs4.dammit import UnicodeDammit
from numpy.typing import NDArray

from amodal.common import workbooks
from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.common.files import read_bytes, write_atomically
from amodal.common.numbers import decimal_marks, parse_number

LIMIT_MB = 200
HEADER_WITHIN_LINES = 50
SEPARATORS = ",;\t|"
_PLAIN_NUMBERS = re.compile(r"[0-9.eE+-]*")  # Python would read "1_0" and "inf" too
_FORMULA = re.compile(r"'*\s*[=+\-@]")


@dataclass(frozen=True)
class Table:
    """A table's cells as text, indexed by their line in the file."""

    path: Path
    frame: pd.DataFrame
    has_commas: bool  # inside cells, so that decimal marks need a closer look
    encoding: str = "utf-8"

    @property
    def doubt(self) -> str:
        """What to tell the user, if the file leaves its encoding open."""
        unsure = not self.encoding.startswith(("utf", "ascii"))
        return unsure * (
            f"its letters were read as {self.encoding}; if they look wrong, save it as CSV UTF-8"
        )

    def noted(self) -> "Table":
        """This table, once the user has been told of any doubt."""
        if self.doubt:
            say(f"Note: {self.path}: {self.doubt}.", stderr=True)
        return self

    @cached_property
    def marks(self) -> set[str]:
        return decimal_marks(self.frame.to_numpy().ravel())

    def numbers(self, column: str) -> NDArray[np.float64]:
        cells = self.frame[column]
        if not self.has_commas and _PLAIN_NUMBERS.fullmatch("".join(texts := cells.tolist())):
            with suppress(ValueError):
                if np.isfinite(values := np.array(texts, dtype=float)).all():
                    return values
        return np.array([self._number(line, column, cell) for line, cell in cells.items()])

    def _number(self, line: Any, column: str, cell: str) -> float:
        try:
            return parse_number(cell, self.marks)
        except ValueError as error:
            raise InputError(f"{self.path}, line {line}: {column} '{cell}' {error}.") from None


class NoHeader(InputError):
    """No row of the file has the required columns."""


def decode_text(path: Path, content: bytes) -> tuple[str, str]:
    """The text and its encoding."""
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise InputError(
            f"{path}: this is a workbook, not a text table. Save it as CSV UTF-8, or as .xlsx."
        )
    decoded = UnicodeDammit(content or b"\n", user_encodings=["utf-8", "cp1252"])
    return decoded.unicode_markup or "", decoded.original_encoding or "utf-8"


def read_table(path: Path, required: Sequence[str], content: bytes | None = None) -> Table:
    """Read a table whose header has the required columns, from `content` if that is given.

    Any separator, letter case, title above the header and empty rows are allowed. Of a workbook,
    the one sheet with such a header is read.
    """
    content = read_bytes(path, LIMIT_MB) if content is None else content
    if Path(path).suffix.lower() not in workbooks.ENDINGS:
        return parse_table(path, required, *decode_text(path, content))
    tables, faults = {}, []
    for title, text in workbooks.sheet_texts(path, content).items():
        try:
            tables[title] = parse_table(path, required, text)
        except NoHeader as error:
            faults.append(error)
    if len(tables) > 1:
        raise InputError(
            f"{path}: the sheets {' and '.join(map(repr, tables))} each hold such a table. "
            "Hide or remove all but one."
        )
    if not tables:
        raise faults[0] if faults else NoHeader(f"{path}: it has no visible sheet. Add one.")
    return tables.popitem()[1]


def parse_table(path: Path, required: Sequence[str], text: str, encoding: str = "utf-8") -> Table:
    lines = io.StringIO(text, newline="")
    first, separator, header = _find_header(path, lines, required)
    body = (line.replace("\t", " ").lstrip(" ") for line in lines) if separator == " " else lines
    reader = csv.reader(body, delimiter=separator, skipinitialspace=True, strict=True)
    rows, width = {}, len(header)
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows[first + reader.line_num] = cells
    except csv.Error as error:
        line = first + reader.line_num
        raise InputError(f"{path}, line {line}: {error}. Check the quote marks.") from None
    if _has_row_names(list(rows.values()), width):
        header, width = ["", *header], width + 1
    for line in [line for line, cells in rows.items() if len(cells) != width]:
        if "".join((cells := rows[line])[width:]).strip():
            raise InputError(
                f"{path}, line {line}: {len(cells)} cells under a header of {width}. "
                f"Remove the extra ones, or put quotes around a value that holds '{separator}'."
            )
        cells[width:] = [""] * (width - len(cells))
    grid = np.fromiter(map(str.strip, chain.from_iterable(rows.values())), object)
    named = [i for i, name in enumerate(header) if name]
    grid = grid.reshape(-1, width)[:, named]
    frame = pd.DataFrame(grid, np.fromiter(rows, int), [header[i] for i in named], dtype=object)
    cells_text = "".join(grid.ravel().tolist())
    frame = frame.map(_unescape) if "'" in cells_text else frame
    return Table(path, frame, "," in cells_text, encoding)


def _has_row_names(rows: list[list[str]], width: int) -> bool:
    """R's write.table numbers the rows, in a first column that the header does not count."""
    return (
        all(len(row) == width + 1 and re.fullmatch(r"\d{1,9}", row[0].strip()) for row in rows)
        and any(row[-1].strip() for row in rows)
        and all(int(a[0]) < int(b[0]) for a, b in pairwise(rows))
    )


def column_names(line: str, separator: str) -> list[str]:
    """A header's names in lower case, with underscores between their words."""
    names = line.split() if separator == " " else line.split(separator)
    return [re.sub(r"[\s-]+", "_", name.strip(' \t\r\n"\ufeff\u00a0').lower()) for name in names]


def _find_header(
    path: Path, lines: io.StringIO, required: Sequence[str]
) -> tuple[int, str, list[str]]:
    """The header's line, separator and names. `lines` is left at the row under it."""
    missing = list(required)
    for separators in (SEPARATORS, " "):  # spaces come last, since a title has them too
        lines.seek(0)
        for number, line in enumerate(islice(lines, HEADER_WITHIN_LINES), start=1):
            for separator in separators:
                names = column_names(line, separator)
                lacking = [name for name in required if name not in names]
                if not lacking:
                    if twice := [name for name in names if name and names.count(name) > 1]:
                        raise InputError(
                            f"{path}, line {number}: two columns are called '{twice[0]}'. "
                            "Remove one."
                        )
                    return number, separator, names
                missing = min(missing, lacking, key=len)
    if "\0" in lines.getvalue():
        raise InputError(f"{path}: this is not text in a known encoding. Save it as CSV UTF-8.")
    raise NoHeader(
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
