"""Sharing work between threads: each result is computed once, on a bounded number of cores."""

from collections.abc import Callable
from threading import Lock, Semaphore
from typing import Any, Generic, TypeVar

from woodgrain._base import progress
from woodgrain._base.threads import in_threads, thread_count
from woodgrain._kernels.geometry.index import Leaves
from woodgrain._kernels.geometry.lanes import WIDTH

T = TypeVar("T")

# In cells compared, of which a core does some 10¹⁰ a second.
_WORTH_THREADS = 5e7
_WORTH_SHOWING = 2e10


class once(Generic[T]):
    """A cached property that threads wait for, rather than compute twice.

    `functools.cached_property` has one lock for all instances in Python 3.11, and none later.
    """

    def __init__(self, compute: Callable[[Any], T]) -> None:
        self.compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: Any = None) -> T:
        if instance is None:
            return self  # type: ignore[return-value]
        return memoized(vars(instance), self.compute.__name__, lambda: self.compute(instance))


def memoized(store: dict[Any, Any], key: str, compute: Callable[[], T]) -> T:
    """`store[key]`, computed by the first thread that asks."""
    with store.setdefault(f"lock of {key}", Lock()):
        if key not in store:
            store[key] = compute()
        return store[key]


class Workers:
    """Runs passes over leaves. However many passes run at once, `n_jobs` threads compute."""

    def __init__(self, n_jobs: int | None) -> None:
        self.threads = thread_count(n_jobs)
        self.semaphore = Semaphore(self.threads)

    def map(
        self, label: str, work: Callable[[Leaves], T], first: int, stop: int, cells: int
    ) -> list[T]:
        """`work` on ranges that make up leaves `first` to `stop`, whose rows each meet `cells`."""
        cost = (stop - first) * WIDTH * cells
        if cost < _WORTH_THREADS or (self.threads == 1 and cost < _WORTH_SHOWING):
            with self.semaphore:
                return [work((first, stop))]
        size = min(-((first - stop) // (4 * self.threads)), 128)
        starts, results = range(first, stop, size), {}
        waiting = iter(starts)

        def run(advance: progress.Advance) -> None:
            """A thread takes range after range, since a hand-over for each costs a twentieth."""
            with self.semaphore:
                for start in waiting:
                    results[start] = work((start, min(start + size, stop)))
                    advance(1)

        task = progress.task if cost > _WORTH_SHOWING else progress.Listener().task
        with task(label, len(starts)) as advance:
            try:
                list(in_threads(run, [advance] * self.threads, self.threads))
            finally:
                list(waiting)  # after an error or Ctrl-C, this leaves the threads nothing to take
        return [results[start] for start in starts]
