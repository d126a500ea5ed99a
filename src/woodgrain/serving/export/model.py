"""A model's graph as ONNX operators: a function for each kind of node."""

import json
import re
from collections.abc import Sequence
from functools import singledispatch
from typing import Any

import numpy as np

from woodgrain._base.results import plain
from woodgrain._base.version import __version__
from woodgrain.data.graph import (
    LARGEST_LOG,
    Clip,
    Exp,
    Exposed,
    Gated,
    Linear,
    Log,
    Node,
    Softmax,
    TableSum,
    TreeSum,
    Weighted,
)
from woodgrain.data.kinds import UNNEEDED
from woodgrain.models.linear import FAR
from woodgrain.serving.export.builder import DOUBLE, STRING, Graph, Value
from woodgrain.serving.export.columns import RawColumns, scaled
from woodgrain.serving.export.packing import packed
from woodgrain.serving.export.tables import looked_up
from woodgrain.serving.export.trees import predicted

_UNFIT = re.compile("[\0\ud800-\udfff]")  # a name is a C string, in UTF-8
_AUGMENTING = ("Add", "Sub", "Mul")  # in the order of `augment.OPERATIONS`


def onnx_bytes(model: Any, node: Node) -> bytes:
    """The file for `model`, whose graph is `node`."""
    schema, by_class = model._encoder.schema, hasattr(model, "classes_")
    inputs, output = _names(schema.names, "probabilities" if by_class else "prediction")
    graph = Graph({*inputs, output})
    read = [j for j, kind in enumerate(schema.kinds) if kind is not UNNEEDED]
    cells = [graph.input(inputs[j], DOUBLE if schema.levels[j] is None else STRING) for j in read]

    def answers(block: list[Value]) -> Value:
        raw = dict(zip(read, block, strict=True))
        return _value(node, RawColumns(raw, schema, model._notation.missing))

    result = graph.in_blocks(cells, len(model.classes_) if by_class else 1, answers)
    about: dict[str, Any] = {"columns": {schema.names[j]: schema.types[j] for j in read}}
    if by_class:
        about["classes"], shape = model.classes_, ["rows", len(model.classes_)]
        if model._threshold is not None:
            about |= {"positive": model.classes_[model._positive], "threshold": model._threshold}
        elif model._decision is not None:
            about["decision"] = model._decision
    else:
        result, shape = result.reshape(-1), ["rows"]
    whole = graph.model(result, output, shape, {k: json.dumps(plain(v)) for k, v in about.items()})
    whole.producer_name, whole.producer_version = "woodgrain", __version__
    return whole.SerializeToString()


def _names(columns: Sequence[str], output: str) -> tuple[list[str], str]:
    """Those of the inputs and the output. An input keeps its column's name if ONNX can hold it."""

    def unused(name: str) -> str:
        return unused(f"{name}_") if name in columns else name

    inputs = [
        name if name and not _UNFIT.search(name) else unused(f"column_{place}")
        for place, name in enumerate(columns, 1)
    ]
    return inputs, unused(output)


@singledispatch
def _value(node: Any, raw: RawColumns) -> Value:
    raise NotImplementedError


@_value.register
def _trees(node: TreeSum, raw: RawColumns) -> Value:
    graph, encoder, features = raw.graph, node.encoder, node.augmented
    X = raw.encoded(encoder.unscaled)
    if len(features):
        first, second = (scaled(X, encoder).take(packed(graph, features[:, k])) for k in (1, 2))
        every = graph.concat([graph(operator, first, second) for operator in _AUGMENTING])
        chosen = every.take(
            packed(graph, features[:, 0] * len(features) + np.arange(len(features)))
        )
        X = graph.concat([X, chosen.filled(0.0).clip(float(np.finfo(float).max))])
    return predicted(graph, node.trees, X, encoder.width + len(features))


@_value.register
def _tables(node: TableSum, raw: RawColumns) -> Value:
    return looked_up(node.tables, raw.encoded(node.encoder))


@_value.register
def _linear(node: Linear, raw: RawColumns) -> Value:
    X = raw.encoded(node.encoder).clip(FAR)
    return (X if node.centre is None else X - node.centre) @ packed(
        raw.graph, node.weights
    ) + node.intercept


@_value.register
def _softmax(node: Softmax, raw: RawColumns) -> Value:
    return raw.graph("Softmax", _value(node.scores, raw), axis=1)


@_value.register
def _exp(node: Exp, raw: RawColumns) -> Value:
    return raw.graph("Exp", raw.graph("Min", _value(node.scores, raw), LARGEST_LOG))


@_value.register
def _log(node: Log, raw: RawColumns) -> Value:
    return raw.graph("Log", _value(node.shares, raw) + node.floor)


@_value.register
def _clip(node: Clip, raw: RawColumns) -> Value:
    return raw.graph("Min", raw.graph("Max", _value(node.values, raw), node.low), node.high)


@_value.register
def _exposed(node: Exposed, raw: RawColumns) -> Value:
    return _value(node.rate, raw) * raw.number(node.source)


@_value.register
def _weighted(node: Weighted, raw: RawColumns) -> Value:
    total = raw.graph.constant(node.bias)
    for coefficient, part in zip(node.coefficients, node.parts, strict=True):
        total += _value(part, raw) * coefficient
    return total


@_value.register
def _gated(node: Gated, raw: RawColumns) -> Value:
    shares, total = _value(node.shares, raw), raw.graph.constant(0.0)
    for number, part in enumerate(node.parts):
        total += _value(part, raw) * shares.take([number])
    return total
