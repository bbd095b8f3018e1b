"""Each kind of page after each kind of trial, and `amodal calibrate`, by their pixels."""

import json
import time

import numpy as np
import pytest
import yaml
from scipy import ndimage
from sound_card import sound_card, tones
from xdriver import virtual_screen

from amodal.conditions.loading import load_config
from amodal.experiment.preview import sample_session
from amodal.experiment.window.canvas import Canvas
from amodal.stimuli.scene import Dots

SIZE = (800, 720)
WORDS = "ONE HUB DIN"  # nine letters, each in one piece
MOTION = {"practice_trials": 1, "break_every": 1, "fixation_s": 0.1, "max_repeats_percent": 0}
STUDIES = {
    "completion": {
        "conditions": [{"shapes": "natural", "gap_percent": 25, "trials": 2}],
        "procedure": {"practice_trials": 1, "break_every": 1, "training_shapes": 0},
    },
    "extrapolation": {
        "task": "motion",
        "conditions": [{"curvature_per_deg": 0.05, "trials": 2}],
        "extrapolation": {"duration_s": 0.1},
        "procedure": MOTION | {"cue": "visual"},
    },
    "smoothness": {
        "task": "motion",
        "conditions": [{"standard_ms": 5, "trials": 2}],
        "smoothness": {"duration_s": 0.1, "pause_s": 0},
        "procedure": MOTION,
    },
}
ANSWERS = {"completion": ("Up", "Return"), "extrapolation": ("Up",), "smoothness": ("1",)}


def study(folder, kind, **sections):
    display = {"resolution_px": list(SIZE), "width_cm": 20}
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(STUDIES[kind] | {"display": display} | sections))
    return path


@pytest.fixture
def desk(tmp_path):
    with virtual_screen(SIZE, cache=tmp_path / "cache") as desktop:
        desktop.env |= sound_card(tmp_path)
        yield desktop


@pytest.mark.parametrize(
    "kind",
    [
        pytest.param("completion", marks=pytest.mark.slow),
        "extrapolation",
        pytest.param("smoothness", marks=pytest.mark.slow),
    ],
)
def test_every_page_after_a_trial_has_the_pixels_of_one_before_any(desk, tmp_path, kind):
    text = dict.fromkeys(("instructions", "start", "rest", "ending", "paused", "quit"), WORDS)
    desk.start("run", "--participant", "p", "--config", study(tmp_path, kind, text=text))
    for page in ("ruler check", "notice")[: 1 + (kind != "completion")]:
        desk.confirm(page)
    desk.wait("page 1")
    first = desk.screenshot()
    assert ndimage.label(first.max(axis=2) < 150, np.ones((3, 3)))[1] == 9

    def same_as_first(label):
        desk.wait(label)
        assert np.array_equal(desk.screenshot(), first), label

    desk.confirm("page 1")
    desk.wait("trial 1")
    desk.press("Escape")
    same_as_first("stop?")
    desk.press("n")
    desk.wait("trial 1")
    desk.take_focus()
    same_as_first("paused")
    desk.xdotool("click", 1)
    for number in (1, 2, 3):  # the pages after them: the start, a rest and the ending
        desk.wait(f"trial {number}")
        desk.press(*ANSWERS[kind])
        same_as_first(f"page {number + 1}")
        desk.confirm("page")
    desk.finish()


def up_to_the_frames(desk, config, *keys):
    desk.start("calibrate", "--config", config)
    desk.confirm("ruler check")
    for key in (*keys, "Return", "space"):
        desk.wait(f"press {key.lower().replace('return', 'enter')}")
        desk.press(key)


def stored(folder):
    return json.loads(next(folder.glob("cache/displays/*.json")).read_bytes())


@pytest.mark.slow
def test_calibrate_names_a_wrong_key_and_shows_a_trial_as_it_will_be(desk, tmp_path):
    config = study(tmp_path, "completion", input={"up": "w"})
    desk.start("calibrate", "--config", config)
    desk.confirm("ruler check")
    desk.wait("press w")
    desk.press("bracketleft")
    desk.wait("press w, not bracketleft")
    for key in ("w", "Down", "Left", "Right", "Return", "space"):
        desk.wait(f"press {key.lower().replace('return', 'enter')}")
        desk.press(key)
    desk.confirm("real trial")
    desk.wait("trial 1")
    with sample_session(load_config(config)) as record:
        canvas = Canvas(SIZE, record.config.px_per_deg, (220,) * 3, 2.2)
        assert np.array_equal(
            desk.screenshot(), canvas.picture(record.task.scene(record.task.upcoming()))
        )
    for page in ("trial 1", "report"):
        desk.confirm(page)
    assert "The dots are 0.84 pixels across" in desk.finish()  # 1.2′ at 60 cm, 40 px a cm
    assert stored(tmp_path)["keys"][0] == "w"
    assert not (tmp_path / "data").exists()


@pytest.mark.slow
@pytest.mark.parametrize(("key", "said"), [("y", "can be heard"), ("n", "NOT heard")])
def test_calibrate_sounds_the_tone_and_keeps_whether_it_was_heard(desk, tmp_path, key, said):
    up_to_the_frames(desk, study(tmp_path, "smoothness"), "1", "Left", "2", "Right")
    desk.confirm("notice")
    desk.confirm("tone")  # Enter is no answer
    desk.press("space")
    time.sleep(0.3)
    desk.press(key)
    desk.confirm("real trial")
    desk.wait("trial 1")
    desk.press("2")
    desk.confirm("report")
    assert said in desk.finish()
    assert len(tones(tmp_path)) == 3
    assert stored(tmp_path)["tone_heard"] is (key == "y")


def test_a_canvas_tells_which_dots_a_pilot_enlarges():
    scene = tuple(Dots(np.zeros((1, 2)), deg, (0, 0, 0)) for deg in (0.05, 0.02, 1))
    pilot, real = (Canvas((9, 9), 45, (220,) * 3, 2.2, pilot) for pilot in (True, False))
    assert pilot.enlarged_px(scene) == pytest.approx((0.9, 3))
    assert pilot.enlarged_px(scene[2:]) is real.enlarged_px(scene) is None
