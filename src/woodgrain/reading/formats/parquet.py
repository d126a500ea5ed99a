"""Parquet: one file, or a folder of them such as Spark, Hive and Dask write."""

import re
from collections.abc import Collection, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any, NamedTuple
from urllib.parse import unquote

import numpy as np
import pyarrow as pa

from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_unpacking
from woodgrain.reading.arrays import Cells
from woodgrain.reading.formats.arrow import conformed, described, value_type
from woodgrain.reading.formats.base import BATCH_CELLS, Batch, RawTable, refusing_damage

MAGIC = b"PAR1\x15"
_PART_ROWS = 250_000
_NO_KEY = "__HIVE_DEFAULT_PARTITION__"
# Such a table keeps the files of its earlier versions, and only its log says which rows are live.
_LOGS = {"_delta_log": "a Delta", "metadata/*.metadata.json*": "an Iceberg", ".hoodie": "a Hudi"}
_DICTIONARY_ENCODINGS = {"PLAIN", "RLE", "BIT_PACKED", "PLAIN_DICTIONARY", "RLE_DICTIONARY"}


class File(NamedTuple):
    source: IO[bytes] | Path
    keys: dict[str, str] = {}  # noqa: RUF012 (never changed); from folders such as year=2024


class _Part(NamedTuple):
    """Consecutive row groups of one file."""

    file: File
    groups: range
    before: int  # rows in the parts above


def files_in(folder: Path) -> list[File]:
    """A folder's Parquet files, in the order of their names, with part 2 before part 10."""
    _refuse_versioned(folder)
    found = {}
    for path in folder.rglob("*"):
        parts = path.relative_to(folder).parts
        hidden = any(part.startswith((".", "_")) and "=" not in part for part in parts)
        if not hidden and is_parquet(path):
            pairs = (part.split("=", 1) for part in parts[:-1] if "=" in part)
            keys = {unquote(key): unquote(value) for key, value in pairs}
            order = re.sub(r"\d+", lambda digits: digits[0].zfill(20), "/".join(parts))
            found[order, parts] = File(path, keys)
    if not found:
        raise InputError("This is a folder, and it holds no Parquet file. Name a file in it.")
    return [found[order] for order in sorted(found)]


def is_parquet(path: Path) -> bool:
    """By its content, or by a name such as Hive's 000000_0, so that no damaged part is skipped."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(len(MAGIC))
    named = path.suffix in (".parquet", ".parq", ".pq")
    return named or head == MAGIC or bool(head and re.match(r"\d{6}_\d", path.name))


def _refuse_versioned(folder: Path) -> None:
    roots = [folder.resolve()]
    while "=" in roots[-1].name or roots[-1].name == "data":  # it may be a part of such a table
        roots.append(roots[-1].parent)
    for log, table in _LOGS.items():
        if any(folder.rglob(log)) or any(any(root.glob(log)) for root in roots):
            raise InputError(
                f"This is {table} table, whose files also hold deleted and outdated rows. Export "
                "its current rows as plain Parquet."
            )


def read(files: Sequence[File]) -> RawTable:
    schemas, parts, rows, size = [], list[_Part](), 0, 0
    with refusing_damage("Parquet"):
        for source, keys in files:
            with _opened(source) as file:
                schemas.append(file.schema_arrow)
                parts += _parts(File(source, keys), file.metadata, rows)
                rows += file.metadata.num_rows
            size += source.stat().st_size if isinstance(source, Path) else source.seek(0, 2)
            if {*schemas[-1].names, *keys} != {*schemas[0].names, *files[0].keys}:
                raise InputError(f"{source} has other columns than {files[0].source}.")
        check_unpacking(size, rows * len(schemas[0]), "cells")
        schema = _common_schema(schemas, _unmarked_text(parts[0].file) if parts else ())
        # The folders' names come first, so that the files' last column is still the last.
        extra = [key for key in files[0].keys if key not in schema.names]
        table = described(schema, partial(_batches, parts, extra, schema), rows, extra)
    table.parts = [partial(_batches, [part], extra, schema) for part in parts]
    return table


def _opened(source: IO[bytes] | Path, **options: Any) -> Any:
    import pyarrow.parquet as pq

    # Spark's INT96 times would overflow as nanoseconds, and turn 9999-12-31 into 1816.
    return pq.ParquetFile(source, coerce_int96_timestamp_unit="us", **options)


def _unmarked_text(file: File) -> Collection[str]:
    """The binary columns that hold text, which older Hive and Impala do not mark as such."""
    with _opened(file.source) as opened:
        names = [f.name for f in opened.schema_arrow if f.type in (pa.binary(), pa.large_binary())]
        first = next(opened.iter_batches(100, columns=names)).to_pydict() if names else {}
    texts = {name: b"".join(filter(None, cells)) for name, cells in first.items()}
    unreadable = re.compile(r"[\0-\x08\x0e-\x1f\ufffd]")
    return {n for n, t in texts.items() if t and not unreadable.search(t.decode(errors="replace"))}


def _common_schema(schemas: list[pa.Schema], text: Collection[str]) -> pa.Schema:
    """Types that hold every file's values. The first file says which columns are categories."""
    text = {*text, *(f.name for s in schemas for f in s if value_type(f.type) == pa.string())}

    def plain(field: Any) -> Any:
        is_text = field.name in text and "binary" in str(field.type)
        return field.with_type(pa.string() if is_text else value_type(field.type))

    first, *others = (pa.schema(map(plain, schema)) for schema in schemas)
    try:
        common = (
            pa.unify_schemas([first, *others], promote_options="permissive") if others else first
        )
    except pa.ArrowTypeError as error:
        raise InputError(f"The files give a column different types. {error}.") from error
    fields = (
        field.with_type(pa.dictionary(pa.int32(), field.type))
        if pa.types.is_dictionary(own.type)
        else field
        for own, field in zip(schemas[0], common, strict=False)
    )
    return pa.schema(fields, schemas[0].metadata)


def _parts(file: File, metadata: Any, before: int) -> Iterator[_Part]:
    start = rows = 0
    for end in range(1, metadata.num_row_groups + 1):
        rows += metadata.row_group(end - 1).num_rows
        if rows >= _PART_ROWS or (rows and end == metadata.num_row_groups):
            yield _Part(file, range(start, end), before)
            start, before, rows = end, before + rows, 0


def _batches(
    parts: Sequence[_Part], extra: list[str], schema: Any, wanted: Collection[int]
) -> Iterator[Batch]:
    distinct = len(set(schema.names)) == len(schema)
    fields = {place: field for place, field in enumerate(schema, len(extra)) if place in wanted}
    names = [field.name for field in fields.values()] if distinct else None
    size = max(100, BATCH_CELLS // max(1, len(fields)))
    for (source, keys), groups, done in parts:
        with refusing_damage("Parquet"):
            with _opened(source) as file:
                repetitive = set.intersection(*(_repetitive(file.metadata, g) for g in groups))
            options = {"read_dictionary": repetitive, "buffer_size": 1 << 18, "pre_buffer": False}
            with _opened(source, **options) as file:
                for batch in file.iter_batches(size, groups, names, use_threads=False):
                    columns = [_key_column(keys[key], len(batch)) for key in extra]
                    columns += [None] * len(schema)
                    for place, field in fields.items():
                        cells = batch.column(field.name if distinct else place - len(extra))
                        columns[place] = conformed(cells, field.type)
                    yield Batch(np.arange(done + 1, done + 1 + len(batch)), columns)
                    done += len(batch)


def _repetitive(metadata: Any, group: int) -> set[str]:
    """The text that is best read as a dictionary, which holds a value once however many rows do."""
    return {
        column.path_in_schema
        for column in map(metadata.row_group(group).column, range(metadata.num_columns))
        if column.physical_type == "BYTE_ARRAY"
        and _DICTIONARY_ENCODINGS.issuperset(column.encodings)
        and column.total_uncompressed_size < 5 * column.num_values + 100_000
    }


def _key_column(key: str, rows: int) -> Cells:
    return pa.repeat(pa.scalar(None if key == _NO_KEY else key, pa.string()), rows)
