import numpy as np
import pytest
import shapely
from model_cases import posed

from amodal.models import complete
from amodal.stimuli.gaps import AmbiguousGap, occlude
from amodal.stimuli.sets import load_shapes


def lobed(seed, dots=120, phase=0.0, lopsided=0.0):
    """Even dots on a shape that is symmetric about the x axis, but for its lopsided left half."""
    rng, angle = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, 20001)
    radius = 1 + sum(rng.normal(0, 0.3 / k) * np.cos(k * angle) for k in range(2, 9))
    z = radius * np.exp(1j * angle)
    z *= 1 + lopsided * np.sin(5 * angle) * np.maximum(-np.cos(angle), 0)
    length = np.r_[0, abs(np.diff(z)).cumsum()]
    z = np.interp((np.arange(dots) + phase) / dots * length[-1], length, z)
    return np.c_[z.real, z.imag]


def restored(points, first, n_hidden):
    """The details, and the farthest that a hidden dot lies from the curve, in shape units."""
    stimulus = occlude(posed(points, 0.5, 3, [4, -2]), first, n_hidden)
    found = complete("symmetry", stimulus.visible, n_hidden, lam=20)
    apart = shapely.distance(shapely.LineString(found.curve), shapely.points(stimulus.hidden))
    return found.details, apart.max() / stimulus.shape_unit


@pytest.mark.parametrize(("dots", "n_hidden"), [(120, 11), (120, 29), (60, 14), (480, 119)])
@pytest.mark.parametrize(("phase", "tolerance"), [(0, 1e-4), (0.5, 1e-4), (0.3, 0.03)])
def test_restores_a_symmetric_shape_whose_mirror_part_is_visible(dots, n_hidden, phase, tolerance):
    tried = 0
    for seed in range(8):
        first = 1 + seed * (dots // 2 - n_hidden - 2) // 7
        try:
            details, apart = restored(lobed(seed, dots, phase), first, n_hidden)
        except AmbiguousGap:
            continue
        tried += 1
        assert details["fallback"] == "none"
        assert apart < tolerance * max(120 / dots, 1) ** 2
        assert details["axis_direction_deg"] == pytest.approx(np.degrees(0.5), abs=1)
    assert tried >= 4


@pytest.mark.parametrize("seed", range(4))
def test_thirty_paired_dots_suffice_if_they_match_exactly(seed):
    assert restored(lobed(seed), 3, 44)[1] < 1e-4


@pytest.mark.parametrize("seed", range(4))
def test_restores_a_gap_in_a_symmetric_part(seed):
    details, apart = restored(lobed(seed, lopsided=0.4), 6, 11)
    assert details["fallback"] == "none"
    assert details["support"] < 0.9
    assert apart < 0.01


def test_a_gap_across_the_axis_is_reflected_as_far_as_can_be():
    stimulus = occlude(lobed(1), -4, 29)
    found = complete("symmetry", stimulus.visible, 29, lam=20)
    apart = shapely.distance(shapely.LineString(found.curve), shapely.points(stimulus.hidden))
    assert found.details["fallback"] == "part"
    assert apart[9:].max() < 1e-4


def test_without_an_axis_it_says_so_and_is_elastica():
    fallen = 0
    for points in list(load_shapes("synthetic").values())[:40]:
        found = complete("symmetry", points[29:], 29, lam=20)
        if found.details["fallback"] == "all":
            fallen += 1
            assert found.offset == complete("elastica", points[29:], 29, lam=20).offset
    assert fallen >= 38
