"""The base of the methods that are one tree."""

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain.data.estimator import Training
from woodgrain.models.parameters import parameters
from woodgrain.tree.base import OneTree, TreeClassifier
from woodgrain.tree.growing import Dataset, Recipe, grow, tree_seeds
from woodgrain.tree.trees import Trees


@parameters
class SingleTree(OneTree, TreeClassifier):
    """A subclass gives its `_recipe`, or else a `_tree` of its own making."""

    scale: str = "range"

    def _recipe(self, dataset: Dataset) -> Recipe:
        raise NotImplementedError

    def _tree(self, dataset: Dataset, seed: Array) -> Trees:
        return grow(dataset, self._recipe(dataset), seed)

    def _fit(self, data: Training) -> None:
        seed = tree_seeds(getattr(self, "random_state", 0), 1)
        self._trees = self._tree(self._dataset(data), seed)


def some_rows(dataset: Dataset, rows: Array, weights: Array | None = None) -> Dataset:
    """`dataset` with these rows only, and perhaps new weights for them."""
    weights = dataset.weights[rows] if weights is None else weights.astype(np.float64)
    return dataset._replace(X=dataset.X[rows], y=dataset.y[rows], weights=weights)
