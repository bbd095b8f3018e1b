"""A model's predictions at every setting that may be fitted to people."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import product

import numpy as np

from amodal.models import cache
from amodal.models.interface import Case, ModelFailure, originals
from amodal.models.jobs import batches, run_jobs
from amodal.models.registry import Model


@dataclass(frozen=True, eq=False)
class Sweep:
    """A setting that the analyst has fixed is not swept, so there may be none."""

    values: dict[str, list[float]]  # by setting; the rows are their combinations, the last fastest
    limits: dict[str, tuple[float, float]]  # whole numbers, if a setting takes only those
    offsets: np.ndarray  # [row, case], in degrees; NaN where the model failed


def sweep(cases: Sequence[Case], model: Model) -> Sweep:
    values = {name: list(own) for name, own in model.tried.items() if name not in model.settings}
    if not values:
        return Sweep({}, {}, np.empty((0, len(cases))))

    def job(batch: Sequence[Case]) -> np.ndarray:
        def compute() -> np.ndarray:
            return np.column_stack([_offsets(model, case, values) for case in batch])

        if not model.built_in:
            return compute()
        seen = [case.seen for case in batch]
        return cache.remember(compute, model.name, sorted(model.settings.items()), values, seen)

    original = originals(cases)
    column = {case: i for i, case in enumerate(dict.fromkeys(original.values()))}
    jobs = [partial(job, batch) for batch in batches(list(column))]
    offsets = np.hstack(run_jobs({model: jobs})[model])
    limits = {name: own for name, own in model.limits.items() if own and name in values}
    return Sweep(values, limits, offsets[:, [column[original[case]] for case in cases]])


def _offsets(model: Model, case: Case, values: dict[str, list[float]]) -> np.ndarray:
    visible, n_hidden, at = case.seen
    rows = list(product(*values.values()))
    offsets = np.full(len(rows), np.nan)
    if model.built_in:
        with suppress(ModelFailure):
            fixed = {k: [v] if k in model.tried else v for k, v in model.settings.items()}
            offsets[:] = model.code.offsets(visible, n_hidden, at, **values, **fixed)
        return offsets
    for i, row in enumerate(rows):
        with suppress(ModelFailure, ValueError):
            keywords = {**model.settings, **dict(zip(values, row, strict=True))}
            offsets[i] = model.complete(visible, n_hidden, keywords, at).offset
    return offsets
