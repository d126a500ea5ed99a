"""The formulas of the scores: each is a function of held-out predictions.

A score comes with each row's influence, which is the row's weight times the score's derivative by
that weight. The sum of the squared influences is the score's variance (the infinitesimal
jackknife), so intervals need no resampling.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain.evaluation.held_out import HeldOut

RowLosses = Callable[[HeldOut], Floats]


class Estimate(NamedTuple):
    value: float  # NaN where these rows do not define it
    influence: Floats


def log_losses(held: HeldOut) -> Floats:
    own = held.probabilities[np.arange(len(held)), held.y]
    return -np.log(np.clip(own, np.finfo(np.float64).eps, 1))


def briers(held: HeldOut) -> Floats:
    """Halved for two classes, as in scikit-learn, where it is the positive class's alone."""
    proba = held.probabilities
    squares = np.einsum("ij,ij->i", proba, proba) - 2 * proba[np.arange(len(held)), held.y] + 1
    return np.maximum(squares, 0) / (2 if held.classes == 2 else 1)


def misses(held: HeldOut) -> Floats:
    return 1.0 * (held.predicted != held.y)


def _mean(losses: Floats, weights: Floats) -> Estimate:
    value = float(np.average(losses, weights=weights))
    return Estimate(value, weights * (losses - value) / weights.sum())


def mean_loss(losses: RowLosses, held: HeldOut) -> Estimate:
    return _mean(losses(held), held.weights)


def balanced_error(held: HeldOut) -> Estimate:
    missed, mass = 1 - held.recalls, held.class_weights
    excess = (held.predicted != held.y) - missed[held.y]
    influence = held.weights * excess / mass[held.y] / np.count_nonzero(mass)
    return Estimate(float(np.nanmean(missed)), influence)


def root_mean_loss(losses: RowLosses, held: HeldOut) -> Estimate:
    square, influence = mean_loss(losses, held)
    return Estimate(math.sqrt(square), influence / (2 * math.sqrt(square) or 1))


def r2(held: HeldOut) -> Estimate:
    if np.ptp(held.y) == 0:
        return Estimate(math.nan, np.zeros(len(held)))
    square = _mean((held.predicted - held.y) ** 2, held.weights)
    variance = _mean((held.y - np.average(held.y, weights=held.weights)) ** 2, held.weights)
    left = square.value / variance.value
    return Estimate(1 - left, (left * variance.influence - square.influence) / variance.value)


def f1(held: HeldOut, macro: bool = False) -> Estimate:
    """Of the positive class of two. For more, the mean over the true and answered classes."""
    right = held.predicted == held.y
    twice = np.bincount(held.y, 2 * held.weights * right, held.classes)
    whole = held.class_weights + np.bincount(held.predicted, held.weights, held.classes)
    counted = whole > 0
    if held.classes == 2 and not macro:
        counted &= np.arange(2) == held.positive
    if not counted.any():
        return Estimate(math.nan, np.zeros(len(held)))
    inverses = counted / np.where(counted, whole, 1) / counted.sum()
    slopes = twice / np.where(counted, whole, 1) * inverses
    influence = 2 * right * inverses[held.y] - slopes[held.y] - slopes[held.predicted]
    return Estimate(float(twice @ inverses), held.weights * influence)


def kappa(ranks: Floats | None, held: HeldOut) -> Estimate:
    """Cohen's, with quadratic weights. `ranks` has each class's place in their order."""
    a, b = (1.0 * own if ranks is None else ranks[own] for own in (held.y, held.predicted))
    weights = held.weights
    means = np.average(a, weights=weights), np.average(b, weights=weights)
    observed, squares = _mean((a - b) ** 2, weights), _mean(a**2 + b**2, weights)
    chance = squares.value - 2 * means[0] * means[1]
    if chance < 1e-12:
        return Estimate(math.nan, np.zeros(len(held)))
    by_chance = squares.influence - 2 * _mean(means[1] * a + means[0] * b, weights).influence
    left = observed.value / chance
    return Estimate(1 - left, (left * by_chance - observed.influence) / chance)


def weights_by_rank(
    proba: Floats, hit: Bools, weights: Floats
) -> tuple[Floats, Ints, Floats, Floats]:
    """The sorted distinct probabilities, each row's rank, and the hits' and others' weights."""
    values, ranks = np.unique(proba, return_inverse=True)
    hits, others = (np.bincount(ranks, weights * side).astype(float) for side in (hit, ~hit))
    return values, ranks, hits, others


def auc(proba: Floats, hit: Bools, weights: Floats) -> Estimate:
    """The influences are DeLong's placement values."""
    _, ranks, hits, others = weights_by_rank(proba, hit, weights)
    beaten = (others.cumsum() - others / 2) / others.sum()
    beating = 1 - (hits.cumsum() - hits / 2) / hits.sum()
    value = min(float(hits @ beaten / hits.sum()), 1.0)
    slopes = np.where(
        hit, (beaten[ranks] - value) / hits.sum(), (beating[ranks] - value) / others.sum()
    )
    return Estimate(value, weights * slopes)


def average_precision(proba: Floats, hit: Bools, weights: Floats) -> Estimate:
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


def ranking(of: Callable[[Floats, Bools, Floats], Estimate], held: HeldOut) -> Estimate:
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
