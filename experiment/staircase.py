"""A staircase, as PsychoPy runs it. PsychoPy loads only when a level is asked for."""

import math
import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from amodal.conditions.motion.config import Condition, MotionConfig


@dataclass(frozen=True)
class Rule:
    """Up after a no, and down after `down` yeses in a row. Each reversal takes the next step size.

    In extrapolation the level is the tick's angle, and a yes is "the tick is above the target".
    In smoothness it is log10 of the test's extra smoothness in ms, and a yes is a right answer.
    """

    down: int
    steps: tuple[float, ...]
    lowest: float
    highest: float

    @property
    def step(self) -> float:
        return self.steps[-1]

    @property
    def target(self) -> float:
        """The share of yeses at the level where the staircase settles."""
        return 0.5 ** (1 / self.down)


def rule_of(config: MotionConfig, condition: Condition) -> Rule:
    if condition.standard_ms is None:
        own = config.extrapolation
        return Rule(1, own.steps_deg, -own.limit_deg, own.limit_deg)
    steps = config.smoothness.steps_log10
    room = math.log10(config.smoothest_ms - condition.standard_ms)
    return Rule(3, steps, 0, round(math.floor(room / steps[-1] + 1e-9) * steps[-1], 6))


class Staircase:
    def __init__(self, rule: Rule, start: float) -> None:
        self.rule, self.start = rule, start
        self.yeses: list[int] = []

    @cached_property
    def _handler(self) -> Any:
        with warnings.catch_warnings(
            action="ignore", category=DeprecationWarning
        ):  # PsychoPy's own
            from psychopy.data import StairHandler

        return StairHandler(
            self.start,
            stepSizes=self.rule.steps,
            stepType="lin",
            nTrials=math.inf,  # the plan says when to stop
            nUp=1,
            nDown=self.rule.down,
            minVal=self.rule.lowest,
            maxVal=self.rule.highest,
            originPath=-1,
            autoLog=False,
        )

    @property
    def level(self) -> float:
        """The next trial's level, given the answers so far."""
        for yes in self.yeses[len(self._handler.data) :]:
            next(self._handler)
            self._handler.addResponse(yes)
        return round(float(self._handler.intensity), 6)
