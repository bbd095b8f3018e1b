"""The keys of the shape-completion task's config, each checked by itself."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, ValidationInfo, field_validator

from amodal.conditions.fields import (
    ANY_CASE,
    Colour,
    Label,
    Number,
    Pages,
    Percent,
    Positive,
    Section,
    Whole,
)
from amodal.conditions.schema import MAX_TRIALS, StudyConfig, Text
from amodal.stimuli.sets import BUNDLED


class Condition(Section):
    shapes: Annotated[str, Field(min_length=1)]
    gap_percent: Annotated[Percent, Field(gt=0, lt=100)]
    trials: Annotated[Whole, Field(ge=1, le=MAX_TRIALS)]
    shape_class: Label | None = None

    @field_validator("shapes")
    @classmethod
    def _bundled_name_or_full_path(cls, shapes: str, info: ValidationInfo) -> str:
        if shapes.lower() in BUNDLED:
            return shapes.lower()
        if not info.context:  # a stored config, whose files need not exist any more
            return shapes
        try:
            return str(info.context["find_file"](shapes))
        except FileNotFoundError as error:
            raise ValueError(f"{error}, or name a bundled set: {', '.join(BUNDLED)}") from None

    @property
    def label(self) -> str:
        """The shape class in the data: as given, or else the set's name."""
        return self.shape_class or Path(self.shapes).stem

    @property
    def percent(self) -> float:
        """The gap in the data: 10, not 10.0."""
        return int(self.gap_percent) if self.gap_percent.is_integer() else self.gap_percent


class Look(Section):
    dots: Annotated[Whole, Field(ge=12, le=2000)] = 120
    radius_deg: Annotated[Positive, Field(le=45)] = 4
    dot_arcmin: Annotated[Positive, Field(le=120)] = 1.2
    dot_colour: Colour = (0, 0, 0)
    probe_arcmin: Annotated[Positive, Field(le=120)] = 6
    probe_colour: Colour = (220, 0, 0)
    centre: Annotated[Literal["shape", "visible", "probe_line"], ANY_CASE] = "visible"
    size_of: Annotated[Literal["shape", "visible"], ANY_CASE] = "shape"
    jitter_deg: Annotated[Number, Field(ge=0, le=45)] = 0


class Procedure(Section):
    practice_trials: Annotated[Whole, Field(ge=0, le=200)] = 5
    order: Annotated[Literal["blocked", "interleaved"], ANY_CASE] = "blocked"
    break_every: Annotated[Whole, Field(ge=1)] = 100
    blank_s: Annotated[Number, Field(ge=0, le=10)] = 0.3
    training_shapes: Annotated[Whole, Field(ge=0)] = 90
    reuse_shapes: bool = False


class Response(Section):
    step_arcmin: Annotated[Positive, Field(le=60)] = 1
    speed_deg_s: Annotated[Positive, Field(le=50)] = 4
    ramp_s: Annotated[Positive, Field(le=10)] = 1.5
    mouse: bool = False


class CompletionText(Text):
    instructions: Pages = (
        "You will see part of a shape's outline, drawn in dots, and one coloured dot.\n\n"
        "The coloured dot slides along a straight line across the gap. That line is not shown. "
        "Move the dot to where you think the missing part of the outline crosses it.\n\n"
        "Tap an arrow key for a small step, or hold it to move faster. "
        "Press Enter to confirm. There is no time limit.\n\nPress Enter to begin.",
    )


class CompletionKeys(StudyConfig):
    task: Annotated[Literal["completion"], ANY_CASE] = "completion"
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=200)]
    stimulus: Look = Look()
    procedure: Procedure = Procedure()
    response: Response = Response()
    text: CompletionText = CompletionText()

    @property
    def exact_at_deg(self) -> float:
        return self.stimulus.radius_deg
