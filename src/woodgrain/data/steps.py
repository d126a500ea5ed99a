"""The steps of an encoder. Each makes some encoded columns from one or a few of the user's.

A step is plain data, so the model file, printed rules and export each handle a kind of step once.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.cells import MISSING
from woodgrain.data.dates import PARTS, calendar_part

if TYPE_CHECKING:
    from woodgrain.data.columns import Columns
    from woodgrain.data.schema import Schema

STEPS: dict[str, type[Step]] = {}  # by their names in the model file
OPERATIONS = {"-": np.subtract, "/": np.divide, "*": np.multiply, "+": np.add}
_SUMMED_ROWS = 256  # at a time, so that they stay in the cache


class Inputs(NamedTuple):
    """The rows that steps encode."""

    schema: Schema
    values: Floats  # rows × the user's columns, of which the categories are not to be read
    codes: dict[int, Ints]  # for each category, as `Schema.codes` gives them
    columns: Columns | None = None  # the rows as given, for a step that reads their own levels


class Step:
    """The base of the steps, which are frozen dataclasses."""

    sources: tuple[int, ...]  # the positions of the user's columns that it reads

    def __init_subclass__(cls, name: str | None = None) -> None:
        if name is not None:
            STEPS[name] = cls

    @property
    def width(self) -> int:
        return 1

    @property
    def shares(self) -> Sequence[float]:
        """How credit for an encoded column is shared among the sources."""
        return [1 / len(self.sources)] * len(self.sources)

    def encode(self, inputs: Inputs, out: Floats) -> None:
        """Write into `out`, which is rows × `width` and holds zeros."""
        raise NotImplementedError

    def terms(self, schema: Schema) -> list[str]:
        """How each encoded column reads in a formula."""
        raise NotImplementedError

    def labels(self, schema: Schema) -> list[str]:
        """How each encoded column reads in a table or on an axis."""
        return self.terms(schema)

    def fits(self, schema: Schema) -> bool:
        """Whether it can encode rows of this schema. A model file is checked by this."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class _OfOneColumn(Step):
    source: int

    def __post_init__(self) -> None:
        object.__setattr__(self, "sources", (self.source,))


@dataclass(frozen=True, eq=False)
class Filled(_OfOneColumn):
    """One column of numbers, which the encoder fills and scales."""

    fill: float  # what a missing value becomes; NaN keeps it
    may_be_missing = True

    def with_fill(self, fill: float) -> Filled:
        # On a table of very many columns, `replace` would take longer than all else.
        return Number(self.source, fill) if type(self) is Number else replace(self, fill=fill)


@dataclass(frozen=True, eq=False)
class Number(Filled, name="number"):
    """A number as it is, or a date or a duration in seconds."""

    def encode(self, inputs: Inputs, out: Floats) -> None:
        out[:, 0] = _filled(inputs.values[:, self.source], self.fill)

    def terms(self, schema: Schema) -> list[str]:
        name = quoted(schema.names[self.source])
        return [name if schema.kinds[self.source].plain else f"seconds({name})"]

    def labels(self, schema: Schema) -> list[str]:
        return [schema.names[self.source]]

    def fits(self, schema: Schema) -> bool:
        return schema.levels[self.source] is None


@dataclass(frozen=True, eq=False)
class Calendar(Filled, name="calendar"):
    """A part of a date, such as its weekday, by the clock of the column's time zone."""

    part: str  # one of `dates.PARTS`

    def encode(self, inputs: Inputs, out: Floats) -> None:
        seconds, zone = inputs.values[:, self.source], inputs.schema.zones.get(self.source)
        out[:, 0] = _filled(calendar_part(seconds, self.part, zone), self.fill)

    def terms(self, schema: Schema) -> list[str]:
        return [f"{self.part}({quoted(schema.names[self.source])})"]

    def fits(self, schema: Schema) -> bool:
        return schema.kinds[self.source].dated and self.part in PARTS


@dataclass(frozen=True, eq=False)
class Indicators(_OfOneColumn):
    """0/1 columns, each of which says whether a cell has one value. They are never scaled."""

    def levels(self, schema: Schema) -> list[str]:
        raise NotImplementedError

    def terms(self, schema: Schema) -> list[str]:
        name = quoted(schema.names[self.source])
        return [f"[{name} is {quoted_level(level)}]" for level in self.levels(schema)]

    def labels(self, schema: Schema) -> list[str]:
        return [f"{schema.names[self.source]}={v or '(missing)'}" for v in self.levels(schema)]


@dataclass(frozen=True, eq=False)
class Missing(Indicators, name="missing"):
    """Whether a number, a date or a duration is missing, which its fill would hide."""

    def encode(self, inputs: Inputs, out: Floats) -> None:
        out[:, 0] = np.isnan(inputs.values[:, self.source])

    def levels(self, schema: Schema) -> list[str]:
        return [MISSING]

    def fits(self, schema: Schema) -> bool:
        return schema.levels[self.source] is None


@dataclass(frozen=True, eq=False)
class OneHot(Indicators, name="one-hot"):
    """A 0/1 column for each of some levels of a category. Any other value is 0 in all of them."""

    codes: Ints  # rising positions in the category's levels

    @property
    def width(self) -> int:
        return len(self.codes)

    def encode(self, inputs: Inputs, out: Floats) -> None:
        codes = inputs.codes[self.source]
        places = self._places.take(codes, mode="clip")
        out[np.arange(len(codes)), places] = self.codes[places] == codes

    @cached_property
    def _places(self) -> Ints:
        """Each code's column. One that has none writes its 0 into a neighbour's."""
        return self.codes.searchsorted(np.arange(self.codes[-1] + 1))

    def levels(self, schema: Schema) -> list[str]:
        known = schema.levels[self.source] or ()
        return [known[code] for code in self.codes.tolist()]

    def fits(self, schema: Schema) -> bool:
        bounded = np.concatenate([[-1], self.codes, [len(schema.levels[self.source] or ())]])
        return self.width > 0 and bool((np.diff(bounded) > 0).all())


@dataclass(frozen=True, eq=False)
class Ordinal(_OfOneColumn, name="ordinal"):
    """A value's position among a category's levels, for cuts on sets of levels. Unknown is NaN."""

    size: int  # the number of levels

    def encode(self, inputs: Inputs, out: Floats) -> None:
        codes = inputs.codes[self.source]
        out[:, 0] = np.where(codes < self.size, codes, np.nan)

    def terms(self, schema: Schema) -> list[str]:
        return [quoted(schema.names[self.source])]

    def labels(self, schema: Schema) -> list[str]:
        return [schema.names[self.source]]

    def fits(self, schema: Schema) -> bool:
        return 0 < self.size == len(schema.levels[self.source] or ())


@dataclass(frozen=True, eq=False)
class Lookup(Step, name="lookup"):
    """A number for each level of a category or pair of levels, such as a count or a target's mean.

    `values` ends with the number for whatever the table lacks. Without `keys`, it has an entry for
    each level of one category before that. With them, it has an entry for each key: see `key`.
    """

    sources: tuple[int, ...]
    title: str  # what leads the columns' names: "count of", "mean price by"
    values: Floats
    keys: Floats | None = None  # rising

    @staticmethod
    def key(inputs: Inputs, sources: tuple[int, ...]) -> Array:
        """Each row's key: one column's value or code, or one number for two categories' codes."""
        if len(sources) == 2:
            first, second = sources
            size = len(inputs.schema.levels[second] or ()) + 1
            return inputs.codes[first] * size + inputs.codes[second]
        if sources[0] in inputs.codes:
            return inputs.codes[sources[0]]
        # A decimal counts in single precision, so that 0.1 is found when it comes as a float32.
        cells = inputs.values[:, sources[0]]
        with np.errstate(over="ignore"):
            return np.where(np.floor(cells) == cells, cells, cells.astype(np.float32))

    def encode(self, inputs: Inputs, out: Floats) -> None:
        places = self.key(inputs, self.sources)
        if self.keys is not None:
            nearest = self.keys.searchsorted(places)
            places = np.where(self.keys.take(nearest, mode="clip") == places, nearest, -1)
        out[:, 0] = self.values[places]

    def terms(self, schema: Schema) -> list[str]:
        return [f"[{self.title} {' and '.join(quoted(schema.names[j]) for j in self.sources)}]"]

    def fits(self, schema: Schema) -> bool:
        levels = [schema.levels[j] for j in self.sources]
        if self.keys is None:
            return len(levels) == 1 and 1 < len(self.values) == len(levels[0] or ()) + 1
        keyed = levels == [None] or (len(levels) in (1, 2) and all(levels))
        rising = bool((np.diff(self.keys) > 0).all())
        return keyed and rising and 1 < len(self.values) == len(self.keys) + 1


@dataclass(frozen=True, eq=False)
class Pair(Step, name="pair"):
    """The difference, ratio, product or sum of two numbers. It is missing where not finite."""

    sources: tuple[int, ...]
    operation: str  # one of `OPERATIONS`

    def encode(self, inputs: Inputs, out: Floats) -> None:
        first, second = (inputs.values[:, source] for source in self.sources)
        with np.errstate(all="ignore"):
            out[:, 0] = _finite(OPERATIONS[self.operation](first, second))

    def terms(self, schema: Schema) -> list[str]:
        first, second = (Number(source, np.nan).terms(schema)[0] for source in self.sources)
        return [f"({first} {self.operation} {second})"]

    def fits(self, schema: Schema) -> bool:
        numbers = [schema.levels[source] for source in self.sources] == [None, None]
        return numbers and self.operation in OPERATIONS


@dataclass(frozen=True, eq=False)
class Sum(Step, name="sum"):
    """A weighted sum of numbers: an oblique direction that many cuts share."""

    sources: tuple[int, ...]
    weights: Floats  # this and the next two have an entry for each source
    fills: Floats
    sizes: Floats  # how much each term varies

    @property
    def shares(self) -> Sequence[float]:
        return (self.sizes / self.sizes.sum()).tolist()

    def encode(self, inputs: Inputs, out: Floats) -> None:
        cells = inputs.values.T[list(self.sources)]
        out[:, 0] = _sums(cells, self.weights[:, None], self.fills[:, None])

    def terms(self, schema: Schema) -> list[str]:
        text = " + ".join(
            f"{weight!r} * {Number(source, np.nan).terms(schema)[0]}"
            for weight, source in zip(self.weights.tolist(), self.sources, strict=True)
        )
        return [f"({text.replace(' + -', ' - ')})"]

    def fits(self, schema: Schema) -> bool:
        parts = self.weights, self.fills, self.sizes
        whole = all(len(part) == len(self.sources) and np.isfinite(part).all() for part in parts)
        numbers = all(schema.levels[source] is None for source in self.sources)
        return whole and numbers and bool((self.sizes > 0).all())


@dataclass(frozen=True, eq=False)
class Curve(Step, name="curve"):
    """A piecewise linear function of a time, which is level outside its knots.

    A second source is a category. `values` then has a row for each of its levels, and a last one
    for any other. A missing time counts as `present`.
    """

    sources: tuple[int, ...]
    knots: Floats  # rising
    values: Floats  # at the knots, row after row
    present: float

    @property
    def table(self) -> Floats:
        return self.values.reshape(-1, len(self.knots))

    def encode(self, inputs: Inputs, out: Floats) -> None:
        time = _filled(inputs.values[:, self.sources[0]], self.present)
        row = inputs.codes[self.sources[1]] if len(self.sources) == 2 else 0
        place = np.interp(time, self.knots, np.arange(len(self.knots)))
        left = np.minimum(place.astype(np.int64), len(self.knots) - 2)
        before, after = self.table[row, left], self.table[row, left + 1]
        out[:, 0] = before + (place - left) * (after - before)

    def terms(self, schema: Schema) -> list[str]:
        return [f"[trend by {' and '.join(quoted(schema.names[j]) for j in self.sources)}]"]

    def fits(self, schema: Schema) -> bool:
        time, *series = (schema.levels[j] for j in self.sources)
        rows = len(series[0] or ()) + 1 if series else 1
        whole = len(self.knots) > 1 and len(self.values) == rows * len(self.knots)
        finite = np.isfinite([*self.knots, self.present, self.values.sum()]).all()
        rising = (np.diff(self.knots) > 0).all()
        return bool(
            time is None and len(series) < 2 and all(series) and whole and finite and rising
        )


class Sums(NamedTuple):
    """Many `Sum` steps as one. The shorter are padded with weights of zero."""

    sources: Ints  # sums × terms, as are the others
    weights: Floats
    fills: Floats

    @classmethod
    def of(cls, steps: Sequence[Sum]) -> Sums:
        shape = len(steps), max(len(step.sources) for step in steps)
        sums = cls(np.zeros(shape, np.int64), np.zeros(shape), np.zeros(shape))
        for row, step in enumerate(steps):
            own = row, slice(len(step.sources))
            sums.sources[own] = step.sources
            sums.weights[own], sums.fills[own] = step.weights, step.fills
        return sums

    def encoded(self, values: Floats) -> Floats:
        """For a few rows."""
        return _sums(values.T[self.sources.T], self.weights.T[..., None], self.fills.T[..., None]).T

    def encode_batch(self, values: Floats, places: Ints, out: Floats) -> None:
        """Write the same numbers into these columns of `out`, for many rows."""
        from woodgrain._kernels.trees.sums import weighted_sums  # Numba is slow to import

        used, sources = np.unique(self.sources, return_inverse=True)
        cells, totals = np.ascontiguousarray(values.T[used]), np.empty(_SUMMED_ROWS)
        weighted_sums(cells, sources, self.weights, self.fills, places, totals, out)


def first_sources(steps: Sequence[Step]) -> list[int]:
    """For each column that these steps make, the first input column that it comes from."""
    return [step.sources[0] for step in steps for _ in range(step.width)]


def quoted(name: str) -> str:
    """A column's name, in backticks unless it is one plain word."""
    return name if name.isidentifier() else f"`{repr(name)[1:-1]}`"


def quoted_level(level: str) -> str:
    return "missing" if level == MISSING else repr(level)


def _sums(cells: Floats, weights: Floats, fills: Floats) -> Floats:
    """Along the first axis, from left to right, as a sum is printed."""
    with np.errstate(all="ignore"):
        terms = np.where(np.isnan(cells), fills, cells) * weights
        return _finite(reduce(np.add, terms))


def _finite(cells: Floats) -> Floats:
    return np.where(np.isfinite(cells), cells, np.nan)


def _filled(cells: Floats, fill: float) -> Floats:
    return np.where(np.isnan(cells), fill, cells)
