"""Sessions whose files are replaced, moved, deleted, truncated or locked at random moments.

Each sitting is a process of its own, with a simulated observer whose answers are fixed. It may
finish, be stopped or be killed. Mishaps come at trials and pages, and amid file operations.
"""

import errno
import io
import multiprocessing
import os
import random
import shutil
import sys
import threading
from collections import Counter
from contextlib import redirect_stdout, suppress
from pathlib import Path

from sittings import Steady, sit

from amodal.common.errors import InputError
from amodal.experiment import keeper
from amodal.experiment.folders import Finished, claim
from amodal.experiment.record import Session, Unsaved
from amodal.experiment.session import Interrupted, run_session
from amodal.experiment.spare import Spare

ACTS = ("replace", "revert", "move", "delete", "truncate", "overwrite", "lock")
FILES = ("trials.csv", "session.json", "stimuli.csv", "training.csv")


class Meddler:
    def __init__(self, folder, rng, tell):
        self.folder, self.rng, self.tell = folder, rng, tell
        self.active, self.locked, self.earlier = False, set(), {}
        self.busy = threading.Lock()
        sys.addaudithook(self.hook)

    def hook(self, event, arguments):
        """A locked path refuses to be opened, replaced or removed, as on Windows."""
        if event in ("open", "os.rename", "os.remove", "os.mkdir"):
            for path in (Path(a) for a in arguments[:2] if isinstance(a, str | Path)):
                if self.locked & {path, *path.parents}:
                    raise PermissionError(errno.EACCES, "Permission denied", str(path))
            self.maybe(0.02)

    def maybe(self, chance):
        if self.active and self.busy.acquire(blocking=False):
            if self.rng.random() < chance:
                with suppress(OSError):
                    self.tell(("mishap", self.act()))
            self.busy.release()

    def act(self):
        act = self.rng.choice(ACTS)
        file = self.folder / self.rng.choice(["trials.csv"] * 3 + [*FILES])
        target = self.rng.choice([file] * 4 + [self.folder, *self.folder.parents[:2]])
        if self.rng.random() < 0.5:
            self.locked = set()
        if act == "lock":
            self.locked = self.locked | {target}
        elif act == "move":
            target.rename(self.folder.parents[2] / f"moved-{self.rng.random()}")
        elif act == "delete":
            shutil.rmtree(target) if target.is_dir() else target.unlink()
        elif act == "truncate":
            os.truncate(file, self.rng.randrange(file.stat().st_size + 1))
        elif act == "overwrite":
            with file.open("r+b") as opened:
                opened.seek(self.rng.randrange(file.stat().st_size + 1))
                opened.write(b"#")
        else:
            content = file.read_bytes()
            content = self.earlier.setdefault(file, content) if act == "revert" else content
            (draft := file.with_name("t")).write_bytes(content)
            draft.replace(file)
        return act


class _Troubled(Steady):
    def __init__(self, meddler, end, after):
        super().__init__(after if end == "stop" else None)
        self.meddler, self.kill_after = meddler, after if end == "kill" else None

    def show(self, text):
        self.meddler.maybe(0.5)

    def respond(self, trial):
        self.meddler.maybe(0.4)
        if len(self.seen) == self.kill_after:
            os._exit(0)
        answer = super().respond(trial)
        self.meddler.tell(("answer", trial.columns["stimulus"]))
        return answer


def _sitting(folder, config, seed, spares, pipe):
    os.environ["AMODAL_SPARE"], keeper.PATIENCE_S = str(spares), 0.05
    rng, sending = random.Random(seed), threading.RLock()

    def tell(message):
        with sending:
            pipe.send(message)

    meddler = Meddler(folder, rng, tell)
    observer = _Troubled(meddler, rng.choice(["finish", "stop", "kill"]), rng.randrange(1, 9))
    try:
        with redirect_stdout(io.StringIO()), claim(folder.parents[1], "P01", config, "real") as one:
            meddler.active = True
            try:
                run_session(one, observer)
            finally:
                with meddler.busy:  # what happens after the reading back is beyond any program
                    meddler.active = False
        tell(("end", "saved"))
    except (Interrupted, Finished):
        tell(("end", "saved"))
    except Unsaved as error:
        assert f"are safe in {spares}" in str(error), error
        tell(("end", "in the spare"))


def _rows(folder):
    with suppress(InputError):
        return Session(folder).rows
    return []


def troubled_sessions(root, config, count, seed=0):
    """Run each to its end, and return how often each mishap and each ending came."""
    method = "forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn"
    context, rng, tally = multiprocessing.get_context(method), random.Random(seed), Counter()
    context.set_forkserver_preload(
        ["amodal.experiment.folders", "amodal.experiment.completion.task"]
    )
    unbroken = sit(root / "unbroken", config)
    expected = Session(unbroken).rows
    for number in range(count):
        lab = root / f"lab-{number}"
        folder, answered, end = lab / "data" / "sub-P01" / "ses-1", [], None
        sit(lab / "data", config, observer=Steady(1))  # here, where the stimuli are made already
        answered.append(expected[0]["stimulus"])
        while not (end == "saved" and Session(folder).info.ended):
            ours, theirs = context.Pipe(duplex=False)
            arguments = (folder, config, rng.random(), lab / "spare", theirs)
            (child := context.Process(target=_sitting, args=arguments)).start()
            theirs.close()
            end = "killed"
            with suppress(EOFError), ours:
                while True:
                    what, value = ours.recv()
                    answered += [value] * (what == "answer")
                    tally[value] += what == "mishap"
                    end = value if what == "end" else end
            child.join()
            assert child.exitcode == 0, f"session {number} crashed"
            tally[end] += 1
            wanted = expected[: len(answered)]
            assert answered == [row["stimulus"] for row in wanted], "a trial was repeated"
            if end == "saved":
                assert _rows(folder) == wanted, "a save was claimed that did not happen"
            else:
                places = [folder, *(lab / "spare").glob("*/sub-P01/ses-1")]
                assert wanted in map(_rows, places), "an answer was lost"
        for name in set(FILES) - {"session.json"}:
            assert (folder / name).read_bytes() == (unbroken / name).read_bytes(), name
        assert Session(folder).info.session == 1 and not list(lab.glob("spare/*/sub-*"))
        assert not any(spare.home == folder for spare in Spare.all())
        shutil.rmtree(lab)
    return +tally
