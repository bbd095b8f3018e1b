"""`amodal import-data`, from the files to the sessions and an account of how they were read."""

from collections.abc import Iterator, Sequence
from pathlib import Path, PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from amodal.analysis.completion import levels
from amodal.analysis.completion.importing.doubts import Stated, examined
from amodal.analysis.completion.importing.outlines import Outlines
from amodal.analysis.completion.importing.reading import Reading, with_gaps
from amodal.analysis.completion.importing.sessions import Import
from amodal.analysis.completion.importing.table import read_trials
from amodal.analysis.importing import Request, from_one, written
from amodal.analysis.report.style import GREY, legend, panels, render, styled
from amodal.analysis.report.words import counted, listed
from amodal.common.console import say, show_table
from amodal.common.errors import InputError
from amodal.common.files import write_atomically
from amodal.conditions.schema import DECIMALS
from amodal.experiment.completion.files import uneven_at
from amodal.experiment.info import Kind

PICTURE = "imported-trials.png"
SAMPLES = 12
MOST_CONDITIONS = 200


def import_table(
    request: Request, shapes: Sequence[str] = (), factor: Sequence[str] = (), **stated: Any
) -> None:
    if not shapes:
        raise InputError(
            "Name the table's shapes with --shapes: a shape file, or a bundled set. For a table of "
            "another task than completion, name that with --task."
        )
    found, understood = prepare(
        request.table, shapes, request.columns, factor, Stated(**stated), request.name, request.kind
    )
    counts = found.write(request.out)
    show_table(conditions(found))
    say(
        "\n".join(
            ["", *understood, f"Check the sample trials in {save_samples(found, request.out)}"]
        )
    )
    say(written(*counts, request.out))


def prepare(
    table: Path,
    shapes: Sequence[str],
    columns: Sequence[str] = (),
    factors: Sequence[str] = (),
    stated: Stated = Stated(),  # noqa: B008
    name: str = "imported",
    kind: Kind = "real",
) -> tuple[Import, list[str]]:
    """The import, and what was understood. Nothing is written yet."""
    trials, outlines = read_trials(table, columns, factors), Outlines.read(shapes)
    reading = Reading(with_gaps(trials, outlines.of(trials)), stated.first_index or 0)
    if not any(reading.stimuli):
        raise InputError(
            f"{table}: on every gap the hidden part crosses the probe line more than once, so "
            "there is no truth. Check the order of the dots."
        )
    checks = examined(trials, reading, stated)
    positive, scale = stated.positive or "outward", stated.scale or 1
    rows = reading.rows.assign(response_deg=reading.offsets(positive, scale))
    if "start" in rows:
        rows["start_deg"] = (rows["start"] * scale * reading.sign(positive)).round(DECIMALS)
    if (lost := reading.about["truth"].isna()).any():
        trials.notes.append(
            f"{lost.sum():,} rows of {table.name} were left out (first: line "
            f"{lost.idxmax()}), since "
            "their hidden part crosses the probe line more than once and so has no one truth."
        )
    usual = {"session": 1, "trial": 0, "practice": 0}
    rows = rows[~lost].assign(**{key: value for key, value in usual.items() if key not in rows})
    rows["session"] = from_one(rows["session"], trials.notes)
    rows["practice"] = rows["practice"].clip(0, 1)
    if "shape_class" not in rows:
        rows["shape_class"] = [
            shape.shape_class or PureWindowsPath(shape.source).stem for shape in rows["outline"]
        ]
    if (count := rows.groupby(levels.CONDITION).ngroups) > MOST_CONDITIONS:
        raise InputError(
            f"{table}: classes and gaps make {count} conditions, and {MOST_CONDITIONS} is the "
            "most. Beside n_hidden, add a column gap_percent with a few rounded sizes."
        )
    shown = dict(zip(rows["outline"], rows["shape_class"], strict=True))
    if uneven := [shape.name for shape in shown if uneven_at(shape.points) is not None]:
        trials.notes.append(
            f"The dots of {listed(uneven, 3)} are unevenly spaced. The models that see the whole "
            "shape assume even steps."
        )
    record = {
        "table": table.name,
        "shapes": [PureWindowsPath(source).name for source in shapes],
        "first_index": reading.first_index,
        "positive": positive,
        "scale": scale,
    }
    found = Import(trials, rows, reading.stimuli, outlines.training(shown), record, name, kind)
    return found, [*_understood(found), *checks, *trials.notes]


def _understood(found: Import) -> Iterator[str]:
    trials, rows, record = found.trials, found.rows, found.record
    main = rows[rows["practice"] == 0]
    each = main.groupby("participant")["gap"].agg(["size", "nunique"])
    yield (
        f"{counted(len(each), 'participant')} answered {counted(len(main), 'trial')} on "
        f"{counted(main['gap'].nunique(), 'gap')} in {counted(main['outline'].nunique(), 'shape')}"
        + f", after {len(rows) - len(main):,} for practice" * (len(rows) > len(main))
        + (
            ". All saw the same."
            if (each["nunique"] == main["gap"].nunique()).all()
            else ". They saw different ones."
        )
    )
    if trials.names:
        yield (
            f"Columns: {', '.join(f'{theirs} is {ours}' for ours, theirs in trials.names.items())}."
        )
    for name in trials.factors:
        own = sorted({levels.text(level) for level in rows[name]} - {""}, key=levels.rank)
        yield f"The factor {name} has the levels {listed(own)}."
    if trials.ignored:
        yield (
            f"Not used: {listed(trials.ignored)}. To compare a column's levels, name it with "
            "--factor."
        )
    answer = (
        f"an offset from the chord, positive {record['positive']}"
        if "response" in rows
        else "a point"
    )
    scaled = f", times {record['scale']:g}" * (record["scale"] != 1)
    yield (
        f"first_hidden counts from {record['first_index']}. An answer is {answer}{scaled}, in the "
        "shapes' unit."
    )
    spare = (f"{len(own)} of the class {label}" for label, own in found.training.items())
    yield f"Shapes that were not shown train the models: {listed(spare)}."


def conditions(found: Import) -> pd.DataFrame:
    """What to recognise one's own study by."""
    rows = found.rows[found.rows["practice"] == 0]
    truth, unit = (
        np.array([(found.stimuli[gap].truth, found.stimuli[gap].shape_unit) for gap in rows["gap"]])
        .reshape(-1, 2)
        .T
    )
    cells = rows.assign(answer=rows["response_deg"] / unit, truth=truth / unit).groupby(
        levels.CONDITION
    )
    table = cells.agg(
        hidden_dots=("n_hidden", "median"),
        trials=("gap", "size"),
        stimuli=("gap", "nunique"),
        mean_answer=("answer", "mean"),
        mean_truth=("truth", "mean"),
    )
    return table.round(3).reset_index()


@styled
def samples(found: Import) -> Figure:
    rows = found.rows.drop_duplicates("gap").sort_values(levels.CONDITION, kind="stable")
    rows = rows.iloc[np.unique(np.linspace(0, len(rows) - 1, SAMPLES).round().astype(int))]
    figure, axes = panels(len(rows), 4, (2.6, 2.6))
    looks: dict[str, dict[str, Any]] = {
        "visible dots": {"color": "k", "marker": ".", "ms": 3, "ls": ""},
        "hidden dots": {"color": "#56B4E9", "marker": ".", "ms": 3, "ls": ""},
        "the first hidden": {"color": "#0072B2", "marker": "x", "ms": 6, "ls": ""},
        "probe line": {"color": GREY, "lw": 0.8, "ls": ":"},
        "answers": {"color": "#D55E00", "marker": "o", "ms": 4, "mfc": "none", "ls": ""},
    }
    for panel, row in zip(axes, rows.itertuples(), strict=True):
        stimulus, offsets = (
            found.stimuli[row.gap],
            found.rows.loc[found.rows["gap"] == row.gap, "response_deg"],
        )
        first = row.outline.points[[row.first_hidden - found.record["first_index"]]]
        ends = stimulus.line.at([min(offsets.min(), 0), max(offsets.max(), stimulus.truth, 0)])
        parts = stimulus.visible, stimulus.hidden, first, ends, stimulus.line.at(offsets.to_numpy())
        for points, look in zip(parts, looks.values(), strict=True):
            panel.plot(*points.T, **look)
        panel.set_title(f"line {row.Index}: {row.outline.name[:28]}", size=8)
        panel.set_aspect("equal", adjustable="datalim")
        panel.set_axis_off()
    legend(figure, {}, [Line2D([], [], label=name, **look) for name, look in looks.items()])
    return figure


def save_samples(found: Import, data: Path) -> Path:
    write_atomically(data / PICTURE, render(samples(found))["png"])
    return data / PICTURE
