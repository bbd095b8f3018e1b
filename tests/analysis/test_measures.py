from statistics import fmean, stdev

import numpy as np
import pandas as pd
import pytest
from data_folders import tables
from hypothesis import given, settings
from hypothesis import strategies as st

from amodal.analysis.completion import measures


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
    people, model = measures.summary(trials, predictions).to_dict("records")
    columns = ["bias", "sd", "mae", "mad", "bias_se", "n"]
    # From the others' mean: A 0.15 and 0.15, B 0.15 and 0.45, C 0 and 0.3.
    assert [people[c] for c in columns] == pytest.approx([0, 0.4 / 2**0.5, 0.7 / 3, 0.2, 0.1, 3])
    # The mean settings are 0.2 and -0.2.
    assert [model[c] for c in columns] == pytest.approx([0.2, 0.6 / 2**0.5, 0.3, 0.2, 0.3, 2])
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
    summary = measures.summary(trials, predictions).set_index("system")
    for system, values in {"human": ceilings, "right": distances}.items():
        expected = [fmean(values), stdev(values) / len(values) ** 0.5, len(values)]
        assert summary.loc[system, ["mad", "mad_se", "n"]].tolist() == pytest.approx(expected)
    assert summary.loc["right", "failed"] == ("s000" in said)


def test_one_participant_has_no_ceiling_and_no_standard_error():
    people = measures.summary(*tables(np.random.default_rng(0), people=1)).query(
        "system == 'human'"
    )
    assert people[["mad", "bias_se"]].isna().all(axis=None)
    assert people[["bias", "sd", "mae"]].notna().all(axis=None)


def test_standard_error_of_a_normal_sd():
    summary = measures.summary(*tables(np.random.default_rng(0), 1, 5000, gaps=[10]))
    assert summary["sd_se"][1] == pytest.approx((2 * 5000) ** -0.5, rel=0.06)


def test_worst_stimuli_cover_the_conditions():
    trials, predictions = tables(np.random.default_rng(0))
    predictions.loc[predictions["gap_percent"] == 50, "error"] *= 100
    worst = measures.worst_stimuli(trials, predictions).query("model == 'half'")
    for gap, own in predictions.query("model == 'half'").groupby("gap_percent"):
        largest = own.loc[own["error"].abs().nlargest(3).index, "stimulus"]
        assert worst.loc[worst["gap_percent"] == gap, "stimulus"].tolist() == largest.tolist()
