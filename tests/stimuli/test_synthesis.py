import hashlib

import numpy as np
import pytest
import shapely
from figures import assert_well_formed
from scipy.stats import ks_2samp

from amodal.stimuli import load_shapes
from amodal.stimuli.geometry import as_complex, as_points, turning_angles
from amodal.stimuli.statistics import compactness, neighbour_correlation
from amodal.stimuli.synthesis.linkage import walk
from amodal.stimuli.synthesis.sampler import synthesize

EDGES = np.array([-np.pi, 0, 1, 2, np.pi])
SMALL_CASES = [(5, [0, 0, 0, 0], 0), (6, [0.3, -0.2, 0, 0.3], 0.04), (7, [0, 0, 0, 0], 0)]


@pytest.fixture(scope="module")
def animals():
    return np.array(list(load_shapes("natural", 40).values()))


def rejection_sample(sides, log_weights, stiffness, rng):
    """Random walks that end, by luck, one step from home: no linkage and no Jacobian."""
    kept = []
    for _ in range(6):
        z = np.cumsum(np.exp(1j * rng.uniform(-np.pi, np.pi, (250_000, sides - 1))), axis=1)
        points = as_points(np.pad(z[np.abs(np.abs(z[:, -1]) - 1) < 0.03], ((0, 0), (1, 0))))
        kept.append(points[shapely.is_simple(shapely.linearrings(points))])
    points = np.concatenate(kept)
    clockwise = ~shapely.is_ccw(shapely.linearrings(points))
    points[clockwise] = points[clockwise, ::-1]
    angles = turning_angles(points)
    energy = log_weights[np.digitize(angles, EDGES) - 1].sum(axis=1)
    energy -= stiffness * ((angles - np.roll(angles, 1, axis=1)) ** 2).sum(axis=1)
    return points[rng.random(len(points)) < np.exp(energy - energy.max())]


def chain_and_reference(sides, log_weights, stiffness):
    rng, log_weights = np.random.default_rng(sides), np.array(log_weights, float)
    reference = rejection_sample(sides, log_weights, stiffness, rng)
    z = np.exp(2j * np.pi * np.arange(sides) / sides) / (2 * np.sin(np.pi / sides))
    states = []
    for _ in range(6000):
        walk(z, EDGES, log_weights, float(stiffness), 400, rng)
        states.append(as_points(z))
    return np.array(states), reference


@pytest.mark.parametrize(("sides", "log_weights", "stiffness"), SMALL_CASES)
def test_the_chain_agrees_with_rejection_sampling(sides, log_weights, stiffness):
    states, reference = chain_and_reference(sides, log_weights, stiffness)
    assert_well_formed(states[-1], sides)
    for measure in (compactness, lambda p: turning_angles(p).min(axis=1)):
        test = ks_2samp(measure(states), measure(reference))
        assert test.pvalue > 0.001 and test.statistic < 0.03


def test_controls_match_and_chains_from_circles_and_animals_agree(animals):
    result = synthesize(animals, 100, seed=3, effort=0.5)
    for points in result.shapes:
        assert_well_formed(points, 40)
    assert ks_2samp(*(turning_angles(s).ravel() for s in (animals, result.shapes)))[0] < 0.02
    assert ks_2samp(result.from_circles, result.from_set).pvalue > 0.01
    assert result.mixed and "NOT" not in result.report()
    headings = np.sign(np.diff(as_complex(result.shapes))[:, 0])
    assert abs(headings.mean()) < 3 / np.sqrt(100)


def test_neighbouring_angles_are_matched_only_on_request():
    animals = np.array(list(load_shapes("natural").values()))
    assert neighbour_correlation(animals) > 0.1
    assert neighbour_correlation(np.array(list(load_shapes("synthetic").values()))) < -0.05
    shapes = synthesize(animals, 64, seed=1, match_correlation=True, effort=0.2).shapes
    assert neighbour_correlation(shapes) == pytest.approx(neighbour_correlation(animals), abs=0.03)


def test_a_few_controls_match_too(animals):
    few = synthesize(animals, 20, seed=1, effort=0.3).shapes
    assert len({points.tobytes() for points in few}) == 20
    assert ks_2samp(turning_angles(animals).ravel(), turning_angles(few).ravel())[0] < 0.02


def test_chains_that_are_too_short_are_reported(animals):
    report = synthesize(animals, 64, seed=1, effort=0.0002).report()
    assert "NOT mixed" in report and "NOT matched" in report and "--effort" in report


def test_the_seed_alone_fixes_the_shapes(animals):
    one, three, other = (
        synthesize(animals, 64, seed, effort=0.02, jobs=jobs).shapes
        for seed, jobs in ((1, 1), (1, 3), (2, 1))
    )
    np.testing.assert_array_equal(one, three)
    assert not np.allclose(one, other)
    # If the sampler is changed on purpose, make the bundled set again: see its NOTICE.md.
    assert hashlib.sha256((one[:5].round(4) + 0.0).tobytes()).hexdigest()[:12] == "c7eab5b34f50"
