"""The keys that every task's config has."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, model_validator

from amodal.conditions.fields import (
    Colour,
    Label,
    Number,
    Page,
    Pages,
    Resolution,
    Section,
    Whole,
    refuse,
)
from amodal.conditions.intake import Consent, Questions
from amodal.conditions.keyboard import KeyNames

Place = tuple[str | int, ...]  # keys and list positions from the top of a config
Fault = tuple[Place, str]  # the text follows "key: value" in a message, and ends with the mend

MAX_TRIALS = 20_000
DECIMALS = 6  # in every number that a session stores
PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Display(Section):
    resolution_px: Resolution = (2560, 1440)
    width_cm: Annotated[Number, Field(ge=10, le=1000)] = 59.7
    distance_cm: Annotated[Number, Field(ge=10, le=1000)] = 60
    screen: Annotated[Whole, Field(ge=0, le=15)] = 0
    gamma: Annotated[Number, Field(ge=1, le=3.5)] = 2.2
    background: Colour = (220, 220, 220)

    def px_per_deg(self, exact_at_deg: float) -> float:
        """One scale for the whole flat screen, true at the given angle from its centre.

        A single scale keeps shapes undistorted and the probe line straight.
        """
        cm = self.distance_cm * math.tan(math.radians(exact_at_deg))
        return cm / exact_at_deg * self.resolution_px[0] / self.width_cm


class Input(Section):
    """The keys that have each role, and the mouse's gain. None of it is part of the stimuli."""

    up: KeyNames = ("up",)
    down: KeyNames = ("down",)
    left: KeyNames = ("left",)
    right: KeyNames = ("right",)
    first: KeyNames = ("1", "left")
    second: KeyNames = ("2", "right")
    turn_left: KeyNames = ("d",)
    turn_right: KeyNames = ("f",)
    inside: KeyNames = ("i",)
    outside: KeyNames = ("o",)
    undo: KeyNames = ("u",)
    agree: KeyNames = ("y",)
    decline: KeyNames = ("n",)
    confirm: KeyNames = ("enter", "space")
    stop: KeyNames = ("y",)
    go_on: KeyNames = ("n",)
    mouse_deg_per_cm: Annotated[Number, Field(ge=0.05, le=50)] | None = None

    def listed(self, roles: Iterable[str]) -> str:
        return "; ".join(f"{role}: {' or '.join(getattr(self, role))}" for role in roles)

    def clashes(self, trial_keys: tuple[str, ...]) -> Iterator[tuple[str, str]]:
        """Each role with a key that means something else at the same moment, and the fault."""
        usual = Input()
        for roles in (trial_keys, ("stop", "go_on"), ("stop", "confirm"), ("agree", "decline")):
            for pair in combinations(roles, 2):
                role, other = sorted(pair, key=lambda r: getattr(self, r) == getattr(usual, r))
                for key in sorted({*getattr(self, role)} & {*getattr(self, other)}):
                    yield role, f"shares the key {key} with `{other}`; give each its own"
        for role in (*trial_keys, "stop"):
            if role != "confirm" and "enter" in getattr(self, role):
                yield role, "cannot have Enter, which turns every page; choose another key"


def _known_placeholders(text: str) -> str:
    if set(PLACEHOLDER.findall(text)) - {"done", "total"}:
        raise ValueError("has an unknown placeholder; use only {done} and {total}")
    return text


class Text(Section):
    """Everything that a participant reads."""

    instructions: Pages = ("Press Enter to begin.",)
    start: Page = "That was the practice.\n\nPress Enter to begin the experiment."
    rest: Annotated[Page, AfterValidator(_known_placeholders)] = (
        "{done} of {total} trials done.\n\nRest as long as you like, then press Enter."
    )
    ending: Page = "That was the last trial. Thank you!\n\nPress Enter to close."
    paused: Page = "Paused.\n\nClick this window to go on."
    quit: Page = "Stop the session? Every answer so far is saved.\n\nY: stop      N: go on"
    more: Page = "Press Enter to read on."
    agree: Page = "Y: I agree to take part      N: I do not"
    skip: Page = "Type your answer and press Enter. If you would rather not say, just press Enter."
    not_an_answer: Page = "Please answer with: {answers}"


class StudyConfig(Section):
    """The base of each task's config."""

    task: str
    name: Label = "study"
    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 1
    display: Display = Display()
    input: Input = Input()
    text: Text = Text()
    consent: Consent = ()
    questions: Questions = ()
    conditions: Annotated[tuple[Any, ...], Field(min_length=1, max_length=200)]

    @model_validator(mode="after")
    def _each_key_has_one_meaning(self) -> Self:
        clashes = self.input.clashes(self.trial_keys)
        refuse(self, [(("input", role), text) for role, text in clashes])
        return self

    @property
    def trial_keys(self) -> tuple[str, ...]:
        """The roles of `input` that a trial listens to."""
        return ("up", "down", "left", "right", "confirm")

    @property
    def exact_at_deg(self) -> float:
        """The angle from the screen's centre at which sizes are exact."""
        raise NotImplementedError

    @property
    def px_per_deg(self) -> float:
        return self.display.px_per_deg(self.exact_at_deg)

    def faults(self) -> Iterator[Fault]:
        """What is wrong with the study although each key is right by itself."""
        return iter(())

    def off_screen(self, reach_deg: tuple[float, float]) -> str | None:
        """Say how a study that reaches this far from the centre leaves the screen, if it does."""
        for side, reach, size_px in zip(
            ("width", "height"), reach_deg, self.display.resolution_px, strict=True
        ):
            edge = size_px / 2 / self.px_per_deg
            if reach > edge:
                return (
                    f"the study reaches {reach:.1f}° from the centre, but the screen's {side} "
                    f"allows {edge:.1f}°; make the stimulus smaller or sit closer"
                )
        return None
