"""A window on macOS."""

import time
from typing import Any

import pyglet

from amodal.experiment.window.positions import MAC, Key

LINK_PATIENCE_S = 1.0


def adapt(win: Any) -> None:
    from pyglet.window.cocoa import pyglet_view

    symbol_of = getattr(pyglet_view.getSymbol, "original", pyglet_view.getSymbol)

    def key_of(event: Any) -> Key:
        symbol = symbol_of(event)
        name = pyglet.window.key.symbol_string(symbol) if symbol else ""
        return Key.of(MAC.get(event.keyCode()), name)

    vars(key_of)["original"] = symbol_of
    pyglet_view.getSymbol = key_of
    drop_dead_display_link(win.backend)


def drop_dead_display_link(backend: Any) -> None:
    """Each flip of PsychoPy waits for a display link's call, even where it could not make the link.

    That is so below macOS 14. Without its handler, a flip waits for OpenGL's vertical sync alone.
    """
    if (handler := getattr(backend, "refreshEventHandlerMacOS", None)) is None:
        return
    handler.frameLock, deadline_s = True, time.perf_counter() + LINK_PATIENCE_S
    while handler.frameLock and time.perf_counter() < deadline_s:
        backend.winHandle.dispatch_events()
    if handler.frameLock:
        del backend.refreshEventHandlerMacOS
