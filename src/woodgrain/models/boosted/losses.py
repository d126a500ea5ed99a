"""What the booster minimises, and how LightGBM's scores become the model's."""

from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.evaluation.objectives import Objective, Tweedie

NUMBER_LOSSES = ("squared_error", "tweedie", "huber", "quantile")
_FOR_SKEW = Tweedie(1.2)  # a loss that may give a skewed target less squared error
_ROUNDED = 1.5  # median residuals. A sharper corner learns too slowly, and a rounder is not robust
_SCREENED_CLASSES = 3


class Loss:
    """A target as LightGBM gets it. `predicted` is always in LightGBM's own terms."""

    name: str
    labels: Array
    weights: Floats  # with a mean of 1, since the penalties are counted in rows
    params: dict[str, Any]
    start: Floats  # LightGBM's first score, for each tree of a round
    outputs: Ints  # the model's output to which each tree of a round adds
    unit = 1.0  # the model's score for a score of 1 in LightGBM
    intercept: Floats  # the model's score before any tree, for each output

    def total(self, rows: Ints, predicted: Floats) -> float:
        """The weighted sum of the held-out loss by which boosting stops."""
        raise NotImplementedError

    def residuals(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        """Weighted negative gradients and their Hessians, each outputs × rows."""
        raise NotImplementedError

    def derivatives(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        """Each row's unweighted gradient and Hessian, for a loss that LightGBM lacks."""
        raise NotImplementedError

    def answers(self, predicted: Floats) -> Floats:
        """As the model gives them: probabilities of all the classes, or numbers."""
        raise NotImplementedError


class LogLoss(Loss):
    """Of two classes, the trees add to the second's log-odds. Of more, each has its own trees."""

    name = "log_loss"

    def __init__(self, y: Ints, classes: int, weights: Floats) -> None:
        self.weights = weights / weights.mean()
        self._present, self.labels = np.unique(y, return_inverse=True)
        self._mass = np.bincount(self.labels, self.weights)
        self.intercept = np.full(classes, -np.inf)
        if len(self._present) <= 2:
            self.params, self.outputs = {"objective": "binary"}, self._present[-1:]
            self.intercept[self._present] = np.log(self._mass / self._mass[0])
        else:
            self.params = {"objective": "multiclass", "num_class": len(self._present)}
            self.outputs = self._present
            self.intercept[self._present] = np.log(self._mass / len(y))
        self.start = self.intercept[self.outputs]

    def total(self, rows: Ints, predicted: Floats) -> float:
        right = self._shares(predicted)[np.arange(len(rows)), self.labels[rows]]
        return float(-(self.weights[rows] * np.log(np.maximum(right, 1e-15))).sum())

    def residuals(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        commonest = np.argsort(-self._mass, kind="stable")[: len(self.outputs)][:_SCREENED_CLASSES]
        shares, weights = self._shares(predicted).T[commonest], self.weights[rows]
        truth = self.labels[rows] == commonest[:, None]
        return weights * (truth - shares), weights * np.maximum(shares * (1 - shares), 1e-6)

    def answers(self, predicted: Floats) -> Floats:
        proba = np.zeros((len(predicted), len(self.intercept)))
        proba[:, self._present] = self._shares(predicted) if len(self._present) > 1 else 1
        return proba

    @staticmethod
    def _shares(predicted: Floats) -> Floats:
        return predicted if predicted.ndim == 2 else np.column_stack([1 - predicted, predicted])


class NumberLoss(Loss):
    """Whatever the trees minimise, the held-out loss is the objective's.

    LightGBM keeps labels in single precision, so it gets them near 0 and 1. With "tweedie", the
    score is the logarithm of the prediction. "huber" is linear beyond a residual of `bend`.
    "quantile" is the pinball loss, rounded near 0 and minimised by reweighted least squares.
    """

    def __init__(
        self, name: str, y: Floats, weights: Floats, objective: Objective, bend: float = 1.0
    ) -> None:
        self.name, self.weights = name, weights / weights.mean()
        self.start, self.outputs = np.zeros(1), np.zeros(1, np.int64)
        # A deviance cannot judge predictions that may be negative.
        self.objective = objective if name == "tweedie" or objective.link != "log" else Objective()
        mean = Objective().constant(y, weights)
        if name == "tweedie":
            self._centre, self._spread = 0.0, mean or np.finfo(float).tiny
            self.intercept = np.log([self._spread])
            self.params = (objective if objective.link == "log" else _FOR_SKEW).lightgbm
        else:
            largest = np.abs(y).max() or 1.0  # squares of the target itself might overflow
            variance = np.average(((y - mean) / largest) ** 2, weights=weights)
            self._centre, self._spread = mean, float(np.sqrt(variance) * largest) or 1.0
            self.params = Objective().lightgbm
            if name == "huber":
                self._centre, self.params = float(np.median(y)), {"objective": name, "alpha": bend}
            elif name == "quantile":
                self._centre, self.params = objective.constant(y, weights), objective.lightgbm
            self.unit, self.intercept = self._spread, np.array([self._centre])
        self.labels = (y - self._centre) / self._spread
        if name == "tweedie":  # LightGBM refuses a fold of only zeros, as early rows may be
            self.labels = np.maximum(self.labels, 1e-30)

    def total(self, rows: Ints, predicted: Floats) -> float:
        y, weights = self.labels[rows], self.weights[rows]
        if self.name == "huber" or self.objective.quantile is not None:  # the model will be shifted
            predicted = predicted + self.objective.constant(y - predicted, weights)
        if self.objective.link == "log":
            predicted = np.maximum(predicted, 1e-12)
        return float((weights * self.objective.losses(y, predicted)).sum())

    def residuals(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        y = self.labels[rows]
        weights, misses = self.weights[rows], y - predicted
        if self.name == "quantile" or self.objective.link == "log":
            weights = weights * self.objective.working_weights(y, predicted, _ROUNDED)
        if self.objective.link == "log":
            weights, misses = weights * predicted**2, misses / np.maximum(predicted, 1e-12)
        bound = np.quantile(np.abs(misses), 0.995)  # or a few wild rows would choose the features
        return (weights * misses.clip(-bound, bound))[None], weights[None]

    def derivatives(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        y = self.labels[rows]
        weights = self.objective.working_weights(y, predicted, _ROUNDED)
        weights /= weights.mean()
        return weights * (predicted - y), weights

    def answers(self, predicted: Floats) -> Floats:
        return self._centre + self._spread * predicted
