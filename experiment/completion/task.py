"""The completion task's trials and columns."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from amodal.conditions.completion.condition import FACTORS
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import Design, design
from amodal.conditions.completion.plan import describe, plan_trials, seats
from amodal.experiment.completion.files import catalogue, read_stimuli, stored_files
from amodal.experiment.completion.outline import outline
from amodal.experiment.completion.responses.adjust import Adjust
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.info import IMPORTED
from amodal.experiment.task import Materials, Outline, Row, Task, fingerprint_of
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.scene import Scene

_SETTING = ("start_deg", "response_deg", "truth_deg", "error_deg", "shape_unit_deg", "error")


class CompletionTask(Task):
    FILES: ClassVar = ("stimuli.csv", "training.csv")

    @staticmethod
    def materials(config: CompletionConfig) -> Materials:
        return _materials(config, design(config))

    @staticmethod
    def seats(config: CompletionConfig) -> tuple[int, ...]:
        return seats(config)

    @staticmethod
    def plan(config: CompletionConfig, rng: np.random.Generator, *seat: int) -> dict[str, Any]:
        study, trials = design(config), plan_trials(config, rng, *seat)
        stimuli = {item.name: item.stimulus for item in study.practice + study.items}
        method_of(config).plan(trials, stimuli, rng)
        plan: dict[str, Any] = {"reach_deg": study.reach_deg(config), "trials": trials}
        if study.factors:
            plan["factors"] = study.factors
        if config.procedure.between:
            plan["stimuli"] = _all_stimuli(study)
        return plan

    @staticmethod
    def outline(config: CompletionConfig) -> Outline:
        return outline(config)

    def __init__(self, config: CompletionConfig, plan: dict[str, Any], folder: Path) -> None:
        super().__init__(config, plan, folder)
        self.method, self._plan = method_of(config), plan
        self.trials: list[Row] = plan["trials"]
        self.reach_deg = tuple(plan["reach_deg"])
        planned = {key for row in plan.get("stimuli", []) + self.trials for key in row}
        timed: dict[str, type] = {}
        if any(duration for c in config.conditions for duration in c.duration_s):
            timed["shown_s"] = float
        if config.response.method == "choice":
            timed["flashed_s"] = float
            planned.discard("repeat")
        if config.response.confidence:
            timed |= {"confidence": int, "confidence_rt_s": float}
        timed |= {"dropped_frames": int, "paused_s": float}
        further = [key for key in ("item", "repeat", "disc_offset_deg") if key in planned]
        columns = (
            *("block", "practice", "shape_class", "gap_percent", *plan.get("factors", ())),
            *(
                "stimulus",
                "shape",
                *further,
                *_SETTING,
                "rt_s",
                "range_deg",
                *self.method.OWN,
                *timed,
            ),
        )
        self.columns = tuple(name for name in columns if name not in self.method.LACKS)
        self.responses = {**self.method.GIVEN, "rt_s": float, **timed}
        if IMPORTED in plan:
            self.responses = dict.fromkeys(plan[IMPORTED]["given"], float)
            known = {*planned, *self.responses, "error_deg", "error"}
            self.columns = tuple(name for name in self.columns if name in known)
        self._absent = dict.fromkeys(further)
        self._practice = sum(trial["practice"] for trial in self.trials)
        self._answered = self._in_block = 0
        self._earlier: dict[str, list[Row]] = defaultdict(list)  # by stimulus

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        return read_stimuli(self.folder, [*self.trials, *catalogue(self._plan)])

    @property
    def fingerprint(self) -> str:
        if IMPORTED in self._plan:  # each participant may have had stimuli of their own
            return imported_code(self.config.name, self._plan.get("factors", ()))
        return _fingerprint(self.config, catalogue(self._plan), self.stimuli)

    @property
    def progress(self) -> tuple[int, int]:
        return max(self._answered - self._practice, 0), len(self.trials) - self._practice

    def upcoming(self) -> CompletionTrial | None:
        if self._answered == len(self.trials):
            return None
        due = self._in_block % self.config.procedure.break_every == 0
        rest, row = due and self._answered > self._practice, self.trials[self._answered]
        adapted = self.method.adapted(row, self._earlier[row["stimulus"]], self.config)
        columns = self._absent | row | adapted
        return CompletionTrial(
            columns, rest, self.config, lambda: self.stimuli, self._answered, self.reach_deg
        )

    def derived(self, trial: CompletionTrial, response: Row) -> Row:
        return self.method.derived(trial, response)

    def advance(self, row: Row) -> None:
        self._answered += 1
        self._earlier[row["stimulus"]].append(row)
        following = self.trials[self._answered : self._answered + 1]
        same_block = following and following[0]["block"] == row["block"]
        self._in_block = self._in_block + 1 if same_block else 0

    def scene(self, trial: CompletionTrial) -> Scene:
        return (*trial.contour, *self.method(trial, self.config.px_per_deg).marks)

    def kind(self, trial: CompletionTrial) -> str:
        named = (
            f"{key}={trial.columns[key]}"
            for key in self._plan.get("factors", ())
            if trial.columns[key] is not None
        )
        return " ".join(named)


def imported_code(name: str, factors: Sequence[str]) -> str:
    return fingerprint_of(IMPORTED, name, sorted(factors))


def _all_stimuli(study: Design) -> list[Row]:
    return [{"practice": 0} | describe(item, study) for item in study.items]


@lru_cache(maxsize=1)
def _materials(config: CompletionConfig, study: Design) -> Materials:
    rows = catalogue({"trials": _all_stimuli(study)})
    stimuli = {item.name: item.stimulus for item in study.items}
    return Materials(_fingerprint(config, rows, stimuli), stored_files(study))


def _fingerprint(config: CompletionConfig, rows: list[Row], stimuli: dict[str, Stimulus]) -> str:
    """Each stimulus's scene with a probe at the end of its range, and what it is scored by."""
    seen, look, response = [], config.stimulus, config.response
    for row in rows:
        trial = CompletionTrial(
            row | {"start_deg": row["range_deg"]}, False, config, lambda: stimuli
        )
        scene = (*trial.contour, Adjust(trial, config.px_per_deg).dot(row["range_deg"]))
        levels = [f"{key}={row[key]}" for key in FACTORS if key in row]
        masked = [look.mask_s] * bool(row.get("mask"))
        seen.append((scene, row["shape_class"], trial.stimulus.hidden, *levels, *masked))
    own: dict[str, list[Any]] = {
        "adjust": [],
        "tangent": ["tangent", look.tangent_arcmin, look.line_arcmin],
        "choice": ["choice", response.flash_s, response.flash_after_s],
        "draw": ["draw"],
    }
    further = [
        *own[response.method],
        *config.procedure.between,
        *filter(None, [look.fixation_arcmin]),
    ]
    return fingerprint_of(config.display.background, seen, *further)
