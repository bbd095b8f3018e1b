"""PsychoPy, pyglet and Qt, loaded in the order they need, and all that differs between systems."""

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


def mend_x11_input(handle: Any) -> None:
    """Give a window on X11 the events that it would get on Windows and macOS."""
    if sys.platform == "linux":
        # A held key repeats as releases and presses, unless this very connection declines that.
        pyglet.window.xlib.XkbSetDetectableAutoRepeat(handle.display._display, 1, None)
        # A window can be destroyed without first being asked to close.
        destroyed = pyglet.libs.x11.xlib.DestroyNotify
        handle._event_handlers[destroyed] = lambda _: handle.dispatch_event("on_close")
        handle.push_handlers(
            # A key released in another window would lose its next press.
            on_deactivate=lambda: handle.pressed_keys.clear(),
            # Capturing the mouse counts as its leaving, and would lose its next movement.
            on_mouse_leave=lambda x, y: setattr(handle, "_mouse_in_window", True),
        )
