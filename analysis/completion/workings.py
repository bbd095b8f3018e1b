"""The steps that several of a completion study's tables share. Each is done once, when needed."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import inference
from amodal.analysis.completion.anchoring import Anchoring
from amodal.analysis.completion.explained import Explained
from amodal.analysis.completion.fitting import Fit
from amodal.analysis.completion.individuals import LINEAR, NONE, Individuals, individuals
from amodal.analysis.completion.predictions import Modelled
from amodal.analysis.completion.settings import Settings
from amodal.models.registry import Model

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Workings:
    cohort: Cohort = field(repr=False)
    models: list[Model]
    _tests: dict[tuple[str, str], Tables] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def modelled(self) -> Modelled:
        return Modelled(self.cohort.data, self.cohort.sessions, self.models)

    @cached_property
    def _trials(self) -> pd.DataFrame:
        trials = self.cohort.trials
        return self.modelled.one_label_a_gap(trials) if "gap_percent" in trials else trials

    def _tested(self, measure: str, method: str = "crossed") -> Tables:
        if (key := (measure, method)) not in self._tests:
            table = self.modelled.fitted.table
            self._tests[key] = inference.tests(self._trials, table, measure, method)
        return self._tests[key]

    @cached_property
    def pull(self) -> Anchoring:
        return Anchoring(self._trials)

    @cached_property
    def aims(self) -> pd.DataFrame:
        """The trials without any reliable pull of the probe's start."""
        return self.pull.aims(self.pull.pulls)

    @cached_property
    def explanation(self) -> Explained:
        about = self.modelled.planned.set_index("stimulus")
        trials = self._trials.join(about[["spacing_deg", "centre_deg"]], on="stimulus")
        settings = Settings.of(trials, about.index, self.pull.pulls)
        fits = {name: Fit(settings, own) for name, own in self.modelled.candidates.items()}
        return Explained(settings, fits)

    @cached_property
    def individuals(self) -> Individuals:
        return individuals(self.explanation.settings, self.modelled.candidates)

    @property
    def uninformative(self) -> bool:
        """Whether there are trials enough to show that settings follow the shapes, but none do."""
        if not self.explanation.settings.enough or self.explanation.follow_shapes:
            return False
        return bool(self.individuals.best["model"].isin([NONE, LINEAR]).all())
