"""What sixteen times the rows would gain, learnt from an atlas of public tables' learning curves.

The logarithm of the loss falls by a product of powers of a few signals. `benchmarks.budget` makes
the atlas, and tests the forecast with each family of tables left out of it.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy

from woodgrain._base.arrays import Floats
from woodgrain.diagnosis.budget import Band
from woodgrain.diagnosis.leaderboard import LINEAR
from woodgrain.diagnosis.learning_curve import LearningCurve, on_halves
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import COVERAGE
from woodgrain.evaluation.scores import SCORES, Score

SIGNALS = ("disagreement", "lag", "curvature")
_FAINT = 0.05  # added to each signal, since one near zero is mostly luck
_STRONGEST = 4.0  # no ratio of losses counts for more than e to this power
_FLAT = 0.08  # of curvature, up to which a linear model is as good as any
# Forests lag far behind on a plane, which says nothing of what more rows would give.
_LAG_ON_A_PLANE, _LAG_BY_CURVATURE = 0.2, 4.0
# A linear model's excess loss falls as 1 / rows, so a slight slope is all that is left to gain. A
# steep one has not begun to flatten, and holds for all four doublings.
_SLOPES, _DOUBLINGS = (0, 0.4), (1, 4)
_USUAL_MISS, _PENALTY = 0.1, 0.1  # of a share, beyond which misses count linearly; of the powers


class Evidence(NamedTuple):
    """The predictions that a forecast reads."""

    curve: LearningCurve
    best: HeldOut
    curvature: float
    linear: list[HeldOut]  # if it is as good as the best: from all rows, and from each half

    @classmethod
    def of(cls, curve: LearningCurve, best: HeldOut, linear: HeldOut | None) -> "Evidence":
        if linear is None:
            return cls(curve, best, 0.0, [])
        squares, experiment = SCORES["brier" if best.classes else "r2"], curve.experiment
        pair = linear.at(best.rows), best.at(linear.rows)
        curvature = _log_ratio(*(squares.loss(squares(own)) for own in pair))
        if curvature > _FLAT or len(linear) < len(best):
            return cls(curve, best, curvature, [])
        halves = on_halves(experiment, curve.folds, LINEAR[experiment.score.task])
        return cls(curve, best, curvature, [linear, *halves])

    def signals(self, score: Score) -> dict[str, float]:
        """Each is the logarithm of a ratio of losses, on the scale of squared errors.

        disagreement: what averaging two forests that learnt from disjoint halves gains.
        lag: how far those forests are behind the best model.
        curvature: how far the linear model is behind it.
        slope: what the last doubling gained a linear model, where that is as good as any.
        """
        rows = np.intersect1d(self.best.rows, self.curve.other_half.rows)

        def loss(*models: HeldOut) -> float:
            answers = (own.at(rows) for own in models)
            scores = [score(score.decided(own.answered(own.output))) for own in answers]
            return float(score.loss(np.mean(scores)))

        a, b = self.curve.points[1], self.curve.other_half
        apart, together = loss(a, b), loss(a.answered((a.output + b.output) / 2))
        slope = _log_ratio(loss(*self.linear[1:]), loss(self.linear[0])) if self.linear else 0.0
        return {
            "disagreement": _power(score) * _log_ratio(apart, together),
            "lag": _power(score) * _log_ratio(apart, loss(self.best)),
            "curvature": self.curvature,
            "slope": _power(score) * slope,
        }


@dataclass(frozen=True, eq=False)
class Forecaster:
    powers: Floats
    margin: float  # of the band, on the arcsine scale, where a share's misses are about even

    @classmethod
    def learn(cls, atlas: pd.DataFrame) -> "Forecaster":
        """From cases that have a `scoring`, the signals, and the share of the loss `removed`."""
        terms = np.array([_terms(case) for case in atlas.to_dict("records")])
        power = np.array([_power(SCORES[name]) for name in atlas["scoring"]])
        removed = atlas["removed"].clip(0, 1).to_numpy()

        def shares(powers: Floats) -> Floats:
            return -np.expm1(-np.exp(terms @ powers) / power)

        powers = scipy.optimize.least_squares(
            lambda powers: np.append(shares(powers) - removed, _PENALTY * powers[1:]),
            np.zeros(terms.shape[1]),
            loss="soft_l1",
            f_scale=_USUAL_MISS,
        ).x
        misses = np.abs(_angle(shares(powers)) - _angle(removed))
        return cls(powers, float(np.quantile(misses, COVERAGE)))

    def fall(self, case: Mapping[str, Any], pattern: bool) -> Band:
        """Of the loss's logarithm. A `pattern` too fine for the rows at hand looks like none."""
        linear = case["slope"] * float(np.interp(case["slope"], _SLOPES, _DOUBLINGS))
        fall = max(math.exp(_terms(case) @ self.powers), linear) / _power(SCORES[case["scoring"]])
        if not pattern:
            return Band(fall, 0.0, math.inf)
        ends = _angle(-math.expm1(-fall)) + np.array([-self.margin, self.margin])
        low, high = -2 * np.log(np.cos(ends.clip(0, math.pi / 2)))
        return Band(fall, float(low), max(float(high), fall))


@cache
def forecaster() -> Forecaster:
    with (files("woodgrain.diagnosis") / "curves.csv").open("rb") as stream:
        return Forecaster.learn(pd.read_csv(stream))


def _terms(case: Mapping[str, Any]) -> Floats:
    """Scores of ranks, of answers, of probabilities and of numbers each fall at their own pace."""
    score = SCORES[case["scoring"]]
    ranks, answers = score.needs_proba and score.is_share, score.row_loss == "error"
    kinds = [1, ranks, answers, score.task == "regression"]
    disagreement, lag, curvature = (max(case[name], 0) for name in SIGNALS)
    lag = min(lag, _LAG_ON_A_PLANE + _LAG_BY_CURVATURE * curvature)
    return np.append(kinds, np.log(np.add([disagreement, lag, curvature], _FAINT)))


def _log_ratio(worse: float, better: float) -> float:
    if not (worse > 0 and better >= 0):
        return 0.0
    return math.log(worse / max(better, worse * math.exp(-_STRONGEST)))


def _power(score: Score) -> int:
    """The power that makes its loss a kind of square: 2 for roots and mean distances."""
    square = score.task == "classification" or score.name == "r2" or "deviance" in score.name
    return 1 if square else 2


def _angle(share: Any) -> Any:
    return np.arcsin(np.sqrt(share))
