"""Text: prose, messy names and lists of tags. Values that repeat are also a category's levels."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain.data import cells
from woodgrain.data.cells import MISSING, Levels
from woodgrain.data.dates import Zone
from woodgrain.data.kinds.base import Converted
from woodgrain.data.kinds.category import CategoryKind
from woodgrain.data.steps import Step
from woodgrain.data.text.features import TextOutput, text_model
from woodgrain.reading.notation import CellReader
from woodgrain.reading.numerals import FEW_VALUES
from woodgrain.reading.text import is_text_column

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns


class TextKind(CategoryKind):
    name = "text"
    worded = True

    def read(
        self, name: str, column: pd.Series, held: str, declared: bool, reader: CellReader
    ) -> Converted | None:
        """A declared category stays one."""
        asked = reader.format(name).text and held not in ("nested", "binary")
        if not asked and held not in ("text", "mixed"):
            return None
        values, levels = cells.as_category(column)
        counts = np.bincount(values[~np.isnan(values)].astype(np.int64))
        if asked or is_text_column(name, levels, counts):
            return Converted(values, levels=levels)
        return None

    def learn(self, columns: Columns, j: int, ordinal: bool) -> tuple[Levels | None, list[Step]]:
        """A text with a score gets no 0/1 columns: see `scored_texts`."""
        levels, steps, model = None, list[Step](), text_model(columns, j)
        scored = any(role.kind == "score" for role in model.roles)
        # Of few values, even lone ones would be kept.
        if (ordinal or not scored) and len(pd.unique(columns.values[:, j])) > FEW_VALUES:
            levels, steps = super().learn(columns, j, ordinal)
        if model.vocabulary or model.embedding or steps:
            steps += [TextOutput(j, np.nan, model, output) for output in range(model.width)]
        return levels or ((MISSING,) if steps else ()), steps

    def why_unused(self, levels: Levels | None) -> str:
        return "too few of its words repeat" if levels else super().why_unused(levels)

    def to_pandas(self, values: Floats, levels: Levels | None, zone: Zone | None) -> Any:
        return np.asarray(super().to_pandas(values, levels, zone), dtype=object)
