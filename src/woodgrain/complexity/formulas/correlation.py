"""Measures of how closely single columns follow a numeric target."""

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.complexity.engine.encoded import ClassSubset

_EXPLAINED = 0.1 + 1e-12  # a residual of exactly a tenth of the range counts, however it rounds


def c1(subset: ClassSubset) -> float:
    return float(np.abs(subset.data.ranks.correlations).max())


def c2(subset: ClassSubset) -> float:
    return float(np.abs(subset.data.ranks.correlations).mean())


def c3(subset: ClassSubset) -> float:
    """The best columns go first, so that the others can give up early.

    The time grows with the square of the rows if a column and the target both have few values.
    """
    ranks, fewest = subset.data.ranks, subset.rows
    with subset.data.workers.semaphore:
        for column in np.argsort(-np.abs(ranks.correlations), kind="stable"):
            fewest = ranks.removals(column, fewest)
    return fewest / subset.rows


def c4(subset: ClassSubset) -> float:
    data = subset.data
    ranks, unused = data.ranks, np.ones(data.dimensions, bool)
    while len(ranks.rows) and unused.any():
        best = np.where(unused, np.abs(ranks.correlations).round(12), -1).argmax()
        unused[best] = False
        residuals = _off_the_line(data.encoded[ranks.rows, best], data.target[ranks.rows])
        if not (left := np.abs(residuals) > _EXPLAINED).all():
            ranks = ranks.among(left)
    return len(ranks.rows) / subset.rows


def _off_the_line(x: Floats, y: Floats) -> Floats:
    """The residuals of the least-squares line."""
    x, y = x / 2 - x[0] / 2, y - y.mean()
    if not x.any():
        return y
    x /= np.abs(x).max()  # so that squares stay finite
    x -= x.mean()
    return y - x * (x @ y / (x @ x))
