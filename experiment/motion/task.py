"""The motion task's trials: interleaved staircases, and repeats after dropped frames."""

import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amodal.conditions.motion.config import MotionConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.motion.judgements import judgement_of
from amodal.experiment.staircase import Staircase
from amodal.experiment.task import Materials, Outline, Row, Task, fingerprint_of
from amodal.stimuli.scene import Scene

TYPICAL_RESPONSE_S = 0.7
REPEAT_AFTER = 5  # trials, so that the same picture is not seen twice running
_RESPONSES = {"rt_s": float, "early_presses": int, "tone": int, "dropped_frames": int}


@dataclass(frozen=True, eq=False)
class MotionTrial:
    columns: Row
    rest_before: bool
    level: float  # practice stays at the staircase's start


class MotionTask(Task):
    @staticmethod
    def materials(config: MotionConfig) -> Materials:
        """The fingerprint has a trial of each staircase, in a pose that no seed moves."""
        judgement, seen = judgement_of(config), []
        for number, condition in enumerate(config.conditions, start=1):
            columns = judgement.describe(condition) | judgement.draw(seeded("any pose"))
            stage = judgement.stage(columns | {"staircase": number}, 0)
            seen.append(fingerprint_of(stage, judgement.rule(condition), judgement.beyond_stage))
        return Materials(fingerprint_of(config.display.background, sorted(seen)), {})

    @staticmethod
    def plan(config: MotionConfig, rng: np.random.Generator) -> dict[str, Any]:
        """Each staircase is spread evenly over the session, so that a part of it holds them all."""
        judgement, conditions = judgement_of(config), config.conditions
        which = np.repeat(np.arange(len(conditions)), [c.trials for c in conditions])
        rounds = np.concatenate([np.arange(c.trials) // 4 * 4 / c.trials for c in conditions])
        order = which[np.lexsort((rng.random(len(which)), rounds))]
        practice = np.resize(rng.permutation(len(conditions)), config.procedure.practice_trials)
        return {
            "starts": [judgement.start(judgement.rule(c), rng) for c in conditions],
            "trials": [
                {"practice": int(n < len(practice)), "staircase": int(i) + 1} | judgement.draw(rng)
                for n, i in enumerate([*practice, *order])
            ],
        }

    @staticmethod
    def outline(config: MotionConfig) -> Outline:
        judgement, procedure = judgement_of(config), config.procedure
        table = pd.DataFrame(
            judgement.describe(c) | {"trials": c.trials} for c in config.conditions
        )
        trials = int(table["trials"].sum())
        trial_s = procedure.fixation_s + judgement.motion_s + procedure.cue_delay_s
        repeats = f"Up to {_repeat_budget(config)} trials are repeated if they drop frames."
        lines = [*judgement.lines(), repeats]
        return Outline(
            table, trials, procedure.practice_trials, trial_s + TYPICAL_RESPONSE_S, lines
        )

    def __init__(self, config: MotionConfig, plan: dict[str, Any], folder: Path) -> None:
        super().__init__(config, plan, folder)
        self.reach_deg = config.reach_deg
        self.judgement = judgement_of(config)
        self.responses = self.judgement.RESPONSES | _RESPONSES
        self.columns = ("block", "practice", "staircase", *self.judgement.COLUMNS)
        self.columns += (*_RESPONSES, "repeated")
        self._conditions = [self.judgement.describe(c) for c in config.conditions]
        self._staircases = [
            Staircase(self.judgement.rule(c), start)
            for c, start in zip(config.conditions, plan["starts"], strict=True)
        ]
        self._starts = plan["starts"]
        self._queue = deque(plan["trials"])
        self._total = sum(c.trials for c in config.conditions)
        self._budget = _repeat_budget(config)
        self._done = self._repeats = self._flawed = 0
        self._rest_due = False

    @property
    def progress(self) -> tuple[int, int]:
        return self._done, self._total

    def upcoming(self) -> MotionTrial | None:
        if not self._queue:
            return None
        planned = self._queue[0]
        block = 0 if planned["practice"] else self._done // self.config.procedure.break_every + 1
        i = planned["staircase"] - 1
        columns = {"block": block} | self._conditions[i] | planned
        return MotionTrial(columns, self._rest_due, float(self._staircases[i].level))

    def derived(self, trial: MotionTrial, response: Row) -> Row:
        spoilt = response["dropped_frames"] > 0 and not trial.columns["practice"]
        repeated = int(spoilt and self._repeats < self._budget)
        return self.judgement.derived(trial.columns | response) | {"repeated": repeated}

    def advance(self, row: Row) -> None:
        planned, self._rest_due = self._queue.popleft(), False
        if row["repeated"]:
            self._queue.insert(REPEAT_AFTER, planned)
            self._repeats += 1
        elif not row["practice"]:
            self._staircases[row["staircase"] - 1].add(self.judgement.yes(row))
            self._done += 1
            self._flawed += row["dropped_frames"] > 0
            self._rest_due = self._done % self.config.procedure.break_every == 0

    def remarks(self) -> list[str]:
        remarks = []
        if self._repeats:
            remarks.append(f"Trials that dropped frames and were repeated: {self._repeats}.")
        if self._flawed:
            remarks.append(
                f"Trials that dropped frames after the repeats had run out: {self._flawed} of "
                f"{self._done}. They are marked, and the analysis of a real session leaves them "
                "out. Close other programs, and check the display with `amodal calibrate`."
            )
        return remarks

    def scene(self, trial: MotionTrial) -> Scene:
        """At the level where its staircase starts."""
        stage = self.judgement.stage(trial.columns, self._starts[trial.columns["staircase"] - 1])
        return stage.preview(self.config.extrapolation.frames_hz)


def _repeat_budget(config: MotionConfig) -> int:
    trials = sum(c.trials for c in config.conditions)
    return math.ceil(trials * config.procedure.max_repeats_percent / 100)
