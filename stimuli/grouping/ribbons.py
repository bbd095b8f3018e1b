"""A symmetric part: discs whose centres follow a parabola, and whose radius changes evenly."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import shapely

from amodal.stimuli.geometry import as_points

STATIONS = 9
_BENDS_FROM = 1.5  # of its width: a shorter axis is straight


@dataclass(frozen=True, eq=False)
class Ribbon:
    axis: np.ndarray  # complex
    radii: np.ndarray
    misfit: float = 0  # the largest miss of a disc that it was fitted to

    @classmethod
    def fit(cls, centres: np.ndarray, radii: np.ndarray) -> Self:
        """To discs in their order along the part."""
        place = np.r_[0, abs(np.diff(centres)).cumsum()]
        bends = place[-1] > _BENDS_FROM * 2 * radii.mean() and len(centres) > 3
        powers, stations = (
            np.vander(t, 3, increasing=True)
            for t in (place / (place[-1] or 1), np.linspace(0, 1, STATIONS))
        )
        axis = np.linalg.lstsq(powers * [1, 1, bends], centres)[0]
        width = np.linalg.lstsq(powers * [1, 1, 0], radii)[0]
        misfit = (abs(powers @ axis - centres) + abs(powers @ width - radii)).max()
        return cls(stations @ axis, np.maximum(stations @ width, radii.min() / 2), float(misfit))

    @property
    def length(self) -> float:
        """Of the axis."""
        return float(abs(np.diff(self.axis)).sum())

    @cached_property
    def region(self) -> shapely.Polygon:
        discs = shapely.buffer(shapely.points(as_points(self.axis)), self.radii, quad_segs=8)
        pairs = shapely.geometrycollections(np.column_stack([discs[:-1], discs[1:]]))
        return shapely.union_all(shapely.convex_hull(pairs))

    def moved(self, origin: complex, scale: float) -> "Ribbon":
        return Ribbon(origin + scale * self.axis, scale * self.radii, scale * self.misfit)
