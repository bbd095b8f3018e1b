"""Every model's prediction for every stimulus of a study: trained, in parallel and cached."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from amodal.common.errors import InputError
from amodal.models import cache
from amodal.models.interface import Case, Completion, Trained, Training, originals
from amodal.models.jobs import batches, run_jobs
from amodal.models.registry import THESIS, Model, resolve
from amodal.models.training import Shapes, class_shapes
from amodal.stimuli.geometry import Points

__all__ = ["Case", "Predictions", "predict"]

COLUMNS = (
    *("stimulus", "model", "prediction_deg", "error", "crossings", "fit_rms"),
    *("low_deg", "high_deg", "failure"),
)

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
    study = _Study(sorted(listed, key=lambda case: case.name), training)
    parts = run_jobs({model: study.jobs(model) for model in chosen}, workers)
    results = {model.name: study.joined(model, parts[model]) for model in chosen}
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
Part = tuple[Outcomes, dict[str, Any] | None]  # with the record of their training


@dataclass(eq=False)
class _Study:
    cases: Sequence[Case]
    training: Mapping[str, Shapes]
    shapes: dict[tuple[str, int], Any] = field(default_factory=dict)
    lock: Lock = field(default_factory=Lock)

    @cached_property
    def conditions(self) -> dict[Condition, list[Case]]:
        groups = defaultdict(list)
        for case in self.cases:
            groups[_condition(case)].append(case)
        return dict(sorted(groups.items()))

    @cached_property
    def original(self) -> dict[Case, Case]:
        return originals(self.cases)

    @cached_property
    def original_in_condition(self) -> dict[Case, Case]:
        """A trained model's answer also depends on the class, and on which shape is left out."""
        groups = (originals(cases, by_shape=True) for cases in self.conditions.values())
        return {case: first for group in groups for case, first in group.items()}

    @cached_property
    def fingerprint(self) -> str:
        """All that a trained model's answer can depend on."""
        scored = [(c.name, c.shape, _condition(c), c.stimulus.points) for c in self.cases]
        poses = [(c.stimulus.line.share, c.rotation_deg, c.mirrored) for c in self.cases]
        own = [(name, sorted(shapes.items())) for name, shapes in sorted(self.training.items())]
        return cache.key_of(scored, poses, own)

    def jobs(self, model: Model) -> list[Callable[[], Part]]:
        if model.trained:
            return [partial(self._trained, model, condition) for condition in self.conditions]
        distinct = list(dict.fromkeys(self.original.values()))
        return [partial(_untrained, model, batch) for batch in batches(distinct)]

    def joined(self, model: Model, parts: Sequence[Part]) -> tuple[Outcomes, list[Any]]:
        """One model's outcomes, and its record of training in each condition."""
        original = self.original_in_condition if model.trained else self.original
        found = {name: outcome for some, _ in parts for name, outcome in some.items()}
        outcomes = {case.name: found[original[case].name] for case in self.cases}
        return outcomes, [record for _, record in parts if record]

    def _trained(self, model: Model, condition: Condition) -> Part:
        def compute() -> Part:
            training, notes = self._training(condition)
            fit = _train(model, training)
            record = None if isinstance(fit, str) else _record(model, condition, fit, notes)
            distinct = (c for c in training.cases if self.original_in_condition[c] is c)
            return {case.name: _complete(model, case, fit) for case in distinct}, record

        return _remembered(model, compute, self.fingerprint, condition)

    def _training(self, condition: Condition) -> tuple[Training, list[str]]:
        shape_class, _, dots, n_hidden = condition
        with self.lock:
            if (shape_class, dots) not in self.shapes:
                own = self.training.get(shape_class, {})
                self.shapes[shape_class, dots] = class_shapes(shape_class, dots, own, self.cases)
        shapes, shown, groups, notes = self.shapes[shape_class, dots]
        scored = {name: case.stimulus.points for name, case in shown.items()}
        upright = {name: case.upright for name, case in shown.items()}
        cases = self.conditions[condition]
        return Training(dots, n_hidden, shapes, scored, groups, cases, upright), notes


def _untrained(model: Model, cases: Sequence[Case]) -> Part:
    def compute() -> Part:
        return {case.name: _complete(model, case, None) for case in cases}, None

    return _remembered(model, compute, [(case.name, case.seen) for case in cases])


class _Failed(Exception):
    """Carries a part with a failure past the cache: a lack of memory, say, may be passing."""


def _remembered(model: Model, compute: Callable[[], Part], *inputs: Any) -> Part:
    def faultless() -> Part:
        _ = model.code  # a model that cannot be loaded is no failure on one stimulus
        part = compute()
        if any(isinstance(outcome, str) for outcome in part[0].values()):
            raise _Failed(part)
        return part

    if not model.built_in:
        return compute()
    try:
        return cache.remember(faultless, model.name, sorted(model.settings.items()), *inputs)
    except _Failed as failed:
        return failed.args[0]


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
        stimulus = case.stimulus
        return model.complete(stimulus.visible, stimulus.n_hidden, keywords, stimulus.line.share)
    except Exception as error:
        return _reason(error)


def _reason(error: Exception) -> str:
    return f"{type(error).__name__}: {error}"


def _record(model: Model, condition: Condition, fit: Trained, notes: list[str]) -> dict[str, Any]:
    shape_class, gap_percent = condition[:2]
    labels = {"model": model.name, "shape_class": shape_class, "gap_percent": gap_percent}
    own = [f"{model.name}, {shape_class}, {gap_percent:g}% gap: {note}" for note in fit.notes]
    return {"rows": [{**labels, **row} for row in fit.rows], "notes": notes + own}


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
