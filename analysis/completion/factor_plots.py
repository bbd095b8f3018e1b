"""Measures against the levels of a factor, and dot localisation's psychometric functions."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.special import ndtr

from amodal.analysis.completion import levels
from amodal.analysis.completion.levels import LEVELS
from amodal.analysis.completion.measures import HUMAN
from amodal.analysis.completion.plots import MOST_PANELS, label_left, series, spread, wrapped
from amodal.analysis.report.style import GREY, legend, looks, panels, styled

MOST_LINES = 12


def _along(table: pd.DataFrame, factor: str) -> tuple[list[str], dict[str, pd.DataFrame]]:
    """The factor's levels, and the rows of each combination of all else, with their `place`."""
    own = table[LEVELS].map(levels.split)
    shown = sorted({each[factor] for each in own} - {""}, key=levels.rank)
    names = {"shape_class": str, "gap_percent": "{:g}% gap".format}
    about = [
        table[k].map(form) for k, form in names.items() if k in table and table[k].nunique() > 1
    ]
    rest = own.map(
        lambda each: ", ".join(levels.phrase(k, v) for k, v in each.items() if v and k != factor)
    )
    titles = [", ".join(filter(None, words)) for words in zip(*about, rest, strict=True)]
    rows = table.assign(
        place=pd.Index(shown).get_indexer([each[factor] for each in own]), title=titles
    )
    rows = rows[rows["place"] >= 0].set_index(LEVELS).loc[lambda r: levels.ordered(r.index)]
    return shown, {str(title): part for title, part in rows.groupby("title", sort=False)}


def _level_axis(panel: Any, factor: str, shown: list[str]) -> None:
    panel.set_xticks(range(len(shown)), [level.replace("-", "−") for level in shown])
    panel.set(xlabel=factor, xlim=(-0.5, len(shown) - 0.5))


@styled
def by_factor(table: pd.DataFrame, factor: str, measures: Mapping[str, str]) -> Figure:
    """People's measures against a factor's levels, with a line for each combination of all else.

    Args:
        table: People's rows of `Study.summary()`.
        factor: The name of one of its factors.
        measures: The columns to draw, each with its axis label, like `{"bias": "Bias"}`.
    """
    shown, parts = _along(table, factor)
    lines = (
        looks(list(parts)[:MOST_LINES])
        if len(parts) > 1
        else dict.fromkeys(parts, looks([HUMAN])[HUMAN])
    )
    figure, axes = panels(len(measures), size_in=(3.0, 2.8))
    for panel, (measure, label) in zip(axes, measures.items(), strict=True):
        panel.axhline(0, color=GREY, lw=0.6)
        for name, shift in spread(lines).items():
            own = parts[name]
            series(
                panel, own["place"] + 0.3 * shift, own[measure], own[f"{measure}_se"], lines[name]
            )
        _level_axis(panel, factor, shown)
        panel.set_ylabel(label)
    if len(lines) > 1:
        legend(figure, lines)
    return figure


@styled
def systems_by_factor(
    table: pd.DataFrame, factor: str, measure: str, label: str, people: str
) -> Figure:
    """As `by_factor`, with a line for each system and a panel for each combination of all else."""
    shown, parts = _along(table, factor)
    systems, parts = looks(table["system"]), dict(list(parts.items())[:MOST_PANELS])
    figure, axes = panels(len(parts), size_in=(3.2, 2.8), sharey=True)
    for panel, (title, rows) in zip(axes, parts.items(), strict=True):
        for system, look in systems.items():
            own = rows[rows["system"] == system]
            errors = own[f"{measure}_se"] if system == HUMAN else None
            series(panel, own["place"], own[measure], errors, look, zorder=2 + (system == HUMAN))
        _level_axis(panel, factor, shown)
        panel.set_title(wrapped(title))
    label_left(axes, label)
    legend(figure, {people if name == HUMAN else name: look for name, look in systems.items()})
    return figure


@styled
def psychometric(choices: pd.DataFrame) -> Figure:
    """The share of "outside" against `apart`, a dot's offset from the location, in precisions."""
    figure, (panel,) = panels(1, size_in=(4.2, 2.8))
    bins = choices.groupby((2 * choices["apart"].clip(-4, 4)).round() / 2)["outside"]
    x = np.linspace(-4, 4, 81)
    panel.plot(x, ndtr(x), color=GREY, lw=1)
    panel.scatter(bins.mean().index, bins.mean(), 8 + 80 * bins.size() / bins.size().max(), "k")
    panel.set(xlabel="The dot's offset from the location (precisions)", ylabel="Share of “outside”")
    return figure
