"""PsychoPy, pyglet and Qt, loaded in the order they need, and the screens that they find."""

import ctypes
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from amodal.common.errors import InputError

if sys.platform == "win32":
    # Unless told before the first window exists, Windows reports a scaled resolution and stretches
    # what is drawn. -4 is "per monitor, version 2", the same as Qt asks for.
    ctypes.windll.user32.SetProcessDpiAwarenessContext(ctypes.c_void_p(-4))

try:
    from PyQt6 import QtCore, QtGui

    # Qt only sets text. On Linux it can do that without its X11 plug-in's many libraries.
    APPLICATION = QtGui.QGuiApplication(
        ["amodal", "-platform", "offscreen"] if sys.platform == "linux" else ["amodal"]
    )
    import pyglet

    # pyglet's hidden first window would tie all later ones to the first of several X screens.
    pyglet.options["shadow_window"] = sys.platform != "linux"
    pyglet.options["debug_gl"] = False  # as PsychoPy asks, but too late to take effect
    from psychopy import logging, visual
    from pyglet import gl

    from amodal.experiment.window.systems import macos, windows, x11

    DISPLAY = pyglet.canvas.get_display()
except Exception as error:  # each toolkit and driver has its own exceptions
    raise InputError(
        f"No window can be opened here ({error}). Run this at the computer's own screen. Linux"
        " needs DISPLAY set and the packages libgl1-mesa-dri, libglu1-mesa, libegl1 and"
        " libxkbcommon0. `amodal check`, `simulate` and `demo` need no screen."
    ) from error

__all__ = ["QtCore", "QtGui", "gl", "logging", "pyglet", "visual"]

logging.console.setLevel(logging.CRITICAL)


@contextmanager
def psychopy_log(path: Path) -> Iterator[None]:
    target = logging.LogFile(path, level=logging.INFO)
    try:
        yield
    finally:
        with suppress(OSError):  # a full disk is reported for the data, not for this
            logging.flush()
        logging.root.removeTarget(target)
        with suppress(OSError):
            target.stream.close()


def screens() -> list[Any]:
    """The screens, in the order in which `display.screen` counts them."""
    if sys.platform == "linux":
        count = pyglet.libs.x11.xlib.XScreenCount(DISPLAY._display)
        if count > 1:
            return [pyglet.canvas.Display(x_screen=n).get_screens()[0] for n in range(count)]
    return DISPLAY.get_screens()


def monitor_names() -> list[str]:
    """What tells one monitor from another, where the system says (Windows and macOS)."""
    return [f"{each.model()} {each.serialNumber()}".strip() for each in APPLICATION.screens()]


def adapt(win: Any) -> None:
    """Make a new window behave the same on every system."""
    {"win32": windows, "darwin": macos}.get(sys.platform, x11).adapt(win)


def pointer_too_high(button: bool) -> bool:
    """Whether pyglet counts the pointer's row from 1, for a button's event or a movement's."""
    return sys.platform == "win32" or (sys.platform == "linux" and button)
