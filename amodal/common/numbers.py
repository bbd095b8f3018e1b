"""Numbers as people type them and spreadsheets save them."""

import math
import re
from collections.abc import Iterable

_TIDY = str.maketrans("−–\u00a0\u202f－＋．０１２３４５６７８９", "--  -+.0123456789")
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([., '’])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell shows to be decimal: `0,5` does, `1,500` does not."""
    return {
        mark
        for cell in cells
        for mark in ".,"
        if mark in cell and _PLAIN.fullmatch(cell) and not _GROUPED.fullmatch(cell)
    }


def could_be_thousands(text: str) -> bool:
    """Whether the text is one of two numbers, as `1,500` and `1.500` are."""
    return bool(_GROUPED.fullmatch(text) and _PLAIN.fullmatch(text))


def parse_number(text: str, marks: set[str] | None = None) -> float:
    """Read a finite number, given the decimal marks that its file is known to use.

    A ValueError says what is wrong, in words that follow the value in a message.
    """
    text, marks = text.translate(_TIDY).strip(), marks or set()
    grouped, plain = _GROUPED.fullmatch(text), _PLAIN.fullmatch(text)
    if grouped and plain:
        mark = grouped[1]
        if mark == "," and len(marks) != 1:
            raise ValueError("could be a decimal or thousands; write it like 1.5 or 1500")
        if marks and mark not in marks:
            text = text.replace(mark, "")
    elif grouped:
        text = text.replace(grouped[1], "")
    elif not plain:
        raise ValueError("is not a number; write it like 12 or 0.5")
    value = float(text.replace(",", "."))
    if not math.isfinite(value):
        raise ValueError("is too large")
    return value
