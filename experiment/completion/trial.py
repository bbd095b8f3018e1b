"""One trial of the completion task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.completion.posing import level
from amodal.conditions.fields import UNLIMITED
from amodal.experiment.completion import scenes
from amodal.experiment.task import Row
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.scene import Scene


@dataclass(frozen=True, eq=False)
class CompletionTrial:
    columns: Row
    rest_before: bool
    config: CompletionConfig
    stimuli: Callable[[], Mapping[str, Stimulus]]  # reading a log needs no dots, so they can wait
    number: int = 0
    reach_deg: tuple[float, float] = (0, 0)  # of the study

    @property
    def stimulus(self) -> Stimulus:
        """In degrees from the screen's centre."""
        return self.stimuli()[self.columns["stimulus"]]

    @property
    def start_deg(self) -> float:
        return float(self.columns["start_deg"])

    @property
    def range_deg(self) -> float:
        """The probe moves between minus and plus this offset."""
        return float(self.columns["range_deg"])

    @property
    def duration_s(self) -> float | None:
        duration = level(self.columns, "duration_s")
        return None if duration == UNLIMITED else float(duration)

    @cached_property
    def contour(self) -> Scene:
        """What is shown of the shape."""
        return scenes.contour(self.stimulus, self.columns, self.config)

    @property
    def backdrop(self) -> Scene:
        """What stays while the answer is given. A response method draws in front of it."""
        return () if self.duration_s else self.contour

    @property
    def mask(self) -> list["Phase"]:
        """What follows a limited viewing."""
        if not (self.duration_s and level(self.columns, "mask")):
            return []
        scene = scenes.mask(self.reach_deg, self.config, self.number)
        return [Phase("mask", scene, self.duration_s + self.config.stimulus.mask_s)]


@dataclass(frozen=True)
class Phase:
    """A scene that comes before the answer, for a whole number of frames."""

    name: Literal["contour", "flash", "mask"]
    scene: Scene
    until_s: float  # from the trial's onset
