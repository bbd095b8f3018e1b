"""`amodal power`: against closed forms and the analysis itself; resumed, and on any workers."""

import signal
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sittings import make_config, write_config

from amodal import analysis
from amodal.analysis.completion import inference
from amodal.analysis.completion.effects import Effect
from amodal.analysis.completion.planning.differences import Differences
from amodal.analysis.completion.planning.noise import Noise
from amodal.analysis.completion.planning.power import plan
from amodal.analysis.completion.planning.sizing import Planned, answered
from amodal.analysis.motion import power as motion
from amodal.analysis.planning import commands, page
from amodal.analysis.planning.asked import Asked, share
from amodal.analysis.running import Runner
from amodal.analysis.simulate import Recipe, simulate
from amodal.common.errors import InputError

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 20}
QUICK = {"practice_trials": 0, "training_shapes": 0}
STYLES = {"style": ["dots", "line"]}


def config_of(folder, *rows, **procedure):
    return make_config(folder, conditions=list(rows), procedure=QUICK | procedure)


def power_of(config, participants, recipe, **more):
    asked = Asked(
        [participants], None, Recipe(**recipe), **{"models": "linear", "runs": 1500} | more
    )
    return plan(config, asked, Runner(workers=1)).power.iloc[0]


def of_t(effect, se, df):
    limit = stats.t.isf(0.025, df)
    return stats.nct.sf(limit, df, effect / se) + stats.nct.cdf(-limit, df, effect / se)


@pytest.mark.parametrize("bias", [0, 0.1, 0.2])
def test_where_only_shapes_vary_a_bias_has_the_power_of_the_t_test(tmp_path, bias):
    recipe = {"bias": bias, "noise": 0.01, "bias_sd": 0}
    found = power_of(config_of(tmp_path, ROW), 6, recipe, stimulus_sd=0.3, effect_sd=0)
    assert found["power"] == pytest.approx(
        of_t(bias, 0.3 / np.sqrt(20), 19), abs=0.03 if bias else 0.015
    )


def test_where_only_people_vary_groups_have_the_power_of_the_two_sample_t_test(tmp_path):
    recipe = {"effects": ["style=line:0.3"], "noise": 0.01, "bias_sd": 0.2}
    found = power_of(
        config_of(tmp_path, ROW | STYLES, between="style"), 12, recipe, stimulus_sd=0.3, effect_sd=0
    )
    assert found["test"] == "style: line − dots"
    assert found["power"] == pytest.approx(of_t(0.3, 0.2 * np.sqrt(2 / 6), 10), abs=0.03)


def test_inducers_have_the_power_of_the_paired_t_test(tmp_path):
    config = config_of(
        tmp_path, {"shapes": "inducers", "angle_deg": [20, 40], "curvature": [0, 0.1], "repeats": 5}
    )
    found = power_of(config, 8, {"effects": ["curvature=0.1:0.06"]}, effect_sd=0)
    assert found["power"] == pytest.approx(of_t(0.06, 0.15 * np.sqrt(2 / 10 / 8), 7), abs=0.03)


@pytest.mark.parametrize("between", [[], ["style"]])
def test_a_simulated_studys_tests_are_those_of_the_report(tmp_path, between):
    rows = [ROW | STYLES | {"gap_percent": gap, "trials": 8} for gap in (10, 25)]
    planned = Planned.of(config_of(tmp_path, *rows, between=between), [])
    shown = planned.shown.assign(mean=0.05, trial=0.1, stimulus_sd=0.2)
    effects = [Effect("gap_percent", "25", 0), Effect("style", "line", 0)]
    study = Differences(shown, pd.DataFrame(), 8, 0.05, 0.05, effects, True)
    errors, trials = study.errors(np.random.default_rng(0)), answered(shown, 8)
    tables = inference.tests(
        trials.assign(error=errors[trials["participant"], trials["place"]]),
        inference.NO_MODELS,
        "bias",
    )
    wanted = pd.concat(
        tables[name] for name in ("against_zero", "gap_contrasts", "factor_contrasts")
    )
    found = [(r.estimate, r.se, r.df) for r in study.results(errors)]
    np.testing.assert_allclose(found, wanted[["estimate", "se", "df"]], rtol=2e-3)


def test_wilsons_interval_is_scipys():
    wanted = stats.binomtest(7, 40).proportion_ci(method="wilson")
    assert share([True] * 7 + [False] * 33) == pytest.approx((7 / 40, *wanted))


def test_the_cheapest_design_counts_hours_and_needs_every_test():
    rows = [(6, 100, "a", 0.85), (6, 100, "b", 0.7), (24, 25, "a", 0.95), (24, 25, "b", 0.81)]
    power = pd.DataFrame(rows, columns=["participants", "trials", "test", "power"])
    found = page.cheapest(power, {25: 0.3, 100: 1.0}).set_index(["test", "target"])["hours"]
    np.testing.assert_allclose(found, [7.2, np.nan, 6, 7.2, 7.2, np.nan])


@pytest.mark.slow
def test_a_pilot_gives_its_noise(tmp_path):
    config = config_of(
        tmp_path,
        ROW | {"trials": 60, "range_deg": 7},
        ROW | {"trials": 60, "gap_percent": 10, "range_deg": 7},
    )
    simulate(config, tmp_path / "data", 30, "linear", noise=0.2, bias_sd=0.1)
    noise, study = (
        Noise.of(Asked([], like=tmp_path / "data")),
        analysis.load(tmp_path / "data", "linear"),
    )
    np.testing.assert_allclose(noise.by_condition["trial"], 0.2, rtol=0.05)
    np.testing.assert_allclose(
        noise.by_condition["stimulus"],
        study.predictions.groupby("gap_percent")["error"].std(),
        rtol=0.06,
    )
    assert noise.bias_sd == pytest.approx(
        np.std([s.info.observer["bias"] for s in study.cohort.sessions], ddof=1), rel=0.1
    )
    assert noise.effect_sd < 0.03
    assert (
        Noise.of(Asked([], recipe=Recipe(noise=0.5), like=tmp_path / "data"))
        .by_condition["trial"]
        .eq(0.5)
        .all()
    )


@pytest.mark.slow
def test_models_are_told_apart_with_little_noise_and_not_with_much(tmp_path):
    config = write_config(
        tmp_path, conditions=[ROW | {"trials": 60}], procedure={"training_shapes": 20}
    )
    for noise in (0.05, 5):
        commands.power(
            tmp_path / "out",
            config,
            "6",
            "10,60",
            noise=noise,
            models="linear,elastica,shapelet",
            runs=30,
        )
        power = pd.read_csv(tmp_path / "out/power.csv").set_index(["trials", "test"])["power"]
        assert power[10].max() == 0  # too few shapes for the report to name any
        assert (power[60].min() > 0.9) if noise < 1 else (power[60].max() < 0.1)
    assert "falls short of 80%" in (tmp_path / "out/report.html").read_text("utf-8")
    shares = (
        pd.read_csv(tmp_path / "out/tables/confusion.csv")
        .groupby(["trials", "true"])["share"]
        .sum()
    )
    np.testing.assert_allclose(shares, 1)


@pytest.mark.slow
def test_the_numbers_are_the_same_after_a_stop_and_on_any_workers_or_a_cluster(tmp_path, amodal):
    from distributed import LocalCluster

    config = write_config(tmp_path, conditions=[ROW], procedure=QUICK)
    common = [
        "power",
        "--config",
        config,
        "--participants",
        "6,8",
        "--bias",
        0.1,
        "--stimulus-sd",
        0.3,
        "--runs",
        2500,
    ]
    common += ["--models", "linear", "--observer", "linear", "--out"]
    amodal(*common, tmp_path / "two", "--workers", 2)
    command = [
        sys.executable,
        "-m",
        "amodal",
        *map(str, common),
        tmp_path / "one",
        "--workers",
        "1",
    ]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
    ) as process:
        while len(list(tmp_path.glob("one/.amodal-unfinished/*.json"))) < 2:
            assert process.poll() is None, process.communicate()[0]
            time.sleep(0.02)
        process.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
        assert "Traceback" not in process.communicate()[0]
    assert "parts were done before" in amodal(*common, tmp_path / "one", "--workers", 1).stderr
    assert not (tmp_path / "one/.amodal-unfinished").exists()
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        amodal(*common, tmp_path / "dask", "--cluster", cluster.scheduler_address)
        assert (
            sum(
                prefix.state_counts["memory"] for prefix in cluster.scheduler.task_prefixes.values()
            )
            >= 20
        )
    assert (
        len({(tmp_path / name / "power.csv").read_bytes() for name in ("one", "two", "dask")}) == 1
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"participants": "6-12"}, "like 6,12,24"),
        ({"trials": "500"}, "--trials 500 is not possible .* set reuse_shapes"),
        ({"effects": ["gap=50:0.1"]}, "nothing varies in this study"),
        ({"observer": "elastica", "against": "elastica"}, "observers' own model"),
    ],
)
def test_a_question_without_an_answer_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        commands.power(
            tmp_path / "out", write_config(tmp_path, conditions=[ROW], procedure=QUICK), **options
        )
    assert not (tmp_path / "out").exists()


def test_a_simulated_participant_of_the_motion_task_is_classed_by_their_filter(tmp_path):
    rows = [{"curvature_per_deg": curvature, "trials": 60} for curvature in (0.055, 0.115)]
    config = make_config(tmp_path, task="motion", conditions=rows, procedure={})
    for kind in ("linear", "quadratic"):
        assert motion.participant(config, Recipe(kind), [], 0)["strategy"] == kind


@pytest.mark.parametrize("shift", [0, 1])
def test_the_power_of_the_motion_tasks_anova_is_that_of_the_paired_t_test(shift):
    angles = np.random.default_rng(0).normal((0, 5), size=(200, 2))  # the 5 is taken out
    pool = {"linear": [{"strategy": "linear", "angles": {"a": a, "b": b}} for a, b in angles]}
    found, low, high = motion._of_sampling(pool, {"b": shift}, 10, 0.05, 1)
    assert found == pytest.approx(
        of_t(shift, np.diff(angles).std() / np.sqrt(10), 9), abs=0.05 if shift else 0.02
    )
    assert low <= found < high


def test_a_design_too_small_to_compare_models_is_said_to_be(tmp_path):
    asked = Asked([4], [8, 30], models="linear,euler", runs=10)
    (caution,) = plan(config_of(tmp_path, ROW), asked, Runner(workers=1)).cautions
    assert caution.startswith("With 8 shapes a condition, the report cannot compare models")
