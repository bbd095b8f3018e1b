"""How every figure looks, and how it is saved.

Draw inside a function decorated with `@styled`, on a figure from `panels`. Text is never read as
mathtext, since it holds users' names; so a log axis needs `plain_log_ticks`.
"""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain, count, cycle
from statistics import fmean
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import NullFormatter, StrMethodFormatter

from amodal.analysis.report import saving
from amodal.common.figures import figure_settings

GREY = "#777777"
WARNING = "#B3261E"
_KEY_IN, _LETTER_IN, _WIDE_LETTER_IN = 0.65, 0.075, 0.09  # widths in a legend
_SETTINGS: dict[Any, Any] = {
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # placing titles automatically measures every tick label again
    "figure.titlesize": 11,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "lines.markersize": 4.5,
    "savefig.dpi": 170,
}
styled = figure_settings(_SETTINGS)


@dataclass(frozen=True)
class Look:
    colour: str
    marker: str


# The colour-blind-safe palettes of Okabe and Ito and of Paul Tol; markers repeat the distinction.
_LOOKS = {
    "human": Look("#000000", "o"),
    "linear": Look("#0072B2", "s"),
    "elastica": Look("#E69F00", "^"),
    "shapelet": Look("#009E73", "D"),
    "formlet": Look("#CC79A7", "v"),
    "euler": Look("#56B4E9", "<"),
    "symmetry": Look("#D55E00", "X"),
    "parts": Look("#6699CC", "h"),
    "exemplar": Look("#882255", "P"),
    "learned": Look("#332288", "*"),
    "learned-local": Look("#999933", ">"),
    "constant": Look("#777777", "d"),
    "synthesis": Look("#D55E00", "s"),
    "synthesis-pixels": Look("#AA4499", "^"),
    "bottom-up": Look("#0072B2", "D"),
    "fine-tuned": Look("#009E73", "v"),
}
_SPARE_COLOURS = ["#AA4499", "#DDCC77", "#117733", "#661100", "#44AA99"]


def looks(systems: Iterable[str]) -> dict[str, Look]:
    """A colour and marker for each system: fixed for ours, in order of appearance for others."""
    more = (mpl.colors.to_hex(mpl.colormaps["turbo"](i * 0.618 % 1)) for i in count(1))
    spare = map(Look, chain(_SPARE_COLOURS, more), cycle("ph8H"))
    return {name: _LOOKS.get(name) or next(spare) for name in dict.fromkeys(systems)}


def panels(
    count: int, columns: int = 3, size_in: tuple[float, float] = (3.3, 2.9), **subplots: Any
) -> tuple[Figure, list[Any]]:
    """A figure with `count` axes of `size_in` each, in even rows of at most `columns`."""
    rows = -(-count // columns)
    columns = -(-count // rows)
    width, height = max(size_in[0] * columns + 0.5, 4.8), size_in[1] * rows + 0.6
    figure = Figure(figsize=(width, height), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **subplots).flat)
    for index in range(count, len(axes)):
        axes[index].remove()
        axes[index - columns].xaxis.set_tick_params(labelbottom=True)
    return figure, axes[:count]


def outer_axes(axes: Sequence[Any], x_label: str) -> None:
    """In a dense grid of panels with shared scales, keep only the axes that show numbers."""
    for panel in axes:
        panel.xaxis.set_visible(panel.xaxis.get_tick_params()["labelbottom"])
        panel.yaxis.set_visible(panel.yaxis.get_tick_params()["labelleft"])
        panel.set_xlabel(x_label)


def legend(figure: Figure, entries: dict[str, Look], extra: Sequence[Line2D] = ()) -> None:
    """One legend under all the panels."""
    handles = [Line2D([], [], color=k.colour, marker=k.marker) for k in entries.values()]
    labels = [*entries, *(str(line.get_label()) for line in extra)]
    width = figure.get_figwidth()
    labels = [textwrap.fill(label, int((width - _KEY_IN) / _WIDE_LETTER_IN)) for label in labels]
    fitting = max(1, int(width / (_KEY_IN + _LETTER_IN * fmean(map(len, labels)))))
    rows = -(-len(labels) // fitting)
    while rows < len(labels) and _legend_width(labels, -(-len(labels) // rows)) > width:
        rows += 1
    lines = rows + sum(label.count("\n") for label in labels)
    figure.set_figheight(figure.get_figheight() + 0.2 * lines)
    figure.legend(
        [*handles, *extra], labels, loc="outside lower center", ncols=-(-len(labels) // rows)
    )


def _legend_width(labels: Sequence[str], columns: int) -> float:
    """In inches, roughly. Each column is as wide as its longest label."""
    parts = np.array_split([len(label) for label in labels], columns)
    return float(sum(_KEY_IN + _LETTER_IN * part.max() for part in parts))


def plain_log_ticks(axis: Axis) -> None:
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


@styled
def render(figure: Figure, stamp: str = "") -> dict[str, bytes]:
    """The figure as "png" and "pdf". `stamp` ("Simulated data") opens its title."""
    if stamp:
        title = figure.get_suptitle()
        figure.set_figheight(figure.get_figheight() + (0 if title else 0.2))
        figure.suptitle(f"{stamp}: {title}" if title else stamp, color=WARNING)
    with saving.laid_out(figure):
        return {"png": saving.png(figure), "pdf": saving.pdf(figure)}
