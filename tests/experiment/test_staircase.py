import math
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.experiment.staircase import Rule, Staircase

rules = st.builds(
    Rule,
    down=st.integers(1, 4),
    steps=st.lists(st.floats(0.01, 9), min_size=1, max_size=4).map(tuple),
    lowest=st.floats(-30, 0),
    highest=st.floats(0, 30),
)


@pytest.mark.parametrize(
    ("rule", "yeses", "levels"),
    [
        (Rule(1, (8, 4, 2), -60, 20), [0, 0, 0, 1, 1, 0, 1], [0, 8, 16, 20, 16, 12, 14, 12]),
        (Rule(3, (2, 1), -9, 9), [1, 1, 0, 1, 1, 1, 0], [0, -2, -4, -3, -3, -3, -4, -3]),
    ],
)
def test_staircase_follows_its_rule(rule, yeses, levels):
    staircase, seen = Staircase(rule, 0), []
    for yes in yeses:
        seen.append(staircase.level)
        staircase.add(yes)
    assert [*seen, staircase.level] == levels


@given(rules, st.lists(st.integers(0, 1), min_size=30, max_size=80))
def test_it_is_psychopys_staircase(rule, yeses):
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        from psychopy.data import StairHandler

    ours = Staircase(rule, 0)
    limits = {"nDown": rule.down, "minVal": rule.lowest, "maxVal": rule.highest}
    theirs = StairHandler(
        0, stepSizes=rule.steps, stepType="lin", nTrials=math.inf, nUp=1, originPath=-1, **limits
    )
    for yes in yeses:
        assert ours.level == pytest.approx(next(theirs), abs=6e-7)
        ours.add(yes)
        theirs.addResponse(yes)


@given(rules, st.booleans())
def test_many_in_step_equal_each_alone(rule, settled):
    many = Staircase(rule, np.zeros(5), settled)
    alone = [Staircase(rule, 0.0, settled) for _ in range(5)]
    for yeses in np.random.default_rng(0).integers(2, size=(40, 5)):
        many.add(yeses)
        for staircase, yes in zip(alone, yeses.tolist(), strict=True):
            staircase.add(yes)
        assert many.level.tolist() == [staircase.level for staircase in alone]
