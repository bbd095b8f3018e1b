"""The figures of the matching report."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator

from amodal.analysis.dictionary import HUMAN
from amodal.analysis.matching.people import TIMED_S
from amodal.analysis.report.style import GREY, Look, legend, looks, panels, plain_log_ticks, styled

TITLES = ("Bare target", "Target under cloth")
_TIME_AXIS = "Viewing time (s)"
_KINDS = {"different": Look("#0072B2", "o"), "same": Look("#D55E00", "s")}


def _by_occlusion(table: pd.DataFrame, label: str) -> tuple[Figure, list[tuple[Any, pd.DataFrame]]]:
    parts = list(table.groupby("occluded"))
    figure, axes = panels(len(parts), size_in=(3.7, 3.0), sharey=True)
    for panel, (occluded, _) in zip(axes, parts, strict=True):
        panel.set_title(TITLES[occluded])
    axes[0].set_ylabel(label)
    return figure, [(panel, own) for panel, (_, own) in zip(axes, parts, strict=True)]


def _time_axis(panel: Any, durations: Sequence[str]) -> dict[str, int]:
    panel.set_xticks(range(len(durations)), durations)
    panel.set(xlim=(-0.5, len(durations) - 0.5), xlabel=_TIME_AXIS)
    return {name: place for place, name in enumerate(durations)}


def _time_looks(durations: Sequence[str]) -> dict[str, Look]:
    """Darker for longer."""
    shades = np.linspace(0.1, 1, len(durations))[:, None] if durations[1:] else np.ones((1, 1))
    colours = (1 - shades) * (120, 190, 235) + shades * (10, 30, 90)
    return {
        name: Look("#" + bytes(colour.astype(np.uint8)).hex(), "")
        for name, colour in zip(durations, colours, strict=True)
    }


def _named(times: Mapping[str, Look]) -> dict[str, Look]:
    return {name + " s" * name[-1].isdigit(): look for name, look in times.items()}


@styled
def by_time(
    table: pd.DataFrame, value: str, series: str, label: str, durations: Sequence[str], people: str
) -> Figure:
    """A value with its interval against viewing time, for each level of `series`."""
    own = {name: _KINDS.get(name, look) for name, look in looks(table[series]).items()}
    figure, parts = _by_occlusion(table, label)
    shifts = dict(zip(own, np.linspace(-0.3, 0.3, len(own) + 2)[1:-1], strict=True))
    for panel, rows in parts:
        places = _time_axis(panel, durations)
        panel.axhline(0.5 if value == "accuracy" else 0, color=GREY, lw=0.8, ls=":")
        for name, line in rows.groupby(series, sort=False):
            x, look = line["duration_s"].map(places).astype(float) + shifts[name], own[name]
            joined = 1.3 * (series == "distractor" or name == HUMAN)
            panel.plot(x, line[value], color=look.colour, marker=look.marker, lw=joined)
            panel.vlines(x, line["low"], line["high"], color=look.colour, lw=1)
    if value == "accuracy":
        parts[0][0].set_ylim(top=1.02)
    suffix = " category" * (series == "distractor")
    legend(figure, {people if name == HUMAN else name + suffix: k for name, k in own.items()})
    return figure


@styled
def times(trials: pd.DataFrame, durations: Sequence[str]) -> Figure:
    """Each participant's median, and the median of those."""
    keys = ["occluded", "duration_s", "distractor"]
    each = trials.groupby([*keys, "participant"], as_index=False)["rt_s"].median()
    kinds = {name: _KINDS.get(name, Look("k", "o")) for name in each["distractor"].unique()}
    shifts = dict(zip(kinds, np.linspace(-0.5, 0.5, len(kinds) + 2)[1:-1], strict=True))
    figure, parts = _by_occlusion(each, "Median response time (s)")
    for panel, rows in parts:
        places = _time_axis(panel, durations)
        for (duration, kind), own in rows.groupby(keys[1:]):
            x, look = places[duration] + shifts[kind], kinds[kind]
            scatter = np.linspace(-0.09, 0.09, len(own) + 2)[1:-1]
            shown = own["rt_s"].clip(TIMED_S[0] / 2, TIMED_S[1])
            panel.plot(x + scatter, shown, look.marker, color=look.colour, ms=3, mew=0, alpha=0.5)
            panel.hlines(shown.median(), x - 0.13, x + 0.13, color=look.colour, lw=2)
        _log_axis(panel, "y")
    legend(figure, {f"{name} category": look for name, look in kinds.items()})
    return figure


def _log_axis(panel: Any, axis: str) -> None:
    panel.set(**{f"{axis}scale": "log"})
    own = getattr(panel, f"{axis}axis")
    own.set_major_locator(LogLocator(subs=(1, 2, 5)))
    plain_log_ticks(own)


@styled
def learning(curves: pd.DataFrame, durations: Sequence[str]) -> Figure:
    figure, parts = _by_occlusion(curves, "Share correct")
    own = _time_looks(durations)
    for panel, rows in parts:
        for duration, line in rows.groupby("duration_s"):
            x, y, colour = line["position"], line["accuracy"], own[duration].colour
            panel.plot(x, y, color=colour, lw=1.3)
            panel.fill_between(x, y - line["se"], y + line["se"], color=colour, alpha=0.2, lw=0)
        panel.set_xlabel("Trial")
    legend(figure, _named(own))
    return figure


@styled
def iterations(
    table: pd.DataFrame, people: pd.DataFrame, durations: Sequence[str], who: str
) -> Figure:
    figure, parts = _by_occlusion(table, "Share correct")
    systems, own = looks(table["observer"]), _time_looks(durations)
    for panel, rows in parts:
        for row in people[people["occluded"] == rows["occluded"].iloc[0]].itertuples():
            panel.axhline(row.accuracy, color=own[row.duration_s].colour, lw=1, ls="--")
        for name, line in rows.groupby("observer"):
            x, colour = line["iteration"], systems[name].colour
            panel.plot(x, line["accuracy"], color=colour, lw=1.5)
            panel.fill_between(x, line["low"], line["high"], color=colour, alpha=0.15, lw=0)
        panel.axhline(0.5, color=GREY, lw=0.8, ls=":")
        panel.set_xlabel("Iteration")
        panel.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    dashed = [
        Line2D([], [], color=look.colour, ls="--", lw=1, label=f"{who}, {name}")
        for name, look in _named(own).items()
    ]
    legend(figure, {name: Look(look.colour, "") for name, look in systems.items()}, dashed)
    return figure


@styled
def settling(table: pd.DataFrame) -> Figure:
    """A dot for each stimulus."""
    figure, parts = _by_occlusion(table, "Response time (× participant's typical)")
    kinds = {name: _KINDS.get(name, Look("k", "o")) for name in sorted(set(table["distractor"]))}
    for panel, rows in parts:
        for kind, own in rows.groupby("distractor"):
            look = kinds[kind]
            panel.plot(
                own["settled_at"], own["time"], look.marker, color=look.colour, mew=0, alpha=0.6
            )
        _log_axis(panel, "x")
        panel.set_xlabel(f"Iteration at which {table['observer'].iloc[0]} settled")
    legend(figure, {f"{name} category": look for name, look in kinds.items()})
    return figure


@styled
def examples(rows: Mapping[str, Mapping[str, np.ndarray]]) -> Figure:
    """A column of pictures for each stimulus."""
    strips = [np.vstack([*pictures.values()]) for pictures in rows.values()]
    side, parts = strips[0].shape[1], list(next(iter(rows.values())))
    figure, (panel,) = panels(1, size_in=(1.35 * len(rows) + 0.4, 1.35 * len(parts)))
    panel.imshow(np.hstack(strips), cmap="gray", vmin=0, vmax=255)
    panel.set_xticks((np.arange(len(rows)) + 0.5) * side, list(rows), size=8)
    panel.set_yticks((np.arange(len(parts)) + 0.5) * side, parts)
    panel.tick_params(length=0)
    return figure
