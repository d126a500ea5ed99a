"""Stand-in values, such as −999 for "unknown", and wild ones, such as a slip of the units."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.words import counted, minus
from woodgrain.diagnosis.finding import Finding
from woodgrain.diagnosis.findings.context import Context
from woodgrain.reading.column_types import stand_ins

_FEWEST_VALUES = 8  # distinct ones, below which a column holds codes and not a quantity
_MOST_CODES = 3
_FEWEST_REPEATS = 3
_CODE = re.compile(r"-?9*[6-9]|-1|0|-?9{2,}(\.9+|0)?")
_RARE = 0.02  # of a column's cells, at most, are wild
_FAR = 10.0  # times as far from the median as the nearer cells reach
_JUMP = 3.0  # times as far as the next cell
_DOMINANT = 0.5  # of the target's variance
_MOST_LISTED = 5


class Odd(NamedTuple):
    name: str
    cells: Floats
    where: Bools

    def __str__(self) -> str:
        odd, rest = np.unique(self.cells[self.where]), self.cells[~self.where]
        shown = (
            ", ".join(map(_text, odd))
            if len(odd) <= _MOST_CODES
            else f"{_text(odd[0])} to {_text(odd[-1])}"
        )
        return (
            f"{self.name} has {shown} in {counted(int(self.where.sum()), 'row')}, and otherwise "
            f"runs from {_text(np.nanmin(rest))} to {_text(np.nanmax(rest))}"
        )


def applies(context: Context) -> bool:
    table = context.table
    return table.values is not None or any(kind.plain for kind in table.columns.kinds)


def find(context: Context) -> Iterator[Finding]:
    table, columns = context.table, context.table.columns
    if table.values is not None:
        yield from of_the_target(context, table.values)
    coded, wild = {}, {}
    for cells, name, kind in zip(columns.values.T, columns.names, columns.kinds, strict=True):
        if kind.plain:
            if (codes := _stand_ins(cells)).any():
                coded[name] = Odd(repr(name), cells, codes)
            rest = np.where(codes, np.nan, cells)
            if (far := _wild(rest)).any():
                wild[name] = Odd(repr(name), rest, far)
    if coded:
        opening = "Some values look like stand-ins for missing ones"
        action = (
            "If they stand for unknown values, empty those cells. --missing does that for a value "
            "in every column, so use it only if the value is true nowhere."
        )
        yield _finding(context, "note", coded, opening, action)
    if wild:
        action = (
            "Check those rows for a slip of the units. Such values do trees little harm, but they "
            "distort distances and linear models."
        )
        yield _finding(context, "note", wild, "Some values lie far from all the others", action)


def of_the_target(context: Context, y: Floats) -> Iterator[Finding]:
    """A warning only where the odd targets make up most of what a squared error measures."""
    where = _stand_ins(y) & (y != 0)  # a target of 0 is as a rule a true one
    where |= _wild(np.where(where, np.nan, y))
    if where.any():
        own = context.table.structure.weights
        weights = np.ones(len(y)) if own is None else own
        share = 1 - _squares(y[~where], weights[~where]) / _squares(y, weights)
        opening = f"A few odd targets make up {share:.0%} of the target's variance"
        action = "Correct or remove those rows. If they are right, judge by --scoring mae."
        objective = context.score.objective  # quantiles and relative errors resist odd values
        swayed = objective.degree and objective.quantile is None
        severity = "warning" if share >= _DOMINANT and swayed else "note"
        yield _finding(context, severity, {"": Odd("the target", y, where)}, opening, action)


def _squares(y: Floats, weights: Floats) -> float:
    return float(weights @ (y - np.average(y, weights=weights)) ** 2)


def _finding(
    context: Context, severity: str, odd: dict[str, Odd], opening: str, action: str
) -> Finding:
    parts = list(map(str, odd.values()))
    if len(parts) > _MOST_LISTED:
        parts[_MOST_LISTED:] = [f"and likewise {counted(len(parts) - _MOST_LISTED, 'more column')}"]
    rows = np.flatnonzero(np.any([one.where for one in odd.values()], axis=0))
    message, named = f"{opening}: {'; '.join(parts)}.", context.named(context.table, rows)
    return Finding(
        "outlier", severity, tuple(filter(None, odd)), message, action, {"rows": len(rows)}, named
    )


def _stand_ins(cells: Floats) -> Bools:
    """Repeated values at an end of the range, which look like codes and stand apart from it."""
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    found = [
        code
        for step in (1, -1)
        for size in range(1, min(_MOST_CODES, len(values) - _FEWEST_VALUES) + 1)
        if _stands_apart(values[::step], counts[::step], size)
        for code in values[::step][:size]
    ]
    if len(values) >= _FEWEST_VALUES:  # whatever the reader notes, even in a single cell
        found += map(float, stand_ins(cells[~np.isnan(cells)], values[0], values[-1]))
    return np.isin(cells, found)


def _stands_apart(values: Floats, counts: Ints, size: int) -> bool:
    """Of the first `size` of these sorted values."""
    codes, rest = values[:size], values[size:]
    if counts[:size].sum() < _FEWEST_REPEATS or not all(
        _CODE.fullmatch(f"{c:.12g}") for c in codes
    ):
        return False
    shares = counts[size:].cumsum() / counts[size:].sum()
    low, high = rest[np.searchsorted(shares, [0.25, 0.75])]
    jump, step = abs(rest[0] - codes[-1]), abs(rest[_FEWEST_VALUES - 1] - rest[0])
    if (codes < 0).all() and rest[0] >= 0:  # a quantity that is never negative
        return bool(jump > step / 2 or (len(rest) > 2 * _FEWEST_VALUES and rest.min() >= 0))
    if not codes.any():  # many quantities are truly 0 in most rows
        return bool(jump > max(abs(high - low), step / 2) and counts[0] < counts[1:].sum())
    return bool(
        np.abs(codes).min() > 90
        and jump > max(abs(high - low), step / 2, abs(rest[0] - rest[-1]) / 4)
    )


def _wild(cells: Floats) -> Bools:
    """A few cells beyond a wide jump in the distance from the median. A long tail has no jump."""
    filled = cells[~np.isnan(cells)]
    if len(np.unique(filled)) < _FEWEST_VALUES:
        return np.zeros(len(cells), bool)
    distances = np.abs(cells - np.median(filled))
    ordered = np.sort(distances[distances > 0])
    tail = ordered[-1 - max(1, int(_RARE * len(ordered))) :]
    jumps = (tail[1:] > _JUMP * tail[:-1]) & (tail[1:] > _FAR * np.quantile(ordered, 0.9))
    return distances >= (tail[1:][jumps][0] if jumps.any() else np.inf)


def _text(value: float) -> str:
    return minus(f"{value:.6g}" if abs(value) < 1e6 or abs(value) > 1e15 else f"{value:.0f}")
