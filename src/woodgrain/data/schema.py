"""What a fitted model knows of its columns: their names, their types and their levels."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Ints
from woodgrain.data.cells import Levels
from woodgrain.data.columns import Columns
from woodgrain.data.dates import Zone

GAP = ""  # the level that stands for a category's missing cells


@dataclass(frozen=True, eq=False)
class Schema:
    """As `Columns` has them, but `levels` are only those that the model tells apart."""

    names: tuple[str, ...]
    types: tuple[str, ...]
    levels: tuple[Levels | None, ...]
    named: bool
    numbered: bool = False
    zones: Mapping[int, Zone] = field(default_factory=dict)

    def with_number(self, name: str) -> "Schema":
        """With one more column, after the others."""
        names, types = (*self.names, name), (*self.types, "number")
        return replace(self, names=names, types=types, levels=(*self.levels, None))

    @cached_property
    def positions(self) -> dict[int, dict[str, int]]:
        """For each category, the position of each of its levels."""
        return {
            j: {level: i for i, level in enumerate(levels)}
            for j, levels in enumerate(self.levels)
            if levels
        }

    def codes(self, columns: Columns) -> dict[int, Ints]:
        """For each category, its cells' positions in `levels`. An unknown value is the next."""
        if not self.positions:
            return {}
        # One table serves all the categories, which matters when there is only one row.
        table: list[int] = []
        gaps = []
        for j, position in self.positions.items():
            gaps.append(len(table))
            unknown = len(position)
            table += [position.get(level, unknown) for level in (GAP, *(columns.levels[j] or ()))]
        places = np.fmax(columns.values.T[list(self.positions)], -1).astype(np.int64)
        places += np.array(gaps)[:, None] + 1
        return dict(zip(self.positions, np.array(table)[places], strict=True))
