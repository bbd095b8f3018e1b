"""200 sessions whose files are replaced, moved, deleted, truncated or locked at random moments.

The observer is simulated. A lost or repeated answer, or a save that was claimed and did not
happen, ends the script with an error.
"""

import io
import os
import sys
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "tests"))

from meddling import ACTS, troubled_sessions
from sittings import make_config

if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with TemporaryDirectory() as name, redirect_stdout(io.StringIO()):
        root = Path(name)
        os.environ["AMODAL_SPARE"] = str(root / "spare")
        conditions = [{"shapes": "natural", "gap_percent": 25, "trials": 18}]
        tally = troubled_sessions(root, make_config(root, conditions=conditions), count)
    mishaps = ", ".join(f"{tally[act]} {act}" for act in ACTS)
    print(f"{count} sessions of 20 trials met {sum(tally[a] for a in ACTS)} mishaps: {mishaps}.")
    print(
        f"Of their sittings, {tally['saved']} ended saved, {tally['in the spare']} named the "
        f"spare copy and {tally['killed']} were killed."
    )
    print("No answer was lost or repeated, and each log equals an unbroken run's, byte for byte.")
