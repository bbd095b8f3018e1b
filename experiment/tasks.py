"""What a task provides, so that one loop and one record serve them all."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, ClassVar, Protocol

import numpy as np
import pandas as pd

Row = dict[str, Any]

TASKS = {
    "completion": "amodal.experiment.completion.task:CompletionTask",
    "motion": "amodal.experiment.motion.task:MotionTask",
}


@dataclass(frozen=True)
class Materials:
    """What all sessions of a study share."""

    fingerprint: str  # changes with anything that a participant would see differently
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


class Task(Protocol):
    """A session's state. It follows from the stored plan and the rows given to `advance`."""

    VIEW: ClassVar[str]  # the module whose `View(screen, config)` shows this task's trials

    @staticmethod
    def materials(config: Any) -> Materials: ...

    @staticmethod
    def plan(config: Any, rng: np.random.Generator) -> dict[str, Any]:
        """One participant's plan, as JSON data."""

    @staticmethod
    def outline(config: Any) -> Outline: ...

    def __init__(self, config: Any, plan: dict[str, Any], folder: Path) -> None: ...

    @property
    def columns(self) -> tuple[str, ...]:
        """Those of trials.csv, after participant, session and trial."""

    @property
    def responses(self) -> Mapping[str, type]:
        """The columns that an observer gives, each with its type: int or float."""

    @property
    def reach_deg(self) -> tuple[float, float]:
        """How far from the screen's centre anything is drawn, in x and y."""

    @property
    def progress(self) -> tuple[int, int]:
        """Trials done and trials in all, without practice."""

    def upcoming(self) -> Trial | None:
        """The next unanswered trial. Asking again gives the same one."""

    def derived(self, trial: Any, response: Row) -> Row:
        """The columns that follow from an answer."""

    def advance(self, row: Row) -> None:
        """Take in the logged row of the upcoming trial."""

    def remarks(self) -> list[str]:
        """What the operator should know of the trials so far."""

    def save_picture(self, trial: Any, path: Path) -> None:
        """Draw a trial to a PNG file, without a window."""


def task_class(name: str) -> type[Task]:
    task: type[Task] = resolve_name(TASKS[name])
    return task
