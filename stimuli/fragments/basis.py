"""The kinds of fragment. Angles are counter-clockwise from the right, with y up."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from amodal.common.errors import InputError

STEPS = (90, 45, 30)
SCALES, FINE_SCALES = (12, 48), (24, 32)


@dataclass(frozen=True)
class Basis:
    """The fragments that are looked for.

    Args:
        step_deg: Between directions, and between openings: 90, 45 or 30.
        scale_px: The length of an edge, from 12 to 48; from 24 to 32 with a step of 30.
    """

    step_deg: float = 45
    scale_px: int = 16

    def __post_init__(self) -> None:
        if self.step_deg not in STEPS:
            raise InputError(f"The step must be 90, 45 or 30 degrees, not {self.step_deg:g}.")
        least, most = SCALES if self.step_deg >= 45 else FINE_SCALES
        if not least <= self.scale_px <= most or self.scale_px % 1:
            raise InputError(
                f"With a step of {self.step_deg:g}°, the scale must be {least} to {most} whole "
                f"pixels, not {self.scale_px:g}."
            )

    def __len__(self) -> int:
        return len(self.edges)

    @property
    def directions(self) -> int:
        """How many there are."""
        return round(360 / self.step_deg)

    @cached_property
    def edges(self) -> np.ndarray:
        """For each fragment, the directions of its two edges, in steps."""
        count = self.directions
        return np.array([(a, (a + k) % count) for a in range(count) for k in range(1, count // 2)])

    @cached_property
    def has(self) -> np.ndarray:
        """By fragment and direction, whether it has such an edge."""
        return np.asarray(np.eye(self.directions, dtype=bool)[self.edges].any(axis=1))

    def table(self) -> pd.DataFrame:
        """Each `fragment`, counted from 0, with its `direction_deg` and `opening_deg`."""
        first, second = self.edges.T * int(self.step_deg)
        columns = {"direction_deg": first, "opening_deg": (second - first) % 360}
        return pd.DataFrame(columns).rename_axis("fragment").reset_index()


def units(basis: Basis) -> np.ndarray:
    """Each direction as a complex number."""
    return np.exp(1j * np.radians(basis.step_deg) * np.arange(basis.directions))


def pixels_along(basis: Basis, distance: float | np.ndarray) -> np.ndarray:
    """[…, direction, 2]: whole rows down and columns right, alike after a quarter turn."""
    z = np.multiply.outer(distance, units(basis))
    return np.stack([-z.imag, z.real], axis=-1).round(9).round().astype(int)


def corners_of(basis: Basis, kinds: np.ndarray, vertices: np.ndarray, edge: float) -> np.ndarray:
    first, second = edge * units(basis)[basis.edges[kinds]].T
    return np.column_stack([vertices + first, vertices, vertices + second])
