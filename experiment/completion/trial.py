"""One trial of the completion task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.task import Row
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.scene import Dots, Scene


@dataclass(frozen=True, eq=False)
class CompletionTrial:
    columns: Row
    rest_before: bool
    config: CompletionConfig
    stimuli: Callable[[], Mapping[str, Stimulus]]  # reading a log needs no dots, so they can wait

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

    @cached_property
    def contour(self) -> Scene:
        """What is shown of the shape. A response method draws in front of it."""
        look = self.config.stimulus
        return (Dots(self.stimulus.visible, look.dot_arcmin / 60, look.dot_colour),)
