"""The preparation of the columns as ONNX operators: a function for each kind of step."""

from functools import singledispatch
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.data.cells import MISSING, Levels
from woodgrain.data.dates import DAY, Zone
from woodgrain.data.encoder import Encoder
from woodgrain.data.schema import Schema
from woodgrain.data.steps import (
    Calendar,
    Curve,
    Lookup,
    Missing,
    Number,
    OneHot,
    Ordinal,
    Pair,
    Step,
    Sum,
)
from woodgrain.data.text.features import TextModel, TextOutput, text_models
from woodgrain.reading.numerals import parse_numbers
from woodgrain.serving.export.builder import DOUBLE, FLOAT, INT, Graph, Value
from woodgrain.serving.export.packing import packed
from woodgrain.serving.export.spelling import codes, forms
from woodgrain.serving.export.text import outputs

_LARGEST = float(np.finfo(np.float64).max)
_OPERATORS = {"-": "Sub", "/": "Div", "*": "Mul", "+": "Add"}


class _Inputs(NamedTuple):
    """As `steps.Inputs`: for each column, rows × 1 of its numbers or its codes."""

    graph: Graph
    schema: Schema
    cells: dict[int, Value]
    texts: dict[int, Value]  # for each column of text, the outputs of its model


class RawColumns:
    """Some rows of the graph's inputs. `missing` are the marks of a missing value."""

    def __init__(self, raw: dict[int, Value], schema: Schema, missing: tuple[str, ...]) -> None:
        self.graph = next(iter(raw.values())).graph
        self._raw, self._schema, self._missing = raw, schema, missing
        self._marks = [mark for mark in parse_numbers(missing)[0] if np.isfinite(mark)]
        self._texts: dict[tuple[int, bytes], Value] = {}
        texts = [raw[j] for j in schema.positions]
        self._forms = dict(zip(schema.positions, forms(texts) if texts else [], strict=True))

    def encoded(self, encoder: Encoder) -> Value:
        """`Encoder.apply`."""
        cells, read = dict(self._raw), {j for step in encoder.steps for j in step.sources}
        for j in sorted(read):
            cells[j] = self._codes(j, own) if (own := encoder.levels[j]) else self.number(j)
        texts = {j: self._text_outputs(j, own) for j, own in text_models(encoder.steps).items()}
        inputs = _Inputs(self.graph, encoder.schema, cells, texts)
        blocks = []
        for kind, run in groupby(encoder.steps, type):
            steps: list[Any] = [*run]
            blocks += (
                [_numbers(steps, inputs)]
                if kind is Number
                else [_encoded(s, inputs) for s in steps]
            )
        X = self.graph.concat(blocks)
        if encoder.coded_offset.any() or (encoder.coded_unit != 1).any():
            X = scaled(X, encoder).clip(_LARGEST)
        if encoder.limits is not None:
            low, high = (packed(self.graph, own) for own in encoder.limits)
            X = self.graph("Min", self.graph("Max", X, low), high)
        return X

    def number(self, j: int) -> Value:
        """A column of numbers, as rows × 1, with NaN for a mark of a missing value."""
        cells = self._raw[j]
        for mark in self._marks if self._schema.kinds[j].plain else ():
            cells = self.graph("Where", self.graph("Equal", cells, mark), np.nan, cells)
        return cells

    def _text_outputs(self, j: int, model: TextModel) -> Value:
        """A cell that stands for a level, or for a missing value, is read as that."""
        if (j, model.key) not in self._texts:
            levels = (*filter(None, self._schema.levels[j] or ()), MISSING)
            found = self._matched(j, levels)
            known = self.graph("Gather", np.array([*levels, MISSING], object), found)
            cells = self.graph("Where", found >= len(levels), self._raw[j], known)
            self._texts[j, model.key] = outputs(cells, model, self._schema.names[j])
        return self._texts[j, model.key]

    def _matched(self, j: int, levels: Levels) -> Value:
        format = (self._schema.formats or {}).get(self._schema.names[j])
        return codes(self._forms[j], levels, self._missing, format)

    def _codes(self, j: int, levels: Levels) -> Value:
        """The text is matched to the whole model's levels, of which a member may know fewer."""
        whole = self._schema.levels[j] or ()
        found = self._matched(j, whole)
        if levels == whole:
            return found
        own = {level: code for code, level in enumerate(levels)}
        table = np.array([*(own.get(level, len(own)) for level in whole), len(own)])
        return self.graph("Gather", packed(self.graph, table), found)


def scaled(X: Value, encoder: Encoder) -> Value:
    return (X - packed(X.graph, encoder.coded_offset)) / packed(X.graph, encoder.coded_unit)


def _numbers(steps: list[Number], inputs: _Inputs) -> Value:
    """Neighbouring `Number` steps, all at once."""
    cells = inputs.graph.concat([inputs.cells[step.source] for step in steps])
    fills = np.array([step.fill for step in steps])
    return cells if np.isnan(fills).all() else cells.filled(fills)


@singledispatch
def _encoded(step: Step, inputs: _Inputs) -> Value:
    raise NotImplementedError(f"{type(step).__name__} has no ONNX form")


@_encoded.register
def _calendar(step: Calendar, inputs: _Inputs) -> Value:
    clock = _clock(inputs.cells[step.source], inputs.schema.zones.get(step.source))
    days = _quotient(clock, DAY)
    if step.part == "hour":
        part = (clock - days * float(DAY)) / 3600.0
    elif step.part == "weekday":
        part = _remainder(days + 3.0, 7) + 1.0
    else:
        part = _month_and_day(days)[step.part]
    return _filled(part, step.fill)


@_encoded.register
def _missing(step: Missing, inputs: _Inputs) -> Value:
    return inputs.graph("IsNaN", inputs.cells[step.source]).to(DOUBLE)


@_encoded.register
def _one_hot(step: OneHot, inputs: _Inputs) -> Value:
    known = packed(inputs.graph, step.codes)
    return inputs.graph("Equal", inputs.cells[step.source], known).to(DOUBLE)


@_encoded.register
def _ordinal(step: Ordinal, inputs: _Inputs) -> Value:
    code = inputs.cells[step.source]
    return inputs.graph("Where", code >= step.size, np.nan, code.to(DOUBLE))


@_encoded.register
def _lookup(step: Lookup, inputs: _Inputs) -> Value:
    graph, key, levels = inputs.graph, inputs.cells[step.sources[0]], inputs.schema.levels
    if len(step.sources) == 2:
        key = key * (len(levels[step.sources[1]] or ()) + 1) + inputs.cells[step.sources[1]]
    elif levels[step.sources[0]] is None:
        key = graph("Where", graph("Equal", key.floor(), key), key, key.to(FLOAT).to(DOUBLE))
    if step.keys is not None:
        key = _place(key.to(DOUBLE), step.keys)
    return graph("Gather", packed(graph, step.values), key)


def _place(key: Value, keys: Floats) -> Value:
    """Each key's place among the rising `keys`, or their number if it is not there.

    ONNX's own operator would list every key and place in full, so this is a binary search.
    """
    graph, count = key.graph, len(keys)
    table = packed(graph, np.append(keys, np.nan))

    def halve(below: Value, stride: Value) -> list[Value]:
        probe = graph("Min", below + stride, count)
        return [graph("Where", graph("Gather", table, probe) <= key, probe, below), stride / 2]

    steps = count.bit_length()
    start = [graph("Expand", 0, graph("Shape", key)), graph.constant(2 ** (steps - 1))]
    place = graph.repeated(steps, start, [INT, INT], halve)[0]
    return graph("Where", graph("Equal", graph("Gather", table, place), key), place, count)


@_encoded.register
def _text(step: TextOutput, inputs: _Inputs) -> Value:
    return inputs.texts[step.source].take([step.output])


@_encoded.register
def _pair(step: Pair, inputs: _Inputs) -> Value:
    cells = [inputs.cells[j] for j in step.sources]
    return _finite(inputs.graph(_OPERATORS[step.operation], *cells))


@_encoded.register
def _sum(step: Sum, inputs: _Inputs) -> Value:
    cells = inputs.graph.concat([inputs.cells[j] for j in step.sources]).filled(step.fills)
    return _finite(inputs.graph("CumSum", cells * step.weights, 1).take([-1]))


@_encoded.register
def _curve(step: Curve, inputs: _Inputs) -> Value:
    """The first value, plus the part of each later rise that the time has passed."""
    graph, time = inputs.graph, inputs.cells[step.sources[0]].filled(float(step.present))
    rises = graph.constant(np.diff(step.table, prepend=0))
    if len(step.sources) == 2:
        rises = graph("Gather", rises, inputs.cells[step.sources[1]].reshape(-1))
    passed = (time - step.knots[:-1]) / np.diff(step.knots)
    passed = graph("Min", graph("Max", passed, 0.0), 1.0)
    later = rises.take([*range(1, len(step.knots))])
    return rises.take([0]) + (later * passed).sum(1, keep=True)


def _filled(cells: Value, fill: float) -> Value:
    return cells if np.isnan(fill) else cells.filled(float(fill))


def _finite(cells: Value) -> Value:
    return cells.graph("Where", cells.graph("IsInf", cells), np.nan, cells)


def _clock(seconds: Value, zone: Zone | None) -> Value:
    if zone is None:
        return seconds
    if len(zone.changes) == 0:
        return seconds + zone.offsets
    passed = (seconds >= zone.changes).to(INT).sum(1, keep=True)
    return seconds + seconds.graph("Gather", zone.offsets, passed)


def _month_and_day(days: Value) -> dict[str, Value]:
    """The Gregorian calendar, in eras of 400 years from 1 March, so that leap days come last."""
    of_era = _remainder(days + 719_468.0, 146_097)
    leap_days = _quotient(of_era, 1460) - _quotient(of_era, 36_524) + _quotient(of_era, 146_096)
    year = _quotient(of_era - leap_days, 365)
    of_year = of_era - (year * 365.0 + _quotient(year, 4) - _quotient(year, 100))
    since_march = _quotient(of_year * 5.0 + 2.0, 153)  # five months have 153 days
    return {
        "month": _remainder(since_march + 2.0, 12) + 1.0,
        "day": of_year - _quotient(since_march * 153.0 + 2.0, 5) + 1.0,
    }


def _quotient(value: Value, divisor: int) -> Value:
    return (value / float(divisor)).floor()


def _remainder(value: Value, divisor: int) -> Value:
    return value - _quotient(value, divisor) * float(divisor)
