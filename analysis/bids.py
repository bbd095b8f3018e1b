"""A cohort as a BIDS behavioural data set."""

import json
import re
import shutil
import unicodedata
from collections.abc import Iterable
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Any

import pandas as pd

from amodal.analysis import dictionary
from amodal.analysis.cohort import Cohort, Member
from amodal.analysis.report.page import counted, listed
from amodal.common.files import write_atomically
from amodal.common.tables import write_table

BIDS_VERSION = "1.10.0"
_PARTICIPANTS = {"original_id": {"Description": dictionary.SHARED["participant"][0]}}
_SESSIONS = {
    "study": {"Description": "The name in the study's config."},
    "kind": {"Description": "real, pilot (scaled, in a window) or simulated (not a person)."},
    "trials": {"Description": "The number of trials answered, without practice."},
    "planned": {"Description": "The number of trials planned, without practice."},
    "interruptions": {"Description": "How often the session was stopped before its end."},
}


def write(folder: Path, cohort: Cohort) -> None:
    """Every logged trial that is not excluded, practice included and marked as such."""
    sessions = cohort.table()
    people, tasks = labels(sessions["participant"]), labels(sessions["study"])
    for member in cohort.members:
        info = member.session.info
        sub, ses, task = (
            f"sub-{people[member.participant]}",
            f"ses-{member.number}",
            tasks[info.name],
        )
        stem = folder / sub / ses / "beh" / f"{sub}_{ses}_task-{task}_beh"
        _write_tsv(member.rows, stem.with_suffix(".tsv"))
        _write_json(_sidecar(member), stem.with_suffix(".json"))
    for participant, own in sessions.groupby("participant"):
        sub = f"sub-{people[participant]}"
        table = own[list(_SESSIONS)].copy()
        table.insert(0, "session_id", "ses-" + own["session"].astype(str))
        table.insert(1, "acq_time", own["started"])
        _write_tsv(table, folder / sub / f"{sub}_sessions.tsv")
    _write_json(_SESSIONS, folder / "sessions.json")
    ids = {
        "participant_id": [f"sub-{label}" for label in people.values()],
        "original_id": [*people],
    }
    _write_tsv(pd.DataFrame(ids), folder / "participants.tsv")
    _write_json(_PARTICIPANTS, folder / "participants.json")

    if cohort.task == "completion":
        from amodal.analysis.completion.predictions import stimuli_of

        stimuli_of(cohort.sessions)  # one copy can stand for all only if they agree
        (folder / "sourcedata").mkdir()
        for name in ("stimuli.csv", "training.csv"):
            shutil.copyfile(cohort.sessions[0].folder / name, folder / "sourcedata" / name)
    name = listed(tasks) + (f" ({cohort.stamp})" if cohort.stamp else "")
    description = {
        "Name": name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "amodal", "Version": version("amodal")}],
    }
    _write_json(description, folder / "dataset_description.json")
    write_atomically(folder / "README", _readme(name, cohort).encode())


def labels(names: Iterable[str]) -> dict[str, str]:
    """BIDS allows only ASCII letters and digits. A name that is such keeps itself; none merge."""
    distinct = list(dict.fromkeys(names))
    plain = {n: re.sub(r"[^A-Za-z0-9]", "", unicodedata.normalize("NFKD", n)) for n in distinct}
    chosen: dict[str, str] = {}
    taken = {""}
    for name in sorted(distinct, key=lambda name: plain[name] != name):
        options = (plain[name] + (f"x{i}" if i else "") for i in count())
        chosen[name] = next(label for label in options if label.lower() not in taken)
        taken.add(chosen[name].lower())
    return {name: chosen[name] for name in distinct}


def _sidecar(member: Member) -> dict[str, Any]:
    """The data dictionary, and how the session was run. Paths of the lab's computer stay out."""
    info, config = member.session.info, member.session.config
    if info.task == "completion":
        columns, task = dictionary.COMPLETION, dictionary.COMPLETION_TASK
    else:
        from amodal.analysis.motion import report as motion

        columns, task = motion.COLUMNS, motion.TASK
    known = dictionary.SHARED | columns
    conditions = [
        row | {key: re.split(r"[\\/]", row[key])[-1] for key in ["shapes"] if key in row}
        for row in info.config["conditions"]
    ]
    return {
        "TaskName": info.name,
        "TaskDescription": task,
        "Instructions": "\n\n".join(config.text.instructions),
        **{
            name: {"Description": text} | ({"Units": units} if units else {})
            for name in member.rows
            for text, units in [known[name]]
        },
        "AmodalSession": info.model_dump(mode="json", exclude={"plan", "interruptions"})
        | {"config": info.config | {"conditions": conditions}},
    }


def _readme(name: str, cohort: Cohort) -> str:
    sessions = counted(len(cohort.members), f"{listed(cohort.kinds)} session")
    lines = [
        f"{name}\n",
        f"{sessions} of the {cohort.task} task, exported by amodal. Each _beh.tsv has one row a "
        "trial; leave out those with practice = 1. The _beh.json beside it describes the task and "
        "every column, and has the session's settings. participants.tsv gives the original IDs.",
    ]
    if cohort.task == "completion":
        lines.append(
            "\nsourcedata/stimuli.csv has every stimulus's dots in degrees from the screen's "
            "centre (y up, counter-clockwise; visible is 0 for the missing ones). training.csv has "
            "the shapes kept back for training models. Shapes keep the licences of their sources: "
            "see the credits of the shape sets."
        )
    if len(cohort.left_out):
        lines.append("\nLeft out:")
        lines += [
            f"- {row.participant}, session {row.session}, trials: {row.trials} ({row.reason})"
            for row in cohort.left_out.itertuples()
        ]
    return "\n".join(lines) + "\n"


def _write_tsv(frame: pd.DataFrame, path: Path) -> None:
    write_table(frame, path, separator="\t", missing="n/a")


def _write_json(content: dict[str, Any], path: Path) -> None:
    write_atomically(path, json.dumps(content, indent=2, ensure_ascii=False).encode())
