"""What the models of an analysis are asked to do: their samples of rows, folds and score."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.problem import Problem
from woodgrain.data.structure import INNER_FOLDS
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import Prediction
from woodgrain.evaluation.scores import Score
from woodgrain.evaluation.splits import Split, seeded

_FEWEST_A_CLASS = 4  # rows, on average, however small a part's own limit is


@dataclass(frozen=True, eq=False)
class Samples:
    table: Problem  # every row
    max_rows: int | None  # None lifts every part's own limit too
    seed: int

    def take(self, limit: int, within: Problem | None = None) -> Problem:
        """A sample for a part that can afford `limit` rows. Only `max_rows` adds a note."""
        whole = self.table if within is None else within
        if self.max_rows is None:
            return whole
        limit = max(limit, _FEWEST_A_CLASS * len(whole.classes))
        if self.max_rows <= limit:
            return whole.sample(self.max_rows, self.seed)
        return replace(whole.sample(limit, self.seed), notes=whole.notes)


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    score: Score
    positive: int
    seed: int
    n_jobs: int | None

    @cached_property
    def folds(self) -> list[Split]:
        """From the stream of the booster's own folds, so each has one model's predictions."""
        random = generator(self.seed, INNER_FOLDS)
        return seeded(self.problem.folds(random), random)

    @cached_property
    def clusters(self) -> Ints | None:
        """Rows that may err together: those of one block of time, or else of one group."""
        return self.problem.structure.clusters(np.concatenate([fold.test for fold in self.folds]))

    def clusters_of(self, rows: Ints) -> Ints | None:
        return None if self.clusters is None else self.clusters[rows]

    def held_out(self, rows: Ints, output: Floats) -> HeldOut:
        """From the probabilities or the numbers that a model gave for these rows.

        The answers are the classes that are best for the score.
        """
        return self.score.decided(HeldOut.of_output(self.problem, rows, output, self.positive))

    def output(self, fits: list[Prediction]) -> Floats:
        """The probabilities or numbers of these fits, for every row: NaN where none was tested."""
        classes = len(self.problem.classes)
        output = np.full((len(self.problem), classes) if classes else len(self.problem), np.nan)
        for fit in fits:
            output[fit.rows] = fit.proba if classes else fit.predicted
        return output
