"""What the model benchmarks share: their option, stimuli drawn from a seed, and a timer."""

import argparse
import time

import numpy as np

from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.sets import BUNDLED, load_shapes

GAPS = (10, 25, 50)


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--seed", type=int, default=2718, help="chooses the stimuli")
    return parser.parse_args()


def draw(count, seed, dots=120):
    """Stimuli of different shapes, taking the classes and the gaps in turn."""
    rng = np.random.default_rng(seed)
    sets = [rng.permutation(list(load_shapes(name, dots).values())) for name in BUNDLED]
    return [
        next(random_gaps(sets[i % 2][i // 2], hidden_count(dots, GAPS[i % 3]), rng))
        for i in range(count)
    ]


def timed(function, *args, **keywords):
    """The result, and the CPU seconds that it took."""
    start = time.process_time()
    return function(*args, **keywords), time.process_time() - start
