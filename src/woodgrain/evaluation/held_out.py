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
    exposure: Floats | None = None  # which `predicted` already includes
    past: tuple["HeldOut", ...] = ()  # for each block of time, all the rows before it
    cross_validated: bool = False  # whether they stand for a model that learns from all the rows

    @classmethod
    def of(cls, problem: Problem, fits: Sequence[Prediction], positive: int = 1) -> "HeldOut":
        """The loop's predictions together, weighted back to the table's class shares."""
        rows, structure = np.concatenate([fit.rows for fit in fits]), problem.structure
        probas = [fit.proba for fit in fits if fit.proba is not None]
        weights = (problem.given_counts / np.maximum(problem.counts, 1))[problem.labels[rows]]
        return cls(
            rows,
            problem.y[rows],
            np.concatenate([fit.predicted for fit in fits]),
            np.concatenate(probas) if probas else None,
            weights if structure.weights is None else weights * structure.weights[rows],
            len(problem.classes),
            positive,
            exposure=None if structure.exposure is None else structure.exposure[rows],
        )

    @classmethod
    def of_output(
        cls, problem: Problem, rows: Ints, output: Floats, positive: int = 1
    ) -> "HeldOut":
        """From the probabilities or the numbers that some models gave for these rows."""
        by_class, blocks = output.ndim == 2, problem.structure.blocks(rows)
        fit = (
            Prediction(rows, output.argmax(axis=1), output)
            if by_class
            else Prediction(rows, output)
        )
        held = replace(cls.of(problem, [fit], positive), cross_validated=True)
        time = problem.structure.time
        if blocks is None or time is None:
            return held
        own = np.unique(blocks[rows], return_inverse=True)[1]
        before = [np.flatnonzero(time < time[rows[own == k]].min()) for k in range(own.max() + 1)]
        past = (cls.of(problem, [Prediction(r, problem.y[r])], positive) for r in before)
        return replace(held, blocks=own, past=tuple(past) if all(map(len, before)) else ())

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
            exposure=None if self.exposure is None else self.exposure[which],
        )

    def at(self, rows: Ints) -> "HeldOut":
        """For those of the problem's `rows` that it has, in order of position."""
        return self.take(np.intersect1d(self.rows, rows, return_indices=True)[1])

    def answered(self, output: Floats) -> "HeldOut":
        """The same rows with other probabilities or numbers."""
        if self.classes:
            return replace(self, predicted=output.argmax(axis=1), proba=output)
        return replace(self, predicted=output)

    @property
    def output(self) -> Floats:
        """The probabilities, or the numbers."""
        return self.probabilities if self.classes else self.predicted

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
