"""Writing imported trials as sessions. Each stores the stimuli that its participant saw."""

import hashlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from amodal.analysis.completion import levels
from amodal.analysis.completion.importing.table import Trials
from amodal.analysis.importing import Made, not_yet_there, session
from amodal.common.console import progress
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.schema import DECIMALS
from amodal.experiment import log
from amodal.experiment.completion.files import stimuli_file, training_file
from amodal.experiment.completion.task import imported_code
from amodal.experiment.folders import create
from amodal.experiment.info import IMPORTED, Kind
from amodal.experiment.task import Row
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points


@dataclass(frozen=True, eq=False)
class Import:
    trials: Trials
    rows: pd.DataFrame  # with `gap`, `shape_class`, `response_deg` and perhaps `start_deg`
    stimuli: list[Any]  # by gap
    training: Mapping[str, Mapping[str, Points]]
    record: dict[str, Any]  # how the table was read
    name: str
    kind: Kind

    @cached_property
    def described(self) -> tuple[pd.Series, dict[str, Row], dict[str, Stimulus]]:
        """Each row's stimulus, and by its name the planned columns and the dots.

        A name follows from the gap and the levels alone, so that a later import gives the same.
        """
        keys = list(dict.fromkeys(["gap", "shape_class", "gap_percent", *self.trials.factors]))
        number = self.rows[keys].astype(str).groupby(keys, sort=False, dropna=False).ngroup()
        names, columns, stimuli = [], {}, {}
        for row in self.rows[~number.duplicated()].to_dict("records"):
            stimulus = self.stimuli[row["gap"]]
            own = {name: row[name] for name in self.trials.factors}
            first = row["first_hidden"] - self.record["first_index"]
            item = f"{row['shape_class']}/{row['outline'].name}/{first}+{row['n_hidden']}"
            code = hashlib.sha256(
                repr(
                    [row["gap_percent"], row["probe_at"], *map(levels.text, own.values())]
                ).encode()
            )
            names.append(name := f"{item}/{code.hexdigest()[:6]}")
            stimuli[name] = stimulus
            columns[name] = {
                "shape_class": row["shape_class"],
                "gap_percent": levels.value(levels.text(row["gap_percent"])),
                "stimulus": name,
                "shape": row["outline"].name,
                "truth_deg": round(stimulus.truth, DECIMALS),
                "shape_unit_deg": round(stimulus.shape_unit, DECIMALS),
                "line_share": stimulus.line.share,
                **own,
            } | ({"item": item} if own else {})
        return number.map(names.__getitem__), columns, stimuli

    @cached_property
    def config(self) -> CompletionConfig:
        """Only its name means anything."""
        row = {"shapes": IMPORTED, "gap_percent": 50, "trials": 1}
        return CompletionConfig.model_validate({"name": self.name, "conditions": [row]})

    def write(self, data: Path) -> tuple[int, int]:
        """How many sessions were new, and how many were there already. A clash writes nothing."""
        made = list(
            progress(
                self._sessions(), "Importing", self.rows.groupby(["participant", "session"]).ngroups
            )
        )
        new, training = not_yet_there(made, data, self.trials.path), training_file(self.training)
        files: dict[tuple[str, ...], bytes] = {}  # most participants saw the same
        for folder, info, rows in progress(new, "Writing"):
            seen = tuple(sorted({trial["stimulus"] for trial in info.plan["trials"]}))
            if seen not in files:
                files = {seen: stimuli_file({name: self.described[2][name] for name in seen})}
            create(
                folder, info, {"stimuli.csv": files[seen], "training.csv": training, log.LOG: rows}
            )
        return len(new), len(made) - len(new)

    def _sessions(self) -> Iterator[Made]:
        names, columns, _ = self.described
        rows, factors = self.rows.assign(stimulus=names), self.trials.factors
        given = [name for name in ("response_deg", "rt_s") if name in rows]
        for (participant, number), own in rows.groupby(["participant", "session"], sort=False):
            answers = own.sort_values(["practice", "trial"], ascending=[False, True], kind="stable")
            answers = answers.filter(["stimulus", "practice", "start_deg", *given]).to_dict(
                "records"
            )
            trials = [
                {"block": 1 - row["practice"]}
                | columns[row["stimulus"]]
                | {k: v for k, v in row.items() if k not in given}
                for row in answers
            ]
            record = self.record | {"given": given, "factors": factors, "notes": self.trials.notes}
            plan = {"reach_deg": (0, 0), "trials": trials, "factors": factors, IMPORTED: record}
            code = imported_code(self.name, factors)
            yield session(self.config, self.kind, (participant, number), code, plan, answers)
