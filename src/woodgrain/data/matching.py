"""New rows as the columns that a model learnt from, from a file or from memory."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import listed
from woodgrain.data import cells
from woodgrain.data.columns import Columns, as_block, check_distinct, check_finite, check_shape
from woodgrain.data.frames import Block, as_frame, is_numeric, own_names
from woodgrain.data.kinds.base import Known
from woodgrain.data.schema import Schema
from woodgrain.reading.dates import AmbiguousDatesError
from woodgrain.reading.names import tidy
from woodgrain.reading.notation import CellReader, ColumnFormat, Notation
from woodgrain.reading.numerals import blank_missing

# Up to this many rows, a loop over the cells is quicker than pandas' work on each column.
_FEW_ROWS = 16


class UnreadableCellError(InputError):
    """A cell of new rows has no plain meaning in its column."""

    text = ""  # the cell


class Matcher:
    """Converts new rows to a schema.

    `notation` is that of the file that the model learnt from. `quantiles` are those of each column
    of its training rows, by which a cell such as 8.000 or 90% is understood.
    """

    def __init__(
        self,
        schema: Schema,
        notation: Notation | None = None,
        quantiles: Floats | None = None,
        owner: str = "the model",
    ) -> None:
        self.schema, self.notation, self.owner = schema, notation or Notation(), owner
        self.used = [j for j, kind in enumerate(schema.kinds) if kind.used]
        self._plain = [j for j, kind in enumerate(schema.kinds) if kind.plain]
        self._quantiles, self._known = quantiles, dict[int, Known]()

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
        few = len(block) <= _FEW_ROWS and isinstance(block, pd.DataFrame)
        plain = len(self._plain) == len(schema.names) == block.shape[1]
        # A frame is slower to list its types than to make an array of a few rows.
        if plain and is_numeric(numbers := as_frame(block).to_numpy() if few else block):
            values = np.asarray(numbers, dtype=np.float64)
            values = np.ascontiguousarray(values if places == self.used else values[:, places])
            columns = schema.columns(self._without_marks(values, self.notation), schema.levels)
        else:
            columns = self._of_frame(
                as_frame(block), dict(zip(self.used, places, strict=True)), few
            )
        check_finite(columns.values, schema.names)
        return columns

    def convert(
        self,
        given: Iterable[tuple[int, pd.Series]],
        rows: Ints,
        reader: CellReader,
        *,
        strict: bool = True,
    ) -> tuple[Columns, dict[str, Bools]]:
        """The cells of some of the model's columns, by their positions. `rows` has their numbers.

        A cell that cannot be read is refused. Unless `strict`: then it is a missing value, and the
        second result has those of each column that has any.
        """
        schema, faults = self.schema, {}
        values, levels = np.full((len(rows), len(schema.names)), np.nan), list(schema.levels)
        for j, column in given:
            name, kind = schema.names[j], schema.kinds[j]
            column = cells.decoded(cells.with_joined_tags(column))
            try:
                read = kind.match(self._knowledge(j), column, cells.holding(column, name), reader)
            except AmbiguousDatesError as doubt:
                raise AmbiguousDatesError(f"In column {name!r}, {doubt}") from None
            values[:, j], levels[j] = read.values, read.levels
            failed = np.isinf(read.values) | (False if read.failed is None else read.failed)
            if failed.any():
                if strict:
                    place = int(failed.argmax())
                    where = f"{reader.unit} {rows[place]:,}"
                    raise self._refusal(j, where, column.iloc[place], reader.decimal)
                values[failed, j], faults[name] = np.nan, failed
        return schema.columns(self._without_marks(values, reader), tuple(levels)), faults

    def _of_frame(self, frame: pd.DataFrame, places: dict[int, int], few: bool) -> Columns:
        schema, quick = self.schema, {}
        if few:
            objects = frame.to_numpy(dtype=object).T.tolist()
            for j, place in places.items():
                own = [np.nan if cell is None or cell is pd.NA else cell for cell in objects[place]]
                if (read := schema.kinds[j].match_few(self._knowledge(j), own)) is not None:
                    quick[j] = read
        rest = ((j, frame.iloc[:, place]) for j, place in places.items() if j not in quick)
        reader = CellReader(Notation(), self.notation)
        columns = self.convert(rest, np.arange(1, len(frame) + 1), reader)[0]
        if not quick:
            return columns
        values, levels = columns.values, list(columns.levels)
        for j, read in quick.items():
            values[:, j], levels[j] = read.values, read.levels
        return schema.columns(self._without_marks(values, reader), tuple(levels))

    def _knowledge(self, j: int) -> Known:
        if j not in self._known:
            schema, name = self.schema, self.schema.names[j]
            self._known[j] = Known(
                name,
                schema.levels[j],
                schema.zones.get(j),
                None if schema.formats is None else schema.formats.get(name, ColumnFormat()),
                None if self._quantiles is None else self._quantiles[j],
                self.notation.missing,
            )
        return self._known[j]

    def _refusal(self, j: int, where: str, cell: Any, decimal: str | None) -> UnreadableCellError:
        known, kind = self._knowledge(j), self.schema.types[j]
        unit = f" in {known.format.sign}" if known.format and known.format.sign else ""
        comma = " in a table with decimal commas" * (decimal == "," and "." in str(cell))
        error = UnreadableCellError(
            f"Column {known.name!r} holds a {kind}{unit} for the model, but {where} has "
            f"{str(cell)[:60]!r}, which is not plainly one{comma}. Correct or empty that cell."
        )
        error.text = str(cell)
        return error

    def _without_marks(self, values: Floats, notation: Notation | CellReader) -> Floats:
        """Numbers such as -999, which the user named as missing."""
        if not notation.missing:
            return values
        numbers, values = values[:, self._plain], values.copy()  # it may be the caller's own array
        blank_missing(numbers, notation.missing, notation.decimal)
        values[:, self._plain] = numbers
        return values

    def _has_types(self, types: tuple[str, ...]) -> bool:
        own = self.schema.types
        return types == own or all(types[j] == own[j] for j in self.used)

    def _places(self, block: Block) -> list[int]:
        """Where each column that the model uses is among the new rows' columns."""
        schema, width = self.schema, block.shape[1]
        if isinstance(block, pd.DataFrame) and (schema.named or schema.numbered):
            given = tuple(map(str, block.columns.tolist()))
            if given == schema.names:
                return self.used
            wanted = [schema.names[j] if schema.named else str(j) for j in self.used]
            places = find_names(wanted, given, schema.names)
            if not (absent := [name for name in wanted if name not in places]):
                return [places[name] for name in wanted]
            if schema.named and _is_named(block, wanted, absent):
                raise InputError(
                    f"The table lacks {listed(absent)}, which {self.owner} learnt from."
                )
        if width != len(schema.names):
            raise InputError(
                f"X has {width} features, but {self.owner} is expecting {len(schema.names)} "
                "features as input."
            )
        return self.used


def find_names(wanted: list[str], given: Sequence[str], own: Sequence[str]) -> dict[str, int]:
    """The positions of the wanted names that are given: exactly, or but for padding or case.

    A given name that is exactly one of the model's `own` never stands for another.
    """
    found, needed, taken = list(given), set(wanted), set(own)
    for key in (tidy, lambda name: tidy(name).casefold()):
        if absent := {key(name): name for name in needed.difference(found)}:
            found = [name if name in taken else absent.get(key(name), name) for name in found]
    check_distinct([name for name in found if name in needed])
    return {name: place for place, name in enumerate(found)}


def _is_named(frame: pd.DataFrame, wanted: list[str], absent: list[str]) -> bool:
    """Beside a model's words, mere numbers are no names: they are left by `header=None`."""
    if own_names(frame) is None:
        return False
    numbered = all(isinstance(label, int) for label in frame.columns.tolist())
    return not numbered or absent != wanted or any(name.isdecimal() for name in wanted)
