"""The thesis's way, for comparison: every row independent, and a model's row copied for each trial.

That is what its 35,970 = 5 × 12 × 600 − 30 degrees of freedom imply. Its p-values are too small.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from amodal.analysis.completion.hypotheses import Design
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.mixed.result import ROUNDING, Result


def test(
    rows: pd.DataFrame,
    measure: str,
    design: Design,
    hypotheses: Sequence[np.ndarray],
    gap_as_number: bool,
) -> list[Result]:
    """Least squares on system × class × gap, for the rows of `measures.values`."""
    people = rows["system"] == HUMAN
    copies = rows["stimulus"].map(rows["stimulus"][people].value_counts()).where(~people, 1)
    copies = (copies * rows[measure].notna()).to_numpy(float)
    value = rows[measure].fillna(0).to_numpy(float)
    cells = pd.MultiIndex.from_tuples([(s, *c) for s in design.systems for c in design.conditions])
    cell = cells.get_indexer(pd.MultiIndex.from_frame(rows[["system", *CONDITION]]))
    counts = np.bincount(cell, copies, len(cells))

    columns = np.eye(len(cells))
    if gap_as_number:
        lines = [
            np.vander([gap for name, gap in design.conditions if name == shape_class], 2)
            for shape_class in design.classes
        ]
        columns = block_diag(*lines * len(design.systems))
    inverse, rank = _inverse(np.sqrt(counts)[:, None] * columns)
    covariance = columns @ inverse @ columns.T
    means = covariance @ np.bincount(cell, copies * value, len(cells))
    df = counts.sum() - rank
    squares = copies @ (value - means[cell]) ** 2
    exact = df < 1 or squares <= ROUNDING**2 * (copies @ value**2)

    def result(weights: np.ndarray) -> Result:
        if exact or weights[:, counts == 0].any():
            return Result(note="Not tested: values are missing, or do not vary.")
        estimates, variances = weights @ means, weights @ covariance @ weights.T * squares / df
        f = estimates @ np.linalg.solve(variances, estimates) / len(weights)
        return Result(estimates[0], variances[0, 0] ** 0.5, f, df, 1.0, 1.0)

    return [result(weights.reshape(len(weights), -1)) for weights in hypotheses]


def _inverse(design: np.ndarray) -> tuple[np.ndarray, int]:
    """(X'X)⁺ and the rank of X, which empty cells and single gaps lower."""
    half = np.linalg.pinv(design, rtol=1e-10)
    return half @ half.T, round(np.trace(half @ design))
