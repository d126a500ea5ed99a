"""Predictions for rows that a model did not learn from, beside the truth: what scores read."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.problem import Problem
from woodgrain.evaluation.loop import Prediction


@dataclass(frozen=True, eq=False)
class HeldOut:
    rows: Ints  # positions in the problem
    y: Array  # class numbers, or the target's numbers
    predicted: Array  # the same
    proba: Floats | None  # rows × classes
    weights: Floats
    classes: int  # 0 for numbers
    positive: int = 1  # the class of interest, of two
    blocks: Ints | None = None  # of time. Rows are ranked only against those of their own block

    @classmethod
    def of(cls, problem: Problem, fits: Sequence[Prediction], positive: int = 1) -> "HeldOut":
        """The loop's predictions together, weighted back to the table's class shares."""
        rows = np.concatenate([fit.rows for fit in fits])
        probas = [fit.proba for fit in fits if fit.proba is not None]
        return cls(
            rows,
            problem.y[rows],
            np.concatenate([fit.predicted for fit in fits]),
            np.concatenate(probas) if probas else None,
            (problem.given_counts / np.maximum(problem.counts, 1))[problem.labels[rows]],
            len(problem.classes),
            positive,
        )

    def __len__(self) -> int:
        return len(self.y)

    def take(self, which: Array) -> "HeldOut":
        return replace(
            self,
            rows=self.rows[which],
            y=self.y[which],
            predicted=self.predicted[which],
            proba=None if self.proba is None else self.proba[which],
            weights=self.weights[which],
            blocks=None if self.blocks is None else self.blocks[which],
        )

    @property
    def probabilities(self) -> Floats:
        assert self.proba is not None, "the loop was not asked for probabilities"
        return self.proba

    @property
    def class_weights(self) -> Floats:
        """The total weight of each class's rows."""
        return np.bincount(self.y, self.weights, self.classes).astype(np.float64)

    @property
    def recalls(self) -> Floats:
        """The share of each class's rows that got the right answer; NaN if it has none."""
        right = np.bincount(self.y, self.weights * (self.predicted == self.y), self.classes)
        return right / np.where(self.class_weights > 0, self.class_weights, np.nan)
