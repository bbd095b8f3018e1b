"""A completion study's data and models, with every table of the report as a DataFrame."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from amodal.analysis.completion import (
    comparisons,
    consistency,
    findings,
    inference,
    measures,
    quality,
    tangents,
)
from amodal.analysis.completion.individuals import verdict
from amodal.analysis.completion.levels import cell, expanded
from amodal.analysis.completion.summary import people_means, summary
from amodal.analysis.completion.workings import Tables, Workings
from amodal.analysis.dictionary import HUMAN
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
        """The columns of trials.csv, for all chosen sessions, without practice and inducers.

        If factors vary, `levels` names each row's. With `method: choice` a row stands for all of a
        participant's answers to one stimulus, and `cohort.trials` has the single ones.
        """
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
        return expanded(self.fitted.table)

    def summary(self) -> pd.DataFrame:
        """Bias, SD, MAE and MAD with standard errors, for each system and condition.

        The model `constant` is always there, as a reference.
        """
        return expanded(summary(self.trials, self.modelled.with_reference))

    def participants(self) -> pd.DataFrame:
        """Bias, SD, MAE and MAD for each participant and condition."""
        return expanded(measures.by_participant(self.trials))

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
        return expanded(comparisons.correlations(self.trials, self.modelled.with_reference))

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

    def named_model(self) -> str:
        """The model that describes the cohort better than every other, "undecided" or "none".

        It is "linear" if no model explains anything and the settings lie near the chord.
        """
        return verdict(self.explanation)

    def fitted_settings(self) -> pd.DataFrame:
        """Each model's settings with 95% intervals, fitted to everyone ("all") and to each."""
        each = [("all", self.explanation), *self.individuals.explained.items()]
        rows = [(who, *row) for who, own in each for row in own.fitted]
        return pd.DataFrame(
            rows, columns=["participant", "model", "setting", "value", "low", "high"]
        )

    def anchoring(self) -> pd.DataFrame:
        """People's bias in each condition, with and without the pull of the probe's start."""
        parts = {"bias": self.trials, "bias_without": self.pull.aims(self.pull.estimated)}
        table = pd.DataFrame(index=self.trials.groupby(cell(self.trials)).size().index)
        for name, rows in parts.items():
            table[[name, f"{name}_se"]] = np.nan
            if len(rows):
                own = inference.values(rows, inference.NO_MODELS)
                table[name] = people_means(own)["bias"].loc[HUMAN]
                table[f"{name}_se"] = inference.standard_errors(own, "bias").loc[HUMAN]
        return expanded(table.reset_index())

    def tangents(self) -> pd.DataFrame:
        """With `method: tangent`, the `summary` of the angles, in degrees."""
        return expanded(tangents.summary(self.trials, self.modelled.with_reference))

    def curve_distances(self) -> pd.DataFrame:
        """With `method: draw`, each drawing's distance from each model's curve, in shape units."""
        return self.trials[["participant", "stimulus"]].join(self.drawn.distances)

    def inducers(self) -> pd.DataFrame:
        """People's mean setting between each pair of inducers, and each model's, in degrees."""
        return expanded(self.induced.summary()) if len(self.induced.trials) else pd.DataFrame()

    def reliability(self) -> pd.DataFrame:
        """Each participant's SD and intraclass correlation over repeated stimuli."""
        return consistency.reliability(self.every_setting)

    def quality(self) -> pd.DataFrame:
        """Each session's quality checks and flags."""
        return quality.quality(self.every_setting)

    def worst_stimuli(self) -> pd.DataFrame:
        """The stimuli on which each model misses the true contour most."""
        return measures.worst_stimuli(self.trials, self.predictions)
