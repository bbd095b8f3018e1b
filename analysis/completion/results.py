"""A completion study's data and models, with every table of the report as a DataFrame."""

from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from amodal.analysis.cohort import Cohort
from amodal.analysis.completion import comparisons, findings, inference, measures, quality
from amodal.analysis.completion.predictions import run_models, stimuli_of
from amodal.models.registry import Model
from amodal.models.study import Predictions
from amodal.stimuli.gaps import Stimulus

Tables = dict[str, pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Results:
    """The models run when something first needs their predictions."""

    cohort: Cohort = field(repr=False)
    models: list[Model]
    _tests: dict[tuple[str, str], Tables] = field(default_factory=dict, init=False, repr=False)

    @property
    def model_names(self) -> list[str]:
        """The models' names, in order."""
        return [model.name for model in self.models]

    @property
    def trials(self) -> pd.DataFrame:
        """The columns of trials.csv, for all chosen sessions, without practice."""
        return self.cohort.trials

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        """The study's stimuli by name, answered or not, in degrees."""
        return stimuli_of(self.cohort.sessions)

    @cached_property
    def fitted(self) -> Predictions:
        """The models' predictions, curves and training.

        `fitted.curves[stimulus, model]` is a completion, in degrees. `fitted.lambda_curves` has
        elastica's training error at each λ.
        """
        return run_models(self.cohort.sessions[0], self.stimuli, self.models)

    @property
    def predictions(self) -> pd.DataFrame:
        """One row a stimulus and model."""
        return self.fitted.table

    def summary(self) -> pd.DataFrame:
        """Bias, SD, MAE and MAD with standard errors, for each system and condition."""
        return measures.summary(self.trials, self.predictions)

    def participants(self) -> pd.DataFrame:
        """Bias, SD, MAE and MAD for each participant and condition."""
        return measures.by_participant(self.trials)

    def tests(self, measure: str, method: str = "crossed") -> Tables:
        """The statistical tests of one measure, as a dict of tables.

        Args:
            measure: "bias", "mae" or "mad".
            method: "crossed" treats participants and stimuli as random. "thesis" tests as the
                thesis did, for comparison only.
        """
        if (key := (measure, method)) not in self._tests:
            self._tests[key] = inference.tests(self.trials, self.predictions, measure, method)
        return {name: table.copy() for name, table in self._tests[key].items()}

    def findings(self) -> pd.DataFrame:
        """The thesis's findings beside this data's."""
        return findings.compare({name: self.tests(name) for name in inference.GAP_AS_NUMBER})

    def correlations(self) -> pd.DataFrame:
        """Each model's correlation with single settings, and its share of the noise ceiling."""
        return comparisons.correlations(self.trials, self.predictions)

    def model_differences(self) -> pd.DataFrame:
        """Each pair of models, compared in MAD and in correlation."""
        return comparisons.model_differences(self.trials, self.predictions)

    def participant_fits(self) -> pd.DataFrame:
        """Each participant's distance and offset from each model."""
        return comparisons.participant_fits(self.trials, self.predictions)

    def best_models(self) -> pd.DataFrame:
        """The model that describes each participant best."""
        return comparisons.best_models(self.participant_fits())

    def quality(self) -> pd.DataFrame:
        """Each session's quality checks and flags."""
        return quality.quality(self.trials)

    def worst_stimuli(self) -> pd.DataFrame:
        """The stimuli on which each model misses the true contour most."""
        return measures.worst_stimuli(self.trials, self.predictions)
