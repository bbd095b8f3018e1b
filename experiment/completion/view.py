"""A completion trial on the screen, from the blank before it to the end of its answer."""

from functools import cache, partial

import numpy as np

from amodal.conditions.completion.config import CompletionConfig
from amodal.experiment.completion import scenes
from amodal.experiment.completion.responses.choosing import method_of
from amodal.experiment.completion.trial import CompletionTrial
from amodal.experiment.task import Row
from amodal.experiment.window.events import Event
from amodal.experiment.window.screen import Screen


class View:
    def __init__(self, screen: Screen, config: CompletionConfig) -> None:
        self.screen, self.config = screen, config
        self._page = cache(screen.text)
        self._caption = cache(partial(screen.text, middle=0.96, height=0.06))
        self._onset_s: float | None = None

    def calibrate(self) -> dict[str, str]:
        px = self.config.stimulus.dot_arcmin / 60 * self.screen.px_per_deg
        mend = "If they were hard to see, raise `stimulus.dot_arcmin` before the study begins."
        return {"report": f"The dots are {px:.2f} pixels across. {mend}"}

    def prepare(self, trial: CompletionTrial) -> None:
        """All painting is done during the blank, so that no onset need wait."""
        screen, look = self.screen, self.config.stimulus
        self.method = method_of(self.config)(trial, screen.px_per_deg)
        self._fixation = screen.paint(scenes.fixation(look.fixation_arcmin, look.dot_colour))
        self._phases = [(phase, screen.paint(phase.scene)) for phase in self.method.phases]
        screen.paint(self.method.scene)

    def draw(self) -> None:
        self._drawn = self.method.scene
        self.screen.draw(*self.screen.paint(self._drawn))
        if self.method.hint:
            self._caption(self.method.hint)()

    def respond(self, trial: CompletionTrial) -> Row:
        screen = self.screen
        blank_until_s = screen.flipped_s + self.config.procedure.blank_s
        self.prepare(trial)
        screen.capture_mouse(self.method.captures_mouse)
        screen.blank(blank_until_s, *self._fixation)
        self._onset_s, self._paused_before_s = None, screen.paused_s
        lasted_s, early = self._present()
        last = self._take(early)
        while not (last := last or self._take(screen.poll())):
            self.method.advance(screen.flipped_s)
            self.draw()
            screen.flip()
        if self.method.scene != self._drawn:  # moved and confirmed within one frame
            self.draw()
            screen.flip()
        paused_s = screen.paused_s - self._paused_before_s
        rt_s = last.time_s - (self._onset_s or 0) - paused_s
        viewed_s = lasted_s.get("contour", 0) + lasted_s.get("flash", 0)
        response = self.method.answer() | {
            "rt_s": rt_s,
            "shown_s": viewed_s if trial.duration_s else rt_s,
            "flashed_s": lasted_s.get("flash"),
            "dropped_frames": screen.dropped_frames,
            "paused_s": paused_s,
        }
        if self.config.response.confidence:
            response |= self._rate()
        if self.config.response.feedback and trial.columns["practice"]:
            self._feed_back(trial)
        screen.flip()  # the blank starts now, and the trial is logged during it
        return response

    def _present(self) -> tuple[dict[str, float], list[Event]]:
        """Show the phases, and then the answer's first frame.

        Gives how long each phase lasted, and the input that counts. Each ends at the frame nearest
        to its time, so a dropped frame lengthens one only if it is the last.
        """
        screen, frame_s = self.screen, self.screen.timing.frame_s
        starts_s, early, listening = {}, [], False
        for phase, painted in self._phases:
            frames = round(phase.until_s / frame_s)
            if not frames and phase.name == "contour" and self.config.response.method == "choice":
                continue  # the dot is there from the start
            screen.draw(*painted)
            starts_s[phase.name] = now_s = self._flip()
            listening |= phase.name == "flash"
            while True:
                early += screen.poll() * listening
                if now_s >= (frames - 1.5) * frame_s:
                    break
                screen.draw(*painted)
                now_s = self._flip()
        self.draw()
        times_s = [*starts_s.values(), self._flip()]
        return dict(zip(starts_s, np.diff(times_s).tolist(), strict=True)), early

    def _flip(self) -> float:
        """The time from the trial's onset, without pauses. The first flip is the onset."""
        screen = self.screen
        if self._onset_s is None:
            self._onset_s, self._paused_before_s = (
                screen.begin(f"trial {screen.trial}"),
                screen.paused_s,
            )
        else:
            screen.flip()
        return screen.flipped_s - self._onset_s - (screen.paused_s - self._paused_before_s)

    def _take(self, events: list[Event]) -> Event | None:
        """Pass on the input, up to the event that ends the answer if there is one."""
        return next((e for e in events if self.method.take(e, self.screen.confirms(e))), None)

    def _rate(self) -> Row:
        screen, highest = self.screen, self.config.response.confidence
        page = self._page(self.config.text.confidence.replace("{highest}", str(highest)))
        keys = {f"{pad}{n}": n for n in range(1, highest + 1) for pad in ("", "num_")}
        paused_before_s, onset_s = screen.paused_s, None
        for event in screen.watch(f"confidence {screen.trial}", page):
            onset_s = onset_s or screen.onset_s
            if event and (key := event.typed(*keys)):
                rt_s = event.time_s - onset_s - (screen.paused_s - paused_before_s)
                return {"confidence": keys[key], "confidence_rt_s": rt_s}
        raise AssertionError("watch never ends")

    def _feed_back(self, trial: CompletionTrial) -> None:
        if trial.columns["truth_deg"] is None:
            return
        screen, truth = self.screen, scenes.truth(trial.stimulus, self.config)
        painted = screen.paint((*trial.contour, *truth, *self.method.marks))

        def draw() -> None:
            screen.draw(*painted)
            self._caption(self.config.text.feedback)()

        next(
            e for e in screen.watch(f"feedback {screen.trial}", draw) if e and screen.turns_page(e)
        )
