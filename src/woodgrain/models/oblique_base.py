"""What the oblique forests for classes and for numbers share: growing, smoothing, warm starts."""

import copy
import warnings
import zlib
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain._base.seeds import Seed
from woodgrain._kernels.trees.structures import ALL_ROWS
from woodgrain.data.estimator import Training
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.testing import cross_validated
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
    _light: ClassVar = {"n_estimators": 16}

    # The data and sampling of the last fit, and the seeds of the trees grown on it: the last ones.
    _bagged: tuple[object, Array] | None = None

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

    def _fit(self, data: Training) -> Floats | None:
        if isinstance(self.smoothing, str):
            check_choice("smoothing (a number, or)", self.smoothing, ("auto",))
        smoothing = (
            0 if self.smoothing == "auto" else check_number("smoothing", self.smoothing, 0, 1e18)
        )
        oob, objective = self._grow(data), getattr(self, "_objective", Objective())
        bagged, predicted = oob.sampling.kind != ALL_ROWS, None
        if objective.quantile is not None:
            oob = oob.with_quantiles(objective)
            earlier = len(self._trees) - len(oob.trees)
            self._trees = Trees.joined(
                [self._trees[:earlier], oob.trees] if earlier else [oob.trees]
            )
        elif self.smoothing == "auto" and bagged:
            smoothing, predicted = oob.best_smoothing(objective)
        self._trees = replace(self._trees, smoothing=smoothing)
        oob = replace(oob, trees=replace(oob.trees, smoothing=smoothing))
        if self.oob_importance:
            self.oob_importances_ = oob.importances(self._encoder.starts)
        if not (data.tested or self.oob_score):
            return None
        if not bagged:  # worth cross-validating only if its scores were asked for
            return (
                data.unanswered()
                if data.seed is None
                else cross_validated(self, data, **self._fold())
            )
        if data.structure.time is not None and not data.nested:
            held = cross_validated(self, data, **self._fold())
        else:
            held = oob.answers() if predicted is None else predicted
            held = held if data.classes else held[:, 0]
        if data.classes:
            self._note_held_out(data, held)
        return held

    def _fold(self) -> dict[str, Any]:
        """The parameters that a copy needs for one fold of this forest's test."""
        return {
            "oob_score": False,
            "oob_importance": False,
            "scoring": getattr(self, "_fitted_scoring", None),
        }

    def _note_held_out(self, data: Training, predicted: Floats) -> None:
        raise NotImplementedError

    def _grow(self, data: Training) -> OutOfBag:
        """Set `_trees`. Returns those of them that were grown on this data."""
        # Smoothing and the cost of a category's values are counted in rows, so weights average 1.
        dataset = self._dataset(data._replace(weights=data.weights / data.weights.mean()))
        recipe = oblique_recipe(self, dataset)
        recipe = replace(recipe, sampling=recipe.sampling.by_groups(data.structure.bags))
        if (self.oob_score or self.oob_importance) and recipe.sampling.kind == ALL_ROWS:
            raise InputError(
                f"Out-of-bag results need trees that leave rows out, but each gets all (n_samples "
                f"= {len(data.y):,}). Set bootstrap=True, or lower max_samples."
            )
        earlier = [self._trees] if self._is_warm() else []
        had, wanted = sum(map(len, earlier)), check_count("n_estimators", self.n_estimators)
        if wanted < had:
            raise InputError(f"A warm start cannot go from {had} trees down to {wanted}.")
        kind, size, groups = recipe.sampling
        key = (
            [zlib.crc32(np.ascontiguousarray(a).data) for a in (data.X, data.y, groups)],
            kind,
            size,
        )
        seeds = tree_seeds(self.random_state, wanted)[had:]
        known = self._bagged[1] if had and self._bagged and self._bagged[0] == key else seeds[:0]
        if wanted == had:
            if not len(known):
                raise InputError("A warm start on other data needs a larger n_estimators.")
            warnings.warn("A warm start adds no trees unless n_estimators grows.", stacklevel=5)
        else:
            self._trees = Trees.joined([*earlier, grow(dataset, recipe, seeds, None, self.n_jobs)])
        self._forget_out_of_bag()
        seeds = np.concatenate([known, seeds])
        self._bagged = key, seeds
        return OutOfBag(dataset, self._trees[-len(seeds) :], seeds, recipe.sampling, self.n_jobs)
