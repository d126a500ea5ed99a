"""Fit a model to a table that was read from a file, and store what is expected of it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.folds import FOLDS, draw_folds, time_blocks
from woodgrain._base.progress import say
from woodgrain._base.seeds import generator
from woodgrain._base.words import counted, percent
from woodgrain.data.grouping import as_groups, as_time
from woodgrain.data.problem import Problem, as_problem
from woodgrain.evaluation.estimators import Estimator
from woodgrain.evaluation.evaluate import Evaluation, evaluation_of
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import Prediction, cross_predict
from woodgrain.evaluation.scores import choose_positive, choose_score
from woodgrain.evaluation.splits import seeded
from woodgrain.reading.table import Table
from woodgrain.serving.decisions import cheapest_threshold

_FEWEST_TO_SCORE = 10
_MOST_FOR_ALL_FOLDS = 20_000  # rows; with more, one fold tests enough of them


@dataclass(frozen=True)
class Aims:
    """What the user wants of the model's answers, as the flags of the same names."""

    scoring: str | None = None
    positive: str | None = None
    threshold: float | None = None
    cost_ratio: float | None = None
    balance: bool = False

    def __post_init__(self) -> None:
        if self.threshold is not None and self.cost_ratio is not None:
            raise InputError("Give --threshold or --cost-ratio, not both: each sets the same rule.")
        if self.threshold is not None:
            check_number("--threshold, a probability,", self.threshold, 0, 1)
        if self.cost_ratio is not None and not 0 < self.cost_ratio < math.inf:
            raise InputError(
                f"--cost-ratio is the cost of a miss in false alarms, so it must be above 0 and "
                f"finite, not {self.cost_ratio:g}."
            )

    def settled(self, problem: Problem, positive: int) -> "Aims":
        """These aims for this problem. A wish for the least balanced error becomes a rule."""
        classes, ruled = len(problem.classes), (self.threshold, self.cost_ratio) != (None, None)
        has = f"the target has {counted(classes, 'class', 'classes') if classes else 'numbers'}"
        if ruled and classes != 2:
            flag = "--threshold" if self.cost_ratio is None else "--cost-ratio"
            raise InputError(f"{flag} decides between two classes, but {has}.")
        if self.balance and not classes:
            raise InputError(f"--balance weights classes, but {has}. See --task.")
        score = choose_score(self.scoring, problem.task, problem.given_counts)
        if self.scoring is None or score.name != "balanced_error" or ruled or self.balance:
            return self
        if classes > 2:
            return replace(self, balance=True)
        return replace(self, cost_ratio=float(1 / problem.shares[positive] - 1))


class Fitted(NamedTuple):
    model: Any
    evaluation: Evaluation | None  # on held-out rows, if there are enough
    notes: list[str]


def fit_table(
    make: Callable[[str], Any], table: Table, aims: Aims, max_rows: int | None, seed: int
) -> Fitted:
    """`make` gives the unfitted model for a task."""
    problem = as_problem(table.X, table.y, max_rows, seed, table.task)
    model, notes = make(problem.task), list(problem.notes)
    score = choose_score(aims.scoring, problem.task, problem.given_counts)
    positive = choose_positive(aims.positive, problem.classes, problem.given_counts)
    aims, weights = aims.settled(problem, positive), problem.row_weights
    if aims.balance:
        weights = (np.mean(problem.counts) / problem.counts)[problem.labels]
    groups = as_groups(table.groups, problem.given, problem.rows)
    time = as_time(table.time, problem.given, problem.rows)

    fits, how = _fit(model, problem, weights, groups, time, seed)
    model._notation, model._target_name = table._notation, str(table.y.name)
    model._summarise(problem.columns)
    leader = model.members_[model.method_] if hasattr(model, "members_") else model
    notes += leader._encoder.notes(problem.columns)
    held = HeldOut.of(problem, fits, positive) if fits else None
    if len(problem.classes) == 2:
        model._positive, model._threshold = positive, aims.threshold
        if aims.cost_ratio is not None:
            model._threshold = cheapest_threshold(aims.cost_ratio, held)
    if aims.balance:
        notes.append(_balance_note(problem, held))
    elif score.name == "balanced_error" and aims.scoring is None:
        notes.append(
            "The model answers with the likeliest class, so its balanced error may be higher than "
            "in analyze or compare. To aim for the least, give --scoring balanced_error."
        )
    if held is None:
        return Fitted(model, None, [*notes, "No rows could test the model, so it holds no scores."])
    if held.classes:
        held = replace(held, predicted=model._decide(held.probabilities))
    clusters = groups
    if time is not None:
        clusters = time_blocks(time, held.rows)
        held = replace(held, blocks=clusters[held.rows])
    found = evaluation_of(held, score, problem.classes, None, clusters)
    model._expected = Expected(
        found.scoring, found.scores, found.intervals, found.baselines, found.rows, how
    )
    return Fitted(model, replace(found, expected=model._expected), notes)


def _fit(
    model: Any,
    problem: Problem,
    weights: Floats | None,
    groups: Ints | None,
    time: Ints | None,
    seed: int,
) -> tuple[list[Prediction], str]:
    """Fit `model`. Returns answers for rows that were held out, and words for which those were."""
    blank, enough = clone(model), len(problem) >= _FEWEST_TO_SCORE
    how = "On held-out rows" if groups is None else "On held-out groups"
    how = how if time is None else "On later rows" + " of other groups" * (groups is not None)
    if has_fit_parameter(model, "groups"):  # it draws folds of its own
        model.fit(problem.columns, problem.target, weights, groups=groups, time=time)
        return _own_answers(model, problem), how
    # A tree's bag holds its other rows' groups and later times, so it is no test of those.
    bagged = enough and "oob_score" in model.get_params() and groups is None and time is None
    model.set_params(**{"oob_score": True} if bagged else {})
    model.fit(problem.columns, problem.target, weights)
    if weights is not None:  # a weighted score would be read back from the file as a plain one
        model.__dict__.pop("oob_score_", None)
    if bagged or not enough:
        return _own_answers(model, problem), "Out of bag"
    random = generator(seed, "expected scores")
    folds = draw_folds(problem.labels, groups, random, FOLDS, time)
    splits = seeded(folds if len(problem) <= _MOST_FOR_ALL_FOLDS else folds[-1:], random)
    if hasattr(blank, "oob_importance"):
        blank.oob_importance = False
    classes = problem.classes if len(problem.classes) else None
    name = type(model).__name__
    estimator = Estimator(name, blank, problem.columns, problem.y, classes, weights)
    try:
        return cross_predict([estimator], splits, label="Testing")[name], how
    except InputError as error:  # part of a table may be too little for a method that took it all
        say(str(error))
        return [], how


def _own_answers(model: Any, problem: Problem) -> list[Prediction]:
    by_class = problem.task == "classification"
    answers = getattr(model, "oob_decision_function_" if by_class else "oob_prediction_", None)
    if answers is None:
        return []
    rows = np.flatnonzero(~np.isnan(answers[:, 0] if by_class else answers))
    if len(rows) < 2:
        return []
    own = answers[rows]
    return [Prediction(rows, own.argmax(axis=1), own) if by_class else Prediction(rows, own, None)]


def _balance_note(problem: Problem, held: HeldOut | None) -> str:
    note = "The classes are weighted equally (--balance), so the probabilities overstate rare ones"
    if held is not None:
        rare = int(problem.given_counts.argmin())
        mean = np.average(held.probabilities[:, rare], weights=held.weights)
        note += (
            f": {str(problem.classes[rare])!r} gets {percent(mean)} on average, and is "
            f"{percent(problem.shares[rare])} of the rows"
        )
    return f"{note}. Of two classes, --threshold or --cost-ratio finds more of one at no such cost."
