"""Where a command's words go: results to standard output or a file, the rest to standard error."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from rich.console import Console, RenderableType
from rich.text import Text

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike, replacing
from woodgrain._base.text import printable, printable_lines

if TYPE_CHECKING:
    from woodgrain._base.results import Result


class _Console(Console):
    def on_broken_pipe(self) -> None:
        raise BrokenPipeError  # so that it ends the command as it does after `print`


# With markup off, a column named "[red]" or ":smile:" is shown as it is. Style with `Text`.
stdout = _Console(markup=False, emoji=False, highlight=False)
stderr = _Console(markup=False, emoji=False, highlight=False, stderr=True)


def show(*parts: RenderableType) -> None:
    """Print a result for people. Users' text inside it must have passed through `printable`."""
    for part in parts:
        stdout.print(part)


def print_json(result: "Result") -> None:
    print(result.to_json())


def print_notes(notes: Iterable[str]) -> None:
    for note in notes:
        stderr.print(Text.assemble(("note: ", "cyan"), printable(note)), soft_wrap=True)


def print_error(message: object) -> None:
    text = Text.assemble(("error: ", "bold red"), printable_lines(str(message)))
    stderr.print(text, soft_wrap=True)


def print_status(message: str) -> None:
    """A line such as "Wrote report.html", on standard error."""
    stderr.print(Text(printable(message)), soft_wrap=True)


def check_output(path: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse, before any work, an output that cannot be written or that is one of the inputs."""
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    if target.is_file() and any(_is_same(target, source) for source in inputs if source):
        raise InputError(f"Cannot write {path}: it is this command's input. Choose another name.")
    # A file is replaced by a draft beside it, so its folder must be writable too.
    needed = [target] if target.exists() else []
    if target.is_file() or not target.exists():
        needed.append(target.resolve().parent)
    if not all(os.access(place, os.W_OK) for place in needed):
        raise InputError(f"Cannot write {path}: permission denied.")


def output_file(out: Path | None) -> Path | None:
    """The file that --out names. "-" names none, but standard output."""
    return None if str(out) == "-" else out


@contextmanager
def destination(path: PathLike | None) -> Iterator[BinaryIO]:
    """The file `path`, written whole or not at all; or standard output, for None."""
    if path is None:
        yield sys.stdout.buffer
    else:
        with replacing(path) as stream:
            yield stream
        if Path(path).suffix.lower() in (".xlsx", ".xls", ".parquet", ".json", ".gz", ".zip"):
            print_notes([f"{path} holds plain CSV, despite its name. Rename it to end in .csv."])


def _is_same(target: Path, source: PathLike) -> bool:
    try:
        found = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(expanduser(source))
    except OSError:
        return False
    return os.path.samestat(target.stat(), found)
