"""The completion study's stimuli. They follow from the seed alone, so everyone sees the same."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import cycle, islice
from pathlib import Path

import numpy as np

from amodal.conditions.completion.dealer import Dealer, Dealt, Infeasible
from amodal.conditions.completion.keys import CompletionKeys, Condition, Look
from amodal.conditions.schema import DECIMALS, MAX_TRIALS, Fault
from amodal.conditions.seeds import seeded
from amodal.stimuli.gaps import MIN_VISIBLE, Stimulus, hidden_count
from amodal.stimuli.geometry import Points
from amodal.stimuli.sets import BUNDLED

RANGE_FACTOR = 1.3  # times a condition's largest absolute truth: the probe can overshoot every one
MIN_RANGE_DEG = 0.1  # so that the probe can move even if every truth lies on the chord
MAX_DOTS = 3_000_000  # in all of a study's stimuli together


@dataclass(frozen=True, eq=False)
class Item:
    """A stimulus in degrees from the screen's centre, with its probe range."""

    name: str
    condition: Condition
    shape: str
    stimulus: Stimulus
    range_deg: float


@dataclass(frozen=True, eq=False)
class Design:
    items: tuple[Item, ...]
    practice: tuple[Item, ...]
    training: dict[str, dict[str, Points]]  # class -> name -> dots

    def reach_deg(self, look: Look) -> tuple[float, float]:
        """How far from the centre, in x and y, any dot or probe position is drawn."""
        parts = []
        for item in self.items + self.practice:
            ends = item.stimulus.line.at([-item.range_deg, item.range_deg])
            # A diameter in arcmin, over 2 × 60, is a radius in degrees.
            parts += [abs(item.stimulus.points) + look.dot_arcmin / 120]
            parts += [abs(ends) + look.probe_arcmin / 120]
        x, y = np.concatenate(parts).max(axis=0)
        return float(x), float(y)


def design(config: CompletionKeys) -> Design:
    files = sorted({c.shapes for c in config.conditions} - set(BUNDLED))
    return _design(config, tuple(hashlib.sha256(Path(f).read_bytes()).digest() for f in files))


def design_faults(config: CompletionKeys) -> Iterator[Fault]:
    try:
        if problem := config.off_screen(design(config).reach_deg(config.stimulus)):
            yield ("stimulus", "radius_deg"), f"does not fit: with the probe's range, {problem}"
    except Infeasible as error:
        yield from error.faults


@lru_cache(maxsize=2)
def _design(config: CompletionKeys, file_digests: tuple[bytes, ...]) -> Design:
    """The digests are only part of the cache's key, so that an edited shape file is read anew."""
    faults = list(_condition_faults(config))
    faulty = {place[1] for place, _ in faults}
    # Sorted, so that the order of lines in the conditions file changes no stimulus.
    conditions = [c for i, c in enumerate(config.conditions) if i not in faulty]
    conditions.sort(key=lambda c: (c.label, c.gap_percent))
    mixed = [conditions[i] for i in seeded(config.seed, "practice").permutation(len(conditions))]
    practice = list(islice(cycle(mixed), config.procedure.practice_trials))
    main: list[Dealt] = []
    warm_up: list[Dealt] = []
    training = {}
    for source in dict.fromkeys(c.shapes for c in conditions):
        own = [c for c in conditions if c.shapes == source]
        try:
            dealer = Dealer(config, own[0])
            dealt, tried = dealer.deal(own, [c for c in practice if c in own])
        except Infeasible as error:
            faults += error.faults
        else:
            main, warm_up, training[own[0].label] = main + dealt, warm_up + tried, dealer.training()
    if faults:
        raise Infeasible(faults)
    largest = dict.fromkeys(conditions, 0.0)
    for condition, _, stimulus in main:
        largest[condition] = max(largest[condition], abs(stimulus.truth))

    def named(prefix: str, dealt: list[Dealt]) -> Iterator[Item]:
        for number, (condition, shape, stimulus) in enumerate(dealt, start=1):
            extent = max(RANGE_FACTOR * max(largest[condition], abs(stimulus.truth)), MIN_RANGE_DEG)
            yield Item(f"{prefix}{number:03}", condition, shape, stimulus, round(extent, DECIMALS))

    return Design(tuple(named("s", main)), tuple(named("p", warm_up)), training)


def _condition_faults(config: CompletionKeys) -> Iterator[Fault]:
    dots, total = config.stimulus.dots, 0
    most = min(MAX_TRIALS, MAX_DOTS // dots)
    for i, c in enumerate(config.conditions):
        n_hidden, earlier = hidden_count(dots, c.gap_percent), config.conditions[:i]
        if not 1 <= n_hidden <= dots - MIN_VISIBLE:
            yield (
                ("conditions", i, "gap_percent"),
                f"would hide {max(n_hidden, 0)} of {dots} dots; write a percentage from "
                f"{200 / dots:.3g} to {100 * (dots - MIN_VISIBLE + 1) / dots:.3g}",
            )
        if any((e.label, e.gap_percent) == (c.label, c.gap_percent) for e in earlier):
            yield ("conditions", i, "gap_percent"), f"is there twice for {c.label}; keep one"
        if any((e.label == c.label) != (e.shapes == c.shapes) for e in earlier):
            yield (
                ("conditions", i, "shapes"),
                f"gets the class '{c.label}'; give each set one shape_class of its own",
            )
        if total + c.trials > most:
            yield ("conditions", i, "trials"), f"takes the study past its limit of {most} trials"
        else:
            total += c.trials
