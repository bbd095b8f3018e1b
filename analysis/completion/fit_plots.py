"""Figures of the models as fitted to people."""

import pandas as pd
from matplotlib.figure import Figure

from amodal.analysis.completion.plots import spread
from amodal.analysis.report.style import GREY, legend, looks, panels, styled

_MOST_NAMED = 40  # participants on one axis


@styled
def shares(explained: pd.DataFrame) -> Figure:
    """Each model's share of what could be explained, with its 95% interval.

    Args:
        explained: A study's `explained()`.
    """
    figure, (panel,) = panels(1, size_in=(5.2, 0.5 + 0.26 * len(explained)))
    for row, look in zip(explained.itertuples(), looks(explained["model"]).values(), strict=True):
        panel.plot([row.share_low, row.share_high], [row.Index] * 2, color=look.colour)
        panel.plot(row.share, row.Index, look.marker, color=look.colour, ms=6)
    for edge in (0, 1):
        panel.axvline(edge, color=GREY, lw=0.6)
    panel.set_yticks(explained.index, explained["model"])
    panel.set(xlabel="Share explained, on held-out shapes", ylim=(len(explained) - 0.4, -0.6))
    return figure


@styled
def explained_of_each(fits: pd.DataFrame) -> Figure:
    """The share of each participant's variance that each model explains.

    Args:
        fits: A study's `participant_fits()`.
    """
    systems, people = looks(sorted(set(fits["model"]))), pd.Index(fits["participant"].unique())
    figure, (panel,) = panels(1, size_in=(7.6, 3.2))
    panel.axhline(0, color=GREY, lw=0.6)
    for model, shift in spread(systems).items():
        own, look = fits[fits["model"] == model], systems[model]
        x = people.get_indexer(own["participant"]) + 0.6 * shift
        size = 5 if len(people) < _MOST_NAMED else 2.5
        panel.plot(x, own["explained"], look.marker, color=look.colour, ms=size)
    step = -(-len(people) // _MOST_NAMED)
    upright = sum(len(name) + 2 for name in people) > 90
    panel.set_xticks(range(0, len(people), step), people[::step], rotation=90 * upright)
    panel.set(xlabel="Participant", ylabel="Share of the variance explained")
    panel.set(xlim=(-0.7, len(people) - 0.3), ylim=(min(-0.05, fits["explained"].min()), 1))
    legend(figure, systems)
    return figure
