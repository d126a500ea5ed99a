"""scikit-learn's own estimators, given the same tables as every other method."""

from contextlib import nullcontext
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError, check_limit
from woodgrain._base.seeds import Seed, generator, one_seed
from woodgrain._base.threads import spans
from woodgrain._base.warning_filters import ignoring
from woodgrain.classic.cart import column_tree
from woodgrain.classic.centring import FAR, Centring
from woodgrain.classic.parameters import Size, parameters, size
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.tree.base import TreeClassifier
from woodgrain.tree.trees import Trees
from woodgrain.tree.wording import Wording

SEEDS = 2**32  # scikit-learn takes none larger
_BLOCK = 4096  # rows predicted at a time


def fitted(estimator: Any, X: Floats, y: Any, weights: Floats) -> Any:
    """`estimator` after learning. Its refusal of a parameter becomes an `InputError`."""
    extra = {} if (weights == 1).all() else {"sample_weight": weights}
    # With so many classes, scikit-learn would ask whether the task is not regression.
    many = y.dtype.kind != "f" and 2 * len(np.unique(y)) > len(y)
    try:
        with ignoring(UserWarning) if many else nullcontext():
            return estimator.fit(X, y, **extra)
    except ValueError as error:
        raise InputError(str(error)) from error


@parameters
class Wrapped(TableClassifier):
    """A subclass names the estimator, which is kept as `estimator_` once fitted.

    It learns from encoded, scaled and centred columns, and from class numbers.
    """

    scale: str = "range"

    def _estimator(self, data: Training) -> Any:
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        self._centring = Centring.learn(data.X, data.weights)
        estimator = self._estimator(data)
        if (data.y == data.y[0]).all():  # some refuse a single class
            estimator = DummyClassifier()
        self.estimator_ = fitted(estimator, self._centring.apply(data.X), data.y, data.weights)
        self.n_iter_ = int(np.max(getattr(estimator, "n_iter_", 1)))

    def _proba(self, X: Floats) -> Floats:
        proba = np.zeros((len(X), len(self.classes_)))
        for rows in spans(len(X), _BLOCK):
            proba[rows, self.estimator_.classes_] = self._shares(self._centring.apply(X[rows]))
        return proba

    def _shares(self, X: Floats) -> Floats:
        return self.estimator_.predict_proba(X)


@parameters
class LogisticClassifier(Wrapped):
    """Logistic regression (``logistic``): scikit-learn's `LogisticRegression`.

    Parameters
    ----------
    C : float, default=1.0
        The inverse of the penalty on the weights, for columns whose mean variance is 1.
    max_iter : int, default=1000
    class_weight : "balanced", dict or None, default=None
    scale : {"range", "standard", "none"}, default="range"
    """

    C: float = 1.0
    max_iter: int = 1000
    class_weight: Any = None

    def _estimator(self, data: Training) -> Any:
        return LogisticRegression(C=self.C, max_iter=self.max_iter)

    def _shares(self, X: Floats) -> Floats:
        """As scikit-learn's own, whose checks of one row take many times as long as this."""
        if len(self.estimator_.classes_) == 1:
            return np.ones((len(X), 1))
        scores = X @ self.estimator_.coef_.T + self.estimator_.intercept_
        if scores.shape[1] > 1:
            return softmax(scores, axis=1)
        return np.hstack([1 - (second := expit(scores)), second])

    def to_text(self, *, digits: int | None = None) -> str:
        """Each class's score, in the columns' own names and units. The highest wins."""
        check_is_fitted(self)
        encoder, inner, (centre, size) = self._encoder, self.estimator_, self._centring
        digits = check_limit("digits", digits)
        words, scores = Wording(encoder, encoder.terms, digits), []
        for weights, intercept in zip(
            getattr(inner, "coef_", ()), getattr(inner, "intercept_", ()), strict=True
        ):
            scores.append(words.linear(weights / size, intercept - weights @ centre / size))
        scores = ["0"] * (len(inner.classes_) - len(scores)) + scores
        labels = self.classes_[inner.classes_].tolist()
        return "\n".join(f"{c!r}: {score}" for c, score in zip(labels, scores, strict=True))


@parameters
class BreimanForestClassifier(TreeClassifier):
    """Breiman's random forest (``random-forest``): scikit-learn's `RandomForestClassifier`.

    Its parameters are that class's, and `scale`. The fitted forest is kept as `estimator_`, and
    its trees are copied to woodgrain's own arrays, which predict, print and are saved.
    """

    scale: str = "range"
    n_estimators: int = 100
    criterion: str = "gini"
    max_depth: int | None = None
    max_features: Any = "sqrt"
    max_leaf_nodes: int | None = None
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    bootstrap: bool = True
    max_samples: float | None = None
    class_weight: Any = None
    n_jobs: int | None = None
    random_state: Seed = None

    def _fit(self, data: Training) -> None:
        own, offset, unit = self.get_params(), self._encoder.coded_offset, self._encoder.coded_unit
        del own["scale"], own["class_weight"]  # the rows' weights already hold the classes'
        own["random_state"] = int(generator(self.random_state, "scikit-learn").integers(2**31))
        scaled = np.clip((self._dataset(data).X - offset) / unit, -FAR, FAR)
        forest = self.estimator_ = fitted(
            RandomForestClassifier(**own), scaled, data.y, data.weights
        )

        def flat(tree: Any) -> Trees:
            inner = np.flatnonzero(tree.children_left >= 0)
            order = np.append(0, np.stack([tree.children_left, tree.children_right], 1)[inner])
            counts = np.zeros((len(order), data.classes))
            counts[:, forest.classes_] = tree.value[:, 0] * tree.weighted_n_node_samples[:, None]
            columns = tree.feature[inner]
            thresholds = _rounding_limit(tree.threshold[inner]) * unit[columns] + offset[columns]
            return column_tree(np.argsort(order)[inner], columns, thresholds, counts[order])

        self._trees = Trees.joined(
            [flat(member.tree_).compacted() for member in forest.estimators_]
        )


def _rounding_limit(thresholds: Floats) -> Floats:
    """The largest number that is within each threshold once it is rounded to single precision.

    scikit-learn's trees round every value before they compare it.
    """
    near = thresholds.astype(np.float32)
    low = np.where(near > thresholds, np.nextafter(near, -np.inf), near)
    middle = (low.astype(np.float64) + np.nextafter(low, np.inf)) / 2
    return np.where(middle.astype(np.float32) > low, np.nextafter(middle, -np.inf), middle)


@parameters
class NeuralNetClassifier(Wrapped):
    """A smooth committee (``neural-net``): scikit-learn's `MLPClassifier`, with one hidden layer.

    Each of `max_iter` steps costs rows × columns × units.

    Parameters
    ----------
    units : int or "auto", default="auto"
        Hidden units. "auto" is the cube root of the rows, and at least the number of classes.
    activation : {"tanh", "logistic", "relu"}, default="tanh"
    alpha : float, default=0.3
        The penalty on the weights.
    solver : {"lbfgs", "adam", "sgd"}, default="lbfgs"
    max_iter : int, default=200
        Training stops here without a warning.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    units: Size = "auto"
    activation: str = "tanh"
    alpha: float = 0.3
    solver: str = "lbfgs"
    max_iter: int = 200
    random_state: Seed = None

    def _estimator(self, data: Training) -> Any:
        return MLPClassifier(
            (size("units", self.units, max(len(data.y) ** (1 / 3), data.classes)),),
            activation=self.activation,
            alpha=self.alpha,
            solver=self.solver,
            max_iter=self.max_iter,
            random_state=one_seed(self.random_state) % SEEDS,
        )

    def _fit(self, data: Training) -> None:
        with ignoring(ConvergenceWarning):
            super()._fit(data)
