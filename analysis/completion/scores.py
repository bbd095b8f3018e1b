"""A measure's rows as the arrays that the mixed models take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from amodal.analysis.completion.hypotheses import Design
from amodal.analysis.completion.measures import CONDITION, HUMAN
from amodal.analysis.mixed.values import Values


def arrays(rows: pd.DataFrame, measure: str, design: Design) -> Values:
    """From the rows of `measures.values`. A participant's repeats are averaged."""
    people, models = rows[rows["system"] == HUMAN], rows[rows["system"] != HUMAN]
    stimuli = people.drop_duplicates("stimulus").set_index("stimulus")
    pairs = people.groupby(["participant", "stimulus"])
    models = models.set_index(["system", "stimulus"])

    def matrix(values: pd.Series, index: Sequence[str] | None = None) -> pd.DataFrame:
        return values.unstack().reindex(index=index, columns=stimuli.index).astype(float)

    own, errors = matrix(pairs[measure].mean()), matrix(pairs["bias"].mean())
    deviations = (own - own.mean()).to_numpy()[None]
    if measure == "mad":
        predicted = matrix(models["bias"], design.systems[1:]).to_numpy()
        deviations = _mad_deviations(deviations, errors.to_numpy(), predicted)
    conditions = pd.MultiIndex.from_tuples(design.conditions)
    return Values(
        means=np.vstack([own.mean(), matrix(models[measure], design.systems[1:])]),
        deviations=np.nan_to_num(deviations),
        answered=errors.notna().to_numpy(),
        condition=conditions.get_indexer(pd.MultiIndex.from_frame(stimuli[CONDITION])),
        shape=_shapes(stimuli),
    )


def _mad_deviations(own: np.ndarray, errors: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """MAD is a distance from the participants' mean, so every system's depends on who took part.

    A model's deviations are the jackknife's. People's `own` are widened: each of n participants
    also moves the others' distances, which hides 1 / (n − 1) of what they add.
    """
    raters = np.isfinite(errors).sum(axis=0)
    others = (np.nansum(errors, axis=0) - errors) / np.maximum(raters - 1, 1)
    without = np.abs(predicted[:, None] - others)
    jackknife = np.nansum(without, axis=1, keepdims=True) / raters - without
    return np.vstack([own / np.maximum(raters - 2, 1), jackknife]) * (raters - 1)


def _shapes(stimuli: pd.DataFrame) -> np.ndarray:
    """A label for each shape. Where a condition shows only one, its gaps are what is sampled."""
    own = np.arange(len(stimuli))
    if "shape" not in stimuli:
        return own
    shared = stimuli.groupby(["shape_class", "shape"], dropna=False).ngroup()
    several = stimuli.groupby(CONDITION)["shape"].transform("nunique") > 1
    return np.where(several, len(own) + shared, own)
