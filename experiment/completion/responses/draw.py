"""The whole missing contour is drawn with a mouse or a pen. Its crossing counts as the setting."""

from typing import ClassVar

import numpy as np

from amodal.experiment.completion.responses.method import PILOT_PROBE_PX, Method, Percept, errors
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli import strokes
from amodal.stimuli.geometry import Points
from amodal.stimuli.scene import Dots, Line, Scene

MAX_STROKES = 200
LONGEST_JUMP = 0.2  # of the chord: a drawing that leaves more than this open is unfinished
LONGEST_JUMP_DEG = 0.3  # is always allowed
_PIECE = 25  # points of a stroke that are painted together, so that a long one costs no more
_SIMULATED_POINTS = 41


class Draw(Method):
    GIVEN: ClassVar = {"undone": int, "strokes": str}
    OWN = ("undone", "strokes")
    LACKS = ("start_deg", "range_deg")
    TYPICAL_S = 9

    def __init__(self, trial: CompletionTrial, px_per_deg: float) -> None:
        super().__init__(trial, px_per_deg)
        self._px_per_deg, self._look = px_per_deg, trial.config.stimulus
        self._strokes: list[list[Points]] = []
        self._pieces: list[list[Line]] = []  # of each stroke
        self._pointer: Scene = ()
        self._down, self._undone = False, 0

    @property
    def scene(self) -> Scene:
        drawn = (piece for pieces in self._pieces for piece in pieces)
        return (*self.trial.backdrop, *drawn, *self._pointer)

    def take(self, event: Event, confirms: bool) -> bool:
        if event.at_px:
            at_deg, look = np.divide(event.at_px, self._px_per_deg), self._look
            self._pointer = (
                Dots(at_deg[None], look.probe_arcmin / 60, look.probe_colour, PILOT_PROBE_PX),
            )
            if event.presses("click") and len(self._strokes) < MAX_STROKES:
                self._strokes.append([])
                self._pieces.append([])
                self._down, self.hint = True, ""
            if self._down:
                self._extend(at_deg)
        if event.kind == "resume" or (event.kind, event.name) == ("release", "click"):
            self._down = False
        elif event.presses("undo") and self._strokes:
            del self._strokes[-1], self._pieces[-1]
            self._down, self._undone = False, self._undone + 1
        elif event.kind == "press" and event.confirming and (confirms or self._strokes):
            allowed = max(LONGEST_JUMP * self.trial.stimulus.line.chord, LONGEST_JUMP_DEG)
            if self._strokes and _joined(self.trial, self.answer())[1] <= allowed:
                return True
            self.hint = self.trial.config.text.unfinished
        return False

    def _extend(self, at_deg: Points) -> None:
        stroke, pieces = self._strokes[-1], self._pieces[-1]
        if stroke and (stroke[-1] == at_deg).all():
            return
        stroke.append(at_deg)
        number = max(len(stroke) - 2, 0) // _PIECE
        points = np.array(stroke[number * _PIECE :])
        pieces[number:] = [Line(points, self._look.line_arcmin / 60, self._look.probe_colour)]

    def answer(self) -> Row:
        text = strokes.as_text([np.array(stroke) for stroke in self._strokes])
        return {"undone": self._undone, "strokes": text}

    @staticmethod
    def simulated(trial: CompletionTrial, seen: Percept, rng: np.random.Generator) -> Row:
        """The model's curve, bowed smoothly so that it passes where the observer sees it."""
        line, curve = trial.stimulus.line, strokes.resampled(seen.curve, _SIMULATED_POINTS)
        share = np.clip((curve - curve[0]) @ line.along / line.chord, 0, 1)
        bow = np.sin(np.pi * share) / np.sin(np.pi * line.share)
        curve += np.outer(bow * (seen.offset_deg - line.crossing(curve)), line.normal)
        return {"undone": 0, "strokes": strokes.as_text([curve])}

    @staticmethod
    def derived(trial: CompletionTrial, answer: Row) -> Row:
        response_deg = trial.stimulus.line.crossing(_joined(trial, answer)[0])
        return {"response_deg": response_deg} | errors(trial, response_deg)


def _joined(trial: CompletionTrial, answer: Row) -> tuple[Points, float]:
    return strokes.joined(strokes.read_strokes(answer["strokes"]), *trial.stimulus.visible[[-1, 0]])
