"""Choosing a participant's session in a data folder: a new one, or the one left unfinished."""

import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from math import prod
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.common.files import sync_folder, write_atomically
from amodal.conditions.schema import StudyConfig
from amodal.conditions.seeds import seeded
from amodal.experiment import log, recovery, seating
from amodal.experiment.identity import require_same_stimuli, same_study
from amodal.experiment.info import INFO, PERSONAL, Info, Kind, now, software
from amodal.experiment.participants import check_id, folded, participant_folder
from amodal.experiment.record import Record, Session
from amodal.experiment.spare import spares_dir
from amodal.experiment.task import task_class


class Finished(InputError):
    """The participant has done this study already."""


def lock_file(data: Path, participant: str) -> Path:
    """The system frees its lock when the process ends in any way, so none goes stale."""
    return data / ".locks" / f"sub-{folded(participant)}.lock"


def sessions_of(folder: Path) -> list[Session]:
    """A participant's sessions, oldest first."""
    return [Session(folder / f"ses-{n}") for n in _numbers(folder)]


def unfinished(data: Path, participant: str, kind: Kind) -> Session | None:
    """The participant's latest session of this kind that was begun and not finished."""
    sessions = sessions_of(participant_folder(data, participant))
    begun = [s for s in sessions if s.info.kind == kind and not s.info.ended and s.rows]
    return begun[-1] if begun else None


def _numbers(folder: Path) -> list[int]:
    names = (re.fullmatch(r"ses-([1-9]\d*)", path.name) for path in folder.glob("ses-*"))
    return sorted(int(name[1]) for name in names if name)


@contextmanager
def claim(
    data: Path,
    participant: str,
    config: StudyConfig,
    kind: Kind,
    again: bool = False,
    observer: dict[str, Any] | None = None,
) -> Iterator[Record]:
    """Lock and open the session to run. If it stops early, the reason is recorded.

    On leaving, the session is read back. If the folder lacks anything, `Unsaved` is raised in
    place of whatever ended the session, so that no caller reports a save that did not happen.
    """
    participant = check_id(participant)
    if data.resolve().is_relative_to(spares_dir().resolve()):
        raise InputError(
            f"{data} is a spare copy, which amodal removes. Copy its sub-* folder into a data "
            "folder, and name that with --data."
        )
    busy = InputError(
        f"{data}: another program is running participant {participant} now. "
        "Go on in that one, or close it first."
    )
    if recovery.running(data / f"sub-{participant}"):
        raise busy
    if kind != "simulated":
        recovery.tell_of_others(data / f"sub-{participant}")
    try:
        lock_file(data, participant).parent.mkdir(parents=True, exist_ok=True)
        lock = FileLock(lock_file(data, participant)).acquire(timeout=0.5)
    except Timeout:
        raise busy from None
    except OSError as error:
        left = "".join(f"\n{w}" for w in recovery.waiting() if w.spare.participant == participant)
        raise InputError(
            f"{data}: cannot write there ({error.strerror}). Reconnect the drive, or choose "
            f"another folder with --data.{left}"
        ) from None
    with lock:
        folder = participant_folder(data, participant)
        for session in recovery.put_back(folder):
            # The command is being repeated for this: with --again it must not begin another.
            if again and session.info.ended and same_study(session.info, config, kind):
                raise InputError(
                    f"{session.folder} is finished, and now saved. For a further session, run "
                    "the command once more."
                )
        record = _open(folder, config, kind, again, observer)
        try:
            yield record
        except BaseException as error:
            try:
                if record.rows and not record.info.ended:
                    record.note_stop(str(error) or _NAMELESS.get(type(error), repr(error)))
            finally:
                record.close()
            if not record.rows and not record.remarks:
                with suppress(OSError):  # on a full disk, the next run does this instead
                    _discard(record)
                    folder.rmdir()  # unless it has other sessions
            raise
        record.close()


_OWN_FILES = {INFO, PERSONAL, log.LOG, "psychopy.log"}
_NAMELESS: dict[type, str] = {KeyboardInterrupt: "Ctrl-C"}


def _open(
    folder: Path, config: StudyConfig, kind: Kind, again: bool, observer: dict[str, Any] | None
) -> Record:
    participant = folder.name.removeprefix("sub-")
    earlier = [s for s in sessions_of(folder) if same_study(s.info, config, kind)]
    if earlier and not earlier[-1].info.ended:
        last = earlier.pop()
        if last.rows or last.remarks:
            return _resume(last, config)
        # Nothing was answered, so nothing is lost, and a config that was mended takes effect.
        _discard(last)
    earlier = [s for s in earlier if s.info.ended or s.rows]
    if earlier and not again:
        raise Finished(
            f"{earlier[-1].folder}: {participant} has finished this study. For another person, "
            f"use another ID. To run {participant} a second time, add --again."
        )
    if (other := unfinished(folder.parent, participant, kind)) is not None:
        mend = f"use `name: {other.info.name}` and `task: {other.info.task}`"
        say(f"Note: {other.folder} is unfinished. To resume it, {mend}.")
    task = task_class(config.task)
    materials = task.materials(config)
    require_same_stimuli(folder.parent, config, kind)
    rng, sizes = seeded(config.seed, "participant", participant, len(earlier)), task.seats(config)
    seat = seating.seat(folder.parent, participant, config, kind, sizes) if prod(sizes) > 1 else []
    info = Info(
        id=str(uuid.uuid4()),
        task=config.task,
        name=config.name,
        kind=kind,
        participant=participant,
        session=max(_numbers(folder), default=0) + 1,
        started=now(),
        observer=observer,
        software=software(),
        fingerprint=materials.fingerprint,
        config=config.model_dump(mode="json"),
        plan=task.plan(config, rng, *seat) | ({"seat": seat} if seat else {}),
    )
    header = log.as_bytes(task(config, info.plan, folder), [])
    return Record(create(folder, info, {**materials.files, log.LOG: header}))


def create(folder: Path, info: Info, files: Mapping[str, bytes]) -> Path:
    """Made under a hidden name in the participant's folder, so that it is whole or absent."""
    draft = folder / ".draft"
    shutil.rmtree(draft, ignore_errors=True)
    for name, content in files.items():
        write_atomically(draft / name, content)
    info.write(draft)
    made = draft.rename(folder / f"ses-{info.session}")
    sync_folder(folder)
    sync_folder(folder.parent)
    return made


def _discard(session: Session) -> None:
    """Remove a session without answers, unless someone has put a file of their own in it."""
    folder = session.folder
    if {path.name for path in folder.iterdir()} - _OWN_FILES - set(session.task.FILES):
        return
    draft = folder.with_name(".draft")
    shutil.rmtree(draft, ignore_errors=True)
    shutil.rmtree(folder.rename(draft))


def _resume(session: Session, config: StudyConfig) -> Record:
    record = Record(session.folder)
    record.note_resume()
    for remark in record.remarks:
        say(f"Note: in {record.folder}, {remark}.")
    say(f"Resuming {record.folder} at trial {len(record.rows) + 1}, from its stored plan.")
    if record.config != config:
        say("The config has changed since this session began. The session keeps its old one.")
    return record
