"""Read a labelled table from a file, and say what was assumed on the way."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from woodgrain._base import progress
from woodgrain._base.arrays import Bools, Ints
from woodgrain._base.errors import InputError, check_choice, check_number
from woodgrain._base.files import PathLike
from woodgrain._base.limits import check_memory, check_size
from woodgrain._base.seeds import generator
from woodgrain._base.words import counted, listed
from woodgrain.reading.arrays import Cells, is_text, to_text
from woodgrain.reading.column_types import ColumnTyper
from woodgrain.reading.formats.base import ReadOptions
from woodgrain.reading.formats.opening import naming, open_table
from woodgrain.reading.labels import TASKS
from woodgrain.reading.names import Column, find_column, find_columns
from woodgrain.reading.notation import FORMATS_KEY, Notation
from woodgrain.reading.reader import TableReader
from woodgrain.reading.target import checked_target, last_column, named_target, read_target
from woodgrain.reading.text import encoder_name

ColumnList = Column | Iterable[Column]

_ROLE_FLAGS = ("--target", "--group", "--time", "--weight", "--exposure")
_LESS_TEXT = "Leave out its columns of text (--drop), or read a part of it (--read-share)."


@dataclass(frozen=True, eq=False)
class Table:
    """A table that is ready to be analysed.

    The index is each row's position among the file's rows of data, counted from 0.
    """

    X: pd.DataFrame  # columns of floats, categories, text, dates and durations; NaN is missing
    y: pd.Series  # named after its column
    notes: tuple[str, ...]  # what was assumed or left out
    name: str  # of the file, without its folder
    groups: pd.Series | None = None
    time: pd.Series | None = None
    task: str | None = None  # as it was asked for
    weights: pd.Series | None = None  # of the rows, from a column or from an ARFF file
    exposure: pd.Series | None = None
    _notation: Notation = field(default_factory=Notation, repr=False)
    _target_guessed: bool = field(default=False, repr=False)  # it is merely the last column
    _places: tuple[str, Any] = field(default=("row", None), repr=False)  # see `PLACES_IN_FILE`

    @property
    def keywords(self) -> dict[str, Any]:
        """Its groups, time, weights, exposure and task, as `analyze` and `compare` take them."""
        rows = {"groups": self.groups, "time": self.time, "exposure": self.exposure}
        return rows | {"sample_weight": self.weights, "task": self.task}


def read_table(
    path: PathLike,
    target: Column | None = None,
    drop: ColumnList = (),
    *,
    categorical: ColumnList = (),
    text: ColumnList = (),
    text_encoder: PathLike | None = None,
    use: ColumnList = (),
    group: Column | None = None,
    time: Column | None = None,
    weight: Column | None = None,
    exposure: Column | None = None,
    task: str | None = None,
    read_share: float = 1.0,
    format: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: bool | None = None,
    skip_rows: int | None = None,
    sheet: str | int | None = None,
    missing: Iterable[str] = (),
    day_first: bool | None = None,
) -> Table:
    """Read CSV, ARFF, KEEL, LIBSVM, Parquet or Excel, compressed or not.

    Identifiers, addresses and rows with no label are left out, and `notes` says so. A
    column is given by its name, or by its position counted from 1.

    Parameters
    ----------
    path : a file, a folder of Parquet files, "-" for standard input, or such as "demo:iris".
    target : the class or number to predict. By default a column named like one, or else the last.
    drop : columns to leave out.
    categorical : columns whose numbers are codes. On the label, it keeps each spelling apart.
    text : columns whose words are to be learnt from, though they do not look like text.
    text_encoder : a pretrained encoder for the columns of text, as `as_text` takes it.
    use : columns to keep though they look like identifiers.
    group : the column that ties related rows together. It goes to `groups`, not to `X`.
    time : the column that orders the rows in time. It goes to `time`, and to `X` unless dropped.
    weight, exposure : columns of numbers that go to `weights` and `exposure`, not to `X`.
    task : "classification" or "regression". By default the target's values decide.
    read_share : the share of the rows to read, drawn at random, if all would not fit in memory.
    format, separator, decimal, encoding, header, skip_rows : each overrides a guess.
    sheet : a workbook's sheet, or a file in a zip.
    missing : further marks of a missing value, beside an empty cell and "?".
    day_first : how to read dates such as 01/02/2024, where their column does not settle it.
    """
    if not isinstance(path, str | os.PathLike):
        raise InputError(f"read_table takes the path of a file, not a {type(path).__name__}.")
    path = os.fspath(path)
    share = check_number("read_share (--read-share)", read_share, 1e-9, 1)
    if task is not None:
        check_choice("task", task, TASKS)
    expected = [target] if isinstance(target, str) else []
    reading = ReadOptions(
        format, separator, decimal, encoding, header, skip_rows, sheet, missing, day_first, expected
    )
    with naming(path), ExitStack() as cleanup:
        source = TableReader(open_table(path, reading, cleanup), reading)
        asked = _Selection.of(
            source, target, (group, time, weight, exposure), drop, categorical, text, use
        )
        task = task or ("regression" if exposure is not None else None)
        name = "standard input" if path == "-" else os.path.basename(path.rstrip(os.sep))
        return _table(source, asked, share, task, name, encoder_name(text_encoder))


@dataclass(frozen=True)
class _Selection:
    """The columns that the caller picked out, by their names in the table."""

    target: str | None
    group: str | None
    time: str | None
    weight: str | None
    exposure: str | None
    categorical: set[str]
    text: set[str]
    use: set[str]
    names: list[str]  # the target and the columns of X

    @classmethod
    def of(
        cls,
        source: TableReader,
        target: Column | None,
        roles: tuple[Column | None, ...],
        drop: ColumnList,
        categorical: ColumnList,
        text: ColumnList,
        use: ColumnList,
    ) -> "_Selection":
        names = source.names
        if len(names) < 2:
            raise InputError(
                f"Found only {counted(len(names), 'column')}, and a label and at least one more "
                "are needed. If there are more, name the --separator."
            )
        label, ties, order, weight, exposure = (
            None if column is None else find_column(column, names, flag)
            for column, flag in zip((target, *roles), _ROLE_FLAGS, strict=True)
        )
        dropped = find_columns(drop, names, "--drop")
        coded = set(find_columns(categorical, names, "--categorical"))
        used = set(find_columns(use, names, "--use"))
        worded = set(find_columns(text, names, "--text"))
        if both := sorted(worded & coded):
            raise InputError(f"Give {listed(both)} to either --text or --categorical, not to both.")
        if label is not None and label in (*dropped, *worded, ties, order, weight, exposure):
            raise InputError(f"Column {label!r} is the --target, so no other flag can name it.")
        if isinstance(target, str) and target == label and target.isdecimal():
            source.notes.append(f"--target {target} is the column of that name, not a position.")
        if dropped:
            source.notes.append(f"Left out {listed(dropped, 8)}, as asked.")
        out = {*dropped, ties, weight, exposure}
        wanted = {label or source.label, order, *coded, *worded, *used}
        for why in dict.fromkeys(source.unused.values()):
            ruled_out = [n for n, w in source.unused.items() if w == why and n not in wanted | out]
            if ruled_out:
                source.notes.append(f"Left out {listed(ruled_out, 8)}: {why}.")
                out.update(ruled_out)
        if len(names := [name for name in names if name not in out]) < 2:
            remedy = "Give fewer to --drop." if dropped else " ".join(source.notes)
            raise InputError(f"No column is left to learn from. {remedy}")
        return cls(label, ties, order, weight, exposure, coded, worded, used, names)


def _table(
    source: TableReader, asked: _Selection, share: float, task: str | None, name: str, encoder: str
) -> Table:
    notes, names = source.notes, list(asked.names)
    beside = [n for n in (asked.group, asked.time, asked.weight, asked.exposure) if n is not None]
    rows, places, cells = _all_rows(
        source,
        [*dict.fromkeys(names + beside)],
        {asked.group, *asked.categorical, *asked.text},
        share,
    )
    others = [column for column in names if column != asked.time]
    known = asked.target or named_target(source, others, cells)
    target = known or last_column(source, others, cells)
    names.remove(target)
    labels = read_target(source, target, cells.pop(target), rows, task, target in asked.categorical)
    if not (kept := _labelled_rows(source, target, ~pd.isna(labels), rows)).all():
        rows, places, labels = rows[kept], places[kept], labels[kept]
        for column in cells:
            cells[column] = cells[column].filter(kept)
    index = pd.RangeIndex(len(places)) if places[-1] == len(places) - 1 else pd.Index(places)
    y = checked_target(labels, target, task, notes, target in asked.use)

    typer = ColumnTyper(source, rows, asked.categorical, asked.use, asked.text)
    groups = time = None
    if asked.group is not None:
        groups = pd.Series(
            source.category(asked.group, cells[asked.group]), index, name=asked.group
        )
    if asked.time is not None:
        time = pd.Series(typer.read_order(asked.time, cells[asked.time]), index, name=asked.time)
    columns = {}
    for column in progress.tracked("Reading", names, len(names)):
        if time is not None and column == asked.time:
            columns[column] = time.array.copy()
        elif (values := typer.read(column, cells.pop(column))) is not None:
            columns[column] = values
    if not columns:
        raise InputError(" ".join(["No column is left to learn from.", *typer.notes()]))
    notes += typer.notes()
    worded = [name for name in columns if source.format(name).text]
    if encoder and not worded:
        raise InputError(
            "No column holds text for the --text-encoder to read. Name one with --text."
        )
    for column in worded:
        source.remember(column, encoder=encoder)
    X = pd.DataFrame(columns, index, copy=len(columns) > 100)  # pandas is slow with many blocks
    X.attrs["left_out"] = [n for n in names if n not in columns and n not in source.unnamed]
    if formats := {name: own._asdict() for name, own in source.formats.items() if name in columns}:
        X.attrs[FORMATS_KEY] = formats
    y.index = index
    weights, exposure = (
        None if n is None else pd.Series(source.amounts(n, cells[n], rows), index, name=n)
        for n in (asked.weight, asked.exposure)
    )
    if weights is None and source.raw.weights:
        given = pd.Series(source.raw.weights).reindex(rows, fill_value=1.0)
        weights = pd.Series(given.to_numpy(), index, name="weight")
    return Table(
        X,
        y,
        tuple(notes),
        name,
        groups,
        time,
        task,
        weights,
        exposure,
        source.notation,
        known is None,
        (source.unit, rows),
    )


def _all_rows(
    source: TableReader, names: list[str], spelled: set[str | None], share: float
) -> tuple[Ints, Ints, dict[str, Cells]]:
    """A random `share` of the rows: their numbers in the file, their positions, and the columns."""
    check_size(int(share * source.raw.length), len(names))
    random = generator(0, "read share")
    parts: dict[str, list[Cells]] = {name: [] for name in names}
    numbers, places = [], []
    seen = count = size = 0
    with progress.task("Reading"):
        for rows, columns in source.batches(names, spelled, empty_rows=False):
            chosen = np.arange(len(rows))
            if share < 1:
                chosen = chosen[random.random(len(rows)) < share]
            numbers.append(rows if share == 1 else rows[chosen])
            places.append(seen + chosen)
            for name, cells in columns.items():
                parts[name].append(cells if share == 1 else cells.take(chosen))
                size += 0 if pa.types.is_dictionary(cells.type) else parts[name][-1].nbytes
            seen, count = seen + len(rows), count + len(chosen)
            check_size(count, len(names))
            check_memory(size, "The text of the table", _LESS_TEXT)
    if not count:
        raise InputError("The table has no rows.")
    if share < 1:
        source.notes.append(f"Read a random {share * 100:g}% of the rows (--read-share).")
    for chunks in parts.values():
        if len({chunk.type for chunk in chunks}) > 1:  # some came as a dictionary, or as numbers
            text = any(map(is_text, chunks))
            chunks[:] = [to_text(c) if text else c.cast(pa.float64()) for c in chunks]
    joined = {name: pa.chunked_array(chunks) for name, chunks in parts.items()}
    return np.concatenate(numbers), np.concatenate(places), joined


def _labelled_rows(source: TableReader, target: str, kept: Bools, rows: Ints) -> Bools:
    if not kept.any():
        raise InputError(f"Column {target!r} holds no labels. Choose another with --target.")
    if len(unlabelled := rows[~kept]):
        source.notes.append(
            f"Left out {counted(len(unlabelled), 'row')} with no label (first at {source.unit} "
            f"{unlabelled[0]:,})."
        )
    return kept
