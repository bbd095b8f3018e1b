"""A motion trial on the screen: fixation, the moving target, the cue, and then a key."""

from functools import partial
from typing import Any

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.conditions.motion.config import MotionConfig
from amodal.experiment.motion import tone
from amodal.experiment.motion.judgements import judgement_of
from amodal.experiment.motion.task import MotionTrial
from amodal.experiment.window.ink import Painted
from amodal.experiment.window.screen import Screen

ALARM_AFTER = 10  # trials in a row with dropped frames
_MEND = "Close other programs, and check the display with `amodal calibrate`."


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
        self._sound = config.procedure.cue == "tone"
        if self._sound and (fault := tone.play(volume=0)):
            self._sound = False
            notices.append(
                f"No sound device works ({fault}). The fixation dot changes colour instead of "
                "the tone. To choose that without this notice, set `procedure.cue: visual`."
            )
        self.checks = {"cue": "tone" if self._sound else "visual", "notices": notices}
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

    def _attempt(self, trial: MotionTrial) -> dict[str, Any]:
        screen, procedure = self.screen, self.config.procedure
        stage = self.judgement.stage(trial.columns, trial.level)
        still = screen.paint(stage.still)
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
        sounded = self._sound and self._play_tone()
        if not sounded:
            still = screen.paint(stage.cued)
        keys = self.judgement.KEYS
        for event in screen.watch(f"trial {screen.trial}", partial(screen.draw, *still)):
            if event and event.kind == "resume":
                raise _Paused
            if event and event.presses(*keys):
                break
        assert event
        return {
            self.judgement.LEVEL: trial.level,
            self.judgement.ANSWER: keys[event.name],
            "rt_s": event.time_s - screen.onset_s,
            "early_presses": self._early,
            "tone": sounded,
            "dropped_frames": dropped,
        }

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

    def _play_tone(self) -> bool:
        if fault := tone.play():
            say(f"The sound device stopped working ({fault}). The visual cue stands in from now.")
            self._sound = False
        return self._sound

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
