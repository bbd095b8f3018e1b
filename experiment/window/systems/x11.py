"""A window on X11."""

from typing import Any

import pyglet

from amodal.experiment.window.positions import PC, Key

_KEYCODE_OFFSET = 8


def adapt(win: Any) -> None:
    handle = win.winHandle
    look_up = handle._event_text_symbol

    def text_and_key(event: Any) -> tuple[str | None, Key | None]:
        # Accents are composed only for the outer window, and keys go to the one under the pointer.
        event.xkey.window = handle._window
        code = event.xkey.keycode  # 0 for a composed letter, which is no key
        text, symbol = look_up(event)
        name = pyglet.window.key.symbol_string(symbol) if symbol else ""
        return text, Key.of(PC.get(code - _KEYCODE_OFFSET), name) if code else None

    def dispatch_in_order() -> None:
        # pyglet takes all the outer window's events, then all the inner one's. A composed letter
        # would come after the keys that were pressed later.
        handle.dispatch_pending_events()
        handle._allow_dispatch_event = True
        handle.display.select()
        handle._allow_dispatch_event = False

    handle._event_text_symbol = text_and_key
    handle.dispatch_events = dispatch_in_order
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
