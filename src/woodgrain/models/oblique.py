"""The oblique forest: a random forest whose cuts may combine columns."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.seeds import Seed
from woodgrain.data.estimator import Training
from woodgrain.models.classifier import Classifier
from woodgrain.models.oblique_base import ObliqueForest
from woodgrain.tree.base import TreeClassifier


class ObliqueForestClassifier(ObliqueForest, TreeClassifier, Classifier):
    """A random forest that also cuts along discriminant directions (``oblique-forest``).

    It stands in for `RandomForestClassifier`, and takes categories and missing values as they are.

    Parameters
    ----------
    n_estimators : int, default=100
    rules : str or sequence of str, default=("canonical", "column")
        The split rules that compete at each node: "column", "centroid", "discriminant",
        "canonical", "sparse", "margin", "kernel", "voronoi", "ball" and "simplex".
    max_features : "auto", "wide", "sqrt", "log2", int, float or None, default="auto"
        The columns that each rule draws at a node. With d columns, "auto" is 3√d for a cut that
        combines them, and √d / 2 for single columns (√d if that is the only rule). "wide" raises
        the first to 8√d.
    max_cut_columns : int or None, default=None
        The most columns in one cut. "canonical" and "discriminant" keep the most useful ones.
    smoothing : "auto" or float, default="auto"
        A cut made on n rows moves the answer by only n / (n + smoothing) of its full step.
        "auto" chooses it out of bag, so noisy tables get more.
    criterion : {"entropy", "gini"}, default="entropy"
    max_depth, min_samples_split, min_samples_leaf, min_weight_fraction_leaf
        As in scikit-learn.
    max_leaf_nodes, min_impurity_decrease
        As in scikit-learn.
    bootstrap : "auto" or bool, default="auto"
        "auto" gives each tree 80% of the rows, drawn without replacement; True, a bootstrap
        sample; False, all rows.
    max_samples : int, float or None, default=None
        The size of each tree's sample, in place of those.
    scoring : str or None, default=None
        For "balanced_error", "f1" and "kappa", `predict` follows a rule learnt out of bag.
    oob_score : bool or callable, default=False
        Set `oob_decision_function_` and `oob_score_`: the accuracy, or `oob_score(y, predicted)`.
    oob_importance : bool, default=False
        Set `oob_importances_`. It costs one out-of-bag pass for each column.
    class_weight : dict, "balanced" or None, default=None
        "balanced_subsample" is taken as "balanced".
    warm_start : bool, default=False
        Keep the trees and encoder of the last fit, and add trees up to `n_estimators`.
    scale : {"range", "standard", "none"}, default="range"
        Only the "centroid", "ball" and "simplex" rules depend on it.
    n_jobs : int or None, default=None
        Threads. The result does not depend on it.
    random_state : int, generator or None, default=None

    Attributes
    ----------
    smoothing_ : float
    feature_importances_ : array, one for each column of X
    oob_decision_function_ : array, rows × classes
        NaN for a row that no tree left out. Such rows do not count in `oob_score_`.
    oob_importances_ : array, one for each column of X
        How far the out-of-bag probability of the right class falls when the column is shuffled.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        rules: str | Sequence[str] = ("canonical", "column"),
        max_features: str | float | None = "auto",
        max_cut_columns: int | None = None,
        smoothing: str | float = "auto",
        criterion: str = "entropy",
        max_depth: int | None = None,
        min_samples_split: float = 2,
        min_samples_leaf: float = 1,
        min_weight_fraction_leaf: float = 0.0,
        max_leaf_nodes: int | None = None,
        min_impurity_decrease: float = 0.0,
        bootstrap: str | bool = "auto",
        max_samples: float | None = None,
        oob_score: bool | Callable[[Array, Array], float] = False,
        oob_importance: bool = False,
        class_weight: dict[Any, float] | str | None = None,
        warm_start: bool = False,
        scoring: str | None = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.rules = rules
        self.max_features = max_features
        self.max_cut_columns = max_cut_columns
        self.smoothing = smoothing
        self.criterion = criterion
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.min_samples_leaf = min_samples_leaf
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.max_leaf_nodes = max_leaf_nodes
        self.min_impurity_decrease = min_impurity_decrease
        self.bootstrap = bootstrap
        self.max_samples = max_samples
        self.oob_score = oob_score
        self.oob_importance = oob_importance
        self.class_weight = class_weight
        self.warm_start = warm_start
        self.scoring = scoring
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _note_held_out(self, data: Training, proba: Floats) -> None:
        if not self.oob_score:
            return
        self.oob_decision_function_ = data.by_input_row(proba)
        voted = ~np.isnan(proba[:, 0])
        truth, predicted = self.classes_[data.y[voted]], self.classes_[proba[voted].argmax(axis=1)]
        if callable(self.oob_score):
            self.oob_score_ = self.oob_score(truth, predicted)
        else:
            self.oob_score_ = float(np.mean(truth == predicted)) if voted.any() else np.nan
