"""What `amodal power` asks of a task, and what the task gives back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import ndtri

from amodal.analysis.simulate import Recipe
from amodal.common.errors import InputError
from amodal.conditions.schema import StudyConfig
from amodal.experiment.task import task_class

COLUMNS = ["participants", "trials", "test", "power", "low", "high"]
Size = tuple[int, int]  # participants, and trials of each condition


@dataclass(frozen=True)
class Asked:
    """None stands for the task's default."""

    participants: Sequence[int]
    trials: Sequence[int] | None = None
    recipe: Recipe = field(default_factory=Recipe)
    against: str | None = None
    models: str | None = None
    stimulus_sd: float | None = None
    effect_sd: float | None = None
    like: Path | None = None
    runs: int | None = None
    alpha: float = 0.05

    def refuse(self, names: Iterable[str], why: str) -> None:
        """Stop at any of these options, or of the recipe's, that was given."""
        given = vars(self) | vars(self.recipe)
        flags = {"settings": "set", "effects": "effect"}
        if found := [
            flags.get(name, name).replace("_", "-") for name in names if given[name] is not None
        ]:
            raise InputError(f"{why}. Leave out --{', --'.join(found)}.")


@dataclass(frozen=True, eq=False)
class Outcome:
    power: pd.DataFrame  # COLUMNS
    confusion: pd.DataFrame  # participants, trials, true, named, share
    hours: dict[int, float]  # of one participant, by trials
    unit: str  # what `trials` counts: "shapes a condition"
    assumed: list[str]  # sentences on the simulated observers, in the past tense
    tested: list[str]  # and on the tests
    cautions: Sequence[str] = ()


def share(hits: Any) -> tuple[float, float, float]:
    """The share of true values, with Wilson's 95% interval."""
    count, p, z = len(hits), float(np.mean(hits)), ndtri(0.975)
    middle, half = p + z**2 / (2 * count), z * np.sqrt(p * (1 - p) / count + z**2 / (4 * count**2))
    low, high = np.array([middle - half, middle + half]) / (1 + z**2 / count)
    return p, max(min(low, p), 0), min(max(high, p), 1)


def confusion_of(size: Size, named: Mapping[str, Sequence[str]]) -> list[tuple]:
    """Rows of `Outcome.confusion`, from each true model's verdicts."""
    return [
        (*size, true, name, count / len(own))
        for true, own in named.items()
        for name, count in pd.Series(own).value_counts().sort_index().items()
    ]


def with_conditions(config: Any, conditions: Iterable[Any], trials: int) -> Any:
    """The config with other conditions, checked as a whole."""
    resized = config.model_copy(update={"conditions": tuple(conditions)})
    for place, text in resized.faults():
        raise InputError(
            f"--trials {trials} is not possible with this config: `{place[-1]}` {text}."
        )
    return resized


def session_hours(config: StudyConfig) -> float:
    outline = task_class(config.task).outline(config)
    return (outline.trials + outline.practice_trials) * outline.trial_s / 3600
