"""Breiman, Friedman, Olshen and Stone's tree: grown in full, then pruned."""

from dataclasses import replace
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.errors import check_count, check_limit, check_number
from woodgrain._base.seeds import Seed
from woodgrain._kernels.classic.pruning import add_up, prune
from woodgrain._kernels.trees.structures import NODE, Forest
from woodgrain.classic.single import SingleTree, some_rows
from woodgrain.data.estimator import Training
from woodgrain.data.structure import Structure
from woodgrain.models.parameters import parameters
from woodgrain.models.regressor import Regressor
from woodgrain.tree import rules
from woodgrain.tree.base import OneTree, TreeRegressor
from woodgrain.tree.growing import Dataset, Recipe, grow, tree_seeds
from woodgrain.tree.quantiles import with_quantiles
from woodgrain.tree.trees import Trees

_ALPHAS = 40  # tried by cross-validation
_Fold = tuple[Trees, Ints, Ints]  # a tree, the rows that it was grown from, and the rest


@parameters
class CartClassifier(SingleTree):
    """CART (``cart``): single-column cuts until the leaves are pure, then pruned.

    The subtree kept is the smallest with the least training error + ccp_alpha × leaves.

    Parameters
    ----------
    ccp_alpha : float, "cv" or None, default="cv"
        The price of a leaf, as a share of the rows. "cv" takes the value with the least
        cross-validated error, and the highest among equals. None does not prune.
    cv : int, default=5
        Folds.
    criterion : {"gini", "entropy", "errors"}, default="gini"
    max_depth, max_leaf_nodes : int or None, default=None
    min_samples_leaf : int, default=1
    max_features : int or None, default=None
        How many random columns are tried at a node. None tries all.
    scale : {"range", "standard", "none"}, default="range"
        It does not change the tree.
    random_state : int, generator or None, default=None
    """

    _revision = 2  # of its results, in the keys of a study

    ccp_alpha: float | str | None = "cv"
    cv: int = 5
    criterion: str = "gini"
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_leaf: int = 1
    max_features: int | None = None
    random_state: Seed = None

    def _recipe(self, dataset: Dataset) -> Recipe:
        return replace(_recipe(self, dataset), criterion=self.criterion)

    def _fit(self, data: Training) -> None:
        self._trees = self._tree(
            self._dataset(data), tree_seeds(self.random_state, 1), data.structure
        )

    def _tree(self, dataset: Dataset, seed: Array, structure: Structure | None = None) -> Trees:
        alpha = _given_alpha(self)
        if self.ccp_alpha == "cv":
            folds = _fold_trees(self, dataset, self._recipe(dataset), seed, structure)
            alpha = _best_alpha(dataset, folds)
        return _pruned(grow(dataset, self._recipe(dataset), seed), dataset, alpha)


@parameters
class CartRegressor(OneTree, TreeRegressor, Regressor):
    """CART for a numeric target (``cart``), with intervals from its cross-validated errors.

    Its parameters are `CartClassifier`'s, without `criterion`. It cuts and prunes by squared error,
    and `ccp_alpha` is the price of a leaf as a share of the target's variance. With a `scoring` of
    "mae", "mape" or "pinball:Q", it cuts by the target's ranks, and answers with a quantile.
    """

    ccp_alpha: float | str | None = "cv"
    cv: int = 5
    max_depth: int | None = None
    max_leaf_nodes: int | None = None
    min_samples_leaf: int = 1
    max_features: int | None = None
    scoring: str | None = None
    scale: str = "range"
    random_state: Seed = None
    _shifts = False  # so that its printed leaves are its answers

    def _fit(self, data: Training) -> Floats | None:
        dataset, seed = self._dataset(data), tree_seeds(self.random_state, 1)
        alpha, recipe, quantile = (
            _given_alpha(self),
            _recipe(self, dataset),
            self._objective.quantile,
        )
        if quantile is not None:  # ranks have the same quantiles, and no wild values
            dataset = dataset._replace(y=1.0 * np.sort(data.y).searchsorted(data.y))
        folds = _fold_trees(self, dataset, recipe, seed, data.structure)
        if self.ccp_alpha == "cv":
            alpha = _best_alpha(dataset, folds)

        def finished(tree: Trees, rows: Ints) -> Trees:
            tree = _pruned(tree, some_rows(dataset, rows), alpha)
            if quantile is None:
                return tree
            return with_quantiles(tree, data.X[rows], data.y[rows], data.weights[rows], quantile)

        self._trees = finished(grow(dataset, recipe, seed), np.arange(len(data.y)))
        if data.structure.time is not None:  # a target encoding in `X` has seen later rows
            return None
        predicted = data.unanswered()
        for tree, train, test in folds if data.tested else ():
            predicted[test] = finished(tree, train).predict(data.X[test])[:, 0]
        return predicted


def _recipe(cart: Any, dataset: Dataset) -> Recipe:
    return Recipe(
        (rules.column(dataset, check_limit("max_features", cart.max_features) or 0),),
        max_depth=check_limit("max_depth", cart.max_depth),
        max_leaves=check_limit("max_leaf_nodes", cart.max_leaf_nodes, 2),
        min_leaf=check_count("min_samples_leaf", cart.min_samples_leaf),
    )


def _given_alpha(cart: Any) -> float | None:
    if cart.ccp_alpha is None or cart.ccp_alpha == "cv":
        return None
    return check_number('ccp_alpha, unless "cv" or None,', cart.ccp_alpha, 0)


def _fold_trees(
    cart: Any, dataset: Dataset, recipe: Recipe, seed: Array, structure: Structure | None
) -> list[_Fold]:
    """Not the evaluation loop's job: each fold's one tree is scored at every alpha at once."""
    rows = len(dataset.y)
    if (count := min(check_count("cv", cart.cv, 2), rows)) < 2:
        return []
    # A numeric target is stratified by its deciles.
    strata = (
        dataset.y if dataset.classes else np.sort(dataset.y).searchsorted(dataset.y) * 10 // rows
    )
    splits = (structure or Structure()).folds(strata, np.random.default_rng(seed), count)
    return [(grow(some_rows(dataset, train), recipe, seed), train, own) for train, own in splits]


def _best_alpha(dataset: Dataset, folds: list[_Fold]) -> float:
    if not folds:
        return 0.0
    # One row's error is a fixed share of a classifier's, but can be any share of a variance.
    alphas = np.geomspace(0.5, (0.25 if dataset.classes else 1e-3) / len(dataset.y), _ALPHAS)
    totals = np.zeros(_ALPHAS)
    for tree, train, held in folds:
        child, errors = _pruning_input(tree, some_rows(dataset, train))
        tested = _node_errors(tree, some_rows(dataset, held), np.abs(dataset.y).max() or 1)
        scratch, cut = np.empty((2, len(child))), np.empty(len(child), bool)
        totals += [prune(child, errors, tested, alpha, scratch, cut) for alpha in alphas]
    return float(alphas[totals.argmin()])


def _pruning_input(tree: Trees, train: Dataset) -> tuple[Array, Floats]:
    """Each node's left child, and its error as a leaf: a share of the weight or the variance."""
    child = tree.arrays.nodes["child"].astype(np.int64)
    if train.classes:
        counts = tree.counts
        return child, (counts.sum(axis=1) - counts.max(axis=1)) / counts[0].sum()
    errors = _node_errors(tree, train, np.abs(train.y).max() or 1)
    return child, errors / (errors[0] or 1)


def _node_errors(tree: Trees, rows: Dataset, unit: float) -> Floats:
    """Each node's error as a leaf on these rows: the weight that it gets wrong, or its squares."""
    child, leaves = tree.arrays.nodes["child"].astype(np.int64), tree.leaves(rows.X)[:, 0]
    sums = np.zeros((len(child), rows.classes or 3))
    if rows.classes:
        np.add.at(sums, (leaves, rows.y), rows.weights)
        add_up(child, sums)
        return sums.sum(axis=1) - sums[np.arange(len(child)), tree.values.argmax(axis=1)]
    means = tree.values[:, 0] / unit
    y, means = rows.y / unit - means[0], means - means[0]
    np.add.at(sums, leaves, rows.weights[:, None] * y[:, None] ** (0, 1, 2))
    add_up(child, sums)
    return np.maximum(sums[:, 0] * means**2 - 2 * sums[:, 1] * means + sums[:, 2], 0)


def _pruned(tree: Trees, train: Dataset, alpha: float | None) -> Trees:
    if alpha is None:
        return tree
    child, errors = _pruning_input(tree, train)
    cut: Bools = np.empty(len(child), bool)
    prune(child, errors, errors, alpha, np.empty((2, len(child))), cut)
    kept = [0]
    for node in kept:  # the list grows as it is read
        if cut[node]:
            kept += [child[node], child[node] + 1]
    inner, old = np.flatnonzero(cut[kept]), tree.arrays.nodes[kept]
    columns = tree.arrays.columns[old["column"][inner]]
    pruned = column_tree(inner, columns, old["threshold"][inner], tree.counts[kept])
    return pruned if tree.means is None else replace(pruned, means=tree.means[kept])


def column_tree(inner: Ints, columns: Array, thresholds: Floats, counts: Floats) -> Trees:
    """A tree of single-column cuts. Cut i is at node inner[i], with children 2i + 1 and 2i + 2."""
    cuts = np.arange(len(columns))
    nodes = np.zeros(len(counts), NODE)
    nodes["threshold"][inner], nodes["child"][inner] = thresholds, 2 * cuts + 1
    nodes["column"][inner] = nodes["param"][inner] = cuts
    nodes["n_columns"][inner] = nodes["n_params"][inner] = 1
    starts = np.array([[0, 0, 0], [len(nodes), len(cuts), len(cuts)]], np.int64)
    return Trees(Forest(starts, nodes, counts, columns.astype(np.uint32), np.ones(len(cuts))))
