"""A pair of straight or curved inducers that point into a gap (Singh and Fulvio, 2005)."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import MIDDLE, Points, ProbeLine, as_points, spacing

SPACING_DEG = 0.15  # of the dots, about as on a shape of the usual size


@dataclass(frozen=True, eq=False)
class Inducers(Stimulus):
    """There is no true contour, so `truth` is NaN. The hidden dots only mark the chord."""

    @classmethod
    def of(cls, visible: Points, probe_at: float = MIDDLE) -> Self:
        """The first half of the dots leads away from the gap, and the second half up to it."""
        line = ProbeLine.of(visible, probe_at)
        n_hidden = max(round(line.chord / spacing(visible[: len(visible) // 2])) - 1, 1)
        chord = np.linspace(visible[-1], visible[0], n_hidden + 2)[1:-1]
        return cls(np.concatenate([visible, chord]), n_hidden, line, np.nan)

    @property
    def runs(self) -> list[Points]:
        return np.split(self.visible, 2)

    @property
    def shape_unit(self) -> float:
        return self.line.chord / 2


def inducer_dots(
    angles_deg: tuple[float, float],
    curvatures: tuple[float, float],
    separation_deg: float,
    length_deg: float,
) -> Points:
    """The left inducer and then the right one, either side of a level gap at the origin.

    An angle is that by which an inducer rises into the gap. With a positive curvature, in 1/deg, it
    bends as an arch over the gap would. Outward is up.
    """
    s = np.linspace(0, length_deg, max(round(length_deg / SPACING_DEG), 2) + 1)
    left, right = (
        -separation_deg / 2
        - s * np.sinc(bend * s / (2 * np.pi)) * np.exp(1j * (np.radians(angle) + bend * s / 2))
        for angle, bend in zip(angles_deg, curvatures, strict=True)
    )
    return as_points(np.concatenate([left, -right[::-1].conj()]))
