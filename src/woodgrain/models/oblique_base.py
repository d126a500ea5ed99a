"""What the oblique forests for classes and for numbers share: growing, smoothing, warm starts."""

import copy
import warnings
import zlib
from dataclasses import replace
from typing import Any, Self

import numpy as np

from woodgrain._base.arrays import Array
from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain._base.seeds import Seed
from woodgrain._kernels.trees.structures import ALL_ROWS
from woodgrain.data.estimator import Training
from woodgrain.models.oblique_recipe import oblique_recipe
from woodgrain.models.out_of_bag import OutOfBag
from woodgrain.tree.base import TreeModel
from woodgrain.tree.growing import grow, tree_seeds
from woodgrain.tree.trees import Trees

_OUT_OF_BAG_RESULTS = (
    "oob_score_",
    "oob_decision_function_",
    "oob_prediction_",
    "oob_importances_",
    "_intervals",
)


class ObliqueForest(TreeModel):
    n_estimators: int
    smoothing: str | float
    oob_score: Any
    oob_importance: bool
    warm_start: bool
    n_jobs: int | None
    random_state: Seed

    # The data and sampling of the last fit, and the seeds of the trees grown on it: the last ones.
    _bagged: tuple[object, Array] | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from an array or frame of numbers, text and gaps. Rows of weight 0 are absent."""
        self._fit(self._training(X, y, sample_weight, relearn=not self._is_warm()))
        return self

    @property
    def smoothing_(self) -> float:
        return float(self._grown().smoothing)

    @property
    def estimators_(self) -> list[Self]:
        """Each tree, as a fitted forest of one."""
        singles = [copy.copy(self) for _ in range(len(self._grown()))]
        for number, single in enumerate(singles):
            single.n_estimators, single._trees = 1, self._trees[number]
            single._forget_out_of_bag()
        return singles

    def _is_warm(self) -> bool:
        return self.warm_start and hasattr(self, "_trees")

    def _forget_out_of_bag(self) -> None:
        for name in ("_bagged", *_OUT_OF_BAG_RESULTS):
            self.__dict__.pop(name, None)

    def _fit(self, data: Training) -> None:
        if isinstance(self.smoothing, str):
            check_choice("smoothing (a number, or)", self.smoothing, ("auto",))
        smoothing = (
            0 if self.smoothing == "auto" else check_number("smoothing", self.smoothing, 0, 1e18)
        )
        oob = self._grow(data)
        predicted = None
        if self.smoothing == "auto" and oob.sampling.kind != ALL_ROWS:
            smoothing, predicted = oob.best_smoothing()
        self._trees = replace(self._trees, smoothing=smoothing)
        if oob.sampling.kind != ALL_ROWS:
            oob = replace(oob, trees=replace(oob.trees, smoothing=smoothing))
            if predicted is None and (self.oob_score or not data.classes):
                predicted = next(oob.predictions([smoothing]))
            self._use_out_of_bag(data, predicted)
        if self.oob_importance:
            self.oob_importances_ = oob.importances(self._encoder.starts)

    def _use_out_of_bag(self, data: Training, predicted: Any) -> None:
        raise NotImplementedError

    def _grow(self, data: Training) -> OutOfBag:
        """Set `_trees`. Returns those of them that were grown on this data."""
        # Smoothing and the cost of a category's values are counted in rows, so weights average 1.
        dataset = self._dataset(data._replace(weights=data.weights / data.weights.mean()))
        recipe = oblique_recipe(self, dataset)
        if (self.oob_score or self.oob_importance) and recipe.sampling.kind == ALL_ROWS:
            raise InputError(
                f"Out-of-bag results need trees that leave rows out, but each gets all (n_samples "
                f"= {len(data.y):,}). Set bootstrap=True, or lower max_samples."
            )
        earlier = [self._trees] if self._is_warm() else []
        had, wanted = sum(map(len, earlier)), check_count("n_estimators", self.n_estimators)
        if wanted < had:
            raise InputError(f"A warm start cannot go from {had} trees down to {wanted}.")
        key = (zlib.crc32(data.y.data, zlib.crc32(data.X.data)), recipe.sampling)
        seeds = tree_seeds(self.random_state, wanted)[had:]
        known = self._bagged[1] if had and self._bagged and self._bagged[0] == key else seeds[:0]
        if wanted == had:
            if not len(known):
                raise InputError("A warm start on other data needs a larger n_estimators.")
            warnings.warn("A warm start adds no trees unless n_estimators grows.", stacklevel=4)
        else:
            self._trees = Trees.joined([*earlier, grow(dataset, recipe, seeds, None, self.n_jobs)])
        self._forget_out_of_bag()
        seeds = np.concatenate([known, seeds])
        self._bagged = key, seeds
        return OutOfBag(dataset, self._trees[-len(seeds) :], seeds, recipe.sampling, self.n_jobs)
