"""Landmarks: small, quick versions of the three models, tried on a sample of the rows."""

import math

import numpy as np

from woodgrain._base.arrays import Ints
from woodgrain._base.folds import draw_folds
from woodgrain._base.seeds import generator
from woodgrain.advice.candidates import (
    BOOSTER,
    FOREST,
    MODELS,
    method_name,
)
from woodgrain.data.problem import Problem
from woodgrain.evaluation.estimators import bind
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.splits import seeded
from woodgrain.models.auto.members import MOST_CLASSES_TO_BOOST

_ROWS, _ENOUGH_TESTED = 3000, 900
LIGHT_BOOSTER = f"{BOOSTER}:n_folds=1:pairs=False:directions=False:learning_rate=0.2:max_iter=60"
_LIGHT = {FOREST: f"{FOREST}:n_estimators=16", BOOSTER: LIGHT_BOOSTER}


def thirds(
    problem: Problem, groups: Ints | None, random: np.random.Generator, enough: int
) -> list[tuple[Ints, Ints]]:
    """The folds of a three-fold cross-validation, until `enough` rows have been tested."""
    folds = draw_folds(problem.labels, groups, random, 3)
    tested = np.cumsum([len(test) for _, test in folds])
    return folds[: np.searchsorted(tested, enough) + 1]


def landmarks(
    problem: Problem, groups: Ints | None, seed: int, n_jobs: int | None
) -> dict[str, float]:
    """Each landmark's held-out squared error, as a share of the best constant answer's.

    For classes that is the Brier score, which a small forest's zeros do not spoil as they do the
    log loss. A model that is not tried has NaN.
    """
    classes = len(problem.classes)
    sample = problem.sample(max(_ROWS, 2 * classes), seed)
    if groups is not None:
        groups = groups[np.searchsorted(problem.rows, sample.rows)]
    random = generator(seed, "landmarks")
    splits = seeded(thirds(sample, groups, random, _ENOUGH_TESTED), random)
    estimators = [
        bind(model, _LIGHT.get(model, method_name(model, problem.task)), sample)
        for model in MODELS
        if model != BOOSTER or classes <= MOST_CLASSES_TO_BOOST
    ]
    score, power = (SCORES["brier"], 1) if classes else (SCORES["rmse"], 2)
    found = {f"landmark_{BOOSTER}": math.nan}
    fits = cross_predict(estimators, splits, n_jobs=n_jobs, label="Trying small models")
    for model, own in fits.items():
        held = HeldOut.of(sample, own)
        found[f"landmark_{model}"] = (score(held) / (score.baseline(held) or 1)) ** power
    kinds = problem.columns.types
    return found | {
        "landmark_tested": len(held),
        "categories": kinds.count("category") / len(kinds),
    }
