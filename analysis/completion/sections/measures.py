"""The thesis's results: bias, SD, MAE and MAD, and their tests."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

import pandas as pd

from amodal.analysis.completion import inference, plots
from amodal.analysis.completion.levels import LEVELS, cell
from amodal.analysis.completion.measures import HUMAN, MEASURES
from amodal.analysis.completion.plots import NAMES
from amodal.analysis.completion.results import Results
from amodal.analysis.completion.summary import summary as summarise
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.words import interval, listed, number
from amodal.models.registry import REFERENCE

_BARS = (
    "Bars are the tests' standard errors, with stimuli and participants both random. Systems share "
    "their stimuli, so judge a difference between two by its test and not by the bars."
)
_CAPTIONS = {
    "bias": "Bias: the mean signed error. Negative is inward, positive outward.",
    "sd": "SD of the signed error; for people, within a participant and then averaged.",
    "mae": "MAE: the mean absolute distance from the true contour.",
    "mad": "MAD: the mean absolute distance from the participants' mean setting. A person is "
    "measured against the others, which gives the noise ceiling (the top of the shaded area). "
    "A good model can fall below it, since a person's distance includes their own noise.",
}


def measures_section(study: Results) -> Section:
    summary, people = study.summary(), study.cohort.system
    shown = summary[["system", *cell(summary), "n"]]
    for measure in MEASURES:
        shown[NAMES[measure]] = [
            number(value) + ("" if pd.isna(se) else f" ± {number(se)}")
            for value, se in summary[[measure, f"{measure}_se"]].to_numpy(float)
        ]
    if summary["failed"].any():
        shown["failed"] = summary["failed"]
    blocks: list[Block] = [
        "All four are in shape units: the mean distance of a shape's dots from their centroid. "
        "Models are scored on the stimuli that at least one participant answered. The model "
        f"{REFERENCE} is a reference: it ignores the shape, and always bulges outward alike.",
        *(
            Plot(
                measure,
                f"{_CAPTIONS[measure]} {_BARS}",
                partial(plots.by_gap, summary, measure, people),
            )
            for measure in MEASURES
        ),
    ]
    if summary["shape_class"].nunique() > 1:
        caption = f"The shape classes side by side, for each system. {_BARS}"
        together = summary
        if LEVELS in summary:
            together = summarise(study.trials.drop(columns=LEVELS), study.modelled.with_reference)
            caption += " The factors' levels are pooled."
        blocks.append(Plot("classes", caption, partial(plots.by_class, together, people)))
    pooled = summarise(study.trials.assign(gap_percent=0), study.modelled.with_reference)
    rows = inference.values(study.trials, study.modelled.with_reference)
    blocks += [
        Table(
            "summary",
            "Mean ± standard error; n counts participants for people and stimuli for models.",
            summary,
            shown,
            folder="",
        ),
        Table(
            "all-gaps", "The same over all gaps.", pooled.drop(columns="gap_percent"), folded=True
        ),
        Table(
            "against-constant",
            f"MAE less that of {REFERENCE}. Below 0, a system gains something from the shape.",
            inference.against(rows, REFERENCE),
            folded=True,
        ),
        Table("participants", "Each participant's measures.", study.participants(), folded=True),
    ]
    merged = pd.Series(study.modelled.merged)
    cautions = [
        f"Gaps of {listed(f'{label:g}' for label in own.index)}% hide the same dots, so they "
        f"count as one gap of {gap:g}%."
        for gap, own in merged.groupby(merged)
    ]
    conclusions = list(_accuracy(summary, study.cohort.who))
    return Section("Bias, SD, MAE and MAD", blocks, conclusions, cautions)


def _accuracy(summary: pd.DataFrame, who: str) -> Iterator[str]:
    mae = summary.pivot(index=cell(summary), columns="system", values="mae")
    by_gap = mae[HUMAN].groupby("gap_percent").mean()
    steps = [f"{number(value, 2)} at the {gap:g}% gap" for gap, value in by_gap.items()]
    text = f"In shape units, {who} miss the true contour by {listed(steps)}."
    models = mae.drop(columns=HUMAN).mean(skipna=False).dropna()
    # A model that failed somewhere was spared those stimuli, so its error is not comparable.
    models = models.drop(summary.loc[summary["failed"] > 0, "system"], errors="ignore")
    others = models.drop(REFERENCE, errors="ignore")
    against = (
        [f"{number(models[REFERENCE], 2)} for a constant offset"] if REFERENCE in models else []
    )
    if len(others):
        lowest = ", the lowest of the other models on these shapes" * (len(others) > 1)
        against.append(f"{number(others.min(), 2)} for {others.idxmin()}{lowest}")
    if against:
        text += f" Over all conditions that is {number(mae[HUMAN].mean(), 2)}, against "
        text += f"{listed(against)}."
    yield text


def tests_section(study: Results, methods: Sequence[str]) -> Section:
    blocks: list[Block] = [
        "Estimates are in shape units, with unadjusted 95% intervals; a difference is first − "
        "second. Rows in bold are significant at 0.05. Click a table's caption to open it."
    ]
    for method in methods:
        blocks.append(inference.METHODS[method])
        for measure in inference.GAP_AS_NUMBER:
            blocks.append(Heading(f"{NAMES[measure]}. {inference.LABELS[method]}"))
            tables = study.tests(measure, method)
            tables = {name: own for name, own in tables.items() if not name.startswith("factor_")}
            blocks += test_tables(tables, measure, NAMES[measure], method, folded=None)
    return Section("Statistical tests", blocks)


def test_tables(
    tables: Mapping[str, pd.DataFrame],
    stem: str,
    title: str,
    method: str = "crossed",
    folded: bool | None = True,
) -> Iterator[Table]:
    """With `folded` None, only the main effects stand open."""
    default = method == "crossed"
    for name, table in tables.items():
        shown = table.drop(columns=["ci_low", "ci_high"], errors="ignore")
        if "estimate" in table:
            limits = table[["estimate", "ci_low", "ci_high"]].to_numpy()
            digits = 4 if name.startswith("slope") else 3
            shown["estimate"] = [interval(value, low, high, digits) for value, low, high in limits]
            shown["se"] = [number(se, digits) for se in table["se"]]
        caption = f"{title}: {inference.TITLES[name]}."
        if not default:
            caption += f" {inference.LABELS[method]}."
        if table["note"].nunique() == 1:  # said once, if there is anything to say
            caption = f"{caption} {shown.pop('note').iloc[0]}".strip()
        yield Table(
            f"{stem}-{name}".replace("_", "-"),
            caption,
            table,
            shown,
            folded=not default or (name != "effects" if folded is None else folded),
            folder="tests" if default else "tests-thesis-way",
        )
