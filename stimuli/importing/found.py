"""What the readers are given, and what they give back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from amodal.stimuli.geometry import Points
from amodal.stimuli.spacing import checked_outline

LIMIT_OUTLINES = 5000  # in one file of annotations, specimens or labels
Axes = Literal["auto", "y-up", "y-down", "row-column"]
Figure = Literal["auto", "dark", "light", "labels"]


class NoOutline(ValueError):
    """The file holds no outline at all. In a folder, such a file is simply not a shape."""


@dataclass(frozen=True)
class Options:
    figure: Figure = "auto"
    axes: Axes = "auto"
    credit: str = ""
    licence: str = ""


@dataclass(frozen=True, eq=False)
class Found:
    """One outline of a file or, with no points, a refusal whose reason is the remark."""

    points: Points | None
    remark: str = ""
    name: str = ""  # as the file gives it
    place: str = ""  # where in the file
    notes: Mapping[str, str] = field(default_factory=dict)


def joined(*remarks: str) -> str:
    return "; ".join(filter(None, remarks))


def check_count(count: int, things: str) -> None:
    if count > LIMIT_OUTLINES:
        raise ValueError(f"it has {count} {things}, and the limit is {LIMIT_OUTLINES}; split it")


def attempt(
    read: Callable[[], tuple[Points, str]],
    name: str = "",
    place: str = "",
    notes: Mapping[str, str] | None = None,
) -> Found:
    """Read and check one outline and its remark; a bad one does not stop the rest of its file."""
    try:
        points, remark = read()
        return Found(checked_outline(points), remark, name, place, notes or {})
    except ValueError as error:
        return Found(None, str(error), name, place)
