"""run_experiment.py in a Python that has no amodal, as after a double click or in PsychoPy."""

import os
import shutil
import subprocess
import sys

import pytest

from amodal.experiment.starter import NOTE


def opened(script, *arguments, **variables):
    """-S hides every installed package, and -E keeps this Python from using the variables."""
    command = [sys.executable, "-S", "-E", str(script), *arguments]
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, encoding="utf-8", input=""
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


@pytest.fixture
def lab(tmp_path, amodal):
    amodal("init", tmp_path / "étude 1")
    return tmp_path / "étude 1"


def test_it_hands_over_to_amodal_without_psychopys_paths_or_options(lab, tmp_path):
    (tmp_path / "typer.py").write_text("raise SystemExit('the other Python\\'s typer ran')")
    (lab / NOTE).write_text(f"{tmp_path / 'on another computer'}\n{sys.executable}\n", "utf-8")
    (lab / "config.yaml").write_text("seed: x")
    theirs = {"PYTHONPATH": str(tmp_path), "PYTHONHOME": str(tmp_path)}
    said = opened(lab / "run_experiment.py", "--pilot", "--prefs-json", "p.json", **theirs)
    assert "config.yaml, line 1: `seed: x`" in said


@pytest.mark.slow
def test_a_study_from_another_computer_says_what_to_do_and_then_starts(lab, amodal):
    (lab / NOTE).write_text("/their/python\n")
    assert "run `amodal calibrate` once" in opened(lab / "run_experiment.py")
    (lab / "studies/far.yaml").write_text(
        "conditions: ../conditions/thesis.yaml\ndisplay: {screen: 15}"  # so that no window opens
    )
    amodal("calibrate", "--config", lab / "studies/far.yaml", ok=False)
    assert (lab / NOTE).read_text("utf-8").splitlines() == [sys.executable, "/their/python"]
    assert "cannot be a participant ID" in opened(lab / "run_experiment.py", "--participant", "/")


def test_in_a_checkout_it_goes_through_the_launcher(repo, tmp_path):
    shutil.copy(repo / "run_experiment.py", tmp_path)
    (tmp_path / "amodal").mkdir()  # importable, though nothing is installed
    shutil.copy(repo / "amodal/__init__.py", tmp_path / "amodal")
    (tmp_path / "launch.py").write_text("import sys; sys.exit(' '.join(sys.argv[1:]))")
    said = opened(tmp_path / "run_experiment.py", "--again")
    assert said.strip() == f"python -m amodal run --config {tmp_path / 'config.yaml'} --again"


def test_output_to_a_pipe_is_utf_8_whatever_the_code_page(amodal, repo, monkeypatch):
    monkeypatch.delenv("PYTHONIOENCODING")
    monkeypatch.setenv("PYTHONUTF8", "0")
    monkeypatch.setenv("LC_ALL", "C")  # ASCII, where Windows has a code page
    assert "2560×1440" in amodal("check", "--config", repo / "studies/motion.yaml").stdout


def test_a_missing_windows_library_is_named_with_its_mend(amodal, tmp_path):
    (tmp_path / "numba.py").write_text("raise ImportError('DLL load failed while importing x.')")
    command = ("shapes", "synthesize", "--like", "natural", "--out", "controls.csv")
    said = amodal(*command, cwd=tmp_path, ok=False).stderr
    assert "importing x" in said and "Visual C++ Redistributable" in said
