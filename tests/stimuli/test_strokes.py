import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from amodal.stimuli import strokes
from amodal.stimuli.geometry import ProbeLine

TURNS = np.linspace(0, np.pi, 61)
ARCH = np.c_[np.cos(TURNS), np.sin(TURNS)]  # counter-clockwise from (1, 0), so outward is up


@given(st.permutations(range(4)), st.lists(st.booleans(), min_size=4, max_size=4))
def test_strokes_join_in_any_order_and_direction_and_without_a_stray_tap(order, backward):
    parts = [ARCH[15 * i : 15 * i + 16][:: -1 if backward[i] else 1] for i in order]
    drawn = strokes.read_strokes(strokes.as_text([np.array([[0.9, 0.2]]), *parts]))
    curve, jump = strokes.joined(drawn, ARCH[0], ARCH[-1])
    assert shapely.LineString(curve).length == pytest.approx(np.pi, abs=0.01)
    assert jump < 1e-3


def test_an_unfinished_drawing_has_its_jump():
    assert strokes.joined([ARCH[:31]], ARCH[0], ARCH[-1])[1] == pytest.approx(np.sqrt(2))


def test_any_scribble_fits_a_spreadsheets_cell():
    scribble = np.random.default_rng(0).normal(0, 0.05, (20_000, 2)).cumsum(axis=0) - 10
    text = strokes.as_text([scribble])
    assert len(text) < 32_767
    assert (
        shapely.hausdorff_distance(
            *map(shapely.linestrings, (scribble, *strokes.read_strokes(text)))
        )
        < 0.3
    )


@pytest.mark.parametrize("text", ["1 2", "M 1", "M 1 x", "M", "M nan 0"])
def test_other_text_is_no_drawing(text):
    with pytest.raises(ValueError, match="not a drawing"):
        strokes.read_strokes(text)


@given(st.floats(0.05, 0.95), st.floats(0, 2 * np.pi))
def test_a_circles_crossing_and_tangent_anywhere_along_its_chord(share, turn):
    arch = ARCH @ np.array([[np.cos(turn), np.sin(turn)], [-np.sin(turn), np.cos(turn)]])
    line, x = ProbeLine.of(arch[::-1], share), 1 - 2 * share
    assert line.crossing(arch) == pytest.approx(np.sqrt(1 - x**2), abs=2e-3)
    assert line.tangent_deg(arch) == pytest.approx(-np.degrees(np.arcsin(x)), abs=0.15)
