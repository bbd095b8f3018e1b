"""What an export says of the completion task, and the dots that go with it."""

import shutil
from pathlib import Path

from amodal.analysis.completion.predictions import stimuli_of
from amodal.analysis.dictionary import Columns, Dictionary
from amodal.experiment.completion.files import stimuli_file
from amodal.experiment.info import IMPORTED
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
    "style": ("How the contour was drawn: dots, line, filled, gabors or fragments.", None),
    "occluder": (
        "What hid the gap: none, an opaque disc, or nothing under an illusory figure.",
        None,
    ),
    "rotation_deg": ("How far the stimulus was turned, counter-clockwise.", "deg"),
    "mirrored": ("1 if the stimulus was flipped from left to right, before any turn.", None),
    "duration_s": ("The intended viewing time in seconds, or unlimited.", None),
    "mask": ("1 if a mask followed the limited viewing.", None),
    "orientation_jitter_deg": ("How far each patch or fragment was turned.", "deg"),
    "position_jitter_deg": ("How far each fragment was moved from the contour.", "deg"),
    "probe_at": ("Where the probe line met the chord, as a share of the chord.", None),
    "angle_deg": ("The angle at which the first inducer met the chord.", "deg"),
    "second_angle_deg": ("The second inducer's angle, if it had its own.", "deg"),
    "curvature": ("The first inducer's curvature; positive bends like an arch.", "1/deg"),
    "second_curvature": ("The second inducer's curvature, if it had its own.", "1/deg"),
    "separation_deg": ("The distance between the inducers' ends.", "deg"),
    "length_deg": ("The length of each inducer.", "deg"),
    "item": ("The shape with its gap, which the levels of a factor share.", None),
    "repeat": ("1 at the stimulus's first showing, 2 at its second, and so on.", None),
    "disc_offset_deg": ("The occluder's centre, outward from the chord's middle.", "deg"),
    "shown_s": ("How long the contour was on the screen, as measured.", "s"),
    "start_tangent_deg": ("The line's starting angle, counter-clockwise from the chord.", "deg"),
    "tangent_deg": ("Its angle when it was confirmed, from −90 up to 90.", "deg"),
    "true_tangent_deg": ("The missing contour's angle at the probe line.", "deg"),
    "tangent_error_deg": ("tangent_deg − true_tangent_deg, from −90 up to 90.", "deg"),
    "turns": ("The number of times the participant turned the line.", None),
    "staircase": ("outer settles at 71% “outside”, and inner at 71% “inside”.", None),
    "dot_deg": ("The flashed dot's offset on the probe line.", "deg"),
    "outside": ("1 if the dot was judged outside the contour; 0 if inside.", None),
    "flashed_s": ("How long the dot was on the screen, as measured.", "s"),
    "undone": ("The number of strokes that were taken back.", None),
    "strokes": ("The drawing as an SVG path, in degrees from the screen's centre, y up.", None),
    "confidence": ("The rating of the answer, from 1 (a guess) upward.", None),
    "confidence_rt_s": ("The time that the rating took.", "s"),
}
TASK = (
    "A closed contour of dots is shown with a run of them missing. The participant moves a probe "
    "along the perpendicular bisector of the gap's chord (the probe line) to where the missing "
    "contour would cross it. Offsets are in degrees of visual angle from the chord's midpoint. A "
    "session's config may choose another style, an occluder, inducers or another way of answering."
)


def _add_dots(folder: Path, sessions: list[Session]) -> str:
    stimuli = stimuli_of(sessions)  # one copy can stand for all only if they agree
    (folder / "sourcedata").mkdir()
    for name in sessions[0].task.FILES:
        shutil.copyfile(sessions[0].folder / name, folder / "sourcedata" / name)
    if IMPORTED in sessions[0].info.plan:
        (folder / "sourcedata" / "stimuli.csv").write_bytes(stimuli_file(stimuli))
        return (
            "These trials were imported from another program's table. Every length, also in a "
            "column that ends in _deg, is in the unit of its shape file. sourcedata/stimuli.csv "
            "has the dots (visible is 0 for the missing ones), and training.csv shapes that were "
            "not shown."
        )
    return (
        "sourcedata/stimuli.csv has every stimulus's dots in degrees from the screen's "
        "centre (y up, counter-clockwise; visible is 0 for the missing ones). training.csv has "
        "the shapes kept back for training models. Shapes keep the licences of their sources: "
        "see the credits of the shape sets."
    )


DICTIONARY = Dictionary(TASK, COLUMNS, _add_dots)
