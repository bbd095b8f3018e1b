"""People's drawn curves, their mean, and their distances from other curves.

Each curve is taken at equal steps along its length. The mean curve averages corresponding points,
and the distance between two curves is the mean distance between those, in shape units.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.analysis.completion import nearness
from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.predictions import Modelled
from amodal.stimuli import strokes
from amodal.stimuli.geometry import Points

POINTS = 64
TRUTH, OTHERS = "true contour", "other participants"


@dataclass(frozen=True, eq=False)
class Drawings:
    trials: pd.DataFrame
    modelled: Modelled

    @cached_property
    def curves(self) -> np.ndarray:
        """[trial, point, xy] in degrees, from the last visible dot to the first."""
        stimuli = self.modelled.stimuli
        return np.array(
            [
                strokes.resampled(
                    strokes.joined(strokes.read_strokes(text), *stimuli[name].visible[[-1, 0]])[0],
                    POINTS,
                )
                for name, text in zip(self.trials["stimulus"], self.trials["strokes"], strict=True)
            ]
        )

    @cached_property
    def _own(self) -> pd.DataFrame:
        """Each participant's mean curve on each stimulus, as a row of coordinates."""
        flat = pd.DataFrame(self.curves.reshape(len(self.curves), -1), self.trials.index)
        return flat.groupby([self.trials["stimulus"], self.trials["participant"]]).mean()

    @cached_property
    def means(self) -> dict[str, Points]:
        """By stimulus. Each participant counts once."""
        return {
            str(name): row.to_numpy().reshape(-1, 2)
            for name, row in self._own.groupby("stimulus").mean().iterrows()
        }

    @cached_property
    def distances(self) -> pd.DataFrame:
        """A row a trial, and a column for each model, the others' mean and any true contour."""
        names, fitted = self.trials["stimulus"], self.modelled.fitted
        by_stimulus = self._own.groupby("stimulus")
        count = by_stimulus[0].transform("size") - 1
        others = (by_stimulus.transform("sum") - self._own).div(count.where(count > 0), axis=0)
        pairs = pd.MultiIndex.from_frame(self.trials[["stimulus", "participant"]])
        against = {OTHERS: others.loc[pairs].to_numpy().reshape(self.curves.shape)}
        known = {(name, model): curve for (name, model), curve in fitted.curves.items()}
        if not self.modelled.inducers:
            known |= {(name, TRUTH): self.modelled.stimuli[name].missing for name in names.unique()}
        even = {key: strokes.resampled(curve, POINTS) for key, curve in known.items()}
        for system in dict.fromkeys(system for _, system in even):
            failed = np.full((POINTS, 2), np.nan)
            against[system] = np.array([even.get((name, system), failed) for name in names])
        apart = {
            k: np.linalg.norm(self.curves - own, axis=2).mean(axis=1) for k, own in against.items()
        }
        return pd.DataFrame(apart, self.trials.index).div(self.trials["shape_unit_deg"], axis=0)

    def summary(self) -> pd.DataFrame:
        """The mean distance in each cell, with a column for each curve that was compared."""
        return (
            self.distances.groupby([self.trials[key] for key in cell(self.trials)])
            .mean()
            .reset_index()
        )

    def nearest(self) -> pd.DataFrame:
        models = self.distances.drop(columns=[OTHERS, TRUTH], errors="ignore")
        return nearness.ranking(models, self.trials, sampled=not self.modelled.inducers)

    def mean_table(self) -> pd.DataFrame:
        rows = [(name, *point) for name, curve in self.means.items() for point in curve.tolist()]
        return pd.DataFrame(rows, columns=["stimulus", "x_deg", "y_deg"])
