"""A config at another size, and the models' side of it before any session exists."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion.predictions import Modelled
from amodal.analysis.planning.asked import with_conditions
from amodal.common.errors import InputError
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import describe
from amodal.experiment.task import Row
from amodal.models.registry import Model
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points


def own_trials(config: CompletionConfig) -> int:
    """What `resized` would need to give the config as it is, or near that."""
    if all(c.inducers for c in config.conditions):
        return int(np.median([c.trials * c.repeats for c in config.conditions]))
    pinned = {
        (c.label, c.gap_percent, c.shape, c.first_hidden) for c in config.conditions if c.shape
    }
    sizes = [c.trials for c in config.conditions if c.drawn]
    return int(np.median([*sizes, *Counter(key[:2] for key in pinned).values()]))


def resized(config: CompletionConfig, trials: int) -> CompletionConfig:
    """With that many shapes a condition: of pinned ones, the first. Or showings of each inducer."""
    only_inducers, rows = all(c.inducers for c in config.conditions), []
    pinned: dict[Any, dict[Any, int]] = {}
    for c in config.conditions:
        if c.drawn or only_inducers:
            rows.append(
                c.model_copy(update={"trials": trials} | ({"repeats": 1} if c.inducers else {}))
            )
        elif c.inducers:
            rows.append(c)
        else:
            own = pinned.setdefault((c.label, c.percent), {})
            rows += [c] * (own.setdefault((c.shape, c.first_hidden), len(own)) < trials)
    for (label, gap), own in pinned.items():
        if len(own) < trials:
            raise InputError(
                f"--trials {trials}: the config pins only {len(own)} stimuli of {label} at the "
                f"{gap}% gap. Lower it."
            )
    found: CompletionConfig = with_conditions(config, rows, trials)
    return found


@dataclass(frozen=True, eq=False)
class Planned(Modelled):
    """As `Modelled`, from a config in place of sessions."""

    study: Any = field(default=None, repr=False)
    trained_as: Any = field(default=None, repr=False)  # another config, whose training shapes serve

    @classmethod
    def of(cls, config: CompletionConfig, models: list[Model]) -> "Planned":
        """Of its shapes, or of its inducers if it has no shapes."""
        return cls(Path(), [], models, all(c.inducers for c in config.conditions), config)

    @property
    def config(self) -> Any:
        return self.study

    @property
    def plan(self) -> Mapping[str, Any]:
        return {"factors": design(self.study).factors}

    @property
    def every_row(self) -> list[Row]:
        study = design(self.study)
        return [describe(item, study) for item in study.items]

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        return {item.name: item.stimulus for item in design(self.study).items}

    @cached_property
    def training(self) -> dict[str, dict[str, Points]]:
        return design(self.trained_as or self.study).training

    @cached_property
    def shown(self) -> pd.DataFrame:
        """`planned`, with the `group` that sees each stimulus and its number of `showings`."""
        study, between = design(self.study), self.study.procedure.between
        groups, times = study.groups(between), Counter(item.name for item, _ in study.showings)
        group = {
            item.name: groups.index({key: item.levels[key] for key in between})
            for item in study.items
        }
        names = self.planned["stimulus"]
        return self.planned.assign(group=names.map(group), showings=names.map(times))


def answered(shown: pd.DataFrame, participants: int) -> pd.DataFrame:
    """A row for each participant and each of their stimuli, whose `place` is its row in `shown`."""
    groups = shown["group"].max() + 1
    who = pd.DataFrame(
        {"participant": range(participants), "group": np.arange(participants) % groups}
    )
    return who.merge(shown.assign(place=range(len(shown))), on="group")
