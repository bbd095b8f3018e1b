"""Simulated studies for telling the models apart. They go through the report's own fits."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion.explained import Explained
from amodal.analysis.completion.fitting import Candidates, Fit
from amodal.analysis.completion.individuals import verdict
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.planning.sizing import answered
from amodal.analysis.completion.settings import Settings
from amodal.conditions.seeds import seeded


@dataclass(frozen=True, eq=False)
class Apart:
    """One design, with the very stimuli that its config gives."""

    shown: pd.DataFrame  # a row a stimulus, with the SD `trial` of a participant's mean setting
    candidates: Mapping[str, Candidates]  # of the models in the analysis
    aims: Mapping[str, np.ndarray]  # [stimulus] in shape units, of the observers who follow each
    participants: int
    bias_sd: float
    starts: bool  # whether a probe starts at random

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds the rest again, which is quicker than sending it."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _settings(self) -> Settings:
        """The starts only take up degrees of freedom, so all runs can have the same."""
        rows = answered(self.shown, self.participants)
        start_deg = seeded("starts").uniform(-1, 1, len(rows)) * rows["range_deg"] * self.starts
        pulls = pd.Series(0.0, range(self.participants))
        return Settings.of(
            rows.assign(start_deg=start_deg), pd.Index(self.shown["stimulus"]), pulls
        )

    @property
    def enough(self) -> bool:
        """Whether the report would compare models on so few shapes."""
        return self._settings.enough

    @cached_property
    def _left(self) -> dict[str, np.ndarray]:
        return {name: Fit(self._settings, own).unweighted for name, own in self.candidates.items()}

    def verdicts(self, seed: int, runs: range) -> list[dict[str, tuple[str, list[str]]]]:
        """By run and true model: the verdict, and the models that the true one reliably beats."""
        settings, limit = self._settings, next(iter(self.candidates.values())).limit
        item, who = settings.item, settings.rows["participant"].to_numpy()
        sd, found = self.shown["trial"].to_numpy()[item], []
        for run in runs:
            rng = seeded(seed, "apart", self.participants, len(self.shown), run)
            noise = rng.normal(0, self.bias_sd, self.participants)[who] + rng.normal(0, sd)
            answers = {
                name: (own[item] + noise).clip(-limit[item], limit[item])
                for name, own in self.aims.items()
            }
            found.append(
                {name: self._judged(name, settings.answered(own)) for name, own in answers.items()}
            )
        return found

    def _judged(self, true: str, settings: Settings) -> tuple[str, list[str]]:
        fits = {name: Fit(settings, own, self._left[name]) for name, own in self.candidates.items()}
        found = Explained(settings, fits)
        rivals = (name for name in fits if name != true) if found.explaining[:1] == [true] else ()
        return verdict(found), [name for name in rivals if found.lead(name)[1] < ALPHA]
