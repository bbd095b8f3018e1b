import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from model_cases import posed, stimulus_of

from amodal.common.errors import InputError
from amodal.models import THESIS, Completion, complete, configure, resolve
from amodal.models.interface import Guess, ModelFailure
from amodal.stimuli import occlude
from amodal.stimuli.geometry import ProbeLine

shapes, gaps = st.integers(0, 400), st.sampled_from([10, 25, 50])
thesis = pytest.mark.parametrize("model", THESIS)


@thesis
@given(shapes, gaps, st.floats(-4, 4), st.floats(-6, 6), st.floats(-100, 100))
def test_shifting_turning_and_scaling_carry_over_to_the_answer(model, i, gap, angle, power, shift):
    s, scale = stimulus_of(i, gap), 10.0**power
    pose = angle, scale, np.array([shift, 30]) * scale * s.shape_unit
    before = complete(model, s.visible, s.n_hidden)
    after = complete(model, posed(s.visible, *pose), s.n_hidden)
    tolerance = 1e-6 * scale * s.shape_unit
    assert after.offset == pytest.approx(before.offset * scale, abs=tolerance)
    assert after.curve == pytest.approx(posed(before.curve, *pose), abs=tolerance)


@thesis
@given(shapes, gaps)
def test_a_mirror_image_has_the_same_offset(model, i, gap):
    # With an even count, a shapelet has a sample at −½ and none at +½, so it has a handedness.
    dots = 121 if model == "shapelet" else 120
    s = stimulus_of(i, gap, dots)
    mirrored = occlude(s.points * [-1, 1], dots - s.n_hidden, s.n_hidden)
    first, second = (complete(model, one.visible, s.n_hidden) for one in (s, mirrored))
    assert second.offset == pytest.approx(first.offset, abs=1e-6 * s.shape_unit)


@thesis
@given(shapes, gaps)
def test_mirrored_dots_in_the_same_order_give_the_mirrored_curve(model, i, gap):
    s = stimulus_of(i, gap)
    first, second = (complete(model, s.visible * flip, s.n_hidden) for flip in ([1, 1], [-1, 1]))
    assert second.curve * [-1, 1] == pytest.approx(first.curve, abs=1e-6 * s.shape_unit)


@thesis
def test_a_clockwise_contour_gives_the_same_completion(model):
    s = stimulus_of(3)
    clockwise = occlude(s.points[::-1], 0, s.n_hidden)
    first, second = (complete(model, one.visible, s.n_hidden) for one in (s, clockwise))
    assert np.array_equal(first.curve, second.curve)


@thesis
@given(shapes, gaps)
def test_the_curve_spans_the_gap_and_the_offset_is_its_median_crossing(model, i, gap):
    s = stimulus_of(i, gap)
    result = complete(model, s.visible, s.n_hidden)
    assert np.array_equal(result.curve[[0, -1]], s.visible[[-1, 0]])
    probe = shapely.LineString(s.line.at(np.array([-100, 100]) * s.shape_unit))
    met = shapely.get_coordinates(probe.intersection(shapely.LineString(result.curve)))
    assert result.crossings == len(met)
    assert result.offset == pytest.approx(np.median(s.line.offset_of(met)), abs=1e-8)
    assert (result.fit_rms is None) == (model in ("linear", "elastica"))


def test_linear_is_exactly_zero():
    offsets = [complete("linear", stimulus_of(i).visible, 29).offset for i in range(30)]
    assert set(map(str, offsets)) == {"0.0"}


def test_three_crossings_give_the_middle_one():
    visible = np.array([[1.0, 0], [1, 1], [-1, 1], [-1, 0]])
    zigzag = np.array([[-1.0, -9], [1, -9], [1, -2], [-1, -2], [-1, -1], [1, -1]])
    result = Completion.of(Guess(zigzag), visible, ProbeLine.of(visible))
    assert (result.offset, result.crossings) == (2, 3)


@thesis
@pytest.mark.parametrize(("count", "n_hidden"), [(4, 1), (4, 40), (5, 2), (17, 16), (600, 1)])
def test_any_numbers_of_dots_work(model, count, n_hidden):
    angle = 2 * np.pi * np.arange(count) / (count + n_hidden)
    visible = np.c_[np.cos(angle), np.sin(angle) + 0.05 * np.sin(3 * angle)]
    result = complete(
        model, visible.tolist(), n_hidden, **{"lam": 9} if model == "elastica" else {}
    )
    assert abs(result.offset) < 5


@pytest.mark.parametrize(
    ("visible", "n_hidden", "message"),
    [
        (np.ones((3, 2)), 5, "at least 4 rows"),
        (np.ones((9, 3)), 5, "rows of"),
        (np.full((9, 2), np.nan), 5, "finite"),
        (np.ones((9, 2)), 5, "ends coincide"),
        (np.eye(9, 2), 0, "n_hidden"),
        (np.eye(9, 2), 2.5, "n_hidden"),
        (np.eye(9, 2), 10**9, "at most 5000"),
    ],
)
def test_bad_dots_are_refused(visible, n_hidden, message):
    with pytest.raises(ValueError, match=message):
        complete("formlet", visible, n_hidden)


@pytest.mark.parametrize("model", ["shapelet", "formlet"])
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_sizes_past_floating_point_fail_safely(model, scale):
    with np.errstate(all="ignore"), pytest.raises(ModelFailure):
        complete(model, stimulus_of(0).visible * scale, 29)


def test_resolve_reads_lists_and_settings():
    assert [m.name for m in resolve(" Formlet, linear,formlet,")] == ["formlet", "linear"]
    assert tuple(m.name for m in resolve("all"))[:4] == THESIS
    _, elastica, _, formlet = resolve(THESIS, ["elastica.lam = 2e1", "formlet.count=8"])
    assert (elastica.settings, elastica.trained) == ({"lam": 20.0}, False)
    assert configure(elastica, lam=None).trained
    s = stimulus_of(0)
    direct = complete("formlet", s.visible, 29, count=8)
    assert complete(formlet, s.visible, 29).offset == direct.offset
    assert direct.fit_rms > complete("formlet", s.visible, 29).fit_rms


@pytest.mark.parametrize(
    ("models", "setting", "message"),
    [
        ("formlets", None, "Did you mean formlet"),
        (" ,", None, "No model is named"),
        (["formlet", configure("formlet", count=2)], None, "Two different models"),
        ("formlet", "count=3", "like formlet.count=32"),
        ("formlet", "elastica.lam=3", "not among the models"),
        ("formlet", "formlet.size=3", "Its settings: count"),
        ("formlet", "formlet.count=2.5", "a whole number from 0 to 1024"),
        ("elastica", "elastica.lam=0", "a number from 0.01"),
        ("elastica", "elastica.lam=nan", "a number from"),
        ("elastica", "elastica.lam=0,5", "not '0,5'"),
    ],
)
def test_mistakes_in_names_and_settings_say_how_to_mend_them(models, setting, message):
    with pytest.raises(InputError, match=message):
        resolve(models, [setting] if setting else [])


def test_the_example_in_the_docs_runs(repo, capsys):
    text = (repo / "docs" / "models.md").read_text("utf-8")
    exec(text.split("```python")[1].split("```")[0], names := {})
    error, fit_rms = map(float, capsys.readouterr().out.split())
    assert abs(error) < 2 * names["stimulus"].shape_unit
    assert 0 < fit_rms < 0.2 * names["stimulus"].shape_unit
