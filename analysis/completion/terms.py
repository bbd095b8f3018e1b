"""The main effects, interactions and contrasts of a study's factors, as weights on its cells.

Lists cross fully, but separate conditions need not. So a term is averaged over those combinations
of everything else at which all of its own levels were shown.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import combinations
from math import prod
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import helmert

from amodal.analysis.completion import levels
from amodal.analysis.completion.levels import CONDITION
from amodal.analysis.report.words import listed

Contrasts = Mapping[str, tuple[Sequence[Any], np.ndarray]]  # by column: levels, [contrast, level]
_NAMES = {"gap_percent": "gap", "shape_class": "class"}


@dataclass(frozen=True)
class Term:
    labels: dict[str, Any]
    weights: np.ndarray | None  # [contrast, cell]
    note: str = ""


@dataclass(frozen=True, eq=False)
class Cells:
    table: pd.DataFrame  # the condition and a column for each factor; the index counts cells
    count: int  # with those that have too few answers to be in the table

    @classmethod
    def of(cls, cells: Sequence[tuple], usable: Any = slice(None)) -> "Cells":
        rows = [dict(zip(CONDITION, own, strict=False)) | levels.split(own[2]) for own in cells]
        return cls(pd.DataFrame(rows)[usable], len(cells))

    @property
    def factors(self) -> list[str]:
        return [name for name in self.table.columns[len(CONDITION) :] if len(self.levels(name)) > 1]

    def levels(self, factor: str) -> list[str]:
        return sorted(set(self.table[factor]) - {""}, key=levels.rank)

    def effects(self, gap_as_number: bool) -> Iterator[Term]:
        """Each factor alone, with the gap, with the class, and with each other factor."""
        whole = {name: _all_levels(self.levels(name)) for name in self.factors}
        for name, own in whole.items():
            yield self._term({"term": name}, {name: own})
        for name, own in whole.items():
            for other in reversed(CONDITION):
                parts = self.table[self.table[name] != ""].groupby(other)[name].nunique()
                if len(shown := parts.index[parts == len(own[0])].tolist()) > 1:
                    contrasts = _all_levels(shown)
                    if gap_as_number and other == "gap_percent":
                        centred = np.array(shown) - np.mean(shown)
                        contrasts = shown, centred[None] / (centred @ centred)
                    yield self._term(
                        {"term": f"{name} × {_NAMES[other]}"}, {name: own, other: contrasts}
                    )
        for pair in combinations(whole, 2):
            term = self._term({"term": " × ".join(pair)}, {name: whole[name] for name in pair})
            if term.weights is not None:
                yield term

    def contrasts(self) -> Iterator[Term]:
        """Each level less each earlier one."""
        for name in self.factors:
            for second, first in combinations(self.levels(name), 2):
                labels = {"factor": name, "first": first, "second": second}
                yield self._term(labels, {name: ([first, second], np.array([[1.0, -1.0]]))})

    def _term(self, labels: dict[str, Any], contrasts: Contrasts) -> Term:
        table, sizes = self.table, [len(own) for own, _ in contrasts.values()]
        places = np.array(
            [pd.Index(own).get_indexer(table[k]) for k, (own, _) in contrasts.items()]
        )
        among = (places >= 0).all(axis=0)
        rows = table[among].assign(_place=np.ravel_multi_index(places[:, among], sizes), _all=0)

        def complete(held: list[str]) -> pd.Series:
            return rows.groupby(held)["_place"].transform("nunique") == prod(sizes)

        held, loose = ["_all", *(key for key in CONDITION if key not in contrasts)], list[str]()
        if not complete(held).any():
            return Term(labels, None, "Not tested: no gap and class has all these levels.")
        for other in (key for key in table.columns[len(CONDITION) :] if key not in contrasts):
            (held if complete([*held, other]).any() else loose).append(other)
        whole, rows = complete(held), rows[complete(held)]
        share = (
            1
            / rows.groupby([*held, "_place"])["_all"].transform("size")
            / rows.groupby(held).ngroups
        )
        matrix = reduce(np.kron, [own for _, own in contrasts.values()])
        weights = np.zeros((len(matrix), self.count))
        weights[:, rows.index] = matrix[:, rows["_place"]] * share.to_numpy()
        notes = ["Where all these levels were shown."] * (not whole.all())
        if tied := [
            other
            for other in loose
            if len(set(rows[other]) - {""}) > 1 and "" not in set(rows[other])
        ]:
            notes.append(f"It cannot be told from {listed(tied)}, which changes with it.")
        return Term(labels, weights, " ".join(notes))


def _all_levels(shown: Sequence[Any]) -> tuple[Sequence[Any], np.ndarray]:
    return shown, helmert(len(shown))
