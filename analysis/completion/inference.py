"""The tables of tests on bias, MAE and MAD. docs/statistics.md gives their models."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import stats

from amodal.analysis.completion import hypotheses, measures, scores
from amodal.analysis.completion import thesis_way as thesis
from amodal.analysis.completion.hypotheses import Design, Hypothesis
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.mixed import crossed
from amodal.analysis.mixed.result import Result
from amodal.common.errors import InputError

GAP_AS_NUMBER = {"bias": False, "mae": True, "mad": True}

LABELS = {
    "crossed": "Participants and stimuli random",
    "thesis": "The thesis's way, for comparison only: its p-values are too small",
}
METHODS = {
    "crossed": (
        "Each effect and contrast was tested in a linear mixed model of its own scores, with "
        "crossed random effects of stimulus and participant (REML, Satterthwaite's degrees of "
        "freedom), so that a model's value on a stimulus counted once. F tests were corrected for "
        "non-sphericity by Box's ε. Gap was a factor for bias and a number for MAE and MAD. "
        "Contrasts were Bonferroni-adjusted within each table."
    ),
    "thesis": (
        "For comparison with the thesis, system × class × gap was fitted by least squares with "
        "all rows taken as independent and each model's values entered once per participant, "
        "which makes p-values too small. Gap was a factor for bias and a number for MAE and MAD. "
        "Contrasts were Bonferroni-adjusted within each table."
    ),
}
TITLES = {
    "effects": "Main effects and interactions",
    "against_zero": "Each mean against zero",
    "gap_contrasts": "Differences between gaps",
    "slopes": "Slopes against zero, in shape units per 1% of gap",
    "slope_class_contrasts": "Differences in slope between shape classes",
    "slope_system_contrasts": "Differences in slope between systems",
    "intercepts": "Intercepts (the lines' values at a gap of 0%) against zero",
    "intercept_class_contrasts": "Differences in intercept between shape classes",
    "intercept_system_contrasts": "Differences in intercept between systems",
    "class_contrasts": "Differences between shape classes, averaged over gaps",
    "system_contrasts": "Differences between systems, averaged over gaps",
    "people_contrasts": "Each model against people, in each condition",
}


def tests(
    trials: pd.DataFrame, predictions: pd.DataFrame, measure: str, method: str = "crossed"
) -> dict[str, pd.DataFrame]:
    """The statistical tests of one measure, as a dict of tables.

    A contrast's estimate is `first` less `second`. A row that cannot be tested has no p and says
    why in `note`.

    Args:
        trials: One row a trial, with `participant`, `stimulus`, `shape_class`, `gap_percent` and
            `error`, and `shape` if shapes are reused.
        predictions: One row a stimulus and model, with `stimulus`, `model` and `error`.
        measure: "bias", "mae" or "mad".
        method: "crossed" treats participants and stimuli as random. "thesis" tests as the
            thesis did, for comparison only.
    """
    for kind, given, known in (("measure", measure, GAP_AS_NUMBER), ("method", method, METHODS)):
        if given not in known:
            raise InputError(f"There is no {kind} {given!r}. Choose from: {', '.join(known)}.")
    trials = trials[trials["error"].notna()]
    if trials.empty:
        raise InputError("There are no answered trials to test.")
    return tables(values(trials, predictions), measure, method)


def values(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """The rows of `measures.values`, with each stimulus's shape if `trials` names it."""
    rows = measures.values(trials, predictions)
    if "shape" in trials:
        rows["shape"] = rows["stimulus"].map(trials.groupby("stimulus")["shape"].first())
    return rows


def tables(rows: pd.DataFrame, measure: str, method: str) -> dict[str, pd.DataFrame]:
    """As `tests`, from the rows of `values`."""
    design = _design(rows, measure)
    asked = hypotheses.tables(design, GAP_AS_NUMBER[measure])
    weights = [row.weights for table in asked.values() for row in table if row.weights is not None]
    if method == "crossed":
        found = iter(crossed.test(scores.arrays(rows, measure, design), weights))
    else:
        found = iter(thesis.test(rows, measure, design, weights, GAP_AS_NUMBER[measure]))
    return {
        name: _table(table, [Result() if row.weights is None else next(found) for row in table])
        for name, table in asked.items()
    }


def standard_errors(rows: pd.DataFrame, measure: str) -> pd.Series:
    """Of each system's mean in each condition, as in its test against zero."""
    design = _design(rows, measure)
    cells = [(system, *condition) for system in design.systems for condition in design.conditions]
    weights = [design.weights(system, name, [gap])[None] for system, name, gap in cells]
    results = crossed.test(scores.arrays(rows, measure, design), weights)
    return pd.Series([result.se for result in results], pd.MultiIndex.from_tuples(cells))


def against(rows: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each other system's MAE less the reference's, in each condition."""
    design = _design(rows, "mae")
    asked = list(hypotheses.against(design, reference))
    weights = [row.weights for row in asked if row.weights is not None]
    return _table(asked, crossed.test(scores.arrays(rows, "mae", design), weights))


def _design(rows: pd.DataFrame, measure: str) -> Design:
    systems = list(dict.fromkeys([HUMAN, *rows["system"].unique()]))
    has_value = rows.groupby([*CONDITION, "system", "stimulus"])[measure].count() > 0
    counts = has_value.groupby([*CONDITION, "system"]).sum().unstack(fill_value=0)[systems]
    return Design(systems, counts.index.tolist(), counts.to_numpy().T)


def _table(asked: Sequence[Hypothesis], results: Sequence[Result]) -> pd.DataFrame:
    estimate, se, f, df, epsilon1, epsilon2 = np.array(
        [(r.estimate, r.se, r.f, r.df, r.epsilon1, r.epsilon2) for r in results]
    ).T
    sums = np.array([np.nan if row.weights is None else len(row.weights) for row in asked])
    p = stats.f.sf(f, epsilon1 * sums, epsilon2 * df)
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
        margin = stats.t.ppf(0.975, df) * se
        columns = {
            "estimate": estimate,
            "se": se,
            "ci_low": estimate - margin,
            "ci_high": estimate + margin,
            "t": np.copysign(np.sqrt(f), estimate),
            "df": df,
            "p": p,
            "p_adjusted": np.minimum(p * np.isfinite(p).sum(), 1),
        }
    labels = {name: [row.labels[name] for row in asked] for name in asked[0].labels}
    notes = [result.noting(row.note).note for row, result in zip(asked, results, strict=True)]
    return pd.DataFrame(labels | columns | {"note": notes})
