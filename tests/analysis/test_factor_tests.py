"""The tests of a factor: against lmerTest and textbook tests, and under true nulls."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from factor_cohorts import FactorWorld, factor_p_values
from scipy import stats
from scipy.linalg import helmert

from amodal.analysis.completion import inference
from amodal.analysis.completion.summary import summary
from amodal.analysis.completion.terms import Cells
from amodal.analysis.mixed import people

FOLDER = Path(__file__).parent / "lmertest"
R = pd.read_csv(FOLDER / "factors-expected.csv").set_index("case")


def tables(trials):
    return inference.tests(trials, inference.NO_MODELS, "bias")


@pytest.mark.parametrize("case", R.index)
def test_a_factors_test_agrees_with_lmertests_fit_to_the_single_trials(case):
    trials = pd.read_csv(FOLDER / "factors-trials.csv").query("case == @case")
    trials = trials.assign(
        levels="style=" + trials["style"], shape=trials["item"], shape_class="a", gap_percent=25
    )
    found = tables(trials.assign(stimulus=trials["item"].astype(str) + trials["style"]))
    effect, wanted = found["effects"].set_index("term").loc["style"], R.loc[case]
    contrast = found["factor_contrasts"].query("first == 'line' and second == 'dots'").iloc[0]
    if case.endswith("uneven"):  # then the two models are not the same one
        assert abs(contrast["estimate"] - wanted["estimate"]) < 0.25 * wanted["se"]
        assert contrast["se"] == pytest.approx(wanted["se"], rel=0.1)
        assert contrast["df"] == pytest.approx(wanted["df"], rel=0.25)
    else:
        assert contrast["estimate"] == pytest.approx(wanted["estimate"], rel=1e-4)
        assert effect["F"] == pytest.approx(wanted["F"], rel=1e-3)
        assert effect["df2"] == pytest.approx(wanted["df"], rel=1e-2)


@pytest.mark.parametrize("design", ["within", "between", "nested", "spread"])
def test_a_planted_effect_is_found_with_its_size(design):
    world = FactorWorld(design, participants=16, items=100, effect=0.3, dropped=0.05)
    row = tables(world.draw(1))["factor_contrasts"].iloc[0]
    assert (row["first"], row["second"]) == ("line", "dots")
    assert row["p"] < 0.001
    assert row["ci_low"] < 0.3 < row["ci_high"]


@pytest.mark.slow
@pytest.mark.parametrize("design", ["within", "between"])
def test_without_an_effect_one_test_in_twenty_rejects(design):
    """benchmarks/factor_nulls.py has more designs, and cohorts enough for 3 to 7%."""
    world = FactorWorld(design, levels=("dots", "line", "gabors"), items=20, dropped=0.05)
    rate = (np.array([factor_p_values(world, seed) for seed in range(200)]) < 0.05).mean()
    assert 0.03 <= rate <= 0.07


def test_the_other_tests_are_of_the_mean_over_levels():
    trials = FactorWorld(effect=0.2).draw(2)
    keys = ["participant", "item", "shape", "shape_class", "gap_percent"]
    means = (
        trials.groupby(keys, as_index=False)["error"].mean().rename(columns={"item": "stimulus"})
    )
    for name, table in tables(means).items():
        pd.testing.assert_frame_equal(tables(trials)[name][: len(table)], table, rtol=1e-4)


def test_a_cells_standard_error_is_that_of_its_own_trials():
    trials = FactorWorld("between").draw(3)
    both = summary(trials, inference.NO_MODELS).query("levels == 'style=line'")
    alone = summary(
        trials.query("style == 'line'").drop(columns=["levels", "item"]), inference.NO_MODELS
    )
    np.testing.assert_allclose(
        both[["bias", "bias_se", "mad", "mad_se"]], alone[["bias", "bias_se", "mad", "mad_se"]]
    )


def test_participants_stay_random_when_nobody_shares_a_stimulus():
    """With equally many trials each, that is the t test of the participants' means."""
    world = FactorWorld(items=240, gaps=(25,), levels=("dots",), own_shapes=True, participant=0.3)
    trials = world.draw(0).drop(columns=["levels", "item"])
    wanted = stats.ttest_1samp(trials.groupby("participant")["error"].mean(), 0)
    row = tables(trials)["against_zero"].iloc[0]
    assert (row["t"], row["df"]) == pytest.approx((wanted.statistic, wanted.df), rel=2e-3)
    assert row["note"] == ""


def test_a_group_of_one_is_not_tested():
    row = tables(replace(FactorWorld("between"), participants=3).draw(0))["factor_contrasts"].iloc[
        0
    ]
    assert np.isnan(row["p"])
    assert "fewer than 2 participants" in row["note"]


def test_levels_are_compared_where_all_else_is_equal_or_the_note_says_what_is_not():
    shown = [("dots", "none"), ("dots", "opaque"), ("filled", "opaque")]
    cells = Cells.of([("a", 25, f"style={s}; occluder={o}") for s, o in shown])
    style, occluder = cells.contrasts()
    assert style.weights.tolist() == [[0, -1, 1]]
    assert occluder.weights.tolist() == [[-1, 1, 0]]
    style, _ = Cells.of([("a", 25, f"style={s}; occluder={o}") for s, o in shown[::2]]).contrasts()
    assert style.weights.tolist() == [[-1, 1]]
    assert "cannot be told from occluder" in style.note


def test_with_fixed_stimuli_the_tests_are_students():
    means, contrast = np.random.default_rng(0).normal(size=(10, 2)), np.array([[1.0, -1.0]])
    paired = people.test(means, np.zeros(10, int), np.zeros(2, int), contrast)
    wanted = stats.ttest_rel(*means.T)
    assert (paired.f, paired.df) == pytest.approx((wanted.statistic**2, wanted.df))
    groups = people.test(means, np.arange(10) % 2, np.arange(2), contrast)
    wanted = stats.ttest_ind(means[::2, 0], means[1::2, 1])
    assert (groups.f, groups.df) == pytest.approx((wanted.statistic**2, wanted.df))
    means = np.random.default_rng(1).normal(size=(12, 3))
    three = people.test(means, np.arange(12) % 3, np.arange(3), helmert(3))
    assert (three.f, three.df) == pytest.approx(
        (stats.f_oneway(*(means[i::3, i] for i in range(3))).statistic, 9)
    )
