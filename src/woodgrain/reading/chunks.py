"""Read a table a chunk at a time, as the columns that a fitted model knows. Nothing is guessed."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from woodgrain._base import progress
from woodgrain._base.arrays import Ints
from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike
from woodgrain._base.words import listed
from woodgrain.reading import dates
from woodgrain.reading.arrays import Cells, is_text, sample, to_numpy, to_text
from woodgrain.reading.formats.base import RawTable, ReadOptions
from woodgrain.reading.formats.opening import naming, open_table
from woodgrain.reading.names import Column, find_column, find_columns, tidy
from woodgrain.reading.notation import Notation
from woodgrain.reading.numerals import is_numeral
from woodgrain.reading.reader import TableReader, as_times, text_at

Say = Callable[[str, str], None]  # hears the kind of a note, and the note


class Chunk(NamedTuple):
    """Consecutive rows. Both frames are indexed from 0."""

    X: pd.DataFrame  # the model's columns, in its order and of its types
    kept: pd.DataFrame  # the columns to pass through, as they are spelled in the file
    rows: Ints  # each row's number in the file


def read_chunks(
    path: PathLike,
    columns: Mapping[str, str],
    keep: Iterable[Column] | Callable[[TableReader], list[str]] = (),
    *,
    named: bool = True,
    learnt: Sequence[Sequence[str] | None] = (),
    notation: Notation | None = None,
    part: RawTable | None = None,
    say: Say = lambda _kind, note: progress.say(note),
    **options: Any,
) -> Iterator[Chunk]:
    """Every row of a table, in order.

    Each of the `columns` is a "number", "category", "date" or "duration", or it is "unused" and
    need not be there. Unless they are `named`, they are matched by position. `learnt` has each
    one's known values, if any, and `notation` is that of the file that was learnt from. The
    `options` are those of `read_table` for the format. Given a `part` of the table, only that is
    read. Each kind of note is said once.
    """
    path = os.fspath(path)
    with naming(path), ExitStack() as cleanup:
        reading = ReadOptions(**options, expected=columns)
        source = TableReader(part or open_table(path, reading, cleanup), reading, notation)
        kept = keep(source) if callable(keep) else find_columns(keep, source.names, "--keep")
        found = _match(source, columns, kept, named)
        converter, rows = _Converter(source, dict(zip(columns, learnt, strict=False)), say), None
        converter.relay()
        texts = {*kept, *(own for name, own in found.items() if columns[name] == "category")}
        for rows, cells in source.batches(
            [*found.values(), *kept],
            texts,
            empty_rows=True,
            known={v for levels in learnt for v in levels or ()},
        ):
            X = pd.DataFrame(
                {
                    name: converter.convert(name, kind, found[name], cells[found[name]], rows)
                    if name in found
                    else np.full(len(rows), np.nan)
                    for name, kind in columns.items()
                }
            )
            converter.note(
                "gaps", "Rows with only missing values are answered too", rows[X.isna().all(axis=1)]
            )
            spelled = {name: _as_spelled(cells[name], name in source.untyped) for name in kept}
            converter.relay()
            yield Chunk(X, pd.DataFrame(spelled, range(len(rows)), dtype=object), rows)
        if rows is None:
            raise InputError("The table has no rows.")
        converter.relay()


class _Converter:
    """Gives each column the model's type, with one note for each kind of doubtful cell.

    Leaving out the rows of such cells would put the answers out of step with the file.
    """

    def __init__(
        self, source: TableReader, learnt: Mapping[str, Sequence[str] | None], say: Say
    ) -> None:
        self._source, self._say = source, say
        self._learnt = {name: set(levels) for name, levels in learnt.items() if levels}
        self._noted: set[str] = set()

    def convert(self, name: str, kind: str, own: str, cells: Cells, rows: Ints) -> Any:
        """The model's column `name`, from the cells of the file's column `own`."""
        if kind == "category":
            return self._category(name, own, cells, rows)
        try:
            times = self._numbers(own, kind, cells, rows)
        except dates.AmbiguousDatesError as doubt:
            raise InputError(f"In column {own!r}, {doubt}") from None
        if (faults := times.unreadable | np.isinf(times.seconds)).any():
            text = text_at(cells, place := int(faults.argmax()))
            if times.unreadable[place] and is_numeral(text) and kind == "number":
                raise InputError(
                    f"Column {own!r} holds numbers, but {self._source.at(rows, cells, place)}. "
                    "Correct that cell, or name the --decimal mark."
                )
            what = f"In {own!r}, cells such as {text[:60]!r} are no {kind}, and are read as missing"
            self.note(f"cells of {name}", what, rows[faults])
            times.seconds[faults] = np.nan
        if kind == "number":
            return times.seconds
        return as_times(times.seconds, cells, kind == "date", times.zoned)

    def note(self, kind: str, what: str, rows: Ints) -> None:
        if len(rows) and kind not in self._noted:
            self._noted.add(kind)
            self._say(kind, f"{what} ({self._source.unit} {rows[0]:,}).")

    def relay(self) -> None:
        """Say the file's own notes, which reading its rows may add to."""
        for note in self._source.notes:
            if note not in self._noted:
                self._noted.add(note)
                self._say(note, note)

    def _numbers(self, own: str, kind: str, cells: Cells, rows: Ints) -> dates.Times:
        source = self._source
        some = sample(cells, 100)
        values, words, _ = source.numbers(own, some)
        if words.any() and is_text(cells):
            # A model may know a date only as a number of seconds, as those of format 1 do.
            only_words = kind == "number" and np.isnan(values).all()
            if kind == "date" or (only_words and dates.look_like_dates(some)):
                return source.dates(own, cells)
            if kind == "duration" or (only_words and dates.look_like_durations(some, True)):
                return source.durations(own, cells)
        if kind == "date" and dates.holds_dates(cells):
            return source.dates(own, cells)
        values, words, _ = source.numbers(own, cells)
        if kind == "date" and (seconds := dates.numbers_as_dates(values)) is not None:
            values = seconds
        if (place := source.unclear_decimal(cells)) is not None:
            what = f"In {own!r}, {text_at(cells, place)!r} is read as a decimal; see --decimal"
            self.note("decimal", what, rows[place:])
        return dates.Times(values, words)

    def _category(self, name: str, own: str, cells: Cells, rows: Ints) -> pd.Categorical:
        known = self._learnt.get(name, set())
        column = self._source.category(own, cells, known)
        is_strange = [bool(known) and value not in known for value in column.categories.tolist()]
        if (strange := np.array([*is_strange, False])[column.codes]).any():
            value = column[int(strange.argmax())]
            what = f"In {name!r}, the model has learnt nothing of values such as {value[:60]!r}"
            self.note(f"values of {name}", what, rows[strange])
        return column


def _as_spelled(cells: Cells, untyped: bool) -> Any:
    texts = to_text(cells).fill_null("")
    return to_numpy(pc.utf8_ltrim(texts, " ") if untyped else texts)


def _match(
    source: TableReader, columns: Mapping[str, str], kept: list[str], named: bool
) -> dict[str, str]:
    """The table's name for each column that the model uses."""
    wanted = [name for name, kind in columns.items() if kind != "unused"]
    if not (named and source.raw.headed):
        usable = [name for name in source.names if name not in source.unused]
        for names in (usable, [name for name in usable if name not in kept]):
            if len(names) == len(columns):
                if names != list(columns):
                    source.notes.append("The columns are matched to the model's by position.")
                pairs = dict(zip(columns, names, strict=True))
                return {name: pairs[name] for name in wanted}
    present = set(source.names)
    folded = {name.casefold() for name in source.names}
    if absent := [name for name in wanted if tidy(name).casefold() not in folded]:
        remedy = "" if source.raw.headed else f" With no header it needs {len(columns):,} columns."
        raise InputError(f"The table lacks {listed(absent)}, which the model learnt from.{remedy}")
    return {n: n if n in present else find_column(n, source.names, "in the model") for n in wanted}
