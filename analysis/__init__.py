"""Measures, statistics, figures and reports. In a notebook, start from `analysis.load(folder)`."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.analysis import cues, fragments, inference, motion, plots
    from amodal.analysis.completion.study import Study, load

__all__ = ["Study", "cues", "fragments", "inference", "load", "motion", "plots"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without the scientific stack."""
    if name in ("Study", "load"):
        return getattr(import_module(f"{__name__}.completion.study"), name)
    if name in __all__:
        return import_module(f"{__name__}.{name}")
    raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
