"""Are the report's conclusions true? A battery of simulated observers on the thesis's study.

Every cohort has 12 participants and is analysed with all the models. tests/observers.py defines the
observers, and which claims are false of each.
"""

import argparse
import sys
import tempfile
from collections import Counter
from functools import cache
from pathlib import Path

from amodal.conditions.loading import load_config

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))
from observers import BATTERY, Lab, conclusions, false_claims, named  # noqa: E402


def main(folder, names, cohorts, path):
    @cache
    def lab(centre):
        config = load_config(path)
        look = config.stimulus.model_copy(update={"centre": centre})
        return Lab(config.model_copy(update={"stimulus": look}), folder / centre, "all")

    for name in names or BATTERY:
        observer, kinds, counts = BATTERY[name], Counter(), Counter()
        for seed in range(cohorts):
            study = lab(observer.centre).cohort(observer, seed)
            text = conclusions(study, observer)
            kinds.update(false := false_claims(text, observer))
            counts.update({"any false": bool(false), "named": named(text, observer)})
            for model, setting, _, low, high in study.explanation.fitted:
                if setting in observer.planted and (model,) == observer.models:
                    counts[f"{setting} covered"] += bool(low <= observer.planted[setting] <= high)
        if not observer.models:
            del counts["named"]
        print(f"{name}, {cohorts} cohorts: {dict(counts)}; false claims: {dict(kinds)}")
        print(f"    The last: {text}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("observers", nargs="*", help="by default, all")
    parser.add_argument("--cohorts", type=int, default=100, help="of each observer")
    parser.add_argument("--config", type=Path, default=ROOT / "config.yaml", help="another study")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), options.observers, options.cohorts, options.config)
