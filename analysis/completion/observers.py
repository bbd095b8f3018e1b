"""Simulated observers of the completion task: a model's answer, plus a bias and noise."""

import re
from dataclasses import replace

import numpy as np

from amodal.analysis.simulate import Population, Recipe, Simulated
from amodal.common.errors import InputError
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import design
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.models import resolve
from amodal.models.study import Case, predict

DEFAULTS = {"observer": "elastica", "noise": 0.15, "bias": 0.0, "bias_sd": 0.03}  # shape units
MEDIAN_RT_S, RT_LOG_SD = 5, 0.35  # so that the thesis's 600 trials take its hour


def population(config: CompletionConfig, recipe: Recipe) -> Population:
    asked = DEFAULTS | {key: value for key, value in vars(recipe).items() if value is not None}
    noise, mean_bias, bias_sd = (float(str(asked[key])) for key in ("noise", "bias", "bias_sd"))
    model, *others = resolve(str(asked["observer"]))
    if others:
        raise InputError("--observer takes one model. Run simulate once for each.")
    study = design(config)
    cases = [
        Case(i.name, i.condition.label, i.condition.percent, i.shape, i.stimulus)
        for i in study.items
    ]
    predictions = predict(cases, study.training, [replace(model, observer=True)])
    if (predictions.table["failure"] != "").any():
        raise InputError("\n".join([*predictions.notes, "Choose another --observer."]))
    offsets = dict(predictions.table[["stimulus", "prediction_deg"]].to_numpy())

    def member(participant: str) -> Simulated:
        bias = seeded(config.seed, "bias", participant).normal(mean_bias, bias_sd)

        def answer(trial: CompletionTrial, number: int) -> Row:
            rng = seeded(config.seed, "answer", participant, number)
            aim = offsets.get(trial.columns["stimulus"], 0.0)  # in practice, the chord
            aim += rng.normal(bias, noise) * trial.columns["shape_unit_deg"]
            rt_s = rng.lognormal(np.log(MEDIAN_RT_S), RT_LOG_SD)
            timing = {"rt_s": rt_s, "dropped_frames": 0, "paused_s": 0}
            return method_of(config).simulated(trial, aim, rng) | timing

        return Simulated({"model": model.name, "noise": noise, "bias": bias}, answer)

    return Population(re.sub(r"\W", "-", model.name)[:40], member)
