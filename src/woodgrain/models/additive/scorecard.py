"""The scorecard: a dozen columns at most, a few bins of each, and whole points for each bin.

Each fold chooses its own columns, bins and points, so its held-out rows test all three choices.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.stored import Fields, form, require
from woodgrain.data.encoder import Encoder
from woodgrain.models.additive.boosting import Boosting
from woodgrain.models.additive.tables import Axis, Tables, Term
from woodgrain.models.boosted.losses import NumberLoss

POINTS_TO_DOUBLE = 20  # the odds
_MOST_COLUMNS, MOST_BINS = 12, 7  # bins, beside that of missing values
_CANDIDATES, _MOST_ROWS = 40, 50_000  # from which the columns are chosen
# The shares of the score's variance that a column, and a bin, must explain.
_COLUMN_PRICE, _BIN_PRICE = 2e-3, 6e-4
# A number has less noise than a class, so the error of wide bins would be much of its whole error.
_MOST_NUMBER_BINS, _NUMBER_BIN_PRICE = 20, 1e-4
_LEAST_SPREAD = 30  # of the totals for a number, in points
_MOST_PIECES = 100  # that are joined into bins


class Scorecard(NamedTuple):
    tables: Tables  # whose values are whole multiples of `unit`
    unit: float  # what a point adds to the log-odds, the prediction or its logarithm
    # On held-out rows: of the whole model, the card before rounding, and the card. Or empty.
    losses: Floats
    aucs: Floats


def scorecard(boosting: Boosting, most_rounds: int) -> tuple[Tables, float, Floats, Floats]:
    """From a model with no pairs, whose last fold has all the rows.

    Returns the tables, the unit, and the scores of rows × folds before and after rounding.
    """
    boosting.run(most_rounds, power=1)
    hessians, folds = boosting.derivatives()[1].astype(float), range(len(boosting.folds))
    boosting.restart(np.column_stack([_columns(boosting, k, hessians[:, k]) for k in folds]))
    boosting.run(most_rounds, power=1)

    loss, exact, rounded = boosting.loss, *np.zeros((2, *boosting.scores.shape))
    unit, numbers = _unit(boosting), isinstance(loss, NumberLoss)
    most, share = (_MOST_NUMBER_BINS, _NUMBER_BIN_PRICE) if numbers else (MOST_BINS, _BIN_PRICE)
    for k in folds:
        weights, scores = hessians[:, k] + 1e-12, boosting.scores[:, k].astype(float)
        price = share * weights @ (scores - np.average(scores, weights=weights)) ** 2
        terms, intercept = [], boosting.intercepts[k]
        for own, table in zip(boosting.columns, boosting.by_term(), strict=True):
            if (shape := table[:, k, 0]).any():
                mass = np.bincount(own.bins, weights, own.size).astype(float) + 1e-12
                into = few_bins(shape, mass, own.edges is not None, price, most)
                coarse = own.merged(into)
                values = np.bincount(into, mass * shape) / np.bincount(into, mass)
                shares = np.bincount(coarse.bins, loss.weights, coarse.size) / len(scores)
                intercept += (mean := shares @ values)
                values = (values - mean) * (shares > 0)
                points = np.round(values * loss.unit / unit)
                exact[:, k] += values[coarse.bins]
                rounded[:, k] += points[coarse.bins] * (unit / loss.unit)
                if np.ptp(points):
                    axis = Axis(own.column, coarse.groups, own.edges)
                    terms.append(Term((axis,), points[:, None] * unit, shares))
        base = loss.intercept.copy()
        base[loss.outputs] += (intercept - loss.start) * loss.unit
        step = unit / 10 if numbers else unit
        whole = np.round(base / step) * step
        exact[:, k] += intercept
        rounded[:, k] += intercept + (whole[loss.outputs] - base[loss.outputs]) / loss.unit
    terms.sort(key=lambda term: -term.size)
    return Tables(whole, loss.outputs, tuple(terms)), unit, exact, rounded


def _unit(boosting: Boosting) -> float:
    """For numbers, the power of ten that gives the totals at least `_LEAST_SPREAD`."""
    if not isinstance(boosting.loss, NumberLoss):
        return float(np.log(2) / POINTS_TO_DOUBLE)
    spread = float(boosting.scores[:, -1].std()) * boosting.loss.unit or boosting.loss.unit
    return float(10 ** np.floor(np.log10(spread / _LEAST_SPREAD)))


def _columns(boosting: Boosting, fold: int, weights: Floats) -> Bools:
    """Backward elimination: the column goes whose shape the others' shapes can best replace."""
    spreads, tables = boosting.spreads()[:, fold], boosting.by_term()
    kept = [j for j in np.argsort(-spreads, kind="stable")[:_CANDIDATES] if spreads[j] > 1e-12]
    rows = slice(None, None, len(weights) // _MOST_ROWS + 1)
    if len(kept) > 1:
        shapes = [tables[j][boosting.columns[j].bins[rows], fold, 0] for j in kept]
        gram = np.cov(shapes, aweights=weights[rows] + 1e-12, bias=True)
        gram += 1e-6 * np.diag(gram.diagonal() + 1e-12)
        left, target = list(range(len(kept))), gram.sum(axis=1)
        while len(left) > 1:
            inverse = np.linalg.inv(gram[np.ix_(left, left)])
            costs = (inverse @ target[left]) ** 2 / inverse.diagonal()
            if len(left) <= _MOST_COLUMNS and costs.min() > _COLUMN_PRICE * target.sum():
                break
            del left[costs.argmin()]
        kept = [kept[j] for j in left]
    return np.isin(np.arange(len(spreads)), kept)


def few_bins(
    shape: Floats, mass: Floats, ordered: bool, price: float, most: int = MOST_BINS
) -> Ints:
    """A new bin for each, which joins neighbours, or levels of like effect. Bin 0 stays alone."""
    order = np.arange(1, len(shape)) if ordered else 1 + np.argsort(shape[1:], kind="stable")
    into = np.zeros(len(shape), np.int64)
    if len(order):
        into[order] = 1 + _segments(shape[order], mass[order], price, most)
    return into


def _segments(values: Floats, mass: Floats, price: float, most: int = MOST_BINS) -> Ints:
    """Each value's segment, for the least squared error plus a price for each (Fisher, 1958)."""
    # A segment may start only where the values change most.
    starts = np.sort(np.argsort(-np.abs(np.diff(values)), kind="stable")[:_MOST_PIECES]) + 1
    ends = np.concatenate([[0], starts, [len(values)]])
    weight, total = (np.append(0, own.cumsum())[ends] for own in (mass, mass * values))
    merits = (total - total[:, None]) ** 2 / np.maximum(weight - weight[:, None], 1e-12) - price
    merits[np.tril_indices(len(ends))] = -np.inf
    best, before = [merits[0]], []
    for _ in range(most - 1):
        tried = best[-1][:, None] + merits
        best.append(tried.max(axis=0))
        before.append(tried.argmax(axis=0))
    firsts, end = np.zeros(len(values), np.int64), len(ends) - 1
    for earlier in reversed(before[: np.argmax([own[-1] for own in best])]):
        firsts[ends[end := earlier[end]]] = 1
    return firsts.cumsum()


@form.register
def _form(card: Scorecard, file: Fields, encoder: Encoder, scores: int) -> None:
    tables = file.part("tables", Tables, encoder, scores)
    sizes = {len(file.array(name, None, finite=False)) for name in ("losses", "aucs")}
    plain = len(tables.outputs) == 1 and all(len(term.axes) == 1 for term in tables.terms)
    require(0 < file.field("unit", float) < np.inf and plain and sizes <= {0, 3}, "it has no card")
