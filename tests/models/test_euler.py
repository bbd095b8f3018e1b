import numpy as np
import pytest
from model_cases import stimulus_of

from amodal.models import complete
from amodal.models.interface import ModelFailure
from amodal.models.local.euler import spiral
from amodal.stimuli.gaps import occlude


def oracle(x0, y0, start, x1, y1, end, count):
    clothoid = pytest.importorskip("pyclothoids").Clothoid.G1Hermite(x0, y0, start, x1, y1, end)
    return np.transpose(clothoid.SampleXY(count))


def test_matches_pyclothoids_at_all_angles():
    angles = np.linspace(-3.1, 3.1, 15)
    for start in angles:
        for end in angles:
            own = spiral(start, end)
            expected = oracle(0, 0, start, 1, 0, end, len(own) + 2)[1:-1]
            np.testing.assert_allclose(np.c_[own.real, own.imag], expected, atol=1e-7)


@pytest.mark.parametrize("percent", [10, 25, 50])
def test_matches_pyclothoids_on_animals(percent):
    for index in range(10):
        stimulus = stimulus_of(index, percent)
        before, a, b, after = stimulus.visible[[-2, -1, 0, 1]]
        start, end = np.arctan2(*(a - before)[::-1]), np.arctan2(*(after - b)[::-1])
        expected = np.median(stimulus.line.crossings(oracle(*a, start, *b, end, 3000)))
        offset = complete("euler", stimulus.visible, stimulus.n_hidden).offset
        assert offset == pytest.approx(expected, abs=2e-4 * stimulus.shape_unit, rel=2e-4)


def test_equal_and_opposite_angles_give_a_circular_arc():
    angles = 2 * np.pi * np.arange(120) / 120
    stimulus = occlude(np.c_[np.cos(angles), np.sin(angles)], 7, 29)
    sagitta = stimulus.line.chord / 2 * np.tan((np.pi / 4 + np.pi / 120) / 2)
    assert complete("euler", stimulus.visible, 29).offset == pytest.approx(sagitta)


def test_ends_that_point_straight_away_have_no_spiral():
    with pytest.raises(ModelFailure, match="endless"):
        spiral(np.pi, -np.pi)
