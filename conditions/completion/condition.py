"""One row of the completion task's conditions: its shapes, its gap and its factors' levels."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    ValidationInfo,
    field_validator,
    model_validator,
)

from amodal.conditions.fields import (
    ANY_CASE,
    UNLIMITED,
    Duration,
    Label,
    Number,
    Percent,
    Positive,
    Section,
    Several,
    Whole,
    refuse,
)
from amodal.conditions.schema import MAX_TRIALS
from amodal.stimuli.geometry import MIDDLE
from amodal.stimuli.sets import BUNDLED

INDUCERS = "inducers"
MAX_CROSSED = 1000  # combinations of one row's levels

# A level of each factor, as the data spell it. None means that the factor does not apply.
Levels = dict[str, Any]
USUAL: Levels = {
    "style": "dots",
    "occluder": "none",
    "rotation_deg": 0,
    "mirrored": 0,
    "duration_s": UNLIMITED,
    "mask": None,
    "orientation_jitter_deg": None,
    "position_jitter_deg": None,
    "probe_at": MIDDLE,
}
GEOMETRY = (
    *("angle_deg", "second_angle_deg", "curvature", "second_curvature"),
    *("separation_deg", "length_deg"),
)
FACTORS = (*USUAL, *GEOMETRY)
PIECES = ("gabors", "fragments")  # the styles of separate elements
JITTERS = {"orientation_jitter_deg": PIECES, "position_jitter_deg": ("fragments",)}


def _distinct(levels: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(levels)) < len(levels):
        raise ValueError("has a level twice; keep one, and use `repeats` to show a stimulus again")
    return levels


def _degrees(value: Any) -> Any:
    if isinstance(value, str) and re.fullmatch(r"-?\d+,\d{2,}", value):
        raise ValueError(f"could be one angle or two; write [{value}] or {value.replace(',', '.')}")
    return value.rstrip("° ") if isinstance(value, str) else value


Level = TypeVar("Level")
Some = Annotated[Several[Level], AfterValidator(_distinct)]
Degrees = Annotated[Number, BeforeValidator(_degrees)]
Style = Literal["dots", "line", "filled", "gabors", "fragments"]
Rise = Annotated[Degrees, Field(ge=-85, le=85)]
Curvature = Annotated[Number, Field(ge=-5, le=5)]
Length = Annotated[Number, Field(ge=0.3, le=60)]


class Condition(Section):
    # The columns that make a table's header, for each kind of row.
    HEADERS: ClassVar = (
        ("shapes", "gap_percent", "trials"),
        ("shapes", "gap_percent", "shape", "first_hidden"),
        ("shapes", "angle_deg"),
    )

    shapes: Annotated[str, Field(min_length=1)]
    gap_percent: Annotated[Percent, Field(gt=0, lt=100)] | None = None
    trials: Annotated[Whole, Field(ge=1, le=MAX_TRIALS)] = 1
    shape_class: Label | None = None
    shape: Annotated[str, Field(min_length=1)] | None = None
    first_hidden: Annotated[Whole, Field(ge=0)] | None = None
    chosen_for: Label | None = None  # the models that `amodal design` picked it to separate
    repeats: Annotated[Whole, Field(ge=1, le=MAX_TRIALS)] = 1
    range_deg: Annotated[Positive, Field(le=45)] | None = None
    start_deg: Number | None = None

    style: Some[Annotated[Style, ANY_CASE]] = ("dots",)
    occluder: Some[Annotated[Literal["none", "opaque", "illusory"], ANY_CASE]] = ("none",)
    rotation_deg: Some[Annotated[Degrees, Field(ge=-360, le=360)]] = (0,)
    mirrored: Some[bool] = (False,)
    duration_s: Some[Duration] = (None,)
    mask: Some[bool] = (False,)
    orientation_jitter_deg: Some[Annotated[Degrees, Field(ge=0, le=90)]] = (0,)
    position_jitter_deg: Some[Annotated[Degrees, Field(ge=0, le=5)]] = (0,)
    probe_at: Some[Annotated[Number, Field(ge=0.05, le=0.95)]] = (MIDDLE,)

    angle_deg: Some[Rise] | None = None
    second_angle_deg: Some[Rise] | None = None
    curvature: Some[Curvature] | None = None
    second_curvature: Some[Curvature] | None = None
    separation_deg: Some[Length] | None = None
    length_deg: Some[Length] | None = None

    @field_validator("shapes")
    @classmethod
    def _bundled_name_or_full_path(cls, shapes: str, info: ValidationInfo) -> str:
        if shapes.lower() in (*BUNDLED, INDUCERS):
            return shapes.lower()
        if not info.context:  # a stored config, whose files need not exist any more
            return shapes
        try:
            return str(info.context["find_file"](shapes))
        except FileNotFoundError as error:
            raise ValueError(f"{error}, or name a bundled set: {', '.join(BUNDLED)}") from None

    @model_validator(mode="after")
    def _keys_of_its_kind(self) -> Self:
        refuse(self, [((key,), text) for key, text in self._misplaced()])
        return self

    def _misplaced(self) -> Iterator[tuple[str, str]]:
        needed = ["gap_percent"]
        foreign: tuple[str, ...] = GEOMETRY
        if self.inducers:
            needed, foreign = ["angle_deg"], ("gap_percent", "shape", "first_hidden")
        elif self.shape is not None or self.first_hidden is not None:
            needed += ["shape", "first_hidden"]
        elif "trials" not in self.model_fields_set:
            yield "trials", "is missing; add it"
        yield from ((key, "is missing; add it") for key in needed if getattr(self, key) is None)
        for key in foreign:
            if getattr(self, key) is not None:
                mend = "does not apply to inducers" if self.inducers else "needs `shapes: inducers`"
                yield key, f"{mend}; remove it from this condition"
        sizes = {key: len(getattr(self, key) or [0]) for key in FACTORS}
        if prod(sizes.values()) > MAX_CROSSED:
            widest = max(FACTORS, key=sizes.__getitem__)
            yield widest, f"makes over {MAX_CROSSED} combinations with the other lists; shorten one"

    @property
    def inducers(self) -> bool:
        return self.shapes == INDUCERS

    @property
    def drawn(self) -> bool:
        """Whether its shapes and gaps are drawn at random, `trials` of them."""
        return self.shape is None and not self.inducers

    @property
    def label(self) -> str:
        """The shape class in the data: as given, or else the set's name."""
        return self.shape_class or Path(self.shapes).stem

    @property
    def percent(self) -> Any:
        """The gap in the data: 10, not 10.0. Inducers have none."""
        return _plain(self.gap_percent)

    @cached_property
    def crossed(self) -> list[Levels]:
        """Every combination of its factors' levels."""
        given = {key: getattr(self, key) for key in FACTORS}
        if self.inducers:
            usual = {"curvature": (0,), "separation_deg": (6,), "length_deg": (2.5,)}
            given |= {key: own for key, own in usual.items() if given[key] is None}
        found = {}
        for values in product(*(own or (None,) for own in given.values())):
            levels = dict(zip(given, map(_plain, values), strict=True))
            if levels["duration_s"] is None:
                levels |= {"duration_s": UNLIMITED, "mask": None}
            levels |= {key: None for key, own in JITTERS.items() if levels["style"] not in own}
            found[tuple(levels.values())] = levels
        return list(found.values())


def _plain(value: Any) -> Any:
    whole = isinstance(value, bool) or (isinstance(value, float) and value.is_integer())
    return int(value) if whole else value


def varying(combinations: list[Levels]) -> list[str]:
    """The factors that take more than one level."""
    return [key for key in FACTORS if len({each.get(key) for each in combinations} - {None}) > 1]
