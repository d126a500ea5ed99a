"""What Ho's two forests share: members that are her trees, or copies of any other classifier."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone, is_classifier
from sklearn.dummy import DummyClassifier
from sklearn.utils.validation import has_fit_parameter

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.progress import listening, tracked
from woodgrain._base.seeds import Seed
from woodgrain._base.stored import (
    Fields,
    Stored,
    form,
    positions,
    require,
)
from woodgrain._base.threads import in_threads
from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableEstimator, Training
from woodgrain.data.graph import Node, NoGraph
from woodgrain.data.structure import Structure
from woodgrain.models.wrapped import constant
from woodgrain.registry import make_classifier
from woodgrain.tree.base import TreeClassifier, trees_form
from woodgrain.tree.classifier import ObliqueTreeClassifier
from woodgrain.tree.growing import Sampling, grow, tree_seeds
from woodgrain.tree.trees import Trees


class _NoTrees(InputError, AttributeError):
    """Also an `AttributeError`, so that `hasattr(model, "feature_importances_")` is False."""


class Member(NamedTuple):
    model: Any
    columns: Array | slice


class HoForest(TreeClassifier):
    """Members that each see some rows and columns, and whose probabilities are averaged."""

    estimator: Any
    n_estimators: int
    n_jobs: int | None
    random_state: Seed
    _members: list[Member] | None = None  # only for a base classifier other than Ho's tree

    def predict(self, X: Any) -> Array:
        """Each row's likeliest class; among equals, the first in `classes_`."""
        if self._members is not None or self._decision is not None:
            return super().predict(X)
        encoded = self._extended(self._coded(X))
        return self.classes_[self._trees.likeliest(encoded, self.n_jobs)]

    def _seeds(self) -> Array:
        return tree_seeds(self.random_state, check_count("n_estimators", self.n_estimators))

    def _base(self) -> Any:
        base = ObliqueTreeClassifier() if self.estimator is None else self.estimator
        base = make_classifier(base) if isinstance(base, str) else base
        if isinstance(base, type) or not hasattr(base, "get_params") or not is_classifier(base):
            raise InputError(f"estimator must be a classifier or a method's name, not {base!r}.")
        return base

    def _grows_trees(self) -> bool:
        return self.estimator is None or type(self._base()) is ObliqueTreeClassifier

    def _input_encoder(self) -> Encoder:
        return self._encoder.unscaled if self._grows_trees() else self._encoder

    def _fit_members(
        self, data: Training, seeds: Array, sampling: Sampling, subspaces: Array | None = None
    ) -> None:
        base, dataset = self._base(), self._dataset(data)
        if self._grows_trees():
            recipe = replace(base._recipe(dataset), sampling=sampling)
            if subspaces is None:
                self._trees = grow(dataset, recipe, seeds, None, self.n_jobs)
            else:
                # Few columns have few subspaces, and the same one always gives the same tree.
                whole_rows = subspaces.view(f"V{subspaces[0].nbytes}")[:, 0]
                _, firsts, copies = np.unique(whole_rows, return_index=True, return_inverse=True)
                distinct = grow(dataset, recipe, seeds[firsts], subspaces[firsts], self.n_jobs)
                self._trees = distinct.take(copies)
            self._members = None
            return

        def fit_one(t: int) -> Member:
            columns = slice(None) if subspaces is None else subspaces[t]
            rows = np.repeat(
                np.arange(len(data.y)), sampling.times(seeds[t], len(data.y)).astype(int)
            )
            X, y, weights = dataset.X[rows][:, columns], data.y[rows], data.weights[rows]
            with listening():
                structure = replace(data.structure.take(rows), weights=weights)
                return Member(_fitted(base, int(seeds[t] >> 33), X, y, structure), columns)

        members = in_threads(fit_one, range(len(seeds)), self.n_jobs)
        self._members = list(tracked("Fitting members", members, len(seeds)))

    def _grown(self) -> Trees:
        if self._members is not None:
            raise _NoTrees(f"This forest's members are {self._base()!r}, not Ho's trees.")
        return super()._grown()

    def _graph(self) -> Node:
        if self._members is not None:
            raise NoGraph(f"A {type(self).__name__} whose members are not Ho's trees")
        return super()._graph()

    def _proba(self, X: Floats) -> Floats:
        if self._members is None:
            return super()._proba(X)
        vote = self._voter(self._extended(X))
        return sum(in_threads(vote, self._members, self.n_jobs), np.zeros(1)) / len(self._members)

    def _voter(self, X: Floats) -> Callable[[Member], Floats]:
        def vote(member: Member) -> Floats:
            votes = np.zeros((len(X), len(self.classes_)))
            seen = _as_taken_by(member.model, X[:, member.columns])
            if hasattr(member.model, "predict_proba"):
                votes[:, member.model.classes_] = member.model.predict_proba(seen)
            else:
                votes[np.arange(len(X)), member.model.predict(seen)] = 1
            return votes

        return vote


def _fitted(base: Any, seed: int, X: Floats, y: Array, structure: Structure) -> Any:
    if (y == y[0]).all():  # many classifiers refuse a sample of one class
        return DummyClassifier().fit(X, y)
    model = clone(base)
    model.set_params(**{p: seed for p in model.get_params() if p.endswith("random_state")})
    if isinstance(model, TableEstimator):
        return model.fit(as_columns(X), y, **structure.keywords)
    if np.all((weights := structure.weights) == 1):
        return model.fit(X, y)
    if not has_fit_parameter(model, "sample_weight"):
        raise InputError(f"{type(model).__name__} does not take sample weights.")
    return model.fit(X, y, sample_weight=weights)


def _as_taken_by(model: Any, X: Floats) -> Any:
    """Given `Columns`, a member of ours leaves the watch for drift to its forest."""
    return as_columns(X) if isinstance(model, TableEstimator) else X


@form.register
def ho_forest_form(model: HoForest, file: Fields, derived: int = 0) -> None:
    if model._grows_trees():
        return trees_form(model, file, derived)

    def dump(member: Member) -> Stored:
        inner, columns = member
        lone = isinstance(inner, DummyClassifier)  # its sample had one class
        return {
            "model": inner.classes_ if lone else file.dump_model(inner),
            "columns": every[columns],
        }

    def read(stored: Stored) -> Member:
        columns, inner = positions(stored["columns"], len(every)), stored["model"]
        inner = file.read_model(inner) if isinstance(inner, dict) else constant(inner, len(columns))
        positions(inner.classes_, model.n_classes_)
        require(inner.n_features_in_ == len(columns), "its parts' columns differ")
        return Member(inner, columns)

    every = np.arange(model._encoder.width + derived)
    members = file.field("_members", lambda s: [*map(read, s)], lambda m: [*map(dump, m)])
    require(members, "it has no members")
