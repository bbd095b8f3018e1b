"""Checks on each session's data. They flag; only the analyst excludes."""

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtr, stdtrit

from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import others

FAST_S = 0.5
MAX_SHARE = 0.1  # of a session's trials that are fast, unmoved or at a limit
MIN_PULL = 0.1
MIN_DRIFT = 0.02  # shape units in 100 trials
MIN_DF = 10  # for a slope
SESSION = ["participant", "session"]
_SHARES = {"fast": "fast responses", "unmoved": "unmoved probes", "at_limit": "settings at a limit"}


def deviations(trials: pd.DataFrame) -> pd.Series:
    """Each error less the others' mean on that stimulus; the error itself if nobody else saw it."""
    return trials["error"] - others(trials)["mean"].fillna(0)


def quality(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a session.

    `fast`, `unmoved`, `at_limit` and `dropped_frames` are shares of its trials. `drift` and
    `scatter_drift` are the change in 100 trials of the deviation from the others and of its size,
    in shape units. `start_pull` is the share of the probe's starting offset left in the setting.
    `flags` names a share above a tenth, or a slope that is both large and significant (Bonferroni
    over sessions).
    """
    rows = trials.assign(
        deviation=deviations(trials),
        fast=trials["rt_s"] < FAST_S,
        unmoved=((trials["response_deg"] - trials["start_deg"]).abs() <= 1e-4)
        & trials["start_deg"].any(),
        at_limit=trials["at_limit"] > 0,
        dropped_frames=trials["dropped_frames"] > 0,
        hundreds=trials["trial"] / 100,
        start=trials["start_deg"] / trials["shape_unit_deg"],
    )
    table = rows.groupby(SESSION).agg(
        trials=("trial", "size"),
        median_rt_s=("rt_s", "median"),
        longest_rt_s=("rt_s", "max"),
        **{name: (name, "mean") for name in [*_SHARES, "dropped_frames"]},
    )
    found = {text: table[name] > MAX_SHARE for name, text in _SHARES.items()}
    rows["size"] = _centred(rows, "deviation").abs()
    for name, text, least, fit in [
        ("drift", "drift", MIN_DRIFT, _drift(rows)),
        ("scatter_drift", "changing precision", MIN_DRIFT, _slopes(rows, "hundreds", "size")),
        ("start_pull", "pull toward the start", MIN_PULL, _slopes(rows, "start", "deviation")),
    ]:
        p = 2 * stdtr(fit["df"], -(fit["slope"] / fit["se"]).abs())
        table[name], table[f"{name}_se"] = fit["slope"], fit["se"]
        table[f"{name}_p"] = np.minimum(p * len(table), 1)
        found[text] = (table[f"{name}_p"] < 0.05) & (table[name].abs() > least)
    table["flags"] = ["; ".join(row.index[row]) for _, row in pd.DataFrame(found).iterrows()]
    return table.reset_index()


def _centred(rows: pd.DataFrame, column: str) -> pd.Series:
    return rows[column] - rows.groupby([*SESSION, *cell(rows)])[column].transform("mean")


def _slopes(rows: pd.DataFrame, cause: str, effect: str) -> pd.DataFrame:
    """Within conditions, with sandwich (HC1) standard errors: the noise grows with the gap."""
    x, y = _centred(rows, cause), _centred(rows, effect)
    sessions = [rows[key] for key in SESSION]
    xx, xy = (x * x).groupby(sessions), (x * y).groupby(sessions)
    df = xx.size() - rows.groupby([*SESSION, *cell(rows)]).size().groupby(SESSION).size() - 1
    residual = y - x * xy.transform("sum") / xx.transform("sum")
    meat = ((x * residual) ** 2).groupby(sessions).sum() * xx.size() / df.where(df > 0)
    spread = xx.sum().where(xx.sum() > 1e-12)
    fit = pd.DataFrame({"slope": xy.sum() / spread, "se": np.sqrt(meat) / spread, "df": df})
    return fit.where(df >= MIN_DF)


def _drift(rows: pd.DataFrame) -> pd.DataFrame:
    """The slopes within blocks and from block to block, weighted by their precision.

    The second spans the whole session, but a person's own bias in each condition disturbs it. Its
    standard error therefore comes from the few block means, and is widened as t is wider than z.
    """
    fit = _slopes(rows, "hundreds", "deviation")
    means = rows.groupby([*SESSION, *cell(rows)])[["hundreds", "deviation"]].mean()
    for session, blocks in means.groupby(SESSION):
        slope, se, _ = fit.loc[session]
        if len(blocks) >= 5 and se > 0 and blocks["hundreds"].nunique() > 1:
            x, y = blocks.to_numpy().T
            (between, _), covariance = np.polyfit(x, y, 1, cov=True)
            widened = np.sqrt(covariance[0, 0]) * stdtrit(len(blocks) - 2, 0.001) / ndtri(0.001)
            share = se**2 / (se**2 + widened**2)
            fit.loc[session, "slope"] = slope + share * (between - slope)
            fit.loc[session, "se"] = se * np.sqrt(1 - share)
    return fit
