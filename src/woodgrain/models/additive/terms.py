"""From the folds' boosted tables to one model: few terms, pure pairs, and centred shapes."""

from collections.abc import Sequence

import numpy as np

from woodgrain._base.arrays import Bools, Floats
from woodgrain.models.additive.bins import Binned
from woodgrain.models.additive.boosting import Boosting
from woodgrain.models.additive.tables import Axis, Tables, Term
from woodgrain.models.additive.trees import PAIR_BINS

# The share of the held-out loss that a term must save: so many rows' worth, and at least so much.
PAIR_PRICE, COLUMN_PRICE = (4.0, 3e-4), (0.3, 3e-5)


def needed(boosting: Boosting, terms: Sequence[int], price: tuple[float, float]) -> Bools:
    """For every term, whether it stays. Of `terms`, the weakest go if they do not save their price.

    Their order is by size, so the held-out rows choose only how many, and not which.
    """
    spreads, tables, scores = boosting.spreads().sum(axis=1), boosting.by_term(), boosting.scores
    order = sorted(terms, key=lambda term: spreads[term])
    (rows, scores), losses = boosting.held_out(scores), [boosting.held_out_loss(scores)]
    folds = np.concatenate([np.full(len(test), k) for k, (_, test) in enumerate(boosting.folds)])
    for term in order:
        scores = scores - tables[term][boosting.cells(term)[rows], folds]
        losses.append(boosting.loss.total(rows, boosting.answers(scores)))
    saved = max(price[0] / len(rows), price[1]) * losses[0] * np.arange(len(losses))
    kept = spreads > 0
    kept[order[: np.argmin(losses - saved)]] = False
    return kept


def collapsed(boosting: Boosting, kept: Bools, final: slice, tested: int) -> Tables:
    """The mean of the `final` folds' models. The first `tested` folds give the errors."""
    columns, loss, tables = boosting.columns, boosting.loss, [t.copy() for t in boosting.by_term()]
    places = {own.column: j for j, own in enumerate(columns)}
    weights, kept = loss.weights / loss.weights.sum(), kept.copy()
    intercepts = boosting.intercepts.reshape(-1, boosting.outputs).copy()

    def term(axes: Sequence[Binned], table: Floats, shares: Floats) -> Term:

        errors = table[:, : max(tested, 1)].std(axis=1) * np.sqrt(max(tested - 1, 0))
        return Term(
            tuple(Axis(own.column, own.groups, own.edges) for own in axes),
            table[:, final].mean(axis=1) * loss.unit,
            _short(shares),
            _short(errors * loss.unit) if tested > 1 else None,
        )

    pairs = []
    for number, pair in enumerate(boosting.pairs, len(columns)):
        if kept[number]:
            grid = slice(pair[0].size), slice(pair[1].size)
            shares = np.bincount(boosting.cells(number), weights, PAIR_BINS**2).astype(float)
            shares = shares.reshape(PAIR_BINS, PAIR_BINS)[grid]
            table = tables[number].reshape(PAIR_BINS, PAIR_BINS, *intercepts.shape)[grid]
            table, *mains = _purified(table, shares)
            for coarse, main in zip(pair, mains, strict=True):
                j = places[coarse.column]
                into = np.zeros(columns[j].size, int)
                into[columns[j].groups] = coarse.groups
                tables[j], kept[j] = tables[j] + main[into], True
            pairs.append(term(pair, table.reshape(-1, *intercepts.shape), shares.ravel()))
    singles = []
    for own, table, sign, stays in zip(columns, tables, boosting.signs, kept, strict=False):
        shares = np.bincount(own.bins, weights, own.size).astype(float)
        intercepts += (mean := np.tensordot(shares, table, 1))
        table = table - mean
        if not shares[0]:  # it has seen no such row, so it takes one as average
            table[0] = 0
        if sign:  # rounding may have left a step of 1e-16 the wrong way
            table[1:] = sign * np.maximum.accumulate(sign * table[1:])
        if stays:
            singles.append(term([own], table, shares))
    intercept = loss.intercept.copy()
    intercept[loss.outputs] += (intercepts[final].mean(axis=0) - loss.start) * loss.unit
    terms = (sorted(own, key=lambda term: -term.size) for own in (singles, pairs))
    return Tables(intercept, loss.outputs, tuple(term for own in terms for term in own))


def _purified(table: Floats, shares: Floats) -> tuple[Floats, Floats, Floats]:
    """The table less its two main effects, and those, as in the functional ANOVA.

    Each line and each column of the rest has a mean of 0 over the rows.
    """
    down, across = shares.sum(axis=1), shares.sum(axis=0)
    normal = np.block([[np.diag(down), shares], [shares.T, np.diag(across)]])
    weighted = table * shares[:, :, None, None]
    sums = np.concatenate([weighted.sum(axis=1), weighted.sum(axis=0)])
    mains = np.tensordot(np.linalg.pinv(normal, 1e-12, hermitian=True), sums, 1)
    first, second = mains[: len(down)], mains[len(down) :]
    rest = table - first[:, None] - second
    rest[down == 0], rest[:, across == 0] = 0, 0
    return rest, first, second


def _short(values: Floats) -> Floats:
    """With 12 bits, which is enough to draw them, and lets the model file compress."""
    fractions, exponents = np.frexp(values)
    return np.ldexp(np.round(fractions * 4096) / 4096, exponents)
