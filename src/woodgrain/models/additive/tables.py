"""A fitted additive model: an intercept, and a table for each term."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.stored import Fields, check_scores, dump_part, form, read_part, require
from woodgrain._base.threads import in_threads, spans
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Number, Ordinal
from woodgrain.models.additive.bins import Guide, slot_count, slots, thresholds

Cells = dict[int, Floats]  # by encoded column

_BLOCK = 16_384  # rows, whose bins stay in the processor's cache
_FEWEST_TO_GUIDE = 2000


class Axis(NamedTuple):
    """One encoded column in bins, as `Binned` has it."""

    column: int
    groups: Ints
    edges: Floats | None = None

    @property
    def size(self) -> int:
        return int(self.groups.max()) + 1


class Term(NamedTuple):
    """One column or a pair. Its cells run through the last axis first."""

    axes: tuple[Axis, ...]
    values: Floats  # cells × outputs
    shares: Floats  # of the training rows, in each cell
    errors: Floats | None = None  # of the values, by the jackknife over the folds

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(axis.size for axis in self.axes)

    @property
    def size(self) -> float:
        """The mean absolute effect."""
        return float(self.shares @ np.abs(self.values).mean(axis=1))


@dataclass(frozen=True, eq=False)
class Tables:
    """Of two classes, only the second has tables, and its score is its log-odds."""

    intercept: Floats  # for each class, or just one
    outputs: Ints  # those to which the tables add
    terms: tuple[Term, ...]

    def read(self, encoder: Encoder, columns: Columns) -> Cells:
        """The encoded columns that it uses. Plain numbers are not copied."""
        found, inputs = {}, encoder.inputs(columns)
        for j in self.limits:
            if type(step := encoder.step_of[j]) is Number:
                found[j] = columns.values[:, step.source]
            else:
                step.encode(inputs, out := np.zeros((len(columns), step.width)))
                found[j] = out[:, j - encoder.span(step).start]
        return found

    def scores(self, encoder: Encoder, columns: Columns, n_jobs: int | None = None) -> Floats:
        """Rows × classes, or × 1."""
        scores, X = np.tile(self.intercept, (len(columns), 1)), self.read(encoder, columns)

        def add(rows: slice) -> None:
            total = np.zeros((rows.stop - rows.start, len(self.outputs)))
            for term, cells in zip(self.terms, self.cells(X, rows), strict=True):
                total += term.values.take(cells, axis=0)
            scores[rows, self.outputs] += total

        blocks = spans(len(columns), _BLOCK)
        list(in_threads(add, blocks, n_jobs if len(blocks) > 1 else None))
        return scores

    def cells(self, X: Cells, rows: slice = slice(None)) -> list[Ints]:
        """For each term, each row's cell."""
        found, cells = {}, []
        for j, limits in self.limits.items():
            guided = len(own := X[j][rows]) >= _FEWEST_TO_GUIDE and j in self._guides
            found[j] = (
                self._guides[j].slots(np.ascontiguousarray(own)) if guided else slots(own, limits)
            )
        for first, *others in self.strides:
            cells.append(first.groups.take(found[first.column]))
            for axis in others:
                cells[-1] += axis.groups.take(found[axis.column])
        return cells

    @cached_property
    def limits(self) -> dict[int, Floats | None]:
        """Each used column's thresholds, which all its terms share."""
        axes = {axis.column: axis.edges for term in self.terms for axis in term.axes}
        return {j: None if edges is None else thresholds(edges) for j, edges in axes.items()}

    @cached_property
    def _guides(self) -> dict[int, Guide]:
        return {
            j: Guide(own)
            for j, own in self.limits.items()
            if own is not None and 0 < len(own) < 2**14
        }

    @cached_property
    def strides(self) -> list[list[Axis]]:
        """For each term, axes whose `groups` add up to a row's cell."""
        return [
            [first._replace(groups=first.groups * rest[0].size) if rest else first, *rest]
            for first, *rest in (term.axes for term in self.terms)
        ]

    def within(self, columns: list[int]) -> "Tables":
        """For an encoder that has only these of the encoded columns."""
        terms = (
            term._replace(axes=tuple(a._replace(column=columns.index(a.column)) for a in term.axes))
            for term in self.terms
        )
        return replace(self, terms=tuple(terms))

    def with_intercept(self, intercept: Floats) -> "Tables":
        return replace(self, intercept=intercept)


def _parts(file: Fields, name: str, kind: type, *context: Any) -> tuple[Any, ...]:
    return file.field(
        name,
        lambda stored: tuple(read_part(kind, own, *context) for own in stored),
        lambda parts: [dump_part(own, *context) for own in parts],
    )


@form.register
def _axis(axis: Axis, file: Fields, encoder: Encoder) -> None:
    column = file.field("column", int)
    require(0 <= column < encoder.width, "a table reads a column that it lacks")
    edges = file.array("edges", None, optional=True)
    coded = isinstance(encoder.step_of[column], Ordinal)
    require(coded if edges is None else not coded and (np.diff(edges) > 0).all(), "it has bad bins")
    groups = file.array("groups", slot_count(encoder, column, edges), dtype=np.int64)
    require(((groups >= 0) & (groups < len(groups))).all(), "it has bad bins")


@form.register
def _term(term: Term, file: Fields, encoder: Encoder, outputs: int) -> None:
    axes = _parts(file, "axes", Axis, encoder)
    require(len(axes) in (1, 2), "a table has an impossible shape")
    cells = int(np.prod([axis.size for axis in axes]))
    file.array("values", cells, outputs)
    file.array("shares", cells)
    file.array("errors", cells, outputs, optional=True)


@form.register
def _tables(tables: Tables, file: Fields, encoder: Encoder, scores: int) -> None:
    check_scores(file.array("intercept", scores, finite=False))
    outputs = file.array("outputs", None, dtype=np.int64)
    require(np.array_equal(outputs, np.intersect1d(outputs, range(scores))), "it lacks a class")
    edges: dict[int, Any] = {}
    for term in _parts(file, "terms", Term, encoder, len(outputs)):
        for axis in term.axes:
            shared = edges.setdefault(axis.column, axis.edges)
            require(np.array_equal(shared, axis.edges), "its tables' bins differ")
