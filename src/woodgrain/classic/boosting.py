"""Trees grown in turn, each with more weight on the rows that those before it got wrong."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.progress import listening, tracked
from woodgrain._base.seeds import Seed
from woodgrain._base.stored import (
    Fields,
    check_weights,
    form,
)
from woodgrain._base.threads import spans
from woodgrain.classic.cart import CartClassifier
from woodgrain.classic.single import SingleTree, some_rows
from woodgrain.data.estimator import Training
from woodgrain.data.graph import Node, TreeSum
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.registry import make_classifier
from woodgrain.tree.base import TreeClassifier, trees_form
from woodgrain.tree.classifier import ObliqueTreeClassifier
from woodgrain.tree.growing import Dataset, grow, tree_seeds
from woodgrain.tree.importance import split_importances
from woodgrain.tree.trees import Trees

_BLOCK = 8192  # rows predicted at a time
Votes = Iterator[tuple[Trees, float]]


@parameters
class BoostedTrees(TreeClassifier):
    """A subclass yields each round's tree and the weight of its vote."""

    n_estimators: Size = "auto"
    estimator: Any = None
    scale: str = "range"
    random_state: Seed = None

    def _rounds(self, base: Any, dataset: Dataset, seeds: Array) -> Votes:
        raise NotImplementedError

    def _base(self, dataset: Dataset) -> Any:
        if self.estimator is None:
            rows, width = dataset.X.shape
            return CartClassifier(
                ccp_alpha=None,
                max_leaf_nodes=max(2, round(math.sqrt(rows * dataset.classes))),
                max_features=math.ceil(math.sqrt(width)),
            )
        base = self.estimator
        base = make_classifier(base) if isinstance(base, str) else base
        if not isinstance(base, SingleTree | ObliqueTreeClassifier):
            raise InputError(
                "estimator must be one of woodgrain's single trees, such as 'cart', 'tree' or "
                f"'stoller-tree', not {self.estimator!r}."
            )
        return base

    def _fit(self, data: Training) -> None:
        dataset = self._dataset(data)
        count = size("n_estimators", self.n_estimators, max(100, math.sqrt(len(data.y))))
        rounds = self._rounds(self._base(dataset), dataset, tree_seeds(self.random_state, count))
        trees, weights = zip(*tracked("Growing trees", rounds, count), strict=True)
        self._trees = Trees.joined(trees)
        # If no tree beat chance, all have an equal vote.
        self.estimator_weights_ = np.array(weights) if any(weights) else np.ones(len(weights))

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the entropy that the cuts remove, by the trees' voting weights."""
        trees = self._grown()
        each = [split_importances(trees[t], self._spread) for t in range(len(trees))]
        gains = self._by_source(self.estimator_weights_ @ np.array(each))
        return gains / (gains.sum() or 1)

    def _proba(self, X: Floats) -> Floats:
        classes, weights = len(self.classes_), self.estimator_weights_
        answers, roots = self._trees.values.argmax(axis=1), self._trees.arrays.starts[:-1, 0]
        votes = np.empty((len(X), classes))
        for block in spans(len(X), _BLOCK):
            chosen = answers[roots + self._trees.leaves(X[block])]
            rows = len(chosen)
            places = (chosen + classes * np.arange(rows)[:, None]).ravel()
            votes[block] = np.bincount(places, np.tile(weights, rows), rows * classes).reshape(
                rows, -1
            )
        return votes / votes.sum(axis=1, keepdims=True)

    def _graph(self) -> Node:
        """Each leaf votes for one class, so a tree is a booster's tree for every class."""
        trees, classes = self._trees, self.n_classes_
        shares = self.estimator_weights_ / self.estimator_weights_.sum()
        votes, share = trees.values.argmax(axis=1), shares[trees.tree_of_node]
        parts = [trees.adding((votes == label) * share, label, classes) for label in range(classes)]
        return TreeSum(self._encoder, Trees.joined(parts), self._spread)


@parameters
class BoostingClassifier(BoostedTrees):
    """Freund and Schapire's AdaBoost (``boosting``), in the SAMME form for many classes.

    A tree with weighted error e votes with weight learning_rate × log((classes − 1)(1 − e) / e),
    and the rows it got wrong gain that factor's weight. Probabilities are shares of the vote.

    Parameters
    ----------
    n_estimators : int or "auto", default="auto"
        "auto" is the square root of the rows, and at least 100.
    estimator : single tree, its method name, or None, default=None
        None is a Gini tree of √(rows × classes) leaves that tries √columns columns at a node.
    learning_rate : float, default=0.2
    resample : bool, default=True
        Grow each tree on rows drawn by weight, or else on all rows with their weights. Without
        it, a tree that makes no error leaves the weights as they are.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    learning_rate: float = 0.2
    resample: bool = True

    def _rounds(self, base: Any, dataset: Dataset, seeds: Array) -> Votes:
        rate = check_number("learning_rate", self.learning_rate, 1e-9, 2)
        rivals = max(len(np.unique(dataset.y)) - 1, 1)
        weights = first = dataset.weights / dataset.weights.sum()
        for seed in seeds:
            tree, wrong = _round(base, dataset, weights, seed, self.resample)
            # A faultless tree counts as half a row wrong, or its weight would be infinite.
            error = float(weights[wrong].sum()) or 0.5 / (len(weights) + 1)
            odds = rivals * (1 - error) / error
            if odds <= 1:  # no better than chance: start afresh, as Breiman does
                weights = first
                yield tree, 0.0
                continue
            weights = np.where(wrong, weights * odds**rate, weights)
            weights = np.maximum(weights / weights.sum(), 1e-30)
            yield tree, rate * math.log(odds)


@parameters
class ArcingClassifier(BoostedTrees):
    """Breiman's arc-x4 (``arcing``): a row missed m times is drawn with weight 1 + m⁴.

    All trees have an equal vote, and probabilities are shares of it.

    Parameters
    ----------
    n_estimators, estimator, scale, random_state
        As for ``boosting``.
    power : float, default=4
    """

    power: float = 4

    def _rounds(self, base: Any, dataset: Dataset, seeds: Array) -> Votes:
        power = check_number("power", self.power, 0, 32)
        misses = np.zeros(len(dataset.y))
        for seed in seeds:
            weights = dataset.weights * (1 + misses**power)
            tree, wrong = _round(base, dataset, weights / weights.sum(), seed, resample=True)
            misses += wrong
            yield tree, 1.0


def _round(
    base: Any, dataset: Dataset, shares: Floats, seed: np.uint64, resample: bool
) -> tuple[Trees, Bools]:
    """A tree for rows of these shares, and which of all the rows it gets wrong."""
    if resample:
        times = np.random.default_rng(seed).multinomial(len(shares), shares)
        seen = some_rows(dataset, np.flatnonzero(times), times[times > 0])
    else:
        seen = dataset._replace(weights=shares * len(shares))
    with listening():
        if isinstance(base, SingleTree):
            tree = base._tree(seen, np.array([seed]))
        else:
            tree = grow(seen, base._recipe(seen), np.array([seed]))
    return tree, tree.values.argmax(axis=1)[tree.leaves(dataset.X)[:, 0]] != dataset.y


@form.register
def _boosting(model: BoostedTrees, file: Fields) -> None:
    trees_form(model, file)
    check_weights(file.array("estimator_weights_", len(model._trees)))
