"""The matching task's trials and columns."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from amodal.conditions.matching.config import SPACING, MatchingConfig
from amodal.experiment.info import IMPORTED
from amodal.experiment.matching.archive import ARCHIVE, TARGETS, TESTS, Archive
from amodal.experiment.task import Materials, Outline, Row, Task, fingerprint_of
from amodal.stimuli.scene import Picture, Scene

ANSWER_S = 2.0  # a typical response time
_PLANNED = ("block", "practice", "occluded", "duration_s", "stimulus", "distractor")
_OWN = ("category", "object", "other_object", "match_right")
_RESPONSES = {
    "chose_right": int,
    "rt_s": float,
    "shown_s": float,
    "dropped_frames": int,
    "paused_s": float,
}


@dataclass(frozen=True)
class MatchingTrial:
    columns: Row
    rest_before: bool
    task: "MatchingTask"

    @property
    def scene(self) -> Scene:
        """The target above, and the two test objects below it."""
        own, side = self.columns, self.task.config.stimulus.size_deg
        half, toward = side * SPACING / 2, 1 if own.get("match_right") else -1
        places = {
            TARGETS[own["occluded"]]: (0, half),
            TESTS[0]: (toward * half, -half),
            TESTS[1]: (-toward * half, -half),
        }
        return tuple(
            Picture(self.task.archive.picture(own["stimulus"], part), centre, side)
            for part, centre in places.items()
        )


class MatchingTask(Task):
    """Making stimuli needs libraries that a resume or an analysis does not, so it imports late."""

    FILES: ClassVar = (ARCHIVE,)

    @staticmethod
    def materials(config: MatchingConfig) -> Materials:
        return _materials(config)

    @staticmethod
    def seats(config: MatchingConfig) -> tuple[int, ...]:
        return (len(config.groups.levels),)

    @staticmethod
    def plan(config: MatchingConfig, rng: np.random.Generator, group: int = 0) -> dict[str, Any]:
        from amodal.conditions.matching.design import design, plan_trials

        return {
            "group": config.groups.levels[group],
            "stimuli": [item.row() for item in design(config)],
            "trials": plan_trials(config, rng),
        }

    @staticmethod
    def outline(config: MatchingConfig) -> Outline:
        table = pd.DataFrame(
            {
                "distractor": c.distractor,
                "trials": c.trials,
                "objects": Path(c.objects).name,
                "categories": ", ".join(c.chosen),
            }
            for c in config.conditions
        )
        groups = [group_name(**levels) for levels in config.groups.levels]
        lines = [f"Participants are spread evenly over these groups: {'; '.join(groups)}."]
        procedure = config.procedure
        trials, trial_s = table["trials"].sum(), procedure.blank_s + ANSWER_S
        return Outline(table, trials, procedure.practice_trials, trial_s, lines)

    def __init__(self, config: MatchingConfig, plan: dict[str, Any], folder: Path) -> None:
        super().__init__(config, plan, folder)
        self._plan, self.reach_deg = plan, config.reach_deg
        about = {row["stimulus"]: row for row in plan.get("stimuli", ())}
        self.trials: list[Row] = [
            plan.get("group", {}) | about.get(row["stimulus"], {}) | row for row in plan["trials"]
        ]
        self.columns = (*_PLANNED, *_OWN, "chose_right", "correct", *list(_RESPONSES)[1:])
        self.responses = _RESPONSES
        if IMPORTED in plan:  # its times are in the plan, where some may be missing
            self.columns, self.responses = (*_PLANNED, "correct", "rt_s"), {"correct": int}
        self._practice = sum(trial["practice"] for trial in self.trials)
        self._answered = 0

    @cached_property
    def archive(self) -> Archive:
        return Archive(self.folder / ARCHIVE)

    @property
    def fingerprint(self) -> str:
        if IMPORTED in self._plan:
            return imported_code(self.config.name, self._plan[IMPORTED]["stimuli"])
        return _fingerprint(self.config, self._plan["stimuli"])

    @property
    def progress(self) -> tuple[int, int]:
        return max(self._answered - self._practice, 0), len(self.trials) - self._practice

    def upcoming(self) -> MatchingTrial | None:
        if self._answered == len(self.trials):
            return None
        row, before = self.trials[self._answered], self.trials[max(self._answered - 1, 0)]
        return MatchingTrial(row, 0 < before["block"] < row["block"], self)

    def derived(self, trial: MatchingTrial, response: Row) -> Row:
        name = "correct" if IMPORTED in self._plan else "chose_right"
        if response[name] not in (0, 1):
            raise ValueError(f"{name} is neither 0 nor 1")
        if name == "correct":
            return {}
        return {"correct": int(response[name] == trial.columns["match_right"])}

    def advance(self, row: Row) -> None:
        self._answered += 1

    def scene(self, trial: MatchingTrial) -> Scene:
        return trial.scene

    def kind(self, trial: MatchingTrial) -> str:
        return str(trial.columns["distractor"])


def group_name(occluded: int, duration_s: float | str) -> str:
    return f"{TARGETS[occluded]}, {duration_name(duration_s)}"


def duration_name(duration_s: float | str) -> str:
    return duration_s if isinstance(duration_s, str) else f"{duration_s:g} s"


def imported_code(name: str, stimuli: str) -> str:
    """From the study's name, and the checksum of its pictures and meshes."""
    return fingerprint_of(IMPORTED, name, stimuli)


@lru_cache(maxsize=1)
def _materials(config: MatchingConfig) -> Materials:
    from amodal.conditions.matching.design import design
    from amodal.experiment.matching.studio import archive_of

    fingerprint = _fingerprint(config, [item.row() for item in design(config)])
    return Materials(fingerprint, {ARCHIVE: archive_of(config)})


def _fingerprint(config: MatchingConfig, stimuli: list[Row]) -> str:
    """From what the pictures follow from, since shading may differ by a grey between computers."""
    seen = [
        [value for key, value in row.items() if key not in _OWN]
        for row in stimuli
        if not row["practice"]
    ]
    look, groups = config.stimulus, [[*levels.values()] for levels in config.groups.levels]
    return fingerprint_of(config.display.background, look.size_deg, look.pixels, groups, seen)
