"""A second Python process that works ahead on jobs which this one would otherwise do itself.

It is a fresh interpreter that never imports the main script, so that needs no guard, and may be a
notebook. Whatever goes wrong with it only costs time: the caller then does the job, and meets any
error itself.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self

from joblib import cpu_count

_SERVE = """
import gc, pickle, sys
gc.set_threshold(100_000)
jobs, results, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
sys.path[:] = sys.argv[2:]
__import__(sys.argv[1])
while True:
    job = pickle.load(jobs)
    try:
        result = pickle.dumps(pickle.loads(job)())
    except Exception:
        result = pickle.dumps(None)
    results.write(result)
    results.flush()
"""


class Helper:
    """It starts with the first job, or with `start`, and imports `module` before anything else."""

    def __init__(self, module: str) -> None:
        self._command = [sys.executable, "-P", "-c", _SERVE, module, *map(str, sys.path)]
        self._process: subprocess.Popen[bytes] | None = None
        self._feeder = ThreadPoolExecutor(1)
        self._jobs: dict[Hashable, Future[Any]] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._process:
            self._process.kill()
        self._feeder.shutdown(cancel_futures=True)
        if self._process:
            with suppress(OSError), self._process:  # which closes the pipes, and waits
                pass

    def start(self) -> None:
        if not self._process and cpu_count() > 1:
            with suppress(OSError):
                pipe, silent = subprocess.PIPE, subprocess.DEVNULL
                self._process = subprocess.Popen(
                    self._command, stdin=pipe, stdout=pipe, stderr=silent
                )
                self._feeder.submit(
                    self._ask, pickle.dumps(int)
                )  # no real job waits for its imports

    def offer(self, key: Hashable, job: Callable[[], Any]) -> None:
        """Queue a job, unless one has this key or it cannot be pickled."""
        if key not in self._jobs:
            with suppress(pickle.PicklingError, AttributeError, TypeError):
                pickled = pickle.dumps(job)
                self.start()
                self._jobs[key] = self._feeder.submit(self._ask, pickled)

    def take(self, key: Hashable) -> Any:
        """The job's result, once done. None if it failed, or had not begun and is now withdrawn."""
        job = self._jobs.pop(key, None)
        return None if job is None or job.cancel() else job.result()

    def _ask(self, job: bytes) -> Any:
        process = self._process
        if process and process.stdin and process.stdout:
            try:
                pickle.dump(job, process.stdin)
                process.stdin.flush()
                return pickle.load(process.stdout)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError):
                process.kill()  # what it says next could not be matched to a job
                process.wait()
        return None
