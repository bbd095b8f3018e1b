"""The figures of the reports on fragments."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from scipy.ndimage import uniform_filter

from amodal.analysis.fragments.api import detect
from amodal.analysis.report.style import GREY, Look, legend, panels, styled
from amodal.stimuli.fragments.basis import Basis, corners_of
from amodal.stimuli.fragments.model import PLACES, Model, drawn
from amodal.stimuli.fragments.statistics import RELATIONS, Statistics, of_noise, reach_px
from amodal.stimuli.geometry import as_points

_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00")
_SHOWN_PX = 500  # of an example, each way


def _corners(panel: Any, corners: np.ndarray, colour: Any = "black", width: float = 1.3) -> None:
    lines = LineCollection(list(as_points(corners)), colors=colour, linewidths=width, clip_on=False)
    panel.add_collection(lines)


def _openings(basis: Basis) -> dict[str, Look]:
    openings = sorted(set(basis.table()["opening_deg"]))
    return {f"{own:g}°": Look(colour, "") for own, colour in zip(openings, _COLOURS, strict=False)}


def _colours(basis: Basis) -> np.ndarray:
    looks = _openings(basis)
    return np.array([looks[f"{own:g}°"].colour for own in basis.table()["opening_deg"]])


@styled
def detections(statistics: Statistics) -> Figure:
    basis, image = statistics.basis, statistics.example
    found, (rows, columns) = detect(image, basis), np.minimum(image.shape, _SHOWN_PX)
    kinds, places = found["fragment"].to_numpy(), (found["x"] - 1j * found["y"]).to_numpy()
    figure, axes = panels(2, size_in=(4.4, 4.4 * np.clip(rows / columns, 0.3, 1.3)))
    axes[0].imshow(image, cmap="gray")
    axes[1].imshow(image, cmap="gray", alpha=0.25)
    corners = corners_of(basis, kinds, places, basis.scale_px / 2).conj()
    axes[1].add_collection(
        LineCollection(list(as_points(corners)), colors=_colours(basis)[kinds], linewidths=0.6)
    )
    y, x = np.array(image.shape) / 2
    for panel in axes:
        panel.set(xlim=(x - columns / 2, x + columns / 2), ylim=(y + rows / 2, y - rows / 2))
        panel.set_axis_off()
    legend(figure, _openings(basis))
    return figure


@styled
def frequencies(sources: Sequence[Statistics]) -> Figure:
    figure, axes = panels(len(sources), 1, (8.6, 2.6), sharey=True)
    for panel, own in zip(axes, sources, strict=True):
        table = own.frequencies.sort_values(["opening_deg", "direction_deg"])
        kinds, x = table["fragment"].to_numpy(), np.arange(len(table))
        errors = 1000 * (table["high"] - table["frequency"]).fillna(0)
        panel.bar(x, 1000 * table["frequency"], yerr=errors, color=_colours(own.basis)[kinds])
        panel.set(title=own.name, ylabel="Per 1,000 pixels", xticks=[], xlim=(-0.6, len(x) - 0.4))
        panel.set_ylim(bottom=0, auto=True)
        icons = panel.inset_axes((0, -0.2, 1, 0.18), xlim=panel.get_xlim(), ylim=(-0.5, 0.5))
        icons.set(aspect="equal")
        icons.set_axis_off()
        _corners(icons, corners_of(own.basis, kinds, x + 0j, 0.42))
    legend(figure, _openings(sources[0].basis))
    return figure


@styled
def covariances(statistics: Statistics) -> Figure:
    """Of the first right angle with the four upright ones, and with the others that it faces."""
    basis, reach, table = statistics.basis, reach_px(statistics.basis), statistics.basis.table()
    upright = table.query("opening_deg == 90 and direction_deg % 90 == 0")["fragment"].tolist()
    facing = np.flatnonzero(basis.has[:, basis.directions // 2]).tolist()
    partners = list(dict.fromkeys(upright + facing))[:8]
    maps = uniform_filter(statistics.covariance[upright[0], partners] * 1e6, (1, 3, 3))
    away = np.hypot(*np.indices(maps.shape[1:]) - reach) > 3
    limit = max(abs(maps[:, away]).max(), 1e-9)
    figure, axes = panels(len(maps), 4, (2.2, 2.3), sharex=True, sharey=True)
    for panel, own, partner in zip(axes, maps, partners, strict=True):
        extent = np.array([-1, 1, -1, 1]) * (reach + 0.5)
        shown = panel.imshow(own, "RdBu_r", vmin=-limit, vmax=limit, origin="lower", extent=extent)
        peak = complex(*np.unravel_index(np.where(away, own, -np.inf).argmax(), own.shape)[::-1])
        places = np.array([0, peak - reach * (1 + 1j)])
        _corners(
            panel,
            corners_of(basis, np.array([upright[0], partner]), places, basis.scale_px / 2.5),
            ["black", "#117733"],
        )
        panel.set_title("{direction_deg:g}°, opening {opening_deg:g}°".format(**table.loc[partner]))
        panel.set(xlim=extent[:2], ylim=extent[2:], xlabel="x (px)", ylabel="y (px)")
        panel.label_outer()
    figure.colorbar(shown, ax=axes, label="Covariance × 10⁶", shrink=0.7)
    return figure


@styled
def collinear(sources: Sequence[Statistics]) -> Figure:
    figure, axes = panels(len(sources), size_in=(4.4, 3), sharey=True)
    looks = {name: Look(colour, "") for name, colour in zip(RELATIONS, _COLOURS, strict=False)}
    for panel, own in zip(axes, sources, strict=True):
        panel.axhline(0, color=GREY, lw=0.6)
        panel.axvline(own.basis.scale_px, color=GREY, lw=0.6, ls=":")
        for name, rows in own.collinear.query("distance_px >= 3").groupby("relation"):
            x, colour = rows["distance_px"], looks[str(name)].colour
            panel.plot(x, rows["correlation"], color=colour)
            panel.fill_between(x, rows["low"], rows["high"], color=colour, alpha=0.25, lw=0)
        noise = of_noise(own.basis).collinear.query("distance_px >= 3 and relation == 'facing'")
        (line,) = panel.plot(
            noise["distance_px"],
            noise["correlation"],
            "k--",
            lw=0.8,
            label="facing, in white noise",
        )
        panel.set(title=own.name, xlabel="Distance between the vertices (px)")
    axes[0].set_ylabel("Correlation")
    legend(figure, looks, [line])
    return figure


@styled
def configurations(model: Model, table: pd.DataFrame) -> Figure:
    rows = -(-len(table) // 8)
    figure, (panel,) = panels(1, size_in=(8.4, 1.2 * rows - 0.4))
    for i, row in enumerate(table.to_dict("records")):
        middle = 2.5 * (i % 8) - 2.9j * (i // 8)
        _corners(panel, middle + drawn(model, np.array([row[place] for place in PLACES])))
        panel.text(
            middle.real,
            middle.imag - 1.1,
            f"{row['probability']:.2g}",
            ha="center",
            va="top",
            color=GREY,
        )
    panel.set(xlim=(-1.2, 18.7), ylim=(1.3 - 2.9 * rows, 1.1), aspect="equal")
    panel.set_axis_off()
    return figure


@styled
def moments(model: Model) -> Figure:
    figure, axes = panels(2, size_in=(3.4, 3.2))
    titles = "Fragments at a place", "Pairs of fragments"
    for panel, title, *own in zip(
        axes, titles, (model.first, model.second), model.moments, strict=True
    ):
        x, y = (values.ravel() for values in own)
        panel.axline((0, 0), slope=1, color=GREY, lw=0.6)
        panel.plot(x, y, ".", color=_COLOURS[0], ms=3, rasterized=True)
        panel.set(title=title, xlabel="Measured share", ylabel="The model's share")
    return figure
