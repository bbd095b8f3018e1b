"""The config of the shape-completion task, checked as a whole: its stimuli must be possible."""

from collections.abc import Iterator

from amodal.conditions.completion.design import design_faults
from amodal.conditions.completion.keys import CompletionKeys
from amodal.conditions.schema import Fault

MIN_DOT_PX = 0.25  # a smaller dot's ink is too faint for 256 grey levels


class CompletionConfig(CompletionKeys):
    def faults(self) -> Iterator[Fault]:
        for part in ("dot", "probe"):
            px = getattr(self.stimulus, f"{part}_arcmin") / 60 * self.px_per_deg
            if px < MIN_DOT_PX:
                yield (
                    ("stimulus", f"{part}_arcmin"),
                    f"is {px:.2f} px on this display, too small to draw; "
                    f"use at least {MIN_DOT_PX * 60 / self.px_per_deg + 0.005:.2f}",
                )
            if getattr(self.stimulus, f"{part}_colour") == self.display.background:
                yield ("stimulus", f"{part}_colour"), "is the background's colour; change one"
        yield from design_faults(self)
