"""Tables that come with an Arrow schema: Feather and JSON Lines, and what Parquet shares."""

import json
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_columns, check_memory, check_unpacking
from woodgrain._base.words import listed
from woodgrain.reading.arrays import Cells, as_cells, is_opaque, is_tag_list, is_text, tags_text
from woodgrain.reading.formats.base import BATCH_CELLS, Batch, Batches, RawTable, refusing_damage
from woodgrain.reading.formats.lines import Lines
from woodgrain.reading.numerals import decimal_mark

FEATHER_MAGIC = b"ARROW1\0\0"
NOT_JSON_LINES = "JSON, but not JSON Lines. Save it with one record on each line"
_TEXT = (pa.string(), pa.large_string(), pa.string_view())
_RECORD = re.compile(r'\s*\{\s*"[^"]*"\s*:.*\}[\s,]*')
_STRING_OR_NAN = re.compile(rb'("(?:[^"\\]++|\\.)*+")|NaN')
_FIRST_RECORDS = 200


def read_feather(file: IO[bytes]) -> RawTable:
    size = file.seek(0, 2)
    with refusing_damage("Feather"):
        table = pa.ipc.open_file(file).read_all()
        table.validate(full=True)
    check_unpacking(size, len(table) * table.num_columns, "cells")
    return in_memory(table)


def opens_with_json(lines: list[str]) -> bool:
    records = [bool(_RECORD.fullmatch(line)) for line in lines if line.strip()]
    return any(records[:1]) or 2 * sum(records) > len(records)


def read_json_lines(lines: Lines) -> RawTable:
    """JSON has no type for dates, and programs often quote its numbers, so its text is untyped."""
    import pyarrow.json

    first = lines.peek(_FIRST_RECORDS)
    text = b"".join(block.data for block in lines.blocks(1 << 22))
    if b"NaN" in text:  # as Python writes a missing number
        text = _STRING_OR_NAN.sub(lambda match: match[1] or b"null", text)
    options = pyarrow.json.ReadOptions(use_threads=False, block_size=min(len(text) + 1, 1 << 30))
    with refusing_damage("JSON Lines"):
        try:
            table = pyarrow.json.read_json(pa.BufferReader(text), options)
        except pa.ArrowInvalid:
            _name_the_fault(text)
            raise
        if all(map(is_opaque, table.schema.types)):
            raise InputError(f"This is {NOT_JSON_LINES}.")
        # Arrow orders the keys by their first use, so one odd record could change the last column.
        orders = Counter(tuple(json.loads(line)) for line in first if line.strip())
        [(usual, _)] = orders.most_common(1)
        others = [name for name in table.column_names if name not in usual]
        table = table.select([*others, *usual])
    untyped = [place for place, cells in enumerate(table.columns) if is_text(cells)]
    notes = [f"Only some records have {listed(others)}."] if others else []
    records = table.select(untyped).slice(0, _FIRST_RECORDS).to_pylist()
    decimal = decimal_mark(cell for record in records for cell in record.values() if cell)
    return replace(in_memory(table), untyped=untyped, notes=notes, decimal=decimal)


def _name_the_fault(text: bytes) -> None:
    kinds: dict[str, type] = {}
    for number, line in enumerate(text.split(b"\n"), 1):
        try:
            record = json.loads(line.strip() or b"{}", parse_int=float, parse_constant=int).items()
        except (ValueError, AttributeError):
            raise InputError(f"Line {number:,} is not one valid JSON record.") from None
        for key, value in record:
            if value is not None and kinds.setdefault(key, type(value)) is not type(value):
                raise InputError(
                    f"On line {number:,}, {key!r} has another type than above. Give it one type, "
                    "with null for a missing value."
                )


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
        elif is_opaque(field.type) and not is_tag_list(field.type):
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
    return pa.string() if kind in _TEXT or is_tag_list(kind) else kind


def conformed(cells: Cells, kind: Any) -> Cells:
    """The cells in one type for every batch of every file. Text may stay a dictionary."""
    kind = value_type(kind)
    if kind == pa.string() and pa.types.is_nested(cells.type):
        return as_cells([*map(tags_text, cells.to_pylist())])
    if kind != pa.string() or not pa.types.is_dictionary(cells.type):
        return cells.cast(kind)
    cells = cells.cast(pa.dictionary(pa.int32(), kind))
    lengths = pc.binary_length(cells.dictionary)
    if (pc.max(lengths).as_py() or 0) > 1000:
        size = pc.sum(lengths.take(cells.indices)).as_py() or 0
        check_memory(2 * size, "Its text", "Save it without its longest texts.")
    return cells
