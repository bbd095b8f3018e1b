"""Kill the thesis's study 200 times at random moments, resuming it after each.

The sessions have a deterministic observer and no window. Any lost, repeated or changed trial
ends the script with an error.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "tests"))

from killing import kill_and_resume  # noqa: E402

from amodal.conditions.loading import load_config  # noqa: E402

if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        sessions, early = kill_and_resume(Path(folder), load_config(ROOT / "config.yaml"), 200)
    print(f"200 kills among the trials of {sessions} sessions, and {early} while starting them:")
    print("no trial lost or repeated, and every log equals an unbroken run's, byte for byte.")
