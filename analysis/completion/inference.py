"""The tables of tests on bias, MAE and MAD. docs/statistics.md gives their models."""

import numpy as np
import pandas as pd

from amodal.analysis.completion import hypotheses, measures
from amodal.analysis.completion import thesis_way as thesis
from amodal.analysis.completion.tester import Tester, adjusted, tabled
from amodal.common.errors import InputError

GAP_AS_NUMBER = {"bias": False, "mae": True, "mad": True}
NO_MODELS = pd.DataFrame(columns=["stimulus", "model", "error"])
_ROUNDING = 1e-4  # shape units: a model that differs by less between levels does not see them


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
    "factor_contrasts": "Differences between the levels of a factor, in people",
    "factor_model_contrasts": "The same in those models that a factor affects",
    "against_zero": "Each mean against zero",
    "gap_contrasts": "Differences between gaps",
    "slopes": "Slopes against zero, per 1% of gap",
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
            `error`, and `shape` if shapes are reused. Factors need `levels` and `item`, as in
            `Study.trials`.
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
    tester = Tester(rows, measure)
    design, as_number = tester.design, GAP_AS_NUMBER[measure]
    asked = hypotheses.tables(design, as_number)
    if method == "thesis":
        weights = [h.weights for own in asked.values() for h in own if h.weights is not None]
        found = iter(thesis.test(rows, measure, design, weights, as_number))
        return tabled(asked, found)
    done = tester.run(tester.hypotheses(asked, as_number))
    if (of_models := done.get("factor_model_contrasts")) is not None:
        differing = of_models["estimate"].abs() + of_models["se"] > _ROUNDING
        of_models = of_models[differing].reset_index(drop=True)
        done["factor_model_contrasts"] = of_models.assign(p_adjusted=adjusted(of_models["p"]))
    return {name: table for name, table in done.items() if len(table)}


def factor_tables(trials: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """The factors' effects on any other number that people's trials have."""
    tester = Tester(values(trials.assign(error=trials[column]), NO_MODELS), "bias")
    return tester.run(tester.hypotheses({}, gap_as_number=False))


def standard_errors(rows: pd.DataFrame, measure: str) -> pd.Series:
    """Of each system's mean in each cell, as in a test against zero."""
    tester = Tester(rows, measure)
    systems, cells = tester.design.systems, tester.cells
    weights = np.eye(len(systems) * len(cells)).reshape(-1, 1, len(systems), len(cells))
    index = pd.MultiIndex.from_tuples([(system, *own) for system in systems for own in cells])
    return pd.Series([result.se for result in tester.results(list(weights))], index)


def against(rows: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each other system's MAE less the reference's, in each condition."""
    tester = Tester(rows, "mae")
    return tester.run({"": tester.averaged(hypotheses.against(tester.design, reference))})[""]
