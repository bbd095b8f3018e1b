"""Running the models on the stimuli that are stored with a session."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion import levels
from amodal.analysis.completion.fitting import Candidates
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.completion.settings import describe
from amodal.common.errors import InputError
from amodal.common.files import read_bytes
from amodal.common.tables import LIMIT_MB
from amodal.conditions.completion.posing import level
from amodal.experiment.completion.files import catalogue, read_stimuli, read_training
from amodal.experiment.finding import find
from amodal.experiment.identity import stimulus_codes
from amodal.experiment.info import IMPORTED
from amodal.experiment.record import Session
from amodal.experiment.task import Row
from amodal.models.registry import MODELS, REFERENCE, Model, configure
from amodal.models.study import Case, Predictions, predict
from amodal.models.sweeps import sweep
from amodal.stimuli.gaps import Stimulus, hidden_count
from amodal.stimuli.geometry import Points, orientation

_ABOUT = [*CONDITION, "shape", "truth_deg", "shape_unit_deg", "range_deg"]
LOCAL = ("linear", "elastica", "euler")
UNLIMITED_DEG = 180.0


def _planned(session: Session) -> list[Row]:
    if session.info.task != "completion":
        raise InputError(
            f"{session.folder} is of the {session.info.task} task, which has no shapes. "
            "`amodal analyze` fits its own models."
        )
    return catalogue(session.info.plan)


def planned_in(sessions: list[Session]) -> list[Row]:
    """A row for each of the study's stimuli. An imported session has only its own."""
    own = sessions if IMPORTED in sessions[0].info.plan else sessions[:1]
    rows = {row["stimulus"]: row for session in own for row in _planned(session)}
    return [rows[name] for name in sorted(rows)]


def stimuli_of(sessions: list[Session]) -> dict[str, Stimulus]:
    """The study's stimuli by name, answered or not, in degrees. Every session's must agree."""
    stimuli: dict[str, Stimulus] = {}
    read, source = set(), dict[str, Path]()
    for session in sessions:
        planned, folder = _planned(session), session.folder
        if (content := hash(read_bytes(folder / "stimuli.csv", LIMIT_MB))) in read:
            continue
        read.add(content)
        for name, other in read_stimuli(folder, planned).items():
            own, first = stimuli.setdefault(name, other).points, source.setdefault(name, folder)
            if own.shape != other.points.shape or np.abs(own - other.points).max() > 1e-3:
                raise InputError(
                    f"{first} and {folder} should have the same stimuli.csv, but stimulus "
                    f"{name} differs. Put back the file that the session wrote."
                )
    return stimuli


def merged_gaps(config: Any) -> dict[float, float]:
    """Gaps that hide the same dots are one gap. Each such label, and the percentage that it is."""
    dots, labels = config.stimulus.dots, defaultdict(set)
    for condition in (c for c in config.conditions if not c.inducers):
        labels[hidden_count(dots, condition.gap_percent)].add(condition.percent)
    return {
        label: round(100 * (n_hidden + 1) / dots, 1)
        for n_hidden, own in labels.items()
        for label in sorted(own)
        if len(own) > 1
    }


@dataclass(frozen=True, eq=False)
class Modelled:
    """The models' side of a study. It does not depend on who took part or what they answered.

    It is of the study's shapes, or else of its inducers.
    """

    data: Path
    sessions: list[Session]
    models: list[Model]
    inducers: bool = False

    def __post_init__(self) -> None:
        if any(model.name == HUMAN for model in self.models):
            raise InputError(f"A model cannot be called {HUMAN}. Give it another name.")

    @cached_property
    def stimuli(self) -> dict[str, Stimulus]:
        return stimuli_of(self.sessions)

    @property
    def config(self) -> Any:
        return self.sessions[0].config

    @property
    def plan(self) -> Mapping[str, Any]:
        return self.sessions[0].info.plan

    @cached_property
    def merged(self) -> dict[float, float]:
        return {} if IMPORTED in self.plan else merged_gaps(self.config)

    def one_label_a_gap(self, rows: pd.DataFrame) -> pd.DataFrame:
        if not (merged := self.merged):
            return rows
        return rows.assign(gap_percent=rows["gap_percent"].astype(float).replace(merged))

    @cached_property
    def planned(self) -> pd.DataFrame:
        """One row a stimulus, in the order of `cases`."""
        if not self.rows:
            return pd.DataFrame(columns=["stimulus", *_ABOUT])
        rows = self.one_label_a_gap(pd.DataFrame(self.rows).astype({"truth_deg": float}))
        rows = levels.labelled(rows, self.plan.get("factors", ()))
        if self.inducers:
            rows["gap_percent"] = 0
        if self.method == "draw" or "range_deg" not in rows:  # then an answer has no limits
            rows["range_deg"] = UNLIMITED_DEG
        about = ["stimulus", *_ABOUT, *rows.columns.intersection([levels.LEVELS, "item"])]
        return rows[about].join(describe(self.stimuli), on="stimulus")

    @property
    def every_row(self) -> list[Row]:
        return planned_in(self.sessions)

    @cached_property
    def rows(self) -> list[Row]:
        """The plan's own row of each stimulus."""
        return [row for row in self.every_row if (row["truth_deg"] is None) == self.inducers]

    @property
    def method(self) -> str:
        return str(self.config.response.method)

    @cached_property
    def cases(self) -> list[Case]:
        gaps = self.planned["gap_percent"].tolist()
        rows = (row | {"gap_percent": gap} for row, gap in zip(self.rows, gaps, strict=True))
        return cases_of(rows, self.stimuli)

    @cached_property
    def training(self) -> dict[str, dict[str, Points]]:
        """The training shapes of every session with these stimuli, whether it counts or not."""
        everyone = list(self.sessions)
        kinds, counted = {s.info.kind for s in everyone}, {s.folder for s in everyone}
        others = (found.session for found in find(self.data))
        everyone += [s for s in others if s and s.info.kind in kinds and s.folder not in counted]
        codes, read = stimulus_codes(everyone), set()
        shapes: dict[str, dict[str, Points]] = defaultdict(dict)
        for session in (s for s in everyone if codes[s] == codes[everyone[0]]):
            with suppress(InputError) if session.folder not in counted else nullcontext():
                if (content := read_bytes(session.folder / "training.csv", LIMIT_MB)) not in read:
                    for label, own in read_training(session.folder).items():
                        shapes[label] = own | shapes[label]
                    read.add(content)
        return dict(shapes)

    @cached_property
    def fitted(self) -> Predictions:
        """The table also describes each stimulus."""
        return self._run(self.run)

    @cached_property
    def run(self) -> list[Model]:
        """The models that apply."""
        return for_inducers(self.models) if self.inducers else self.models

    @cached_property
    def with_reference(self) -> pd.DataFrame:
        """The table of predictions, with the reference model's if it is not among them."""
        if any(model.name == REFERENCE for model in self.models):
            return self.fitted.table
        tables = [self.fitted.table, self._run([MODELS[REFERENCE]]).table]
        return pd.concat(tables, ignore_index=True)

    @cached_property
    def candidates(self) -> dict[str, Candidates]:
        """Each model's predictions at every setting that may be fitted to people."""
        offsets = self.with_reference.pivot(
            index="stimulus", columns="model", values="prediction_deg"
        )
        offsets = offsets.loc[self.planned["stimulus"]].astype(float)
        models = {REFERENCE: MODELS[REFERENCE]} | {model.name: model for model in self.models}
        return {
            name: Candidates.of(
                sweep(self.cases, models[name]), offsets[name].to_numpy(), self.planned
            )
            for name in self.with_reference["model"].unique()
        }

    def _run(self, models: list[Model]) -> Predictions:
        trained = any(model.trained for model in models)
        fitted = predict(self.cases, self.training if trained else {}, models)
        table = fitted.table.merge(self.planned, on="stimulus", suffixes=("_2", ""))
        if self.method == "tangent":
            table["tangent_deg"] = [
                self._tangent(fitted, *key) for key in table[["stimulus", "model"]].to_numpy()
            ]
            true = {name: s.line.tangent_deg(s.missing) for name, s in self.stimuli.items()}
            apart = orientation(table["tangent_deg"] - table["stimulus"].map(true))
            table["tangent_error_deg"] = apart.where(table["truth_deg"].notna())
        return replace(fitted, table=table)

    def _tangent(self, fitted: Predictions, stimulus: str, model: str) -> float:
        curve = fitted.curves.get((stimulus, model))
        return np.nan if curve is None else self.stimuli[stimulus].line.tangent_deg(curve)


def cases_of(rows: Iterable[Row], stimuli: Mapping[str, Stimulus]) -> list[Case]:
    return [
        Case(
            row["stimulus"],
            row["shape_class"],
            row["gap_percent"] or 0,
            row["shape"],
            stimuli[row["stimulus"]],
            *(
                ()
                if "line_share" in row
                else (level(row, "rotation_deg"), bool(level(row, "mirrored")))
            ),
        )
        for row in rows
    ]


def for_inducers(models: Sequence[Model]) -> list[Model]:
    """The models that need no closed contour: those that join two ends, and the analyst's own."""
    given = {model.name: model for model in models}
    local = [given.get(name, MODELS[name]) for name in LOCAL]
    if local[1].trained:
        from amodal.models.local.elastica import default_lambda

        lam = default_lambda(120, hidden_count(120, 25))
        local[1] = configure(local[1], lam=lam)
    return [*local, *(model for model in models if not model.built_in)]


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
