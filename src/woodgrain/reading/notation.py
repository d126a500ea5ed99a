"""How a table spells its cells, and the one reader of them, at fit and at predict."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain.reading.arrays import (
    Cells,
    as_cells,
    factorize,
    is_text,
    plain,
    sample,
    text_at,
    to_numpy,
    to_text,
)
from woodgrain.reading.dates import Times, parse_durations, read_dates, seconds_of
from woodgrain.reading.names import tidy
from woodgrain.reading.numerals import (
    ERROR_CELLS,
    Numbers,
    blank_missing,
    decimal_mark,
    read_numbers,
    symbols,
)

FORMATS_KEY = "woodgrain.formats"  # in a frame's `attrs`: each `ColumnFormat`, as a dict

_WITH_COMMA = re.compile(r"-?\d+,\d+")
_WHOLE = re.compile(r"(-?\d+)\.0+")


class Notation(NamedTuple):
    """That of a whole file. A model remembers it, since a few new rows may not show it."""

    decimal: str | None = None
    missing: tuple[str, ...] = ()  # the marks of a missing value that the user named
    day_first: bool | None = None  # how to read a date such as 01/02/2024


class ColumnFormat(NamedTuple):
    """What one column's text had, and its values no longer show."""

    sign: str = ""  # of a currency, or of percent
    day_first: bool | None = None
    missing: tuple[str, ...] = ()  # words among dates, such as "pending"
    text: bool = False  # whether its words are learnt from, whatever it looks like
    commonest: tuple[str, ...] = ()  # of each set of levels that look alike, such as Red and red
    encoder: str = ""  # a pretrained one that is to read it too

    @classmethod
    def of(cls, fields: dict[str, Any]) -> "ColumnFormat":
        """From `_asdict`, also after a trip through JSON."""
        order = None if fields["day_first"] is None else bool(fields["day_first"])
        missing = tuple(map(str, fields["missing"]))
        commonest = tuple(map(str, fields.get("commonest", ())))
        text, encoder = bool(fields.get("text")), str(fields.get("encoder", ""))
        return cls(str(fields["sign"]), order, missing, text, commonest, encoder)


class CellReader:
    """Reads the cells of one table as numbers, times or a category.

    `given` is the notation that the user named or the table shows, and `usual` fills what it lacks.
    """

    unit = "row"  # what the number of a row counts
    tidies = False  # whether a category's cells are spelt as `level` says, as a file's are
    untyped: Collection[str] = ()  # columns of text of no declared type
    signed: Collection[str] = ()  # a sheet's columns whose sign comes from a number format

    def __init__(self, given: Notation, usual: Notation) -> None:
        self.given, self.formats = given, dict[str, ColumnFormat]()
        self.missing = tuple(sorted({*given.missing, *usual.missing}))
        self.decimal = given.decimal or usual.decimal
        self.day_first = usual.day_first if given.day_first is None else given.day_first

    @property
    def notation(self) -> Notation:
        """That of the cells read so far."""
        orders = {found.day_first for found in self.formats.values()} - {None}
        day_first = orders.pop() if len(orders) == 1 else None if orders else self.day_first
        return Notation(self.decimal, self.missing, day_first)

    def format(self, name: str) -> ColumnFormat:
        """That of the column's cells read so far."""
        return self.formats.get(name) or ColumnFormat()

    def remember(self, name: str, **found: Any) -> None:
        self.formats[name] = self.format(name)._replace(**found)

    def level(self, name: str, text: str, *, exact: bool = False) -> str:
        """A category's tidied value, or "" if it is missing. NA may be a real value.

        Unless they must be `exact`, 1.0 and 1 in untyped text are one value, since a missing value
        turns a column's 1 into 1.0.
        """
        if (text := tidy(text)) == "?" or text in self.missing or text in ERROR_CELLS:
            return ""
        if exact or name not in self.untyped:
            return text
        if self.decimal == "," and _WITH_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        text = whole[1] if "." in text and (whole := _WHOLE.fullmatch(text)) else text
        return "" if text in self.missing else text

    def category(self, name: str, cells: Cells, *, exact: bool = False) -> pd.Categorical:
        codes, distinct = factorize(cells)
        seen = np.full(len(distinct) + 1, not pa.types.is_dictionary(cells.type))
        if not seen[0]:  # a stored dictionary may hold values that no row does
            seen[codes] = True
        values = [
            self.level(name, text, exact=exact) if text and is_seen else ""
            for text, is_seen in zip(to_text(distinct).to_pylist(), seen.tolist(), strict=False)
        ]
        levels = sorted(set(values) - {""})
        places = {level: place for place, level in enumerate(levels)}
        small = np.min_scalar_type(-len(levels) - 2)
        recoded = np.array([*(places.get(value, -1) for value in values), -1], dtype=small)
        return pd.Categorical.from_codes(recoded.take(codes), levels, validate=False)

    def decimal_of(self, name: str, texts: Cells) -> str | None:
        """The table's decimal mark. Text of a declared type has only its own cells to show one."""
        if self.decimal or name in self.untyped:
            return self.decimal
        return decimal_mark(sample(texts, 500).to_pylist())

    def numbers(self, name: str, cells: Cells) -> Numbers:
        """Numbers, missing values and words. Booleans are 0 and 1, and times are seconds."""
        if is_text(cells):
            numbers = read_numbers(cells, self.decimal_of(name, cells), self.missing)
            if (signs := symbols(numbers.spellings)) and not numbers.words.any():
                if len(signs) > 1:
                    mixed = " and ".join(signs)
                    raise InputError(f"Column {name!r} mixes {mixed}. Convert it to one.")
                self.remember(name, sign=signs[0])
            return numbers
        kind = (cells := plain(cells)).type
        if pa.types.is_temporal(kind):
            values = seconds_of(cells)
        elif is_printed_decimal(cells):
            values = to_numpy(cells.cast(pa.string()).cast(pa.float64()))
        elif pa.types.is_primitive(kind) or pa.types.is_null(kind):
            values = to_numpy(cells.cast(pa.float64(), safe=False))
        else:
            return self.numbers(name, to_text(cells))
        blank_missing(values, self.missing, None)
        return Numbers(values, np.zeros(len(values), bool))

    def amounts(self, name: str, cells: Cells, rows: Ints) -> Floats:
        """A column that must hold numbers, such as weights. `rows` are their places in the file."""
        values, words = self.numbers(name, cells)[:2]
        if words.any():
            where = self.at(rows, cells, int(words.argmax()))
            raise InputError(f"Column {name!r} must hold numbers, but {where}.")
        return values

    def dates(self, name: str, cells: Cells, learnt: bool | None = None) -> Times:
        """Cells that are meant as dates. A number is one of seconds since 1970.

        `learnt` is whether the column had its day first when a model was fitted to it.
        """
        order = self.format(name).day_first
        if not is_text(cells):
            times = Times(*self.numbers(name, cells)[:2])
        else:
            orders = order, self.given.day_first, learnt, self.day_first
            usual = next((known for known in orders if known is not None), None)
            times = read_dates(self._without_missing(cells), usual)
        if times.day_first is not None:
            if order not in (None, times.day_first):
                raise InputError(
                    f"Later dates in column {name!r} have their day and month in another order "
                    "than the first ones were read in. Give --day-first or --month-first."
                )
            self.remember(name, day_first=times.day_first)
        for mark in self.missing:
            times.seconds[times.seconds == read_dates(as_cells([mark]), True).seconds] = np.nan
        return times

    def durations(self, name: str, cells: Cells) -> Times:
        if not is_text(cells):
            return Times(*self.numbers(name, cells)[:2])
        return Times(*parse_durations(self._without_missing(cells)))

    def at(self, rows: Ints, cells: Cells, place: int) -> str:
        """Words such as "line 7 has 'oops'"."""
        return f"{self.unit} {rows[place]:,} has {text_at(cells, place)[:60]!r}"

    def _without_missing(self, cells: Cells) -> Cells:
        if not self.missing:
            return cells
        cells = pc.utf8_trim_whitespace(to_text(cells))
        return pc.if_else(pc.is_in(cells, as_cells(self.missing)), None, cells)


def is_printed_decimal(cells: Cells) -> bool:
    """Whether a file's numbers are read as they print, which is how a CSV file of them is read."""
    return bool(pa.types.is_float32(cells.type) or pa.types.is_decimal(cells.type))


def as_times(seconds: Floats, cells: Cells, is_date: bool, zoned: bool = False) -> Any:
    """Seconds as pandas holds dates or durations, in the time zone of the `cells`, if any."""
    ticks = np.rint(seconds * 1e6)
    ticks[~(np.abs(ticks) < 9e18)] = np.iinfo(np.int64).min  # which is NaT
    ticks = ticks.astype(np.int64)
    if not is_date:
        return ticks.view("m8[us]")
    zone = getattr(cells.type, "tz", None) or ("UTC" if zoned else None)
    dates = pd.array(ticks.view("M8[us]"), copy=False)
    return dates.tz_localize("UTC").tz_convert(zone) if zone else dates
