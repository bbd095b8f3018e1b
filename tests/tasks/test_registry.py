"""A task from another package gets every command, and nobody pays for a task that is not theirs."""

import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from xdriver import virtual_screen

CONFIG = """task: Toy
conditions: [{x_deg: -2, trials: 2}, {x_deg: 3, trials: 2}]
display: {resolution_px: [640, 480], width_cm: 24}
"""


@pytest.fixture
def lab(tmp_path, monkeypatch):
    """A study folder, with the toy task installed as pip would leave it."""
    about = tmp_path / "site" / "toy_task-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: toy-task\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[amodal.tasks]\ntoy = toy_task:ENTRY\n")
    monkeypatch.setenv("PYTHONPATH", f"{about.parent}{os.pathsep}{Path(__file__).parent}")
    (tmp_path / "config.yaml").write_text(CONFIG)
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_it_is_checked_simulated_listed_analysed_and_exported(lab, amodal, monkeypatch):
    assert "4 trials" in amodal("check", "--pictures", "samples").stdout
    assert len(list(lab.glob("samples/*.png"))) == 4
    amodal("simulate", "--participants", 2)
    assert amodal("status").stdout.count("4/4") == 2
    amodal("analyze", "data", "--out", "report")
    assert pd.read_csv("report/summary.csv").to_numpy().tolist() == [[-2, 0], [3, 1]]
    assert "Left or right" in Path("report/report.html").read_text("utf-8")
    amodal("export", "data", "--out", "bids")
    sidecar = json.loads(next(lab.glob("bids/*/*/beh/*.json")).read_bytes())
    assert "which side" in sidecar["TaskDescription"] and sidecar["x_deg"]["Units"] == "deg"

    refusal = amodal("analyze", "data", "--out", "report", "--models", "all", ok=False).stderr
    assert "holds the toy task. Leave out --models." in refusal
    monkeypatch.delenv("PYTHONPATH")
    assert "install that package" in amodal("status", ok=False).stderr


def test_it_runs_in_the_window_and_resumes(lab):
    with virtual_screen((640, 480)) as desktop:
        for trials, pages in (((1, 2), ("ruler check", "page")), ((3, 4), ("page",))):
            desktop.start("run", "--participant", "p")  # kills the one before
            for page in pages:
                desktop.confirm(page)
            for number in trials:
                desktop.wait(f"trial {number}")
                _, x = np.nonzero(desktop.screenshot().max(axis=2) == 0)
                desktop.press("Right" if x.mean() > 320 else "Left")
            desktop.wait("trial 3", "page")
        desktop.confirm("page")
        desktop.finish()
    rows = pd.read_csv("data/sub-p/ses-1/trials.csv").sort_values("x_deg")
    assert rows[["x_deg", "right"]].to_numpy().tolist() == [[-2, 0]] * 2 + [[3, 1]] * 2


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        (["--help"], ("numpy", "pandas", "pydantic", "motion", "matching")),
        (
            ["check", "--config", "studies/short.yaml"],
            (
                "motion",
                "matching",
                "stimuli.objects",
                "trimesh",
                "sklearn",
                "psychopy",
                "amodal.models",
            ),
        ),
        (["check", "--config", "studies/motion.yaml"], ("conditions.completion", "psychopy")),
    ],
)
def test_a_command_imports_only_its_own_task(repo, command, unwanted):
    script = (
        "import amodal, atexit, sys; atexit.register(lambda: print(*sys.modules)); amodal.main()"
    )
    done = subprocess.run([sys.executable, "-c", script, *command], cwd=repo, capture_output=True)
    loaded = done.stdout.splitlines()[-1].decode()
    assert done.returncode == 0 and "amodal.tasks" in loaded
    assert [name for name in unwanted if name in loaded] == []
