"""What each exported column means: its description and, where it has them, its units."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from amodal.experiment.record import Session

HUMAN = "human"  # the participants, in a column that also names models

Columns = dict[str, tuple[str, str | None]]

SHARED: Columns = {
    "participant": ("The participant's ID as the operator typed it.", None),
    "session": ("The number of the participant's session.", None),
    "trial": ("The trial's place in the session, from 1, practice included.", None),
    "block": ("The trial's block. Practice is block 0.", None),
    "practice": ("1 for a practice trial, which analyses leave out; otherwise 0.", None),
    "rt_s": ("Response time, without pauses.", "s"),
    "paused_s": ("How long the trial was paused.", "s"),
    "dropped_frames": ("The number of display frames missed during the trial.", None),
}


@dataclass(frozen=True)
class Dictionary:
    """What an export says of a task."""

    task: str  # what the participant does
    columns: Columns  # those of trials.csv that `SHARED` lacks
    # Given the export's folder and the sessions, writes further files and says what they hold.
    add_files: Callable[[Path, list[Session]], str] | None = None
