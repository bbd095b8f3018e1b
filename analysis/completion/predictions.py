"""Running the models on the stimuli that are stored with a session."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.common.errors import InputError
from amodal.experiment.completion.files import read_stimuli, read_training
from amodal.experiment.record import Session
from amodal.experiment.task import Row
from amodal.models.registry import Model
from amodal.models.study import Case, Predictions, predict
from amodal.stimuli.gaps import Stimulus

_ABOUT = [*CONDITION, "shape", "truth_deg", "shape_unit_deg"]


def _planned(session: Session) -> list[Row]:
    if session.info.task != "completion":
        raise InputError(
            f"{session.folder} is of the {session.info.task} task, which has no shapes. "
            "`amodal analyze` fits its own models."
        )
    trials = session.info.plan["trials"]
    return sorted((trial for trial in trials if not trial["practice"]), key=lambda t: t["stimulus"])


def stimuli_of(sessions: list[Session]) -> dict[str, Stimulus]:
    """The study's stimuli by name, answered or not, in degrees. Every session's must agree."""
    planned, (first, *rest) = _planned(sessions[0]), (session.folder for session in sessions)
    stimuli, content = read_stimuli(first, planned), (first / "stimuli.csv").read_bytes()
    for folder in rest:
        if (folder / "stimuli.csv").is_file() and (folder / "stimuli.csv").read_bytes() == content:
            continue
        for name, other in read_stimuli(folder, planned).items():
            own = stimuli[name].points
            if own.shape != other.points.shape or np.abs(own - other.points).max() > 1e-3:
                raise InputError(
                    f"{first} and {folder} should have the same stimuli.csv, but stimulus "
                    f"{name} differs. Put back the file that the session wrote."
                )
    return stimuli


def run_models(session: Session, stimuli: dict[str, Stimulus], models: list[Model]) -> Predictions:
    """Trained on the session's training shapes. The table also describes each stimulus."""
    if any(model.name == HUMAN for model in models):
        raise InputError(f"A model cannot be called {HUMAN}. Give it another name.")
    planned = pd.DataFrame(_planned(session))[["stimulus", *_ABOUT]]
    cases = [
        Case(row.stimulus, row.shape_class, row.gap_percent, row.shape, stimuli[row.stimulus])
        for row in planned.itertuples()
    ]
    trained = any(model.trained for model in models)
    fitted = predict(cases, read_training(session.folder) if trained else {}, models)
    return replace(fitted, table=fitted.table.merge(planned, on="stimulus", suffixes=("_2", "")))


def check_target(out: Path) -> None:
    """Only an earlier table of predictions is ever replaced."""
    if out.is_dir():
        raise InputError(f"{out} is a folder. Give --out a file, such as predictions.csv.")
    if out.is_file() and out.stat().st_size:
        with out.open("rb") as file:
            if not file.readline(100).startswith(b"stimulus,model,prediction_deg,"):
                raise InputError(
                    f"{out} exists and is not a table of predictions as amodal writes them. "
                    "Choose another --out, or remove it."
                )
