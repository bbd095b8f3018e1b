"""The four observers on studies/matching.yaml: their accuracy, and their wall time on all cores.

It needs the extra `vision`. Times mean something only with an empty cache: set AMODAL_CACHE.
"""

import time
from pathlib import Path

import numpy as np

from amodal.analysis.matching.answers import Bench
from amodal.analysis.matching.people import mean_of
from amodal.conditions.loading import load_config
from amodal.conditions.matching.design import design
from amodal.experiment.matching.archive import ARCHIVE, TARGETS, Archive
from amodal.experiment.matching.studio import archive_of
from amodal.models.matching.registry import resolve


def main():
    config = load_config(Path(__file__).parents[1] / "studies/matching.yaml")
    start, items = time.perf_counter(), [item for item in design(config) if not item.practice]
    archive = Archive(Path(ARCHIVE), archive_of(config))
    print(f"The pictures: {time.perf_counter() - start:.0f} s")
    bench = Bench(archive, [item.name for item in items], config.stimulus.rotation_deg)
    same = np.array([item.distractor == "same" for item in items])
    for observer in resolve("all"):
        for occluded, target in enumerate(TARGETS):
            start, correct = time.perf_counter(), bench.answers(observer, occluded).correct
            each_s, shares = (time.perf_counter() - start) / correct.shape[1], correct.mean(axis=1)
            last = mean_of(shares[:, -1])
            print(
                f"{observer.name}, {target}: {last['mean']:.1%} [{last['low']:.1%}, "
                f"{last['high']:.1%}], same {shares[same, -1].mean():.1%}, different "
                f"{shares[~same, -1].mean():.1%}; {each_s:.0f} s a run",
                flush=True,
            )
            if observer.searches:
                gain = mean_of(shares[:, -1] - shares[:, 4])
                curve = ", ".join(f"{i}: {shares[:, i - 1].mean():.1%}" for i in (1, 5, 10, 20))
                print(f"    after {curve}; gain from the fifth, p = {gain['p']:.1g}")


if __name__ == "__main__":
    main()
