"""A completion study as `amodal check` describes it."""

from collections import Counter, defaultdict

import pandas as pd

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.design import Item, design
from amodal.conditions.completion.plan import plan_trials, seats
from amodal.conditions.seeds import seeded
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.task import Outline

TELLING_RANGE_BELOW = 10  # stimuli; see docs/validation.md
RATING_S = 1.0


def outline(config: CompletionConfig) -> Outline:
    study, look, response = design(config), config.stimulus, config.response
    cells: dict[tuple, list[Item]] = defaultdict(list)
    for item, _ in sorted(study.showings, key=lambda each: each[1]):
        c = item.condition
        cells[c.label, c.gap_percent, *(item.levels[key] for key in study.factors)].append(item)
    table = pd.DataFrame(
        {
            "shape_class": label,
            "gap_percent": gap or "-",
            **{
                key: "-" if level is None else level
                for key, level in zip(study.factors, levels, strict=True)
            },
            "hidden_dots": own[0].stimulus.n_hidden if gap else "-",
            "trials": len(own) * response.showings,
            "shapes": len({item.shape for item in own}),
            "probe_range_deg": f"±{max(item.range_deg for item in own):.2f}",
        }
        for (label, gap, *levels), own in cells.items()
    )
    if response.method == "draw":
        del table["probe_range_deg"]
    px = config.px_per_deg / 60
    lines = [
        f"{look.dots} dots of {look.dot_arcmin:g} arcmin ({look.dot_arcmin * px:.2f} px); "
        f"the probe is {look.probe_arcmin:g} arcmin ({look.probe_arcmin * px:.2f} px)."
    ]
    if training := ", ".join(f"{len(own)} {label}" for label, own in study.training.items()):
        lines.append(f"Shapes kept back for training the models: {training}.")
    ranged = {
        (i.condition.label, i.condition.gap_percent, i.item)
        for i in study.items
        if not i.condition.range_deg
    }
    sizes = Counter((label, gap) for label, gap, _ in ranged if gap)
    if (
        response.method != "draw"
        and min(sizes.values(), default=TELLING_RANGE_BELOW) < TELLING_RANGE_BELOW
    ):
        lines.append(
            f"In a condition of under {TELLING_RANGE_BELOW} trials, the ends of the probe's "
            "range hint at how far out the contours pass, unless `range_deg` sets them."
        )
    groups, orders = seats(config)
    if groups * orders > 1:
        parts = [f"{groups} groups"] * (groups > 1) + [f"{orders} orders of blocks"] * (orders > 1)
        lines.append(
            f"Participants are spread evenly over {' and '.join(parts)}: plan for a multiple of "
            f"{groups * orders}."
        )
    practice = Counter(row["practice"] for row in plan_trials(config, seeded("any order")))
    trial_s = (
        method_of(config).TYPICAL_S
        + config.procedure.blank_s
        + RATING_S * bool(response.confidence)
    )
    return Outline(table, practice[0], practice[1], trial_s, lines)
