"""Running hypotheses through the mixed models, and putting their results into tables."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtrit

from amodal.analysis.completion import scores
from amodal.analysis.completion.hypotheses import Design, Hypothesis
from amodal.analysis.completion.levels import LEVELS, cell
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.completion.terms import Cells, Term
from amodal.analysis.mixed import crossed, folding
from amodal.analysis.mixed.result import LEAST_STIMULI, Result
from amodal.analysis.mixed.values import Values

Asked = dict[str, list[Hypothesis]]


@dataclass(frozen=True, eq=False)
class Tester:
    """The mixed models of one measure. Without factors, the cells are the conditions."""

    rows: pd.DataFrame
    measure: str

    @cached_property
    def design(self) -> Design:
        return _design(self.rows, self.measure)

    @cached_property
    def _sizes(self) -> pd.Series:
        return self.rows.groupby(cell(self.rows))["stimulus"].nunique()

    @property
    def cells(self) -> list[tuple]:
        return list(self._sizes.index)

    @cached_property
    def arrays(self) -> Values:
        return scores.arrays(self.rows, self.measure, self.design.systems, self.cells)

    @cached_property
    def _structure(self) -> folding.Structure:
        return scores.structure(self.rows, self.cells)

    def averaged(self, asked: Iterable[Hypothesis]) -> list[Hypothesis]:
        """Hypotheses about conditions, as ones about the mean of each condition's cells."""
        if LEVELS not in self.rows:
            return list(asked)
        inside = np.array([[own[:2] == c for own in self.cells] for c in self.design.conditions])
        enough = inside & (self._sizes.to_numpy() >= LEAST_STIMULI)
        inside = np.where(enough.any(axis=1, keepdims=True), enough, inside)
        spread = inside / inside.sum(axis=1, keepdims=True)
        return [h if h.weights is None else replace(h, weights=h.weights @ spread) for h in asked]

    def hypotheses(self, asked: Asked, gap_as_number: bool) -> Asked:
        """Those about conditions, and the factors' own. The factors' effects are people's."""
        asked = {name: self.averaged(own) for name, own in asked.items()}
        if LEVELS not in self.rows:
            return asked
        cells, systems = (
            Cells.of(self.cells, self._sizes.to_numpy() >= LEAST_STIMULI),
            self.design.systems,
        )

        def of(system: str, term: Term, named: bool = False) -> Hypothesis:
            own = np.eye(len(systems))[systems.index(system), :, None]
            weights = None if term.weights is None else own * term.weights[:, None]
            return Hypothesis(
                ({"system": system} if named else {}) | term.labels, weights, term.note
            )

        contrasts = list(cells.contrasts())
        more = {
            "effects": [
                *asked.get("effects", ()),
                *(of(HUMAN, t) for t in cells.effects(gap_as_number)),
            ],
            "factor_contrasts": [of(HUMAN, term) for term in contrasts],
            "factor_model_contrasts": [
                of(s, term, True) for s in systems[1:] for term in contrasts
            ],
        }
        return {name: own for name, own in (more | asked | more).items() if own}

    def results(self, weights: Sequence[np.ndarray], other: Values | None = None) -> list[Result]:
        """`other` takes the place of `arrays`: other answers to the same trials."""
        if LEVELS in self.rows:
            return folding.test(other or self.arrays, self._structure, weights)
        return crossed.test(other or self.arrays, weights)

    def run(self, asked: Asked) -> dict[str, pd.DataFrame]:
        weights = [h.weights for own in asked.values() for h in own if h.weights is not None]
        return tabled(asked, iter(self.results(weights)))


def tabled(asked: Asked, found: Iterator[Result]) -> dict[str, pd.DataFrame]:
    return {
        name: table(own, [Result() if row.weights is None else next(found) for row in own])
        for name, own in asked.items()
    }


def adjusted(p: Any) -> Any:
    return np.minimum(p * np.isfinite(p).sum(), 1)


def _design(rows: pd.DataFrame, measure: str) -> Design:
    systems = list(dict.fromkeys([HUMAN, *rows["system"].unique()]))
    has_value = rows.groupby([*CONDITION, "system", "stimulus"])[measure].count() > 0
    counts = has_value.groupby([*CONDITION, "system"]).sum().unstack(fill_value=0)[systems]
    return Design(systems, counts.index.tolist(), counts.to_numpy().T)


def p_values(results: Sequence[Result], sums: np.ndarray) -> np.ndarray:
    """`sums` counts each one's contrasts."""
    *_, f, df, epsilon1, epsilon2 = _numbers(results)
    return np.asarray(fdtrc(epsilon1 * sums, epsilon2 * df, f))


def _numbers(results: Sequence[Result]) -> np.ndarray:
    return np.array([(r.estimate, r.se, r.f, r.df, r.epsilon1, r.epsilon2) for r in results]).T


def table(asked: Sequence[Hypothesis | Term], results: Sequence[Result]) -> pd.DataFrame:
    estimate, se, f, df, epsilon1, epsilon2 = _numbers(results)
    sums = np.array([np.nan if row.weights is None else len(row.weights) for row in asked])
    p = p_values(results, sums)
    if "term" in asked[0].labels:
        columns = {
            "F": f,
            "df1": sums,
            "df2": df,
            "epsilon1": epsilon1,
            "epsilon2": epsilon2,
            "p": p,
        }
    else:
        margin = stdtrit(df, 0.975) * se
        columns = {
            "estimate": estimate,
            "se": se,
            "ci_low": estimate - margin,
            "ci_high": estimate + margin,
            "t": np.copysign(np.sqrt(f), estimate),
            "df": df,
            "p": p,
            "p_adjusted": adjusted(p),
        }
    labels = {name: [row.labels[name] for row in asked] for name in asked[0].labels}
    notes = [result.noting(row.note).note for row, result in zip(asked, results, strict=True)]
    return pd.DataFrame(labels | columns | {"note": notes})
