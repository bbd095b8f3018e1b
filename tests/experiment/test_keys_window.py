"""Other layouts, lock keys, a response box and the mouse's gain, with real input."""

import time

import pandas as pd
import pytest
from driver import SETTLE_S
from xdriver import virtual_screen

from amodal.experiment.record import Session

DISPLAY = "display: {resolution_px: [640, 480], width_cm: 24}"
PROCEDURE = "procedure: {practice_trials: 0, blank_s: 0, training_shapes: 0}"
# X11's codes of the keys at these places
ONE, TWO, EQUAL, W, E, Y, CTRL, J, K, SHIFT = 10, 11, 21, 25, 26, 29, 37, 44, 45, 50
Z, C, N, NUM_LOCK, CAPS_LOCK, NUM_8, F = 52, 54, 57, 77, 66, 80, 41


@pytest.fixture
def desk():
    with virtual_screen((640, 480)) as desktop:
        yield desktop


def study(folder, *lines, trials=3):
    conditions = f"conditions: [{{shapes: natural, gap_percent: 25, trials: {trials}}}]"
    (folder / "config.yaml").write_text("\n".join([conditions, DISPLAY, PROCEDURE, *lines]))
    return "--config", folder / "config.yaml"


def logged(folder, participant="p"):
    rows = pd.read_csv(folder / f"data/sub-{participant}/ses-1/trials.csv")
    return rows.assign(moved_deg=(rows.response_deg - rows.start_deg).abs())


def chord(desk, held, key):
    desk.xdotool("keydown", held, "key", key, "keyup", held)


@pytest.mark.slow
def test_a_session_can_be_answered_and_stopped_in_russian_with_any_lock_keys(desk, tmp_path):
    desk.set_layout("ru")
    desk.start("run", "--participant", "p", *study(tmp_path), "--pilot")
    desk.confirm("page 1")
    desk.wait("trial 1")
    desk.press(NUM_8, NUM_LOCK, NUM_8, CAPS_LOCK, NUM_8, "Escape")
    desk.wait("stop?")
    desk.press(N)
    desk.confirm("trial 1")
    desk.wait("trial 2")
    desk.press("Escape")
    desk.wait("stop?")
    desk.press(Y)
    assert "Stopped (Escape)" in desk.finish(ok=False)
    assert logged(tmp_path).moved_deg[0] == pytest.approx(3 / 60, abs=1e-5)

    desk.start("run", *study(tmp_path))
    desk.wait("participant")
    chord(desk, CTRL, C)
    assert "Stopped (Ctrl-C)" in desk.finish(ok=False)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("layout", "keys", "participant"),
    [("de", (J, EQUAL, E, K, EQUAL, E), "jéké"), ("in", (K, F, J), "किर")],
)
def test_an_id_is_typed_with_dead_keys_and_vowel_signs(desk, tmp_path, layout, keys, participant):
    desk.set_layout(layout)
    desk.start("run", *study(tmp_path), "--pilot")
    desk.wait("participant")
    with desk.busy():
        desk.press(*keys, "Return")
    desk.wait("page 1")
    assert [path.name for path in tmp_path.glob("data/sub-*")] == [f"sub-{participant}"]
    desk.press("Escape")
    desk.wait("stop?")
    desk.press(Z if layout == "de" else Y)  # the German key that says Y
    assert "Stopped (Escape)" in desk.finish(ok=False)


@pytest.mark.slow
def test_a_response_box_works_on_a_french_keyboard(desk, tmp_path):
    desk.set_layout("fr")  # its digits need Shift, and its W is elsewhere
    config = study(tmp_path, "input: {up: 1, down: 2, confirm: w}", trials=2)
    desk.start("run", "--participant", "p", *config, "--pilot")
    desk.wait("page 1")
    desk.xdotool("sleep", SETTLE_S, "key", W)
    desk.wait("trial 1")
    desk.xdotool("keydown", SHIFT, "keydown", ONE, "keyup", SHIFT, "keyup", ONE)
    chord(desk, SHIFT, ONE)
    desk.press(ONE, TWO, "Up", "Up", "Return", "space", Z, ONE, W)
    desk.wait("trial 2")
    desk.xdotool("sleep", SETTLE_S, "key", W)
    desk.confirm("page 2")  # the operator's Enter still turns a page
    desk.finish()
    rows = logged(tmp_path)
    assert rows.adjustments.tolist() == [5, 0]
    assert rows.moved_deg[0] == pytest.approx(3 / 60, abs=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize("px_per_cm", [12, 24])
def test_a_centimetre_of_any_mouse_moves_the_probe_as_far(desk, tmp_path, px_per_cm):
    def slide(x_cm, y_cm=0):
        desk.xdotool("mousemove_relative", "--", x_cm * px_per_cm, y_cm * px_per_cm, "sleep", 0.2)

    config = study(tmp_path, "response: {mouse: true}", "input: {mouse_deg_per_cm: 0.1}")
    desk.start("run", "--participant", "p", *config)
    for page in ("ruler check", "mouse check"):
        desk.confirm(page)
    desk.wait("mouse slide")
    slide(10)
    for page in ("mouse slide", "page 1"):
        desk.confirm(page)
    for number, way in enumerate([(1, 0), (0, 1)], start=1):
        desk.wait(f"trial {number}")
        time.sleep(0.1)
        slide(*way)
        desk.confirm("trial")
    desk.wait("trial 3")
    session = Session(tmp_path / "data/sub-p/ses-1")
    normals = [session.task.stimuli[row["stimulus"]].line.normal for row in session.rows]
    expected = [0.1 * abs(normals[0][0]), 0.1 * abs(normals[1][1])]
    assert logged(tmp_path).moved_deg.tolist() == pytest.approx(expected, abs=1e-4)
    assert session.info.displays[0]["calibration"]["mouse_px_per_cm"] == px_per_cm
