"""The completion study's stimuli. They follow from the seed alone, so everyone sees the same.

An *item* is a shape with its gap, or a pair of inducers. A *stimulus* is an item at one combination
of the factors' levels.
"""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np

from amodal.conditions.completion import posing
from amodal.conditions.completion.condition import GEOMETRY, INDUCERS, Condition, Levels, varying
from amodal.conditions.completion.dealer import Dealer, Infeasible
from amodal.conditions.completion.keys import CompletionKeys, Look
from amodal.conditions.completion.sense import condition_faults
from amodal.conditions.schema import DECIMALS, Fault
from amodal.conditions.seeds import seeded
from amodal.stimuli import occluders
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points
from amodal.stimuli.sets import BUNDLED

RANGE_FACTOR = 1.3  # times a condition's largest absolute truth: the probe can overshoot every one
MIN_RANGE_DEG = 0.1  # so that the probe can move even if every truth lies on the chord
GABOR_REACH = 1.6  # in wavelengths


@dataclass(frozen=True, eq=False)
class Item:
    """A stimulus in degrees from the screen's centre, with its probe range."""

    name: str
    condition: Condition  # the first that shows it
    shape: str
    stimulus: Stimulus
    range_deg: float
    item: str  # the name that it shares with its other levels
    levels: Levels
    disc_offset_deg: float | None


@dataclass(frozen=True, eq=False)
class Design:
    items: tuple[Item, ...]
    practice: tuple[Item, ...]  # each at every level at which it may be shown
    training: dict[str, dict[str, Points]]  # class -> name -> dots
    showings: tuple[tuple[Item, int], ...]  # with repeats; each with the place of its condition

    @cached_property
    def factors(self) -> list[str]:
        """Those that vary."""
        return varying([item.levels for item in self.items])

    def groups(self, between: Iterable[str]) -> list[Levels]:
        found = dict.fromkeys(tuple((key, i.levels[key]) for key in between) for i in self.items)
        return [dict(group) for group in found]

    def reach_deg(self, config: CompletionKeys) -> tuple[float, float]:
        """How far from the centre, in x and y, anything is drawn."""
        look, method, parts = config.stimulus, config.response.method, []
        # A diameter in arcmin, over 2 × 60, is a radius in degrees.
        probe = (look.tangent_arcmin if method == "tangent" else look.probe_arcmin) / 120
        for item in self.items + self.practice:
            parts += [abs(item.stimulus.points) + _margin_deg(item.levels, look)]
            if method != "draw":
                parts += [abs(item.stimulus.line.at([-item.range_deg, item.range_deg])) + probe]
            if item.disc_offset_deg is not None:
                centre, radius = occluders.disc(item.stimulus.visible, item.disc_offset_deg)
                parts += [abs(centre) + radius]
        x, y = np.concatenate(parts).max(axis=0)
        return float(x), float(y)


def _margin_deg(levels: Levels, look: Look) -> float:
    if levels["occluder"] == "illusory":
        return look.patch_deg
    if levels["style"] == "fragments":
        return (look.fragment_arcmin + look.line_arcmin / 2) / 60 + levels["position_jitter_deg"]
    margins = {"line": look.line_arcmin / 120, "gabors": GABOR_REACH * look.gabor_arcmin / 60}
    return margins.get(levels["style"], look.dot_arcmin / 120)


def design(config: CompletionKeys) -> Design:
    files = sorted({c.shapes for c in config.conditions} - {*BUNDLED, INDUCERS})
    return _design(config, tuple(hashlib.sha256(Path(f).read_bytes()).digest() for f in files))


@dataclass(frozen=True, eq=False)
class _Upright:
    """An item, as one condition asks for it. Conditions that pin the same one have the same key."""

    key: Any
    condition: Condition
    shape: str
    stimulus: Stimulus
    crossed: list[Levels]


@lru_cache(maxsize=8)
def _design(config: CompletionKeys, file_digests: tuple[bytes, ...]) -> Design:
    """The digests are only part of the cache's key, so that an edited shape file is read anew."""
    faults = list(condition_faults(config))
    faulty = {place[1] for place, _ in faults}
    # Sorted, so that the order of lines in the conditions file changes no stimulus.
    conditions = sorted((c for i, c in enumerate(config.conditions) if i not in faulty), key=_place)
    kinds: dict[Any, dict[Any, Levels]] = defaultdict(dict)
    for c in conditions:
        kinds[_pool(c)] |= {tuple(levels.values()): levels for levels in c.crossed}
    mixed = [conditions[i] for i in seeded(config.seed, "practice").permutation(len(conditions))]
    practice = [
        (c, list(kinds[_pool(c)].values()))
        for c in islice(cycle(mixed), config.procedure.practice_trials)
    ]
    main: list[_Upright] = []
    warm_up: list[_Upright] = []
    training = {}
    for source in dict.fromkeys(c.shapes for c in conditions):
        own = [c for c in conditions if c.shapes == source]
        tries = [each for each in practice if each[0].shapes == source]
        try:
            if source == INDUCERS:
                main += _inducers(own, config)
                warm_up += _inducers_to_try(tries, main, config.seed)
                continue
            dealer = Dealer(config, own[0])
            dealt, tried = dealer.deal(own, tries)
        except Infeasible as error:
            faults += error.faults
            continue
        for c, shape, stimulus in dealt:
            key = stimulus if c.drawn else (*_pool(c), shape, c.first_hidden)
            main.append(_Upright(key, c, shape, stimulus, c.crossed))
        warm_up += [
            _Upright(each[2], *each, own) for each, (_, own) in zip(tried, tries, strict=True)
        ]
        training[own[0].label] = dealer.training()
    if faults:
        raise Infeasible(faults)
    largest: dict[Any, float] = defaultdict(float)
    for upright in main:
        pool = _pool(upright.condition)
        largest[pool] = max(largest[pool], _farthest(upright))
    showings, tried_at = _named("s", main, largest), _named("p", warm_up, largest)
    if faults := list(_range_faults(showings, config)):
        raise Infeasible(faults)
    items, practised = (tuple(dict.fromkeys(i for i, _ in each)) for each in (showings, tried_at))
    rows = {id(c): row for row, c in enumerate(config.conditions)}
    return Design(items, practised, training, tuple((i, rows[id(c)]) for i, c in showings))


def _pool(condition: Condition) -> tuple[str, float]:
    """Conditions with the same pool share the probe's range."""
    return condition.label, condition.gap_percent or 0


def _place(c: Condition) -> tuple[Any, ...]:
    return *_pool(c), c.shape or "", c.first_hidden or 0, repr(c.crossed)


def _inducers(conditions: list[Condition], config: CompletionKeys) -> list[_Upright]:
    found, numbers = [], dict[Any, int]()
    for c in conditions:
        pairs = defaultdict(list)
        for levels in c.crossed:
            pairs[c.label, *(levels[key] for key in GEOMETRY)].append(levels)
        for key, crossed in pairs.items():
            stimulus = posing.inducers(crossed[0])
            if posing.unfit(stimulus, crossed, config.stimulus):
                place = ("conditions", config.conditions.index(c), "occluder")
                mend = "lower their angles, curvature or length"
                raise Infeasible([(place, f"would hide some of the inducers; {mend}")])
            name = f"pair-{numbers.setdefault(key, len(numbers) + 1)}"
            found.append(_Upright(key, c, name, stimulus, crossed))
    return found


def _inducers_to_try(tries: list[Any], main: list[_Upright], seed: int) -> Iterator[_Upright]:
    """There are no others to practise on than the study's own pairs."""
    pairs = defaultdict(list)
    for upright in main:
        if upright.condition.inducers:
            pairs[upright.key].append(upright)
    order = seeded(seed, "practice", INDUCERS).permutation(len(pairs))
    for number, i in enumerate(islice(cycle(order), len(tries))):
        own = list(pairs.values())[i]
        crossed = [levels for upright in own for levels in upright.crossed]
        yield _Upright(number, own[0].condition, own[0].shape, own[0].stimulus, crossed)


def _farthest(upright: _Upright) -> float:
    """The largest absolute truth at any of its probe lines."""
    if upright.condition.inducers:
        return upright.stimulus.shape_unit
    lines = {levels["probe_at"]: levels for levels in upright.crossed}.values()
    return max(abs(posing.posed(upright.stimulus, levels).truth) for levels in lines)


def _named(
    prefix: str, uprights: list[_Upright], largest: dict[Any, float]
) -> list[tuple[Item, Condition]]:
    """Each showing. An item's stimuli get a number each, if it has several."""
    variants: dict[Any, dict[Any, Item | None]] = defaultdict(dict)
    for upright in uprights:
        variants[upright.key] |= dict.fromkeys(tuple(each.values()) for each in upright.crossed)
    numbers = {key: number for number, key in enumerate(variants, start=1)}
    made, showings = Counter[Any](), []
    for upright in uprights:
        c, own, base = (
            upright.condition,
            variants[upright.key],
            f"{prefix}{numbers[upright.key]:03}",
        )
        extent = max(RANGE_FACTOR * max(largest[_pool(c)], _farthest(upright)), MIN_RANGE_DEG)
        if c.range_deg and not (prefix == "p" and abs(upright.stimulus.truth) > c.range_deg):
            extent = c.range_deg
        for levels in upright.crossed:
            if (item := own[key := tuple(levels.values())]) is None:
                made[base] += 1
                opaque = levels["occluder"] == "opaque"
                disc = occluders.disc_offset(upright.stimulus) if opaque else None
                item = own[key] = Item(
                    f"{base}-{made[base]}" if len(own) > 1 else base,
                    c,
                    upright.shape,
                    posing.posed(upright.stimulus, levels),
                    round(extent, DECIMALS),
                    base,
                    levels,
                    disc and round(disc, DECIMALS),
                )
            showings += [(item, c)] * (c.repeats * (1 if c.drawn else c.trials))
    return showings


def _range_faults(
    showings: list[tuple[Item, Condition]], config: CompletionKeys
) -> Iterator[Fault]:
    own = defaultdict(list)
    for item, c in showings:
        if c.range_deg or c.start_deg is not None or item.condition.range_deg:
            own[id(c)].append(item)
    for row, c in enumerate(config.conditions):
        if not (items := own.get(id(c))):
            continue
        place, narrowest = ("conditions", row), min(item.range_deg for item in items)
        farthest = 0 if c.inducers else max(abs(item.stimulus.truth) for item in items)
        if any(item.condition.range_deg != c.range_deg for item in items):
            yield (
                (*place, "range_deg"),
                "differs from that of another row with this stimulus; make them equal",
            )
        elif farthest > narrowest:
            yield (
                (*place, "range_deg"),
                f"keeps the probe from a contour that passes at {farthest:.2f}°; "
                f"write at least {farthest + 0.005:.2f}, or leave it out",
            )
        if abs(c.start_deg or 0) > narrowest:
            yield (
                (*place, "start_deg"),
                f"is outside the probe's range of ±{narrowest:.2f}°; lower it, or set range_deg",
            )
