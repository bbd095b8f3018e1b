"""Sets of superpixels with the least ratio of boundary gap to area, by parametric max-flow.

After Levinshtein, Sminchisescu and Dickinson. For a given λ, one minimum cut finds the set with the
least gap − λ · area. The least ratio is the λ at which that minimum is 0, and larger λ give ever
larger sets.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import maxflow
import numpy as np

_ROUNDING = 1e-10


def minimum_cut(pairs: np.ndarray, weights: np.ndarray, costs: np.ndarray) -> np.ndarray:
    """The set with the least sum of its members' costs and the weights of the pairs it parts."""
    graph = maxflow.GraphFloat(len(costs), len(pairs))
    nodes = graph.add_nodes(len(costs))
    if len(pairs):
        graph.add_edges(pairs[:, 0], pairs[:, 1], weights, weights)
    graph.add_grid_tedges(nodes, np.maximum(costs, 0), np.maximum(-costs, 0))
    graph.maxflow()
    return np.asarray(graph.get_grid_segments(nodes))  # true on the sink's side


@dataclass(frozen=True, eq=False)
class Graph:
    """A set is an array of true and false, one for each node."""

    pairs: np.ndarray  # [edge, 2]
    gaps: np.ndarray  # of each edge
    rims: np.ndarray  # each node's gap along the picture's frame
    areas: np.ndarray
    allowed: np.ndarray
    needed: np.ndarray

    def gap(self, chosen: np.ndarray) -> float:
        parted = chosen[self.pairs[:, 0]] != chosen[self.pairs[:, 1]]
        return float(self.gaps @ parted + self.rims @ chosen)

    def ratio(self, chosen: np.ndarray) -> float:
        return self.gap(chosen) / float(self.areas @ chosen)

    def without(self, chosen: np.ndarray) -> "Graph":
        return replace(self, allowed=self.allowed & ~chosen)

    def at(self, lam: float) -> np.ndarray:
        costs = self.rims - lam * self.areas
        sure = 2 * (self.gaps.sum() + abs(costs).sum()) + 1
        costs = np.where(self.needed, -sure, np.where(self.allowed, costs, sure))
        return minimum_cut(self.pairs, self.gaps, costs)

    def best(self) -> np.ndarray:
        """The exact optimum, by Dinkelbach's steps. Some node must be allowed."""
        chosen = self.allowed | self.needed
        while (found := self.at(lam := self.ratio(chosen))).any():
            if self.ratio(found) >= lam * (1 - _ROUNDING):
                break
            chosen = found
        return chosen

    def between(self, small: np.ndarray, large: np.ndarray) -> Iterator[np.ndarray]:
        """The optimum of every λ between those of two nested ones, coarse to fine."""
        spans = [(small, large)]
        for low, high in spans:
            if (more := self.areas @ high - self.areas @ low) > 0:
                found = self.at((self.gap(high) - self.gap(low)) / more)
                if self.areas @ low < self.areas @ found < self.areas @ high:
                    yield found
                    spans += [(low, found), (found, high)]
