"""Would more rows help? The learning curve of the headline score, and where it leads."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.seeds import generator
from woodgrain._base.threads import spans
from woodgrain.advice.atlas import BOOSTER, FOREST, MIXTURE
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.diagnosis.leaderboard import ADDITIVE, Leaderboard
from woodgrain.evaluation.estimators import bind_light
from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval, margin
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.scores import SCORES, Score
from woodgrain.evaluation.splits import Split, subsample

_SHARES = (0.25, 0.5, 1.0)  # of each fold's training rows
_ENOUGH_TESTED = 3000
_FEWEST_TO_BOOST = 1000  # rows; a quarter of fewer cannot tell a booster when to stop
_FEWEST_ROWS = 100  # with fewer, the curve is too noisy to follow
_FADING = 0.8  # each doubling of the rows gains this share of what the last one did
_SLOPE_DOUBT, _LEAST_DOUBT = 0.5, 0.01  # a share of the slope, and a floor under it


class Slope(NamedTuple):
    """How far the logarithm of a loss falls when the rows double."""

    value: float
    margin: float  # half the width of its 90% interval

    @property
    def gain(self) -> float:
        """The share of the loss that a doubling removes."""
        return 1 - math.exp(-self.value)


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """One method's predictions for the same rows, after learning from ever more of the others."""

    experiment: Experiment
    method: str
    rows: list[int]
    points: list[HeldOut]
    models: list[tuple[Any, Ints]]  # those of the last point, each with its test rows

    def to_frame(self) -> pd.DataFrame:
        score, clusters = self.experiment.score, self.experiment.clusters
        points = [
            (rows, score(held), *interval(score, held, clusters))
            for rows, held in zip(self.rows, self.points, strict=True)
        ]
        return pd.DataFrame(points, columns=["rows", "score", "low", "high"])

    def slope(self, score: Score) -> Slope:
        first, last = score.estimate(self.points[0]), score.estimate(self.points[-1])
        before, after = score.loss(first.value), score.loss(last.value)
        doublings = math.log2(self.rows[-1] / self.rows[0])
        if not (before > 0 and doublings > 0 and after >= 0):
            return Slope(0.0, 0.0 if after == 0 else math.inf)
        after = max(after, before / 100)  # a perfect score has no logarithm
        own = self.experiment.clusters_of(self.points[0].rows)
        half = margin(first.influence / before - last.influence / after, own)
        return Slope(math.log(before / after) / doublings, half / doublings)


def learning_curve(experiment: Experiment, board: Leaderboard) -> LearningCurve:
    """Of the best single model, on as few folds as will test enough rows."""
    # The additive model has few terms, so it would hide the interactions that more rows reveal.
    method = next(name for name in board.table["method"] if name not in (MIXTURE, ADDITIVE))
    if method == BOOSTER and len(experiment.problem) < _FEWEST_TO_BOOST:
        method = FOREST
    tested = np.cumsum([len(fold.test) for fold in experiment.folds[::-1]])
    folds = experiment.folds[::-1][: np.searchsorted(tested, _ENOUGH_TESTED) + 1]
    labels, groups = experiment.problem.labels, experiment.problem.structure.groups
    splits = [
        Split(subsample(train, labels, groups, share, generator(seed, "thinning")), test, seed)
        for share in _SHARES
        for train, test, seed in folds
    ]
    # Only the curve's slope is carried over to the best model, so a light version will do.
    light = bind_light(method, experiment.problem, experiment.score.name)
    if method == BOOSTER:  # a fixed number of rounds would hide what more rows give
        light.model.set_params(max_iter="auto")
    fits = cross_predict(
        [light],
        splits,
        inspect=lambda model, *_: model,
        n_jobs=experiment.n_jobs,
        label="Following the learning curve",
    )[method]
    rows, parts = np.concatenate([fold.test for fold in folds]), spans(len(fits), len(folds))
    return LearningCurve(
        experiment,
        method,
        [round(np.mean([len(split.train) for split in splits[part]])) for part in parts],
        [experiment.held_out(rows, experiment.output(fits[part])[rows]) for part in parts],
        [(fit.inspected, fit.rows) for fit in fits[parts[-1]]],
    )


def outlook(curve: LearningCurve, best: Evaluation) -> tuple[pd.DataFrame, str | None]:
    """The best model's score at the rows given, and at twice and four times as many.

    Where the curve cannot tell, those two are NaN, and the reason comes with them.
    """
    score, problem = curve.experiment.score, curve.experiment.problem
    slope, given = curve.slope(score), int(problem.given_counts.sum())
    loss, ends = (
        score.loss(best.scores[score.name]),
        score.loss(np.array(best.intervals[score.name])),
    )
    reason = None
    if math.isnan(loss):
        reason = f"The rows that could be tested do not define the {score.title}."
    elif len(problem) < _FEWEST_ROWS or math.isinf(slope.margin):
        reason = "There are too few rows to tell what more would bring."
    elif not beats_baseline(best):
        reason = "No model has found a pattern yet, so there is no curve to follow to more rows."

    def after(rows: int) -> tuple[float, float, float, float]:
        if reason and rows > given:
            return rows, math.nan, math.nan, math.nan
        doublings = 0.0 if reason else math.log2(rows / len(problem))
        steps, fall = _FADING * (1 - _FADING**doublings) / (1 - _FADING), max(slope.value, 0.0)
        shrink = math.exp(-fall * steps)
        doubt = steps and steps * math.hypot(_SLOPE_DOUBT * fall, slope.margin, _LEAST_DOUBT)
        # The score that more rows give has luck of its own, and so does a model's fit to these.
        best_end, worst_end = loss + (np.sort(ends) - loss) * (math.sqrt(2) if steps else 1)
        least = max(loss - math.hypot(loss - best_end, loss * -math.expm1(-doubt)), 0) * shrink
        most = (loss + math.hypot(worst_end - loss, loss * math.expm1(min(doubt, 50)))) * shrink
        low, high = sorted(
            map(score.loss, (least, min(most, worst_end, 1 if score.is_share else math.inf)))
        )  # more rows do no harm
        return rows, score.loss(loss * shrink), low, high

    points = [after(given * times) for times in (1, 2, 4)]
    return pd.DataFrame(points, columns=["rows", "score", "low", "high"]), reason


def beats_baseline(evaluation: Evaluation, scoring: str | None = None) -> bool:
    """Whether a cross-validated score is clearly better than the constant answer's.

    For classes, the default is the score that notices the faintest pattern. Where there is none,
    the folds share their chance patterns, which can double the variance that the interval allows.
    """
    faintest = "roc_auc" if evaluation.task == "classification" else evaluation.scoring
    score = SCORES[scoring or faintest]
    worst = max(map(score.loss, evaluation.intervals[score.name]))
    loss = score.loss(evaluation.scores[score.name])
    return bool(loss + math.sqrt(2) * (worst - loss) < score.loss(evaluation.baselines[score.name]))
