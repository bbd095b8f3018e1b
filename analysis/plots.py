"""The completion report's figures, for a notebook."""

from amodal.analysis.completion.plots import (
    by_class,
    by_gap,
    correlations,
    lambda_curves,
    participant_fits,
    scatter,
    time_course,
)

__all__ = [
    "by_class",
    "by_gap",
    "correlations",
    "lambda_curves",
    "participant_fits",
    "scatter",
    "time_course",
]
