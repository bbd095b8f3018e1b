"""The commands, and sessions with a kill and a resume, on the computer that runs this.

    python launch.py pytest -n0 -m slow tests/test_smoke.py

On Windows it takes over the first screen for a minute or two: leave the keyboard and mouse alone.
On Linux it uses a virtual screen.
"""

import sys
import time
from contextlib import ExitStack

import pandas as pd
import pytest
from PIL import Image, ImageDraw
from xdriver import virtual_screen

from amodal.experiment.record import Session

pytestmark = pytest.mark.slow

# On X11, test_keys_window.py types other scripts, with their own layouts.
NAME = "Zoë-किरण-𠮷" if sys.platform == "win32" else "Zoe-1"


@pytest.fixture
def lab(tmp_path, amodal):
    amodal("init", tmp_path / "my étude")
    return tmp_path / "my étude"


@pytest.fixture
def desk(tmp_path):
    with ExitStack() as stack:
        if sys.platform == "win32":
            from windriver import Windows

            desktop = Windows(tmp_path / "cache")
            stack.callback(desktop.kill)
        else:
            desktop = stack.enter_context(virtual_screen((1024, 768)))
            desktop.size = (1024, 768)
        yield desktop


def configure(lab, desk, *lines):
    display = f"display: {{resolution_px: {list(desk.size)}, width_cm: 40}}"
    (lab / "config.yaml").write_text("\n".join([display, *lines]), "utf-8", newline="\r\n")


def test_the_commands(lab, amodal):
    picture = Image.new("L", (200, 160), 255)
    ImageDraw.Draw(picture).polygon([(20, 30), (180, 20), (110, 80), (160, 140), (30, 130)], 0)
    picture.save(lab / "blob.png")
    short = "--config studies/short.yaml"
    for line in (
        f"check {short} --pictures samples",
        f"simulate {short} --data data --participants 2",
        "predict data --out predictions.csv --models linear,shapelet",
        "analyze data --out results --models linear",
        "export data --out bids",
        "shapes import blob.png --out mine.csv",
    ):
        amodal(*line.split(), cwd=lab)
    assert amodal("status", cwd=lab).stdout.count("12/12") == 2
    assert len(list(lab.glob("samples/*.png"))) == 12
    assert set(pd.read_csv(lab / "predictions.csv")["model"]) == {"linear", "shapelet"}
    assert "<table" in (lab / "results/report.html").read_text("utf-8")
    assert len(list(lab.glob("bids/sub-*"))) == 2
    assert len(pd.read_csv(lab / "mine.csv")) == 120


def test_a_session_is_killed_stopped_and_resumed(lab, desk):
    configure(
        lab,
        desk,
        "conditions: [{shapes: natural, gap_percent: 25, trials: 4}]",
        "procedure: {practice_trials: 0, training_shapes: 0}",
    )
    script = lab / "run_experiment.py"
    desk.start(program=["-S", script])  # a Python without amodal, as after a double click
    desk.wait("participant")
    desk.type(NAME)
    desk.press("Return")
    for page in ("ruler check", "page 1"):
        desk.confirm(page)
    desk.wait("trial 1")
    desk.press("Up", "Return")
    desk.wait("trial 2")
    desk.press("Escape")
    desk.wait("stop?")
    desk.press("y")
    assert "Stopped (Escape)" in desk.finish(ok=False)

    for answers in ({2: ("KP_8", "KP_Up")}, {3: ("Down",) * 3, 4: ("Up", "Down")}):
        desk.start("--participant", NAME, program=[script])  # kills the one before
        desk.confirm("page 1")
        for number, keys in answers.items():
            desk.wait(f"trial {number}")
            desk.press(*keys, "Return")
        desk.wait("trial 3", "page 2")
    desk.confirm("page 2")
    assert NAME in desk.finish()

    session = Session(lab / f"data/sub-{NAME}/ses-1")
    rows = session.trials()
    steps = 60 * (rows.response_deg - rows.start_deg).abs()
    assert steps.tolist() == pytest.approx([1, 2, 3, 0], abs=0.001)
    assert [each.after_trial for each in session.info.interruptions] == [1, 2]
    assert session.info.ended and session.info.displays[0]["exact_pixels"]


def test_a_motion_session(lab, desk):
    configure(
        lab,
        desk,
        "task: motion",
        "conditions: [{curvature_per_deg: 0.05, trials: 2}]",
        "procedure: {practice_trials: 0, max_repeats_percent: 0}",
        "input: {up: 1}",
    )
    desk.start("--participant", "p", program=[lab / "run_experiment.py"])
    desk.confirm("ruler check")
    if desk.wait("notice", "page 1") == "notice":  # no sound, or no vertical sync
        desk.confirm("notice")
    desk.confirm("page 1")
    for number, key in enumerate(("1", "Down"), start=1):
        desk.wait(f"trial {number}")
        time.sleep(0.3)
        desk.press(key)
    desk.confirm("page 2")
    desk.finish()
    session = Session(lab / "data/sub-p/ses-1")
    assert session.trials()["above"].tolist() == [1, 0]
    assert set(session.trials()["tone"]) == {session.info.displays[0]["cue"] == "tone"}
