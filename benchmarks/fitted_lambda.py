"""Is a planted λ recovered, and does its 95% interval cover it?

    python benchmarks/fitted_lambda.py [COHORTS at each λ, 200 by default]

Simulated cohorts of 12 follow elastica on the thesis's study. Each λ is drawn within 10% of the
stated one, so that it falls anywhere between the values that the fit tries.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np

from amodal.analysis.completion.fitting import Fit
from amodal.conditions.loading import load_config

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from observers import Lab, follower  # noqa: E402

LAMBDAS = (2, 6, 20, 60, 200, 600, 2000)


def main(lab, cohorts=200):
    candidates = lab.study.modelled.candidates["elastica"]
    for stated in LAMBDAS:
        cohort, single = [], []
        for seed in range(int(cohorts)):
            lam = stated * np.random.default_rng([seed, stated]).uniform(0.9, 1.1)
            study = lab.cohort(follower("elastica", lam=lam), seed + 1000 * stated)
            whole = study.explanation.settings
            for found, settings in ((cohort, whole), (single, whole.of_each()["sim-00"])):
                _, value, low, high = Fit(settings, candidates).values()[0]
                found.append((value / lam, low <= lam <= high))
        told = [
            f"{name}: covered {np.mean(covered):.1%}, estimate / λ "
            + " ".join(f"{each:.3f}" for each in np.percentile(ratio, [5, 50, 95]))
            for name, found in (("cohort", cohort), ("one participant", single))
            for ratio, covered in [zip(*found, strict=True)]
        ]
        print(f"λ = {stated}; {'; '.join(told)} (5th, 50th and 95th percentile)", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Lab(load_config(ROOT / "config.yaml"), Path(folder), "elastica"), *sys.argv[1:])
