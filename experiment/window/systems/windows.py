"""A window on Windows."""

from typing import Any

import pyglet

from amodal.experiment.window.positions import PC, Key

_PRESSES, _RELEASES = (0x100, 0x104), (0x101, 0x105)  # WM_KEYDOWN and WM_KEYUP, also with Alt
_EXTENDED, _WAS_DOWN = 1 << 24, 1 << 30
_TO_CHARACTER = 2  # MAPVK_VK_TO_CHAR
_VK_PACKET = 0xE7  # a character sent by a program, with no key behind it


def adapt(win: Any) -> None:
    from pyglet.libs.win32 import _user32
    from pyglet.libs.win32.winkey import chmap, keymap

    handle = win.winHandle

    def on_key(message: int, virtual: int, details: int) -> None:
        """Returns None, so that Windows still acts on Alt-F4."""
        # The arrows share the keypad's scan codes, as "extended" keys. Programs that stand in for
        # a keyboard may send a code of 0. Both are then named by their symbols.
        coded = not details & _EXTENDED and virtual != _VK_PACKET
        symbol = keymap.get(virtual) or chmap.get(_user32.MapVirtualKeyW(virtual, _TO_CHARACTER))
        name = pyglet.window.key.symbol_string(symbol) if symbol else ""
        key = Key.of(PC.get(details >> 16 & 0xFF) if coded else None, name)
        if message in _RELEASES:
            handle.dispatch_event("on_key_release", key, handle._get_modifiers())
        elif not details & _WAS_DOWN:
            handle.dispatch_event("on_key_press", key, handle._get_modifiers())

    handle._event_handlers.update(dict.fromkeys(_PRESSES + _RELEASES, on_key))
