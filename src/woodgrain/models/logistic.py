"""The baseline for classes: one weighted sum of the columns for each."""

from typing import Any

import numpy as np
import scipy
from scipy.special import expit, softmax
from sklearn.linear_model import LogisticRegression
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import check_limit
from woodgrain._base.stored import (
    Fields,
    form,
)
from woodgrain.data.estimator import Training
from woodgrain.data.graph import NEVER, Linear, Node, Softmax
from woodgrain.data.monotonic import MonotonicCst, bounds, signs
from woodgrain.models.parameters import parameters
from woodgrain.models.wrapped import Wrapped, n_scores, wrapped_form
from woodgrain.tree.wording import Wording


@parameters
class LogisticClassifier(Wrapped):
    """Logistic regression (``logistic``): scikit-learn's `LogisticRegression`.

    Parameters
    ----------
    C : float, default=1.0
        The inverse of the penalty on the weights, for columns whose mean variance is 1.
    max_iter : int, default=1000
    monotonic_cst : dict or None, default=None
        {column: 1 or -1}: the probability of ``classes_[1]``, or the prediction, may only rise or
        only fall as that column grows. That fixes the sign of its weight.
    max_extrapolation : float or None, default=None
        A new row's value counts as at most this many of its column's ranges beyond the training
        rows, so that a wild cell cannot throw the answer. `auto` sets 1.
    class_weight : "balanced", dict or None, default=None
    scale : {"range", "standard", "none"}, default="range"
    """

    C: float = 1.0
    max_iter: int = 1000
    monotonic_cst: MonotonicCst = None
    max_extrapolation: float | None = None
    class_weight: Any = None

    _extrapolates = True

    def _estimator(self, data: Training) -> Any:
        return LogisticRegression(C=self.C, max_iter=self.max_iter)

    def _fit(self, data: Training) -> None:
        super()._fit(data)
        inner, own = self.estimator_, signs(self._encoder, self._constraints)
        if (getattr(inner, "coef_", 0) * own >= 0).all():
            return
        X = np.column_stack([self._centring.apply(data.X), np.ones(len(data.y))])
        penalties, total = np.append(np.full(len(own), 1 / self.C), 0), data.weights.sum()

        def objective(point: Floats) -> tuple[float, Floats]:
            """scikit-learn's own, which it cannot minimise within bounds."""
            scores = X @ point
            loss = data.weights @ (np.logaddexp(0, scores) - data.y * scores)
            slopes = (data.weights * (expit(scores) - data.y)) @ X + penalties * point
            return (loss + penalties @ point**2 / 2) / total, slopes / total

        limits = bounds(np.append(own, 0))
        start = np.append(inner.coef_, inner.intercept_).clip(*limits)
        best = scipy.optimize.minimize(
            objective,
            start,
            jac=True,
            bounds=scipy.optimize.Bounds(*limits),
            options={"maxiter": self.max_iter},
        ).x
        inner.coef_, inner.intercept_ = best[None, :-1], best[-1:]

    def _shares(self, X: Floats) -> Floats:
        """As scikit-learn's own, whose checks of one row take many times as long as this."""
        if len(self.estimator_.classes_) == 1:
            return np.ones((len(X), 1))
        scores = X @ self.estimator_.coef_.T + self.estimator_.intercept_
        if scores.shape[1] > 1:
            return softmax(scores, axis=1)
        return np.hstack([1 - (second := expit(scores)), second])

    def _graph(self) -> Node:
        inner, (centre, size) = self.estimator_, self._centring
        weights = np.zeros((len(centre), self.n_classes_))
        intercept = np.full(self.n_classes_, NEVER)
        intercept[inner.classes_] = 0
        if hasattr(inner, "coef_"):  # of two classes, only the second has a score
            scored = inner.classes_[-len(inner.coef_) :]
            weights[:, scored], intercept[scored] = inner.coef_.T / size, inner.intercept_
        return Softmax(Linear(self._encoder, weights, intercept, centre))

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


@form.register
def _logistic(model: LogisticClassifier, file: Fields) -> None:
    if inner := wrapped_form(model, file, LogisticRegression()):
        outputs = n_scores(inner.owner)
        inner.array("coef_", outputs, model._encoder.width, key="weights")
        inner.array("intercept_", outputs, key="intercepts")
