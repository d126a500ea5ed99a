"""The candidates that `auto` tries on a table of some size, and their held-out answers."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain._base.words import counted
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import FEW_VALUES, MOST_VALUES
from woodgrain.data.estimator import Training
from woodgrain.evaluation.estimators import Estimator
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import Split, seeded
from woodgrain.models.boosted.forest import BoostedForest, inner_splits
from woodgrain.tree.trees import MOST_DENSE_CLASSES

FOREST, BOOSTER, EXTRA_BOOSTER = "oblique-forest", "boosted-forest", "extra-boosted-forest"
MOST_CLASSES_TO_BOOST = 30  # each needs trees of its own
FEWEST_ROWS = 10  # with fewer, held-out rows can settle nothing
_FEWEST_TO_BOOST = 200
_MOST_SMALL_WORK = 300  # columns × classes; beyond, boosting would take most of a small fit's time
_SMALL, _HUGE = 2000, 200_000  # rows
_MOST_LINEAR_TERMS, _MOST_LINEAR_CELLS = 300, 5e7  # beyond, it would cost more than boosting
_FIRST_TREES, _ROUNDS = 30, 400
_FOREST_SAMPLE, _MOST_FOREST_ROWS = 0.6, 50_000


class Plan(NamedTuple):
    candidates: dict[str, dict[str, Any]]  # each method's name, and its parameters
    reason: str


def plan(data: Training, n_estimators: int) -> Plan:
    """Forests are the best use of time on few rows, and boosting on many."""
    rows = len(data.y)
    classes = len(np.unique(data.y)) if data.classes else 0
    if rows < FEWEST_ROWS or classes == 1:
        return Plan({FOREST: {}}, "There are too few rows or classes to choose by.")
    boosts = rows >= _FEWEST_TO_BOOST and classes <= MOST_CLASSES_TO_BOOST
    if rows <= _SMALL and classes > 2:
        boosts &= classes * max(data.columns.shape[1], 30) <= _MOST_SMALL_WORK
    candidates: dict[str, dict[str, Any]] = {FOREST: {}}
    size = min(round(_FOREST_SAMPLE * rows), _MOST_FOREST_ROWS)
    small_forest = {"n_estimators": min(n_estimators, _FIRST_TREES), "max_samples": size}
    if rows > _SMALL and boosts:
        candidates[FOREST] = small_forest
        reason = f"With {rows:,} rows, most of the time goes to boosting."
    elif rows > _SMALL:
        reason = f"With {counted(classes, 'class', 'classes')}, boosting would take too long."
    else:
        others = ("column-forest", "wide-forest") if classes else ()
        candidates |= {name: {} for name in others}
        reason = f"With only {rows:,} rows, forests are tried in full"
        reason += ", and boosting too." if boosts else ", and boosting is not."
    most_levels = max(len(levels or ()) for levels in data.columns.levels)
    if classes > MOST_DENSE_CLASSES and most_levels > FEW_VALUES:
        # One value may mark one small class. Entropy would pass it over for an even cut on noise.
        candidates["column-forest"] = {"criterion": "gini", **small_forest}
    if boosts:
        # For numbers, the second booster makes better use of the time.
        candidates[BOOSTER] = {} if classes or not _SMALL < rows <= _HUGE else {"max_iter": _ROUNDS}
        if rows <= _HUGE and (not classes or rows > _SMALL):
            candidates[EXTRA_BOOSTER] = {}
    terms = linear_terms(data.columns, classes)
    narrow = terms <= _MOST_LINEAR_TERMS and rows * terms <= _MOST_LINEAR_CELLS * max(classes, 2)
    if rows <= _SMALL or narrow:
        candidates["logistic" if classes else "linear"] = {}
    return Plan(candidates, reason)


def linear_terms(columns: Columns, classes: int) -> int:
    """About how many weights a linear model learns. A number counts as two classes."""
    return sum(min(len(levels or [0]), MOST_VALUES) for levels in columns.levels) * max(classes, 2)


@dataclass(frozen=True, eq=False)
class CandidateFitter:
    """Fits candidates to one table. All that need folds get the same ones."""

    data: Training
    classes: Array | None
    groups: Ints | None
    time: Ints | None
    seed: int
    n_jobs: int | None

    def fit(self, model: Any) -> Floats:
        """Fit `model`. Returns each row's answer by a model that did not learn from it, or NaN."""
        data = self.data
        if isinstance(model, BoostedForest):
            return self._own_answers(self._fitted(model, groups=self.groups, time=self.time))
        if self._has_bags(model):
            return self._own_answers(self._fitted(model.set_params(oob_score=True)))
        held = self._unanswered()
        classes = np.arange(data.classes) if data.classes else None
        name = type(model).__name__
        estimator = Estimator(name, model, data.columns, data.y, classes, data.weights)
        for found in cross_predict([estimator], self._splits, n_jobs=self.n_jobs)[name]:
            held[data.rows[found.rows]] = found.proba if data.classes else found.predicted
        self._fitted(model)
        return held

    def grow(self, forest: Any, n_estimators: int) -> Floats:
        """As `fit`, for more trees in a fitted forest."""
        held = self.fit(forest.set_params(n_estimators=n_estimators, warm_start=True))
        forest.warm_start = False
        return held

    def _has_bags(self, model: Any) -> bool:
        """Whether the rows that its trees leave out are a fair test of the model."""
        shuffled = self.groups is None and self.time is None
        return hasattr(model, "oob_score") and shuffled and len(self.data.y) >= FEWEST_ROWS

    def _fitted(self, model: Any, **order: Ints | None) -> Any:
        data = self.data
        if self.classes is None:
            return model.fit(data.columns, data.y, data.weights, **order)
        # A class whose rows have no weight is still one of each member's, by a weightless row.
        absent = np.setdiff1d(np.arange(data.classes), data.y)
        rows = np.append(np.arange(len(data.y)), np.zeros_like(absent))
        return model.fit(
            data.columns.take(rows) if len(absent) else data.columns,
            self.classes[np.append(data.y, absent)],
            np.append(data.weights, np.zeros(len(absent))),
            **{name: values[rows] for name, values in order.items() if values is not None},
        )

    def _own_answers(self, model: Any) -> Floats:
        own = model.oob_decision_function_ if self.data.classes else model.oob_prediction_
        held = self._unanswered()
        held[self.data.rows] = own[: len(self.data.y)]
        return held

    def _unanswered(self) -> Floats:
        given, classes = self.data.given, self.data.classes
        return np.full((given, classes) if classes else given, np.nan)

    @cached_property
    def _splits(self) -> list[Split]:
        folds = inner_splits(self.data, self.groups, self.time, "auto", self.seed)
        return seeded(folds, generator(self.seed, "inner fits"))
