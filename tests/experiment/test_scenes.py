"""Styles and occluders, pixel by pixel: all that is visible shows, and nothing of the rest."""

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from sittings import make_config

from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import describe
from amodal.experiment.completion import scenes
from amodal.experiment.window.canvas import Canvas
from amodal.stimuli import occlude, occluders
from amodal.stimuli.scene import Area, Gabors, Line

GREY, SIDE, PX = (186, 186, 186), 700, 45
KINDS = [
    *(
        (style, occluder)
        for style in ("dots", "line")
        for occluder in ("none", "opaque", "illusory")
    ),
    *(("filled", "opaque"), ("filled", "illusory"), ("gabors", "none"), ("gabors", "opaque")),
    *(("fragments", "none"), ("fragments", "opaque")),
]


def light(scene, side=SIDE):
    """As [x, y], and as a share of the background's."""
    return (Canvas((side, side), PX, GREY, 2.2).picture(scene)[::-1, :, 0].T / GREY[0]) ** 2.2


def study_of(folder, gap=25, trials=3, **levels):
    row = {"shapes": "natural", "gap_percent": gap, "trials": trials} | levels
    procedure = {"practice_trials": 0, "training_shapes": 0}
    config = make_config(
        folder, conditions=[row], procedure=procedure, display={"background": "#bababa"}
    )
    return config, design(config)


@pytest.mark.parametrize(("style", "occluder"), KINDS)
def test_the_picture_is_the_same_whatever_the_hidden_part(tmp_path, style, occluder):
    config, study = study_of(tmp_path, style=style, occluder=occluder)
    for item in study.items:
        stimulus, row = item.stimulus, describe(item, study)
        # Any other hidden part that suits the occluder: this one, smoothed.
        missing = stimulus.missing
        smooth = missing[1:-1] + 0.3 * (missing[:-2] + missing[2:] - 2 * missing[1:-1])
        other = occlude(
            np.vstack([stimulus.visible, smooth]), -stimulus.n_hidden, stimulus.n_hidden
        )
        if occluder == "opaque":
            assert occluders.disc_offset(other) == pytest.approx(row["disc_offset_deg"], abs=1e-6)
        pictures = [light(scenes.contour(each, row, config)) for each in (stimulus, other)]
        np.testing.assert_array_equal(*pictures)
        assert abs(pictures[0] - 1).sum() > 30


@pytest.mark.parametrize("gap", [10, 25, 50])
def test_the_disc_covers_all_that_is_hidden_and_nothing_else(tmp_path, gap):
    for item in study_of(
        tmp_path, gap, trials=30, occluder="opaque", rotation_deg=70, mirrored=True
    )[1].items:
        (centre,), radius = occluders.disc(item.stimulus.visible, item.disc_offset_deg)
        centre = shapely.Point(centre)
        assert shapely.distance(shapely.points(item.stimulus.hidden), centre).max() < radius
        assert shapely.LineString(item.stimulus.visible).distance(centre) == pytest.approx(
            radius, abs=1e-5
        )


def test_an_illusory_figure_shows_along_its_visible_edge_only(tmp_path):
    config, study = study_of(tmp_path, trials=5, style="filled", occluder="illusory")
    for item in study.items:
        picture, figure = (
            light(scenes.contour(item.stimulus, describe(item, study), config)),
            shapely.Polygon(item.stimulus.points * PX),
        )
        dark = shapely.points(np.argwhere(picture < 0.5) + 0.5 - SIDE / 2)
        assert not figure.buffer(-1).contains(dark).any()
        near = shapely.STRtree(dark).query_nearest
        assert (
            near(shapely.points(item.stimulus.hidden[1:-1] * PX), return_distance=True)[1].min()
            > 0.5
        )
        assert (
            np.median(near(shapely.points(item.stimulus.visible * PX), return_distance=True)[1]) < 1
        )


@given(st.floats(0, np.pi), st.floats(-0.1, 0.1), st.floats(0.02, 0.2))
def test_a_line_has_its_area_and_its_centre(angle, shift, width):
    half = 0.6 * np.array([np.cos(angle), np.sin(angle)])
    ink = 1 - light((Line(np.array([-half, half]) + shift, width, (0, 0, 0)),), 100)
    assert ink.sum() == pytest.approx((1.2 * width + np.pi * width**2 / 4) * PX**2, rel=0.04)
    centre = [np.arange(100) @ ink.sum(axis) / ink.sum() - 49.5 for axis in (1, 0)]
    np.testing.assert_allclose(centre, shift * PX, atol=0.06)


def test_an_area_has_the_ink_of_its_polygon():
    turns = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    outline = (
        np.random.default_rng(0).uniform(0.3, 1, (40, 1)) * np.c_[np.cos(turns), np.sin(turns)]
    )
    assert (1 - light((Area((outline,), (0, 0, 0)),), 100)).sum() == pytest.approx(
        shapely.Polygon(outline * PX).area, rel=1e-3
    )


@pytest.mark.parametrize("angle", [0, 30, 100])
def test_a_gabor_has_its_wavelength_and_angle_and_adds_no_light(angle):
    contrast = (
        light((Gabors(np.array([[0.013, -0.02]]), np.array([angle]), 10 / PX, 0.9),), 200) - 1
    )
    assert abs(contrast.sum()) < 0.01 * abs(contrast).sum()
    power = abs(np.fft.fft2(contrast, (1000, 1000)))
    fx, fy = np.fft.fftfreq(1000)[list(np.unravel_index(power.argmax(), power.shape))]
    assert 1 / np.hypot(fx, fy) == pytest.approx(10, rel=0.02)
    assert abs((np.degrees(np.arctan2(fy, fx)) - angle) % 180 - 90) < 1


def test_gabors_lie_along_the_contour_but_for_their_jitter_and_mirror_with_it(tmp_path):
    config, study = study_of(
        tmp_path, trials=1, style="gabors", orientation_jitter_deg=[0, 20], mirrored=[False, True]
    )
    plain, jittered, _, flipped = (
        scenes.contour(i.stimulus, describe(i, study), config)[0] for i in study.items
    )
    line = shapely.LineString(study.items[0].stimulus.visible)
    assert shapely.distance(shapely.points(plain.centres_deg), line).max() < 1e-9
    assert set((jittered.angles_deg - plain.angles_deg).round(6)) == {-20, 20}
    np.testing.assert_allclose(
        np.sin(np.radians(flipped.angles_deg[::-1] + jittered.angles_deg)), 0, atol=1e-4
    )


def test_a_mask_is_half_dark_over_all_of_the_reach_and_new_on_each_trial(tmp_path):
    config, _ = study_of(tmp_path)
    one, two = (light(scenes.mask((6, 4), config, number)) == 0 for number in (1, 2))
    assert one.sum() == pytest.approx(12 * 8 * PX**2 / 2, rel=0.06)
    np.testing.assert_allclose(np.ptp(np.argwhere(one), axis=0) + 1, (12 * PX, 8 * PX), atol=1)
    assert (one & two).sum() == pytest.approx(one.sum() / 2, rel=0.1)


def test_fragments_follow_the_contour_and_are_jittered_alike_in_every_pose(tmp_path):
    levels = {"position_jitter_deg": [0, 0.2], "orientation_jitter_deg": [0, 25]}
    poses = {"mirrored": [False, True], "rotation_deg": [0, 70]}
    config, study = study_of(tmp_path, trials=1, style="fragments", **levels, **poses)
    found = {}
    for item in study.items:
        scene = scenes.contour(item.stimulus, describe(item, study), config)
        key = tuple(item.levels[name] for name in (*levels, *poses))
        found[key] = np.array([line.points_deg @ [1, 1j] for line in scene])
        if not any(key):
            contour = shapely.LineString(item.stimulus.visible)
            assert (
                max(
                    shapely.distance(contour, shapely.points(own.points_deg)).max() for own in scene
                )
                < 1e-9
            )
            assert scene[0].points_deg[0] == pytest.approx(item.stimulus.visible[0])
    plain = found[0, 0, 0, 0]
    assert len(plain) > 10
    for (place, turn, mirrored, rotation), corners in found.items():
        corners = corners * np.exp(-1j * np.radians(rotation))
        corners = -corners.conj() if mirrored else corners
        np.testing.assert_allclose(corners, found[place, turn, 0, 0], atol=1e-4)
        np.testing.assert_allclose(abs(corners - plain)[:, 1], place, atol=1e-4)
        turned = np.angle(np.diff(corners) / np.diff(plain), deg=True)
        np.testing.assert_allclose(abs(turned), turn, atol=0.01)
