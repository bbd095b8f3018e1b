"""What a way of answering provides. It needs no window: events come in, and scenes go out."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.trial import CompletionTrial, Phase
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import Points
from amodal.stimuli.scene import PILOT_DOT_PX, Dots, Scene

PILOT_PROBE_PX = 2 * PILOT_DOT_PX  # so that it stands out from a pilot's enlarged dots


@dataclass(frozen=True, eq=False)
class Percept:
    """The contour that a simulated observer sees on one trial, noise included."""

    offset_deg: float
    tangent_deg: float
    curve: Points  # its model's, before any noise


class Method(ABC):
    """One answer in the making."""

    GIVEN: ClassVar[Mapping[str, type]]  # the columns of an answer, each an int, a float or text
    OWN: ClassVar[tuple[str, ...]]  # all that it adds to trials.csv
    LACKS: ClassVar[tuple[str, ...]] = ()  # those of a probe's setting that it has no use for
    TYPICAL_S: ClassVar[float]  # for the length of a session
    captures_mouse = False
    hint = ""  # shown under the scene

    def __init__(self, trial: CompletionTrial, px_per_deg: float) -> None:
        self.trial = trial

    @property
    def phases(self) -> list[Phase]:
        """What is shown before `scene`. Input counts from a flash on, and otherwise not yet."""
        trial = self.trial
        return (
            [Phase("contour", trial.contour, trial.duration_s), *trial.mask]
            if trial.duration_s
            else []
        )

    @property
    @abstractmethod
    def scene(self) -> Scene:
        """The whole screen now. Layers that have not changed stay the same objects."""

    @property
    def marks(self) -> Scene:
        """What it draws in front of the contour, for feedback and for pictures."""
        return self.scene[len(self.trial.backdrop) :]

    @abstractmethod
    def take(self, event: Event, confirms: bool) -> bool:
        """Whether this input ends the answer. `confirms` is true of a deliberate Enter or click."""

    def advance(self, now_s: float) -> None:  # noqa: B027
        """Called once a frame."""

    @abstractmethod
    def answer(self) -> Row:
        """The columns of `GIVEN`."""

    @staticmethod
    @abstractmethod
    def simulated(trial: CompletionTrial, seen: Percept, rng: np.random.Generator) -> Row:
        """A simulated observer's `answer`."""

    @staticmethod  # noqa: B027
    def plan(rows: list[Row], stimuli: Mapping[str, Stimulus], rng: np.random.Generator) -> None:
        """Add its columns to a participant's planned trials."""

    @staticmethod
    def adapted(row: Row, earlier: Sequence[Row], config: CompletionConfig) -> Row:
        """The columns that follow from the earlier answers to the same stimulus."""
        return {}

    @staticmethod
    def derived(trial: CompletionTrial, answer: Row) -> Row:
        """The columns that follow from an answer."""
        return errors(trial, answer["response_deg"])

    def dot(self, offset_deg: float) -> Dots:
        """The probe, on its line."""
        look, at_deg = self.trial.config.stimulus, self.trial.stimulus.line.at([offset_deg])
        return Dots(at_deg, look.probe_arcmin / 60, look.probe_colour, PILOT_PROBE_PX)


def errors(trial: CompletionTrial, response_deg: float) -> Row:
    """Inducers have no truth, and so no error."""
    if trial.columns["truth_deg"] is None:
        return {"error_deg": None, "error": None}
    error_deg = response_deg - trial.columns["truth_deg"]
    return {"error_deg": error_deg, "error": error_deg / trial.columns["shape_unit_deg"]}
