"""`amodal power` for the motion task.

Single participants are simulated and fitted just as `simulate` and `analyze` do it. That is slow,
so the cohorts for the group tests are drawn from a pool of them.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.cohort import gather
from amodal.analysis.motion import groups, observers
from amodal.analysis.motion.results import NONE, Results, Run
from amodal.analysis.planning.asked import (
    COLUMNS,
    Asked,
    Outcome,
    confusion_of,
    session_hours,
    share,
    with_conditions,
)
from amodal.analysis.report.words import counted, listed
from amodal.analysis.running import Runner
from amodal.analysis.simulate import Recipe
from amodal.common.errors import InputError
from amodal.common.numbers import parse_number
from amodal.conditions.motion.config import MotionConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.motion.task import MotionTask
from amodal.models.motion.kalman import STATES

RUNS = 40  # participants of each strategy
POOLS, COHORTS = 25, 40  # redraws of the pool, and cohorts from each
WIDEST = 2  # the ratio of the ends of a smoothness threshold's interval

Levels = Sequence[tuple[float, float]]  # measurement and process noise, of a pilot's participants


@dataclass(frozen=True, eq=False)
class _Alone(Results):
    given: Sequence[Run] = ()

    @property
    def runs(self) -> list[Run]:
        return list(self.given)


def participant(config: MotionConfig, recipe: Recipe, like: Levels, number: int) -> dict[str, Any]:
    """One simulated participant's strategy, mean angles by sampling, and smoothness thresholds."""
    name = f"power-{recipe.observer}-{number}"
    simulated = observers.population(config, recipe).member(name)
    if like:
        measurement, process = like[number % len(like)]
        kind, bias = simulated.settings["model"], simulated.settings["bias"]
        simulated = observers.observer(
            config, name, kind, recipe.noise or measurement, process, bias
        )
    task, rows = (
        MotionTask(config, MotionTask.plan(config, seeded(config.seed, name)), Path()),
        list[Any](),
    )
    while (trial := task.upcoming()) is not None:
        answer = simulated.answer(trial, len(rows) + 1)
        answer = {key: kind(answer[key]) for key, kind in task.responses.items()}
        rows.append(trial.columns | answer | task.derived(trial, answer))
        task.advance(rows[-1])
    trials = pd.DataFrame(rows).query("practice == 0")
    runs = [
        Run.of(name, config, c, trials[trials["staircase"] == i])
        for i, c in enumerate(config.conditions, 1)
    ]
    found = _Alone(None, runs)  # type: ignore[arg-type]
    if config.judgement == "smoothness":
        return {"measured": (found.sensitivity.eval("high_ms / low_ms") < WIDEST).tolist()}
    angles = groups.mean_angles(found)
    return {
        "strategy": found.main["strategy"].iloc[0] if len(found.main) else NONE,
        "angles": angles.iloc[0].to_dict() if len(angles) else {},
    }


def plan(config: MotionConfig, asked: Asked, runner: Runner) -> Outcome:
    asked.refuse(
        ("settings", "models", "against", "stimulus_sd", "effect_sd"), "This is the motion task"
    )
    observers.population(config, asked.recipe)  # refuses an unknown observer
    shifts, like = _shifts(asked, config), _like(asked.like)
    own = int(np.median([c.trials for c in config.conditions]))
    configs = {
        trials: with_conditions(
            config, (c.model_copy(update={"trials": trials}) for c in config.conditions), trials
        )
        for trials in asked.trials or ()
    } or {own: config}
    name, runs = (asked.recipe.observer or "").strip().lower(), asked.runs or RUNS
    kinds = (
        [name]
        if name in STATES
        else list(STATES)[: 1 if config.judgement == "smoothness" else None]
    )
    todo = [
        (trials, kind, number) for number in range(runs) for trials in configs for kind in kinds
    ]
    jobs = [
        (configs[trials], replace(asked.recipe, observer=kind, effects=None), like, number)
        for trials, kind, number in todo
    ]
    keyed = [
        ((job[0].model_dump_json(), repr(job[1:])), partial(participant, *job)) for job in jobs
    ]
    done = dict(zip(todo, runner.run("Simulating participants", keyed), strict=True))
    rows, confusion = [], []
    for count in asked.participants:
        for trials in configs:
            pool = {kind: [done[trials, kind, number] for number in range(runs)] for kind in kinds}
            if config.judgement == "smoothness":
                for c, hits in zip(
                    config.conditions,
                    np.transpose([p["measured"] for p in pool[kinds[0]]]),
                    strict=True,
                ):
                    rows.append(
                        (
                            count,
                            trials,
                            f"a threshold at {c.standard_ms:g} ms, to a factor of {WIDEST}",
                            *share(hits),
                        )
                    )
                continue
            named = {kind: [p["strategy"] for p in own] for kind, own in pool.items()}
            confusion += confusion_of((count, trials), named)
            if shifts:
                rows.append(
                    (
                        count,
                        trials,
                        "sampling",
                        *_of_sampling(pool, shifts, count, asked.alpha, config.seed),
                    )
                )
            else:
                rows += [
                    (count, trials, f"classing a {kind} participant", *share(np.equal(own, kind)))
                    for kind, own in named.items()
                ]
    return Outcome(
        pd.DataFrame(rows, columns=COLUMNS),
        pd.DataFrame(confusion, columns=["participants", "trials", "true", "named", "share"]),
        {trials: session_hours(own) for trials, own in configs.items()},
        "trials a staircase",
        list(_assumed(asked, kinds, shifts, like)),
        list(_tested(asked, runs * len(kinds), bool(shifts))),
    )


def _shifts(asked: Asked, config: MotionConfig) -> dict[str, float]:
    """By sampling, in degrees."""
    known, shifts = sorted({str(config.arc(c).sampling) for c in config.conditions}), {}
    for text in asked.recipe.effects or ():
        if len(known) < 2:
            raise InputError(
                f"--effect {text}: the motion task's group test compares samplings, and this study "
                "has one."
            )
        level, _, size = text.partition("=")[2].rpartition(":")
        try:
            shifts[known[known.index(level.strip())]] = parse_number(size)
        except ValueError:
            raise InputError(
                f"--effect {text}: write a sampling and its shift in degrees, like "
                f'"sampling={known[0]}:1". The samplings: {", ".join(known)}.'
            ) from None
    return shifts


def _like(data: Path | None) -> Levels:
    if data is None:
        return []
    cohort = gather(data)
    if cohort.task != "motion" or (main := Results(cohort).main).empty:
        raise InputError(
            f"{data}: no participant there has a strategy of extrapolation, whose noise could "
            "serve. State --noise instead."
        )
    return [(float(a), float(b)) for a, b in main[["measurement_sd", "process_sd"]].to_numpy()]


def _of_sampling(
    pool: dict[str, list[Any]], shifts: dict[str, float], count: int, alpha: float, seed: int
) -> tuple[float, float, float]:
    """The interval covers the pool's own chance, by drawing the pool anew from itself."""
    members = [(kind, p) for kind, own in pool.items() for p in own if p["angles"]]
    angles = pd.DataFrame([p["angles"] for _, p in members]).dropna()
    if len(angles) < 2:
        return 0, 0, 0
    true, classed = np.array([(members[i][0], members[i][1]["strategy"]) for i in angles.index]).T
    shift = np.array([shifts.get(name, 0) for name in angles])
    usable, rng, shares = (
        len(angles) / sum(map(len, pool.values())),
        seeded(seed, "cohorts", count),
        [],
    )
    for _ in range(POOLS):
        drawn = rng.integers(len(angles), size=len(angles))
        own = angles.iloc[drawn].reset_index(drop=True)
        # Only the stated effect stays, whatever sub-sampling does to the filters.
        own = own - own.groupby(true[drawn]).transform("mean") + shift
        hits = 0
        for _ in range(COHORTS):
            cohort = rng.integers(len(own), size=rng.binomial(count, usable))
            table = groups.split_plot(
                own.iloc[cohort].reset_index(drop=True), pd.Series(classed[drawn][cohort])
            )
            hits += bool((table.loc[table["term"] == "sampling", "p"] < alpha).any())
        shares.append(hits / COHORTS)
    mean, margin = float(np.mean(shares)), 1.96 * np.std(shares, ddof=1)
    return mean, max(mean - margin, 0), min(mean + margin, 1)


def _assumed(
    asked: Asked, kinds: list[str], shifts: dict[str, float], like: Levels
) -> Iterator[str]:
    noise = (
        f"the noise levels of {counted(len(like), 'pilot participant')}"
        if like
        else "noise levels of their own"
    )
    stated = (
        f", but for a measurement noise of {asked.recipe.noise:g}°/s" if asked.recipe.noise else ""
    )
    yield f"Simulated observers were {listed(kinds)} Kalman filters, with {noise}{stated}."
    if asked.recipe.bias or asked.recipe.bias_sd:
        yield (
            f"Their biases had a mean of {asked.recipe.bias or 0:g}° and an SD of "
            f"{asked.recipe.bias_sd or 0:g}°."
        )
    if shifts:
        yield (
            "Mean angles were the same under every sampling, but for "
            f"{listed(f'{size:g}° at {name}' for name, size in shifts.items())}."
        )


def _tested(asked: Asked, count: int, groups_too: bool) -> Iterator[str]:
    yield (
        f"For each number of trials, {count} of them ran the staircases and were fitted as in the "
        "analysis."
    )
    if groups_too:
        yield (
            f"Cohorts drawn from those were tested by the split-plot ANOVA at α = {asked.alpha:g}."
        )
    else:
        yield "This concerns each participant alone, so it does not depend on their number."
