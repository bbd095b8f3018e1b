"""Cohorts simulated from a table of predictions, for checks of the cue analysis."""

import numpy as np
import pandas as pd

ABOUT = ["stimulus", "shape", "shape_class", "gap_percent", "truth_deg", "shape_unit_deg"]


def cohort(predictions, model, seed, participants=12, shared=0.0, lean=0.0, doubt=0.0):
    """Trials of observers who follow a model, with noise and a bias each, in shape units.

    `shared` is the SD of what all see in a stimulus and no model knows. Each observer moves a share
    of the way to `learned`, with mean 0 and SD `lean`. Their noise grows as that model's
    interval to the power `doubt`.
    """
    rng = np.random.default_rng(seed)
    own, whole = (predictions[predictions["model"] == name] for name in (model, "learned"))
    unit, truth = own["shape_unit_deg"].to_numpy(), own["truth_deg"].to_numpy()
    limit = 1.3 * own.groupby(ABOUT[2:4])["truth_deg"].transform(lambda t: t.abs().max()).to_numpy()
    aim = np.clip(own["prediction_deg"].to_numpy(), -limit, limit)
    width = (whole["high_deg"] - whole["low_deg"]).to_numpy() / unit
    weight, bias = rng.normal(0, [[[lean]], [[0.03]]], (2, participants, 1))
    noise = 0.15 * rng.normal(size=(participants, len(own))) * (width / width.mean()) ** doubt
    response = aim + weight * (whole["prediction_deg"].to_numpy() - aim)
    response += (bias + noise + shared * rng.normal(size=len(own))) * unit
    response = np.clip(response, -limit, limit)
    trials = pd.concat([own[ABOUT]] * participants, ignore_index=True)
    return trials.assign(
        participant=np.repeat([f"p{i}" for i in range(participants)], len(own)),
        response_deg=response.ravel(),
        error=((response - truth) / unit).ravel(),
    )
