"""A PsychoPy window that draws in the display's own pixels, and collects keys and clicks."""

import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from amodal.common.errors import InputError
from amodal.conditions.schema import Input
from amodal.experiment.session import Interrupted
from amodal.experiment.window import toolkit
from amodal.experiment.window.events import DOUBLE_PRESS_S, Event
from amodal.experiment.window.ink import Ink, Painted, Tile
from amodal.experiment.window.keymap import Keymap
from amodal.experiment.window.positions import Key
from amodal.experiment.window.text import text_image
from amodal.experiment.window.timing import Timing
from amodal.experiment.window.toolkit import gl, pyglet, visual
from amodal.stimuli.scene import Colour

Draw = Callable[[], object]


@contextmanager
def psychopy_window(
    size_px: tuple[int, int], background: Colour, screen: int = 0, full: bool = False
) -> Iterator[Any]:
    try:
        win = visual.Window(
            size_px,
            color=background,
            colorSpace="rgb255",
            screen=screen,
            fullscr=full,
            allowGUI=not full,
            units="pix",
            title="amodal",
            checkTiming=False,
        )
    except Exception as error:  # each driver has its own exceptions
        raise InputError(
            f"The window could not be opened ({error}). It needs OpenGL 2: install the graphics"
            " card's driver, and don't use a remote desktop."
        ) from error
    handlers = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield win
    finally:
        win.close()
        for number, handler in handlers.items():
            signal.signal(number, handler)


class Window:
    """Times are those of `time.perf_counter`. Pixels count from the lower left corner."""

    def __init__(self, win: Any, background: Colour) -> None:
        self.win = win
        self.background = background
        # On a Retina screen PsychoPy's "pix" are points. The frame buffer has the real pixels.
        self.size_px = (int(win.frameBufferSize[0]), int(win.frameBufferSize[1]))
        self.letter_px = round(self.size_px[1] / 36)
        self.timing = Timing()
        self.keymap = Keymap(Input())
        self.mouse_gain = 1.0
        self.focused = True
        self.label = ""
        self.onset_s = self.flipped_s = self._due_s = time.perf_counter()
        self.dropped_frames = 0
        self._events: list[Event] = []
        self._stop = ""
        self._mouse_captured = False
        self._listen(win.winHandle)
        toolkit.adapt(win)
        win.winHandle.activate()

    def draw(self, *layers: Painted) -> None:
        with self._in_pixels():
            gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
            for layer in layers:
                if isinstance(layer, Tile):
                    side, greys = len(layer.greys), layer.greys.ctypes.data
                    gl.glPixelStorei(gl.GL_UNPACK_ALIGNMENT, 1)
                    gl.glWindowPos2i(*layer.corner.tolist())
                    gl.glDrawPixels(side, side, gl.GL_LUMINANCE, gl.GL_UNSIGNED_BYTE, greys)
                    continue
                if isinstance(layer, Ink):
                    # Each point lies in the middle of its pixel.
                    form, xy = gl.GL_POINTS, np.add(layer.xy, 0.5, dtype=np.float32, order="C")
                    gl.glEnableClientState(gl.GL_COLOR_ARRAY)
                    gl.glColorPointer(3, gl.GL_UNSIGNED_BYTE, 0, layer.rgb.ctypes.data)
                else:
                    form, xy = gl.GL_QUADS, layer.quads
                    gl.glDisableClientState(gl.GL_COLOR_ARRAY)
                    gl.glColor3ub(*layer.colour)
                gl.glVertexPointer(2, gl.GL_FLOAT, 0, xy.ctypes.data)
                gl.glDrawArrays(form, 0, len(xy))

    def text(self, text: str, middle: float = 0.5, height: float = 0.9, ems: int = 42) -> Draw:
        """What draws the text, in a band given in fractions of the window's height.

        Its lines are at most `ems` letter heights long.
        """
        width_px, height_px = self.size_px
        box_px = (min(round(0.9 * width_px), ems * self.letter_px), round(height * height_px))
        image = text_image(text, box_px, self.letter_px, self.background)

        def draw() -> None:
            with self._in_pixels():
                gl.glColor4f(1, 1, 1, 1)
                left, bottom = (width_px - image.width) / 2, middle * height_px - image.height / 2
                image.blit(int(left), int(bottom))

        return draw

    def flip(self) -> float:
        """Show what was drawn, count any frames missed since the last flip, and give the time."""
        if not self.timing.synced:
            time.sleep(max(0, self._due_s - time.perf_counter()))
            self._due_s = max(self._due_s + self.timing.frame_s, time.perf_counter())
        self.win.flip()
        before_s, self.flipped_s = self.flipped_s, time.perf_counter()
        self.dropped_frames += self.timing.dropped(self.flipped_s - before_s)
        return self.flipped_s

    def begin(self, label: str) -> float:
        """Flip to the first frame of something new, and give its onset.

        Earlier input is dropped, `dropped_frames` starts again, and the title names the label.
        """
        self.onset_s = self.flip()
        self.win.winHandle.dispatch_events()
        self._events = [event for event in self._events if event.presses("escape")]
        self.dropped_frames = 0
        self.label = label
        self.win.winHandle.set_caption(f"amodal: {label}")
        return self.onset_s

    def poll(self) -> list[Event]:
        """The input since the last call. Raises Interrupted after Ctrl-C or the close button."""
        self.win.winHandle.dispatch_events()
        if self._stop and not self._events:  # an answer given just before still counts
            raise Interrupted(self._stop)
        events, self._events = self._events, []
        return events

    def confirms(self, event: Event) -> bool:
        """Whether this is a confirming press, and too late to be the second of a double press."""
        meant = event.presses("click") or (event.kind == "press" and event.confirming)
        return meant and event.time_s - self.onset_s >= DOUBLE_PRESS_S

    def turns_page(self, event: Event) -> bool:
        """Enter does so whatever the config's keys, since the operator's pages ask for it."""
        return self.confirms(replace(event, confirming=True) if event.presses("enter") else event)

    def watch(self, label: str, draw: Draw) -> Iterator[Event | None]:
        """Keep a still picture up. Yields each event, and None whenever there are no more."""
        draw()
        self.begin(label)
        while True:
            events = self.poll()
            yield from events
            yield None
            if events or time.perf_counter() - self.flipped_s > 0.25:
                draw()
                self.flip()
            else:
                time.sleep(0.005)

    def capture_mouse(self, captured: bool) -> None:
        """A captured mouse is hidden, and no edge of the screen stops it."""
        if captured != self._mouse_captured:
            self.win.winHandle.set_exclusive_mouse(captured)
            self._mouse_captured = captured

    def draws_exactly(self) -> bool:
        """Whether a chequerboard of single pixels reaches the frame buffer unchanged."""
        xy = np.argwhere(np.ones((8, 8)))[:, ::-1]
        rgb = np.repeat(40 + 170 * (xy.sum(axis=1, keepdims=True) % 2), 3, axis=1).astype(np.uint8)
        x, y = self.size_px[0] // 2, self.size_px[1] // 2
        self.draw(Ink(np.add(xy, (x, y)), rgb))
        found = np.zeros_like(rgb)
        gl.glReadPixels(x, y, 8, 8, gl.GL_RGB, gl.GL_UNSIGNED_BYTE, found.ctypes.data)
        self.win.clearBuffer()
        return np.array_equal(found, rgb)

    def measure_timing(self, frames: int = 30) -> None:
        def intervals_s(work_s: float) -> list[float]:
            times_s = []
            for _ in range(frames + 1):
                done_s = time.perf_counter() + work_s
                while time.perf_counter() < done_s:  # sleep is too coarse for fast displays
                    pass
                self.win.flip()
                times_s.append(time.perf_counter())
            return list(np.diff(times_s))

        intervals_s(0)  # a new window's first frames are uneven
        idle_s = intervals_s(0)
        self.timing = Timing.of(idle_s, intervals_s(float(np.median(idle_s)) / 2))

    @contextmanager
    def _in_pixels(self) -> Iterator[None]:
        """One unit is one pixel, and colours reach the frame buffer as they are."""
        gl.glPushAttrib(gl.GL_ENABLE_BIT | gl.GL_CURRENT_BIT)
        gl.glPushClientAttrib(gl.GL_CLIENT_VERTEX_ARRAY_BIT | gl.GL_CLIENT_PIXEL_STORE_BIT)
        for feature in (gl.GL_BLEND, gl.GL_POINT_SMOOTH, gl.GL_DITHER, gl.GL_TEXTURE_2D):
            gl.glDisable(feature)
        gl.glPushMatrix()
        gl.glLoadIdentity()
        gl.glOrtho(0, self.size_px[0], 0, self.size_px[1], -1, 1)
        yield
        gl.glPopMatrix()
        gl.glPopClientAttrib()
        gl.glPopAttrib()

    def _listen(self, handle: Any) -> None:
        """Take the window's events, ahead of PsychoPy's own buffers, which would only grow."""

        px_per_point = self.size_px[0] / handle.width  # the mouse moves in points too

        def keep(event: Event) -> bool:
            if not self._stop:
                self._events.append(event)
            return True

        def add(kind: Any, name: str = "", **more: Any) -> bool:
            return keep(Event(kind, time.perf_counter(), name, **more))

        def pointer(x: float, y: float, button: bool) -> tuple[float, float]:
            """The middle of the pixel under it."""
            y -= toolkit.pointer_too_high(button)
            width, height = self.size_px
            return (x + 0.5) * px_per_point - width / 2, (y + 0.5) * px_per_point - height / 2

        def stop(reason: str) -> bool:
            self._stop = reason
            return True

        def on_key_press(key: Key | int, modifiers: int) -> bool:
            key, ctrl, alt = _key(key), pyglet.window.key.MOD_CTRL, pyglet.window.key.MOD_ALT
            # Windows reports AltGr as Ctrl and Alt, and AltGr-C is a letter in Polish.
            if "c" in (key.place, key.letter) and modifiers & (ctrl | alt) == ctrl:
                return stop("Ctrl-C")
            return keep(self.keymap.event("press", time.perf_counter(), key))

        def on_key_release(key: Key | int, modifiers: int) -> bool:
            return keep(self.keymap.event("release", time.perf_counter(), _key(key)))

        def on_mouse_motion(x: int, y: int, dx: float, dy: float, *_: int) -> bool:
            gain = px_per_point * self.mouse_gain
            return add("move", moved_px=(dx * gain, dy * gain), at_px=pointer(x, y, False))

        def on_mouse_press(x: int, y: int, button: int, modifiers: int) -> bool:
            if not self.focused:
                handle.activate()  # where no window manager does it
                return True
            return button != pyglet.window.mouse.LEFT or add(
                "press", "click", at_px=pointer(x, y, True)
            )

        def on_mouse_release(x: int, y: int, button: int, modifiers: int) -> bool:
            return button != pyglet.window.mouse.LEFT or add("release", "click")

        def on_activate() -> None:
            self.focused = True

        def on_deactivate() -> None:
            self.focused = False
            add("blur")

        handle.push_handlers(
            on_key_press,
            on_mouse_press,
            on_activate,
            on_deactivate,
            on_key_release,
            on_mouse_motion,
            on_mouse_release,
            on_mouse_drag=on_mouse_motion,
            on_text=lambda text: add("text", text),
            on_close=lambda: stop("window closed"),
        )
        # Noted here and raised by `poll`, so that a signal never lands in the middle of a write.
        signal.signal(signal.SIGINT, lambda *_: stop("Ctrl-C"))
        signal.signal(signal.SIGTERM, lambda *_: stop("terminated"))


def _key(key: Key | int) -> Key:
    """A bare symbol comes from macOS's modifier keys, and from presses before `adapt`."""
    return key if isinstance(key, Key) else Key.of(None, pyglet.window.key.symbol_string(key))
