"""What an export says of the matching task."""

from pathlib import Path

import pandas as pd

from amodal.analysis.dictionary import Columns, Dictionary
from amodal.common.files import write_atomically
from amodal.common.tables import write_table
from amodal.experiment.matching.archive import ARCHIVE, Archive
from amodal.experiment.record import Session

TASK = (
    "A target object, bare or under a cloth, is shown with two bare test objects in other poses. "
    "The participant says which of the two is the same object."
)
COLUMNS: Columns = {
    "occluded": ("1 if the target was under a cloth.", None),
    "duration_s": ("The longest time in seconds that the pictures could stay, or unlimited.", None),
    "stimulus": ("The name of the three objects and their poses.", None),
    "distractor": ("Whether the wrong test object was of the same or a different category.", None),
    "category": ("The target's category.", None),
    "object": ("The target object.", None),
    "other_object": ("The distractor.", None),
    "match_right": ("1 if the matching test object was on the right.", None),
    "chose_right": ("1 if the participant chose the one on the right.", None),
    "correct": ("1 if the participant chose the match.", None),
    "shown_s": ("How long the pictures stayed, without pauses. An answer ends them.", "s"),
}


def _add_stimuli(folder: Path, sessions: list[Session]) -> str:
    archive, source = Archive(sessions[0].folder / ARCHIVE), folder / "sourcedata"
    if not archive.files:
        return "These trials were imported without their stimuli."
    write_atomically(source / ARCHIVE, archive.content)
    told = (
        f"sourcedata/{ARCHIVE} has each stimulus's pictures (the target bare and under cloth, the "
        "match and the distractor) and any meshes of the two test objects, unturned and with y up."
    )
    if not (stimuli := sessions[0].info.plan.get("stimuli")):
        return told
    write_table(pd.DataFrame(stimuli).drop(columns=["cloth", "meshes"]), source / "stimuli.csv")
    return f"{told} stimuli.csv has their poses in degrees. Meshes keep their sources' licences."


DICTIONARY = Dictionary(TASK, COLUMNS, _add_stimuli)
