"""New rows as the columns that a model learnt from, whatever container and types they come in."""

import datetime
import re
import warnings
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, partial
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import DataConversionWarning

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, listed
from woodgrain.data import cells
from woodgrain.data.cells import Converted, Levels, spelling
from woodgrain.data.columns import (
    Block,
    Columns,
    as_block,
    as_frame,
    check_distinct,
    check_finite,
    check_shape,
    is_numeric,
    own_names,
)
from woodgrain.data.dates import as_seconds, date_text
from woodgrain.data.schema import GAP, Schema
from woodgrain.reading.dates import AmbiguousDatesError
from woodgrain.reading.names import tidy
from woodgrain.reading.notation import Notation
from woodgrain.reading.numerals import blank_missing, parse_numbers

# Up to this many rows, a loop over the cells is quicker than pandas' work on each column.
_FEW_ROWS = 16
_PLAIN_NUMBERS = (float, int, bool)
_WHOLE = re.compile(r"-?\d+(?=\.0+$)")


class Matcher:
    """Converts new rows to a schema. `notation` is that of the file that the model learnt from."""

    def __init__(self, schema: Schema, notation: Notation, owner: str) -> None:
        self.schema, self.notation, self.owner = schema, notation, owner
        self._used = [j for j, kind in enumerate(schema.types) if kind != "unused"]
        self._numbers = [j for j, kind in enumerate(schema.types) if kind == "number"]
        self._spellers = {j: _Speller(known, notation) for j, known in schema.positions.items()}

    def match(self, X: Any) -> Columns:
        """By name if both the rows and the model have names, and otherwise by position."""
        block, schema = as_block(X), self.schema
        if isinstance(block, Columns):
            if block.names == schema.names and self._has_types(block.types):
                return block
            frame = block.to_frame()
            block = frame if block.named else frame.set_axis(range(frame.shape[1]), axis="columns")
        places = self._places(block)
        check_shape(len(block), len(schema.names))
        levels = list(schema.levels)
        few = len(block) <= _FEW_ROWS and isinstance(block, pd.DataFrame)
        plain = len(self._numbers) == len(levels) == block.shape[1]
        # A frame is slower to list its types than to make an array of a few rows.
        if plain and is_numeric(numbers := as_frame(block).to_numpy() if few else block):
            values = np.asarray(numbers, dtype=np.float64)
            values = np.ascontiguousarray(values if places == self._used else values[:, places])
        else:
            values = np.full((len(block), len(levels)), np.nan)
            left: Any = zip(self._used, places, strict=True)
            if few:
                left = self._read_plain_cells(block, left, values, levels)
            frame = as_frame(block)
            for j, place in left:
                values[:, j], levels[j] = self._converted(frame.iloc[:, place], j)
        if self.notation.missing:
            numbers = values[:, self._numbers]
            blank_missing(numbers, self.notation.missing, self.notation.decimal)
            values = values.copy()  # it may be the caller's own array
            values[:, self._numbers] = numbers
        check_finite(values, schema.names)
        return Columns(
            values,
            schema.names,
            schema.types,
            tuple(levels),
            schema.named,
            schema.numbered,
            schema.zones,
        )

    def _has_types(self, types: tuple[str, ...]) -> bool:
        own = self.schema.types
        return types == own or all(types[j] == own[j] for j in self._used)

    def _places(self, block: Block) -> list[int]:
        """Where each column that the model uses is among the new rows' columns."""
        schema, width = self.schema, block.shape[1]
        if isinstance(block, pd.DataFrame) and (schema.named or schema.numbered):
            given = tuple(map(str, block.columns.tolist()))
            if given == schema.names:
                return self._used
            wanted = [schema.names[j] if schema.named else str(j) for j in self._used]
            places = _find(wanted, given)
            if absent := [name for name in wanted if name not in places]:
                if schema.named and _is_named(block, wanted, absent):
                    raise InputError(
                        f"The table lacks {listed(absent)}, which {self.owner} learnt from."
                    )
            else:
                return [places[name] for name in wanted]
        if width != len(schema.names):
            raise InputError(
                f"X has {width} features, but {self.owner} is expecting {len(schema.names)} "
                "features as input."
            )
        return self._used

    def _read_plain_cells(
        self, frame: pd.DataFrame, pairs: Any, values: Floats, levels: list[Levels | None]
    ) -> list[tuple[int, int]]:
        """Fill in the columns whose cells are just what the model expects. Returns the others."""
        types, left = self.schema.types, []
        columns = frame.to_numpy(dtype=object).T.tolist()
        column: list[Any]
        for j, place in pairs:
            column = [np.nan if cell is None or cell is pd.NA else cell for cell in columns[place]]
            if types[j] == "number" and all(type(cell) in _PLAIN_NUMBERS for cell in column):
                values[:, j] = column
            elif types[j] == "category" and all(map(_is_text_or_nan, column)):
                spell = self._spellers[j]
                texts = [spell(cell) if cell == cell else GAP for cell in column]
                levels[j] = found = tuple(sorted(set(texts) - {GAP}))
                values[:, j] = [found.index(text) if text else np.nan for text in texts]
            elif types[j] == "date" and all(self._is_plain_date(cell, j) for cell in column):
                values[:, j] = as_seconds(np.array([cell.asm8 for cell in column]))
            else:
                left.append((j, place))
        return left

    def _is_plain_date(self, cell: Any, j: int) -> bool:
        return type(cell) is pd.Timestamp and (cell.tz is not None or j not in self.schema.zones)

    def _converted(self, column: pd.Series, j: int) -> tuple[Floats, Levels | None]:
        name, kind, held = self.schema.names[j], self.schema.types[j], cells.holding(column)
        decimal, missing = self.notation.decimal, self.notation.missing
        levels: Levels | None = None
        if held == "complex":
            raise InputError(f"Complex data not supported: column {name!r} holds complex numbers.")
        if held in ("nested", "binary"):
            read = Converted(np.full(len(column), np.nan), column.notna().to_numpy())
            levels = () if kind == "category" else None
        elif kind == "category":
            return cells.as_category(column, self._spellers[j])
        elif kind == "date":
            zone = self.schema.zones.get(j)
            try:
                read = cells.as_dates(column, held, zone, self.notation.day_first)
            except AmbiguousDatesError as doubt:
                raise AmbiguousDatesError(f"In column {name!r}, {doubt}") from None
        elif kind == "duration":
            read = cells.as_durations(column, held)
        else:
            parse = partial(parse_numbers, decimal=decimal, missing=missing)
            read = cells.as_numbers(column, held, parse if held != "mixed" else parse_numbers)
        if read.failed is not None and read.failed.any():
            row = int(read.failed.argmax())
            warnings.warn(
                f"Column {name!r} holds a {kind} for {self.owner}, but row {row + 1} has "
                f"{column.iloc[row]!r:.60}. It is taken as missing, as are all such cells "
                f"({counted(int(read.failed.sum()), 'row')}).",
                DataConversionWarning,
                stacklevel=2,
            )
        return read.values, levels


class _Speller:
    """Spells a new cell as the level that it stands for, if the model knows one."""

    def __init__(self, known: dict[str, int], notation: Notation) -> None:
        self._known, self._gaps = known, {"", "?", *notation.missing}

    def __call__(self, cell: Any) -> str:
        text = cell if type(cell) is str else spelling(cell)
        if text in self._known:
            return text
        if not isinstance(cell, str):
            return self._by_value.get(_value_of(cell), text)
        trimmed = tidy(text)
        if whole := _WHOLE.match(trimmed):  # a gap turns 1 into 1.0, and a file keeps that
            trimmed = trimmed if trimmed in self._by_text else whole[0]
        return self._by_text.get(_folded(trimmed), GAP if trimmed in self._gaps else text)

    @cached_property
    def _by_text(self) -> dict[str, str]:
        return _unambiguous([_folded(tidy(level)) for level in self._known], self._known)

    @cached_property
    def _by_value(self) -> dict[Any, str]:
        """pandas reads the code 007 as the number 7, and TRUE as a boolean."""
        texts = [tidy(level) for level in self._known]
        numbers, _ = parse_numbers(texts)
        values = [text if np.isnan(x) else x for text, x in zip(texts, numbers, strict=True)]
        return _unambiguous(values, self._known)


def _value_of(cell: Any) -> Any:
    if isinstance(cell, datetime.date):
        return date_text(pd.Timestamp(cell).tz_localize(None).timestamp())
    return cell if isinstance(cell, Number | np.bool_) else str(cell)


def _folded(text: str) -> str:
    """Each program spells the booleans in its own way."""
    return text.lower() if text.lower() in ("true", "false") else text


def _unambiguous(keys: list[Any], levels: Any) -> dict[Any, str]:
    counts = Counter(keys)
    return {key: level for key, level in zip(keys, levels, strict=True) if counts[key] == 1}


def _find(wanted: list[str], given: Sequence[str]) -> dict[str, int]:
    """The positions of those of the wanted names that are given, exactly or but for padding."""
    exact, needed = set(given), set(wanted)
    padded = {tidy(name): name for name in wanted if name not in exact}
    found = [padded.get(tidy(name), name) if padded else name for name in given]
    check_distinct([name for name in found if name in needed])
    return {name: place for place, name in enumerate(found)}


def _is_named(frame: pd.DataFrame, wanted: list[str], absent: list[str]) -> bool:
    """Beside a model's words, mere numbers are no names: they are left by `header=None`."""
    if own_names(frame) is None:
        return False
    numbered = all(isinstance(label, int) for label in frame.columns.tolist())
    return not numbered or absent != wanted or any(name.isdecimal() for name in wanted)


def _is_text_or_nan(cell: Any) -> bool:
    return type(cell) is str or (type(cell) is float and cell != cell)
