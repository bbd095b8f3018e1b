import numpy as np
import pandas as pd
import pytest
import shapely
from figures import ELLIPSE, STAR, assert_well_formed
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import ks_2samp

from amodal.common.errors import InputError
from amodal.stimuli import AmbiguousGap, load_shapes, occlude, sets
from amodal.stimuli.geometry import as_complex, as_points, turning_angles
from amodal.stimuli.similarity import asymmetry, duplicate_groups
from amodal.stimuli.spacing import checked_outline, even_dots
from amodal.stimuli.statistics import (
    angle_distance,
    compactness,
    crowded_dots,
    neighbour_correlation,
)


def stack(source, dots=120):
    return np.array(list(load_shapes(source, dots).values()))


def test_bundled_sets_have_408_well_formed_shapes_and_the_same_angles():
    natural, synthetic = stack("natural"), stack("synthetic")
    assert len(natural) == len(synthetic) == 408
    for points in (*natural, *synthetic):
        assert_well_formed(points)
    distance = ks_2samp(turning_angles(natural).ravel(), turning_angles(synthetic).ravel())[0]
    assert distance < 0.02
    assert angle_distance(natural, synthetic) == pytest.approx(distance)


@pytest.mark.parametrize("dots", [13, 150])
def test_bundled_sets_still_match_at_other_dot_counts(dots):
    synthetic = stack("synthetic", dots)
    for points in synthetic:
        assert_well_formed(points, dots)
    assert angle_distance(stack("natural", dots), synthetic) < 0.02


def test_stored_natural_dots_are_the_traced_outlines_resampled():
    traced = [checked_outline(outline.points) for outline in sets.read_outlines("natural", 480)]
    stored = stack("natural")
    np.testing.assert_allclose(even_dots(traced, 120), stored, atol=1e-3)
    for outline, dots in zip(traced, stored, strict=True):
        away = shapely.distance(shapely.points(dots), shapely.LinearRing(outline))
        assert away.max() < np.linalg.norm(dots[1] - dots[0]) / 4


@pytest.mark.parametrize("source", sets.BUNDLED)
def test_truth_is_shapelys_on_every_bundled_shape(source):
    rng, checked = np.random.default_rng(0), 0
    for points in load_shapes(source).values():
        for n_hidden in (11, 29, 59):
            first = int(rng.integers(120))
            run = points[np.arange(first - 1, first + n_hidden + 1) % 120]
            middle, (dx, dy) = (run[0] + run[-1]) / 2, run[-1] - run[0]
            outward = np.array([dy, -dx]) / np.hypot(dx, dy)
            line = shapely.LineString([middle - 1e4 * outward, middle + 1e4 * outward])
            hits = shapely.get_coordinates(line.intersection(shapely.LineString(run)))
            if len(hits) == 1:
                truth = (hits[0] - middle) @ outward
                assert occlude(points, first, n_hidden).truth == pytest.approx(truth, abs=1e-7)
                checked += 1
            else:
                with pytest.raises(AmbiguousGap):
                    occlude(points, first, n_hidden)
    assert checked > 800


def test_every_animal_has_its_credit_and_every_licence_its_text():
    credits = pd.read_csv(sets.DATA / "natural.credits.csv")
    assert list(credits["shape"]) == list(load_shapes("natural"))
    assert credits[["credit", "licence"]].notna().all(axis=None)
    assert len(sets.preferred("natural")) == 219 and not sets.preferred("synthetic")
    notice = (sets.DATA / "NOTICE.md").read_text("utf-8")
    texts = list((sets.DATA / "licences").iterdir())
    assert len(texts) == credits["licence"].nunique() - 1  # GPL 3 is the project's own
    assert all(f"licences/{text.name}" in notice for text in texts)


def test_changing_loaded_shapes_changes_no_later_load():
    load_shapes("natural")["crow-1"][:] = 0
    assert_well_formed(load_shapes("natural")["crow-1"])


def test_a_circle_becomes_the_regular_polygon():
    circle = as_points(3 * np.exp(2j * np.pi * np.linspace(0, 1, 5000, endpoint=False) ** 2))
    (dots,) = even_dots([circle], 120)
    np.testing.assert_allclose(np.linalg.norm(dots - np.roll(dots, 1, 0), axis=1), 0.157, atol=1e-4)
    assert compactness(dots) == pytest.approx(np.pi / 120 / np.tan(np.pi / 120), abs=1e-6)


@given(st.integers(0, 10**6), st.integers(8, 90), st.floats(-9, 9), st.booleans())
def test_any_spiky_polygon_at_any_scale_becomes_even_and_simple(seed, dots, power, clockwise):
    rng = np.random.default_rng(seed)
    corners = rng.integers(5, 60)
    angles = (np.arange(corners) + rng.random(corners)) * 2 * np.pi / corners
    z = (rng.uniform(0.05, 1, corners) * np.exp(1j * angles) + 7) * 10**power
    (points,) = even_dots([checked_outline(as_points(z[::-1] if clockwise else z))], dots)
    assert_well_formed(points, dots)


def test_a_hairline_spiral_is_widened_until_its_dots_are_simple():
    t = np.linspace(1, 20, 400)
    spiral = shapely.LineString(as_points(t * np.exp(1j * t))).buffer(0.001).exterior
    assert_well_formed(even_dots([checked_outline(np.array(spiral.coords))], 40)[0], 40)


def test_an_even_file_comes_back_unchanged(tmp_path):
    shapes = {"007": stack("natural")[0].round(3), "=A1": np.roll(stack("synthetic")[0], 9, axis=0)}
    sets.write_shapes([sets.Outline(*item) for item in shapes.items()], tmp_path / "even.csv")
    loaded = load_shapes(tmp_path / "even.csv")
    assert list(loaded) == list(shapes)
    for name, points in shapes.items():
        np.testing.assert_allclose(loaded[name], points, rtol=0, atol=1e-12)


def test_a_hand_made_file_gives_the_same_dots_as_a_clean_one(tmp_path):
    (tmp_path / "clean.csv").write_text("shape,x,y\nkite,0,0\nkite,2,1.5\nkite,0,5\nkite,-1,1.5\n")
    (tmp_path / "typed.csv").write_text(
        "My shapes\n\nShape;X;Y;Grade\nkite;2;1,5;\n;0;0;a\n;0;0\n\n;-1;1,5\n;0;5\n;2;1,5\n"
    )
    clean = load_shapes(tmp_path / "clean.csv")["kite"]
    assert_well_formed(clean)
    np.testing.assert_allclose(load_shapes(tmp_path / "typed.csv")["kite"], clean, atol=1e-9)
    assert sets.preferred(tmp_path / "typed.csv") == {"kite"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "no shapes"),
        (",0,0", "line 2: the shape has no name"),
        ("a,0,0 a,1,1 a,1,0 a,0,1", r"'a' .* crosses or touches itself near \(0.5, 0.5\)"),
        ("a,0,0 a,1,1 a,2,2", "lie on one line"),
        ("a,0,0 a,1,1 a,0,0", "fewer than 3"),
        ("a,0,0 b,1,1 a,1,0", "line 4: shape 'a' starts again"),
        ("a,0,0 a,1,l a,1,0", "line 3: y 'l' is not a number"),
    ],
)
def test_a_bad_file_is_refused_with_its_place(tmp_path, rows, message):
    (tmp_path / "bad.csv").write_text("shape,x,y\n" + rows.replace(" ", "\n"))
    with pytest.raises(InputError, match=rf"bad\.csv.*{message}"):
        load_shapes(tmp_path / "bad.csv")


def test_copies_are_grouped_in_any_pose_and_different_animals_are_not():
    rng, animals = np.random.default_rng(1), stack("natural")
    traced = [outline.points for outline in sets.read_outlines("natural", 480)[:60]]
    # Mirrored before the dots are placed, so that no dot corresponds.
    mirrored = even_dots([checked_outline(points * [-1, 1]) for points in traced], 120)
    copies = [
        as_points(np.roll(as_complex(points), 31) * complex(*rng.normal(size=2)) + 5)[::-1]
        for points in mirrored
    ]
    groups = duplicate_groups([*animals, *copies])
    assert len(set(groups[:408])) == 408
    np.testing.assert_array_equal(groups[408:], groups[:60])
    assert not len(duplicate_groups([]))


def test_measures_on_figures_with_known_values():
    assert max(asymmetry(ELLIPSE), asymmetry(STAR)) < 0.03
    assert (
        asymmetry(np.array([[0, 0], [2, 0], [2, 1], [3, 1], [3, 2], [1, 2], [1, 1], [0, 1.0]]))
        > 0.3
    )
    assert neighbour_correlation(STAR) == pytest.approx(-1)
    assert compactness(np.array([[0, 0], [1, 0], [1, 1], [0, 1.0]])) == pytest.approx(np.pi / 4)
    slit = np.array([(x, 0) for x in range(5)] + [(x, 0.1) for x in range(4, -1, -1)])
    assert (crowded_dots(slit), crowded_dots(STAR)) == (10, 0)
