"""The completion report's figures, for a notebook."""

from amodal.analysis.completion.factor_plots import by_factor
from amodal.analysis.completion.fit_plots import explained_of_each, shares
from amodal.analysis.completion.plots import (
    by_class,
    by_gap,
    correlations,
    lambda_curves,
    scatter,
    time_course,
)

__all__ = [
    "by_class",
    "by_factor",
    "by_gap",
    "correlations",
    "explained_of_each",
    "lambda_curves",
    "scatter",
    "shares",
    "time_course",
]
