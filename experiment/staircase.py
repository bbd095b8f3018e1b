"""Up-down staircases, for any task. The session and the bootstrap of a fit run the same rule."""

from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Rule:
    """Up after a no, and down after `down` yeses in a row. Each reversal takes the next step size.

    Until the first reversal one yes is enough, which finds the threshold sooner.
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


class Staircase:
    """One staircase, or many in step if `start` and the answers are arrays.

    A `settled` one is past its opening and its larger steps.
    """

    def __init__(self, rule: Rule, start: Any, settled: bool = False) -> None:
        self.rule, self._level = rule, start
        self._reversals: Any = len(rule.steps) * settled
        self._streak: Any = 0  # yeses since the last move
        self._direction: Any = 0  # of the last move

    @property
    def level(self) -> Any:
        """The next trial's level, given the answers so far."""
        return np.round(self._level, 6)

    def add(self, yes: Any) -> None:
        """Take in an answer: 1 or 0."""
        rule, streak = self.rule, (self._streak + 1) * yes
        falls = yes * ((streak >= rule.down) | (self._reversals == 0))
        move = 1 - yes - falls
        self._reversals = self._reversals + (move * self._direction < 0)
        self._direction = np.where(move, move, self._direction)
        self._streak = streak * (1 - falls)
        step = np.take(rule.steps, self._reversals, mode="clip")
        self._level = np.minimum(np.maximum(self._level + move * step, rule.lowest), rule.highest)
