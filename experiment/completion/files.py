"""stimuli.csv and training.csv, which let a session be analysed without its shape sets."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from amodal.common.errors import InputError
from amodal.common.tables import csv_bytes, read_table
from amodal.conditions.completion.design import Design
from amodal.conditions.completion.posing import line_share
from amodal.experiment.task import Row
from amodal.stimuli.gaps import Stimulus, occlude
from amodal.stimuli.geometry import Points
from amodal.stimuli.inducers import Inducers

STIMULI = ("stimulus", "x_deg", "y_deg", "visible")
TRAINING = ("shape_class", "shape", "x", "y")
_RESTORE = "Put back the file that the session wrote; every session of the study has the same one."


@lru_cache(maxsize=1)
def stored_files(study: Design) -> dict[str, bytes]:
    stimuli = [
        (item.name, x, y, int(i < len(item.stimulus.points) - item.stimulus.n_hidden))
        for item in study.practice + study.items
        for i, (x, y) in enumerate(_stored(item.stimulus).tolist())
    ]
    training = [
        (label, name, x, y)
        for label, shapes in study.training.items()
        for name, points in shapes.items()
        for x, y in points.tolist()
    ]
    return {
        "stimuli.csv": csv_bytes([STIMULI, *stimuli]),
        "training.csv": csv_bytes([TRAINING, *training]),
    }


def _stored(stimulus: Stimulus) -> Points:
    return stimulus.visible if isinstance(stimulus, Inducers) else stimulus.points


def catalogue(plan: Mapping[str, Any]) -> list[Row]:
    """A row for each of the study's stimuli, in order of name, also those of the other groups."""
    rows = {
        row["stimulus"]: row for row in plan.get("stimuli", plan["trials"]) if not row["practice"]
    }
    return [rows[name] for name in sorted(rows)]


def read_stimuli(folder: Path, trials: Iterable[Row]) -> dict[str, Stimulus]:
    """A session's stimuli by name, in degrees, each checked against its trial's truth."""
    table = read_table(folder / "stimuli.csv", STIMULI)
    points = np.column_stack([table.numbers("x_deg"), table.numbers("y_deg")])
    hidden = table.numbers("visible") == 0
    rows, stimuli = table.frame.groupby("stimulus").indices, {}
    for trial in trials:
        if (name := trial["stimulus"]) in stimuli:
            continue
        try:
            stimuli[name] = _stimulus(points[rows[name]], hidden[rows[name]], trial)
        except (KeyError, ValueError):
            raise InputError(
                f"{table.path}: stimulus {name} is missing or changed. {_RESTORE}"
            ) from None
    return stimuli


def _stimulus(points: Points, gap: np.ndarray, trial: Row) -> Stimulus:
    """Raises ValueError unless it is the trial's."""
    stimulus: Stimulus
    if trial["truth_deg"] is None:
        stimulus = Inducers.of(points, line_share(trial))
        apart = stimulus.shape_unit - trial["shape_unit_deg"] + len(points) % 2
    else:
        first = int(np.argmax(gap & ~np.roll(gap, 1)))
        stimulus = occlude(points, first, int(gap.sum()), line_share(trial))
        apart = stimulus.truth - trial["truth_deg"]
    if abs(apart) >= 1e-4:
        raise ValueError
    return stimulus


def read_training(folder: Path) -> dict[str, dict[str, Points]]:
    """A session's training shapes: class -> name -> dots."""
    table = read_table(folder / "training.csv", TRAINING)
    points = np.column_stack([table.numbers("x"), table.numbers("y")])
    training: dict[str, dict[str, Points]] = {}
    groups = table.frame.groupby(["shape_class", "shape"], sort=False).indices
    for (label, name), rows in sorted(groups.items(), key=lambda group: group[1][0]):
        steps = np.hypot(*(points[rows] - np.roll(points[rows], 1, axis=0)).T)
        if len(rows) < 3 or steps.max() > 1.5 * np.median(steps):
            line = table.frame.index[rows[steps.argmax()]]
            raise InputError(
                f"{table.path}, line {line}: dots of {name} are missing or out of order. {_RESTORE}"
            )
        training.setdefault(label, {})[name] = points[rows]
    return training
