"""The vote of every row that some fully grown tree of orthogonal cuts could pair a point with."""

import math

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.progress import tracked
from woodgrain._base.stored import (
    Fields,
    check_weights,
    form,
)
from woodgrain._base.threads import in_threads, spans
from woodgrain._kernels.classic.layers import layer_votes
from woodgrain.classic.costs import check_cost
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.models.parameters import parameters

_MOST_STEPS = 2e11
_FEWEST_POINTS = 100  # a model that could not predict this many is refused when fitted


@parameters
class LayeredNeighboursClassifier(TableClassifier):
    """The majority of the layered nearest neighbours (``layered-nn``).

    A row is one of a point's if the box with the two at opposite corners holds no other row. Equal
    rows do not hide each other. A prediction costs up to rows × neighbours. In many columns nearly
    every row is a neighbour, and the answer is then merely the largest class.

    Parameters
    ----------
    scale : {"range", "standard", "none"}, default="range"
        It does not change the answer.
    n_jobs : int or None, default=None
    """

    scale: str = "range"
    n_jobs: int | None = None

    def _input_encoder(self) -> Encoder:
        return self._encoder.unscaled

    def _fit(self, data: Training) -> None:
        distinct, which = np.unique(data.X, axis=0, return_inverse=True)
        counts = np.zeros((len(distinct), data.classes))
        np.add.at(counts, (which.ravel(), data.y), data.weights)
        order = np.random.default_rng(0).permutation(len(distinct))  # sorted rows are the slowest
        self._rows, self._counts = distinct[order], counts[order]
        self._check(_FEWEST_POINTS)

    def _check(self, points: int) -> None:
        rows, width = self._rows.shape
        task = f"Finding the layered neighbours of {points:,} points among {rows:,} rows"
        steps = points * _steps(rows, width)
        check_cost(task, steps, _MOST_STEPS, "Use fewer rows or columns.")

    def _proba(self, X: Floats) -> Floats:
        self._check(len(X))
        votes = np.zeros((len(X), len(self.classes_)))
        # A model mapped read-only from a file would otherwise need a kernel of its own.
        rows, counts = (np.require(a, requirements="W") for a in (self._rows, self._counts))

        def vote(points: slice) -> None:
            layer = np.empty((3, len(self._rows)), np.int64)
            layer_votes(rows, counts, X[points], layer, votes[points])

        blocks = spans(len(X), math.ceil(1e8 / _steps(*self._rows.shape)))
        list(tracked("Finding neighbours", in_threads(vote, blocks, self.n_jobs), len(blocks)))
        return votes / votes.sum(axis=1, keepdims=True)


def _steps(rows: int, width: int) -> float:
    """For one point, which has about 2ᵈ (log rows)ᵈ⁻¹ / (d − 1)! neighbours in d columns."""
    terms = range(min(width, 64))
    neighbours = sum(2 * (2 * math.log(rows)) ** d / math.factorial(d) for d in terms)
    return rows * (width + min(neighbours, rows))


@form.register
def _layered(model: LayeredNeighboursClassifier, file: Fields) -> None:
    rows = file.array("_rows", None, model._encoder.width)
    check_weights(file.array("_counts", len(rows), model.n_classes_))
