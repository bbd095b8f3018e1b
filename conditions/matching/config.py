"""The config of the matching task."""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field, ValidationInfo, field_validator

from amodal.conditions.fields import (
    ANY_CASE,
    UNLIMITED,
    Colour,
    Duration,
    Label,
    Number,
    Page,
    Pages,
    Section,
    Several,
    Whole,
)
from amodal.conditions.schema import Display, Fault, StudyConfig, Text
from amodal.stimuli.objects.meshes import ENDINGS
from amodal.stimuli.objects.shelves import BUILT_IN, EVERYDAY, mesh_files

MOST_PIXELS = 400 * 400 * 1500  # in all pictures of one kind; more would overfill a session's file
SPACING = 1.04  # from one picture's centre to the next, in sides


def _distinct(levels: tuple[Any, ...]) -> tuple[Any, ...]:
    if len(set(levels)) < len(levels):
        raise ValueError("has an entry twice; keep one")
    return levels


class Condition(Section):
    distractor: Annotated[Literal["same", "different"], ANY_CASE]  # its category
    trials: Annotated[Whole, Field(ge=1, le=1500)]
    objects: Annotated[str, Field(min_length=1)] = EVERYDAY
    categories: Several[Annotated[Label, AfterValidator(str.casefold)]] | None = None

    @field_validator("objects")
    @classmethod
    def _everyday_or_full_path(cls, objects: str, info: ValidationInfo) -> str:
        if objects.lower() == EVERYDAY:
            return EVERYDAY
        try:  # a stored config has no context, and its folder need not exist any more
            return str(info.context["find_file"](objects, "folder")) if info.context else objects
        except FileNotFoundError as error:
            raise ValueError(f"{error}, or write {EVERYDAY}") from None

    @cached_property
    def shelves(self) -> dict[str, list[Path]]:
        """Every category of its `objects`, with its files. The built-in ones have none."""
        if self.objects == EVERYDAY:
            return {name: [] for name in BUILT_IN}
        return mesh_files(Path(self.objects))

    @property
    def chosen(self) -> list[str]:
        return sorted(set(self.categories or self.shelves))

    def faults(self) -> Iterator[tuple[str, str]]:
        if not self.shelves:
            yield "objects", f"holds no mesh; put in files that end in {', '.join(ENDINGS)}"
        elif unknown := [name for name in self.chosen if name not in self.shelves]:
            yield "categories", f"names {unknown[0]}; choose from {', '.join(self.shelves)}"
        elif self.distractor == "different" and len(self.chosen) < 2:
            yield "distractor", "needs two categories; give a folder of meshes one folder for each"
        elif self.distractor == "same":
            for name in (name for name in self.chosen if len(self.shelves[name]) == 1):
                yield "distractor", f"needs two objects of {name}; add one, or leave it out"


class Groups(Section):
    """Each participant has one level of each."""

    occluded: Annotated[Several[bool], AfterValidator(_distinct)] = (False, True)
    duration_s: Annotated[Several[Duration], AfterValidator(_distinct)] = (1, 2, None)

    @property
    def levels(self) -> list[dict[str, Any]]:
        """Of each group, as the data spell them."""
        return [
            {"occluded": int(occluded), "duration_s": UNLIMITED if s is None else float(s)}
            for occluded, s in product(self.occluded, self.duration_s)
        ]


class Look(Section):
    size_deg: Annotated[Number, Field(ge=1, le=40)] = 9
    pixels: Annotated[Whole, Field(ge=112, le=1024)] = 400
    rotation_deg: Annotated[Number, Field(ge=5, le=180)] = 35
    up: Annotated[Literal["y", "z"], ANY_CASE] = "y"


class Procedure(Section):
    practice_trials: Annotated[Whole, Field(ge=0, le=50)] = 4
    break_every: Annotated[Whole, Field(ge=1)] = 60
    blank_s: Annotated[Number, Field(ge=0, le=10)] = 0.5


class DarkDisplay(Display):
    background: Colour = (24, 24, 24)  # that of the pictures


class MatchingText(Text):
    instructions: Pages = (
        "You will see an object at the top, which may be under a cloth, and two objects below it."
        " One of those two is the same object, turned another way.\n\n"
        "Press Left or Right to say which. The pictures may vanish before you answer.\n\n"
        "Press Enter to begin.",
    )
    prompt: Page = "Left or right?"


class MatchingConfig(StudyConfig):
    task: Annotated[Literal["matching"], ANY_CASE]
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=200)]
    display: DarkDisplay = DarkDisplay()
    groups: Groups = Groups()
    stimulus: Look = Look()
    procedure: Procedure = Procedure()
    text: MatchingText = MatchingText()

    @property
    def trial_keys(self) -> tuple[str, ...]:
        return ("left", "right")

    @property
    def exact_at_deg(self) -> float:
        return self.stimulus.size_deg * SPACING / 2

    @property
    def reach_deg(self) -> tuple[float, float]:
        reach = self.stimulus.size_deg * (SPACING + 1) / 2
        return reach, reach

    def faults(self) -> Iterator[Fault]:
        for i, condition in enumerate(self.conditions):
            yield from ((("conditions", i, key), text) for key, text in condition.faults())
        most = MOST_PIXELS // max(self.stimulus.pixels, 400) ** 2
        if sum(c.trials for c in self.conditions) > most:
            yield ("conditions",), f"has over {most} trials, the limit at these pixels; use fewer"
        if problem := self.off_screen(self.reach_deg):
            yield ("stimulus", "size_deg"), f"does not fit: {problem}"
