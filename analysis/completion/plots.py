"""The report's plots. Each takes the table that it shows and returns a matplotlib figure."""

import textwrap
from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amodal.analysis.completion import levels
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.measures import CONDITION, HUMAN, MEASURES, mean_setting
from amodal.analysis.completion.quality import deviations
from amodal.analysis.report.style import (
    GREY,
    Look,
    legend,
    looks,
    outer_axes,
    panels,
    plain_log_ticks,
    styled,
)

NAMES = {"bias": "Bias", "sd": "SD", "mae": "MAE", "mad": "MAD"}
GAP_AXIS = "Gap (% of the contour)"
MOST_PANELS = 24  # the tables have every cell
_CLASS_LINES = ["-", "--", ":", "-."]


def condition_name(shape_class: str, gap_percent: float) -> str:
    return f"{shape_class}, {gap_percent:g}% gap"


def parts(table: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """The rows of each shape class at each combination of levels, by title."""
    if LEVELS not in table:
        return {str(name): rows for name, rows in table.groupby("shape_class")}
    place = {label: i for i, label in enumerate(levels.ordered(table[LEVELS]))}
    groups = sorted(table.groupby(["shape_class", LEVELS]), key=lambda g: (g[0][0], place[g[0][1]]))
    return {f"{name}, {levels.name(label)}": rows for (name, label), rows in groups[:MOST_PANELS]}


def wrapped(text: str) -> str:
    return textwrap.fill(text, 40)


def series(axes: Any, x: Any, y: Any, error: Any, look: Look, **line: Any) -> None:
    axes.errorbar(x, y, error, color=look.colour, marker=look.marker, lw=1.3, **line)


def _gap_axis(axes: Any, gaps: pd.Series) -> float:
    """Mark the gaps, and return the width over which systems may be spread around each."""
    ticks = np.unique(gaps)
    span = np.ptp(ticks) or 10
    axes.set_xticks(ticks, [f"{gap:g}" for gap in ticks])
    axes.set_xlim(ticks[0] - 0.1 * span, ticks[-1] + 0.1 * span)
    return span * (0.09 if len(ticks) > 1 else 0.14)


def spread(systems: dict[str, Look]) -> dict[str, float]:
    return dict(zip(systems, np.linspace(-0.5, 0.5, len(systems) + 2)[1:-1], strict=True))


@styled
def by_gap(summary: pd.DataFrame, measure: str, people: str = HUMAN) -> Figure:
    """A measure against the gap, with a line for each system.

    There is a panel for each shape class, at each combination of the factors' levels.

    Args:
        summary: The table from `Study.summary()`.
        measure: "bias", "sd", "mae" or "mad".
        people: What the figure calls the participants.
    """
    systems, classes = looks(summary["system"]), parts(summary)
    figure, axes = panels(len(classes), size_in=(3.8, 3.1), sharey=True)
    for panel, (shape_class, rows) in zip(axes, classes.items(), strict=True):
        width = _gap_axis(panel, summary["gap_percent"])
        panel.axhline(0, color=GREY, lw=0.6)
        for system, shift in spread(systems).items():
            own = rows[rows["system"] == system]
            x = own["gap_percent"] + shift * width
            order = 3 if system == HUMAN else 2
            series(panel, x, own[measure], own[f"{measure}_se"], systems[system], zorder=order)
            if system == HUMAN and measure == "mad":
                panel.fill_between(x, 0, own[measure], color="#000000", alpha=0.07, lw=0)
        panel.set(title=wrapped(shape_class), xlabel=GAP_AXIS)
    label_left(axes, f"{NAMES[measure]} (shape units)")
    people += " (noise ceiling)" * (measure == "mad")
    legend(figure, {people if name == HUMAN else name: look for name, look in systems.items()})
    return figure


def label_left(axes: list[Any], label: str) -> None:
    for panel in axes:
        if panel.get_subplotspec().is_first_col():
            panel.set_ylabel(label)


@styled
def by_class(summary: pd.DataFrame, people: str = HUMAN) -> Figure:
    """Shape classes side by side: a row a system, a column a measure.

    Args:
        summary: The table from `Study.summary()`.
        people: What the figure calls the participants.
    """
    systems = looks(summary["system"])
    classes = dict(zip(parts(summary), cycle(_CLASS_LINES)))
    figure, axes = panels(4 * len(systems), 4, (2.1, 1.25), sharex=True, sharey="col")
    for index, (system, look) in enumerate(systems.items()):
        for name, own in parts(summary[summary["system"] == system]).items():
            line = {"ls": classes[name], "mfc": look.colour if classes[name] == "-" else "w"}
            for panel, measure in zip(axes[4 * index :], MEASURES, strict=False):
                series(panel, own["gap_percent"], own[measure], own[f"{measure}_se"], look, **line)
        axes[4 * index].set_ylabel(people if system == HUMAN else system)
    for panel, measure in zip(axes, MEASURES, strict=False):
        panel.set_title(f"{NAMES[measure]} (shape units)")
        panel.update_datalim([(0, 0)], updatex=False)
    _gap_axis(axes[-1], summary["gap_percent"])
    for panel in axes:  # last, since each would have all the shared scales worked out anew
        panel.axhline(0, color=GREY, lw=0.6, zorder=1)
    outer_axes(axes, GAP_AXIS)
    lines = [
        Line2D([], [], color=GREY, ls=ls, marker="o", mfc=GREY if ls == "-" else "w", label=name)
        for name, ls in classes.items()
    ]
    legend(figure, {}, lines)
    return figure


@styled
def scatter(
    trials: pd.DataFrame, predictions: pd.DataFrame, title: str, people: str = HUMAN
) -> Figure:
    """People's errors against each model's, for the trials of one condition.

    Args:
        trials: One condition's rows of `Study.trials`.
        predictions: `Study.predictions`.
        title: The figure's title.
        people: What the figure calls the participants.
    """
    systems = looks(predictions["model"])
    figure, axes = panels(len(systems), 5, (2.2, 2.35), sharex=True, sharey=True)
    mean = mean_setting(trials)
    shown = predictions[predictions["stimulus"].isin(mean.index)]
    # One wild prediction must not shrink every panel.
    widest = max(trials["error"].abs().max(), 0.01)
    edge = np.clip(shown["error"].abs().fillna(0).max(), widest, 1.5 * widest)
    reach = 1.06 * edge
    axes[0].set(xlim=(-reach, reach), ylim=(-reach, reach))
    axes[0].locator_params(nbins=5)
    for panel, (model, look) in zip(axes, systems.items(), strict=True):
        errors = shown[shown["model"] == model].set_index("stimulus")["error"]
        beyond, errors = (errors.abs() > edge).sum(), errors.clip(-edge, edge)
        if beyond:
            note = f"{beyond} beyond, drawn at the edge"
            panel.text(0.03, 0.99, note, transform=panel.transAxes, va="top", size=7, color=GREY)
        panel.axline((0, 0), slope=1, color=GREY, lw=0.6)
        single = errors.reindex(trials["stimulus"]), trials["error"]
        panel.plot(*single, ".", color="#C8C8C8", ms=2.5, mew=0, rasterized=len(trials) > 2000)
        panel.plot(errors.reindex(mean.index), mean, look.marker, color=look.colour, ms=3.5, mew=0)
        panel.set_title(model)
    outer_axes(axes, "Model error (shape units)")
    label_left(axes, f"{people.capitalize()} error (shape units)")
    figure.suptitle(title)
    return figure


@styled
def correlations(table: pd.DataFrame) -> Figure:
    """Each model's correlation with people against the gap, under the noise ceiling.

    Args:
        table: The table from `Study.correlations()`.
    """
    table = table.dropna(subset="gap_percent")
    systems, classes = looks(table["model"]), parts(table)
    figure, axes = panels(len(classes), size_in=(3.8, 3.1), sharey=True)
    for panel, (shape_class, rows) in zip(axes, classes.items(), strict=True):
        width = _gap_axis(panel, table["gap_percent"])
        for model, shift in spread(systems).items():
            own, look = rows[rows["model"] == model], systems[model]
            x = own["gap_percent"] + shift * width
            series(panel, x, own["r"], None, look)
            panel.vlines(x, own["r_low"], own["r_high"], color=look.colour, lw=1)
        ceiling = rows.groupby("gap_percent")["ceiling"].median()
        panel.plot(ceiling.index, ceiling, "k_--", ms=16, lw=1)
        panel.set(title=wrapped(shape_class), xlabel=GAP_AXIS)
    axes[0].set_ylim(min(0, axes[0].get_ylim()[0]), 1.02)
    label_left(axes, "Correlation with single settings (r)")
    ceilings = [Line2D([], [], color="k", ls="--", lw=1, label="noise ceiling")]
    legend(figure, systems, ceilings if table["ceiling"].notna().any() else [])
    return figure


@styled
def time_course(trials: pd.DataFrame, bins: int = 12) -> Figure:
    """Deviation from the others, its size and response time over each session.

    Args:
        trials: `Study.trials`.
        bins: The most parts that a session is divided into.
    """
    deviation = deviations(trials)
    typical = deviation.abs().groupby([trials[key] for key in CONDITION]).transform("mean")
    rows = trials.assign(deviation=deviation, size=deviation.abs() / typical)
    part = pd.cut(rows["trial"], int(np.clip(rows["trial"].nunique() // 4, 1, bins)), labels=False)
    course = rows.groupby(["participant", "session", part.rename("bin")]).agg(
        trial=("trial", "mean"),
        deviation=("deviation", "mean"),
        size=("size", "mean"),
        rt_s=("rt_s", "median"),
    )
    labels = {
        "deviation": "Deviation (shape units)",
        "size": "Its size (× the condition's mean)",
        "rt_s": "Median response time (s)",
    }
    figure, axes = panels(3, size_in=(2.9, 2.6))
    time, mean = course["trial"].unstack("bin").T, course.groupby("bin").mean()
    for panel, (column, label) in zip(axes, labels.items(), strict=True):
        panel.plot(time, course[column].unstack("bin").T, color="#BBBBBB", lw=0.7)
        panel.plot(mean["trial"], mean[column], "ko-", ms=3)
        panel.set(xlabel="Trial", ylabel=label)
    for panel in axes[1:]:
        panel.set_ylim(0, 1.05 * panel.get_ylim()[1])
    return figure


@styled
def lambda_curves(curves: pd.DataFrame) -> Figure:
    """The elastica's training error against λ, with the chosen value marked.

    Args:
        curves: `Study.fitted.lambda_curves`.
    """
    colour, classes = looks(["elastica"])["elastica"].colour, curves.groupby("shape_class")
    lines = dict(zip(np.unique(curves["gap_percent"]), cycle(_CLASS_LINES)))
    figure, axes = panels(len(classes), size_in=(3.8, 2.8), sharey=True)
    for panel, (shape_class, rows) in zip(axes, classes, strict=True):
        for gap, own in rows.groupby("gap_percent"):
            panel.plot(own["lam"], own["mae"], color=colour, ls=lines[gap])
            best = own[own["chosen"]]
            panel.plot(best["lam"], best["mae"], "^", color=colour, mec="k", ms=7)
        panel.set(title=shape_class, xlabel="λ (chord = 1)", xscale="log")
        plain_log_ticks(panel.xaxis)
    axes[0].set_ylim(0, 2 * curves.loc[curves["chosen"], "mae"].max() or 1)
    label_left(axes, "Training MAE (shape units)")
    keys = [Line2D([], [], color=colour, ls=ls, label=f"{g:g}% gap") for g, ls in lines.items()]
    keys.append(Line2D([], [], color=colour, marker="^", mec="k", ls="", ms=7, label="chosen λ"))
    legend(figure, {}, keys)
    return figure
