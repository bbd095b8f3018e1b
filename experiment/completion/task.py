"""The completion task's trials and columns."""

from collections import Counter
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import plan_trials
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.files import read_stimuli, stored_files
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Materials, Outline, Row, Task, fingerprint_of
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.scene import Scene

TYPICAL_RESPONSE_S = 5.5  # the thesis's 600 trials took about an hour
TELLING_RANGE_BELOW = 10  # trials; see docs/validation.md


class CompletionTask(Task):
    FILES: ClassVar = ("stimuli.csv", "training.csv")

    @staticmethod
    def materials(config: CompletionConfig) -> Materials:
        study = design(config)
        trials = plan_trials(config, seeded("any order"))
        stimuli = {item.name: item.stimulus for item in study.items}
        return Materials(_fingerprint(config, trials, stimuli), stored_files(study))

    @staticmethod
    def plan(config: CompletionConfig, rng: np.random.Generator) -> dict[str, Any]:
        reach_deg = design(config).reach_deg(config.stimulus)
        return {"reach_deg": reach_deg, "trials": plan_trials(config, rng)}

    @staticmethod
    def outline(config: CompletionConfig) -> Outline:
        study, look = design(config), config.stimulus
        sample = {item.condition: item for item in study.items}
        shapes = Counter(c for c, _ in {(item.condition, item.shape) for item in study.items})
        table = pd.DataFrame(
            {
                "shape_class": c.label,
                "gap_percent": c.gap_percent,
                "hidden_dots": sample[c].stimulus.n_hidden,
                "trials": c.trials,
                "shapes": shapes[c],
                "probe_range_deg": f"±{sample[c].range_deg:.2f}",
            }
            for c in config.conditions
        )
        px = config.px_per_deg / 60
        training = ", ".join(f"{len(own)} {label}" for label, own in study.training.items())
        lines = [
            f"{look.dots} dots of {look.dot_arcmin:g} arcmin ({look.dot_arcmin * px:.2f} px); "
            f"the probe is {look.probe_arcmin:g} arcmin ({look.probe_arcmin * px:.2f} px).",
            f"Shapes kept back for training the models: {training}.",
        ]
        if min(c.trials for c in config.conditions) < TELLING_RANGE_BELOW:
            lines.append(
                f"In a condition of under {TELLING_RANGE_BELOW} trials, the ends of the probe's "
                "range hint at how far out the contours pass."
            )
        trial_s = TYPICAL_RESPONSE_S + config.procedure.blank_s
        return Outline(table, len(study.items), len(study.practice), trial_s, lines)

    def __init__(self, config: CompletionConfig, plan: dict[str, Any], folder: Path) -> None:
        super().__init__(config, plan, folder)
        own = method_of(config).COLUMNS
        self.columns = (
            *("block", "practice", "shape_class", "gap_percent", "stimulus", "shape", "start_deg"),
            *("response_deg", "truth_deg", "error_deg", "shape_unit_deg", "error", "rt_s"),
            *("range_deg", *own, "dropped_frames", "paused_s"),
        )
        timing = {"rt_s": float, "dropped_frames": int, "paused_s": float}
        self.responses = {"response_deg": float, **own, **timing}
        self.trials: list[Row] = plan["trials"]
        self.reach_deg = tuple(plan["reach_deg"])
        self._practice = sum(trial["practice"] for trial in self.trials)
        self._answered = self._in_block = 0

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        return read_stimuli(self.folder, self.trials)

    @property
    def fingerprint(self) -> str:
        return _fingerprint(self.config, self.trials, self.stimuli)

    @property
    def progress(self) -> tuple[int, int]:
        return max(self._answered - self._practice, 0), len(self.trials) - self._practice

    def upcoming(self) -> CompletionTrial | None:
        if self._answered == len(self.trials):
            return None
        due = self._in_block % self.config.procedure.break_every == 0
        rest = due and self._answered > self._practice
        return CompletionTrial(self.trials[self._answered], rest, self.config, lambda: self.stimuli)

    def derived(self, trial: CompletionTrial, response: Row) -> Row:
        error_deg = response["response_deg"] - trial.columns["truth_deg"]
        return {"error_deg": error_deg, "error": error_deg / trial.columns["shape_unit_deg"]}

    def advance(self, row: Row) -> None:
        self._answered += 1
        following = self.trials[self._answered : self._answered + 1]
        same_block = following and following[0]["block"] == row["block"]
        self._in_block = self._in_block + 1 if same_block else 0

    def scene(self, trial: CompletionTrial) -> Scene:
        return _scene(trial)


def _scene(trial: CompletionTrial) -> Scene:
    return method_of(trial.config)(trial, trial.config.px_per_deg).scene


def _fingerprint(config: CompletionConfig, trials: list[Row], stimuli: dict[str, Stimulus]) -> str:
    """Each stimulus's scene with the probe at the end of its range, and what it is scored by."""
    seen = []
    for row in sorted(trials, key=lambda row: row["stimulus"]):
        if not row["practice"]:
            columns = row | {"start_deg": row["range_deg"]}
            trial = CompletionTrial(columns, False, config, lambda: stimuli)
            seen.append((_scene(trial), row["shape_class"], trial.stimulus.hidden))
    return fingerprint_of(config.display.background, seen)
