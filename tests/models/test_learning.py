"""The models that draw on known shapes: exemplar, learned and learned-local."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from model_cases import animals, cases_of, posed, stimulus_of, training_of

from amodal.common.errors import InputError
from amodal.models import complete, configure
from amodal.models.chord import crossing, cut
from amodal.models.learning import learned, library
from amodal.models.learning.regression import equations, fold_of
from amodal.models.study import predict
from amodal.stimuli.gaps import AmbiguousGap, occlude
from amodal.stimuli.geometry import as_complex

LEARNERS = ["exemplar", "learned", "learned-local"]


def test_batched_truth_agrees_with_occlude():
    points = list(animals().values())[40]
    contours = np.array([np.roll(as_complex(points), -first - 29) for first in range(120)])
    offsets, counts = crossing(cut(contours, 29)[1])
    assert 1 in counts and 3 in counts
    for first, contour in enumerate(contours):
        if counts[first] > 1:
            with pytest.raises(AmbiguousGap):
                occlude(points, first, 29)
        else:
            spacing = abs(np.diff(contour[:-29])).mean()
            assert offsets[first] * spacing == pytest.approx(occlude(points, first, 29).truth)


@pytest.mark.parametrize("percent", [10, 25, 50])
@pytest.mark.parametrize("mirror", [1, -1])
def test_exemplar_restores_a_planted_shape(percent, mirror):
    stimulus = stimulus_of(200, percent)
    planted = posed(np.roll(stimulus.points, 31, axis=0) * [mirror, 1], 2, 0.01, [5, 5])
    shapes = training_of(range(60))["natural"] | {"planted": planted}
    found = complete("exemplar", stimulus.visible, stimulus.n_hidden, shapes=shapes)
    np.testing.assert_allclose(found.curve[1:-1], stimulus.hidden, atol=1e-6)
    assert found.interval == pytest.approx((stimulus.truth, stimulus.truth))


@pytest.mark.parametrize("shapes", [{}, "natural", {"few": np.eye(4)[:, :2]}])
def test_exemplar_refuses_unusable_shapes(shapes):
    with pytest.raises(InputError, match="load_shapes"):
        complete("exemplar", stimulus_of(0).visible, 29, shapes=shapes)


@pytest.mark.parametrize("name", ["euler", "symmetry", *LEARNERS])
def test_answers_follow_shift_turn_scale_and_mirroring(name):
    for index in (3, 25, 96):
        visible = stimulus_of(index).visible
        found = complete(name, visible, 29)
        moved = complete(name, posed(visible[::-1] * [-1, 1], index, 0.02, [7, -3]), 29)
        expected = posed(found.curve[::-1] * [-1, 1], index, 0.02, [7, -3])
        np.testing.assert_allclose(moved.curve, expected, atol=1e-5)
        if name in LEARNERS:
            assert moved.interval == pytest.approx(0.02 * np.array(found.interval))
            assert found.interval[0] < found.offset < found.interval[1]


@pytest.mark.parametrize("name", LEARNERS)
def test_dots_that_can_only_be_clockwise_are_refused(name):
    with pytest.raises(InputError, match="clockwise"):
        complete(name, stimulus_of(3, 10).visible[::-1], 11)


@pytest.mark.parametrize("percent", [10, 50])
def test_a_bundled_shape_is_recognised_from_its_visible_dots(percent):
    known, rng = library.natural(120), np.random.default_rng(0)
    for index in range(0, 408, 9):
        visible = stimulus_of(index, percent).visible
        redrawn = visible * [1.05, 1] + rng.normal(0, 0.01 * visible.std(axis=0), visible.shape)
        halfway = (
            visible + np.roll(stimulus_of(index, percent).points, -1, axis=0)[: len(visible)]
        ) / 2
        for dots in (visible, visible[::-1] * [-1, 1], redrawn, halfway):
            assert known.groups[index] in known.lookalikes(as_complex(dots))


@pytest.mark.parametrize("end_dots", [None, 5])
def test_a_bundled_shape_gets_the_answer_of_a_library_that_lacks_it(end_dots):
    known, index = library.natural(120), 52
    visible = as_complex(stimulus_of(index).visible)
    fit = learned.natural_fit(known, visible, end_dots)
    shapes = list(animals().values())
    shapes[index] = shapes[300]
    other = library.Library.of(shapes, known.groups[:408])
    weights = equations(other, 29, end_dots).solve({fold_of(group) for group in fit.barred})
    without = learned.predict(replace(fit, library=other, weights=weights), visible)
    np.testing.assert_allclose(learned.predict(fit, visible).between, without.between, atol=1e-6)


def test_only_the_whole_contour_model_sees_far_dots():
    visible = stimulus_of(52).visible
    changed = visible.copy()
    changed[5:-5] = 1.5 * visible[5:-5] + np.random.default_rng(0).normal(0, 30, (81, 2))
    local, whole = (
        [complete(name, v, 29).offset for v in (visible, changed)] for name in LEARNERS[:0:-1]
    )
    assert local[0] == pytest.approx(local[1])
    assert abs(whole[0] - whole[1]) > 1


def test_in_a_study_a_shape_and_its_twin_never_inform_their_own_answers():
    cases, training = cases_of(range(6)), training_of(range(100, 120))

    def offsets(stimulus, workers):
        twin = occlude(stimulus.points[::-1] * [-1, 1], 0, 29)
        pair = [
            replace(cases[0], stimulus=stimulus),
            replace(cases[0], name="t", shape="t", stimulus=twin),
        ]
        table = predict([*pair, *cases[1:]], training, LEARNERS, workers).table
        return table.pivot(index="stimulus", columns="model", values="prediction_deg")

    own = cases[0].stimulus
    pushed = own.points + np.r_[np.zeros(91), np.hanning(29)][:, None] * 20 * own.line.normal
    before, after = offsets(own, 1), offsets(occlude(pushed, 91, 29), 2)
    pd.testing.assert_frame_equal(before.loc[["s0-25", "t"]], after.loc[["s0-25", "t"]], rtol=1e-9)
    assert (before != after)["learned"].sum() >= 5  # the other shapes do learn from it


def shown(case, rotation_deg, mirrored):
    points = posed(case.stimulus.points * [1 - 2 * mirrored, 1], np.radians(rotation_deg), 1, 0)
    stimulus = occlude(points, -case.stimulus.n_hidden, case.stimulus.n_hidden)
    return replace(case, stimulus=stimulus, rotation_deg=rotation_deg, mirrored=mirrored)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_case_stands_its_shape_up_again(mirrored):
    (case,) = cases_of([5])
    upright = np.roll(shown(case, 70, mirrored).upright, -29 * mirrored, axis=0)
    np.testing.assert_allclose(upright, case.stimulus.points, atol=1e-9)


def test_knowing_up_it_follows_a_left_right_flip_but_no_turn_and_learns_from_upright_shapes():
    cases, training = cases_of(range(0, 60, 10)), training_of(range(100, 120))

    def offsets(cases):
        return predict(cases, training, [configure("learned", upright=1)]).table["prediction_deg"]

    first, *others = cases
    expected = offsets(cases)
    mixed = offsets([shown(first, 0, True), *(shown(case, 180, False) for case in others)])
    assert mixed[0] == pytest.approx(expected[0], rel=1e-3)
    assert (abs(mixed / expected - 1)[1:] > 0.01).all()


def test_a_fit_to_an_inverted_shape_counts_as_worse():
    known = library.Library.of([stimulus_of(3).points], np.zeros(1, int))
    dots, weights = as_complex(stimulus_of(3).visible) + np.arange(91) % 2, np.ones(91)
    for turn in (0, 1, np.pi):
        turned = dots * np.exp(1j * turn)
        ratio = known.misfit(turned, weights, np.array([1j])) / known.misfit(turned, weights)
        assert ratio[0, 0] == pytest.approx(1 + 2 * (1 - np.cos(turn)), abs=0.01)


@pytest.mark.slow
def test_on_unseen_animals_they_beat_elastica_and_their_intervals_hold():
    cases = cases_of(range(0, 408, 2))
    table = predict(cases, training_of(range(1, 180, 2)), ["elastica", *LEARNERS]).table
    truth = table["stimulus"].map({case.name: case.stimulus.truth for case in cases})
    mae = table["error"].abs().groupby(table["model"]).mean()
    covered = truth.between(table["low_deg"], table["high_deg"]).groupby(table["model"]).mean()
    assert mae["learned"] < mae["learned-local"] < mae["elastica"]
    assert mae["exemplar"] < mae["elastica"]
    assert covered[LEARNERS].between(0.72, 0.88).all()  # three standard errors of 204 stimuli
    assert (table.query("model == 'learned'")["crossings"] == 1).all()


@pytest.mark.parametrize(("dots", "n_hidden"), [(8, 1), (24, 20), (60, 14), (600, 149)])
@pytest.mark.slow
def test_any_dot_count_and_gap(dots, n_hidden):
    angles = 2 * np.pi * np.arange(dots) / dots
    stimulus = occlude(np.c_[1.5 * np.cos(angles), np.sin(angles)], 1, n_hidden)
    taut = (n_hidden + 1) / 2 * np.hypot(*np.diff(stimulus.visible, axis=0).T).max()
    for name in ["symmetry", *LEARNERS]:
        assert abs(complete(name, stimulus.visible, n_hidden).offset) < taut
