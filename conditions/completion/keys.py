"""The keys of the shape-completion task's config, each checked by itself."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

from amodal.conditions.completion import instructions
from amodal.conditions.completion.condition import FACTORS, Condition
from amodal.conditions.fields import (
    ANY_CASE,
    Colour,
    Number,
    Page,
    Pages,
    Positive,
    Section,
    Whole,
)
from amodal.conditions.schema import MAX_TRIALS, StudyConfig, Text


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
    line_arcmin: Annotated[Positive, Field(le=120)] = 2
    gabor_arcmin: Annotated[Positive, Field(le=60)] = 10  # the wavelength
    fragment_arcmin: Annotated[Number, Field(ge=5, le=180)] = 20  # the length of an edge
    occluder_colour: Colour = (150, 150, 150)
    patch_deg: Annotated[Number, Field(ge=0.1, le=10)] = 0.5  # the radius
    tangent_arcmin: Annotated[Number, Field(ge=5, le=300)] = 40
    mask_s: Annotated[Number, Field(ge=0.004, le=10)] = 0.2
    fixation_arcmin: Annotated[Number, Field(ge=0, le=120)] = 0


def _names(value: Any) -> Any:
    return value.split(",") if isinstance(value, str) else value


Factor = Annotated[Literal[FACTORS], ANY_CASE]  # type: ignore[valid-type]


class Procedure(Section):
    practice_trials: Annotated[Whole, Field(ge=0, le=200)] = 5
    order: Annotated[Literal["blocked", "interleaved", "latin", "listed"], ANY_CASE] = "blocked"
    break_every: Annotated[Whole, Field(ge=1)] = 100
    blank_s: Annotated[Number, Field(ge=0, le=10)] = 0.3
    training_shapes: Annotated[Whole, Field(ge=0)] = 90
    reuse_shapes: bool = False
    between: Annotated[tuple[Factor, ...], BeforeValidator(_names)] = ()


class Response(Section):
    method: Annotated[Literal["adjust", "tangent", "choice", "draw"], ANY_CASE] = "adjust"
    step_arcmin: Annotated[Positive, Field(le=60)] = 1
    speed_deg_s: Annotated[Positive, Field(le=50)] = 4
    ramp_s: Annotated[Positive, Field(le=10)] = 1.5
    mouse: bool = False
    turn_step_deg: Annotated[Positive, Field(le=45)] = 1
    flash_after_s: Annotated[Number, Field(ge=0, le=60)] = 0.5
    flash_s: Annotated[Number, Field(ge=0.004, le=10)] = 0.1
    staircase_trials: Annotated[Whole, Field(ge=16, le=400)] = 40  # of a stimulus, in its two
    least_step_arcmin: Annotated[Positive, Field(le=120)] = 6
    confidence: Annotated[Whole, Field(ge=0, le=9)] = 0  # the number of ratings
    feedback: bool = False

    @field_validator("confidence", mode="before")
    @classmethod
    def _a_scale_or_none(cls, value: Any) -> Any:
        if str(value).lower() in ("1", "true", "yes"):
            raise ValueError("is not a scale; write the number of ratings, from 2 to 9")
        return 0 if str(value).lower() in ("false", "no", "none") else value

    @property
    def showings(self) -> int:
        """How many trials one answer takes."""
        return self.staircase_trials if self.method == "choice" else 1


class CompletionText(Text):
    instructions: Pages = (instructions.standard((), "adjust"),)
    confidence: Page = (
        "How sure are you?\n\nPress a number from 1 (a guess) to {highest} (certain)."
    )
    feedback: Page = "This is where the outline ran. Press Enter."
    unfinished: Page = "Draw all the way from one end of the gap to the other."


class CompletionKeys(StudyConfig):
    task: Annotated[Literal["completion"], ANY_CASE] = "completion"
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=MAX_TRIALS)]
    stimulus: Look = Look()
    procedure: Procedure = Procedure()
    response: Response = Response()
    text: CompletionText = CompletionText()

    @model_validator(mode="after")
    def _instructions_that_fit(self) -> Self:
        """The thesis's text stands for the standard one, also where a config has it written out."""
        if self.text.instructions == CompletionText().instructions:
            page = instructions.standard(self.conditions, self.response.method)
            object.__setattr__(self, "text", self.text.model_copy(update={"instructions": (page,)}))
        return self

    @property
    def trial_keys(self) -> tuple[str, ...]:
        return {
            "adjust": super().trial_keys,
            "tangent": (*super().trial_keys, "turn_left", "turn_right"),
            "choice": ("inside", "outside"),
            "draw": ("undo", "confirm"),
        }[self.response.method]

    @property
    def exact_at_deg(self) -> float:
        return self.stimulus.radius_deg
