"""Shapes, gaps and the probe line."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.stimuli.gaps import AmbiguousGap, Stimulus, occlude
    from amodal.stimuli.sets import load_shapes
    from amodal.stimuli.strokes import read_strokes

__all__ = ["AmbiguousGap", "Stimulus", "load_shapes", "occlude", "read_strokes"]
_MODULES = {"load_shapes": "sets", "read_strokes": "strokes"}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without the scientific stack."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.{_MODULES.get(name, 'gaps')}"), name)
