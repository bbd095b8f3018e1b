"""How many trials do stimuli from `amodal design` save in naming the right model?

The observers have other settings than the analysis and the design assume. Random stimuli are
averaged over three seeds.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion.planning import choosing
from amodal.analysis.completion.planning.power import plan
from amodal.analysis.planning.asked import Asked
from amodal.analysis.planning.running import Runner
from amodal.analysis.simulate import Recipe
from amodal.common.tables import write_table
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.loading import load_config
from amodal.models import resolve

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 40}
OTHER = ["elastica.lam=25", "shapelet.count=30", "formlet.count=32"]
NOISES = {"4 participants, noise 0.3": (4, 0.3), "8 participants, noise 0.15": (8, 0.15)}
DESIGNED, RANDOM = [21, 24, 27, 30, 40], [21, 30, 45, 60, 90, 120, 180, 270]
TARGET = 0.9


def rates(config, trials, participants, noise):
    asked = Asked([participants], trials, Recipe(noise=noise, settings=OTHER), runs=100)
    power = plan(config, asked, Runner(workers=1)).power
    return power.pivot(index="trials", columns="test", values="power")


def needed(table):
    """Trials for the target, on average over the fitted models. Linear needs only low noise."""
    rate = np.maximum.accumulate(table.drop(columns="naming linear").mean(axis=1).to_numpy())
    return np.interp(TARGET, rate, table.index, right=np.inf)


if __name__ == "__main__":
    chosen = choosing.choose(CompletionConfig(conditions=[ROW]), resolve("thesis"))
    print(chosen.gains.round(4).to_string(index=False))
    with tempfile.TemporaryDirectory() as folder:
        write_table(chosen.table(Path(folder)), Path(folder, "chosen.csv"))
        Path(folder, "config.yaml").write_text("conditions: chosen.csv")
        config = load_config(Path(folder, "config.yaml"))
    for name, cohort in NOISES.items():
        designed = rates(config, DESIGNED, *cohort)
        each = (
            rates(CompletionConfig(conditions=[ROW], seed=s), RANDOM, *cohort) for s in (1, 2, 3)
        )
        random = pd.concat(each).groupby("trials").mean()
        print(f"{name}\n{pd.concat({'designed': designed, 'random': random}).round(2).to_string()}")
        few, many = needed(designed), needed(random)
        print(
            f"For {TARGET:.0%}: {few:.0f} designed, {many:.0f} random, {few / many:.2f}", flush=True
        )
