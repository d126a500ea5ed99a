"""Numbers, and booleans as 0 and 1."""

import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain.data import cells
from woodgrain.data.kinds.base import Converted, Kind, Known, unreadable
from woodgrain.reading import dates, numerals
from woodgrain.reading.arrays import Cells, factorize, plain, sample, to_numpy
from woodgrain.reading.names import tidy
from woodgrain.reading.notation import CellReader
from woodgrain.reading.numerals import parse_number, parse_numbers, read_numbers, symbols

_PLAIN = (float, int, bool)
_SIGNS_IN_NAMES = {
    "$": "usd|dollars?",
    "€": "eur|euros?",
    "£": "gbp",
    "¥": "jpy|cny|yen",
    "₹": "inr",
    "%": "pct|percent|percentage",
}
_LARGEST_FRACTION = 5  # a column that is often beyond this holds no fractions


class NumberKind(Kind):
    name = "number"
    plain = True

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        if held == "number":
            return Converted(cells.as_floats(column))
        if held not in ("text", "mixed"):
            return None
        some = cells.some_texts(column)
        decimal, amounts = reader.decimal_of(name, some), numerals.are_amounts(some)
        if held == "text" and declared and not amounts and not _is_measured(column, decimal):
            return None
        texts = cells.as_texts(column)
        values, words, _ = reader.numbers(name, texts)
        if not (amounts or numerals.are_meant_as_numbers(values, texts.filter(words))):
            return None
        if words.any():
            cell = str(column.iloc[row := int(words.argmax())])
            remedy = (
                numerals.UNCLEAR_MARK if numerals.is_numeral(cell) else "Correct or empty that cell"
            )
            raise InputError(
                f"Column {name!r} holds numbers, but row {row + 1} has {cell!r}. {remedy}, or pass "
                "a frame in which the column has the category dtype."
            )
        return Converted(values)

    def match(self, known: Known, column: pd.Series, held: str, reader: CellReader) -> Converted:
        if held == "number":
            return Converted(cells.as_floats(column))
        if held in ("date", "duration"):
            return _as_seconds(known, cells.seconds(column, held), column)
        if held not in cells.TEXTS:
            return unreadable(column)
        texts = cells.as_texts(column)
        if read_numbers(some := sample(texts, 100), reader.decimal, reader.missing).words.any():
            if dates.look_like_dates(some):
                return _as_seconds(known, reader.dates(known.name, texts).seconds, column)
            if dates.look_like_durations(some, True):
                return _as_seconds(known, reader.durations(known.name, texts).seconds, column)
        return _of_text(known, texts, reader)

    def match_few(self, known: Known, cells: list[Any]) -> Converted | None:
        fine = all(type(cell) in _PLAIN for cell in cells)
        return Converted(np.array(cells, np.float64)) if fine else None


def _is_measured(column: pd.Series, decimal: str | None) -> bool:
    """Whether declared text would serve badly as a category, and is plainly a measurement.

    That is what `pandas.read_csv` makes of a column of numbers with one blank or "?" among them.
    """
    if parse_numbers(cells.some_texts(column), decimal)[1].any():
        return False
    texts = plain(cells.as_texts(column)).unique().drop_null()
    numbers, words = parse_numbers(texts, decimal)
    if len(texts) <= numerals.MOST_NUMERALS_IN_A_CATEGORY or words.any():
        return False
    numbers = numbers[np.isfinite(numbers)]
    if len(np.unique(numbers)) < len(numbers) or any(map(numerals.is_code, texts.to_pylist())):
        return False
    marked = numerals.FEW_VALUES < len(numbers) < len(texts)
    return bool(marked or (2 * len(numbers) > column.count() and (numbers % 1).any()))


def _as_seconds(known: Known, seconds: Floats, column: pd.Series) -> Converted:
    """Times, for a model that may know them only as seconds: by --use, or in a file of format 1."""
    if known.quantiles is not None:
        low, high = known.quantiles[[0, -1]]
        seconds = np.where(abs(seconds - (low + high) / 2) <= 10 * abs(high), seconds, np.nan)
    failed = np.isnan(seconds)
    numbers, words = parse_numbers(cells.as_texts(column[failed]))
    failed[failed] = words | ~np.isnan(numbers)  # all but the marks of a missing value
    return Converted(seconds, failed)


def _of_text(known: Known, texts: Cells, reader: CellReader) -> Converted:
    """All at once, and then once more each distinct cell whose meaning depends on the model."""
    values, failed, spellings = read_numbers(texts, reader.decimal, reader.missing)
    patterns = []
    if set(symbols(spellings)) - {known.format and known.format.sign}:
        patterns.append(f"[{numerals.SYMBOLS}\uff04\uff05]")
    if any(text.lower() in numerals.TRUTHS for text in spellings):
        patterns.append("true|false")
    if reader.given.decimal is None:
        patterns.append(numerals.UNCLEAR)
    doubtful = failed.copy()
    if patterns:
        found = pc.match_substring_regex(plain(texts), "|".join(patterns), ignore_case=True)
        doubtful |= to_numpy(found.fill_null(False)) & ~np.isnan(values)
    if doubtful.any():
        codes, distinct = factorize(plain(texts).filter(doubtful))
        read = [_number(known, tidy(text), reader) for text in distinct.to_pylist()]
        values[doubtful] = np.array(read, np.float64)[codes]
        failed[doubtful] = np.isnan(values[doubtful])
    return Converted(values, failed)


def _number(known: Known, text: str, reader: CellReader) -> float | None:
    """What a cell means in this column, if that is plain."""
    quantiles = known.quantiles
    if (truth := numerals.TRUTHS.get(text.lower())) is not None:
        return truth if quantiles is None or np.isin(quantiles, (0, 1)).all() else None
    if unit := _unit_in(known.name):
        text = re.sub(rf"(?i)(?<=\d) ?{re.escape(unit)}$", "", text)
    value = parse_number(text, reader.decimal)
    if reader.given.decimal is None:
        value = _by_either_mark(text, reader.decimal, quantiles)
    if value is None or not (signs := symbols([text])):
        return value
    if known.format and known.format.sign:
        return value if signs == [known.format.sign] else None
    # A sheet's number format changes no value, and an old model file does not know its signs.
    fits = known.format is None or known.name in reader.signed or _is_in_name(signs[0], known.name)
    if signs == ["%"]:
        return _percentage(known, value, reader, fits)
    if not fits:
        return None
    if not reader.format(known.name).sign:  # the model knows no currency, but there is only one
        reader.remember(known.name, sign=signs[0])
    return value if signs == [reader.format(known.name).sign] else None


def _unit_in(name: str) -> str | None:
    """The last word of a name such as "weight (kg)", which a cell may repeat."""
    words = re.findall(r"[^\W\d_]+", name)
    return words[-1] if words and "per" not in words and "/" not in name else None


def _is_in_name(sign: str, name: str) -> bool:
    return sign in name or bool(re.search(rf"(?i)(\b|_)({_SIGNS_IN_NAMES[sign]})(\b|_)", name))


def _by_either_mark(text: str, usual: str | None, quantiles: Floats | None) -> float | None:
    """A number in a table that has not shown its decimal mark. The training rows settle 8.000."""
    readings = {parse_number(text, mark) for mark in ".,"} - {None}
    if len(readings) < 2:
        return next(iter(readings), None)
    default = parse_number(text, usual)
    if quantiles is None:
        return default
    small, large = sorted((x for x in readings if x is not None), key=abs)
    sizes, whole = np.abs(quantiles), not (quantiles % 1).any()
    least, most = sizes.min() / 10, sizes.max() * 2
    fits = [x for x in (small, large) if least <= abs(x) <= most and not (whole and x % 1)]
    if len(fits) == 1:
        return fits[0]
    return None if whole and fits and default == small else default


def _percentage(known: Known, value: float, reader: CellReader, fits: bool) -> float | None:
    """90% for a model that learnt from numbers with no sign: 0.9, or 90 if the sign `fits`."""
    sizes = np.zeros(1) if known.quantiles is None else np.abs(known.quantiles)
    if np.quantile(sizes, 0.8) > _LARGEST_FRACTION:
        return value if fits else None
    if known.format is None:  # as the release that stored the model read it
        return value / 100 if known.name in reader.signed else value
    return value / 100 if sizes.max() <= 1 or known.name in reader.signed else None


def advice_on(texts: list[str]) -> str | None:
    """How to convert a sample of declared text, if it looks like numbers."""
    if parse_numbers(texts)[1].mean() <= 0.1:
        return 'convert it with pandas.to_numeric(column, errors="coerce")'
    if sum(map(numerals.is_numeral, texts)) >= 0.9 * len(texts):  # such as 12,5 or 1,250
        return "give pandas.read_csv its decimal or thousands"
    return None
