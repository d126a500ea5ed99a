"""The scores: each is a function of held-out predictions.

A score comes with each row's influence, which is the row's weight times the score's derivative by
that weight. The sum of the squared influences is the score's variance (the infinitesimal
jackknife), so intervals need no resampling.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.words import listed, minus, percent
from woodgrain.data.cells import spelling
from woodgrain.evaluation.held_out import HeldOut

_VERY_UNEVEN = 10  # times as many rows in the largest class as in the smallest


class Estimate(NamedTuple):
    value: float  # NaN where these rows do not define it
    influence: Floats


@dataclass(frozen=True)
class Score:
    name: str
    title: str  # in a sentence
    estimate: Callable[[HeldOut], Estimate]
    row_loss: str = ""  # the one of `ROW_LOSSES` that tells which rows it suffers from
    task: str = "classification"
    higher_is_better: bool = False  # and then 1 is perfect; otherwise 0 is
    is_share: bool = False  # whether it stays between 0 and 1, like a share of rows
    needs_proba: bool = False

    def __call__(self, held: HeldOut) -> float:
        return self.estimate(held).value

    def loss(self, value: Any) -> Any:
        """The distance from a perfect score. It also turns such a distance back into a score."""
        return 1 - value if self.higher_is_better else value

    def baseline(self, held: HeldOut) -> float:
        """The score of the best constant answer for these rows."""
        if held.classes:
            shares = held.class_weights / held.weights.sum()
            proba = np.broadcast_to(shares, (len(held), held.classes))
            return self(replace(held, predicted=np.full(len(held), shares.argmax()), proba=proba))
        centre = (
            np.median(held.y) if self.name == "mae" else np.average(held.y, weights=held.weights)
        )
        return self(replace(held, predicted=np.full(len(held), centre)))

    def text(self, value: float) -> str:
        """A value as it is shown everywhere."""
        if not math.isfinite(value) or (self.is_share and not self.higher_is_better):
            return percent(value)
        if self.name in ("rmse", "mae"):
            return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"
        return minus(f"{round(value, 3) + 0.0:.3f}")


def _log_losses(held: HeldOut) -> Floats:
    own = held.probabilities[np.arange(len(held)), held.y]
    return -np.log(np.clip(own, np.finfo(np.float64).eps, 1))


def _briers(held: HeldOut) -> Floats:
    """Halved for two classes, as in scikit-learn, where it is the positive class's alone."""
    proba = held.probabilities
    squares = np.einsum("ij,ij->i", proba, proba) - 2 * proba[np.arange(len(held)), held.y] + 1
    return np.maximum(squares, 0) / (2 if held.classes == 2 else 1)


ROW_LOSSES: dict[str, Callable[[HeldOut], Floats]] = {
    "error": lambda held: 1.0 * (held.predicted != held.y),
    "log_loss": _log_losses,
    "brier": _briers,
    "mae": lambda held: np.abs(held.predicted - held.y),
}


def _mean(losses: Floats, weights: Floats) -> Estimate:
    value = float(np.average(losses, weights=weights))
    return Estimate(value, weights * (losses - value) / weights.sum())


def _mean_loss(name: str, held: HeldOut) -> Estimate:
    return _mean(ROW_LOSSES[name](held), held.weights)


def _balanced_error(held: HeldOut) -> Estimate:
    missed, mass = 1 - held.recalls, held.class_weights
    gaps = (held.predicted != held.y) - missed[held.y]
    influence = held.weights * gaps / mass[held.y] / np.count_nonzero(mass)
    return Estimate(float(np.nanmean(missed)), influence)


def _rmse(held: HeldOut) -> Estimate:
    square, influence = _mean((held.predicted - held.y) ** 2, held.weights)
    return Estimate(math.sqrt(square), influence / (2 * math.sqrt(square) or 1))


def _r2(held: HeldOut) -> Estimate:
    if np.ptp(held.y) == 0:
        return Estimate(math.nan, np.zeros(len(held)))
    square = _mean((held.predicted - held.y) ** 2, held.weights)
    variance = _mean((held.y - np.average(held.y, weights=held.weights)) ** 2, held.weights)
    left = square.value / variance.value
    return Estimate(1 - left, (left * variance.influence - square.influence) / variance.value)


def weights_by_rank(
    proba: Floats, hit: Bools, weights: Floats
) -> tuple[Floats, Ints, Floats, Floats]:
    """The sorted distinct probabilities, each row's rank, and the hits' and others' weights."""
    values, ranks = np.unique(proba, return_inverse=True)
    hits, others = (np.bincount(ranks, weights * side).astype(float) for side in (hit, ~hit))
    return values, ranks, hits, others


def _auc(proba: Floats, hit: Bools, weights: Floats) -> Estimate:
    """The influences are DeLong's placement values."""
    _, ranks, hits, others = weights_by_rank(proba, hit, weights)
    beaten = (others.cumsum() - others / 2) / others.sum()
    beating = 1 - (hits.cumsum() - hits / 2) / hits.sum()
    value = min(float(hits @ beaten / hits.sum()), 1.0)
    slopes = np.where(
        hit, (beaten[ranks] - value) / hits.sum(), (beating[ranks] - value) / others.sum()
    )
    return Estimate(value, weights * slopes)


def _average_precision(proba: Floats, hit: Bools, weights: Floats) -> Estimate:
    _, ranks, hits, others = weights_by_rank(proba, hit, weights)
    flagged = (hits + others)[::-1].cumsum()[::-1]
    precision = hits[::-1].cumsum()[::-1] / flagged
    value = min(float(hits @ precision / hits.sum()), 1.0)
    # A row also moves the precision at every threshold that flags it.
    by_hit = precision - value + (hits * (1 - precision) / flagged).cumsum()
    by_other = -(hits * precision / flagged).cumsum()
    return Estimate(value, weights * np.where(hit, by_hit[ranks], by_other[ranks]) / hits.sum())


def _one_against_rest(of: Callable[[Floats, Bools, Floats], Estimate], held: HeldOut) -> Estimate:
    """For the positive class of two. For more, the mean over the classes that have rows."""
    present, total, influence = np.flatnonzero(held.class_weights), 0.0, np.zeros(len(held))
    if len(present) < 2:
        return Estimate(math.nan, influence)
    labels = [held.positive] if held.classes == 2 else present.tolist()
    for label in labels:
        one = of(held.probabilities[:, label], held.y == label, held.weights)
        total, influence = total + one.value, influence + one.influence
    return Estimate(total / len(labels), influence / len(labels))


def _ranking(of: Callable[[Floats, Bools, Floats], Estimate], held: HeldOut) -> Estimate:
    """With blocks of time, the mean over those that define it.

    Each block has a model of its own. Ranked together, they would score well merely because the
    later models had seen a class grow more common.
    """
    if held.blocks is None:
        return _one_against_rest(of, held)
    values, influence = np.zeros((2, len(held)))
    for block in np.unique(held.blocks):
        own = held.blocks == block
        values[own], influence[own] = _one_against_rest(of, held.take(own))
    weights = held.weights * ~np.isnan(values)
    if not weights.any():
        return Estimate(math.nan, influence)
    value, between = _mean(np.nan_to_num(values), weights)
    shares = np.bincount(held.blocks, weights)[held.blocks] / weights.sum()
    return Estimate(value, shares * influence + between)


_of_answers = partial(Score, row_loss="error", is_share=True)
_of_ranks = partial(
    Score, row_loss="log_loss", higher_is_better=True, is_share=True, needs_proba=True
)
_of_numbers = partial(Score, row_loss="mae", task="regression")
SCORES = {
    score.name: score
    for score in (
        _of_answers("error", "error", partial(_mean_loss, "error")),
        _of_answers("balanced_error", "balanced error", _balanced_error),
        Score(
            "log_loss", "log loss", partial(_mean_loss, "log_loss"), "log_loss", needs_proba=True
        ),
        Score("brier", "Brier score", partial(_mean_loss, "brier"), "brier", needs_proba=True),
        _of_ranks("roc_auc", "ROC AUC", partial(_ranking, _auc)),
        _of_ranks("average_precision", "average precision", partial(_ranking, _average_precision)),
        _of_numbers("rmse", "RMSE", _rmse),
        _of_numbers("mae", "MAE", partial(_mean_loss, "mae")),
        _of_numbers("r2", "R²", _r2, higher_is_better=True),
    )
}
# scikit-learn's names, less any "neg_" before them and "_score" after.
_SPELLINGS = {
    "accuracy": "error",
    "balanced_accuracy": "balanced_error",
    "brier_score_loss": "brier",
    "auc": "roc_auc",
    "roc_auc_ovr": "roc_auc",
    "root_mean_squared_error": "rmse",
    "mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
}


def scores_for(task: str) -> dict[str, Score]:
    return {name: score for name, score in SCORES.items() if score.task == task}


def choose_score(scoring: str | None, task: str, counts: Array) -> Score:
    """The score that `scoring` names, or the default for classes with these counts of rows."""
    if scoring is None:
        if task == "regression" or len(counts) == 2:
            return SCORES["rmse" if task == "regression" else "roc_auc"]
        uneven = counts.max() >= _VERY_UNEVEN * counts[counts > 0].min()
        return SCORES["balanced_error" if uneven else "error"]
    name = str(scoring).removeprefix("neg_").removesuffix("_score")
    name = _SPELLINGS.get(name, name)
    if name in SCORES and SCORES[name].task != task:
        raise InputError(
            f"{scoring!r} is a score for {SCORES[name].task}, but the task (--task) is {task}. "
            f"Choose from: {', '.join(scores_for(task))}."
        )
    check_choice("scoring", name if name in SCORES else scoring, scores_for(task))
    return SCORES[name]


def choose_positive(positive: Any, classes: Array, counts: Array) -> int:
    """The position of the class of interest: by default the rarer of two, or else the second."""
    if positive is None:
        return int(len(classes) == 2 and counts[1] <= counts[0])
    if len(classes) != 2:
        has = f"{len(classes):,} classes" if len(classes) else "numbers"
        raise InputError(
            f"positive (--positive) picks one of two classes, but the target has {has}."
        )
    (position,) = class_positions([positive], classes)
    if position < 0:
        raise InputError(
            f"positive (--positive) is {positive!r}, but the classes are {listed(classes)}."
        )
    return int(position)


def class_positions(labels: Any, classes: Array) -> Ints:
    """Where each label is among `classes`, or −1. One that is spelt the same matches: 1 and "1"."""
    known = {spelling(label): k for k, label in enumerate(classes.tolist())}
    known |= {label: k for k, label in enumerate(classes.tolist())}
    return np.array([known.get(label, known.get(spelling(label), -1)) for label in labels])
