"""Detecting fragments, and their statistics."""

from itertools import product

import numpy as np
import pytest
import skimage.data
from PIL import Image, ImageDraw
from scipy import ndimage

from amodal.analysis import fragments
from amodal.analysis.fragments import Basis
from amodal.stimuli.fragments.covariance import joint_shares

Y, X = np.indices((97, 113))


def corner(direction, opening, vertex, filled):
    """Its edges run to the image's border, and are as soft as a pixel."""
    z = (X - vertex[0] - 1j * (Y - vertex[1]))[..., None]
    z = z * np.exp(-1j * np.radians([direction, direction + opening]))
    if filled:
        return (np.minimum(z[..., 0].imag, -z[..., 1].imag) + 0.5).clip(0, 1)
    return (1.25 - np.where(z.real > 0, abs(z.imag), abs(z)).min(axis=2)).clip(0, 1)


@pytest.mark.parametrize("filled", [False, True], ids=["lines", "wedges"])
@pytest.mark.parametrize("basis", [Basis(), Basis(45, 24), Basis(30, 24)], ids=str)
def test_each_drawn_corner_is_found_as_its_own_kind_at_its_vertex(basis, filled):
    rng = np.random.default_rng(0)
    for kind, direction, opening in basis.table().to_numpy():
        vertex = np.array([56, 48]) + rng.uniform(-0.5, 0.5, 2)
        found = fragments.detect(corner(direction, opening, vertex, filled), basis)
        assert set(found["fragment"]) == {kind}
        assert np.hypot(*(found[["x", "y"]].to_numpy() - vertex).T).max() <= basis.scale_px / 8


@pytest.mark.parametrize("width", [1, 2, 3])
def test_so_is_one_of_short_hard_edged_strokes(width):
    for kind, direction, opening in Basis().table().to_numpy():
        ends = np.round(25 * np.exp(-1j * np.radians([direction, direction + opening])))
        image = Image.new("L", (90, 90), 255)
        points = [(45 + z.real, 45 + z.imag) for z in (ends[0], 0, ends[1])]
        ImageDraw.Draw(image).line(points, 0, width, "curve")
        found = fragments.detect(np.asarray(image))
        assert set(found["fragment"]) == {kind}
        assert np.hypot(found["x"] - 45, found["y"] - 45).max() <= 2


def test_the_basis_is_eight_directions_with_three_openings():
    table = Basis().table()
    assert set(zip(table["direction_deg"], table["opening_deg"], strict=True)) == set(
        product(range(0, 360, 45), (45, 90, 135))
    )


@pytest.mark.parametrize("filled", [False, True])
def test_a_straight_edge_at_any_angle_and_a_blank_give_none(filled):
    for direction in np.arange(0, 180, 3.75):
        assert fragments.detect(corner(direction, 180, (50.3, 44.6), filled)).empty
    assert fragments.detect(np.full((60, 60), 0.3 * filled)).empty


def test_detection_ignores_polarity_and_contrast():
    image = skimage.data.camera()[100:260, 200:380].astype(float)
    found = fragments.detect(image)
    assert len(found) > 10
    for other in (255 - image, image / 1000 + 7):
        assert fragments.detect(other).equals(found)


@pytest.mark.parametrize("name", ["camera", "checkerboard"])
def test_a_quarter_turn_permutes_the_statistics_exactly(name):
    image = getattr(skimage.data, name)()[60:190, 50:200]
    before, after = (fragments.measure([own]) for own in (image, np.rot90(image)))
    turned = (np.arange(24) + 6) % 24  # two directions on, with three openings each
    assert before.rates.any() and (after.rates[:, turned] == before.rates).all()
    # With y up, a turn counter-clockwise takes (x, y) to (−y, x).
    assert (
        after.covariance[np.ix_(turned, turned)] == np.rot90(before.covariance, -1, (2, 3))
    ).all()


def direct(maps, reach):
    """[a, b, y, x] by plain sums, where b lies y rows higher."""
    kinds, rows, columns = maps.shape
    found = np.zeros((kinds, kinds, 2 * reach + 1, 2 * reach + 1))
    for y, x in product(range(-reach, reach + 1), repeat=2):
        first = maps[:, max(y, 0) : rows + min(y, 0), max(-x, 0) : columns + min(-x, 0)]
        second = maps[:, max(-y, 0) : rows + min(-y, 0), max(x, 0) : columns + min(x, 0)]
        found[:, :, reach + y, reach + x] = np.einsum("aij,bij->ab", first, second) / first[0].size
    return found


@pytest.mark.parametrize("seed", range(5))
def test_joint_shares_equal_a_direct_sum(seed):
    rng = np.random.default_rng(seed)
    maps = 1.0 * (
        rng.random((4, *rng.integers(7, 20, 2))) < np.array([0.3, 0, 0.05, 1])[:, None, None]
    )
    np.testing.assert_array_equal(
        joint_shares(np.argwhere(maps), 4, maps.shape[1:], 6), direct(maps, 6)
    )


def test_covariances_are_the_mean_over_images_of_direct_sums():
    basis, rng, each = Basis(90, 12), np.random.default_rng(0), []
    images = [rng.random(shape) for shape in ((50, 61), (58, 44))]
    for image in images:
        found, maps = fragments.detect(image, basis), np.zeros((4, *image.shape))
        maps[found["fragment"], found["y"], found["x"]] = 1
        means = (maps := maps[:, 7:-7, 7:-7]).mean(axis=(1, 2))
        each.append(direct(maps, 24) - np.outer(means, means)[..., None, None])
    np.testing.assert_allclose(
        fragments.measure(images, basis).covariance, np.mean(each, 0), atol=1e-15
    )


def boxes(seed, side, turn=0):
    image = np.zeros((150, 150))
    for y, x in np.random.default_rng(seed).integers(0, 12, (4, 2)) + np.array(
        [[25, 25], [25, 85], [85, 25], [85, 85]]
    ):
        image[y : y + side, x : x + side] = 1
    return ndimage.rotate(image, turn, reshape=False, order=1)


def test_the_corners_of_boxes_face_each_other_a_side_apart():
    table = fragments.measure([boxes(seed, 24) for seed in range(3)]).collinear
    peak = table.loc[table.query("distance_px > 2")["correlation"].idxmax()]
    assert peak["relation"] == "facing" and abs(peak["distance_px"] - 24) <= 1 and peak["low"] > 0


def test_sources_differ_only_where_they_were_made_to():
    def source(seeds, turn):
        noise = (0.05 * np.random.default_rng(seed).normal(size=(150, 150)) for seed in seeds)
        return fragments.measure(
            [boxes(seed, 24, turn) + own for seed, own in zip(seeds, noise, strict=True)]
        )

    first, same, turned = source(range(8), 0), source(range(8, 16), 0), source(range(16, 24), 45)
    assert not (fragments.compare(first, same)["p_adjusted"] < 0.05).any()
    table = fragments.compare(first, turned).set_index("measure")
    row = table.loc["share of level and upright edges"]
    assert row["p_adjusted"] < 0.01 and row["low"] > 0.3
