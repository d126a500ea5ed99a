"""Show long work on standard error: progress bars, and a notice while the first run compiles."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event
from rich.progress import (
    BarColumn,
    Progress,
    TaskID,
    TaskProgressColumn,
    TextColumn,
    TimeElapsedColumn,
)

from woodgrain._base.progress import Advance, Listener, listening
from woodgrain._base.text import printable
from woodgrain.cli.interrupts import on_interrupt
from woodgrain.cli.output import print_notes, stderr


class _Bars(Listener):
    """A bar for each running task. They show only on a terminal, and leave nothing behind.

    They give no time left: steps differ too much in cost, and boosting stops early.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._bars = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TaskProgressColumn("{task.completed:,.0f}/{task.total:,.0f}"),
            TimeElapsedColumn(),
            console=stderr,
            transient=True,
            refresh_per_second=4,
            redirect_stdout=False,
        )

    @contextmanager
    def task(self, label: str, total: float | None) -> Iterator[Advance]:
        with self._lock:
            bar = self._bars.add_task(printable(label), total=total)
            if stderr.is_interactive:
                self._bars.start()
        try:
            yield lambda steps: self._advance(bar, steps)
        finally:
            with self._lock:
                self._bars.remove_task(bar)
                if not self._bars.tasks:
                    self.close()

    def say(self, message: str) -> None:
        print_notes([message])

    def close(self) -> None:
        self._bars.live.stop()

    def abandon(self) -> None:
        """Erase the bars, and draw no more, though the work may still be running."""
        self._bars.disable = True
        self.close()

    def _advance(self, bar: TaskID, steps: float) -> None:
        with self._lock:
            if bar in self._bars.task_ids:  # a thread may outlive the task that failed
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
    bars, notice = _Bars(), event.install_listener("numba:compile", _CompileNotice())
    try:
        with listening(bars), on_interrupt(bars.abandon), notice:
            yield
    finally:
        bars.close()
