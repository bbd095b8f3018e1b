"""Bias, SD, MAE and MAD, in shape units.

`trials` has participant, stimulus, shape_class, gap_percent and error, without practice; a
participant may have answered a stimulus twice or not at all. `predictions` has stimulus, model and
error (NaN where the model failed). On one stimulus, a difference of errors is a difference of
settings, so the errors suffice for MAD too.
"""

import numpy as np
import pandas as pd

from amodal.analysis.completion.levels import CONDITION, cell
from amodal.analysis.dictionary import HUMAN

ALPHA = 0.01  # for a claim among the conclusions: a report makes several, and all must hold
MEASURES = ["bias", "sd", "mae", "mad"]


def _by_stimulus(trials: pd.DataFrame) -> tuple[pd.Index, np.ndarray, np.ndarray]:
    """The stimuli by name, each one's mean errors [participant] or NaN, and each trial's place."""
    stimulus, names = pd.factorize(trials["stimulus"], sort=True)
    person, people = pd.factorize(trials["participant"])
    place, shape = np.array([stimulus, person]), (len(names), len(people))
    return names, grid_means(place, trials["error"].to_numpy(float), shape), place


def mean_setting(trials: pd.DataFrame) -> pd.Series:
    """People's mean error on each stimulus. Each participant counts once, repeats or not."""
    names, errors, _ = _by_stimulus(trials)
    return pd.Series(known_mean(errors.T), names.rename("stimulus"), name="error")


def others(trials: pd.DataFrame) -> pd.DataFrame:
    """For each trial, the `mean` error of the other participants on it, and their `count`."""
    _, errors, (stimulus, person) = _by_stimulus(trials)
    count = np.isfinite(errors).sum(axis=1)[stimulus] - 1.0
    total = np.nansum(errors, axis=1)[stimulus] - errors[stimulus, person]
    mean = total / np.where(count > 0, count, np.nan)
    return pd.DataFrame({"mean": mean, "count": count}, trials.index)


def grid_means(place: np.ndarray, values: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """The mean of the known values at each [row, column] of `place`. NaN where there is none."""
    known, size = ~np.isnan(values), shape[0] * shape[1]
    at = place[0, known] * shape[1] + place[1, known]
    count = np.bincount(at, minlength=size)
    return (np.bincount(at, values[known], size) / np.where(count, count, np.nan)).reshape(shape)


def known_mean(rows: np.ndarray) -> np.ndarray:
    """Of each column. Unlike NumPy's, it does not warn of one that is all NaN."""
    count = np.isfinite(rows).sum(axis=0)
    return np.nansum(rows, axis=0) / np.where(count, count, np.nan)


def values(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """One row a trial, and one a model and answered stimulus, with what each measure averages.

    Columns: system, participant (missing for models), stimulus, shape_class, gap_percent, bias
    (the signed error), mae (its size) and mad (the distance from the people's mean setting; for a
    person, from the others'). A value is NaN where a model failed or nobody else answered.
    """
    about = ["stimulus", *cell(trials), *trials.columns.intersection(["item"])]
    people = trials[["participant", *about, "error"]].assign(
        system=HUMAN, reference=others(trials)["mean"]
    )
    answered = trials[about].drop_duplicates("stimulus")
    models = predictions[["stimulus", "model", "error"]].merge(answered, on="stimulus")
    models = models.rename(columns={"model": "system"}).astype({"error": float})
    models["reference"] = mean_setting(trials).reindex(models["stimulus"]).to_numpy()
    rows = pd.concat([people, models], ignore_index=True)
    return rows[["system", "participant", *about]].assign(
        bias=rows["error"], mae=rows["error"].abs(), mad=(rows["error"] - rows["reference"]).abs()
    )


def by_participant(trials: pd.DataFrame) -> pd.DataFrame:
    """The four measures for each participant and cell."""
    rows = values(trials, pd.DataFrame(columns=["stimulus", "model", "error"]))
    return averaged(rows, ["participant", *cell(trials)]).reset_index()


def worst_stimuli(trials: pd.DataFrame, predictions: pd.DataFrame, count: int = 6) -> pd.DataFrame:
    """Each model's largest errors: the worst of each condition first, then the second worst."""
    rows = values(trials, predictions).query("system != @HUMAN").dropna(subset="mae")
    rows = rows.sort_values(["mae", "stimulus"], ascending=[False, True])
    if "item" in rows:  # its other levels would fill the gallery
        rows = rows.drop_duplicates(["system", "item"])
    rows["rank"] = rows.groupby(["system", *CONDITION]).cumcount() + 1
    worst = rows.sort_values("rank", kind="stable").groupby("system").head(count)
    worst = worst.rename(columns={"system": "model", "bias": "error"})
    worst["shape"] = worst["stimulus"].map(trials.groupby("stimulus")["shape"].first())
    columns = ["model", *CONDITION, "rank", "stimulus", "shape", "error"]
    return worst[columns].sort_values(columns[:4], ignore_index=True)


def averaged(rows: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return rows.groupby(keys).agg(
        bias=("bias", "mean"),
        sd=("bias", "std"),
        mae=("mae", "mean"),
        mad=("mad", "mean"),
        n=("bias", "count"),
    )
