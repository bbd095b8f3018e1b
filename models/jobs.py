"""Running one model's jobs on all cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from operator import call
from typing import TypeVar

from amodal.common.console import progress
from amodal.models.interface import Case
from amodal.models.registry import Model

Part = TypeVar("Part")

BATCH = 20  # stimuli in one job and one entry of the cache


def batches(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[i : i + BATCH] for i in range(0, len(cases), BATCH)]


def one_thread_each() -> AbstractContextManager[object]:
    """Within this, the libraries of linear algebra start no threads of their own."""
    import scipy.linalg  # noqa: F401 - the limit reaches only what is loaded
    from threadpoolctl import threadpool_limits

    return threadpool_limits(1)


def run_jobs(
    model: Model, jobs: Sequence[Callable[[], Part]], workers: int | None = None
) -> Iterator[Part]:
    """Threads suffice, because the compiled code releases the interpreter's lock."""
    from joblib import cpu_count

    if not model.built_in:
        yield from progress(map(call, jobs), model.name, len(jobs))
        return
    pool = ThreadPoolExecutor(workers or cpu_count())
    with one_thread_each():
        try:
            yield from progress(pool.map(call, jobs), model.name, len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
