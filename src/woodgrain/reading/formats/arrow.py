"""Tables that come with an Arrow schema: Feather and JSON Lines, and what Parquet shares."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_columns, check_memory, check_unpacking
from woodgrain.reading.arrays import Cells, is_opaque, is_text
from woodgrain.reading.formats.base import BATCH_CELLS, Batch, Batches, RawTable, refusing_damage
from woodgrain.reading.formats.lines import Lines

FEATHER_MAGIC = b"ARROW1\0\0"
_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}\s*')
_MIXED_TYPES = re.compile(r"Column\(/(.*)\) changed from (\w+) to (\w+) in row (\d+)")


def read_feather(file: IO[bytes]) -> RawTable:
    size = file.seek(0, 2)
    with refusing_damage("Feather"):
        table = pa.ipc.open_file(file).read_all()
        table.validate(full=True)
    check_unpacking(size, len(table) * table.num_columns, "cells")
    return in_memory(table)


def opens_with_json(lines: list[str]) -> bool:
    return bool(_RECORD.fullmatch(next(filter(str.strip, lines), "")))


def read_json_lines(lines: Lines) -> RawTable:
    """JSON has no type for dates, and programs often quote its numbers, so its text is untyped."""
    from pyarrow import json

    text = b"".join(block.data for block in lines.blocks(1 << 22))
    options = json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, 1 << 30))
    with refusing_damage("JSON Lines"):
        try:
            table = json.read_json(pa.BufferReader(text), options)
        except pa.ArrowInvalid as error:
            if not (mixed := _MIXED_TYPES.search(str(error))):
                raise
            raise InputError(
                f"Column {mixed[1]!r} changes from {mixed[2]} to {mixed[3]} in row "
                f"{int(mixed[4]) + 1:,}. Give it one type, with null for a missing value."
            ) from error
    if all(map(is_opaque, table.schema.types)):
        raise InputError("This is JSON, but not JSON Lines. Save it with one record on each line.")
    # Keys come in the order of their first use. A rare one must not end last, as the target.
    late = (name for name in table.column_names if not table[name][0].is_valid)
    rare, notes = {name for name in late if 2 * table[name].null_count > len(table)}, []
    if (last := table.column_names[-1]) in rare:
        table = table.select(sorted(table.column_names, key=lambda name: name not in rare))
        notes.append(f"Few records have {last!r}, so it does not count as the last column.")
    untyped = [place for place, cells in enumerate(table.columns) if is_text(cells)]
    return replace(in_memory(table), untyped=untyped, notes=notes)


def in_memory(table: pa.Table) -> RawTable:
    def batches(wanted: Collection[int]) -> Iterator[Batch]:
        size = max(100, BATCH_CELLS // max(1, len(wanted)))
        for start in range(0, len(table), size):
            part = table.slice(start, size)
            columns = [
                conformed(cells.combine_chunks(), cells.type) if place in wanted else None
                for place, cells in enumerate(part.columns)
            ]
            yield Batch(start + 1 + np.arange(len(part)), columns)

    return described(table.schema, batches, len(table))


def described(schema: pa.Schema, batches: Batches, rows: int, keys: Sequence[str] = ()) -> RawTable:
    """The table of this schema. Its first columns are the `keys`, which are untyped text."""
    check_columns(len(schema))
    pandas = schema.pandas_metadata or {}
    stored = pandas.get("columns", ())
    coded = {c.get("field_name") for c in stored if c.get("pandas_type") == "categorical"}
    unused, categories = {}, set()
    for place, field in enumerate(schema, len(keys)):
        if field.name in pandas.get("index_columns", ()):
            unused[place] = "the index that pandas stored"
        elif is_opaque(field.type):
            unused[place] = "nested or binary data"
        if pa.types.is_dictionary(field.type) or field.name in coded:
            categories.add(place)
    return RawTable(
        [*keys, *schema.names],
        batches,
        untyped=range(len(keys)),
        categories=categories,
        unused=unused,
        length=rows,
    )


def value_type(kind: Any) -> Any:
    """The type without its dictionary, and one type for every layout of text."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.string() if kind in _TEXT else kind


def conformed(cells: Cells, kind: Any) -> Cells:
    """The cells in one type for every batch of every file. Text may stay a dictionary."""
    kind = value_type(kind)
    if kind != pa.string() or not pa.types.is_dictionary(cells.type):
        return cells.cast(kind)
    cells = cells.cast(pa.dictionary(pa.int32(), kind))
    lengths = pc.binary_length(cells.dictionary)
    if (pc.max(lengths).as_py() or 0) > 1000:
        size = pc.sum(lengths.take(cells.indices)).as_py() or 0
        check_memory(2 * size, "Its text", "Save it without its longest texts.")
    return cells
