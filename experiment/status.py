"""How far each session in a data folder got."""

from pathlib import Path
from typing import Any

import pandas as pd

from amodal.experiment import log
from amodal.experiment.finding import find, place, unreadable
from amodal.experiment.folders import lock_file
from amodal.experiment.record import Session
from amodal.experiment.spare import Spare, held

_COLUMNS = [
    *("participant", "session", "study", "kind", "trials", "state", "started", "interruptions"),
    *("folder", "note"),
]


def survey(data: Path) -> tuple[pd.DataFrame, list[str]]:
    """A row for each session and all that may stand for one; and what is wrong with the damaged."""
    sessions, strays, problems = [], [], []
    for found in find(data):
        if found.session is None and not found.damaged:
            strays.append({"state": "unread", "folder": place(found.path, data)})
            strays[-1]["note"] = found.problem
        elif found.session is None:
            problems.append(found.problem)
        elif problem := unreadable(found.session):
            problems.append(problem)
        else:
            sessions.append(found.session)
    furthest: dict[str, Session] = {}
    for session in sorted(sessions, key=lambda s: (-len(s.rows), len(str(s.folder)))):
        furthest.setdefault(session.info.id, session)
    rows = [_row(session, furthest[session.info.id], data) for session in sessions]
    rows += [dict.fromkeys(_COLUMNS, "-") | stray for stray in strays]
    return pd.DataFrame(rows, columns=_COLUMNS), problems


def _row(session: Session, furthest: Session, data: Path) -> dict[str, Any]:
    info, (done, total) = session.info, session.task.progress
    notes = [f"{n} is missing" for n in session.task.FILES if not (session.folder / n).is_file()]
    if furthest is not session:
        differing = "" if log.begins(furthest.rows, session.rows) else ", with other answers"
        notes.append(f"a copy of {place(furthest.folder, data)}{differing}")
    return {
        "participant": info.participant,
        "session": info.session,
        "study": info.name,
        "kind": info.kind,
        "trials": f"{done}/{total}",
        "state": _state(session),
        "started": info.started[:16].replace("T", " "),
        "interruptions": len(info.interruptions),
        "folder": place(session.folder, data),
        "note": "; ".join([*notes, *session.remarks]),
    }


def _state(session: Session) -> str:
    if session.task.upcoming() is None:
        return "finished"
    if held(Spare.of(session.info).lock):
        return "running"
    lock = lock_file(session.folder.parent.parent, session.info.participant)
    return "running" if held(lock) else "unfinished"
