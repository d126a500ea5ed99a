"""Ho's random subspace forest."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError, check_count, check_number
from woodgrain._base.seeds import Seed
from woodgrain._base.stored import (
    Fields,
    form,
    require,
)
from woodgrain.data.estimator import Training
from woodgrain.data.graph import Node, TreeSum
from woodgrain.models.augment import OPERATIONS, augmented, choose_features, feature_terms
from woodgrain.models.ho_forest import HoForest, ho_forest_form
from woodgrain.tree.growing import Sampling


class SubspaceForestClassifier(HoForest):
    """Ho's oblique trees, each grown on all rows and its own random columns (``subspace``).

    Parameters
    ----------
    n_estimators : int, default=100
    max_features : float or int, default=0.8
        The columns of each member, after coding: a number, or a share. A share under 1 is rounded
        to at least one column and, where there are several, fewer than all.
    augment : bool, or some of "sum", "difference" and "product", default=False
        Also draw from these combinations of two scaled columns. Where there are more than four
        for each column, the forest uses a random choice of that many.
    estimator : classifier, method name or None, default=None
        The base classifier; None is the fully grown `ObliqueTreeClassifier`. Any other gets encoded
        and scaled columns, and votes with its probabilities, or else its predictions.
    scale : {"range", "standard", "none"}, default="range"
    n_jobs : int or None, default=None
        Threads. The result does not depend on it.
    random_state : int, generator or None, default=None
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        max_features: float = 0.8,
        augment: bool | str | Collection[str] = False,
        estimator: Any = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.augment = augment
        self.estimator = estimator
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, data: Training) -> None:
        seeds = self._seeds()
        random = np.random.default_rng(seeds[0])
        self._features: Ints = choose_features(self.augment, data.X.shape[1], random)
        width = data.X.shape[1] + len(self._features)
        every = np.tile(np.arange(width, dtype=np.uint32), (len(seeds), 1))
        subspaces = np.sort(random.permuted(every, axis=1, out=every)[:, : self._size(width)])
        self._fit_members(data, seeds, Sampling(), subspaces)

    def _size(self, width: int) -> int:
        if isinstance(self.max_features, Integral):
            if check_count("max_features", self.max_features) > width:
                raise InputError(f"max_features is {self.max_features}, of only {width} columns.")
            return int(self.max_features)
        share = check_number("max_features, as a share,", self.max_features, 0, 1)
        return max(1, min(round(share * width), width - (share < 1)))

    def _sees_one_column(self, width: int) -> bool:
        return not self.augment and self._size(width) == 1

    def _graph(self) -> Node:
        node = super()._graph()
        assert isinstance(node, TreeSum)
        return replace(node, augmented=self._features)

    def _extended(self, X: Floats) -> Floats:
        return augmented(X, self._features, self._encoder if self._grows_trees() else None)

    def _terms(self) -> list[str]:
        return super()._terms() + feature_terms(self._features, self._encoder)

    def _by_source(self, amounts: Floats) -> Floats:
        width, pairs = self._encoder.width, self._features[:, 1:].ravel()
        halves = np.bincount(pairs, np.repeat(amounts[width:] / 2, 2), width)
        return super()._by_source(amounts[:width] + halves)


@form.register
def _form(model: SubspaceForestClassifier, file: Fields) -> None:
    width, features = model._encoder.width, file.array("_features", None, 3, dtype=np.int64)
    inside = (features >= 0) & (features < (len(OPERATIONS), width, width))
    require(inside.all(), "a feature names a column that the model lacks")
    ho_forest_form(model, file, len(features))
