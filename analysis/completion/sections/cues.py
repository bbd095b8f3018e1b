"""The report's section on local and global cues, and on the models' own uncertainty."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from amodal.analysis.completion import cues
from amodal.analysis.completion.measures import ALPHA, CONDITION
from amodal.analysis.completion.plots import GAP_AXIS, condition_name
from amodal.analysis.completion.results import Results
from amodal.analysis.report.page import Block, Heading, Plot, Section, Table
from amodal.analysis.report.style import GREY, legend, looks, panels, styled
from amodal.analysis.report.words import interval, listed

_BINS = 4


def section(study: Results) -> Section | None:
    """None unless one of the models that it needs was run."""
    parts = [part(study) for part in (_contribution, _uncertainty, _symmetry)]
    blocks = [block for part in parts for block in part.blocks]
    conclusions = [sentence for part in parts for sentence in part.conclusions]
    cautions = [sentence for part in parts for sentence in part.cautions]
    return Section("Local and global cues", blocks, conclusions, cautions) if blocks else None


def _contribution(study: Results) -> Section:
    missing = [name for name in (cues.GLOBAL, cues.LOCAL) if name not in study.model_names]
    if missing:
        hint = f"To test for global cues, add {listed(missing)} to --models."
        return Section("", [hint] if len(missing) == 1 else [])
    table = gains_table(study)
    local = cues.local_models(study.predictions)
    tested = set(table[CONDITION].itertuples(index=False, name=None))
    left_out = [
        f"{name} at {gap:g}%"
        for name, gap in study.trials.groupby(CONDITION).groups
        if (name, gap) not in tested
    ]
    cautions = []
    if left_out:
        cautions.append(
            f"The test for global cues leaves out {listed(left_out)}: it needs "
            f"{cues.FEWEST_SHAPES} answered shapes in a condition, and settings that vary."
        )
    if table.empty:
        return Section("", cautions, cautions=cautions)
    if study.trials["participant"].nunique() == 1:
        cautions.append("With one participant, the test for global cues speaks for that one only.")
    if absent := [name for name in cues.OTHER_LOCAL if name not in local]:
        cautions.append(
            f"The test for global cues is stricter with {listed(absent)} among the models."
        )
    shown = _labelled(table).assign(
        local_r2=100 * table["local_r2"],
        gain=[_percent(row) for row in table.itertuples()],
        p=table["p"],
    )
    names = {"local_r2": "local cues (%)", "gain": "added by the whole contour (%)"}
    blocks: list[Block] = [
        "Single settings, centred within participant and condition, are predicted from "
        f"{listed(local)}, which see only the ends of the gap, and then from {cues.GLOBAL} too, "
        "which sees the whole visible contour. The screen's centre, the shape's size and the "
        "probe's start count as local cues. The 95% intervals and p treat shapes and participants "
        "both as random. A class can gain less merely because the two models differ less on it, "
        f"and people may use global cues that {cues.GLOBAL} does not.",
        Plot(
            "global-contribution",
            "The share of the settings' variance that the whole contour explains beyond the local "
            "models, with 95% intervals.",
            partial(_gains, table.dropna(subset="stimuli")),
        ),
        Table(
            "global-contribution",
            "Shares of variance. A negative one means that the whole contour's part runs against "
            "the settings. p is two-sided and not adjusted; the CSV has proportions.",
            table,
            shown.rename(columns=names),
        ),
    ]
    return Section("", blocks, contribution_conclusions(table, study.cohort.who), cautions)


def gains_table(study: Results) -> pd.DataFrame:
    """A local observer may have another λ than the one that suits the true contours."""
    more, stimuli = None, study.modelled.planned.set_index("stimulus")
    if fit := study.explanation.fits.get("elastica"):
        more = (fit.best * stimuli["shape_unit_deg"]).to_frame("elastica")
    return cues.contribution(study.trials, study.predictions, more)


def _by_class(
    table: pd.DataFrame, figures: Callable[[Any], str], found: str, missing: str
) -> list[str]:
    """One statement for all classes. Only a reliable difference is worded as one."""
    rows = table[table["gap_percent"].isna()]
    classes, pairs = rows.dropna(subset="stimuli"), rows[rows["stimuli"].isna()]
    shown = (classes["r"] > 0) & (classes["p"] / 2 < ALPHA / max(len(classes), 1))

    def where(rows: pd.DataFrame) -> str:
        return listed(f"on {row.shape_class} shapes ({figures(row)})" for row in rows.itertuples())

    if not shown.any():
        return [f"{missing}: {where(classes)}."] * (len(classes) > 0)
    text = f"{found} {where(classes[shown])}."
    if not shown.all():
        text += f" The question stays open {where(classes[~shown])}."
    differing = pairs[pairs["p"] < ALPHA / max(len(pairs), 1)]
    if len(differing):
        told = (f"{row.shape_class}: {figures(row)}" for row in differing.itertuples())
        text += f" The classes differ reliably in this ({listed(told)})."
    elif len(pairs):
        text += " These data do not show that the classes differ in this."
    return [text]


def contribution_conclusions(table: pd.DataFrame, who: str) -> list[str]:
    return _by_class(
        table,
        lambda row: f"{_percent(row)}% of the variance",
        f"The whole contour explains the settings of {who} beyond the dots next to the gap",
        "No contribution of the whole contour beyond local cues was shown",
    )


def disagreement_conclusions(table: pd.DataFrame, who: str) -> list[str]:
    lead = cues.GLOBAL if cues.GLOBAL in set(table["model"]) else table["model"].iloc[0]
    return _by_class(
        table[table["model"] == lead],
        lambda row: f"r = {interval(row.r, row.ci_low, row.ci_high, 2)}",
        f"Where {lead} is less sure, {who} disagree more",
        f"It was not shown that {who} disagree more where {lead} is less sure",
    )


def _uncertainty(study: Results) -> Section:
    rows = cues.intervals(study.trials, study.predictions)
    if rows.empty:
        return Section("", [])
    coverage = rows.groupby(["model", *CONDITION], as_index=False).agg(
        stimuli=("covered", "size"), coverage=("covered", "mean"), mean_width=("width", "mean")
    )
    caption = "How often each model's 80% interval holds the truth, and its width in shape units."
    blocks: list[Block] = [
        Heading("Where the models are unsure"),
        Table("interval-coverage", caption, coverage, folded=True),
    ]
    table = cues.disagreement(study.trials, study.predictions)
    if table.empty:
        need = f"two participants and {cues.FEWEST_SHAPES} shapes in a condition"
        return Section("", [*blocks, f"Comparing that with disagreement needs {need}."])
    correlations = [interval(row.r, row.ci_low, row.ci_high, 2) for row in table.itertuples()]
    blocks += [
        Plot(
            "disagreement",
            "The mean distance of a setting from the other participants', against the width of a "
            "model's interval. Stimuli are grouped in quarters by width; "
            "bars are standard errors over stimuli, and the table has the test.",
            partial(_disagreement, rows.dropna()),
        ),
        Table(
            "disagreement",
            "The rank correlation of the two on single trials, within participant and condition, "
            "with the shape's size held fixed. Its 95% interval treats shapes and participants as "
            "random. p is not adjusted.",
            table,
            _labelled(table).assign(r=correlations, p=table["p"]),
            folded=True,
        ),
    ]
    return Section("", blocks, disagreement_conclusions(table, study.cohort.who))


def _symmetry(study: Results) -> Section:
    rows = study.predictions.query("model == 'symmetry' and failure == ''")
    if rows.empty:
        return Section("", [])
    names = {"none": "reflected", "part": "partly reflected", "all": "smooth instead"}
    table = pd.crosstab([rows[key] for key in CONDITION], rows["fallback"])
    table = table.reindex(columns=list(names), fill_value=0).rename(columns=names).reset_index()
    caption = "Stimuli by how symmetry completed them. Without a supported axis it is elastica."
    return Section("", [Heading("Symmetry"), Table("symmetry", caption, table)])


def _labelled(table: pd.DataFrame) -> pd.DataFrame:
    gaps = [f"{gap:g}" if pd.notna(gap) else "all" for gap in table["gap_percent"]]
    return table.filter(["model", *CONDITION, "stimuli"]).assign(gap_percent=gaps)


def _percent(row: Any) -> str:
    return interval(100 * row.gain, 100 * row.ci_low, 100 * row.ci_high, 1)


@styled
def _gains(table: pd.DataFrame) -> Figure:
    classes, look = table.groupby("shape_class"), looks([cues.GLOBAL])[cues.GLOBAL]
    figure, axes = panels(len(classes), sharey=True)
    for panel, (shape_class, rows) in zip(axes, classes, strict=True):
        gain, low, high = 100 * rows[["gain", "ci_low", "ci_high"]].to_numpy().T
        panel.axhline(0, color=GREY, lw=0.6)
        x = np.arange(len(rows))
        panel.errorbar(x, gain, [gain - low, high - gain], fmt=look.marker, c=look.colour, ms=8)
        panel.set_xticks(x, _labelled(rows)["gap_percent"])
        panel.set(title=shape_class, xlabel=GAP_AXIS, xlim=(-0.5, len(x) - 0.5))
    figure.supylabel("Added by the whole contour (% of variance)", fontsize=9)
    return figure


@styled
def _disagreement(rows: pd.DataFrame) -> Figure:
    conditions, models = rows.groupby(CONDITION), looks(rows["model"])
    figure, axes = panels(len(conditions), size_in=(3.0, 2.3), sharey=True)
    for panel, (condition, own) in zip(axes, conditions, strict=True):
        for model, part in own.groupby("model"):
            bins = part.groupby(np.ceil(part["width"].rank(pct=True) * _BINS))
            x, y, look = bins["width"].mean(), bins["disagreement"], models[model]
            panel.errorbar(x, y.mean(), y.sem(), color=look.colour, marker=look.marker, lw=1)
        panel.set(title=condition_name(*condition), xlabel="Width of the interval (shape units)")
    axes[0].set_ylim(bottom=0)
    figure.supylabel("Disagreement (shape units)", fontsize=9)
    legend(figure, models)
    return figure
