"""The matching task's statistics: against lme4, and on cohorts with and without effects."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matching_cohorts import analysed, table
from scipy.optimize import approx_fprime
from scipy.stats import binomtest, linregress, multivariate_normal, pearsonr

from amodal.analysis.matching import people
from amodal.analysis.matching.agreement import WITHIN, Group
from amodal.analysis.matching.answers import Answers
from amodal.analysis.matching.inference import Model
from amodal.analysis.mixed import laplace
from amodal.models.matching.registry import Observer

LME4 = Path(__file__).with_name("lmertest")
STIMULI = [f"s{i:03}" for i in range(120)]


@pytest.mark.parametrize("column", ["correct", "log_rt"])
def test_the_tests_and_the_variances_are_those_of_lme4(column):
    trials = analysed(pd.read_csv(LME4 / "matching-trials.csv"))
    expected = pd.read_csv(LME4 / "matching-expected.csv").query("column == @column")
    model = Model(trials.dropna(subset=column), column)
    theirs = expected.set_index(expected["term"].str.replace("*", "×"))["value"]
    assert len(model.terms) == 7
    found = pytest.approx(model.terms["chi2"].tolist(), rel=5e-4)
    assert theirs[model.terms["term"]].tolist() == found
    for grouping, sds in model.spreads.groupby("grouping")["sd"]:
        assert sorted(theirs.filter(like=grouping)) == pytest.approx(sorted(sds), abs=1e-4)


def loss_of(seed, binary):
    rng = np.random.default_rng(seed)
    groupings = [
        laplace.Grouping(np.arange(90) % n, rng.normal(size=(90, k))) for n, k in ((9, 3), (7, 2))
    ]
    y = (rng.random(90) < 0.6).astype(float) if binary else rng.normal(size=90)
    loss = laplace._Loss(y, np.arange(90) % 2, *groupings, binary)
    return loss, rng.uniform(0.3, 1, 7 + (not binary))


@pytest.mark.parametrize("binary", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_that_of_the_loss(seed, binary):
    loss, at = loss_of(seed, binary)
    assert loss(at)[1] == pytest.approx(
        approx_fprime(at, lambda x: loss(x)[0], 1e-6), rel=1e-4, abs=1e-3
    )


def test_for_normal_answers_the_loss_is_the_exact_likelihood():
    loss, at = loss_of(0, binary=False)
    scaled = np.hstack(
        [
            loss.large.design.toarray() * np.tile(at[2:5], 9),
            loss.small.design.toarray() * np.tile(at[5:7], 7),
        ]
    )
    covariance = scaled @ scaled.T + at[7] ** 2 * np.eye(90)
    exact = -multivariate_normal(at[:2][loss.cell], covariance).logpdf(loss.y)
    assert loss(at)[0] + 45 * np.log(2 * np.pi) == pytest.approx(exact, abs=1e-3)


def test_planted_effects_are_found_with_their_size_and_absent_ones_are_not():
    trials = analysed(table(1, each=10, stimuli=80, cloth=-1, same=-0.9))
    for column, scale in (("correct", 1), ("log_rt", -0.2)):
        model = Model(trials.dropna(subset=column), column)
        p = model.terms.set_index("term")["p"]
        assert set(p.index[p < 0.01]) == {"occluded", "distractor"}
        pairs = model.pairs.query("trials == 'all' and factor != 'duration_s'")
        assert (abs(pairs["estimate"] - scale * np.array([-1, -0.9])) < 2.5 * pairs["se"]).all()


@pytest.mark.slow
def test_stimuli_that_differ_in_how_the_cloth_affects_them_make_no_effect_of_cloth():
    p = np.array([Model(analysed(table(seed)), "correct").terms["p"] for seed in range(150)])
    assert np.isfinite(p).all() and 0.02 < (p < 0.05).mean() < 0.07
    assert (p[:, 0] < 0.05).mean() < 0.09


@pytest.mark.parametrize(
    ("change", "note"),
    [
        (lambda rows: rows[rows["participant"] < "P007"], "too few participants"),
        (lambda rows: rows.assign(correct=1), "all answers are alike"),
        (lambda rows: rows.query("occluded == 0 or duration_s != 1"), "has no trials"),
    ],
)
def test_what_cannot_be_tested_says_why(change, note):
    terms = Model(analysed(change(table(0))), "correct").terms
    assert terms["p"].isna().all() and terms["note"].str.contains(note).all()


def test_a_cell_without_an_error_does_not_hide_an_effect():
    rows = table(0, cloth=-2)
    rows.loc[(rows["occluded"] == 0) & (rows["duration_s"] == 1), "correct"] = 1
    model = Model(analysed(rows), "correct")
    assert model.fit.bounded and model.terms["p"][0] < 1e-4


@pytest.mark.parametrize(("trials", "right"), [(120, 71), (120, 72), (120, 30), (8, 7), (8, 8)])
def test_above_chance_is_the_binomial_test(trials, right):
    rows = table(0, 1, trials).query("participant == 'P000'")
    found = people.participants(analysed(rows.assign(correct=np.arange(trials) < right)))
    expected = binomtest(right, trials).pvalue < 0.05 and right > trials / 2
    assert found["above_chance"].tolist() == [expected]


def test_learning_is_found_where_it_is_and_not_claimed_for_a_fixed_order():
    learners = analysed(table(2, each=8, stimuli=100, learning=1.5))
    own = learners[learners["occluded"] == 1].groupby("participant")
    slope = np.mean([linregress(rows["position"], rows["correct"]).slope for _, rows in own])
    assert people.learning(learners)["change"][1] == pytest.approx(100 * slope)
    assert (people.learning(learners)["p"] < 1e-3).all()
    assert (people.learning(analysed(table(2, each=8, stimuli=100)))["p"] > 0.05).all()
    assert not people.shares_one_order(learners)
    assert people.shares_one_order(analysed(table(2).sort_values(["participant", "stimulus"])))


def group_with(evidence, seed, ease, name="synthesis"):
    rows = table(seed, each=10, stimuli=120, ease=np.array([ease, ease]))
    answers = [Answers(Observer(name), 1, STIMULI, own) for own in evidence]
    return Group(analysed(rows[rows["occluded"] == 1]), answers)


def test_an_observer_that_knows_only_the_kind_of_distractor_gets_no_credit():
    rng, kind = np.random.default_rng(0), np.arange(120) % 2
    evidence = -2 * kind + rng.normal(size=120)
    unrelated = group_with([evidence[:, None, None]], 0, -2.0 * kind)
    found = {row["trials"]: row for row in unrelated.correlations()}
    accuracy = unrelated.trials.groupby("stimulus")["correct"].mean()
    assert found["all"]["r"] == pytest.approx(pearsonr(accuracy, evidence)[0])
    assert found["same"]["r"] == pytest.approx(pearsonr(accuracy[1::2], evidence[1::2])[0])
    assert found["all"]["p"] < 1e-6 and found[WITHIN]["p"] > 0.05
    followed = group_with([evidence[:, None, None]], 0, evidence).correlations()[0]
    assert followed["trials"] == WITHIN and followed["low"] > 0.4


def test_the_observer_that_people_follow_beats_another():
    followed, other = np.random.default_rng(1).normal(size=(2, 120, 1, 1))
    group = group_with([followed], 1, followed.ravel())
    rival = Answers(Observer("bottom-up"), 1, STIMULI, other)
    (row,) = Group(group.trials, [*group.answers, rival]).comparisons()
    assert (row["observer"], row["against"]) == ("synthesis", "bottom-up") and row["low"] > 0.2


@pytest.mark.parametrize("planted", [8, 30])
def test_the_iteration_that_people_stopped_at_is_recovered_from_two_other_runs(planted):
    rng, found = np.random.default_rng(planted), []
    for _ in range(20):
        rate = rng.gamma(2, 0.02, (120, 1, 1))
        chance = 1 - 0.5 * np.exp(-rate * np.arange(1, 61))
        evidence = chance - rng.random((120, 2, 1))
        rows = table(0, each=1, stimuli=120).assign(occluded=1)
        at = pd.Index(STIMULI).get_indexer(rows["stimulus"])
        rows["correct"] = rng.random(len(rows)) < chance[at, 0, planted - 1]
        answers = Answers(Observer("synthesis"), 1, STIMULI, evidence)
        found.append(Group(analysed(rows), [answers]).best_iterations()[0]["iteration"])
    assert np.median(found) == pytest.approx(planted, rel=0.35)


def test_an_answer_settles_after_its_last_change():
    evidence = np.array([[[1, 1, 1, 1]], [[-1, 1, -1, -1]], [[1, 1, 0, 1]]]) * 0.3
    answers = Answers(Observer("synthesis"), 0, "abc", evidence)
    assert answers.settled.ravel().tolist() == [1, 3, 4]
    assert answers.correct[2, 0].tolist() == [1, 1, 0.5, 1]
