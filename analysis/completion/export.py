"""What an export says of the completion task, and the dots that go with it."""

import shutil
from pathlib import Path

from amodal.analysis.completion.predictions import stimuli_of
from amodal.analysis.dictionary import Columns, Dictionary
from amodal.experiment.record import Session

COLUMNS: Columns = {
    "shape_class": ("The set that the shape came from.", None),
    "gap_percent": ("The share of the contour that was missing.", "%"),
    "stimulus": ("The shape with its gap; its dots are in sourcedata/stimuli.csv.", None),
    "shape": ("The shape's name in its set.", None),
    "start_deg": ("The probe's starting offset on the probe line; outward is positive.", "deg"),
    "response_deg": ("The probe's offset when it was confirmed.", "deg"),
    "truth_deg": ("The offset at which the missing contour crosses the probe line.", "deg"),
    "error_deg": ("response_deg − truth_deg; negative is inward.", "deg"),
    "shape_unit_deg": ("The mean distance of the shape's dots from their centroid.", "deg"),
    "error": ("error_deg / shape_unit_deg: the error in shape units.", None),
    "range_deg": ("The probe could move between minus and plus this offset.", "deg"),
    "adjustments": ("The number of times the participant moved the probe.", None),
    "at_limit": ("1 if the probe was confirmed at an end of its range; otherwise 0.", None),
}
TASK = (
    "A closed contour of dots is shown with a run of them missing. The participant moves a probe "
    "along the perpendicular bisector of the gap's chord (the probe line) to where the missing "
    "contour would cross it. Offsets are in degrees of visual angle from the chord's midpoint."
)


def _add_dots(folder: Path, sessions: list[Session]) -> str:
    stimuli_of(sessions)  # one copy can stand for all only if they agree
    (folder / "sourcedata").mkdir()
    for name in sessions[0].task.FILES:
        shutil.copyfile(sessions[0].folder / name, folder / "sourcedata" / name)
    return (
        "sourcedata/stimuli.csv has every stimulus's dots in degrees from the screen's "
        "centre (y up, counter-clockwise; visible is 0 for the missing ones). training.csv has "
        "the shapes kept back for training models. Shapes keep the licences of their sources: "
        "see the credits of the shape sets."
    )


DICTIONARY = Dictionary(TASK, COLUMNS, _add_dots)
