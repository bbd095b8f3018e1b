from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from model_cases import animals, cases_of, posed, training_of

from amodal.common.errors import InputError
from amodal.models import THESIS, complete, configure
from amodal.models.interface import Guess
from amodal.models.local.elastica import LAMBDAS
from amodal.models.pursuit import formlet
from amodal.models.registry import Model
from amodal.models.study import COLUMNS, Case, predict
from amodal.models.training import class_shapes
from amodal.stimuli import load_shapes, occlude
from amodal.stimuli.geometry import ProbeLine
from amodal.stimuli.similarity import duplicate_groups

CASES = cases_of(range(0, 250, 10)) + cases_of([255, 265], percent=50)
TRAINING = training_of(range(302, 400, 8))


@pytest.fixture
def empty_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("AMODAL_CACHE", str(tmp_path))


@pytest.fixture(scope="module")
def study():
    return predict(CASES, TRAINING)


def test_predict_equals_complete_bit_for_bit(study):
    assert tuple(study.table.columns[: len(COLUMNS)]) == COLUMNS
    assert len(study.table) == 4 * len(CASES)
    rows = study.table.set_index(["stimulus", "model"])
    for case in CASES:
        for model in THESIS:
            s, row = case.stimulus, rows.loc[case.name, model]
            settings = {"lam": row["lam"]} if model == "elastica" else {}
            result = complete(model, s.visible, s.n_hidden, **settings)
            assert (row["prediction_deg"], row["failure"]) == (result.offset, "")
            assert row["error"] == (result.offset - s.truth) / s.shape_unit
            assert np.array_equal(study.curves[case.name, model], result.curve)


@pytest.mark.parametrize(("workers", "part"), [(1, slice(None, None, -1)), (5, slice(3, 26))])
def test_workers_order_and_batch_change_nothing(study, empty_cache, workers, part):
    other = predict(CASES[part], TRAINING, workers=workers)
    assert all(np.array_equal(curve, study.curves[key]) for key, curve in other.curves.items())
    assert len(other.curves) == 4 * len(CASES[part])


def test_moving_the_hidden_dots_changes_no_prediction(study, empty_cache):
    moved = []
    for case in CASES:
        s = case.stimulus
        bulge = np.outer(np.sin(np.linspace(0.1, 3, s.n_hidden)), s.line.normal) * s.shape_unit
        points = np.r_[s.visible, s.hidden + bulge]
        moved.append(replace(case, stimulus=occlude(points, -s.n_hidden, s.n_hidden)))
    table = predict(moved, TRAINING).table
    assert table["prediction_deg"].equals(study.table["prediction_deg"])
    assert (table["error"] != study.table["error"]).all()


def test_each_condition_uses_the_lowest_point_of_its_own_curve(study):
    used = study.table.query("model == 'elastica'")["lam"].to_numpy()
    for percent, curve in study.lambda_curves.groupby("gap_percent"):
        best = curve.loc[curve["mae"].idxmin()]
        assert curve["lam"].tolist() == LAMBDAS.tolist()
        assert best["chosen"] and curve["chosen"].sum() == 1 and not best["at_end"]
        assert set(used[[case.gap_percent == percent for case in CASES]]) == {best["lam"]}


def test_the_training_curve_is_the_mean_absolute_error_of_complete():
    # Every gap of a regular polygon is the same gap, in some pose.
    angle = 2 * np.pi * np.arange(120) / 120
    circle = np.c_[np.cos(angle), np.sin(angle)]
    curve = predict(CASES[:1], {"natural": dict.fromkeys("abcdefghij", circle)}, "elastica")
    s = occlude(circle, 0, 29)
    errors = [abs(complete("elastica", s.visible, 29, lam=lam).offset - s.truth) for lam in LAMBDAS]
    assert curve.lambda_curves["mae"].to_numpy() == pytest.approx(errors, abs=1e-7)


def test_an_error_still_falling_at_the_end_of_the_range_is_reported():
    # A fine zigzag: the tangents at a small gap say nothing, so the chord is best.
    angle = 2 * np.pi * np.arange(120) / 120
    radius = 1 + np.random.default_rng(0).uniform(-0.1, 0.1, (12, 120))
    shapes = {str(i): (r * [np.cos(angle), np.sin(angle)]).T for i, r in enumerate(radius)}
    found = predict(cases_of([0], percent=3.4), {"natural": shapes}, "elastica")
    assert found.lambda_curves["at_end"].all()
    assert any("still falling at λ = 4096" in note for note in found.notes)


def test_a_set_lambda_is_not_trained():
    found = predict(CASES, {}, [configure("elastica", lam=7)])
    assert set(found.table["lam"]) == {7} and found.lambda_curves.empty
    assert found.notes == ["elastica: lam was set to 7."]


def test_a_disguised_copy_of_a_scored_shape_is_not_trained_on(study):
    copy = posed(CASES[-1].stimulus.points[::-1] * [-1, 1], 1.0, 3.0, 5.0)
    copy += np.random.default_rng(0).normal(size=copy.shape) * 0.002 * np.ptp(copy)
    found = predict(CASES, {"natural": TRAINING["natural"] | {"copy": copy}}, "elastica")
    pd.testing.assert_frame_equal(found.lambda_curves, study.lambda_curves)
    assert "near-duplicates of shapes that are scored" in found.notes[0]


@pytest.mark.parametrize("own", [0, 3])
def test_a_small_training_set_is_filled_up_with_shapes_unlike_the_scored_ones(own):
    cases = cases_of(range(0, 400, 2))
    given = dict(list(load_shapes("synthetic").items())[:own])
    shapes, _, _, notes = class_shapes("pets", 120, given, cases)
    labels = duplicate_groups([*shapes.values(), *(case.stimulus.points for case in cases)])
    assert len(shapes) == 90 and given.keys() <= shapes.keys()
    assert not set(labels[:90]) & set(labels[90:])
    assert f"has {own} training shapes" in notes[0] and f"{90 - own} natural bundled" in notes[0]


def test_with_no_unscored_shape_each_lambda_comes_from_the_other_shapes(monkeypatch, empty_cache):
    monkeypatch.setattr("amodal.models.training.bundled", lambda source, dots: {})
    first, second = cases_of([0, 200])
    twin = replace(first, name="twin", shape="twin")
    found = predict([first, twin, second], {}, "elastica")
    alone = [predict([case], {}, "elastica") for case in (first, second)]
    wanted = [one.lambda_curves.query("chosen")["lam"].item() for one in alone]
    assert wanted[0] != wanted[1]
    # The twins hold 2 × 120 gaps, the same ones as either alone.
    assert found.table["lam"].tolist() == [wanted[1], wanted[1], wanted[0]]
    assert "without its own" in found.notes[-1]
    assert "elastica.lam=20" in alone[0].table["failure"].item()


def test_a_failure_is_named_counted_and_not_kept(monkeypatch, empty_cache):
    real = formlet.complete

    def failing(visible, n_hidden):
        if np.array_equal(visible, CASES[1].stimulus.visible):
            raise MemoryError("no room")
        return real(visible, n_hidden)

    with monkeypatch.context() as patch:
        patch.setattr(formlet, "complete", failing)
        found = predict(CASES[:3], {}, "linear,formlet")
    assert found.table["failure"].tolist() == ["", "", "", "MemoryError: no room", "", ""]
    assert found.table["prediction_deg"].isna().tolist() == [i == 3 for i in range(6)]
    assert found.notes == ["formlet failed on 1 of 3 stimuli (MemoryError: no room): s10-25."]
    assert ("s10-25", "formlet") not in found.curves
    assert not predict(CASES[:3], {}, "linear,formlet").notes


def test_a_model_from_outside_is_never_cached_and_cannot_touch_the_stimulus():
    height = iter([1.0, 2.0, np.nan])

    def lift(visible, n_hidden):
        line = ProbeLine.of(visible)
        visible[:] = 0
        return Guess(line.at([next(height)]), interval=(-3, 3), details={"mood": "fine"})

    model = Model("lift", SimpleNamespace(complete=lift))
    rows = [predict(CASES[:1], {}, [model]).table.iloc[0] for _ in range(3)]
    assert [row["prediction_deg"] for row in rows[:2]] == pytest.approx([1, 2])
    assert rows[0][["low_deg", "high_deg", "mood"]].tolist() == [-3, 3, "fine"]
    assert "not a finite number" in rows[2]["failure"]


def test_a_model_that_cannot_be_loaded_stops_the_run():
    with pytest.raises(ImportError):
        predict(CASES[:1], {}, [Model("absent", "local.absent")])


def test_no_cases_give_empty_tables_and_equal_names_are_refused():
    assert tuple(predict([], {}).table.columns) == COLUMNS
    with pytest.raises(InputError, match="same name"):
        predict([CASES[0], Case(CASES[0].name, "x", 25, "y", CASES[1].stimulus)], {})


def test_local_models_err_inward_and_every_error_grows_with_the_gap():
    cases = [case for gap in (10, 50) for case in cases_of(range(0, len(animals()), 3), gap)]
    table = predict(cases, {}).table
    errors = table.pivot(index="stimulus", columns="model", values="error")
    small, large = (errors[errors.index.str.endswith(f"-{gap}")] for gap in (10, 50))
    assert (large.abs().mean() > 2 * small.abs().mean()).all()
    assert large["linear"].mean() < large["elastica"].mean() < 0
    assert large["elastica"].abs().mean() < large["linear"].abs().mean()
