from itertools import islice

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from model_cases import stimulus_of
from scipy.integrate import solve_bvp
from scipy.optimize import minimize

from amodal.models import complete
from amodal.models.interface import ModelFailure
from amodal.models.local.elastica import LAMBDAS
from amodal.models.local.elastica_solver import sweep
from amodal.models.training import default_training, training_gaps
from amodal.stimuli.gaps import random_gaps
from amodal.stimuli.geometry import as_complex, as_points

angles = st.floats(-np.pi, np.pi) | st.sampled_from([-np.pi, -np.pi / 2, 0, np.pi / 2, np.pi])


def across(start, end, chord=1.0, **settings):
    """The elastica from 0 to `chord` on the x axis, with these end directions. Outward is −y."""
    dots = np.array([chord, chord + np.exp(1j * end), -np.exp(1j * start), 0])
    return complete("elastica", as_points(dots), 10, **settings)


def energy_of(curve, start, end, lam):
    edges = np.diff(as_complex(curve))
    turns = np.diff(np.unwrap([start, *np.angle(edges), end]))
    lengths = np.r_[0, abs(edges), 0]
    return (2 * turns**2 / (lengths[1:] + lengths[:-1])).sum() + lam * lengths.sum()


@pytest.mark.parametrize("lam", [0.01, 1, 20, 1e6])
def test_aligned_tangents_give_the_straight_line(lam):
    result = across(0, 0, lam=lam)
    assert result.curve == pytest.approx(np.c_[np.linspace(0, 1, 49), np.zeros(49)], abs=1e-12)
    assert result.details["energy"] == pytest.approx(lam)


@pytest.mark.parametrize("half_angle", [0.1, 0.6, 1.2, np.pi / 2])
def test_a_circular_arc_is_found_where_lambda_is_its_curvature_squared(half_angle):
    # κ² + λ ≥ 2|κ|√λ, with equality on that arc, and no curve turns less.
    radius = 0.5 / np.sin(half_angle)
    result = across(-half_angle, half_angle, lam=radius**-2, segments=1000)
    centre = [0.5, radius * np.cos(half_angle)]
    assert np.hypot(*(result.curve - centre).T) == pytest.approx(radius, abs=1e-5)
    assert result.offset == pytest.approx(radius - centre[1], abs=1e-5)
    assert result.details["energy"] == pytest.approx(4 * half_angle / radius, rel=1e-5)


@pytest.mark.parametrize(("start", "end", "lam"), [(-1, 0.3, 5), (0.9, 1.1, 20), (-2, 1.5, 80)])
def test_refining_converges_at_second_order_on_the_euler_lagrange_solution(start, end, lam):
    def slopes(t, state, unknown):
        length, a, b = unknown
        theta, kappa = state[:2]
        bend = (a * np.sin(theta) - b * np.cos(theta)) / 2
        return length * np.array([kappa, bend, np.cos(theta), np.sin(theta)])

    def ends(first, last, unknown):
        free_length = first[1] ** 2 + unknown[1] * np.cos(start) + unknown[2] * np.sin(start) - lam
        return np.r_[first[[0, 2, 3]] - [start, 0, 0], last[[0, 2, 3]] - [end, 1, 0], free_length]

    t = np.linspace(0, 1, 200)
    theta = start * (1 - t) ** 3 + end * t**3
    guess = [theta, np.gradient(theta, t), t, 0 * t]
    exact = solve_bvp(slopes, ends, t, guess, p=[1.2, lam, 0], tol=1e-8, max_nodes=20_000)
    assert exact.success
    misses = []
    for segments in (24, 48, 96, 192, 384):
        curve = across(start, end, lam=lam, segments=segments).curve
        misses.append(abs(curve - exact.sol(np.linspace(0, 1, segments + 1))[2:].T).max())
    assert np.divide(misses[:-1], misses[1:]) == pytest.approx(4, abs=0.4)
    assert misses[1] < 2e-3


@given(angles, angles, st.floats(-2, 4))
def test_any_end_directions_give_an_even_curve_with_the_stated_energy(start, end, power):
    result = across(start, end, lam=10**power)
    lengths = abs(np.diff(as_complex(result.curve)))
    assert lengths == pytest.approx(lengths.mean(), rel=1e-7)
    assert result.details["energy"] == pytest.approx(energy_of(result.curve, start, end, 10**power))
    reverse = across(end, start, lam=10**power)
    assert reverse.details["energy"] == pytest.approx(result.details["energy"], rel=1e-7)


@pytest.mark.parametrize(
    ("start", "end", "lam"),
    [
        (-np.pi / 2, np.pi / 2, 20),  # a U-turn
        (-1.87, 0.85, 0.33),  # a U-turn whose best curve is a wide balloon
        (1.42, 1.42, 1.3),  # a loop costs less than the S
        (np.pi, np.pi, 5),  # both tangents point backwards
        (np.pi, -np.pi, 80),
        (3.0, 0.1, 20),
        (-2.85, -3.0, 5),
    ],
)
@pytest.mark.slow
def test_a_general_optimiser_from_many_starts_finds_no_lower_energy(start, end, lam):
    n, rng, found = 16, np.random.default_rng(0), []
    t, weights = (np.arange(n) + 0.5) / n, np.r_[2, np.ones(n - 1), 2]
    for turns in rng.integers(-1, 2, 15):
        last = end + 2 * np.pi * turns
        wiggle = rng.normal(size=2) @ [np.sin(np.pi * t), np.sin(2 * np.pi * t)]
        fit = minimize(
            lambda x, last=last: (
                weights @ np.diff([start, *x[1:], last]) ** 2 * n / x[0] + lam * x[0]
            ),
            np.r_[3, start + (last - start) * t + wiggle],
            method="SLSQP",
            bounds=[(1, 50)] + [(None, None)] * n,
            constraints={
                "type": "eq",
                "fun": lambda x: as_points(x[0] * np.exp(1j * x[1:]).mean() - 1),
            },
        )
        found += [fit.fun] if fit.success else []
    assert across(start, end, lam=lam, segments=n).details["energy"] == pytest.approx(
        min(found), 1e-4
    )


@pytest.mark.parametrize(
    "lams",
    [LAMBDAS, 2.0 ** np.arange(-2, 11), LAMBDAS[::-3], [0.3, 0.6, 0.61, 1.2, 2.4, 2.5, 5, 900]],
)
def test_following_the_minima_along_lambda_gives_the_curves_of_fresh_searches(lams):
    ends = np.random.default_rng(1).uniform(-np.pi, np.pi, (400, 2))
    lams, points = np.array(lams, float), np.empty((49, 2))
    followed, fresh = np.empty((len(ends), len(lams))), np.empty((len(lams), len(ends), 1))
    sweep(ends, lams, 0.5, points, followed)
    for lam, offsets in zip(lams, fresh, strict=True):
        sweep(ends, np.array([lam]), 0.5, points, offsets)
    assert followed == pytest.approx(fresh[..., 0].T, abs=1e-5)


def test_the_answer_is_continuous_where_a_tangent_passes_straight_backwards():
    left, right = (across(angle, 0.4, lam=20) for angle in (np.pi - 1e-6, -np.pi + 1e-6))
    assert left.curve == pytest.approx(right.curve, abs=1e-4)


def test_nearly_coincident_ends_give_the_same_curve_in_small():
    tiny = across(-2.5, 2.0, chord=1e-9, lam=20)
    assert tiny.curve / 1e-9 == pytest.approx(across(-2.5, 2.0, lam=20).curve, abs=1e-6)


def test_a_doubled_end_dot_is_a_failure_not_a_guess():
    with pytest.raises(ModelFailure, match="no tangent"):
        complete("elastica", [[1, 0], [1, 0], [0, 1], [0, 0]], 3, lam=5)


@pytest.mark.parametrize("percent", [10, 25, 50])
def test_the_default_lambda_is_the_best_on_90_natural_shapes_and_inside_the_range(percent):
    s = stimulus_of(0, percent)
    lam = complete("elastica", s.visible, s.n_hidden).details["lam"]
    rng, shapes = np.random.default_rng(0), default_training(120, s.n_hidden).shapes
    gaps = [g for n in sorted(shapes) for g in islice(random_gaps(shapes[n], s.n_hidden, rng), 10)]
    assert len(gaps) == 900

    def mae(lam):
        offsets = [complete("elastica", g.visible, g.n_hidden, lam=lam).offset for g in gaps]
        return np.mean(
            [abs(o - g.truth) / g.shape_unit for o, g in zip(offsets, gaps, strict=True)]
        )

    assert LAMBDAS[0] < lam < LAMBDAS[-1]
    assert mae(lam) < min(mae(lam * factor) for factor in (0.25, 2**-0.5, 2**0.5, 4))


@pytest.mark.parametrize(("way", "n_hidden", "count"), [(1, 11, 10), (-1, 59, 200)])
def test_training_gaps_are_those_that_are_cut_one_by_one(way, n_hidden, count):
    shapes = {str(i): stimulus_of(i).points[::way] for i in range(5)}
    found, rng = training_gaps(shapes, n_hidden, count), np.random.default_rng(0)
    named = [(n, g) for n in shapes for g in islice(random_gaps(shapes[n], n_hidden, rng), count)]
    assert found.owners == [name for name, _ in named]
    np.testing.assert_array_equal(found.visible, [gap.visible for _, gap in named])
    expected = [(g.line.chord, g.truth, g.shape_unit) for _, g in named]
    np.testing.assert_allclose(np.c_[found.chord, found.truth, found.shape_unit], expected)
