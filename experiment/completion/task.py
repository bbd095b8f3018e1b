"""The completion task's trials and columns."""

import hashlib
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import plan_trials
from amodal.experiment.completion.files import read_stimuli, stored_files
from amodal.experiment.tasks import Materials, Outline, Row
from amodal.stimuli.gaps import Stimulus

TYPICAL_RESPONSE_S = 5.5  # the thesis's 600 trials took about an hour


@dataclass(frozen=True, eq=False)
class CompletionTrial:
    columns: Row
    rest_before: bool
    task: "CompletionTask"

    @property
    def stimulus(self) -> Stimulus:
        """In degrees from the screen's centre."""
        return self.task.stimuli[self.columns["stimulus"]]

    @property
    def start_deg(self) -> float:
        return float(self.columns["start_deg"])

    @property
    def range_deg(self) -> float:
        """The probe moves between minus and plus this offset."""
        return float(self.columns["range_deg"])


class CompletionTask:
    VIEW: ClassVar = "amodal.experiment.completion.view"
    columns: ClassVar = (
        *("block", "practice", "shape_class", "gap_percent", "stimulus", "shape"),
        *("start_deg", "response_deg", "truth_deg", "error_deg", "shape_unit_deg", "error", "rt_s"),
        *("range_deg", "adjustments", "at_limit", "dropped_frames", "paused_s"),
    )
    responses: ClassVar = {
        "response_deg": float,
        "rt_s": float,
        "adjustments": int,
        "at_limit": int,
        "dropped_frames": int,
        "paused_s": float,
    }

    @staticmethod
    def materials(config: CompletionConfig) -> Materials:
        study = design(config)
        look = config.stimulus.model_dump_json() + str(config.display.background)
        digest = hashlib.sha256(look.encode())
        for item in study.items:
            digest.update(f"{item.condition.label} {item.stimulus.n_hidden}".encode())
            # Coarsely rounded, so that the last digits, which may differ by system, don't count.
            digest.update(np.rint(item.stimulus.points * 100 + 0.123457).astype("<i4").tobytes())
        return Materials(digest.hexdigest()[:16], stored_files(study))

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
        trial_s = TYPICAL_RESPONSE_S + config.procedure.blank_s
        return Outline(table, len(study.items), len(study.practice), trial_s, lines)

    def __init__(self, config: CompletionConfig, plan: dict[str, Any], folder: Path) -> None:
        self.config, self.folder = config, folder
        self.trials: list[Row] = plan["trials"]
        self.reach_deg: tuple[float, float] = tuple(plan["reach_deg"])
        self._practice = sum(trial["practice"] for trial in self.trials)
        self._answered = self._in_block = 0

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        return read_stimuli(self.folder, self.trials)

    @property
    def progress(self) -> tuple[int, int]:
        return max(self._answered - self._practice, 0), len(self.trials) - self._practice

    def upcoming(self) -> CompletionTrial | None:
        if self._answered == len(self.trials):
            return None
        due = self._in_block % self.config.procedure.break_every == 0
        rest = due and self._answered > self._practice
        return CompletionTrial(self.trials[self._answered], rest, self)

    def derived(self, trial: CompletionTrial, response: Row) -> Row:
        error_deg = response["response_deg"] - trial.columns["truth_deg"]
        return {"error_deg": error_deg, "error": error_deg / trial.columns["shape_unit_deg"]}

    def advance(self, row: Row) -> None:
        self._answered += 1
        following = self.trials[self._answered : self._answered + 1]
        same_block = following and following[0]["block"] == row["block"]
        self._in_block = self._in_block + 1 if same_block else 0

    def remarks(self) -> list[str]:
        return []  # a dropped frame does no harm to a still picture

    def save_picture(self, trial: CompletionTrial, path: Path) -> None:
        from amodal.experiment.completion.picture import save_picture

        save_picture(self.config, trial, path)
