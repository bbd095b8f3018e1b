"""Wall time of the commands that no other script times, on a small and a tenfold input."""

import os
import sys
import tempfile
from pathlib import Path

import yaml
from analysis_speed import AMODAL, ROOT, seconds

sys.path.append(str(ROOT / "tests"))
from plain_tables import write_out


def config(path: Path, trials: int) -> Path:
    rows = [{"shapes": s, "gap_percent": 25, "trials": trials} for s in ("natural", "synthetic")]
    path.write_text(yaml.safe_dump({"conditions": rows}), "utf-8")
    return path


def jobs(folder: Path, times: int):
    """Each job's small input is in its name."""
    folder.mkdir()
    own, usual = config(folder / "own.yaml", 20 * times), config(folder / "usual.yaml", 100)
    data, power = folder / "data", ("power", "--config", usual, "--participants", "12")
    yield "check, 40 trials", ("check", "--config", own)
    yield "check --pictures, 40 trials", ("check", "--config", own, "--pictures", folder / "p")
    cohort = ("--participants", 12 * times, "--config", usual, "--data", data)
    yield "simulate, 12 × 200", ("simulate", *cohort)
    yield "status, 12 × 200", ("status", "--data", data)
    yield "export, 12 × 200", ("export", data, "--out", folder / "bids")
    table, (shapes, _) = write_out(data, folder)
    columns = ["participant", "shape", "first_hidden", "n_hidden", "response"]
    table[columns].to_csv(plain := folder / "plain.csv", index=False)
    yield "import-data, 12 × 200", ("import-data", plain, "--shapes", shapes, "--out", folder / "i")
    runs = ("--bias", 0.1, "--models", "linear", "--runs", 1000 * times)
    yield "power for a bias, 1,000 runs", (*power, *runs, "--out", folder / "bias")
    yield "power for models, 100 runs", (*power, "--runs", 100 * times, "--out", folder / "models")
    chosen = ("--separate", "linear,elastica,shapelet,formlet", "--out", folder / "chosen.csv")
    yield "design, 40 trials", ("design", "--config", own, *chosen)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["NUMBA_CACHE_DIR"] = str(Path(scratch, "compiled"))
        seconds(*AMODAL, "demo", "--out", Path(scratch, "demo"))  # compiles
        print(f"init: {seconds(*AMODAL, 'init', Path(scratch, 'study')):.1f} s")
        for both in zip(*(jobs(Path(scratch, str(n)), n) for n in (1, 10)), strict=True):
            taken = []
            for _, command in both:
                os.environ["AMODAL_CACHE"] = tempfile.mkdtemp(dir=scratch)
                taken.append(seconds(*AMODAL, *map(str, command)))
            small, large = taken
            print(f"{both[0][0]:32}{small:6.1f} s{large:6.1f} s{large / small:5.1f}×", flush=True)
