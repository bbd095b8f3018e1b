"""Another program's table of matching trials, as checked values."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from amodal.analysis.importing import (
    MISSING,
    YES_NO,
    answered,
    from_one,
    participant_ids,
    read_columns,
    renamed,
)
from amodal.common.errors import InputError
from amodal.common.numbers import parse_number
from amodal.common.tables import Table
from amodal.conditions.fields import UNLIMITED
from amodal.conditions.schema import DECIMALS

REQUIRED = ("participant", "stimulus", "occluded", "correct")
KNOWN = (
    *REQUIRED,
    *("duration_s", "duration_ms", "distractor", "rt_s", "rt_ms", "session", "trial", "practice"),
)
MOST_DURATIONS = 8
LONGEST_S = 60  # a viewing time, or a median response time, above this is in another unit
_WORDS = YES_NO | {"y": "1", "n": "0", "t": "1", "f": "0", "wahr": "1", "falsch": "0"}
_WORDS |= {"vrai": "1", "faux": "0", "cloth": "1", "bare": "0", "occluded": "1", "unoccluded": "0"}
_WORDS |= {"correct": "1", "incorrect": "0", "wrong": "0"}


@dataclass(frozen=True)
class _Cells:
    table: Table
    source: dict[str, str]
    lines: pd.Index

    def typed(self, name: str) -> pd.Series:
        return self.table.frame.loc[self.lines, self.source[name]]

    def read(self, name: str, value_of: Callable[[str], Any], usual: Any = None) -> pd.Series:
        """`value_of` takes a cell in lower case. Its ValueError ends a message."""
        if name not in self.source:
            return pd.Series(usual, self.lines, object)
        cells, values = self.typed(name), {}
        for line, cell in cells.drop_duplicates().items():
            try:
                values[cell] = value_of(cell.casefold())
            except ValueError as error:
                place = f"{self.table.path}, line {line}"
                raise InputError(f"{place}: {self.source[name]} '{cell}' {error}.") from None
        return pd.Series([values[cell] for cell in cells], self.lines, object)

    def whole(self, cell: str) -> int:
        if (value := parse_number(cell, self.table.marks)) % 1 or not 0 <= value < 1e9:
            raise ValueError("is not a whole number from 0 up; mend it")
        return int(value)

    def seconds(self, name: str, absent: Sequence[str]) -> pd.Series:
        """From NAME_s, or else NAME_ms. NaN where there is none."""
        unit, scale = ("s", 1) if f"{name}_s" in self.source else ("ms", 1000)

        def value_of(cell: str) -> float | None:
            if cell in absent:
                return None
            if (value := parse_number(cell.removesuffix(unit), self.table.marks)) < 0:
                raise ValueError("is negative; leave the cell empty if there is no such time")
            return round(value / scale, DECIMALS)

        found = self.read(f"{name}_{unit}", value_of).astype(float)
        if (typical := found.dropna().median()) > LONGEST_S or typical < 0.004:
            theirs, other = self.source[f"{name}_{unit}"], "ms" if unit == "s" else "s"
            raise InputError(
                f"{self.table.path}: {theirs} is typically {typical * scale:g}, which cannot be "
                f"{unit}. Name its unit, like --column {name}_{other}={theirs}."
            )
        return found


def read_trials(path: Path, columns: Sequence[str]) -> tuple[pd.DataFrame, list[str]]:
    """The trials, indexed by their line, and what the analyst should know of the reading."""
    table, source = read_columns(path, REQUIRED, KNOWN, renamed(columns, KNOWN))
    notes: list[str] = []
    cells = _Cells(table, source, answered(path, table.frame[[source["correct"]]], notes))
    if "distractor" in source and cells.typed("distractor").str.casefold().isin(MISSING).all():
        del source["distractor"]
    durations = cells.seconds("duration", (*MISSING, UNLIMITED, "inf"))
    rows = pd.DataFrame(
        {
            "participant": participant_ids(path, cells.typed("participant")),
            "session": cells.read("session", cells.whole, 1).astype(int),
            "trial": cells.read("trial", cells.whole, 0).astype(int),
            "practice": cells.read("practice", lambda own: _binary(own or "0"), 0).astype(int),
            "occluded": cells.read("occluded", _binary).astype(int),
            "duration_s": durations.astype(object).where(durations.notna(), UNLIMITED),
            "stimulus": cells.typed("stimulus")
            .groupby(cells.read("stimulus", _name))
            .transform("first"),
            "distractor": cells.read("distractor", _kind),
            "correct": cells.read("correct", _binary).astype(int),
            "rt_s": cells.seconds("rt", MISSING),
        }
    )
    _require_sense(path, rows)
    if timed := [name for name in ("duration_s", "duration_ms") if name in source]:
        _require_clear_blanks(path, rows, cells.typed(timed[0]).str.casefold().isin(MISSING))
    else:
        notes.append("The table has no column duration_s, so all viewing counts as unlimited.")
    rows["session"] = from_one(rows["session"], notes)
    if "trial" not in source:
        notes.append("The table has no column trial, so its rows' order stands for the trials'.")
    if ignored := [name for name in table.frame if name not in source.values()]:
        notes.append(f"These columns were not used: {', '.join(ignored)}.")
    return rows, notes


def _binary(cell: str) -> int:
    if not (found := re.fullmatch(r"([01])([.,]0*)?", _WORDS.get(cell, cell))):
        raise ValueError("is neither 1 nor 0; write one of those")
    return int(found[1])


def _name(cell: str) -> str:
    if not cell or len(cell) > 200:
        raise ValueError("is no name; give the stimulus one of up to 200 characters")
    return cell


def _kind(cell: str) -> str:
    for kind in ("same", "different"):
        if cell[:4] == kind[:4]:
            return kind
    raise ValueError("is neither same nor different; write one of those")


def _require_sense(path: Path, rows: pd.DataFrame) -> None:
    if (main := rows[rows["practice"] == 0]).empty:
        raise InputError(f"{path}: every trial is marked as practice. Check that column.")
    if (zero := rows["duration_s"] == 0).any():
        raise InputError(
            f"{path}, line {zero.idxmax()}: the viewing time is 0. Leave it empty for unlimited."
        )
    if (count := main["duration_s"].nunique()) > MOST_DURATIONS:
        raise InputError(
            f"{path}: there are {count} viewing times, and {MOST_DURATIONS} is the most. Give the "
            "planned time, not the measured one."
        )
    first = main.groupby("stimulus")["distractor"].transform("first")
    if (differs := main["distractor"].notna() & (main["distractor"] != first)).any():
        raise InputError(
            f"{path}, line {differs.idxmax()}: stimulus {main['stimulus'][differs.idxmax()]} had "
            "the other kind of distractor before. Give each set of three objects its own name."
        )


def _require_clear_blanks(path: Path, rows: pd.DataFrame, blank: pd.Series) -> None:
    """An empty viewing time among a session's stated ones may just not have been filled in."""
    sessions = [rows["participant"], rows["session"], rows["practice"]]
    if (unclear := blank & ~blank.groupby(sessions).transform("all")).any():
        raise InputError(
            f"{path}, line {unclear.idxmax()}: the viewing time is empty, though this participant "
            "has one in other rows. Fill it in, or write unlimited."
        )
