"""The factors that vary in a study. Within the analysis, one label names a trial's levels.

A table has the column `levels`, like "style=line; rotation_deg=180", only if a factor varies. A
*condition* is a shape class with a gap, and a *cell* is a condition at one such label.
"""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

CONDITION = ["shape_class", "gap_percent"]
LEVELS = "levels"
_IN_ORDER = ("dots", "line", "filled", "gabors", "fragments", "none", "opaque", "illusory")


def cell(frame: pd.DataFrame) -> list[str]:
    """The columns that name a row's cell."""
    return [*CONDITION, LEVELS] if LEVELS in frame else CONDITION


def text(level: Any) -> str:
    """Empty where the factor does not apply."""
    if pd.isna(level):
        return ""
    return level if isinstance(level, str) else f"{level:.10g}"


def labelled(rows: pd.DataFrame, factors: Sequence[str]) -> pd.DataFrame:
    """With the label of those factors that vary among the rows."""
    own = {name: rows[name].map(text) for name in factors if name in rows}
    own = {name: levels for name, levels in own.items() if levels[levels != ""].nunique() > 1}
    if not own:
        return rows
    labels = [
        "; ".join(map("=".join, zip(own, row, strict=True)))
        for row in zip(*own.values(), strict=True)
    ]
    return rows.assign(**{LEVELS: labels})


def split(label: str) -> dict[str, str]:
    return dict(pair.split("=") for pair in label.split("; ")) if label else {}


def value(level: str) -> Any:
    with suppress(ValueError):
        if text(number := float(level)) == level:
            return int(number) if number.is_integer() else number
    return level or None


def rank(level: str) -> tuple[Any, ...]:
    """Numbers by size, and then words, the usual one first."""
    if isinstance(number := value(level), int | float):
        return 1, number
    return (2, _IN_ORDER.index(level)) if level in _IN_ORDER else (3 * bool(level), 0, level)


def ordered(labels: Iterable[str]) -> list[str]:
    return sorted(set(labels), key=lambda label: [rank(level) for level in split(label).values()])


def name(label: str) -> str:
    """For a title: "line, rotation 180°"."""
    return ", ".join(phrase(*pair) for pair in split(label).items() if pair[1])


def phrase(factor: str, level: str) -> str:
    level = level.replace("-", "−") if isinstance(value(level), int | float) else level
    if factor == "style":
        return level
    if factor == "occluder":
        return "no occluder" if level == "none" else f"{level} occluder"
    if factor in ("mirrored", "mask") and level in "01":
        return {"mirrored": ("unmirrored", "mirrored"), "mask": ("no mask", "mask")}[factor][
            int(level)
        ]
    for ending, unit in (("_deg", "°"), ("_s", " s")):
        if factor.endswith(ending):
            factor, level = factor.removesuffix(ending), level + unit * level[-1].isdigit()
    return f"{factor.replace('_', ' ')} {level}"


def expanded(frame: pd.DataFrame) -> pd.DataFrame:
    """With a column for each factor after the label's, unless it has those already."""
    if LEVELS not in frame or not len(known := frame[LEVELS].dropna().unique()):
        return frame
    levels = {label: {k: value(v) for k, v in split(label).items()} for label in known}
    before = list(frame.columns[: frame.columns.get_loc(LEVELS)])
    if before and before[-1] in CONDITION:  # a table of cells: put their levels in order
        rows = frame.groupby(before, sort=False, dropna=False).ngroup()
        frame = frame.iloc[np.lexsort((pd.Index(ordered(known)).get_indexer(frame[LEVELS]), rows))]
    frame = frame.reset_index(drop=True)
    for factor in reversed(levels[known[0]]):
        if factor not in frame:
            own = [levels[label][factor] if label in levels else None for label in frame[LEVELS]]
            frame.insert(
                frame.columns.get_loc(LEVELS) + 1, factor, pd.Series(own, frame.index, object)
            )
    return frame


def for_files(frame: pd.DataFrame) -> pd.DataFrame:
    return expanded(frame).drop(columns=LEVELS, errors="ignore")
