"""The stimuli on which a model fails worst, with every completion and every setting."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amodal.analysis.completion.plots import condition_name
from amodal.analysis.report.style import GREY, legend, looks, panels, styled
from amodal.analysis.report.words import number
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points

_DOTS: dict[str, Any] = {"color": "#333333", "marker": ".", "ms": 2.5, "ls": ""}
_TRUTH: dict[str, Any] = {"color": "#B0B0B0", "lw": 3}
_PROBE: dict[str, Any] = {"color": GREY, "lw": 0.8, "ls": ":"}
_SETTINGS: dict[str, Any] = {"color": "k", "marker": "o", "ms": 4, "mfc": "w", "mew": 0.8, "ls": ""}


@styled
def gallery(
    worst: pd.DataFrame,
    trials: pd.DataFrame,
    stimuli: Mapping[str, Stimulus],
    curves: Mapping[tuple[str, str], Points],
    models: list[str],
    degrees: bool = True,
) -> Figure:
    """A panel for each of one model's rows of `worst_stimuli`. That model is drawn heavier."""
    systems = looks(models)
    figure, axes = panels(len(worst), size_in=(2.9, 2.9))
    for panel, row in zip(axes, worst.itertuples(), strict=True):
        stimulus = stimuli[row.stimulus]
        b, a = stimulus.visible[[0, -1]]
        offsets = trials.loc[trials["stimulus"] == row.stimulus, "response_deg"].tolist()
        panel.plot(*np.vstack([a, stimulus.hidden, b]).T, **_TRUTH)
        panel.plot(*stimulus.visible.T, **_DOTS)
        panel.plot(*stimulus.line.at(offsets).T, **_SETTINGS, zorder=4)
        for model, look in systems.items():
            if (curve := curves.get((row.stimulus, model))) is None:
                continue
            line = Line2D(*curve.T, color=look.colour, lw=2.2 if model == row.model else 1)
            if model != row.model and np.abs(curve - a).max() > 6 * stimulus.shape_unit:
                panel.add_artist(line)  # a wild curve is cut off, and the shape stays large
                continue
            panel.add_line(line)
            offsets.append(np.median(stimulus.line.crossings(curve)))
            panel.plot(*stimulus.line.at(offsets[-1]), look.marker, color=look.colour, zorder=5)
        panel.plot(*stimulus.line.at([min(*offsets, 0), max(*offsets, 0)]).T, **_PROBE)
        (left, bottom), height = panel.dataLim.min, panel.dataLim.height
        if degrees:
            panel.plot([left, left + 1], [bottom - 0.06 * height] * 2, color=GREY, lw=1.5)
            panel.text(left + 1, bottom - 0.06 * height, " 1°", va="center", color=GREY, size=8)
        name = f"{row.stimulus}: {row.shape}"
        title = f"{condition_name(row.shape_class, row.gap_percent)}; error "
        panel.set_title(f"{title}{number(row.error, 2, signed=True)}\n{name[:46]}", size=8.5)
        panel.set_aspect("equal", adjustable="datalim")
        panel.set_axis_off()
    keys = {"visible dots": _DOTS, "true contour": _TRUTH, "probe line": _PROBE}
    keys["a participant's setting"] = _SETTINGS
    legend(figure, systems, [Line2D([], [], label=name, **key) for name, key in keys.items()])
    figure.suptitle(f"Largest errors of {worst['model'].iloc[0]} (shape units)")
    return figure
