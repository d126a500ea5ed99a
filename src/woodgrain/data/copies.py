"""Rows that are exact copies of others, and the note on them for the commands they mislead."""

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain.data.problem import Problem

_NOTABLE = 0.1  # of the rows


def equal_rows(cells: Floats, least: float, start: Ints | None = None) -> Ints | None:
    """A number that equal rows share, or None if under the share `least` of them repeat another.

    Rows that differ in `start` are never equal.
    """
    rows = len(cells)
    kinds = np.zeros(rows, np.int64) if start is None else start
    for column in cells.T:
        kinds, distinct = pd.factorize(kinds * (rows + 1) + pd.factorize(column)[0] + 1)
        if rows - len(distinct) < least * rows:  # most tables end here at their first column
            return None
    return kinds


def copy_notes(problem: Problem, groups: Ints | None = None) -> list[str]:
    """One note if many rows repeat another's cells and label, unless `groups` holds them."""
    kinds = equal_rows(problem.columns.values, _NOTABLE, pd.factorize(problem.y)[0])
    if kinds is None:
        return []
    rows, distinct = len(problem), int(kinds.max()) + 1
    if groups is not None and len(np.unique(groups * rows + kinds)) - distinct < _NOTABLE * rows:
        return []
    copies = rows - distinct
    return [
        f"{copies:,} of the {rows:,} rows are exact copies of others. Copies land on both sides "
        "of a split and vouch for each other, so the problem looks easier. If they repeat one "
        "observation, drop them, or compare with groups (--group), which keeps them together."
    ]


def conflict_note(rows: int, task: str) -> str:
    other = "of another class, so no classifier"
    if task == "regression":
        other = "with another target, so no model"
    return (
        f"{rows:,} rows conflict: each has the same cells as a row {other} can get them all right."
    )
