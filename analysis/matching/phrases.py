"""How the matching report words its conditions and numbers."""

from typing import Any

from amodal.analysis.report.words import number
from amodal.conditions.fields import UNLIMITED

ALPHA = 0.05


def percent(share: float) -> str:
    return f"{number(100 * share, 1)}%"


def where(factor: str, level: Any) -> str:
    if factor == "occluded":
        return ("bare", "under cloth")[level]
    if factor == "distractor":
        return {"same": "within a category", "different": "across categories"}.get(level, level)
    return UNLIMITED if level == UNLIMITED else f"at {level} s"


def group_of(row: Any) -> str:
    return f"{where('occluded', row.occluded)}, {where('duration_s', row.duration_s)}"
