"""Decide the type of each column of a file: number, category, text, date, duration or none.

A type that the file declares is kept. Only untyped text is inferred.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, listed
from woodgrain.reading import dates
from woodgrain.reading.arrays import Cells, is_text, plain, sample, text_at, to_numpy
from woodgrain.reading.names import look_alikes, suggests_code, suggests_date, suggests_identifier
from woodgrain.reading.notation import as_times
from woodgrain.reading.numerals import (
    ERROR_CELLS,
    FEW_VALUES,
    LEAST_ROWS,
    MISSING_MARKS,
    NOT_AVAILABLE,
    UNCLEAR,
    Numbers,
    are_amounts,
    are_meant_as_numbers,
    is_code,
    is_numeral,
    read_numbers,
    respelled,
    symbols,
)
from woodgrain.reading.reader import TableReader
from woodgrain.reading.text import is_text_column

_DIGITS = re.compile(r"\d[\d.,]*")
# What may stand around a number that is still meant as one: a unit, an accountant's sign, or
# more numbers, where the separator was mistaken.
_WITH_UNIT = re.compile(
    r"-?0 ?[^\d\s_-]{1,8}|\([$€£¥₹]? ?0 ?[$€£¥₹]?\)|0-|-?0([ ;|\t]+-?0)+( \S+)?"
)
_MEASURED = re.compile(r"-?\d+([.,]\d+ ?| )[^\d\s]+")  # so plainly that it counts in declared text
_NINES = re.compile(r"-99+|999+")

_TOO_FEW_TO_JUDGE = 10
_ENOUGH_REPEATED = 200  # values that recur, from which a model can learn whatever the others do
_SAMPLE = 500

# Notes, each written once for all the columns that it is true of.
_EMPTY = "Left out {}: no cell is filled."
_IDENTIFIER = "Left out {}, taken as an identifier (--use keeps a column)."
_LONE = "Left out {}, taken as identifiers or addresses: few values repeat (see --text, --use)."
_TEXT = "Read {} as text, whose words are learnt from (see --categorical and --drop)."
_COUNTER = "Kept {}, though it only counts the rows. If it is an identifier, --drop it."
_CODES = (
    "Read {} as numbers. If they are codes, give --categorical or --drop; if they tie rows "
    "together, as a patient's does, --group."
)
_PADDED = "Read {} as a category of codes, which would lose digits as numbers (see --use)."
_MIXED = "Read {} as a category, since it mixes numbers with words."
_AS_TEXT = "The file stores {} as text. To read that as numbers or dates, give it to --use."
_MISTYPED = "Read {} as numbers or dates, though stored as text (see --categorical)."
_ALIKE = "In {{}}, {} look alike, but are kept apart. If they mean the same, spell them alike."
_NUMBERED_DAYS = "Read the numbers in {} as dates (--use keeps them as numbers)."
_SECONDS = "Read {} as seconds. Without --use, a model also gets a date's weekday and season."


@dataclass
class ColumnTyper:
    """Reads columns one at a time, and remembers what it assumed of each."""

    source: TableReader
    rows: Ints  # each row's number in the file
    categorical: Collection[str]
    use: Collection[str]
    text: Collection[str] = ()
    _assumed: dict[str, dict[str, None]] = field(default_factory=lambda: defaultdict(dict))

    def read(self, name: str, cells: Cells) -> Any:
        """The column as pandas holds it, or None if it is left out."""
        if name in self.text:
            return self._text(name, self.source.category(name, cells))
        if name in self.categorical:
            return self.source.category(name, cells)
        if cells.null_count == len(cells) and self._leaves_out(name, _EMPTY):
            return None
        if name in self.source.categories:
            return self._category(name, cells)
        if pa.types.is_temporal(cells.type):
            return self._times(name, cells, dates.holds_dates(cells))
        if not is_text(cells):
            numbers = self.source.numbers(name, cells)
            read = self._category if numbers.words.any() else self._numbers
            return read(name, cells, numbers)
        if name in self.source.untyped or name in self.use:
            return self._inferred(name, cells)
        if self._is_mistyped(cells):
            self.note(_MISTYPED, name)
            return self._inferred(name, cells)
        return self._category(name, cells)

    def read_order(self, name: str, cells: Cells) -> Any:
        """A column that puts the rows in order of time: dates, durations or numbers."""
        words = bool(self.source.numbers(name, cells[:_SAMPLE]).words.any())
        is_date = dates.holds_dates(cells) or (words and not self._are_durations(cells, True))
        if words or pa.types.is_temporal(cells.type):
            times = (self.source.dates if is_date else self.source.durations)(name, cells)
            values, column = times.seconds, as_times(times.seconds, cells, is_date, times.zoned)
        else:
            column = values = self.source.numbers(name, cells).values
        if (faults := ~np.isfinite(values)).any():
            raise InputError(
                f"Column {name!r} must give each row a date or a number (--time), but "
                f"{self.source.at(self.rows, cells, int(faults.argmax()))}."
            )
        return column

    def notes(self) -> list[str]:
        return [note.replace("{}", listed(names, 8), 1) for note, names in self._assumed.items()]

    def note(self, note: str, name: str) -> None:
        self._assumed[note][name] = None

    def _leaves_out(self, name: str, reason: str | None) -> bool:
        if reason is None or name in self.use:
            return False
        # A separator at the end of each line is not worth a note.
        if reason != _EMPTY or name not in self.source.unnamed:
            self.note(reason, name)
        return True

    def _inferred(self, name: str, cells: Cells) -> Any:
        numbers = None
        if len(cells) <= 4 * _SAMPLE or self._share_of_words(name, sample(cells, 200)) < 0.75:
            numbers = self.source.numbers(name, cells)
            if are_meant_as_numbers(numbers.values, cells.filter(numbers.words)):
                return self._numbers(name, cells, numbers)
        if dates.look_like_dates(some := sample(cells, _SAMPLE)):
            return self._times(name, cells, is_date=True)
        if self._are_durations(some):
            return self._times(name, cells, is_date=False)
        return self._category(name, cells, numbers)

    def _is_mistyped(self, cells: Cells) -> bool:
        """Whether declared text is dates or measurements, which would be lost as a category.

        In a sheet, where any cell may turn to text by accident, that holds even if they repeat.
        """
        some, in_sheet = sample(cells, _SAMPLE), self.source.raw.laid_out
        texts = some.unique()
        if are_amounts(texts):
            return True
        lone = len(texts) >= _TOO_FEW_TO_JUDGE and len(texts) > len(some) / 2
        if not (in_sheet or lone):
            return False
        if dates.look_like_dates(texts):
            return True
        if not (lone and any(map(is_numeral, texts[:_TOO_FEW_TO_JUDGE].to_pylist()))):
            return False
        values, words, _ = read_numbers(texts, self.source.decimal, self.source.missing)
        values = values[~np.isnan(values)]
        measured = not _are_whole(values) or (in_sheet and not any(map(is_code, texts.to_pylist())))
        return bool(measured and not words.any() and len(np.unique(values)) == len(values))

    def _share_of_words(self, name: str, texts: Cells) -> float:
        words = read_numbers(texts, self.source.decimal_of(name, texts), self.source.missing).words
        return float(words.sum() / max(1, len(texts)))

    def _are_durations(self, cells: Cells, surely: bool = False) -> bool:
        """A few terms such as "30 days" and "60 days" are a category."""
        some = sample(cells, _SAMPLE)
        return dates.look_like_durations(some, surely or len(some.unique()) > FEW_VALUES)

    def _times(self, name: str, cells: Cells, is_date: bool) -> Any:
        if cells.type == pa.timestamp("us") and not (self.source.missing or name in self.use):
            return to_numpy(cells)
        try:
            times = (self.source.dates if is_date else self.source.durations)(name, cells)
        except dates.AmbiguousDatesError as doubt:
            raise InputError(f"In column {name!r}, {doubt}") from None
        if 2 * (faults := int(times.unreadable.sum())) > np.isfinite(times.seconds).sum():
            return self._category(name, cells)  # codes that only have the shape of dates
        if faults:
            where = self.source.at(self.rows, cells, int(times.unreadable.argmax()))
            cells_are = counted(faults, "cell is", "cells are")
            self.note(f"In {{}}, {cells_are} no date or time, and read as missing: {where}.", name)
            # A word that recurs, such as "pending", will be missing in new rows too. A slip is not.
            words = Counter(map(str.strip, plain(cells).filter(times.unreadable).to_pylist()))
            self.source.remember(name, missing=tuple(w for w in words if words[w] >= LEAST_ROWS))
        if name in self.use and (name in self.source.untyped or not is_text(cells)):
            self.note(_SECONDS, name)
            return times.seconds
        return as_times(times.seconds, cells, is_date, times.zoned)

    def _numbers(self, name: str, cells: Cells, numbers: Numbers) -> Any:
        values, words, spellings = numbers
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
        whole = bool(np.isfinite([low, high]).all()) and _are_whole(values)
        counts_rows = whole and _counts_rows(values, high - low)
        reason = _EMPTY if np.isnan(low) else None
        if whole and self._is_numeric_identifier(name, values, counts_rows):
            reason = _IDENTIFIER
        if self._leaves_out(name, reason):
            return None
        if words.any() or np.isinf([low, high]).any():
            self._refuse_stray_cell(name, cells, int((words | np.isinf(values)).argmax()))
        if name not in self.use:
            if suggests_date(name) and (seconds := dates.numbers_as_dates(values)) is not None:
                self.note(_NUMBERED_DAYS, name)
                return as_times(seconds, cells, is_date=True)
            if whole and _are_codes(name, cells, max(high, -low)):
                self.note(_PADDED, name)
                return self.source.category(name, cells)
            if counts_rows or (whole and suggests_code(name)):
                self.note(_COUNTER if counts_rows else _CODES, name)
        for mark in sorted({*spellings} - {"", "?", *self.source.missing}):
            if mark.lower() in MISSING_MARKS:
                self.note(f"Among the numbers of {{}}, {mark!r} is read as missing.", name)
        if self.source.decimal is None and is_text(cells):
            self._check_points(name, plain(cells))
        for symbol in symbols(spellings):
            self.note(f"Read {{}} as numbers, without the {symbol} sign.", name)
        for mark in stand_ins(values, low, high):
            self.note(
                f"In {{}}, {mark} may stand for a missing value. If so, give --missing={mark}.",
                name,
            )
        return values

    def _check_points(self, name: str, texts: Cells) -> None:
        """Nothing in the file has shown whether a cell such as 1.250 means thousands."""
        if not pc.any(pc.match_substring(texts, ".")).as_py():
            return
        if not len(unclear := texts.filter(pc.match_substring_regex(texts, UNCLEAR))):
            return
        # Whatever writes 8.000 for eight does not write a bare 800 beside it.
        padded = unclear.filter(pc.match_substring_regex(unclear, r"0\D*$"))
        if (
            len(padded)
            and pc.any(pc.match_substring_regex(texts, r"^\D*[1-9]\d\d[^\d.]*$")).as_py()
        ):
            raise InputError(
                f"Column {name!r} has {text_at(padded, 0)!r} among whole numbers, so its point may "
                "part thousands. Name the --decimal mark: a comma if it does, and else a point."
            )
        self.note(f"In {{}}, {text_at(unclear, 0)!r} is read as a decimal (see --decimal).", name)

    def _refuse_stray_cell(self, name: str, cells: Cells, place: int) -> None:
        text = text_at(cells, place)
        unclear = respelled(text, ",") != respelled(text, ".")
        remedy = "name the --decimal mark" if unclear else "give it to --missing"
        raise InputError(
            f"Column {name!r} holds numbers, but {self.source.at(self.rows, cells, place)}. "
            f"Correct that cell, {remedy}, or give the column to --categorical or --drop."
        )

    def _is_numeric_identifier(self, name: str, values: Floats, counts_rows: bool) -> bool:
        """Distinct whole numbers may well be a measurement, so the name or place must agree."""
        first = name == self.source.names[0]
        if suggests_identifier(name) or (name in self.source.unnamed and (first or counts_rows)):
            filled = np.sort(values[~np.isnan(values)])
            return bool(1 + np.count_nonzero(np.diff(filled)) >= 0.9 * len(filled) > 1)
        return first and counts_rows and not self.source.raw.headed

    def _category(self, name: str, cells: Cells, numbers: Numbers | None = None) -> Any:
        column, inferred = None, name in self.source.untyped
        if name in self.use or not _seem_all_distinct(cells):
            column = self.source.category(name, cells)
        # A sample is enough to leave out a column of a million identifiers.
        judged = self.source.category(name, sample(cells, _SAMPLE)) if column is None else column
        values, counts = (
            judged.categories.tolist(),
            np.bincount(judged.codes + 1, minlength=len(judged.categories) + 1)[1:],
        )
        is_word = np.array([value.lower() not in MISSING_MARKS for value in values], bool)
        words = [value for value, word in zip(values, is_word, strict=True) if word]
        some, counts = words[:: len(words) // 200 + 1], counts[is_word]
        reason = self._lone_values(name, some, counts) if values else _EMPTY
        if inferred or (reason == _LONE and all(map(_MEASURED.fullmatch, some))):
            self._refuse_numbers_with_units(name, some, rarely_repeat=reason == _LONE)
        elif name not in self.source.categories and _could_be_parsed(some):
            self.note(_AS_TEXT, name)
        declared = name in self.source.categories and reason is None
        if not declared and is_text_column(name, words, counts):
            self.note(_TEXT, name)
            return self._text(name, self.source.category(name, cells) if column is None else column)
        if self._leaves_out(name, reason):
            return None
        if inferred and numbers and 2 * np.isfinite(numbers.values).sum() > counts.sum():
            self.note(_MIXED, name)
        if inferred and column is not None and column.isna().sum() > cells.null_count:
            for mark in sorted(ERROR_CELLS.intersection(plain(cells).unique().to_pylist())):
                self.note(f"In {{}}, the spreadsheet's error {mark!r} is read as missing.", name)
        if groups := look_alikes(values):
            self.note(_ALIKE.format(listed(values[place][:60] for place in groups[0])), name)
        for mark in (value for value in values if value.lower() in NOT_AVAILABLE):
            self.note(
                f"In {{}}, {mark!r} is read as a value. If it means missing, give --missing.", name
            )
        return self.source.category(name, cells) if column is None else column

    def _text(self, name: str, column: pd.Categorical) -> Array:
        self.source.remember(name, text=True)
        return np.asarray(column, dtype=object)

    def _lone_values(self, name: str, some: list[str], counts: Ints) -> str | None:
        """Why a column whose values seldom repeat is left out."""
        share = len(counts) / max(counts.sum(), 1)
        if share >= 0.9:
            if suggests_identifier(name) or name in self.source.unnamed:
                return _IDENTIFIER
            return _LONE if len(counts) >= _TOO_FEW_TO_JUDGE else None
        is_prose = sum(value.count(" ") for value in some) > 3 * len(some)
        learnable = (counts > 1).sum() >= _ENOUGH_REPEATED and not is_prose
        return _LONE if share > 0.5 and len(counts) > FEW_VALUES and not learnable else None

    def _refuse_numbers_with_units(self, name: str, some: list[str], rarely_repeat: bool) -> None:
        """Dropping such a column, or making a category of it, would lose a real measurement."""
        if some and all(map(is_numeral, some)):
            unclear = some[int(read_numbers(pa.array(some), self.source.decimal).words.argmax())]
            raise InputError(
                f"Column {name!r} has {unclear!r}, and the file leaves in doubt what its mark "
                "means. Name the --decimal mark, or give the column to --categorical."
            )
        shapes = [_DIGITS.sub("0", word) for word in some]
        with_unit = [word for word, s in zip(some, shapes, strict=True) if _WITH_UNIT.fullmatch(s)]
        numeric = len(with_unit) + sum(map(is_numeral, some)) >= 0.95 * len(some)
        if with_unit and numeric and len({s.lstrip("-") for s in shapes}) <= 4:
            if rarely_repeat and name not in self.use:
                raise InputError(
                    f"Column {name!r} has cells such as {with_unit[0][:60]!r}. Make them plain "
                    "numbers, check the --separator, or give the column to --categorical or --drop."
                )
            self.note(_MIXED, name)


def stand_ins(values: Array, low: float, high: float) -> list[str]:
    """The least and the greatest value, if it is all nines and stands far from the others."""
    found = []
    for end in (low, high):
        if end % 1 == 0 and _NINES.fullmatch(mark := f"{end:.0f}"):
            others = values[(values > low) if end == low else (values < high)]
            others = others[others != (high if _NINES.fullmatch(f"{high:.0f}") else end)]
            if len(others) >= _TOO_FEW_TO_JUDGE:
                distance = np.abs(others - end).min()
                if distance > np.ptp(others) or end < 0 <= others.min():
                    found.append(mark)
    return found


def _could_be_parsed(values: list[str]) -> bool:
    if values and dates.look_like_dates(pa.array(values)):
        return True
    measured = len(values) > FEW_VALUES or any("." in value for value in values)
    return measured and all(map(is_numeral, values))


def _are_whole(values: Floats) -> bool:
    return not any((np.floor(part) < part).any() for part in (values[:100], values))


def _counts_rows(values: Floats, span: float) -> bool:
    if span < 2 * _TOO_FEW_TO_JUDGE - 1 or span >= len(values):
        return False
    filled = ~np.isnan(values)
    return bool(span + 1 == filled.sum() and (np.diff(values[filled]) == 1).all())


def _are_codes(name: str, cells: Cells, largest: float) -> bool:
    """Whether whole numbers that repeat would merge as floats, or are codes such as zip 02134."""
    padded = False
    if is_text(cells):
        zeros = (cells := plain(cells)).filter(pc.starts_with(cells, "0")).unique().to_pylist()
        padded = any(text.isdigit() and len(text) > 1 for text in zeros)
    if largest < 2**53 and not padded:
        return False
    spellings = cells.unique().drop_null()
    if is_text(cells):
        spellings = spellings.filter(pc.match_substring_regex(spellings, "^-?[0-9]+$"))
    merged = len(np.unique(spellings.cast(pa.float64(), safe=False))) < len(spellings)
    return (merged or suggests_code(name)) and len(spellings) <= max(FEW_VALUES, len(cells) / 2)


def _seem_all_distinct(cells: Cells) -> bool:
    """Whether a long column has next to no repeats. If a tenth were, its sample would have 40."""
    if len(cells) - cells.null_count < 50_000 or pa.types.is_dictionary(cells.type):
        return False
    if len((some := sample(cells, 4 * _SAMPLE)).unique()) < 0.99 * len(some):
        return False
    rows = np.random.default_rng(0).choice(len(cells), int(20 * len(cells) ** 0.5), replace=False)
    some = cells.take(rows).drop_null()
    return len(some) - len(some.unique()) < 10 * (len(some) / len(rows))
