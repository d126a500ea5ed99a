"""The rows in an order that their content alone decides.

Every tie and every random draw follows this order. So neither the order of the input, the names
of the classes nor the units of a column change a result.
"""

import zlib
from collections import Counter
from dataclasses import dataclass

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.problem import Problem


@dataclass(frozen=True, eq=False)
class ClassRows:
    """One class, and its random draws. They do not depend on the other classes.

    The rows of a numeric target are all one class.
    """

    rows: Ints  # positions in the problem, sorted by their cells
    keys: Array  # a random uint64 for each row, to break ties
    ends: Ints  # 2 × segments: the two ends of each, as positions in `rows`
    along: Floats  # how far along each segment its point lies

    def between(self, cells: Floats, whole: Bools | None = None) -> Floats:
        """The points on the segments. A `whole` column or a NaN takes the nearer end's cell."""
        start, end = cells.take(self.ends, axis=0)
        points = end - start
        points *= self.along[:, None]
        points += start
        if whole is None:
            return points
        nearer = np.where(self.along[:, None] < 0.5, start, end)
        return np.where(whole | np.isnan(points), nearer, points)


@dataclass(frozen=True, eq=False)
class Rows:
    order: Ints  # all positions in the problem, sorted by their cells
    classes: list[ClassRows]  # by label
    precedence: Ints  # by label: the class's place when classes are sorted by content
    duplicates: int
    conflicts: int


def order_rows(problem: Problem, seed: int) -> Rows:
    order, changes = _sorted(problem.columns.values)
    distinct = np.cumsum(np.append(False, changes))  # equal rows share a number
    if problem.values is not None and not changes.all():
        order = order[np.lexsort((problem.values[order], distinct))]
    y = problem.y[order]
    mixed = distinct[1:][~changes & (y[1:] != y[:-1])]
    labels = problem.labels[order].astype(np.min_scalar_type(len(problem.counts)))  # a radix sort
    places = np.split(np.argsort(labels, kind="stable"), np.cumsum(problem.counts)[:-1])
    by_content = sorted(
        range(len(places)), key=lambda c: distinct[places[c]].astype(">u8").tobytes()
    )

    classes = {}
    seen: Counter[int] = Counter()
    for label in by_content:
        rows = order[places[label]]
        cells = problem.columns.values.take(rows, axis=0)
        # Where each column rises from row to row tells classes apart, whatever the units.
        shape = zlib.crc32(np.packbits(cells[1:] > cells[:-1]).tobytes(), len(rows))
        seen[shape] += 1
        random = generator(seed, f"class {shape} {seen[shape]}")
        values = problem.values
        classes[label] = _drawn(rows, random) if values is None else _chained(rows, values, random)
    return Rows(
        order,
        [classes[label] for label in range(len(places))],
        np.argsort(by_content),
        duplicates=int((~changes).sum()),
        conflicts=int(np.isin(distinct, mixed).sum()),
    )


def _sorted(values: Floats) -> tuple[Ints, Bools]:
    """The rows' order by first column, then second..., and whether each differs from the last."""
    order = np.argsort(values[:, 0])
    first = values[order, 0]
    changes = first[1:] > first[:-1]
    # Only the rows that the first column leaves tied need the slower sort.
    tied = np.flatnonzero(np.append(~changes, False) | np.append(False, ~changes))
    if len(tied):
        cells = np.nan_to_num(values[order[tied]], nan=np.inf)
        inner = np.lexsort(cells.T[::-1])
        order[tied], cells = order[tied[inner]], cells[inner]
        changes[tied[:-1]] = (cells[1:] != cells[:-1]).any(axis=1)
    return order, changes


def _drawn(rows: Ints, random: np.random.Generator) -> ClassRows:
    size = len(rows)
    start = random.integers(size, size=size)
    end = (start + random.integers(1, max(size, 2), size=size)) % size
    keys = random.integers(2**64, size=size, dtype=np.uint64)
    return ClassRows(rows, keys, np.stack([start, end]), random.random(size))


def _chained(rows: Ints, values: Floats, random: np.random.Generator) -> ClassRows:
    """A segment from each row to the next in order of target.

    Equal targets come in random order. In order of content, their rows would seem close together.
    """
    keys = random.integers(2**64, size=len(rows), dtype=np.uint64)
    chain = np.lexsort((keys, values[rows]))
    return ClassRows(rows, keys, np.stack([chain[:-1], chain[1:]]), random.random(len(rows) - 1))
