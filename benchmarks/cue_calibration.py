"""How often the cue analysis finds what is there, and what is not, in simulated cohorts."""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from amodal import analysis
from amodal.analysis.completion import cues
from amodal.analysis.simulate import simulate
from amodal.conditions.loading import load_config

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from cue_cohorts import cohort  # noqa: E402

WORLDS = {  # the model followed, the number of cohorts, and the rest of the recipe
    "learned": ("learned", 50, {}),
    "a tenth of the way to learned": ("learned-local", 150, {"blend": 0.1}),
    "learned-local": ("learned-local", 150, {}),
    "the same, with stimulus effects": ("learned-local", 150, {"shared": 0.15}),
    "the same, and weights of mean 0": ("learned-local", 150, {"shared": 0.05, "lean": 0.3}),
    "the last with 3 participants": ("learned-local", 150, {"lean": 0.3, "participants": 3}),
    "elastica": ("elastica", 100, {}),
}


def main(predictions):
    print("Share of tests (one a class and cohort) that find a global contribution; with p < 0.05")
    for label, (model, count, recipe) in WORLDS.items():
        tables = [
            cues.contribution(cohort(predictions, model, seed, **recipe), predictions)
            for seed in range(count)
        ]
        rows = pd.concat(tables).query("gap_percent != gap_percent")
        classes, between = rows.dropna(subset="stimuli"), rows[rows["stimuli"].isna()]
        centre = classes.groupby("shape_class")["gain"].transform("mean").clip(0)
        print(
            f"{label:34} {count:4} cohorts  found {np.mean(classes['ci_low'] > 0):6.1%}  "
            f"p < 0.05 {np.mean(classes['p'] < 0.05):6.1%}  gain {classes['gain'].mean():6.2%}  "
            f"interval holds the mean {centre.between(classes.ci_low, classes.ci_high).mean():6.1%}"
            f"  classes differ {np.mean(between['p'] < 0.05):6.1%}",
            flush=True,
        )
    own = predictions[predictions["model"] == "learned"]
    for doubt, count in ((0, 200), (0.3, 50)):
        tables = [
            cues.disagreement(cohort(own, "learned", seed, shared=0.05, doubt=doubt), own)
            for seed in range(count)
        ]
        rows = pd.concat(tables).query("gap_percent != gap_percent")
        print(
            f"Noise as width to the power {doubt}: {count} cohorts, more disagreement found in "
            f"{np.mean(rows['ci_low'] > 0):.1%}, p < 0.05 in {np.mean(rows['p'] < 0.05):.1%}"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        simulate(load_config(ROOT / "config.yaml"), Path(folder), 1, "linear")
        main(analysis.load(folder, "elastica,euler,learned,learned-local").predictions)
