"""A short line is moved and turned until it lies on the contour (Singh and Fulvio, 2005).

Its angle counts counter-clockwise from the gap's chord, from −90° up to 90°.
"""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from amodal.conditions.schema import DECIMALS
from amodal.experiment.completion.responses.adjust import SIMULATED_CORRECTIONS, Adjust, Probe
from amodal.experiment.completion.responses.method import Percept
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli.gaps import Stimulus
from amodal.stimuli.geometry import orientation
from amodal.stimuli.scene import Line, Scene

TURN_DEG_S = 90  # the top speed of a held key
_TURNS = {"turn_left": 1.0, "turn_right": -1.0}


class Tangent(Adjust):
    GIVEN: ClassVar = {**Adjust.GIVEN, "tangent_deg": float, "turns": int}
    OWN: ClassVar = (
        *Adjust.OWN,
        *("start_tangent_deg", "tangent_deg", "true_tangent_deg", "tangent_error_deg", "turns"),
    )
    TYPICAL_S = 10

    def __init__(self, trial: CompletionTrial, px_per_deg: float) -> None:
        super().__init__(trial, px_per_deg)
        response, start_deg = trial.config.response, trial.columns["start_tangent_deg"]
        steps = {"step_arcmin": 60 * response.turn_step_deg, "speed_deg_s": TURN_DEG_S}
        turning = response.model_copy(update=steps | {"mouse": False})
        self.dial = Probe(start_deg, np.inf, np.zeros(2), turning, px_per_deg, _TURNS)
        self._shown = (np.nan, np.nan)

    @property
    def scene(self) -> Scene:
        if self._shown != (now := (self.probe.offset_deg, self.dial.offset_deg)):
            look, line, angle = (
                self.trial.config.stimulus,
                self.trial.stimulus.line,
                np.radians(now[1]),
            )
            half = (
                (line.along * np.cos(angle) - line.normal * np.sin(angle))
                * look.tangent_arcmin
                / 120
            )
            ends = line.at(now[0]) + np.array([-half, half])
            self._scene = (
                *self.trial.backdrop,
                Line(ends, look.line_arcmin / 60, look.probe_colour),
            )
            self._shown = now
        return self._scene

    def take(self, event: Event, confirms: bool) -> bool:
        self.dial.take(event)
        self.probe.keyed |= self.dial.keyed
        return super().take(event, confirms)

    def advance(self, now_s: float) -> None:
        super().advance(now_s)
        self.dial.advance(now_s)

    def answer(self) -> Row:
        turned = {"tangent_deg": orientation(self.dial.offset_deg), "turns": self.dial.adjustments}
        return super().answer() | turned

    @staticmethod
    def simulated(trial: CompletionTrial, seen: Percept, rng: np.random.Generator) -> Row:
        turned = {
            "tangent_deg": orientation(seen.tangent_deg),
            "turns": rng.poisson(SIMULATED_CORRECTIONS),
        }
        return Adjust.simulated(trial, seen, rng) | turned

    @staticmethod
    def plan(rows: list[Row], stimuli: Mapping[str, Stimulus], rng: np.random.Generator) -> None:
        for row in rows:
            stimulus = stimuli[row["stimulus"]]
            true_deg = round(stimulus.line.tangent_deg(stimulus.missing), DECIMALS)
            row["true_tangent_deg"] = None if row["truth_deg"] is None else true_deg
            row["start_tangent_deg"] = round(rng.uniform(-90, 90), DECIMALS)

    @staticmethod
    def derived(trial: CompletionTrial, answer: Row) -> Row:
        true_deg = trial.columns["true_tangent_deg"]
        error_deg = None if true_deg is None else orientation(answer["tangent_deg"] - true_deg)
        return Adjust.derived(trial, answer) | {"tangent_error_deg": error_deg}
