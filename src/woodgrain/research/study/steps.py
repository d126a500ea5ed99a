"""What is done to one problem. A step's fields are its settings, and go into its key."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

from woodgrain.complexity.measuring import measure_problem
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import Problem
from woodgrain.evaluation.compare import compare_problem
from woodgrain.registry import method_class
from woodgrain.research.study.store import Record

# Its record has JSON's own types only, so that a stored one equals a fresh one.
Step = Callable[[Problem, Encoder, int], Record]

# Raise a method's number when its results change within one version of woodgrain.
_REVISIONS = {"auto": 2}


def revisions(step: Step) -> list[tuple[str, int]]:
    """Those of the methods that a step fits. They go into its key, beside the version."""
    method = getattr(step, "method", "")
    if isinstance(method, str):
        names = {method.partition(":")[0]}
    else:
        kinds = tuple(map(type, (method, *method.get_params().values())))
        names = {name for name in _REVISIONS if method_class(name) in kinds}
    return [(name, number) for name, number in _REVISIONS.items() if name in names]


@dataclass(frozen=True, eq=False)
class MeasureStep:
    _stored_as = "woodgrain.compare.study.steps.Measuring"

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
    """One method alone. The halvings hang only on the seed, so all methods still share them."""

    _stored_as = "woodgrain.compare.study.steps.Trying"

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
