"""A table of people's matching trials through `import-data` and `analyze`, and through lme4.

    python benchmarks/matching_people.py TABLE

TABLE has the six groups of Yildirim and others (2023). R must have lme4.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

AMODAL = [sys.executable, "-m", "amodal"]
SCRIPT = Path(__file__).parents[1] / "tests/analysis/lmertest/matching.R"


def timed(name, *command):
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    print(f"{name}: {time.perf_counter() - start:.1f} s", flush=True)


def main(table, folder):
    data = folder / "data"
    timed("import-data", *AMODAL, "import-data", table, "--task", "matching", "--out", data)
    for name, options in (("all", []), ("above chance", ["--above-chance"])):
        timed(f"analyze, {name}", *AMODAL, "analyze", data, "--out", folder / name, *options)
        print(pd.read_csv(folder / name / "summary.csv").round(3).to_string())
    pd.read_csv(table, dtype={"duration_s": "Int64"}).astype({"duration_s": "string"}).fillna(
        {"duration_s": "unlimited"}
    ).to_csv(folder / "plain.csv")
    timed("lme4", "Rscript", SCRIPT, folder / "plain.csv", folder / "lme4.csv")
    theirs = pd.read_csv(folder / "lme4.csv").replace(r"\*", "×", regex=True)
    for column, name in (("correct", "accuracy"), ("log_rt", "time")):
        ours = pd.read_csv(folder / f"all/tables/{name}-tests.csv").set_index("term")["chi2"]
        ratio = ours / theirs[theirs["column"] == column].set_index("term")["value"]
        print(f"{name}: χ² differs from lme4's by at most {(ratio - 1).abs().max():.1e} of it")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), Path(scratch))
