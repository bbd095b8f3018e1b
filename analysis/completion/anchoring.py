"""How much of the probe's start stays in a setting, and the settings without it.

A setting is taken to be (1 − pull) × aim + pull × start. The start is random, so the pull is the
slope of settings on starts. Starts lie inward of most true contours, so a pull looks like a bias.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.mixed.clustered import Clusters, Estimate

MOST_PULL = 0.8  # beyond this, too little of the aim is left to recover
FEWEST_DF = 10  # trials beyond one a condition, for a slope


@dataclass(frozen=True, eq=False)
class Anchoring:
    trials: pd.DataFrame

    @cached_property
    def _terms(self) -> pd.DataFrame:
        """Of a regression within participant and condition, in units of the probe's range."""
        trials, pair = self.trials, ["start_deg", "response_deg"]
        cells = trials.groupby(["participant", *cell(trials)])
        centred = trials[pair] - cells[pair].transform("mean")
        x, y = centred.div(trials["range_deg"], axis=0).to_numpy().T
        # Starts that the study has fixed show no pull.
        df = (1 - 1 / cells["start_deg"].transform("size")) * (abs(x) > 1e-9)
        return trials[["participant"]].assign(xy=x * y, xx=x * x, df=df)

    @cached_property
    def cohort(self) -> Estimate | None:
        if self._terms["df"].sum() < FEWEST_DF:
            return None
        clusters = Clusters.of(self.trials["stimulus"], self.trials["participant"])
        return clusters.ratio(*self._terms[["xy", "xx"]].to_numpy().T)

    @cached_property
    def _each(self) -> Estimate:
        terms = self._terms
        sums = terms.groupby("participant").sum()
        sums = sums[sums["df"] >= FEWEST_DF]
        own = sums["xy"] / sums["xx"]
        left = (terms["xy"] - terms["participant"].map(own) * terms["xx"]) ** 2
        se = np.sqrt(left.groupby(terms["participant"]).sum()[own.index]) / sums["xx"]
        return Estimate(own, se + 1e-12, sums["df"] - 1)

    @cached_property
    def estimated(self) -> pd.Series:
        """Each participant's pull, or the cohort's for one with too few trials."""
        everyone = self.trials["participant"].unique()
        return self._each.value.reindex(
            everyone, fill_value=self.cohort.value if self.cohort else 0
        )

    @property
    def general(self) -> bool:
        return bool(self.cohort and self.cohort.p < ALPHA)

    @cached_property
    def pulls(self) -> pd.Series:
        """Those that are reliable, and otherwise 0: allowing for no real pull only adds noise."""
        reliable = self._each.value.index[self._each.p < ALPHA / len(self.estimated)]
        return self.estimated.where(self.estimated.index.isin(reliable) | self.general, 0.0)

    def aims(self, pulls: pd.Series) -> pd.DataFrame:
        """The trials with each setting's aim in its place, less those whose aim cannot be told."""
        own = self.trials["participant"].map(pulls)
        rows, own = self.trials[own <= MOST_PULL], own[own <= MOST_PULL]
        aim = (rows["response_deg"] - own * rows["start_deg"]) / (1 - own)
        error = rows["error"] + (aim - rows["response_deg"]) / rows["shape_unit_deg"]
        return rows.assign(response_deg=aim, error=error)
