"""Dot localisation: a dot flashes, inside the contour or outside (Guttman and Kellman, 2004).

Each stimulus has two staircases. The outer one settles where 71% of the answers are "outside", and
the inner one where 71% are "inside". They start at half the probe's range, whatever the truth.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import ClassVar

import numpy as np

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.responses.method import Method, Percept
from amodal.experiment.completion.trial import CompletionTrial, Phase
from amodal.experiment.staircase import Rule, Staircase
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.scene import Scene

SIGNS = {"outer": 1, "inner": -1}


def rule(range_deg: float, least_step_deg: float) -> Rule:
    """The step starts at a quarter of the range, and halves at each reversal."""
    steps = range_deg / 4 / 2.0 ** np.arange(20)
    return Rule(2, (*steps[steps > least_step_deg], least_step_deg), -range_deg, range_deg)


class Choice(Method):
    GIVEN: ClassVar = {"outside": int}
    OWN = ("staircase", "dot_deg", "outside")
    LACKS = ("start_deg", "response_deg", "error_deg", "error")
    TYPICAL_S = 1.4
    _outside = False

    @cached_property
    def marks(self) -> Scene:
        return (self.dot(self.trial.columns["dot_deg"]),)

    @property
    def phases(self) -> list[Phase]:
        """With limited viewing, the dot and the contour vanish together."""
        trial, response = self.trial, self.trial.config.response
        end_s = trial.duration_s or response.flash_after_s + response.flash_s
        flash = Phase("flash", (*trial.contour, *self.marks), end_s)
        before = replace(
            flash, name="contour", scene=trial.contour, until_s=end_s - response.flash_s
        )
        return [before, flash, *trial.mask]

    @property
    def scene(self) -> Scene:
        return self.trial.backdrop

    def take(self, event: Event, confirms: bool) -> bool:
        self._outside = event.presses("outside")
        return event.presses("inside", "outside")

    def answer(self) -> Row:
        return {"outside": self._outside}

    @staticmethod
    def simulated(trial: CompletionTrial, seen: Percept, rng: np.random.Generator) -> Row:
        return {"outside": trial.columns["dot_deg"] > seen.offset_deg}

    @staticmethod
    def plan(rows: list[Row], stimuli: Mapping[str, Stimulus], rng: np.random.Generator) -> None:
        trials = defaultdict(list)
        for row in rows:
            trials["" if row["practice"] else row["stimulus"]].append(row)
        for own in trials.values():
            for row, draw in zip(own, rng.permutation(len(own)), strict=True):
                row["staircase"] = list(SIGNS)[draw % 2]

    @staticmethod
    def adapted(row: Row, earlier: Sequence[Row], config: CompletionConfig) -> Row:
        sign, range_deg = SIGNS[row["staircase"]], row["range_deg"]
        stairs = Staircase(rule(range_deg, config.response.least_step_arcmin / 60), range_deg / 2)
        for past in earlier:
            if past["staircase"] == row["staircase"]:
                stairs.add(int(past["outside"] == (sign > 0)))
        return {"dot_deg": sign * float(stairs.level) + 0.0}

    @staticmethod
    def derived(trial: CompletionTrial, answer: Row) -> Row:
        if answer["outside"] not in (0, 1):
            raise ValueError("outside is neither 0 nor 1")
        return {}
