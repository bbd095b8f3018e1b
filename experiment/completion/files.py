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
    stimuli = {item.name: item.stimulus for item in study.practice + study.items}
    return {"stimuli.csv": stimuli_file(stimuli), "training.csv": training_file(study.training)}


def stimuli_file(stimuli: Mapping[str, Stimulus]) -> bytes:
    rows = [
        (name, x, y, int(i < len(stimulus.points) - stimulus.n_hidden))
        for name, stimulus in stimuli.items()
        for i, (x, y) in enumerate(_stored(stimulus).tolist())
    ]
    return csv_bytes([STIMULI, *rows])


def training_file(training: Mapping[str, Mapping[str, Points]]) -> bytes:
    rows = [
        (label, name, x, y)
        for label, shapes in training.items()
        for name, points in shapes.items()
        for x, y in points.tolist()
    ]
    return csv_bytes([TRAINING, *rows])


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


def uneven_at(points: Points) -> int | None:
    """The dot that follows a step much longer than a closed contour's others, if there is one."""
    steps = np.hypot(*(points - np.roll(points, 1, axis=0)).T)
    return int(steps.argmax()) if len(points) < 3 or steps.max() > 1.5 * np.median(steps) else None


def read_training(folder: Path) -> dict[str, dict[str, Points]]:
    """A session's training shapes: class -> name -> dots."""
    table = read_table(folder / "training.csv", TRAINING)
    points = np.column_stack([table.numbers("x"), table.numbers("y")])
    training: dict[str, dict[str, Points]] = {}
    groups = table.frame.groupby(["shape_class", "shape"], sort=False).indices
    for (label, name), rows in sorted(groups.items(), key=lambda group: group[1][0]):
        if (dot := uneven_at(points[rows])) is not None:
            line = table.frame.index[rows[dot]]
            raise InputError(
                f"{table.path}, line {line}: dots of {name} are missing or out of order. {_RESTORE}"
            )
        training.setdefault(label, {})[name] = points[rows]
    return training
