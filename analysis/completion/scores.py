"""A measure's rows as the arrays that the mixed models take."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from amodal.analysis.completion import levels
from amodal.analysis.completion.levels import LEVELS, cell
from amodal.analysis.completion.measures import CONDITION, HUMAN, grid_means, known_mean
from amodal.analysis.mixed.folding import Structure
from amodal.analysis.mixed.values import Values


def arrays(
    rows: pd.DataFrame, measure: str, systems: Sequence[str], cells: Sequence[tuple]
) -> Values:
    """From the rows of `measures.values`. A participant's repeats are averaged."""
    of_people = (rows["system"] == HUMAN).to_numpy()
    stimuli = rows[of_people].drop_duplicates("stimulus").set_index("stimulus")
    person, people = pd.factorize(rows["participant"], sort=True)
    model = len(people) + pd.Index(systems[1:]).get_indexer(rows["system"])
    column = stimuli.index.get_indexer(rows["stimulus"])
    place = np.array([np.where(of_people, person, model), column])
    shape = len(people) + len(systems) - 1, len(stimuli)
    (own, of_models), (errors, predicted) = (
        np.split(grid_means(place, rows[name].to_numpy(float), shape), [len(people)])
        for name in (measure, "bias")
    )
    mean = known_mean(own)
    deviations = (own - mean)[None]
    if measure == "mad":
        deviations = _mad_deviations(deviations, errors, predicted)
    conditions = pd.MultiIndex.from_tuples(cells)
    return Values(
        means=np.vstack([mean, of_models]),
        deviations=np.nan_to_num(deviations),
        answered=~np.isnan(errors),
        condition=conditions.get_indexer(pd.MultiIndex.from_frame(stimuli[cell(rows)])),
        shape=_shapes(stimuli),
    )


def structure(rows: pd.DataFrame, cells: Sequence[tuple]) -> Structure:
    """In the order of `arrays`. A factor is between groups if nobody had two of its levels."""
    people = rows[rows["system"] == HUMAN]
    stimuli = people.drop_duplicates("stimulus")
    item = pd.factorize(stimuli["item" if "item" in rows else "stimulus"])[0]
    return Structure(item, *groups(people, cells))


def groups(trials: pd.DataFrame, cells: Sequence[tuple]) -> tuple[np.ndarray, np.ndarray]:
    """The group of each cell, and of each participant in order of name."""
    had = trials[["participant", LEVELS]].drop_duplicates()
    own = pd.DataFrame(map(levels.split, had[LEVELS]), had["participant"])
    between = [name for name in own if own[name].groupby("participant").nunique().max() == 1]
    of_cell = [tuple(levels.split(each[2])[name] for name in between) for each in cells]
    known = list(dict.fromkeys(of_cell))
    first = own.groupby("participant").first()[between].to_numpy().tolist()
    return np.array([*map(known.index, of_cell)]), np.array(
        [known.index(tuple(row)) for row in first]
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
    own = pd.factorize(stimuli["item"])[0] if "item" in stimuli else np.arange(len(stimuli))
    if "shape" not in stimuli:
        return own
    shared = stimuli.groupby(["shape_class", "shape"], dropna=False).ngroup()
    several = stimuli.groupby(CONDITION)["shape"].transform("nunique") > 1
    return np.where(several, len(own) + shared, own)
