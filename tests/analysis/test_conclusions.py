"""The report's conclusions about simulated observers, for some of whom they would be false."""

from functools import cache

import numpy as np
import pytest
from data_folders import make_config
from observers import BATTERY, Lab, Observer, conclusions, false_claims, follower, named, seen
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import PredefinedSplit, cross_val_predict

from amodal import models
from amodal.analysis.completion.sections import findings
from amodal.conditions.loading import load_config

FURTHER = ("euler", "symmetry", "exemplar", "learned")


def bulge(visible, n_hidden, share=0.1, power=1):
    return share * np.hypot(*(visible[0] - visible[-1])) * (n_hidden / 29) ** (power - 1)


def two_settings(visible, n_hidden, share=0.1, power=1):
    return bulge(visible, n_hidden, share, power)


bulge.ranges = {"share": (0, 1)}
two_settings.ranges = {"share": (0, 0.4), "power": (0, 2)}


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    @cache
    def made(centre="visible", names="thesis"):
        folder = tmp_path_factory.mktemp("lab")
        config = make_config(folder, gaps=(25, 50), trials=60, stimulus={"centre": centre})
        return Lab(config, folder / "data", names)

    return made


def value_of(study, model, setting, participant="all"):
    table = study.fitted_settings().set_index(["participant", "model", "setting"])
    return table.loc[participant, model, setting]


@pytest.mark.parametrize("name", [name for name in BATTERY if not name.startswith(FURTHER)])
def test_no_false_claim_and_the_true_model_is_named(lab, name):
    observer = BATTERY[name]
    text = conclusions(lab(observer.centre).cohort(observer, 0), observer)
    assert false_claims(text, observer) == [], text
    assert named(text, observer), text


@pytest.mark.slow
def test_the_same_on_the_thesiss_study_with_all_models(repo, tmp_path):
    lab, false, missed = Lab(load_config(repo / "config.yaml"), tmp_path, "all"), [], []
    for name, observer in BATTERY.items():
        for seed in range(3 * (observer.centre == "visible")):
            text = conclusions(lab.cohort(observer, seed), observer)
            false += [(name, kind) for kind in false_claims(text, observer)]
            missed += [name] * (not named(text, observer))
    assert len(false) <= 0.07 * 3 * len(BATTERY) and len(set(false)) == len(false), false
    assert missed == []


def test_the_reading_catches_claims_that_are_false(lab):
    text = conclusions(lab().cohort(BATTERY["anchors, elastica"], 0), BATTERY["anchors, elastica"])
    caught = {"a model explains", "a participant's model", "pull"}
    assert set(false_claims(text, BATTERY["blind"])) == caught
    assert not named(text, BATTERY["formlet"])


def test_observers_who_never_look_fit_no_model_and_support_no_finding(lab):
    study = lab().cohort(BATTERY["blind"], 1)
    assert study.explained()[["share", "explains"]].eq(0).all(axis=None)
    assert set(study.best_models()["model"]) == {"none"}
    assert study.fitted_settings()["value"].isna().all()
    table = study.findings()
    assert set(table["people"]) <= {"", "uninformative", "not tested"}
    assert "no evidence for or against" in findings.conclusion(table)


def test_a_finding_that_holds_with_shuffled_settings_is_marked(lab):
    table = lab().cohort(BATTERY["stiff"], 0).findings().set_index("finding")
    assert table.loc["People's bias", ["people", "shuffled"]].tolist() == ["agrees"] * 2
    assert table.loc["Local models' bias", "people"] == ""
    assert "shuffled among the shapes" in findings.conclusion(table)


def test_the_share_is_of_what_participants_have_in_common(lab):
    """As much again is related to nothing, so the model has a half, whatever the noise."""
    own = lab().cohort(follower("formlet"), 0).explanation
    spread = np.std(
        own.settings.left(lab().run("formlet")[own.settings.item]) / own.settings.weight
    )

    def aim(lab, rng):
        other = np.random.default_rng(lab.seed).normal(0, spread, len(lab.stimuli))
        return 0.3 * (lab.run("formlet") + other)

    for noise in (0.03, 0.2):
        tables = [lab().cohort(Observer((aim,), noise=noise), s).explained() for s in range(8)]
        rows = [table.set_index("model").loc["formlet"] for table in tables]
        assert np.mean([row["share"] for row in rows]) == pytest.approx(0.48, abs=0.08)
        assert sum(row["share_low"] < 0.48 < row["share_high"] for row in rows) >= 6


def test_held_out_predictions_are_scikit_learns(lab):
    study = lab(names="euler").cohort(BATTERY["follows the tangents"], 0)
    settings, fit = study.explanation.settings, study.explanation.fits["euler"]
    rows = settings.rows.assign(x=fit.candidates.offsets[-1][settings.item])
    for _, cell in rows.groupby(["participant", "gap_percent"]):
        cues, pair = cell[["degree", "spacing", "centre", "start"]], cell[["setting", "x"]]
        rows.loc[cell.index, pair.columns] = pair - LinearRegression().fit(cues, pair).predict(cues)
    spread = rows.groupby("gap_percent")["setting"].transform("std", ddof=0)
    x, y, folds = rows[["x"]].div(spread, axis=0), rows["setting"] / spread, settings.fold
    line = LinearRegression(fit_intercept=False)
    assert fit.held_out == pytest.approx(cross_val_predict(line, x, y, cv=PredefinedSplit(folds)))


def test_a_model_has_no_share_of_its_own_beside_its_twin(lab):
    def twin(visible, n_hidden):
        return models.complete("formlet", visible, n_hidden, count=16).offset

    alone, paired = (
        lab(names=names).cohort(BATTERY["formlet"], 0).explanation.parts
        for names in ("formlet", ("formlet", twin))
    )
    assert (alone["own"].value, alone["common"].value) == pytest.approx((1, 0), abs=0.03)
    assert (paired["own"].value, paired["common"].value) == pytest.approx((0, 1), abs=0.03)


@pytest.mark.parametrize("lam", [2, 45, 2000])
def test_a_planted_lambda_is_recovered(lab, lam):
    studies = [lab(names="elastica").cohort(follower("elastica", lam=lam), s) for s in range(10)]
    value, low, high = np.array([study.explanation.fitted[0][2:] for study in studies]).T
    assert np.median(value) == pytest.approx(lam, rel=0.15)
    assert ((low < lam) & (lam < high)).sum() >= 8


def test_counts_gains_and_each_participants_settings_are_recovered(lab):
    study = lab().cohort(BATTERY["mixed"], 0)
    assert value_of(study, "elastica", "lam", "sim-00")["value"] == pytest.approx(20, rel=0.4)
    assert value_of(study, "formlet", "count", "sim-01")["value"] == pytest.approx(16, abs=1)
    assert study.best_models()["model"].tolist() == ["elastica", "formlet", "none"] * 4
    study = lab().cohort(follower("shapelet", gain=0.5, count=6), 0)
    assert value_of(study, "shapelet", "count")["value"] == 6
    assert value_of(study, "shapelet", "gain")["value"] == pytest.approx(0.5, abs=0.03)


def test_a_plug_ins_declared_ranges_are_fitted(lab):
    observer = Observer((seen(lambda s: 0.27 * s.line.chord),))
    study = lab(names=(bulge, two_settings)).cohort(observer, 0)
    assert value_of(study, "bulge", "share")["value"] == pytest.approx(0.27, abs=0.01)
    coarse = value_of(study, "two_settings", "share")
    assert 0.15 < coarse["low"] < 0.27 < coarse["high"] < 0.4
    assert value_of(study, "two_settings", "power")["value"] == 1


def test_a_constant_bias_does_not_decide_the_match(lab):
    observer = Observer((lambda lab, rng: lab.run("shapelet") / 2 + 1,))
    best = lab().cohort(observer, 0).best_models()
    assert best[["model", "clear"]].to_numpy().tolist() == [["shapelet", True]] * 12


def test_anchoring_looks_like_an_inward_bias_until_it_is_taken_out(lab):
    study = lab().cohort(BATTERY["anchors, aiming at the truth"], 0)
    inward = study.trials.eval("(truth_deg - start_deg) / shape_unit_deg")
    inward = inward.groupby(study.trials["gap_percent"]).mean()
    table = study.anchoring()
    assert study.pull.cohort.value == pytest.approx(0.3, abs=0.02)
    assert table["bias"].tolist() == pytest.approx((-0.3 * inward).tolist(), abs=0.03)
    assert table["bias_without"].tolist() == pytest.approx([0, 0], abs=0.04)
    assert study.findings().set_index("finding").loc["People's bias", "people"] == "inconclusive"
