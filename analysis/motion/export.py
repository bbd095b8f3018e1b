"""What an export says of the motion task."""

from amodal.analysis.dictionary import Columns, Dictionary

TASK = (
    "In extrapolation, a target moves along a circular arc and vanishes behind a half-disk, and "
    "the participant says whether it would come out above or below a tick. In smoothness, the "
    "participant says which of two paths turned more smoothly. Staircases set the levels."
)
COLUMNS: Columns = {
    "staircase": ("The condition's place in the config's list, from 1.", None),
    "curvature_per_deg": ("1 / the arc's radius, in degrees of visual angle.", "1/deg"),
    "frames_shown": ("The target was drawn on this many frames running.", None),
    "frames_hidden": ("It was then left out of this many; 0 is continuous motion.", None),
    "rotation_deg": ("How far the whole display was turned, counter-clockwise.", "deg"),
    "truth_deg": ("The angle at which the arc would leave the occluder, before rotation.", "deg"),
    "tick_deg": ("The tick's angle about the point of occlusion, before rotation.", "deg"),
    "tick_error_deg": ("tick_deg − truth_deg.", "deg"),
    "above": ("1 if the answer was that the target would come out above the tick.", None),
    "standard_ms": ("The SD of the standard bend's rounding, in travel time.", "ms"),
    "test_ms": ("The same for the test bend, which is the smoother.", "ms"),
    "extra_log10_ms": ("log10(test_ms − standard_ms): the staircase's level.", None),
    "test_first": ("1 if the test came first.", None),
    **{
        f"{name}_{n}_deg": (f"How far path {n} was {how}.", "deg")
        for n in (1, 2)
        for name, how in (("rotation", "turned"), ("x", "shifted right"), ("y", "shifted up"))
    },
    "chose_first": ("1 if the answer was that the first path was smoother.", None),
    "correct": ("1 if the answer agrees with the true paths. No feedback was given.", None),
    "rt_s": ("From the cue to the answer.", "s"),
    "early_presses": ("Presses of an answer key before the cue, which did not count.", None),
    "tone": ("1 if the cue was a tone; 0 if the fixation dot changed colour instead.", None),
    "dropped_frames": ("The number of display frames missed while the target moved.", None),
    "repeated": ("1 if the trial dropped frames and came again later. Leave it out.", None),
}
DICTIONARY = Dictionary(TASK, COLUMNS)
