import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.stimuli import AmbiguousGap, load_shapes, occlude
from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.geometry import as_complex, as_points

SHAPES = list(load_shapes("natural").values())
POLYGON = as_points(np.exp(2j * np.pi * np.arange(120) / 120))


@pytest.mark.parametrize(("percent", "truth"), [(10, 0.048943), (25, 0.292893), (50, 1.0)])
def test_truth_on_a_regular_polygon_wherever_the_gap_starts(percent, truth):
    for first in range(120):
        stimulus = occlude(POLYGON, first, hidden_count(120, percent))
        assert stimulus.truth == pytest.approx(truth, abs=5e-7)


def test_visible_runs_from_after_the_gap_round_to_before_it():
    stimulus = occlude(POLYGON, first_hidden=17, n_hidden=29)
    assert np.array_equal(stimulus.visible, POLYGON[[*range(46, 120), *range(17)]])
    assert np.array_equal(stimulus.hidden, POLYGON[17:46])


def test_a_dent_is_negative():
    square = [(0, 0), (2, 0), (2, 2), (1, 1.5), (0, 2)]
    assert occlude(square, 3, 1).truth == -0.5


def test_several_crossings_are_ambiguous():
    hook = [(0, 0), (4, 0), (4, 1), (1, 2), (3, 3), (0, 4), (0, 1)]
    with pytest.raises(AmbiguousGap, match="3 times"):
        occlude(hook, 3, 3)


@pytest.mark.parametrize(
    ("points", "n_hidden"), [(POLYGON, 0), (POLYGON, 117), (POLYGON.T, 5), (POLYGON * np.nan, 5)]
)
def test_bad_arguments(points, n_hidden):
    with pytest.raises(ValueError, match=r"n_hidden|rows of|finite"):
        occlude(points, 0, n_hidden)


@given(
    shape=st.integers(0, len(SHAPES) - 1),
    n_hidden=st.sampled_from([11, 29, 59]),
    shift=st.complex_numbers(max_magnitude=100),
    turn=st.floats(0, 7),
    scale=st.floats(0.01, 100),
    mirror=st.booleans(),
    reverse=st.booleans(),
)
def test_truth_follows_the_shape(shape, n_hidden, shift, turn, scale, mirror, reverse):
    before = next(random_gaps(SHAPES[shape], n_hidden, np.random.default_rng(shape)))
    z = as_complex(before.points)
    z = (z.conj() if mirror else z) * scale * np.exp(1j * turn) + shift
    after = occlude(as_points(z[::-1] if reverse else z), 0 if reverse else -n_hidden, n_hidden)
    assert after.truth / scale == pytest.approx(before.truth, abs=1e-8 * before.shape_unit)
    assert after.shape_unit / scale == pytest.approx(before.shape_unit)
    in_order = z[:-n_hidden]
    assert np.allclose(as_complex(after.visible), in_order[::-1] if mirror else in_order)
