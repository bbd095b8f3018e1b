"""The keys that every task's config has."""

import math
import re
from collections.abc import Iterator
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from amodal.conditions.fields import Colour, Label, Number, Page, Pages, Resolution, Section, Whole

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


class StudyConfig(Section):
    """The base of each task's config."""

    task: str
    name: Label = "study"
    seed: Annotated[Whole, Field(ge=0, lt=2**64)] = 1
    display: Display = Display()
    text: Text = Text()
    conditions: Annotated[tuple[Any, ...], Field(min_length=1, max_length=200)]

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
