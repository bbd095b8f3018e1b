"""The time that logging a trial takes: against a bare append and fsync, and late against early."""

import os
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from sittings import Steady, make_config

from amodal.experiment.folders import claim

TRIALS, FRAME_S, REPLACED_EVERY = 3000, 1 / 60, 50
PAUSE_S = 0.01  # in place of the trial

if __name__ == "__main__":
    with TemporaryDirectory() as name, (Path(name) / "bare").open("ab", buffering=0) as bare:
        root, times_s = Path(name), []
        os.environ["AMODAL_SPARE"] = str(root / "spare")
        conditions = [{"shapes": "natural", "gap_percent": 25, "trials": TRIALS}]
        procedure = {"practice_trials": 0, "reuse_shapes": True}
        config = make_config(root, conditions=conditions, procedure=procedure)
        with claim(root / "data", "P01", config, "real") as record:
            while trial := record.task.upcoming():
                answer = Steady().respond(trial)
                if len(times_s) % REPLACED_EVERY == 0:
                    (record.folder / "trials.csv").unlink()
                start_s = time.perf_counter()
                record.log(trial, answer)
                logged_s = time.perf_counter()
                time.sleep(PAUSE_S)
                bare_s = time.perf_counter()
                bare.write(b"x" * 140)
                os.fsync(bare.fileno())
                times_s.append((logged_s - start_s, time.perf_counter() - bare_s))
    own, plain = np.transpose(times_s)
    median, tenth = np.median(own), TRIALS // 10
    print(
        f"Logging a trial: {median / np.median(plain):.1f}× a bare append and fsync; "
        f"{median / FRAME_S:.2f} of a 60 Hz frame, {np.percentile(own, 99) / FRAME_S:.2f} at the "
        f"99th percentile (bare: {np.percentile(plain, 99) / FRAME_S:.2f})"
    )
    print(f"Last tenth against first: {np.median(own[-tenth:]) / np.median(own[:tenth]):.2f}×")
    print(f"With the log just deleted: {np.median(own[::REPLACED_EVERY]) / median:.2f}×")
