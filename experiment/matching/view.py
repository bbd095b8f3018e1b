"""A matching trial on the screen. An answer counts from the pictures' onset."""

from typing import TYPE_CHECKING

from amodal.conditions.fields import UNLIMITED
from amodal.conditions.matching.config import MatchingConfig
from amodal.experiment.matching.task import MatchingTrial
from amodal.experiment.task import Row

if TYPE_CHECKING:
    from amodal.experiment.window.screen import Screen


class View:
    def __init__(self, screen: "Screen", config: MatchingConfig) -> None:
        self.screen, self.config = screen, config
        self._prompt = screen.text(config.text.prompt, height=0.2)

    def respond(self, trial: MatchingTrial) -> Row:
        screen, frame_s = self.screen, self.screen.timing.frame_s
        blank_until_s = screen.flipped_s + self.config.procedure.blank_s
        painted = screen.paint(trial.scene)
        screen.blank(blank_until_s)
        limit_s = trial.columns["duration_s"]
        frames = float("inf") if limit_s == UNLIMITED else round(limit_s / frame_s)

        screen.draw(*painted)
        onset_s, paused_before_s = screen.begin(f"trial {screen.trial}"), screen.paused_s

        def since_onset(time_s: float) -> float:
            return time_s - onset_s - (screen.paused_s - paused_before_s)

        shown_s = None
        while not (answer := next((e for e in screen.poll() if e.presses("left", "right")), None)):
            # The pictures end at the frame nearest to their time, however many were dropped.
            if shown_s is None and since_onset(screen.flipped_s) < (frames - 1.5) * frame_s:
                screen.draw(*painted)
                screen.flip()
            else:
                self._prompt()
                flipped_s = screen.flip()
                shown_s = shown_s or since_onset(flipped_s)
        rt_s = since_onset(answer.time_s)
        response = {
            "chose_right": answer.name == "right",
            "rt_s": rt_s,
            "shown_s": shown_s or rt_s,
            "dropped_frames": screen.dropped_frames,
            "paused_s": screen.paused_s - paused_before_s,
        }
        screen.flip()  # the blank starts now, and the trial is logged during it
        return response
