"""Where a command's words go: results to standard output or a file, the rest to standard error."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from os.path import expanduser
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from rich.console import Console, RenderableType
from rich.text import Text

from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike, replacing
from woodgrain._base.table_writers import (
    Frames,
    Writer,
    import_openpyxl,
    write_csv,
    write_excel,
    write_gzipped_csv,
    write_parquet,
    writer_for,
)
from woodgrain._base.text import printable, printable_lines

if TYPE_CHECKING:
    import pandas as pd

    from woodgrain._base.results import Result

Kind = Literal["table", "model", "page", "picture", "graph"]

_TABLE_FORMATS: dict[Writer, str] = {
    write_parquet: "Parquet file",
    write_excel: "Excel workbook",
    write_gzipped_csv: "gzip file",
}
_FIRST_BYTES = {
    # CSV has no signature. Under another suffix, it is known by the columns that commands write.
    "CSV file": rb"([^\n]*,)?(prediction|row)[,\r\n]",
    "Parquet file": rb"PAR1",
    "Excel workbook": rb"(?s)PK\x03\x04.{26}(\[Content_Types\]|_rels/|docProps/|xl/)",
    "gzip file": rb"\x1f\x8b",
    "woodgrain model": rb"(?s)PK\x03\x04.{26}model\.json",
    "web page": rb"(?i)\s*<(!doctype html|html)",
    "SVG picture": rb"(?s)\s*<(\?xml.{0,500}<)?svg",
    "PDF picture": rb"%PDF-",
    "PNG picture": rb"\x89PNG",
    "ONNX graph": rb"(?s)\x08.[\x12\x1a\x22\x28\x32\x3a]",
}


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


def check_output(path: PathLike | None, *inputs: PathLike | None, kind: Kind) -> None:
    """Refuse, before any work, an output that cannot be written or that would destroy a file.

    It may replace an earlier file of its own `kind`, but never one of the `inputs`.
    """
    if path is None:
        return
    target = Path(path)
    if target.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}.")
    format = _format_of(target, kind)
    for source in filter(None, inputs):
        if _is_same(target, source):
            raise InputError(
                f"Cannot write {path}: it is this command's input. Choose another name."
            )
        if format == "Parquet file" and _is_within(target, Path(source).expanduser()):
            raise InputError(
                f"Cannot write {path}: it would be a part of the input folder {source}. Choose a "
                "name outside it."
            )
    # A file is replaced by a draft beside it, so its folder must be writable too.
    needed = [target] if target.exists() else []
    if target.is_file() or not target.exists():
        needed.append(target.resolve().parent)
    if not all(os.access(place, os.W_OK) for place in needed):
        raise InputError(f"Cannot write {path}: permission denied.")
    if target.is_file() and not _may_replace(target, format):
        raise InputError(
            f"Cannot write {path}: a file of that name exists, and it is no {format}. Choose "
            "another name, or remove it first."
        )


def output_file(out: Path | None) -> Path | None:
    """The file that --out names. "-" names none, but standard output."""
    return None if str(out) == "-" else out


def write_table(frames: Frames, path: PathLike | None) -> int:
    """Write the frames as one table, and return its number of rows.

    A file is written whole or not at all, in the format of its suffix. None is standard output.
    """
    rows = 0

    def counted() -> Iterator["pd.DataFrame"]:
        nonlocal rows
        for frame in frames:
            rows += len(frame)
            yield frame

    if path is None:
        write_csv(counted(), sys.stdout.buffer)
    else:
        with replacing(path) as stream:
            writer_for(path)(counted(), stream)
    return rows


def _format_of(target: Path, kind: Kind) -> str:
    if kind == "picture":
        from woodgrain.report.tree_plot import picture_format

        return f"{picture_format(target).upper()} picture"
    if kind == "table":
        if (writer := writer_for(target)) is write_excel:
            import_openpyxl()
        return _TABLE_FORMATS.get(writer, "CSV file")
    return {"model": "woodgrain model", "page": "web page", "graph": "ONNX graph"}[kind]


def _may_replace(target: Path, format: str) -> bool:
    with target.open("rb") as file:
        head = file.read(1 << 16)
    if format == "CSV file" and target.suffix.lower() in (".csv", ".tsv"):
        others = (mark for other, mark in _FIRST_BYTES.items() if other != format)
        return not any(re.match(mark, head) for mark in others)
    return not head or bool(re.match(_FIRST_BYTES[format], head))


def _is_same(target: Path, source: PathLike) -> bool:
    try:
        found = os.fstat(sys.stdin.fileno()) if source == "-" else os.stat(expanduser(source))
        return target.is_file() and os.path.samestat(target.stat(), found)
    except OSError:
        return False


def _is_within(target: Path, folder: Path) -> bool:
    """Whether `target` is in the folder, or is what a link in the folder leads to."""
    if not folder.is_dir():
        return False
    if target.parent.resolve().is_relative_to(folder.resolve()):
        return True
    return target.exists() and any(_is_same(target, part) for part in folder.rglob("*"))
