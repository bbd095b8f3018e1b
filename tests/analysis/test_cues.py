import numpy as np
import pandas as pd
import pytest
from cue_cohorts import cohort
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from amodal import analysis
from amodal.analysis.completion import cues
from amodal.analysis.completion.sections.cues import contribution_conclusions, section
from amodal.analysis.simulate import simulate
from amodal.conditions.loading import load_config


def predictions_of(seed, count=60, classes=("natural",), gaps=(25,), shapes=None):
    """A local model, and a whole-contour one that adds an independent part of SD 0.15."""
    rng = np.random.default_rng(seed)
    rows = pd.MultiIndex.from_product(
        [classes, gaps, range(count)], names=["shape_class", "gap_percent", "i"]
    ).to_frame(index=False)
    unit, (local, more, truth) = rng.uniform(1.5, 3, len(rows)), rng.normal(size=(3, len(rows)))
    rows = rows.assign(
        stimulus=rows.index,
        shape=rows.index % (shapes or len(rows)),
        shape_unit_deg=unit,
        truth_deg=2 * truth * unit,
    )
    whole, half = (0.2 * local + 0.15 * more) * unit, rng.uniform(0.2, 0.6, len(rows)) * unit
    return pd.concat(
        [
            rows.assign(model="learned-local", prediction_deg=0.2 * local * unit),
            rows.assign(
                model="learned", prediction_deg=whole, low_deg=whole - half, high_deg=whole + half
            ),
        ]
    )


def overall(seed, model, world=None, **recipe):
    predictions = predictions_of(seed + 10_000, **(world or {}))
    return cues.contribution(cohort(predictions, model, seed, **recipe), predictions).iloc[0]


def test_the_interval_holds_the_true_share_of_variance():
    truth = 0.15**2 / (0.2**2 + 0.15**2 + 0.15**2)
    rows = pd.DataFrame([overall(seed, "learned", {"count": 100}) for seed in range(60)])
    assert rows["gain"].mean() == pytest.approx(truth, abs=0.02)
    assert ((rows["ci_low"] < truth) & (truth < rows["ci_high"])).mean() >= 0.87
    assert (rows["ci_low"] > 0).all()


@pytest.mark.parametrize("recipe", [{"shared": 0.2}, {"lean": 0.5}], ids=["stimuli", "people"])
@pytest.mark.slow
def test_random_stimuli_and_participants_give_no_false_finding(recipe):
    p = [overall(seed, "learned-local", **recipe)["p"] for seed in range(100)]
    assert np.mean(np.less(p, 0.05)) <= 0.11
    assert 0.35 < np.median(p) < 0.65


def test_local_share_is_scikit_learns_cross_validated_one():
    predictions = predictions_of(0)
    trials = cohort(predictions, "learned", 0, participants=1)
    unit = trials["shape_unit_deg"]
    y, local = trials["response_deg"] / unit, predictions["prediction_deg"].iloc[:60] / unit
    x = np.c_[local, 1 / unit]
    x, y, folds = x - x.mean(axis=0), y - y.mean(), PredefinedSplit(np.arange(60) % 10)
    held = cross_val_predict(LinearRegression(fit_intercept=False), x, y, cv=folds)
    expected = 1 - ((y - held) ** 2).sum() / (y**2).sum()
    assert cues.contribution(trials, predictions)["local_r2"][0] == pytest.approx(expected)


def test_classes_are_compared():
    predictions = predictions_of(0, classes=("natural", "synthetic"), gaps=(10, 50))
    whole, local = (cohort(predictions, name, 0) for name in ("learned", "learned-local"))
    trials = whole.where(whole["shape_class"] == "natural", local)
    table = cues.contribution(trials, predictions).query("gap_percent != gap_percent")
    natural, synthetic, difference = table.itertuples()
    assert natural.ci_low > 0.1 and synthetic.ci_high < 0.01
    assert difference.gain == pytest.approx(natural.gain - synthetic.gain)
    assert 0 < difference.ci_low < difference.gain < difference.ci_high


def test_an_interval_lies_around_its_estimate_also_where_there_is_nothing():
    rows = pd.DataFrame([overall(seed, "learned-local") for seed in range(8)])
    assert ((rows["ci_low"] < rows["gain"]) & (rows["gain"] < rows["ci_high"])).all()
    assert (rows["gain"] < 0).any()


@pytest.mark.parametrize(
    ("p", "words"), [(0.3, "do not show that the classes"), (1e-4, "differ rel")]
)
def test_classes_are_contrasted_only_if_their_difference_is_reliable(p, words):
    rows = {"shape_class": ["a", "b", "a − b"], "stimuli": [99, 99, None], "p": [1e-4, 0.2, p]}
    table = pd.DataFrame(rows).assign(gap_percent=np.nan, r=0.1, gain=0.1, ci_low=0, ci_high=0.2)
    (text,) = contribution_conclusions(table, "them")
    assert "stays open on b" in text and words in text and "No contribution" not in text


def test_repeats_order_and_failed_predictions_change_nothing():
    predictions = predictions_of(0)
    trials = cohort(predictions, "learned", 0)
    expected = cues.contribution(trials.query("stimulus != 59"), predictions)
    predictions.iloc[-1, predictions.columns.get_loc("prediction_deg")] = np.nan
    found = cues.contribution(pd.concat([trials, trials[:100]])[::-1], predictions)
    pd.testing.assert_frame_equal(found, expected)


def test_too_few_shapes_or_unmoved_probes_give_no_row():
    few, enough = predictions_of(0, shapes=19), predictions_of(0)
    assert cues.contribution(cohort(few, "learned", 0), few).empty
    assert cues.contribution(cohort(enough, "learned", 0).assign(response_deg=0.0), enough).empty
    assert cues.disagreement(cohort(enough, "learned", 0, participants=1), enough).empty


def test_disagreement_is_found_only_where_it_was_planted():
    predictions = predictions_of(0)

    def found(seed, doubt):
        trials = cohort(predictions, "learned", seed, doubt=doubt)
        return cues.disagreement(trials, predictions)["ci_low"][0] > 0

    assert all(found(seed, 1) for seed in range(5))
    assert sum(found(seed, 0) for seed in range(30)) <= 3


def test_the_report_tells_simulated_global_observers_from_local_ones(tmp_path):
    config = tmp_path / "config.yaml"
    config.write_text("seed: 1\nconditions: [{shapes: natural, gap_percent: 25, trials: 40}]\n")
    models = "symmetry,learned,learned-local"
    for observer, words in [("learned", "contour explains"), ("learned-local", "No contribution")]:
        simulate(load_config(config), tmp_path / observer, 6, observer)
        found = section(analysis.load(tmp_path / observer, models))
        assert words in found.conclusions[0]
    assert section(analysis.load(tmp_path / observer, "linear")) is None
