"""Numbers and lists as a report writes them."""

from collections.abc import Iterable
from typing import Any

import pandas as pd


def number(value: float, digits: int = 3, signed: bool = False) -> str:
    """With a true minus sign, and a dash for a value that is undefined."""
    if pd.isna(value):
        return "–"
    return f"{value:{'+' if signed else ''}z.{digits}f}".replace("-", "−")


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def said_p(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"


def interval(value: float, low: float, high: float, digits: int = 3) -> str:
    if pd.isna(low):
        return number(value, digits)
    return f"{number(value, digits)} [{number(low, digits)}, {number(high, digits)}]"


def listed(items: Iterable[object], most: int = 12, last: str = "and") -> str:
    """ "a, b and c", cut short after `most`."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most:] = [f"{len(words) - most} more"]
    return f" {last} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def counted(count: int, noun: str, plural: str = "") -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def either(values: Iterable[Any]) -> str:
    """Sessions may differ, and then every value is given."""
    words = (f"{value:g}" if isinstance(value, float) else str(value) for value in values)
    return listed(dict.fromkeys(words), most=100, last="or")
