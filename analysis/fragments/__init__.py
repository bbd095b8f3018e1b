"""The statistics of contour fragments in images, and stimuli that follow them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from amodal.analysis.fragments.api import (
        Basis,
        Model,
        Statistics,
        compare,
        detect,
        draw,
        fit,
        fit_moments,
        measure,
        perturb,
    )

__all__ = [
    "Basis",
    "Model",
    "Statistics",
    "compare",
    "detect",
    "draw",
    "fit",
    "fit_moments",
    "measure",
    "perturb",
]


def __getattr__(name: str) -> Any:
    """Imported on first use, so that the command line starts without the scientific stack."""
    if name not in __all__:
        raise AttributeError(f"module '{__name__}' has no attribute '{name}'")
    return getattr(import_module(f"{__name__}.api"), name)
