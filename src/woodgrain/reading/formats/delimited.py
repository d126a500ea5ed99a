"""CSV, separated by commas, semicolons, tabs, bars or runs of spaces.

Arrow parses the text a block at a time. It knows only rows of one length, and forgives a quote that
never closes. So the first rows, and any block that is not one plain row a line, go through the csv
module, which can say what is wrong and where.
"""

import csv
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from woodgrain._base.errors import InputError
from woodgrain._base.limits import LONGEST_LINE, check_columns
from woodgrain.reading.arrays import as_cells
from woodgrain.reading.formats.base import Batch, RawTable, ReadOptions
from woodgrain.reading.formats.layout import Layout, Row, find_layout, first_rows
from woodgrain.reading.formats.lines import Block, Lines, split_lines
from woodgrain.reading.numerals import decimal_mark, is_numeral

_SEPARATORS = [",", ";", "\t", "|", " "]
_SNIFFED_LINES = 60
_SNIFFED_CHARACTERS = 10_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?\s*')  # a first line that tells Excel the separator
_PADDED = re.compile(r"(?:(?<! ) ++)?([,;\t|]) *")  # padding would pass for the separator
_DOUBTFUL = re.compile(r"['\\]|,\d+ +[-\w]|\" +\"")  # other quotes, or spaces between cells
_FENCES = ("```", "\x1a")  # Markdown's, and the end-of-file mark of DOS
_BLOCK_CHARACTERS = 1 << 22
_DECIMAL = re.compile(r"(-?\d+(\.\d+|e[-+]\d+)+)?")
_MANY_DECIMALS = 100
_CELL = re.compile(r'"[^"]*"|[^,;\t|"]+')
_OPEN_CELL = re.compile(r'[,;\t|\n]"[^"]*+\Z')
_CSV_LIMIT = threading.Lock()


class _Dialect(NamedTuple):
    separator: str
    quote: str
    escape: str | None


def read(lines: Lines, reading: ReadOptions) -> RawTable:
    skipped = sum(1 for _ in islice(lines, reading.skip_rows or 0))
    separator = reading.separator
    if hint := _EXCEL_HINT.fullmatch("".join(lines.peek(1))):
        separator, skipped = separator or hint[1], skipped + len(list(islice(lines, 1)))
    dialect = _sniff(lines.peek(_SNIFFED_LINES), separator)

    seen: list[str] = []
    with _long_cells():
        first = first_rows(_rows(_recording(lines, seen), skipped, dialect))
    layout = find_layout(first, reading, "line")
    body = [row for row in first if row[0] >= layout.start]
    lines.unread(seen[body[0][0] - skipped - 1 :] if body else [])
    decimal = decimal_mark(cell for _, cells in body for cell in cells)
    floats = _measurements(body, layout) if decimal == "." and reading.decimal != "," else []
    return RawTable(
        layout.names,
        lambda spelled: _batches(lines, dialect, layout, {p for p in floats if not spelled.get(p)}),
        notes=layout.notes,
        unit="line",
        headed=layout.header is not None,
        laid_out=True,
        start=None if not body or _is_double_spaced(first, layout) else body[0][0],
        no_data=layout.left_out,
        untyped=range(len(layout.names)),
        decimal=decimal,
        length=lines.fewest_rows(sum(any(cells) for _, cells in body), "".join(seen)),
    )


def _is_double_spaced(first: list[Row], layout: Layout) -> bool:
    """Whether a blank line follows every row, as when Windows doubles each line's end."""
    rows = [cells for number, cells in first if number >= layout.start - bool(layout.header)]
    return len(rows) > 3 and not any(rows[1::2]) and len(layout.names) > 1


@contextmanager
def _long_cells() -> Iterator[None]:
    """Lift the csv module's limit on a cell, which the whole process shares, for a moment."""
    with _CSV_LIMIT:
        usual = csv.field_size_limit(LONGEST_LINE)
        try:
            yield
        finally:
            csv.field_size_limit(usual)


def _recording(lines: Iterable[str], seen: list[str]) -> Iterator[str]:
    for line in lines:
        seen.append(line)
        yield line


def _sniff(first: list[str], separator: str | None) -> _Dialect:
    candidates = [separator] if separator else _SEPARATORS
    first = [_CELL.sub(_shortened, line) if len(line) > 1000 else line for line in first]
    for line in first:  # before the sniffer, which would take minutes over such a line
        check_columns(max(len(line.split()) if c == " " else line.count(c) + 1 for c in candidates))
    text = _sample(first)
    used = [c for c in candidates if c != " " and c in text]
    even = len(used) == 1 and len({line.count(used[0]) for line in text.splitlines()}) == 1
    if even and not _DOUBTFUL.search(text):
        return _Dialect(used[0], '"', None)
    import clevercsv  # only now, since that takes longer than reading a small table

    found = clevercsv.Sniffer().sniff(text, candidates)
    if found is None and separator is None:
        raise InputError("It is unclear what parts the cells. Name the --separator.")
    # A sample with no quotes in it says nothing of the rest of the file.
    return _Dialect(
        separator or (found and found.delimiter) or ",",
        "'" if found and found.quotechar == "'" else '"',
        "\\" if found and found.escapechar == "\\" else None,
    )


def _shortened(cell: re.Match[str]) -> str:
    """A long cell tells nothing of the dialect. A whole line may be cells with spaces between."""
    text = cell[0]
    is_long = len(text) > 1000 and not all(map(is_numeral, text[:100].split()[1:-1] or ["x"]))
    return f"{text[0]}x{text[-1]}" if is_long and len(text) < len(cell.string) else text


def _sample(lines: list[str]) -> str:
    """Whole lines, and of a wide table only a few, since the sniffer is slow."""
    kept: list[str] = []
    size = 0
    for line in lines:
        if line.strip() and not line.startswith(_FENCES):
            kept.append(line)
            size += len(line)
            if size > _SNIFFED_CHARACTERS and len(kept) > 2:
                break
    text = "".join(kept)
    if text.count('"') % 2 and (cut := _OPEN_CELL.search(text)):  # its lines would pass for rows
        text = text[: text.rfind("\n", 0, cut.start() + 1) + 1] or text
    return _PADDED.sub(r"\1", text) or "empty"


def _measurements(body: list[Row], layout: Layout) -> list[int]:
    """Columns of so many different decimals that Arrow may as well parse them as it goes."""
    width = len(layout.names)
    rows = [cells for _, cells in body[: 2 * _MANY_DECIMALS] if len(cells) == width]
    return [
        place
        for place, cells in enumerate(map(set, zip(*rows, strict=True)))
        if len(cells) > _MANY_DECIMALS
        and not is_numeral(layout.names[place])
        and all(map(_DECIMAL.fullmatch, cells))
    ]


def _batches(lines: Lines, dialect: _Dialect, layout: Layout, floats: set[int]) -> Iterator[Batch]:
    size = max(_BLOCK_CHARACTERS, min(1000 * len(layout.names), 8 * _BLOCK_CHARACTERS))
    for block in lines.blocks(size):
        if block.data.isspace() and dialect.separator.encode() not in block.data.replace(b" ", b""):
            continue
        batch = _plain_block(block, dialect, layout, floats)
        if batch is None and floats:  # there may be a word among them
            batch = _plain_block(block, dialect, layout, floats := set())
        yield batch or _irregular_block(block, lines, dialect, layout)


def _plain_block(block: Block, dialect: _Dialect, layout: Layout, floats: set[int]) -> Batch | None:
    """The block's rows, if each of its lines is blank or one row of data."""
    data, (separator, quote, escape) = block.data, dialect
    if not separator.isascii():
        return None
    if quoted := quote.encode() in data:
        if separator == " " or _has_doubtful_quotes(data, dialect):
            return None
    elif separator == " ":
        data = data.replace(b"\t", b" ")
        while b"  " in data:
            data = data.replace(b"  ", b" ")
        data = data.replace(b"\n ", b"\n").replace(b" \n", b"\n").removeprefix(b" ")
    types = {str(p): pa.float64() if p in floats else pa.string() for p in range(len(layout.names))}
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=[*types]
            ),
            pyarrow.csv.ParseOptions(
                delimiter=separator, quote_char=quoted and quote, escape_char=escape or False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False, column_types=types, null_values=[""], strings_can_be_null=True
            ),
        )
    except pa.ArrowInvalid:
        return None
    rows = np.arange(len(table))
    if len(table) != block.lines:
        ends = np.flatnonzero(np.frombuffer(data.rstrip(b"\n") + b"\n", np.uint8) == ord("\n"))
        rows = np.flatnonzero(np.diff(ends, prepend=-1) > 1)
    if len(table) != len(rows) or (not floats and _may_repeat_header(table, layout)):
        return None
    columns = [c.chunk(0) if c.num_chunks == 1 else c.combine_chunks() for c in table.columns]
    return Batch(rows + block.before + 1, columns)


def _has_doubtful_quotes(data: bytes, dialect: _Dialect) -> bool:
    """Whether a quote stays open, or has anything but the end of a cell outside it."""
    codes = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(codes == ord(dialect.quote))
    if len(quotes) % 2:
        return True
    outside = codes[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    return not np.isin(outside, [*f"{dialect.separator}{dialect.quote}\n".encode()]).all()


def _may_repeat_header(table: pa.Table, layout: Layout) -> bool:
    named = [(place, name.strip()) for place, name in enumerate(layout.header or ()) if name]
    return bool(named) and all(
        pc.any(pc.equal(pc.ascii_trim_whitespace(table[place]), name)).as_py()
        for place, name in named[:3]
        if place < table.num_columns
    )


def _irregular_block(block: Block, lines: Lines, dialect: _Dialect, layout: Layout) -> Batch:
    """The rows that start in the block. A quoted cell may run on into the `lines` below it."""
    found = _rows(
        chain(split_lines(block.data.decode()), lines), block.before, dialect, block.lines
    )
    with _long_cells():
        rows = list(layout.even(found, aligned=dialect.separator == "\t"))
    columns = ([cells[place] or None for _, cells in rows] for place in range(len(layout.names)))
    numbers = np.array([number for number, _ in rows], np.int64)
    breaks = np.array(["".join(cells).count("\n") for _, cells in rows], np.int64)
    return Batch(numbers, [*map(as_cells, columns)], numbers + breaks)


def _rows(lines: Iterable[str], before: int, dialect: _Dialect, count: int = -1) -> Iterator[Row]:
    separator, quote, escape = dialect
    if separator == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    else:
        # Strictness catches a quote that never closes, which would swallow rows, but it forbids
        # padding after a closing quote.
        padding = re.compile(f"(?<={quote}) +(?={re.escape(separator)}|$)")
        lines = (padding.sub("", line) if quote + " " in line else line for line in lines)
    reader = csv.reader(
        lines,
        delimiter=separator,
        quotechar=quote,
        escapechar=escape,
        skipinitialspace=True,
        strict=True,
    )
    number = before + 1
    try:
        for cells in reader:
            yield number, [] if len(cells) == 1 and cells[0].startswith(_FENCES) else cells
            if 0 <= count <= reader.line_num:
                return
            number = before + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"Line {number:,} has a quotation mark that does not close at the end of its cell."
        ) from error
