"""The real window on a virtual screen, with real key presses."""

import signal
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from drive_study import centre_px, drive, inks, resting
from driver import SETTLE_S
from PIL import Image
from xdriver import virtual_screen

from amodal.conditions.loading import load_config
from amodal.experiment.folders import claim
from amodal.experiment.preview import save_picture
from amodal.experiment.record import Session

SMALL = (1024, 900)


def study(folder, size=SMALL, trials=4, practice=0, display=(), **sections):
    """Write a config, and give the arguments that run it."""
    config = {
        "conditions": [{"shapes": "natural", "gap_percent": 25, "trials": trials}],
        "display": {"resolution_px": list(size), "width_cm": size[0] * 59.7 / 2560} | dict(display),
        "procedure": {"practice_trials": practice, "blank_s": 0.2, "training_shapes": 0},
    }
    folder.mkdir(exist_ok=True)
    text = yaml.safe_dump(config | sections, allow_unicode=True)
    (folder / "config.yaml").write_text(text, encoding="utf-8")
    return "--config", folder / "config.yaml"


def session(folder, number=1):
    return Session(folder / "data" / "sub-007" / f"ses-{number}")


def begin(desktop, *args, ruler=False):
    desktop.start("run", "--participant", "007", *args)
    if ruler:
        desktop.confirm("ruler check")
    desktop.confirm("page 1")


def bars_px(desktop):
    """The lengths of the ruler's level and upright bars."""
    black = ~desktop.screenshot().any(axis=2)
    return black[-100:].sum(axis=1).max(), black[:, :90].sum(axis=0).max()


@pytest.fixture
def desktop():
    with virtual_screen(SMALL) as desktop:
        yield desktop


def test_screenshots_show_the_logged_probe_and_exact_dots_at_the_measured_width(tmp_path):
    config = study(tmp_path, (2560, 1440), trials=5, practice=1, display={"width_cm": 50})
    with virtual_screen((2560, 1440)) as desktop:
        desktop.start("run", "--participant", "007", *config)
        desktop.wait("ruler check")
        assert bars_px(desktop) == (1024, 1024)  # 20 cm of 50
        desktop.xdotool("type", "240\n23,88 cm\n")  # millimetres are refused
        desktop.wait("ruler check, 59.7")
        assert bars_px(desktop) == (858, 858)
        desktop.confirm("ruler check")
        probes, dots = drive(desktop, tmp_path / "data/sub-007/ses-1", width_cm=59.7)

    assert list(probes.practice) == [1, 0, 0, 0, 0, 0]
    assert probes[["start_off_px", "end_off_px"]].max(axis=None) < 0.05
    assert (probes.response_deg != probes.start_deg).any()
    assert dots.ink.min() > 0.9
    alone = dots[dots.alone]
    assert len(alone) > 400
    assert alone.ink.to_numpy() == pytest.approx(1, abs=0.01)
    assert alone.off_px.max() < 0.05
    assert alone.out_deg.max() == pytest.approx(4, abs=0.01)
    record = session(tmp_path)
    assert record.info.ended
    assert record.info.displays[0]["exact_pixels"]
    assert record.info.displays[0]["calibration"]["width_cm"] == 59.7
    assert "renderer" in (record.folder / "psychopy.log").read_text(encoding="utf-8")


@pytest.mark.slow
def test_only_keys_meant_for_a_trial_count(desktop, tmp_path):
    procedure = {"practice_trials": 0, "blank_s": 1, "training_shapes": 0}
    begin(desktop, *study(tmp_path, trials=5, procedure=procedure), ruler=True)

    desktop.wait("trial 1")  # a double press, then arrows during the blank
    time.sleep(SETTLE_S)
    desktop.press("KP_Enter", "KP_Enter", "Up", "Up")
    desktop.wait("trial 2")
    desktop.xdotool("mousemove_relative", 30, 30, "sleep", SETTLE_S, "click", 1)  # not enabled

    desktop.xdotool("sleep", 0.2, "keydown", "Return")  # held, and repeating, into the next trial
    desktop.wait("trial 3")
    desktop.xdotool("sleep", 1.2, "keyup", "Return")
    assert len(session(tmp_path).rows) == 2

    desktop.xdotool("keydown", "Left")  # released where the window cannot see it
    time.sleep(0.1)
    desktop.take_focus()
    desktop.wait("paused")
    assert inks(desktop)[1].max() == 0
    desktop.xdotool("keyup", "Left", "key", "Return", "sleep", 1, "click", 1)
    desktop.wait("trial 3")
    before_px = centre_px(inks(desktop)[1])
    time.sleep(0.7)
    assert centre_px(inks(desktop)[1]) == pytest.approx(before_px)
    desktop.press("Left", "Return")

    desktop.wait("trial 4")
    desktop.press("Escape")
    desktop.wait("stop?")
    desktop.press("Return")  # goes on, and answers nothing
    desktop.wait("trial 4")
    desktop.process.send_signal(signal.SIGSTOP)
    time.sleep(0.5)
    desktop.process.send_signal(signal.SIGCONT)
    desktop.xdotool("keydown", "Up", "sleep", 3, "keyup", "Up")
    desktop.press("--delay", 0, "Return", "Escape")  # in one frame: the answer still counts
    desktop.wait("stop?")
    desktop.press("y")
    assert "Stopped (Escape)" in desktop.finish(ok=False)

    trials = session(tmp_path).trials()
    assert list(trials.adjustments) == [0, 0, 2, 1]
    assert trials.response_deg[1] == trials.start_deg[1]
    assert list(trials.paused_s > 1) == [False, False, True, False]
    assert (trials.at_limit[3], abs(trials.response_deg[3])) == (1, trials.range_deg[3])
    assert trials.dropped_frames[3] >= 25


def test_a_double_press_answers_one_trial_even_with_no_blank_and_the_mouse_works(desktop, tmp_path):
    procedure = {"practice_trials": 0, "blank_s": 0, "training_shapes": 0}
    config = study(tmp_path, trials=3, procedure=procedure, response={"mouse": True})
    begin(desktop, *config, ruler=True)
    desktop.wait("trial 1")
    desktop.xdotool("sleep", SETTLE_S, "key", "Return", "sleep", 0.15, "key", "Return")
    desktop.wait("trial 2")
    record = session(tmp_path)
    trial = record.task.upcoming()
    inward = -np.sign(trial.start_deg) * trial.stimulus.line.normal
    moved_px = np.rint(20 * inward).astype(int)
    before_px = centre_px(inks(desktop)[1])
    desktop.xdotool("mousemove_relative", "--", moved_px[0], -moved_px[1], "sleep", SETTLE_S)
    seen_px = centre_px(resting(desktop)[1]) - before_px
    desktop.xdotool("click", "--repeat", 2, 1)
    desktop.wait("trial 3")
    time.sleep(SETTLE_S)
    desktop.press("ctrl+c")
    assert "Stopped (Ctrl-C)" in desktop.finish(ok=False)

    _, row = session(tmp_path).rows
    assert seen_px == pytest.approx(inward * (inward @ moved_px), abs=0.05)
    moved_deg = abs(row["response_deg"] - row["start_deg"])
    assert moved_deg * record.config.px_per_deg == pytest.approx(inward @ moved_px, abs=0.01)


@pytest.mark.slow
def test_kills_and_other_stops_end_in_the_responses_of_an_unbroken_run(desktop, tmp_path, repo):
    def answer(label):
        desktop.press(*["Up"] * (1 + int(label.split()[1]) % 3), "Return")

    rng = np.random.default_rng(3)
    config = study(tmp_path, trials=16)
    stops = [desktop.kill] * 5 + [
        desktop.click_close_button,
        lambda: desktop.process.send_signal(signal.SIGINT),
    ]
    kept = b""
    for sitting, stop in enumerate(stops):
        begin(desktop, *config, ruler=sitting == 0)
        first = len(session(tmp_path).rows) + 1
        answer(desktop.wait(f"trial {first}"))
        label = desktop.wait(f"trial {first + 1}")
        if sitting % 2:
            answer(label)
        time.sleep(rng.exponential(0.02))
        stop()
        if desktop.process:
            assert "same command" in desktop.finish(ok=False)
        log = (session(tmp_path).folder / "trials.csv").read_bytes()
        assert log.startswith(kept)
        assert len(session(tmp_path).rows) >= first
        kept = log
        # The stored config decides from now on: this one could not even open its window.
        study(tmp_path, (800, 800), trials=16, response={"step_arcmin": 5})

    desktop.start(*config, program=[repo / "run_experiment.py"])
    desktop.wait("participant")
    desktop.xdotool("type", "007\n")
    desktop.confirm("resume")
    desktop.confirm("page 1")
    for number in range(len(session(tmp_path).rows) + 1, 17):
        answer(desktop.wait(f"trial {number}"))
    desktop.confirm("page 2")
    assert "config has changed" in desktop.finish()

    begin(desktop, *study(tmp_path / "unbroken", trials=16))
    for number in range(1, 17):
        answer(desktop.wait(f"trial {number}"))
    desktop.confirm("page 2")
    desktop.finish()
    broken, whole = session(tmp_path), session(tmp_path / "unbroken")
    columns = ["trial", "stimulus", "start_deg", "response_deg", "adjustments"]
    pd.testing.assert_frame_equal(broken.trials()[columns], whole.trials()[columns])
    reasons = [each.reason.split(":")[0] for each in broken.info.interruptions]
    assert reasons == ["ended without notice"] * 5 + ["window closed", "Ctrl-C"]


@pytest.mark.slow
def test_a_pilot_fits_a_small_screen_and_a_second_session_takes_a_typed_word(desktop, tmp_path):
    config = study(tmp_path, (2560, 1440), trials=1, stimulus={"radius_deg": 10})
    begin(desktop, *config, "--pilot")
    desktop.wait("trial 1")
    window = desktop.window()[0].get_geometry()
    assert (window.width, window.height) == (819, 461)
    inside = desktop.screenshot()[window.y : window.y + 461, window.x : window.x + 819]
    inside, note = inside[:-37], inside[-37:]
    assert (note < 110).all(axis=2).sum() > 500
    assert (inside[..., 0] < 110).sum() >= 91  # each dot is dark enough to see
    assert (inside[..., 0] - inside[..., 1]).max() > 130  # and the probe red
    desktop.confirm("trial 1")
    desktop.confirm("page 2")
    desktop.finish()
    record = session(tmp_path)
    assert record.info.kind == "pilot"
    reach_px = np.multiply(record.task.reach_deg, record.info.displays[0]["px_per_deg"])
    assert 0.9 < max(2 * reach_px / (819, 461 - 2 * 37)) < 1

    desktop.start("run", *config, "--pilot")
    desktop.wait("participant")
    desktop.xdotool("type", "../007\n0077")
    desktop.press("BackSpace", "Return")
    desktop.confirm("again?")  # Enter alone is no choice
    time.sleep(SETTLE_S)
    assert [path.name for path in tmp_path.glob("data/sub-*/ses-*")] == ["ses-1"]
    desktop.xdotool("type", "again\n")
    desktop.wait("page 1")
    assert session(tmp_path, 2).rows == []
    desktop.xdotool("windowclose", desktop.window()[0].id)  # destroys it unasked
    assert "Stopped (window closed)" in desktop.finish(ok=False)
    assert [path.name for path in tmp_path.glob("data/sub-*/ses-*")] == ["ses-1"]
    assert len(session(tmp_path).rows) == 1


@pytest.mark.slow
def test_calibrate_is_kept_for_sessions_and_a_wrong_screen_is_refused(tmp_path):
    with virtual_screen((800, 600), SMALL) as desktop:
        desktop.start("run", "--participant", "007", *study(tmp_path))
        refusal = desktop.finish(ok=False)
        assert "resolution_px: [800, 600]" in refusal
        assert "screen 1 is 1024×900" in refusal

        config = study(tmp_path, display={"screen": 1, "width_cm": 24})
        desktop.start("calibrate", *config)
        desktop.wait("ruler check")
        desktop.xdotool("type", "5.07\n")  # of a bar meant to be 16.9 cm
        desktop.confirm("ruler check, 7.2")
        for key in ("Up", "Down", "Left", "Right", "Return", "space"):
            desktop.wait(f"press {key.lower().replace('return', 'enter')}")
            desktop.press(key)
        desktop.confirm("report")
        report = desktop.finish()
        assert "frames were dropped" in report
        assert "7.2 cm wide, as measured, the study reaches" in report

        desktop.start("run", "--participant", "007", *config)
        assert "7.2 cm wide, as measured, the study reaches" in desktop.finish(ok=False)


def test_a_saved_picture_is_the_screen_with_large_overlapping_dots(desktop, tmp_path):
    look = {"dot_arcmin": 20, "dot_colour": "navy", "probe_arcmin": 40, "centre": "visible"}
    config = study(tmp_path, stimulus=look, display={"background": "grey", "gamma": 1.8})
    with claim(tmp_path / "data", "007", load_config(config[1]), "real") as record:
        save_picture(
            record.config, record.task.scene(record.task.upcoming()), tmp_path / "trial.png"
        )
    begin(desktop, *config, ruler=True)
    desktop.wait("trial 1")
    with Image.open(tmp_path / "trial.png") as picture:
        assert np.array_equal(desktop.screenshot(), picture)
        assert (np.asarray(picture) == (0, 0, 128)).all(axis=2).sum() > 3000


def test_text_that_no_font_can_show_is_refused(desktop, tmp_path):
    config = study(tmp_path, text={"ending": "شكرا תודה Спасибо \U0001b170"})
    desktop.start("run", "--participant", "007", *config)
    refusal = desktop.finish(ok=False)
    assert "\U0001b170" in refusal
    assert not set("شתС") & set(refusal)


def test_without_a_screen_there_is_a_message(desktop, tmp_path):
    del desktop.env["DISPLAY"]
    desktop.start("run", "--participant", "007", *study(tmp_path))
    assert "No window can be opened" in desktop.finish(ok=False)


def test_a_display_link_that_never_calls_does_not_hold_up_a_flip(desktop):
    desktop.start(program=[Path(__file__).with_name("mac_flips.py")])
    assert desktop.finish().split()[-2:] == ["kept", "dropped"]
