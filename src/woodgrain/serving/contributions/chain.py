"""Pass credit back through a model's graph, by the chain rule with secants for derivatives.

Between its base and a row's value, each operation is replaced by the straight line that joins the
two. Credit then adds up exactly, and a function of one number only rescales it.
"""

from collections.abc import Callable
from functools import singledispatch
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import exprel, log_softmax

from woodgrain._base.arrays import Floats
from woodgrain.data.columns import Columns
from woodgrain.data.graph import (
    LARGEST_LOG,
    Clip,
    Exp,
    Exposed,
    Gated,
    Linear,
    Log,
    Softmax,
    TableSum,
    TreeSum,
    Weighted,
)
from woodgrain.data.row_arguments import checked_exposure
from woodgrain.models.augment import augmented
from woodgrain.models.linear import FAR
from woodgrain.serving.contributions.columns import ColumnCredit, Reference
from woodgrain.serving.contributions.trees import TreeCredit


class Traced(NamedTuple):
    """A node's values for some rows."""

    values: Floats  # rows × outputs
    base: Floats  # the outputs when no column is known
    # From slopes (rows × outputs), rows × user's columns that add up to Σ slope × (value − base).
    credit: Callable[[Floats], Floats]


Tracer: TypeAlias = Callable[[Columns], Traced]


def secant(rise: Floats, run: Floats, tangent: Floats) -> Floats:
    """rise / run, or the tangent's slope where the rise is too small to divide."""
    flat = np.abs(rise) < 1e-6
    return np.where(flat, tangent, rise / np.where(flat, 1, run))


@singledispatch
def tracer(node: Any, reference: Reference) -> Tracer:
    raise NotImplementedError


@tracer.register
def _trees(node: TreeSum, reference: Reference) -> Tracer:
    encoder = node.encoder.unscaled
    trees, by_column = TreeCredit(node), ColumnCredit(encoder, reference)

    def trace(columns: Columns) -> Traced:
        X = augmented(encoder.apply(columns), node.augmented, node.encoder)
        return Traced(
            node.trees.predict(X),
            trees.base,
            lambda slopes: by_column.credit(trees.credit(X, slopes), columns),
        )

    return trace


@tracer.register
def _tables(node: TableSum, reference: Reference) -> Tracer:
    """A pair holds no main effect, so its two columns share it equally."""
    tables, by_column = node.tables, ColumnCredit(node.encoder, reference)

    def trace(columns: Columns) -> Traced:
        def credit(slopes: Floats) -> Floats:
            X, own = tables.read(node.encoder, columns), slopes[:, tables.outputs]
            amounts = np.zeros((len(columns), node.encoder.width))
            for term, cells in zip(tables.terms, tables.cells(X), strict=True):
                share = (term.values[cells] * own).sum(axis=1, keepdims=True) / len(term.axes)
                amounts[:, [axis.column for axis in term.axes]] += share
            return by_column.credit(amounts, columns)

        return Traced(tables.scores(node.encoder, columns), tables.intercept, credit)

    return trace


@tracer.register
def _linear(node: Linear, reference: Reference) -> Tracer:
    centre = reference.mean(node.encoder) if node.centre is None else node.centre
    base = node.intercept + (centre @ node.weights if node.centre is None else 0)
    by_column = ColumnCredit(node.encoder, reference)

    def trace(columns: Columns) -> Traced:
        X = np.clip(node.encoder.apply(columns), -FAR, FAR) - centre
        return Traced(
            X @ node.weights + base,
            base,
            lambda slopes: by_column.credit(X * (slopes @ node.weights.T), columns),
        )

    return trace


@tracer.register
def _softmax(node: Softmax, reference: Reference) -> Tracer:
    inner = tracer(node.scores, reference)

    def trace(columns: Columns) -> Traced:
        scores = inner(columns)
        now, start = log_softmax(scores.values, axis=1), log_softmax(scores.base)
        means = _logarithmic_mean(now, start)

        def credit(slopes: Floats) -> Floats:
            # Weighted by these means, the scores' changes add up to that of their log-sum-exp.
            by_log = slopes * means
            whole = by_log.sum(axis=1, keepdims=True) / means.sum(axis=1, keepdims=True)
            return scores.credit(by_log - whole * means)

        return Traced(np.exp(now), np.exp(start), credit)

    return trace


@tracer.register
def _exp(node: Exp, reference: Reference) -> Tracer:
    inner = tracer(node.scores, reference)

    def trace(columns: Columns) -> Traced:
        scores, start, credit = inner(columns)
        now = np.minimum(scores, LARGEST_LOG)
        means = _logarithmic_mean(now, start)
        return Traced(np.exp(now), np.exp(start), lambda slopes: credit(slopes * means))

    return trace


@tracer.register
def _log(node: Log, reference: Reference) -> Tracer:
    inner = tracer(node.shares, reference)

    def trace(columns: Columns) -> Traced:
        shares, base, credit = inner(columns)
        now, start = np.log(shares + node.floor), np.log(base + node.floor)
        return Traced(now, start, lambda slopes: credit(slopes / _logarithmic_mean(now, start)))

    return trace


@tracer.register
def _clip(node: Clip, reference: Reference) -> Tracer:
    inner = tracer(node.values, reference)

    def trace(columns: Columns) -> Traced:
        values, base, credit = inner(columns)
        now, start = values.clip(node.low, node.high), base.clip(node.low, node.high)
        kept = np.divide(now - start, values - base, out=np.ones_like(now), where=values != base)
        return Traced(now, start, lambda slopes: credit(slopes * kept))

    return trace


@tracer.register
def _exposed(node: Exposed, reference: Reference) -> Tracer:
    """The base is that of the mean exposure. The other columns' amounts grow with the exposure."""
    inner = tracer(node.rate, reference)

    def trace(columns: Columns) -> Traced:
        (rates, base, inner_credit), exposure = inner(columns), columns.values[:, [node.source]]
        checked_exposure(exposure[:, 0], np.arange(len(exposure)), least=0)

        def credit(slopes: Floats) -> Floats:
            amounts = inner_credit(slopes * exposure)
            amounts[:, node.source] += (slopes * base * (exposure - node.mean))[:, 0]
            return amounts

        return Traced(rates * exposure, base * node.mean, credit)

    return trace


@tracer.register
def _weighted(node: Weighted, reference: Reference) -> Tracer:
    inner = [tracer(part, reference) for part in node.parts]

    def trace(columns: Columns) -> Traced:
        parts = [(c, own(columns)) for c, own in zip(node.coefficients, inner, strict=True)]
        return Traced(
            node.bias + sum(c * part.values for c, part in parts),
            node.bias + sum(c * part.base for c, part in parts),
            lambda slopes: np.sum([part.credit(c * slopes) for c, part in parts], axis=0),
        )

    return trace


@tracer.register
def _gated(node: Gated, reference: Reference) -> Tracer:
    gate, inner = tracer(node.shares, reference), [tracer(part, reference) for part in node.parts]

    def trace(columns: Columns) -> Traced:
        shares, parts = gate(columns), [own(columns) for own in inner]
        values, bases = np.stack([p.values for p in parts], 1), np.stack([p.base for p in parts])

        def credit(slopes: Floats) -> Floats:
            """A product changes by each factor's change times the other's midpoint."""
            total = shares.credit(np.einsum("rk,rmk->rm", slopes, values + bases) / 2)
            for part, midpoint in zip(parts, (shares.values + shares.base).T / 2, strict=True):
                total += part.credit(slopes * midpoint[:, None])
            return total

        return Traced(np.einsum("rm,rmk->rk", shares.values, values), shares.base @ bases, credit)

    return trace


def _logarithmic_mean(log_a: Floats, log_b: Floats) -> Floats:
    """(a − b) / (log a − log b): the secant of the exponential."""
    return np.exp(np.maximum(log_a, log_b)) * exprel(-np.abs(log_a - log_b))
