"""Hyperplanes that vote. Each pair of classes has its own, and the pairs vote in turn."""

import math
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Perceptron

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import Seed, generator, one_seed
from woodgrain._base.stored import (
    Fields,
    checked_array,
    form,
    positions,
    require,
)
from woodgrain._base.threads import spans
from woodgrain._base.warning_filters import ignoring
from woodgrain.classic.costs import check_cost
from woodgrain.classic.separation import separate
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.models.centring import Centring
from woodgrain.models.parameters import Size, parameters, size
from woodgrain.models.wrapped import SEEDS, fitted

_MOST_STEPS = 1e12
_PAIR_STEPS = 1e7  # what a pair of classes costs however few its rows
_BLOCK = 8192  # rows predicted at a time


@parameters
class VotingPlanes(TableClassifier):
    """A subclass finds one pair's planes. Probabilities are shares of the pairs won.

    A tie between classes goes to the one whose planes' scores add up to most.
    """

    scale: str = "range"

    def apply(self, X: Any) -> Ints:
        """The number of each row's cell, which is the whole region of one class."""
        return self.predict_proba(X).argmax(axis=1)

    def _pair_planes(self, X: Floats, positive: Bools, weights: Floats) -> Floats:
        """A row for each plane: its weights, then its bias. A score above 0 is a positive vote."""
        raise NotImplementedError

    def _steps(self, rows: int, width: int) -> float:
        """About how long a pair of this size takes."""
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        self._centring = Centring.learn(data.X, data.weights)
        X, self._present = self._centring.apply(data.X), np.unique(data.y)
        classes = len(self._present)
        pairs = classes * (classes - 1) // 2
        check_cost(
            f"Fitting planes for {pairs:,} pairs of classes" if pairs > 1 else "Fitting planes",
            pairs * (self._steps(2 * len(X) // classes, X.shape[1]) + _PAIR_STEPS),
            _MOST_STEPS,
            "Use fewer rows, columns or classes.",
        )
        self._planes = []
        self.n_iter_ = 1  # the most that any pair takes, in the methods that have a max_iter
        for a, b in tracked("Fitting planes", combinations(self._present, 2), pairs):
            rows = (data.y == a) | (data.y == b)
            self._planes.append(self._pair_planes(X[rows], data.y[rows] == b, data.weights[rows]))

    def _proba(self, X: Floats) -> Floats:
        return np.concatenate([self._shares(X[rows]) for rows in spans(len(X), _BLOCK)])

    def _shares(self, X: Floats) -> Floats:
        X = self._centring.apply(X)
        wins, leads = np.zeros((2, len(X), len(self.classes_)))
        for (a, b), planes in zip(combinations(self._present, 2), self._planes, strict=True):
            scores = X @ planes[:, :-1].T + planes[:, -1]
            won, lead = _majority(scores), np.tanh(scores).mean(axis=1)
            wins[:, b] += won
            wins[:, a] += ~won
            leads[:, b] += lead
            leads[:, a] -= lead
        if not self._planes:
            wins[:, self._present] = 1
        winner = np.where(wins == wins.max(axis=1, keepdims=True), leads, -np.inf).argmax(axis=1)
        wins[np.arange(len(X)), winner] += 1e-9
        return wins / wins.sum(axis=1, keepdims=True)


def _majority(scores: Floats) -> Bools:
    return 2 * (scores > 0).sum(axis=1) > scores.shape[1]


@parameters
class LinearClassifier(VotingPlanes):
    """The hyperplane of the linear program that minimises the summed slack (``linear``).

    It separates the classes whenever a hyperplane can, and costs rows × columns² a step.

    Parameters
    ----------
    scale : {"range", "standard", "none"}, default="range"
        It does not change the hyperplane.
    """

    def _pair_planes(self, X: Floats, positive: Bools, weights: Floats) -> Floats:
        plane = separate(X, positive, weights)
        # Where no plane helps, the optimum is flat, and its rounding must not decide.
        return np.append(plane.weights, plane.bias - 1e-7)[None]

    def _steps(self, rows: int, width: int) -> float:
        return 2.0 * rows * width * min(rows, width)


@parameters
class PerceptronClassifier(VotingPlanes):
    """Rosenblatt's perceptron (``perceptron``): scikit-learn's `Perceptron` for each pair.

    Where no hyperplane separates the classes it never settles, and the last one is kept.

    Parameters
    ----------
    max_iter : int, default=100
        Passes over the rows.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    max_iter: int = 100
    random_state: Seed = None

    def _pair_planes(self, X: Floats, positive: Bools, weights: Floats) -> Floats:
        model = Perceptron(max_iter=self.max_iter, random_state=one_seed(self.random_state) % SEEDS)
        with ignoring(ConvergenceWarning):
            fitted(model, X, positive, weights)
        self.n_iter_ = max(self.n_iter_, model.n_iter_)
        return np.column_stack([model.coef_, model.intercept_])

    def _steps(self, rows: int, width: int) -> float:
        return check_count("max_iter", self.max_iter) * rows * width


@parameters
class CommitteeClassifier(VotingPlanes):
    """Nilsson's committee machine (``committee``): the plain majority of several hyperplanes.

    The committee with the fewest errors is too hard to find. This one minimises a smooth loss
    that sharpens in stages, and keeps the stage whose hard votes make the fewest errors. It costs
    rows × columns × n_planes a step.

    Parameters
    ----------
    n_planes : odd int or "auto", default="auto"
        "auto" is the first odd number from the cube root of the pair's rows.
    max_iter : int, default=50
        Steps in each of the three stages.
    scale : {"range", "standard", "none"}, default="range"
    random_state : int, generator or None, default=None
    """

    n_planes: Size = "auto"
    max_iter: int = 50
    random_state: Seed = None

    def _count(self, rows: int) -> int:
        count = size("n_planes", self.n_planes, rows ** (1 / 3))
        if self.n_planes != "auto" and count % 2 == 0:
            raise InputError(f"n_planes must be odd, so that no vote is tied, not {count}.")
        return count | 1

    def _pair_planes(self, X: Floats, positive: Bools, weights: Floats) -> Floats:
        rows = np.column_stack([X, np.ones(len(X))])
        random = generator(self.random_state, "committee")
        planes = random.standard_normal((self._count(len(X)), rows.shape[1]))
        planes /= np.sqrt(rows.shape[1])
        stages = []
        for penalty in (0.3, 0.03, 0.003):
            given = (rows, np.where(positive, 1.0, -1.0), weights, penalty * weights.mean())
            options = {"maxiter": self.max_iter}
            found = minimize(soft_loss, planes.ravel(), given, "L-BFGS-B", True, options=options)
            planes = found.x.reshape(planes.shape)
            stages.append(planes)
            self.n_iter_ = max(self.n_iter_, found.nit)
        return min(stages, key=lambda stage: weights @ (_majority(rows @ stage.T) != positive))

    def _steps(self, rows: int, width: int) -> float:
        return (
            3.0 * check_count("max_iter", self.max_iter) * rows * (width + 50) * self._count(rows)
        )


def soft_loss(
    flat: Floats, rows: Floats, signs: Floats, weights: Floats, penalty: float
) -> tuple[float, Floats]:
    """A committee's smooth loss, and its gradient.

    Each plane votes at random, with a mean of tanh(score). The margin is the mean of the total
    over its spread, so that faint opinions, which a hard vote would not honour, count for little.
    """
    votes = np.tanh(rows @ flat.reshape(-1, rows.shape[1]).T)
    doubts = 1 - votes**2
    total, variance = votes.sum(axis=1), doubts.sum(axis=1) + 0.25
    margins = 2 * signs * total / np.sqrt(variance)
    pull = -2 * weights * signs * expit(-margins) / np.sqrt(variance)
    by_score = doubts * (pull[:, None] + votes * (pull * total / variance)[:, None])
    loss = weights @ np.logaddexp(0, -margins) + penalty * (flat @ flat) / 2
    return float(loss), (by_score.T @ rows).ravel() + penalty * flat


@form.register
def _form(model: VotingPlanes, file: Fields) -> None:
    def read(stored: Any) -> list[Array]:
        return [checked_array(planes, "planes", float, None, width + 1) for planes in stored]

    width = model._encoder.width
    file.part("_centring", Centring, width)
    pairs = math.comb(len(file.field("_present", partial(positions, count=model.n_classes_))), 2)
    planes = file.field("_planes", read)
    require(len(planes) == pairs and all(map(len, planes)), "a pair of classes has no plane")
