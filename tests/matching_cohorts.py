"""Simulated trials of the matching task, drawn without amodal's own simulated participants."""

from itertools import product
from types import SimpleNamespace

import numpy as np
import pandas as pd
from scipy.special import expit

from amodal.analysis.matching.people import trials_of

GROUPS = list(product((0, 1), (1, 2, "unlimited")))


def table(seed, each=4, stimuli=40, cloth=0, time=0, same=0, learning=0, ease=None):
    """Effects are in log odds. Stimuli and participants also differ in how much each affects them.

    `ease` adds to the log odds by [occluded, stimulus].
    """
    rng = np.random.default_rng(seed)
    who, which = (own.ravel() for own in np.indices((6 * each, stimuli)))
    which = rng.permuted(which.reshape(-1, stimuli), axis=1).ravel()
    group, kind = who % 6, which % 2
    occluded, timed = np.divmod(group, 3)

    def random():
        return (
            rng.normal(0, 0.5, 6 * each)[who]
            + rng.normal(0, 0.25, (6 * each, 2))[who, kind]
            + rng.normal(0, 0.6, stimuli)[which]
            + rng.normal(0, 0.6, (stimuli, 2))[which, occluded]
            + rng.normal(0, 0.2, (stimuli, 3))[which, timed]
        )

    fixed = cloth * occluded + time * timed + same * kind
    fixed = fixed + learning * np.tile(np.linspace(-0.5, 0.5, stimuli), 6 * each)
    fixed = fixed + (0 if ease is None else ease[occluded, which])
    return pd.DataFrame(
        {
            "participant": [f"P{i:03}" for i in who],
            "occluded": occluded,
            "duration_s": [GROUPS[i][1] for i in group],
            "stimulus": [f"s{i:03}" for i in which],
            "distractor": np.array(["different", "same"])[kind],
            "correct": (rng.random(len(who)) < expit(1.2 + fixed + random())).astype(int),
            "rt_s": np.exp(0.6 - 0.2 * (fixed + random()) + rng.normal(0, 0.3, len(who))).round(3),
        }
    )


def analysed(rows):
    return trials_of(SimpleNamespace(trials=rows))
