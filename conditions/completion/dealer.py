"""Which shape of a set serves which trial, with which gap and where on the screen."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from amodal.common.errors import InputError
from amodal.conditions.completion.keys import CompletionKeys, Condition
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
        best, names = preferred(first.shapes), sorted(shapes)
        self.unused = [names[i] for i in seeded(config.seed, self.label).permutation(len(names))]
        self.unused.sort(key=lambda name: name not in best)
        self.gaps: dict[tuple[str, int], Iterator[Stimulus]] = {}

    def _fault(self, condition: Condition, key: str, text: str) -> Infeasible:
        return Infeasible([(("conditions", self.config.conditions.index(condition), key), text)])

    def deal(
        self, conditions: list[Condition], practice: list[Condition]
    ) -> tuple[list[Dealt], list[Dealt]]:
        wanted, reuse = sum(c.trials for c in conditions), self.config.procedure.reuse_shapes
        # With reuse, one shape is always kept back, so that practice_trials changes no stimulus.
        allowed = len(self.unused) - (len(self.unused) > 1 if reuse else len(practice))
        if wanted > allowed and not reuse:
            raise self._fault(
                conditions[-1],
                "trials",
                f"is too many: {self.label} has {len(self.unused)} shapes, which allow "
                f"{max(allowed, 0)} trials and {len(practice)} for practice, not {wanted}; "
                "lower trials, add shapes, or set reuse_shapes: true under procedure",
            )
        # Shuffled again, so that the grade of a shape does not go with its gap.
        count = min(wanted, allowed)
        order = seeded(self.config.seed, self.label, "gaps").permutation(count)
        queue = [self.unused[i] for i in order] + ([] if reuse else self.unused[count:])
        main = [self._next(queue, c) for c in conditions for _ in range(c.trials)]
        queue = self.unused[::-1] or queue
        return main, [self._next(queue, c) for c in practice]

    def _next(self, queue: list[str], condition: Condition) -> Dealt:
        """The first shape in the queue that still has an unambiguous gap of this size."""
        n_hidden = hidden_count(self.config.stimulus.dots, condition.gap_percent)
        for name in queue:
            rng = seeded(self.config.seed, self.label, name, n_hidden)
            gaps = self.gaps.setdefault(
                (name, n_hidden), self._placed(self.shapes[name], n_hidden, rng)
            )
            if stimulus := next(gaps, None):
                queue.remove(name)
                if self.config.procedure.reuse_shapes:
                    queue.append(name)
                if name in self.unused:
                    self.unused.remove(name)
                return condition, name, stimulus
        raise self._fault(
            condition,
            "gap_percent",
            f"is a gap that too few shapes of {self.label} allow, since the hidden part must cross "
            "the probe line just once; change the gap, lower trials or add shapes",
        )

    def _placed(
        self, points: Points, n_hidden: int, rng: np.random.Generator
    ) -> Iterator[Stimulus]:
        look = self.config.stimulus
        for cut in random_gaps(points, n_hidden, rng):
            centre = {
                "shape": cut.points.mean(axis=0),
                "visible": cut.visible.mean(axis=0),
                "probe_line": cut.line.midpoint,
            }[look.centre]
            scale = look.radius_deg / radii(cut.visible).max() if look.size_of == "visible" else 1
            shown = (cut.points - centre) * scale + rng.uniform(-1, 1, 2) * look.jitter_deg
            with suppress(AmbiguousGap):  # rounding may tip a borderline gap
                yield occlude(shown.round(DECIMALS) + 0.0, -n_hidden, n_hidden)

    def training(self) -> dict[str, Points]:
        """Shapes that no trial shows, not even as a mirror image or a near-duplicate."""
        group = dict(zip(self.shapes, duplicate_groups(list(self.shapes.values())), strict=True))
        shown = {group[name] for name in self.shapes.keys() - set(self.unused)}
        names = [name for name in self.unused if group[name] not in shown]
        count = self.config.procedure.training_shapes
        return {name: self.shapes[name].round(DECIMALS) + 0.0 for name in names[:count]}
