"""Contours as tracing libraries give them."""

import cv2
import numpy as np
import pytest
import shapely
from figures import ELLIPSE, F_PX, F, assert_exactly, assert_like, f_mask, refusal
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage
from scipy.io import savemat
from skimage.measure import find_contours

from amodal.common.errors import InputError
from amodal.stimuli import commands, load_shapes
from amodal.stimuli.importing.found import Options
from amodal.stimuli.importing.reading import read_file

METHODS = [cv2.CHAIN_APPROX_NONE, cv2.CHAIN_APPROX_SIMPLE]


def read(folder, array, **options):
    np.save(folder / "a.npy", array)
    return read_file(Options(**options), folder / "a.npy")


def opencv(mask, method=cv2.CHAIN_APPROX_NONE):
    return max(cv2.findContours(np.uint8(mask), cv2.RETR_EXTERNAL, method)[0], key=len)


@pytest.mark.parametrize("mask", [f_mask(), ~f_mask()], ids=["light", "dark"])
def test_find_contours_comes_in_upright(tmp_path, mask):
    (contour,) = find_contours(mask)
    found = read(tmp_path, contour)
    assert_like(found, F, least=0.999)
    assert "rows and columns" in found[0].remark
    assert_exactly(read(tmp_path, contour, axes="y-up"), contour)


def test_a_contour_that_was_turned_upright_is_not_turned_again(tmp_path):
    row, column = find_contours(f_mask())[0].T
    for y in (-row, 230 - row):
        assert_like(read(tmp_path, np.column_stack([column, y])), F, least=0.999)
    for flipped in (opencv(f_mask()) * [1, -1], [0, 230] + opencv(f_mask()) * [1, -1]):
        assert_like(read(tmp_path, flipped.astype(np.int32)), F, least=0.96)


def test_a_contour_that_starts_in_a_corner_is_not_guessed_at(tmp_path):
    row, column = find_contours(f_mask()[:, ::-1])[0].T
    found = read(tmp_path, upright := np.column_stack([column, 230 - row]))
    assert_exactly(found, upright)
    assert "--row-column" in found[0].remark


def test_pixels_of_unknown_direction_get_a_remark_and_an_option(tmp_path, capsys):
    boundary = opencv(f_mask())[:, 0, ::-1]  # rows and columns, as from bwboundaries
    savemat(path := tmp_path / "b.mat", {"B": boundary.astype(float)})
    commands.import_([path], tmp_path / "unsure.csv")
    assert "--row-column" in capsys.readouterr().out
    commands.import_([path], tmp_path / "f.csv", row_column=True)
    width, height = np.ptp(load_shapes(tmp_path / "f.csv")["b"], axis=0)
    assert (width, height) == pytest.approx((119, 169), abs=0.5)
    with pytest.raises(InputError, match="only one of"):
        commands.import_([path], tmp_path / "g.csv", row_column=True, y_down=True)


@pytest.mark.parametrize("method", METHODS)
def test_a_spur_of_pixels_is_removed(tmp_path, method):
    spurred = f_mask()
    spurred[45, 160:162] = True
    found = read(tmp_path, opencv(spurred, method))
    assert_like(found, F, least=0.96)
    assert found[0].points[:, 0].max() <= 160 and "spurs" in found[0].remark


@pytest.mark.parametrize("method", METHODS)
def test_a_part_that_hangs_by_one_pixel_stays(tmp_path, method):
    mask = f_mask()
    mask[150:155, 41:80] = False
    (found,) = read(tmp_path, opencv(mask, method))
    assert shapely.Polygon(found.points).area == pytest.approx(mask.sum(), rel=0.002)
    assert "widened" in found.remark


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.sampled_from(METHODS))
def test_any_ragged_mask_comes_back_from_either_tracer(tmp_path_factory, seed, method):
    field = ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=(50, 70)), 1)
    parts, _ = ndimage.label(np.pad(field > 0, 1), np.ones((3, 3)))
    mask = ndimage.binary_fill_holes(parts == np.bincount(parts.ravel())[1:].argmax() + 1)
    rows, columns = np.indices(mask.shape)
    for contour in (opencv(mask, method), find_contours(mask, fully_connected="high")[0]):
        (found,) = read(folder := tmp_path_factory.mktemp("mask"), contour)
        if "--row-column" in found.remark:  # it starts in a corner
            (found,) = read(folder, contour, axes="row-column")
        assert found.points is not None, found.remark
        inside = shapely.intersects_xy(shapely.Polygon(found.points), columns, -rows)
        assert (inside ^ mask).sum() < 0.02 * mask.sum()


def test_a_tiny_loop_is_removed_and_a_real_crossing_is_refused(tmp_path):
    overshot = np.vstack([F[:1], [[161, -30], [160, -29]], F[2:]])
    assert_exactly(read(tmp_path, overshot), F)
    bow = np.array([[0, 0], [40, 40], [40, 0], [0, 40]])
    turn = np.linspace(0, 2 * np.pi, 200)
    looped = (0.5 + np.cos(turn)) * np.exp(1j * turn)
    for knot in (bow, looped, np.vstack([F, F])):
        assert "crosses or touches itself" in refusal(read(tmp_path, knot))


@pytest.mark.parametrize(("points", "missing"), [(24, 6), (60, 6), (720, 30)])
def test_an_open_contour_is_refused_until_its_first_point_is_repeated(tmp_path, points, missing):
    arc = ELLIPSE[:: 720 // points][:-missing]
    assert "open curve" in refusal(read(tmp_path, arc))
    assert_exactly(read(tmp_path, np.vstack([arc, arc[:1]])), arc)


def test_a_doubtful_gap_gets_a_remark_and_a_plain_side_none(tmp_path):
    assert "straight line" in read(tmp_path, ELLIPSE[::72][:6])[0].remark
    dense = shapely.get_coordinates(shapely.LineString(F_PX[1:] * 0.37).segmentize(0.5))
    assert "straight line" in read(tmp_path, np.vstack([F_PX[0] * 0.37, dense]))[0].remark
    assert [read(tmp_path, closed)[0].remark for closed in (F, ELLIPSE[::30])] == ["", ""]


def test_a_contour_that_leaves_the_picture_is_open(tmp_path):
    assert "open curve" in refusal(read(tmp_path, find_contours(f_mask()[:180])[0]))


def test_an_array_may_be_a_mask(tmp_path):
    assert_like(read(tmp_path, f_mask()), F, least=0.99)
    savemat(tmp_path / "a.mat", {"BW": f_mask(), "n": 3})
    assert_like(read_file(Options(), tmp_path / "a.mat"), F, least=0.99)
