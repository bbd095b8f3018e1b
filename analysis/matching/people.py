"""What the participants did: accuracy, response times and learning."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import bdtrc, stdtr, stdtrit

from amodal.analysis.cohort import Cohort
from amodal.conditions.fields import UNLIMITED

GROUP = ["occluded", "duration_s"]
TIMED_S = (0.2, 60.0)  # a response time outside these says nothing of the decision
WINDOW = 10  # trials, of the learning curves
UNKNOWN = "unknown"


def trials_of(cohort: Cohort) -> pd.DataFrame:
    """With categorical factors, `log_rt` where the time counts, and each person's `position`."""
    rows = cohort.trials
    times = rows["duration_s"].replace(UNLIMITED, np.inf).astype(float)
    names = {time: f"{time:g}" if np.isfinite(time) else UNLIMITED for time in np.unique(times)}
    rt_s = rows["rt_s"].astype(float)
    return rows.assign(
        occluded=pd.Categorical(rows["occluded"]),
        duration_s=pd.Categorical(times.map(names), list(dict.fromkeys(names.values()))),
        distractor=pd.Categorical(rows["distractor"].fillna(UNKNOWN)),
        rt_s=rt_s,
        log_rt=np.log(rt_s.where(rt_s.between(*TIMED_S))),
        position=rows.groupby("participant").cumcount() + 1,
    )


def participants(trials: pd.DataFrame) -> pd.DataFrame:
    """`above_chance` is by a two-sided binomial test at 5%: of 120 trials, over 71 right."""
    totals = trials.groupby("participant")["correct"].agg(["size", "sum"])
    above = pd.Series(bdtrc(totals["sum"] - 1, totals["size"], 0.5) < 0.025, totals.index)
    table = trials.groupby(["participant", *GROUP], as_index=False).agg(
        trials=("correct", "size"),
        correct=("correct", "sum"),
        accuracy=("correct", "mean"),
        median_rt_s=("rt_s", "median"),
    )
    return table.assign(above_chance=table["participant"].map(above))


def guessers(cohort: Cohort) -> dict[str, str]:
    table = participants(trials_of(cohort))
    return dict.fromkeys(table["participant"][~table["above_chance"]], "not above chance")


def mean_of(values: ArrayLike) -> dict[str, float]:
    """With Student's 95% interval, and the p of its being 0."""
    own = pd.Series(values).dropna()
    mean, se, df = own.mean(), own.sem(), len(own) - 1
    p = 2 * stdtr(df, -abs(mean) / se) if se > 0 else np.nan
    reach = se * stdtrit(df, 0.975)
    return {"mean": mean, "low": mean - reach, "high": mean + reach, "p": p}


def accuracy_of(shares: ArrayLike) -> dict[str, float]:
    found = mean_of(shares)
    low, high = np.clip([found["low"], found["high"]], 0, 1)
    return {"accuracy": found["mean"], "low": low, "high": high}


def summary(trials: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Participants count alike. The time is the median of their medians."""
    each = trials.groupby([*by, "participant"]).agg(
        share=("correct", "mean"), rt_s=("rt_s", "median"), trials=("correct", "size")
    )
    return pd.DataFrame(
        dict(zip(by, levels, strict=True))
        | accuracy_of(own["share"])
        | {"participants": len(own), "trials": own["trials"].sum()}
        | {"median_rt_s": own["rt_s"].dropna().median()}
        for levels, own in each.groupby(by)
    )


def learning_curves(trials: pd.DataFrame) -> pd.DataFrame:
    """Accuracy over the last `WINDOW` trials, with its standard error over participants."""
    recent = trials.groupby("participant")["correct"].rolling(WINDOW).mean().droplevel(0)
    curves = trials.assign(recent=recent).groupby([*GROUP, "position"])["recent"]
    return curves.agg(accuracy="mean", se="sem").dropna(subset="accuracy").reset_index()


def learning(trials: pd.DataFrame) -> pd.DataFrame:
    """The change in accuracy over 100 trials: the mean of the participants' straight lines."""
    keys = [trials["occluded"], trials["participant"]]
    x = trials["position"] - trials["position"].groupby(keys).transform("mean")
    slopes = 100 * (x * trials["correct"]).groupby(keys).sum() / (x * x).groupby(keys).sum()
    rows = [{"occluded": level} | mean_of(own) for level, own in slopes.groupby("occluded")]
    return pd.DataFrame(rows).rename(columns={"mean": "change"})


def shares_one_order(trials: pd.DataFrame) -> bool:
    """Whether most had the same stimulus at the same place, so that practice and ease are mixed."""
    counts = trials.groupby(["position", "stimulus"]).size().groupby("position")
    several = counts.sum() > 1
    return bool((counts.max() - 1)[several].sum() > 0.5 * (counts.sum() - 1)[several].sum())
