"""Adjustment: the keys or the mouse move a probe along its line, until it is confirmed."""

from collections.abc import Mapping
from typing import ClassVar

import numpy as np

from amodal.conditions.completion.keys import Response
from amodal.experiment.completion.responses.method import Method, Percept
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.stimuli.geometry import Points
from amodal.stimuli.scene import Scene

HOLD_AFTER_S = 0.25  # a shorter press is a tap
MOUSE_REST_S = 0.25  # a movement after a longer rest is a new adjustment
SIMULATED_CORRECTIONS = 5  # a plausible mean; no result depends on it


def key_signs(normal: Points) -> dict[str, float]:
    """Each arrow key's direction on the line. It follows the screen, never inside and outside."""
    right, up = np.sign(np.round(normal, 9)).tolist()
    right, up = right or up, up or right
    return {"right": right, "left": -right, "up": up, "down": -up}


def travel_deg(held_s: float, response: Response) -> float:
    """How far one press has moved the probe: a step, then a steady rise to the top speed."""
    moving_s = max(0.0, held_s - HOLD_AFTER_S)
    rising_s = min(moving_s, response.ramp_s)
    at_top_s = moving_s - rising_s + rising_s**2 / (2 * response.ramp_s)
    return response.step_arcmin / 60 + response.speed_deg_s * at_top_s


class Probe:
    """Its motion depends on time alone, so it is the same at any refresh rate."""

    def __init__(
        self,
        start_deg: float,
        range_deg: float,
        normal: Points,
        response: Response,
        px_per_deg: float,
        signs: Mapping[str, float] | None = None,
    ) -> None:
        self.offset_deg = start_deg
        self.adjustments = 0
        self.keyed = False  # whether an arrow key has been pressed
        self._range_deg = range_deg
        self._response = response
        self._signs = signs or key_signs(normal)
        self._deg_per_px = normal / px_per_deg
        self._held: dict[str, tuple[float, float]] = {}  # key: time of its press, travel so far
        self._mouse_moved_s = -np.inf

    @property
    def at_limit(self) -> bool:
        return abs(self.offset_deg) >= self._range_deg

    def take(self, event: Event) -> None:
        if event.presses(*self._signs):
            self._held[event.name] = (event.time_s, 0.0)
            self.adjustments += 1
            self.keyed = True
            self.advance(event.time_s)
        elif event.kind == "release" and event.name in self._held:
            self.advance(event.time_s)
            del self._held[event.name]
        elif event.kind == "resume":
            self._held.clear()
        elif event.kind == "move" and self._response.mouse and any(event.moved_px):
            self.adjustments += int(event.time_s - self._mouse_moved_s > MOUSE_REST_S)
            self._mouse_moved_s = event.time_s
            self._move(float(self._deg_per_px @ event.moved_px))

    def advance(self, now_s: float) -> None:
        """Move as far as the held keys ask by this time."""
        for key, (pressed_s, done_deg) in self._held.items():
            due_deg = max(done_deg, travel_deg(now_s - pressed_s, self._response))
            self._held[key] = (pressed_s, due_deg)
            self._move(self._signs[key] * (due_deg - done_deg))

    def _move(self, by_deg: float) -> None:
        self.offset_deg = min(max(self.offset_deg + by_deg, -self._range_deg), self._range_deg)


class Adjust(Method):
    GIVEN: ClassVar[Mapping[str, type]] = {
        "response_deg": float,
        "adjustments": int,
        "at_limit": int,
    }
    OWN: ClassVar[tuple[str, ...]] = ("adjustments", "at_limit")
    TYPICAL_S = 5.5  # the thesis's 600 trials took about an hour

    def __init__(self, trial: CompletionTrial, px_per_deg: float) -> None:
        super().__init__(trial, px_per_deg)
        normal, response = trial.stimulus.line.normal, trial.config.response
        self.captures_mouse = response.mouse
        self.probe = Probe(trial.start_deg, trial.range_deg, normal, response, px_per_deg)
        self._scene: Scene = ()
        self._scene_deg = np.nan

    @property
    def scene(self) -> Scene:
        if self._scene_deg != self.probe.offset_deg:
            self._scene_deg = self.probe.offset_deg
            self._scene = (*self.trial.backdrop, self.dot(self._scene_deg))
        return self._scene

    def take(self, event: Event, confirms: bool) -> bool:
        # After an arrow key, a quick Enter is no double press. A mouse can slip between clicks.
        if event.kind == "press" and event.confirming and self.probe.keyed:
            return True
        if confirms and (event.name != "click" or self.captures_mouse):
            return True
        self.probe.take(event)
        return False

    def advance(self, now_s: float) -> None:
        self.probe.advance(now_s)

    def answer(self) -> Row:
        probe = self.probe
        return {
            "response_deg": probe.offset_deg,
            "adjustments": probe.adjustments,
            "at_limit": probe.at_limit,
        }

    @staticmethod
    def simulated(trial: CompletionTrial, seen: Percept, rng: np.random.Generator) -> Row:
        return {
            "response_deg": np.clip(seen.offset_deg, -trial.range_deg, trial.range_deg),
            "adjustments": 1 + rng.poisson(SIMULATED_CORRECTIONS),
            "at_limit": abs(seen.offset_deg) >= trial.range_deg,
        }
