"""The base of every model that is made of flat trees."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError, check_count, check_limit
from woodgrain._base.stored import (
    Fields,
    form,
    require,
)
from woodgrain._base.words import counted
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableClassifier, TableEstimator, TableRegressor, Training
from woodgrain.data.graph import Node, TreeSum
from woodgrain.tree.growing import Dataset
from woodgrain.tree.importance import split_importances
from woodgrain.tree.outline import Outline
from woodgrain.tree.stored import dump_trees, read_trees
from woodgrain.tree.trees import Trees
from woodgrain.tree.wording import Wording


class TreeModel(TableEstimator):
    """Its `_fit` sets `_trees`, which take encoded but unscaled rows."""

    _ordered_statistics = True
    _trees: Trees
    _spread: Floats  # each column's mean absolute deviation in training

    def apply(self, X: Any) -> Ints:
        """The number of the leaf that each row reaches: rows × trees."""
        return self._leaves(X)

    def decision_path(self, X: Any) -> Any:
        """The nodes that each row passes, as a sparse matrix, and where each tree's nodes start."""
        trees = self._grown()
        return trees.paths(self._leaves(X)), trees.arrays.starts[:, 0].copy()

    def to_text(
        self, tree: int = 0, *, max_depth: int | None = None, digits: int | None = None
    ) -> str:
        """A tree as questions, in the columns' own names and units.

        Worked from left to right, they lead exactly to a row's leaf, whose number, if it has one,
        is shown to about six digits. `digits` rounds the questions too, and `max_depth` shows only
        the top of the tree.
        """
        depth = check_limit("max_depth", max_depth, 0)
        return self._outline(tree, digits).rules(depth)

    def explain_row(self, row: Any, tree: int = 0, *, digits: int | None = 4) -> str:
        """The questions that a tree asks of one row, and the row's answers.

        `row` is a series, a dictionary, a list of cells, or a table of one row. A missing number
        is shown as the median that stands in for it.
        """
        outline = self._outline(tree, digits)
        if isinstance(row, dict | pd.Series):
            row = pd.DataFrame([row])
        elif len(getattr(row, "shape", np.shape(row))) == 1:
            row = [list(row)]
        encoded = self._extended(self._coded(row))
        if len(encoded) != 1:
            raise InputError(f"explain_row takes one row, not {len(encoded):,}.")
        return outline.path(int(outline.tree.leaves(encoded)[0, 0]), encoded[0])

    @property
    def feature_importances_(self) -> Floats:
        """Each column's share of the entropy, or the squared error, that the cuts remove.

        Like every such measure, it flatters columns with many distinct values.
        """
        gains = self._by_source(split_importances(self._grown(), self._spread))
        return gains / (gains.sum() or 1)

    def _leaves(self, X: Any) -> Ints:
        return self._grown().leaves(self._extended(self._coded(X)), getattr(self, "n_jobs", None))

    def _grown(self) -> Trees:
        check_is_fitted(self)
        return self._trees

    def _outline(self, tree: int, digits: int | None) -> Outline:
        trees = self._grown()
        if check_count("tree", tree, 0) >= len(trees):
            raise InputError(
                f"There is no tree {tree}: the model has {counted(len(trees), 'tree')}, counted "
                "from 0."
            )
        digits = check_limit("digits", digits)
        return Outline(
            trees[tree],
            getattr(self, "classes_", None),
            Wording(self._encoder, self._terms(), digits),
        )

    def _input_encoder(self) -> Encoder:
        return self._encoder.unscaled

    def _graph(self) -> Node:
        return TreeSum(self._encoder, self._trees, self._spread)

    def _dataset(self, data: Training) -> Dataset:
        X = self._extended(data.X)
        self._note_spread(X)
        return Dataset.of(X, data.y, data.weights, data.classes, self._encoder)

    def _note_spread(self, X: Floats) -> None:
        """Keep the sizes by which an oblique cut's importance is shared among its columns."""
        some = X[:: len(X) // 1000 + 1]
        with np.errstate(over="ignore", invalid="ignore"):
            self._spread = np.nan_to_num(np.abs(some - some.mean(axis=0)).mean(axis=0))
        self._spread[self._spread == 0] = np.finfo(float).tiny  # it may vary in the other rows

    # A model that derives further columns from the encoded ones overrides these three.

    def _extended(self, X: Floats) -> Floats:
        return X

    def _terms(self) -> list[str]:
        return list(self._encoder.terms)

    def _by_source(self, amounts: Floats) -> Floats:
        return self._encoder.by_source(amounts)


class TreeClassifier(TreeModel, TableClassifier):
    """A classifier that averages the class shares of its trees' leaves."""

    def _proba(self, X: Floats) -> Floats:
        return self._trees.predict(self._extended(X), getattr(self, "n_jobs", None))


class TreeRegressor(TreeModel, TableRegressor):
    """A regressor that averages the means of its trees' leaves."""

    def _predict(self, X: Floats) -> Floats:
        return self._trees.predict(self._extended(X), getattr(self, "n_jobs", None))[:, 0]


class OneTree(TreeModel):
    """A model of a single tree, which answers without an axis for the trees."""

    def apply(self, X: Any) -> Ints:
        """The number of the leaf that each row reaches."""
        return super().apply(X)[:, 0]

    def decision_path(self, X: Any) -> Any:
        """The nodes that each row passes, as a sparse matrix."""
        return super().decision_path(X)[0]


@form.register(TreeModel)
def trees_form(model: Any, file: Fields, derived: int = 0) -> None:
    width = model._encoder.width + derived
    classes = getattr(model, "n_classes_", 0)
    trees = file.field("_trees", partial(read_trees, width=width, classes=classes), dump_trees)
    averages = isinstance(model, TreeClassifier | TreeRegressor)
    require(not (averages and trees.n_summed), "its trees are a booster's")
    file.array("_spread", width)
    file.array("oob_importances_", model.n_features_in_, finite=False, optional=True)
    # A score by the user's own function would be read back as an accuracy.
    if not callable(getattr(model, "oob_score", None)):
        file.field("oob_score_", float, lambda s: s if np.isfinite(s) else None, optional=True)
