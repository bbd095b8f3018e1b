"""Cutting a gap in a contour, and where the missing part crosses the probe line."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from amodal.stimuli.geometry import (
    MIDDLE,
    Points,
    ProbeLine,
    checked_points,
    shape_unit,
    signed_area,
)

MIN_VISIBLE = 4  # two dots give a tangent at each end of the gap


class AmbiguousGap(ValueError):
    """The missing part meets the probe line more than once, so there is no one true answer."""


@dataclass(frozen=True, eq=False)
class Stimulus:
    """A counter-clockwise contour with a gap: the visible dots come first, then the hidden ones.

    Attributes:
        points: All dots, as an (n, 2) array.
        n_hidden: How many of them are hidden.
        line: The probe line. It has the `midpoint` of the gap's chord, the outward `normal` and
            the length of the `chord`.
        truth: The offset at which the hidden part crosses the probe line, positive outward.
    """

    points: Points
    n_hidden: int
    line: ProbeLine
    truth: float

    @property
    def visible(self) -> Points:
        """From the first dot after the gap round to the last dot before it."""
        return self.points[: -self.n_hidden].copy()

    @property
    def hidden(self) -> Points:
        """The dots in the gap, in order."""
        return self.points[-self.n_hidden :].copy()

    @property
    def missing(self) -> Points:
        """The hidden dots, from the last visible one to the first."""
        return np.concatenate([self.points[-self.n_hidden - 1 :], self.points[:1]])

    @property
    def runs(self) -> list[Points]:
        """The visible dots, in unbroken runs."""
        return [self.visible]

    @cached_property
    def shape_unit(self) -> float:
        """The mean distance of all dots from their centroid."""
        return shape_unit(self.points)


def hidden_count(dots: int, percent: float) -> int:
    """The number of dots to hide so that the missing segments make up the percentage."""
    return round(dots * percent / 100) - 1


def occlude(
    points: ArrayLike, first_hidden: int, n_hidden: int, probe_at: float = MIDDLE
) -> Stimulus:
    """Cut a gap in a contour, and return the `Stimulus`.

    Args:
        points: The dots of a closed contour, as rows of (x, y). They may run either way round.
        first_hidden: The index of the first dot to hide.
        n_hidden: How many dots to hide. At least 4 must stay visible.
        probe_at: Where the probe line stands, as a share of the chord, counter-clockwise.

    Raises:
        AmbiguousGap: The hidden part meets the probe line more than once.
    """
    contour = checked_points(points)
    count = len(contour) - n_hidden
    if n_hidden < 1 or count < MIN_VISIBLE:
        raise ValueError(f"n_hidden must be from 1 to {len(contour) - MIN_VISIBLE}, not {n_hidden}")
    contour = np.roll(contour, -(first_hidden + n_hidden), axis=0)
    if signed_area(contour) < 0:
        contour = np.roll(contour[::-1], count, axis=0)
    line = ProbeLine.of(contour[:count], probe_at)
    crossings = line.crossings(np.concatenate([contour[count - 1 :], contour[:1]]))
    if len(crossings) != 1:
        raise AmbiguousGap(f"the hidden part meets the probe line {len(crossings)} times")
    return Stimulus(contour, n_hidden, line, float(crossings[0]))


def random_gaps(points: Points, n_hidden: int, rng: np.random.Generator) -> Iterator[Stimulus]:
    """Every unambiguous gap of this size, in random order."""
    for first_hidden in rng.permutation(len(points)):
        with suppress(AmbiguousGap):
            yield occlude(points, int(first_hidden), n_hidden)
