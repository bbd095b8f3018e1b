"""Both motion tasks in the real window, with real keys."""

import json
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sound_card import sound_card, tones
from xdriver import virtual_screen

from amodal.experiment.record import Session
from amodal.experiment.window.canvas import Canvas

SIZE = (640, 480)
DISPLAY = "display: {resolution_px: [640, 480], width_cm: 24, distance_cm: 60, gamma: 1}"
PX_PER_DEG = 640 / 24 * 60 * np.tan(np.radians(1))
GREY, WHITE = [128] * 3, [255] * 3


@pytest.fixture
def desk(tmp_path):
    with virtual_screen(SIZE) as desktop:
        desktop.env |= sound_card(tmp_path, plugged=False)
        yield desktop


def study(folder, *lines):
    path = folder / "study.yaml"
    path.write_text("\n".join(["task: motion", DISPLAY, *lines]), encoding="utf-8")
    return path


def answer(desk, number, key):
    desk.wait(f"trial {number}")
    desk.press(key)


def logged(folder):
    return pd.read_csv(folder / "data/sub-p/ses-1/trials.csv")


@pytest.mark.slow
def test_extrapolation_ignores_early_keys_and_resumes_its_staircases(desk, tmp_path):
    config = study(
        tmp_path,
        "conditions: [{curvature_per_deg: 0, trials: 3}, {curvature_per_deg: 0.1, trials: 3}]",
        "extrapolation: {duration_s: 0.3, start_within_deg: 0}",
        "procedure: {practice_trials: 0, fixation_s: 1, max_repeats_percent: 0}",
    )
    command = ("run", "--participant", "p", "--config", config)
    desk.start(*command)
    for page in ("ruler check", "notice", "page"):
        desk.confirm(page)
    desk.wait("moving 1")
    desk.press("Down", "Down")
    desk.wait("trial 1")
    time.sleep(0.3)
    picture = desk.screenshot()
    assert logged(tmp_path).empty
    assert picture[240, 320 + round(0.5 * PX_PER_DEG)].tolist() == WHITE  # the visual cue
    assert (picture == GREY).all(axis=2).sum() == pytest.approx(
        np.pi * (6.55 * PX_PER_DEG) ** 2 / 2, rel=0.01
    )
    session = Session(tmp_path / "data/sub-p/ses-1")
    trial = session.task.upcoming()
    cued = session.task.judgement.stage(trial.columns, trial.level).cued
    preview = Canvas(SIZE, session.config.px_per_deg, (220,) * 3, 1).picture(cued)
    assert np.array_equal(picture, preview)
    y, x = np.nonzero(picture.max(axis=2) < 60)
    tick = complex(x.mean() + 0.5 - 320, 240 - y.mean() - 0.5) / PX_PER_DEG
    for number in (1, 2, 3):
        answer(desk, number, "Up")
    desk.wait("moving 4", "trial 4")
    desk.start(*command)  # kills the first
    for page in ("notice", "page"):
        desk.confirm(page)
    for number in (4, 5, 6):
        answer(desk, number, "Up")
    desk.confirm("page")
    output = desk.finish()

    rows = logged(tmp_path)
    assert "No sound device works" in output
    assert rows["above"].tolist() == [1] * 6
    assert rows["early_presses"].tolist() == [2, 0, 0, 0, 0, 0]
    assert rows["tone"].tolist() == [0] * 6
    assert [own.tolist() for _, own in rows.groupby("staircase")["tick_deg"]] == [[0, 8, 16]] * 2
    assert np.angle(tick, deg=True) == pytest.approx(rows["rotation_deg"][0], abs=0.3)
    assert abs(tick) == pytest.approx(6.55 + 0.364 / 2, abs=0.05)


@pytest.mark.slow
def test_smoothness_pilot_sounds_its_tone_restarts_after_a_pause_and_resumes(desk, tmp_path):
    desk.env |= sound_card(tmp_path)
    config = study(
        tmp_path,
        "conditions: [{standard_ms: 20, trials: 3}]",
        "smoothness: {duration_s: 0.3, pause_s: 0.1}",
        "procedure: {practice_trials: 0, fixation_s: 1, max_repeats_percent: 0}",
    )
    command = ("run", "--participant", "p", "--config", config, "--pilot")

    def choose_test(number):
        plan = json.loads((tmp_path / "data/sub-p/ses-1/session.json").read_bytes())["plan"]
        answer(desk, number, "1" if plan["trials"][number - 1]["test_first"] else "Right")

    desk.start(*command)
    for page in ("notice", "page"):
        desk.confirm(page)
    desk.wait("trial 1")
    desk.press("Escape")
    desk.wait("stop?")
    desk.press("n")
    desk.wait("moving 1")
    desk.press("2")
    choose_test(1)
    choose_test(2)
    desk.wait("moving 3")
    assert len(tones(tmp_path)) == 3  # the first trial came twice
    desk.start(*command)
    for page in ("notice", "page"):
        desk.confirm(page)
    choose_test(3)
    desk.confirm("page")
    assert "sound device" not in desk.finish()

    rows = logged(tmp_path)
    assert rows["correct"].tolist() == rows["tone"].tolist() == [1, 1, 1]
    assert rows["early_presses"].tolist() == [1, 0, 0]
    assert rows["extra_log10_ms"].tolist() == [1.6, 1.3, 1.0]  # from 40 ms, the most that fits
    assert len(tones(tmp_path)) == 1


def test_sub_sampling_that_the_display_cannot_show_is_refused(desk, tmp_path):
    row = "{curvature_per_deg: 0, frames_shown: 3, frames_hidden: 2, trials: 3}"
    desk.start("run", "--participant", "p", "--config", study(tmp_path, f"conditions: [{row}]"))
    desk.confirm("ruler check")
    output = desk.finish(ok=False)
    assert "cannot show 3 of 5 frames at 160 Hz" in output
    assert "frames_hz: 60" in output


def drawn(desk, folder, rates, *lines):
    """For each rate: the response, the trial, and the time and place of each whole target."""
    config = study(
        folder,
        "stimulus: {target_colour: '#dc0000'}",
        "procedure: {fixation_s: 0, cue_delay_s: 0, cue: visual}",
        *lines,
    )
    desk.start(config, *rates, program=[Path(__file__).with_name("motion_frames.py")])
    for film in json.loads(desk.finish().splitlines()[-1]):
        time_s, area, x, y = np.array(film["frames"]).T
        whole = np.isclose(area, np.pi * (0.437 * PX_PER_DEG) ** 2, rtol=0.01) & (area > 0)
        whole &= area > 0.999 * np.median(area[whole])
        yield film["response"], time_s[whole], (x + 1j * y)[whole] / PX_PER_DEG


def test_drawn_arc_has_its_speed_and_curvature_at_any_rate(desk, tmp_path):
    rates = (60, 120, 160)
    films = drawn(desk, tmp_path, rates, "conditions: [{curvature_per_deg: 0.025, trials: 1}]")
    for rate, (response, time_s, z) in zip(rates, films, strict=True):
        assert response["dropped_frames"] == 1
        # The frame that came late shows an earlier place. All after it are on time again.
        on_time = np.diff(time_s, prepend=time_s[0]) < 1.5 / rate
        time_s, z = time_s[on_time], z[on_time]
        a, b, c = np.linalg.lstsq(np.c_[2 * z.real, 2 * z.imag, np.ones(len(z))], abs(z) ** 2)[0]
        radius = np.sqrt(c + a * a + b * b)
        line, misfit, *_ = np.polyfit(time_s, radius * np.angle(z - (a + 1j * b)), 1, full=True)
        assert b > 0  # concave up
        assert 1 / radius == pytest.approx(0.025, rel=0.01)
        assert line[0] == pytest.approx(5, rel=0.01)
        assert np.sqrt(misfit / len(z)) < 0.002
        assert abs(z[0]) == pytest.approx(5 * 0.75, rel=0.01)


def test_drawn_sub_sampling_leaves_out_its_frames(desk, tmp_path):
    row = "{curvature_per_deg: 0.1, frames_shown: 3, frames_hidden: 4, trials: 1}"
    ((_, time_s, _),) = drawn(desk, tmp_path, [160], f"conditions: [{row}]")
    assert np.rint(np.diff(time_s[-9:]) * 160).tolist() == [1, 1, 5, 1, 1, 5, 1, 1]


STICKS = """
import numpy as np
class CallbackStop(Exception): pass
class OutputStream:
    samplerate, starts = 8000, 0
    def __init__(self, callback, **_): self.callback = callback
    def abort(self): pass
    def start(self):
        self.starts += 1
        try:
            while self.starts <= 2:  # the silent try, and the first trial
                self.callback(np.zeros((80, 1)), 80, None, None)
        except CallbackStop: pass
"""


@pytest.mark.slow
def test_the_visual_cue_follows_a_tone_that_the_device_does_not_take(desk, tmp_path):
    (tmp_path / "sounddevice.py").write_text(STICKS, encoding="utf-8")
    desk.env["PYTHONPATH"] = str(tmp_path)
    config = study(
        tmp_path,
        "conditions: [{curvature_per_deg: 0, trials: 3}]",
        "procedure: {practice_trials: 0, max_repeats_percent: 0}",
    )
    desk.start("run", "--participant", "p", "--config", config)
    for page in ("ruler check", "notice", "page"):
        desk.confirm(page)
    cued = []
    for number in (1, 2, 3):
        desk.wait(f"trial {number}")
        time.sleep(1.5)
        cued.append((desk.screenshot() == WHITE).all(axis=2).any())
        desk.press("Up")
    desk.confirm("page")
    assert desk.finish().count("stopped working (it takes no sound)") == 1
    assert cued == [False, True, True]
    assert logged(tmp_path)["tone"].tolist() == [1, 0, 0]
