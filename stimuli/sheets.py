"""Contact sheets of shape sets, and the figure that compares their measures."""

import io
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from amodal.common.console import progress
from amodal.common.figures import figure_settings
from amodal.common.files import write_atomically
from amodal.stimuli.comparison import Summary
from amodal.stimuli.geometry import radii, turning_angles

COLUMNS, ROWS = 8, 6
_CELL_IN = 1.45
_COLOURS = ("#0072B2", "#E69F00")
_MEASURES = {
    "correlation": "Correlation of neighbouring angles, per shape",
    "compactness": "Compactness (1 is a circle)",
    "asymmetry": "Asymmetry (0 has a mirror axis)",
}


@figure_settings({})
def save(
    summaries: list[Summary], out: Path, lines: bool, check_out: Callable[[Path], None]
) -> list[Path]:
    """One PDF, or a PNG a page: NAME.png, NAME-2.png and so on. The measures come last."""
    count = 1 + sum(-(-len(s.shapes) // (COLUMNS * ROWS)) for s in summaries)
    pdf = out.suffix.lower() == ".pdf"
    paths = [out, *(out.with_stem(f"{out.stem}-{n}") for n in range(2, 1 + count * (not pdf)))]
    for path in paths:
        check_out(path)
    pages = progress(_pages(summaries, lines), "Drawing pages", count)
    if pdf:
        with PdfPages(content := io.BytesIO()) as book:
            for figure in pages:
                book.savefig(figure)
        write_atomically(out, content.getvalue())
    else:
        for figure, path in zip(pages, paths, strict=True):
            figure.savefig(content := io.BytesIO(), dpi=150)
            write_atomically(path, content.getvalue())
    return paths


def _pages(summaries: list[Summary], lines: bool) -> Iterator[Figure]:
    for summary in summaries:
        for first in range(0, len(summary.shapes), COLUMNS * ROWS):
            yield contact_sheet(summary, first, lines)
    yield _measures(summaries)


def contact_sheet(summary: Summary, first: int, lines: bool) -> Figure:
    """A page of shapes, each centred and scaled by its farthest dot, as in a trial."""
    names, groups = summary.measures.index, summary.measures["group"].to_numpy()
    last = min(first + COLUMNS * ROWS, len(names))
    height = 1.15 * -(-(last - first) // COLUMNS) + 0.3
    figure = Figure(figsize=(COLUMNS * _CELL_IN, height * _CELL_IN))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, COLUMNS), ylim=(-height, 0))
    axes.set_axis_off()
    axes.text(0.1, -0.2, f"{summary.title}: shapes {first + 1} to {last} of {len(names)}")
    for index in range(first, last):
        row, column = divmod(index - first, COLUMNS)
        x, y = column + 0.5, -0.78 - 1.15 * row
        points = summary.shapes[index]
        shown = (points - points.mean(axis=0)) * 0.46 / radii(points).max() + (x, y)
        if lines:
            axes.fill(*shown.T, facecolor="#EEEEEE", edgecolor="#888888", linewidth=0.4)
        axes.plot(*shown.T, "ko", markersize=1.1, markeredgewidth=0)
        twin = np.argmax(groups == groups[index])
        label = _short(names[index]) + f"\n= {_short(names[twin])}" * bool(twin != index)
        colour = "black" if twin == index else "#B3261E"
        axes.text(x, y - 0.48, label, ha="center", va="top", size=6, color=colour)
    return figure


def _short(name: str) -> str:
    return name if len(name) <= 28 else f"{name[:17]}…{name[-10:]}"


def _measures(summaries: list[Summary]) -> Figure:
    figure = Figure(figsize=(COLUMNS * _CELL_IN, 7), layout="constrained")
    panels = {
        "Turning angle, rad (positive is convex)": [
            turning_angles(s.shapes).ravel() for s in summaries
        ]
    }
    panels |= {
        label: [s.measures[key].to_numpy() for s in summaries] for key, label in _MEASURES.items()
    }
    for axes, (label, samples) in zip(figure.subplots(2, 2).flat, panels.items(), strict=True):
        pooled = np.concatenate(samples)
        bins = np.linspace(
            pooled.min() - 0.01, pooled.max() + 0.01, int(np.clip(len(pooled) ** 0.5, 8, 90))
        )
        for sample, colour in zip(samples, _COLOURS, strict=False):
            axes.hist(sample, bins, density=True, histtype="step", color=colour, linewidth=1.5)
        axes.set(xlabel=label, ylabel="Density")
        axes.spines[["top", "right"]].set_visible(False)
    figure.legend(axes.patches, [s.title for s in summaries], loc="outside upper center", ncols=2)
    return figure
