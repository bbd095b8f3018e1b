"""trials.csv: its columns, how a row is made, and reading it back against the plan."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.numbers import parse_number
from amodal.common.tables import LIMIT_MB, Table, csv_bytes, read_table
from amodal.conditions.schema import DECIMALS
from amodal.experiment.info import Info
from amodal.experiment.task import Row, Task, Trial

LOG = "trials.csv"
TOLERANCE = 1.5e-4  # between a logged number and the plan's: far below a pixel
_AS_WRITTEN = "Use the file as the session wrote it."
_DECLARE = f"{_AS_WRITTEN} To leave data out of an analysis, declare it with --exclude."


def columns(task: Task) -> list[str]:
    # `complete` is always 1. It comes last, so a row that a power cut has torn lacks it.
    return ["participant", "session", "trial", *task.columns, "complete"]


def make_row(info: Info, task: Task, number: int, trial: Trial, response: Mapping[str, Any]) -> Row:
    answer = {name: _stored(kind(response[name])) for name, kind in task.responses.items()}
    derived = {name: _stored(value) for name, value in task.derived(trial, answer).items()}
    row = {"participant": info.participant, "session": info.session, "trial": number, "complete": 1}
    row |= trial.columns | answer | derived
    return {name: row[name] for name in columns(task)}


def _stored(value: Any) -> Any:
    return round(float(value), DECIMALS) if isinstance(value, float) else value


def as_bytes(task: Task, rows: list[Row]) -> bytes:
    return csv_bytes([columns(task), *(row.values() for row in rows)])


def begins(rows: list[Row], start: list[Row]) -> bool:
    """Whether one log begins with another. Either may have been through a spreadsheet."""
    return len(start) <= len(rows) and all(
        a == b or (isinstance(a, float) and isinstance(b, float) and abs(a - b) <= 1e-3)
        for row, other in zip(rows, start, strict=False)
        for a, b in zip(row.values(), other.values(), strict=False)
    )


def whole_rows(content: bytes, task: Task) -> bytes:
    """The log without a last row that was only partly written."""
    header = csv_bytes([columns(task)])
    if not content.startswith(header):
        return content  # saved again by another program
    start = content.rfind(b"\n", 0, -1) + 1
    last = re.sub(rb'"[^"]*("|$)', b"", content[start:].rstrip(b"\0"))
    whole = content.endswith(b"\n") or (
        last.count(b",") >= header.count(b",") and last[-1:] != b","
    )
    return content.rstrip(b"\0") if whole and b"\0" not in last else content[:start]


def replay(path: Path, info: Info, task: Task) -> list[Row]:
    """Read the log and take a fresh task through it.

    Only the answers come from the file. All else comes from the plan and is compared with the
    file, so whatever a spreadsheet has changed is either undone or named.
    """
    content = whole_rows(read_bytes(path, LIMIT_MB), task)
    table = read_table(path, names := columns(task)[:-1], content)
    rows: list[Row] = []
    logged = {name: table.frame[name].tolist() for name in table.frame}
    kinds = {"trial": int, **task.responses}
    numbers = {
        n: logged[n] if kind is str else table.numbers(n).tolist() for n, kind in kinds.items()
    }
    for i in np.argsort(numbers["trial"], kind="stable").tolist():
        where, number = f"{path}, line {table.frame.index[i]}", len(rows) + 1
        if numbers["trial"][i] < number:
            raise InputError(f"{where}: trial {logged['trial'][i]} is there twice. {_AS_WRITTEN}")
        if numbers["trial"][i] > number:
            raise InputError(
                f"{where}: this row says trial {logged['trial'][i]}, but trial {number} is missing "
                f"before it. A row was deleted, or this one was added. {_DECLARE}"
            )
        trial = task.upcoming()
        if trial is None:
            raise InputError(f"{where}: the session had no trial {number}. {_AS_WRITTEN}")
        try:
            row = make_row(info, task, number, trial, {n: numbers[n][i] for n in task.responses})
        except ValueError as error:
            raise InputError(f"{where}: {error}. {_AS_WRITTEN}") from None
        for name in names:
            if not _agrees(name, logged[name][i], row[name], table):
                raise InputError(
                    f"{where}: {name} is '{logged[name][i]}', but the session's plan and answers "
                    f"give '{row[name]}'. The file was edited, rounded or sorted in part, or is "
                    f"from another session. {_AS_WRITTEN}"
                )
        task.advance(row)
        rows.append(row)
    return rows


def require_whole(path: Path, info: Info, task: Task, rows: list[Row]) -> None:
    if info.ended and task.upcoming() is not None:
        raise InputError(f"{path}: trial {len(rows) + 1} is missing. {_DECLARE}")


def _agrees(name: str, cell: str, value: Any, table: Table) -> bool:
    if cell == str(value) or value is None:
        return True
    if isinstance(value, str):
        # Spreadsheets turn names into numbers and dates; only whose row it is must be clear.
        if name != "participant" or cell.casefold() == value.casefold():
            return True
        if not value.isdecimal():
            return False
    try:
        return abs(parse_number(cell, table.marks) - float(value)) <= TOLERANCE
    except ValueError:
        return False
