"""Shapes, gaps and the probe line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.stimuli.gaps import AmbiguousGap, Stimulus, occlude
    from amodal.stimuli.sets import load_shapes

__all__ = ["AmbiguousGap", "Stimulus", "load_shapes", "occlude"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without the scientific stack."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{'sets' if name == 'load_shapes' else 'gaps'}"), name)
