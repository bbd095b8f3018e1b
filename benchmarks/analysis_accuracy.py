"""Do the intervals of the correlations of errors cover the truth, in simulated cohorts?"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion import comparisons

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from data_folders import tables  # noqa: E402

COHORTS = 500


def coverage(people: int) -> None:
    """People follow a signal of SD 1 with noise of SD 1. Two models each correlate 0.5 with it."""
    rng, found = np.random.default_rng(people), []
    truth = {"r": 0.5 / 2**0.5, "ceiling": 1 / 2**0.5, "share": 0.5}
    for _ in range(COHORTS):
        trials, models = tables(rng, people, stimuli=100, noise=1)
        right, half = (models[models["model"] == name] for name in ("right", "half"))
        twin = right.assign(error=0.5 * right["error"] + rng.normal(0, 0.75**0.5, len(right)))
        row = comparisons.correlations(trials, half, 400).iloc[-1]
        pair = comparisons.model_differences(trials, pd.concat([half, twin]), 400)
        found.append(
            {f"{k} covered": row[f"{k}_low"] < v < row[f"{k}_high"] for k, v in truth.items()}
            | {f"{r.measure} false alarm": r.p_adjusted < 0.05 for r in pair.itertuples()}
        )
    print(f"{people} participants:", pd.DataFrame(found).mean().round(3).to_dict())


if __name__ == "__main__":
    for count in (3, 12):
        coverage(count)
