"""The config of the motion task. Its conditions make it one of extrapolation or of smoothness."""

import math
from collections.abc import Iterator
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from amodal.conditions.fields import ANY_CASE, Colour, Number, Pages, Section, Whole
from amodal.conditions.schema import MAX_TRIALS, Fault, StudyConfig, Text
from amodal.stimuli.motion import Arc, Bend, Sampling

MAX_STAIRCASES = 60
BEND_SDS = 5  # an interval spans at least this many SDs of a bend's rounding
ROOM_TO_ROUND_MS = 10  # kept between a standard and the smoothest path, for smoother tests
# As a share of a bend's length: half of it, plus its bottom's height of under 0.8 / BEND_SDS.
BEND_REACH = 0.7

Seconds = Annotated[Number, Field(ge=0, le=10)]
Duration = Annotated[Number, Field(ge=0.1, le=5)]
Degrees = Annotated[Number, Field(ge=0.02, le=45)]
Frames = Annotated[Whole, Field(le=100)]
STEPS = BeforeValidator(lambda steps: [steps] if isinstance(steps, str) else steps)


class Condition(Section):
    """One staircase."""

    trials: Annotated[Whole, Field(ge=1, le=2000)]
    curvature_per_deg: Annotated[Number, Field(ge=0)] | None = None
    frames_shown: Annotated[Frames, Field(ge=1)] = 1
    frames_hidden: Annotated[Frames, Field(ge=0)] = 0
    standard_ms: Annotated[Number, Field(ge=1)] | None = None


class Look(Section):
    speed_deg_s: Annotated[Number, Field(ge=0.5, le=60)] = 5
    rotation_deg: Annotated[Number, Field(ge=0, le=45)] = 5
    target_radius_deg: Degrees = 0.437
    target_colour: Colour = (0, 0, 0)
    fixation_colour: Colour = (0, 0, 0)
    cue_colour: Colour = (255, 255, 255)


class Extrapolation(Section):
    duration_s: Duration = 0.75
    occluder_radius_deg: Annotated[Degrees, Field(ge=1)] = 6.55
    occluder_colour: Colour = (128, 128, 128)
    tick_length_deg: Degrees = 0.364
    frames_hz: Annotated[Number, Field(ge=20, le=1000)] = 160
    start_within_deg: Annotated[Number, Field(ge=0, le=85)] = 20
    limit_deg: Annotated[Number, Field(ge=10, le=85)] = 60
    steps_deg: Annotated[
        tuple[Annotated[Number, Field(ge=0.25, le=20)], ...], STEPS, Field(min_length=1)
    ] = (8, 4, 2)


class Smoothness(Section):
    duration_s: Duration = 1
    pause_s: Seconds = 0.5
    turn_deg: Annotated[Number, Field(ge=5, le=150)] = 60
    jitter_deg: Annotated[Number, Field(ge=0, le=10)] = 0.5
    steps_log10: Annotated[
        tuple[Annotated[Number, Field(ge=0.01, le=0.5)], ...], STEPS, Field(min_length=1)
    ] = (0.3, 0.2, 0.1)


class Procedure(Section):
    practice_trials: Annotated[Whole, Field(ge=0, le=200)] = 5
    break_every: Annotated[Whole, Field(ge=1)] = 100
    fixation_s: Seconds = 0.5
    cue_delay_s: Seconds = 0.1
    cue: Annotated[Literal["tone", "visual"], ANY_CASE] = "tone"
    max_repeats_percent: Annotated[Whole, Field(ge=0, le=100)] = 20


_SIGNAL = "Keep your eyes on the small dot. After the tone, or when that dot changes colour, "
_INSTRUCTIONS = {
    "extrapolation": (
        "A disk will move behind a half-circle. Would it come out above or below the tick mark?"
        f"\n\n{_SIGNAL}press Up for above or Down for below.\n\nPress Enter to begin."
    ),
    "smoothness": (
        "A disk will move along a bent path, twice. Which time did it turn more smoothly?"
        f"\n\n{_SIGNAL}press 1 for the first or 2 for the second.\n\nPress Enter to begin."
    ),
}


class MotionText(Text):
    instructions: Pages = ()


class MotionConfig(StudyConfig):
    task: Annotated[Literal["motion"], ANY_CASE]
    conditions: Annotated[tuple[Condition, ...], Field(min_length=1, max_length=MAX_STAIRCASES)]
    stimulus: Look = Look()
    extrapolation: Extrapolation = Extrapolation()
    smoothness: Smoothness = Smoothness()
    procedure: Procedure = Procedure()
    text: MotionText = MotionText()

    @model_validator(mode="after")
    def _instructions_suit_the_judgement(self) -> Self:
        if not self.text.instructions:
            pages = (_INSTRUCTIONS[self.judgement],)
            object.__setattr__(self, "text", self.text.model_copy(update={"instructions": pages}))
        return self

    @property
    def judgement(self) -> Literal["extrapolation", "smoothness"]:
        return "extrapolation" if self.conditions[0].standard_ms is None else "smoothness"

    @property
    def trial_keys(self) -> tuple[str, ...]:
        return ("up", "down") if self.judgement == "extrapolation" else ("first", "second")

    @property
    def exact_at_deg(self) -> float:
        """Where the target starts."""
        times_s = {
            "extrapolation": self.extrapolation.duration_s,
            "smoothness": self.smoothness.duration_s / 2,
        }
        return min(self.stimulus.speed_deg_s * times_s[self.judgement], 45)

    @property
    def reach_deg(self) -> tuple[float, float]:
        """The origin is the screen's centre. A bound that holds at any rotation and level."""
        look, far, near = self.stimulus, self.extrapolation, self.smoothness
        if self.judgement == "smoothness":
            reach = look.speed_deg_s * near.duration_s * BEND_REACH + near.jitter_deg
            return reach + look.target_radius_deg, reach + look.target_radius_deg
        starts = [self.arc(c).at(-far.duration_s) for c in self.conditions]
        length, edge = look.speed_deg_s * far.duration_s, far.occluder_radius_deg
        rise = max(y for _, y in starts) + length * math.sin(math.radians(look.rotation_deg))
        x, y = (max(r + look.target_radius_deg, edge + far.tick_length_deg) for r in (length, rise))
        return x, y

    def arc(self, condition: Condition) -> Arc:
        own, sampling = self.extrapolation, Sampling()
        if condition.frames_hidden:
            sampling = Sampling(condition.frames_shown, condition.frames_hidden, own.frames_hz)
        curvature, speed = condition.curvature_per_deg or 0.0, self.stimulus.speed_deg_s
        return Arc(curvature, speed, own.duration_s, own.occluder_radius_deg, sampling)

    def bend(self, smoothness_ms: float) -> Bend:
        own = self.smoothness
        return Bend(smoothness_ms / 1000, own.turn_deg, self.stimulus.speed_deg_s, own.duration_s)

    @property
    def smoothest_ms(self) -> float:
        return 1000 * self.smoothness.duration_s / BEND_SDS

    def faults(self) -> Iterator[Fault]:
        look, own = self.stimulus, self.extrapolation
        wrong = [
            (("conditions", i, *place), text)
            for i, condition in enumerate(self.conditions)
            for place, text in self._condition_faults(condition, self.conditions[:i])
        ]
        yield from wrong
        if sum(c.trials for c in self.conditions) > MAX_TRIALS:
            yield ("conditions",), f"has more than the limit of {MAX_TRIALS} trials; use fewer"
        if not wrong and (problem := self.off_screen(self.reach_deg)):
            yield ("display",), f"is too small: {problem}"
        ground = self.display.background
        if look.target_colour == ground:
            yield ("stimulus", "target_colour"), "is the background's colour; change one"
        if self.judgement == "extrapolation":
            ground = own.occluder_colour
            if own.start_within_deg > own.limit_deg:
                yield ("extrapolation", "start_within_deg"), "is beyond limit_deg; make it smaller"
            if own.occluder_radius_deg < 3 * look.target_radius_deg:
                yield (
                    ("stimulus", "target_radius_deg"),
                    "is over a third of the occluder's radius; make it smaller",
                )
        if len({look.fixation_colour, look.cue_colour, ground}) < 3:
            key = "fixation_colour" if look.fixation_colour == ground else "cue_colour"
            yield (
                ("stimulus", key),
                "cannot be seen; the fixation dot, the cue and what lies behind them need "
                "three different colours",
            )

    def _condition_faults(self, c: Condition, earlier: tuple[Condition, ...]) -> Iterator[Fault]:
        if (c.curvature_per_deg is None) == (c.standard_ms is None):
            yield (
                (),
                "needs either curvature_per_deg, to extrapolate, or standard_ms, for smoothness",
            )
        elif (c.standard_ms is None) != (self.judgement == "extrapolation"):
            yield (), "mixes curvature_per_deg and standard_ms; give each task a config of its own"
        elif c.standard_ms is not None:
            if c.standard_ms > (most := self.smoothest_ms - ROOM_TO_ROUND_MS):
                yield (
                    ("standard_ms",),
                    f"leaves no room for a smoother path; use at most {most:g}, "
                    "or a longer smoothness.duration_s",
                )
            if c.frames_hidden:
                yield ("frames_hidden",), "is only for extrapolation; remove it"
            if c.standard_ms in [e.standard_ms for e in earlier]:
                yield ("standard_ms",), "is there twice; keep one"
        else:
            yield from self._arc_faults(
                c, [self.arc(e) for e in earlier if e.curvature_per_deg is not None]
            )

    def _arc_faults(self, c: Condition, earlier: list[Arc]) -> Iterator[Fault]:
        arc, own = self.arc(c), self.extrapolation
        most = min(
            2 * math.sin(math.radians(own.limit_deg)) / arc.occluder_radius_deg,
            math.pi / 2 / (arc.speed_deg_s * arc.duration_s),
        )
        if arc.curvature_per_deg > most:
            yield (
                ("curvature_per_deg",),
                "would turn the target back, or out of the tick's reach; "
                f"use at most {math.floor(most * 1000) / 1000:g}",
            )
        if arc in earlier:
            yield ("curvature_per_deg",), "is there twice with the same frames; keep one"
        if c.frames_shown > 1 and not c.frames_hidden:
            yield ("frames_shown",), "needs frames_hidden: for 3 of 5 frames, show 3 and hide 2"
        if (
            c.frames_hidden
            and 2 * (c.frames_shown + c.frames_hidden) > own.frames_hz * arc.duration_s
        ):
            yield ("frames_hidden",), "makes a cycle longer than half the path; use fewer frames"
