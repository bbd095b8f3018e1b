"""The page of a power analysis, and its tables."""

from collections.abc import Iterator
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from amodal.analysis.planning.asked import Outcome
from amodal.analysis.report.page import Block, Plot, Section, Table, write_page
from amodal.analysis.report.style import GREY, legend, looks, panels, styled
from amodal.analysis.report.words import interval, listed

TARGETS = (0.8, 0.9)
EVERY = "all of these"
MOST_PANELS = 24


def cheapest(power: pd.DataFrame, hours: dict[int, float]) -> pd.DataFrame:
    """For each test and target, the design that reaches it in the fewest hours, if any does.

    With several tests, `EVERY` is the design in which each of them does.
    """
    if power["test"].nunique() > 1:
        weakest = power.loc[power.groupby(["participants", "trials"])["power"].idxmin()]
        power = pd.concat([weakest.assign(test=EVERY), power], ignore_index=True)
    power = power.assign(hours=power["participants"] * power["trials"].map(hours))
    rows = []
    for test, own in power.groupby("test", sort=False):
        for target in TARGETS:
            enough = own[own["power"] >= target].sort_values(["hours", "participants"])
            rows.append(
                {"test": test, "target": target} | (dict(enough.iloc[0]) if len(enough) else {})
            )
    columns = ["test", "target", "participants", "trials", "hours", "power", "low", "high"]
    return pd.DataFrame(rows, columns=columns).astype({"participants": "Int64", "trials": "Int64"})


def chosen(power: pd.DataFrame, hours: dict[int, float]) -> tuple[int, int]:
    """The cheapest design that gives every test the first target, or else the largest."""
    first = cheapest(power, hours).iloc[0]
    own = power[["participants", "trials"]].max() if pd.isna(first["hours"]) else first
    return int(own["participants"]), int(own["trials"])


def write(folder: Path, name: str, outcome: Outcome) -> list[Section]:
    power, designs = outcome.power.round(4), cheapest(outcome.power, outcome.hours)
    shown = power.drop(columns=["low", "high"])
    shown["power"] = [interval(row.power, row.low, row.high, 2) for row in power.itertuples()]
    blocks: list[Block] = [
        "Power is the share of simulated studies in which a test finds what is there. Trials are "
        f"{outcome.unit}. "
        "The 95% intervals are those of the simulation: they do not cover wrong assumptions.",
        Plot(
            "power",
            "Power against the number of participants. The lines mark 80 and 90%.",
            partial(curves, power),
        ),
        Table(
            "cheapest",
            (
                "The cheapest of the designs tried. Hours are those of all participants together, "
                "with practice but without breaks or setting up."
            ),
            designs,
        ),
        Table("power", "Every design and test.", power, shown, folder=""),
    ]
    sections = [Section("Power", blocks, list(_conclusions(designs, outcome)), outcome.cautions)]
    if len(outcome.confusion):
        sections.append(_confusion(outcome))
    sections.append(Section("For a preregistration", [" ".join(_paragraph(outcome))]))
    write_page(
        folder,
        f"Power: {name}",
        f"Simulated with amodal {version('amodal')}.",
        "Simulated observers",
        sections,
    )
    return sections


def _conclusions(designs: pd.DataFrame, outcome: Outcome) -> Iterator[str]:
    first = designs[: len(TARGETS)]
    what = "every test" if (test := first["test"][0]) == EVERY else f"“{test}”"
    for row in first.dropna(subset="hours").itertuples():
        yield (
            f"The cheapest design with {row.target:.0%} power for {what} has {row.participants} "
            f"participants and {row.trials} {outcome.unit}: {row.hours:.1f} hours of testing."
        )
    if len(missed := first[first["hours"].isna()]):
        best = outcome.power.groupby("test", sort=False)["power"].max()
        weak = (
            f"{test} ({power:.0%})" for test, power in best[best < missed["target"].max()].items()
        )
        at_best = f" At best: {text}." if (text := listed(weak, 6)) else ""
        yield f"No design that was tried gives {what} {missed['target'].min():.0%} power.{at_best}"


def _confusion(outcome: Outcome) -> Section:
    table, size = outcome.confusion, chosen(outcome.power, outcome.hours)
    own = table[(table["participants"] == size[0]) & (table["trials"] == size[1])]
    true = list(own["true"].unique())
    grid = own.pivot(index="true", columns="named", values="share")
    grid = grid.reindex(true, columns=list(dict.fromkeys([*true, *grid.columns]))).fillna(0)
    caption = (
        f"With {size[0]} participants and {size[1]} {outcome.unit}: for each true model, the share "
        "of verdicts that name each model, leave the choice open or name none."
    )
    wrong = own[own["named"].isin(true) & (own["named"] != own["true"])]
    found = "No model was mistaken for another there."
    if len(wrong):
        worst = wrong.loc[wrong["share"].idxmax()]
        found = (
            f"The commonest mistake is to take {worst['true']} for {worst['named']} "
            f"({worst['share']:.1%})."
        )
    blocks: list[Block] = [
        Table(
            "confusion",
            f"{caption} The file has every design that was run.",
            table,
            grid.reset_index(),
        )
    ]
    right = np.diag(grid[true])
    span = " to ".join(dict.fromkeys(f"{rate:.0%}" for rate in (right.min(), right.max())))
    named = f"With {size[0]} participants and {size[1]} {outcome.unit}, the right model is named"
    return Section(
        "Mistaking one model for another", blocks, [f"{named} in {span} of cases. {found}"]
    )


def _paragraph(outcome: Outcome) -> Iterator[str]:
    power, (participants, trials) = outcome.power, chosen(outcome.power, outcome.hours)
    own = power[(power["participants"] == participants) & (power["trials"] == trials)]
    yield f"We estimated power by simulation, with amodal {version('amodal')}."
    yield from outcome.assumed
    yield from outcome.tested
    found = (
        f"{interval(row.power, row.low, row.high, 2)} for {row.test}" for row in own.itertuples()
    )
    size = f"{participants} participants and {trials} {outcome.unit}"
    yield f"With {size}, power [95% interval] was {'; '.join(found)}."
    if own["power"].min() >= TARGETS[0]:
        yield (
            f"We will therefore test {size}, the cheapest of the designs tried with at least "
            f"{TARGETS[0]:.0%} power throughout."
        )
    else:
        yield f"That was the largest design tried, and it falls short of {TARGETS[0]:.0%}."


@styled
def curves(power: pd.DataFrame) -> Figure:
    tests = list(power.groupby("test", sort=False))[:MOST_PANELS]
    lines = looks(f"{trials} trials" for trials in sorted(set(power["trials"])))
    figure, axes = panels(len(tests), size_in=(3.1, 2.6), sharey=True)
    for panel, (test, rows) in zip(axes, tests, strict=True):
        for target in TARGETS:
            panel.axhline(target, color=GREY, lw=0.6, ls=":")
        for (_, own), look in zip(rows.groupby("trials"), lines.values(), strict=True):
            errors = own["power"] - own["low"], own["high"] - own["power"]
            panel.errorbar(
                own["participants"], own["power"], errors, color=look.colour, marker=look.marker
            )
        panel.set(
            title=test,
            xlabel="Participants",
            ylim=(0, 1.03),
            xticks=sorted(set(power["participants"])),
        )
        if panel.get_subplotspec().is_first_col():
            panel.set_ylabel("Power")
    legend(figure, lines)
    return figure
