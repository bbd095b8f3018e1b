"""The tables against R, against textbook tests, under true nulls and on thin data."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from cohorts import World
from nulls import p_values, true_means
from scipy import stats

from amodal.analysis.completion import inference, measures
from amodal.analysis.completion.summary import summary as summarise
from amodal.common.errors import InputError

MEASURES = ["bias", "mae", "mad"]
SMALL = World(participants=6, stimuli=20, models=2, uneven=True)
MESSY = replace(SMALL, stimuli=24, unfinished=0.3, dropped=0.1, repeated=0.1, failed=0.03)


def row(table, **labels):
    (found,) = (r for _, r in table.iterrows() if all(r[k] == v for k, v in labels.items()))
    return found


def numbers(tables):
    return np.concatenate([t.select_dtypes(float).to_numpy().ravel() for t in tables.values()])


@pytest.mark.parametrize("data", ["balanced", "unbalanced"])
@pytest.mark.parametrize("method", ["crossed", "thesis"])
@pytest.mark.parametrize("measure", MEASURES)
def test_every_number_agrees_with_lmertest_and_emmeans(data, method, measure):
    trials, predictions, expected = (
        pd.read_csv(Path(__file__).parent / "lmertest" / f"{data}-{part}.csv")
        for part in ("trials", "predictions", "expected")
    )
    expected = expected[(expected["method"] == method) & (expected["measure"] == measure)]
    tables = inference.tests(trials, predictions, measure, method)
    assert list(tables) == list(expected["table"].unique())
    for name, table in tables.items():
        wanted = expected[expected["table"] == name].select_dtypes(float).dropna(axis=1)
        np.testing.assert_allclose(table[wanted.columns], wanted, rtol=1e-3, err_msg=name)


def test_a_contrast_on_complete_data_is_the_quasi_f_test():
    """Clark's F', written with mean squares: the model's value falls to the stimulus."""
    trials, predictions = replace(SMALL, gaps=(25,), classes=("a",), participant=0.2).draw(0)
    model = predictions.query("model == 'm0'")["error"].to_numpy()
    scores = model - trials.pivot(index="participant", columns="stimulus", values="error").values
    n_people, n_stimuli = scores.shape
    centred = scores - scores.mean(axis=0) - scores.mean(axis=1, keepdims=True) + scores.mean()
    dfs = np.array([n_people - 1, n_stimuli - 1, (n_people - 1) * (n_stimuli - 1)])
    parts = np.array(
        [
            scores.mean(axis=1).var(ddof=1) / n_people,
            scores.mean(axis=0).var(ddof=1) / n_stimuli,
            -(centred**2).sum() / dfs[2] / scores.size,
        ]
    )
    found = row(inference.tests(trials, predictions, "bias")["people_contrasts"], first="m0")
    expected = scores.mean(), parts.sum() ** 0.5, parts.sum() ** 2 / (parts**2 / dfs).sum()
    assert list(found[["estimate", "se", "df"]]) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("participants", [1, 2, 30])
def test_a_models_value_counts_once_however_many_took_part(participants):
    trials, predictions = replace(SMALL, participants=participants, repeated=0.5).draw(1)
    errors = predictions.pivot(index="stimulus", columns="model", values="error")[:20]
    table = inference.tests(trials, predictions, "bias")["against_zero"]
    found = row(table, system="m1", shape_class="natural", gap_percent=10)
    expected = stats.ttest_1samp(errors["m1"], 0)
    assert list(found[["t", "df", "p"]]) == pytest.approx([expected[0], 19, expected[1]])


def test_the_thesis_way_has_the_thesis_degrees_of_freedom():
    data = World().draw(0)
    for measure, df1, df2 in [("bias", 8, 35970), ("mae", 4, 35980), ("mad", 4, 35980)]:
        effects = inference.tests(*data, measure, "thesis")["effects"]
        assert list(row(effects, term="gap × system × class")[["df1", "df2"]]) == [df1, df2]


def test_small_conditions_get_welchs_test():
    trials, predictions = replace(SMALL, stimuli=(30, 5), gaps=(10, 50), classes=("a",)).draw(2)
    errors = predictions.query("model == 'm0'")["error"].to_numpy()
    found = row(inference.tests(trials, predictions, "bias")["gap_contrasts"], system="m0")
    expected = stats.ttest_ind(errors[30:], errors[:30], equal_var=False)
    assert list(found[["t", "df"]]) == pytest.approx([expected.statistic, expected.df])


def test_a_reused_shape_counts_once():
    trials, predictions = replace(SMALL, shapes=10, gaps=(10, 50), classes=("a",)).draw(3)
    errors = predictions.query("model == 'm0'")["error"].to_numpy()
    small, large = errors.reshape(2, 2, 10).mean(axis=1)
    found = row(inference.tests(trials, predictions, "bias")["gap_contrasts"], system="m0")
    assert list(found[["t", "df"]]) == pytest.approx([stats.ttest_rel(large, small).statistic, 9])


@pytest.mark.parametrize("measure", MEASURES)
def test_estimates_on_complete_data_are_the_summarys(measure):
    data = SMALL.draw(4)
    means = summarise(*data).set_index(["system", *measures.CONDITION])[measure]
    tables = inference.tests(*data, measure)
    for r in tables["people_contrasts"].itertuples():
        here = means[:, r.shape_class, r.gap_percent]
        assert r.estimate == pytest.approx(here[r.first] - here[r.second])
    for column, name in enumerate(["slopes", "intercepts"] if measure != "bias" else []):
        for r in tables[name].itertuples():
            line = means.sort_index()[r.system, r.shape_class]
            assert r.estimate == pytest.approx(np.polyfit(line.index, line, 1)[column])


@pytest.mark.parametrize("measure", MEASURES)
def test_order_names_and_units_change_no_test(measure):
    trials, predictions = MESSY.draw(5)
    before = inference.tests(trials, predictions, measure)
    trials = trials.sample(frac=1, random_state=0)
    trials["participant"] = trials["participant"].map(lambda name: -int(name[1:]))
    changed = (
        frame.assign(error=frame["error"] * 1e-4, stimulus=frame["stimulus"].map("s{}".format))
        for frame in (trials, predictions)
    )
    for name, table in inference.tests(*changed, measure).items():
        np.testing.assert_allclose(table["p"], before[name]["p"], rtol=1e-3)


def test_a_session_given_twice_adds_no_evidence():
    trials, predictions = SMALL.draw(6)
    once, twice = (inference.tests(pd.concat([trials] * n), predictions, "mad") for n in (1, 2))
    np.testing.assert_allclose(numbers(twice), numbers(once), rtol=1e-4)


def test_a_planted_bias_is_recovered_and_found_nowhere_else():
    trials, predictions = World(uneven=True).draw(7)
    trials.loc[trials["gap_percent"] == 50, "error"] -= 0.4
    table = inference.tests(trials, predictions, "bias")["against_zero"]
    planted = (table["system"] == "human") & (table["gap_percent"] == 50)
    assert list(table["p_adjusted"] < 0.05) == list(planted)
    assert ((table["estimate"] + 0.4 * planted).abs() < 3.5 * table["se"]).all()


@pytest.mark.parametrize("measure", MEASURES)
@pytest.mark.slow
def test_true_nulls_are_rejected_at_about_five_percent(measure):
    world, seeds = replace(MESSY, participants=8, participant_class=0.03), range(100)
    p = p_values(world, measure, seeds, true_means(world, measure, seeds))
    assert 0.03 < (p["p"].dropna() < 0.05).mean() < 0.07


def test_the_thesis_way_rejects_true_nulls_far_too_often():
    p = p_values(World(stimuli=20), "bias", range(10), method="thesis")
    assert (p["p"] < 0.05).mean() > 0.3


def test_one_participant_is_not_passed_off_as_people():
    trials, predictions = replace(SMALL, participants=1).draw(8)
    table = inference.tests(trials, predictions, "bias")["against_zero"]
    assert list(table["note"].str.contains("one participant")) == list(table["system"] == "human")
    assert table["t"][0] == pytest.approx(stats.ttest_1samp(trials["error"][:20], 0).statistic)
    mad = inference.tests(trials, predictions, "mad")
    assert mad["people_contrasts"]["note"].str.contains("second participant").all()
    assert "Without human" in row(mad["effects"], term="system")["note"]


@pytest.mark.parametrize("participants", [2, 3])
def test_few_participants_bound_the_degrees_of_freedom(participants):
    table = inference.tests(*replace(SMALL, participants=participants).draw(9), "bias")
    assert table["people_contrasts"]["df"].max() == participants - 1


@pytest.mark.parametrize("measure", MEASURES)
def test_a_copy_of_a_model_changes_nothing_and_is_not_tested_against_it(measure):
    trials, predictions = MESSY.draw(10)
    predictions = predictions.query("model == 'm0'")
    both = pd.concat([predictions, predictions.assign(model="copy")])
    tables, alone = (inference.tests(trials, p, measure) for p in (both, predictions))
    twins = row(tables["system_contrasts"], shape_class="natural", first="m0", second="copy")
    assert np.isnan(twins["p"]) and "same on every stimulus" in twins["note"]
    assert tables["effects"]["p"].notna().all()
    np.testing.assert_allclose(
        tables["people_contrasts"].query("first == 'copy'")["p"], alone["people_contrasts"]["p"]
    )


def test_an_empty_cell_and_a_failed_model_are_named():
    trials, predictions = SMALL.draw(11)
    trials = trials.query("not (shape_class == 'synthetic' and gap_percent == 25)")
    predictions.loc[(predictions["model"] == "m1") & (predictions["stimulus"] < 20), "error"] = None
    tables = inference.tests(trials, predictions, "mae")
    assert set(tables["effects"]["note"]) == {"Gaps of 10, 50% only. Without m1."}
    assert tables["effects"]["p"].notna().all()
    untested = tables["slopes"][tables["slopes"]["p"].isna()]
    assert untested[["system", "shape_class"]].to_numpy().tolist() == [["m1", "natural"]]
    assert tables["slopes"]["p_adjusted"].min() == pytest.approx(5 * tables["slopes"]["p"].min())


def test_one_condition_leaves_the_system_effect():
    tables = inference.tests(*replace(SMALL, gaps=(33.3,), classes=("a",)).draw(12), "mae")
    assert list(tables) == ["effects", "system_contrasts", "people_contrasts"]
    assert list(tables["effects"].dropna(subset="p")["term"]) == ["system"]
    assert row(tables["effects"], term="gap")["note"] == "Not tested: only one gap to compare."


@pytest.mark.parametrize("seed", range(24))
def test_any_thin_or_degenerate_data_get_a_p_or_a_reason(seed):
    rng = np.random.default_rng(seed)
    world = World(
        participants=rng.choice([1, 2, 3, 5]),
        stimuli=int(rng.choice([2, 3, 8, 25])),
        models=rng.choice([0, 1, 2, 9], p=[0.2, 0.4, 0.3, 0.1]),
        gaps=tuple(rng.choice([5, 12.5, 25, 50], rng.integers(1, 4), replace=False)),
        classes=("a", "b", "c")[: rng.integers(1, 4)],
        shapes=rng.choice([0, 0, 1, 3]),
        **{name: rng.choice([0, 0.1, 5]) for name in ("stimulus", "participant", "residual")},
        participant_gap=rng.choice([0, 0.1]),
        **{name: rng.choice([0, 0.5]) for name in ("unfinished", "dropped", "repeated", "failed")},
    )
    trials, predictions = world.draw(seed)
    for measure in MEASURES if len(trials) else []:
        for method in inference.METHODS:
            for name, table in inference.tests(trials, predictions, measure, method).items():
                assert name in inference.TITLES
                assert list(table["note"].str.contains("Not tested")) == list(table["p"].isna())
                assert table["p"].dropna().between(0, 1).all()
                if world.residual and world.stimuli > 3:
                    assert not table["note"].str.contains("converge").any()


def test_wrong_arguments_are_named():
    trials, predictions = SMALL.draw(0)
    with pytest.raises(InputError, match="bias, mae, mad"):
        inference.tests(trials, predictions, "sd")
    with pytest.raises(InputError, match="crossed, thesis"):
        inference.tests(trials, predictions, "mae", "lmer")
    with pytest.raises(InputError, match="no answered trials"):
        inference.tests(trials[:0], predictions, "mae")


def test_failed_predictions_are_counted_and_cost_other_models_nothing():
    trials, predictions = SMALL.draw(13)
    predictions.loc[:2, "error"] = np.nan
    table = inference.tests(trials, predictions, "bias")["people_contrasts"]
    assert list(table["note"][:2]) == ["On the 17 of 20 stimuli with values.", ""]


def test_a_models_mad_is_as_uncertain_as_the_mean_setting_it_is_measured_from():
    """Far above every setting, the distance is a constant less the people's mean."""
    trials, predictions = SMALL.draw(14)
    predictions["error"] = 100.0
    size = row(
        inference.tests(trials, predictions, "mad")["slopes"], system="m0", shape_class="natural"
    )
    people = inference.tests(trials.assign(error=100 - trials["error"]), predictions, "mae")
    expected = row(people["slopes"], system="human", shape_class="natural")
    assert list(size[["estimate", "se", "df"]]) == pytest.approx(
        list(expected[["estimate", "se", "df"]]), rel=1e-4
    )
