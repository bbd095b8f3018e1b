"""A motion trial on the screen: fixation, the moving target, the cue, and then a key."""

from typing import Any

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.conditions.motion.config import MotionConfig
from amodal.experiment.motion.judgements import judgement_of
from amodal.experiment.motion.task import MotionTrial
from amodal.experiment.motion.tone import Speaker
from amodal.experiment.window.events import Event
from amodal.experiment.window.ink import Painted
from amodal.experiment.window.screen import Screen

ALARM_AFTER = 10  # trials in a row with dropped frames
_MEND = "Close other programs, and check the display with `amodal calibrate`."
_TONE_CHECK = """Sound check

Did you hear a short, clear beep? It asks for each answer.

Y: yes      N: no      Space: play it again"""
_UNHEARD = (
    "The tone was NOT heard. Check the volume and the system's default sound device, "
    "or set `procedure.cue: visual`."
)


class _Paused(Exception):
    """The trial was hidden for a while, so it starts again."""


class View:
    def __init__(self, screen: Screen, config: MotionConfig) -> None:
        self.screen, self.config = screen, config
        self.judgement = judgement_of(config)
        notices = self._sampling_notices()
        if not screen.timing.synced:
            notices.append(
                "This display does not wait for its refresh, so the motion may be uneven. Trials "
                "that drop frames are marked and repeated. Turn on vertical sync in its driver."
            )
        self._speaker = Speaker() if config.procedure.cue == "tone" else None
        self._unused: Speaker | None = None
        if self._speaker and (fault := self._speaker.fault):
            self._go_silent()
            notices.append(
                f"No sound device works ({fault}). The fixation dot changes colour instead of "
                "the tone. To choose that without this notice, set `procedure.cue: visual`."
            )
        self.checks = {"cue": "tone" if self._speaker else "visual", "notices": notices}
        self._spoilt_in_a_row = self._early = 0
        if notices:
            self._tell_operator(notices)

    def respond(self, trial: MotionTrial) -> dict[str, Any]:
        if self._spoilt_in_a_row == ALARM_AFTER and not self.screen.pilot:
            self._tell_operator([f"The last {ALARM_AFTER} trials all dropped frames. {_MEND}"])
        while True:
            try:
                response = self._attempt(trial)
            except _Paused:
                continue
            self._spoilt_in_a_row = (self._spoilt_in_a_row + 1) * (response["dropped_frames"] > 0)
            return response

    def calibrate(self) -> dict[str, Any]:
        """Sound the tone until the operator says whether it can be heard."""
        if not (speaker := self._speaker):
            return {"tone_heard": False, "report": _UNHEARD} if self._unused else {}
        speaker.play()
        for event in filter(None, self.screen.watch("tone", self.screen.text(_TONE_CHECK))):
            if typed := event.typed("y", "n", "space"):
                if typed != "space":
                    break
                speaker.play()
        if typed == "y" and not speaker.fault:
            return {"tone_heard": True, "report": "The tone can be heard."}
        return {"tone_heard": False, "report": _UNHEARD}

    def close(self) -> None:
        if self._speaker:
            self._speaker.close()

    def _go_silent(self) -> None:
        """Closing a stuck device could hang the session, and it may yet call back, so it stays."""
        self._speaker, self._unused = None, self._speaker

    def _attempt(self, trial: MotionTrial) -> dict[str, Any]:
        screen, procedure = self.screen, self.config.procedure
        stage = self.judgement.stage(trial.columns, trial.level)
        cued, still = screen.paint(stage.cued), screen.paint(stage.still)
        screen.draw(*still)
        onset_s, self._early, dropped = screen.begin(f"moving {screen.trial}"), 0, 0
        films = [  # all painted before the motion starts
            [screen.paint(scene) for scene in stage.film(flight, screen.timing.refresh_hz)]
            for flight in stage.flights
        ]
        until_s = onset_s + procedure.fixation_s
        for film in films:
            self._hold(still, until_s)
            dropped += self._fly(film, still)
            until_s = screen.flipped_s + self.config.smoothness.pause_s
        self._hold(still, screen.flipped_s + procedure.cue_delay_s)
        event = self._cue(still, cued)
        return {
            self.judgement.LEVEL: trial.level,
            self.judgement.ANSWER: self.judgement.KEYS[event.name],
            "rt_s": event.time_s - screen.onset_s,
            "early_presses": self._early,
            "tone": self._speaker is not None and self._speaker.sounded,
            "dropped_frames": dropped,
        }

    def _cue(self, still: list[Painted], cued: list[Painted]) -> Event:
        """Ask for the answer, and wait for it. The visual cue follows a tone that fails."""
        screen = self.screen
        if self._speaker:
            self._speaker.play()

        def draw() -> None:
            if self._speaker and (fault := self._speaker.fault):
                say(f"The sound device stopped working ({fault}). The visual cue stands in now.")
                self._go_silent()
            screen.draw(*(still if self._speaker else cued))

        for event in filter(None, screen.watch(f"trial {screen.trial}", draw)):
            if event.kind == "resume":
                raise _Paused
            if event.presses(*self.judgement.KEYS):
                return event
        raise AssertionError("watch never ends")

    def _fly(self, film: list[list[Painted]], still: list[Painted]) -> int:
        """Show each frame at its time, skipping those that are missed. Returns how many were."""
        screen, timing = self.screen, self.screen.timing
        frame = dropped = 0
        onset_s = None
        while True:
            screen.draw(*(film[frame] if frame < len(film) else still))
            before_s, now_s = screen.flipped_s, screen.flip()
            self._poll()
            onset_s = onset_s or now_s
            if timing.synced:  # the display is the clock, so a measured rate's error never adds up
                late = timing.dropped(now_s - before_s) if frame else 0
            else:
                late = max(0, round((now_s - onset_s) * timing.refresh_hz) - frame)
            dropped += late
            if frame >= len(film):  # the frame that takes the target away must be on time too
                return dropped
            frame += 1 + late

    def _hold(self, still: list[Painted], until_s: float) -> None:
        while True:
            self.screen.draw(*still)
            self.screen.flip()
            self._poll()
            if self.screen.flipped_s + 1.5 * self.screen.timing.frame_s >= until_s:
                return

    def _poll(self) -> None:
        for event in self.screen.poll():
            if event.kind == "resume":
                raise _Paused
            self._early += event.presses(*self.judgement.KEYS)

    def _sampling_notices(self) -> list[str]:
        rate = self.screen.timing.refresh_hz
        wanted = dict.fromkeys(self.config.arc(c).sampling for c in self.config.conditions)
        if not (unfit := [sampling for sampling in wanted if not sampling.fits(rate)]):
            return []
        fault = f"This display runs at {rate:g} Hz, so it cannot show {'; '.join(map(str, unfit))}."
        if not self.screen.pilot:
            raise InputError(
                f"{fault} Set it to {unfit[0].rate_hz:g} Hz. Or count frames at this display's "
                f"rate with `extrapolation.frames_hz: {rate:.0f}`, which changes their length."
            )
        nearest = "; ".join(str(sampling.on_display(rate)) for sampling in unfit)
        return [f"{fault} A real session would be refused. This pilot shows {nearest}."]

    def _tell_operator(self, notices: list[str]) -> None:
        say("\n".join(notices))
        page = ["For the operator", *notices, "Press Enter to go on, or Escape to stop."]
        self.screen.show("\n\n".join(page), "notice")
