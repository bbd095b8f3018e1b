import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.stimuli.geometry import as_complex
from amodal.stimuli.motion import Arc, Bend, Sampling


def speed_and_curvature(path, times_s):
    steps = np.diff(as_complex(path.at(times_s)))
    return abs(steps) / np.diff(times_s), np.angle(steps[1:] / steps[:-1]) / abs(steps[1:])


@given(st.floats(0, 0.25), st.floats(1, 8), st.sampled_from([60, 120, 160]))
def test_arc_keeps_its_speed_and_curvature_at_any_rate(curvature, speed, rate):
    speeds, curvatures = speed_and_curvature(Arc(curvature, speed), np.arange(-40, 1) / rate)
    assert speeds == pytest.approx(speed, rel=1e-4)
    assert curvatures == pytest.approx(curvature, rel=1e-4, abs=1e-9)


def test_arc_meets_the_occluder_level_and_leaves_where_two_circles_cross():
    arc = Arc(0.2, speed_deg_s=5, occluder_radius_deg=5)  # equal radii: an equilateral triangle
    assert arc.at([0, 1e-6]) == pytest.approx(np.array([[0, 0], [5e-6, 0]]), abs=1e-11)
    assert arc.exit_deg == pytest.approx(30)
    assert arc.at(np.pi / 3) == pytest.approx([5 * np.sqrt(3) / 2, 2.5])


@given(st.floats(0.005, 0.2), st.floats(5, 150))
def test_bend_keeps_its_speed(smoothness_s, turn_deg):
    speeds, _ = speed_and_curvature(Bend(smoothness_s, turn_deg), np.linspace(-0.5, 0.5, 5001))
    assert np.percentile(speeds, [2, 98]) == pytest.approx(5, rel=0.01)


@pytest.mark.parametrize("smoothness_s", [0.02, 0.05, 0.1])
def test_bends_share_their_lines_and_turn_as_a_blurred_corner(smoothness_s):
    bend = Bend(smoothness_s, turn_deg=60)
    ends = as_complex(bend.at([-0.5, 0.5]))
    assert np.angle(ends, deg=True) == pytest.approx([150, 30], abs=1e-3)
    # y'' is 2 tan(30°) times a Gaussian, whose SD is the distance that x covers in smoothness_s.
    peak = 2 * np.tan(np.pi / 6) / (np.sqrt(2 * np.pi) * 5 * smoothness_s * np.cos(np.pi / 6))
    assert speed_and_curvature(bend, np.array([-1e-3, 0, 1e-3]))[1] == pytest.approx(peak, rel=1e-3)


def test_sampling_ends_on_a_whole_run_at_its_rate_and_at_double():
    sampling = Sampling(3, 2, 160)
    assert sampling.visible(np.arange(-9, 1) / 160).tolist() == [0, 0, 1, 1, 1] * 2
    assert sampling.on_display(320).visible(np.arange(-9, 1) / 320).tolist() == [0] * 4 + [1] * 6
    assert Sampling().on_display(59.9).visible(np.arange(-9, 9) / 59.9).all()


@pytest.mark.parametrize(
    ("sampling", "rates"),
    [
        (Sampling(3, 2, 160), [159.8, 320]),
        (Sampling(3, 3, 180), [60, 120, 240]),
        (Sampling(2, 4, 120), [60, 120, 240]),
        (Sampling(), [60, 120, 144, 159.8, 165, 240, 320]),
    ],
)
def test_sampling_fits_only_whole_frames(sampling, rates):
    assert [hz for hz in (60, 120, 144, 159.8, 165, 240, 320) if sampling.fits(hz)] == rates
