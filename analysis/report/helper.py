"""A second Python process that works ahead on jobs which this one would otherwise do itself.

It is a fresh interpreter that never imports the main script, so that needs no guard, and may be a
notebook. Whatever goes wrong with it only costs time: the caller then does the job, and meets any
error itself.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any, Self, TypeVar

from joblib import cpu_count

Key = TypeVar("Key", bound=Hashable)

_SERVE = """
import gc, pickle, pkgutil, sys
gc.set_threshold(100_000)
jobs, results, sys.stdout = sys.stdin.buffer, sys.stdout.buffer, sys.stderr
sys.path[:] = sys.argv[2:]
pkgutil.resolve_name(sys.argv[1])()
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
    """It starts with the first job, or with `start`, and first calls `warm_up`: "module:name"."""

    def __init__(self, warm_up: str = "amodal.analysis.report.page:warm_up") -> None:
        self._command = [sys.executable, "-P", "-c", _SERVE, warm_up, *map(str, sys.path)]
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
                # Until it answers this, every real job can still be withdrawn.
                self._feeder.submit(self._ask, pickle.dumps(int))

    def offer(self, key: Hashable, job: Callable[[], Any]) -> None:
        """Queue a job, unless one has this key or it cannot be pickled."""
        if key not in self._jobs:
            with suppress(pickle.PicklingError, AttributeError, TypeError):
                pickled = pickle.dumps(job)
                self.start()
                self._jobs[key] = self._feeder.submit(self._ask, pickled)

    def shared_out(self, keys: Iterable[Key]) -> Iterator[Key]:
        """The keys, for `take`. Each job is withdrawn when its turn comes, unless it has begun.

        Those come last, so the two processes go through the queue side by side.
        """
        place, begun = {key: i for i, key in enumerate(self._jobs)}, []
        for key in sorted(keys, key=lambda key: place.get(key, -1)):
            if key in self._jobs and not self._jobs[key].cancel():
                begun.append(key)
            else:
                yield key
        yield from begun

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
