"""An additive model's tables as ONNX operators."""

import numpy as np

from woodgrain.models.additive.tables import Tables
from woodgrain.serving.export.builder import DOUBLE, INT, Value
from woodgrain.serving.export.packing import packed


def looked_up(tables: Tables, X: Value) -> Value:
    """`Tables.scores`, added in the same order."""
    graph, slots = X.graph, {}
    for j, limits in tables.limits.items():
        cells = X.take([j])
        if limits is None:
            slots[j] = (cells.filled(-1.0) + 1.0).to(INT)
        else:  # NaN reaches no limit, and any number reaches the first of these
            reached = cells >= packed(graph, np.append(-np.inf, limits))
            slots[j] = reached.to(INT).sum(1, keep=True)
    total = graph("IsNaN", X.take([0] * len(tables.outputs))).to(DOUBLE) * 0.0
    for term, axes in zip(tables.terms, tables.strides, strict=True):
        first, *others = (graph("Gather", packed(graph, a.groups), slots[a.column]) for a in axes)
        total += graph("Gather", packed(graph, term.values), sum(others, first).reshape(-1))
    return total @ np.eye(len(tables.intercept))[tables.outputs] + tables.intercept
