"""Categories, and the columns that a model leaves out."""

from __future__ import annotations

import datetime
import numbers
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain.data import cells
from woodgrain.data.cells import MISSING, Levels, spelling
from woodgrain.data.dates import Zone, date_text
from woodgrain.data.kinds.base import Converted, Kind, Known, unreadable
from woodgrain.data.kinds.number import advice_on
from woodgrain.data.steps import OneHot, Ordinal, Step
from woodgrain.reading.arrays import as_cells
from woodgrain.reading.dates import look_like_dates
from woodgrain.reading.names import look_alikes, tidy
from woodgrain.reading.notation import CellReader, ColumnFormat
from woodgrain.reading.numerals import (
    ERROR_CELLS,
    MOST_NUMERALS_IN_A_CATEGORY,
    TRUTHS,
    parse_numbers,
)
from woodgrain.reading.numerals import FEW_VALUES as FEW_VALUES
from woodgrain.reading.numerals import LEAST_ROWS as LEAST_ROWS

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns

MOST_VALUES = 256  # the commonest levels get a 0/1 column each
PADDING = "\t\n\r\xa0\u202f\u3000\u200b\ufeff"  # these count as spaces; none is printable

_LEAST_REPEATED = 0.05  # of the filled cells; with fewer, it is an identifier
_SAMPLE = 200  # distinct values, which are enough to tell what some text looks like
_AS_SPACES = str.maketrans(PADDING, " " * len(PADDING))
_LOWER = {code: code + 32 for code in range(ord("A"), ord("Z") + 1)}
_WIDE = {code: code + 0xFEE0 for code in range(ord("!"), ord("~") + 1)}
_TRUTHS = TRUTHS | {"0": 0, "0.0": 0, "1": 1, "1.0": 1}


class CategoryKind(Kind):
    name = "category"
    coded = True

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        if held not in cells.TEXTS:
            return None
        values, levels = cells.as_category(column)
        note = _conversion_note(name, levels) if held == "text" and declared else None
        return Converted(values, levels=levels, note=note)

    def match(self, known: Known, column: pd.Series, held: str, reader: CellReader) -> Converted:
        if held in ("nested", "binary"):
            return unreadable(column)._replace(levels=())
        spellings = _spellings(known)

        def level(cell: Any) -> str:
            found = spellings.level(cell)
            if found is None and reader.tidies:
                cell = reader.level(known.name, spelling(cell))
                found = spellings.level(cell)
            return spelling(cell) if found is None else found

        values, levels = cells.as_category(column, level)
        return Converted(values, levels=levels)

    def match_few(self, known: Known, cells: list[Any]) -> Converted | None:
        if not all(type(cell) is str or (type(cell) is float and cell != cell) for cell in cells):
            return None
        spellings = _spellings(known)
        found = [spellings.level(cell) if cell == cell else MISSING for cell in cells]
        texts = [cell if level is None else level for cell, level in zip(cells, found, strict=True)]
        levels = tuple(sorted(set(texts) - {MISSING}))
        return Converted(np.array([levels.index(t) if t else np.nan for t in texts]), None, levels)

    def learn(self, columns: Columns, j: int, ordinal: bool) -> tuple[Levels | None, list[Step]]:
        """A 0/1 column for each common level, or with `ordinal` one column of their positions."""
        levels = (*(columns.levels[j] or ()), MISSING)
        codes = np.nan_to_num(columns.values[:, j], nan=len(levels) - 1).astype(np.int64)
        counts = np.bincount(codes, minlength=len(levels))
        filled, kept = counts[:-1], np.flatnonzero((counts > 0) & ~rare(counts))
        repeated = filled[filled > 1].sum() >= _LEAST_REPEATED * filled.sum()
        many = np.count_nonzero(counts) > FEW_VALUES
        if len(levels) == 1 or (many and not (repeated and filled.max() >= LEAST_ROWS)):
            return (), []
        known = tuple(levels[code] for code in kept.tolist())
        if ordinal:
            return known, [Ordinal(j, len(known))]
        return known, [OneHot(j, np.sort(np.argsort(-counts[kept], kind="stable")[:MOST_VALUES]))]

    def why_unused(self, levels: Levels | None) -> str:
        lone = "its values hardly repeat, as in an identifier"
        return lone if levels else super().why_unused(levels)

    def has_levels(self, levels: Levels | None) -> bool:
        return bool(levels)

    def to_pandas(self, values: Floats, levels: Levels | None, zone: Zone | None) -> Any:
        codes = np.nan_to_num(values, nan=-1).astype(int)
        return pd.Categorical.from_codes(codes, list(levels or ()))


class UnusedKind(CategoryKind):
    """It keeps its place among the columns. New rows need not have it."""

    name = "unused"
    used = False

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted:
        note = f"Column {name!r} is left out: it holds {held} values."
        return Converted(np.full(len(column), np.nan), levels=(), note=note)

    def has_levels(self, levels: Levels | None) -> bool:
        return levels == ()


class UnneededKind(UnusedKind):
    """A column that was tried, and that a scorecard then did without."""

    name = "unneeded"


def rare(counts: Ints) -> Bools:
    """From the rows of each level: those that no model, export or page may hold."""
    return (counts < LEAST_ROWS) & (np.count_nonzero(counts) > FEW_VALUES)


def trimmed(text: str) -> str:
    return (text if text.isprintable() else text.translate(_AS_SPACES)).strip(" ")


def folded(text: str) -> str:
    return _lowered(trimmed(text))


def _lowered(text: str) -> str:
    """Only A to Z change, since an exported graph cannot count on any locale."""
    return text.lower() if text.isascii() else text.translate(_LOWER)


class Spellings:
    """The level that a new cell stands for.

    A spelling that two levels share stands for the commoner, which the `format` names.
    Text is looked up as it is, then `trimmed`, then `folded`. An exported graph does the same.
    """

    def __init__(
        self, levels: Levels | None, missing: Iterable[str] = (), format: ColumnFormat | None = None
    ) -> None:
        self._levels, self._marks = (*(levels or ()), MISSING), ("?", *missing, *ERROR_CELLS)
        self._exact = {level: code for code, level in enumerate(self._levels) if level}
        commonest = () if format is None else format.commonest
        self._preferred = {self._exact[level] for level in commonest if level in self._exact}

    def level(self, cell: Any) -> str | None:
        text = cell if type(cell) is str else spelling(cell)
        if text in self._exact:
            return text
        code = None if isinstance(cell, str) else self._by_value.get(_value_of(cell))
        if code is None:
            code = self._trimmed.get(text := trimmed(text), self._folded.get(_lowered(text)))
        return None if code is None else self._levels[code]

    @property
    def tables(self) -> tuple[dict[str, int], dict[str, int], dict[str, int]]:
        """The three, with -1 for a missing value, less what a later table answers alike."""
        last = self._folded
        second = {key: code for key, code in self._trimmed.items() if last.get(folded(key)) != code}
        first = {
            key: code
            for key, code in self._exact.items()
            if second.get(trimmed(key), last.get(folded(key))) != code
        }
        return first, second, last

    @cached_property
    def _trimmed(self) -> dict[str, int]:
        own = self._settled((trimmed(level), code) for level, code in self._exact.items())
        return dict.fromkeys((MISSING, *self._marks), -1) | own

    @cached_property
    def _folded(self) -> dict[str, int]:
        own = [(folded(level), code) for level, code in self._exact.items()]
        others = [(key, code) for level, code in own for key in _respelt(level)]
        if len(own) <= FEW_VALUES:  # such words are typed by hand
            others += [(key, code) for level, code in own for key in _as_typed(level)]
        if all(key in _TRUTHS for key, _ in own):
            others += [(w, c) for key, c in own for w in _TRUTHS if _TRUTHS[w] == _TRUTHS[key]]
        taken = {key for key, _ in own}
        return self._settled(own + [pair for pair in others if pair[0] not in taken])

    @cached_property
    def _by_value(self) -> dict[Any, int]:
        """pandas reads the code 007 as the number 7, and TRUE as a boolean."""
        texts = [tidy(level) for level in self._exact]
        values = [
            t if np.isnan(x) else x for t, x in zip(texts, parse_numbers(texts)[0], strict=True)
        ]
        return self._settled(zip(values, self._exact.values(), strict=True))

    def _settled(self, pairs: Iterable[tuple[Any, int]]) -> dict[Any, int]:
        """Without the keys that still stand for more than one code."""
        found: dict[Any, int] = {}
        shared: dict[Any, set[int]] = {}
        for key, code in pairs:
            if found.setdefault(key, code) != code:
                shared.setdefault(key, {found[key]}).add(code)
        for key, codes in shared.items():
            del found[key]
            if len(preferred := codes & self._preferred) == 1:
                found[key] = preferred.pop()
        return found


def commonest_spellings(columns: Columns, j: int, kept: Levels) -> Levels:
    """Of each set of `kept` levels that look alike, the one that most rows have."""
    if not (groups := look_alikes(kept)):
        return ()
    counts = Counter(columns.strings(j))
    return tuple(max((kept[k] for k in group), key=counts.__getitem__) for group in groups)


def _spellings(known: Known) -> Spellings:
    if "spellings" not in known.cache:
        known.cache["spellings"] = Spellings(known.levels, known.missing, known.format)
    return known.cache["spellings"]


def _respelt(level: str) -> Iterator[str]:
    """The other folded forms of a folded level."""
    if level.removeprefix("-").isdecimal():  # a missing value turns a column's 1 into 1.0
        yield from (f"{level}.0", f"{level}.00")
    elif not level.isascii():
        for text in {level, level.lower(), level.upper(), level.title(), level.capitalize()}:
            yield folded(unicodedata.normalize("NFC", text))
            yield folded(unicodedata.normalize("NFD", text))


def _as_typed(level: str) -> Iterator[str]:
    """A folded word with or without a full stop, and in an East Asian keyboard's wide letters."""
    if level[:1].isalpha():
        yield level[:-1] if level.endswith(".") else f"{level}."
        yield from (case(level).translate(_WIDE) for case in (str.lower, str.upper, str.title))


def _value_of(cell: Any) -> Any:
    if isinstance(cell, datetime.date):
        return date_text(pd.Timestamp(cell).tz_localize(None).timestamp())
    return cell if isinstance(cell, numbers.Number | np.bool_) else str(cell)


def _conversion_note(name: str, levels: Levels) -> str | None:
    """On declared text that looks like something else."""
    if len(levels) <= MOST_NUMERALS_IN_A_CATEGORY:
        return None
    some = list(levels[:: len(levels) // _SAMPLE + 1])
    lead = f"Column {name!r} holds text. If it is meant as"
    if look_like_dates(as_cells(some)):
        return f"{lead} dates, convert it with pandas.to_datetime."
    return f"{lead} numbers, {advice}." if (advice := advice_on(some)) else None
