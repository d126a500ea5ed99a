"""The part of an analysis that fits models, and all that follows from their predictions."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.errors import check_limit
from woodgrain._base.seeds import Seed, one_seed
from woodgrain.complexity.hardness import row_names
from woodgrain.complexity.suspects import suspect_targets, usual_errors
from woodgrain.data.problem import Problem, as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.diagnosis.experiment import Experiment, Samples
from woodgrain.diagnosis.findings import Context, Finding, find_all, labels, segment
from woodgrain.diagnosis.leaderboard import Leaderboard, leaderboard
from woodgrain.diagnosis.outlook import LearningCurve, learning_curve
from woodgrain.evaluation.evaluate import Evaluation, evaluation_of
from woodgrain.evaluation.scores import choose_positive, score_for, task_of

MOST_ROWS = 50_000
MOST_CELLS = 2_000_000  # rows × classes: each model holds a probability for every one


@dataclass(frozen=True, eq=False)
class Modelling:
    """Each step is done once, when it is first needed."""

    given: Problem  # with any stray labels, which `samples` lacks
    samples: Samples
    experiment: Experiment
    names: pd.Index  # of the input's rows

    @classmethod
    def of(
        cls,
        X: Any,
        y: Any,
        *,
        scoring: str | None = None,
        positive: Any = None,
        groups: Any = None,
        time: Any = None,
        sample_weight: Any = None,
        exposure: Any = None,
        task: str | None = None,
        max_rows: int | None = MOST_ROWS,
        random_state: Seed = 0,
        n_jobs: int | None = None,
    ) -> "Modelling":
        """Check the arguments of `analyze`."""
        arguments, seed = (
            RowArguments(groups, time, sample_weight, exposure),
            one_seed(random_state),
        )
        given = as_problem(X, y, task=task_of(scoring, task), arguments=arguments)
        table = given.without_strays()
        score = score_for(scoring, table)
        chosen = choose_positive(positive, table.classes, table.class_weights)
        samples = Samples(table, check_limit("max_rows (--max-rows)", max_rows, 2), seed)
        used = samples.take(MOST_CELLS // len(table.classes) if table.classes.size else len(table))
        experiment = Experiment(used.with_copies(), score, chosen, seed, n_jobs)
        return cls(given, samples, experiment, row_names(X, y))

    @cached_property
    def board(self) -> Leaderboard:
        return leaderboard(self.experiment)

    @cached_property
    def evaluation(self) -> Evaluation:
        experiment, problem = self.experiment, self.experiment.problem
        return evaluation_of(
            self.board.best,
            experiment.score,
            problem.classes,
            problem.structure,
            problem.columns,
        )

    @cached_property
    def curve(self) -> LearningCurve:
        return learning_curve(self.experiment, self.board)

    @cached_property
    def context(self) -> Context:
        """With a seed of its own, so that the user's cannot change a warning."""
        own = self.experiment
        table = self.samples.table.with_copies() if own.problem.sampled else own.problem
        return Context(table, own.score, own.positive, self.names, 0, own.n_jobs)

    @cached_property
    def findings(self) -> list[Finding]:
        doubted = labels.find(self.context, self.experiment.problem, self.board.best, self._worst)
        weak = segment.find(self.evaluation.segments, self.experiment.score)
        strays = labels.find_strays(self.context, self.given)
        return list(find_all(self.context, [*strays, *doubted, *weak]))

    @cached_property
    def _worst(self) -> Ints:
        return labels.suspects(self.board.best, self.board.contenders)

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """The input's rows that the best model doubts, worst first, in the terms of `hardness`."""
        held, problem, worst = self.board.best, self.experiment.problem, self._worst
        if held.classes:
            proba = held.probabilities
            found = {
                "likeliest": problem.classes[proba[worst].argmax(axis=1)],
                "hardness": 1 - proba[worst, held.y[worst]],
            }
        else:
            usual = usual_errors(held.y, held.predicted)
            found = {
                "predicted": held.predicted[worst],
                "usual_error": usual[worst],
                "hardness": suspect_targets(held.y, held.predicted, usual)[0][worst],
            }
        return pd.DataFrame(found, index=problem.rows[held.rows[worst]])
