"""Read a file a chunk at a time, as the columns that a fitted model knows."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base import progress
from woodgrain._base.arrays import Bools, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike
from woodgrain._base.seeds import generator
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns
from woodgrain.data.matching import Matcher, UnreadableCellError, find_names
from woodgrain.data.schema import Schema
from woodgrain.reading.arrays import Cells, to_numpy, to_text
from woodgrain.reading.formats.base import RawTable, ReadOptions
from woodgrain.reading.formats.opening import naming, open_table
from woodgrain.reading.names import Column, find_columns
from woodgrain.reading.notation import is_printed_decimal
from woodgrain.reading.numerals import is_numeral, symbols
from woodgrain.reading.reader import TableReader

Say = Callable[[str, str], None]  # hears the kind of a note, and the note


class Chunk(NamedTuple):
    """Consecutive rows."""

    columns: Columns
    kept: pd.DataFrame  # the columns to pass through, as they are spelled in the file
    rows: Ints  # each row's number in the file
    is_data: Bools  # False for a row of units or totals, which only keeps its place
    unreadable: dict[str, Bools]  # the cells that were taken as missing, by their column's name
    unit: str  # what the number of a row counts

    @property
    def X(self) -> pd.DataFrame:
        return self.columns.to_frame()

    @property
    def data(self) -> "Chunk":
        """Without the rows that are no data."""
        if (which := self.is_data).all():
            return self
        unreadable = {name: failed[which] for name, failed in self.unreadable.items()}
        kept = self.kept[which].reset_index(drop=True)
        return Chunk(
            self.columns.take(which), kept, self.rows[which], which[which], unreadable, self.unit
        )


def chunks_for(
    model: Any,
    path: PathLike,
    keep: Iterable[Column] | Callable[[TableReader], list[str]] = (),
    *,
    strict: bool = True,
    remedy: str = "",
    part: RawTable | None = None,
    say: Say = lambda _kind, note: progress.say(note),
    **options: Any,
) -> Iterator[Chunk]:
    """Every row of a table, in order. The `options` are those of `read_table` for the format.

    If `strict`, a cell that cannot be read is refused, with any further `remedy` that the caller
    has. Given a `part` of the table, only that is read. Each kind of note is said once.
    """
    path, matcher = os.fspath(path), model._matcher
    schema, said = matcher.schema, set()

    def note(kind: str, what: str, rows: Ints | None = None) -> None:
        if kind not in said and (rows is None or len(rows)):
            said.add(kind)
            say(kind, what if rows is None else f"{what} ({source.unit} {rows[0]:,}).")

    with naming(path), ExitStack() as cleanup:
        reading = ReadOptions(**options, expected=schema.names)
        source = TableReader(part or open_table(path, reading, cleanup), reading, matcher.notation)
        kept = keep(source) if callable(keep) else find_columns(keep, source.names, "--keep")
        found, rows = _find(source, matcher, kept), None
        texts = {*kept, *(own for j, own in found.items() if schema.kinds[j].coded)}
        aliases = {schema.names[j]: own for j, own in found.items()}  # the matcher uses the first
        source.untyped = {*source.untyped, *(a for a in aliases if aliases[a] in source.untyped)}
        source.signed = {alias for alias in aliases if aliases[alias] in source.signed}
        known = {level for levels in schema.levels for level in levels or ()}
        wanted = [*found.values(), *kept]
        for rows, cells in source.batches(wanted, texts, empty_rows=True, known=known):
            is_data = ~np.isin(rows, [*source.no_data])
            given = ((j, _as_series(cells[own], own in texts, is_data)) for j, own in found.items())
            try:
                columns, unreadable = matcher.convert(given, rows, source, strict=strict)
            except UnreadableCellError as error:
                also = "If it means a missing value, give it to --missing."
                if is_numeral(error.text) and not symbols([error.text]):
                    also = "If its mark is in doubt, name the --decimal mark."
                raise InputError(f"{error} {also} {remedy}".rstrip()) from None
            for own in source.notes:  # reading the rows may add to them
                note(own, own)
            for name, failed in unreadable.items():
                what = f"In {name!r}, cells that cannot be read are taken as missing"
                note(f"cells of {name}", what, rows[failed])
            for name, value, unknown in _unknown_values(schema, columns):
                what = f"In {name!r}, the model has learnt nothing of values such as {value[:60]!r}"
                note(f"values of {name}", what, rows[unknown])
            empty = np.isnan(columns.values).all(axis=1) & is_data
            note("empty", "Rows with only missing values are answered too", rows[empty])
            spelled = {name: _as_spelled(cells[name], name in source.untyped) for name in kept}
            passed = pd.DataFrame(spelled, range(len(rows)), dtype=object)
            yield Chunk(columns, passed, rows, is_data, unreadable, source.unit)
        if rows is None:
            raise InputError("The table has no rows.")
        for own in source.notes:
            note(own, own)


def sample_of_file(
    model: Any, path: PathLike, size: int, keep: Any = (), **options: Any
) -> tuple[pd.DataFrame, pd.DataFrame, int]:
    """The `X` and `kept` of `size` random rows, indexed by their numbers, and the row count."""
    random, rows = generator(0, "sample of a file"), 0
    keys, frames = np.zeros(0), list[pd.DataFrame]()
    for chunk in (chunk.data for chunk in chunks_for(model, path, keep, **options)):
        own = [frame.set_axis(chunk.rows) for frame in (chunk.X, chunk.kept)]
        frames = [pd.concat(pair) for pair in zip(frames, own, strict=True)] if rows else own
        keys, rows = np.append(keys, random.random(len(chunk.rows))), rows + len(chunk.rows)
        least = np.sort(keys.argsort()[:size])
        keys, frames = keys[least], [frame.iloc[least] for frame in frames]
    return frames[0], frames[1], rows


def _as_series(cells: Cells, spelled: bool, is_data: Bools) -> pd.Series:
    """Where a type leaves a choice of spelling or of digits, it is made as for a training file."""
    if not is_data.all():
        cells = cells.take(pa.array(np.arange(len(cells)), mask=~is_data))
    if is_printed_decimal(cells):
        cells = to_text(cells) if spelled else to_text(cells).cast(pa.float64())
    elif spelled and pa.types.is_temporal(cells.type):
        cells = to_text(cells)
    return pd.Series(pd.arrays.ArrowExtensionArray(cells))


def _as_spelled(cells: Cells, untyped: bool) -> Any:
    texts = to_text(cells).fill_null("")
    return to_numpy(pc.utf8_ltrim(texts, " ") if untyped else texts)


def _unknown_values(schema: Schema, columns: Columns) -> Iterator[tuple[str, str, Bools]]:
    """For each category that has any: its name, the first such value, and their rows."""
    for j, codes in schema.codes(columns).items():
        values = columns.values[:, j]
        unknown = (codes == len(schema.positions[j])) & ~np.isnan(values)
        if unknown.any() and not schema.kinds[j].worded:
            yield schema.names[j], (columns.levels[j] or ())[int(values[unknown.argmax()])], unknown


def _find(source: TableReader, matcher: Matcher, kept: list[str]) -> dict[int, str]:
    """The table's name for each column that the model uses, by its position in the model."""
    own = matcher.schema.names
    if not (matcher.schema.named and source.raw.headed):
        usable = [name for name in source.names if name not in source.unused]
        for names in (usable, [name for name in usable if name not in kept]):
            if len(names) == len(own):
                if names != list(own):
                    source.notes.append("The columns are matched to the model's by position.")
                return {j: names[j] for j in matcher.used}
    places = find_names([own[j] for j in matcher.used], source.names, own)
    if absent := [own[j] for j in matcher.used if own[j] not in places]:
        remedy = "" if source.raw.headed else f" With no header it needs {len(own):,} columns."
        raise InputError(f"The table lacks {listed(absent)}, which the model learnt from.{remedy}")
    return {j: source.names[places[own[j]]] for j in matcher.used}
