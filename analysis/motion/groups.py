"""Comparisons over participants: the effect of sub-sampling, and strategy against sensitivity."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import linalg, stats

from amodal.analysis.motion.results import NONE, SET, Results
from amodal.stimuli.motion import Sampling

_USUAL_TRIALS = (0.75, 1.25)  # as shares of the median number
_FEWEST_RANKED = 4  # with three participants, no order can give a two-sided p under 1/3


def mean_angles(results: Results) -> pd.DataFrame:
    """Each classed participant's mean angle (rows) under each sampling (columns).

    Only the arcs that every sampling shares enter, and only where all of them have an angle.
    """
    if results.main.empty:
        return pd.DataFrame()
    sets = results.strategies[results.strategies["strategy"] != NONE]
    sets = sets[sets["participant"].isin(results.main["participant"])]
    sets = sets.sort_values("trials", ascending=False, kind="stable")
    keys = sets.drop_duplicates(["participant", "sampling"])[SET].itertuples(index=False)
    runs = [run for key in keys for run in results.sets[tuple(key)]]
    samplings = sorted({r.arc.sampling for r in runs}, key=lambda s: (s.hidden / s.shown, str(s)))
    bare = {run: replace(run.arc, sampling=Sampling()) for run in runs}
    shared = set.intersection(*({bare[r] for r in runs if r.arc.sampling == s} for s in samplings))
    if len(samplings) < 2 or not shared:
        return pd.DataFrame()
    angles = pd.DataFrame(
        [
            (run.participant, str(run.arc.sampling), run.fit.threshold)
            for run in runs
            if run.fit and bare[run] in shared
        ],
        columns=["participant", "sampling", "angle"],
    )
    cells = angles.groupby(["participant", "sampling"])["angle"].agg(["mean", "size"])
    table = cells["mean"].where(cells["size"] == len(shared)).unstack()
    return table.reindex(columns=[str(s) for s in samplings]).dropna(thresh=2)


def sampling_effects(angles: pd.DataFrame, strategy: pd.Series) -> pd.DataFrame:
    """Each strategy's mean under each sampling, and its paired change from the first sampling."""
    rows = []
    for name, own in angles.groupby(strategy):
        for sampling, values in own.items():
            change = (values - own.iloc[:, 0]).dropna()
            margin = stats.t.ppf(0.975, len(change) - 1) * change.sem()
            rows.append(
                {
                    "strategy": name,
                    "sampling": sampling,
                    "participants": values.count(),
                    "angle_deg": values.mean(),
                    "se_deg": values.sem(),
                    "change_deg": change.mean(),
                    "low_deg": change.mean() - margin,
                    "high_deg": change.mean() + margin,
                }
            )
    return pd.DataFrame(rows)


def split_plot(angles: pd.DataFrame, strategy: pd.Series) -> pd.DataFrame:
    """Type III ANOVA with strategy between participants and sampling within, on complete rows.

    p follows Greenhouse and Geisser: both degrees of freedom are multiplied by epsilon.
    """
    angles = angles.dropna()
    groups = pd.get_dummies(strategy[angles.index]).to_numpy(float)
    (count, kinds), levels = groups.shape, angles.shape[1]
    terms = [("sampling", np.ones(kinds), linalg.helmert(levels))]
    if kinds == 2:
        terms.insert(0, ("strategy", np.array([1, -1]), np.ones((1, levels))))
        terms.append(("strategy × sampling", np.array([1, -1]), linalg.helmert(levels)))
    rows = []
    for term, between, within in terms if count > kinds else []:
        scores, sizes = angles.to_numpy() @ within.T, groups.sum(axis=0)
        means = groups.T @ scores / sizes[:, None]
        residuals = scores - groups @ means
        error, df1, df2 = residuals.T @ residuals, len(within), len(within) * (count - kinds)
        if error.trace() > 0:
            effect = np.sum((between @ means) ** 2) / np.sum(between**2 / sizes)
            f = effect / df1 / (error.trace() / df2)
            epsilon = error.trace() ** 2 / (df1 * np.sum(error**2))
            rows.append((term, f, df1, df2, epsilon, stats.f.sf(f, df1 * epsilon, df2 * epsilon)))
    return pd.DataFrame(rows, columns=["term", "F", "df1", "df2", "epsilon", "p"])


def with_sensitivity(results: Results) -> pd.DataFrame:
    """Classed participants beside their thresholds, at the standard that most of them judged.

    A threshold's SD also depends on its number of trials, so that must be near the usual one.
    """
    if results.main.empty or results.sensitivity.empty:
        return pd.DataFrame()
    main = results.main[["participant", "strategy", "log_ratio", "error_deg"]]
    both = main.merge(results.sensitivity.dropna(), on="participant")
    parts = [own for _, own in both.groupby(["study", "standard_ms"])]
    both = max(parts, key=lambda own: (len(own), own["trials"].sum()), default=both)
    usual = both["trials"].quantile(0.5, interpolation="higher")
    return both[(both["trials"] / usual).between(*_USUAL_TRIALS)]


def sensitivity_tests(both: pd.DataFrame) -> pd.DataFrame:
    """Whether less sensitive participants, whose thresholds are less certain, lean to linear."""
    rows: list[tuple] = []
    sd = both["threshold_sd_ms"]
    if len(both) >= _FEWEST_RANKED and min(sd.nunique(), both["log_ratio"].nunique()) > 1:
        method = stats.PermutationMethod(rng=np.random.default_rng(0))
        rho = stats.pearsonr(both["log_ratio"].rank(), sd.rank(), method=method)
        rows.append(("rank correlation", rho.statistic, np.nan, np.nan, rho.pvalue))
    linear, quadratic = (np.log(sd[both["strategy"] == kind]) for kind in ("linear", "quadratic"))
    if min(linear.nunique(), quadratic.nunique()) >= 2:
        welch = stats.ttest_ind(linear, quadratic, equal_var=False)
        ratio = np.exp([linear.mean() - quadratic.mean(), *welch.confidence_interval()])
        rows.append(("linear / quadratic", *ratio, welch.pvalue))
    return pd.DataFrame(rows, columns=["test", "estimate", "low", "high", "p"])


def sensitivity_halves(both: pd.DataFrame) -> pd.DataFrame:
    """Extrapolation error and evidence in the more and the less sensitive half."""
    sd = both["threshold_sd_ms"]
    halves = both.groupby(np.where(sd <= sd.median(), "more sensitive", "less sensitive"))
    table = halves.agg(
        participants=("participant", "size"),
        error_deg=("error_deg", "mean"),
        error_se_deg=("error_deg", "sem"),
        log_ratio=("log_ratio", "mean"),
        log_ratio_se=("log_ratio", "sem"),
    )
    return table.reset_index(names="half")
