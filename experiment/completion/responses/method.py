"""What a way of answering provides. It needs no window: events come in, and scenes go out."""

from collections.abc import Mapping
from typing import ClassVar, Protocol

import numpy as np

from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli.scene import Scene


class Method(Protocol):
    """One answer in the making."""

    COLUMNS: ClassVar[Mapping[str, type]]  # its own in trials.csv, each an int or a float
    uses_mouse: bool

    def __init__(self, trial: CompletionTrial, px_per_deg: float) -> None: ...

    @property
    def scene(self) -> Scene:
        """The whole screen now. Layers that have not changed stay the same objects."""

    def take(self, event: Event, confirms: bool) -> bool:
        """Whether this input ends the answer. `confirms` is true of a deliberate Enter or click."""

    def advance(self, now_s: float) -> None:
        """Called once a frame."""

    def answer(self) -> Row:
        """`response_deg`, and its own columns."""

    @staticmethod
    def simulated(trial: CompletionTrial, aim_deg: float, rng: np.random.Generator) -> Row:
        """The `answer` of a simulated observer who sees the contour pass at this offset."""
