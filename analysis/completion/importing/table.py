"""The table's columns, under their own names or others, as checked values."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion import levels
from amodal.analysis.importing import (
    MISSING,
    YES_NO,
    answered,
    column_name,
    participant_ids,
    read_columns,
    renamed,
)
from amodal.common.errors import InputError
from amodal.common.numbers import parse_number
from amodal.common.tables import Table
from amodal.conditions.completion.condition import FACTORS

REQUIRED = ("participant", "shape", "first_hidden")
NUMBERS = (
    *("first_hidden", "n_hidden", "gap_percent", "response", "response_x", "response_y"),
    *("session", "trial", "practice", "probe_at", "start", "rt_s"),
)
KNOWN = ("participant", "shape", "shape_class", *NUMBERS)
MAX_LEVELS = 50
_WHOLE = ("first_hidden", "n_hidden", "session", "practice")
_ANSWER = ("response", "response_x", "response_y")
_RESERVED = (
    r"system|model|item|stimulus|block|repeat|levels|study|error|bias|sd|mae|mad|n|complete|gap"
    r"|dots|outline|precision|confidence|adjustments|at_limit|dropped_frames|paused_s|.*_(deg|se)"
)


@dataclass(frozen=True, eq=False)
class Trials:
    """`rows` has the known columns that the table has, and the factors. Its index is the line."""

    path: Path
    rows: pd.DataFrame
    factors: list[str]
    names: dict[str, str]  # ours -> the table's, where they differ
    ignored: list[str]
    notes: list[str]

    def error(self, line: int, text: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {text}")


def read_trials(path: Path, columns: Sequence[str], factors: Sequence[str]) -> Trials:
    names = renamed(columns, KNOWN)
    named = list(dict.fromkeys(column_name(name) for text in factors for name in text.split(",")))
    for name in named:
        ours = name in KNOWN and name != "probe_at"
        if (
            ours
            or (name not in FACTORS and re.fullmatch(_RESERVED, name))
            or re.search("[;=]", name)
        ):
            raise InputError(f"--factor {name}: that name is taken. Rename the column in {path}.")
    table, source = read_columns(path, REQUIRED, KNOWN, names, named)
    frame = pd.DataFrame({ours: table.frame[theirs] for ours, theirs in source.items()})
    _require_columns(path, frame)
    answers = ["response"] if "response" in frame else ["response_x", "response_y"]
    frame = frame.drop(columns=set(_ANSWER) - set(answers), errors="ignore")
    notes: list[str] = []
    frame = frame.loc[answered(path, frame[answers], notes)]
    for name in frame.columns.intersection(["gap_percent"]):
        frame[name] = frame[name].str.removesuffix("%")
    if "practice" in frame:
        frame["practice"] = frame["practice"].str.lower().replace(YES_NO | {"": "0"})
    for name in frame.columns.intersection(["start", "rt_s"]):
        if frame[name].str.casefold().isin(MISSING).any():
            notes.append(f"The column {source[name]} has empty cells, and was not used.")
            del frame[name]
    cells = replace(
        table, frame=frame.join(table.frame.drop(columns=frame.columns, errors="ignore"))
    )
    rows = frame.assign(**{name: _numbers(cells, name) for name in NUMBERS if name in frame})
    rows["participant"] = participant_ids(path, frame["participant"])
    for name in (name for name in named if name != "probe_at"):
        rows[name] = _levels(table, table.frame.loc[rows.index, name])
    if "shape_class" in rows:
        rows["shape_class"] = _one_spelling(rows["shape_class"].replace("", "unnamed"))
    if "probe_at" in rows and "probe_at" not in named and rows["probe_at"].nunique() > 1:
        named.append("probe_at")
    ignored = [name for name in table.frame if name not in (*source.values(), *named)]
    return Trials(path, rows, named, names, ignored, notes)


def _require_columns(path: Path, frame: pd.DataFrame) -> None:
    if "n_hidden" not in frame and "gap_percent" not in frame:
        raise InputError(
            f"{path}: no column gives the gap. Add n_hidden or gap_percent, or name one like "
            "--column n_hidden=missing."
        )
    if "response" not in frame and not {"response_x", "response_y"} <= set(frame):
        raise InputError(
            f"{path}: no column gives the answer. Add response, or response_x and response_y, or "
            "name one like --column response=offset."
        )


def _numbers(table: Table, name: str) -> np.ndarray:
    values = table.numbers(name)
    wrong = (values % 1 != 0) | (values < 0) if name in _WHOLE else np.zeros(len(values), bool)
    wrong |= name == "probe_at" and ~((values > 0) & (values < 1))
    if wrong.any():
        kind = "between 0 and 1" if name == "probe_at" else "a whole number from 0 up"
        line = table.frame.index[wrong.argmax()]
        raise InputError(
            f"{table.path}, line {line}: {name} '{table.frame[name][line]}' is not {kind}. Mend it."
        )
    return values.astype(int) if name in _WHOLE else values


def _levels(table: Table, cells: pd.Series) -> pd.Series:
    """Numbers in one notation, and words in one spelling."""
    spelt = {}
    for cell in cells.unique():
        spelt[cell] = (
            ""
            if cell.casefold() in ("na", "nan")
            else YES_NO.get(cell.lower(), re.sub("[;=]", " ", cell).strip())
        )
        with suppress(ValueError):
            spelt[cell] = levels.text(parse_number(cell, table.marks))
    own = _one_spelling(cells.map(spelt))
    if own.nunique() > MAX_LEVELS:
        raise InputError(
            f"{table.path}: {cells.name} has {own.nunique()} levels, and a factor may have "
            f"{MAX_LEVELS}. Group them, or leave out --factor {cells.name}."
        )
    return pd.Series([levels.value(level) for level in own], own.index, object)


def _one_spelling(cells: pd.Series) -> pd.Series:
    return cells.groupby(cells.str.casefold()).transform("first")
