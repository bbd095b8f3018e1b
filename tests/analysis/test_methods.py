"""Each way of answering, from a config through simulated observers to the report and the export."""

import json

import numpy as np
import pandas as pd
import pytest
from sittings import make_config

from amodal import analysis
from amodal.analysis import commands
from amodal.analysis.completion import report, tangents
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.experiment.personal import Personal

MODELS = "linear,elastica,euler"
ROW = {"shapes": "natural", "gap_percent": 15, "trials": 40}
FEW = {"practice_trials": 1, "training_shapes": 12}
PLANTED = {"noise": 0.06, "bias": 0.05, "bias_sd": 0.0}


def simulated(folder, rows, participants=4, observer="euler", procedure=(), config=(), **recipe):
    study = make_config(folder, conditions=rows, procedure=FEW | dict(procedure), **dict(config))
    simulate(study, folder / "data", participants, observer, **PLANTED | recipe)
    return analysis.load(folder / "data", MODELS, settings=["elastica.lam=60"])


def said(study):
    return " ".join(text for section in report.sections(study) for text in section.conclusions)


def misses(study, model="euler"):
    """Each setting less the model's, in shape units, where the probe's range left room."""
    own = study.predictions.query("model == @model").set_index("stimulus")["error"]
    trials = study.trials[study.trials["at_limit"] == 0]
    return trials["error"] - trials["stimulus"].map(own)


@pytest.mark.parametrize(
    "method", ["adjust", "tangent", "draw", pytest.param("choice", marks=pytest.mark.slow)]
)
def test_the_planted_model_bias_and_precision_are_recovered(tmp_path, method):
    more = {"tangent_noise": 5, "tangent_bias": 3} if method == "tangent" else {}
    study = simulated(tmp_path, [ROW], config={"response": {"method": method}}, **more)
    assert study.explained()["model"][0] == "euler"
    assert misses(study).mean() == pytest.approx(0.05, abs=0.015)
    precision = study.trials["precision"].median() if method == "choice" else misses(study).std()
    assert precision == pytest.approx(0.06, rel=0.15)
    if method == "tangent":
        best = tangents.nearest(study.trials, study.predictions).iloc[0]
        assert (best["model"], best["bias_deg"], best["sd_deg"]) == (
            "euler",
            pytest.approx(3, abs=1),
            pytest.approx(5, abs=0.8),
        )
    if method == "draw":
        assert study.curve_distances()[MODELS.split(",")].mean().idxmin() == "euler"
    commands.export(tmp_path / "data", tmp_path / "bids")
    (sidecar, *_), (table, *_) = (
        sorted(tmp_path.glob(f"bids/**/*_beh.{end}")) for end in ("json", "tsv")
    )
    assert set(pd.read_csv(table, sep="\t")) <= set(json.loads(sidecar.read_bytes()))


def test_a_drawings_distance_from_a_curve_is_the_mean_between_corresponding_points(tmp_path):
    """A sine's arch of height h over the chord lies 2h/π from it, where h is small."""
    row = ROW | {"trials": 5, "gap_percent": 25}
    study = simulated(
        tmp_path, [row], 2, "linear", config={"response": {"method": "draw"}}, noise=0, bias=0.02
    )
    np.testing.assert_allclose(study.curve_distances()["linear"], 0.02 * 2 / np.pi, rtol=0.05)
    np.testing.assert_allclose(study.curve_distances()["other participants"], 0, atol=1e-9)


@pytest.mark.slow
@pytest.mark.parametrize("between", [False, True])
@pytest.mark.parametrize(
    ("factor", "levels", "more"),
    [
        ("style", ["dots", "gabors"], {}),
        ("occluder", ["opaque", "illusory"], {"style": "filled"}),
        ("rotation_deg", [0, 180], {}),
        ("mirrored", [0, 1], {}),
        ("duration_s", [0.2, "unlimited"], {}),
        ("mask", [0, 1], {"duration_s": 0.1}),
        ("probe_at", [0.45, 0.5], {}),
        ("orientation_jitter_deg", [0, 30], {"style": "gabors"}),
        ("position_jitter_deg", [0, 0.2], {"style": "fragments"}),
    ],
)
def test_a_planted_effect_of_each_factor_is_found(tmp_path, factor, levels, more, between):
    row = ROW | {"trials": 20, "range_deg": 4, factor: levels} | more
    procedure = {"between": [factor] * between}
    study = simulated(
        tmp_path, [row], 8, "linear", procedure, effects=[f"{factor}={levels[1]}:0.2"], bias_sd=0.02
    )
    (found,) = study.tests("bias")["factor_contrasts"].itertuples()
    assert (found.factor, found.first) == (factor, str(levels[1]))
    assert found.p < 0.001
    assert found.estimate == pytest.approx(0.2, abs=0.06)
    assert list(study.summary().query("system == 'human'")[factor]) == levels


@pytest.mark.slow
def test_the_report_names_the_factor_that_acts_and_no_other(tmp_path):
    rows = [ROW | {"style": ["dots", "line"], "rotation_deg": [0, 180], "repeats": 2, "trials": 25}]
    config = {"response": {"confidence": 4}}
    study = simulated(
        tmp_path,
        rows,
        8,
        procedure={"between": "style"},
        config=config,
        effects=["rotation_deg=180:-0.1"],
    )
    page = study.report(tmp_path / "out").read_text("utf-8")
    assert "For rotation 180° against rotation 0°, errors lie 0.10 " in page
    assert "No reliable effect of style on" in page
    assert "style (dots, line; between participants) and rotation_deg (0, 180; within" in page
    summary = pd.read_csv(tmp_path / "out/summary.csv")
    assert list(summary)[:6] == [
        "system",
        "shape_class",
        "gap_percent",
        "style",
        "rotation_deg",
        "bias",
    ]
    terms = set(pd.read_csv(tmp_path / "out/tests/mae-effects.csv")["term"])
    assert {"style", "rotation_deg", "style × rotation_deg"} <= terms
    assert (tmp_path / "out/figures/factor-style.png").exists()
    reliability = study.reliability()
    assert reliability["sd"].mean() == pytest.approx(0.06, rel=0.1)
    signal = (
        study.trials.eval("response_deg / shape_unit_deg")
        .groupby([study.trials["stimulus"], study.trials["levels"]])
        .mean()
    )
    variance = signal.groupby("levels").var().mean()
    assert reliability["icc"].mean() == pytest.approx(variance / (variance + 0.06**2), abs=0.02)


PAIRS = [
    {"shapes": "inducers", "angle_deg": [10, 30, 50, 70], "probe_at": [0.3, 0.5], "repeats": 3}
]


def test_settings_between_inducers_stand_against_the_models_curves(tmp_path):
    study = simulated(tmp_path, PAIRS, 5, config={"response": {"method": "tangent"}}, noise=0.02)
    arcs = study.inducers().query("system == 'euler' and probe_at == 0.5")
    heights = 3 * np.tan(np.radians(arcs["angle_deg"].astype(float)) / 2)  # a circle's
    np.testing.assert_allclose(arcs["response_deg"], heights, atol=1e-3)
    best = study.induced.nearest().iloc[0]
    assert (best["model"], best["bias_deg"], best["sd_deg"]) == (
        "euler",
        pytest.approx(0.15, abs=0.02),
        pytest.approx(0.06, rel=0.2),
    )
    assert "euler lies nearest to the settings between inducers" in said(study)
    with pytest.raises(InputError, match="needs a closed contour"):
        simulated(tmp_path, PAIRS, 1, "formlet", config={"name": "other"})


def test_no_curve_is_named_for_observers_who_ignore_the_inducers(tmp_path):
    text = said(simulated(tmp_path, PAIRS, 5, "linear", bias=0.3))
    assert "not shown to follow the inducers" in text
    assert "lies nearest" not in text


def test_only_shared_answers_leave_the_session(tmp_path):
    questions = [{"name": "age", "ask": "Age?"}, {"name": "hand", "ask": "Hand?", "share": True}]
    study = simulated(tmp_path, PAIRS, 2, config={"questions": questions, "consent": "I agree."})
    personal = Personal(consented="2031-07-07", answers={"age": "secret-47", "hand": "=left"})
    (study.cohort.sessions[0].folder / "personal.json").write_bytes(personal.as_bytes())
    study.report(tmp_path / "out/report")
    commands.export(tmp_path / "data", tmp_path / "out/bids")
    written = b"".join(
        path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()
    )
    assert b"secret-47" not in written
    assert b"2031-07-07" not in written
    people = pd.read_csv(tmp_path / "out/bids/participants.tsv", sep="\t", keep_default_na=False)
    assert list(people["hand"]) == ["'=left", "n/a"]
    assert "=left" in (tmp_path / "out/report/tables/questions.csv").read_text()


@pytest.mark.parametrize(
    ("effect", "message"),
    [
        ("style", "like style=line:0.1"),
        ("mask=1:0.1", "These do: style"),
        ("style=x:1", "levels: dots, line"),
    ],
)
def test_an_effect_that_the_study_cannot_have_is_refused(tmp_path, effect, message):
    with pytest.raises(InputError, match=message):
        simulated(tmp_path, [ROW | {"trials": 2, "style": ["dots", "line"]}], effects=[effect])
