"""The thesis's findings beside this data's. Each finding is a sign that some tests should show."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion import inference
from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import HUMAN
from amodal.analysis.mixed.result import THEIRS_ALONE

ALPHA = 0.05
LOCAL, GLOBAL = ["linear", "elastica"], ["shapelet", "formlet"]
MODELS = LOCAL + GLOBAL
SYSTEMS = [HUMAN, *MODELS]


@dataclass(frozen=True)
class Finding:
    topic: str
    thesis: str
    measure: str
    table: str
    sign: int  # of the estimate, or of `first` less `second`
    rows: dict[str, list[Any]]  # the values that the table's columns must have


# fmt: off
FINDINGS = [
    Finding("People's bias", "People are biased inward at the 50% gap.",
            "bias", "against_zero", -1, {"system": [HUMAN], "gap_percent": [50]}),
    Finding("Local models' bias", "Linear and elastica are biased inward at the 25 and 50% gaps.",
            "bias", "against_zero", -1, {"system": LOCAL, "gap_percent": [25, 50]}),
    Finding("Global models' bias", "Shapelets and formlets are biased outward at the 50% gap.",
            "bias", "against_zero", 1, {"system": GLOBAL, "gap_percent": [50]}),
    Finding("Bias by gap", "From 25 to 50%, people's and the local models' bias moves inward.",
            "bias", "gap_contrasts", -1,
            {"system": [HUMAN, *LOCAL], "first": [50], "second": [25]}),
    Finding("Global bias by gap", "From 25 to 50%, the global models' bias moves outward.",
            "bias", "gap_contrasts", 1, {"system": GLOBAL, "first": [50], "second": [25]}),
    Finding("Bias by class", "Every system is more outward on natural than on synthetic shapes.",
            "bias", "class_contrasts", 1,
            {"system": SYSTEMS, "first": ["natural"], "second": ["synthetic"]}),
    Finding("Most inward", "The linear model is more inward than every other system.",
            "bias", "system_contrasts", -1, {"first": ["linear"], "second": SYSTEMS}),
    Finding("People and elastica", "Elastica is more inward than people.",
            "bias", "system_contrasts", -1, {"first": ["elastica"], "second": [HUMAN]}),
    Finding("People and global models", "The global models are more outward than people.",
            "bias", "system_contrasts", 1, {"first": GLOBAL, "second": [HUMAN]}),
    Finding("Error by gap", "Every system's MAE grows with the gap.",
            "mae", "slopes", 1, {"system": SYSTEMS}),
    Finding("Error by class", "Every system's MAE grows faster on synthetic shapes.",
            "mae", "slope_class_contrasts", 1,
            {"system": SYSTEMS, "first": ["synthetic"], "second": ["natural"]}),
    Finding("Steepest error", "The linear model's MAE grows faster than every other system's.",
            "mae", "slope_system_contrasts", 1, {"first": ["linear"], "second": SYSTEMS}),
    Finding("People's error", "People's MAE grows more slowly than the global models'.",
            "mae", "slope_system_contrasts", -1, {"first": [HUMAN], "second": GLOBAL}),
    Finding("Closest to people", "Elastica is closer to people than the other three models.",
            "mad", "system_contrasts", -1, {"first": ["elastica"], "second": MODELS}),
    Finding("Noise ceiling", "People are closer to each other than any model is to them.",
            "mad", "system_contrasts", -1, {"first": [HUMAN], "second": MODELS}),
    Finding("Deviation by class", "MAD grows faster on synthetic shapes, except for linear.",
            "mad", "slope_class_contrasts", 1,
            {"system": [HUMAN, "elastica", *GLOBAL], "first": ["synthetic"],
             "second": ["natural"]}),
    Finding("Steepest deviation", "Shapelets' MAD grows faster than every other system's.",
            "mad", "slope_system_contrasts", 1, {"first": ["shapelet"], "second": SYSTEMS}),
]
# fmt: on


Tests = Mapping[str, Mapping[str, pd.DataFrame]]  # by measure and table
UNINFORMATIVE = "uninformative"


def judged(
    results: Tests, trials: pd.DataFrame, predictions: pd.DataFrame, uninformative: bool
) -> pd.DataFrame:
    """`compare`, and what each finding says about the participants.

    `people` is the verdict on the tests that involve them, and empty for a finding about models
    alone. `shuffled` is that verdict once each one's settings are dealt anew among the shapes of a
    condition. What agrees even then is no evidence of how people complete shapes.
    """
    table = compare(results).assign(people=compare(results, of_people=True)["verdict"], shuffled="")
    about_people = [
        f.measure == "mad" or any(HUMAN in v for v in f.rows.values()) for f in FINDINGS
    ]
    if uninformative:
        tested = table["verdict"].ne("not tested") & np.array(about_people)
        table.loc[tested, ["verdict", "people"]] = UNINFORMATIVE
    elif (agreeing := table["people"].isin(["agrees", "partly"])).any() and len(trials):
        mixed, needed = _shuffled(trials), {FINDINGS[i].measure for i in table.index[agreeing]}
        control = {measure: inference.tests(mixed, predictions, measure) for measure in needed}
        table["shuffled"] = compare(control, of_people=True)["verdict"].where(agreeing, "")
    return table.assign(people=table["people"].where(about_people, ""))


def _shuffled(trials: pd.DataFrame) -> pd.DataFrame:
    rng, unit = np.random.default_rng(0), trials["shape_unit_deg"]
    cells = (trials["response_deg"] / unit).groupby(
        [trials[k] for k in ("participant", *cell(trials))]
    )
    return trials.assign(error=cells.transform(rng.permutation) - trials["truth_deg"] / unit)


def compare(results: Tests, of_people: bool = False) -> pd.DataFrame:
    """One row a finding, from `inference.tests` for each measure.

    By the adjusted p-values, the verdict is "agrees" if all of a finding's tests show its sign,
    "partly" if some do, "differs" if none does and some show the opposite, "inconclusive" if none
    is significant, and "not tested" if the data allow no test.
    """
    rows = []
    for finding in FINDINGS:
        table = results.get(finding.measure, {}).get(finding.table)
        tests = pd.DataFrame() if table is None else _tests(table, finding)
        if of_people and finding.measure != "mad":  # every MAD is a distance from people
            tests = tests[tests.filter(["system", "first", "second"]).eq(HUMAN).any(axis=1)]
        rows.append((finding.topic, finding.thesis, *_judge(tests, finding)))
    return pd.DataFrame(rows, columns=["finding", "thesis", "this_data", "verdict"])


def _tests(table: pd.DataFrame, finding: Finding) -> pd.DataFrame:
    """The finding's rows, with contrasts turned its way round."""

    def among(turn: dict[str, str]) -> pd.DataFrame:
        wanted = [
            [value in values for value in table[turn.get(column, column)].tolist()]
            for column, values in finding.rows.items()
        ]
        return table[np.all(wanted, axis=0)]

    turn = {"first": "second", "second": "first"}
    if "first" not in table or (turned := among(turn)).empty:
        return among({})
    turned = turned.rename(columns=turn).assign(estimate=-turned["estimate"])
    return pd.concat([among({}), turned], ignore_index=True)


def _judge(tests: pd.DataFrame, finding: Finding) -> tuple[str, str]:
    if tests.empty or tests["p_adjusted"].isna().all():
        return (
            "These data lack the systems, gaps, classes or participants to test it.",
            "not tested",
        )
    p, estimate = tests["p_adjusted"].to_numpy(), tests["estimate"].to_numpy()
    significant, along = p < ALPHA, estimate * finding.sign > 0
    agree, opposite = significant & along, significant & ~along
    exceptions = {
        "Significantly opposite": opposite,
        "Not significant": p >= ALPHA,
        "Not tested": np.isnan(p),
    }
    ends = (
        np.format_float_positional(value, 2, fractional=False, trim="-", sign=True)
        for value in np.unique([np.nanmin(estimate), np.nanmax(estimate)])
    )
    unit = "shape units per 1% of gap" if finding.table.startswith("slope") else "shape units"
    span = " to ".join(ends).replace("-", "−")
    text = f"Found in {agree.sum()} of {len(tests)} ({span} {unit})."
    for kind, among in exceptions.items():
        if among.any():
            text += f" {kind}." if among.all() else f" {kind}: {'; '.join(_names(tests)[among])}."
    if any(THEIRS_ALONE in note for note in tests["note"].tolist()):
        text += " Holds for those who took part, not for people in general."
    if agree.any():
        return text, "agrees" if agree.all() else "partly"
    return text, "differs" if opposite.any() else "inconclusive"


def _names(tests: pd.DataFrame) -> pd.Series:
    """Each row by what sets it apart from the others."""
    formats = {"system": "{}", "first": "{}", "second": "against {}", "shape_class": "{}"}
    parts = {
        column: tests[column].map(form.format)
        for column, form in (formats | {"gap_percent": "{:g}%"}).items()
        if column in tests and tests[column].nunique() > 1
    }
    return pd.Series(
        [", ".join(row) for row in zip(*parts.values(), strict=True)] or "", tests.index
    )
