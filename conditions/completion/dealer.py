"""Which shape of a set serves which trial, with which gap and where on the screen."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from difflib import get_close_matches

import numpy as np

from amodal.common.errors import InputError
from amodal.conditions.completion.condition import Condition, Levels
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.completion.posing import AMBIGUOUS, unfit
from amodal.conditions.schema import DECIMALS, Fault
from amodal.conditions.seeds import seeded
from amodal.stimuli.gaps import AmbiguousGap, Stimulus, hidden_count, occlude, random_gaps
from amodal.stimuli.geometry import Points, radii
from amodal.stimuli.sets import load_shapes, preferred
from amodal.stimuli.similarity import duplicate_groups

Dealt = tuple[Condition, str, Stimulus]


class Infeasible(InputError):
    def __init__(self, faults: list[Fault]) -> None:
        super().__init__("\n".join(f"{place}: {text}" for place, text in faults))
        self.faults = faults


class Dealer:
    """Deals one set's shapes to the experiment, then to practice, then to training."""

    def __init__(self, config: CompletionKeys, first: Condition) -> None:
        self.config, self.label = config, first.label
        try:
            shapes = load_shapes(first.shapes, config.stimulus.dots)
        except InputError as error:
            raise self._fault(first, "shapes", f"cannot be used: {error}") from None
        radius = config.stimulus.radius_deg
        self.shapes = {n: (p - p.mean(0)) * radius / radii(p).max() for n, p in shapes.items()}
        self.unused = dealing_order(first.shapes, shapes, self.label, config.seed)
        self.gaps: dict[tuple[str, int], Iterator[Stimulus]] = {}

    def _fault(self, condition: Condition, key: str, text: str) -> Infeasible:
        row = next(i for i, c in enumerate(self.config.conditions) if c is condition)
        return Infeasible([(("conditions", row, key), text)])

    def deal(
        self, conditions: list[Condition], practice: list[tuple[Condition, list[Levels]]]
    ) -> tuple[list[Dealt], list[Dealt]]:
        """Each practice trial comes with the levels at which it may be shown."""
        pinned = self._all_pinned([c for c in conditions if not c.drawn])
        taken = {name for _, name, _ in pinned}
        self.unused = [name for name in self.unused if name not in taken]
        drawn = [c for c in conditions if c.drawn]
        main, queue = self._drawn(drawn, len(practice)) if drawn else ([], [])
        queue = self.unused[::-1] or queue or sorted(taken)
        return pinned + main, [self._next(queue, c, crossed) for c, crossed in practice]

    def _drawn(self, conditions: list[Condition], practice: int) -> tuple[list[Dealt], list[str]]:
        wanted, reuse = sum(c.trials for c in conditions), self.config.procedure.reuse_shapes
        # With reuse, one shape is always kept back, so that practice_trials changes no stimulus.
        allowed = len(self.unused) - (len(self.unused) > 1 if reuse else practice)
        if wanted > allowed and not reuse:
            raise self._fault(
                conditions[-1],
                "trials",
                f"is too many: {self.label} has {len(self.unused)} shapes, which allow "
                f"{max(allowed, 0)} trials and {practice} for practice, not {wanted}; "
                "lower trials, add shapes, or set reuse_shapes: true under procedure",
            )
        # Shuffled again, so that the grade of a shape does not go with its gap.
        count = min(wanted, allowed)
        order = seeded(self.config.seed, self.label, "gaps").permutation(count)
        queue = [self.unused[i] for i in order] + ([] if reuse else self.unused[count:])
        main = [self._next(queue, c, c.crossed) for c in conditions for _ in range(c.trials)]
        return main, queue

    def _next(self, queue: list[str], condition: Condition, crossed: list[Levels]) -> Dealt:
        """The first shape in the queue that still has a gap of this size which suits the levels."""
        look = self.config.stimulus
        n_hidden = hidden_count(look.dots, condition.percent)
        for name in queue:
            rng = seeded(self.config.seed, self.label, name, n_hidden)
            gaps = self.gaps.setdefault(
                (name, n_hidden), self._placed(self.shapes[name], n_hidden, rng)
            )
            if stimulus := next((gap for gap in gaps if not unfit(gap, crossed, look)), None):
                queue.remove(name)
                if self.config.procedure.reuse_shapes:
                    queue.append(name)
                if name in self.unused:
                    self.unused.remove(name)
                return condition, name, stimulus
        occluded = any(levels["occluder"] != "none" for levels in crossed)
        raise self._fault(
            condition,
            "gap_percent",
            f"is a gap that too few shapes of {self.label} allow, since the hidden part must cross "
            f"the probe line just once{' and suit the occluder' * occluded}; change the gap, lower "
            "trials or add shapes",
        )

    def _all_pinned(self, conditions: list[Condition]) -> list[Dealt]:
        dealt, faults = [], []
        for condition in conditions:
            try:
                dealt.append(self._pinned(condition))
            except Infeasible as error:
                faults += error.faults
        if faults:
            raise Infeasible(faults)
        return dealt

    def _pinned(self, condition: Condition) -> Dealt:
        name, first, dots = (
            str(condition.shape),
            condition.first_hidden or 0,
            self.config.stimulus.dots,
        )
        if name not in self.shapes:
            name = self._meant(condition, name)
        if first >= dots:
            raise self._fault(
                condition, "first_hidden", f"is past the last dot; count from 0 to {dots - 1}"
            )
        found = self.cut(name, first, condition)
        if isinstance(found, str):
            near = (
                (first + sign * step) % dots for step in range(1, dots // 2) for sign in (1, -1)
            )
            other = next(
                (i for i in near if not isinstance(self.cut(name, i, condition), str)), None
            )
            mend = (
                "choose another shape or gap"
                if other is None
                else f"the nearest that works is {other}"
            )
            raise self._fault(condition, "first_hidden", f"gives a gap where {found}; {mend}")
        return condition, name, found

    def _meant(self, condition: Condition, typed: str) -> str:
        alike = same_name(typed, self.shapes)
        if len(alike) == 1:
            return alike[0]
        near = alike or get_close_matches(typed, list(self.shapes), 1) or sorted(self.shapes)
        raise self._fault(
            condition, "shape", f"is not in {self.label}; write a name like {near[0]}"
        )

    def cut(self, name: str, first: int, condition: Condition) -> Stimulus | str:
        """One gap as the condition would show it upright, or why it cannot."""
        n_hidden = hidden_count(self.config.stimulus.dots, condition.percent)
        rng = seeded(self.config.seed, self.label, name, n_hidden, first)
        try:
            stimulus = self._place(occlude(self.shapes[name], first, n_hidden), rng)
        except AmbiguousGap:
            return AMBIGUOUS
        return unfit(stimulus, condition.crossed, self.config.stimulus) or stimulus

    def _placed(
        self, points: Points, n_hidden: int, rng: np.random.Generator
    ) -> Iterator[Stimulus]:
        for cut in random_gaps(points, n_hidden, rng):
            with suppress(AmbiguousGap):  # rounding may tip a borderline gap
                yield self._place(cut, rng)

    def _place(self, cut: Stimulus, rng: np.random.Generator) -> Stimulus:
        look = self.config.stimulus
        centre = {
            "shape": cut.points.mean(axis=0),
            "visible": cut.visible.mean(axis=0),
            "probe_line": cut.line.midpoint,
        }[look.centre]
        scale = look.radius_deg / radii(cut.visible).max() if look.size_of == "visible" else 1
        shown = (cut.points - centre) * scale + rng.uniform(-1, 1, 2) * look.jitter_deg
        return occlude(shown.round(DECIMALS) + 0.0, -cut.n_hidden, cut.n_hidden)

    def training(self) -> dict[str, Points]:
        names = unlike_shown(self.shapes, self.unused, self.config.procedure.training_shapes)
        return {name: self.shapes[name].round(DECIMALS) + 0.0 for name in names}


def dealing_order(source: str, names: Iterable[str], label: str, seed: int) -> list[str]:
    """At random, but with the set's best shapes first."""
    best, names = preferred(source), sorted(names)
    order = (names[i] for i in seeded(seed, label).permutation(len(names)))
    return sorted(order, key=lambda name: name not in best)


def unlike_shown(shapes: Mapping[str, Points], unused: list[str], count: int) -> list[str]:
    """The first unused shapes that no trial shows, even as a mirror image or near-duplicate."""
    if not count or not unused:
        return []
    group = dict(zip(shapes, duplicate_groups(list(shapes.values())), strict=True))
    shown = {group[name] for name in shapes.keys() - set(unused)}
    return [name for name in unused if group[name] not in shown][:count]


def same_name(typed: str, names: Iterable[str]) -> list[str]:
    """What it may stand for: a spreadsheet changes letter case, and drops leading zeros."""
    return [name for name in names if name.casefold().lstrip("0") == typed.casefold().lstrip("0")]
