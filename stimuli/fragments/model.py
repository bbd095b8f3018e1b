"""Configurations of four fragments on a square: their distribution, their measures, and samples."""

from dataclasses import dataclass
from functools import cached_property, reduce
from itertools import combinations

import numpy as np
import pandas as pd

from amodal.common.errors import InputError
from amodal.stimuli.fragments import maxent
from amodal.stimuli.fragments.basis import Basis, corners_of
from amodal.stimuli.fragments.maxent import PAIRS, spread
from amodal.stimuli.fragments.statistics import Statistics, reach_px

PLACES = ("lower_left", "lower_right", "upper_right", "upper_left")
SQUARE = np.array([0, 1, 1 + 1j, 1j])
_WITHIN = 8  # pairs count within the scale over this, of their displacement
_PRIOR = 0.01  # the weight of independence in a measured table, so that no cell is empty
_LOOPS = [*combinations(range(4), 3), (0, 1, 2, 3), (0, 1, 3, 2), (0, 2, 1, 3)]


@dataclass(frozen=True, eq=False)
class Model:
    """What `fit` finds. The places run counter-clockwise from the lower left.

    Attributes:
        basis: The fragments.
        spacing_px: The side of the square.
        first: By place and fragment, the shares that it was fitted to.
        second: The same by pair of places (01, 02, 03, 12, 13, 23) and two fragments.
        probabilities: Of each configuration, with an axis for each place.
    """

    basis: Basis
    spacing_px: int
    first: np.ndarray
    second: np.ndarray
    probabilities: np.ndarray

    @cached_property
    def moments(self) -> tuple[np.ndarray, np.ndarray]:
        """Its own `first` and `second`."""
        return maxent.marginals(self.probabilities)

    @cached_property
    def independent(self) -> np.ndarray:
        """The probabilities if the places had their target shares, and no bearing on each other."""
        return np.asarray(reduce(np.multiply.outer, self.first))

    @cached_property
    def couplings(self) -> np.ndarray:
        """J as `second` is ordered, where P ∝ exp(Σh + ΣJ) and J's rows and columns sum to 0."""
        logs = np.log(self.probabilities + 1e-300)
        means = maxent.marginals(logs / len(logs) ** 2)[1]
        means -= means.mean(axis=1, keepdims=True)
        return np.asarray(means - means.mean(axis=2, keepdims=True))

    @cached_property
    def nearness(self) -> pd.DataFrame:
        """How far it and the independent model are from the targets.

        `divergence` is the mean Kullback–Leibler divergence of the ten tables, in bits. `misplaced`
        is the mean share of a table that lies in other cells, and `largest_miss` that of one cell.
        """
        rows, targets = [], (self.first, self.second)
        for name, p in (("fitted", self.probabilities), ("independent", self.independent)):
            found = maxent.marginals(p)
            misses = [abs(t - m) for t, m in zip(targets, found, strict=True)]
            bits = maxent.divergence(targets, found) / np.log(2)
            rows.append((name, bits, sum(m.sum() for m in misses) / 20, max(map(np.max, misses))))
        return pd.DataFrame(rows, columns=["model", "divergence", "misplaced", "largest_miss"])

    @cached_property
    def measures(self) -> dict[str, np.ndarray]:
        """Of every configuration, from 0 to 1.

        `right_angles` is their share among the fragments. `collinearity` is the share of the six
        pairs of places at which both have an edge on the line between them. `closedness` is the
        share of edges that meet one pointing back, and `loop` whether such edges close a figure.
        """
        basis, on_line, joined = self.basis, [], {}
        has = np.c_[basis.has, np.zeros(len(basis), bool)]  # and a column for no such direction
        for i, j in PAIRS:
            steps = (
                np.angle((SQUARE[j] - SQUARE[i]) * np.array([1, -1]), deg=True)
                % 360
                / basis.step_deg
            )
            whole = abs(steps - steps.round()) < 1e-9
            onward, back = has[
                :, np.where(whole, steps.round().astype(int) % basis.directions, -1)
            ].T
            on_line.append(np.outer(onward | back, onward | back))
            joined[i, j] = joined[j, i] = spread(np.outer(onward, back), (i, j))
        right = (basis.table()["opening_deg"] == 90).to_numpy(float)
        loop = np.zeros(self.probabilities.shape, bool)
        for own in _LOOPS:
            loop |= reduce(np.logical_and, (joined[own[i - 1], own[i]] for i in range(len(own))))
        return {
            "right_angles": reduce(np.add.outer, [right] * 4) / 4,
            "collinearity": maxent.summed(np.array(on_line, float)) / 6,
            "closedness": reduce(np.add, (joined[pair] / 4 for pair in PAIRS)),
            "loop": loop.astype(float),
        }

    def configurations(self, count: int = 24, likely: bool = True) -> pd.DataFrame:
        """The most or least probable ones: each place's fragment, the probabilities and measures.

        Args:
            count: How many.
            likely: False gives the least probable, beginning with the very least.
        """
        order = np.argsort(self.probabilities.ravel() * (-1 if likely else 1), kind="stable")
        return self._table(order[:count])

    def sample(self, count: int, seed: int = 1) -> pd.DataFrame:
        """Independent draws, in the form of `configurations`.

        Args:
            count: How many.
            seed: The same seed gives the same draws.
        """
        p = self.probabilities.ravel()
        return self._table(np.random.default_rng(seed).choice(len(p), count, p=p / p.sum()))

    def _table(self, flat: np.ndarray) -> pd.DataFrame:
        at = np.unravel_index(flat, self.probabilities.shape)
        values = {
            "probability": self.probabilities,
            "independent": self.independent,
            **self.measures,
        }
        return pd.DataFrame(
            dict(zip(PLACES, at, strict=True)) | {k: v[at] for k, v in values.items()}
        )


def drawn(model: Model, kinds: np.ndarray, edge: float = 0.42) -> np.ndarray:
    """One configuration's corners, about the origin on a square of side 1."""
    return corners_of(model.basis, kinds, SQUARE - SQUARE.mean(), edge)


def fitted(basis: Basis, spacing_px: int, first: np.ndarray, second: np.ndarray) -> Model:
    return Model(basis, spacing_px, first, second, maxent.solve(first, second))


def targets(statistics: Statistics, spacing_px: int) -> tuple[np.ndarray, np.ndarray]:
    """Each fragment's share of all, and each pair's share of the pairs found that far apart."""
    basis, reach = statistics.basis, reach_px(statistics.basis)
    within = round(basis.scale_px / _WITHIN)
    if not 2 * within < spacing_px <= reach - within:
        raise InputError(f"The spacing must be {2 * within + 1} to {reach - within} pixels.")
    shares, second = statistics.frequencies["share"].to_numpy(), []
    for i, j in PAIRS:
        step = (SQUARE[j] - SQUARE[i]) * spacing_px
        y, x = (
            slice(reach + int(at) - within, reach + int(at) + within + 1)
            for at in (step.imag, step.real)
        )
        if not (table := statistics.joint[:, :, y, x].sum(axis=(2, 3))).any():
            raise InputError(
                f"{statistics.name} has no two fragments at some of the square's displacements. "
                "Measure more images, or try another spacing."
            )
        second.append((1 - _PRIOR) * table / table.sum() + _PRIOR * np.outer(shares, shares))
    return np.tile(shares, (4, 1)), np.array(second)
