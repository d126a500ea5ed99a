"""Excel workbooks (.xlsx), through openpyxl. A formula gives the value that was saved with it."""

import datetime
import re
import zipfile
from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache
from typing import IO, Any, NamedTuple

import numpy as np
import pyarrow as pa

from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.limits import check_size
from woodgrain._base.table_writers import import_openpyxl
from woodgrain._base.warning_filters import ignoring
from woodgrain._base.words import counted, listed
from woodgrain.reading.arrays import Cells, as_cells
from woodgrain.reading.formats.base import Batch, RawTable, ReadOptions, refusing_damage
from woodgrain.reading.formats.layout import find_layout, first_rows
from woodgrain.reading.formats.totals import TOTALS
from woodgrain.reading.numerals import decimal_mark, is_code, is_numeral, parse_numbers

OLD_MAGIC = b"\xd0\xcf\x11\xe0"
_A_TABLE = 20  # rows
_MERGED = re.compile(rb"<(?:\w+:)?mergeCell\s+ref=.([A-Z]+\d+:[A-Z]+\d+)")
_FORMULA = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+\d+)"([^>]*)>\s*<(?:\w+:)?f\b(?:[^>]*/>|[^<]*<[^>]*>)\s*'
    rb"(?:<(?:\w+:)?v>([^<]*))?"
)
_NUMERIC_START = re.compile(r"\W{0,3}\d")
_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_")  # of what XML cannot hold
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


class _Signed(NamedTuple):
    """A number that its cell shows with a percent or currency sign."""

    value: float
    sign: str

    def __str__(self) -> str:
        return f"{100 * self.value:.15g}%" if self.sign == "%" else f"{self.sign}{self.value}"


def read(file: IO[bytes], reading: ReadOptions) -> RawTable:
    if file.read(len(OLD_MAGIC)) == OLD_MAGIC:
        raise InputError("This is an old (.xls) or encrypted workbook. Save it as .xlsx or CSV.")
    openpyxl = import_openpyxl()
    errors: list[str] = []
    with refusing_damage("Excel"), ignoring(UserWarning):  # about styles
        book = openpyxl.load_workbook(file, read_only=True, data_only=True)
        title = _title(book, reading.sheet)
        sheet = dict(_rows(book[title], errors))
        merged, formulas = _scanned(book[title])
        uncalculated = _uncalculated(formulas, file)
    table = _table(sheet, merged, uncalculated, reading)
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
    """The rows that hold anything. An error such as #DIV/0! is missing, and joins `errors`."""
    sheet.reset_dimensions()  # some programs record a wrong size
    count = width = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        errors += [f"{cell.value} in {cell.coordinate}" for cell in cells if cell.data_type == "e"]
        values = [*map(_value, cells)]
        while values and values[-1] is None:
            values.pop()
        if values:
            count, width = count + 1, max(width, len(values))
            check_size(count, width)
            yield number, values


def _value(cell: Any) -> Any:
    value = cell.value
    if type(value) in (int, float):
        return _Signed(value, sign) if (sign := _sign(cell.number_format)) else value
    if isinstance(value, str):
        text = _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
        return None if cell.data_type == "e" else text or None
    return value


@cache
def _sign(format: str | None) -> str | None:
    """A quoted % does not scale the number, and [$-409] names a language."""
    if "%" in re.sub(r'"[^"]*"|[\\_*].', "", format or ""):
        return "%"
    currency = re.search("[$€£¥₹]", re.sub(r"\[\$|[_*].", "", format or ""))
    return currency[0] if currency else None


def _scanned(sheet: Any) -> tuple[list[Span], dict[str, bytes]]:
    """The merged spans, and the value saved with each formula, bar those that give text.

    openpyxl tells of spans only if it holds the sheet whole, at 50 times its size, and of either
    formulas or their values.
    """
    from openpyxl.utils import range_boundaries

    spans, formulas, tail = set(), dict[str, bytes](), b""
    with sheet._get_source() as xml:
        while block := xml.read(1 << 20):
            spans.update(_MERGED.findall(text := tail + block))
            if b"f>" in text:
                found = _FORMULA.findall(text)
                formulas |= {
                    at.decode(): saved for at, kind, saved in found if b'"str"' not in kind
                }
            tail = text[max(text.rfind(b"row>"), 0) :]  # a row that is cut is read again
    return [range_boundaries(span.decode()) for span in sorted(spans)], formulas


def _uncalculated(formulas: dict[str, bytes], file: IO[bytes]) -> list[str]:
    """Libraries that write formulas save no value, or save 0 and ask Excel to calculate."""
    if {*formulas.values()} == {b"0"}:
        workbook = zipfile.ZipFile(file).read("xl/workbook.xml")
        return [*formulas] if b'fullCalcOnLoad="1"' in workbook else []
    return [cell for cell, saved in formulas.items() if not saved]


def _refuse_uncalculated(cells: list[str], sheet: Sheet, start: int, columns: set[int]) -> None:
    """Only those in the wanted `columns` matter, and not those of a last row of totals."""
    from openpyxl.utils import coordinate_to_tuple

    places, last = {cell: coordinate_to_tuple(cell) for cell in cells}, max(sheet)
    end = last - any(TOTALS.fullmatch(str(value)) for value in sheet[last])
    runs_on = len({row for row, _ in places.values() if row > last}) > 1
    for cell, (row, column) in places.items():
        if row >= start and (row <= end or runs_on) and column in columns:
            raise InputError(
                f"The formula in {cell} was never calculated, so it has no value. Open the "
                "workbook in a spreadsheet program and save it again."
            )


def _fill(sheet: Sheet, span: Span) -> None:
    """Give each cell of a merged span the value that a person sees across it."""
    left, top, right, bottom = span
    if len(sheet.get(top, ())) >= left:
        for number in range(top, bottom + 1):
            if row := sheet.get(number):
                row += [None] * (right - len(row))
                row[left - 1 : right] = [sheet[top][left - 1]] * (right - left + 1)


def _table(
    sheet: Sheet, merged: list[Span], uncalculated: list[str], reading: ReadOptions
) -> RawTable:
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
    signs = [_unify_sign(column) for column in columns]
    arrays = [_typed(column) for column in columns]
    untyped = {place for place, cells in enumerate(arrays) if cells is None}
    for place in untyped:
        if {float, _Signed} & {*map(type, columns[place])}:
            decimal = reading.decimal or decimal or "."
        arrays[place] = as_cells([_as_text(value, decimal or ".") for value in columns[place]])

    def batches(wanted: Collection[int]) -> Iterator[Batch]:
        wanted_columns = {margin + place + 1 for place in wanted}
        _refuse_uncalculated(uncalculated, sheet, layout.start, wanted_columns)
        yield Batch(np.array(rows, np.int64), arrays)

    return RawTable(
        layout.names,
        batches,
        notes=layout.notes,
        headed=layout.header is not None,
        laid_out=True,
        start=layout.start,
        no_data=layout.left_out,
        signed={place for place, sign in enumerate(signs) if sign},
        untyped=untyped,
        decimal=decimal,
    )


def _unify_sign(values: list[Any]) -> str | None:
    """Show all of a column's numbers as most are shown, so that they stay on one scale."""
    if _Signed not in map(type, values):
        return None
    places = [place for place, value in enumerate(values) if type(value) in (int, float, _Signed)]
    [(sign, _)] = Counter(getattr(values[place], "sign", None) for place in places).most_common(1)
    for place in places:
        number, own = values[place] if type(values[place]) is _Signed else (values[place], None)
        # Another currency keeps its sign, to be refused as it is in CSV.
        values[place] = _Signed(number, own or sign) if sign else number
    return sign


def _typed(values: list[Any]) -> Cells | None:
    """A sheet types each cell. A column has a type only if its cells agree."""
    kinds = set(map(type, values)) - {type(None)}
    kind = float if kinds == {int, float} else kinds.pop() if len(kinds) == 1 else None
    if kind is str and _are_numbers({*values} - {None}):
        return None
    try:
        return pa.array(values, _TYPES[kind]) if kind in _TYPES else None
    except (OverflowError, pa.ArrowInvalid):
        return None


def _are_numbers(texts: set[str]) -> bool:
    """Whether text is numbers or dates that an import left as text, and no codes like 007."""
    if 2 * sum(bool(_NUMERIC_START.match(text)) for text in texts) <= len(texts):
        return False
    numerals = [text.strip() for text in texts if is_numeral(text)]
    mark = decimal_mark(numerals)
    if any(map(is_code, numerals)) or (mark == "," and len(numerals) <= 10):  # 1,2 may be a list
        return False
    numbers = parse_numbers([*{*numerals}], mark or ".")[0]
    return len(np.unique(numbers)) == len(numbers)


def _as_text(value: Any, decimal: str) -> str | None:
    if isinstance(value, float | _Signed):
        return str(value).replace(".", decimal)
    return None if value is None else str(value)
