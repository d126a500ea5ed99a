"""Dates, as seconds since 1970 in UTC, and durations, as seconds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain.data import cells
from woodgrain.data.cells import Levels
from woodgrain.data.dates import (
    DAY,
    PARTS,
    Zone,
    as_seconds,
    as_times,
    calendar_part,
    date_text,
    duration_text,
)
from woodgrain.data.kinds.base import Converted, Kind, Known, unreadable
from woodgrain.data.steps import Calendar, Number, Step
from woodgrain.reading import dates
from woodgrain.reading.arrays import Cells, as_cells, plain, to_numpy
from woodgrain.reading.notation import CellReader
from woodgrain.reading.numerals import FEW_VALUES, parse_numbers

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns

_ZONED = r"(?i):\d\d([.,]\d+)? ?([ap]m ?)?(z|utc|gmt|(utc|gmt)?[-+]\d\d(:?\d\d)?)\s*$"
_LEAST_UNIX_TIME = 3e8  # smaller numbers that are dates count days, which have no zone


class DateKind(Kind):
    name = "date"
    dated = True
    drift_margin = 3653.0 * DAY  # new rows are nearly always later than the old

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        if held == "date":
            zone = cells.zone_of(column)
            return Converted(
                cells.seconds(column, held), zone=None if zone is None else Zone.of(zone)
            )
        if held != "text":
            return None
        # As a category, so many dates would tell nothing of any later one.
        if not dates.look_like_dates(cells.some_texts(column)) or column.nunique() <= FEW_VALUES:
            return None
        try:
            times = reader.dates(name, cells.as_texts(column))
        except dates.AmbiguousDatesError as doubt:
            advice = "In Python, convert the column with pandas.to_datetime."
            raise InputError(f"In column {name!r}, {doubt} {advice}") from None
        return None if times.unreadable.any() else Converted(times.seconds)

    def match(self, known: Known, column: pd.Series, held: str, reader: CellReader) -> Converted:
        if held == "date":
            seconds = _by_clock(cells.seconds(column, held), known.zone, cells.zoned(column))
            for mark in reader.missing:
                seconds[seconds == dates.parse_dates([mark], True)[0]] = np.nan
            return Converted(seconds)
        if held == "number":
            return self._of_numbers(known, cells.as_floats(column, reader.missing))
        if held not in cells.TEXTS:
            return unreadable(column)
        texts = _without_words(known, cells.as_texts(column))
        learnt = known.format.day_first if known.format else None
        seconds, failed, _, _ = reader.dates(known.name, texts, learnt)
        if known.zone is not None:
            zoned = pc.match_substring_regex(plain(texts), _ZONED).fill_null(False)
            seconds = _by_clock(seconds, known.zone, to_numpy(zoned))
        if failed.any():
            numbers, words = parse_numbers(texts.filter(failed), reader.decimal, reader.missing)
            seconds[failed] = read = self._of_numbers(known, numbers).values
            failed[failed] = words | (np.isnan(read) & ~np.isnan(numbers))
        return Converted(seconds, failed)

    def _of_numbers(self, known: Known, numbers: Floats) -> Converted:
        """Such as 20240131 or a spreadsheet's day number, or else seconds near those learnt."""
        if (seconds := dates.numbers_as_dates(numbers)) is None:
            seconds = numbers.copy()
            if known.quantiles is not None:
                low, high = known.quantiles[[0, -1]] + [-self.drift_margin, self.drift_margin]
                far = (numbers < low) | (numbers > high)
                distinct, codes = np.unique(numbers[far], return_inverse=True)
                each = map(dates.numbers_as_dates, distinct[:, None])
                seconds[far] = np.array([np.nan if x is None else x[0] for x in each])[codes]
        absolute = (seconds == numbers) | (numbers >= _LEAST_UNIX_TIME)
        failed = np.isnan(seconds) & ~np.isnan(numbers)
        return Converted(_by_clock(seconds, known.zone, absolute), failed)

    def match_few(self, known: Known, cells: list[Any]) -> Converted | None:
        if known.missing or not all(
            type(cell) is pd.Timestamp and (cell.tz is not None or known.zone is None)
            for cell in cells
        ):
            return None
        return Converted(as_seconds(np.array([cell.asm8 for cell in cells])))

    def learn(self, columns: Columns, j: int, ordinal: bool) -> tuple[Levels | None, list[Step]]:
        """The time itself, and each of its calendar parts that varies."""
        steps: list[Step] = [Number(j, np.nan)]
        for part in PARTS:
            values = calendar_part(columns.values[:, j], part, columns.zones.get(j))
            if np.fmin.reduce(values) < np.fmax.reduce(values):
                steps.append(Calendar(j, np.nan, part))
        return None, steps

    def to_pandas(self, values: Floats, levels: Levels | None, zone: Zone | None) -> Any:
        return pd.DatetimeIndex(as_times(values, "datetime64"), tz=zone and "UTC")

    def text(self, value: float, zone: Zone | None = None) -> str:
        return date_text(value, zone)


class DurationKind(Kind):
    """A length of time. A time of day is the time since midnight."""

    name = "duration"

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        return Converted(cells.seconds(column, held)) if held == "duration" else None

    def match(self, known: Known, column: pd.Series, held: str, reader: CellReader) -> Converted:
        if held == "duration":
            return Converted(cells.seconds(column, held))
        if held == "number":
            return Converted(cells.as_floats(column, reader.missing))
        if held not in cells.TEXTS:
            return unreadable(column)
        texts = _without_words(known, cells.as_texts(column))
        seconds, failed, _, _ = reader.durations(known.name, texts)
        if np.isnan(seconds).all():  # plain seconds; among clock times, 90 may mean minutes
            seconds, failed = parse_numbers(texts, reader.decimal, reader.missing)
        return Converted(seconds, failed)

    def to_pandas(self, values: Floats, levels: Levels | None, zone: Zone | None) -> Any:
        return as_times(values, "timedelta64")

    def text(self, value: float, zone: Zone | None = None) -> str:
        return duration_text(value)


def _without_words(known: Known, texts: Cells) -> Cells:
    """Words such as "pending", which the training file had too, are missing values."""
    if not (known.format and known.format.missing):
        return texts
    texts = pc.utf8_trim_whitespace(plain(texts))
    return pc.if_else(pc.is_in(texts, as_cells(known.format.missing)), None, texts)


def _by_clock(seconds: Floats, zone: Zone | None, zoned: Any) -> Floats:
    """Times that have no zone of their own are read by the clock of `zone`."""
    return seconds if zone is None else np.where(zoned, seconds, zone.from_clock(seconds))
