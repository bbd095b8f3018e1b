"""Long simulations as jobs: on all cores or a cluster, with each result kept for a resume.

A job draws from random streams of its own, so the results do not depend on who runs which.
"""

import json
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import joblib

from amodal.common.console import progress, say
from amodal.common.errors import InputError, missing_extra
from amodal.common.files import write_atomically
from amodal.models.cache import key_of
from amodal.models.jobs import one_thread_each

Job = Callable[[], Any]  # can be pickled, and gives JSON data
WORTH_WORKERS_S = 6  # starting them takes a few seconds
CONNECT_S = 15


@dataclass(frozen=True)
class Runner:
    store: Path | None = None  # a folder for finished jobs
    workers: int | None = None  # None is all cores
    cluster: bool = False

    def run(self, description: str, jobs: Sequence[tuple[Any, Job]]) -> list[Any]:
        """Each job comes with a key: all that its result depends on."""
        paths = [self.store and self.store / f"{key_of(_version(), key)}.json" for key, _ in jobs]
        results: dict[int, Any] = {}
        for i, path in enumerate(paths):
            with suppress(OSError, ValueError):
                results |= {i: json.loads(path.read_bytes())} if path else {}
        if results:
            say(
                f"{description}: {len(results)} of {len(jobs)} parts were done before.", stderr=True
            )
        todo = [(i, job) for i, (_, job) in enumerate(jobs) if i not in results]
        for i, text in progress(self._done(todo), description, len(todo)) if todo else ():
            results[i] = json.loads(text)
            if path := paths[i]:
                write_atomically(path, text.encode())
        return [results[i] for i in range(len(jobs))]

    def _done(self, todo: list[tuple[int, Job]]) -> Iterator[tuple[int, str]]:
        """Unless told how many workers to use, it starts here and calls them in if that pays."""
        left, started_s = list(todo), time.monotonic()
        while left and self.workers is None and not self.cluster:
            yield _work(*left.pop(0))
            each_s = (time.monotonic() - started_s) / (len(todo) - len(left))
            if each_s * len(left) > WORTH_WORKERS_S:
                break
        if left:
            parallel = joblib.Parallel(
                self.workers or -1, return_as="generator_unordered", batch_size=1
            )
            yield from parallel(joblib.delayed(_work)(*each) for each in left)


def _work(number: int, job: Job) -> tuple[int, str]:
    with one_thread_each():
        return number, json.dumps(job())


@cache
def _version() -> str:
    """Of the models, the analysis and their libraries. Results of two versions never mix."""
    return key_of([path.read_text("utf-8") for path in sorted(Path(__file__).parent.rglob("*.py"))])


@contextmanager
def running(store: Path, workers: int | None, address: str | None) -> Iterator[Runner]:
    """Finished jobs wait in the folder `store`, which is removed when the whole is done."""
    with ExitStack() as stack:
        if address:
            stack.enter_context(_connected(address))
        try:
            yield Runner(store, workers, bool(address))
        except KeyboardInterrupt:
            say("Stopped. The same command goes on from here.")
            raise SystemExit(1) from None
    shutil.rmtree(store, ignore_errors=True)


@contextmanager
def _connected(address: str) -> Iterator[None]:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--cluster", "cluster") from None
    try:
        client = Client(address, timeout=CONNECT_S)
    except (OSError, ValueError) as error:
        raise InputError(
            f"--cluster {address}: no Dask scheduler answers there ({error}). Give its address, "
            "like tcp://HOST:8786."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=CONNECT_S)
            theirs = set(client.run(_version).values())
        except TimeoutError:
            raise InputError(
                f"--cluster {address}: the scheduler has no workers. Start some."
            ) from None
        except Exception:  # whatever a worker raises when it cannot import amodal
            theirs = {None}
        if theirs != {_version()}:
            raise InputError(
                f"--cluster {address}: a worker lacks this very version of amodal and its "
                "libraries. Install it on all of them, with constraints.txt."
            )
        with joblib.parallel_config(backend="dask"):
            yield
