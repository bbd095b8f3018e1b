"""The motion report's figures."""

from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amodal.analysis.motion.results import SET, Run
from amodal.analysis.report.style import GREY, Look, legend, looks, panels, plain_log_ticks, styled

LOOKS = looks(["linear"]) | {"quadratic": Look("#D55E00", "^")}
_PERSON = looks(["human"])["human"]
_TRUE = Line2D([], [], color=GREY, linestyle="--", label="true path")
_CURVATURE, _ANGLE = "Curvature (1/°)", "Extrapolated angle (°)"
_RATIO = "ln evidence ratio, quadratic / linear"
MAX_NAMED = 40  # participants on one axis


def _grid(count: int, x: str, y: str) -> tuple[Figure, list[Any]]:
    figure, axes = panels(
        count, 4, (2.2, 1.9) if count > 2 else (3.3, 2.9), sharex=True, sharey=True
    )
    for index, ax in enumerate(axes):
        ax.set_xlabel(x if index + ax.get_gridspec().ncols >= count else "")
        ax.set_ylabel(y if ax.get_subplotspec().is_first_col() else "")
        ax.locator_params(nbins=4)
    return figure, axes


def _short(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:11]}…{name[-12:]}"


@styled
def angles(rows: pd.DataFrame, titles: dict[str, str]) -> Figure:
    """A panel for each participant in `titles`, from their rows of one set."""
    figure, axes = _grid(len(titles), _CURVATURE, _ANGLE)
    for ax, (participant, title) in zip(axes, titles.items(), strict=True):
        own = rows[rows["participant"] == participant]
        x = own["curvature_per_deg"]
        ax.plot(x, own["true_deg"], "--", color=GREY)
        for kind, look in LOOKS.items():
            ax.plot(x, own[f"{kind}_deg"], color=look.colour, marker=look.marker, ms=3, lw=1)
        ax.vlines(x, own["low_deg"], own["high_deg"], color=_PERSON.colour, zorder=3)
        ax.plot(x, own["angle_deg"], _PERSON.marker, color=_PERSON.colour, ms=3, zorder=3)
        ax.set_title(f"{_short(participant)}\n{title}")
    legend(figure, {"answers": _PERSON} | {f"{k} model": v for k, v in LOOKS.items()}, [_TRUE])
    return figure


@styled
def overview(rows: pd.DataFrame) -> Figure:
    """Everyone's angles by curvature, and against the end points of the model that they follow."""
    figure, (left, right) = panels(2, size_in=(3.8, 3.2))
    for _, own in rows.groupby(SET):
        kind = own["strategy"].iloc[0]
        look = {"color": LOOKS[kind].colour, "marker": LOOKS[kind].marker, "ms": 3, "alpha": 0.7}
        left.plot(own["curvature_per_deg"], own["angle_deg"], lw=0.8, **look)
        right.plot(own[f"{kind}_deg"], own["angle_deg"], lw=0, **look)
    for _, own in rows.drop_duplicates(["study", "curvature_per_deg"]).groupby("study"):
        left.plot(own["curvature_per_deg"], own["true_deg"], "--", color=GREY)
    right.axline((0, 0), slope=1, color=GREY, lw=0.6, zorder=0)
    left.set(xlabel=_CURVATURE, ylabel=_ANGLE)
    right.set(xlabel="End point of the better model (°)", ylabel=_ANGLE)
    legend(figure, {f"classed {kind}": look for kind, look in LOOKS.items()}, [_TRUE])
    return figure


@styled
def evidence(main: pd.DataFrame) -> Figure:
    main = main.sort_values("log_ratio")
    figure, (ax,) = panels(1, size_in=(5.5, 0.8 + 0.2 * min(len(main), MAX_NAMED)))
    ax.axvspan(-np.log(3), np.log(3), color="#eeeeee")
    colours = [LOOKS[kind].colour for kind in main["strategy"]]
    ax.barh(range(len(main)), main["log_ratio"], color=colours)
    ax.axvline(0, color="black", lw=0.6)
    names = main["participant"].map(_short) if len(main) <= MAX_NAMED else []
    ax.set_yticks(range(len(names)), names)
    ax.set(xlabel=f"← linear        {_RATIO}        quadratic →", ylabel="Participant")
    return figure


@styled
def sampling(means: pd.DataFrame, strategy: pd.Series) -> Figure:
    figure, (ax,) = panels(1, size_in=(max(5, 1.1 * means.shape[1]), 3.2))
    x = np.arange(means.shape[1])
    for kind, own in means.groupby(strategy):
        look = LOOKS[kind]
        ax.plot(x, own.T, ".-", color=look.colour, lw=0.6, alpha=0.35)
        # Cousineau and Morey's: without each participant's own mean, and corrected for that.
        within = own.sub(own.mean(axis=1), axis=0).sem() * np.sqrt(len(x) / (len(x) - 1))
        ax.errorbar(x, own.mean(), within, color=look.colour, marker=look.marker, capsize=3)
    ax.set_xticks(x, [name.replace(" at ", "\nat ") for name in means.columns])
    ax.set(xlabel="Target shown", ylabel="Mean extrapolated angle (°)")
    legend(figure, {f"classed {kind}": look for kind, look in LOOKS.items()})
    return figure


@styled
def sensitivity(both: pd.DataFrame) -> Figure:
    figure, (ax,) = panels(1, size_in=(5, 3.2))
    for kind, own in both.groupby("strategy"):
        look = LOOKS[kind]
        ax.plot(own["threshold_sd_ms"], own["log_ratio"], look.marker, color=look.colour)
    ax.axhline(0, color=GREY, lw=0.6)
    ax.set(xlabel="SD of the smoothness threshold (ms); less sensitive →", ylabel=_RATIO)
    if both["threshold_sd_ms"].max() > 10 * both["threshold_sd_ms"].min():
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    legend(figure, {f"classed {kind}": look for kind, look in LOOKS.items()})
    return figure


@styled
def psychometric(runs: dict[str, dict[str, Run]], x: str, y: str) -> Figure:
    """A panel for each participant, with a curve for each of their labelled runs."""
    figure, axes = _grid(len(runs), x, y)
    labels = list(dict.fromkeys(label for own in runs.values() for label in own))
    shades = mpl.colormaps["viridis"](np.linspace(0, 0.9, len(labels)))
    key = {n: Look(mpl.colors.to_hex(c), "o") for n, c in zip(labels, shades, strict=True)}
    for ax, (participant, own) in zip(axes, runs.items(), strict=True):
        for label, run in own.items():
            if run.fit:
                level, yes, count = run.fit.counts.T
                fine, colour = np.linspace(level[0], level[-1], 200), key[label].colour
                ax.plot(fine, run.fit.curve(fine), color=colour, lw=1)
                ax.scatter(level, yes / count, 60 * count / count.sum(), colour, lw=0, alpha=0.8)
        ax.set(title=_short(participant), ylim=(-0.05, 1.05))
    legend(figure, key)
    return figure
