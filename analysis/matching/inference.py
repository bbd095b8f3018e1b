"""The tests of occlusion, viewing time and distractor, with participants and stimuli both random.

Every cell of the design has a mean of its own. Participants and stimuli each get an intercept, and
an independent slope for every orthogonal contrast that varies within them: a stimulus that suffers
more than others from the cloth is no evidence about cloth in general.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations, product

import numpy as np
import pandas as pd
from scipy.linalg import helmert
from scipy.special import chdtrc, fdtrc, stdtrit

from amodal.analysis.mixed import laplace

FACTORS = ("occluded", "duration_s", "distractor")
GROUPINGS = {"participant": "participants", "stimulus": "stimuli"}
MOST_PAIRS = 30_000_000  # of a participant's and a stimulus's random effects


@dataclass(frozen=True, eq=False)
class Model:
    """Of one column of the trials, whose factors are categorical."""

    trials: pd.DataFrame
    column: str

    @cached_property
    def levels(self) -> dict[str, list]:
        """Of the factors that vary."""
        own = {
            f: list(self.trials[f].cat.remove_unused_categories().cat.categories) for f in FACTORS
        }
        return {factor: levels for factor, levels in own.items() if len(levels) > 1}

    @cached_property
    def _cells(self) -> tuple[np.ndarray, np.ndarray]:
        """The places in the full design of the cells that have trials, and each trial's cell."""
        place = np.zeros(len(self.trials), int)
        for factor, levels in self.levels.items():
            place = place * len(levels) + pd.Index(levels).get_indexer(self.trials[factor])
        filled, cell = np.unique(place, return_inverse=True)
        return filled, cell

    def _within(self, grouping: str) -> list[str]:
        counts = self.trials.groupby(grouping)[list(self.levels)].nunique()
        return [factor for factor in self.levels if (counts[factor] > 1).mean() > 0.5]

    def _contrasts(self, term: Sequence[str]) -> np.ndarray:
        """[contrast, cell of the full design]: Helmert's, each with a mean square of 1."""
        parts = (
            helmert(len(levels)) * len(levels) ** 0.5
            if factor in term
            else np.ones((1, len(levels)))
            for factor, levels in self.levels.items()
        )
        return reduce(lambda a, b: np.kron(a, b), parts, np.ones((1, 1)))

    @cached_property
    def slopes(self) -> dict[str, list[tuple[str, ...]]]:
        """Each grouping's random terms. The empty one is its intercept."""
        return {grouping: [(), *_terms(self._within(grouping))] for grouping in GROUPINGS}

    @cached_property
    def freedom(self) -> dict[str, tuple[int, int]]:
        """Each grouping's members, and how many are left after the means of its own cells."""
        found = {}
        for grouping in GROUPINGS:
            between = [factor for factor in self.levels if factor not in self.slopes_of(grouping)]
            count = self.trials[grouping].nunique()
            cells = len(self.trials[between].drop_duplicates()) if between else 1
            found[grouping] = count, count - cells
        return found

    def slopes_of(self, grouping: str) -> set[str]:
        return {factor for term in self.slopes[grouping] for factor in term}

    @cached_property
    def fit(self) -> laplace.Fit | str:
        """Or why there is none."""
        if self.trials.empty:
            return "there are no such trials"
        for grouping, (_, left) in self.freedom.items():
            if left < 2:
                return f"too few {GROUPINGS[grouping]} share a condition"
        filled, cell = self._cells
        first, second = (
            laplace.Grouping(
                pd.factorize(self.trials[grouping])[0],
                np.vstack([*map(self._contrasts, terms)]).T[filled[cell]],
            )
            for grouping, terms in self.slopes.items()
        )
        if first.design.shape[1] * second.design.shape[1] > MOST_PAIRS:
            return "there are too many participants and stimuli for one model"
        y = self.trials[self.column].to_numpy(float)
        if not np.ptp(y):
            return "all answers are alike"
        found = laplace.fit(y, cell, (first, second), binary=self.column == "correct")
        return found or "the mixed model did not converge"

    def _test(self, weights: np.ndarray, term: Sequence[str]) -> dict[str, float | str]:
        """Wald's test of [contrast, cell of the full design], and its small-sample form.

        Maximum likelihood takes no account of the means that it fits, so the variance is raised as
        REML would raise it in a balanced design, and F has the degrees of freedom that are left.
        """
        if isinstance(fit := self.fit, str):
            return {"note": f"Not tested: {fit}."}
        filled = self._cells[0]
        if np.delete(weights, filled, axis=1).any():
            return {"note": "Not tested: a combination of levels has no trials."}
        estimate = weights[:, filled] @ fit.means
        covariance = weights[:, filled] @ fit.covariance @ weights[:, filled].T
        chi2, df1 = estimate @ np.linalg.pinv(covariance) @ estimate, len(weights)
        between = [g for g in GROUPINGS if set(term) - self.slopes_of(g)] or [*GROUPINGS]
        df2 = min(left for _, left in self.freedom.values())
        raised = max(self.freedom[g][0] / self.freedom[g][1] for g in between)
        found: dict[str, float | str] = {}
        if df1 == 1:
            se = (covariance[0, 0] * raised) ** 0.5
            reach = se * stdtrit(df2, 0.975)
            found = {"estimate": estimate[0], "se": se}
            found |= {"low": estimate[0] - reach, "high": estimate[0] + reach}
        f = chi2 / df1 / raised
        return found | {
            **{"chi2": chi2, "wald_p": chdtrc(df1, chi2)},
            **{"F": f, "df1": df1, "df2": df2, "p": fdtrc(df1, df2, f), "note": ""},
        }

    @cached_property
    def terms(self) -> pd.DataFrame:
        """Main effects and interactions, each over equally weighted levels of the others."""
        rows = [
            {"term": " × ".join(term)} | self._test(self._contrasts(term), term)
            for term in _terms(list(self.levels))
        ]
        columns = ["term", "chi2", "wald_p", "F", "df1", "df2", "p", "note"]
        return pd.DataFrame(rows).reindex(columns=columns)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Each two levels of a factor, over all the trials and at each level of occlusion."""
        full = pd.DataFrame(product(*self.levels.values()), columns=list(self.levels))
        rows = []
        for factor, levels in self.levels.items():
            parts = {"all": np.ones(len(full), bool)}
            if factor != "occluded" and "occluded" in full:
                parts |= {"bare": full["occluded"] == 0, "cloth": full["occluded"] == 1}
            for (part, among), (a, b) in product(parts.items(), combinations(levels, 2)):
                weights = among * (1.0 * (full[factor] == b) - (full[factor] == a))
                found = self._test(np.array([weights]) / weights.clip(0).sum(), [factor])
                rows.append({"factor": factor, "trials": part, "level": b, "against": a} | found)
        columns = ["factor", "trials", "level", "against", "estimate", "se", "low", "high", "p"]
        return adjusted_within(pd.DataFrame(rows).reindex(columns=columns), ["factor", "trials"])

    @cached_property
    def spreads(self) -> pd.DataFrame:
        """The SD of each random effect."""
        rows = []
        if not isinstance(fit := self.fit, str):
            for (grouping, terms), sds in zip(self.slopes.items(), fit.sds, strict=True):
                names = [" × ".join(t) or "intercept" for t in terms for _ in self._contrasts(t)]
                rows += [(grouping, name, sd) for name, sd in zip(names, sds, strict=True)]
        return pd.DataFrame(rows, columns=["grouping", "term", "sd"])


def _terms(factors: Sequence[str]) -> Iterator[tuple[str, ...]]:
    for size in range(1, len(factors) + 1):
        yield from combinations(factors, size)


def adjusted_within(table: pd.DataFrame, family: list[str]) -> pd.DataFrame:
    """With Bonferroni's `p_adjusted`, among the rows that agree in these columns."""
    count = table.groupby(family)["p"].transform("count")
    return table.assign(p_adjusted=(table["p"] * count).clip(upper=1))
