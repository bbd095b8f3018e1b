"""A session's folder: `Session` reads one, and `Record` adds to one."""

from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pandas as pd
from filelock import FileLock, Timeout
from pydantic import ValidationError

from amodal import tasks
from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.common.files import read_bytes, write_atomically
from amodal.common.tables import LIMIT_MB, csv_bytes
from amodal.conditions.loading import stored_config
from amodal.conditions.schema import StudyConfig
from amodal.experiment import log, versions
from amodal.experiment.info import (
    INFO,
    PERSONAL,
    Info,
    Interruption,
    Newer,
    damaged,
    newer,
    now,
    software,
)
from amodal.experiment.keeper import Keeper
from amodal.experiment.mirror import Content, beside
from amodal.experiment.spare import Spare
from amodal.experiment.task import Row, Task, Trial, task_class

MEND = (
    "Free some disk space, reconnect the drive or close the program that has the file open. "
    "Then run the same command."
)


class Unsaved(InputError):
    """The data folder does not hold all that was answered."""


class Session:
    def __init__(self, folder: Path) -> None:
        self.folder, self.info = folder, Info.read(folder)

    @cached_property
    def config(self) -> StudyConfig:
        if not tasks.exists(self.info.task):
            raise Newer(
                f"{self.folder}: this is a session of the task {self.info.task}, which a newer "
                "amodal or another package provides. Upgrade amodal, or install that package."
            )
        try:
            return stored_config(self.info.config)
        except (ValueError, KeyError) as error:
            raise self._unreadable(error) from None

    def _unreadable(self, error: Exception) -> InputError:
        """Damage does not make up keys or choices that read as valid JSON. A later release does."""
        faults = error.errors() if isinstance(error, ValidationError) else []
        if unknown := [f for f in faults if f["type"] in ("extra_forbidden", "literal_error")]:
            place, value = ".".join(map(str, unknown[0]["loc"])), unknown[0]["input"]
            return newer(self.folder, f"its config has {place}: {value}, which this one lacks")
        return damaged(self.folder, error)

    @cached_property
    def _replayed(self) -> tuple[versions.Version, list[str]]:
        config = self.config
        new_task = partial(task_class(config.task), config, self.info.plan, self.folder)
        try:
            best, remarks = versions.fullest(self.folder, self.info, new_task)
        except (KeyError, TypeError) as error:
            raise damaged(self.folder, error) from None
        log.require_whole(best.path, self.info, best.task, best.rows)
        noted = max((stop.after_trial for stop in self.info.interruptions), default=0)
        if noted > len(best.rows):
            remarks.append(
                f"{noted} trials were answered, but {best.path.name} has only {len(best.rows)}; "
                "look for a later version of that file"
            )
        return best, remarks

    @property
    def task(self) -> Task:
        """The task, as far as the logged trials take it."""
        return self._replayed[0].task

    @property
    def rows(self) -> list[Row]:
        return self._replayed[0].rows

    @property
    def remarks(self) -> list[str]:
        """What was odd about the files, though they could be read."""
        return self._replayed[1]

    @property
    def files(self) -> tuple[str, ...]:
        """Those that it has beside session.json and the log."""
        return (*self.task.FILES, *[PERSONAL] * (self.folder / PERSONAL).exists())

    def trials(self) -> pd.DataFrame:
        """The answered trials in order, practice included."""
        return pd.DataFrame(self.rows, columns=log.columns(self.task)[:-1])


class Record(Session):
    """A session that this process has the right to write. `folders.claim` gives one."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        content = Content(self.info.id, {}, bytearray(self._clean_log()))
        for name in (*self.files, INFO):
            content.files[name] = read_bytes(folder / name, LIMIT_MB)
        self._confirmed, self._locks = len(self.rows), ExitStack()
        self._spare = None if self.info.kind == "simulated" else Spare.of(self.info)
        if self._spare:
            if (trial := self.task.upcoming()) is not None:
                self.task.scene(trial)  # reads the stimuli now, so that no trial needs the folder
            self._lock(self._spare)
        self._keeper = Keeper(folder, content, self._spare)
        if (spare := self._keeper.spare) and spare.faults:
            why = next(iter(spare.faults.values())).strerror
            say(f"Note: no spare copy can be kept in {spare.folder} ({why}).")

    def _clean_log(self) -> bytes:
        """Leave the log as the session would have written it, ready for more rows."""
        path = self.folder / log.LOG
        for sign in (self.folder / ".~lock.trials.csv#", self.folder / "~$trials.csv"):
            if sign.exists():
                raise InputError(
                    f"{path} is open in a spreadsheet. Close it there without saving, and start "
                    f"again. If no program has it open, delete {sign}."
                )
        clean = log.as_bytes(self.task, self.rows)
        path.open("ab").close()  # fails on Windows while a spreadsheet holds the file
        found = path.read_bytes()
        if found != clean:  # a torn row, a stale version, or another program's way of saving it
            if not clean.startswith(log.whole_rows(found, self.task)):
                write_atomically(beside(path, "before-resume"), found)
            write_atomically(path, clean)
        return clean

    def _lock(self, spare: Spare) -> None:
        try:
            spare.lock.parent.mkdir(parents=True, exist_ok=True)
            self._locks.enter_context(FileLock(spare.lock, timeout=0.5))
        except Timeout:
            raise InputError(
                f"{self.folder}: another program is running this session now. Close that first."
            ) from None
        except OSError:
            pass  # then the copy cannot be written either, which is said

    def log(self, trial: Trial, response: Row) -> None:
        """Returns once the trial is on the disk itself: in the folder, or else in the spare."""
        row = log.make_row(self.info, self.task, len(self.rows) + 1, trial, response)
        line = csv_bytes([row.values()])
        self.rows.append(row)
        saved = self._keeper.append(line)
        self.task.advance(row)
        if not saved:
            # If closing does not bear this out, its error takes the place of this one.
            raise InputError(
                f"{self.folder}: the disk is full or failing, so the session stops. Its "
                f"{len(self.rows)} trials are saved. {MEND}"
            )
        self._confirmed = len(self.rows)

    def add_personal(self, content: bytes) -> None:
        self._keeper.put(PERSONAL, content)

    def add_display(self, measured: dict[str, Any]) -> None:
        self.info.displays.append(measured)
        self._keeper.put(INFO, self.info.as_bytes())

    def note_stop(self, reason: str) -> None:
        stop = Interruption(after_trial=len(self.rows), reason=reason, stopped=now())
        self.info.interruptions.append(stop)
        self._keeper.put(INFO, self.info.as_bytes())

    def note_resume(self) -> None:
        stops = self.info.interruptions
        if not stops or stops[-1].resumed:
            reason = "ended without notice: a kill, a crash, a power cut or a full disk"
            stops.append(Interruption(after_trial=len(self.rows), reason=reason, stopped=None))
        stops[-1].resumed = now()
        if software() != self.info.software:
            stops[-1].software = software()
        self._keeper.put(INFO, self.info.as_bytes())

    def finish(self) -> None:
        self.info.ended = now()
        self._keeper.put(INFO, self.info.as_bytes())

    def close(self) -> None:
        """Returns only if every answer has been read back from the session's folder."""
        try:
            with self._locks:
                self._keeper.close(log.as_bytes(self.task, self.rows))
        except KeyboardInterrupt:
            raise Unsaved(
                f"{self.folder}: stopped before it was read back. Run the same command."
            ) from None
        faults, repaired = self._keeper.home.faults, self._keeper.home.repaired
        if not faults and repaired and self.rows:
            say(
                f"Note: in {self.folder}, amodal had to write {', '.join(sorted(repaired))} anew "
                "during the session. A copy that was made or moved meanwhile lacks trials."
            )
        if not faults or not self.rows:
            if self._spare:
                self._spare.remove()
        elif list(faults) == [INFO] and self._count(self.folder) == len(self.rows):
            say(
                f"Note: {self.folder / INFO} could not be brought up to date "
                f"({faults[INFO].strerror}). This participant's next run will do that."
            )
        else:
            raise Unsaved(self._where_they_are())

    def _where_they_are(self) -> str:
        home, spare = self._keeper.home, self._keeper.spare
        name, error = next(iter(home.faults.items()))
        if spare and not spare.faults:
            return (
                f"{self.folder / name}: could not be written ({error.strerror}). All "
                f"{len(self.rows)} trials are safe in {spare.folder}. {MEND} It puts them back."
            )
        place = max((mirror.folder for mirror in (home, spare) if mirror), key=self._count)
        safe = min(self._count(place), self._confirmed)
        if safe == len(self.rows):
            return (
                f"{self.folder / name}: could not be written ({error.strerror}). The answers are "
                f"in {place / log.LOG}. {MEND}"
            )
        earlier = f"The {safe} before it are safe in {place}. " if safe else ""
        rest = log.as_bytes(self.task, self.rows[safe:]).decode() if spare else ""
        return (
            f"{self.folder / log.LOG}: trial {safe + 1} could not be saved ({error.strerror}). "
            f"{earlier}{MEND}" + (rest and f" These answers may be nowhere else:\n{rest}")
        )

    def _count(self, folder: Path) -> int:
        """How many of the answers can be read from a folder."""
        with suppress(InputError, OSError):
            found = Session(folder)
            if found.info.id == self.info.id and log.begins(self.rows, found.rows):
                return len(found.rows)
        return 0
