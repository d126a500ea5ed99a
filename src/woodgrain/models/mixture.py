"""The mixture of several models' answers that fits held-out rows best."""

from dataclasses import dataclass
from functools import partial

import numpy as np
import scipy  # which imports `optimize` only when it is used, and predicting does not use it

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.stored import (
    Fields,
    check_scores,
    check_weights,
    form,
    require,
)
from woodgrain.evaluation.objectives import Objective

# Penalties, against the negative log-likelihood of all the rows, so that they fade as rows grow.
# They draw the coefficients towards each other, their sum towards 1, and the biases towards 0.
_UNEVEN, _SHARPENED, _BIASED = 1.0, 1.0, 5.0
_FEW_ROWS = 1000  # with fewer, a bias is mostly luck, and its penalty grows
_UNEVEN_FOR_NUMBERS = 4.0
_LEAST_SHARE = 0.03  # a member with less is not worth its time in prediction
_VOTED_FLOOR = 0.01  # for a member that answers exactly 0, as a forest's vote may
_CLOSE = 1.1  # times the least error
_REWEIGHTINGS = 12
_MOST_CELLS = 1_000_000  # of rows × classes, to learn from


@dataclass(frozen=True, eq=False)
class Mixture:
    """`bias` plus a weighted sum of the members' predictions, or of their log-probabilities.

    For classes, each member's floor is added to its probabilities before the logarithm, and the
    softmax of the sum is the answer. The coefficients need not add up to 1: their sum is the
    inverse of a temperature, which with the biases calibrates the probabilities.
    """

    coefficients: Floats  # one for each member, and none negative
    bias: Floats  # one for each class, and −inf for a class without rows; one for numbers
    floors: Floats  # one for each member, and 0 for numbers

    @classmethod
    def learn(
        cls,
        held: Floats,
        y: Array,
        weights: Floats,
        intercept: bool = True,
        objective: Objective | None = None,
    ) -> "Mixture":
        """From held-out answers: members × rows × classes, or members × rows for numbers.

        Answers for later rows call for no `intercept`. It would learn how far the target has
        drifted from each fold's training rows, which no model could have known at the time.
        """
        rows = np.arange(len(y))
        if held[0].size > _MOST_CELLS:  # the first row of each class stays among them
            firsts = np.unique(y, return_index=True)[1] if held.ndim == 3 else rows[:1]
            rows = np.union1d(rows[:: -(-held[0].size // _MOST_CELLS)], firsts)
        learn = _of_classes if held.ndim == 3 else partial(_of_numbers, objective or Objective())
        held, y, weights = held[:, rows], y[rows], weights[rows] / weights[rows].mean()
        kept = np.arange(len(held))
        while True:
            found = learn(held[kept], y, weights, intercept)
            enough = found.shares >= min(_LEAST_SHARE, found.shares.max())
            if enough.all():
                coefficients, floors = np.zeros((2, len(held)))
                coefficients[kept], floors[kept] = found.coefficients, found.floors
                return cls(coefficients, found.bias, floors)
            kept = kept[enough]

    @property
    def shares(self) -> Floats:
        return self.coefficients / self.coefficients.sum()

    def take(self, members: Ints) -> "Mixture":
        return Mixture(self.coefficients[members], self.bias, self.floors[members])

    def hedged(self, errors: Floats) -> "Mixture":
        """With half of the weight shared evenly among the members that err nearly least.

        A few forward folds cannot tell whether a trend will last, however many rows they have.
        """
        close = errors <= _CLOSE * errors.min()
        if not close.any():
            return self
        return Mixture((self.coefficients + close / close.sum()) / 2, self.bias, self.floors)

    def with_least_share(self, member: int) -> "Mixture":
        coefficients, floors = self.coefficients.copy(), self.floors.copy()
        coefficients[member], floors[member] = 1e-12, floors.max()
        return Mixture(coefficients, self.bias, floors)

    def apply(self, answers: Floats) -> Floats:
        """The mixed answers, from each member's."""
        total = np.zeros(answers.shape[1:]) + self.bias
        for coefficient, floor, own in zip(self.coefficients, self.floors, answers, strict=True):
            if coefficient:
                total += coefficient * (np.log(own + floor) if own.ndim == 2 else own)
        if total.ndim == 1:
            return total
        odds = np.exp(total - total.max(axis=1, keepdims=True))
        return odds / odds.sum(axis=1, keepdims=True)


def _of_classes(held: Floats, y: Ints, weights: Floats, intercept: bool) -> Mixture:
    """The least penalised log loss. With no coefficients, it would answer the classes' shares."""
    members, rows = held.shape[:2]
    # A class may have rows to learn from, and none among those held out.
    mass = np.bincount(y, weights, held.shape[2])
    present = np.flatnonzero((mass > 0) | held.any(axis=(0, 1)))
    if not intercept:
        mass = rows * held.mean(axis=(0, 1))
    prior = np.log((mass[present] + 0.1) / rows)[:, None]
    held, truth = held[:, :, present], y == present[:, None]
    voted = (held == 0).any(axis=(1, 2))
    floors = np.where(voted, _VOTED_FLOOR, min(0.2 / rows, _VOTED_FLOOR)) * 2 / len(present)
    logs = np.ascontiguousarray(np.log(held.swapaxes(1, 2) + floors[:, None, None]) - prior)
    flat, scale = logs.reshape(members, -1), 1 / np.sqrt(rows)
    biased = _BIASED * max(1, _FEW_ROWS / rows)

    def objective(point: Floats) -> tuple[float, Floats]:
        coefficients, bias = point[:members], point[members:]
        scores = (coefficients @ flat).reshape(truth.shape) + prior + bias[:, None]
        scores -= scores.max(axis=0)
        odds = np.exp(scores)
        total = odds.sum(axis=0)
        misses = (odds / total - truth) * weights
        uneven, excess = coefficients - coefficients.mean(), coefficients.sum() - 1
        loss = weights @ (np.log(total) - (scores * truth).sum(axis=0))
        loss += _UNEVEN * uneven @ uneven + _SHARPENED * excess**2 + biased * bias @ bias
        slopes = flat @ misses.ravel() + 2 * (_UNEVEN * uneven + _SHARPENED * excess)
        return scale * loss, scale * np.append(slopes, misses.sum(axis=1) + 2 * biased * bias)

    start = np.append(np.full(members, 1 / members), np.zeros(len(present)))
    bounds = [(1e-9, None)] * members + [(None, None) if intercept else (0, 0)] * len(present)
    best = scipy.optimize.minimize(
        objective, start, jac=True, bounds=bounds, options={"ftol": 1e-7}
    ).x
    bias = np.full(len(mass), -np.inf)
    bias[present] = best[members:] + (1 - best[:members].sum()) * prior[:, 0]
    return Mixture(best[:members], bias, floors)


def _of_numbers(
    objective: Objective, held: Floats, y: Floats, weights: Floats, intercept: bool
) -> Mixture:
    """The least loss, by iteratively reweighted least squares."""
    if type(objective) is Objective:
        return _least_squares(held, y, weights, intercept)
    intercept &= objective.link != "log"  # which could make a prediction negative
    predicted = held.mean(axis=0)
    if objective.quantile is not None:  # every member is shifted before they are judged
        predicted += objective.constant(y - predicted, weights)
    for _ in range(_REWEIGHTINGS):
        own = weights * objective.working_weights(y, predicted, 0.05)
        found = _least_squares(held, y, own / own.mean(), intercept)
        predicted = np.maximum(found.apply(held), objective.floor(y))
    return found


def _least_squares(held: Floats, y: Floats, weights: Floats, intercept: bool) -> Mixture:
    """Penalised non-negative least squares, about the means. With no intercept, they sum to 1."""
    members = len(held)
    means, mean = np.average(held, axis=1, weights=weights), np.average(y, weights=weights)
    if not intercept:
        means[:] = mean
    unit = np.abs(y - mean).max() or 1.0
    A, b = np.sqrt(weights) * (held - means[:, None]) / unit, np.sqrt(weights) * (y - mean) / unit
    noise = max(np.sqrt(((A - b) ** 2).mean(axis=1).min()), 1e-9)
    uneven = noise * np.sqrt(2 * _UNEVEN_FOR_NUMBERS) * (np.eye(members) - 1 / members)
    whole = noise * np.sqrt(2 * _SHARPENED) if intercept else 100 * np.sqrt(len(y))
    coefficients, _ = scipy.optimize.nnls(
        np.vstack([A.T, uneven, np.full(members, whole)]),
        np.concatenate([b, np.zeros(members), [whole]]),
    )
    coefficients = np.maximum(coefficients, 1e-9)
    if not intercept:
        return Mixture(coefficients / coefficients.sum(), np.zeros(1), np.zeros(members))
    return Mixture(coefficients, np.array([mean - coefficients @ means]), np.zeros(members))


@form.register
def _form(mixture: Mixture, file: Fields, members: int, outputs: int) -> None:
    check_weights(file.array("coefficients", members))
    check_scores(file.array("bias", outputs, finite=False))
    floors = file.array("floors", members)
    require(outputs == 1 or (floors > 0).all(), "its mixture is impossible")
