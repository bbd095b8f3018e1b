"""Small studies and a deterministic observer, for tests of configs and sessions."""

import numpy as np
import yaml

from amodal.conditions.loading import load_config
from amodal.experiment.folders import claim
from amodal.experiment.session import Interrupted, run_session

SMALL = {
    "conditions": [
        {"shapes": "natural", "gap_percent": 10, "trials": 4},
        {"shapes": "natural", "gap_percent": 50, "trials": 4},
    ],
    "procedure": {"practice_trials": 2, "training_shapes": 5},
}


def write_config(folder, **keys):
    path = folder / "config.yaml"
    path.write_text(yaml.safe_dump(SMALL | keys, allow_unicode=True), encoding="utf-8")
    return path


def make_config(folder, **keys):
    return load_config(write_config(folder, **keys))


def write_ellipses(path, count):
    t = np.linspace(0, 2 * np.pi, 200, endpoint=False)
    rows = [
        f"e{i},{x},{y}\n"
        for i in range(count)
        for x, y in zip((1 + i / 3) * np.cos(t), np.sin(t), strict=True)
    ]
    path.write_text("shape,x,y\n" + "".join(rows))


class Steady:
    """Answers by a rule that depends on the probe's start and the stimulus alone."""

    def __init__(self, stop_after=None, error=None):
        self.stop_after, self.error = stop_after, error or Interrupted("Escape")
        self.pages, self.seen = [], []

    def show(self, text):
        self.pages.append((len(self.seen), text))

    def respond(self, trial):
        if len(self.seen) == self.stop_after:
            raise self.error
        self.seen.append(trial.columns["stimulus"])
        return {
            "response_deg": (trial.start_deg + trial.columns["truth_deg"]) / 2,
            "rt_s": 1.25,
            "adjustments": 3,
            "at_limit": False,
            "dropped_frames": 0,
            "paused_s": 0,
        }


def sit(data, config, participant="P01", observer=None, kind="real", again=False):
    """One sitting, which may stop early. Returns the session's folder."""
    observer = observer or Steady()
    try:
        with claim(data, participant, config, kind, again) as record:
            run_session(record, observer)
    except BaseException as error:
        if error is not observer.error:
            raise
    return record.folder
