"""What the keyboard and the mouse did, in terms that need no window."""

from dataclasses import dataclass
from typing import Literal

from amodal.experiment.window.positions import Key

# The longest interval that desktops take for a double click. A confirming press this soon after
# something appears was meant for what came before.
DOUBLE_PRESS_S = 0.5


@dataclass(frozen=True)
class Event:
    """One input, timed by `time.perf_counter`. A held key gives one press and one release.

    `name` is a key's role in a trial ("up", "first") or else its place ("enter", "y"), "click" for
    the left button, or the text typed. `confirming` is true of the keys under `input.confirm`.
    "blur" is a loss of focus. "resume" follows a pause: the display was hidden, and keys that
    were held no longer are.
    """

    kind: Literal["press", "release", "text", "move", "blur", "resume"]
    time_s: float
    name: str = ""
    moved_px: tuple[float, float] = (0.0, 0.0)
    key: Key | None = None
    confirming: bool = False
    at_px: tuple[float, float] | None = None  # the pointer, from the window's centre

    def presses(self, *names: str) -> bool:
        return self.kind == "press" and self.name in names

    def typed(self, *names: str) -> str | None:
        """Which of these keys, as a page names them, this is a press of.

        The key's letter counts before its place: a German keyboard has its Y at the place of Z,
        and a Russian one has none.
        """
        own = (self.key.letter, *self.key.names) if self.key and self.kind == "press" else ()
        return next((name for name in own if name in names), None)
