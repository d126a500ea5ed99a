"""`compare`: several methods on the same splits, by default Ho's ten random halvings."""

from typing import Any

import numpy as np

from woodgrain._base.errors import check_choice
from woodgrain._base.seeds import Seed, generator, one_seed
from woodgrain.data.encoder import SCALES, Encoder
from woodgrain.data.problem import Problem, as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.evaluation.comparison import Comparison
from woodgrain.evaluation.comparison_fields import (
    Design,
    empty_error_fields,
    error_fields,
    score_fields,
)
from woodgrain.evaluation.estimators import Estimator, Methods, as_methods, bind
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import Prediction, cross_predict
from woodgrain.evaluation.scores import Score, choose_positive, score_for, task_of
from woodgrain.evaluation.significance import PAPER_METHODS
from woodgrain.evaluation.splits import (
    HALVINGS,
    distinct_halvings,
    draw_halvings,
    halving_notes,
    seeded,
)

REGRESSORS = ("linear", "cart", "oblique-forest")  # stand in for the paper's three


def compare(
    X: Any,
    y: Any,
    *,
    methods: Methods = PAPER_METHODS,
    scoring: str | None = None,
    positive: Any = None,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    task: str | None = None,
    scale: str = "range",
    max_rows: int | None = None,
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    scheduler: str | None = None,
) -> Comparison:
    """Compare methods on the same ten random halvings of the rows.

    Args:
        X: an array or frame of numbers, text and missing values.
        y: a label or a number for each row.
        methods: registered names, which may carry parameters ("bagging:n_estimators=20"), or
            ``{label: name or scikit-learn model}``. Such a model gets encoded and scaled numbers,
            learnt from the training half alone; a Pipeline gets the rows as given. For a numeric
            target the default is "linear", "cart" and "oblique-forest".
        scoring: the score of `scores`, by our name or scikit-learn's. By default it is "roc_auc"
            for two classes, "error" for more ("balanced_error" if very uneven), and "rmse" for
            numbers. Regressors given by name are fitted for it. For "balanced_error", "f1" and
            "kappa", the answers follow the best rule for the held-out probabilities, unless the
            model has a `class_weight` or no probabilities.
        positive: the class of interest, of two. By default the rarer.
        groups: a value for each row, or a column's name, as are the next three. Rows that share
            one (a patient, a site) stay in one half, as exact copies do.
        time: a number or date for each row. The later half of the rows is then tested in ten
            blocks, each after learning from all the earlier rows.
        sample_weight: how much each row counts, in every fit and score.
        exposure: what each row's number is a rate times, such as years at risk.
        task: "classification" or "regression". By default the target decides.
        scale: "range", "standard" or "none".
        max_rows: work on a sample of at most this many rows.
        random_state: seeds the halvings, and every model that has no seed of its own.
        n_jobs: threads. They do not change the result.
        scheduler: the address of a dask scheduler, to run the fits on its cluster.
    """
    X, arguments = RowArguments(groups, time, sample_weight, exposure).from_columns(X)
    table = as_problem(X, y, task=task_of(scoring, task), arguments=arguments)
    problem = table.without_strays().sample(max_rows, random_state).with_copies()
    if problem.task == "regression" and isinstance(methods, tuple) and methods == PAPER_METHODS:
        methods = REGRESSORS
    return compare_problem(
        problem,
        methods,
        scoring=scoring,
        positive=positive,
        scale=scale,
        random_state=random_state,
        n_jobs=n_jobs,
        scheduler=scheduler,
        X=X,
    )


def compare_problem(
    problem: Problem,
    methods: Methods = PAPER_METHODS,
    *,
    scoring: str | None = "error",
    positive: Any = None,
    stratify: bool = True,
    scale: str = "range",
    random_state: Seed = 0,
    n_jobs: int | None = -1,
    scheduler: str | None = None,
    X: Any = None,
    label: str = "Comparing methods",
) -> Comparison:
    """`compare` for a checked problem. A method's scores do not depend on the other methods."""
    check_choice("scale", scale, SCALES)
    score = score_for(scoring, problem)
    groups, time = problem.structure.groups, problem.structure.time
    chosen = choose_positive(positive, problem.classes, problem.class_weights)
    named = as_methods(methods, problem.task)
    estimators = [
        bind(name, method, problem, scale, X, score.name) for name, method in named.items()
    ]
    encoder = Encoder.learn(problem.columns, "none")
    notes = [*problem.notes, *encoder.notes(problem.columns)]
    notes += [estimator.note for estimator in estimators if estimator.note]
    notes += _subspace_notes(estimators, encoder.width)

    seed = one_seed(random_state)
    if time is None:
        splits = draw_halvings(problem, stratify, seed)
        notes += halving_notes(problem, splits)
        shape, distinct, overlap = (HALVINGS, 2), distinct_halvings(splits), 1.0
    else:
        random = generator(seed, "fits")
        splits = seeded(problem.folds(random, HALVINGS), random)
        shape, distinct = (len(splits), 1), len(splits)
        overlap = sum(len(one.test) for one in splits) / sum(len(one.train) for one in splits)
    found = cross_predict(
        estimators,
        splits,
        proba=score.needs_proba or score.decision is not None,
        n_jobs=n_jobs,
        scheduler=scheduler,
        label=label,
    )
    design = Design(problem, splits, shape, overlap, distinct > 1)
    undefined: dict[str, str] = {}
    by_error = (
        error_fields(design, found, _paper_roles(named), undefined)
        if problem.classes.size
        else None
    )
    decided = {
        one.name: _decided(problem, found[one.name], score, chosen)
        for one in estimators
        if score.decision is not None and not one.decides
    }
    by_score = score_fields(design, found | decided, score, chosen, by_error, undefined)
    if by_error is None:
        by_error = empty_error_fields(by_score, undefined)
    elif scoring is not None:
        by_error["best"] = by_score["ranking"][0]
    if time is not None and len(by_error["tests"]):
        notes.append(
            "The paper's test and its groups were made for random halves. On blocks of time they "
            "are only a rough guide, so rely on the corrected test."
        )
    if any(
        np.any(fit.predicted != own.predicted)
        for name, fits in decided.items()
        for fit, own in zip(fits, found[name], strict=True)
    ):
        notes.append(
            f"In the ranking by {score.title} (scores), each method answers by the best rule for "
            "that score. The errors, balanced errors and recalls beside it are of its own answers."
        )
    return Comparison(
        task=problem.task,
        positive=problem.classes.tolist()[chosen] if len(problem.classes) == 2 else None,
        **by_score,
        **by_error,
        rows=len(problem),
        undefined=undefined,
        notes=tuple(notes),
        kept_together=None
        if groups is None or problem.structure.copies
        else len(np.unique(groups)),
        by_time=time is not None,
    )


def _decided(
    problem: Problem, fits: list[Prediction], score: Score, positive: int
) -> list[Prediction]:
    """With the answers of the score's one rule for all these probabilities."""
    answers = score.decided(HeldOut.of(problem, fits, positive)).predicted
    parts = np.split(answers, np.cumsum([len(fit.rows) for fit in fits[:-1]]))
    return [fit._replace(predicted=own) for fit, own in zip(fits, parts, strict=True)]


def _subspace_notes(estimators: list[Estimator], width: int) -> list[str]:
    return [
        f"With only two columns, each tree of {estimator.name!r} sees just one, so it fails where "
        "the class depends on both together."
        for estimator in estimators
        if width == 2 and getattr(estimator.model, "_sees_one_column", lambda _: False)(width)
    ]


def _paper_roles(named: dict[str, Any]) -> dict[str, str]:
    """The label that plays each of the paper's methods: its own name, or else an alias of it."""
    aliases = {method: label for label, method in named.items() if isinstance(method, str)}
    found = {**aliases, **{label: label for label in named}}
    return {role: found[role] for role in PAPER_METHODS if role in found}
