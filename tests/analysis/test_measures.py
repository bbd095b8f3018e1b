from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from cohorts import World
from data_folders import tables
from hypothesis import given, settings
from hypothesis import strategies as st

from amodal.analysis.completion import inference, measures
from amodal.analysis.completion.summary import summary as summarise


def test_a_study_small_enough_to_work_by_hand():
    errors = {"A": [0.1, -0.3], "B": [0.3, 0.1], "C": [0.2, -0.4]}
    trials = pd.DataFrame(
        {"participant": who, "stimulus": f"s{i}", "error": error}
        for who, own in errors.items()
        for i, error in enumerate(own)
    ).assign(shape_class="a", gap_percent=10)
    predictions = pd.DataFrame(
        {"stimulus": ["s0", "s1", "unanswered"], "model": "m", "error": [0.5, -0.1, 99]}
    )
    people, model = summarise(trials, predictions).to_dict("records")
    columns = ["bias", "sd", "mae", "mad", "n"]
    assert model["bias_se"] == pytest.approx(0.3)
    # From the others' mean: A 0.15 and 0.15, B 0.15 and 0.45, C 0 and 0.3.
    assert [people[c] for c in columns] == pytest.approx([0, 0.4 / 2**0.5, 0.7 / 3, 0.2, 3])
    # The mean settings are 0.2 and -0.2.
    assert [model[c] for c in columns] == pytest.approx([0.2, 0.6 / 2**0.5, 0.3, 0.2, 2])
    assert (people["system"], model["system"]) == ("human", "m")


@settings(max_examples=10)
@given(st.integers(0, 1000))
def test_holes_repeats_and_failures_against_plain_loops(seed):
    rng = np.random.default_rng(seed)
    trials, predictions = tables(rng, people=4, stimuli=12, gaps=[25])
    trials = trials.sample(50, replace=True, random_state=rng, ignore_index=True)
    trials["error"] += rng.normal(size=50)
    predictions.loc[0, "error"] = np.nan
    said = {}
    for row in trials.itertuples():
        said.setdefault(row.stimulus, {}).setdefault(row.participant, []).append(row.error)

    def mean_without(stimulus, who):
        return fmean(fmean(own) for other, own in said[stimulus].items() if other != who)

    ceilings = [
        fmean(
            abs(row.error - mean_without(row.stimulus, who))
            for row in own.itertuples()
            if len(said[row.stimulus]) > 1
        )
        for who, own in trials.groupby("participant")
    ]
    distances = [
        abs(row.error - mean_without(row.stimulus, None))
        for row in predictions.query("model == 'right'").dropna().itertuples()
        if row.stimulus in said
    ]
    summary = summarise(trials, predictions).set_index("system")
    answered = trials.groupby("participant")["stimulus"].nunique()
    for system, values, weights in (("human", ceilings, answered), ("right", distances, None)):
        expected = [np.average(values, weights=weights), len(values)]
        assert summary.loc[system, ["mad", "n"]].tolist() == pytest.approx(expected)
    errors = predictions.query("model == 'right' and stimulus in @said")["error"].dropna()
    assert summary.loc["right", "bias_se"] == pytest.approx(stdev(errors) / len(errors) ** 0.5)
    assert summary.loc["right", "failed"] == ("s000" in said)


def test_one_participant_has_no_ceiling_and_errors_over_stimuli():
    people = summarise(*tables(np.random.default_rng(0), people=1)).query("system == 'human'")
    assert people["mad"].isna().all()
    assert people["bias_se"].tolist() == pytest.approx((people["sd"] / 60**0.5).tolist())
    assert people[["bias", "sd", "mae"]].notna().all(axis=None)


def test_error_bars_are_those_of_the_tests():
    trials, predictions = World(stimuli=30, unfinished=0.3).draw(0)
    summary = summarise(trials, predictions)
    tested = inference.tests(trials, predictions, "bias")["against_zero"]
    both = summary.merge(tested, on=["system", "shape_class", "gap_percent"])
    assert len(both) == 30 and both["bias_se"].tolist() == pytest.approx(both["se"].tolist())
    # Stimuli of SD 0.2, and participants of SD 0.05 and 0.04, with noise of 0.15.
    expected = (0.2**2 / 30 + (0.05**2 + 0.04**2 + 0.15**2 / 30) / 12) ** 0.5
    assert summary["bias_se"][:6].mean() == pytest.approx(expected, rel=0.15)


def test_someone_who_quit_after_one_trial_weighs_as_one_trial():
    trials, predictions = tables(np.random.default_rng(0), gaps=[10])
    quitter = trials[:1].assign(participant="quit", error=lambda t: t["error"] + 1.5)
    before, after = (
        summarise(t, predictions).iloc[0] for t in (trials, pd.concat([trials, quitter]))
    )
    assert after["bias"] == pytest.approx((trials["error"].sum() + quitter["error"].sum()) / 481)
    assert after["bias_se"] == pytest.approx(before["bias_se"], rel=0.05)


def test_standard_error_of_a_normal_sd():
    summary = summarise(*tables(np.random.default_rng(0), 1, 5000, gaps=[10]))
    assert summary["sd_se"][1] == pytest.approx((2 * 5000) ** -0.5, rel=0.06)


def test_worst_stimuli_cover_the_conditions():
    trials, predictions = tables(np.random.default_rng(0))
    predictions.loc[predictions["gap_percent"] == 50, "error"] *= 100
    worst = measures.worst_stimuli(trials, predictions).query("model == 'half'")
    for gap, own in predictions.query("model == 'half'").groupby("gap_percent"):
        largest = own.loc[own["error"].abs().nlargest(3).index, "stimulus"]
        assert worst.loc[worst["gap_percent"] == gap, "stimulus"].tolist() == largest.tolist()
