"""The thesis's results: bias, SD, MAE and MAD, their tests, and its findings beside this data's."""

from collections.abc import Iterator, Sequence

import pandas as pd

from amodal.analysis.completion import inference, measures, plots
from amodal.analysis.completion.measures import CONDITION, HUMAN, MEASURES
from amodal.analysis.completion.plots import NAMES, condition_name
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.words import counted, interval, listed, number

_BARS = "Bars are standard errors, over participants for people and over stimuli for models."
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
    shown = summary[["system", *CONDITION, "n"]]
    for measure in MEASURES:
        shown[NAMES[measure]] = [
            number(value) + ("" if pd.isna(se) else f" ± {number(se)}")
            for value, se in summary[[measure, f"{measure}_se"]].to_numpy(float)
        ]
    if summary["failed"].any():
        shown["failed"] = summary["failed"]
    blocks: list[Block] = [
        "All four are in shape units: the mean distance of a shape's dots from their centroid. "
        "Models are scored on the stimuli that at least one participant answered.",
        *(
            Plot(measure, f"{_CAPTIONS[measure]} {_BARS}", plots.by_gap(summary, measure, people))
            for measure in MEASURES
        ),
    ]
    if summary["shape_class"].nunique() > 1:
        caption = f"The shape classes side by side, for each system. {_BARS}"
        blocks.append(Plot("classes", caption, plots.by_class(summary, people)))
    pooled = measures.summary(study.trials.assign(gap_percent=0), study.predictions)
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
        Table("participants", "Each participant's measures.", study.participants(), folded=True),
    ]
    return Section("Bias, SD, MAE and MAD", blocks, list(_accuracy(summary, study.cohort.who)))


def _accuracy(summary: pd.DataFrame, who: str) -> Iterator[str]:
    mae = summary.pivot(index=CONDITION, columns="system", values="mae")
    by_gap = mae[HUMAN].groupby("gap_percent").mean()
    steps = [f"{number(value, 2)} at the {gap:g}% gap" for gap, value in by_gap.items()]
    text = f"In shape units, {who} miss the true contour by {listed(steps)}."
    models = mae.drop(columns=HUMAN).mean(skipna=False).dropna()
    if len(models):
        best = f"the most accurate model, {models.idxmin()}" if models.size > 1 else models.idxmin()
        text += f" Over all conditions that is {number(mae[HUMAN].mean(), 2)}, against "
        text += f"{number(models.min(), 2)} for {best}."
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
            blocks += _test_tables(study.tests(measure, method), measure, method)
    return Section("Statistical tests", blocks, _bias(study.tests("bias"), study.cohort.who))


def _test_tables(tables: dict[str, pd.DataFrame], measure: str, method: str) -> Iterator[Table]:
    default = method == "crossed"
    for name, table in tables.items():
        shown = table.drop(columns=["ci_low", "ci_high"], errors="ignore")
        if "estimate" in table:
            limits = table[["estimate", "ci_low", "ci_high"]].to_numpy()
            digits = 4 if name.startswith("slope") else 3
            shown["estimate"] = [interval(value, low, high, digits) for value, low, high in limits]
            shown["se"] = [number(se, digits) for se in table["se"]]
        caption = f"{NAMES[measure]}: {inference.TITLES[name]}."
        if not default:
            caption += f" {inference.LABELS[method]}."
        if table["note"].nunique() == 1:  # said once, if there is anything to say
            caption = f"{caption} {shown.pop('note').iloc[0]}".strip()
        yield Table(
            f"{measure}-{name}".replace("_", "-"),
            caption,
            table,
            shown,
            folded=not default or name != "effects",
            folder="tests" if default else "tests-thesis-way",
        )


def _bias(tables: dict[str, pd.DataFrame], who: str) -> list[str]:
    if "against_zero" not in tables:
        return []
    rows = tables["against_zero"].query("system == @HUMAN").dropna(subset="p_adjusted")
    if rows.empty:
        return []
    parts = []
    for direction, sign in (("inward", -1), ("outward", 1)):
        found = rows[(rows["p_adjusted"] < 0.05) & (sign * rows["estimate"] > 0)]
        if len(found):
            top = found.loc[found["estimate"].abs().idxmax()]
            size = interval(top["estimate"], top["ci_low"], top["ci_high"], 2)
            parts.append(
                f"{direction} in {len(found)} of {counted(len(rows), 'condition')} (most for "
                f"{condition_name(*top[CONDITION])}: {size} shape units)"
            )
    notes = " ".join(rows["note"].unique())
    if not parts:
        return [f"No condition shows a reliable bias of {who}, inward or outward."]
    return [f"The settings of {who} are reliably biased {listed(parts)}. {notes}".strip()]


def findings_section(study: Results) -> Section:
    findings = study.findings()
    verdicts = findings["verdict"].value_counts()
    phrases = {
        "agrees": "agree with {}",
        "partly": "partly agree with {}",
        "differs": "differ from {}",
        "inconclusive": "leave {} open",
        "not tested": "cannot test {}",
    }
    parts = [phrase.format(verdicts[key]) for key, phrase in phrases.items() if key in verdicts]
    blocks: list[Block] = [
        "The thesis (Factors in Perceptual Shape Completion) had its own shapes and 12 "
        "participants, and its tests counted each model's values once per participant. The "
        "verdicts here rest on tests with participants and stimuli random, which are stricter.",
        Table("thesis-findings", "The thesis's findings beside this data's.", findings),
    ]
    conclusion = f"Of the thesis's {len(findings)} findings, these data {listed(parts)}."
    return Section("Beside the thesis", blocks, [conclusion])
