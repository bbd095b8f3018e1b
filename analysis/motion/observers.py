"""Simulated observers of the motion task: a Kalman filter with noise levels of its own."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri

from amodal.analysis.simulate import Population, Recipe, Simulated
from amodal.common.errors import InputError
from amodal.conditions.motion.config import MotionConfig
from amodal.conditions.seeds import seeded
from amodal.experiment.motion.judgements import Smoothness, judgement_of
from amodal.experiment.motion.task import MotionTrial
from amodal.experiment.task import Row
from amodal.models.motion.kalman import STATES, Extrapolator, bend_discriminability

# Each noise level is log-uniform between participants, as a share of the target's speed.
MEASUREMENT_SPAN = (0.06, 0.3)
PROCESS_SPAN = (0.002, 0.02)
GUESSES = 0.02  # the share of trials answered at random


def population(config: MotionConfig, recipe: Recipe) -> Population:
    name = (recipe.observer or "mixed").strip().lower()
    if name not in (*STATES, "mixed"):
        raise InputError(
            f"--observer {recipe.observer}: the motion task has linear, quadratic, "
            "and mixed, which takes them in turn."
        )
    if recipe.noise is not None and recipe.noise < 0.001:
        raise InputError("--noise is the SD of a velocity measurement in °/s. Use 0.001 or more.")

    def member(participant: str) -> Simulated:
        kind = list(STATES)[int(participant[-1]) % 2] if name == "mixed" else name
        rng = seeded(config.seed, "motion observer", participant)
        measurement, process = (
            config.stimulus.speed_deg_s * float(np.exp(rng.uniform(*np.log(span))))
            for span in (MEASUREMENT_SPAN, PROCESS_SPAN)
        )
        bias = rng.normal(recipe.bias or 0, recipe.bias_sd or 0)
        return observer(config, participant, kind, recipe.noise or measurement, process, bias)

    return Population(name, member)


def observer(
    config: MotionConfig,
    participant: str,
    kind: str,
    measurement_sd: float,
    process_sd: float,
    bias_deg: float = 0.0,
) -> Simulated:
    """Its settings hold `planted`: each staircase's true threshold, in degrees or in ms."""
    judgement = judgement_of(config)
    filters = [
        Extrapolator(kind, config.arc(c), measurement_sd, process_sd) for c in config.conditions
    ]

    def certainty(standard_ms: float, test_ms: float) -> float:
        """The chance of a right answer, as a z score: d′/√2, since there are two intervals."""
        bends = config.bend(standard_ms), config.bend(test_ms)
        return bend_discriminability(*bends, measurement_sd) / np.sqrt(2)

    def threshold_ms(standard_ms: float, share: float) -> float | None:
        def excess(test_ms: float) -> float:
            return certainty(standard_ms, test_ms) - ndtri((share - GUESSES / 2) / (1 - GUESSES))

        if excess(config.smoothest_ms) < 0:
            return None
        return round(brentq(excess, standard_ms, config.smoothest_ms) - standard_ms, 4)

    def answer(trial: MotionTrial, number: int) -> Row:
        rng = seeded(config.seed, config.name, "answer", participant, number)
        columns, level = trial.columns, trial.level
        if rng.random() < GUESSES:
            choice = rng.random() < 0.5
        elif isinstance(judgement, Smoothness):
            z = certainty(columns["standard_ms"], judgement.test_ms(columns, level))
            choice = (rng.random() < ndtr(z)) == columns["test_first"]
        else:
            choice = filters[columns["staircase"] - 1].trials(1, rng)[0] + bias_deg > level
        return {
            judgement.LEVEL: level,
            judgement.ANSWER: choice,
            "rt_s": rng.lognormal(np.log(0.6), 0.3),
            "early_presses": 0,
            "tone": 1,
            "dropped_frames": 0,
        }

    planted = [
        threshold_ms(c.standard_ms, judgement.rule(c).target)
        if c.standard_ms
        else round(float(np.median(own.trials(10_000, seeded(participant)))) + bias_deg, 3)
        for c, own in zip(config.conditions, filters, strict=True)
    ]
    noise = {"measurement_sd": round(measurement_sd, 6), "process_sd": round(process_sd, 6)}
    return Simulated({"model": kind, **noise, "bias": bias_deg, "planted": planted}, answer)
