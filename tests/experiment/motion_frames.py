"""Runs a motion trial in the real window on a made-up clock, and prints what each frame showed.

Arguments: a config, then refresh rates. The clock misses one refresh in the middle of the motion.
"""

import json
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from amodal.conditions.loading import load_config
from amodal.conditions.seeds import seeded
from amodal.experiment.motion.task import MotionTask
from amodal.experiment.motion.view import View
from amodal.experiment.window.events import Event
from amodal.experiment.window.screen import Screen, open_screen
from amodal.experiment.window.timing import Timing
from amodal.experiment.window.toolkit import gl
from amodal.stimuli.scene import Polygon


def red_disk(screen):
    """The area and the centre, in pixels from the screen's, of what is red in the back buffer."""
    width, height = screen.size_px
    pixels = np.empty((height, width, 4), np.uint8)
    gl.glReadPixels(0, 0, width, height, gl.GL_RGBA, gl.GL_UNSIGNED_BYTE, pixels.ctypes.data)
    y, x = np.nonzero(pixels[..., 0] != pixels[..., 1])
    share = 1 - pixels[y, x, 1] / pixels[0, 0, 1]
    area = share.sum()
    if not area:
        return 0, 0, 0
    return area, share @ (x + 0.5) / area - width / 2, share @ (y + 0.5) / area - height / 2


def grey_if_polygon(layer):
    """The tick has the target's colour, and must not be taken for it."""
    return replace(layer, colour=(layer.colour[1],) * 3) if isinstance(layer, Polygon) else layer


def film(screen, config, refresh_hz):
    frames = []

    def flip():
        missed = len(frames) == round(0.3 * refresh_hz)
        screen.flipped_s += (1 + missed) / refresh_hz
        frames.append((screen.flipped_s, *red_disk(screen)))
        screen.win.clearBuffer()
        return screen.flipped_s

    screen.timing, screen.flip = Timing(refresh_hz, synced=True), flip
    screen.watch = lambda *_: iter([Event("press", 0, "up"), Event("press", 0, "1")])
    screen.paint = lambda scene: Screen.paint(screen, tuple(map(grey_if_polygon, scene)))
    task = MotionTask(config, MotionTask.plan(config, seeded(1)), Path())
    view, trial = View(screen, config), task.upcoming()
    return {"response": view.respond(trial), "columns": trial.columns, "frames": frames}


if __name__ == "__main__":
    config = load_config(sys.argv[1])
    with open_screen(config) as screen:
        print(json.dumps([film(screen, config, float(hz)) for hz in sys.argv[2:]]))
