"""What a task provides, so that one loop and one record serve them all."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass
from pathlib import Path
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

from amodal import tasks
from amodal.stimuli.scene import Scene

Row = dict[str, Any]


@dataclass(frozen=True)
class Materials:
    """What all sessions of a study share."""

    fingerprint: str  # from `fingerprint_of` all that a participant sees, and nothing else
    files: Mapping[str, bytes]  # stored in each session's folder


@dataclass(frozen=True)
class Outline:
    """A study as `amodal check` prints it."""

    conditions: pd.DataFrame
    trials: int
    practice_trials: int
    trial_s: float  # a typical trial's length
    lines: list[str]


class Trial(Protocol):
    @property
    def columns(self) -> Row:
        """What is known before the answer, `block` and `practice` included."""

    @property
    def rest_before(self) -> bool: ...


class Task(ABC):
    """A session's state. It follows from the stored plan and the rows given to `advance`."""

    FILES: ClassVar[tuple[str, ...]] = ()  # the names of those in `materials`

    columns: tuple[str, ...]  # of trials.csv, after participant, session and trial
    responses: Mapping[str, type]  # the columns that an observer gives, as int, float or str
    reach_deg: tuple[float, float]  # how far from the screen's centre anything is drawn, in x and y

    @staticmethod
    @abstractmethod
    def materials(config: Any) -> Materials: ...

    @staticmethod
    @abstractmethod
    def plan(config: Any, rng: np.random.Generator) -> dict[str, Any]:
        """One participant's plan, as JSON data. A task with `seats` is given theirs as well."""

    @staticmethod
    def seats(config: Any) -> tuple[int, ...]:
        """The number of groups, and of any further choices, to spread participants evenly over."""
        return ()

    @staticmethod
    @abstractmethod
    def outline(config: Any) -> Outline: ...

    def __init__(self, config: Any, plan: dict[str, Any], folder: Path) -> None:
        self.config, self.folder = config, folder

    @property
    def fingerprint(self) -> str:
        """As in `materials`, but from what the session has stored."""
        return self.materials(self.config).fingerprint

    @property
    @abstractmethod
    def progress(self) -> tuple[int, int]:
        """Trials done and trials in all, without practice."""

    @abstractmethod
    def upcoming(self) -> Trial | None:
        """The next unanswered trial. Asking again gives the same one."""

    @abstractmethod
    def advance(self, row: Row) -> None:
        """Take in the logged row of the upcoming trial."""

    @abstractmethod
    def scene(self, trial: Any) -> Scene:
        """What `amodal check --pictures` draws of a trial."""

    def kind(self, trial: Any) -> str:
        """`amodal check --pictures` draws at least one trial of each kind."""
        return ""

    def derived(self, trial: Any, response: Row) -> Row:
        """The columns that follow from an answer. Raises ValueError if it cannot be one."""
        return {}

    def remarks(self) -> list[str]:
        """What the operator should know of the trials so far."""
        return []


def task_class(name: str) -> type[Task]:
    task: type[Task] = tasks.find(name).load("trials")
    return task


def fingerprint_of(*seen: Any) -> str:
    """A short code for any mixture of scenes, other dataclasses, arrays, numbers and text."""
    digest = hashlib.sha256()
    for part in seen:
        if isinstance(part, np.ndarray):
            # In hundredths of a degree, since the last digits may differ by system. The odd shift
            # keeps round numbers away from the steps.
            digest.update(np.rint(part * 100 + 0.123457).astype("<i4").tobytes())
        elif is_dataclass(part):
            digest.update(fingerprint_of(*(getattr(part, f.name) for f in fields(part))).encode())
        elif isinstance(part, tuple | list):
            digest.update(fingerprint_of(*part).encode())
        else:
            digest.update(repr(part if isinstance(part, str) else round(float(part), 6)).encode())
    return digest.hexdigest()[:16]
