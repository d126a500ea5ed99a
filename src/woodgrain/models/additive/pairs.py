"""The search for pairs of columns that act together, by their best tree on the residuals."""

from itertools import combinations

import numpy as np

from woodgrain._base.threads import spans
from woodgrain.models.additive.boosting import Boosting, pair_design
from woodgrain.models.additive.trees import PAIR_BINS, Crosses

_MOST_COLUMNS = 28  # the strongest, whose pairs are tried
_MOST_ROWS = 50_000
_SIDE = 16  # bins of each column, in the search
_AT_ONCE = 64  # pairs
_LEAST_Z = 3.5


def add_pairs(boosting: Boosting, count: int) -> int:
    """Add at most `count`. Returns how many. A column with a constraint stays alone.

    A fold's model gets only those that stand out in its own rows, or the choice would flatter it.
    """
    spreads = boosting.spreads()[: len(boosting.columns)].sum(axis=1)
    free = [j for j in np.argsort(-spreads, kind="stable").tolist() if not boosting.signs[j]]
    columns = {j: boosting.columns[j] for j in sorted(free[:_MOST_COLUMNS])}
    taken = {(first.column, second.column) for first, second in boosting.pairs}
    pairs = [
        (i, j)
        for i, j in combinations(columns, 2)
        if (columns[i].column, columns[j].column) not in taken
    ]
    if not pairs:
        return 0
    rows = slice(None, None, len(boosting.scores) // _MOST_ROWS + 1)
    gradients, hessians = (own[rows] for own in boosting.derivatives())
    every = np.hstack([gradients, hessians, gradients**2])
    coarse = {j: own.coarse(_SIDE) for j, own in columns.items()}
    found = []
    for part in spans(len(pairs), _AT_ONCE):
        some = [(coarse[i], coarse[j]) for i, j in pairs[part]]
        sums, curvatures, squares = np.hsplit(pair_design(some, _SIDE, rows).T @ every, 3)
        trees = Crosses(some, _SIDE)
        trees.prepare(curvatures, boosting.penalty)
        found.append([trees.gains(sums), trees.z_squares(sums, squares)])
    gains, z_squares = np.concatenate(found, axis=1).reshape(2, len(pairs), -1, boosting.outputs)
    allowed = z_squares.max(axis=2) > _LEAST_Z**2
    allowed &= (-gains.sum(axis=2)).argsort(axis=0).argsort(axis=0) < 2 * count
    merits = (gains.sum(axis=2) * allowed).sum(axis=1) * (allowed.mean(axis=1) > 0.5)
    best = np.argsort(-merits, kind="stable")[: min(count, np.count_nonzero(merits))]
    if len(best):
        chosen = [pairs[k] for k in best]
        grids = {j: columns[j].coarse(PAIR_BINS) for pair in chosen for j in pair}
        boosting.add([(grids[i], grids[j]) for i, j in chosen], allowed[best])
    return len(best)
