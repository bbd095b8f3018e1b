"""CPU time of the tables for all three measures, as the study grows, and of single tests."""

import sys
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from amodal.analysis.completion import inference
from amodal.analysis.mixed import crossed
from amodal.analysis.mixed.values import Values

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from cohorts import World

ROUNDS = 7
GROWTH = {
    "12 × 600": {},
    "120 participants": {"participants": 120},
    "6,000 stimuli": {"stimuli": 1000},
    "9 models": {"models": 9},
}
STATES = {
    "complete": World(uneven=True),
    "unfinished": World(uneven=True, unfinished=0.2, repeated=0.1, failed=0.01),
    "scattered holes": World(uneven=True, dropped=0.05),
}


def seconds(world):
    data, start = world.draw(0), time.process_time()
    for measure in inference.GAP_AS_NUMBER:
        inference.tests(*data, measure)
    return time.process_time() - start


def one_test(participant_sd, repeats=300):
    """Seconds for one hypothesis on complete data of 12 × 600, as in a power analysis."""
    rng, stimuli = np.random.default_rng(0), np.arange(600)
    taken, weights = 0, np.full((1, 1, 6), 1 / 6)
    for _ in range(repeats):
        scores = rng.normal(size=(12, 600)) + rng.normal(size=600)
        scores += rng.normal(0, participant_sd, (12, 1))
        means, answered = scores.mean(axis=0, keepdims=True), np.ones((12, 600), bool)
        values = Values(
            means, (scores - means)[None], answered, stimuli % 6, stimuli, closed_form=True
        )
        start = time.process_time()
        crossed.test(values, [weights])
        taken += time.process_time() - start
    return taken / repeats


if __name__ == "__main__":
    with threadpool_limits(1):
        seconds(World())
        for sd in (0.3, 0):
            print(f"One test on complete data, participants' SD {sd}: {one_test(sd) * 1e3:.2f} ms")
        for state, world in STATES.items():
            # In turns, since a machine's speed drifts.
            rounds = [
                [seconds(replace(world, **c)) for c in GROWTH.values()] for _ in range(ROUNDS)
            ]
            times = dict(zip(GROWTH, np.median(rounds, axis=0), strict=True))
            for name, taken in times.items():
                print(f"{state:16}{name:18}{taken:6.2f} s {taken / times['12 × 600']:6.1f}×")
