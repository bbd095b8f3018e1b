"""The matching task in the real window, with real keys, a kill and a resume."""

import io
import json
import time
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from guides import follow
from PIL import Image
from test_live import SMALL, begin, study
from test_methods_window import keep
from xdriver import virtual_screen

pytestmark = pytest.mark.slow


def matching(folder, **groups):
    rows = [{"distractor": "same", "trials": 2}, {"distractor": "different", "trials": 2}]
    procedure = {"practice_trials": 0, "break_every": 3}
    return study(folder, task="matching", conditions=rows, groups=groups, procedure=procedure)


def test_the_log_agrees_with_the_screen_across_a_kill(tmp_path):
    config, shots = matching(tmp_path, occluded=True, duration_s="unlimited"), []
    keys = ["Left", "Right", "Right", "Left"]
    with virtual_screen(SMALL) as desktop:
        begin(desktop, *config, ruler=True)
        for trial, key in enumerate(keys, start=1):
            if trial == 3:
                desktop.wait("trial 3")
                desktop.kill()
                begin(desktop, *config)
            if trial == 4:
                desktop.confirm("page")
            desktop.wait(f"trial {trial}")
            desktop.press("Return", "Up")  # no answers
            time.sleep(0.3)
            shots.append(desktop.screenshot()[..., 1])
            keep(desktop, f"matching-{trial}")
            desktop.press(key)
        desktop.confirm("page")
        desktop.finish()

    own = tmp_path / "data/sub-007/ses-1"
    rows = pd.read_csv(own / "trials.csv", dtype={"stimulus": str})
    scale = json.loads((own / "session.json").read_bytes())["displays"][0]["px_per_deg"]
    side, step = round(9 * scale), 9 * 1.04 / 2 * scale
    assert rows["chose_right"].tolist() == [key == "Right" for key in keys]
    assert (rows["correct"] == (rows["chose_right"] == rows["match_right"])).all()
    assert (rows["rt_s"] > 0.3).all() and (rows["shown_s"] == rows["rt_s"]).all()
    with ZipFile(own / "stimuli.zip") as archive:
        for row, shot in zip(rows.itertuples(), shots, strict=True):
            x = step if row.match_right else -step
            places = {"cloth": (0, -step), "match": (x, step), "distractor": (-x, step)}
            for part, centre in places.items():
                stored = Image.open(io.BytesIO(archive.read(f"{row.stimulus}-{part}.png")))
                left, top = np.rint(np.divide(SMALL, 2) + centre - side / 2).astype(int)
                shown = shot[top : top + side, left : left + side].astype(int)
                assert abs(shown - stored.resize((side, side), Image.Resampling.BICUBIC)).max() <= 1


def test_the_pictures_go_after_their_time_and_a_pause_does_not_count(tmp_path):
    def bright():
        return (desktop.screenshot()[:350] > 100).any()

    with virtual_screen(SMALL) as desktop:
        begin(desktop, *matching(tmp_path, occluded=False, duration_s=3), ruler=True)
        desktop.wait("trial 1")
        assert bright()
        time.sleep(3.5)
        assert not bright()
        keep(desktop, "matching-prompt")
        desktop.press("Left")
        desktop.wait("trial 2")
        desktop.press("Escape")
        desktop.wait("stop?")
        time.sleep(3.5)
        desktop.press("n")
        desktop.wait("trial 2")
        time.sleep(0.3)
        assert bright()
        desktop.press("Right")
        desktop.wait("trial 3")
    late, early = pd.read_csv(tmp_path / "data/sub-007/ses-1/trials.csv").itertuples()
    assert 2.97 < late.shown_s < late.rt_s and late.rt_s > 3.5
    assert early.shown_s == early.rt_s < 3 and early.paused_s > 3.4


def test_the_guide_leads_from_a_new_folder_to_a_report(repo, amodal, tmp_path):
    folder, printed = follow(repo / "docs/matching.md", amodal, tmp_path, trials=6, key="Left")
    summary = pd.read_csv(folder / "report/summary.csv").set_index("system")
    assert summary.loc["human", ["occluded", "duration_s", "trials"]].tolist() == [1, 2, 6]
    assert summary.loc["human", "accuracy"] == 0.5 and "synthesis-pixels" in summary.index
    assert "The observers' accuracy under cloth" in printed
