"""Any `X` as one block of numbers, with each column's name and kind beside it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_size
from woodgrain._base.words import listed
from woodgrain.data import cells
from woodgrain.data.cells import Levels
from woodgrain.data.dates import Zone
from woodgrain.data.frames import Block, as_frame, as_frame_or_array, is_numeric, own_names
from woodgrain.data.kinds import KINDS, NUMBER, TEXT
from woodgrain.data.kinds.base import Kind
from woodgrain.data.text.features import TextFeatures
from woodgrain.reading.notation import FORMATS_KEY, CellReader, ColumnFormat, Notation


@dataclass(frozen=True, eq=False)
class Columns:
    """A table before encoding. Nothing here is learnt, so any rows may be taken from it.

    Every function and estimator accepts one as `X`, which saves converting a frame twice.
    """

    # Rows × columns, with NaN for a missing value. A category's cell is a position in its levels, a
    # date is seconds since 1970 in UTC, and a duration is seconds.
    values: Floats
    names: tuple[str, ...]
    types: tuple[str, ...]  # the names of their kinds
    levels: tuple[Levels | None, ...]  # a category's values, sorted; () if unused; else None
    named: bool  # whether the names are the user's own, rather than x1, x2, ...
    numbered: bool = False  # whether they stand for a frame's default labels, 0, 1, ...
    zones: Mapping[int, Zone] = field(default_factory=dict)  # of the dates that have one
    notes: tuple[str, ...] = ()  # on columns that are not used as the user may expect
    formats: Mapping[str, ColumnFormat] = field(default_factory=dict)  # of those read from text
    marks_missing: bool = True  # False where a protocol has models see only the filled values
    # The features of each column of text, where members, folds or blocks of rows share them.
    texts: Mapping[int, TextFeatures] = field(default_factory=dict)

    @cached_property
    def cache(self) -> dict[Any, Any]:
        """For what is costly to derive from just these cells. No copy inherits it."""
        return {}

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(KINDS[name] for name in self.types)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values), len(self.names)

    def take(self, rows: Array | slice) -> "Columns":
        texts = {j: own.take(rows) for j, own in self.texts.items()}
        return replace(self, values=self.values[rows], texts=texts)

    def strings(self, j: int) -> list[str]:
        """The cells of a category or of text, with "" for a missing one."""
        levels = self.levels[j] or ()
        codes = np.nan_to_num(self.values[:, j], nan=-1).astype(np.int64).tolist()
        return [cells.MISSING if code < 0 else levels[code] for code in codes]

    def select(self, which: Sequence[int]) -> "Columns":
        """The columns at these positions, under the same names."""
        names, types = tuple(self.names[j] for j in which), tuple(self.types[j] for j in which)
        levels = tuple(self.levels[j] for j in which)
        zones = {place: self.zones[j] for place, j in enumerate(which) if j in self.zones}
        values = np.ascontiguousarray(self.values[:, list(which)])
        return Columns(values, names, types, levels, self.named, zones=zones, formats=self.formats)

    def to_frame(self) -> pd.DataFrame:
        """A frame of floats, categories, dates and durations. Dates with a zone are in UTC."""
        return pd.DataFrame(
            {
                name: kind.to_pandas(self.values[:, j], self.levels[j], self.zones.get(j))
                for j, (name, kind) in enumerate(zip(self.names, self.kinds, strict=True))
            }
        )


def as_block(X: Any) -> Columns | Block:
    """`X` as something two-dimensional with a `shape`; its cells are not yet read."""
    return X if isinstance(X, Columns) else as_frame_or_array(X)


def as_columns(X: Any) -> Columns:
    """Read the cells of an array or frame, as the types that it declares."""
    block = as_block(X)
    check_shape(*block.shape)
    if isinstance(block, Columns):
        return block
    width, given = block.shape[1], own_names(block)
    names = given or tuple(f"x{j + 1}" for j in range(width))
    check_distinct(names)
    types, notes, zones = [NUMBER.name] * width, [], dict[int, Zone]()
    levels: list[Levels | None] = [None] * width
    declared, reader = isinstance(block, pd.DataFrame), CellReader(Notation(), Notation())
    stored = getattr(block, "attrs", {}).get(FORMATS_KEY, {})
    formats = {name: ColumnFormat.of(stored[name]) for name in names if name in stored}
    reader.formats |= {name: own for name, own in formats.items() if own.text}
    if is_numeric(block) and not reader.formats:
        values = np.ascontiguousarray(block, dtype=np.float64)
    else:
        values = np.empty(block.shape)
        for j, (_, column) in enumerate(as_frame(block).items()):
            held = cells.holding(column := cells.with_joined_tags(column), names[j])
            for kind in [TEXT] * reader.format(names[j]).text + [*KINDS.values()]:
                if (read := kind.read(names[j], column, held, declared, reader)) is not None:
                    types[j], values[:, j], levels[j] = kind.name, read.values, read.levels
                    notes += [read.note] if read.note else []
                    zones |= {j: read.zone} if read.zone else {}
                    break
    check_finite(values, names)
    return Columns(
        values,
        names,
        tuple(types),
        tuple(levels),
        named=bool(given),
        numbered=given is None and declared,
        zones=zones,
        notes=tuple(notes),
        formats=formats | reader.formats,
    )


def check_shape(rows: int, width: int) -> None:
    check_size(rows, width)
    if rows == 0:
        raise InputError("The table has no rows.")
    if width == 0:
        raise InputError(
            f"The table has no columns to learn from: 0 feature(s) (shape={rows, width}) while a "
            "minimum of 1 is required."
        )


def check_distinct(names: Sequence[str]) -> None:
    if len(set(names)) < len(names):
        repeated = [name for name, count in Counter(names).items() if count > 1]
        raise InputError(f"More than one column is named {listed(repeated)}. Rename or drop one.")


def check_finite(values: Floats, names: Sequence[str]) -> None:
    if np.isinf(values).any():
        row, j = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f"Column {names[j]!r} has an infinite value in row {row + 1}. Correct or empty that "
            "cell."
        )
