"""Fitting `auto`'s candidates: all those of its plan, or as many as a time limit allows."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property, partial
from typing import Any

from woodgrain._base.arrays import Floats
from woodgrain._base.deadline import Deadline, OutOfTime, check, now, within
from woodgrain._base.progress import task, tracked
from woodgrain._base.words import counted, listed
from woodgrain.data.estimator import Training
from woodgrain.models.auto.members import (
    ADDITIVE,
    BOOSTER,
    EXTRA_BOOSTER,
    Plan,
    fit_candidate,
    is_booster,
)

_FOREST_GAIN = 0.01  # of the held-out loss. A smaller gain does not carry over to new rows
# In fits of the quick candidate: the time that is kept back for the mixture, the intervals and the
# scores; the least in which another booster is tried; and the least for five folds.
_KEPT_BACK, _LEAST, _FOR_FOLDS = 1.5, 3, 25
_FIRST_SHARE = 0.75  # of the time, for the most useful candidate
_REFIT = 5  # times a booster's fit to one fold: the least in which it is fitted again, to all
_TREES_SHARE = 0.85  # of the trees that the quick forest's pace would allow
_LEAST_GAIN, _PATIENCE = 2e-4, 4  # of the mixture's loss; and candidates in a row that gain less


@dataclass
class Candidates:
    data: Training
    seed: int
    make: Callable[[str, int, dict[str, Any]], Any]  # from a name, a seed and parameters
    loss: Callable[[dict[str, Floats]], float]  # of the best mixture of these held-out predictions
    models: dict[str, Any] = field(default_factory=dict)
    held: dict[str, Floats] = field(default_factory=dict)  # each one's held-out predictions
    unmixed: set[str] = field(default_factory=set)

    @property
    def mixed(self) -> dict[str, Floats]:
        return {name: held for name, held in self.held.items() if name not in self.unmixed}

    def fit_plan(self, plan: Plan, deadline: Deadline | None) -> list[str]:
        """Returns what a time limit changed, in words."""
        if deadline is None:
            for name in tracked("Fitting candidates", plan.candidates, len(plan.candidates)):
                if self._is_promising(name, plan):
                    self._fit(name, plan.candidates[name])
            self._settle_forests(plan)
            return []
        if changes := self._fit_by(deadline, plan):
            return [f"To keep to the time limit, it {', and '.join(changes)}."]
        with task("Fitting further candidates"):
            return self._fit_further(deadline, plan)

    def _fit(self, name: str, params: dict[str, Any], repeat: int = 0) -> None:
        """Each `repeat` draws other folds, unless there is only one: all must share its rows."""
        model = self.make(name.partition(" #")[0], self.seed + repeat, params)
        seed = self.seed + repeat * self._has_folds
        self.held[name] = fit_candidate(model, self.data, seed)
        self.models[name] = model

    @cached_property
    def _has_folds(self) -> bool:
        return len(self.data.folds(0)) > 1

    def _beats(self, name: str, other: str) -> bool:
        """On the rows that both held out."""
        shared = 0 * (self.held[name] + self.held[other])  # NaN in the other rows
        first, second = (self.loss({own: self.held[own] + shared}) for own in (name, other))
        return first < second

    def _is_promising(self, name: str, plan: Plan) -> bool:
        """A second booster learns how columns act together. That is no use on a large table where
        the first does no better than a sum of shapes.
        """
        if name != EXTRA_BOOSTER or not plan.boosting_first or {BOOSTER, ADDITIVE} - {*self.held}:
            return True
        return self._beats(BOOSTER, ADDITIVE)

    def _settle_forests(self, plan: Plan) -> None:
        """Fully grown trees answer as near neighbours do. Where that adds little to the boosters,
        the small forest stays out, since it would be most of the file. Elsewhere more are grown.
        """
        for name in [name for name in plan.on_trial if name in self.models]:
            others = {n: held for n, held in self.mixed.items() if n != name}
            if others and self.loss(self.mixed) > (1 - _FOREST_GAIN) * self.loss(others):
                self.unmixed.add(name)
        for name, forests in plan.on_trial.items():
            if name in self.mixed:
                for forest, params in forests.items():
                    self._fit(forest, params)

    def _fit_by(self, deadline: Deadline, plan: Plan) -> list[str]:
        """First a quick candidate, so that there is a model. Returns what had to be given up."""
        began, (quick, params), names = now(), plan.quick, plan.most_useful_first
        self._fit(quick, params)
        unit, first = now() - began, names[0]
        deadline.end -= _KEPT_BACK * unit
        single = deadline.remaining < _FOR_FOLDS * unit and self._has_folds
        trees_a_second = _TREES_SHARE * params.get("n_estimators", math.inf) / max(unit, 1e-9)
        hurried, needless = {}, []
        for name in tracked("Fitting candidates", names, len(names)):
            seconds = deadline.remaining * (_FIRST_SHARE if name == first != names[-1] else 1)
            if not self._is_promising(name, plan):
                needless.append(name)
            elif seconds >= unit * (_LEAST if is_booster(name) else 1):
                began, params = now(), plan.candidates[name]
                less = self._cheaper(name, params, single, trees_a_second * seconds)
                whole = _in_time(seconds, partial(self._fit, name, params | less))
                hurried[name] = name in self.models and (bool(less) or not whole)
                if whole and "n_folds" in less and deadline.remaining > _REFIT * (now() - began):
                    single = not _in_time(deadline.remaining, partial(self._fit, name, params))
                    hurried[name] = single
        if first in self.models:
            # The quick one answers for few rows, to which the mixture would be held.
            worse = first if hurried[first] and self._beats(quick, first) else quick
            del self.models[worse], self.held[worse]
        left_out = [name for name in names if name not in (*self.models, *needless)]
        cut = [name for name in self.models if hurried.get(name)]
        changes = [f"left out {listed(left_out)}"] * bool(left_out)
        changes += [f"gave {listed(cut)} fewer trees or folds"] * bool(cut)
        if not left_out and not _in_time(deadline.remaining, partial(self._settle_forests, plan)):
            changes.append("grew smaller forests")
        return changes

    def _cheaper(
        self, name: str, params: dict[str, Any], single: bool, trees: float
    ) -> dict[str, Any]:
        """A booster may get a `single` fold, and a forest only as many `trees` as time allows."""
        if is_booster(name):
            return {"n_folds": 1} if single else {}
        wanted = getattr(self.make(name, self.seed, params), "n_estimators", 0)
        return {"n_estimators": max(int(trees), 1)} if trees < wanted else {}

    def _fit_further(self, deadline: Deadline, plan: Plan) -> list[str]:
        least, before, idle, why = self.loss(self.mixed), len(self.models), 0, ""
        for repeat, (name, params) in enumerate(plan.further, 1):
            if not _in_time(deadline.remaining, partial(self._fit, name, params, repeat)):
                why = ", and stopped at the limit"
                break
            loss = self.loss(self.mixed)
            idle, least = 0 if loss < least * (1 - _LEAST_GAIN) else idle + 1, min(least, loss)
            if idle == _PATIENCE:
                why = ", and stopped when more gained nothing"
                break
        tried = len(self.models) - before
        return [f"With the time left it tried {counted(tried, 'further candidate')}{why}."] * bool(
            tried
        )


def _in_time(seconds: float, work: Callable[[], None]) -> bool:
    """Whether the work was done in full. What cannot be hurried is given up."""
    try:
        with within(seconds) as own:
            check()
            work()
    except OutOfTime:
        return False
    return not own.hurried
