"""The steps that several of a completion study's tables share. Each is done once, when needed."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import inference
from amodal.analysis.completion.anchoring import Anchoring
from amodal.analysis.completion.drawings import Drawings
from amodal.analysis.completion.explained import Explained
from amodal.analysis.completion.fitting import Fit
from amodal.analysis.completion.individuals import LINEAR, NONE, Individuals, individuals
from amodal.analysis.completion.inducers import Induced
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.localisation import FEWEST_TRIALS, located
from amodal.analysis.completion.predictions import Modelled
from amodal.analysis.completion.settings import Settings
from amodal.common.errors import InputError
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
        return self._settings(self.modelled)

    @cached_property
    def induced(self) -> Induced:
        modelled = replace(self.modelled, inducers=True)
        return Induced(self._settings(modelled), modelled)

    @cached_property
    def drawn(self) -> Drawings:
        return Drawings(self._trials, self.modelled)

    @cached_property
    def every_setting(self) -> pd.DataFrame:
        """On shapes and on inducers, where the offset stands in for the error."""
        parts = [rows for rows in (self._trials, self.induced.trials) if len(rows)]
        if not parts:
            raise InputError(
                f"{self.cohort.data}: no stimulus has the {FEWEST_TRIALS} answers that it takes to "
                "locate its contour. Let a participant go on with their session."
            )
        rows = pd.concat(parts, ignore_index=True) if len(parts) > 1 else parts[0]
        return rows.fillna({LEVELS: ""})

    def _settings(self, modelled: Modelled) -> pd.DataFrame:
        """One row a setting on those stimuli, whatever the way of answering."""
        trials = self.cohort.trials
        if "truth_deg" not in trials:  # another task, which the models then refuse by name
            return trials
        trials = trials[trials["truth_deg"].isna() == modelled.inducers]
        if trials.empty:
            return trials
        trials = modelled.one_label_a_gap(trials).infer_objects().reset_index(drop=True)
        if modelled.inducers or len(trials) < len(self.cohort.trials):
            trials["gap_percent"] = pd.to_numeric(
                trials["gap_percent"].fillna(0), downcast="integer"
            )
        if modelled.plan.get("factors") or "range_deg" not in trials:
            about = modelled.planned.set_index("stimulus").filter([LEVELS, "range_deg"])
            trials = trials.drop(columns=about, errors="ignore").join(about, on="stimulus")
        if modelled.method == "choice":
            trials = located(trials)
        if modelled.inducers:
            trials["error"] = trials["response_deg"] / trials["shape_unit_deg"]
        absent = {"start_deg": 0, "at_limit": 0, "dropped_frames": 0, "rt_s": np.nan}
        return trials.assign(
            **{name: value for name, value in absent.items() if name not in trials}
        )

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
