"""`amodal predict` in wall time, beside the plain baseline on one core.

The baseline is timed on one stimulus of each gap in every round, and scaled up.
It is given λ, which the command must train.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import plain_models
import psutil
import yaml
from model_baseline import GAPS, arguments, draw, timed
from threadpoolctl import threadpool_limits

from amodal.stimuli.geometry import as_complex
from amodal.stimuli.sets import BUNDLED

ROUNDS = 5


def amodal(folder, *args):
    """Wall seconds, CPU seconds and peak memory in MB of one command."""
    cache = {"AMODAL_CACHE": str(folder / "cache"), "NUMBA_CACHE_DIR": str(folder / "cache")}
    command = [sys.executable, "-m", "amodal", *map(str, args)]
    start, before, peak = time.perf_counter(), os.times(), 0
    with (folder / "output.txt").open("w+b") as output:
        process = psutil.Popen(command, env=os.environ | cache, stdout=output, stderr=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.02)
    assert process.returncode == 0, (folder / "output.txt").read_text("utf-8")
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4]), peak / 2**20


def study(folder, stimuli, dots, seed):
    """One simulated session of a thesis-like design. Returns the command that predicts it."""
    config = folder / f"study-{stimuli}-{dots}.yaml"
    trials = stimuli // len(GAPS) // len(BUNDLED)
    settings = {
        "seed": seed,
        "conditions": [
            {"shapes": name, "gap_percent": gap, "trials": trials}
            for name in BUNDLED
            for gap in GAPS
        ],
        "stimulus": {"dots": dots},
        "procedure": {"reuse_shapes": stimuli > 600},
    }
    config.write_text(yaml.safe_dump(settings), "utf-8")
    data = config.with_suffix("")
    observer = ("--participants", 1, "--observer", "linear")
    amodal(folder, "simulate", *observer, "--config", config, "--data", data)
    return "predict", data, "--out", folder / "predictions.csv"


def plain(seed):
    """The baseline's seconds for 600 stimuli."""
    models = {"elastica": {"lam": 20.0}, "shapelet": {}, "formlet": {}}
    with threadpool_limits(1):
        return 200 * sum(
            timed(getattr(plain_models, model), as_complex(s.visible), s.n_hidden, **settings)[1]
            for s in draw(3, seed)
            for model, settings in models.items()
        )


def main():
    options = arguments(__doc__)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def show(label, command, cached=False):
            if not cached:
                shutil.rmtree(folder / "cache" / "results", ignore_errors=True)
            wall, cpu, memory = amodal(folder, *command)
            print(f"{label:42} {wall:6.1f} s  {cpu:6.1f} s of CPU  {memory:5.0f} MB", flush=True)
            return wall

        thesis = study(folder, 600, 120, options.seed)
        first = show("600 stimuli, first run, with compiling", thesis)
        # In turns, since a machine's speed drifts.
        rounds = [
            (show("600 stimuli, no cached results", thesis), plain(options.seed + i))
            for i in range(ROUNDS)
        ]
        usual, baseline = map(median, zip(*rounds, strict=True))
        show("600 stimuli, cached", thesis, cached=True)
        for dots in (60, 480):
            show(f"600 stimuli of {dots} dots", study(folder, 600, dots, options.seed))
        large = show("6,000 stimuli", study(folder, 6000, 120, options.seed))

    print(f"Baseline for 600 stimuli: {baseline:.0f} s. Speed-up: {baseline / usual:.0f}x.")
    print(
        f"Compiling: {first - usual:.1f} s. 6,000 stimuli take {large / usual:.1f}x as long as 600."
    )


if __name__ == "__main__":
    main()
