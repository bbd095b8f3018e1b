"""CPU time of the tables for all three measures, as the study grows."""

import sys
import time
from dataclasses import replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from amodal.analysis.completion import inference

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from cohorts import World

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


if __name__ == "__main__":
    with threadpool_limits(1):
        seconds(World())
        for state, world in STATES.items():
            times = {name: seconds(replace(world, **change)) for name, change in GROWTH.items()}
            for name, taken in times.items():
                print(f"{state:16}{name:18}{taken:6.2f} s {taken / times['12 × 600']:6.1f}×")
