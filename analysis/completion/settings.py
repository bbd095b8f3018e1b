"""What is left of people's settings once all that needs no look at the shape is taken out.

That *baseline* is fitted to each participant in each condition. It has their mean setting (in shape
units, in degrees and in dot spacings, which covers the shape's size on the screen), the probe's
start, and where the screen's centre lies on the probe line. Predictions lose the same.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.linalg import orth

from amodal.analysis.completion.levels import cell
from amodal.analysis.mixed.clustered import Clusters
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import spacing

FOLDS = 10
FEWEST_SHAPES = 15  # beyond what the baseline uses up; with fewer, no test keeps its level
CUES = ["degree", "spacing", "centre", "start"]  # each in shape units
_OWN_SLOPES_FROM = 15  # trials; a participant's smaller conditions share their slopes

Baseline = list[tuple[np.ndarray, np.ndarray]]  # some rows, and an orthonormal basis on them


def describe(stimuli: Mapping[str, Stimulus]) -> pd.DataFrame:
    """What the screen shows of each stimulus apart from its shape, in degrees."""
    rows = [(spacing(s.visible), float(s.line.offset_of((0, 0)))) for s in stimuli.values()]
    return pd.DataFrame(rows, pd.Index(list(stimuli)), ["spacing_deg", "centre_deg"])


def cells(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a participant and stimulus, with its `setting` and the `CUES`, in shape units.

    A cue whose column `trials` lacks is 0.
    """
    lengths = ["response_deg", "start_deg", "spacing_deg", "centre_deg"]
    numbers = [*lengths, "shape_unit_deg", "truth_deg", "error"]
    keys = ["participant", *cell(trials), "stimulus", "shape"]
    rows = (
        trials.reindex(columns=keys + numbers, fill_value=0.0).groupby(keys, as_index=False).mean()
    )
    rows["degree"] = 1 / rows["shape_unit_deg"]
    rows[["setting", "start", "spacing", "centre"]] = rows[lengths].mul(rows["degree"], axis=0)
    return rows


@dataclass(frozen=True, eq=False)
class Settings:
    """Arrays over the rows of `cells`."""

    rows: pd.DataFrame
    item: np.ndarray  # the place of each row's stimulus among the study's
    shape: np.ndarray
    reach: np.ndarray  # the share of a change in the aim that shows in the setting
    weight: np.ndarray  # gives each condition the same variance
    baseline: Baseline

    @classmethod
    def of(cls, trials: pd.DataFrame, stimuli: pd.Index, pulls: pd.Series) -> Self:
        rows = cells(trials)
        baseline = _baseline(rows)
        return cls(
            rows,
            stimuli.get_indexer(rows["stimulus"]),
            rows.groupby(["shape_class", "shape"]).ngroup().to_numpy(),
            np.maximum(1 - rows["participant"].map(pulls).to_numpy(float), 0),
            _weights(
                baseline, rows["setting"].to_numpy(), rows.groupby(cell(rows)).ngroup().to_numpy()
            ),
            baseline,
        )

    def answered(self, setting: np.ndarray) -> "Settings":
        """The same trials with other settings. What does not depend on those is not found again."""
        weight = _weights(self.baseline, setting, self._cell)
        found = replace(self, rows=self.rows.assign(setting=setting), weight=weight)
        vars(found).update(
            {name: getattr(self, name) for name in ("_cell", "enough", "clusters", "by_shape")}
        )
        return found

    @cached_property
    def _cell(self) -> np.ndarray:
        return np.asarray(self.rows.groupby(cell(self.rows)).ngroup())

    def on(self, kept: np.ndarray) -> "Settings":
        rows = self.rows[kept]
        return Settings(
            rows,
            self.item[kept],
            self.shape[kept],
            self.reach[kept],
            self.weight[kept],
            _baseline(rows),
        )

    def of_each(self) -> dict[str, "Settings"]:
        """Each participant's alone."""
        each = {}
        for name, at in self.rows.groupby("participant").indices.items():
            own = slice(at[0], at[-1] + 1)  # the rows are sorted by participant
            baseline = [(i - at[0], basis) for i, basis in self.baseline if at[0] <= i[0] <= at[-1]]
            each[str(name)] = Settings(
                self.rows[own],
                self.item[own],
                self.shape[own],
                self.reach[own],
                self.weight[own],
                baseline,
            )
        return each

    @cached_property
    def y(self) -> np.ndarray:
        return self.left(self.rows["setting"].to_numpy())

    def left(self, values: np.ndarray) -> np.ndarray:
        """What the baseline leaves of values in shape units: [row] or [any, row]."""
        return _left(self.baseline, values) * self.weight

    @cached_property
    def free(self) -> float:
        """The share of the rows that the baseline has not used up."""
        return 1 - sum(basis.shape[1] for _, basis in self.baseline) / len(self.rows)

    @cached_property
    def enough(self) -> bool:
        return self.free * len(np.unique(self.shape)) >= FEWEST_SHAPES

    @cached_property
    def fold(self) -> np.ndarray:
        return self.shape % FOLDS

    @cached_property
    def clusters(self) -> Clusters:
        return Clusters.of(self.shape, self.rows["participant"], max(self.free, 1e-9))

    @cached_property
    def by_shape(self) -> Clusters:
        """For whether there is anything in these participants, however much they differ."""
        return replace(self.clusters, members=self.clusters.members[:1])

    @cached_property
    def others(self) -> np.ndarray:
        """For each row, the mean `y` of the other participants on its stimulus; NaN if none."""
        total, count = np.bincount(self.item, self.y), np.bincount(self.item)
        rest = count[self.item] - 1
        return (total[self.item] - self.y) / np.where(rest, rest, np.nan)


def _weights(baseline: Baseline, setting: np.ndarray, cells: np.ndarray) -> np.ndarray:
    variance = (np.bincount(cells, _left(baseline, setting) ** 2) / np.bincount(cells))[cells]
    return np.where(variance > 1e-10, variance, np.inf) ** -0.5  # less is only rounding


def _left(baseline: Baseline, values: np.ndarray) -> np.ndarray:
    left = np.empty(values.shape)
    for at, basis in baseline:
        run = slice(at[0], at[-1] + 1) if at[-1] - at[0] < len(at) else at  # a slice is quicker
        part = values[..., run]
        left[..., run] = part - part @ basis @ basis.T
    return left


def _baseline(rows: pd.DataFrame) -> Baseline:
    own = rows.groupby(["participant", *cell(rows)]).ngroup().to_numpy()
    small = np.bincount(own)[own] < _OWN_SLOPES_FROM
    group = np.where(small, -1 - pd.factorize(rows["participant"])[0], own)
    cues, gap = rows[CUES].to_numpy(), rows["gap_percent"].to_numpy(float)[:, None] / 100
    baseline = []
    for at in pd.Series(group).groupby(group).indices.values():
        # Where conditions share slopes, those of the two lengths may still grow with the gap.
        design = np.hstack([own[at, None] == np.unique(own[at]), cues[at], cues[at, :2] * gap[at]])
        baseline.append((at, orth(design, rcond=1e-6)))  # stored numbers have six decimals
    return baseline
