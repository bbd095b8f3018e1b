"""Linear completion: the chord across the gap. Its offset is 0."""

from amodal.models.interface import Guess
from amodal.stimuli.geometry import Points


def complete(visible: Points, n_hidden: int) -> Guess:
    return Guess((visible[-1:] + visible[:1]) / 2)
