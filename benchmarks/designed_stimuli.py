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
PARTICIPANTS, NOISE, RUNS = 4, 0.3, 100


def rates(config, trials):
    asked = Asked([PARTICIPANTS], trials, Recipe(noise=NOISE, settings=OTHER), runs=RUNS)
    return plan(config, asked, Runner(workers=1)).power.pivot(
        index="trials", columns="test", values="power"
    )


if __name__ == "__main__":
    chosen = choosing.choose(CompletionConfig(conditions=[ROW]), resolve("thesis"))
    print(chosen.gains.round(4).to_string(index=False))
    with tempfile.TemporaryDirectory() as folder:
        write_table(chosen.table(Path(folder)), Path(folder, "chosen.csv"))
        Path(folder, "config.yaml").write_text("conditions: chosen.csv")
        designed = rates(load_config(Path(folder, "config.yaml")), [21, 25, 30, 40])
    sizes = [21, 40, 60, 90, 120, 180, 270]
    each = (rates(CompletionConfig(conditions=[ROW], seed=seed), sizes) for seed in (1, 2, 3))
    random = pd.concat(each).groupby("trials").mean()
    for name, table in {"Designed": designed, "Random": random}.items():
        print(f"{name}:\n{table.assign(mean=table.mean(axis=1)).round(2).to_string()}")
    curve = np.maximum.accumulate(random.mean(axis=1).to_numpy())
    for trials, rate in designed.mean(axis=1).items():
        needed = np.interp(rate, curve, sizes)
        print(
            f"{trials} designed ({rate:.0%}) match "
            f"{'over ' * int(rate > curve[-1])}{needed:.0f} "
            f"random: {trials / needed:.2f}"
        )
