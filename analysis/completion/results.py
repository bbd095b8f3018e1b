"""A completion study's data and models, with every table of the report as a DataFrame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from amodal.analysis.completion import comparisons, findings, inference, measures, quality
from amodal.analysis.completion.measures import CONDITION
from amodal.analysis.completion.summary import summary
from amodal.analysis.completion.workings import Tables, Workings
from amodal.models.study import Predictions
from amodal.stimuli.gaps import Stimulus


@dataclass(frozen=True, eq=False)
class Results(Workings):
    """The models run when something first needs their predictions."""

    @property
    def model_names(self) -> list[str]:
        """The models' names, in order."""
        return [model.name for model in self.models]

    @property
    def trials(self) -> pd.DataFrame:
        """The columns of trials.csv, for all chosen sessions, without practice."""
        return self._trials

    @property
    def stimuli(self) -> dict[str, Stimulus]:
        """The study's stimuli by name, answered or not, in degrees."""
        return self.modelled.stimuli

    @property
    def fitted(self) -> Predictions:
        """The models' predictions, curves and training.

        `fitted.curves[stimulus, model]` is a completion, in degrees. `fitted.lambda_curves` has
        elastica's training error at each λ.
        """
        return self.modelled.fitted

    @property
    def predictions(self) -> pd.DataFrame:
        """One row a stimulus and model."""
        return self.fitted.table

    def summary(self) -> pd.DataFrame:
        """Bias, SD, MAE and MAD with standard errors, for each system and condition.

        The model `constant` is always there, as a reference.
        """
        return summary(self.trials, self.modelled.with_reference)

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
        return {name: table.copy() for name, table in self._tested(measure, method).items()}

    def findings(self) -> pd.DataFrame:
        """The thesis's findings beside this data's."""
        tests = {name: self.tests(name) for name in inference.GAP_AS_NUMBER}
        if self.pull.pulls.any():
            tests["bias"] = (
                inference.tests(self.aims, self.predictions, "bias") if len(self.aims) else {}
            )
        return findings.judged(tests, self.aims, self.predictions, self.uninformative)

    def correlations(self) -> pd.DataFrame:
        """Each model's correlation with single settings, and its share of the noise ceiling."""
        return comparisons.correlations(self.trials, self.modelled.with_reference)

    def model_differences(self) -> pd.DataFrame:
        """Each pair of models, compared in MAD and in correlation."""
        return comparisons.model_differences(self.trials, self.modelled.with_reference)

    def participant_fits(self) -> pd.DataFrame:
        """How well each model, fitted to each participant, describes them."""
        return self.individuals.fits.copy()

    def best_models(self) -> pd.DataFrame:
        """The fitted model that describes each participant best, or "none"."""
        return self.individuals.best.copy()

    def explained(self) -> pd.DataFrame:
        """Each fitted model's share of what could be explained in the settings."""
        return self.explanation.table()

    def fitted_settings(self) -> pd.DataFrame:
        """Each model's settings with 95% intervals, fitted to everyone ("all") and to each."""
        each = [("all", self.explanation), *self.individuals.explained.items()]
        rows = [(who, *row) for who, own in each for row in own.fitted]
        return pd.DataFrame(
            rows, columns=["participant", "model", "setting", "value", "low", "high"]
        )

    def anchoring(self) -> pd.DataFrame:
        """People's bias in each condition, with and without the pull of the probe's start."""
        aims = self.pull.aims(self.pull.estimated)
        parts = {"bias": self.trials, "bias_without": aims}
        table = pd.DataFrame(index=self.trials.groupby(CONDITION).size().index)
        for name, rows in parts.items():
            table[[name, f"{name}_se"]] = np.nan
            if len(rows):
                own = summary(rows, self.predictions[:0]).set_index(CONDITION)
                table[name], table[f"{name}_se"] = own["bias"], own["bias_se"]
        return table.reset_index()

    def quality(self) -> pd.DataFrame:
        """Each session's quality checks and flags."""
        return quality.quality(self.trials)

    def worst_stimuli(self) -> pd.DataFrame:
        """The stimuli on which each model misses the true contour most."""
        return measures.worst_stimuli(self.trials, self.predictions)
