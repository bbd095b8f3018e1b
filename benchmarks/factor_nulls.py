"""How often the tests of a factor reject at 5% when it has no effect.

    python benchmarks/factor_nulls.py [COHORTS]

Each row gives the main effect, its interaction with the gap, and a contrast.
"""

import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).parent.parent / "tests"))
from factor_cohorts import FactorWorld, factor_p_values

THREE = ("dots", "line", "gabors")
QUIET = {"item_level": 0, "participant_level": 0}
WORLDS = {
    "within": (FactorWorld(), "bias"),
    "within, 3 levels, 10% missing": (FactorWorld(levels=THREE, dropped=0.1), "bias"),
    "within, no level varies at all": (FactorWorld(**QUIET), "bias"),
    "within, MAE": (FactorWorld(), "mae"),
    "between": (FactorWorld("between"), "bias"),
    "between, 3 uneven groups, 10% missing": (
        FactorWorld("between", 14, levels=THREE, dropped=0.1),
        "bias",
    ),
    "between, MAE": (FactorWorld("between"), "mae"),
    "each level on its own shapes": (FactorWorld("nested"), "bias"),
    "each person has a shape at one level": (FactorWorld("spread"), "bias"),
    "within, own shapes for each": (FactorWorld(items=144, own_shapes=True), "bias"),
    "between, own shapes for each": (FactorWorld("between", items=144, own_shapes=True), "bias"),
}

if __name__ == "__main__":
    cohorts = int(sys.argv[1]) if sys.argv[1:] else 1000
    for name, (world, measure) in WORLDS.items():
        p = np.array([factor_p_values(world, seed, measure) for seed in range(cohorts)])
        print(f"{name}: {', '.join(f'{rate:.1%}' for rate in (p < 0.05).mean(axis=0))}", flush=True)
