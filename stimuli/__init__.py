"""Shapes, gaps and the probe line."""

from amodal.stimuli.gaps import AmbiguousGap, Stimulus, occlude
from amodal.stimuli.sets import load_shapes

__all__ = ["AmbiguousGap", "Stimulus", "load_shapes", "occlude"]
