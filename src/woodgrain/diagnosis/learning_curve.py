"""The learning curve of a light forest, and its disagreement with itself on disjoint halves."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Ints
from woodgrain._base.seeds import generator
from woodgrain._base.threads import spans
from woodgrain.complexity.disagreement import ErrorParts, error_parts
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.estimators import bind_light
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval
from woodgrain.evaluation.loop import Prediction, cross_predict
from woodgrain.evaluation.splits import Split, subsample
from woodgrain.models.auto.members import FOREST

# One method on every table, so that the forecast can be learnt from the curves of others. A forest
# suits any size and any number of classes, and a light one costs a fifth of a light booster.
CURVE_METHOD = FOREST
_ENOUGH_TESTED = 3000


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """Predictions for the same rows, after learning from ever more of the others."""

    experiment: Experiment
    folds: list[Split]
    rows: list[int]
    points: list[HeldOut]  # from a quarter, a half and all of each fold's training rows
    other_half: HeldOut  # from the rows that the half leaves
    models: list[tuple[Any, Ints]]  # those of the last point, each with its test rows

    def to_frame(self) -> pd.DataFrame:
        score, clusters = self.experiment.score, self.experiment.clusters
        points = [
            (rows, score(held), *interval(score, held, clusters))
            for rows, held in zip(self.rows, self.points, strict=True)
        ]
        return pd.DataFrame(points, columns=["rows", "score", "low", "high"])

    @cached_property
    def error_parts(self) -> ErrorParts:
        half = self.points[1]
        return error_parts(half.y, half.output, self.other_half.output)


def learning_curve(experiment: Experiment) -> LearningCurve:
    """On as few folds as will test enough rows."""
    problem = experiment.problem
    tested = np.cumsum([len(fold.test) for fold in experiment.folds[::-1]])
    folds = experiment.folds[::-1][: np.searchsorted(tested, _ENOUGH_TESTED) + 1]

    quarters, (halves, others) = _thinned(experiment, folds, 0.25), _halved(experiment, folds)
    fits = cross_predict(
        [bind_light(CURVE_METHOD, problem, experiment.score.name)],
        [*others, *quarters, *halves, *folds],
        inspect=lambda model, *_: model,
        n_jobs=experiment.n_jobs,
        label="Following the learning curve",
    )[CURVE_METHOD]
    other_half, *points = _joined(experiment, folds, fits)
    sizes = [round(np.mean([len(one.train) for one in own])) for own in (quarters, halves, folds)]
    models = [(fit.inspected, fit.rows) for fit in fits[-len(folds) :]]
    return LearningCurve(experiment, folds, sizes, points, other_half, models)


def on_halves(experiment: Experiment, folds: list[Split], method: str) -> list[HeldOut]:
    """Another method's predictions, after learning from each of the curve's disjoint halves."""
    halves, others = _halved(experiment, folds)
    model = replace(bind_light(method, experiment.problem, experiment.score.name), nested=True)
    (fits,) = cross_predict([model], [*halves, *others], n_jobs=experiment.n_jobs).values()
    return _joined(experiment, folds, fits)


def _thinned(experiment: Experiment, folds: list[Split], share: float) -> list[Split]:
    labels, groups = experiment.problem.labels, experiment.problem.structure.groups
    return [
        Split(subsample(train, labels, groups, share, generator(seed, "thinning")), test, seed)
        for train, test, seed in folds
    ]


def _halved(experiment: Experiment, folds: list[Split]) -> tuple[list[Split], list[Split]]:
    halves = _thinned(experiment, folds, 0.5)
    return halves, [
        Split(rest if len(rest := np.setdiff1d(train, half.train)) else train, test, seed + 1)
        for (train, test, seed), half in zip(folds, halves, strict=True)
    ]


def _joined(experiment: Experiment, folds: list[Split], fits: list[Prediction]) -> list[HeldOut]:
    """The predictions of each round of the folds."""
    rows = np.concatenate([fold.test for fold in folds])
    return [
        experiment.held_out(rows, experiment.output(fits[part])[rows])
        for part in spans(len(fits), len(folds))
    ]
