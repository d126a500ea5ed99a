"""The one place that encodes, fills and scales columns.

An `Encoder` is a list of steps, learnt from some rows and then applied to any. As `learn` makes it:

- A gap among numbers takes the median of the learning rows.
- A date is the time itself, and each of its calendar parts that varies. A duration is seconds.
- A category becomes one 0/1 column per value, and one more if it has gaps. A value that the
  learning rows lack is 0 in all of them. These columns are never scaled.
- In a category of more than `FEW_VALUES` values, only those seen twice get a column, and at most
  the `MOST_VALUES` commonest. One whose values hardly ever repeat is left out.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_coded_size
from woodgrain._base.words import counted, listed
from woodgrain.data.cells import Levels
from woodgrain.data.columns import Columns
from woodgrain.data.dates import PARTS, calendar_part
from woodgrain.data.matching import Matcher
from woodgrain.data.scaling import SCALES as SCALES
from woodgrain.data.scaling import Scaling
from woodgrain.data.schema import GAP, Schema
from woodgrain.data.steps import (
    Calendar,
    Inputs,
    Lookup,
    Number,
    OneHot,
    Ordinal,
    Step,
    Sum,
    Sums,
    first_sources,
)
from woodgrain.reading.notation import Notation

FEW_VALUES = 32
MOST_VALUES = 256
_LEAST_REPEATED = 0.05  # of the filled cells; with fewer, it is an identifier or free text
_BUT_FOR_MODELS = " (a model may also learn their means of the target)"
_FEW_ROWS = 16
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True, eq=False)
class Encoder:
    """How the user's columns become encoded ones, which are then scaled as (x − offset) / unit."""

    schema: Schema
    steps: tuple[Step, ...]  # in the order of their first sources
    coded_offset: Floats  # this and the next have an entry for each encoded column
    coded_unit: Floats

    @classmethod
    def of(cls, schema: Schema, steps: Sequence[Step]) -> "Encoder":
        """These steps, with nothing scaled."""
        width = sum(step.width for step in steps)
        ordered = sorted(steps, key=lambda step: step.sources[0])
        return cls(schema, tuple(ordered), np.zeros(width), np.ones(width))

    @classmethod
    def learn(
        cls,
        columns: Columns,
        scale: str,
        weights: Floats | None = None,
        *,
        keep_gaps: bool = False,
        ordinal: bool = False,
    ) -> "Encoder":
        """Learn from these rows. Weights are positive, and count in medians and spreads.

        `keep_gaps` leaves a missing number as NaN. `ordinal` gives each category one column, of
        its values' positions, in place of the 0/1 columns.
        """
        fill, offset, unit = Scaling.learn(columns.values, columns.names, scale, weights)
        fills = [np.nan] * len(fill) if keep_gaps else fill.tolist()
        types, levels = list(columns.types), list(columns.levels)
        steps: list[Step] = []
        for j, given in enumerate(columns.levels):
            if given is None:
                steps.append(Number(j, fills[j]))
                continue
            levels[j], step = _category_step(j, columns.values[:, j], given, ordinal)
            types[j], offset[j], unit[j] = "category" if step else "unused", 0, 1
            steps += [step] if step else []
        if not steps:
            why = [*columns.notes, *_left_out(columns, types)]
            raise InputError(" ".join(["There is nothing to learn from.", *why[:5]]))
        schema = Schema(
            columns.names,
            tuple(types),
            tuple(levels),
            columns.named,
            columns.numbered,
            columns.zones,
        )
        sources = first_sources(steps)
        encoder = cls(schema, tuple(steps), offset[sources], unit[sources])
        if "date" in types and (parts := _varying_parts(columns)):
            scaling = Scaling.learn(np.column_stack([*parts.values()]), [], scale, weights)
            fills = [np.nan] * len(parts) if keep_gaps else scaling.fill.tolist()
            calendar = [Calendar(*key, fill) for key, fill in zip(parts, fills, strict=True)]
            return encoder.with_steps(calendar, scaling)
        return encoder

    def with_steps(self, more: Sequence[Step], scaling: Scaling | None = None) -> "Encoder":
        """These steps too. `scaling` has an entry for each of their columns, if they are scaled."""
        steps, added = (*self.steps, *more), sum(step.width for step in more)
        offset, unit = (np.zeros(added), np.ones(added)) if scaling is None else scaling[1:]
        sources = first_sources(steps)
        order = np.argsort(sources, kind="stable")
        return Encoder(
            self.schema,
            tuple(sorted(steps, key=lambda step: step.sources[0])),
            np.concatenate([self.coded_offset, offset])[order],
            np.concatenate([self.coded_unit, unit])[order],
        )

    @property
    def names(self) -> tuple[str, ...]:
        return self.schema.names

    @property
    def named(self) -> bool:
        return self.schema.named

    @property
    def types(self) -> tuple[str, ...]:
        return self.schema.types

    @property
    def levels(self) -> tuple[Levels | None, ...]:
        return self.schema.levels

    @property
    def width(self) -> int:
        return len(self.coded_unit)

    @property
    def keeps_gaps(self) -> bool:
        return any(np.isnan(getattr(step, "fill", 0)) for step in self.steps)

    @cached_property
    def is_category(self) -> Bools:
        return np.array([levels is not None for levels in self.levels])

    @cached_property
    def step_of(self) -> tuple[Step, ...]:
        """The step that makes each encoded column."""
        return tuple(step for step in self.steps for _ in range(step.width))

    @cached_property
    def sources(self) -> Ints:
        """The first source of each encoded column."""
        return np.array(first_sources(self.steps), dtype=np.int64)

    @cached_property
    def starts(self) -> Ints:
        """Column j is the first source of the encoded columns from starts[j] to starts[j + 1]."""
        return self.sources.searchsorted(np.arange(len(self.names) + 1))

    @cached_property
    def spans(self) -> dict[Step, slice]:
        """Each step's encoded columns."""
        spans, start = {}, 0
        for step in self.steps:
            spans[step] = slice(start, start := start + step.width)
        return spans

    def span(self, step: Step) -> slice:
        return self.spans[step]

    @cached_property
    def one_hot_blocks(self) -> tuple[Ints, Ints]:
        """For each 0/1 column, where its category's begin and how many they are; else itself, 0."""
        first, size = np.arange(self.width), np.zeros(self.width, np.int64)
        for step, span in self._other_steps:
            if isinstance(step, OneHot):
                first[span], size[span] = span.start, step.width
        return first, size

    @cached_property
    def terms(self) -> tuple[str, ...]:
        """How each encoded column reads in a formula."""
        return tuple(term for step in self.steps for term in step.terms(self.schema))

    @cached_property
    def coded_names(self) -> tuple[str, ...]:
        return tuple(label for step in self.steps for label in step.labels(self.schema))

    @cached_property
    def unscaled(self) -> "Encoder":
        """This encoder with numbers left in the user's units."""
        return Encoder(self.schema, self.steps, np.zeros(self.width), np.ones(self.width))

    def __reduce__(self) -> tuple[Any, ...]:
        return Encoder, (self.schema, self.steps, self.coded_offset, self.coded_unit)  # no caches

    def by_source(self, amounts: Floats) -> Floats:
        """Amounts for the encoded columns, on the last axis, added up for each of the user's.

        A step of several sources shares its amount among them.
        """
        totals = np.zeros((len(self.names), *amounts.shape[:-1]))
        for step, amount in zip(self.step_of, np.moveaxis(amounts, -1, 0), strict=True):
            for source, share in zip(step.sources, step.shares, strict=True):
                totals[source] += amount * share
        return np.moveaxis(totals, 0, -1)

    def match(self, X: Any, owner: str = "the model", notation: Notation | None = None) -> Columns:
        """`X` as the columns that were learnt from. See `Matcher`."""
        if (owner, notation) not in self._matchers:
            self._matchers[owner, notation] = Matcher(self.schema, notation or Notation(), owner)
        return self._matchers[owner, notation].match(X)

    def inputs(self, columns: Columns) -> Inputs:
        return Inputs(self.schema, columns.values, self.schema.codes(columns))

    def apply(self, columns: Columns) -> Floats:
        """The encoded rows: a new, C-ordered array, finite but for any gaps that are kept."""
        check_coded_size(len(columns), self.width)
        places, sources, fills = self._numbers
        numbers = columns.values
        if len(sources) < numbers.shape[1] or self._other_steps:
            numbers = numbers[:, sources]
        numbers = self._scaled(np.where(np.isnan(numbers), fills, numbers), places)
        if not self._other_steps:
            return np.ascontiguousarray(numbers)
        coded, inputs = np.zeros((len(columns), self.width)), self.inputs(columns)
        coded[:, places] = numbers
        others = self._other_steps
        if len(columns) <= _FEW_ROWS and self._sums:
            places, sums, others = self._sums
            coded[:, places] = self._scaled(sums.encoded(columns.values), places)
        for step, span in others:
            step.encode(inputs, coded[:, span])
            if self._is_scaled and not isinstance(step, OneHot):
                self._scaled(coded[:, span], span)
        return coded

    def notes(self, columns: Columns) -> list[str]:
        """What encoding these columns assumed, in plain words."""
        notes = []
        names, gaps = np.array(self.names), np.isnan(columns.values).sum(axis=0)
        _, sources, fills = self._numbers
        filled = np.isin(np.arange(len(names)), sources[~np.isnan(fills)])
        for kind, rule in (
            (filled, "filled with the column's median"),
            (~filled & (np.array(self.types) != "unused"), "treated as a value of its own"),
        ):
            if count := int(gaps[kind].sum()):
                where = listed(names[kind & (gaps > 0)])
                notes.append(f"{counted(count, 'missing cell')} in {where}: each is {rule}.")
        looked_up = {step.sources for step in self.steps if isinstance(step, Lookup)}
        for step in self.steps:
            if isinstance(step, OneHot) and step.sources not in looked_up:
                seen = len(np.unique(columns.values[:, step.source]))
                if step.width < seen:
                    notes.append(
                        f"Column {self.names[step.source]!r} has {seen:,} values: the "
                        f"{step.width} commonest are told apart, and the rest count as one"
                        f"{_BUT_FOR_MODELS if step.width == MOST_VALUES else ''}."
                    )
        return notes + self.cautions(columns)

    def cautions(self, columns: Columns) -> list[str]:
        """Those of the notes that are on columns left out, or not used as the user may expect."""
        return [*columns.notes, *_left_out(columns, self.types)]

    @cached_property
    def _matchers(self) -> dict[tuple[str, Notation | None], Matcher]:
        return {}

    @cached_property
    def _numbers(self) -> tuple[Ints, Ints, Floats]:
        """The places, sources and fills of the `Number` steps, which are applied all at once."""
        places = [place for place, step in enumerate(self.step_of) if type(step) is Number]
        fills = [step.fill for step in self.steps if type(step) is Number]
        return np.array(places, np.int64), self.sources[places], np.array(fills, np.float64)

    @cached_property
    def _other_steps(self) -> list[tuple[Step, slice]]:
        if len(self._numbers[0]) == self.width:
            return []
        return [(step, span) for step, span in self.spans.items() if type(step) is not Number]

    @cached_property
    def _sums(self) -> tuple[Ints, Sums, list[tuple[Step, slice]]] | None:
        """The places of the `Sum` steps, those steps as one, and the steps that then remain."""
        sums = {step: span.start for step, span in self._other_steps if isinstance(step, Sum)}
        others = [(step, span) for step, span in self._other_steps if step not in sums]
        return (np.array([*sums.values()]), Sums.of([*sums]), others) if sums else None

    @cached_property
    def _is_scaled(self) -> bool:
        return bool(self.coded_offset.any() or (self.coded_unit != 1).any())

    def _scaled(self, values: Floats, which: Ints | slice) -> Floats:
        """In place."""
        if not self._is_scaled:
            return values
        with np.errstate(over="ignore"):
            values -= self.coded_offset[which]
            values /= self.coded_unit[which]
        # A new row far outside a tiny learnt range could otherwise become infinite.
        return np.clip(values, -_LARGEST, _LARGEST, out=values)


def _category_step(
    source: int, cells: Floats, levels: Levels, ordinal: bool
) -> tuple[Levels, Step | None]:
    """The levels that the model is to know, and their step, if the column is of any use."""
    counts = np.bincount(np.where(np.isnan(cells), len(levels), cells).astype(np.int64))
    seen = chosen = np.flatnonzero(counts)
    if len(seen) > FEW_VALUES:
        filled = counts[: len(levels)]
        if filled[filled > 1].sum() < _LEAST_REPEATED * filled.sum():
            return (), None
        commonest = np.argsort(-counts, kind="stable")[:MOST_VALUES]
        chosen = np.sort(commonest[counts[commonest] >= 2])
    elif not levels:
        return (), None
    if not ordinal and len(seen) <= MOST_VALUES:
        seen = chosen  # beyond that, a lookup table may need them all
    known = tuple(levels[i] if i < len(levels) else GAP for i in seen.tolist())
    step = Ordinal(source, len(known)) if ordinal else OneHot(source, seen.searchsorted(chosen))
    return known, step


def _varying_parts(columns: Columns) -> dict[tuple[int, str], Floats]:
    parts = {
        (j, part): calendar_part(columns.values[:, j], part, columns.zones.get(j))
        for j, kind in enumerate(columns.types)
        if kind == "date"
        for part in PARTS
    }
    return {key: x for key, x in parts.items() if np.fmin.reduce(x) < np.fmax.reduce(x)}


def _left_out(columns: Columns, types: Sequence[str]) -> list[str]:
    lone = "its values hardly repeat, as in an identifier or free text"
    empty = "it is empty"
    return [
        f"Column {columns.names[j]!r} is left out: {lone if columns.levels[j] else empty}."
        for j, kind in enumerate(types)
        if kind != columns.types[j]
    ]
