"""Excel workbooks (.xlsx), through openpyxl. A formula gives the value that was saved with it."""

import datetime
import re
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pyarrow as pa

from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.limits import check_size
from woodgrain._base.warning_filters import ignoring
from woodgrain._base.words import counted, listed
from woodgrain.reading.arrays import Cells, as_cells
from woodgrain.reading.formats.base import Batch, RawTable, ReadOptions, refusing_damage
from woodgrain.reading.formats.layout import find_layout, first_rows
from woodgrain.reading.numerals import decimal_mark

OLD_MAGIC = b"\xd0\xcf\x11\xe0"
_A_TABLE = 20  # rows
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=.([A-Z]+\d+:[A-Z]+\d+)")
_TYPES = {
    str: pa.string(),
    int: pa.int64(),
    float: pa.float64(),
    datetime.datetime: pa.timestamp("us"),
    datetime.date: pa.date32(),
    datetime.time: pa.time64("us"),
    datetime.timedelta: pa.duration("us"),
}

Sheet = dict[int, list[Any]]  # the values of each row, by its number, without the last empty cells
Span = tuple[int, int, int, int]  # left, top, right and bottom, counted from 1


def read(file: IO[bytes], reading: ReadOptions) -> RawTable:
    if file.read(len(OLD_MAGIC)) == OLD_MAGIC:
        raise InputError("This is an old (.xls) or encrypted workbook. Save it as .xlsx or CSV.")
    try:
        import openpyxl
    except ImportError as error:
        raise InputError(
            'Reading Excel needs openpyxl. Install it, or run pip install ".[formats]" in '
            "woodgrain's folder."
        ) from error
    errors: list[str] = []
    with refusing_damage("Excel"), ignoring(UserWarning):  # about styles
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        title = _title(book, reading.sheet)
        sheet = dict(_rows(book[title], errors))
        merged = _merged(book[title])
    table = _table(sheet, merged, reading)
    if errors:
        table.notes.append(
            f"{counted(len(errors), 'error is', 'errors are')} read as empty, such as {errors[0]}."
        )
    if reading.sheet is None and len(book.worksheets) > 1:
        titles = listed(sheet.title for sheet in book.worksheets)
        table.notes.insert(0, f"Read sheet {title!r}, of {titles} (see --sheet).")
    return table


def _title(book: Any, wanted: str | int | None) -> str:
    """The sheet asked for. Or else the one that Excel opens, unless it is a mere cover."""
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    if not sheets:
        raise InputError("The workbook has no sheet of cells.")
    if wanted is None:

        def rank(sheet: Any) -> tuple[bool, int, bool]:
            filled = sum(
                sum(v is not None for v in row) > 1 for _, row in first_rows(_rows(sheet, []))
            )
            return sheet.sheet_state == "visible", min(filled, _A_TABLE), sheet is book.active

        return max(sheets.values(), key=rank).title if len(sheets) > 1 else next(iter(sheets))
    titles = {str(place): title for place, title in enumerate(sheets, 1)} | {t: t for t in sheets}
    check_choice("sheet", titles.get(str(wanted), wanted), sheets)
    return titles[str(wanted)]


def _rows(sheet: Any, errors: list[str]) -> Iterator[tuple[int, list[Any]]]:
    """The rows that hold anything. An error such as #DIV/0! is a gap, and is added to `errors`."""
    sheet.reset_dimensions()  # some programs record a wrong size
    count = width = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        errors += [f"{cell.value} in {cell.coordinate}" for cell in cells if cell.data_type == "e"]
        values = [None if c.data_type == "e" or c.value == "" else c.value for c in cells]
        while values and values[-1] is None:
            values.pop()
        if values:
            count, width = count + 1, max(width, len(values))
            check_size(count, width)
            yield number, values


def _merged(sheet: Any) -> list[Span]:
    """openpyxl tells of merged cells only if it holds the sheet whole, at 50 times its size."""
    from openpyxl.utils import range_boundaries

    spans, tail = set(), b""
    with sheet._get_source() as xml:
        while block := xml.read(1 << 20):
            spans.update(_MERGED.findall(tail + block + b" "))
            tail = block[block.rfind(b"<") :]
    return [range_boundaries(span.decode()) for span in sorted(spans)]


def _fill(sheet: Sheet, span: Span) -> None:
    """Give each cell of a merged span the value that a person sees across it."""
    left, top, right, bottom = span
    if len(sheet.get(top, ())) >= left:
        for number in range(top, bottom + 1):
            if row := sheet.get(number):
                row += [None] * (right - len(row))
                row[left - 1 : right] = [sheet[top][left - 1]] * (right - left + 1)


def _table(sheet: Sheet, merged: list[Span], reading: ReadOptions) -> RawTable:
    for left, top, _, bottom in merged:  # only downwards, or a title would pass for a header
        _fill(sheet, (left, top, left, bottom))
    numbers = range((reading.skip_rows or 0) + 1, max(sheet, default=0) + 1)
    # The table may start in any column, and its rows may end early.
    first = [row for _, row in first_rows((n, sheet[n]) for n in numbers if n in sheet)]
    end = max(map(len, first), default=0)
    margin = min((next(p for p, v in enumerate(row) if v is not None) for row in first), default=0)

    def texts(start: int) -> Iterator[tuple[int, list[str]]]:
        for number in range(start, numbers.stop):
            row = ["" if value is None else str(value) for value in sheet.get(number, ())]
            if any(row[:margin]):
                raise InputError(f"Row {number:,} has a cell to the left of the table. Remove it.")
            yield number, row[margin:] + [""] * (end - max(len(row), margin))

    layout = find_layout(first_rows(texts(numbers.start)), reading, "row")
    width = len(layout.names)
    for left, top, right, bottom in merged:  # a span as wide as the table is a remark
        if top >= layout.start and right <= end and 1 < right - left + 1 < width:
            _fill(sheet, (left, top, right, bottom))
    rows = [number for number, _ in layout.even(texts(layout.start))]
    padded = [(sheet.get(number, []) + [None] * end)[margin:] for number in rows]
    columns = [[row[place] for row in padded] for place in range(width)]
    decimal = decimal_mark(v for row in first for v in row if isinstance(v, str))
    arrays = [_typed(column) for column in columns]
    untyped = {place for place, cells in enumerate(arrays) if cells is None}
    for place in untyped:
        if float in map(type, columns[place]):
            decimal = reading.decimal or decimal or "."
        arrays[place] = as_cells([_spelt(value, decimal or ".") for value in columns[place]])
    batch = Batch(np.array(rows, np.int64), arrays)
    return RawTable(
        layout.names,
        lambda _: iter([batch]),
        notes=layout.notes,
        headed=layout.header is not None,
        laid_out=True,
        untyped=untyped,
        decimal=decimal,
    )


def _typed(values: list[Any]) -> Cells | None:
    """A sheet types each cell. A column has a type only if its cells agree."""
    kinds = set(map(type, values)) - {type(None)}
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
    try:
        return pa.array(values, _TYPES[kind]) if kind in _TYPES else None
    except (OverflowError, pa.ArrowInvalid):
        return None


def _spelt(value: Any, decimal: str) -> str | None:
    if isinstance(value, float):
        return repr(value).replace(".", decimal)
    return None if value is None else str(value)
