"""How often the matching report's tests reject at 5% for simulated cohorts with no effect."""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from amodal.analysis.matching.agreement import Group
from amodal.analysis.matching.answers import Answers
from amodal.analysis.matching.inference import Model
from amodal.models.matching.registry import Observer

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from matching_cohorts import analysed, table

SIZES = {(2, 40): 600, (5, 60): 600, (15, 120): 200}  # people a group and stimuli: cohorts


def rejections(seed, each, stimuli):
    trials, found = analysed(table(seed, each, stimuli)), {}
    for column in ("correct", "log_rt"):
        terms = Model(trials.dropna(subset=column), column).terms
        found |= {(column, row.term): row.p for row in terms.itertuples()}
        found |= {(f"{column}, Wald", row.term): row.wald_p for row in terms.itertuples()}
    evidence = np.random.default_rng([seed, 1]).normal(size=(stimuli, 1, 1))
    unrelated = Answers(Observer("bottom-up"), 1, sorted(set(trials["stimulus"])), evidence)
    own = trials[(trials["occluded"] == 1) & (trials["duration_s"] == "1")]
    return found | {("correlation", "observer"): Group(own, [unrelated]).correlations()[0]["p"]}


if __name__ == "__main__":
    for size, count in SIZES.items():
        p = pd.DataFrame(Parallel(-1)(delayed(rejections)(seed, *size) for seed in range(count)))
        rates = pd.Series((p < 0.05).mean().to_dict()).unstack(0, sort=False)
        print(f"\n{size[0]} a group, {size[1]} stimuli; untested: {p.isna().mean().max():.1%}")
        print(
            (100 * rates).round(1).to_string(),
            (100 * rates.mean()).round(1).to_dict(),
            sep="\n",
            flush=True,
        )
