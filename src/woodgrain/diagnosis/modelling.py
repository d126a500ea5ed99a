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
from woodgrain.diagnosis.baseline import beats_baseline
from woodgrain.diagnosis.budget import Band, Outlook, error_budget, excess
from woodgrain.diagnosis.experiment import Experiment, Samples
from woodgrain.diagnosis.findings import Context, Finding, find_all, labels, segment
from woodgrain.diagnosis.forecast import Evidence, forecaster
from woodgrain.diagnosis.gains import budget_segments, next_steps
from woodgrain.diagnosis.leaderboard import Leaderboard, leaderboard, linear_yardstick
from woodgrain.diagnosis.learning_curve import LearningCurve, learning_curve
from woodgrain.evaluation.evaluate import Evaluation, evaluation_of
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import choose_positive, score_for, task_of

MOST_ROWS = 50_000
FEWEST_TO_FORECAST = 100  # rows; with fewer, the curve is too noisy to follow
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
        return learning_curve(self.experiment)

    @cached_property
    def why_no_forecast(self) -> str | None:
        if self.evaluation.undefined.get(self.experiment.score.name):
            return f"The rows that could be tested do not define the {self.experiment.score.title}."
        if len(self.experiment.problem) < FEWEST_TO_FORECAST:
            return "There are too few rows to tell what more would bring."
        return None

    @cached_property
    def outlook(self) -> Outlook:
        score, problem, found = self.experiment.score, self.experiment.problem, self.evaluation
        ends = sorted(map(score.loss, found.intervals[score.name]))
        loss, fall = Band(score.loss(found.scores[score.name]), *ends), None
        if not self.why_no_forecast:
            case = Evidence.of(self.curve, self.board, self.linear[0]).signals(score)
            fall = forecaster().fall({"scoring": score.name, **case}, beats_baseline(found))
        return Outlook(score, loss, fall, len(problem), int(problem.given_counts.sum()))

    @cached_property
    def linear(self) -> tuple[HeldOut | None, str | None]:
        if self.why_no_forecast:
            return None, self.why_no_forecast
        return linear_yardstick(self.experiment, self.board, self.curve.folds)

    @cached_property
    def budget(self) -> pd.DataFrame | None:
        if (linear := self.linear[0]) is None:
            return None
        return error_budget(self.outlook, excess(self.experiment, linear, self.board.best))

    @cached_property
    def budget_segments(self) -> pd.DataFrame:
        return budget_segments(self.curve)

    @cached_property
    def next_steps(self) -> pd.DataFrame:
        """Labels are worth checking only if there are enough suspects for a finding."""
        noted = any("suspects" in finding.evidence for finding in self.findings)
        doubted = self._worst[: None if noted else 0]
        return next_steps(self.board, self.outlook, self.budget_segments, doubted)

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
                "label": problem.classes[held.y[worst]],
                "likeliest": problem.classes[proba[worst].argmax(axis=1)],
                "hardness": 1 - proba[worst, held.y[worst]],
            }
        else:
            usual = usual_errors(held.y, held.predicted)
            found = {
                "target": held.y[worst],
                "hardness": suspect_targets(held.y, held.predicted, usual)[0][worst],
                "predicted": held.predicted[worst],
                "usual_error": usual[worst],
            }
        return pd.DataFrame(found, index=problem.rows[held.rows[worst]])
