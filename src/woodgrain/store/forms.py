"""What forests store beyond their parameters, classes and encoder.

The other models' forms are in `classic_forms` and `auto_forms`, which are slow to import.
"""

from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from woodgrain._base.arrays import Array, Ints
from woodgrain.models.augment import OPERATIONS
from woodgrain.models.boosted.forest import BoostedForest
from woodgrain.models.boosted.losses import NUMBER_LOSSES
from woodgrain.models.ho_forest import HoForest, Member
from woodgrain.models.subspace import SubspaceForestClassifier
from woodgrain.store.checks import checked_array, require
from woodgrain.store.fields import Fields, Stored, form
from woodgrain.store.models import dump_model, read_model
from woodgrain.store.parts import dump_trees, read_trees
from woodgrain.tree.base import TreeClassifier, TreeModel, TreeRegressor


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


@form.register
def _boosted(model: BoostedForest, file: Fields) -> None:
    trees_form(model, file)
    classes = getattr(model, "n_classes_", 0)
    require(model._trees.n_summed == max(classes, 1), "its trees are not a booster's")
    check_scores(file.array("_intercept", max(classes, 1), finite=False))
    file.field("n_iter_", int)
    require(classes or file.field("loss_", str) in NUMBER_LOSSES, "its loss is unknown")


@form.register
def _ho_forest(model: HoForest, file: Fields, derived: int = 0) -> None:
    if model._grows_trees():
        return trees_form(model, file, derived)

    def dump(member: Member) -> Stored:
        inner, columns = member
        lone = isinstance(inner, DummyClassifier)  # its sample had one class
        return {"model": inner.classes_ if lone else dump_model(inner), "columns": every[columns]}

    def read(stored: Stored) -> Member:
        columns, inner = positions(stored["columns"], len(every)), stored["model"]
        inner = read_model(inner) if isinstance(inner, dict) else constant(inner, len(columns))
        positions(inner.classes_, model.n_classes_)
        require(inner.n_features_in_ == len(columns), "its parts' columns differ")
        return Member(inner, columns)

    every = np.arange(model._encoder.width + derived)
    members = file.field("_members", lambda s: [*map(read, s)], lambda m: [*map(dump, m)])
    require(members, "it has no members")


@form.register
def _subspace(model: SubspaceForestClassifier, file: Fields) -> None:
    width, features = model._encoder.width, file.array("_features", None, 3, dtype=np.int64)
    inside = (features >= 0) & (features < (len(OPERATIONS), width, width))
    require(inside.all(), "a feature names a column that the model lacks")
    _ho_forest(model, file, len(features))


def check_scores(scores: Array) -> None:
    """Only a class that had no rows may have a score of −inf."""
    require(np.isfinite(scores.max()), "it has an impossible score")


def positions(value: Any, count: int) -> Ints:
    """Some of the numbers below `count`, rising: a model's classes or columns."""
    found = checked_array(value, "positions", np.int64, None)
    known = np.intersect1d(found, np.arange(count))
    require(len(found) and np.array_equal(found, known), "it names a class or column that it lacks")
    return found


def check_weights(weights: Array) -> None:
    """Along the last axis they can be divided by their sum."""
    possible = ((weights >= 0) & (weights < 1e300)).all() and weights.sum(axis=-1).all()
    require(weights.size and possible, "it has an impossible weight")


def constant(classes: Ints, width: int) -> Any:
    return DummyClassifier().fit(np.zeros((1, width)), classes)
