"""How well simulated motion observers are recovered, and how long their report takes.

    python benchmarks/motion.py [observers of each kind, 100 by default]

Observers answer the shipped studies through the real task and staircases, in memory.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from amodal.analysis.motion.observers import observer, population
from amodal.analysis.motion.results import Run, classify
from amodal.analysis.simulate import Recipe, simulate
from amodal.conditions.loading import load_config
from amodal.conditions.seeds import seeded
from amodal.experiment.motion.task import MotionTask
from amodal.models.motion.kalman import MEASUREMENT_RANGE, PROCESS_RANGE, STATES

STUDIES = Path(__file__).parent.parent / "studies"


def runs_of(config, name, simulated):
    task, rows = MotionTask(config, MotionTask.plan(config, seeded(name)), Path()), []
    while trial := task.upcoming():
        answer = simulated.answer(trial, len(rows) + 1)
        response = {name: kind(answer[name]) for name, kind in task.responses.items()}
        rows.append(trial.columns | response | task.derived(trial, response))
        task.advance(rows[-1])
    staircases = pd.DataFrame(rows).query("practice == 0").groupby("staircase")
    return [Run.of(name, config, config.conditions[n - 1], own) for n, own in staircases]


def recover(label, config, member, count):
    right, inside, errors = 0, [], []
    for number in range(count):
        simulated = member(name := f"{label}-{number}")
        runs, planted = runs_of(config, name, simulated), simulated.settings["planted"]
        if config.judgement == "extrapolation":
            right += classify(runs)[1]["strategy"] == simulated.settings["model"]
        else:
            planted = np.log10(planted)
        for run, truth in zip(runs, planted, strict=True):
            inside.append(run.fit.interval[0] <= truth <= run.fit.interval[1])
            errors.append(run.fit.threshold - truth)
    print(
        f"{label}: "
        + f"{right} of {count} classed correctly; " * (config.judgement == "extrapolation")
        + f"{np.mean(inside):.1%} of {len(inside)} planted values inside their 95% intervals; "
        f"error {np.mean(errors):+.3f} ± {np.std(errors):.3f} (SD)"
    )


def seconds(*args):
    start = time.perf_counter()
    subprocess.run([sys.executable, *map(str, args)], check=True, capture_output=True)
    return time.perf_counter() - start


def main(count):
    arcs, bends = (
        load_config(STUDIES / f"{name}.yaml") for name in ("motion", "motion-smoothness")
    )
    for kind in STATES:

        def anywhere(name, kind=kind):
            low, high = 5 * np.transpose([MEASUREMENT_RANGE, PROCESS_RANGE])
            return observer(arcs, name, kind, *seeded(name, "noise").uniform(low, high))

        recover(kind, arcs, population(arcs, Recipe(kind)).member, count)
        recover(f"{kind}, noise from the whole prior", arcs, anywhere, count // 2)
    recover("smoothness", bends, population(bends, Recipe("linear")).member, count)
    with tempfile.TemporaryDirectory() as folder:
        for config in (arcs, bends):
            simulate(config, Path(folder, "data"), 12)
        report = seconds(
            "-m", "amodal", "analyze", Path(folder, "data"), "--out", Path(folder, "out")
        )
    imports = seconds("-c", "import pandas, scipy.stats, matplotlib.pyplot")
    print(f"Report, 12 participants, both tasks: {report:.1f} s, {report / imports:.1f}× imports")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
