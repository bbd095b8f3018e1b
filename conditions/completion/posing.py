"""From a shape with its gap to the stimulus that one combination of levels shows."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from amodal.conditions.completion.condition import USUAL, Levels
from amodal.conditions.completion.keys import Look
from amodal.conditions.schema import DECIMALS
from amodal.stimuli import occluders
from amodal.stimuli.gaps import AmbiguousGap, Stimulus, occlude
from amodal.stimuli.geometry import as_complex, as_points
from amodal.stimuli.inducers import Inducers, inducer_dots

POSE = ("rotation_deg", "mirrored", "probe_at")


def level(row: Levels, key: str) -> Any:
    """A planned trial names only the levels that vary or are unusual."""
    return row.get(key, USUAL.get(key))


def line_share(row: Levels) -> float:
    """`probe_at`, counter-clockwise as shown.

    In a mirror image the line stays with the shape. Between inducers it counts from the first one.
    """
    if "line_share" in row:  # imported, where a factor of these names is only a label
        return float(row["line_share"])
    backward = bool(level(row, "mirrored")) != (row.get("angle_deg") is not None)
    return float(1 - level(row, "probe_at") if backward else level(row, "probe_at"))


def posed(upright: Stimulus, levels: Levels) -> Stimulus:
    """Flipped from left to right, and then turned counter-clockwise, about the screen's centre."""
    if all(levels[key] == USUAL[key] for key in POSE):
        return upright
    z = as_complex(upright.points)
    z = (-z.conj() if levels["mirrored"] else z) * np.exp(1j * np.radians(levels["rotation_deg"]))
    points, hidden = as_points(z).round(DECIMALS) + 0.0, upright.n_hidden
    if isinstance(upright, Inducers):
        return Inducers.of(points[:-hidden][:: -1 if levels["mirrored"] else 1], line_share(levels))
    return occlude(points, -hidden, hidden, line_share(levels))


def inducers(levels: Levels) -> Inducers:
    """The second inducer mirrors the first in all that it does not state."""
    angles, curvatures = (
        (levels[key], levels[key] if levels[f"second_{key}"] is None else levels[f"second_{key}"])
        for key in ("angle_deg", "curvature")
    )
    dots = inducer_dots(angles, curvatures, levels["separation_deg"], levels["length_deg"])
    return Inducers.of(dots.round(DECIMALS) + 0.0)


def unfit(upright: Stimulus, crossed: Sequence[Levels], look: Look) -> str:
    """Why a gap cannot be shown at all these levels, if it cannot."""
    kinds = {levels["occluder"] for levels in crossed}
    if "opaque" in kinds and occluders.disc_offset(upright) is None:
        return "no disc hides all of the missing part and nothing else"
    if "illusory" in kinds and not occluders.patches_suit(upright, look.patch_deg):
        return "the dark patches would show some of the missing part, or miss some of the rest"
    try:
        for levels in {tuple(each[key] for key in POSE): each for each in crossed}.values():
            posed(upright, levels)
    except AmbiguousGap:
        return AMBIGUOUS
    return ""


AMBIGUOUS = "the missing part crosses the probe line more than once"
