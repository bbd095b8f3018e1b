"""The four measures of each system in each cell, with the standard errors of the tests."""

import numpy as np
import pandas as pd

from amodal.analysis.completion import inference
from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import HUMAN, MEASURES, averaged
from amodal.analysis.mixed.clustered import Clusters


def summary(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """Standard errors treat both stimuli and participants as random.

    People's measures are taken within a participant first, and each participant then weighs by the
    number of stimuli that they answered. `n` counts participants for people and stimuli for models,
    and `failed` the stimuli without a prediction. People's MAD is the noise ceiling.
    """
    rows, keys = inference.values(trials, predictions), ["system", *cell(trials)]
    models = rows[rows["system"] != HUMAN]
    scores = averaged(models, keys)
    table = pd.concat(
        [
            people_means(rows).assign(failed=0),
            scores.assign(failed=models.groupby(keys).size() - scores["n"]),
        ]
    )
    for measure in inference.GAP_AS_NUMBER:
        table[f"{measure}_se"] = inference.standard_errors(rows, measure)
    table["sd_se"] = pd.Series({key: _sd_error(part) for key, part in rows.groupby(keys)})
    columns = [*MEASURES, *(f"{measure}_se" for measure in MEASURES), "n", "failed"]
    return table.loc[[HUMAN, *predictions["model"].unique()], columns].reset_index()


def people_means(rows: pd.DataFrame) -> pd.DataFrame:
    """The measures and `n` in each cell, from the rows of `inference.values`."""
    people, keys = rows[rows["system"] == HUMAN], ["system", *cell(rows)]
    own = averaged(people, [*keys, "participant"])[MEASURES]
    answered = people.groupby([*keys, "participant"])["stimulus"].nunique()
    weights = own.notna().mul(answered, axis=0)
    means = (own * weights).groupby(keys).sum() / weights.groupby(keys).sum()
    return means.assign(n=answered.groupby(keys).size())


def _sd_error(rows: pd.DataFrame) -> float:
    """By the delta method, from the squared deviations: errors are far from normal."""
    known = rows["bias"].notna().to_numpy()
    bias, shape = rows["bias"].to_numpy()[known], rows.get("shape", rows["stimulus"])[known]
    person = pd.factorize(rows["participant"][known], use_na_sentinel=False)[0]
    squares = (bias - (np.bincount(person, bias) / np.bincount(person))[person]) ** 2
    if not squares.sum() > 0:
        return np.nan
    clusters = Clusters.of(shape, person)
    variance = clusters.total(squares / len(bias))
    return float(variance.se / (2 * np.sqrt(variance.value)))
