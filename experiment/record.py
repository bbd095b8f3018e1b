"""A session's folder: `Session` reads one, and `Record` adds to one."""

import os
import time
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd
from pydantic import ValidationError

from amodal import tasks
from amodal.common.errors import InputError
from amodal.common.files import write_atomically
from amodal.common.tables import csv_bytes
from amodal.conditions.loading import stored_config
from amodal.conditions.schema import StudyConfig
from amodal.experiment import log
from amodal.experiment.info import Info, Interruption, Newer, damaged, newer, now, software
from amodal.experiment.task import Row, Task, Trial, task_class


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
    def _replayed(self) -> tuple[Task, list[Row]]:
        config = self.config
        try:
            task = task_class(config.task)(config, self.info.plan, self.folder)
            return task, log.replay(self.folder / "trials.csv", self.info, task)
        except (KeyError, TypeError) as error:
            raise damaged(self.folder, error) from None

    @property
    def task(self) -> Task:
        """The task, as far as the logged trials take it."""
        return self._replayed[0]

    @property
    def rows(self) -> list[Row]:
        return self._replayed[1]

    def trials(self) -> pd.DataFrame:
        """The answered trials in order, practice included."""
        return pd.DataFrame(self.rows, columns=log.columns(self.task)[:-1])


def find_sessions(data: Path) -> list[Path]:
    """The session folders in or below a folder. One that has lost its session.json counts too."""
    if not data.is_dir():
        raise InputError(f"{data}: there is no such folder. Name the folder that holds sub-*.")
    found = []
    for folder, folders, files in os.walk(data):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        if "session.json" in files or {"trials.csv", "stimuli.csv"} <= set(files):
            found.append(Path(folder))
    return found


class Record(Session):
    """A session that this process has the right to write. `folders.claim` gives one."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        path = folder / "trials.csv"
        for sign in (folder / ".~lock.trials.csv#", folder / "~$trials.csv"):
            if sign.exists():
                raise InputError(
                    f"{path} is open in a spreadsheet. Close it there without saving, and start "
                    f"again. If no program has it open, delete {sign}."
                )
        path.open("ab").close()  # fails on Windows while a spreadsheet holds the file
        found = path.read_bytes()
        clean = csv_bytes([log.columns(self.task), *(row.values() for row in self.rows)])
        if found != clean:  # a torn row, or another program's way of saving it
            if not clean.startswith(log.whole_rows(found, self.task)):
                write_atomically(folder / f"trials-before-resume-{time.time_ns()}.csv", found)
            write_atomically(path, clean)
        self._file = path.open("ab", buffering=0)

    def log(self, trial: Trial, response: Row) -> None:
        """Returns once the trial is on the disk itself."""
        row = log.make_row(self.info, self.task, len(self.rows) + 1, trial, response)
        line = csv_bytes([row.values()])
        try:
            while line:
                line = line[self._file.write(line) :]
            # A simulated trial can be had again, so those wait for one sync at the end.
            if self.info.kind != "simulated":
                os.fsync(self._file.fileno())
        except OSError as error:
            raise InputError(
                f"{self._file.name}: trial {row['trial']} could not be saved ({error.strerror}). "
                "All earlier trials are safe. Free some disk space or reconnect the drive, "
                "then run the same command to go on."
            ) from None
        self.rows.append(row)
        self.task.advance(row)

    def add_display(self, measured: dict[str, Any]) -> None:
        self.info.displays.append(measured)
        self.info.write(self.folder)

    def note_stop(self, reason: str) -> None:
        stop = Interruption(after_trial=len(self.rows), reason=reason, stopped=now())
        self.info.interruptions.append(stop)
        self.info.write(self.folder)

    def note_resume(self) -> None:
        stops = self.info.interruptions
        if not stops or stops[-1].resumed:
            reason = "ended without notice: a kill, a crash, a power cut or a full disk"
            stops.append(Interruption(after_trial=len(self.rows), reason=reason, stopped=None))
        stops[-1].resumed = now()
        if software() != self.info.software:
            stops[-1].software = software()
        self.info.write(self.folder)

    def finish(self) -> None:
        os.fsync(self._file.fileno())
        self.info.ended = now()
        self.info.write(self.folder)

    def close(self) -> None:
        self._file.close()
