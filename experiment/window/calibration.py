"""Checks of a display: its width against a ruler, its keys, its mouse and its frame timing."""

import hashlib
import platform
import re
import unicodedata
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel, PositiveFloat, ValidationError

from amodal.common.errors import InputError
from amodal.common.files import cache_dir, write_atomically
from amodal.conditions.keyboard import NAMES
from amodal.experiment.window import toolkit
from amodal.experiment.window.dialog import ask
from amodal.experiment.window.ink import Ink
from amodal.experiment.window.positions import Key
from amodal.experiment.window.screen import Screen
from amodal.experiment.window.text import text_colour
from amodal.stimuli.scene import Dots

MOUSE_CM = 10
LEAST_MOUSE_PX = 100  # a shorter slide was a slip: the slowest settings give several times as much
MOUSE = f"""Mouse check

Lay a ruler beside the mouse. Press Enter, slide the mouse {MOUSE_CM} cm to the right at an easy \
pace, and press Enter again."""
TIMING_S = 3.0
RULER = """{heading}

Each bar should be {bar_cm:.1f} cm long, if the picture is {width_cm:.1f} cm wide.

If they are, press Enter. If not, type the level bar's length in cm and press Enter.

If the two differ, the picture is stretched: press Escape, and give the screen its native \
resolution."""


class Calibration(BaseModel, frozen=True):
    """What was measured on one display. Only `amodal calibrate` checks the keys and frames."""

    checked: datetime
    configured_width_cm: float
    width_cm: PositiveFloat
    keys: tuple[str, ...] = ()
    frames: int | None = None
    dropped_frames: int | None = None
    mouse_px_per_cm: PositiveFloat | None = None
    tone_heard: bool | None = None


def stored(screen: Screen) -> Calibration | None:
    """This display's last ruler check, unless the config now claims yet another width."""
    try:
        found = Calibration.model_validate_json(_path(screen).read_bytes())
    except (OSError, ValidationError):
        return None
    known_cm = (found.width_cm, found.configured_width_cm)
    return found if screen.config.display.width_cm in known_cm else None


def store(screen: Screen, calibration: Calibration) -> None:
    write_atomically(_path(screen), calibration.model_dump_json(indent=2).encode())


def check_ruler(screen: Screen) -> Calibration:
    """Only a width whose bars the operator has seen and accepted is ever returned."""
    configured_cm, known = screen.config.display.width_cm, stored(screen)
    width_cm, heading = known.width_cm if known else configured_cm, "Ruler check"
    while True:
        px_per_cm = screen.size_px[0] / width_cm
        bar_cm = min(20.0, round(0.8 * min(screen.size_px) / px_per_cm, 1))
        bar_px = round(bar_cm * px_per_cm)
        question = RULER.format(heading=heading, bar_cm=bar_cm, width_cm=width_cm)
        bars = partial(screen.draw, _bars(screen, bar_px))
        label = f"ruler check, {width_cm:.1f} cm wide"
        measured_cm = ask(screen, label, question, partial(_length_cm, expected=bar_cm), bars)
        if measured_cm == bar_cm:
            now = datetime.now(UTC)
            return Calibration(
                checked=now,
                configured_width_cm=configured_cm,
                width_cm=width_cm,
                mouse_px_per_cm=known.mouse_px_per_cm if known else None,
            )
        width_cm = round(measured_cm / bar_px * screen.size_px[0], 2)
        heading = "Corrected. Measure again."


def check_keys(screen: Screen) -> tuple[str, ...]:
    """Ask for each of the study's keys in turn, and name any other that is pressed."""
    roles = (*screen.config.trial_keys, "confirm")
    names = tuple(dict.fromkeys(key for r in roles for key in getattr(screen.config.input, r)))
    for name in names:
        label, remark = f"press {name}", ""
        while name not in (key := _next_key(screen, label, name, remark)).names:
            label = f"press {name}, not {key.place}"
            remark = f"The config's name for the key that you pressed is: {key.place}"
            if key.place not in NAMES:
                remark = "The key that you pressed cannot be used."
    return names


def check_mouse(screen: Screen) -> float:
    """How many pixels of movement the system reports for a centimetre on the desk."""
    page = MOUSE
    while True:
        screen.capture_mouse(True)
        screen.show(page, "mouse check")
        slide = screen.text(f"Slide the mouse {MOUSE_CM} cm to the right, then press Enter.")
        moved_px = np.zeros(2)
        for event in filter(None, screen.watch("mouse slide", slide)):
            if screen.turns_page(event):
                break
            moved_px += event.moved_px
        screen.capture_mouse(False)
        if (length_px := float(np.hypot(*moved_px))) >= LEAST_MOUSE_PX:
            return round(length_px / MOUSE_CM, 1)
        page = f"{MOUSE}\n\nThe mouse hardly moved. Try again."


def _next_key(screen: Screen, label: str, name: str, remark: str) -> Key:
    question = screen.text(f"Key check\n\nPress {name.title()}.")
    footer = screen.text(remark, middle=0.25, height=0.2)
    events = filter(None, screen.watch(label, lambda: (question(), footer())))
    return next(event.key for event in events if event.key and event.kind == "press")


def check_frames(screen: Screen) -> tuple[int, int]:
    """Draw a ring of dots and a moving one, as a trial does. Gives frames due, and dropped."""
    colour, angles = text_colour(screen.background), np.linspace(0, 2 * np.pi, 120, endpoint=False)
    ring = Dots(3 * np.column_stack([np.cos(angles), np.sin(angles)]), 0.05, colour)
    frames = round(TIMING_S * screen.timing.refresh_hz)
    screen.begin("frame timing")
    for x_deg in np.linspace(-2, 2, frames):
        screen.poll()
        screen.draw(*screen.paint((ring, Dots(np.array([[x_deg, 0]]), 0.2, colour))))
        screen.flip()
    return frames + screen.dropped_frames, screen.dropped_frames


def _length_cm(typed: str, expected: float) -> float:
    if not typed:
        return expected
    number = re.fullmatch(r"(\d+)(?:[.,٫。](\d*))? *(?:cm)?", unicodedata.normalize("NFKC", typed))
    length_cm = float(f"{number[1]}.{number[2] or 0}") if number else 0
    if not expected / 4 < length_cm < expected * 4:
        raise InputError(f"“{typed}” can't be the bar's length in cm. Type one like 19.6.")
    return length_cm


def _bars(screen: Screen, length_px: int) -> Ink:
    """A level bar along the bottom and an upright one on the left."""
    width, height = screen.size_px
    along, across = np.mgrid[:length_px, : screen.letter_px // 4].reshape(2, -1)
    level = np.column_stack([along + (width - length_px) // 2, across + height // 20])
    upright = np.column_stack([across + width // 40, along + (height - length_px) // 2])
    xy = np.concatenate([level, upright])
    return Ink(xy, np.full((len(xy), 3), text_colour(screen.background), dtype=np.uint8))


def _path(screen: Screen) -> Path:
    """One file for each computer, set of monitors, screen and resolution."""
    layout = [(each.x, each.y, each.width, each.height) for each in toolkit.screens()]
    display = (platform.node(), toolkit.monitor_names(), layout, screen.config.display.screen)
    return cache_dir() / "displays" / f"{hashlib.sha256(repr(display).encode()).hexdigest()}.json"
