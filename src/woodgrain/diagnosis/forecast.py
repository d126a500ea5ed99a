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
from woodgrain.diagnosis.leaderboard import LINEAR, Leaderboard
from woodgrain.diagnosis.learning_curve import LearningCurve, on_halves
from woodgrain.diagnosis.variogram import squared_errors
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import SCORES, Score

SIGNALS = ("lag", "curvature", "neighbours")
_FAINT = (0.05, 0.05, 0.2)  # added to each term, since one near zero is mostly luck
_STRONGEST = 4.0  # no ratio of losses counts for more than e to this power
_FLAT = 0.08  # of curvature, up to which a linear model is as good as any
# Forests lag far behind on a plane, which says nothing of what more rows would give. Nor does a
# curve that half the rows have already taught.
_LAG_ON_A_PLANE, _LAG_BY_CURVATURE = 0.2, 4.0
_CURVATURE_LEARNT, _CURVATURE_BY_LAG = 0.05, 2.0
_MOST_NEIGHBOURS = 1.0
_LEAST_KEPT = 0.3  # of the fall that is forecast for `auto`, by a model that leads it
# A linear model whose loss still falls steeply has not begun to flatten, and goes on so for all
# four doublings. A slight slope is mostly luck.
_SLOPES, _DOUBLINGS = (0.15, 0.4), (0, 4)
_COVERED = 0.93  # of the atlas by a 90% band, since tables from outside it miss by more
_USUAL_MISS, _PENALTY = 0.05, 0.3  # of a share, beyond which misses count linearly; of the powers


class Evidence(NamedTuple):
    """The predictions that a forecast reads."""

    curve: LearningCurve
    board: Leaderboard
    curvature: float
    neighbours: float
    linear: list[HeldOut]  # if it is as good as `auto`: from all rows, and from each half

    @classmethod
    def of(cls, curve: LearningCurve, board: Leaderboard, linear: HeldOut | None) -> "Evidence":
        auto, experiment = board.flexible, curve.experiment
        neighbours = _log_ratio(*squared_errors(experiment, auto))
        if linear is None:
            return cls(curve, board, 0.0, neighbours, [])
        squares = SCORES["brier" if auto.classes else "r2"]
        pair = linear.at(auto.rows), auto.at(linear.rows)
        curvature = _log_ratio(*(squares.loss(squares(own)) for own in pair))
        if curvature > _FLAT or len(linear) < len(auto):
            return cls(curve, board, curvature, neighbours, [])
        halves = on_halves(experiment, curve.folds, LINEAR[experiment.score.task])
        return cls(curve, board, curvature, neighbours, [linear, *halves])

    def signals(self, score: Score) -> dict[str, float]:
        """Each is the logarithm of a ratio of losses, on the scale of squared errors.

        lag: how far light forests that learnt from half the rows are behind `auto`.
        curvature: how far the linear model is behind it.
        neighbours: how far it is behind what near neighbours point to, with more rows.
        slope: what the last doubling gained a linear model, where that is as good as any.
        lead: how far `auto` is behind the model to use.

        An additive model soon learns all that it can, so `Leaderboard.flexible` stands for `auto`.
        """
        auto = self.board.flexible

        def ratio(worse: list[HeldOut], better: HeldOut) -> float:
            rows = np.intersect1d(worse[-1].rows, better.rows)
            answers = (own.at(rows) for own in (*worse, better))
            *losses, least = (
                score.loss(score(score.decided(own.answered(own.output)))) for own in answers
            )
            return _power(score) * _log_ratio(float(np.mean(losses)), least)

        return {
            "lag": ratio([self.curve.points[1], self.curve.other_half], auto),
            "curvature": self.curvature,
            "neighbours": self.neighbours,
            "slope": ratio(self.linear[1:], self.linear[0]) if self.linear else 0.0,
            "lead": ratio([auto], self.board.best),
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
        return cls(powers, float(np.quantile(misses, _COVERED)))

    def fall(self, case: Mapping[str, Any], pattern: bool) -> Band:
        """Of the loss's logarithm. A `pattern` too fine for the rows at hand looks like none."""
        linear = case["slope"] * float(np.interp(case["slope"], _SLOPES, _DOUBLINGS))
        fall = math.exp(_terms(case) @ self.powers)
        # A model that leads `auto` has part of that gain already.
        fall = max(fall - max(case["lead"], 0), _LEAST_KEPT * fall, linear)
        fall /= _power(SCORES[case["scoring"]])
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
    lag, curvature, neighbours = (max(case[name], 0) for name in SIGNALS)
    bounded = [
        min(lag, _LAG_ON_A_PLANE + _LAG_BY_CURVATURE * curvature),
        min(curvature, _CURVATURE_LEARNT + _CURVATURE_BY_LAG * lag),
        min(neighbours, _MOST_NEIGHBOURS),
    ]
    return np.append(kinds, np.log(np.add(bounded, _FAINT)))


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
