"""Every model's prediction for every stimulus of a study: trained, in parallel and cached."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from amodal.common.console import progress
from amodal.common.errors import InputError
from amodal.models import cache
from amodal.models.interface import Case, Completion, Trained, Training
from amodal.models.registry import THESIS, Model, resolve
from amodal.models.training import Shapes, class_shapes
from amodal.stimuli.geometry import Points

__all__ = ["Case", "Predictions", "predict"]

COLUMNS = (
    *("stimulus", "model", "prediction_deg", "error", "crossings", "fit_rms"),
    *("low_deg", "high_deg", "failure"),
)
_BATCH = 20  # stimuli per task and per write to the cache

Condition = tuple[str, float, int, int]  # shape class, gap in percent, dots, hidden dots


@dataclass(frozen=True, eq=False)
class Predictions:
    """A row of `table` per stimulus and model. A failed one has NaN, a reason and no curve."""

    table: pd.DataFrame  # COLUMNS, then the models' details; `failure` is "" on success
    curves: dict[tuple[str, str], Points]  # by stimulus and model, in degrees
    training: pd.DataFrame  # model, shape_class, gap_percent, then what training reported
    notes: list[str]  # sentences for the analyst: failures, settings, caveats of training

    @property
    def lambda_curves(self) -> pd.DataFrame:
        """Elastica's mean absolute training error at each λ. Empty if λ was not trained."""
        rows = self.training[self.training["model"] == "elastica"]
        columns = ["shape_class", "gap_percent", "lam", "mae", "chosen", "at_end", "shapes", "gaps"]
        return rows.reindex(columns=columns).astype({"chosen": bool, "at_end": bool})


def predict(
    cases: Iterable[Case],
    training: Mapping[str, Shapes],
    models: str | Iterable[str | Model] = THESIS,
    workers: int | None = None,
) -> Predictions:
    """Run the models on the cases. `training` has each class's training shapes by name."""
    listed, chosen = list(cases), resolve(models)
    if len({case.name for case in listed}) < len(listed):
        raise InputError("Two stimuli have the same name. Give each its own.")
    study = _Study(sorted(listed, key=lambda case: case.name), training, workers)
    results = {model.name: study.run(model) for model in chosen}
    rows, curves = [], {}
    for case in listed:
        for name, (outcomes, _) in results.items():
            outcome = outcomes[case.name]
            rows.append({"stimulus": case.name, "model": name} | _row(case, outcome))
            if isinstance(outcome, Completion):
                curves[case.name, name] = outcome.curve
    records = [record for _, some in results.values() for record in some]
    notes = [note for model in chosen for note in _notes(model, results[model.name][0])]
    notes += dict.fromkeys(note for record in records for note in record["notes"])
    trained = [row for record in records for row in record["rows"]]
    return Predictions(
        _frame(rows, COLUMNS),
        curves,
        _frame(trained, ("model", "shape_class", "gap_percent")),
        notes,
    )


Outcomes = dict[str, Completion | str]  # by stimulus; text says why the model failed


@dataclass(eq=False)
class _Study:
    cases: Sequence[Case]
    training: Mapping[str, Shapes]
    workers: int | None
    shapes: dict[tuple[str, int], Any] = field(default_factory=dict)

    @cached_property
    def conditions(self) -> dict[Condition, list[Case]]:
        groups = defaultdict(list)
        for case in self.cases:
            groups[_condition(case)].append(case)
        return dict(sorted(groups.items()))

    @cached_property
    def fingerprint(self) -> str:
        """All that a trained model's answer can depend on."""
        scored = [(c.name, c.shape, _condition(c), c.stimulus.points) for c in self.cases]
        own = [(name, sorted(shapes.items())) for name, shapes in sorted(self.training.items())]
        return cache.key_of(scored, own)

    @cached_property
    def seen(self) -> dict[str, str]:
        """All that an untrained model's answer can depend on."""
        return {c.name: cache.key_of(c.stimulus.visible, c.stimulus.n_hidden) for c in self.cases}

    def run(self, model: Model) -> tuple[Outcomes, list[Any]]:
        """One model's outcomes, and its record of training in each condition."""
        keys: dict[Any, str] = {}
        if model.built_in:
            label = cache.key_of(model.name, sorted(model.settings.items()))
            keys = {name: label + seen for name, seen in self.seen.items()}
            if model.trained:
                parts: list[Any] = [*keys, *self.conditions]
                keys = {part: cache.key_of(label, self.fingerprint, part) for part in parts}
        cached = cache.fetch(list(keys.values()))
        found = {part: cached[key] for part, key in keys.items() if key in cached}
        outcomes: Outcomes = {c.name: _revive(found[c.name]) for c in self.cases if c.name in found}
        records = {key: found[key] for key in self.conditions if key in found}

        fits: dict[Condition, Trained | str] = {}
        if model.trained:
            due = [
                key
                for key, cases in self.conditions.items()
                if key not in records or any(case.name not in outcomes for case in cases)
            ]
            tasks = [self._training(key) for key in due]
            done = self._map(model, "training", lambda task: _train(model, task[0]), tasks)
            for fit, key, (_, notes) in zip(done, due, tasks, strict=True):
                fits[key] = fit
                if isinstance(fit, Trained):
                    records[key] = _record(model, key, fit, notes)
                    cache.store({keys[key]: records[key]} if keys else {})

        def work(batch: Sequence[Case]) -> Outcomes:
            return {case.name: _complete(model, case, fits.get(_condition(case))) for case in batch}

        todo = [case for case in self.cases if case.name not in outcomes]
        batches = [todo[i : i + _BATCH] for i in range(0, len(todo), _BATCH)]
        for fresh in self._map(model, "completing", work, batches):
            outcomes |= fresh
            if keys:  # a failure may be passing, such as a lack of memory, so it is not kept
                cache.store({keys[n]: vars(c) for n, c in fresh.items() if not isinstance(c, str)})
        return outcomes, [records[key] for key in self.conditions if key in records]

    def _training(self, condition: Condition) -> tuple[Training, list[str]]:
        shape_class, _, dots, n_hidden = condition
        if (shape_class, dots) not in self.shapes:
            own = self.training.get(shape_class, {})
            self.shapes[shape_class, dots] = class_shapes(shape_class, dots, own, self.cases)
        shapes, scored, groups, notes = self.shapes[shape_class, dots]
        return Training(dots, n_hidden, shapes, scored, groups, self.conditions[condition]), notes

    def _map(
        self, model: Model, doing: str, function: Callable[[Any], Any], tasks: Sequence[Any]
    ) -> Iterator[Any]:
        """Threads suffice, because the compiled code releases the interpreter's lock."""
        if not tasks:
            return
        from joblib import cpu_count
        from threadpoolctl import threadpool_limits

        label = f"{model.name}: {doing}"
        if not model.built_in:
            yield from progress(map(function, tasks), label, len(tasks))
            return
        _ = model.code  # compiles now, once, if it must
        pool = ThreadPoolExecutor(self.workers or cpu_count())
        with threadpool_limits(1):
            try:
                yield from progress(pool.map(function, tasks), label, len(tasks))
            finally:
                pool.shutdown(cancel_futures=True)


def _condition(case: Case) -> Condition:
    return case.shape_class, case.gap_percent, len(case.stimulus.points), case.stimulus.n_hidden


def _train(model: Model, training: Training) -> Trained | str:
    try:
        return model.code.train(training, **model.settings)
    except Exception as error:
        return f"training failed: {_reason(error)}"


def _complete(model: Model, case: Case, fit: Trained | str | None) -> Completion | str:
    if isinstance(fit, str):
        return fit
    try:
        keywords = {**model.settings, **(fit.keywords(case) if fit else {})}
        return model.complete(case.stimulus.visible, case.stimulus.n_hidden, keywords)
    except Exception as error:
        return _reason(error)


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _record(model: Model, condition: Condition, fit: Trained, notes: list[str]) -> dict[str, Any]:
    shape_class, gap_percent = condition[:2]
    labels = {"model": model.name, "shape_class": shape_class, "gap_percent": gap_percent}
    own = [f"{model.name}, {shape_class}, {gap_percent:g}% gap: {note}" for note in fit.notes]
    return {"rows": [{**labels, **row} for row in fit.rows], "notes": notes + own}


def _revive(fields: dict[str, Any]) -> Completion:
    fields["interval"] = fields["interval"] and tuple(fields["interval"])
    return Completion(**fields)


def _row(case: Case, outcome: Completion | str) -> dict[str, Any]:
    if isinstance(outcome, str):
        return {"failure": outcome}
    low, high = outcome.interval or (np.nan, np.nan)
    details = {key: value for key, value in outcome.details.items() if key not in COLUMNS}
    return details | {
        "prediction_deg": outcome.offset,
        "error": (outcome.offset - case.stimulus.truth) / case.stimulus.shape_unit,
        "crossings": outcome.crossings,
        "fit_rms": np.nan if outcome.fit_rms is None else outcome.fit_rms,
        "low_deg": low,
        "high_deg": high,
        "failure": "",
    }


def _notes(model: Model, outcomes: Outcomes) -> Iterator[str]:
    for key, value in model.settings.items():
        if model.limits.get(key):
            yield f"{model.name}: {key} was set to {value:g}."
    failed = defaultdict(list)
    for name, outcome in sorted(outcomes.items()):
        if isinstance(outcome, str):
            failed[outcome].append(name)
    for reason, names in failed.items():
        share = f"{len(names)} of {len(outcomes)} stimuli"
        yield f"{model.name} failed on {share} ({reason}): {', '.join(names)}."


def _frame(rows: list[dict[str, Any]], first: Sequence[str]) -> pd.DataFrame:
    frame = pd.DataFrame(rows)
    return frame.reindex(columns=[*first, *(name for name in frame if name not in first)])
