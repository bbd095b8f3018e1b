"""Standard errors with shapes and participants both random, for any statistic that is a sum.

Each trial has an *influence*: its first-order part in the statistic. Trials that share a shape or a
participant may be correlated, so the variance adds up their sums by shape and by participant.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.special import stdtr, stdtrit


@dataclass(frozen=True, eq=False)
class Estimate:
    """One statistic, or an array of them."""

    value: Any
    se: Any
    df: Any

    @property
    def margin(self) -> Any:
        """Half of the 95% interval."""
        return self.se * stdtrit(self.df, 0.975)

    @property
    def interval(self) -> tuple[Any, Any]:
        return self.value - self.margin, self.value + self.margin

    @property
    def p_above(self) -> Any:
        """One-sided, for the true value being above 0."""
        return stdtr(self.df, -self.value / self.se)

    @property
    def p(self) -> Any:
        return 2 * stdtr(self.df, -abs(self.value) / self.se)


@dataclass(frozen=True, eq=False)
class Clusters:
    members: list[
        csr_array
    ]  # [cluster, trial], for shapes; with several people, also those and pairs
    free: float  # the share of the noise that fitting has left in the influence

    @classmethod
    def of(cls, shapes: Any, participants: Any, free: float = 1) -> Self:
        shape, person = (pd.factorize(labels)[0] for labels in (shapes, participants))
        ones, trials = np.ones(len(shape)), np.arange(len(shape))
        kinds = (
            [shape, person, pd.factorize(shape + len(shape) * person)[0]]
            if person.any()
            else [shape]
        )
        return cls([csr_array((ones, (own, trials))) for own in kinds], free)

    def estimate(self, value: Any, influence: np.ndarray) -> Estimate:
        """`influence` is [trial] or [statistic, trial]. Degrees of freedom are Satterthwaite's."""
        influence = (influence - influence.mean(axis=-1, keepdims=True)).T
        dfs = [max(members.shape[0] - 1, 1) for members in self.members]
        shapes, *rest = (
            ((members @ influence) ** 2).sum(axis=0) * (1 + 1 / df) / self.free
            for members, df in zip(self.members, dfs, strict=True)
        )
        variance, doubt = shapes + 1e-100, shapes**2 / dfs[0] + 1e-200  # never 0 / 0
        if rest:
            people, both = rest  # a trial's own noise is in both sums, and must count once
            variance += np.maximum(people - both, 0)
            doubt += (people > both) * people**2 / dfs[1]
        return Estimate(value, np.sqrt(variance), np.maximum(variance**2 / doubt, 1))

    def total(self, terms: np.ndarray) -> Estimate:
        return self.estimate(terms.sum(axis=-1), terms)

    def ratio(self, above: np.ndarray, below: np.ndarray) -> Estimate:
        """The sum of `above` over the sum of `below`."""
        value = above.sum() / below.sum()
        return self.estimate(value, (above - value * below) / below.sum())
