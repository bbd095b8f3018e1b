"""Running one model's jobs on all cores."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from operator import call
from typing import TypeVar

from amodal.common.console import progress
from amodal.models.interface import Case
from amodal.models.registry import Model

Part = TypeVar("Part")

BATCH = 20  # stimuli in one job and one entry of the cache


def batches(cases: Sequence[Case]) -> list[Sequence[Case]]:
    return [cases[i : i + BATCH] for i in range(0, len(cases), BATCH)]


def run_jobs(
    model: Model, jobs: Sequence[Callable[[], Part]], workers: int | None = None
) -> Iterator[Part]:
    """Threads suffice, because the compiled code releases the interpreter's lock."""
    import scipy.linalg  # noqa: F401 - the limit on threads reaches only what is loaded
    from joblib import cpu_count
    from threadpoolctl import threadpool_limits

    if not model.built_in:
        yield from progress(map(call, jobs), model.name, len(jobs))
        return
    pool = ThreadPoolExecutor(workers or cpu_count())
    with threadpool_limits(1):
        try:
            yield from progress(pool.map(call, jobs), model.name, len(jobs))
        finally:
            pool.shutdown(cancel_futures=True)
