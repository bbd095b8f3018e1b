"""The completion report's statistical tests, for your own tables."""

from amodal.analysis.completion.inference import tests

__all__ = ["tests"]
