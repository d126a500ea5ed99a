"""What `fit` says of monotone constraints: who takes them, their cost, and when they look wrong."""

from typing import Any

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import listed
from woodgrain.data.problem import Problem
from woodgrain.diagnosis.finding import Finding
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import Score, choose_positive
from woodgrain.reading.names import find_column

_LEAST_Z = 4.0  # of the residuals' trend against a constraint
# Related columns can take over a constrained one's effect, and leave the residuals a mere hint.
_LEAST_TARGET_Z, _HINT_Z = 6.0, 0.5


def constrain(model: Any, monotonic_cst: Any, method: Any) -> None:
    """Give the model these constraints, if there are any, or refuse them."""
    if monotonic_cst is None or (hasattr(monotonic_cst, "__len__") and not len(monotonic_cst)):
        return
    if not hasattr(model, "monotonic_cst"):
        by_class = hasattr(model, "predict_proba")
        able = ["additive", "boosted-forest", "auto", "logistic" if by_class else "linear"]
        raise InputError(
            f"The method {method if isinstance(method, str) else type(method).__name__!r} cannot "
            f"honour monotone constraints. These can: {listed(able)}."
        )
    keyed = hasattr(monotonic_cst, "items")
    model.monotonic_cst = dict(monotonic_cst.items()) if keyed else monotonic_cst


def of_flags(
    increasing: list[str], decreasing: list[str], problem: Problem, positive: Any
) -> dict[str, int]:
    """`monotonic_cst`, which speaks of the second class, from flags that speak of the positive."""
    found: dict[str, int] = {}
    problem = problem.without_strays()
    first = choose_positive(positive, problem.classes, problem.class_weights) == 0
    rising = -1 if first and len(problem.classes) == 2 else 1
    for flag, columns, sign in (
        ("--increasing", increasing, rising),
        ("--decreasing", decreasing, -rising),
    ):
        for column in columns:
            name = find_column(column, list(problem.columns.names), flag)
            if found.setdefault(name, sign) != sign:
                raise InputError(f"Column {name!r} cannot be both --increasing and --decreasing.")
    return found


def cost_note(score: Score, held: HeldOut, free: HeldOut) -> str:
    """From the held-out predictions with the constraints, and without."""
    shared = np.intersect1d(held.rows, free.rows)
    own, other = (score(one.take(np.isin(one.rows, shared))) for one in (held, free))
    costs = score.loss(own) > score.loss(other) and score.text(own) != score.text(other)
    cost = score.text(abs(own - other)) if costs else "nothing"
    return (
        f"The monotone constraints cost {cost}: the held-out {score.title} "
        f"is {score.text(own)} with them, and {score.text(other)} without."
    )


def contradictions(model: Any, problem: Problem, held: HeldOut, balanced: bool) -> list[Finding]:
    """The constraints against which the held-out residuals or the target clearly trend."""
    found, groups = [], problem.structure.groups
    residuals, weights = _residuals(model, held), held.weights
    target = (
        pd.Series(held.y if held.exposure is None else held.y / held.exposure).rank().to_numpy()
    )
    if balanced:
        weights = weights / held.class_weights[held.y]
    for j, sign in model._constraints.items():
        cells = problem.columns.values[held.rows, j]
        if not (known := ~np.isnan(cells)).any():
            continue
        ranks, own = pd.Series(cells[known]).rank(pct=True).to_numpy(), weights[known]
        clusters = None if groups is None else groups[held.rows][known]
        z, of_target = (
            -sign * _trend(ranks, values[known], own, clusters) for values in (residuals, target)
        )
        if z > _LEAST_Z or (of_target > _LEAST_TARGET_Z and z > _HINT_Z):
            name = problem.columns.names[j]
            subject, rises = direction(model, sign, held.positive)
            message = (
                f"The data runs against the constraint on {name!r}: {subject} may only "
                f"{'rise' if rises else 'fall'} with it, but in these rows it clearly "
                f"{'falls' if rises else 'rises'}."
            )
            action = (
                "Check the direction, and whether a code such as -9 stands for a missing value."
            )
            found.append(
                Finding("constraint", "warning", (name,), message, action, {"z": float(z)})
            )
    return found


def _trend(ranks: Floats, values: Floats, weights: Floats, groups: Ints | None) -> float:
    """The z of a score test that the values rise with the ranks."""
    parts = weights * np.prod([v - np.average(v, weights=weights) for v in (ranks, values)], axis=0)
    parts = parts if groups is None else np.bincount(groups, parts).astype(np.float64)
    return float(parts.sum() / (np.sqrt(parts @ parts) + 1e-12))


def direction(model: Any, sign: int, positive: int | None) -> tuple[str, bool]:
    """What a constraint is said of, and whether that rises."""
    if not hasattr(model, "classes_"):
        return "the prediction", sign > 0
    first = positive == 0 or len(model.classes_) == 1
    return f"the probability of {str(model.classes_[1 - first])!r}", (sign > 0) != first


def _residuals(model: Any, held: HeldOut) -> Floats:
    if held.classes:
        return (held.y == 1) - held.probabilities[:, -1]
    misses = held.y - held.predicted
    if model._objective.quantile is not None:
        return np.sign(misses)
    if model._output.log1p:
        misses = np.log1p(held.y) - np.log1p(held.predicted)
    return misses / (np.abs(misses).max() or 1)
