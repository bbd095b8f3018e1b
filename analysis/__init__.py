"""Measures, statistics, figures and reports. In a notebook, start from `analysis.load(folder)`."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.analysis.completion.study import Study, load

__all__ = ["Study", "load"]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without the scientific stack."""
    if name not in __all__:
        raise AttributeError(f"module 'analysis' has no attribute '{name}'")
    from amodal.analysis.completion import study

    return getattr(study, name)
