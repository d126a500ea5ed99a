"""Trees whose nodes answer with a quantile of their rows' targets, in place of the mean."""

from dataclasses import replace

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain.tree.trees import Trees


def with_quantiles(tree: Trees, X: Floats, y: Floats, weights: Floats, quantile: float) -> Trees:
    """One tree, from the rows that it was grown on. Those of weight 0 are absent."""
    rows = np.flatnonzero(weights)
    rows = rows[np.argsort(y[rows], kind="stable")]
    passed = tree.paths(tree.leaves(X[rows])).tocsc()  # each node's rows, in the targets' order
    passed.sort_indices()
    mass, starts = np.cumsum(np.append(0, weights[rows][passed.indices])), passed.indptr
    wanted = mass[starts[:-1]] + quantile * np.diff(mass[starts])
    places = np.clip(np.searchsorted(mass, wanted) - 1, starts[:-1], starts[1:] - 1)
    return replace(tree, means=y[rows][passed.indices[places]])


def pooled(trees: Trees, least: float) -> Trees:
    """A node of less weight than `least` answers as its nearest ancestor that has so much."""
    assert trees.means is not None
    above = np.where(trees.weights < least, trees.parents, np.arange(len(trees.parents)))
    while not np.array_equal(further := above[above], above):
        above = further
    return replace(trees, means=trees.means[above])
