"""Simulated errors in a study with one factor, for checks of its tests. No model is run."""

from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class FactorWorld:
    """Standard deviations of each source of error. The last level is shifted by `effect`."""

    design: str = (
        "within"  # or between participants, nested (each level has its own shapes), spread
    )
    participants: int = 12
    items: int = 30  # a gap
    gaps: tuple[int, ...] = (10, 25)
    levels: tuple[str, ...] = ("dots", "line")
    effect: float = 0.0
    item: float = 0.3
    item_level: float = 0.07
    participant: float = 0.08
    participant_level: float = 0.06
    participant_gap: float = 0.04
    participant_item: float = 0.1
    residual: float = 0.15
    dropped: float = 0.0
    own_shapes: bool = False  # each shape is seen by one participant

    def draw(self, seed):
        rng = np.random.default_rng(seed)
        shape = self.participants, self.items * len(self.gaps), len(self.levels)
        who, what, level = np.indices(shape).reshape(3, -1)
        gap = what // self.items

        def effect(sd, *indices):
            return rng.normal(0, sd, [own.max() + 1 for own in indices])[indices]

        error = effect(self.item, what) + effect(self.item_level, what, level)
        error += effect(self.participant, who) + effect(self.participant_level, who, level)
        error += effect(self.participant_gap, who, gap) + effect(self.participant_item, who, what)
        error += effect(self.residual, who, what, level)
        error *= np.array(self.gaps)[gap] / self.gaps[-1]
        turn = {"within": level, "between": who, "nested": what, "spread": who + what}[self.design]
        kept = (turn % len(self.levels) == level) & (rng.random(len(who)) >= self.dropped)
        if self.own_shapes:
            kept &= what // len(self.levels) % self.participants == who
        names = np.array(self.levels)[level]
        columns = {
            "participant": who,
            "stimulus": what * len(self.levels) + level,
            "item": what,
            "shape": what,
            "shape_class": "natural",
            "gap_percent": np.array(self.gaps)[gap],
            "style": names,
            "levels": np.char.add("style=", names),
            "error": (error + self.effect * (level == len(self.levels) - 1)).round(4),
        }
        return pd.DataFrame(columns)[kept].reset_index(drop=True)


def factor_p_values(world, seed, measure="bias"):
    """Of the factor's main effect, its interaction with the gap and its first contrast."""
    from amodal.analysis.completion import inference

    trials = world.draw(seed)
    tables = inference.factor_tables(
        trials.assign(mae=trials["error"].abs(), bias=trials["error"]), measure
    )
    return [*tables["effects"]["p"], tables["factor_contrasts"]["p"][0]]
