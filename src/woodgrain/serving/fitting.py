"""`fit`: a model that is ready for use, with the scores to expect of it and checks of its data."""

import math
import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from sklearn.base import clone

from woodgrain._base import progress
from woodgrain._base.deadline import Deadline
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.seeds import Seed, one_seed
from woodgrain._base.words import percent
from woodgrain.data.decision import Decision
from woodgrain.data.estimator import FEWEST_TO_HOLD_OUT, TableEstimator, TableRegressor
from woodgrain.data.monotonic import check_named
from woodgrain.data.problem import Problem, as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.diagnosis.findings import check_data
from woodgrain.evaluation.decisions import for_cost_ratio
from woodgrain.evaluation.evaluate import evaluation_of
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import Score, choose_positive, not_two, score_for, task_of
from woodgrain.evaluation.testing import answered, fit_and_test
from woodgrain.registry import described
from woodgrain.serving.constraints import constrain, contradictions, cost_note
from woodgrain.serving.time_limit import (
    SAMPLED,
    affordable_sample,
    deadline_of,
    for_checks,
    overrun,
)


def fit(
    X: Any,
    y: Any,
    method: Any = "auto",
    scoring: str | None = None,
    positive: Any = None,
    task: str | None = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    monotonic_cst: Any = None,
    threshold: float | None = None,
    cost_ratio: float | None = None,
    time_limit: float | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
) -> Any:
    """Fit a model to a table, test it on held-out rows, and check the table for faults.

    Returns an ordinary scikit-learn estimator. Its `evaluation_` is an `Evaluation` of its held-out
    predictions, or None if there were too few rows. Its `findings_` lists the leaks, copies,
    repeated entities and wild targets, and a serious one is also a warning. `save` keeps both.
    A threshold is learnt state, like the trees: a clone or a refit answers by the likeliest class,
    unless its own `scoring` has a rule.

    Args:
        X: an array or frame of numbers, text, dates and missing values.
        y: a label or a number for each row.
        method: a registered name, which may carry parameters ("cart:max_depth=3"), or one of
            woodgrain's estimators, which is copied.
        scoring: the score to fit for and to judge by.
        positive: the class of interest, of two. By default the rarer.
        task: "classification" or "regression". By default the score or the target decides.
        groups: a value for each row, or a column's name, as are the next three. Rows that share a
            group (a patient, a site) are held out together.
        time: a number or date. The model is tested only on later rows than it learnt from.
            If it is a column of `X`, its trend and seasons are learnt too.
        sample_weight: how much each row counts. A row of weight 0 is absent.
        exposure: what each row's number is a rate times, such as years at risk. If it is a
            column's name, `predict` reads that column. Otherwise it gives the rate.
        monotonic_cst: {column: 1 or -1}. The prediction, or the probability of ``classes_[1]``, may
            only rise (1) or only fall (-1) as that column grows. The notes of `evaluation_` say
            what that costs, which takes a second fit.
        threshold: answer the positive class from this probability on.
        cost_ratio: a miss costs this many false alarms. The threshold is then the cheapest.
        time_limit: seconds, not counting the compiling, for `auto`. A short limit leaves out
            candidates, or even rows, and the notes of `evaluation_` say which. A long one buys
            further candidates until they gain nothing. The result then depends on the machine.
        random_state: the same seed gives the same model.
        n_jobs: threads. They do not change the result.
    """
    seed, deadline = one_seed(random_state), deadline_of(time_limit)
    settings = Settings(scoring, positive, threshold, cost_ratio, seed, n_jobs, deadline=deadline)
    if isinstance(method, TableEstimator):
        task = task or ("regression" if isinstance(method, TableRegressor) else "classification")
        settings = replace(settings, scoring=scoring or getattr(method, "scoring", None))
    elif not isinstance(method, str):
        raise InputError(f"method must be a name or one of woodgrain's estimators, not {method!r}.")
    arguments = RowArguments(groups, time, sample_weight, exposure)
    problem = as_problem(X, y, task=task_of(scoring, task), arguments=arguments)
    if isinstance(method, str):
        model = described(method, problem.task, random_state=settings.seed, n_jobs=n_jobs)
    else:
        model = clone(method)
        if getattr(model, "random_state", 0) is None:
            model.random_state = settings.seed
    constrain(model, monotonic_cst, method)
    check_named(getattr(model, "monotonic_cst", None), arguments)
    notes = fit_problem(model, problem, settings)
    model._target_name = None if (name := getattr(y, "name", None)) is None else str(name)
    model._row_columns = arguments.column_names
    cautions = [
        *model._encoder.cautions(problem.structure.as_read(problem.columns)),
        *(notes if model.evaluation_ is None else problem.without_strays().notes),
        *(note for note in notes if note.startswith(SAMPLED)),
    ]
    serious = [
        f"{one.message} {one.action}" for one in model.findings_ if one.severity == "warning"
    ]
    for message in dict.fromkeys([*cautions, *serious]):
        warnings.warn(message, stacklevel=2)
    return model


@dataclass(frozen=True)
class Settings:
    """The arguments of `fit` that say how to judge a model, and how it is to answer."""

    scoring: str | None = None
    positive: Any = None
    threshold: float | None = None
    cost_ratio: float | None = None
    seed: int = 0
    n_jobs: int | None = -1
    max_rows: int | None = None
    balance: bool = False
    deadline: Deadline | None = None

    def __post_init__(self) -> None:
        if self.threshold is not None and self.cost_ratio is not None:
            raise InputError("Give --threshold or --cost-ratio, not both: each sets the same rule.")
        if self.threshold is not None:
            check_number("threshold (--threshold), a probability,", self.threshold, 0, 1)
        if self.cost_ratio is not None and not 0 < self.cost_ratio < math.inf:
            raise InputError(
                "cost_ratio (--cost-ratio) is the cost of a miss in false alarms, so it must be "
                f"above 0 and finite, not {self.cost_ratio:g}."
            )

    def check(self, problem: Problem) -> None:
        if (self.threshold, self.cost_ratio) != (None, None) and len(problem.classes) != 2:
            flag = "--threshold" if self.cost_ratio is None else "--cost-ratio"
            but = not_two(problem.classes, problem.given_counts)
            raise InputError(f"{flag} decides between two classes, {but}")
        if self.balance and not len(problem.classes):
            raise InputError("--balance weights classes, but the target has numbers. See --task.")


def fit_problem(model: Any, table: Problem, settings: Settings) -> list[str]:
    """Fit `model`, and set its `evaluation_` and `findings_`. Returns what was assumed."""
    settings = replace(settings, scoring=settings.scoring or getattr(model, "scoring", None))
    problem = table.without_strays().sample(settings.max_rows, settings.seed)
    if settings.deadline is not None:
        if "time_limit" not in model.get_params():
            raise InputError(
                "Only auto can keep to a time limit (--time-limit). For another method, bound the "
                "rows (--max-rows) or the trees (--trees)."
            )
        hurried = replace(settings, deadline=Deadline.after(0))
        trial = lambda sample: _fit_and_judge(clone(model), sample, hurried)  # noqa: E731
        problem = affordable_sample(problem, settings.deadline, settings.seed, trial)
    return _fit_and_judge(model, problem, settings)


def _fit_and_judge(model: Any, problem: Problem, settings: Settings) -> list[str]:
    problem = problem.with_copies()
    score = score_for(settings.scoring, problem)
    positive = choose_positive(settings.positive, problem.classes, problem.class_weights)
    settings.check(problem)
    with for_checks(settings.deadline):
        findings = check_data(problem, score, positive, settings.seed, settings.n_jobs)

    held = _fit(model, problem, score, positive, settings)
    notes = [*problem.notes, *model._notes(problem.structure.as_read(problem.columns))]
    if held is not None and model._constraints:
        free = clone(model).set_params(monotonic_cst=None)
        with progress.task("Fitting without the constraints"):
            unconstrained = _fit(free, problem, score, positive, settings, final=False)
        notes += [cost_note(score, held, unconstrained)] if unconstrained else []
        findings = (*findings, *contradictions(model, problem, held, settings.balance))
    notes += overrun(settings.deadline)
    if problem.classes.size:
        model._positive = positive if len(problem.classes) == 2 else None
        model._decision = _decision(score, held, positive, settings)
        held = held and replace(held, predicted=model._decide(held.probabilities))
    if settings.balance:
        notes.append(_balance_note(problem, held))
    elif score.decision is not None and settings.scoring is None:
        notes.append(
            "The model answers with the likeliest class, so its balanced error may be higher than "
            "in analyze or compare. To aim for the least, give --scoring balanced_error."
        )
    model.findings_, model.evaluation_ = list(findings), None
    if held is None:
        return [*notes, "No rows could test the model, so it holds no scores."]
    if score.loss(score(held)) >= score.loss(score.baseline(held)):
        notes.append(
            f"By its {score.title} the model is no better than a constant answer. Run analyze to "
            "see why, and check that the targets are in the order of the rows."
        )
    found = evaluation_of(held, score, problem.classes, problem.structure, notes=notes)
    bagged = (
        getattr(model, "bootstrap", False)
        and hasattr(model, "oob_score")
        and problem.structure.independent
    )
    how = "Out of bag" if bagged else problem.structure.held_out
    if (horizon := model._horizon) is not None:
        how += f", up to {horizon.text(problem.columns)} ahead"
    expected = Expected(
        found.scoring,
        found.scores,
        found.intervals,
        found.baselines,
        found.rows,
        how,
        problem.structure.weights is not None,
    )
    # The plotted points are training rows' targets, which a model does not keep.
    model.evaluation_ = replace(found, expected=expected, _points=found._points[:0])
    return notes


def _fit(
    model: Any,
    problem: Problem,
    score: Score,
    positive: int,
    settings: Settings,
    final: bool = True,
) -> HeldOut | None:
    structure, takes_score = problem.weighted, "scoring" in model.get_params()
    if settings.balance:
        own = np.ones(len(problem)) if structure.weights is None else structure.weights
        structure = replace(
            structure, weights=own / np.bincount(problem.labels, own)[problem.labels]
        )
    if (
        takes_score
    ):  # a classifier's rule is chosen later, for the positive class and the classes' order
        model.scoring = None if problem.classes.size else settings.scoring
    if settings.deadline is not None:  # a constrained model leaves half for the unconstrained one
        model.time_limit = max(settings.deadline.remaining, 0) / (2 if model.monotonic_cst else 1)
    output = fit_and_test(
        model, problem.columns, problem.target, structure, settings.seed, final=final
    )
    if takes_score:
        model.scoring = settings.scoring
    if settings.deadline is not None:
        model.time_limit = settings.deadline.seconds
    if settings.balance:  # new rows will come with the classes' own shares
        model._summarise(problem.columns, problem.weighted)
    rows = np.flatnonzero(answered(output))
    if len(problem) < FEWEST_TO_HOLD_OUT or len(rows) < 2:
        return None
    return HeldOut.of_output(problem, rows, output[rows], positive)


def _decision(
    score: Score, held: HeldOut | None, positive: int, settings: Settings
) -> Decision | None:
    if settings.threshold is not None:
        return Decision.at_threshold(settings.threshold, positive)
    if settings.cost_ratio is not None:
        if held is None:
            return Decision.at_threshold(1 / (1 + settings.cost_ratio), positive)
        return for_cost_ratio(settings.cost_ratio, held)
    if held is None or score.decision is None or settings.scoring is None or settings.balance:
        return None
    return score.decision(held)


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
