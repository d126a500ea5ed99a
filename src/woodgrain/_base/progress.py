"""How long work reports on itself. The library is silent until a listener is installed."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeVar

T = TypeVar("T")
Advance = Callable[[float], None]


class Listener:
    """Receives progress, from any thread. This one ignores it."""

    def task(self, label: str, total: float | None) -> AbstractContextManager[Advance]:
        return nullcontext(lambda _steps: None)

    def say(self, message: str) -> None:
        """Something the user should know before the result arrives."""


_SILENT = Listener()
_listener: ContextVar[Listener] = ContextVar("listener", default=_SILENT)


@contextmanager
def listening(listener: Listener = _SILENT) -> Iterator[None]:
    """Send progress to `listener`. With no argument, mute the work inside."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def task(label: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """A piece of long work: ``with task("Measuring", 10) as advance: advance(1)``."""
    return _listener.get().task(label, total)


def tracked(label: str, items: Iterable[T], total: int) -> Iterator[T]:
    """Yield `items`, counting each as a step of one task."""
    with task(label, total) as advance:
        for item in items:
            yield item
            advance(1)


def say(message: str) -> None:
    _listener.get().say(message)
