"""`evaluate`: how well a fitted model does on labelled rows."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import NotFittedError

from woodgrain._base.arrays import Array, Floats
from woodgrain._base.errors import InputError
from woodgrain._base.pages import Paged
from woodgrain._base.results import Result
from woodgrain._base.text import printable
from woodgrain._base.words import counted, listed, which_rows
from woodgrain.data.columns import Columns, as_columns
from woodgrain.data.estimator import TableEstimator
from woodgrain.data.problem import check_no_exposure, class_order
from woodgrain.data.row_arguments import RowArguments, checked_exposure
from woodgrain.data.structure import Structure
from woodgrain.evaluation.curves import (
    THRESHOLD_COLUMNS,
    calibration_of,
    calibration_table,
    threshold_table,
)
from woodgrain.evaluation.estimators import is_own
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval
from woodgrain.evaluation.loop import class_answers, numeric_answers
from woodgrain.evaluation.scores import (
    SCORES,
    Score,
    choose_positive,
    choose_score,
    class_positions,
    default_scoring,
    standard_scores,
)
from woodgrain.evaluation.segments import SEGMENT_COLUMNS, predicted_sizes, weak_segments
from woodgrain.evaluation.subgroups import subgroups, values_of
from woodgrain.reading.labels import as_labels, as_values, unlabelled_note

_PLOTTED = 2000
_MOST_STRAY = 0.02  # of the rows; with more, an unknown label is a class and not a slip


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Result, Paged):
    """A model's scores on rows that it did not learn from. Errors and shares are fractions.

    Attributes:
        task: "classification" or "regression".
        scoring: the name of the headline score.
        scores: the headline score and the standard ones of the task, by name.
        intervals: the low and high ends of each score's 90% interval.
        baselines: each score of the best constant answer.
        positive: the class of interest, if there are two.
        recalls: the share of each class's rows that got the right answer.
        thresholds: for two classes, what comes of flagging the rows whose probability of the
            positive class is at least `threshold`: the share `flagged`, and their `precision`,
            `recall` and `lift`.
        calibration: the mean `predicted` and `observed` in bins of `rows` rows.
        calibration_slope: 1 at best. Below 1 the predictions are too extreme, and above it too
            timid. It is NaN if they do not vary, or part the classes perfectly.
        calibration_error: the mean distance between `predicted` and `observed` in those bins.
        by: the name of the subgroups' column, if it has one.
        subgroups: None, or with `by` a row for each value: its `group`, `rows`, whether so few are
            `uncertain`, the headline `score` from `low` to `high`, each score by its name, the mean
            `predicted` and `observed`, and the calibration's slope and error. Two classes add the
            share `flagged`, `false_positive_rate` and `false_negative_rate`, by the model's own
            answers. The ends of an interval follow its name, as in `error_low` and `error_high`.
        segments: rules for where the model does worst: ``rule, rows, loss, loss_elsewhere``.
        segment_loss: the name of the score that the segments' losses are.
        rows: how many rows were scored.
        undefined: the reason for each score that is NaN.
        notes: what was left out or assumed.
        expected: for a model from `fit`, what it scored on held-out rows then:
            ``scoring, scores, intervals, baselines, rows, held_out``. Otherwise None.
        change: whether the headline score is the "same" as expected, or "better" or "worse" by
            more than chance. None if nothing was expected.
    """

    task: str
    scoring: str
    scores: dict[str, float]
    intervals: dict[str, tuple[float, float]]
    baselines: dict[str, float]
    positive: Any
    recalls: dict[Any, float]
    thresholds: pd.DataFrame
    calibration: pd.DataFrame
    segments: pd.DataFrame
    segment_loss: str
    rows: int
    undefined: dict[str, str]
    notes: tuple[str, ...]
    _roc: pd.DataFrame  # false_positive_rate and recall, at the thresholds
    _points: pd.DataFrame  # for numbers, some rows to plot: predicted, observed, residual
    expected: Expected | None = None
    change: str | None = None
    calibration_slope: float = math.nan
    calibration_error: float = math.nan
    by: str | None = None
    subgroups: pd.DataFrame | None = None

    _folder = "evaluation"

    def to_frame(self) -> pd.DataFrame:
        """A row for each score, the headline first: its value, low, high and baseline."""
        names = sorted(self.scores, key=lambda name: name != self.scoring)
        rows = [(self.scores[name], *self.intervals[name], self.baselines[name]) for name in names]
        return pd.DataFrame(rows, index=names, columns=["score", "low", "high", "baseline"])

    def _subgroup_lines(self) -> list[str]:
        if self.subgroups is None:
            return []
        shown = self.subgroups[["rows", "score", "low", "high", "uncertain"]]
        return shown.to_string(float_format=SCORES[self.scoring].text).split("\n")

    def __repr__(self) -> str:
        shown = self.to_frame().apply(lambda row: row.map(SCORES[row.name].text), axis=1)
        of = "" if self.positive is None else f", with {str(self.positive)!r} as the positive class"
        lines = [
            printable(f"Evaluation on {counted(self.rows, 'row')}{of}, and 90% intervals"),
            shown.to_string(),
            *(printable(line) for line in self._subgroup_lines()),
            *(printable(f"Note: {note}") for note in self.notes),
        ]
        return "\n".join(lines)


def evaluate(
    model: Any,
    X: Any,
    y: Any,
    scoring: str | None = None,
    positive: Any = None,
    *,
    groups: Any = None,
    time: Any = None,
    sample_weight: Any = None,
    exposure: Any = None,
    by: Any = None,
) -> Evaluation:
    """Score a fitted model on labelled rows, which should be rows that it did not learn from.

    Args:
        model: one of woodgrain's models, or any classifier or regressor with scikit-learn's
            interface.
        X: the rows, in a form that the model takes.
        y: each row's label or number.
        scoring: the headline score, by our name or scikit-learn's. By default the model's own.
        positive: the class of interest, of two. By default the model's own, or else the rarer.
        groups: a value for each row, or a column's name, as are the next three. Rows that share one
            may err together, which widens the intervals. A weak segment must then hold in other
            groups than it was found in.
        time: rows that are close in time may err together too.
        sample_weight: how much each row counts.
        exposure: multiplies each prediction, unless the model reads an exposure from `X` itself.
        by: also score the rows of each of its values apart. The model need not use that column.
    """
    if isinstance(model, type) or not hasattr(model, "predict"):
        raise InputError(f"model must be a fitted classifier or regressor, not {model!r}.")
    notes: list[str] = []
    own, given = isinstance(model, TableEstimator), _row_count(X)
    expected: Expected | None = getattr(getattr(model, "evaluation_", None), "expected", None)
    values, name = (None, None) if by is None else values_of(by, X, given)
    learnt, arguments = RowArguments(groups, time, sample_weight, exposure).from_columns(X)
    if isinstance(by, str) and by not in getattr(model, "feature_names_in_", [by]):
        learnt = (
            learnt.drop(columns=by, errors="ignore") if isinstance(learnt, pd.DataFrame) else learnt
        )
    try:
        X = model._columns(X) if own else learnt
        if hasattr(model, "classes_"):
            check_no_exposure(arguments)
            held, classes = _of_classes(model, X, y, positive, notes)
        else:
            held, classes = _of_numbers(model, X, y, notes), np.zeros(0)
            choose_positive(positive, classes, classes)
    except NotFittedError as error:  # check_is_fitted would refuse a model that needs no fitting
        raise InputError(
            f"This {type(model).__name__} is not fitted. Fit it on other rows first, or give it "
            "to compare, which fits and tests it."
        ) from error
    held = held.take(arguments.weights(given)[held.rows] > 0)
    structure = arguments.structure(given, held.rows, to_split=False)
    held = replace(held, weights=held.weights if structure.weights is None else structure.weights)
    held = _with_exposure(held, model, X, structure.exposure)
    columns = None
    try:
        columns = as_columns(X).take(held.rows)
    except InputError as error:  # other models take input that is no table of ours
        notes.append(f"No weak segments were looked for. {error}")
    score = _headline(scoring or (expected and expected.scoring) or None, model, held, classes, y)
    scored, held, parts = held.rows, replace(held, rows=np.arange(len(held))), None
    if values is not None:
        every = {score.name: score} | standard_scores(score.task)
        clusters = structure.clusters(held.rows)
        parts = subgroups(held, values.iloc[scored], [*every.values()], clusters, notes)
    found = evaluation_of(held, score, classes, structure, columns, notes)
    found = replace(found, by=name, subgroups=parts)
    if expected is None:
        return found
    if held.classes == 2 and held.positive != model._positive:
        expected = expected.for_the_other_class()
    if expected.weighted != (structure.weights is not None):
        had = "with" if expected.weighted else "without"
        note = (
            f"The model was tested {had} weights (--weight), and these rows are not, so the two "
            "scores cannot be compared."
        )
        return replace(found, expected=expected, notes=(*found.notes, note))
    change = expected.change(
        score.name, found.scores[score.name], found.intervals[score.name], found.rows
    )
    return replace(found, expected=expected, change=change)


def _with_exposure(held: HeldOut, model: Any, X: Any, given: Floats | None) -> HeldOut:
    """A model that reads its exposure from `X` has already multiplied by it."""
    output = getattr(model, "_output", None)
    if output is not None and output.exposure is not None:
        read = checked_exposure(model._exposure(X)[held.rows], held.rows)
        if given is not None and not np.allclose(given, read):
            name = model._encoder.names[output.exposure]
            raise InputError(f"The model reads its exposure from {name!r}, so give no other.")
        return replace(held, exposure=read)
    if given is None and output is not None and output.mean_exposure is not None:
        raise InputError(
            "The model predicts a rate, so give each row's exposure (--exposure). If the targets "
            "are rates too, that is 1."
        )
    return (
        held if given is None else replace(held, predicted=held.predicted * given, exposure=given)
    )


def _headline(scoring: str | None, model: Any, held: HeldOut, classes: Array, y: Any) -> Score:
    scoring = scoring or (model.scoring if is_own(model) and hasattr(model, "scoring") else None)
    counts = np.bincount(held.y, minlength=held.classes) if held.classes else classes
    scoring = scoring or default_scoring(counts, held.y, held.exposure is not None)
    rule, order = getattr(model, "_decision", None), class_order(y, classes)
    if rule is not None and rule.cuts is not None and len(rule.values) == len(classes):
        order = rule.order
    score = choose_score(
        scoring, "classification" if held.classes else "regression", classes, order
    )
    score.objective.check(score.name, held.y, held.rows)
    return score


def evaluation_of(
    held: HeldOut,
    score: Score,
    classes: Array,
    structure: Structure,
    columns: Columns | None = None,
    notes: Sequence[str] = (),
) -> Evaluation:
    """`structure` and `columns` have every row, of which `held.rows` were tested.

    Segments are confirmed across groups, since the blocks of time are too few.
    """
    every, clusters = (
        standard_scores(score.task) | {score.name: score},
        structure.clusters(held.rows),
    )
    scores = {name: one(held) for name, one in every.items()}
    thresholds, calibrated = threshold_table(held), calibration_of(held)
    segments = pd.DataFrame(columns=SEGMENT_COLUMNS)
    if columns is not None and not math.isnan(scores[score.name]):
        own = None if structure.groups is None else structure.groups[held.rows]
        losses, sizes = score.row_losses(held), predicted_sizes(held)
        segments = weak_segments(columns.take(held.rows), losses, own, held.weights, sizes)
    plotted = slice(None, None, -(-len(held) // _PLOTTED)) if not held.classes else slice(0)
    points = pd.DataFrame({"predicted": held.predicted[plotted], "observed": held.y[plotted]})
    recalls = (
        dict(zip(classes.tolist(), held.recalls.tolist(), strict=True)) if held.classes else {}
    )
    same = "All the rows have the same target."
    same = same if not np.ptp(held.y) else "The model predicts values for which it is undefined."
    return Evaluation(
        task=score.task,
        scoring=score.name,
        scores=scores,
        intervals={name: interval(one, held, clusters) for name, one in every.items()},
        baselines={name: one.baseline(held) for name, one in every.items()},
        positive=classes.tolist()[held.positive] if held.classes == 2 else None,
        recalls={label: recall for label, recall in recalls.items() if not math.isnan(recall)},
        thresholds=thresholds[THRESHOLD_COLUMNS],
        calibration=calibration_table(held),
        calibration_slope=calibrated["calibration_slope"],
        calibration_error=calibrated["calibration_error"],
        segments=segments,
        segment_loss=score.row_loss,
        rows=len(held),
        undefined={name: same for name, value in scores.items() if math.isnan(value)},
        notes=tuple(notes),
        _roc=thresholds[["false_positive_rate", "recall"]],
        _points=points.assign(residual=points["observed"] - points["predicted"]),
    )


def _of_classes(
    model: Any, X: Any, y: Any, positive: Any, notes: list[str]
) -> tuple[HeldOut, Array]:
    """Classes that the model never saw follow its own, with a probability of 0.

    A few such rows are left out for a model of two classes, whose scores a third would redefine.
    """
    known, rows = np.asarray(model.classes_), _row_count(X)
    found, labels = as_labels(y, rows)
    positions = class_positions(found.tolist(), known)
    classes, unknown = known, positions < 0
    if unknown.all():
        raise InputError(
            f"The labels are {listed(found)}, but the model's classes are {listed(known)}."
        )
    strays = int(unknown[labels].sum())
    if len(known) == 2 and 0 < strays <= max(1, _MOST_STRAY * rows):
        notes.append(
            f"Left out {counted(strays, 'row')} labelled {listed(found[unknown])} (first in "
            f"{which_rows([unknown[labels].argmax()])}), since the model's classes are "
            f"{listed(known)}."
        )
    elif strays:
        classes = np.array([*known.tolist(), *found[unknown].tolist()], dtype=object)
        positions[unknown] = np.arange(len(known), len(classes))
        notes.append(
            f"The model never learnt {listed(found[unknown])}, so it gets those "
            f"{counted(strays, 'row')} wrong."
        )
    if not hasattr(model, "predict_proba"):
        notes.append(
            "The model gives no probabilities, so its log loss and calibration mean little."
        )
    kept = np.flatnonzero(positions[labels] >= 0)
    truth = positions[labels[kept]]
    if positive is None and len(classes) == 2 and getattr(model, "_positive", None) is not None:
        positive = known[model._positive]
    chosen = choose_positive(positive, classes, np.bincount(truth, minlength=len(classes)))
    predicted, proba = class_answers(model, X, known, rows)
    proba = np.pad(proba[kept], ((0, 0), (0, len(classes) - len(known))))
    return HeldOut(
        kept, truth, predicted[kept], proba, np.ones(len(kept)), len(classes), chosen
    ), classes


def _of_numbers(model: Any, X: Any, y: Any, notes: list[str]) -> HeldOut:
    predicted = numeric_answers(model, X, _row_count(X))
    values = as_values(y, len(predicted))
    notes += filter(None, [unlabelled_note(values)])
    rows = np.flatnonzero(~np.isnan(values))
    return HeldOut(rows, values[rows], predicted[rows], None, np.ones(len(rows)), 0)


def _row_count(X: Any) -> int:
    return X.shape[0] if hasattr(X, "shape") else len(X)
