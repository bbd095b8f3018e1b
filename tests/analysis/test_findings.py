"""The verdicts on the thesis's findings, for cohorts made to have them or not."""

import numpy as np
import pandas as pd
import pytest
from cohorts import World

from amodal.analysis.completion import findings, inference

NAMES = {"m0": "linear", "m1": "elastica", "m2": "shapelet", "m3": "formlet"}
# Bias at the 50% gap, as in the thesis. It is a quarter of that at 25%, and none at 10%.
BIAS = {"human": -0.4, "linear": -1.5, "elastica": -0.8, "shapelet": 0.9, "formlet": 0.5}
OF_BIAS = [finding.topic for finding in findings.FINDINGS if finding.measure == "bias"]


def compared(world, strength, models=NAMES):
    trials, predictions = world.draw(0)
    predictions["model"] = predictions["model"].map(models)
    conditions = trials.groupby("stimulus").first()
    for frame, system in [(trials, "human"), (predictions, predictions["model"])]:
        place = conditions.loc[frame["stimulus"]].set_axis(frame.index)
        bias = pd.Series(system, frame.index).map(BIAS).fillna(0)
        bias *= place["gap_percent"].map({10: 0, 25: 0.25, 50: 1})
        frame["error"] += strength * (
            bias + np.where(place["shape_class"] == "natural", 0.05, -0.1)
        )
    results = {m: inference.tests(trials, predictions, m) for m in ("bias", "mae", "mad")}
    return findings.compare(results).set_index("finding")


@pytest.mark.parametrize(
    ("strength", "verdict"), [(1, "agrees"), (-1, "differs"), (0, "inconclusive")]
)
def test_the_verdict_follows_the_planted_signs(strength, verdict):
    table = compared(World(), strength)
    assert set(table["verdict"][OF_BIAS]) == {verdict}
    if strength:  # sizes of errors do not change with their sign
        of_size = ["Error by gap", "Steepest error", "Closest to people", "Noise ceiling"]
        assert set(table["verdict"][of_size]) == {"agrees"}


def test_exceptions_are_named():
    table = compared(World(), 1, NAMES | {"m3": "mine"})
    assert table["this_data"]["Global models' bias"].startswith("Found in 2 of 2 ")
    slower = compared(World(), 1).loc["People's error"]
    assert slower["verdict"] == "partly"
    assert "against formlet, synthetic" in slower["this_data"]


def test_what_the_data_lack_is_not_tested():
    table = compared(World(participants=1, gaps=(50,), classes=("natural",)), 1)
    lacking = ["Bias by gap", "Bias by class", "Error by gap", "Noise ceiling"]
    assert set(table["verdict"][lacking]) == {"not tested"}
    assert table["verdict"]["People's bias"] == "agrees"
    assert "not for people in general" in table["this_data"]["People's bias"]
    assert set(findings.compare({})["verdict"]) == {"not tested"}
