"""The leaderboard: a few methods on the same held-out rows, and the honest score of the best.

`auto` is fitted once. The out-of-fold predictions by which it mixes its candidates are also those
candidates' entries here.
"""

import math
from dataclasses import replace
from itertools import compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats
from woodgrain._base.seeds import generator
from woodgrain._base.words import listed
from woodgrain.data.structure import FOLDS
from woodgrain.diagnosis.budget import excess
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.evaluation.estimators import bind
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import CROSS_VALIDATED, NORMAL_MARGIN, interval
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.significance import LEVEL, paired_t
from woodgrain.evaluation.splits import Split, subsample
from woodgrain.evaluation.testing import answered, fit_and_test
from woodgrain.models.auto.members import (
    BOOSTER,
    FOREST,
    additive_params,
    linear_terms,
    shapes_a_term,
)
from woodgrain.registry import described

LINEAR = {"classification": "logistic", "regression": "linear"}
ADDITIVE, MIXTURE = "additive", "auto"

# Up to this size, a method that `auto` passes over is still fitted for the leaderboard.
_CHEAP_ROWS, _CHEAP_COLUMNS, _CHEAP_CLASSES = 2000, 200, 30
_CHEAP_LINEAR = 4e6  # rows × encoded columns × classes
_FEWEST_LINEAR = 200  # rows; a linear model that can afford fewer is no yardstick
_ERRORS_IN_A_MARGIN = NORMAL_MARGIN * CROSS_VALIDATED  # a lead of one standard error is enough
_CHEAP_ADDITIVE, _MOST_ADDITIVE_CLASSES = 3e6, 10  # rows × columns × tables for each


class Leaderboard(NamedTuple):
    table: pd.DataFrame  # method, score, low, high, tied
    entries: dict[str, HeldOut]
    method: str  # the one to use
    notes: list[str]

    @property
    def best(self) -> HeldOut:
        return self.entries[self.method]

    @property
    def contenders(self) -> list[HeldOut]:
        """`auto` and its candidates but the last, if that is clearly behind."""
        table = self.table[self.table["method"] != ADDITIVE]
        methods = table["method"][: None if table["tied"].iloc[-1] else -1]
        return [self.entries[method] for method in methods]

    @property
    def flexible(self) -> HeldOut:
        """`auto`, unless it owes a clear lead to its additive member. Then the next best."""
        others = self.table[~self.table["method"].isin([ADDITIVE, MIXTURE])]
        owed = self.readable and not others["tied"].any()
        return self.entries[others["method"].iloc[0] if owed else MIXTURE]

    @property
    def simpler(self) -> str | None:
        """The simplest method that is tied with the first, unless it is the one to use."""
        tied = self.table["method"][self.table["tied"]].tolist()
        simple = [name for name in LINEAR.values() if name in tied]
        found = simple[0] if simple else ADDITIVE if self.readable else None
        return None if found == self.method else found

    @property
    def readable(self) -> bool | None:
        """Whether the additive model is tied with the first, or ahead of `auto`."""
        if ADDITIVE not in (ranked := self.table["method"].tolist()):
            return None
        place = ranked.index(ADDITIVE)
        return bool(self.table["tied"][place]) or place < ranked.index(MIXTURE)


def leaderboard(experiment: Experiment) -> Leaderboard:
    problem, score = experiment.problem, experiment.score
    methods = [LINEAR[problem.task], FOREST, BOOSTER]  # simplest first
    mixed, members = _auto(experiment)
    outputs = {name: members[name] for name in methods if name in members}
    sizes = *problem.columns.shape, len(problem.classes)
    cheap = np.less_equal(sizes, (_CHEAP_ROWS, _CHEAP_COLUMNS, _CHEAP_CLASSES)).all()
    terms = linear_terms(problem.columns, len(problem.classes))
    tried = cheap or len(problem) * terms <= _CHEAP_LINEAR, True, cheap
    missing = [name for name in compress(methods, tried) if name not in members]
    if missing:
        estimators = [bind(name, name, problem, scoring=score.name) for name in missing]
        label = "Fitting other methods"
        found = cross_predict(estimators, experiment.folds, n_jobs=experiment.n_jobs, label=label)
        outputs |= {name: experiment.output(fits) for name, fits in found.items()}
    methods.insert(1, ADDITIVE)
    tables = shapes_a_term(sizes[2])
    if ADDITIVE in members:
        outputs[ADDITIVE] = members[ADDITIVE]
    elif tables <= _MOST_ADDITIVE_CLASSES and sizes[0] * sizes[1] * tables <= _CHEAP_ADDITIVE:
        readable = _tested(experiment, ADDITIVE, **additive_params(sizes[2]))[1]
        if answered(readable).any():
            outputs[ADDITIVE] = readable
        else:  # the table is tiny, or its target is constant
            methods.remove(ADDITIVE)
    notes = []
    if slow := [name for name in methods if name not in outputs]:
        notes.append(
            f"The leaderboard leaves out {listed(slow)}, which would be slow on this table."
        )
    outputs = {name: outputs[name] for name in methods if name in outputs}
    outputs[MIXTURE] = mixed if members else outputs[FOREST]  # all that it is on a tiny table

    tested = np.all([answered(output) for output in outputs.values()], axis=0)
    tests = [test for _, rows, _ in experiment.folds if len(test := rows[tested[rows]])]
    rows = np.concatenate(tests)
    folds = np.repeat(np.arange(len(tests)), [len(test) for test in tests])
    entries = {name: experiment.held_out(rows, output[rows]) for name, output in outputs.items()}

    ranked = sorted(entries, key=lambda name: _loss(experiment, entries[name]))
    by_fold = {
        name: np.array([score.loss(score(held.take(folds == k))) for k in range(len(tests))])
        for name, held in entries.items()
    }
    overlap = sum(len(fold.test) for fold in experiment.folds) / sum(
        len(fold.train) for fold in experiment.folds
    )
    size = np.nan_to_num(by_fold[ranked[0]]).max()
    frame = pd.DataFrame(
        [(n, score(entries[n]), *interval(score, entries[n], experiment.clusters)) for n in ranked],
        columns=["method", "score", "low", "high"],
    )
    p = [paired_t(by_fold[name] - by_fold[ranked[0]], overlap, size)[1] for name in ranked]
    # A class of a few rows makes the folds' scores so erratic that the test misses a plain lead.
    apart = (frame["low"] > frame["high"][0]) | (frame["high"] < frame["low"][0])
    frame["tied"] = ~(np.less(p, LEVEL) | apart)
    # The highest of several close scores owes something to luck, and `auto` is named beforehand.
    method = MIXTURE if frame["tied"][ranked.index(MIXTURE)] else ranked[0]
    # But it may not mix the additive model, whose lead holds on fresh rows once it is this large.
    if ranked[0] == ADDITIVE:
        lead = excess(experiment, entries[MIXTURE], entries[ADDITIVE])
        method = ADDITIVE if lead.value > (lead.value - lead.low) / _ERRORS_IN_A_MARGIN else method
    return Leaderboard(frame, entries, method, notes)


def linear_yardstick(
    experiment: Experiment, board: Leaderboard, folds: list[Split]
) -> tuple[HeldOut | None, str | None]:
    """The linear model's predictions, and any note.

    Where it was too slow for the leaderboard, it gets only these `folds`, and fewer of their rows.
    """
    problem, name = experiment.problem, LINEAR[experiment.problem.task]
    if name in board.entries:
        return board.entries[name], None
    given = max(len(fold.train) for fold in folds)
    terms = linear_terms(problem.columns, len(problem.classes))
    rows = min(given, int(FOLDS * _CHEAP_LINEAR / terms / len(folds)))
    if rows < min(given, _FEWEST_LINEAR):
        return None, "There is no error budget, since a linear model would be too slow here."
    labels, groups = problem.labels, problem.structure.groups
    splits = [
        Split(subsample(train, labels, groups, rows / given, generator(seed, "linear")), test, seed)
        for train, test, seed in folds
    ]
    linear = replace(bind(name, name, problem, scoring=experiment.score.name), nested=True)
    fits = cross_predict([linear], splits, n_jobs=experiment.n_jobs, label="Fitting a plane")[name]
    tested = np.concatenate([fold.test for fold in folds])
    note = f"The budget's linear model learnt from {rows:,} rows, which may overstate the boundary."
    held = experiment.held_out(tested, experiment.output(fits)[tested])
    return held, note if rows < given else None


def _auto(experiment: Experiment) -> tuple[Floats, dict[str, Floats]]:
    """The held-out predictions of `auto`, as `fit` gets them, and those of each candidate."""
    auto, mixed = _tested(experiment, MIXTURE)
    return mixed, {name: own for name, own in auto.held_out_.items() if answered(own).any()}


def _tested(experiment: Experiment, method: str, **params: Any) -> tuple[Any, Floats]:
    """A model that makes its own held-out predictions, and those."""
    problem, seed = experiment.problem, experiment.seed
    aims = params if problem.classes.size else {"scoring": experiment.score.name, **params}
    model = described(method, problem.task, random_state=seed, n_jobs=experiment.n_jobs, **aims)
    return model, fit_and_test(model, problem.columns, problem.y, problem.weighted, seed)


def _loss(experiment: Experiment, held: HeldOut) -> float:
    loss = experiment.score.loss(experiment.score(held))
    return math.inf if math.isnan(loss) else loss
