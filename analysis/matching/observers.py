"""Simulated participants of the matching task."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from amodal.analysis.matching.answers import Answers, Bench
from amodal.analysis.simulate import Population, Recipe, Simulated
from amodal.common.errors import InputError
from amodal.conditions.fields import UNLIMITED
from amodal.conditions.matching.config import MatchingConfig
from amodal.conditions.matching.design import design
from amodal.conditions.seeds import seeded
from amodal.experiment.matching.archive import ARCHIVE, Archive
from amodal.experiment.matching.task import MatchingTask
from amodal.experiment.task import Row
from amodal.models.matching.registry import OBSERVERS, resolve

# The log odds of a right answer when all is easy, and what the cloth, a distractor of the same
# category and a glimpse of 1 s each take off.
PLAIN = {"typical": (3.2, 0.9, 1.1, 0.7), "flat": (1.5, 0, 0, 0), "guessing": (0, 0, 0, 0)}
FULL_SEARCH_S = 5.0  # the time that all of a model's iterations take
SUREST = 0.95  # the chance of giving a model's answer

Ease = Callable[[Row], tuple[float, float]]  # a trial's log odds, and its typical time in seconds


def population(config: MatchingConfig, recipe: Recipe) -> Population:
    name = (recipe.observer or "typical").strip().lower()
    if name not in (*PLAIN, *OBSERVERS):
        raise InputError(f"--observer {name}: name one of {', '.join([*PLAIN, *OBSERVERS])}.")
    if name in PLAIN and recipe.settings:
        raise InputError(f"The {name} observer has no settings. Leave out --set.")
    varied = name != "guessing"
    noise = 0.7 * (varied and name in PLAIN) if recipe.noise is None else recipe.noise
    bias_sd = 0.4 * varied if recipe.bias_sd is None else recipe.bias_sd
    ease = _plain(*PLAIN[name]) if name in PLAIN else _following(config, name, recipe)

    @cache
    def own_ease(stimulus: str, occluded: int) -> float:
        """Half of its variance is the same bare and under cloth."""
        parts = (seeded(config.seed, "ease", stimulus, part).normal() for part in (-1, occluded))
        return float(noise * sum(parts) / 2**0.5)

    def member(participant: str) -> Simulated:
        rng = seeded(config.seed, "observer", participant)
        bias, pace = rng.normal(recipe.bias or 0, bias_sd), rng.normal(0, 0.2)

        def answer(trial: Any, number: int) -> Row:
            row, rng = trial.columns, seeded(config.seed, "answer", participant, number)
            (odds, time_s), own = ease(row), own_ease(row["stimulus"], row["occluded"])
            right = rng.random() < expit(odds + own + bias)
            rt_s = time_s * np.exp(rng.normal(pace - 0.1 * own, 0.3))
            return {
                "chose_right": right == bool(row["match_right"]),
                "rt_s": rt_s,
                "shown_s": min(rt_s, _seconds(row)),
                "dropped_frames": 0,
                "paused_s": 0,
            }

        settings = {"model": name, "noise": noise, "bias": round(bias, 6)}
        return Simulated(settings | {"settings": sorted(recipe.settings or ())}, answer)

    return Population(name, member)


def _seconds(row: Row) -> float:
    return np.inf if row["duration_s"] == UNLIMITED else float(row["duration_s"])


def _plain(best: float, cloth: float, same: float, glimpse: float) -> Ease:
    def ease(row: Row) -> tuple[float, float]:
        cost = cloth * row["occluded"] + same * (row["distractor"] == "same")
        haste = glimpse * min(1 / _seconds(row), 3)
        return best - cost - haste, 1.3 * np.exp(0.25 * cost - 0.5 * haste)

    return ease


def _following(config: MatchingConfig, name: str, recipe: Recipe) -> Ease:
    """They answer as the model does after the iterations that fit into the viewing time."""
    (observer,) = resolve(name, recipe.settings or ())
    archive = Archive(Path(ARCHIVE), MatchingTask.materials(config).files[ARCHIVE])
    stimuli = sorted(item.name for item in design(config) if not item.practice)
    bench = Bench(archive, stimuli, config.stimulus.rotation_deg)
    answers = {int(level): bench.answers(observer, int(level)) for level in config.groups.occluded}

    def ease(row: Row) -> tuple[float, float]:
        if row["practice"]:
            return 1, 1
        own: Answers = answers[row["occluded"]]
        at, count = stimuli.index(row["stimulus"]), own.correct.shape[-1]
        reached = max(round(min(_seconds(row) / FULL_SEARCH_S, 1) * count), 1)
        chance = 1 - SUREST + (2 * SUREST - 1) * own.correct[at, :, reached - 1].mean()
        time_s = 0.6 + FULL_SEARCH_S * np.minimum(own.settled[at], reached).mean() / count
        return np.log(chance / (1 - chance)), time_s

    return ease
