"""The options that every format takes, and the raw table that it returns."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from woodgrain._base.arrays import Ints
from woodgrain._base.errors import InputError, check_choice, check_count
from woodgrain.reading.arrays import Cells

BATCH_CELLS = 500_000
FORMATS = ("csv", "arff", "libsvm", "parquet", "feather", "jsonl", "excel")
_FORMAT_ALIASES = {"tsv": "csv", "keel": "arff", "svmlight": "libsvm", "xlsx": "excel"}
_NAMED_MARKS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "point": "."}


@dataclass
class ReadOptions:
    """How to read a file. Whatever is None is worked out from its content."""

    format: str | None = None
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: bool | None = None
    skip_rows: int | None = None
    sheet: str | int | None = None
    missing: Any = ()  # one mark, or several
    day_first: bool | None = None
    expected: Collection[str] = ()  # names of columns that the caller is about to ask for

    def __post_init__(self) -> None:
        if self.format is not None:
            self.format = _FORMAT_ALIASES.get(self.format, self.format)
            check_choice("format", self.format, FORMATS)
        if self.separator is not None:
            self.separator = _NAMED_MARKS.get(self.separator, self.separator)
            if len(self.separator) != 1 or self.separator in "\"'\r\n\\":
                raise InputError(
                    f"--separator must be one character, tab or space, not {self.separator!r}."
                )
        if self.decimal is not None:
            self.decimal = _NAMED_MARKS.get(self.decimal, self.decimal)
            if self.decimal not in (".", ","):
                raise InputError(f"--decimal must be a point or a comma, not {self.decimal!r}.")
        if self.skip_rows is not None:
            check_count("--skip-rows", self.skip_rows, 0)
        marks = [self.missing] if isinstance(self.missing, str | int | float) else self.missing
        self.missing = frozenset(str(mark).strip() for mark in marks)


class Batch(NamedTuple):
    rows: Ints  # each row's number in the file
    columns: Sequence[Cells]  # by position
    ends: Ints | None = None  # each row's last line, if a cell may hold line breaks


# Reads the rows, once. It is told which columns are wanted, and of each whether its spelling
# matters. It may give None for the others.
Batches = Callable[[Mapping[int, bool]], Iterator[Batch]]


@dataclass
class RawTable:
    """A table as its format gives it. Columns are known by their position, counted from 0."""

    names: list[str]  # "" where the file gives none
    batches: Batches
    parts: Sequence[Batches] = ()  # the same rows in pieces that other processes can read, if any
    notes: list[str] = field(default_factory=list)  # reading the rows may add more
    unit: str = "row"  # what the number of a row counts
    headed: bool = True  # whether the names are the file's own
    laid_out: bool = False  # whether it is a sheet or delimited text, which may hold empty rows
    start: int | None = None  # from this number on, each that `batches` skips is an empty row
    no_data: set[int] = field(default_factory=set)  # but for these, such as a repeated header
    signed: Collection[int] = ()  # stored as plain numbers, but shown and given as "90%" or "$5"
    label: int | None = None  # the column that the file itself calls the label
    untyped: Collection[int] = ()  # text of no declared type
    categories: Collection[int] = ()  # declared to be categories
    unused: Mapping[int, str] = field(default_factory=dict)  # why the file rules a column out
    decimal: str | None = None  # the mark that its first rows show
    weights: dict[int, float] = field(default_factory=dict)  # by row number, unless 1; as read
    length: int = 0  # the fewest rows that there can well be


@contextmanager
def refusing_damage(format: str) -> Iterator[None]:
    """On a damaged file, Arrow and openpyxl raise whatever their parsers happen to."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"This is not a readable {format} file: {error}") from error


def placeholder(position: int) -> str:
    """The name of a column that has none, from its position counted from 1."""
    return f"x{position}"
