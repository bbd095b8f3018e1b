"""A trial as a PNG file: the pixels that the screen would show, without a window."""

from io import BytesIO
from pathlib import Path

import numpy as np
from PIL import Image

from amodal.common.files import write_atomically
from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.task import CompletionTrial
from amodal.experiment.window.ink import Canvas


def save_picture(config: CompletionConfig, trial: CompletionTrial, path: Path) -> None:
    display, look, stimulus = config.display, config.stimulus, trial.stimulus
    canvas = Canvas(display.resolution_px, config.px_per_deg, display.background, display.gamma)
    dots = canvas.dots(stimulus.visible, look.dot_arcmin / 60, look.dot_colour)
    start_deg = stimulus.line.at(trial.start_deg)
    probe = canvas.dots(start_deg, look.probe_arcmin / 60, look.probe_colour, under=dots)
    width, height = display.resolution_px
    pixels = np.full((height, width, 3), display.background, dtype=np.uint8)
    for ink in (dots, probe):
        inside = ((ink.xy >= 0) & (ink.xy < (width, height))).all(axis=1)
        x, y = ink.xy[inside].T
        pixels[height - 1 - y, x] = ink.rgb[inside]
    png = BytesIO()
    Image.fromarray(pixels).save(png, "PNG")
    write_atomically(path, png.getvalue())
