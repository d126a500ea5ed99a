"""What a forest can learn about itself from the rows that each tree left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.progress import tracked
from woodgrain._base.threads import in_threads, spans
from woodgrain.tree.growing import Dataset, Sampling
from woodgrain.tree.trees import Bagging, Trees

_TREES_A_BATCH = 10  # fixed, so that votes add up in the same order on any number of threads
_ROWS_A_BATCH = 1024
_SMOOTHINGS = (0, 3, 10, 30, 100)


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

    def best_smoothing(self) -> tuple[float, Floats]:
        """The smoothing with the least Brier score or squared error, and its predictions."""
        y, weights = self.dataset.y, self.dataset.weights
        # On a handful of rows the score is mostly noise, so heavy smoothing is not tried.
        smoothings = [s for s in _SMOOTHINGS if s <= len(y) / 4]

        def loss(tried: tuple[float, Floats]) -> float:
            losses = brier(tried[1], y) if self.dataset.classes else self._squares(tried[1])
            return float(np.nansum(weights * losses))

        return min(zip(smoothings, self.predictions(smoothings), strict=True), key=loss)

    def importances(self, starts: Ints) -> Floats:
        """How far shuffling each group of columns lowers R², or the right class's probability."""
        X, y, weights = self.dataset.X.copy(), self.dataset.y, self.dataset.weights

        def score() -> float:
            found = next(self.predictions([self.trees.smoothing], X))
            right = found[np.arange(len(y)), y] if self.dataset.classes else -self._squares(found)
            return float(np.nansum(weights * right) / weights[~np.isnan(right)].sum())

        whole, falls = score(), []
        random = np.random.default_rng(self.seeds[0])
        for j in tracked("Shuffling columns", range(len(starts) - 1), len(starts) - 1):
            group = slice(starts[j], starts[j + 1])
            X[:, group] = random.permutation(X[:, group])
            falls.append(whole - score())
            X[:, group] = self.dataset.X[:, group]
        return np.array(falls)

    def _squares(self, predicted: Floats) -> Floats:
        """Each row's squared error, in units of the target's variance."""
        size = np.abs(self.dataset.y).max() or 1.0  # so that no square overflows
        y = self.dataset.y / size
        return (predicted[:, 0] / size - y) ** 2 / (y.var() or 1.0)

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
