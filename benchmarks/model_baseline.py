"""What the model benchmarks share: the plain baseline, and stimuli drawn from a seed."""

import argparse
import runpy
import time
from pathlib import Path

import numpy as np

from amodal.stimuli.gaps import hidden_count, random_gaps
from amodal.stimuli.sets import BUNDLED, load_shapes

GAPS = (10, 25, 50)
PLAIN = Path(__file__).parents[2] / "shared" / "reference" / "plain_models.py"


def arguments(description):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("baseline", nargs="?", type=Path, default=PLAIN, help="plain_models.py")
    parser.add_argument("--seed", type=int, default=2718, help="chooses the stimuli")
    found = parser.parse_args()
    if not found.baseline.is_file():
        parser.error(f"there is no {found.baseline}; give the path of the plain models")
    return found


def plain(path, function):
    return runpy.run_path(str(path))[function]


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
