"""An open table, whose cells `read_table` and `predict` both read under the same rules."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain.reading.arrays import Cells, as_cells, factorize, is_text, plain, to_numpy, to_text
from woodgrain.reading.dates import Times, parse_durations, read_dates, seconds_of
from woodgrain.reading.formats.base import RawTable, ReadOptions, placeholder
from woodgrain.reading.formats.rows import data_rows, in_their_places
from woodgrain.reading.names import tidy
from woodgrain.reading.notation import Notation
from woodgrain.reading.numerals import Numbers, blank_missing, read_numbers, symbols

_THOUSANDS = r"^[^\d.]*[1-9]\d{0,2}\.\d{3}\D*$"  # as a German file would mean it
_WITH_COMMA = re.compile(r"-?\d+,\d+")
_WHOLE = re.compile(r"(-?\d+)\.0+")


class TableReader:
    """A table's names, its rows in batches, and each column as numbers, times or a category.

    `usual` is the notation to take wherever the file shows none.
    """

    def __init__(self, raw: RawTable, reading: ReadOptions, usual: Notation | None = None) -> None:
        self.raw, usual = raw, usual or Notation()
        self.notes, self.unit = raw.notes, raw.unit
        self.names = _distinct_names(raw.names, self.notes)
        self.unnamed = {self.names[place] for place, own in enumerate(raw.names) if not tidy(own)}
        self.untyped = {self.names[place] for place in raw.untyped}
        self.categories = {self.names[place] for place in raw.categories}
        self.unused = {self.names[place]: why for place, why in raw.unused.items()}
        self.percent = {self.names[place] for place in raw.percent}
        self.no_data = raw.no_data
        self.label = None if raw.label is None else self.names[raw.label]
        self.missing = tuple(sorted({*reading.missing, *usual.missing}))
        self.decimal = reading.decimal or raw.decimal or usual.decimal
        self.day_first = usual.day_first if reading.day_first is None else reading.day_first
        self._orders: dict[str, bool] = {}  # whether each column's dates were read day first
        if raw.decimal == "," and reading.decimal is None and self.untyped:
            self.notes.append("Numbers are read with a decimal comma (see --decimal).")

    @property
    def notation(self) -> Notation:
        """That of the cells read so far."""
        orders = set(self._orders.values())
        day_first = orders.pop() if len(orders) == 1 else None if orders else self.day_first
        return Notation(self.decimal, self.missing, day_first)

    def batches(
        self,
        names: Collection[str],
        spelled: Collection[str | None],
        *,
        empty_rows: bool,
        known: Collection[str] = (),
    ) -> Iterator[tuple[Ints, dict[str, Cells]]]:
        """The rows' numbers in the file, and those columns.

        Text that is plainly decimals may come as numbers, unless it is wanted as it is `spelled`.
        With `empty_rows`, an empty row keeps its place unless only such rows follow, and so does
        each row in `no_data`, with null cells. `known` values never mark a row of totals.
        """
        wanted = set(names)
        places = {place: name for place, name in enumerate(self.names) if name in wanted}
        batches = data_rows(self.raw, {p: name in spelled for p, name in places.items()}, known)
        for batch in in_their_places(self.raw, batches) if empty_rows else batches:
            yield batch.rows, {name: batch.columns[place] for place, name in places.items()}

    def category(
        self, name: str, cells: Cells, known: Collection[str] = (), *, exact: bool = False
    ) -> pd.Categorical:
        """Tidied values. Only an empty cell, ? and --missing are gaps: NA may be a real value.

        Of the ways to spell a value, one that is `known` comes first. Unless they must be `exact`,
        1.0 and 1 in untyped text are one value, since a gap turns a column's 1 into 1.0.
        """
        codes, distinct = factorize(cells)
        # A model that learnt from a frame may know ? as a value.
        gaps = {"", *self.missing, *({"?"} - set(map(tidy, known)))}
        merge = name in self.untyped and not exact
        seen = np.full(len(distinct) + 1, not pa.types.is_dictionary(cells.type))
        if not seen[0]:  # a stored dictionary may hold values that no row does
            seen[codes] = True
        values = []
        for text, is_seen in zip(to_text(distinct).to_pylist(), seen.tolist(), strict=False):
            value = tidy(text) if text and is_seen else ""
            if value in gaps:
                value = ""
            elif known:
                forms = (text, value, self._as_numeral(value), _TRUTHS.get(value.lower(), value))
                value = next((form for form in forms if form in known), forms[1 + merge])
            elif merge:
                value = self._as_numeral(value)
            values.append(value)
        levels = sorted(set(values) - gaps)
        places = {level: place for place, level in enumerate(levels)}
        small = np.min_scalar_type(-len(levels) - 2)
        recoded = np.array([*(places.get(value, -1) for value in values), -1], dtype=small)
        return pd.Categorical.from_codes(recoded.take(codes), levels, validate=False)

    def numbers(self, name: str, cells: Cells) -> Numbers:
        """The cells as numbers, gaps and words. Booleans are 0 and 1, and times are seconds."""
        if is_text(cells):
            numbers = read_numbers(cells, self.decimal, self.missing)
            if len(signs := symbols(numbers.spellings)) > 1 and not numbers.words.any():
                raise InputError(f"Column {name!r} mixes {' and '.join(signs)}. Convert it to one.")
            return numbers
        kind = (cells := plain(cells)).type
        if pa.types.is_temporal(kind):
            values = seconds_of(cells)
        elif pa.types.is_float32(kind) or pa.types.is_decimal(kind):
            # As the decimals that they print as, which is how a CSV file of them is read.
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
            text = str(cells[int(words.argmax())].as_py())[:60]
            raise InputError(
                f"Column {name!r} must hold numbers, but {self.unit} {rows[words.argmax()]:,} has "
                f"{text!r}."
            )
        return values

    def dates(self, name: str, cells: Cells) -> Times:
        """Cells that are meant as dates. A number is one of seconds since 1970."""
        if not is_text(cells):
            times = Times(*self.numbers(name, cells)[:2])
        else:
            times = read_dates(self._without_missing(cells), self._orders.get(name, self.day_first))
        if times.day_first is not None and (
            self._orders.setdefault(name, times.day_first) != times.day_first
        ):
            raise InputError(
                f"Later dates in column {name!r} have their day and month in another order than "
                "the first ones were read in. Give --day-first or --month-first."
            )
        for mark in self.missing:
            times.seconds[times.seconds == read_dates(as_cells([mark]), True).seconds] = np.nan
        return times

    def durations(self, name: str, cells: Cells) -> Times:
        if not is_text(cells):
            return Times(*self.numbers(name, cells)[:2])
        return Times(*parse_durations(self._without_missing(cells)))

    def unclear_decimal(self, cells: Cells) -> int | None:
        """The place of a cell such as 1.250, if nothing has shown whether it means thousands."""
        if self.decimal or not is_text(cells):
            return None
        if not pc.any(pc.match_substring(cells := plain(cells), ".")).as_py():
            return None
        place = pc.index(pc.match_substring_regex(cells, _THOUSANDS), True).as_py()
        return None if place < 0 else place

    def at(self, rows: Ints, cells: Cells, place: int) -> str:
        """Words such as "line 7 has 'oops'"."""
        return f"{self.unit} {rows[place]:,} has {text_at(cells, place)[:60]!r}"

    def _without_missing(self, cells: Cells) -> Cells:
        if not self.missing:
            return cells
        cells = pc.utf8_trim_whitespace(to_text(cells))
        return pc.if_else(pc.is_in(cells, as_cells(self.missing)), None, cells)

    def _as_numeral(self, text: str) -> str:
        if self.decimal == "," and _WITH_COMMA.fullmatch(text):
            text = text.replace(",", ".")
        return whole[1] if "." in text and (whole := _WHOLE.fullmatch(text)) else text


_TRUTHS = {"true": "True", "false": "False"}  # as a frame's booleans are spelt


def text_at(cells: Cells, place: int) -> str:
    return tidy(to_text(cells[place : place + 1])[0].as_py() or "")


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


def _distinct_names(given: list[str], notes: list[str]) -> list[str]:
    """Tidy the names, number those that repeat, and name the columns that have none."""
    names = [tidy(name) for name in given]
    if names and names[0].startswith("# "):  # NumPy writes its header as a remark
        names[0] = names[0][2:]
    taken = set(names)
    seen: set[str] = set()
    for place, name in enumerate(names):
        if not name or name in seen:
            names[place] = name or placeholder(place + 1)
            while names[place] in taken:
                names[place] += f" ({placeholder(place + 1)})" if name else "_"
            if name:
                notes.append(f"Column {place + 1} is also named {name!r}: now {names[place]!r}.")
        seen.add(name)
    return names
