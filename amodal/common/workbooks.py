"""The sheets of an Excel workbook as text tables, so that one reader serves both."""

import csv
import io
import re
import warnings
import zipfile
from pathlib import Path
from typing import Any

from amodal.common.errors import InputError

ENDINGS = (".xlsx", ".xlsm")
LIMIT_UNPACKED_MB = 20
LIMIT_CELLS = 500_000  # of a sheet, with the empty ones before a row's last
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].')  # the parts of a number format that scale nothing
Rows = list[list[str]]


def sheet_texts(path: Path, content: bytes) -> dict[str, str]:
    """Each visible sheet by its name, with a line for each row and semicolons between cells."""
    from openpyxl import load_workbook  # slow to import, and seldom needed

    try:
        archive = zipfile.ZipFile(io.BytesIO(content))
        if sum(part.file_size for part in archive.infolist()) > LIMIT_UNPACKED_MB * 2**20:
            raise InputError(
                f"{path}: unpacked, it is over the limit of {LIMIT_UNPACKED_MB} MB. Save it as CSV."
            )
        with warnings.catch_warnings(action="ignore"):  # about styles and other such extras
            values, formulas = (
                load_workbook(io.BytesIO(content), read_only=True, data_only=computed)
                for computed in (True, False)
            )
            return {
                sheet.title: _text(
                    _unmerged(_rows(path, sheet, typed), archive.read(sheet._worksheet_path))
                )
                for sheet, typed in zip(values.worksheets, formulas.worksheets, strict=True)
                if sheet.sheet_state == "visible"
            }
    except InputError:
        raise
    except Exception:  # openpyxl passes on whatever its parsers raise
        raise InputError(
            f"{path}: it is damaged, has a password, or is no Excel workbook. "
            "Save it again as .xlsx or as CSV UTF-8."
        ) from None


def _rows(path: Path, sheet: Any, typed: Any) -> Rows:
    for each in (sheet, typed):
        each.reset_dimensions()  # some programs state a wrong size, which would cut rows off
    rows, count = [], 0
    for cells, formulas in zip(sheet.iter_rows(), typed.iter_rows(), strict=True):
        if (count := count + max(len(cells), 1)) > LIMIT_CELLS:
            raise InputError(
                f"{path}: sheet '{sheet.title}' is over the limit of {LIMIT_CELLS} cells. "
                "Copy the table to a new workbook, or save it as CSV."
            )
        for cell, formula in zip(cells, formulas, strict=True):
            if formula.data_type == "f" and cell.value is None and cell.data_type == "n":
                raise InputError(
                    f"{path}, cell {formula.coordinate}: its formula was never calculated. "
                    "Open the workbook in a spreadsheet program, and save it."
                )
        rows.append([_shown(cell) for cell in cells])
    return rows


def _shown(cell: Any) -> str:
    value = cell.value
    if type(value) not in (int, float):
        return "" if value is None else " ".join(str(value).splitlines())
    if "%" in _LITERAL.sub("", cell.number_format):
        return f"{value * 100:.15g}%"  # stored as a fraction; Excel keeps 15 digits
    # A fourth decimal keeps 1.125 from being taken for thousands.
    return str(value) + "0" * bool(re.search(r"\.\d{3}$", str(value)))


def _unmerged(rows: Rows, xml: bytes) -> Rows:
    """A cell that is merged down several rows gives its value to each."""
    from openpyxl.utils import range_boundaries

    for span in _MERGED.findall(xml):
        column, top, _, bottom = range_boundaries(span.decode())
        for row in rows[top:bottom]:
            if any(row) and len(rows[top - 1]) >= column:
                row += [""] * (column - len(row))
                row[column - 1] = rows[top - 1][column - 1]
    return rows


def _text(rows: Rows) -> str:
    """Without the empty columns that may stand left of a table."""
    margin = min((next(i for i, c in enumerate(row) if c) for row in rows if any(row)), default=0)
    out = io.StringIO()
    csv.writer(out, delimiter=";", lineterminator="\n").writerows(row[margin:] for row in rows)
    return out.getvalue()
