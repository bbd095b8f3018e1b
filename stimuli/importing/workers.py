"""Running a job on each file in separate processes, under limits of time and memory.

A decoder that crashes, hangs or swells then costs one file, not the whole import.
"""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

import psutil
from joblib import cpu_count

LIMIT_CPU_S = 30
LIMIT_MB = 1024
_MOST_WORKERS = 4  # each may take LIMIT_MB
_FILES_A_WORKER = 8  # starting a process takes time, so a few files share one
_CHECK_S = 0.02  # between looks at the workers' time and memory
Result = TypeVar("Result")


def run_limited(
    job: Callable[[Path], Result],
    paths: Sequence[Path],
    limit_cpu_s: float = LIMIT_CPU_S,
    limit_mb: int = LIMIT_MB,
) -> Iterator[tuple[Path, Result | str]]:
    """Each path with its result or, as text, why its process ended; in order of completion."""
    waiting = list(reversed(paths))
    count = min(cpu_count(), _MOST_WORKERS, -(-len(paths) // _FILES_A_WORKER))
    workers = [_Worker(job) for _ in range(count)]
    try:
        while waiting or any(worker.path for worker in workers):
            for worker in workers:
                if waiting and not worker.path:
                    worker.give(waiting.pop())
            wait([worker.pipe for worker in workers if worker.path], _CHECK_S)
            for worker in workers:
                if worker.path and (result := worker.result(limit_cpu_s, limit_mb)) is not None:
                    path, worker.path = worker.path, None
                    yield path, result
    finally:
        for worker in workers:
            worker.stop()


class _Worker:
    def __init__(self, job: Callable[[Path], Any]) -> None:
        self.job = job
        self.path: Path | None = None
        self._start()

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=_serve, args=(self.job, far_end), daemon=True)
        self.process.start()
        far_end.close()
        self.watch: psutil.Process | None = None

    def give(self, path: Path) -> None:
        if not self.process.is_alive():
            self.stop()
            self._start()
        # The process gives its ID once it is ready, so that starting up counts against no file.
        self.watch = self.watch or psutil.Process(self.pipe.recv())
        self.path, self.began_cpu_s = path, sum(self.watch.cpu_times()[:2])
        self.pipe.send(path)

    def result(self, limit_cpu_s: float, limit_mb: int) -> Any:
        """The job's result, the reason for stopping it, or None while it runs within limits."""
        assert self.watch
        try:
            if self.pipe.poll():
                return self.pipe.recv()
            if self.watch.memory_info().rss > limit_mb * 2**20:
                reason = f"reading it needs more than {limit_mb} MB of memory; simplify or split it"
            elif sum(self.watch.cpu_times()[:2]) - self.began_cpu_s > limit_cpu_s:
                reason = f"reading it takes more than {limit_cpu_s:g} s; simplify or split it"
            else:
                return None
        except (EOFError, OSError, psutil.Error):
            reason = "it crashed the decoder, so it is damaged or too complex"
        self.stop()
        return reason

    def stop(self) -> None:
        self.process.kill()
        self.process.join()
        self.pipe.close()


def _serve(job: Callable[[Path], Any], pipe: Connection) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # decoders' own warnings would bury the listing
    with suppress(EOFError):
        pipe.send(os.getpid())
        while True:
            pipe.send(job(pipe.recv()))
