"""Open any table as a `RawTable`. Its content tells its format, never its extension."""

import os
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

import pyarrow as pa

from woodgrain._base.errors import InputError
from woodgrain.reading import examples
from woodgrain.reading.formats import arff, arrow, delimited, excel, libsvm, parquet
from woodgrain.reading.formats.base import RawTable, ReadOptions
from woodgrain.reading.formats.lines import Lines, detect_encoding
from woodgrain.reading.formats.streams import Bytes, open_bytes

_OPENING_LINES = 20
_MOST_REMARKS = 50_000
# What is often taken for a table, by its first bytes. As CSV, each gives a puzzling error.
_NO_TABLES = {
    rb"(?i)\s*<(!doctype html|html[\s>])": "a web page. Download the raw file that it shows",
    rb'\s*(\[\s*\{|\{[ \r]*\n)\s*"[^"]*"\s*:': arrow.NOT_JSON_LINES,
    rb"FEA1|\xff{4}..\0\0": "an Arrow stream, or Feather of version 1. Save it as today's Feather",
    rb"(?s).{257}ustar(\0|  \0)": "a tar archive. Unpack it first",
    rb"version https://git-lfs": "a Git LFS pointer. Fetch the file with git lfs pull",
}


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the file's name on each fault found in it, and make one of each failure to read it."""
    name = "standard input" if path == "-" else path
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error}") from error.__cause__
    except MemoryError:
        raise InputError(
            f"{name} does not fit in memory. Read a part of it with --read-share, or leave out "
            "columns with --drop."
        ) from None
    except FileNotFoundError as error:
        hint = f" Did you mean {examples.PREFIX}{path}?" if path in examples.EXAMPLES else ""
        raise InputError(f"Cannot read {name}: there is no such file.{hint}") from error
    except Exception as error:
        if not _is_a_failure_to_read(error):
            raise
        cause = getattr(error, "strerror", None) or f"it is damaged or locked ({error})"
        raise InputError(f"Cannot read {name}: {cause}.") from error


def _is_a_failure_to_read(error: Exception) -> bool:
    # zipfile raises RuntimeError for a password or an unknown method; lzma is an optional module.
    kinds = OSError | EOFError | RuntimeError | UnicodeError | zipfile.BadZipFile | zlib.error
    return isinstance(error, kinds) or type(error).__name__ == "LZMAError"


def open_table(path: str, reading: ReadOptions, cleanup: ExitStack) -> RawTable:
    """The table at `path`. Its rows can be read for as long as `cleanup` lasts."""
    if path.startswith(examples.PREFIX):
        table = arrow.in_memory(pa.Table.from_pandas(examples.example(path)))
        return replace(table, label=len(table.names) - 1)
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        return parquet.read(parquet.files_in(Path(path)))
    source, notes = open_bytes(path, reading.sheet, cleanup)
    table = _read(source, reading, notes)
    table.notes[:0] = notes
    return table


def parquet_parts(path: str) -> list[RawTable]:
    """A Parquet file or folder in consecutive parts, each of which can be sent to a worker."""
    whole = Path(path).expanduser().absolute()
    with naming(path):
        if not (whole.is_dir() or parquet.is_parquet(whole)):
            raise InputError("--scheduler needs a Parquet file, or a folder of them.")
        table = parquet.read(parquet.files_in(whole) if whole.is_dir() else [parquet.File(whole)])
        if not table.parts:
            raise InputError("The table has no rows.")
    return [replace(table, batches=part, parts=(), notes=[], no_data=set()) for part in table.parts]


def _read(source: Bytes, reading: ReadOptions, notes: list[str]) -> RawTable:
    if not source.head:
        raise InputError("There is no table here: it is empty.")
    for mark, what in _NO_TABLES.items():
        if reading.format is None and re.match(mark, source.head):
            raise InputError(f"This is {what}.")
    format = reading.format or _binary_format(source)
    if format == "parquet":
        return parquet.read([parquet.File(source.as_file())])
    if format == "feather":
        return arrow.read_feather(source.as_file())
    if format == "excel":
        return excel.read(source.as_file(), reading)
    encoding = reading.encoding or detect_encoding(source.head)
    if reading.encoding is None and not encoding.startswith("utf"):
        notes.append(f"Read the text as {encoding}. If its letters look wrong, give --encoding.")
    lines = Lines(source, encoding)
    opening = lines.peek(_OPENING_LINES)
    if all(line.strip()[:1] in ("", "%") for line in opening):
        opening = lines.peek(_MOST_REMARKS)  # an ARFF file may open with pages of them
    if format == "arff" or (format is None and arff.opens_with(opening)):
        return arff.read(lines)
    if format == "jsonl" or (format is None and arrow.opens_with_json(opening)):
        return arrow.read_json_lines(lines)
    if format == "libsvm" or (format is None and libsvm.opens_with(opening)):
        return libsvm.read(lines, reading)
    return delimited.read(lines, reading)


def _binary_format(source: Bytes) -> str | None:
    if source.head.startswith(parquet.MAGIC):
        return "parquet"
    if source.head.startswith(arrow.FEATHER_MAGIC):
        return "feather"
    return "excel" if source.head.startswith(excel.OLD_MAGIC) or source.is_workbook() else None
