"""Which model lies nearest to people's answers, by any distance that each trial has to each."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from amodal.analysis.completion.measures import ALPHA
from amodal.analysis.mixed.clustered import Clusters
from amodal.analysis.report.words import interval, listed


def ranking(distances: pd.DataFrame, trials: pd.DataFrame, sampled: bool = True) -> pd.DataFrame:
    """From a column a model: the mean distance, and its excess over the nearest model's.

    Only trials on which every model has an answer count. Intervals are 95%, with participants
    random and, if they were `sampled`, shapes too. p is Bonferroni-adjusted over all pairs.
    """
    distances = distances.dropna(axis=1, how="all").dropna()
    distances, trials = (
        distances[distances.mean().sort_values(kind="stable").index],
        trials.loc[distances.index],
    )
    shapes = trials["shape_class"] + "/" + trials["shape"]
    if not sampled and trials["participant"].nunique() > 1:
        clusters = Clusters.of(trials["participant"], np.zeros(len(trials)))
    else:
        clusters = Clusters.of(shapes, trials["participant"])
    terms = distances.to_numpy(float).T / len(distances)
    mean, excess = clusters.total(terms), clusters.total(terms - terms[0])
    pairs = len(terms) * (len(terms) - 1) / 2
    table = pd.DataFrame({"model": distances.columns, "distance": mean.value})
    table["low"], table["high"] = mean.interval
    table["excess"], table["p_adjusted"] = excess.value, np.minimum(excess.p * pairs, 1)
    table.loc[0, ["excess", "p_adjusted"]] = np.nan
    if len(clusters.members[0].indptr) <= 2:  # a single cluster shows no variation
        table[["low", "high", "p_adjusted"]] = np.nan
    return table


def conclusion(table: pd.DataFrame, what: str, unit: str, digits: int) -> Iterator[str]:
    """`what` names the answers, like "the drawings"."""
    if len(table) < 2:
        return
    best, rest = table.iloc[0], table[1:]
    size = f"{interval(best['distance'], best['low'], best['high'], digits)} {unit}"
    if len(level := rest["model"][~(rest["p_adjusted"] < ALPHA)]):
        yield (
            f"These data do not say whether {listed([best['model'], *level], last='or')} lies "
            f"nearest to {what} ({best['model']}: {size})."
        )
    else:
        yield f"Of the models as run, {best['model']} lies nearest to {what}: {size} away."
