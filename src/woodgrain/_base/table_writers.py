"""Write frames of the same columns as one table, a frame at a time. Users' text stays text."""

import gzip
import math
import re
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from woodgrain._base import progress
from woodgrain._base.errors import InputError
from woodgrain._base.files import PathLike
from woodgrain._base.text import inert, printable_lines

if TYPE_CHECKING:
    import pandas as pd

Frames = Iterable["pd.DataFrame"]
Writer = Callable[[Frames, BinaryIO], None]

_SHEET_ROWS, _SHEET_COLUMNS, _CELL_CHARACTERS = 1_048_576, 16_384, 32_767  # Excel's limits
_EXACT_IN_EXCEL = 10**15
# What XML cannot hold is written as _x001B_, so text of that shape must be escaped as well.
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_OTHER_FORMATS = {".xls", ".xlsm", ".ods", ".json", ".jsonl", ".ndjson", ".feather", ".arrow"}
_OTHER_FORMATS |= {".arff", ".zip", ".bz2", ".xz", ".zst", ".html"}


def write_csv(frames: Frames, stream: BinaryIO, separator: str = ",") -> None:
    """UTF-8, with an apostrophe before any cell that a spreadsheet would run as a formula."""
    noted = False
    for number, frame in enumerate(frames):
        safe, changed = _without_formulas(frame)
        if changed and not noted:
            noted = True
            progress.say(
                f"Text such as {changed[0][:60]!r} is written with an apostrophe before it, so "
                "that no spreadsheet runs it. A .parquet or .xlsx file keeps text exactly."
            )
        to_csv = partial(safe.to_csv, sep=separator, index=False, header=number == 0)
        # The csv module quotes a carriage return only if the line ending holds one. Unquoted, it
        # would start a new row, which could be a formula.
        if "\r" in (text := to_csv(lineterminator="\n")):
            text = to_csv(lineterminator="\r\n")
        text = printable_lines(text) if stream.isatty() else text
        stream.write(text.encode(errors="backslashreplace"))


def _without_formulas(frame: "pd.DataFrame") -> tuple["pd.DataFrame", list[str]]:
    """The frame with inert names and cells, and the texts that were changed."""
    names = [str(name) for name in frame.columns]
    safe = frame.set_axis([*map(inert, names)], axis="columns")
    changed = [name for name in names if inert(name) != name]
    for place, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biufmM":
            column = frame.iloc[:, place].astype(object)
            if formulas := [cell for cell in column.unique() if inert(cell) is not cell]:
                safe.isetitem(place, column.map(inert))
                changed += formulas
    return safe, changed


def write_gzipped_csv(frames: Frames, stream: BinaryIO) -> None:
    with gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0) as packed:
        write_csv(frames, cast(BinaryIO, packed))


def write_parquet(frames: Frames, stream: BinaryIO) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    def lasting(kind: Any) -> Any:
        """A type that later frames fit too, whatever values they bring."""
        kind = kind.value_type if pa.types.is_dictionary(kind) else kind
        return pa.string() if pa.types.is_null(kind) else kind

    with ExitStack() as cleanup:
        writer = None
        for frame in frames:
            table = pa.Table.from_pandas(frame, preserve_index=False, nthreads=1)
            if writer is None:
                schema = pa.schema([(field.name, lasting(field.type)) for field in table.schema])
                writer = cleanup.enter_context(pq.ParquetWriter(stream, schema))
            writer.write_table(table.cast(schema))


def write_excel(frames: Frames, stream: BinaryIO) -> None:
    book = import_openpyxl().Workbook(write_only=True)
    sheet, rows, blanks = book.create_sheet(), 1, 0
    try:
        for number, frame in enumerate(frames):
            if (rows := rows + len(frame)) > _SHEET_ROWS or frame.shape[1] > _SHEET_COLUMNS:
                raise InputError(
                    f"A sheet holds {_SHEET_ROWS:,} rows and {_SHEET_COLUMNS:,} columns, and this "
                    "table has more. Write it as .parquet or .csv."
                )
            if number == 0:
                sheet.append([_excel_cell(sheet, str(name)) for name in frame.columns])
            for row in frame.astype(object).where(frame.notna(), None).to_numpy().tolist():
                cells = [_excel_cell(sheet, value) for value in row]
                if all(cell is None for cell in cells):
                    blanks += 1
                    continue
                for _ in range(blanks):
                    sheet.append([])
                sheet.append(cells)
                blanks = 0
        for left in range(blanks, 0, -1):  # a sheet ends at its last value
            sheet.append(["#N/A"] if left == 1 else [])
    finally:
        book.save(stream)  # which also closes and removes openpyxl's scratch file


def _excel_cell(sheet: Any, value: Any) -> Any:
    """What Excel has no type for, or would round, is written as text."""
    if isinstance(value, float):
        as_text = math.isinf(value)
    elif isinstance(value, int):
        as_text = abs(value) >= _EXACT_IN_EXCEL
    else:
        as_text = isinstance(value, str) or getattr(value, "tzinfo", None) is not None
    if not as_text:
        return value
    text = _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", str(value))
    if len(text) > _CELL_CHARACTERS:
        raise InputError(
            f"Excel holds {_CELL_CHARACTERS:,} characters in a cell, and the text that starts "
            f"{text[:30]!r} has more. Write the table as .parquet or .csv."
        )
    if not text.startswith(("=", "#")):  # which openpyxl takes for a formula or an error
        return text or None
    cell = import_openpyxl().cell.WriteOnlyCell(sheet, text)
    cell.data_type = "s"
    return cell


def import_openpyxl() -> Any:
    try:
        import openpyxl
    except ImportError as error:
        raise InputError(
            'Excel files need openpyxl. Install it, or run pip install ".[formats]" in '
            "woodgrain's folder."
        ) from error
    return openpyxl


_BY_SUFFIX: dict[str, Writer] = {
    **dict.fromkeys((".parquet", ".parq", ".pq"), write_parquet),
    ".xlsx": write_excel,
    ".tsv": partial(write_csv, separator="\t"),
    ".gz": write_gzipped_csv,
}


def writer_for(path: PathLike) -> Writer:
    """The writer that the suffix names. It is CSV for a suffix that names no format."""
    if (suffix := Path(path).suffix.lower()) in _OTHER_FORMATS:
        raise InputError(
            f"Cannot write {path}: a table is not written as {suffix}. End its name in .csv, "
            ".parquet or .xlsx."
        )
    return _BY_SUFFIX.get(suffix, write_csv)
