import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from amodal.experiment.window.ink import coverage, paint

GREY, BLACK = (200, 200, 200), (0, 0, 0)
places = st.tuples(st.floats(-30, 30), st.floats(-30, 30))


@given(places, st.floats(0.25, 60))
def test_a_dot_of_any_size_keeps_its_area_and_centre(centre, diameter):
    xy, share = coverage(np.array([centre]), diameter)
    assert share.sum() == pytest.approx(np.pi * diameter**2 / 4, rel=1e-4)
    assert np.average(xy + 0.5, axis=0, weights=share) == pytest.approx(centre, abs=0.002)
    assert share.max() < 1 + 1e-9


@given(st.lists(places, min_size=2, max_size=12), st.floats(0.3, 40))
def test_overlapping_dots_have_the_area_and_centre_of_their_union(centres, diameter):
    centres = np.array(centres) * diameter / 30
    union = shapely.union_all(shapely.buffer(shapely.points(centres), diameter / 2, quad_segs=256))
    xy, share = coverage(centres, diameter)
    assert share.sum() == pytest.approx(union.area, rel=0.005)
    centre = np.average(xy + 0.5, axis=0, weights=share)
    assert centre == pytest.approx(union.centroid.coords[0], abs=0.01)


def test_each_pixel_matches_a_finely_sampled_picture():
    centres = np.array([[3.3, 4.1], [6.2, 5.7], [5.0, 2.9]])
    fine = (np.mgrid[:500, :500].reshape(2, -1).T + 0.5) / 50
    inked = fine[(np.linalg.norm(fine[:, None] - centres, axis=2) < 2.5).any(axis=1)]
    for pixel, share in zip(*coverage(centres, 5.0), strict=True):
        tent = np.clip(1 - abs(inked - pixel - 0.5), 0, None).prod(axis=1)
        assert share == pytest.approx(tent.sum() / 50**2, abs=0.005)


def test_no_seam_shows_where_large_dots_overlap():
    ink = paint(np.array([[0.3, 0.2], [0.3, 9.7]]), 30, BLACK, GREY, 2.2)
    inside = np.linalg.norm(ink.xy - (0, 5), axis=1) < 11
    assert inside.sum() > 350
    assert not ink.rgb[inside].any()


@pytest.mark.parametrize("gamma", [1.0, 2.2])
def test_tiny_dots_keep_their_ink_and_place_in_eight_bits(gamma):
    centres = np.arange(500)[:, None] * (10, 0) + np.random.default_rng(1).random((500, 2)) + 5
    ink = paint(centres, 0.9, BLACK, GREY, gamma)
    dot, dark = ink.xy[:, 0] // 10, 1 - (ink.rgb[:, 0] / 200) ** gamma
    each = np.bincount(dot, dark)
    assert each == pytest.approx(np.pi * 0.45**2, rel=0.01)
    for found, planned in zip(ink.xy.T + 0.5, centres.T, strict=True):
        assert np.bincount(dot, dark * found) / each == pytest.approx(planned, abs=0.02)


def test_a_dot_on_top_of_another_leaves_no_halo():
    under = paint(np.zeros((1, 2)), 40, BLACK, GREY, 2.2)
    probe = paint(np.array([[2.4, 1.1]]), 5, (255, 0, 0), GREY, 2.2, [under])
    assert not probe.rgb[:, 1:].any()
    assert ((probe.rgb[:, 0] / 255) ** 2.2).sum() == pytest.approx(np.pi * 2.5**2, rel=0.005)
