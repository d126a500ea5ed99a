"""The candidates that `auto` tries on a table of some size, and their held-out answers."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, listed
from woodgrain.data.columns import Columns
from woodgrain.data.estimator import FEWEST_TO_HOLD_OUT, Training
from woodgrain.data.kinds.category import FEW_VALUES, LEAST_ROWS, MOST_VALUES
from woodgrain.data.many_levels import MOST_CLASSES_FOR_STATISTICS
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.testing import fit_and_test
from woodgrain.models.trend import has_trend
from woodgrain.registry import described, method_class

FOREST, BOOSTER, EXTRA_BOOSTER = "oblique-forest", "boosted-forest", "extra-boosted-forest"
ADDITIVE = "additive"
MOST_CLASSES_TO_BOOST = 30  # each needs trees of its own
_MOST_CLASSES_TO_BOOST_FIRST = 10  # with more, a forest gets further in a short time
_FEWEST_TO_BOOST = 200
_MOST_SMALL_WORK = 300  # columns × classes; beyond, boosting would take most of a small fit's time
_MOST_PAIRS = 20  # of the additive model, for all classes together
_MOST_ADDITIVE_WORK = 100  # columns × shapes for each; beyond, it is slow and seldom helps
_SMALL, _HUGE = 2000, 200_000  # rows
_MOST_LINEAR_TERMS, _MOST_LINEAR_CELLS = 300, 5e7  # beyond, it would cost more than boosting
_MOST_CELLS_WITH_TEXT = 2e7
_FIRST_TREES, _ROUNDS = 30, 400
_HALF_LIFE, _PLAIN = 0.15, {"pairs": False, "directions": False}
_FURTHER: tuple[dict[str, Any], ...] = (
    {"n_folds": 10},
    {"learning_rate": 0.04, "max_leaf_nodes": 96, "min_samples_leaf": 4},
    {"learning_rate": 0.04, "max_leaf_nodes": 6},
    {"learning_rate": 0.03, "n_folds": 10},
    {"pairs": False, "directions": False},
)
_FOREST_SAMPLE, _WHOLE_SAMPLE, _MOST_FOREST_ROWS = 0.6, 0.8, 50_000


class Plan(NamedTuple):
    candidates: dict[str, dict[str, Any]]  # each method's name, and its parameters
    reason: str
    boosting_first: bool = True
    # The small forests, each with what to fit if it helps.
    on_trial: Mapping[str, dict[str, dict[str, Any]]] = {}
    task: str = "classification"

    @property
    def most_useful_first(self) -> list[str]:
        def rank(name: str) -> bool:
            return (is_booster(name) or name == ADDITIVE) != self.boosting_first

        return sorted(self.candidates, key=rank)

    @property
    def quick(self) -> tuple[str, dict[str, Any]]:
        """What is fitted first under a time limit, so that there is always a model."""
        name = self.most_useful_first[0]
        light = method_class(name.partition(":")[0], self.task)._light
        return f"{name} #quick", self.candidates[name] | light

    @property
    def further(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """For time to spare: the boosters again, with other settings and folds."""
        for number, changes in enumerate(_FURTHER, 2):
            for name in self.most_useful_first:
                if is_booster(name):
                    yield f"{name} #{number}", self.candidates[name] | changes


def is_booster(name: str) -> bool:
    return name.partition(":")[0] in (BOOSTER, EXTRA_BOOSTER)


def shapes_a_term(classes: int) -> int:
    """Of the additive model, for each column or pair."""
    return classes if classes > 2 else 1


def additive_params(classes: int) -> dict[str, Any]:
    return {"max_pairs": _MOST_PAIRS // shapes_a_term(classes)}


def plan(data: Training, n_estimators: int, objective: Objective) -> Plan:
    """Forests are the best use of time on few rows, and boosting on many."""
    rows = len(data.y)
    classes = len(np.unique(data.y)) if data.classes else 0
    if rows < FEWEST_TO_HOLD_OUT or classes == 1:
        return Plan({FOREST: {}}, "There are too few rows or classes to choose by.")
    boosts = rows >= _FEWEST_TO_BOOST and classes <= MOST_CLASSES_TO_BOOST
    if rows <= _SMALL and classes > 2:
        boosts &= classes * max(data.columns.shape[1], 30) <= _MOST_SMALL_WORK
    candidates: dict[str, dict[str, Any]] = {FOREST: {}}
    size = min(round(_FOREST_SAMPLE * rows), _MOST_FOREST_ROWS)
    small_forest = {"n_estimators": min(n_estimators, _FIRST_TREES), "max_samples": size}
    if rows > _SMALL and boosts:
        candidates[FOREST] = small_forest
        reason = f"With {rows:,} rows, most of the time goes to boosting."
    elif rows > _SMALL:
        reason = f"With {counted(classes, 'class', 'classes')}, boosting would take too long."
    else:
        others = ("column-forest", "wide-forest") if classes else ()
        candidates |= {name: {} for name in others}
        reason = f"With only {rows:,} rows, forests are tried in full"
        reason += ", and boosting too." if boosts else ", and boosting is not."
    most_levels = max(len(levels or ()) for levels in data.columns.levels)
    if classes > MOST_CLASSES_FOR_STATISTICS and most_levels > FEW_VALUES:
        # One value may mark one small class. Entropy would pass it over for an even cut on noise.
        candidates.pop("column-forest", None)
        candidates = {"column-forest": {"criterion": "gini"}, **candidates}
        candidates[FOREST] = small_forest if rows > _SMALL else {}
    if boosts:
        # For the squared error, the second booster makes better use of the time.
        whole = classes or objective.link == "log" or not _SMALL < rows <= _HUGE
        candidates[BOOSTER] = {} if whole else {"max_iter": _ROUNDS}
        work = data.columns.shape[1] * shapes_a_term(classes)
        plain = objective.quantile is None and not has_trend(data.columns, data.structure)
        if (
            plain
            and rows <= _HUGE
            and work <= _MOST_ADDITIVE_WORK
            and (not classes or rows > _SMALL)
        ):
            candidates[ADDITIVE] = additive_params(classes)
        if rows <= _HUGE and (not classes or rows > _SMALL):
            candidates[EXTRA_BOOSTER] = {}
    if boosts and objective.quantile is not None:
        # Where there is little noise the mean is learnt far better, and the mixture shifts it.
        means = [name for name in (BOOSTER, EXTRA_BOOSTER) if name in candidates]
        candidates |= {f"{name}:scoring=rmse": candidates[name] for name in means}
        candidates.pop(EXTRA_BOOSTER, None)
        if rows > _SMALL:
            candidates[f"{FOREST}:scoring=rmse"] = candidates.pop(FOREST)
    terms = linear_terms(data.columns, classes)
    narrow = terms <= _MOST_LINEAR_TERMS and rows * terms <= _MOST_LINEAR_CELLS * max(classes, 2)
    if any(own.model.width > 1 for own in data.columns.texts.values()):
        narrow |= rows * terms <= _MOST_CELLS_WITH_TEXT  # words add up, so it is worth more time
    if rows <= _SMALL or narrow:
        candidates["logistic" if classes else "linear"] = {"max_extrapolation": 1.0}
    if has_trend(data.columns, data.structure):
        candidates = _in_time_order(candidates, bool(classes))
        reason += " Some candidates carry a trend on, or weigh recent rows more."
    size = min(round(_WHOLE_SAMPLE * rows), _MOST_FOREST_ROWS)
    in_full = {"n_estimators": n_estimators, "max_samples": size}
    # Single columns suit sharp rules, such as those that set a rare class apart.
    also = {"column-forest": in_full} if classes and "column-forest" not in candidates else {}
    on_trial = {
        name: {name: params | in_full} | also
        for name, params in candidates.items()
        if "max_samples" in params
    }
    boosting_first = boosts and rows > _SMALL and classes <= _MOST_CLASSES_TO_BOOST_FIRST
    return Plan(candidates, reason, boosting_first, on_trial)


def monotone_plan(whole: Plan, data: Training, given: bool) -> Plan:
    """Only the candidates that honour monotone constraints. `additive` stands in for the rest."""
    task = "classification" if data.classes else "regression"
    kept = {
        name: params
        for name, params in whole.candidates.items()
        if hasattr(described(str(name), task), "monotonic_cst")
    }
    if not given:
        reason = "Forests cannot honour monotone constraints, so they stay out."
        return Plan({BOOSTER: {}, ADDITIVE: {}} | kept, reason)
    if not kept:
        raise InputError(f"None of {listed(whole.candidates)} can honour monotone constraints.")
    others = [name for name in whole.candidates if name not in kept]
    left_out = f" It leaves out {listed(others)}, which cannot honour monotone constraints."
    return Plan(kept, whole.reason + left_out * bool(others))


def _in_time_order(
    candidates: dict[str, dict[str, Any]], by_class: bool
) -> dict[str, dict[str, Any]]:
    """The forward folds are to choose among a trend, a level, recent rows, and none of these."""
    found, recent = dict(candidates), f"half_life={_HALF_LIFE}"
    if BOOSTER in found and by_class:
        found[f"{BOOSTER}:{recent}"] = found[BOOSTER]
    elif BOOSTER in found:
        second = EXTRA_BOOSTER if EXTRA_BOOSTER in found else BOOSTER
        found[f"{second}:trend=None"] = found.pop(EXTRA_BOOSTER, found[BOOSTER])
        found[f"{second}:trend=level:{recent}"] = {"max_iter": _ROUNDS, **_PLAIN}
        if "max_samples" in found.get(FOREST, {}):  # no bag can test it, so it would take six fits
            del found[FOREST]
    if "linear" in found:
        kinds = [None] + ["level"] * (BOOSTER not in found)
        found |= {f"linear:trend={kind}": found["linear"] for kind in kinds}
    return found


def linear_terms(columns: Columns, classes: int) -> int:
    """About how many weights a linear model learns. A number counts as two classes."""
    sizes = [len(levels or [0]) for levels in columns.levels]
    for j, own in columns.texts.items():  # of a text's values, only those that repeat are levels
        counts = np.unique(columns.values[:, j], return_counts=True)[1]
        sizes[j] = own.model.width + int(np.count_nonzero(counts >= LEAST_ROWS))
    return sum(min(size, MOST_VALUES) for size in sizes) * max(classes, 2)


def fit_candidate(model: Any, data: Training, seed: int) -> Floats:
    """Fit `model` to the same rows. Returns its held-out predictions, on the folds of `seed`."""
    structure, classes = data.fitted_structure, data.target.classes
    if classes is None:
        return fit_and_test(model, data.columns, data.y, structure, seed)
    columns, y = data.columns, data.y
    # A class whose rows have no weight is still one of each member's, by a weightless row.
    if len(absent := np.setdiff1d(np.arange(data.classes), y)):
        rows = np.append(np.arange(len(y)), np.zeros_like(absent))
        weights = np.append(data.weights, np.zeros(len(absent)))
        columns, y = columns.take(rows), np.append(y, absent)
        structure = replace(structure.take(rows), weights=weights)
    return fit_and_test(model, columns, classes[y], structure, seed)[: len(data.y)]
