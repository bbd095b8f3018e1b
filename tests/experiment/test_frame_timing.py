import numpy as np
import pytest

from amodal.experiment.window.timing import Timing


@pytest.mark.parametrize("hz", [59.94, 120, 160, 360])
def test_a_steady_display_gives_its_rate_despite_jitter_and_a_dropped_frame(hz):
    flips_s = (np.delete(np.arange(62), 9) + np.random.default_rng(0).normal(0, 0.02, 61)) / hz
    timing = Timing.of(*np.diff(flips_s).reshape(2, 30))
    assert timing.synced
    assert timing.refresh_hz == pytest.approx(hz, rel=0.003)
    assert [timing.dropped(frames / hz) for frames in (0.4, 1, 1.4, 1.6, 4)] == [0, 0, 0, 1, 3]


@pytest.mark.parametrize("idle_s", [0.0002, 0.008, 1 / 60])
def test_flips_that_slow_down_with_work_do_not_follow_a_display(idle_s):
    assert Timing.of([idle_s] * 30, [1.5 * idle_s] * 30) == Timing(60, synced=False)
