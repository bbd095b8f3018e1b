"""Choosing among the versions of trials.csv that sync clients leave side by side."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from amodal.common.errors import InputError
from amodal.experiment import log
from amodal.experiment.info import Info
from amodal.experiment.task import Row, Task

# Like "trials (conflicted copy).csv", "trials-LAPTOP.csv" and "Copy of trials.csv".
_VERSION = re.compile(r"(?![.~]).*trials.*\.csv.*", re.IGNORECASE)
_SET_ASIDE = re.compile(r"trials-(before-resume|replaced)-\d+\.csv")  # by amodal itself


@dataclass(frozen=True)
class Version:
    path: Path
    task: Task  # as far as the rows take it
    rows: list[Row]


def is_version(name: str) -> bool:
    return bool(_VERSION.fullmatch(name)) and not _SET_ASIDE.fullmatch(name)


def fullest(folder: Path, info: Info, new_task: Callable[[], Task]) -> tuple[Version, list[str]]:
    """The version that holds all the others' answers, and what should be said of the choice."""
    own = folder / log.LOG
    others = sorted(p for p in folder.iterdir() if is_version(p.name) and p.name != log.LOG)
    versions, faults = [], {}
    for path in [own, *others]:
        task = new_task()
        try:
            versions.append(Version(path, task, log.replay(path, info, task)))
        except InputError as error:
            faults[path] = error
    if own in faults and (not versions or (own.exists() and _lines(own) > 1)):
        raise faults[own]
    best = max(versions, key=lambda version: len(version.rows))
    for other in versions:
        if not log.begins(best.rows, other.rows):
            raise InputError(
                f"{folder}: {best.path.name} and {other.path.name} are versions of one log, but "
                "their answers differ. Move the one that is not to count out of the folder."
            )
    remarks = [
        f"{path.name} is longer than {best.path.name}, but is not a readable log of this session"
        for path in faults
        if path.is_file() and _lines(path) > _lines(best.path)
    ]
    if best.path != own:
        remarks.append(f"the trials are read from {best.path.name}, which has more than {own.name}")
    return best, remarks


def _lines(path: Path) -> int:
    with path.open("rb") as file:
        return sum(1 for _ in file)
