"""Time `amodal analyze` on the thesis's study with 12 and 120 simulated participants.

Predictions are cached. The baseline is importing the libraries that any analysis would use.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

AMODAL = [sys.executable, "-m", "amodal"]
ROUNDS = 5
ROOT = Path(__file__).resolve().parent.parent


def seconds(*command: str | Path) -> float:
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True, cwd=ROOT)
    return time.perf_counter() - start


def main(folder: Path) -> None:
    os.environ["AMODAL_CACHE"] = str(folder / "cache")
    for count in ("12", "120"):
        seconds(*AMODAL, "simulate", "--participants", count, "--data", folder / count)
    few, many = (
        (*AMODAL, "analyze", folder / n, "--out", folder / "report") for n in ("12", "120")
    )
    jobs = {
        "import": (sys.executable, "-c", "import pandas, scipy.stats, matplotlib.pyplot"),
        "analyze, 12": few,
        "analyze, 12, all models": (*few, "--models", "all"),
        "analyze, 120": many,
    }
    # In turns, since a machine's speed drifts. The first round fills the cache.
    rounds = [[seconds(*command) for command in jobs.values()] for _ in range(1 + ROUNDS)]
    times = [median(own) for own in zip(*rounds[1:], strict=True)]
    for name, taken in zip(jobs, times, strict=True):
        print(f"{name}: {taken:.1f} s, {taken / times[0]:.1f}× the import")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
