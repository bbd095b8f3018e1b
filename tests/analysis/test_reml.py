"""The structured likelihood and its search, against the same model written with dense matrices."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import minimize

from amodal.analysis.mixed import reml
from amodal.analysis.mixed.likelihood import Layout, Sums, evaluate


def problem(seed, kind="holes"):
    """Scores with holes, where some participants answered the same stimuli.

    With "many", there are so many patterns that LAPACK's routines are called one by one.
    """
    rng = np.random.default_rng(seed)
    n_conditions, n_contrasts = rng.integers(1, 4, 2)
    condition = np.repeat(np.arange(n_conditions), rng.integers(3, 7, n_conditions))
    patterns = rng.random((3, len(condition))) < 0.7
    patterns[:, 0] = patterns[0] = True
    answered = patterns[[0, 0, 0, 1, 1, 2]] | (kind == "complete")
    if kind == "many":
        condition = np.tile(condition, 2)
        answered = np.r_[np.tile(answered, 2), rng.random((22, len(condition))) < 0.6]
        answered[:, 0] = True
    layout, n = Layout(answered, condition), len(answered)
    shapes = [(n, len(condition)), (1, len(condition)), (n, 1)]
    sds = [1, *rng.choice([0, 0.5, 5], 2)]
    scores = sum(rng.normal(0, sd, (n_contrasts, *s)) for sd, s in zip(sds, shapes, strict=True))
    scores += rng.normal(0, rng.choice([0, 2]), (n_contrasts, n, n_conditions))[..., condition]
    means = (scores * layout.answered).sum(axis=1) / layout.raters
    deviations = (scores - means[:, None]) * layout.answered
    return layout, scores, Sums.of(layout, means[None], deviations[None])


def dense(layout, scores, ratios):
    who, what = np.nonzero(layout.answered)
    y, x = scores[:, who, what].T, layout.in_condition[what]
    profile = x @ (np.diag(1 / layout.share) - 1) @ x.T
    covariance = np.eye(len(who)) + ratios[0] * (what == what[:, None])
    covariance += (ratios[1] + ratios[2] * profile) * (who == who[:, None])
    precision = np.linalg.inv(covariance)
    information = x.T @ precision @ x
    means = np.linalg.solve(information, x.T @ precision @ y)
    squares = np.trace((y - x @ means).T @ precision @ (y - x @ means))
    df = y.size - means.size
    log_det = np.linalg.slogdet(covariance)[1] + np.linalg.slogdet(information)[1]
    variance = layout.share @ np.linalg.solve(information, layout.share) * squares / df
    return y.shape[1] * log_det + df * np.log(squares), layout.share @ means, variance


@pytest.mark.parametrize("kind", ["holes", "many", "complete"])
@pytest.mark.parametrize("seed", range(20))
def test_the_likelihood_is_the_dense_one(seed, kind):
    layout, scores, sums = problem(seed, kind)
    points = np.random.default_rng(seed).choice([0, 0.01, 1, 30], (4, 3))
    points = np.r_[points, points[:2] + np.array([0, 2, 0])]  # these share most of the work
    found = evaluate(layout, sums, points[None])
    for index, ratios in enumerate(points):
        for value, expected in zip(found, dense(layout, scores, ratios), strict=True):
            np.testing.assert_allclose(value[0, index], expected, rtol=1e-7)


@pytest.mark.parametrize(("kind", "closed_form"), [*product(["holes", "complete"], [False, True])])
@pytest.mark.parametrize("seed", range(20))
def test_the_fit_finds_the_optimum_also_where_a_variance_is_zero(seed, kind, closed_form):
    layout, scores, sums = problem(seed, kind)
    best = minimize(
        lambda logs: dense(layout, scores, np.expm1(logs))[0],
        np.ones(3),
        bounds=[(0, 10)] * 3,
        jac="3-point",
        tol=1e-12,
    )
    _, contrasts, variance = dense(layout, scores, np.expm1(best.x))
    found, found_variance, _ = reml.fit(layout, sums, closed_form)
    assert found_variance[0] == pytest.approx(variance, rel=1e-3)
    assert found[0] == pytest.approx(contrasts, abs=1e-3 * variance**0.5)


@pytest.mark.parametrize("seed", range(20))
def test_on_complete_data_the_closed_form_has_the_degrees_of_freedom_of_the_search(seed):
    layout, _, sums = problem(seed, "complete")
    assert reml.fit(layout, sums, True)[2] == pytest.approx(reml.fit(layout, sums)[2], rel=1e-3)


@pytest.mark.parametrize("seed", range(20))
def test_the_short_cuts_for_many_participants_give_the_fit_of_the_full_search(seed, monkeypatch):
    layout, _, sums = problem(seed, "many")
    contrasts, variance, df = reml.fit(layout, sums)
    monkeypatch.setattr(reml, "MANY_ROWS", 1)
    found = reml.fit(layout, sums)
    assert found[0] == pytest.approx(contrasts, abs=1e-5 * variance[0] ** 0.5)
    assert found[1] == pytest.approx(variance, rel=1e-5)
    assert found[2] == pytest.approx(df, rel=5e-4)
