"""A completion trial on the screen: the visible dots, and a probe to move and confirm."""

from typing import Any

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.responses.adjust import Probe
from amodal.experiment.completion.task import CompletionTrial
from amodal.experiment.window.events import Event
from amodal.experiment.window.screen import PILOT_DOT_PX, Screen


class View:
    def __init__(self, screen: Screen, config: CompletionConfig) -> None:
        self.screen, self.config = screen, config
        smallest_deg = screen.pilot * 2 * PILOT_DOT_PX / screen.px_per_deg
        self._probe_deg = max(config.stimulus.probe_arcmin / 60, smallest_deg)

    def prepare(self, trial: CompletionTrial) -> None:
        look, response = self.config.stimulus, self.config.response
        self._line = trial.stimulus.line
        self._dots = self.screen.dots(trial.stimulus.visible, look.dot_arcmin / 60, look.dot_colour)
        self.probe = Probe(
            trial.start_deg, trial.range_deg, self._line.normal, response, self.screen.px_per_deg
        )
        self._paint_probe()

    def draw(self) -> None:
        if self.probe.offset_deg != self._painted_deg:
            self._paint_probe()
        self.screen.draw(self._dots, self._probe_ink)

    def respond(self, trial: CompletionTrial) -> dict[str, Any]:
        screen = self.screen
        blank_until_s = screen.flipped_s + self.config.procedure.blank_s
        self.prepare(trial)
        screen.capture_mouse(self.config.response.mouse)
        screen.blank(blank_until_s)
        self.draw()
        onset_s, paused_before_s = screen.begin(f"trial {screen.trial}"), screen.paused_s
        while not (confirmed := self._take_input()):
            self.probe.advance(screen.flipped_s)
            self.draw()
            screen.flip()
        if self.probe.offset_deg != self._painted_deg:  # moved and confirmed within one frame
            self.draw()
            screen.flip()
        paused_s = screen.paused_s - paused_before_s
        response = {
            "response_deg": self.probe.offset_deg,
            "rt_s": confirmed.time_s - onset_s - paused_s,
            "adjustments": self.probe.adjustments,
            "at_limit": self.probe.at_limit,
            "dropped_frames": screen.dropped_frames,
            "paused_s": paused_s,
        }
        screen.flip()  # the blank starts now, and the trial is logged during it
        return response

    def _take_input(self) -> Event | None:
        """Move the probe, up to the event that confirms it if there is one."""
        for event in self.screen.poll():
            # After an arrow key, a quick Enter is no double press. A mouse can slip between clicks.
            if event.presses("enter", "space") and self.probe.keyed:
                return event
            if self.screen.confirms(event) and (
                event.name != "click" or self.config.response.mouse
            ):
                return event
            self.probe.take(event)
        return None

    def _paint_probe(self) -> None:
        look, self._painted_deg = self.config.stimulus, self.probe.offset_deg
        at_deg = self._line.at(self._painted_deg)
        self._probe_ink = self.screen.dots(
            at_deg, self._probe_deg, look.probe_colour, under=self._dots
        )
