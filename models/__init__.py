"""Models that complete a contour from its visible dots."""

from amodal.models.cache import model_version
from amodal.models.interface import Completion, Guess
from amodal.models.registry import THESIS, complete, configure, resolve

__all__ = ["THESIS", "Completion", "Guess", "complete", "configure", "model_version", "resolve"]
