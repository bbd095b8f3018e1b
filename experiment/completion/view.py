"""A completion trial on the screen, from the blank before it to the end of its answer."""

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.experiment.window.screen import Screen


class View:
    def __init__(self, screen: Screen, config: CompletionConfig) -> None:
        self.screen, self.config = screen, config

    def calibrate(self) -> dict[str, str]:
        px = self.config.stimulus.dot_arcmin / 60 * self.screen.px_per_deg
        mend = "If they were hard to see, raise `stimulus.dot_arcmin` before the study begins."
        return {"report": f"The dots are {px:.2f} pixels across. {mend}"}

    def prepare(self, trial: CompletionTrial) -> None:
        self.method = method_of(self.config)(trial, self.screen.px_per_deg)
        self.screen.paint(self.method.scene)  # during the blank, so that the onset need not wait

    def draw(self) -> None:
        self._drawn = self.method.scene
        self.screen.draw(*self.screen.paint(self._drawn))

    def respond(self, trial: CompletionTrial) -> Row:
        screen = self.screen
        blank_until_s = screen.flipped_s + self.config.procedure.blank_s
        self.prepare(trial)
        screen.capture_mouse(self.method.uses_mouse)
        screen.blank(blank_until_s)
        self.draw()
        onset_s, paused_before_s = screen.begin(f"trial {screen.trial}"), screen.paused_s
        while not (last := self._take_input()):
            self.method.advance(screen.flipped_s)
            self.draw()
            screen.flip()
        if self.method.scene != self._drawn:  # moved and confirmed within one frame
            self.draw()
            screen.flip()
        paused_s = screen.paused_s - paused_before_s
        response = self.method.answer() | {
            "rt_s": last.time_s - onset_s - paused_s,
            "dropped_frames": screen.dropped_frames,
            "paused_s": paused_s,
        }
        screen.flip()  # the blank starts now, and the trial is logged during it
        return response

    def _take_input(self) -> Event | None:
        """Pass on the input, up to the event that ends the answer if there is one."""
        screen = self.screen
        return next((e for e in screen.poll() if self.method.take(e, screen.confirms(e))), None)
