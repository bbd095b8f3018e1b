"""The matching trial's viewing time on a made-up clock, and its pictures' pixels."""

from types import SimpleNamespace

import numpy as np
import pytest

from amodal.conditions.matching.config import MatchingConfig
from amodal.experiment.matching.view import View
from amodal.experiment.window.canvas import Canvas
from amodal.experiment.window.events import Event
from amodal.stimuli.scene import Dots, Picture


class Screen:
    """Each flip takes one frame, but the `slow` one takes three. Left is pressed at 3 s."""

    trial, flipped_s, paused_s, dropped_frames = 1, 0, 0, 0

    def __init__(self, hz, slow):
        self.timing, self.slow, self.drawn = SimpleNamespace(frame_s=1 / hz), slow, []

    def text(self, *_, **__):
        return lambda: self.drawn.append("prompt")

    def draw(self):
        self.drawn.append("pictures")

    def flip(self, *_):
        self.flipped_s += self.timing.frame_s * (3 if len(self.drawn) == self.slow else 1)
        return self.flipped_s

    def poll(self):
        return [Event("press", self.flipped_s, "left")] * (self.flipped_s > 3)

    begin = flip
    paint = blank = staticmethod(lambda _: [])


@pytest.mark.parametrize("hz", [60, 59.94, 144])
@pytest.mark.parametrize("slow", [None, 20])
def test_the_pictures_stay_for_the_nearest_number_of_frames(hz, slow):
    config = MatchingConfig(task="matching", conditions=[{"distractor": "same", "trials": 1}])
    screen, trial = Screen(hz, slow), SimpleNamespace(scene=(), columns={"duration_s": 1.0})
    answer = View(screen, config).respond(trial)
    assert answer["shown_s"] == pytest.approx(round(hz) / hz) and not answer["chose_right"]
    assert screen.drawn.index("prompt") == round(hz) - 2 * bool(slow)


def test_a_picture_keeps_its_pixels_and_a_dot_on_it_blends_with_them():
    greys = np.random.default_rng(0).integers(0, 256, (10, 10), np.uint8)
    canvas, picture = Canvas((40, 30), 5, (9, 9, 9), 1.0), Picture(greys, (1, 1), 2)
    alone = canvas.picture((picture,))
    assert (alone[5:15, 20:30] == greys[..., None]).all() and (alone[15:] == 9).all()
    dotted = canvas.picture((picture, Dots(np.array([[1.0, 1.0]]), 0.8, (0, 0, 0))))
    plain = Canvas((40, 30), 5, (255,) * 3, 1.0).picture(
        (Dots(np.array([[1.0, 1]]), 0.8, (0,) * 3),)
    )
    assert dotted == pytest.approx(alone * (plain / 255), abs=1.1)
