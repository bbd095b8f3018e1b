"""Nothing that is shown, or handed to a model, is placed by the hidden dots."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_cases import cases_of, stimulus_of, training_of
from sittings import make_config

from amodal.conditions.completion.design import design
from amodal.models import complete
from amodal.models.study import predict


def test_by_default_the_visible_dots_are_centred_and_may_set_the_size_too(tmp_path):
    for look in ({}, {"size_of": "visible"}):
        for item in design(make_config(tmp_path, stimulus=look)).items:
            assert item.stimulus.visible.mean(axis=0) == pytest.approx([0, 0], abs=1e-6)
            assert not look or np.hypot(*item.stimulus.visible.T).max() == pytest.approx(
                4, abs=1e-5
            )


@given(st.integers(0, 400), st.floats(-9, 9))
def test_a_users_model_gets_the_same_dots_wherever_they_are_shown(index, shift):
    got, visible = [], stimulus_of(index).visible

    def spy(dots, n_hidden):
        got.append(dots)
        return dots[[9]]

    first, second = (complete(spy, dots, 29) for dots in (visible, visible + shift))
    assert got[1] == pytest.approx(got[0], abs=1e-9)
    assert second.curve[1] == pytest.approx(visible[9] + shift)
    assert second.offset == pytest.approx(first.offset, abs=1e-7)


def test_a_model_that_counts_on_the_centre_gains_nothing_from_it(tmp_path):
    def cheat(visible, n_hidden):
        (a, b), hidden = visible[[-1, 0]], -visible.sum(axis=0) / n_hidden
        return 1.6 * (hidden - (a + b) / 2) @ [b[1] - a[1], a[0] - b[0]] / np.hypot(*(b - a))

    conditions = [{"shapes": "natural", "gap_percent": 50, "trials": 60}]
    config = make_config(tmp_path, conditions=conditions, stimulus={"centre": "shape"})
    stimuli = [item.stimulus for item in design(config).items]
    shown, handed = (
        np.mean([abs(answer(s) - s.truth) / s.shape_unit for s in stimuli])
        for answer in (
            lambda s: cheat(s.visible, 59),
            lambda s: complete(cheat, s.visible, 59).offset,
        )
    )
    assert shown < 0.4 < 1 < handed


def test_the_constant_is_the_share_of_the_contour_with_the_least_training_error():
    angle = 2 * np.pi * np.arange(120) / 120
    circles = {"natural": dict.fromkeys("abcdefghij", np.c_[np.cos(angle), np.sin(angle)])}
    length = 240 * np.sin(np.pi / 120)
    row = predict(cases_of([0]), circles, "constant").table.iloc[0]
    assert row["share"] == pytest.approx(0.292893 / length, rel=1e-5)
    cases = cases_of(range(0, 300, 3), 50)
    table = predict(cases, training_of(range(302, 400)), "constant,elastica").table
    errors = table["error"].abs().groupby(table["model"]).mean()
    assert errors["constant"] < 0.45 < errors["elastica"]
