"""How good can it get? Bounds on the Bayes error, the least that any model could reach."""

import math
from dataclasses import dataclass, replace

import pandas as pd

from woodgrain._base.words import counted, percent
from woodgrain.complexity.bayes import cover_hart
from woodgrain.data.copies import equal_rows
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.outlook import LearningCurve, beats_baseline
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import NORMAL_MARGIN, interval
from woodgrain.evaluation.scores import SCORES

_FEWEST_ROWS, _FEWEST_A_CLASS = 300, 30
_DOUBLINGS = 6  # of the rows, over which the Brier score is assumed to keep falling
_NOTABLE = 0.25  # of the best model's error


def ceiling(
    best: HeldOut, evaluation: Evaluation, curve: LearningCurve, conflicts: "Conflicts | None"
) -> tuple[tuple[float, float] | None, str | None]:
    """The bounds, or else None and the reason.

    No model's error is below the Bayes error, which gives the upper bound. The true probabilities'
    Brier score is the limit of the nearest-neighbour error, from which Cover and Hart's inequality
    gives the lower. That Brier score is estimated by following the best model's down its curve.
    The error that conflicting rows force is a second lower bound.
    """
    if conflicts is None:
        return None, "The ceiling is for wrong labels, so a numeric target has none."
    if len(best) < max(_FEWEST_ROWS, _FEWEST_A_CLASS * best.classes):
        return None, "There are too few rows to bound the least error that a model could reach."
    if not beats_baseline(evaluation):
        return None, (
            "The least error that a model could reach is unknown: none has found a pattern, and "
            "one that is too fine for these rows looks the same as none."
        )
    likeliest = replace(best, predicted=best.probabilities.argmax(axis=1))
    high = interval(SCORES["error"], likeliest, curve.experiment.clusters)[1]
    high = min(high, SCORES["error"].baseline(best))
    slope = curve.slope(SCORES["brier"])
    brier = evaluation.intervals["brier"][0] * (2 if best.classes == 2 else 1)
    brier *= math.exp(-_DOUBLINGS * max(slope.value, 0))
    forced = conflicts.least_error
    forced -= NORMAL_MARGIN * math.sqrt(forced * (1 - forced) / len(curve.experiment.problem))
    return (min(max(cover_hart(brier, best.classes), forced), high), high), None


@dataclass(frozen=True)
class Conflicts:
    """Rows that have the same cells as another row, but a different label.

    Attributes:
        rows: how many there are.
        least_error: the share of all rows that even a model which knew them by heart gets wrong.
        matter: whether that is a quarter or more of the best model's error.
    """

    rows: int
    least_error: float
    matter: bool

    @property
    def note(self) -> str | None:
        if not self.rows:
            return None
        outcome = "a large part of the error: only new columns can tell such rows apart"
        return (
            f"{counted(self.rows, 'row')} have the same cells as a row with another label. "
            f"They force {percent(self.least_error)} error, which is "
            f"{outcome if self.matter else 'too little to be what holds the models back'}."
        )


def conflicts(problem: Problem, error: float) -> Conflicts:
    cells = equal_rows(problem.columns.values, least=1 / (len(problem) + 1))
    if cells is None:
        return Conflicts(0, 0.0, False)
    weights = pd.Series(problem.weighted.weights, range(len(problem)), float).fillna(1)
    by_label = weights.groupby([cells, problem.labels]).sum().groupby(level=0)
    mixed = by_label.size().to_numpy() > 1
    least = float((by_label.sum() - by_label.max()).sum() / weights.sum())
    return Conflicts(int(mixed[cells].sum()), least, least > 0 and least >= _NOTABLE * error)
