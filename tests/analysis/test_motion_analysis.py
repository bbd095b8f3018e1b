import json

import numpy as np
import pandas as pd
import pytest

from amodal.analysis import motion, psychometric
from amodal.analysis.motion import groups, report
from amodal.analysis.motion.observers import observer
from amodal.analysis.report.page import Table
from amodal.analysis.simulate import simulate
from amodal.common.errors import InputError
from amodal.conditions.motion.config import MotionConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.folders import claim
from amodal.experiment.session import run_session
from amodal.experiment.staircase import Rule, Staircase

CURVATURES = (0, 0.055, 0.115)
STUDIES = {
    "whole": [{"curvature_per_deg": k, "trials": 40} for k in CURVATURES],
    "sampled": [
        {"curvature_per_deg": k, "frames_shown": 3, "frames_hidden": 4, "trials": 30}
        for k in CURVATURES[1:]
    ],
    "bends": [{"standard_ms": 50, "trials": 80}],
}


def study(name, conditions=None):
    return MotionConfig(task="motion", name=name, conditions=conditions or STUDIES[name])


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("motion")
    for name in STUDIES:
        simulate(study(name), folder / "data", 4)
    return folder / "data"


@pytest.fixture(scope="module")
def results(data):
    return motion.load(data)


def sit(data, config, kind, change=lambda number: {}, stop=None, again=False):
    """One session of a simulated quadratic observer, whose responses `change` may alter."""
    simulated = observer(config, "p", "quadratic", 0.5, 0.02)
    with claim(data, "p", config, kind, again) as record:
        while (trial := record.task.upcoming()) and len(record.rows) != stop:
            number = len(record.rows) + 1
            record.log(trial, simulated.answer(trial, number) | change(number))
        if not trial:
            record.finish()


def said(data):
    sections = report.sections(motion.load(data).cohort)
    return " ".join(line for s in sections for line in (*s.conclusions, *s.cautions))


@pytest.mark.parametrize(
    ("rule", "floor", "sd"),
    [(Rule(1, (8, 2), -60, 60), 0.01, 4), (Rule(3, (2, 1), -10, 12), 0.5, 3)],
)
@pytest.mark.slow
def test_bootstrap_sd_is_the_sd_of_the_estimates(rule, floor, sd):
    rng, errors, claimed = np.random.default_rng(1), [], []
    for _ in range(50):
        truth, staircase, levels, yeses = rng.uniform(-3, 3), Staircase(rule, 12), [], []
        # A 2AFC threshold is at 79.4% correct: 60% of the way up, or 0.253 SDs above the middle.
        middle = truth - 0.253 * sd * (floor == 0.5)
        for _ in range(150):
            levels.append(staircase.level)
            seen = levels[-1] > rng.normal(middle, sd)
            yeses.append(int(rng.random() < (0.99 if seen else floor)))
            staircase.add(yeses[-1])
        fit = psychometric.fit(levels, yeses, rule, floor)
        errors.append(fit.threshold - truth)
        claimed.append(fit.replicates.std())
    assert abs(np.mean(errors)) < 0.5 * np.std(errors)
    assert np.std(errors) == pytest.approx(np.median(claimed), rel=0.3)


def test_planted_strategies_angles_and_thresholds_are_recovered(results):
    z = []
    for member in results.cohort.members:
        planted, name = member.session.info.observer, member.session.info.name
        own = "participant == @member.participant and study == @name"
        if name == "bends":
            row = results.sensitivity.query(own).iloc[0]
            assert 0.4 < row["threshold_ms"] / planted["planted"][0] < 2.5
        else:
            assert results.strategies.query(own)["strategy"].tolist() == [planted["model"]]
            rows = results.angles.query(own)
            z.extend((rows["angle_deg"] - planted["planted"]) / rows["se_deg"])
    assert len(z) == 20
    assert 0.5 < np.sqrt(np.mean(np.square(z))) < 1.5


def test_one_simulated_person_has_the_same_noise_in_every_study(results):
    noise = {(m.participant, m.session.info.observer["process_sd"]) for m in results.cohort.members}
    assert len(noise) == len({level for _, level in noise}) == 4


def test_samplings_are_compared_on_the_curvatures_they_share(results):
    means = groups.mean_angles(results)
    expected = results.angles.query("curvature_per_deg > 0").pivot_table(
        "angle_deg", "participant", "sampling"
    )
    assert list(means) == ["continuous", "3 of 7 frames at 160 Hz"]
    pd.testing.assert_frame_equal(means, expected[list(means)])
    assert set(results.main["study"]) == {"whole"}


def test_split_plot_anova_agrees_with_r():
    """anova(lmer(y ~ g * s + (1 | p))), and anova(lm(Y ~ g), X = ~1, test = "Spherical")."""
    quadratic = [[9.1, 8.2, 7.7], [10.4, 9.9, 8.1], [7.3, 7.9, 6.2], [11.0, 9.4, 9.9]]
    linear = [[-2.2, -2.0, -3.9], [-4.1, -5.2, -4.4], [-0.6, -1.9, -1.1], [1, np.nan, 2]]
    table = groups.split_plot(pd.DataFrame(quadratic + linear), pd.Series([*"qqqqllll"]))
    assert table["F"].tolist() == pytest.approx([106.31102, 4.79294, 0.61282], rel=1e-5)
    assert table[["df1", "df2"]].to_numpy().tolist() == [[1, 5], [2, 10], [2, 10]]
    assert table["epsilon"].tolist() == pytest.approx([1, 0.6196, 0.6196], abs=1e-4)
    assert table["p"][[0, 2]].tolist() == pytest.approx([0.00014759, 0.49704008], rel=1e-4)


def test_a_planted_link_of_strategy_and_sensitivity_is_found():
    both = pd.DataFrame(
        {"log_ratio": [3, 2, 1, -1, -2, -3], "threshold_sd_ms": 2.0 ** np.arange(6)}
    )
    tests = groups.sensitivity_tests(both.assign(strategy=["quadratic"] * 3 + ["linear"] * 3))
    assert tests["estimate"].tolist() == pytest.approx([-1, 8])
    assert tests["p"][0] == pytest.approx(2 / 720)


@pytest.mark.parametrize(("kind", "used"), [("real", 0), ("pilot", 120)])
def test_trials_with_dropped_frames_count_only_in_a_pilot(tmp_path, kind, used):
    sit(tmp_path, study("whole"), kind, lambda number: {"dropped_frames": 2})
    assert motion.load(tmp_path).angles["trials"].sum() == used
    assert "120 trials of p dropped frames after the repeats had run out" in said(tmp_path)


def test_a_short_smoothness_run_is_not_taken_for_poor_sensitivity(data):
    exclusion = "sim-mixed-01/3/40-85: fell asleep"
    both = groups.with_sensitivity(motion.load(data, exclude=exclusion))
    assert both["participant"].tolist() == [f"sim-mixed-0{n}" for n in (2, 3, 4)]


def test_sessions_of_one_study_pool_and_studies_do_not(tmp_path):
    sit(tmp_path, study("whole"), "real")
    sit(tmp_path, study("whole", STUDIES["whole"][::-1]), "real", again=True)
    sit(tmp_path, study("other", STUDIES["whole"]), "real")
    results = motion.load(tmp_path)
    assert results.angles["trials"].tolist() == [80] * 3 + [40] * 3
    assert (results.angles["angle_deg"] - results.angles["quadratic_deg"]).abs().max() < 2
    assert results.main["study"].tolist() == ["whole"]


@pytest.mark.parametrize(
    ("name", "options", "caution"),
    [
        ("whole", {"stop": 7}, "too few trials"),
        ("whole", {"change": lambda number: {"above": 1}}, "the answers never changed"),
        ("whole", {"change": lambda n: {"above": n % 40 > 0}}, "beyond the levels shown"),
        ("whole", {"change": lambda n: {"above": seeded(n).random() < 0.5}}, "hardly depend"),
        ("bends", {"stop": 7}, "too few trials"),
    ],
)
def test_data_that_fix_no_threshold_are_named(tmp_path, name, options, caution):
    sit(tmp_path, study(name), "real", **options)
    assert caution in said(tmp_path)


def test_someone_who_guesses_gets_no_strategy_and_no_threshold(tmp_path):
    class Guesser:
        def __init__(self, task, share):
            self.task, self.share, self.rng = task, share, seeded(share)

        def show(self, text):
            pass

        def respond(self, trial):
            own, guess = self.task.judgement, self.rng.random() < self.share
            return dict.fromkeys(self.task.responses, 0) | {
                own.LEVEL: trial.level,
                own.ANSWER: guess,
            }

    for name in ("whole", "bends"):
        for share in (0.5, 0.51, 0.52, 0.6, 0.8):
            with claim(tmp_path, f"p{share}", study(name), "real") as record:
                run_session(record, Guesser(record.task, share))
    results = motion.load(tmp_path)
    assert results.strategies["strategy"].tolist() == ["none"] * 5 and results.main.empty
    assert results.sensitivity["threshold_ms"].isna().all()
    assert "extrapolated more like" not in said(tmp_path)
    simulate(study("whole"), tmp_path / "more", 2)
    sections = report.sections(motion.load(tmp_path, kinds="real,simulated").cohort)
    assert (
        "1 extrapolated more like the quadratic observer and 1 more" in sections[1].conclusions[0]
    )


def test_a_straight_path_alone_gives_an_angle_but_no_strategy(tmp_path):
    sit(tmp_path, study("whole", STUDIES["whole"][:1]), "real")
    sections = report.sections(motion.load(tmp_path).cohort)
    (summary,) = (block for block in sections[0].blocks if isinstance(block, Table))
    assert [s.title for s in sections] == ["Extrapolated angles", "Checks", "Methods"]
    assert summary.frame["angle_deg"].tolist() == pytest.approx([0], abs=1.5)


def test_an_observer_of_the_other_task_is_refused(tmp_path):
    with pytest.raises(InputError, match="linear, quadratic"):
        simulate(study("whole"), tmp_path, 1, "elastica")


@pytest.mark.slow
def test_one_report_and_one_export_join_the_studies(amodal, data, results, tmp_path):
    output = amodal("analyze", data, "--out", tmp_path / "report").stdout
    assert "2 extrapolated more like the quadratic observer and 2 more like the linear" in output
    summary = pd.read_csv(tmp_path / "report/summary.csv")
    assert summary["angle_deg"].tolist() == pytest.approx(results.angles["angle_deg"].tolist())
    figures = {path.stem for path in tmp_path.glob("report/figures/*.pdf")}
    assert {"angles", "evidence", "sampling", "strategy-and-sensitivity"} <= figures

    amodal("export", data, "--out", tmp_path / "bids")
    tables = list(tmp_path.glob("bids/sub-*/ses-*/beh/*.tsv"))
    assert len(tables) == 12
    for path in tables:
        described = json.loads(path.with_suffix(".json").read_bytes())
        assert set(pd.read_csv(path, sep="\t")) <= set(described)
