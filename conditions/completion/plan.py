"""One participant's way through the completion study: the order of trials and the probe starts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from math import lcm
from typing import Any

import numpy as np

from amodal.conditions.completion.condition import GEOMETRY, USUAL, Levels
from amodal.conditions.completion.design import Design, Item, design
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.schema import DECIMALS

Row = dict[str, Any]
Showing = tuple[Item, int | None]  # with the place of its condition, unless it is practice
_MIXED = ("probe_at", *GEOMETRY)  # a block of one of their levels would repeat one stimulus


def _block(item: Item) -> tuple[Any, ...]:
    own = (level for key, level in item.levels.items() if key not in _MIXED)
    return item.condition.label, item.condition.percent, *own


def latin_square(size: int) -> list[list[int]]:
    """Williams's: each block comes equally often in each place, and after each other block."""
    first = [(step + 1) // 2 if step % 2 else -(step // 2) % size for step in range(size)]
    rows = [[(block + shift) % size for block in first] for shift in range(size)]
    return rows + [row[::-1] for row in rows] if size % 2 and size > 1 else rows


def seats(config: CompletionKeys) -> tuple[int, int]:
    """The number of groups, and of counterbalanced orders in each."""
    study, procedure = design(config), config.procedure
    groups = study.groups(procedure.between)
    if procedure.order != "latin":
        return len(groups), 1
    blocks = ({_block(item) for item in study.items if _has(item, group)} for group in groups)
    return len(groups), lcm(*(len(latin_square(len(own))) for own in blocks))


def plan_trials(
    config: CompletionKeys, rng: np.random.Generator, group: int = 0, order: int = 0
) -> list[Row]:
    """The planned columns of every trial, in order. Practice is block 0."""
    study = design(config)
    levels = study.groups(config.procedure.between)[group]
    showings = [each for each in study.showings if _has(each[0], levels)]
    blocks = _blocks(config, showings, rng, order)
    practice = _shuffled(_practice(study, levels), rng)
    times, rows = Counter[str](), []
    for number, block in enumerate([practice, *blocks]):
        for item, place in block:
            times[item.name] += 1
            start = round(rng.uniform(-item.range_deg, item.range_deg), DECIMALS)
            row = {"block": number, "practice": int(number == 0)} | describe(item, study, start)
            fixed = (item.condition if place is None else config.conditions[place]).start_deg
            if fixed is not None:
                row["start_deg"] = min(max(fixed, -item.range_deg), item.range_deg)
            rows.append(row | {"repeat": times[item.name]})
    if max(times.values()) == 1:
        for row in rows:
            del row["repeat"]
    return rows


def describe(item: Item, study: Design, start_deg: float = 0) -> Row:
    """Of the levels, it has those that vary or are unusual."""
    truth = item.stimulus.truth
    row = {
        "shape_class": item.condition.label,
        "gap_percent": item.condition.percent,
        "stimulus": item.name,
        "shape": item.shape,
        "range_deg": item.range_deg,
        "start_deg": start_deg,
        "truth_deg": None if np.isnan(truth) else round(truth, DECIMALS),
        "shape_unit_deg": round(item.stimulus.shape_unit, DECIMALS),
    }
    row |= {k: v for k, v in item.levels.items() if k in study.factors or v != USUAL.get(k)}
    if study.factors:
        row["item"] = item.item
    if item.disc_offset_deg is not None:
        row["disc_offset_deg"] = item.disc_offset_deg
    return row


def _has(item: Item, levels: Levels) -> bool:
    return all(item.levels[key] == level for key, level in levels.items())


def _shuffled(things: Sequence[Any], rng: np.random.Generator) -> list[Any]:
    return [things[i] for i in rng.permutation(len(things))]


def _practice(study: Design, levels: Levels) -> list[Showing]:
    """One stimulus of each practice item: that whose levels have been practised least."""
    options, chosen, times = defaultdict(list), list[Showing](), Counter[Any]()
    for item in study.practice:
        if _has(item, levels):
            options[item.item].append(item)
    for own in options.values():
        item = min(own, key=lambda item: sum(times[pair] for pair in item.levels.items()))
        times.update(item.levels.items())
        chosen.append((item, None))
    return chosen


def _blocks(
    config: CompletionKeys, showings: list[Any], rng: np.random.Generator, order: int
) -> list[list[Showing]]:
    procedure, times = config.procedure, config.response.showings
    if procedure.order == "listed":
        mixed = sorted(_shuffled(showings, rng), key=lambda each: each[1]) * times
    else:
        mixed = _in_rounds(_shuffled(showings * times, rng))
    if procedure.order in ("listed", "interleaved"):
        mixed = mixed if procedure.order == "listed" else _spaced(mixed)
        size = procedure.break_every
        return [mixed[start : start + size] for start in range(0, len(mixed), size)]
    blocks: dict[Any, list[Showing]] = {_block(item): [] for item, _ in showings}
    for each in mixed:
        blocks[_block(each[0])].append(each)
    own = [_spaced(block) for block in blocks.values()]
    if procedure.order == "latin":
        square = latin_square(len(own))
        return [own[i] for i in square[order % len(square)]]
    return _shuffled(own, rng)


def _in_rounds(showings: list[Showing]) -> list[Showing]:
    """Every stimulus comes once before any comes again."""
    times, rounds = Counter[Item](), []
    for item, _ in showings:
        times[item] += 1
        rounds.append(times[item])
    return [showings[i] for i in np.argsort(rounds, kind="stable")]


def _spaced(showings: list[Showing]) -> list[Showing]:
    """No item follows itself while one of the next few trials can take its place."""
    for i in range(1, len(showings)):
        last = showings[i - 1][0].item
        ahead = range(i, min(i + 20, len(showings)))
        j = next((j for j in ahead if showings[j][0].item != last), i)
        showings[i], showings[j] = showings[j], showings[i]
    return showings
