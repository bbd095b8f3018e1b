"""`amodal predict` on 600 stimuli with all the models, beside the thesis's four.

Training is included. Compiled code is cached, and no result is.
"""

import shutil
import tempfile
from pathlib import Path

from predict_speed import amodal, study


def main():
    with tempfile.TemporaryDirectory() as name:
        folder, times = Path(name), {}
        command = study(folder, 600, 120, seed=2718)
        amodal(folder, *command)
        for models in ("thesis", "all"):
            shutil.rmtree(folder / "cache" / "results")
            wall, cpu, memory = times[models] = amodal(folder, *command, "--models", models)
            print(f"{models:7} {wall:6.1f} s  {cpu:6.1f} s of CPU  {memory:5.0f} MB", flush=True)
    wall, cpu, _ = (every / four for every, four in zip(times["all"], times["thesis"], strict=True))
    print(
        f"All the models take {wall:.1f}x as long as the thesis's four ({cpu:.1f}x the CPU time)."
    )


if __name__ == "__main__":
    main()
