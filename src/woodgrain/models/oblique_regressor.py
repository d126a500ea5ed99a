"""The oblique forest for a numeric target."""

from collections.abc import Callable, Sequence

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.seeds import Seed
from woodgrain.data.estimator import Training
from woodgrain.models.oblique_base import ObliqueForest
from woodgrain.models.regressor import Regressor
from woodgrain.tree.base import TreeRegressor


class ObliqueForestRegressor(ObliqueForest, TreeRegressor, Regressor):
    """A random forest that also cuts along each node's own ridge regression (``oblique-forest``).

    It stands in for `RandomForestRegressor`, and takes categories, dates and missing values as
    they are. `predict_interval` is calibrated on its out-of-bag errors.

    Parameters
    ----------
    n_estimators : int, default=100
    rules : str or sequence of str, default=("ridge", "column")
        The split rules that compete at each node: "column", "ridge", "sparse", "ball" and
        "simplex". The cut that removes the most squared error is kept.
    max_features : "auto", "wide", "sqrt", "log2", int, float or None, default="auto"
        The columns that each rule draws at a node. With d columns, "auto" is 3√d for a cut that
        combines them, and d / 3 for single columns. "wide" raises the first to 8√d. With
        either, a node of very few rows (at most 31) tries just one random column.
    max_cut_columns : int or None, default=None
        The most columns in one cut. "ridge" keeps the most useful ones.
    smoothing : "auto" or float, default="auto"
        A cut made on n rows moves the answer by only n / (n + smoothing) of its full step.
        "auto" chooses it out of bag, so noisy tables get more.
    max_depth, min_samples_split, min_samples_leaf, min_weight_fraction_leaf
        As in scikit-learn.
    max_leaf_nodes, min_impurity_decrease
        As in scikit-learn.
    bootstrap, max_samples, warm_start, scale, n_jobs, random_state
        As for `ObliqueForestClassifier`. If every tree gets all the rows, there are no intervals.
    scoring : str or None, default=None
        The score to aim at. For "mae", "mape" and "pinball:Q", leaves answer with a quantile.
    oob_score : bool or callable, default=False
        Set `oob_prediction_` and `oob_score_`: the R², or `oob_score(y, predicted)`.
    oob_importance : bool, default=False
        Set `oob_importances_`. It costs one out-of-bag pass for each column.

    Attributes
    ----------
    smoothing_ : float
    feature_importances_ : array, one for each column of X
    oob_prediction_ : array, one for each row
        NaN for a row that no tree left out. Such rows do not count in `oob_score_`.
    oob_importances_ : array, one for each column of X
        How far the out-of-bag R² falls when the column is shuffled.
    """

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        rules: str | Sequence[str] = ("ridge", "column"),
        max_features: str | float | None = "auto",
        max_cut_columns: int | None = None,
        smoothing: str | float = "auto",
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
        self.warm_start = warm_start
        self.scoring = scoring
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _note_held_out(self, data: Training, predicted: Floats) -> None:
        if self.oob_score:
            self.oob_prediction_, voted = data.by_input_row(predicted), ~np.isnan(predicted)
            from sklearn.metrics import r2_score  # slow to import, and no use to a loaded model

            score = self.oob_score if callable(self.oob_score) else r2_score
            self.oob_score_ = (
                score(data.target.y[voted], predicted[voted]) if voted.sum() > 1 else np.nan
            )
