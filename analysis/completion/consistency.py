"""How well a participant agrees with themself: on repeated stimuli, and in their confidence."""

import numpy as np
import pandas as pd

from amodal.analysis.completion.levels import cell
from amodal.analysis.completion.measures import others
from amodal.analysis.mixed.clustered import Clusters, Estimate


def reliability(trials: pd.DataFrame) -> pd.DataFrame:
    """One row a participant who answered stimuli more than once. Lengths are in shape units.

    `sd` is that of the settings on one stimulus. `icc` is the share of the settings' variance that
    stays the same from one showing to the next, within a cell: the one-way ICC. Inducers
    differ only by their cells, so those count as one.
    """
    rows = trials.assign(setting=trials["response_deg"] / trials["shape_unit_deg"])
    rows = rows[rows.groupby(["participant", "stimulus"])["setting"].transform("size") > 1]
    rows["cell"] = rows.groupby(cell(rows)).ngroup().where(rows["truth_deg"].notna(), -1)
    table = []
    for name, own in rows.groupby("participant"):
        means = own.groupby("stimulus")["setting"].transform("mean")
        stimuli, cells = own["stimulus"].nunique(), own["cell"].nunique()
        within = ((own["setting"] - means) ** 2).sum() / (len(own) - stimuli)
        icc = np.nan
        if stimuli > cells + 1:
            between = ((means - own.groupby("cell")["setting"].transform("mean")) ** 2).sum() / (
                stimuli - cells
            )
            total = between + (len(own) / stimuli - 1) * within
            icc = (between - within) / total if total > 1e-12 else np.nan
        table.append((name, stimuli, len(own) / stimuli, np.sqrt(within), icc))
    return pd.DataFrame(table, columns=["participant", "stimuli", "showings", "sd", "icc"])


def by_confidence(trials: pd.DataFrame) -> pd.DataFrame:
    """At each rating: its share of the settings, their MAE, and their distance from the others'."""
    rows = trials.assign(
        rating=trials["confidence"].round().astype(int),
        mae=trials["error"].abs().where(trials["truth_deg"].notna()),
        mad=(trials["error"] - others(trials)["mean"]).abs(),
    )
    table = rows.groupby("rating").agg(
        settings=("rating", "size"),
        mae=("mae", "mean"),
        mad=("mad", "mean"),
        rt_s=("rt_s", "median"),
    )
    table.insert(1, "share", table["settings"] / len(rows))
    return table.reset_index()


def confidence_slope(trials: pd.DataFrame) -> Estimate | None:
    """The change in absolute error for one step of confidence, within participant and cell."""
    rows = trials.assign(size=trials["error"].abs())
    pair = rows[["confidence", "size"]]
    x, y = (
        (pair - rows.groupby(["participant", *cell(rows)])[list(pair)].transform("mean"))
        .to_numpy()
        .T
    )
    if np.count_nonzero(x.round(9)) < 20:
        return None
    return Clusters.of(rows["shape_class"] + "/" + rows["shape"], rows["participant"]).ratio(
        x * y, x * x
    )
