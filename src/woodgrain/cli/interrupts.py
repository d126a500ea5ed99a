"""End at once on Ctrl-C, wherever the work has got to.

Python runs a signal's handler only when the main thread is back in Python code, which inside a
kernel or the linear-program solver may be minutes later. It does write the signal's number to a
socket at once, so a thread that waits on that socket can tidy up and end the process.
"""

import os
import signal
import socket
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from woodgrain._base.files import abandon_drafts

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if name in dir(signal)
]
_CLEAR_LINE_AND_SHOW_CURSOR = b"\r\x1b[2K\x1b[?25h"
_tidying: list[Callable[[], None]] = []
_stopping = threading.RLock()  # a second Ctrl-C may land inside the first


def end_on_interrupt() -> None:
    """Call once, from the main thread."""
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)
    # A signal that is ignored, as under nohup, stays so.
    numbers = [number for number in _SIGNALS if signal.getsignal(number) != signal.SIG_IGN]
    for number in numbers:
        signal.signal(number, lambda number, _frame: _stop(number))
    threading.Thread(target=_wait, args=[reader], daemon=True).start()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=lambda: _forget(numbers))


@contextmanager
def on_interrupt(tidy: Callable[[], None]) -> Iterator[None]:
    """Call `tidy`, from another thread, if a signal ends the process inside this block."""
    _tidying.append(tidy)
    try:
        yield
    finally:
        _tidying.remove(tidy)


def _wait(reader: socket.socket) -> None:
    while (number := reader.recv(1)[0]) not in _SIGNALS:
        pass
    _stop(number)


def _stop(number: int) -> NoReturn:
    with _stopping:
        abandon_drafts()
        for tidy in _tidying:
            # It may need a lock that the interrupted code holds, so it is given up in time.
            (thread := threading.Thread(target=tidy, daemon=True)).start()
            thread.join(0.5)
        with suppress(OSError):
            os.write(2, _CLEAR_LINE_AND_SHOW_CURSOR * os.isatty(2) + b"Stopped.\n")
        os._exit(128 + number)


def _forget(numbers: list[signal.Signals]) -> None:
    """A forked child shares the socket, so a signal meant for it would end its parent."""
    signal.set_wakeup_fd(-1)
    for number in numbers:
        signal.signal(number, signal.SIG_DFL)
