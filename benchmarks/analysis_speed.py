"""Time `amodal analyze` on the thesis's study with 12 and 120 simulated participants.

Predictions are cached. The baseline is importing the libraries that any analysis would use.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

AMODAL = [sys.executable, "-m", "amodal"]
ROOT = Path(__file__).resolve().parent.parent


def seconds(*command: str | Path, repeats: int = 1) -> float:
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True, cwd=ROOT)
        times.append(time.perf_counter() - start)
    return min(times)


def main(folder: Path) -> None:
    os.environ["AMODAL_CACHE"] = str(folder / "cache")
    data, taken = folder / "data", {}
    for count in (12, 120):
        seconds(*AMODAL, "simulate", "--participants", str(count), "--data", data)
        seconds(*AMODAL, "predict", data, "--out", folder / "predictions.csv")
        taken[count] = seconds(*AMODAL, "analyze", data, "--out", folder / "report", repeats=3)
        if count == 12:
            command = "analyze", data, "--out", folder / "report", "--models", "all"
            every = seconds(*AMODAL, *command, repeats=3)
    imports = seconds(
        sys.executable, "-c", "import pandas, scipy.stats, matplotlib.pyplot", repeats=3
    )
    cached = seconds(*AMODAL, "predict", data, "--out", folder / "predictions.csv", repeats=2)
    exported = seconds(*AMODAL, "export", data, "--out", folder / "bids")
    print(f"import pandas, scipy.stats, matplotlib.pyplot: {imports:.2f} s")
    print(f"analyze, 12: {taken[12]:.1f} s, {taken[12] / imports:.1f}× the import")
    print(f"analyze, 12, all models: {every:.1f} s, {every / imports:.1f}× the import")
    print(f"analyze, 120: {taken[120]:.1f} s, {taken[120] / taken[12]:.1f}× that of 12")
    print(f"predict, 120, cached: {cached:.1f} s, {cached / imports:.1f}× the import")
    print(f"export, 120: {exported:.1f} s, {exported / imports:.1f}× the import")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
