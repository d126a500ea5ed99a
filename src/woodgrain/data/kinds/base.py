"""What a kind of column must do, and what it is told."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools, Floats
from woodgrain.data.cells import Levels
from woodgrain.data.dates import Zone
from woodgrain.data.steps import Number, Step
from woodgrain.reading.notation import CellReader, ColumnFormat

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns


class Converted(NamedTuple):
    """One column's cells."""

    values: Floats  # NaN for a missing value, and for a cell that failed
    failed: Bools | None = None  # the cells that could not be read
    levels: Levels | None = None  # what the values are positions in, for a coded kind
    zone: Zone | None = None
    note: str | None = None


@dataclass(frozen=True, eq=False)
class Known:
    """What a fitted model knows of one column."""

    name: str
    levels: Levels | None = None
    zone: Zone | None = None
    format: ColumnFormat | None = None  # None in a model file of format 1 or 2
    quantiles: Floats | None = None  # of the training rows, from the least value to the greatest
    missing: tuple[str, ...] = ()  # the marks that the user named at fit
    cache: dict[str, Any] = field(default_factory=dict)  # for what its kind derives from these


class Kind:
    """A kind of column. The defaults are for one whose cells are numbers.

    `held` is always what `cells.holding` says of the `column`.
    """

    name: str  # in model files, and in messages

    # Code outside a kind asks these, and never its name.
    used = True
    coded = False  # its values are positions in the column's levels
    plain = False  # its values are numbers, with no meaning of their own as a time has
    dated = False  # its values are points in time, so only their differences mean anything
    worded = False  # a model learns from the words in its levels, and not only from which they are
    drift_margin = 0.0  # how far beyond the training range new rows are expected to lie

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        """A training column, or None if it is of another kind. A frame's types are `declared`."""
        raise NotImplementedError

    def match(self, known: Known, column: pd.Series, held: str, reader: CellReader) -> Converted:
        """New cells, from a file or from memory."""
        raise NotImplementedError

    def match_few(self, known: Known, cells: list[Any]) -> Converted | None:
        """A short cut for `match`, if these few Python objects are just what the model expects."""
        return None

    def learn(self, columns: Columns, j: int, ordinal: bool) -> tuple[Levels | None, list[Step]]:
        """The levels that a model is to keep, and the steps. With no steps, it is left out."""
        return None, [Number(j, np.nan)]

    def why_unused(self, levels: Levels | None) -> str:
        return "it is empty"

    def has_levels(self, levels: Levels | None) -> bool:
        """Whether `learn` could have given these. A model file is checked by this."""
        return levels is None

    def to_pandas(self, values: Floats, levels: Levels | None, zone: Zone | None) -> Any:
        return values

    def text(self, value: float, zone: Zone | None = None) -> str:
        """A value as it prints, if the kind is not `coded`."""
        return f"{value:.12g}"


def unreadable(column: pd.Series) -> Converted:
    return Converted(np.full(len(column), np.nan), column.notna().to_numpy())
