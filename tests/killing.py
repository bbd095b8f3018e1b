"""Kill sessions at random moments, resume them, and compare with an unbroken run."""

import io
import multiprocessing
import time
from contextlib import redirect_stdout, suppress

import numpy as np
from sittings import Steady, sit

from amodal.experiment.completion.task import CompletionTask
from amodal.experiment.folders import Finished
from amodal.experiment.record import Session


class _Telling(Steady):
    def __init__(self, pipe):
        super().__init__()
        self.pipe = pipe

    def respond(self, trial):
        self.pipe.send(trial.columns["stimulus"])
        return super().respond(trial)


def _sitting(data, config, saved, pipe):
    if not saved:
        CompletionTask.materials(config)  # slow, and writes nothing: a kill here would test nothing
    pipe.send("begun")
    with suppress(Finished), redirect_stdout(io.StringIO()):
        sit(data, config, observer=_Telling(pipe))


def kill_and_resume(root, config, kills, seed=0):
    """Go on until `kills` have come among the trials.

    Returns the number of sessions, and of the further kills that came while starting or resuming.
    """
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context, rng = multiprocessing.get_context(method), np.random.default_rng(seed)
    context.set_forkserver_preload(
        ["amodal.experiment.folders", "amodal.experiment.completion.task"]
    )
    CompletionTask.materials(config)
    began = time.perf_counter()
    unbroken = sit(root / "unbroken", config)
    length_s = time.perf_counter() - began
    expected = Session(unbroken).rows
    order = [row["stimulus"] for row in expected]
    sessions = early = 0
    start_s = length_s / 4
    while kills > 0:
        sessions += 1
        data = root / f"killed-{sessions}"
        folder, saved = data / "sub-P01" / "ses-1", 0
        while not (folder.exists() and Session(folder).info.ended):
            ours, theirs = context.Pipe(duplex=False)
            child = context.Process(target=_sitting, args=(data, config, saved, theirs))
            child.start()
            theirs.close()
            ours.recv()
            began = time.perf_counter()
            if kills <= 0:
                child.join()
            elif rng.random() < 0.25:
                child.join(rng.uniform(0, start_s))
            else:
                ours.poll(None)  # the first trial is on show
                start_s = time.perf_counter() - began
                child.join(rng.uniform(0, length_s / 20))
            killed = child.is_alive()
            child.kill()
            shown = []
            with suppress(EOFError), ours:
                while True:
                    shown.append(ours.recv())
            child.join()
            assert killed or child.exitcode == 0
            kills, early = kills - bool(killed and shown), early + (killed and not shown)
            rows = Session(folder).rows if folder.exists() else []
            assert shown == order[saved : saved + len(shown)], "a trial was repeated or skipped"
            assert len(rows) >= saved + max(len(shown) - 1, 0), "a confirmed trial was lost"
            assert rows == expected[: len(rows)]
            saved = len(rows)
        assert (folder / "trials.csv").read_bytes() == (unbroken / "trials.csv").read_bytes()
        assert [path.name for path in folder.parent.iterdir()] == ["ses-1"]
    return sessions, early
