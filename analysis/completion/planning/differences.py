"""Simulated studies for the tests of a bias or a difference. They go through the report's `Tester`.

An error is the stated effects, plus parts for the shape, the participant and the trial. Each study
draws its shapes anew, since the tests treat those as a sample.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion import hypotheses, inference, levels, scores, tester
from amodal.analysis.completion.effects import Effect
from amodal.analysis.completion.levels import CONDITION, LEVELS, cell
from amodal.analysis.completion.planning.sizing import answered
from amodal.analysis.completion.plots import condition_name
from amodal.analysis.completion.terms import Cells
from amodal.analysis.mixed import people
from amodal.analysis.mixed.result import Result
from amodal.conditions.seeds import seeded

_TABLES = {"gap_percent": "gap_contrasts", "shape_class": "class_contrasts"}


@dataclass(frozen=True, eq=False)
class Differences:
    """One design. `shown` has a row a stimulus, with its `mean` error and its noise."""

    shown: pd.DataFrame  # also `trial` and `stimulus_sd`
    pool: pd.DataFrame  # stimuli like those, with a model's `error`; needed where there is no SD
    participants: int
    bias_sd: float
    effect_sd: float
    effects: Sequence[Effect]
    of_bias: bool  # whether the bias is tested
    fixed: bool = False  # the stimuli are inducers, which are no sample

    def __getstate__(self) -> dict[str, Any]:
        """A worker builds the rest again, which is quicker than sending it."""
        return {name: getattr(self, name) for name in self.__dataclass_fields__}

    @cached_property
    def _rows(self) -> pd.DataFrame:
        return answered(self.shown, self.participants).assign(error=0.0)

    @cached_property
    def _tester(self) -> tester.Tester:
        return tester.Tester(inference.values(self._rows, inference.NO_MODELS), "bias")

    @cached_property
    def tests(self) -> dict[str, np.ndarray]:
        """By name, the weights of the report's tests that the effects are about."""
        asked: dict[str, Any] = {
            "factor_contrasts": list(Cells.of(self._tester.cells).contrasts())
            if LEVELS in self.shown
            else []
        }
        if not self.fixed:
            asked = self._tester.hypotheses(hypotheses.tables(self._tester.design, False), False)
        found = {}
        for row in asked.get("against_zero", ()) if self.of_bias else ():
            name = condition_name(*(row.labels[key] for key in CONDITION))
            found[f"bias: {name}"] = row.weights
        for effect in self.effects:
            for row in asked.get(_TABLES.get(effect.key, "factor_contrasts"), ()):
                pair = [levels.text(row.labels[key]) for key in ("first", "second")]
                if effect.level in pair and row.labels.get("factor", effect.key) == effect.key:
                    where = f", {row.labels['shape_class']}" if "shape_class" in row.labels else ""
                    found[f"{effect.key}: {' − '.join(pair)}{where}"] = row.weights
        return {name: weights for name, weights in found.items() if weights is not None}

    @cached_property
    def _strata(self) -> list[tuple[np.ndarray, np.ndarray | None]]:
        """For items that have the same cells: their places [item, cell], and the pool's errors."""
        found = []
        pool = dict(_by_cells(self.pool)) if len(self.pool) else {}
        for cells, places in _by_cells(self.shown):
            errors = None
            if self.shown["stimulus_sd"].iloc[places[0]].isna().any():
                errors = self.pool["error"].to_numpy()[pool[cells]]
                errors = errors[np.isfinite(errors).all(axis=1)]
                errors -= errors.mean(axis=0)
            found.append((places, errors))
        return found

    @cached_property
    def _arrays(self) -> dict[str, np.ndarray]:
        shown, seen = self.shown, np.zeros((self.participants, len(self.shown)), bool)
        seen[self._rows["participant"], self._rows["place"]] = True
        own = {name: shown[name].to_numpy(float) for name in ("mean", "trial", "stimulus_sd")}
        order = self._rows.drop_duplicates("stimulus")["place"].to_numpy()
        return own | {
            "seen": seen,
            "order": order,
            "cell": shown.groupby(cell(shown)).ngroup().to_numpy(),
        }

    def errors(self, rng: np.random.Generator) -> np.ndarray:
        """[participant, stimulus], also where a participant's group does not see it."""
        own, count = self._arrays, self.participants
        shared = own["mean"].copy()
        for places, pool in () if self.fixed else self._strata:
            if pool is None:
                shared[places] += own["stimulus_sd"][places] * rng.normal(size=(len(places), 1))
            else:
                shared[places] += pool[rng.integers(len(pool), size=len(places))]
        person = rng.normal(0, self.effect_sd / np.sqrt(2), (count, own["cell"].max() + 1))
        person += rng.normal(0, self.bias_sd, (count, 1))
        return np.asarray(
            shared + person[:, own["cell"]] + own["trial"] * rng.normal(size=own["seen"].shape)
        )

    def results(self, errors: np.ndarray) -> list[Result]:
        own, weights = self._arrays, list(self.tests.values())
        if self.fixed:
            in_cell = np.eye(own["cell"].max() + 1)[own["cell"]]
            means = errors @ in_cell / in_cell.sum(axis=0)
            return [people.test(means, self._groups[1], self._groups[0], each) for each in weights]
        errors, seen = errors[:, own["order"]], own["seen"][:, own["order"]]
        means = (errors * seen).sum(axis=0, keepdims=True) / seen.sum(axis=0)
        values = replace(
            self._tester.arrays,
            means=means,
            deviations=((errors - means) * seen)[None],
            closed_form=True,
        )
        return self._tester.results(weights, values)

    @cached_property
    def _groups(self) -> tuple[np.ndarray, np.ndarray]:
        return scores.groups(self._rows, self._tester.cells)

    def p_values(self, seed: int, runs: range) -> list[list[float]]:
        """[run, test]. One that cannot be run has 1."""
        size = self.participants, len(self.shown)
        found = [self.results(self.errors(seeded(seed, "power", *size, run))) for run in runs]
        return [
            np.nan_to_num(tester.p_values(own, np.ones(len(own))), nan=1).tolist() for own in found
        ]


def _by_cells(rows: pd.DataFrame) -> Iterator[tuple[tuple, np.ndarray]]:
    keys = list(rows[cell(rows)].itertuples(index=False, name=None))
    found: dict[tuple, list[list[int]]] = {}
    for places in rows.groupby("item" if "item" in rows else "stimulus").indices.values():
        own = sorted(places, key=keys.__getitem__)
        found.setdefault(tuple(keys[i] for i in own), []).append(own)
    return ((cells, np.array(places)) for cells, places in found.items())
