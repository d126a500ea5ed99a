"""What a forest can learn about itself from the rows that each tree left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.progress import tracked
from woodgrain._base.threads import in_threads, spans
from woodgrain._kernels.trees.structures import ALL_ROWS
from woodgrain.evaluation.objectives import Objective
from woodgrain.tree.growing import Dataset, Sampling
from woodgrain.tree.quantiles import pooled, with_quantiles
from woodgrain.tree.trees import Bagging, Trees

_TREES_A_BATCH = 10  # fixed, so that votes add up in the same order on any number of threads
_ROWS_A_BATCH = 1024
_SMOOTHINGS = (0, 3, 10, 30, 100)
_FOR_GROUPS = (300, 1000)  # a node's many rows may be those of a few groups
_LEAST_LEAVES = (1, 4, 12, 40, 120)  # rows, from which a quantile is taken


@dataclass(frozen=True)
class OutOfBag:
    """Trees, and what tells which rows of `dataset` each was grown from."""

    dataset: Dataset
    trees: Trees
    seeds: Array
    sampling: Sampling
    n_jobs: int | None

    def predictions(self, smoothings: Sequence[float], X: Floats | None = None) -> Iterator[Floats]:
        """For each smoothing, rows × classes, or rows × 1. A row that no tree left out has NaN."""
        X = self.dataset.X if X is None else X
        tally = self._votes if self.trees.sparse_counts is None else self._sparse_votes
        for votes in tally(smoothings, X):
            with np.errstate(invalid="ignore"):
                if self.dataset.classes:
                    mean = votes / votes.sum(axis=1, keepdims=True)
                else:
                    mean = votes[:, :1] / votes[:, 1:]
            yield mean

    def answers(self) -> Floats:
        return next(self.predictions([self.trees.smoothing]))

    def best_smoothing(self, objective: Objective) -> tuple[float, Floats]:
        """The smoothing with the least Brier score or `objective`, and its predictions."""
        y, weights = self.dataset.y, self.dataset.weights
        # On a handful of rows the score is mostly noise, so heavy smoothing is not tried.
        tried = _SMOOTHINGS + _FOR_GROUPS * bool(len(self.sampling.groups))
        smoothings = [s for s in tried if s <= len(y) / 4]

        def loss(tried: tuple[float, Floats]) -> float:
            losses = (
                brier(tried[1], y) if self.dataset.classes else self._losses(tried[1], objective)
            )
            return float(np.nansum(weights * losses))

        return min(zip(smoothings, self.predictions(smoothings), strict=True), key=loss)

    def with_quantiles(self, objective: Objective) -> "OutOfBag":
        """Trees that answer with the objective's quantile, in leaves of the best least size."""
        X, y, weights = self.dataset[:3]
        assert objective.quantile is not None

        def one(t: int) -> Trees:
            drawn = weights * self.sampling.times(self.seeds[t], len(y))
            return with_quantiles(self.trees[t], X, y, drawn, objective.quantile or 0)

        def loss(tried: OutOfBag) -> float:
            found = tried.answers()[:, 0]
            if not (rows := ~np.isnan(found)).any():
                return 0.0
            shift = objective.constant((y - found)[rows], weights[rows])
            return float(weights[rows] @ objective.losses(y, found + shift)[rows])

        trees = Trees.joined([*in_threads(one, range(len(self.trees)), self.n_jobs)])
        if self.sampling.kind == ALL_ROWS:
            return replace(self, trees=trees)
        sizes = [least for least in _LEAST_LEAVES if least <= max(len(y) / 4, 1)]
        return min((replace(self, trees=pooled(trees, least)) for least in sizes), key=loss)

    def importances(self, starts: Ints) -> Floats:
        """How far shuffling each group of columns lowers R², or the right class's probability."""
        X, y, weights = self.dataset.X.copy(), self.dataset.y, self.dataset.weights

        def score() -> float:
            found = next(self.predictions([self.trees.smoothing], X))
            right = (
                found[np.arange(len(y)), y]
                if self.dataset.classes
                else -self._losses(found, Objective())
            )
            return float(np.nansum(weights * right) / weights[~np.isnan(right)].sum())

        whole, falls = score(), []
        random = np.random.default_rng(self.seeds[0])
        for j in tracked("Shuffling columns", range(len(starts) - 1), len(starts) - 1):
            group = slice(starts[j], starts[j + 1])
            X[:, group] = random.permutation(X[:, group])
            falls.append(whole - score())
            X[:, group] = self.dataset.X[:, group]
        return np.array(falls)

    def _losses(self, predicted: Floats, objective: Objective) -> Floats:
        """Each row's loss, in units of the constant answer's."""
        size = np.abs(self.dataset.y).max() or 1.0  # so that no square overflows
        y = self.dataset.y / size
        usual = objective.losses(y, np.full(len(y), max(y.mean(), objective.floor(y)))).mean()
        return objective.losses(y, np.maximum(predicted[:, 0] / size, objective.floor(y))) / (
            usual or 1
        )

    def _votes(self, smoothings: Sequence[float], X: Floats) -> Iterator[Floats]:
        """Sums of the trees' answers. For a numeric target, a second column counts them."""

        def vote(batch: slice) -> Floats:
            trees = self.trees[batch]
            ones = [] if self.dataset.classes else [np.ones((len(trees.arrays.nodes), 1))]
            values = np.hstack([*(replace(trees, smoothing=s).values for s in smoothings), *ones])
            votes = np.zeros((len(X), values.shape[1]))
            trees.add_votes(X, values, votes, Bagging(self.seeds[batch], *self.sampling))
            return votes

        batches = in_threads(vote, spans(len(self.trees), _TREES_A_BATCH), self.n_jobs)
        votes = sum(batches, np.zeros(1))
        if self.dataset.classes:
            return iter(np.hsplit(votes, len(smoothings)))
        return (votes[:, [place, -1]] for place in range(len(smoothings)))

    def _sparse_votes(self, smoothings: Sequence[float], X: Floats) -> Iterator[Floats]:
        leaves = self.trees.find_leaves(X, Bagging(self.seeds, *self.sampling))

        def votes_with(smoothing: float) -> Floats:
            votes = np.zeros((len(X), self.dataset.classes))

            def vote(rows: slice) -> None:
                self.trees.add_sparse_votes(leaves[:, rows].copy(), smoothing, votes[rows])

            list(in_threads(vote, spans(len(X), _ROWS_A_BATCH), self.n_jobs))
            return votes

        return map(votes_with, smoothings)


def brier(proba: Floats, y: Ints) -> Floats:
    """Each row's squared distance from certainty in its own class."""
    return (proba**2).sum(axis=1) - 2 * proba[np.arange(len(y)), y] + 1
