"""Estimators for the loop: each is a model together with the rows in the form that it takes.

- woodgrain's own models read the table themselves.
- A Pipeline, or a search or wrapper around one, gets the rows as they were given, since its steps
  may pick columns by name. If it refuses their text or missing values, it is treated like the
  next kind.
- Any other model gets numbers: encoded, filled and scaled as learnt from the training rows.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter
from threadpoolctl import threadpool_limits

from woodgrain._base.arrays import Array, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns, as_block
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableEstimator
from woodgrain.data.missing import with_indicators
from woodgrain.data.problem import Problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.data.structure import Structure
from woodgrain.registry import described, light

Methods = Iterable[Any] | Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Estimator:
    """A model that is never fitted itself, and all the rows that its copies learn and predict."""

    name: str
    model: Any
    X: Any  # an array, a frame or `Columns`
    y: Array  # positions in `classes`, or numbers
    classes: Array | None  # as the model is to see them; None for numbers
    structure: Structure = field(default_factory=Structure)
    scale: str | None = None  # if given, the model gets encoded numbers on this scale
    refusal: Exception | None = None  # why a Pipeline does not get the table as given
    nested: bool = False  # as `Training.nested`

    @property
    def decides(self) -> bool:
        """Whether its own answers must stand: it has no probabilities, or weights the classes."""
        params = self.model.get_params()
        weighted = any(name.endswith("class_weight") and value for name, value in params.items())
        return weighted or not hasattr(self.model, "predict_proba")

    def thread_limit(self) -> AbstractContextManager[Any]:
        """Each fit gets one thread, also where a user's model would start OpenMP's."""
        return nullcontext() if is_own(self.model) else threadpool_limits(1, "openmp")

    @property
    def note(self) -> str | None:
        if self.refusal is None:
            return None
        return (
            f"Method {self.name!r} got coded columns, since it refused the table as given: "
            f"{_first_line(self.refusal)}"
        )

    def inputs(self, train: Ints, test: Ints) -> tuple[Any, Any]:
        X_train, X_test = _take(self.X, train), _take(self.X, test)
        if self.scale is None:
            return X_train, X_test
        encoder = Encoder.learn(X_train, self.scale)
        encoder = with_indicators(encoder, X_train, self.y[train], self.classes is not None)
        return encoder.apply(X_train), encoder.apply(X_test)

    def fit(self, X: Any, rows: Ints, seed: int) -> tuple[Any, Ints, Array]:
        """A copy fitted to `rows`, the classes that it saw, and the labels it knows them by."""
        structure = self.structure.take(rows)
        if self.classes is None:
            none = np.zeros(0, np.int64)
            return self._fitted(self._unfitted(seed), X, self.y[rows], structure), none, none
        seen, y = np.unique(self.y[rows], return_inverse=True)
        labels = np.arange(len(seen)) if self._counts_classes else self.classes[seen]
        # Many classifiers refuse a single class.
        model = self._unfitted(seed) if len(seen) > 1 else DummyClassifier()
        return self._fitted(model, X, labels[y], structure), seen, labels

    def _fitted(self, model: Any, X: Any, y: Array, structure: Structure) -> Any:
        if self.nested and is_own(model):
            data = model._training(X, y, RowArguments(**structure.keywords))
            model._learn(data._replace(nested=True))
            return model
        if isinstance(model, TableEstimator):
            return model.fit(X, y, **structure.keywords)
        weights, exposure = structure.weights, structure.exposure
        if exposure is not None:  # the rate, weighted as for a count
            y, weights = (
                y / exposure,
                exposure / exposure.mean() * (1 if weights is None else weights),
            )
        return model.fit(X, y, **({} if weights is None else {_weight_keyword(model): weights}))

    def failure(self, error: Exception) -> InputError:
        if self.refusal is None:
            return InputError(f"Method {self.name!r} failed on part of the rows: {cause_of(error)}")
        return InputError(
            f"Method {self.name!r} failed on the table as given: "
            f"{_first_line(self.refusal).rstrip('.')}. On coded columns it failed too: "
            f"{cause_of(error)}"
        )

    def _unfitted(self, seed: int) -> Any:
        if self._plain is None:
            return fresh(self.model, seed)
        model = copy(self._plain)
        if getattr(self.model, "random_state", 0) is None:
            model.random_state = seed
        return model

    @cached_property
    def _counts_classes(self) -> bool:
        """XGBoost takes no labels but 0, 1, 2 and so on, without a gap."""
        kinds = (kind for part in _parts(self.model) for kind in type(part).__mro__)
        return self._plain is None and any(k.__module__.startswith("xgboost.") for k in kinds)

    @cached_property
    def _plain(self) -> Any:
        """A model to copy, if it is woodgrain's and its settings can be shared.

        Cloning takes as long as growing a small forest.
        """
        if not is_own(self.model):
            return None
        settings = self.model.get_params().values()
        shareable = all(isinstance(value, str | int | float | None) for value in settings)
        return fresh(self.model, 0) if shareable else None


def as_methods(methods: Methods, task: str = "classification") -> dict[str, Any]:
    """Each method's registered name or model, by label."""
    if isinstance(methods, Mapping):
        pairs = [(str(label), method) for label, method in methods.items()]
    else:
        alone = isinstance(methods, str | BaseEstimator) or not isinstance(methods, Iterable)
        given = [methods] if alone else methods
        pairs = [(m if isinstance(m, str) else type(m).__name__, m) for m in given]
    if not pairs:
        raise InputError("There are no methods to compare. Name at least one.")
    if repeated := [label for label, count in Counter(p[0] for p in pairs).items() if count > 1]:
        raise InputError(f"Method {listed(repeated)} is named more than once.")
    kind = "regressor" if task == "regression" else "classifier"
    for label, method in pairs:
        if not (isinstance(method, str) or _kind(method) == kind):
            raise InputError(
                f"Method {label!r} must be a method's name or an instance of a scikit-learn "
                f"{kind}, not {method!r}."
            )
    return dict(pairs)


def bind(
    name: str,
    method: Any,
    problem: Problem,
    scale: str = "range",
    X: Any = None,
    scoring: str | None = None,
) -> Estimator:
    """A method's name or model, on `problem`. `X` is the input as given, if it is at hand.

    A regressor that is given by name aims at `scoring`, unless the name sets a score of its own.
    """
    columns, regression = problem.columns, problem.task == "regression"
    classes = None if regression else np.arange(len(problem.classes))
    if isinstance(method, str):
        aims = {"scoring": scoring} if regression else {}
        model = described(method, problem.task, scale=scale, **aims)
        return Estimator(name, model, columns, problem.y, classes, problem.structure)
    # The real labels let a class_weight name its classes, but scikit-learn refuses decimals.
    if not regression and not (problem.classes.dtype.kind == "f" and (problem.classes % 1).any()):
        classes = problem.classes
    bound = Estimator(name, method, columns, problem.y, classes, problem.structure)
    if isinstance(method, TableEstimator):
        return bound
    try:
        parts = _parts(method)
    except Exception as error:
        raise InputError(f"Method {name!r} cannot be copied: {cause_of(error)}") from error
    from sklearn.pipeline import Pipeline  # slow to import, and no use to a loaded model

    if not any(isinstance(part, Pipeline) for part in parts):
        return replace(bound, scale=scale)
    if X is None or isinstance(X, Columns):
        given = replace(bound, X=columns.to_frame())
    else:
        given = replace(bound, X=_take(X if hasattr(X, "columns") else as_block(X), problem.rows))
    refusal = _refusal(given, columns)
    return given if refusal is None else replace(bound, scale=scale, refusal=refusal)


def bind_light(name: str, problem: Problem, scoring: str | None = None) -> Estimator:
    """A registered method with its preset for a quick fit."""
    aims = {"scoring": scoring} if problem.task == "regression" else {}
    return replace(bind(name, name, problem), model=light(name, problem.task, **aims))


def cause_of(error: BaseException) -> str:
    """An error in words. A ValueError's text stands alone; another may be only a key or a name."""
    return str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"


def _first_line(error: Exception) -> str:
    """With its cause, where scikit-learn keeps the name of a column that it did not find."""
    line = cause_of(error).strip().partition("\n")[0]
    return f"{line} ({error.__cause__})" if isinstance(error.__cause__, KeyError) else line


def _kind(method: Any) -> str | None:
    """CatBoost's models have scikit-learn's tags, but not its base class."""
    tagged = hasattr(method, "__sklearn_tags__") and not isinstance(method, type)
    return get_tags(method).estimator_type if tagged else None


def fresh(model: Any, seed: int) -> Any:
    """An unfitted copy that works on one thread, seeded wherever the user left the seed open."""
    settings, params = {}, model.get_params()
    for name, value in params.items():
        owner, _, kind = name.rpartition("__")
        # None is one thread in scikit-learn, and every core in LightGBM and XGBoost.
        serial = type(params.get(owner, model)).__module__.startswith(("sklearn.", "woodgrain."))
        if kind == "random_state" and value is None:
            settings[name] = seed
        elif kind in ("n_jobs", "thread_count") and not (value is None and serial):
            settings[name] = 1
    return clone(model).set_params(**settings)


def _weight_keyword(model: Any) -> str:
    if steps := getattr(model, "steps", None):  # a Pipeline
        return f"{steps[-1][0]}__{_weight_keyword(steps[-1][1])}"
    if has_fit_parameter(model, "sample_weight"):
        return "sample_weight"
    if getattr(model, "estimator", None) is None:
        raise InputError(f"{type(model).__name__} takes no weights, and so no exposure either.")
    return _weight_keyword(model.estimator)  # a search passes it on


def is_own(model: Any) -> bool:
    return type(model).__module__.startswith("woodgrain.")


def _parts(model: Any) -> tuple[Any, ...]:
    return model, *model.get_params().values()


def _take(X: Any, rows: Ints) -> Any:
    return X.take(rows) if isinstance(X, Columns) else getattr(X, "iloc", X)[rows]


def _refusal(estimator: Estimator, columns: Columns) -> Exception | None:
    """Why a model cannot learn from the table's text or missing values. This fit is dropped."""
    if all(levels is None for levels in columns.levels) and not np.isnan(columns.values).any():
        return None
    try:
        estimator.fit(estimator.X, np.arange(len(columns)), 0)
    except MemoryError:
        raise
    except Exception as error:  # the note or the failure reports it
        return error
    return None
