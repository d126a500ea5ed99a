"""Show long work on standard error: progress bars, and a notice while the first run compiles."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import pairwise
from time import monotonic
from typing import Any

from numba.core import event
from rich.console import RenderableType
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn
from rich.table import Column

from woodgrain._base.progress import Advance, Listener, Steps, listening
from woodgrain._base.text import printable
from woodgrain._base.time_left import Timer
from woodgrain.cli.output import print_notes, stderr


class _TimedProgress(Progress):
    """Asks each task's timer as it draws, since the time left changes between steps too."""

    def get_renderables(self) -> Iterable[RenderableType]:
        for task in self.tasks:
            if timer := task.fields["timer"]:
                task.completed = max(task.completed, timer.share())
                task.fields["left"] = str(timer.left() or "")
        return super().get_renderables()


class _Bars(Listener):
    """A bar for each running task. They show only on a terminal, and leave nothing behind."""

    def __init__(self, clock: Callable[[], float] = monotonic) -> None:
        self._lock, self._clock = threading.Lock(), clock
        self._bars = _TimedProgress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn(),
            TimeElapsedColumn(table_column=Column(no_wrap=True)),
            TextColumn("{task.fields[left]}"),
            console=stderr,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )

    @contextmanager
    def task(self, label: str, total: Steps | float | None) -> Iterator[Advance]:
        timer = None
        if isinstance(total, Steps):
            timer, total = Timer(total, self._clock), 1
        with self._lock:
            bar = self._bars.add_task(printable(label), total=total, timer=timer, left="")
            self._nest()
            if stderr.is_interactive:
                self._bars.start()
        try:
            yield lambda steps: self._advance(bar, timer, steps)
        finally:
            with self._lock:
                self._bars.remove_task(bar)
                self._nest()
                if not self._bars.tasks:
                    self.close()

    def say(self, message: str) -> None:
        print_notes([message])

    def close(self) -> None:
        self._bars.live.stop()

    def _nest(self) -> None:
        """Each task runs inside the one that began before it."""
        for outer, inner in pairwise([*(task.fields["timer"] for task in self._bars.tasks), None]):
            if outer:
                outer.inner = inner

    def _advance(self, bar: Any, timer: Timer | None, steps: float) -> None:
        with self._lock:
            if timer:
                timer.advance(steps)
            elif bar in self._bars.task_ids:  # a thread may outlive the task that failed
                self._bars.advance(bar, steps)


class _CompileNotice(event.Listener):
    """Numba sends its compile event only for a kernel that its cache lacks."""

    said = False

    def on_start(self, event: Any) -> None:
        if not self.said:
            self.said = True
            print_notes(["Compiling for this machine. Each part is compiled once, and then kept."])

    def on_end(self, event: Any) -> None:
        pass


@contextmanager
def showing_progress() -> Iterator[None]:
    bars = _Bars()
    try:
        with listening(bars), event.install_listener("numba:compile", _CompileNotice()):
            yield
    finally:
        bars.close()
