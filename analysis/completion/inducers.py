"""Settings between inducers. There is no true contour, so they stand against the models' curves."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.analysis.completion import levels, nearness, scores, tangents, tester
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.predictions import Modelled
from amodal.analysis.completion.terms import Cells
from amodal.analysis.dictionary import HUMAN
from amodal.analysis.mixed import people
from amodal.analysis.mixed.result import Result
from amodal.models.registry import configure
from amodal.models.sweeps import sweep

FEWEST_STIMULI = 3  # that differ in what the models predict, to compare those


@dataclass(frozen=True, eq=False)
class Induced:
    trials: pd.DataFrame
    modelled: Modelled

    @property
    def measures(self) -> list[str]:
        return ["response_deg", *self.trials.columns.intersection(["tangent_deg", "precision"])]

    @cached_property
    def _trials(self) -> pd.DataFrame:
        """With each stimulus's angles kept clear of the jump from −90° to 90°."""
        if "tangent_deg" not in self.trials:
            return self.trials
        return self.trials.assign(
            tangent_deg=tangents.unwrapped(self.trials["tangent_deg"], self.trials["stimulus"])
        )

    def summary(self) -> pd.DataFrame:
        """One row a system and stimulus. People's SE is over participants, and their SD within."""
        own = self._trials.groupby(["stimulus", "participant"])
        table = pd.DataFrame({"system": HUMAN, "n": own.size().groupby("stimulus").size()})
        for name in self.measures:
            means = own[name].mean().groupby("stimulus")
            table[name], table[f"{name}_se"] = means.mean(), means.sem()
            if name != "precision":
                table[f"{name}_sd"] = np.sqrt(own[name].var().groupby("stimulus").mean())
        models = self.modelled.fitted.table.rename(
            columns={"model": "system", "prediction_deg": "response_deg"}
        )
        rows = pd.concat(
            [table.reset_index(), models.filter(["stimulus", "system", *self.measures])]
        )
        about = self.modelled.planned.filter(["stimulus", "shape_class", LEVELS])
        rows = rows.merge(about, on="stimulus")
        return rows[["system", *about.columns[1:], "stimulus", *table.columns[2:], "n"]]

    def tests(self, measure: str) -> dict[str, pd.DataFrame]:
        """The factors' effects and contrasts, with participants random."""
        if LEVELS not in self.trials:
            return {}
        means = self._trials.groupby(["participant", *levels.cell(self.trials)])[measure].mean()
        means = means.unstack(levels.cell(self.trials))
        of_cell, of_participant = scores.groups(self.trials, list(means.columns))
        cells = Cells.of(list(means.columns))
        asked = {"effects": list(cells.effects(False)), "factor_contrasts": list(cells.contrasts())}
        return {
            name: tester.table(
                terms,
                [
                    Result()
                    if t.weights is None
                    else people.test(means.to_numpy(float), of_participant, of_cell, t.weights)
                    for t in terms
                ],
            )
            for name, terms in asked.items()
            if terms
        }

    def _predicted(self, column: str) -> pd.DataFrame:
        table = self.modelled.fitted.table.pivot(index="stimulus", columns="model", values=column)
        return table.loc[self.trials["stimulus"]].set_axis(self.trials.index).astype(float)

    @cached_property
    def comparable(self) -> bool:
        offsets = self._predicted("prediction_deg").round(4)
        return len(offsets.drop_duplicates()) >= FEWEST_STIMULI

    def nearest(self) -> pd.DataFrame:
        """The distance of settings from each model's, once each participant's own bias is out."""
        apart = self._predicted("prediction_deg").rsub(self.trials["response_deg"], axis=0)
        own = apart.groupby(self.trials["participant"])
        table = nearness.ranking((apart - own.transform("mean")).abs(), self.trials, sampled=False)
        return table.join(
            pd.DataFrame({"bias_deg": own.mean().mean(), "sd_deg": own.std().mean()}), on="model"
        )

    def fitted_lambda(self) -> pd.DataFrame:
        """Each participant's best λ, with a bias of their own, and its RMS miss in degrees."""
        found = sweep(self.modelled.cases, configure("elastica"))
        place = pd.Index(self.modelled.planned["stimulus"]).get_indexer(self.trials["stimulus"])
        apart = pd.DataFrame(
            self.trials["response_deg"].to_numpy()[:, None] - found.offsets.T[place]
        )
        own = apart.groupby(self.trials["participant"].to_numpy())
        miss = own.std(ddof=0).dropna(how="all")
        best = miss.to_numpy().argmin(axis=1)
        columns = {
            "lam": np.take(found.values["lam"], best),
            "rms_deg": miss.min(axis=1).to_numpy(),
        }
        return pd.DataFrame({"participant": miss.index} | columns)
