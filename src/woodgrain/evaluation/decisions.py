"""The rules that turn probabilities into the best answers for a score, learnt on held-out rows."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial

import numpy as np
import scipy  # which imports `optimize` only when it is used, and predicting does not use it
from scipy.special import expit, log_expit, logit

from woodgrain._base.arrays import Floats
from woodgrain.data.decision import Decision
from woodgrain.evaluation.estimates import Estimate, f1, kappa, weights_by_rank
from woodgrain.evaluation.held_out import HeldOut

_SUREST = 1e-4  # a forest may answer exactly 0 or 1, which have no log-odds
_NEARBY = 1.0  # in log-odds: the width of the window in which rows count in the second fit
_PRIOR = 1.0  # against the log-likelihood of all the rows, this draws the fit to "already honest"
_STRETCHES = np.geomspace(1, 8, 25)


def for_cost_ratio(cost_ratio: float, held: HeldOut) -> Decision:
    return Decision.at_threshold(_cheapest_threshold(cost_ratio, held), held.positive)


def for_balanced_error(held: HeldOut) -> Decision:
    """The class that is likeliest for its size."""
    mass = held.class_weights
    if held.classes == 2 and mass.all():
        return for_cost_ratio(mass[1 - held.positive] / mass[held.positive], held)
    return Decision(_inverse_shares(held))


def for_macro_f1(held: HeldOut) -> Decision:
    """Each probability is divided by the best power of its class's share."""
    rules = (Decision(_inverse_shares(held) ** power) for power in np.linspace(0, 1, 5))
    return _best(rules, partial(f1, macro=True), held)


def for_f1(held: HeldOut) -> Decision:
    """The best threshold on honest probabilities is half the best F1 (Lipton et al., 2014)."""
    if held.classes != 2 or not held.class_weights.all():
        return for_macro_f1(held)
    proba, hit = held.probabilities[:, held.positive], held.y == held.positive
    hits, others = (side[::-1].cumsum() for side in weights_by_rank(proba, hit, held.weights)[2:])
    best = (2 * hits / (hits + others + hits[-1])).max()
    return for_cost_ratio(2 / best - 1, held)


def for_kappa(ranks: Floats | None, held: HeldOut) -> Decision:
    """Stretch the expected rank and round it: kappa rewards answers as spread as the truth."""
    ranks = np.arange(float(held.classes)) if ranks is None else ranks
    mean, halves = np.average(ranks[held.y], weights=held.weights), np.arange(0.5, len(ranks) - 1)
    rules = (Decision(ranks, mean + (halves - mean) / factor) for factor in _STRETCHES)
    return _best(rules, partial(kappa, ranks), held)


def _best(
    rules: Iterable[Decision], score: Callable[[HeldOut], Estimate], held: HeldOut
) -> Decision:
    def value(rule: Decision) -> float:
        return np.nan_to_num(score(replace(held, predicted=rule(held.probabilities))).value)

    return max(rules, key=value)


def _inverse_shares(held: HeldOut) -> Floats:
    """A class with no held-out row is taken to be as rare as the rarest that has one."""
    mass = held.class_weights
    return mass.sum() / np.maximum(mass, mass[mass > 0].min())


def _cheapest_threshold(cost_ratio: float, held: HeldOut) -> float:
    """The threshold with the least expected cost, if a miss costs `cost_ratio` false alarms.

    For honest probabilities that is 1 / (1 + ratio). Held-out rows show which of the model's
    probabilities comes true that often, by a logistic curve through their log-odds (Platt, 1999).
    That is far steadier than taking the threshold that happened to cost least on those rows.
    """
    wanted = -np.log(cost_ratio)
    scores = logit(np.clip(held.probabilities[:, held.positive], _SUREST, 1 - _SUREST))
    hits, weights = held.y == held.positive, held.weights / held.weights.mean()
    shift, slope = _calibration(scores - wanted, wanted, hits, weights)
    # The curve need only fit near the threshold, so it is fitted again to the rows there.
    nearby = np.exp(-0.5 * ((shift + slope * (scores - wanted)) / _NEARBY) ** 2)
    shift, slope = _calibration(scores - wanted, wanted, hits, weights * nearby, (shift, slope))
    return float(expit(np.clip(wanted - shift / slope, -30, 30)))


def _calibration(
    scores: Floats,
    offset: float,
    hits: Floats,
    weights: Floats,
    prior: tuple[float, float] = (0, 1),
) -> tuple[float, float]:
    """The shift and slope for which offset + shift + slope × score is the log-odds of a hit."""

    def loss(point: Floats) -> tuple[float, Floats]:
        odds, away = offset + point[0] + point[1] * scores, point - prior
        misses = weights * (expit(odds) - hits)
        value = _PRIOR * away @ away - weights @ log_expit(np.where(hits, odds, -odds))
        return value, 2 * _PRIOR * away + [misses.sum(), misses @ scores]

    shift, slope = scipy.optimize.minimize(
        loss, prior, jac=True, bounds=[(None, None), (0.01, None)]
    ).x
    return shift, slope
