"""What every model is given and what it gives back.

A model is a module with `complete(visible, n_hidden, **settings) -> Guess`. One that learns from
shapes also has `train(training, **settings) -> Trained`. One with a setting to fit to people
has `offsets(visible, n_hidden, at, **settings)`, which takes a list of values for each such
setting. `at` is where the probe line stands, as a share of the chord.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import MIDDLE, Points, ProbeLine, as_complex, as_points, middle

Details = Mapping[str, float | int | str | bool]


class ModelFailure(RuntimeError):
    """A model found no completion for one stimulus."""


@dataclass(frozen=True, eq=False)
class Guess:
    """A model's answer. Your own model returns one to give more than a curve.

    Args:
        between: The points that lead from the last visible dot to the first, without those two.
        fit_rms: The RMS distance from the visible dots, if the model fits them.
        interval: An 80% interval of the offset, as (low, high).
        details: Values by name, which become columns in the table of predictions.
    """

    between: Points
    fit_rms: float | None = None
    interval: tuple[float, float] | None = None
    details: Details = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Completion:
    """A curve from the last visible dot to the first. Lengths are in the unit of the dots.

    Attributes:
        curve: The points across the gap, with both ends, as an (n, 2) array.
        offset: The prediction: where the curve crosses the probe line, positive outward. Of
            several crossings, it is the median.
        crossings: How often the curve meets the probe line.
        fit_rms: The RMS distance from each visible dot to its model point, or None for a model
            that does not fit the dots.
        interval: An 80% interval of the offset, or None for a model that gives none.
        details: The model's own values by name, like elastica's `lam` and `energy`.
    """

    curve: Points
    offset: float  # where the curve crosses the probe line; the median of several crossings
    crossings: int
    fit_rms: float | None  # distance from the visible dots, for models that fit them
    interval: tuple[float, float] | None  # 80% predictive interval of the offset
    details: Details

    @classmethod
    def of(cls, guess: Guess, visible: Points, line: ProbeLine) -> "Completion":
        """Join a model's answer to the ends of the gap, and find its offset.

        Args:
            guess: The model's answer.
            visible: The visible dots, counter-clockwise.
            line: Their probe line, as in `Stimulus.line`.
        """
        curve = np.concatenate([visible[-1:], guess.between, visible[:1]])
        if not np.isfinite(curve).all():
            raise ModelFailure("the completion has a coordinate that is not a finite number")
        interval = guess.interval if line.share == MIDDLE else None  # it holds only there
        at = line.crossings(curve)
        return cls(curve, middle(at), len(at), guess.fit_rms, interval, guess.details)


@dataclass(frozen=True, eq=False)
class Case:
    """One stimulus of a study, in degrees.

    Its shape was flipped left to right if `mirrored`, and then turned counter-clockwise.
    """

    name: str
    shape_class: str
    gap_percent: float
    shape: str
    stimulus: Stimulus
    rotation_deg: float = 0
    mirrored: bool = False

    @property
    def upright(self) -> Points:
        """All dots, counter-clockwise, without that flip and turn."""
        z = as_complex(self.stimulus.points) * np.exp(-1j * np.radians(self.rotation_deg))
        return as_points(-z[::-1].conj() if self.mirrored else z)

    @property
    def seen(self) -> tuple[Points, int, float]:
        """All that an untrained model's answer depends on."""
        return self.stimulus.visible, self.stimulus.n_hidden, self.stimulus.line.share


def originals(cases: Iterable[Case], by_shape: bool = False) -> dict[Case, Case]:
    """For each case, the first that has the same `seen`, and with `by_shape` the same shape."""
    first: dict[Hashable, Case] = {}
    found = {}
    for case in cases:
        visible, *rest = case.seen
        found[case] = first.setdefault((visible.tobytes(), *rest, by_shape and case.shape), case)
    return found


@dataclass(frozen=True, eq=False)
class Training:
    """What a model may learn from, for one shape class and gap. Shapes come in any place and size.

    No shape in `shapes` is a near-duplicate of one that is scored. `scored` holds the class's
    scored shapes, at every gap, for cross-fitting: a case must then be completed by a fit that saw
    no shape of its own group. `shapes` stand upright, and `scored` as they were shown.
    """

    dots: int
    n_hidden: int
    shapes: Mapping[str, Points]
    scored: Mapping[str, Points] = field(default_factory=dict)
    groups: Mapping[str, int] = field(default_factory=dict)  # per scored shape
    cases: Sequence[Case] = ()
    upright: Mapping[str, Points] = field(default_factory=dict)  # the scored shapes, stood up


@dataclass(frozen=True, eq=False)
class Trained:
    """The result of training: each case's keywords for `complete`, and what to tell the analyst."""

    keywords: Callable[[Case], Mapping[str, Any]]
    rows: Sequence[Details] = ()
    notes: Sequence[str] = ()
