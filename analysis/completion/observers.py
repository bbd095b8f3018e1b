"""Simulated observers of the completion task: a model's answer, plus a bias and noise."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import erf

from amodal.analysis.completion.effects import Effect
from amodal.analysis.completion.predictions import LOCAL, cases_of, for_inducers
from amodal.analysis.simulate import Population, Recipe, Simulated
from amodal.common.errors import InputError
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import design
from amodal.conditions.completion.plan import describe
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.responses.method import Percept
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.models import resolve
from amodal.models.registry import Model
from amodal.models.study import predict
from amodal.stimuli.geometry import Points

DEFAULTS = {"observer": "elastica", "noise": 0.15, "bias": 0.0, "bias_sd": 0.03}  # shape units
TANGENT = {"tangent_noise": 8.0, "tangent_bias": 0.0}  # degrees
MEDIAN_RT_S, RT_LOG_SD = 5, 0.35  # of `adjust`, so that the thesis's 600 trials take its hour


def observer_model(name: str, settings: Sequence[str] = ()) -> Model:
    model, *others = resolve(name, settings)
    if others:
        raise InputError("--observer takes one model. Run simulate once for each.")
    return replace(model, observer=True)


@dataclass(frozen=True, eq=False)
class Seen:
    """Where a model puts the contour of each of a study's stimuli."""

    config: CompletionConfig
    model: Model

    @cached_property
    def rows(self) -> list[Row]:
        study = design(self.config)
        return [describe(item, study) for item in study.items]

    @cached_property
    def curves(self) -> dict[str, Points]:
        study, curves = design(self.config), dict[str, Points]()
        stimuli = {item.name: item.stimulus for item in study.items}
        for inducers in (False, True):
            if not (rows := [row for row in self.rows if (row["truth_deg"] is None) == inducers]):
                continue
            model: Model | None = self.model
            if inducers:
                model = next(
                    (m for m in for_inducers([self.model]) if m.name == self.model.name), None
                )
            if model is None:
                raise InputError(
                    f"{self.model.name} needs a closed contour, and this study has inducers. "
                    f"Choose --observer from {', '.join(LOCAL)}, or a model of your own."
                )
            found = predict(cases_of(rows, stimuli), study.training, [model])
            if (found.table["failure"] != "").any():
                raise InputError("\n".join([*found.notes, "Choose another --observer."]))
            curves |= {name: curve for (name, _), curve in found.curves.items()}
        return curves

    @cached_property
    def percepts(self) -> dict[str, Percept]:
        """Without noise. In practice it is the chord."""
        study, found = design(self.config), {}
        turned = self.config.response.method == "tangent"
        for item in study.items + study.practice:
            line, curve = item.stimulus.line, self.curves.get(item.name)
            if curve is None:
                found[item.name] = Percept(0, 0, item.stimulus.visible[[-1, 0]])
            else:
                found[item.name] = Percept(
                    line.crossing(curve), line.tangent_deg(curve) if turned else 0, curve
                )
        return found


def population(config: CompletionConfig, recipe: Recipe) -> Population:
    given = {key: value for key, value in vars(recipe).items() if value is not None}
    asked: dict[str, Any] = DEFAULTS | TANGENT | given
    method, response = method_of(config), config.response
    if response.method != "tangent" and (unused := TANGENT.keys() & given):
        flag = min(unused).replace("_", "-")
        raise InputError(
            f"--{flag} is for `method: tangent`, and this study has {response.method}."
        )
    seen = Seen(config, observer_model(asked["observer"], recipe.settings or ()))
    effects = [Effect.parse(text, seen.rows) for text in recipe.effects or ()]
    percepts, noise = seen.percepts, float(asked["noise"])
    further = {key: list(given[key]) for key in ("settings", "effects") if given.get(key)}
    further |= {key: asked[key] for key in TANGENT if response.method == "tangent"}

    def member(participant: str) -> Simulated:
        bias = seeded(config.seed, "bias", participant).normal(asked["bias"], asked["bias_sd"])

        def answer(trial: CompletionTrial, number: int) -> Row:
            rng, row = seeded(config.seed, "answer", participant, number), trial.columns
            percept, own = percepts[row["stimulus"]], rng.normal(bias, noise)
            shift = own + sum(effect.on(row) for effect in effects)
            percept = replace(
                percept, offset_deg=percept.offset_deg + shift * row["shape_unit_deg"]
            )
            rt_s = rng.lognormal(np.log(MEDIAN_RT_S * method.TYPICAL_S / 5.5), RT_LOG_SD)
            if response.method == "tangent":
                turn_deg = rng.normal(asked["tangent_bias"], asked["tangent_noise"])
                percept = replace(percept, tangent_deg=percept.tangent_deg + turn_deg)
            found = method.simulated(trial, percept, rng) | _timing(trial, rt_s)
            if response.confidence:
                doubt = erf(abs(own - bias + rng.normal(0, noise)) / (2 * noise + 1e-12))
                found["confidence"] = max(int(np.ceil((1 - doubt) * response.confidence)), 1)
            return found

        return Simulated({"model": seen.model.name, "noise": noise, "bias": bias} | further, answer)

    return Population(re.sub(r"\W", "-", seen.model.name)[:40], member)


def _timing(trial: CompletionTrial, rt_s: float) -> Row:
    response = trial.config.response
    if response.method == "choice":
        rt_s += (trial.duration_s or response.flash_after_s + response.flash_s) - response.flash_s
    else:
        rt_s += trial.duration_s or 0
    shown = {"shown_s": trial.duration_s or rt_s, "flashed_s": response.flash_s}
    return shown | {"rt_s": rt_s, "confidence_rt_s": 1, "dropped_frames": 0, "paused_s": 0}
