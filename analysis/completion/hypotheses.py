"""What each row of each table tests, as weights on the means of systems and conditions."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

import numpy as np
from scipy.linalg import helmert

from amodal.analysis.completion.measures import HUMAN
from amodal.analysis.mixed.result import LEAST_STIMULI


@dataclass(frozen=True)
class Design:
    systems: list[str]
    conditions: list[tuple[str, float]]  # shape class and gap, in order of gap within a class
    stimuli: np.ndarray  # [system, condition]: how many have a value

    @property
    def classes(self) -> list[str]:
        return list(dict.fromkeys(shape_class for shape_class, _ in self.conditions))

    def gaps(self, *classes: str) -> list[float]:
        """The gaps at which all these classes can be tested."""
        enough = self.stimuli.max(axis=0) >= LEAST_STIMULI
        usable = {condition for condition, ok in zip(self.conditions, enough, strict=True) if ok}
        gaps = sorted({gap for _, gap in usable})
        return [gap for gap in gaps if all((name, gap) in usable for name in classes)]

    def weights(
        self, system: str, shape_class: str, gaps: Sequence[float], by_gap: Any = 1.0
    ) -> np.ndarray:
        weights = np.zeros(self.stimuli.shape)
        columns = [self.conditions.index((shape_class, gap)) for gap in gaps]
        weights[self.systems.index(system), columns] = by_gap
        return weights


@dataclass(frozen=True)
class Hypothesis:
    """That every weighted sum of means is zero. Without weights, `note` says why it has no test."""

    labels: dict[str, Any]
    weights: np.ndarray | None  # [contrast, system, condition]
    note: str = ""


def tables(design: Design, gap_as_number: bool) -> dict[str, list[Hypothesis]]:
    """The hypotheses of every table, in the order in which to read them."""
    found = {"effects": _effects(design, gap_as_number)}
    if gap_as_number:
        for line in ("slope", "intercept"):
            found[f"{line}s"] = _lines(design, line)
            found[f"{line}_class_contrasts"] = _between_classes(design, line)
            found[f"{line}_system_contrasts"] = _between_systems(design, line)
    else:
        found["against_zero"] = _against_zero(design)
        found["gap_contrasts"] = _between_gaps(design)
    found["class_contrasts"] = _between_classes(design, "mean")
    found["system_contrasts"] = _between_systems(design, "mean")
    found["people_contrasts"] = against(design, HUMAN)
    return {name: rows for name, hypotheses in found.items() if (rows := list(hypotheses))}


def _by_gap(gaps: Sequence[float], summary: str) -> np.ndarray | None:
    """Weights for the mean over gaps, or for the slope or intercept of the least-squares line."""
    if len(gaps) < (1 if summary == "mean" else 2):
        return None
    mean = np.full(len(gaps), 1 / len(gaps))
    if summary == "mean":
        return mean
    centred = np.array(gaps) - mean @ gaps
    slope = centred / (centred @ centred)
    return slope if summary == "slope" else mean - (mean @ gaps) * slope


def _only(gaps: Sequence[float], design: Design) -> str:
    if len(gaps) == len({gap for _, gap in design.conditions}):
        return ""
    return f"Gaps of {', '.join(f'{gap:g}' for gap in gaps)}% only."


def _summary(
    design: Design, labels: dict[str, Any], summary: str, *terms: tuple[str, str]
) -> Iterator[Hypothesis]:
    """A summary over gaps for one system and class, less that for another if two are given."""
    if summary != "mean" and len({gap for _, gap in design.conditions}) < 2:
        return
    gaps = design.gaps(*(shape_class for _, shape_class in terms))
    by_gap = _by_gap(gaps, summary)
    if by_gap is None:
        yield Hypothesis(labels, None, "Not tested: too few gaps have data.")
        return
    first, *second = (design.weights(*term, gaps, by_gap) for term in terms)
    yield Hypothesis(labels, (first - sum(second))[None], _only(gaps, design))


def _lines(design: Design, summary: str) -> Iterator[Hypothesis]:
    for shape_class, system in product(design.classes, design.systems):
        labels = {"system": system, "shape_class": shape_class}
        yield from _summary(design, labels, summary, (system, shape_class))


def _between_classes(design: Design, summary: str) -> Iterator[Hypothesis]:
    for system, (first, second) in product(design.systems, combinations(design.classes, 2)):
        labels = {"system": system, "first": first, "second": second}
        yield from _summary(design, labels, summary, (system, first), (system, second))


def _between_systems(design: Design, summary: str) -> Iterator[Hypothesis]:
    for shape_class, (first, second) in product(design.classes, combinations(design.systems, 2)):
        labels = {"shape_class": shape_class, "first": first, "second": second}
        yield from _summary(design, labels, summary, (first, shape_class), (second, shape_class))


def _against_zero(design: Design) -> Iterator[Hypothesis]:
    for system, (shape_class, gap) in product(design.systems, design.conditions):
        labels = {"system": system, "shape_class": shape_class, "gap_percent": gap}
        yield Hypothesis(labels, design.weights(system, shape_class, [gap])[None])


def _between_gaps(design: Design) -> Iterator[Hypothesis]:
    for system, shape_class in product(design.systems, design.classes):
        gaps = [gap for name, gap in design.conditions if name == shape_class]
        for small, large in combinations(gaps, 2):
            labels = {"system": system, "shape_class": shape_class, "first": large, "second": small}
            weights = design.weights(system, shape_class, [large, small], [1, -1])
            yield Hypothesis(labels, weights[None])


def against(design: Design, reference: str) -> Iterator[Hypothesis]:
    models = [system for system in design.systems if system != reference]
    for (shape_class, gap), model in product(design.conditions, models):
        labels = {
            "shape_class": shape_class,
            "gap_percent": gap,
            "first": model,
            "second": reference,
        }
        first, second = (
            design.weights(system, shape_class, [gap]) for system in (model, reference)
        )
        yield Hypothesis(labels, (first - second)[None])


def _effects(design: Design, gap_as_number: bool) -> Iterator[Hypothesis]:
    """Main effects and interactions, each averaged over the other factors with equal weights.

    They need a full grid: the gaps that all classes have, and the systems with values on it.
    """
    classes = [name for name in design.classes if design.gaps(name)]
    gaps = design.gaps(*classes)
    columns = [design.conditions.index(condition) for condition in product(classes, gaps)]
    whole = (design.stimuli[:, columns] < LEAST_STIMULI).sum(axis=1) == 0
    systems, place = np.flatnonzero(whole), np.eye(len(design.conditions))[columns]
    left_out = [name for name in design.classes if name not in classes]
    left_out += [name for name, ok in zip(design.systems, whole, strict=True) if not ok]
    notes = [_only(gaps, design), f"Without {', '.join(left_out)}." if left_out else ""]

    levels = {"system": len(systems), "class": len(classes), "gap": len(gaps)}
    for term in (term for n in (1, 2, 3) for term in combinations(("gap", "system", "class"), n)):
        labels = {"term": " × ".join(term)}
        if not gaps or not len(systems):
            yield Hypothesis(labels, None, "Not tested: no gap has data for every class.")
        elif single := [factor for factor in term if levels[factor] < 2]:
            yield Hypothesis(labels, None, f"Not tested: only one {single[0]} to compare.")
        else:
            rows = {
                factor: helmert(n) if factor in term else np.full((1, n), 1 / n)
                for factor, n in levels.items()
            }
            if gap_as_number and "gap" in term:
                rows["gap"] = np.array([_by_gap(gaps, "slope")])
            by_system = rows["system"] @ np.eye(len(design.systems))[systems]
            by_condition = np.kron(rows["class"], rows["gap"]) @ place
            weights = np.kron(by_system[:, :, None], by_condition[:, None])
            yield Hypothesis(labels, weights, " ".join(filter(None, notes)))
