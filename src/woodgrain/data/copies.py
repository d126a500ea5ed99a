"""Rows that are exact copies of others."""

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns

_NOTABLE = 0.1  # of the rows, for a note
_FLATTERING = 0.02  # of the rows; fewer copies hardly move a score
_AGREEMENT = 0.8  # on the target: 0 is that of unrelated rows, and 1 that of copies
_POINT_MASS = 10  # times the usual number of copies, or one in this many rows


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


def exact_copies(columns: Columns, y: Array) -> Ints | None:
    """A number that the copies of one observation share, or None if they would flatter no score.

    Equal rows need not be copies. Where columns have few values, separate cases coincide, and new
    rows will too. Those repeat about as often with each column shuffled, or disagree on the target.
    """
    rows, kinds = len(y), equal_rows(columns.values, _FLATTERING)
    if kinds is None:
        return None
    sizes, random = np.bincount(kinds), generator(0, "copies")
    # One row far commoner than the other repeats, such as all zeros, will recur among new rows.
    common = sizes[kinds] > min(_POINT_MASS * np.median(sizes[sizes > 1]), rows / _POINT_MASS)
    kinds = pd.factorize(np.where(common, rows + np.arange(rows), kinds))[0]
    repeats, labels = _repeats(kinds), pd.factorize(y)[0]
    if repeats < _FLATTERING * rows:
        return None
    # Rows that are equal only through one customer's name are that customer's separate cases.
    identifies = [2 * len(levels or ()) > rows - repeats for levels in columns.levels]
    cells = columns.values[~common][:, np.logical_not(identifies)]
    if 2 * _repeats(equal_rows(random.permuted(cells, axis=0), 0)) >= repeats:
        return None
    agree, by_luck = (_repeats(kinds * rows + own) for own in (labels, random.permutation(labels)))
    return kinds if agree - by_luck >= _AGREEMENT * (repeats - by_luck) else None


def _repeats(kinds: Ints | None) -> int:
    return 0 if kinds is None else len(kinds) - len(pd.unique(kinds))


def copy_notes(cells: Floats, y: Array) -> list[str]:
    """For the measures: one note if many rows repeat another's cells and target."""
    copies = _repeats(equal_rows(cells, _NOTABLE, pd.factorize(y)[0]))
    note = (
        f"{copies:,} of the {len(y):,} rows are exact copies of others. Copies are each other's "
        "nearest neighbours, so the problem looks easier. Drop any that are mere repeats."
    )
    return [note] if copies else []


def conflict_note(rows: int, task: str) -> str:
    other = "of another class, so no classifier"
    if task == "regression":
        other = "with another target, so no model"
    return (
        f"{rows:,} rows conflict: each has the same cells as a row {other} can get them all right."
    )
