"""Whether a display shows frames at a steady rate, judged from the times between flips."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

PACED_HZ = 60.0  # the commonest refresh rate
_SHORTEST_FRAME_S = 0.001  # flips at over 1000 Hz are taken not to wait for a display
_SAME_PACE = 0.1  # of a frame; well under the half frame that the work would add
_JITTER = 0.25  # of a frame: an interval within this of the median is steady
_LEAST_STEADY = 0.8  # of the intervals, so that a few dropped frames are forgiven


@dataclass(frozen=True)
class Timing:
    """`synced` is false where flips don't wait for the display; frames are then paced by clock."""

    refresh_hz: float = PACED_HZ
    synced: bool = False

    @property
    def frame_s(self) -> float:
        return 1 / self.refresh_hz

    @classmethod
    def of(cls, idle_s: Sequence[float], busy_s: Sequence[float]) -> "Timing":
        """From intervals between flips, with nothing between them and with half a frame's work.

        Only a display that sets the pace gives the same interval both ways.
        """
        frame_s = np.median(idle_s)
        if frame_s < _SHORTEST_FRAME_S or abs(np.median(busy_s) / frame_s - 1) > _SAME_PACE:
            return cls()
        intervals_s = np.concatenate([idle_s, busy_s])
        steady = abs(intervals_s / frame_s - 1) < _JITTER
        if steady.mean() < _LEAST_STEADY:
            return cls()
        return cls(round(float(1 / intervals_s[steady].mean()), 2), synced=True)

    def summary(self) -> str:
        if self.synced:
            return f"Frames follow the display, at {self.refresh_hz:g} Hz."
        return (
            f"Frames do not follow the display, so a clock paces them at {self.refresh_hz:g} Hz. "
            "Turn on vertical sync in the graphics driver."
        )

    def dropped(self, interval_s: float) -> int:
        """The number of frames missed between two flips."""
        return max(0, round(interval_s * self.refresh_hz) - 1)
