"""Time limits. The clock stands still while Numba compiles, since that happens only once."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any


class OutOfTime(Exception):
    """The work inside `within` was given up."""


@dataclass
class Deadline:
    seconds: float
    end: float
    hurried: bool = False  # whether some work did less, so as to finish in time

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(seconds, now() + seconds)

    @property
    def remaining(self) -> float:
        return self.end - now()


_current: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@cache
def _compiling() -> Any:
    from numba.core import event  # slow to import, and only a time limit needs it

    event.register("numba:compiler_lock", timer := event.TimingListener())
    return timer


def now() -> float:
    timer = _compiling()
    return time.perf_counter() - float(timer.duration if timer.done else 0)


@contextmanager
def within(seconds: float) -> Iterator[Deadline]:
    """The work inside, on any of its threads, raises `OutOfTime` at its next `check` after that."""
    token = _current.set(deadline := Deadline.after(seconds))
    try:
        yield deadline
    finally:
        _current.reset(token)


def remaining() -> float:
    return math.inf if (deadline := _current.get()) is None else deadline.remaining


def check() -> None:
    if remaining() < 0:
        raise OutOfTime


def check_unhurried() -> None:
    """For work whose result is of no use unless it was done in full."""
    if (deadline := _current.get()) is not None and deadline.hurried:
        raise OutOfTime


def note_hurry() -> None:
    if (deadline := _current.get()) is not None:
        deadline.hurried = True
