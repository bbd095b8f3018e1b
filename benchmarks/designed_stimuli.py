"""How many trials do stimuli from `amodal design` save in naming the right model?

The observers have other settings than the analysis and the design assume. Rates are averaged
over three seeds.
"""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.completion.planning import choosing
from amodal.analysis.completion.planning.power import plan
from amodal.analysis.planning.asked import Asked
from amodal.analysis.running import Runner
from amodal.analysis.simulate import Recipe
from amodal.common.tables import write_table
from amodal.conditions.completion.config import CompletionConfig
from amodal.conditions.loading import load_config
from amodal.models import resolve

ROW = {"shapes": "natural", "gap_percent": 25, "trials": 40}
OTHER = ["elastica.lam=25", "shapelet.count=30", "formlet.count=32"]
NOISES = {"4 participants, noise 0.3": (4, 0.3), "8 participants, noise 0.15": (8, 0.15)}
DESIGNED, RANDOM = [21, 24, 27, 30, 40], [21, 30, 45, 60, 90, 120, 180, 270]
SEEDS, TARGET = (1, 2, 3), 0.9


def rates(config, trials, participants, noise):
    asked = Asked([participants], trials, Recipe(noise=noise, settings=OTHER), runs=100)
    power = plan(config, asked, Runner(workers=1)).power
    return power.pivot(index="trials", columns="test", values="power")


def needed(table):
    """Trials for the target, on average over the fitted models. Linear needs only low noise."""
    rate = np.maximum.accumulate(table.drop(columns="naming linear").mean(axis=1).to_numpy())
    return np.interp(TARGET, rate, table.index, right=np.inf)


def designed(seed):
    chosen = choosing.choose(CompletionConfig(conditions=[ROW], seed=seed), resolve("thesis"))
    print(chosen.gains.round(4).to_string(index=False))
    with tempfile.TemporaryDirectory() as folder:
        write_table(chosen.table(Path(folder)), Path(folder, "chosen.csv"))
        Path(folder, "config.yaml").write_text(f"conditions: chosen.csv\nseed: {seed}")
        return load_config(Path(folder, "config.yaml"))


if __name__ == "__main__":
    kinds = {
        "designed": ([*map(designed, SEEDS)], DESIGNED),
        "random": ([CompletionConfig(conditions=[ROW], seed=seed) for seed in SEEDS], RANDOM),
    }
    for name, cohort in NOISES.items():
        tables = {
            kind: pd.concat(rates(own, trials, *cohort) for own in configs).groupby("trials").mean()
            for kind, (configs, trials) in kinds.items()
        }
        print(f"{name}\n{pd.concat(tables).round(2).to_string()}")
        few, many = map(needed, tables.values())
        print(
            f"For {TARGET:.0%}: {few:.0f} designed, {many:.0f} random, {few / many:.2f}", flush=True
        )
