"""What the adviser sees of a problem: its size, three measures, the probes and the landmarks."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.seeds import generator
from woodgrain.advice.atlas import BOOSTER, MODELS, method_name
from woodgrain.advice.probes import DISCRIMINANTS, PROBES, Probes, probe_inputs
from woodgrain.complexity.measuring import measure_problem
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.evaluation.estimators import Estimator, bind_light
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import effective_rows
from woodgrain.evaluation.loop import Prediction, cross_predict
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.splits import Split, seeded, subsample
from woodgrain.models.auto.members import MOST_CLASSES_TO_BOOST
from woodgrain.models.auto.regions import blend_weights

ROWS = 5000  # the atlas's meta-features come from samples of at most this size
MEASURES = ("N1", "N2", "F1")  # each takes all classes at once, so many classes cost no more
_LANDMARK_ROWS, _ENOUGH_TESTED = 3000, 900

MetaFeatures = dict[str, float]


class Probing(NamedTuple):
    meta: MetaFeatures
    recalls: Floats  # of the probes' blend
    independent: float  # the rows examined, counting those of a group as fewer


def describe(problem: Problem, seed: int, n_jobs: int | None) -> Probing:
    """All the meta-features. The measures and the probes are for classes only."""
    if problem.task == "classification":
        found = _probes(problem, seed, n_jobs)
    else:
        sizes = _sizes(problem, Encoder.learn(problem.columns, "none"))
        found = Probing(sizes, np.zeros(0), len(problem))
    return found._replace(meta=found.meta | _landmarks(problem, seed, n_jobs))


def _probes(problem: Problem, seed: int, n_jobs: int | None) -> Probing:
    """`probe_blend` is the error of the probes' best mixture; `probe_quarter`, on 1/4 the rows."""
    encoder = Encoder.learn(problem.columns, "range")
    profile = measure_problem(
        problem, MEASURES, encoder=encoder, metric="euclidean", random_state=seed, n_jobs=n_jobs
    )
    labels, classes, groups = problem.labels, problem.counts, problem.structure.groups
    random = generator(seed, "probes")
    folds = problem.folds(random)
    quarters = [(subsample(train, labels, groups, 0.25, random), test) for train, test in folds]
    splits = [Split(train, test, seed) for train, test in folds + quarters]
    with one_blas_thread:
        X, starts = probe_inputs(encoder.apply(problem.columns))
    probes = Estimator("probes", Probes(starts), X, labels, np.arange(len(classes)))
    (found,) = cross_predict(
        [probes], splits, n_jobs=n_jobs, label="Trying cheap classifiers"
    ).values()
    tested = np.concatenate([test for _, test in folds])
    y, weights = labels[tested], (problem.shares / classes)[labels[tested]]
    whole, quarter = (
        _wrong(found[: len(folds)], y, weights),
        _wrong(found[len(folds) :], y, weights),
    )
    errors = {name: float(np.average(wrong, weights=weights)) for name, wrong in whole.items()}
    errors["linear"] = min(errors.pop(name) for name in DISCRIMINANTS)
    errors["quarter"] = float(np.average(quarter["blend"], weights=weights))
    meta = {
        **_sizes(problem, encoder),
        "baseline": problem.baseline,
        **profile.values,
        **{f"probe_{name}": error for name, error in errors.items()},
    }
    missed = np.bincount(y, whole["blend"]) / classes
    worth = effective_rows(1.0 * whole["blend"], None if groups is None else groups[tested])
    return Probing(meta, 1 - missed, worth)


def thirds(problem: Problem, random: np.random.Generator, enough: int) -> list[tuple[Ints, Ints]]:
    """The folds of a three-fold cross-validation, until `enough` rows have been tested."""
    folds = problem.folds(random, 3)
    tested = np.cumsum([len(test) for _, test in folds])
    return folds[: np.searchsorted(tested, enough) + 1]


def _landmarks(problem: Problem, seed: int, n_jobs: int | None) -> dict[str, float]:
    """The held-out squared error of each model's light version, as a share of a constant's.

    For classes that is the Brier score, which a small forest's zeros do not spoil as they do the
    log loss. A model that is not tried has NaN.
    """
    classes = len(problem.classes)
    sample = problem.sample(max(_LANDMARK_ROWS, 2 * classes), seed)
    random = generator(seed, "landmarks")
    splits = seeded(thirds(sample, random, _ENOUGH_TESTED), random)
    estimators = [
        replace(bind_light(method_name(model, problem.task), sample), name=model)
        for model in MODELS
        if model != BOOSTER or classes <= MOST_CLASSES_TO_BOOST
    ]
    score, power = (SCORES["brier"], 1) if classes else (SCORES["rmse"], 2)
    found = {f"landmark_{BOOSTER}": math.nan}
    fits = cross_predict(estimators, splits, n_jobs=n_jobs, label="Trying small models")
    for model, own in fits.items():
        held = HeldOut.of(sample, own)
        found[f"landmark_{model}"] = (score(held) / (score.baseline(held) or 1)) ** power
    return found | {"categories": float(np.mean([kind.coded for kind in problem.columns.kinds]))}


def _sizes(problem: Problem, encoder: Encoder) -> MetaFeatures:
    return {
        "rows": int(problem.given_counts.sum()),
        "examined": len(problem),
        "dimensions": encoder.width,
        "classes": len(problem.classes),
    }


def _wrong(folds: list[Prediction], y: Ints, weights: Floats) -> dict[str, Floats]:
    """Whether each probe, and their blend, gets each tested row wrong."""
    # After learning from a single class, one answer stands for all the probes.
    each = (np.asarray(fold.proba) for fold in folds)
    each = (proba.reshape(len(proba), -1, proba.shape[-1]) for proba in each)
    stacked = np.vstack([one * np.ones((len(PROBES), 1)) for one in each]).swapaxes(0, 1)
    probas = dict(zip(PROBES, stacked, strict=True))
    homes = np.repeat(np.arange(len(folds)), [len(fold.rows) for fold in folds])
    probas["blend"] = stacked.mean(axis=0)
    # Each fold is blended in the shares that suit the others, or luck would pass for skill.
    for own in (homes == home for home in range(len(folds)) if len(folds) > 1):
        shares = blend_weights(stacked[:, ~own], y[~own], weights[~own])
        probas["blend"][own] = np.tensordot(shares, stacked[:, own], 1)
    return {name: proba.argmax(axis=1) != y for name, proba in probas.items()}
