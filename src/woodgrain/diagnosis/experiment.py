"""What every model of an analysis is asked to do: the rows, their folds and the score."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.folds import INNER_FOLDS, draw_folds, time_blocks
from woodgrain._base.seeds import generator
from woodgrain.data.problem import Problem
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import Prediction
from woodgrain.evaluation.scores import Score
from woodgrain.evaluation.splits import Split, seeded


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    score: Score
    positive: int
    groups: Ints | None
    time: Ints | None
    seed: int
    n_jobs: int | None

    @cached_property
    def folds(self) -> list[Split]:
        """From the stream of the booster's own folds, so each has one model's predictions."""
        random = generator(self.seed, INNER_FOLDS)
        return seeded(draw_folds(self.problem.labels, self.groups, random, time=self.time), random)

    @cached_property
    def clusters(self) -> Ints | None:
        """Rows that may err together: those of one block of time, or else of one group."""
        if self.time is None:
            return self.groups
        return time_blocks(self.time, np.concatenate([fold.test for fold in self.folds]))

    def clusters_of(self, rows: Ints) -> Ints | None:
        return None if self.clusters is None else self.clusters[rows]

    def held_out(self, rows: Ints, output: Floats) -> HeldOut:
        """From the probabilities or the numbers that a model gave for these rows.

        The answer is the likeliest class, or for the balanced error the likeliest for its size.
        """
        return self.score.decided(HeldOut.of_output(self.problem, rows, output, self.positive))

    def output(self, fits: list[Prediction]) -> Floats:
        """The probabilities or numbers of these fits, for every row: NaN where none was tested."""
        classes = len(self.problem.classes)
        output = np.full((len(self.problem), classes) if classes else len(self.problem), np.nan)
        for fit in fits:
            output[fit.rows] = fit.proba if classes else fit.predicted
        return output
