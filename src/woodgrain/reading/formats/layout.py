"""Find the table among the rows of a text file or a sheet: its titles, its header, its width."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_columns
from woodgrain._base.words import counted
from woodgrain.reading.formats.base import ReadOptions, placeholder
from woodgrain.reading.formats.header import Evidence, weigh
from woodgrain.reading.numerals import is_numeral

Texts = Sequence[str]
Row = tuple[int, Texts]  # its number in the file, and its cells

_LOOKED_AT_CELLS = 50_000
_FEWEST_ROWS = 12


@dataclass
class Layout:
    names: list[str]
    header: Texts | None  # as the file has it
    start: int  # no row with a lower number is data
    unit: str
    notes: list[str]
    left_out: set[int] = field(default_factory=set)  # the rows that are neither data nor empty
    _noted: set[str] = field(default_factory=set)

    def even(self, rows: Iterable[Row], aligned: bool = False) -> Iterator[Row]:
        """The rows of data, of one length. Padding a short row would hide a file that was cut off.

        If the rows are `aligned`, a separator may be doubled to line cells up.
        """
        width = len(self.names)
        for number, cells in rows:
            if cells == self.header:
                self._note("Rows that repeat the header are no data", number)
                self.left_out.add(number)
            elif len(cells) == width:
                yield number, cells
            elif not _filled(cells):
                continue
            elif cells[0].startswith("#") and not any(map(is_numeral, cells)):
                self._note("Remarks that start with # are no data", number)
                self.left_out.add(number)
            elif len(cells) > width and aligned and _filled(cells) == width:
                self._note("Doubled tabs are read as one, not as empty cells", number)
                yield number, [cell for cell in cells if cell.strip()]
            elif len(cells) > width and not _filled(cells[width:]):
                yield number, cells[:width]
            else:
                raise InputError(
                    f"{self.unit.capitalize()} {number:,} has {counted(len(cells), 'cell')}, but "
                    f"most have {width:,}. Correct or remove it, or give --separator or "
                    "--skip-rows."
                )

    def _note(self, what: str, number: int) -> None:
        if what not in self._noted:
            self._noted.add(what)
            self.notes.append(f"{what} (first at {self.unit} {number:,}).")


def first_rows(rows: Iterable[Row]) -> list[Row]:
    """The rows on which guesses about the whole file rest."""
    first, cells = [], 0
    for row in rows:
        first.append(row)
        cells += len(row[1]) + 1
        if cells >= _LOOKED_AT_CELLS and len(first) >= _FEWEST_ROWS:
            break
    return first


def find_layout(first: list[Row], reading: ReadOptions, unit: str) -> Layout:
    sample = [(n, row) for n, cells in first if any(row := list(map(str.strip, cells)))]
    if not sample:
        raise InputError("There is no table here: it is empty, or opens with too many blank lines.")
    lengths = Counter(len(cells) for _, cells in sample if len(cells) - cells.count("") > 1)
    width = max(lengths, key=lambda length: (lengths[length], length), default=1)
    if 10 * lengths.total() < len(sample) - 10:
        width = Counter(len(cells) for _, cells in sample).most_common(1)[0][0]
    check_columns(width)
    start = 0 if reading.skip_rows is not None else _titles([c for _, c in sample], width, reading)
    (number, top), body = sample[start], [c for _, c in sample[start + 1 :] if len(c) == width]

    notes = []
    if start:
        notes.append(
            f"The table was taken to start at {unit} {number:,}, below "
            f"{counted(start, f'{unit} of titles', f'{unit}s of titles')} (see --skip-rows)."
        )
    names = _as_header(top, body, width)
    evidence = weigh(names, body, reading.expected)
    headed = evidence.is_header if reading.header is None else reading.header
    if reading.header is None:
        notes += _header_notes(evidence, f"{unit.capitalize()} {number:,}", width)
    if not headed:
        names = [placeholder(position + 1) for position in range(width)]
    elif len(names) != width:
        raise InputError(
            f"The header, {unit} {number:,}, has {counted(len(top), 'name')}, but most rows have "
            f"{counted(width, 'cell')}. Correct it, or give --separator or --skip-rows."
        )
    header = next(cells for n, cells in first if n == number) if headed else None
    return Layout(names, header, number + headed, unit, notes)


def _filled(cells: Texts) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _titles(sample: list[list[str]], width: int, reading: ReadOptions) -> int:
    """How many of the first rows stand above the table."""

    def evidence(place: int) -> Evidence:
        body = [cells for cells in sample[place + 1 :] if len(cells) == width]
        return weigh(_as_header(sample[place], body, width), body, reading.expected)

    def is_thin(cells: Texts) -> bool:
        return 2 * _filled(cells) <= width or not width - 1 <= len(cells) or is_remark(cells)

    def is_remark(cells: Texts) -> bool:
        return len(cells) != width and cells[0].startswith(("#", "%"))

    def is_data(cells: Texts) -> bool:
        """A row with many missing values is thin too, and must not be lost as a title."""
        if len(cells) != width:
            return sum(map(is_numeral, cells)) > max(1, len(cells) / 2)
        return _filled(cells[1:]) > 0 or is_numeral(cells[0])

    if width == 1:
        return 0
    last = len(sample) - 1
    place = next((i for i, cells in enumerate(sample) if not is_thin(cells)), 0)
    for lower in range(min(place + 8, last - 1), place, -1):
        fuller = _filled(sample[lower]) > max(map(_filled, sample[place:lower]))
        if fuller and evidence(lower).is_plain:
            place = lower
            break
    if place and reading.header is not False and evidence(place).is_plain:
        return place
    return next(i for i, cells in enumerate(sample) if i == place or is_data(cells))


def _as_header(top: list[str], body: list[list[str]], width: int) -> list[str]:
    """`top` lined up with the columns of `body`, where it is plain how."""
    if len(top) > width and not any(top[width:]):
        return top[:width]
    if len(top) < width and not any(any(cells[len(top) :]) for cells in body):
        return top + [""] * (width - len(top))
    if len(top) == width - 1 and len({cells[0] for cells in body}) == len(body):
        return ["", *top]  # R gives its row names no heading
    return top


def _header_notes(evidence: Evidence, row: str, width: int) -> list[str]:
    if not evidence.is_header:
        return [
            f"{row} looks like data, so the columns are named {placeholder(1)} to "
            f"{placeholder(width)}. If it is a header, give --header."
        ]
    if evidence.is_plain:
        return []
    return [f"{row} was taken as the header. If it is data, give --no-header."]
