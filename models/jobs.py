"""Running the models' jobs on all cores."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from operator import itemgetter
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
    work: Mapping[Model, Sequence[Callable[[], Part]]], workers: int | None = None
) -> dict[Model, list[Part]]:
    """Each model's results, in order.

    Threads suffice, because the compiled code releases the interpreter's lock. The models take
    turns, so that one's compiled search runs while another is busy in Python.
    """
    from joblib import cpu_count

    parts: dict[Model, list[Part]] = {model: [] for model in work}
    turns = []
    for model, jobs in work.items():
        if model.built_in:
            turns += [(i / len(jobs), model, job) for i, job in enumerate(jobs)]
        else:
            parts[model] = [job() for job in progress(jobs, model.name)]
    if turns:
        pool = ThreadPoolExecutor(workers or cpu_count())
        with one_thread_each():
            try:
                begun = [(m, pool.submit(job)) for _, m, job in sorted(turns, key=itemgetter(0))]
                named = "the models" if len(work) > 1 else turns[0][1].name
                for model, future in progress(begun, f"Running {named}"):
                    parts[model].append(future.result())
            finally:
                pool.shutdown(cancel_futures=True)
    return parts
