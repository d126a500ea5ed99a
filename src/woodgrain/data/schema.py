"""What a fitted model knows of its columns: their names, their kinds and their levels."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain.data.cells import MISSING, Levels
from woodgrain.data.columns import Columns
from woodgrain.data.dates import Zone
from woodgrain.data.kinds import KINDS, NUMBER, UNNEEDED
from woodgrain.data.kinds.base import Kind
from woodgrain.reading.notation import ColumnFormat


@dataclass(frozen=True, eq=False)
class Schema:
    """As `Columns` has them, but `levels` are only those that the model tells apart."""

    names: tuple[str, ...]
    types: tuple[str, ...]
    levels: tuple[Levels | None, ...]
    named: bool
    numbered: bool = False
    zones: Mapping[int, Zone] = field(default_factory=dict)
    formats: Mapping[str, ColumnFormat] | None = None  # None in a model file of format 1 or 2

    @cached_property
    def kinds(self) -> tuple[Kind, ...]:
        return tuple(KINDS[name] for name in self.types)

    def with_number(self, name: str) -> "Schema":
        """With one more column, after the others."""
        names, types = (*self.names, name), (*self.types, NUMBER.name)
        return replace(self, names=names, types=types, levels=(*self.levels, None))

    def needing(self, needed: Collection[int]) -> "Schema":
        """The other columns keep their places, but new rows need not have them."""
        types, levels = list(self.types), list(self.levels)
        for j, kind in enumerate(self.kinds):
            if kind.used and j not in needed:
                types[j], levels[j] = UNNEEDED.name, ()
        return replace(self, types=tuple(types), levels=tuple(levels))

    @cached_property
    def positions(self) -> dict[int, dict[str, int]]:
        """For each category, the position of each of its levels."""
        return {
            j: {level: i for i, level in enumerate(levels)}
            for j, levels in enumerate(self.levels)
            if levels
        }

    def columns(self, values: Floats, levels: tuple[Levels | None, ...]) -> Columns:
        """Rows of these columns, whose codes are positions in `levels`."""
        return Columns(
            values, self.names, self.types, levels, self.named, self.numbered, self.zones
        )

    def codes(self, columns: Columns) -> dict[int, Ints]:
        """For each category, its cells' positions in `levels`. An unknown value is the next."""
        if not self.positions:
            return {}
        # One table serves all the categories, which matters when there is only one row.
        table: list[int] = []
        starts = []
        for j, position in self.positions.items():
            starts.append(len(table))
            table += map(position.get, (MISSING, *(columns.levels[j] or ())), repeat(len(position)))
        places = np.fmax(columns.values.T[list(self.positions)], -1).astype(np.int64)
        places += np.array(starts)[:, None] + 1
        return dict(zip(self.positions, np.array(table)[places], strict=True))
