"""One participant's way through the completion study: the order of trials and the probe starts."""

from typing import Any

import numpy as np

from amodal.conditions.completion.design import Item, design
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.schema import DECIMALS


def plan_trials(config: CompletionKeys, rng: np.random.Generator) -> list[dict[str, Any]]:
    """The planned columns of every trial, in order. Practice is block 0."""
    study, procedure = design(config), config.procedure

    def shuffled(items: Any) -> list[Any]:
        return [items[i] for i in rng.permutation(len(items))]

    items: list[Item] = shuffled(study.items)
    if procedure.order == "blocked":
        conditions = shuffled(list(dict.fromkeys(item.condition for item in study.items)))
        blocks = [[item for item in items if item.condition is c] for c in conditions]
    else:
        size = procedure.break_every
        blocks = [items[start : start + size] for start in range(0, len(items), size)]
    return [
        {
            "block": number,
            "practice": int(number == 0),
            "shape_class": item.condition.label,
            "gap_percent": item.condition.percent,
            "stimulus": item.name,
            "shape": item.shape,
            "range_deg": item.range_deg,
            "start_deg": round(rng.uniform(-item.range_deg, item.range_deg), DECIMALS),
            "truth_deg": round(item.stimulus.truth, DECIMALS),
            "shape_unit_deg": round(item.stimulus.shape_unit, DECIMALS),
        }
        for number, block in enumerate([shuffled(study.practice), *blocks])
        for item in block
    ]
