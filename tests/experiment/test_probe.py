import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from amodal.conditions.completion.keys import Response
from amodal.experiment.completion.responses.adjust import Probe, key_signs
from amodal.experiment.window.events import Event

STEP = 1 / 60


def probe(normal=(0.6, 0.8), range_deg=50, **response):
    return Probe(0.0, range_deg, np.array(normal), Response(**response), px_per_deg=40)


def hold(probe, key, start_s, end_s, refresh_hz=60):
    probe.take(Event("press", start_s, key))
    for now_s in np.arange(start_s, end_s, 1 / refresh_hz):
        probe.advance(now_s)
    probe.take(Event("release", end_s, key))


@given(st.floats(0, 2 * np.pi))
def test_keys_follow_the_screen_and_never_tell_inside_from_outside(angle):
    normal = np.array([np.cos(angle), np.sin(angle)])
    for key, towards in {"up": (0, 1), "down": (0, -1), "right": (1, 0), "left": (-1, 0)}.items():
        moves = key_signs(normal)[key] * normal
        assert np.linalg.norm(moves) == pytest.approx(1)
        assert moves @ towards > -1e-8
        assert moves == pytest.approx(key_signs(-normal)[key] * -normal)


@pytest.mark.parametrize("normal", [(1, 0), (-1, 1e-17), (0, 1), (1e-17, -1)])
def test_the_idle_pair_stands_in_on_a_level_or_upright_line(normal):
    signs = key_signs(np.array(normal))
    assert signs["up"] == signs["right"] == round(sum(normal)) == -signs["down"] == -signs["left"]


def test_a_tap_is_one_step():
    moved = probe()
    for n, key in enumerate(["up", "right", "right", "down", "a"]):
        hold(moved, key, n, n + 0.2)
    assert (moved.offset_deg, moved.adjustments) == (pytest.approx(2 * STEP), 4)


@pytest.mark.parametrize("refresh_hz", [7, 60, 144, 240])
def test_a_hold_goes_as_far_at_any_refresh_rate(refresh_hz):
    moved = probe()
    hold(moved, "up", 0, 2.75, refresh_hz)
    assert moved.offset_deg == pytest.approx(STEP + 4 * 1.5 / 2 + 4 * 1.0)


def test_the_probe_stops_at_its_limit_and_leaves_it_at_the_first_tap():
    moved = probe(range_deg=1)
    hold(moved, "down", 0, 5)
    assert (moved.offset_deg, moved.at_limit) == (-1, True)
    hold(moved, "up", 6, 6.1)
    assert (moved.offset_deg, moved.at_limit) == (pytest.approx(STEP - 1), False)


def test_a_pause_releases_held_keys():
    moved = probe()
    for event in (Event("press", 0, "up"), Event("resume", 9), Event("release", 10, "up")):
        moved.take(event)
        moved.advance(event.time_s)
    assert moved.offset_deg == pytest.approx(STEP)


@pytest.mark.parametrize("enabled", [True, False])
def test_the_mouse_moves_the_probe_by_its_motion_along_the_line(enabled):
    moved = probe(mouse=enabled)
    for time_s, moved_px in [(0, (30, 40)), (0.1, (40, -30)), (2, (-6, -8))]:
        moved.take(Event("move", time_s, moved_px=moved_px))
    assert (moved.offset_deg, moved.adjustments) == (pytest.approx(1 * enabled), 2 * enabled)
