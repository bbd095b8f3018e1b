"""The orientations that `method: tangent` records. A line's angle repeats every 180°."""

import numpy as np
import pandas as pd

from amodal.analysis.completion import inference, nearness
from amodal.analysis.completion.summary import summary as summarise
from amodal.stimuli.geometry import orientation

ERROR = "tangent_error_deg"


def mean(angles_deg: pd.Series, by: pd.Series) -> pd.Series:
    """The circular mean in each group."""
    doubled = np.radians(2 * angles_deg.astype(float))
    return (
        np.degrees(
            np.arctan2(np.sin(doubled).groupby(by).mean(), np.cos(doubled).groupby(by).mean())
        )
        / 2
    )


def unwrapped(angles_deg: pd.Series, by: pd.Series, centres: pd.Series | None = None) -> pd.Series:
    """Each angle as it lies within 90° of its group's centre, by default the mean."""
    centre = by.map(mean(angles_deg, by) if centres is None else centres)
    return centre + orientation(angles_deg - centre)


def summary(trials: pd.DataFrame, predictions: pd.DataFrame) -> pd.DataFrame:
    """As that of the offsets, in degrees of orientation."""
    table = summarise(
        trials.assign(error=trials[ERROR]), predictions.assign(error=predictions[ERROR])
    )
    # A distance from people's mean must be taken the short way round.
    centres = mean(trials[ERROR], trials["stimulus"])
    near = (
        rows.assign(error=unwrapped(rows[ERROR], rows["stimulus"], centres))
        for rows in (trials, predictions)
    )
    return table.assign(**summarise(*near)[["mad", "mad_se"]])


def tests(trials: pd.DataFrame) -> dict[str, dict[str, pd.DataFrame]]:
    """Of people's signed error and of its size."""
    rows = trials.assign(error=trials[ERROR])
    return {
        measure: inference.tests(rows, inference.NO_MODELS, measure) for measure in ("bias", "mae")
    }


def nearest(trials: pd.DataFrame, predictions: pd.DataFrame, sampled: bool = True) -> pd.DataFrame:
    """Each model's distance from people's angles, and how those lie around its own."""
    angles = predictions.pivot(index="stimulus", columns="model", values="tangent_deg")
    angles = angles.loc[trials["stimulus"]].set_axis(trials.index).astype(float)
    apart = orientation(angles.rsub(trials["tangent_deg"], axis=0))
    own = apart.groupby(trials["participant"])
    around = pd.DataFrame({"bias_deg": own.mean().mean(), "sd_deg": own.std().mean()})
    return nearness.ranking(apart.abs(), trials, sampled).join(around, on="model")
