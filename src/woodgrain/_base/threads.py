"""Run work that releases the GIL on threads, with results in a fixed order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from numbers import Integral
from typing import TypeVar

from joblib import cpu_count

from woodgrain._base import deadline
from woodgrain._base.errors import InputError

T = TypeVar("T")
R = TypeVar("R")


def thread_count(n_jobs: int | None) -> int:
    """Threads for scikit-learn's `n_jobs`: None is one, -1 all cores, -2 all but one."""
    if n_jobs is None:
        return 1
    if not isinstance(n_jobs, Integral) or n_jobs == 0:
        raise InputError(f"n_jobs (--jobs) must be a number of threads or -1, not {n_jobs!r}.")
    return int(n_jobs if n_jobs > 0 else max(1, cpu_count() + 1 + n_jobs))


def in_threads(work: Callable[[T], R], items: Iterable[T], n_jobs: int | None) -> Iterator[R]:
    """Yield `work(item)` in the order of `items`, working a bounded distance ahead.

    The pool lives for one call, so nothing is left over to hang in a forked child.
    """

    def in_time(item: T) -> R:
        deadline.check()
        return work(item)

    threads = thread_count(n_jobs)
    if threads == 1:
        yield from map(in_time, items)
        return
    pool = ThreadPoolExecutor(threads)
    pending: deque[Future[R]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(copy_context().run, in_time, item))
            if len(pending) >= 16 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def spans(count: int, size: int) -> list[slice]:
    """Cut `count` items into consecutive slices of at most `size`."""
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]
