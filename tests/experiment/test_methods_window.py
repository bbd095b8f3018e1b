"""Each way of answering in the real window: real keys and mouse, a kill, and a resume.

What the screenshots show is measured without amodal's geometry.
"""

import json
import os
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely
from drive_study import HALF_PX, centre_px, inks, probe_line, resting
from driver import SETTLE_S
from PIL import Image
from test_live import SMALL, begin, study
from xdriver import virtual_screen

pytestmark = pytest.mark.slow


@pytest.fixture
def desktop():
    with virtual_screen(SMALL) as desktop:
        yield desktop


def keep(desktop, name):
    """For a look by eye: AMODAL_TEST_SHOTS names a folder."""
    if folder := os.environ.get("AMODAL_TEST_SHOTS"):
        Image.fromarray(desktop.screenshot()).save(Path(folder, f"{name}.png"))


def files(folder):
    own = folder / "data/sub-007/ses-1"
    px_per_deg = json.loads((own / "session.json").read_bytes())["displays"][0]["px_per_deg"]
    return pd.read_csv(own / "trials.csv"), pd.read_csv(own / "stimuli.csv"), px_per_deg


def again(desktop, config, trial):
    """Kill it in the middle of this trial, and start anew."""
    desktop.wait(f"trial {trial}")
    desktop.kill()
    begin(desktop, *config)


def condition(**keys):
    return [{"shapes": "natural", "gap_percent": 15, "trials": 2, "range_deg": 2.5} | keys]


def test_a_tangent_is_logged_where_the_screen_shows_it(tmp_path, desktop):
    rows = condition(style="line", rotation_deg=[0, 130], mirrored=True)
    response = {"method": "tangent", "confidence": 3}
    config, seen = study(tmp_path, conditions=rows, response=response), []
    begin(desktop, *config, ruler=True)
    for trial in range(1, 5):
        if trial == 3:
            desktop.confirm("page")  # the break between the blocks
            again(desktop, config, trial)
        desktop.wait(f"trial {trial}")
        desktop.press("Up", "Up", "d", "d", "d", "f")
        for key in ("f", "Left"):
            desktop.xdotool("keydown", key, "sleep", 0.7, "keyup", key)
        red = resting(desktop)[1].clip(0)
        keep(desktop, f"tangent-{trial}")
        xy = np.argwhere(red > 0.004)
        spread = np.cov(xy.T, aweights=red[tuple(xy.T)])
        seen.append(
            (
                centre_px(red),
                np.degrees(np.arctan2(2 * spread[0, 1], spread[0, 0] - spread[1, 1])) / 2,
            )
        )
        desktop.press("Return")
        desktop.wait(f"confidence {trial}")
        keep(desktop, "confidence")
        desktop.press("7", str(trial % 3 + 1))
    desktop.confirm("page")
    desktop.finish()

    trials, stimuli, px_per_deg = files(tmp_path)
    assert list(trials.confidence) == [2, 3, 1, 2]
    assert list(trials.turns) == [5] * 4
    for row, (at_px, angle_deg) in zip(trials.itertuples(), seen, strict=True):
        middle, normal = probe_line(stimuli[stimuli.stimulus == row.stimulus])
        assert np.linalg.norm((middle + row.response_deg * normal) * px_per_deg - at_px) < 0.5
        chord_deg = np.degrees(np.arctan2(normal[0], -normal[1]))
        assert abs((chord_deg + row.tangent_deg - angle_deg + 90) % 180 - 90) < 1
        assert 1 < (row.start_tangent_deg - row.tangent_deg) % 180 < 30  # F turns it clockwise


def test_a_flashed_dot_is_logged_where_it_was_and_staircases_go_on_after_a_kill(tmp_path, desktop):
    rows = condition(trials=1, style="filled", occluder="opaque", duration_s=0.7, mask=True)
    response = {"method": "choice", "flash_s": 0.6, "staircase_trials": 16, "feedback": True}
    look = {
        "occluder_colour": "#dbdbdb",
        "mask_s": 0.4,
        "fixation_arcmin": 6,
        "dot_colour": "#dadada",
    }
    config = study(tmp_path, practice=1, conditions=rows, response=response, stimulus=look)
    begin(desktop, *config, ruler=True)
    seen = {}
    for trial in range(1, 18):
        if trial == 9:
            again(desktop, config, trial)
        desktop.wait(f"trial {trial}")
        until_s = time.monotonic() + 1
        while (red := inks(desktop)[1]).sum() < 5 and time.monotonic() < until_s:
            pass
        if red.sum() >= 5:  # a busy machine may miss one
            seen[trial] = centre_px(red.clip(0))
        desktop.press("Return", "i" if trial % 3 else "o")  # during the flash
        if trial == 1:
            desktop.wait("feedback 1")
            keep(desktop, "feedback")
            desktop.confirm("feedback 1")
            desktop.confirm("page")
    desktop.confirm("page")
    desktop.finish()

    trials, stimuli, px_per_deg = files(tmp_path)
    assert list(trials.outside) == [int(trial % 3 == 0) for trial in range(1, 18)]
    assert len(seen) >= 12
    for trial, at_px in seen.items():
        row = trials.iloc[trial - 1]
        middle, normal = probe_line(stimuli[stimuli.stimulus == row.stimulus])
        assert np.linalg.norm((middle + row.dot_deg * normal) * px_per_deg - at_px) < 0.5
    assert trials.dot_deg.nunique() > 5
    # A busy machine drops frames, and the log must then say so. Most trials keep their time.
    assert abs(trials.shown_s - 0.7).median() < 1 / 60
    assert abs(trials.flashed_s - 0.6).median() < 1 / 60


def test_limited_viewing_shows_the_contour_then_the_mask_then_the_probe_alone(tmp_path, desktop):
    rows = condition(trials=1, style="line", duration_s=1.5, mask=True, start_deg=0.5)
    config = study(tmp_path, conditions=rows, stimulus={"mask_s": 1.5})
    begin(desktop, *config, ruler=True)
    desktop.wait("trial 1")
    onset_s, amounts = time.monotonic(), []
    desktop.press("Up", "Return")  # too early to count
    for name, at_s in (("contour", 0.5), ("mask", 2), ("probe", 3.5)):
        time.sleep(max(onset_s + at_s - time.monotonic(), 0))
        amounts.append([ink.sum() for ink in inks(desktop)])
        keep(desktop, name)
    desktop.press("Return")
    desktop.confirm("page")
    desktop.finish()
    (contour, no_probe), (mask, _), (nothing, probe) = amounts
    assert 500 < contour < 3000 < 20_000 < mask
    assert no_probe == nothing == 0 < probe
    row = files(tmp_path)[0].iloc[0]
    assert (row.response_deg, row.adjustments) == (0.5, 0)
    assert row.shown_s == pytest.approx(1.5, abs=0.1)
    assert row.rt_s > 3.4


def test_strokes_are_logged_as_drawn_and_personal_answers_stay_apart(tmp_path, desktop):
    (tmp_path / "form.txt").write_text("Über die Studie\n---\nYou may stop at any time.", "utf-8")
    questions = [
        {"name": "age", "ask": "How old are you?", "min": 18, "max": 99},
        {"name": "hand", "ask": "Which hand?", "choices": ["left", "right"], "share": True},
    ]
    rows = [{"shapes": "natural", "gap_percent": 25, "trials": 2}]
    config = study(
        tmp_path,
        conditions=rows,
        response={"method": "draw"},
        consent="form.txt",
        questions=questions,
    )
    for key in "ny":
        desktop.start("run", "--participant", "007", *config)
        if key == "n":
            desktop.confirm("ruler check")
        desktop.confirm("consent 1")
        desktop.wait("agree?")
        time.sleep(SETTLE_S)
        keep(desktop, "consent")
        desktop.press("Return", key)
        if key == "n":
            assert "did not consent" in desktop.finish(ok=False)
            assert not list(tmp_path.glob("data/sub-*"))
    desktop.wait("question age")
    desktop.type("7\n")
    time.sleep(0.3)
    keep(desktop, "question")
    desktop.type("47\n")
    desktop.wait("question hand")
    keep(desktop, "choices")
    desktop.type("1\n")
    desktop.confirm("page 1")

    folder, seen = tmp_path / "data/sub-007/ses-1", []
    info, stimuli = (
        json.loads((folder / "session.json").read_bytes()),
        pd.read_csv(folder / "stimuli.csv"),
    )
    px_per_deg = info["displays"][0]["px_per_deg"]

    def stroke(points_px):
        moves = [("mousemove", x + SMALL[0] // 2, SMALL[1] // 2 - 1 - y) for x, y in points_px]
        desktop.xdotool(
            *moves[0], "mousedown", 1, *(w for move in moves[1:] for w in move), "mouseup", 1
        )

    for trial, planned in enumerate(info["plan"]["trials"], start=1):
        if trial == 2:
            again(desktop, config, trial)  # asks no question again
        desktop.wait(f"trial {trial}")
        dots = stimuli[stimuli.stimulus == planned["stimulus"]]
        ends = dots[dots.visible == 1].iloc[[-1, 0]][["x_deg", "y_deg"]].to_numpy()
        share = np.linspace(0, 1, 61)[:, None]
        arch = ends[0] + share * (ends[1] - ends[0]) + probe_line(dots)[1] * np.sin(np.pi * share)
        path = np.floor(arch * px_per_deg).astype(int)
        stroke(path[:25])
        desktop.press("Return")  # it does not reach the other end yet
        stroke([(300, 300), (330, 280), (360, 330)])
        desktop.press("u")
        time.sleep(0.3)
        keep(desktop, "unfinished")
        stroke(path[:23:-1])
        desktop.xdotool("mousemove", 5, 5)
        seen.append((path + 0.5, resting(desktop)[1]))
        keep(desktop, "drawn")
        desktop.press("Return")
    desktop.confirm("page")
    desktop.finish()

    trials = files(tmp_path)[0]
    assert list(trials.undone) == [1, 1]
    np.testing.assert_allclose(trials.response_deg, 1, atol=1.5 / px_per_deg)
    for text, (moved_px, red) in zip(trials.strokes, seen, strict=True):
        parts = [
            np.array(part.split(), float).reshape(-1, 2) * px_per_deg
            for part in text.split("M")[1:]
        ]
        logged = shapely.multilinestrings([shapely.linestrings(part) for part in parts])
        assert len(parts) == 2
        assert shapely.hausdorff_distance(logged, shapely.linestrings(moved_px)) < 0.2
        assert (
            np.linalg.norm(centre_px(red.clip(0)) - shapely.get_coordinates(logged.centroid)[0])
            < 0.5
        )
        inked = shapely.points(np.argwhere(red > 0.5) + 0.5 - HALF_PX)
        assert shapely.distance(inked, logged).max() < 1.25  # half of the line's width, and 0.5
    personal = json.loads((folder / "personal.json").read_bytes())
    assert personal["answers"] == {"age": 47, "hand": "left"}
    assert personal["consented"][:10] == info["started"][:10]
