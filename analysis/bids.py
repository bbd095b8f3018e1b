"""A cohort as a BIDS behavioural data set."""

import json
import re
import unicodedata
from collections.abc import Iterable
from importlib.metadata import version
from itertools import count
from pathlib import Path, PureWindowsPath
from typing import Any

import pandas as pd

from amodal import tasks
from amodal.analysis.cohort import Cohort, Member
from amodal.analysis.dictionary import SHARED, Dictionary
from amodal.analysis.report.words import counted, listed
from amodal.analysis.shared import shared_answers
from amodal.common.files import write_atomically
from amodal.common.tables import write_table
from amodal.experiment.info import IMPORTED

BIDS_VERSION = "1.10.0"
_PARTICIPANTS = {"original_id": {"Description": SHARED["participant"][0]}}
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
    dictionary: Dictionary = tasks.find(cohort.task).load("export")
    people, studies = labels(sessions["participant"]), labels(sessions["study"])
    for member in cohort.members:
        info = member.session.info
        sub, ses, task = (
            f"sub-{people[member.participant]}",
            f"ses-{member.number}",
            studies[info.name],
        )
        stem = folder / sub / ses / "beh" / f"{sub}_{ses}_task-{task}_beh"
        _write_tsv(member.rows, stem.with_suffix(".tsv"))
        _write_json(_sidecar(member, dictionary), stem.with_suffix(".json"))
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
    answers, asked = shared_answers(cohort)
    _write_tsv(pd.DataFrame(ids).join(answers, on="original_id"), folder / "participants.tsv")
    described = {name: {"Description": text} for name, text in asked.items()}
    _write_json(_PARTICIPANTS | described, folder / "participants.json")

    further = [dictionary.add_files(folder, cohort.sessions)] if dictionary.add_files else []
    name = listed(studies) + (f" ({cohort.stamp})" if cohort.stamp else "")
    description = {
        "Name": name,
        "BIDSVersion": BIDS_VERSION,
        "DatasetType": "raw",
        "GeneratedBy": [{"Name": "amodal", "Version": version("amodal")}],
    }
    _write_json(description, folder / "dataset_description.json")
    write_atomically(folder / "README", _readme(name, cohort, further).encode())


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


def _sidecar(member: Member, dictionary: Dictionary) -> dict[str, Any]:
    """The data dictionary, and how the session was run. Paths of the lab's computer stay out."""
    info, config = member.session.info, member.session.config
    known = SHARED | dictionary.columns
    if imported := info.plan.get(IMPORTED):  # its lengths and factors are the other program's
        known = {
            name: (text, None if units == "deg" else units) for name, (text, units) in known.items()
        }
        known |= dict.fromkeys(imported["factors"], ("A factor of the imported table.", None))
    conditions = [
        {key: _without_folder(value) for key, value in row.items()}
        for row in info.config["conditions"]
    ]
    return {
        "TaskName": info.name,
        "TaskDescription": dictionary.task,
        **({} if imported else {"Instructions": "\n\n".join(config.text.instructions)}),
        **{
            name: {"Description": text} | ({"Units": units} if units else {})
            for name in member.rows
            for text, units in [known[name]]
        },
        "AmodalSession": info.model_dump(mode="json", exclude={"plan", "interruptions"})
        | {"config": imported or info.config | {"conditions": conditions}},
    }


def _without_folder(value: Any) -> Any:
    """PureWindowsPath reads the paths of every system."""
    is_path = isinstance(value, str) and PureWindowsPath(value).root
    return PureWindowsPath(value).name if is_path else value


def _readme(name: str, cohort: Cohort, further: list[str]) -> str:
    sessions = counted(len(cohort.members), f"{listed(cohort.kinds)} session")
    lines = [
        f"{name}\n",
        f"{sessions} of the {cohort.task} task, exported by amodal. Each _beh.tsv has one row a "
        "trial; leave out those with practice = 1. The _beh.json beside it describes the task and "
        "every column, and has the session's settings. participants.tsv gives the original IDs.",
        *(f"\n{paragraph}" for paragraph in further),
    ]
    if len(cohort.left_out):
        lines.append("\nLeft out:")
        for out in cohort.omissions:
            what = f"{out.participant}, session {out.session}, trials: {out.trials}"
            by_folder = out.cause in ("copy", "set aside", "unread")
            lines.append(f"- {out.folder if by_folder else what} ({out.reason})")
    return "\n".join(lines) + "\n"


def _write_tsv(frame: pd.DataFrame, path: Path) -> None:
    write_table(frame, path, separator="\t", missing="n/a")


def _write_json(content: dict[str, Any], path: Path) -> None:
    write_atomically(path, json.dumps(content, indent=2, ensure_ascii=False).encode())
