"""The tables behind the precision-recall, ROC and calibration plots."""

import math

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.evaluation.estimates import weights_by_rank
from woodgrain.evaluation.held_out import HeldOut

THRESHOLD_COLUMNS = ["threshold", "flagged", "precision", "recall", "lift"]
CALIBRATION_COLUMNS = ["predicted", "observed", "rows"]
_STEPS = np.linspace(0, 1, 51)
_BINS, _FEWEST_IN_BIN = 10, 20
_SURE = 1e-6  # stands in for a probability of 0, which has no log-odds


def threshold_table(held: HeldOut) -> pd.DataFrame:
    """What flagging the rows with at least each probability of the positive class would do.

    The thresholds step evenly through all rows, and through the positive ones. The table is empty
    unless there are two classes, both with rows.
    """
    if held.classes != 2 or not held.class_weights.all():
        return pd.DataFrame(columns=[*THRESHOLD_COLUMNS, "false_positive_rate"], dtype=float)
    proba, hit = held.probabilities[:, held.positive], held.y == held.positive
    values, ranks, *weights = weights_by_rank(proba, hit, held.weights)
    hits, others = (side[::-1].cumsum()[::-1] for side in weights)
    shown = np.union1d(*(np.quantile(r, _STEPS, method="nearest") for r in (ranks, ranks[hit])))
    precision = hits / (hits + others)
    table = {
        "threshold": values,
        "flagged": (hits + others) / (hits[0] + others[0]),
        "precision": precision,
        "recall": hits / hits[0],
        "lift": precision / precision[0],
        "false_positive_rate": others / others[0],
    }
    return pd.DataFrame({name: column[shown] for name, column in table.items()})


def predicted_and_observed(held: HeldOut) -> tuple[Floats, Array]:
    """For two classes, of the positive one. For more, of each row's likeliest."""
    if held.classes == 0:
        return held.predicted, held.y
    if held.classes == 2:
        return held.probabilities[:, held.positive], held.y == held.positive
    return held.probabilities.max(axis=1), held.y == held.probabilities.argmax(axis=1)


def calibration_of(held: HeldOut) -> dict[str, float]:
    """The slope, which is 1 at best and less for an overconfident model, and the mean error.

    The slope is that of a logistic regression on the log-odds, or for numbers of a linear one on
    the prediction. The error is the expected calibration error, over `calibration_table`'s bins.
    """
    predicted, observed = predicted_and_observed(held)
    misses = np.bincount(_bins(predicted), held.weights * (observed - predicted))
    weights = held.weights / held.weights.sum()
    x = logit(predicted.clip(_SURE, 1 - _SURE)) if held.classes else predicted
    unit, slope = np.abs(x).max(), math.nan
    if np.ptp(x) > 1e-9 * unit:
        x = (x - weights @ x) / unit
        if held.classes:
            slope = _logistic_slope(x, observed, weights) / unit
        else:
            slope = (weights * x) @ (observed / unit) / (weights @ x**2)
    error = np.abs(misses).sum() / held.weights.sum()
    return {"calibration_slope": float(slope), "calibration_error": float(error)}


def _logistic_slope(x: Floats, hit: Array, weights: Floats) -> float:
    """By Newton's method. It is NaN where x parts the classes, since it then has no bound."""
    if hit.all() or not hit.any() or x[hit].min() >= x[~hit].max() or x[hit].max() <= x[~hit].min():
        return math.nan
    X, point = np.stack([x, np.ones(len(x))]), np.array([0, logit(weights @ hit)])
    for _ in range(50):
        shares = expit(point @ X)
        curvature = (X * (weights * shares * (1 - shares))) @ X.T
        step = np.linalg.lstsq(curvature, X @ (weights * (hit - shares)))[0]
        point += step / max(1, np.abs(step).max() / (4 + np.abs(point).max()))
        if np.abs(step).max() < 1e-8:
            return float(point[0])
    return math.nan


def _bins(predicted: Floats) -> Ints:
    count = int(np.clip(len(predicted) // _FEWEST_IN_BIN, 2, _BINS))
    # Equal predictions share their mean rank, and so a bin.
    ranks = pd.Series(predicted).rank().to_numpy() - 1
    return np.unique(ranks * count // len(predicted), return_inverse=True)[1]


def calibration_table(held: HeldOut) -> pd.DataFrame:
    """The mean prediction beside what happened, in up to ten equal bins of the prediction."""
    predicted, observed = predicted_and_observed(held)
    bins = _bins(predicted)
    mass = np.bincount(bins, held.weights)
    return pd.DataFrame(
        {
            "predicted": np.bincount(bins, held.weights * predicted) / mass,
            "observed": np.bincount(bins, held.weights * observed) / mass,
            "rows": np.bincount(bins),
        }
    )
