import numpy as np
import pytest
from data_folders import tables

from amodal.analysis.completion.quality import quality


@pytest.fixture
def trials():
    """Blocked, with a bias of each person's own in each condition, which is no drift."""
    rng = np.random.default_rng(0)
    rows, _ = tables(rng, people=12, stimuli=100, noise=0.2, gaps=range(10, 70, 10))
    cell = rows.groupby(["participant", "gap_percent"]).ngroup()
    rows["error"] += rng.normal(0, 0.1, 72)[cell]
    order = rng.permutation(72)[cell] + rng.random(len(rows))
    rows["trial"] = rows.assign(order=order).groupby("participant")["order"].rank()
    rows["start_deg"] = rng.uniform(-3, 3, len(rows))
    rows = rows.assign(session=1, rt_s=3.0, at_limit=0, dropped_frames=0, shape_unit_deg=2)
    return rows.assign(response_deg=2 * rows["error"])


def test_ordinary_people_are_not_flagged(trials):
    assert quality(trials)["flags"].tolist() == [""] * 12


def test_each_planted_fault_is_measured_and_flagged(trials):
    def of(number):
        return trials["participant"] == f"p{number:02}"

    fifth = trials["trial"] % 5 == 0
    trials.loc[of(0), "error"] += 0.1 * trials["trial"] / 100
    trials.loc[of(1), "error"] += 0.3 * trials["start_deg"] / 2
    trials.loc[of(2) & fifth, "rt_s"] = 0.2
    trials.loc[of(3) & fifth, "response_deg"] = trials["start_deg"]
    trials.loc[of(4) & fifth, "at_limit"] = 1
    table = quality(trials)
    assert table["flags"].tolist() == [
        *("drift", "pull toward the start", "fast responses", "unmoved probes"),
        *("settings at a limit", *[""] * 7),
    ]
    assert table["drift"][0] == pytest.approx(0.1, abs=0.04)
    assert table["start_pull"][1] == pytest.approx(0.3, abs=0.03)
    assert [table["fast"][2], table["unmoved"][3], table["at_limit"][4]] == [0.2] * 3


def test_growing_scatter_is_flagged(trials):
    one = trials[trials["participant"] == "p00"].assign(gap_percent=10)
    one["error"] = np.random.default_rng(1).normal(size=600) * one["trial"] / 1000
    (row,) = quality(one).itertuples()
    assert row.scatter_drift == pytest.approx(0.1 * (2 / np.pi) ** 0.5, abs=0.015)
    assert row.flags == "changing precision"


def test_a_few_trials_give_no_slopes(trials):
    table = quality(trials[trials["trial"] <= 3])
    assert table[["drift", "start_pull"]].isna().all(axis=None)
    assert not table["flags"].any()
