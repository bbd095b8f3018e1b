"""What importing a table of trials takes in any task: its columns, its IDs and new sessions."""

import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from amodal.common.errors import InputError
from amodal.common.tables import NoHeader, Table, column_names, read_table
from amodal.conditions.schema import StudyConfig
from amodal.experiment import log
from amodal.experiment.folders import sessions_of
from amodal.experiment.info import Info, Kind, now, software
from amodal.experiment.participants import check_id, folded, participant_folder
from amodal.experiment.task import Row, task_class

MAX_ROWS = 1_000_000
MISSING = ("", "na", "nan", "n/a", "none", "null", "#n/a", ".", "-")
YES_NO = {"true": "1", "false": "0", "yes": "1", "no": "0"}

Made = tuple[Info, bytes]  # a session and its log
_software = cache(software)


@dataclass(frozen=True)
class Request:
    """The arguments of `import-data` that every task takes."""

    table: Path
    out: Path
    columns: Sequence[str]
    name: str
    kind: Kind


def column_name(name: str) -> str:
    return column_names(name, "\0")[0]


def renamed(columns: Sequence[str], known: Sequence[str]) -> dict[str, str]:
    """From the values of `--column`, our names and the table's."""
    names = {}
    for text in columns:
        ours, _, theirs = map(column_name, text.partition("="))
        if ours not in known or not theirs:
            turned = f"Did you mean {theirs}={ours}? " * (theirs in known)
            raise InputError(
                f"--column {text}: write amodal's name and then the table's, like participant=subj."
                f" {turned}amodal's are {', '.join(known)}."
            )
        names[ours] = theirs
    return names


def read_columns(
    path: Path,
    required: Sequence[str],
    known: Sequence[str],
    names: Mapping[str, str],
    further: Sequence[str] = (),
) -> tuple[Table, dict[str, str]]:
    """The table, and its name for each known column that it has."""
    try:
        table = read_table(path, [*{**{n: n for n in required}, **names}.values(), *further])
    except NoHeader as error:
        raise InputError(f"{error} Name other columns like --column participant=subj.") from None
    if len(table.frame) > MAX_ROWS:
        raise InputError(f"{path}: over {MAX_ROWS:,} rows. Import it in parts.")
    source = {name: name for name in known if name not in names.values()} | dict(names)
    return table.noted(), {ours: theirs for ours, theirs in source.items() if theirs in table.frame}


def answered(path: Path, answers: pd.DataFrame, notes: list[str]) -> pd.Index:
    """The lines that have all these cells. The others are counted in the notes."""
    empty = answers.map(str.casefold).isin(MISSING).any(axis=1)
    if empty.all():
        raise InputError(f"{path}: there is no answered trial under the header.")
    if empty.any():
        notes.append(
            f"{empty.sum():,} rows of {path.name} had no answer and were left out (first: line "
            f"{empty.idxmax()})."
        )
    return answers.index[~empty]


def from_one(sessions: pd.Series, notes: list[str]) -> pd.Series:
    if not (sessions == 0).any():
        return sessions
    notes.append("The table counts sessions from 0. Here they count from 1.")
    return sessions + 1


def participant_ids(path: Path, typed: pd.Series) -> pd.Series:
    ids: dict[str, str] = {}
    known: dict[str, str] = {}
    for line, text in typed.drop_duplicates().items():
        try:
            ids[text] = check_id(re.sub(r"\s+", "-", text))
        except InputError as error:
            raise InputError(f"{path}, line {line}: {error}") from None
        if (other := known.setdefault(folded(ids[text]), text)) != text:
            raise InputError(
                f"{path}, line {line}: the participants '{other}' and '{text}' differ only in how "
                "they are spelt. Spell one person one way, and give two people clearly "
                "different IDs."
            )
    return typed.map(ids)


def session(
    config: StudyConfig,
    kind: Kind,
    who: tuple[str, int],
    fingerprint: str,
    plan: dict[str, Any],
    answers: Iterable[Row],
) -> Made:
    """A finished session of this participant and number."""
    info = Info(
        id=str(uuid.uuid4()),
        task=config.task,
        name=config.name,
        kind=kind,
        participant=who[0],
        session=who[1],
        started=now(),
        ended=now(),
        software=_software(),
        fingerprint=fingerprint,
        config=config.model_dump(mode="json"),
        plan=plan,
    )
    task, logged = task_class(config.task)(config, info.plan, Path()), list[Row]()
    for answer in answers:
        trial: Any = task.upcoming()
        logged.append(log.make_row(info, task, len(logged) + 1, trial, answer))
        task.advance(logged[-1])
    return info, log.as_bytes(task, logged)


def not_yet_there(made: Iterable[Made], data: Path, table: Path) -> list[tuple[Path, Info, bytes]]:
    """Each with its participant's folder. One that is there with other trials is an error."""
    new = []
    for info, rows in made:
        folder = participant_folder(data, info.participant)
        there = next((s for s in sessions_of(folder) if s.info.session == info.session), None)
        if there is None:
            new.append((folder, info, rows))
        elif (there.info.name, there.info.kind) != (info.name, info.kind) or rows != log.as_bytes(
            there.task, there.rows
        ):
            raise InputError(
                f"{there.folder} exists, with other trials than {table} gives. Import into another "
                "--out folder, or give that participant another ID or session."
            )
        elif there.task.fingerprint != info.fingerprint:
            raise InputError(
                f"{there.folder} has these trials already, with other stimuli or none. Import into "
                "another --out folder."
            )
    return new


def written(new: int, old: int, data: Path) -> str:
    return f"Wrote {new} session(s) to {data}" + f"; {old} were there already" * bool(old) + "."
