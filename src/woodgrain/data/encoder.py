"""The one place that encodes, fills and scales columns.

An `Encoder` is a list of steps, learnt from some rows and then applied to any. Each column's kind
chooses its steps.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.limits import check_coded_size
from woodgrain._base.words import counted, listed
from woodgrain.data.cells import Levels
from woodgrain.data.columns import Columns
from woodgrain.data.kinds import UNNEEDED, UNUSED
from woodgrain.data.kinds.category import MOST_VALUES, commonest_spellings
from woodgrain.data.matching import Matcher
from woodgrain.data.scaling import SCALES as SCALES
from woodgrain.data.scaling import Scaling
from woodgrain.data.schema import Schema
from woodgrain.data.steps import (
    Filled,
    Indicators,
    Inputs,
    Lookup,
    Number,
    OneHot,
    Step,
    Sum,
    Sums,
    first_sources,
)
from woodgrain.reading.notation import ColumnFormat, Notation

_BUT_FOR_MODELS = " (a model may also learn their means of the target)"
_FEW_ROWS = 16
_MANY_CELLS = 2**18  # fewer do not repay compiling a kernel
_LARGEST = np.finfo(np.float64).max


@dataclass(frozen=True, eq=False)
class Encoder:
    """How the user's columns become encoded ones, which are then scaled as (x − offset) / unit."""

    schema: Schema
    steps: tuple[Step, ...]  # in the order of their first sources
    coded_offset: Floats  # this and the next have an entry for each encoded column
    coded_unit: Floats
    limits: Floats | None = None  # 2 × encoded columns: the least and the most, once scaled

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
        keep_missing: bool = False,
        ordinal: bool = False,
    ) -> "Encoder":
        """Learn from these rows. Weights are positive, and count in medians and spreads.

        A missing number takes the median, unless `keep_missing` leaves it as NaN. `ordinal` gives
        each category one column, of its values' positions, in place of the 0/1 columns.
        """
        types, levels = list(columns.types), list(columns.levels)
        steps, formats = list[Step](), dict(columns.formats)
        for j, kind in enumerate(columns.kinds):
            levels[j], own = kind.learn(columns, j, ordinal)
            types[j] = kind.name if own else UNUSED.name
            steps += own
            if commonest := commonest_spellings(columns, j, levels[j] or ()):
                format = formats.get(columns.names[j], ColumnFormat())
                formats[columns.names[j]] = format._replace(commonest=commonest)
        if not steps:
            why = [*columns.notes, *_left_out(columns, types)]
            raise InputError(" ".join(["There is nothing to learn from.", *why[:5]]))
        labelling = columns.named, columns.numbered, columns.zones, formats
        schema = Schema(columns.names, tuple(types), tuple(levels), *labelling)

        numbers = [step for step in steps if isinstance(step, Filled)]
        others = [step for step in steps if not isinstance(step, Filled)]
        values = columns.values
        if len(numbers) != values.shape[1] or not all(kind.plain for kind in schema.kinds):
            values = cls.of(schema, numbers).apply(columns)
        scaling = Scaling.learn(values, [schema.names[s.source] for s in numbers], scale, weights)
        if not keep_missing:
            fills = zip(numbers, scaling.fill.tolist(), strict=True)
            numbers = [step.with_fill(fill) for step, fill in fills]
        encoder = cls(schema, tuple(numbers), scaling.offset, scaling.unit)
        return encoder.with_steps(others) if others else encoder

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

    def without(self, unwanted: Callable[[Step], bool]) -> "Encoder":
        """Less these steps, unless that would leave none."""
        kept = np.array([not unwanted(step) for step in self.step_of])
        if kept.all() or not kept.any():
            return self
        steps = tuple(step for step in self.steps if not unwanted(step))
        return Encoder(self.schema, steps, self.coded_offset[kept], self.coded_unit[kept])

    def limited(self, X: Floats, margin: float) -> "Encoder":
        """With each column clipped at `margin` times its range beyond these encoded rows."""
        ends = np.stack([X.min(axis=0), X.max(axis=0)])
        with np.errstate(over="ignore"):
            limits = ends + margin * (ends - ends[::-1])
        return replace(self, limits=limits.clip(-_LARGEST, _LARGEST))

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
    def keeps_missing(self) -> bool:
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
        return Encoder, tuple(getattr(self, own.name) for own in fields(self))  # no caches

    def by_source(self, amounts: Floats) -> Floats:
        """Amounts for the encoded columns, on the last axis, added up for each of the user's.

        A step of several sources shares its amount among them.
        """
        totals = np.zeros((len(self.names), *amounts.shape[:-1]))
        for step, amount in zip(self.step_of, np.moveaxis(amounts, -1, 0), strict=True):
            for source, share in zip(step.sources, step.shares, strict=True):
                totals[source] += amount * share
        return np.moveaxis(totals, 0, -1)

    def matcher(
        self, notation: Notation | None = None, summary: Any = None, owner: str = "the model"
    ) -> Matcher:
        """For a model that has this `notation` and `summary` of its training rows."""
        if (key := (notation, summary, owner)) not in self._matchers:
            self._matchers[key] = Matcher(self.schema, notation, summary and summary.edges, owner)
        return self._matchers[key]

    def inputs(self, columns: Columns) -> Inputs:
        return Inputs(self.schema, columns.values, self.schema.codes(columns), columns)

    def apply(self, columns: Columns) -> Floats:
        """The encoded rows: a new, C-ordered array, finite but for missing values that are kept."""
        coded = self._encoded(columns)
        return coded if self.limits is None else coded.clip(*self.limits, out=coded)

    def _encoded(self, columns: Columns) -> Floats:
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
        elif coded.size >= _MANY_CELLS and self._sums and not self._is_scaled:
            places, sums, others = self._sums
            sums.encode_batch(columns.values, places, coded)
        for step, span in others:
            step.encode(inputs, coded[:, span])
            if self._is_scaled and not isinstance(step, Indicators):
                self._scaled(coded[:, span], span)
        return coded

    def notes(self, columns: Columns) -> list[str]:
        """What encoding these columns assumed, in plain words."""
        notes = []
        names, absent = np.array(self.names), np.isnan(columns.values).sum(axis=0)
        _, sources, fills = self._numbers
        filled = np.isin(np.arange(len(names)), sources[~np.isnan(fills)])
        for kind, rule in (
            (
                filled,
                "filled with the column's median (a model also learns where, if that matters)",
            ),
            (~filled & [kind.used for kind in self.schema.kinds], "treated as a value of its own"),
        ):
            if count := int(absent[kind].sum()):
                where = listed(names[kind & (absent > 0)])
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
    def _matchers(self) -> dict[tuple[Any, ...], Matcher]:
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


def _left_out(columns: Columns, types: Sequence[str]) -> list[str]:
    return [
        f"Column {name!r} is left out: {kind.why_unused(levels)}."
        for name, kind, levels, now in zip(
            columns.names, columns.kinds, columns.levels, types, strict=True
        )
        if now not in (kind.name, UNNEEDED.name)
    ]
