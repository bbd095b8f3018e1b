import numpy as np
import pandas as pd
import pytest
from data_folders import tables
from scipy import stats

from amodal.analysis.completion import comparisons


def overall(trials, predictions, resamples=200):
    table = comparisons.correlations(trials, predictions, resamples)
    return table[table["gap_percent"].isna()].set_index("model")


def test_r_is_pearsons_on_errors_centred_within_participant_and_condition():
    trials, predictions = tables(np.random.default_rng(0))
    trials = trials.sample(700, replace=True, random_state=0, ignore_index=True)
    trials["error"] += trials["gap_percent"] * trials["participant"].str[1:].astype(int)
    predictions.loc[predictions["stimulus"] < "s010", "error"] = np.nan
    rows = trials.merge(predictions.query("model == 'half'")[["stimulus", "error"]], on="stimulus")
    pair = rows.dropna().groupby(["participant", "gap_percent"])[["error_x", "error_y"]]
    expected = stats.pearsonr(*pair.transform(lambda x: x - x.mean()).to_numpy().T).statistic
    assert overall(trials, predictions).loc["half", "r"] == pytest.approx(expected)


@pytest.mark.parametrize("people", [2, 12])
def test_the_ceiling_does_not_depend_on_the_number_of_people(people):
    trials, predictions = tables(np.random.default_rng(1), people, 2000, noise=1)
    table = overall(trials, predictions, resamples=10)
    with_right = np.corrcoef(predictions["error"].to_numpy().reshape(3, -1))[0]
    assert table["ceiling"].tolist() == pytest.approx([0.5**0.5] * 3, abs=0.02)
    assert table["share"].tolist() == pytest.approx(with_right, abs=0.03)


@pytest.mark.slow
def test_intervals_cover_the_truth_and_equal_models_are_not_told_apart():
    rng, covered, rejected = np.random.default_rng(2), [], []
    for _ in range(60):
        trials, predictions = tables(rng, people=6, stimuli=40)
        half = overall(trials, predictions.query("model == 'half'")).iloc[0]
        covered.append(half["r_low"] < 0.5 / 1.25**0.5 < half["r_high"])
        right = predictions.query("model == 'right'")
        twins = pd.concat(
            right.assign(model=name, error=right["error"] + rng.normal(size=80)) for name in "ab"
        )
        rejected += list(comparisons.model_differences(trials, twins, 200)["p_adjusted"] < 0.05)
    assert np.mean(covered) >= 0.88
    assert np.mean(rejected) <= 0.1


def test_a_shape_shown_many_times_counts_once_in_the_bootstrap():
    trials, predictions = tables(np.random.default_rng(3))
    many = [
        pd.concat((t.assign(stimulus=t["stimulus"] + copy) for copy in "abcd"), ignore_index=True)
        for t in (trials, predictions)
    ]
    pd.testing.assert_frame_equal(overall(trials, predictions), overall(*many))


def test_a_few_shapes_give_estimates_but_no_intervals():
    trials, predictions = tables(np.random.default_rng(3), stimuli=5)
    table = overall(trials, predictions)
    assert table["r"].notna().all() and table["r_low"].isna().all()
    assert comparisons.model_differences(trials, predictions)["p_adjusted"].isna().all()


def test_failing_on_the_hard_stimuli_gives_a_model_no_advantage():
    trials, predictions = tables(np.random.default_rng(4))
    half = predictions.query("model == 'half'")
    timid = half.assign(model="timid", error=half["error"].where(half["error"].abs() < 0.5))
    table = comparisons.model_differences(trials, pd.concat([half, timid]))
    assert table["difference"].tolist() == [0, 0]
    assert table["stimuli"].tolist() == [timid["error"].count()] * 2


def test_partial_r_removes_what_only_the_truth_explains():
    rng = np.random.default_rng(5)
    trials, predictions = tables(rng, stimuli=500)
    truth = pd.Series(rng.normal(0, 3, 1000), trials["stimulus"].unique())
    trials = trials.assign(truth_deg=trials["stimulus"].map(truth), shape_unit_deg=1)
    predictions.loc[predictions["model"] == "half", "error"] = 0  # a straight line
    for table in (trials, predictions):
        table["error"] -= table["stimulus"].map(truth)
    assert overall(trials, predictions).loc["unrelated", "r"] > 0.8
    partial = comparisons.partial_correlations(trials, predictions)
    assert partial.tolist() == pytest.approx([1.25**-0.5, np.nan, 0], abs=0.06, nan_ok=True)
