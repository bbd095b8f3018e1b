"""The commands and the report, from session folders to files."""

import html
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from data_folders import make_config, sit

from amodal import analysis
from amodal.analysis import bids, commands
from amodal.analysis.completion import commands as completion
from amodal.analysis.completion import report
from amodal.analysis.completion.sections import methods
from amodal.analysis.report import writing
from amodal.analysis.report.page import Plot, Table
from amodal.analysis.report.style import looks, render
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.experiment.record import Session
from amodal.models import THESIS, complete
from amodal.models.interface import Guess
from amodal.models.registry import Model

ODD = "=<b>$x^{</b>$"


@pytest.fixture(scope="module")
def cohorts(tmp_path_factory):
    """Two simulated participants for each of the thesis's models, biased outward by 0.1."""
    folder = tmp_path_factory.mktemp("cohorts")
    config = make_config(folder, gaps=(25, 50), trials=30)
    for model in THESIS:
        simulate(config, folder / "data", 2, model, noise=0.1, bias=0.1, bias_sd=0)
    return folder / "data"


def text_of(out):
    page = (out / "report.html").read_text(encoding="utf-8")
    return html.unescape(re.sub(r"<[^>]*>", "", page))


@pytest.mark.parametrize("model", THESIS)
def test_a_cohort_is_matched_to_its_model_and_its_bias_recovered(cohorts, model):
    others = [path.name for path in cohorts.glob("sub-*") if model not in path.name]
    study = analysis.load(cohorts, exclude=others)
    best = study.best_models()
    assert best[["model", "clear"]].to_numpy().tolist() == [[model, True]] * 2
    assert best["offset"].tolist() == pytest.approx([0.1] * 2, abs=0.045)
    assert study.summary().groupby("system")["mad"].mean().drop("human").idxmin() == model


def test_predict_gives_the_models_own_answers_and_spares_other_files(cohorts, tmp_path, amodal):
    out = tmp_path / "predictions.csv"
    completion.predict(cohorts, out, "linear")
    amodal(
        "predict", cohorts, "--out", out, "--models", "linear,shapelet", "--set", "shapelet.count=3"
    )
    table = pd.read_csv(out)
    assert table.groupby("model").size().to_dict() == {"linear": 60, "shapelet": 60}
    row = table.iloc[-1]
    stimulus = analysis.load(cohorts).stimuli[row["stimulus"]]
    offset = complete("shapelet", stimulus.visible, stimulus.n_hidden, count=3).offset
    assert row["prediction_deg"] == pytest.approx(offset)
    assert row["error"] == pytest.approx((offset - stimulus.truth) / stimulus.shape_unit)
    with pytest.raises(InputError, match="not a table of predictions"):
        completion.predict(cohorts, next(cohorts.rglob("trials.csv")))


def test_analyze_writes_a_self_contained_report(cohorts, tmp_path, amodal):
    done = amodal(
        "analyze", cohorts, "--out", tmp_path, "--exclude", "sim-linear-02: bored", "--thesis-tests"
    )
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    pictures = sorted(path.stem for path in tmp_path.glob("figures/*.png"))
    assert pictures == sorted(path.stem for path in tmp_path.glob("figures/*.pdf"))
    assert len(pictures) == page.count("<img")
    assert {"bias", "sd", "mae", "mad", "lambda", "worst-formlet"} < set(pictures)
    summary = pd.read_csv(tmp_path / "summary.csv")
    assert list(summary)[:7] == ["system", "shape_class", "gap_percent", "bias", "sd", "mae", "mad"]
    logs = pd.concat(pd.read_csv(path) for path in cohorts.rglob("trials.csv"))
    logs = logs.query("practice == 0 and participant != 'sim-linear-02'")
    assert summary["bias"][:2].tolist() == pytest.approx(
        logs.groupby("gap_percent")["error"].mean().tolist()
    )
    for said in (text_of(tmp_path), done.stdout):
        assert "Simulated data" in said and "bored" in said
    assert "7 simulated participants" in text_of(tmp_path)
    ours, theirs = (
        pd.read_csv(tmp_path / f / "bias-effects.csv") for f in ("tests", "tests-thesis-way")
    )
    assert theirs["df2"][0] == 5 * 7 * 60 - 10 and ours["df2"][0] < 60 + 7


def test_users_text_and_failing_models(tmp_path):
    def fussy(visible, n_hidden):
        if n_hidden > 20 and visible[0, 0] > 0:
            raise RuntimeError(ODD)
        return Guess(visible.mean(axis=0, keepdims=True))

    models = [
        "linear",
        Model("_fussy", SimpleNamespace(complete=fussy)),
        Model("broken", SimpleNamespace(complete=lambda visible, n_hidden: 1 / 0)),
    ]
    config = make_config(tmp_path, gaps=[33.3], classes=[ODD], name=ODD)
    for name in ("a", "b"):
        sit(config, tmp_path / "data", name, noise=0.1, kind="pilot")
    study = analysis.load(tmp_path / "data", models)
    sections = report.sections(study)
    writing.write(tmp_path, study.cohort, sections)

    failed = [name for name, stimulus in study.stimuli.items() if stimulus.visible[0, 0] > 0]
    assert f"_fussy gave no prediction for {len(failed)} of 6 stimuli ({failed[0]}" in text_of(
        tmp_path
    )
    assert study.summary()["failed"].tolist() == [0, 0, len(failed), 6, 0]
    assert ODD in text_of(tmp_path)
    assert "<b>$x" not in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert pd.read_csv(tmp_path / "summary.csv")["shape_class"][0] == f"'{ODD}"
    plots = {b.name: b.built() for s in sections for b in s.blocks if isinstance(b, Plot)}
    for figure in plots.values():
        render(figure, "Pilot data")
    assert all(figure.get_suptitle().startswith("Pilot data") for figure in plots.values())
    legend = [text.get_text() for text in plots["bias"].legends[0].get_texts()]
    assert legend == ["human", "linear", "_fussy", "broken", "constant"]


@pytest.mark.parametrize("stop_after", [3, 9, 10])
def test_one_participant_who_stopped_anywhere(tmp_path, stop_after):
    sit(
        make_config(tmp_path, classes=["a", "b"], trials=2),
        tmp_path,
        "P1",
        0.2,
        0.1,
        stop_after=stop_after,
    )
    sections = report.sections(analysis.load(tmp_path, "linear,shapelet"))
    said = " ".join(sentence for section in sections for sentence in section.conclusions)
    assert "miss the true contour" in said and not re.search(r"\bnan\b|–", said)
    tables = {b.name: b.frame for s in sections for b in s.blocks if isinstance(b, Table)}
    assert tables["summary"].query("system == 'linear'")["n"].sum() == stop_after - 2


def test_the_methods_say_what_was_really_run(tmp_path):
    config = make_config(tmp_path, gaps=[12.5, 40], stimulus={"dots": 80, "radius_deg": 3})
    for name, width_cm in (("a", 52.1), ("b", 60.3)):
        session = Session(sit(config, tmp_path, name, noise=0.1))
        measured = {"width_cm": width_cm, "px_per_deg": 50, "refresh_hz": 119.9, "synced": True}
        session.info.displays.append(measured)
        session.info.write(session.folder)
    study = analysis.load(
        tmp_path, "shapelet", settings=["shapelet.count=5"], exclude="b/1/3: cough"
    )
    text = " ".join(methods.section(study).blocks)
    for fact in (
        *("2 participants", "23 trials", "of session 1 of b (cough)", "120 Hz, 52.1 or 60.3 cm"),
        *("80 evenly", "farthest 3°", "9 or 31 dots", "12.5 or 40%", "plus 5 shapelets"),
    ):
        assert fact in text


def test_any_number_of_systems_get_a_colour_each():
    names = ["human", *THESIS, *(f"mine{i}" for i in range(20))]
    assert len({look.colour.lower() for look in looks(names).values()}) == len(names)
    assert looks(["formlet"])["formlet"] == looks(names)["formlet"]


@pytest.mark.slow
def test_demo_can_be_run_twice(tmp_path, monkeypatch):
    """On a small study in the place of the thesis's."""
    make_config(tmp_path, gaps=[25], trials=4)
    monkeypatch.setattr("amodal.experiment.commands.SHIPPED", tmp_path)
    monkeypatch.setattr("amodal.analysis.report.page.render", lambda figure, stamp: {"png": b""})
    summaries = []
    for _ in range(2):
        completion.demo(tmp_path / "demo")
        summaries.append(pd.read_csv(tmp_path / "demo" / "summary.csv"))
    pd.testing.assert_frame_equal(*summaries)
    assert summaries[0]["n"][0] == len(list(tmp_path.glob("demo/data/sub-*/ses-*"))) == 12


def test_the_manuals_notebook_example(cohorts, repo, tmp_path, monkeypatch):
    (example,) = re.findall(
        r"```python\n(.*?)```", (repo / "docs/analysis.md").read_text("utf-8"), re.S
    )
    shutil.copytree(cohorts, tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(example, names)
    for name in ("summary", "effects", "best", "by_shape"):
        assert isinstance(names[name], pd.DataFrame) and len(names[name])
    assert (tmp_path / "mae.pdf").read_bytes().startswith(b"%PDF")


def test_export_is_valid_bids_and_loses_nothing(tmp_path):
    config, data, out = make_config(tmp_path, name="my study"), tmp_path / "data", tmp_path / "bids"
    for name in ("007", "P-1", "P1", "P1", "Zoë"):
        sit(config, data, name, noise=0.1)
    sit(config, data, "short", stop_after=5)
    commands.export(data, out)
    validator = shutil.which("bids-validator-deno", path=Path(sys.executable).parent)
    done = subprocess.run([validator, out, "--json"], capture_output=True, encoding="utf-8")
    issues = json.loads(done.stdout)["issues"]["issues"]
    assert [issue for issue in issues if issue["severity"] == "error"] == []
    assert done.returncode == 0

    people = pd.read_csv(out / "participants.tsv", sep="\t", dtype=str)
    assert dict(people.to_numpy())["sub-P1x1"] == "P-1"
    path = out / "sub-007/ses-1/beh/sub-007_ses-1_task-mystudy_beh.tsv"
    exported, logged = pd.read_csv(path, sep="\t"), pd.read_csv(data / "sub-007/ses-1/trials.csv")
    np.testing.assert_array_equal(exported, logged[exported.columns])
    sidecar = json.loads(path.with_suffix(".json").read_text(encoding="utf-8"))
    assert all(sidecar[column]["Description"] for column in exported)

    commands.export(data, out, exclude=["007: withdrew"])
    assert not (out / "sub-007").exists()


def test_bids_labels_never_merge_people():
    names = ["a-1", "a_1", "A1", "a1x1", "被験者", "参加者"]
    labels = bids.labels(names)
    assert len({label.lower() for label in labels.values()}) == len(names)
    assert all(re.fullmatch("[A-Za-z0-9]+", label) for label in labels.values())
    assert (labels["A1"], labels["a1x1"]) == ("A1", "a1x1")
