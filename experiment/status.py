"""How far each session in a data folder got."""

from pathlib import Path

import pandas as pd
from filelock import FileLock, Timeout

from amodal.common.errors import InputError
from amodal.experiment.folders import lock_file
from amodal.experiment.record import Session, find_sessions


def survey(data: Path) -> tuple[pd.DataFrame, list[str]]:
    """A row for each readable session, and what is wrong with each of the others."""
    rows, problems = [], []
    for folder in find_sessions(data):
        try:
            session = Session(folder)
            info, (done, total) = session.info, session.task.progress
        except InputError as error:
            problems.append(str(error))
            continue
        rows.append(
            {
                "participant": info.participant,
                "session": info.session,
                "study": info.name,
                "kind": info.kind,
                "trials": f"{done}/{total}",
                "state": _state(session),
                "started": info.started[:16].replace("T", " "),
                "interruptions": len(info.interruptions),
            }
        )
    return pd.DataFrame(rows), problems


def _state(session: Session) -> str:
    if session.task.upcoming() is None:
        return "finished"
    lock = lock_file(session.folder.parent.parent, session.info.participant)
    try:
        if lock.exists():
            FileLock(lock).acquire(blocking=False).lock.release()
    except Timeout:
        return "running"
    except OSError:
        pass  # a folder that cannot be written has no runner
    return "unfinished"
