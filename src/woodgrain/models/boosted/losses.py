"""What the booster minimises, and how LightGBM's scores become the model's."""

from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints

NUMBER_LOSSES = ("squared_error", "tweedie", "huber")
_TWEEDIE_POWER = 1.2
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
    """Whatever the trees minimise, the held-out loss is the squared error.

    LightGBM keeps labels in single precision, so it gets them near 0 and 1. With "tweedie", the
    score is the logarithm of the prediction. "huber" is linear beyond a residual of `bend`.
    """

    def __init__(self, name: str, y: Floats, weights: Floats, bend: float = 1.0) -> None:
        self.name, self.weights = name, weights / weights.mean()
        self.start, self.outputs = np.zeros(1), np.zeros(1, np.int64)
        largest = np.abs(y).max() or 1.0  # squares of the target itself might overflow
        mean = float(np.average(y / largest, weights=weights) * largest)
        if name == "tweedie":
            self._centre, self._spread = 0.0, mean or np.finfo(float).tiny
            self.intercept = np.log([self._spread])
            self.params = {"objective": "tweedie", "tweedie_variance_power": _TWEEDIE_POWER}
        else:
            variance = np.average(((y - mean) / largest) ** 2, weights=weights)
            self._centre, self._spread = mean, float(np.sqrt(variance) * largest) or 1.0
            self.params = {"objective": "l2"}
            if name == "huber":
                self._centre, self.params = float(np.median(y)), {"objective": name, "alpha": bend}
            self.unit, self.intercept = self._spread, np.array([self._centre])
        self.labels = (y - self._centre) / self._spread

    def total(self, rows: Ints, predicted: Floats) -> float:
        return float((self.weights[rows] * (self.labels[rows] - predicted) ** 2).sum())

    def residuals(self, rows: Ints, predicted: Floats) -> tuple[Floats, Floats]:
        weights, misses = self.weights[rows], self.labels[rows] - predicted
        bound = np.quantile(np.abs(misses), 0.995)  # or a few wild rows would choose the features
        return (weights * misses.clip(-bound, bound))[None], weights[None]

    def answers(self, predicted: Floats) -> Floats:
        return self._centre + self._spread * predicted
