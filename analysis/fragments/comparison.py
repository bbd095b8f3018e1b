"""Summaries of each image's fragments, and whether two sources differ in them."""

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from amodal.common.errors import InputError
from amodal.stimuli.fragments.statistics import RELATIONS, Statistics

PERMUTATIONS = 9999
_ROUNDING = 1e-7  # in a standard error
LEVEL = "share of level and upright edges"


def summaries(statistics: Statistics) -> pd.DataFrame:
    """One row an image. A measure that an image cannot give is NaN."""
    basis, rates = statistics.basis, statistics.rates
    shares = pd.DataFrame(rates).div(rates.sum(axis=1), axis=0).to_numpy()
    found = {"fragments per 1,000 pixels": 1000 * rates.sum(axis=1)}
    for opening, own in basis.table().groupby("opening_deg").indices.items():
        found[f"share of {opening:g}° openings"] = shares[:, own].sum(axis=1)
    found[LEVEL] = shares @ (basis.edges * basis.step_deg % 90 == 0).mean(axis=1)
    # Nearer than half an edge, two fragments are mostly one corner seen twice.
    apart = statistics.profiles[..., basis.scale_px // 2 :].mean(axis=2)
    found |= {f"correlation, {name}": own for name, own in zip(RELATIONS, apart.T, strict=True)}
    return pd.DataFrame(found, statistics.images)


def compare(first: Statistics, second: Statistics) -> pd.DataFrame:
    """Each `measure`'s two means, their `difference` with its 95% interval, and `p_adjusted`.

    The tests permute the images, and the adjustment over all measures is by the largest Welch's t.

    Args:
        first: From `measure`.
        second: The same for another source, with the same basis.
    """
    if first.basis != second.basis:
        raise InputError("The two were measured with different steps or scales. Use the same.")
    both = pd.concat([summaries(first), summaries(second)])
    values, known = both.fillna(0).to_numpy(), both.notna().to_numpy(float)
    is_first = np.arange(len(both)) < len(first.images)

    def welch(groups: np.ndarray) -> tuple[np.ndarray, ...]:
        counts = np.array([groups @ known, ~groups @ known])
        means = np.array([groups @ values, ~groups @ values]) / counts
        squares = np.array([groups @ values**2, ~groups @ values**2]) / counts - means**2
        errors = np.maximum(squares, 0) / np.where(counts > 1, counts - 1, np.nan)
        df = errors.sum(axis=0) ** 2 / (errors**2 / (counts - 1)).sum(axis=0)
        return *means, np.sqrt(errors.sum(axis=0)), df

    rng, largest = np.random.default_rng(0), []
    with np.errstate(all="ignore"):
        one, other, se, df = welch(is_first)
        t = abs(one - other).round(12) / (se + _ROUNDING)
        for _ in range(PERMUTATIONS // 101):
            a, b, error, _ = welch(rng.permuted(np.tile(is_first, (101, 1)), axis=1))
            largest += list(np.nan_to_num(abs(a - b).round(12) / (error + _ROUNDING)).max(axis=1))
    p = (1 + (np.array(largest)[:, None] >= t * (1 - 1e-6)).sum(axis=0)) / (1 + len(largest))
    half = np.where(se == 0, 0, se * stdtrit(df, 0.975))
    table = {"measure": both.columns, "first": one, "second": other, "difference": one - other}
    table |= {"low": one - other - half, "high": one - other + half}
    return pd.DataFrame(table | {"p_adjusted": np.where(np.isnan(t), np.nan, p)})
