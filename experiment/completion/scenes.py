"""What is shown of a stimulus in each style and with each occluder, and what masks it."""

from functools import lru_cache

import numpy as np

from amodal.conditions.completion.condition import PIECES
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.posing import level
from amodal.conditions.seeds import seeded
from amodal.experiment.task import Row
from amodal.stimuli import occluders
from amodal.stimuli.fragments.corners import along_contour, jittered
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points, as_complex, as_points
from amodal.stimuli.scene import Area, Colour, Dots, Gabors, Line, Polygon, Scene

GABOR_STEP = 3  # in wavelengths, from one patch to the next
MASK_CELL_DEG = 0.25
MASK_CELLS = 64  # the most along a side; a larger mask has larger cells


def contour(stimulus: Stimulus, row: Row, config: CompletionConfig) -> Scene:
    look, style, occluder = config.stimulus, level(row, "style"), level(row, "occluder")
    # Dots lie clear of an occluder's edge, by this much. Lines and surfaces run up to it.
    clear_deg = look.dot_arcmin / 60 * (style == "dots")
    if occluder == "illusory":
        if style == "filled":
            return (Area(occluders.around_figure(stimulus, look.patch_deg), look.dot_colour),)
        centres = occluders.patches(stimulus.visible, look.patch_deg)
        patches = Dots(centres, 2 * (look.patch_deg + clear_deg), look.dot_colour)
        return patches, *_figure(stimulus, row, config, config.display.background)
    figure = _figure(stimulus, row, config, look.dot_colour)
    if occluder == "none":
        return figure
    centre, radius = occluders.disc(stimulus.visible, row["disc_offset_deg"])
    disc = Dots(centre, 2 * (radius - clear_deg), look.occluder_colour)
    return (disc, *figure) if style in ("dots", *PIECES) else (*figure, disc)


def _figure(stimulus: Stimulus, row: Row, config: CompletionConfig, colour: Colour) -> Scene:
    look, style = config.stimulus, level(row, "style")
    if style == "dots":
        return (Dots(stimulus.visible, look.dot_arcmin / 60, colour),)
    if style == "filled":
        return (Area((stimulus.visible,), colour),)
    if style == "line":
        return tuple(Line(run, look.line_arcmin / 60, colour) for run in stimulus.runs)
    if style == "fragments":
        return tuple(
            Line(own, look.line_arcmin / 60, colour) for own in _fragments(stimulus, row, config)
        )
    wavelength_deg = look.gabor_arcmin / 60
    along = [_along(run, GABOR_STEP * wavelength_deg) for run in stimulus.runs]
    centres, angles_deg = map(np.concatenate, zip(*along, strict=True))
    # An item keeps its signs at every level. A mirror image has them in reverse, and the other way.
    signs = seeded(config.seed, "gabors", row.get("item") or row["stimulus"]).choice(
        [-1, 1], len(centres)
    )
    signs = -signs[::-1] if level(row, "mirrored") else signs
    angles_deg += signs * (level(row, "orientation_jitter_deg") or 0)
    return (Gabors(centres, angles_deg, wavelength_deg, config.gabor_contrast),)


def _fragments(stimulus: Stimulus, row: Row, config: CompletionConfig) -> np.ndarray:
    """They are found on the unmirrored shape, so that an item keeps them at every level."""
    runs, mirrored = [*map(as_complex, stimulus.runs)], level(row, "mirrored")
    runs = [run[::-1].conj() for run in runs[::-1]] if mirrored else runs
    corners = jittered(
        np.concatenate([along_contour(run, config.stimulus.fragment_arcmin / 60) for run in runs]),
        level(row, "position_jitter_deg") or 0,
        level(row, "orientation_jitter_deg") or 0,
        seeded(config.seed, "fragments", row.get("item") or row["stimulus"]),
    )
    return as_points(corners.conj() if mirrored else corners)


def _along(run: Points, step_deg: float) -> tuple[Points, np.ndarray]:
    """The middles of equal stretches of a run, and the contour's direction over half of each."""
    z = as_complex(run)
    path = np.r_[0, np.abs(np.diff(z)).cumsum()]
    count = max(round(path[-1] / step_deg), 1)
    before, middle, after = (
        np.interp((np.arange(count) + share) * path[-1] / count, path, z)
        for share in (0.25, 0.5, 0.75)
    )
    return as_points(middle), np.angle(after - before, deg=True)


def mask(reach_deg: tuple[float, float], config: CompletionConfig, number: int) -> Scene:
    """Dark and light squares at random, over all that any trial of the study shows."""
    cell_deg = max(MASK_CELL_DEG, 2 * max(reach_deg) / MASK_CELLS)
    columns, rows = np.ceil(2 * np.divide(reach_deg, cell_deg)).astype(int)
    dark = seeded(config.seed, "mask", number).random((rows, columns)) < 0.5
    row, column = np.nonzero(np.diff(dark, prepend=False, append=False))
    left, right, bottom = column[::2], column[1::2], row[::2]
    x, y = np.array([left, left, right, right, left]), bottom + np.array([[0], [1], [1], [0], [0]])
    # One path goes round each dark run and back to the start, and so encloses nothing between.
    loops = np.pad(np.stack([x.T, y.T], axis=-1), ((0, 0), (0, 1), (0, 0))).reshape(-1, 2)
    return (Polygon((loops - (columns / 2, rows / 2)) * cell_deg, config.stimulus.dot_colour),)


@lru_cache(maxsize=1)
def fixation(diameter_arcmin: float, colour: Colour) -> Scene:
    return (Dots(np.zeros((1, 2)), diameter_arcmin / 60, colour),) if diameter_arcmin else ()


def truth(stimulus: Stimulus, config: CompletionConfig) -> Scene:
    """The missing part, as feedback."""
    return (Line(stimulus.missing, 2 * config.stimulus.line_arcmin / 60, (0, 140, 70)),)
