"""Stimuli with people's answers and the models' curves drawn on them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amodal.analysis.completion import levels, tangents
from amodal.analysis.completion.drawings import Drawings
from amodal.analysis.completion.plots import condition_name, wrapped
from amodal.analysis.completion.predictions import Modelled
from amodal.analysis.report.style import legend, looks, panels, styled
from amodal.stimuli.gaps import Stimulus

MOST = 12  # stimuli in a figure
_EACH, _TRUTH = "#9A9A9A", "#C9E3C9"


@styled
def overlay(trials: pd.DataFrame, modelled: Modelled, drawings: Drawings | None = None) -> Figure:
    """Stimuli spread evenly over the study. Each participant is grey, and their mean black."""
    rows = trials.drop_duplicates("stimulus").sort_values("stimulus")
    rows = rows.iloc[np.unique(np.linspace(0, len(rows) - 1, MOST).round().astype(int))]
    systems, curves = looks(model.name for model in modelled.run), modelled.fitted.curves
    figure, axes = panels(len(rows), 4, (2.6, 1.9 if modelled.inducers else 2.6))
    for panel, row in zip(axes, rows.itertuples(), strict=True):
        stimulus, own = (
            modelled.stimuli[row.stimulus],
            (trials["stimulus"] == row.stimulus).to_numpy(),
        )
        for run in stimulus.runs:
            panel.plot(*run.T, color="#333333", lw=1.2)
        if not modelled.inducers:
            panel.plot(*stimulus.missing.T, color=_TRUTH, lw=4, zorder=1)
        if drawings:
            panel.add_collection(LineCollection(list(drawings.curves[own]), colors=_EACH, lw=0.5))
            panel.plot(*drawings.means[row.stimulus].T, "k", lw=2.2, zorder=2.5)
        else:
            _settings(panel, stimulus, trials[own])
        for model, look in systems.items():
            if (curve := curves.get((row.stimulus, model))) is not None:
                wild = np.abs(curve - curve[0]).max() > 6 * stimulus.shape_unit
                line = Line2D(*curve.T, color=look.colour, lw=1.1, zorder=3)
                (panel.add_artist if wild else panel.add_line)(line)
        words = [] if modelled.inducers else [condition_name(row.shape_class, row.gap_percent)]
        words += [levels.name(getattr(row, levels.LEVELS, ""))]
        panel.set_title(
            wrapped(f"{row.stimulus}: {', '.join(filter(None, words))}".rstrip(": ")), size=8
        )
        panel.set_aspect("equal", adjustable="datalim")
        panel.set_axis_off()
    keys: Mapping[str, dict] = {
        "a participant": {"color": _EACH, "lw": 1},
        "their mean": {"color": "k", "lw": 2.2},
        **({} if modelled.inducers else {"true contour": {"color": _TRUTH, "lw": 4}}),
        **{name: {"color": look.colour} for name, look in systems.items()},
    }
    legend(figure, {}, [Line2D([], [], label=name, **key) for name, key in keys.items()])
    return figure


def _settings(panel: Any, stimulus: Stimulus, trials: pd.DataFrame) -> None:
    """A short line at each mean setting: along the tangent if one was set, and else level."""
    line, who = stimulus.line, trials["participant"]
    offsets = trials["response_deg"].groupby(who).mean()
    angles = tangents.mean(trials.get("tangent_deg", 0 * trials["response_deg"]), who)
    overall = tangents.mean(angles, pd.Series(0, angles.index))
    for at, turned, look in (
        (offsets, angles, (_EACH, 0.7)),
        ([offsets.mean()], overall, ("k", 2.2)),
    ):
        turn = np.radians(turned.to_numpy())[:, None]
        half = (line.along * np.cos(turn) - line.normal * np.sin(turn)) * line.chord / 14
        ends = np.stack([line.at(np.asarray(at)) + sign * half for sign in (-1, 1)], axis=1)
        panel.add_collection(LineCollection(list(ends), colors=look[0], lw=look[1], zorder=4))
