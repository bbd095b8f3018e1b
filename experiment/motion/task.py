"""The motion task's trials: interleaved staircases, and repeats after dropped frames."""

import hashlib
import math
from collections import deque
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from amodal.conditions.motion.config import MotionConfig
from amodal.experiment.motion.judgements import JUDGEMENTS
from amodal.experiment.staircase import Staircase, rule_of
from amodal.experiment.tasks import Materials, Outline, Row

TYPICAL_RESPONSE_S = 0.7
REPEAT_AFTER = 5  # trials, so that the same picture is not seen twice running
_RESPONSES = {"rt_s": float, "early_presses": int, "tone": int, "dropped_frames": int}


@dataclass(frozen=True, eq=False)
class MotionTrial:
    columns: Row
    rest_before: bool
    staircase: Staircase

    @property
    def level(self) -> float:
        """Practice stays at the staircase's start."""
        return self.staircase.level


class MotionTask:
    VIEW: ClassVar = "amodal.experiment.motion.view"

    @staticmethod
    def materials(config: MotionConfig) -> Materials:
        judgement = JUDGEMENTS[config.judgement](config)
        shown = sorted(str(judgement.describe(c)) for c in config.conditions)
        look = [config.stimulus, getattr(config, config.judgement)]
        text = str([shown, [part.model_dump_json() for part in look], config.display.background])
        return Materials(hashlib.sha256(text.encode()).hexdigest()[:16], {})

    @staticmethod
    def plan(config: MotionConfig, rng: np.random.Generator) -> dict[str, Any]:
        """Each staircase is spread evenly over the session, so that a part of it holds them all."""
        judgement, conditions = JUDGEMENTS[config.judgement](config), config.conditions
        which = np.repeat(np.arange(len(conditions)), [c.trials for c in conditions])
        rounds = np.concatenate([np.arange(c.trials) // 4 * 4 / c.trials for c in conditions])
        order = which[np.lexsort((rng.random(len(which)), rounds))]
        practice = np.resize(rng.permutation(len(conditions)), config.procedure.practice_trials)
        return {
            "starts": [judgement.start(rule_of(config, c), rng) for c in conditions],
            "trials": [
                {"practice": int(n < len(practice)), "staircase": int(i) + 1} | judgement.draw(rng)
                for n, i in enumerate([*practice, *order])
            ],
        }

    @staticmethod
    def outline(config: MotionConfig) -> Outline:
        judgement, procedure = JUDGEMENTS[config.judgement](config), config.procedure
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
        self.config, self.reach_deg = config, config.reach_deg
        self.judgement = JUDGEMENTS[config.judgement](config)
        self.responses = self.judgement.RESPONSES | _RESPONSES
        self.columns = ("block", "practice", "staircase", *self.judgement.COLUMNS)
        self.columns += (*_RESPONSES, "repeated")
        self._conditions = [self.judgement.describe(c) for c in config.conditions]
        self._staircases = [
            Staircase(rule_of(config, c), start)
            for c, start in zip(config.conditions, plan["starts"], strict=True)
        ]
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
        return MotionTrial(columns, self._rest_due, self._staircases[i])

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
            self._staircases[row["staircase"] - 1].yeses.append(self.judgement.yes(row))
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

    def save_picture(self, trial: MotionTrial, path: Path) -> None:
        from amodal.experiment.motion.picture import save_picture

        save_picture(self.config, self.judgement.scene(trial.columns, trial.staircase.start), path)


def _repeat_budget(config: MotionConfig) -> int:
    trials = sum(c.trials for c in config.conditions)
    return math.ceil(trials * config.procedure.max_repeats_percent / 100)
