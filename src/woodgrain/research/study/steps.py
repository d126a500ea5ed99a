"""What is done to one problem. A step's fields are its settings, and go into its key."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from woodgrain.complexity.measuring import measure_problem
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.evaluation.compare import compare_problem
from woodgrain.evaluation.estimators import is_own
from woodgrain.registry import method_class
from woodgrain.research.study.keys import Fields
from woodgrain.research.study.store import Record

# Its record has JSON's own types only, so that a stored one equals a fresh one.
Step = Callable[[Problem, Encoder, int], Record]

# A key holds no version of ours, so that an upgrade keeps the results that it does not change.
# When results do change, raise the `_revision` of the method's class, or this for every step.
_REVISION = "0.1.0"
# Keys hold the module that a class was first released in, and its later parameters only if set.
_FIRST_MODULES = {
    "BaggedForestClassifier": "woodgrain.ensemble.bagging",
    "SubspaceForestClassifier": "woodgrain.ensemble.subspace",
    "ObliqueForestClassifier": "woodgrain.ensemble.oblique",
    "LogisticClassifier": "woodgrain.classic.wrapped",
}
_LATER_PARAMETERS = ("scoring", "monotonic_cst", "max_extrapolation")


def settings_of(step: Step) -> tuple[Any, ...]:
    """All that decides a step's results, but for the rows."""
    if isinstance(step, MeasureStep):
        return _REVISION, Fields("woodgrain.compare.study.steps.Measuring", vars(step))
    if not isinstance(step, CompareStep):
        return (step,)
    method = step.method
    kind = method_class(method.partition(":")[0]) if isinstance(method, str) else type(method)
    # Inside a pipeline or a user's class, a model of ours is known by woodgrain's version instead.
    if not isinstance(method, str) and is_own(method):
        params = {
            name: value
            for name, value in vars(method).items()
            if value is not None or name not in _LATER_PARAMETERS
        }
        module = _FIRST_MODULES.get(kind.__name__, kind.__module__)
        method = Fields(f"{module}.{kind.__name__}", params)
    fields = Fields("woodgrain.compare.study.steps.Trying", vars(step) | {"method": method})
    revision = getattr(kind, "_revision", None)
    return (_REVISION, fields) if revision is None else (_REVISION, fields, revision)


@dataclass(frozen=True, eq=False)
class MeasureStep:
    measures: tuple[str, ...]
    scale: str
    seed: int

    def __call__(self, problem: Problem, encoder: Encoder, n_jobs: int) -> Record:
        profile = measure_problem(
            problem,
            self.measures,
            encoder=encoder,
            separable=True,
            scale=self.scale,
            random_state=self.seed,
            n_jobs=n_jobs,
        )
        return {
            "rows": int(profile.rows),
            "dimensions": int(profile.dimensions),
            "separable": bool(profile.pairs["separable"].all()),
            "values": {name: float(value) for name, value in profile.values.items()},
            "reasons": profile.reasons,
        }


@dataclass(frozen=True, eq=False)
class CompareStep:
    """One method alone. The halvings depend only on the seed, so all methods still share them."""

    method: Any
    scale: str
    stratify: bool
    seed: int

    def __call__(self, problem: Problem, encoder: Encoder, n_jobs: int) -> Record:
        # The measures see a missing number only as its fill, and so do the methods set beside them.
        found = compare_problem(
            replace(problem, columns=replace(problem.columns, marks_missing=False)),
            [self.method],
            stratify=self.stratify,
            scale=self.scale,
            random_state=self.seed,
            n_jobs=n_jobs,
        )
        name = found.best
        return {
            "error": found.errors[name],
            "balanced_error": found.balanced_errors[name],
            "baseline": found.baseline,
            "recalls": list(found.recalls[name].values()),
            "halvings": found.halvings[name],
            "halves": found._halves[name].tolist(),
        }
