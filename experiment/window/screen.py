"""The participant's screen: degrees of visual angle, pages of text, pausing and stopping."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from amodal.common.console import say
from amodal.common.errors import InputError
from amodal.conditions.schema import StudyConfig
from amodal.experiment.session import Interrupted
from amodal.experiment.window import toolkit
from amodal.experiment.window.canvas import Canvas
from amodal.experiment.window.events import Event
from amodal.experiment.window.ink import Painted
from amodal.experiment.window.keymap import Keymap
from amodal.experiment.window.text import unshowable
from amodal.experiment.window.window import Draw, Window, psychopy_window
from amodal.stimuli.scene import Scene

PILOT_FILL = 0.8  # the most of a screen's width or height that a pilot's window takes
NOTE_HEIGHT = 0.08  # of a pilot's window: the band at the bottom that says how it differs


@contextmanager
def open_screen(
    config: StudyConfig, pilot: bool = False, resumed: bool = False
) -> Iterator["Screen"]:
    """The configured screen in full, or for a pilot a window on whatever screen there is."""
    display, screens = config.display, toolkit.screens()
    if missing := unshowable(config.model_dump_json(include={"text", "consent", "questions"})):
        raise InputError(
            f"No font on this computer has these characters of the config's `text`: {missing}"
            "  Install a font for their script, such as one of the Noto fonts."
        )
    listed = "; ".join(f"screen {n} is {s.width}×{s.height}" for n, s in enumerate(screens))

    def refusal(fault: str, mend: str, or_config: str) -> InputError:
        if resumed:
            return InputError(f"{fault} This session keeps the config it began with. {mend}.")
        return InputError(
            f"{fault} {mend}, or {or_config}. `amodal run --pilot` tries a study on any screen."
        )

    if display.screen >= len(screens) and not pilot:
        raise refusal(
            f"`display.screen` is {display.screen}, but there is no such screen ({listed}).",
            "Connect it and extend the desktop to it",
            "change `display.screen` in the config",
        )
    number = min(display.screen, len(screens) - 1)
    size = np.array([screens[number].width, screens[number].height])
    if pilot:
        size = np.array(display.resolution_px) * min(1, *PILOT_FILL * size / display.resolution_px)
    size_px = (round(size[0]), round(size[1]))
    with psychopy_window(size_px, display.background, number, full=not pilot) as win:
        screen = Screen(win, config, pilot)
        if not pilot and screen.size_px != tuple(display.resolution_px):
            (width, height), wanted = screen.size_px, "{}×{}".format(*display.resolution_px)
            raise refusal(
                f"Screen {number} has {width}×{height} pixels, but `display.resolution_px` is "
                f"{wanted}, so the stimuli would have the wrong size.",
                f"Set the screen to {wanted}",
                f"write `resolution_px: [{width}, {height}]` and its `width_cm` in the config"
                + f", or choose another with `display.screen` ({listed})" * (len(screens) > 1),
            )
        screen.measure_timing()
        if not screen.draws_exactly():
            say(
                "The graphics driver blurs the dots. Turn off its forced anti-aliasing.",
                stderr=True,
            )
        toolkit.logging.flush()  # so that even a killed session has its log
        yield screen


class Screen(Window):
    """Degrees count from the centre, y up. `config` has the display's width as measured."""

    def __init__(self, win: Any, config: StudyConfig, pilot: bool) -> None:
        super().__init__(win, config.display.background)
        self.config = config
        self.keymap = Keymap(config.input, config.trial_keys)
        self.pilot = pilot
        self.pilot_note = ""
        self.paused_s = 0.0  # in all, since the screen opened
        self.trial = 0  # the number of the trial that is shown, for the title
        self._scale = 1.0
        self._canvas: Canvas | None = None
        self._note: Draw = lambda: None
        self._pages = 0
        self._pausing = False

    @property
    def px_per_deg(self) -> float:
        return self.config.px_per_deg * self._scale

    def shrink_to_fit(self, reach_deg: tuple[float, float]) -> None:
        """Scale a pilot down, but only as far as its stimuli need to stay in the window."""
        needed_px = 2.1 * np.array(reach_deg) * self.config.px_per_deg
        room_px = np.multiply(self.size_px, (1, 1 - 2 * NOTE_HEIGHT))
        self._scale = float(min(1, *room_px / needed_px))

    def set_width(self, width_cm: float) -> None:
        display = self.config.display.model_copy(update={"width_cm": width_cm})
        self.config = self.config.model_copy(update={"display": display})

    def set_mouse(self, px_per_cm: float | None) -> None:
        """Give the mouse the config's gain, if it has one and the mouse has been measured."""
        if px_per_cm and (deg_per_cm := self.config.input.mouse_deg_per_cm):
            self.mouse_gain = deg_per_cm * self.px_per_deg / px_per_cm

    def paint(self, scene: Scene) -> list[Painted]:
        """A scene's pixels, for `draw`."""
        if self._canvas is None or self._canvas.px_per_deg != self.px_per_deg:
            gamma = self.config.display.gamma
            self._canvas = Canvas(self.size_px, self.px_per_deg, self.background, gamma, self.pilot)
        if self.pilot:
            self._say_how_it_differs(self._canvas.enlarged_px(scene))
        return self._canvas.paint(scene)

    def draw(self, *layers: Painted) -> None:
        self._note()
        super().draw(*layers)

    def show(self, text: str, label: str = "") -> None:
        """A page that stays until it is confirmed."""
        self._pages += not label
        for event in self.watch(label or f"page {self._pages}", self.text(text)):
            if event and self.turns_page(event):
                break
        self.flip()

    def blank(self, until_s: float, *mark: Painted) -> None:
        """An empty screen, but for any fixation mark, until the frame before that time."""
        while True:
            super().draw(*mark)
            if self.flip() + 1.5 * self.timing.frame_s >= until_s:
                return
            self.poll()

    def poll(self) -> list[Event]:
        """The input since the last call, or after Escape or a loss of focus just one "resume".

        It returns only once the pause is over. The caller then draws its picture again.
        """
        events = super().poll()
        breaks = [event.presses("escape") or event.kind == "blur" for event in events]
        if self._pausing or (self.focused and not any(breaks)):
            return events
        if any(breaks) and (first := breaks.index(True)):  # what came before the break counts
            self._events = events[first:]
            return events[:first]
        label, dropped, started_s = self.label, self.dropped_frames, time.perf_counter()
        self._pausing = True
        if any(event.presses("escape") for event in events):
            self._ask_to_stop()
        if not self.focused:
            self._wait_for_focus()
        self._pausing = False
        resumed_s = self.begin(label)
        self.dropped_frames = dropped
        self.paused_s += resumed_s - started_s
        return [Event("resume", resumed_s)]

    def describe(self) -> dict[str, Any]:
        """What a session's record keeps about the display."""
        return {
            "size_px": self.size_px,
            "width_cm": self.config.display.width_cm,
            "px_per_deg": self.px_per_deg,
            "refresh_hz": self.timing.refresh_hz,
            "synced": self.timing.synced,
            "exact_pixels": self.draws_exactly(),
            "renderer": toolkit.gl.gl_info.get_renderer(),
        }

    def _say_how_it_differs(self, enlarged_px: tuple[float, float] | None) -> None:
        if enlarged_px:
            real_px, drawn_px = enlarged_px[0] / self._scale, enlarged_px[1]
            change = f"dots that will be {real_px:.2g} px across are drawn {drawn_px:g} px across"
        elif self.pilot_note:  # it stays through the scenes that lack those dots
            return
        else:
            change = "sizes are not exact"
        shrunk = f", and the picture is shrunk to {self._scale:.0%}" * (self._scale < 0.995)
        note = f"Pilot: {change}{shrunk}.\n“amodal calibrate” shows a trial as it will be."
        if note != self.pilot_note:
            self.pilot_note = note
            self._note = self.text(note, NOTE_HEIGHT / 2, NOTE_HEIGHT, ems=60)

    def _wait_for_focus(self) -> None:
        for _ in self.watch("paused", self.text(self.config.text.paused)):
            if self.focused:
                return

    def _ask_to_stop(self) -> None:
        keys = self.config.input
        for event in filter(None, self.watch("stop?", self.text(self.config.text.quit))):
            if typed := event.typed(*keys.stop, *keys.go_on, *keys.confirm, "enter"):
                if typed in keys.stop:
                    raise Interrupted("Escape")
                return
