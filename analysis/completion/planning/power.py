"""`amodal power` for the completion task."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd

from amodal.analysis.completion.effects import Effect
from amodal.analysis.completion.individuals import LINEAR
from amodal.analysis.completion.levels import CONDITION, LEVELS
from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.completion.observers import DEFAULTS, observer_model
from amodal.analysis.completion.planning.apart import Apart
from amodal.analysis.completion.planning.differences import Differences
from amodal.analysis.completion.planning.noise import Noise
from amodal.analysis.completion.planning.sizing import Planned, own_trials, resized
from amodal.analysis.completion.settings import FEWEST_SHAPES
from amodal.analysis.planning.asked import (
    COLUMNS,
    Asked,
    Outcome,
    Size,
    confusion_of,
    session_hours,
    share,
)
from amodal.analysis.planning.page import chosen
from amodal.analysis.report.words import listed
from amodal.analysis.running import Runner
from amodal.common.errors import InputError
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.plan import seats
from amodal.conditions.completion.sense import MAX_DOTS
from amodal.conditions.schema import MAX_TRIALS
from amodal.models.cache import key_of
from amodal.models.registry import REFERENCE, THESIS, Model, resolve

RUNS, MODEL_RUNS = 1000, 200  # of each design
PART, MODEL_PART = 250, 25  # runs in one job
POOL = 400  # shapes a condition, whose errors a simulated study draws from


def plan(config: CompletionConfig, asked: Asked, runner: Runner) -> Outcome:
    study = _Study(config, asked, runner)
    stated = asked.recipe.bias is not None or bool(asked.recipe.effects)
    rival = asked.against and study.rival
    if study.inducers:
        asked.refuse(("bias", "against", "stimulus_sd"), "Inducers have no truth and are no sample")
        if not stated:
            raise InputError(
                "With inducers, state a difference to find, like --effect curvature=0.2:0.05."
            )
    hours = {trials: session_hours(own) for trials, own in study.configs.items()}
    rows = list(study.differences()) if stated else []
    sizes = study.sizes
    if stated and not asked.against:
        sizes = [] if study.inducers else [chosen(pd.DataFrame(rows, columns=COLUMNS), hours)]
    confusion = []
    designs = study.designs(sizes)
    for size, runs in study.verdicts(designs).items():
        named = {true: [run[true][0] for run in runs] for true in runs[0]}
        confusion += confusion_of(size, named)
        if asked.against:
            true = study.observer.name
            hits = [rival in run[true][1] or run[true][0] == true for run in runs]
            rows.append((*size, f"{true} against {rival}", *share(hits)))
        elif not stated:
            rows += [
                (*size, f"naming {true}", *share(np.equal(own, true)))
                for true, own in named.items()
            ]
    return Outcome(
        pd.DataFrame(rows, columns=COLUMNS),
        pd.DataFrame(confusion, columns=["participants", "trials", "true", "named", "share"]),
        hours,
        "showings of each stimulus" if study.inducers else "shapes a condition",
        list(study.assumed(stated)),
        list(study.tested(stated)),
        [
            f"With {trials} shapes a condition, the report cannot compare models. That takes about "
            f"{FEWEST_SHAPES + 10} shapes in all: raise --trials."
            for trials in dict.fromkeys(size[1] for size, own in designs.items() if not own.enough)
        ],
    )


@dataclass(frozen=True, eq=False)
class _Study:
    config: CompletionConfig
    asked: Asked
    runner: Runner

    @property
    def inducers(self) -> bool:
        return all(c.inducers for c in self.config.conditions)

    @cached_property
    def configs(self) -> dict[int, CompletionConfig]:
        if not self.asked.trials:
            return {own_trials(self.config): self.config}
        return {trials: resized(self.config, trials) for trials in self.asked.trials}

    @cached_property
    def sizes(self) -> list[Size]:
        if min(self.asked.participants) < 2 * (groups := seats(self.config)[0]):
            raise InputError(
                f"--participants: this study's {groups} groups need at least {2 * groups}."
            )
        return list(product(self.asked.participants, self.configs))

    @cached_property
    def noise(self) -> Noise:
        return Noise.of(self.asked)

    @cached_property
    def observer(self) -> Model:
        name = self.asked.recipe.observer or str(DEFAULTS["observer"])
        return next(model for model in self.observers if model.name == observer_model(name).name)

    @cached_property
    def rival(self) -> str:
        rival = resolve(str(self.asked.against))[0].name
        if rival == self.observer.name:
            raise InputError(
                f"--against {rival}: that is the observers' own model. Name it with "
                "--observer, and another here."
            )
        return rival

    @cached_property
    def models(self) -> list[Model]:
        """Those of the analysis, as it would run them."""
        named = (
            [self.asked.recipe.observer or str(DEFAULTS["observer"])]
            if self._names_observer
            else []
        )
        found = [
            *resolve(self.asked.models or THESIS),
            *(resolve(name)[0] for name in (*named, *filter(None, [self.asked.against]))),
        ]
        return list({model.name: model for model in found}.values())

    @property
    def _names_observer(self) -> bool:
        recipe = self.asked.recipe
        return bool(
            recipe.observer or self.asked.against or recipe.effects or recipe.bias is not None
        )

    @cached_property
    def observers(self) -> list[Model]:
        """The same, with the settings that the observers have."""
        return [
            replace(model, observer=True)
            for model in resolve(self.models, self.asked.recipe.settings or ())
        ]

    def _shown(self, planned: Planned) -> pd.DataFrame:
        noise = self.noise.on(planned.shown, self.config.response)
        return planned.shown.assign(trial=noise["trial"], stimulus_sd=noise["stimulus"])

    @cached_property
    def effects(self) -> list[Effect]:
        rows = Planned.of(self.config, []).rows
        return [Effect.parse(text, rows) for text in self.asked.recipe.effects or ()]

    @cached_property
    def pool(self) -> pd.DataFrame:
        if self.inducers or self.noise.by_condition["stimulus"].notna().all():
            return pd.DataFrame()
        config = self.config
        most = min(MAX_TRIALS, MAX_DOTS // config.stimulus.dots) // sum(
            len(c.crossed) for c in config.conditions
        )
        more = {
            "trials": max(min(POOL, most), 1),
            "repeats": 1,
            "range_deg": None,
            "start_deg": None,
        }
        changes = {
            "conditions": tuple(
                c.model_copy(update=more) if c.drawn else c for c in config.conditions
            ),
            "procedure": config.procedure.model_copy(
                update={"reuse_shapes": True, "practice_trials": 0}
            ),
            "response": type(config.response)(),
        }
        try:
            larger = Planned.of(config.model_copy(update=changes), [self.observer])
            _ = larger.rows
        except InputError:  # a small set has too few gaps
            larger = Planned.of(self.configs[max(self.configs)], [self.observer])
        return replace(larger, trained_as=config).fitted.table.filter(
            ["stimulus", "item", *CONDITION, LEVELS, "error"]
        )

    def differences(self) -> Iterator[tuple]:
        bias, designs = self.asked.recipe.bias, {}
        for trials, config in self.configs.items():
            planned = Planned.of(config, [])
            mean = [
                (bias or 0) + sum(effect.on(row) for effect in self.effects) for row in planned.rows
            ]
            shown, sds = (
                self._shown(planned).assign(mean=mean),
                (self.noise.bias_sd, self.noise.effect_sd),
            )
            for count in (count for count, own in self.sizes if own == trials):
                designs[count, trials] = Differences(
                    shown, self.pool, count, *sds, self.effects, bias is not None, self.inducers
                )
        if not all(own.tests for own in designs.values()):
            raise InputError(
                "The report would have no test of that effect in this design. Raise "
                "--trials to at least 2, or cross its levels in one condition."
            )
        found = self._run(
            "Simulating the tests", designs, Differences.p_values, self.asked.runs or RUNS, PART
        )
        for size in self.sizes:
            for name, own in zip(designs[size].tests, np.transpose(found[size]), strict=True):
                yield *size, name, *share(own < self.asked.alpha)

    def designs(self, sizes: list[Size]) -> dict[Size, Apart]:
        designs, response = {}, self.config.response
        starts = response.method in ("adjust", "tangent") and any(
            c.start_deg is None for c in self.config.conditions
        )
        for trials in dict.fromkeys(trials for _, trials in sizes):
            planned, seen = (
                Planned.of(self.configs[trials], own) for own in (self.models, self.observers)
            )
            table = seen.fitted.table.pivot(
                index="stimulus", columns="model", values="prediction_deg"
            )
            aims = (
                table.loc[planned.planned["stimulus"]]
                .astype(float)
                .fillna(0)
                .div(planned.planned["shape_unit_deg"].to_numpy(), axis=0)
            )
            own = {
                model.name: aims[model.name].to_numpy()
                for model in self.models
                if model.name != REFERENCE
            }
            for count in (count for count, each in sizes if each == trials):
                designs[count, trials] = Apart(
                    self._shown(planned), planned.candidates, own, count, self.noise.bias_sd, starts
                )
        return {size: designs[size] for size in sizes}

    def verdicts(self, designs: dict[Size, Apart]) -> dict[Size, list[Any]]:
        return self._run(
            "Telling the models apart", designs, Apart.verdicts, self._model_runs, MODEL_PART
        )

    @property
    def _model_runs(self) -> int:
        """Beside a stated bias or difference they are an aside, and slow."""
        recipe, runs = self.asked.recipe, self.asked.runs or MODEL_RUNS
        aside = (recipe.effects or recipe.bias is not None) and not self.asked.against
        return min(runs, MODEL_RUNS) if aside else runs

    def _run(
        self, description: str, designs: dict[Size, Any], job: Callable, runs: int, part: int
    ) -> dict[Size, list[Any]]:
        parts = [range(start, min(start + part, runs)) for start in range(0, runs, part)]
        keys = {size: key_of(_plain(own), self.config.seed) for size, own in designs.items()}
        todo = list(product(parts, designs))
        done = self.runner.run(
            description,
            [
                (
                    (keys[size], own.start, own.stop),
                    partial(job, designs[size], self.config.seed, own),
                )
                for own, size in todo
            ],
        )
        found: dict[Size, list[Any]] = {size: [] for size in designs}
        for (_, size), own in zip(todo, done, strict=True):
            found[size] += own
        return found

    def assumed(self, stated: bool) -> Iterator[str]:
        if (bias := self.asked.recipe.bias) is not None:
            yield f"Simulated observers had a mean error of {bias:g} shape units."
        if self.effects:
            shifts = (
                f"by {effect.size:g} shape units where {effect.key} was {effect.level}"
                for effect in self.effects
            )
            yield f"Simulated observers' errors were shifted outward {listed(shifts)}."
        if not stated or self.asked.against:
            names = (
                [self.observer.name]
                if self.asked.against
                else [m.name for m in self.models if m.name != REFERENCE]
            )
            given = f", with {listed(own)}" if (own := self.asked.recipe.settings) else ""
            yield (
                "To compare the models, simulated observers followed "
                f"{listed(names, last='or')}{given}."
            )
        yield self.noise.sentence(
            stated, self.observer.name if stated and not self.inducers else ""
        )

    def tested(self, stated: bool) -> Iterator[str]:
        if stated:
            how = (
                "on participants' means"
                if self.inducers
                else "in a mixed model with participants and shapes random"
            )
            yield (
                f"Each design was simulated {self.asked.runs or RUNS:,} times, and each effect "
                f"tested {how}, two-sided at α = {self.asked.alpha:g} without adjustment."
            )
        if not stated or self.asked.against:
            names = [model.name for model in self.models]
            yield (
                f"In each of {self._model_runs:,} simulated studies of a design, {listed(names)} "
                "were fitted and tried on held-out shapes. A model was named if it explained more "
                f"than its rivals at α = {ALPHA:g}, Bonferroni-adjusted."
                + (
                    " Linear was named if none explained anything and the settings lay near "
                    "the chord."
                )
                * (LINEAR in names)
            )


def _plain(thing: Any) -> Any:
    """As lists and arrays, which hash the same in every process."""
    if isinstance(thing, pd.DataFrame):
        return thing.to_csv()
    if hasattr(thing, "__dataclass_fields__"):
        return [_plain(getattr(thing, name)) for name in thing.__dataclass_fields__]
    if isinstance(thing, dict):
        return [(key, _plain(value)) for key, value in thing.items()]
    return [*map(_plain, thing)] if isinstance(thing, list | tuple) else thing
