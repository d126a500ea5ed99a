"""Fitting `auto`'s candidates: all those of its plan, or as many as a time limit allows."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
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
# scores; the least in which any other candidate is tried; and the least for five folds.
_KEPT_BACK, _LEAST, _FOR_FOLDS = 1.5, 3, 25
_FIRST_SHARE = 0.75  # of the time, for the most useful candidate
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
            return [self._fit_further(deadline, plan)]

    def _fit(self, name: str, params: dict[str, Any], repeat: int = 0) -> None:
        """Each `repeat` draws other folds."""
        model = self.make(name.partition(" #")[0], self.seed + repeat, params)
        self.held[name] = fit_candidate(model, self.data, self.seed + repeat)
        self.models[name] = model

    def _is_promising(self, name: str, plan: Plan) -> bool:
        """A second booster learns how columns act together. That is no use on a large table where
        the first does no better than a sum of shapes.
        """
        if name != EXTRA_BOOSTER or not plan.boosting_first or {BOOSTER, ADDITIVE} - {*self.held}:
            return True
        boosted, additive = (self.loss({own: self.held[own]}) for own in (BOOSTER, ADDITIVE))
        return boosted < additive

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
        unit, hurried, needless = now() - began, [], []
        deadline.end -= _KEPT_BACK * unit
        # Beyond some size a booster has one fold anyway.
        single = deadline.remaining < _FOR_FOLDS * unit and len(self.data.folds(0)) > 1
        for name in tracked("Fitting candidates", names, len(names)):
            if not self._is_promising(name, plan):
                needless.append(name)
                continue
            one_fold = single and is_booster(name)
            params = plan.candidates[name] | ({"n_folds": 1} if one_fold else {})
            seconds = deadline.remaining * (_FIRST_SHARE if name == names[0] != names[-1] else 1)
            if seconds >= _LEAST * unit or not is_booster(name):
                whole = _in_time(seconds, partial(self._fit, name, params))
                hurried += [name] * (name in self.models and (one_fold or not whole))
        if names[0] in self.models:  # it answers for few rows, to which the mixture would be held
            del self.models[quick], self.held[quick]
        left_out = [name for name in names if name not in (*self.models, *needless)]
        changes = [f"left out {listed(left_out)}"] * bool(left_out)
        changes += [f"gave {listed(hurried)} fewer rounds or folds"] * bool(hurried)
        if not left_out and not _in_time(deadline.remaining, partial(self._settle_forests, plan)):
            changes.append("grew fewer trees")
        return changes

    def _fit_further(self, deadline: Deadline, plan: Plan) -> str:
        least, before, idle, in_time = self.loss(self.mixed), len(self.models), 0, True
        for repeat, (name, params) in enumerate(plan.further, 1):
            in_time = _in_time(deadline.remaining, partial(self._fit, name, params, repeat))
            if not in_time:
                break
            loss = self.loss(self.mixed)
            idle, least = 0 if loss < least * (1 - _LEAST_GAIN) else idle + 1, min(least, loss)
            if idle == _PATIENCE:
                break
        tried = counted(len(self.models) - before, "further candidate")
        why = "when more gained nothing" if in_time else "at the limit"
        return f"With the time left it tried {tried}, and stopped {why}."


def _in_time(seconds: float, work: Callable[[], None]) -> bool:
    """Whether the work was done in full. What cannot be hurried is given up."""
    try:
        with within(seconds) as own:
            check()
            work()
    except OutOfTime:
        return False
    return not own.hurried
