"""What every stored model has: its method, parameters, classes and encoder."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.base import is_classifier

from woodgrain._base.errors import InputError
from woodgrain._base.results import plain
from woodgrain._base.stored import Fields, Stored, form, require
from woodgrain.data.decision import Decision
from woodgrain.data.estimator import TableRegressor
from woodgrain.data.summary import Summary
from woodgrain.data.time_order import Horizon
from woodgrain.evaluation.scores import SCORES
from woodgrain.models.intervals import Intervals
from woodgrain.models.output import Output
from woodgrain.models.regressor import Regressor
from woodgrain.models.trend import Trend
from woodgrain.reading.notation import Notation
from woodgrain.registry import BY_TASK, method_class
from woodgrain.store.encoder import dump_encoder, read_encoder
from woodgrain.store.parts import (
    dump_classes,
    dump_evaluation,
    read_classes,
    read_evaluation,
    read_findings,
)


def method_of(model: Any) -> str:
    """The name of the model's class, or of a preset of it that the model follows."""
    task = _task_of(model)
    for method, entry in reversed(BY_TASK[task].items()):
        if type(model) is method_class(method, task) and all(
            getattr(model, name) == value for name, value in entry.preset
        ):
            return method
    raise InputError(
        f"A model file cannot hold a {type(model).__name__}, which is not one of woodgrain's "
        "methods. Use pickle for it."
    )


def _task_of(model: Any) -> str:
    return "regression" if isinstance(model, TableRegressor) else "classification"


def dump_model(model: Any) -> Stored:
    file = Fields(model, _dump_unfitted(model), False, dump_model, read_model)
    if not hasattr(model, "_encoder"):
        raise InputError("This model is not fitted yet. Call fit before save.")
    _fitted(model, file)
    return file.stored


def read_model(stored: Stored) -> Any:
    model = _read_unfitted(stored)
    _fitted(model, Fields(model, stored, True, dump_model, read_model))
    return model


def _fitted(model: Any, file: Fields) -> None:
    classes = file.field("classes_", read_classes, dump_classes) if is_classifier(model) else None
    encoder = file.field("_encoder", read_encoder, dump_encoder, key="coding")
    if file.loading:
        model._adopt(encoder, classes)
    file.part("_notation", Notation, key="habits", optional=True)
    file.part("_summary", Summary, encoder.schema, optional=True)
    file.part("_horizon", Horizon, len(encoder.names), optional=True)
    if trend := file.field("_trend", _read_trend, _dump_trend, optional=True):
        own, outputs = trend.encoder, 1 if classes is None else len(classes)
        fits = own.names == encoder.names[: len(own.names)] and own.width == outputs
        require(fits and own.types == encoder.types[: len(own.names)], "its trend does not fit it")
    file.field("_target_name", str, optional=True)
    named = file.field("_row_columns", lambda own: {k: str(own[k]) for k in own}, optional=True)
    require({*named} <= {"groups", "sample_weight"}, "a column has an unknown role")
    positive = None
    if isinstance(model, Regressor):
        file.part("_intervals", Intervals, encoder.width, optional=True)
        file.part("_output", Output, len(encoder.names), optional=True)
        require(
            SCORES[file.field("_fitted_scoring", str, optional=True)].task == "regression",
            "it has no score",
        )
    elif classes is not None:
        file.part("_decision", Decision, len(classes), optional=True)
        if len(classes) == 2:
            require(
                file.field("_positive", int, optional=True) in (None, 0, 1), "it has no such class"
            )
            positive = None if model._positive is None else classes.tolist()[model._positive]
        if file.loading and (threshold := file.stored.get("threshold")) is not None:  # version 2
            require(positive is not None and 0 <= threshold <= 1, "its decision rule is impossible")
            model._decision = Decision.at_threshold(threshold, model._positive)
    task = _task_of(model)
    read, dump = (
        partial(read_evaluation, task=task, positive=positive),
        partial(dump_evaluation, task=task),
    )
    file.field("evaluation_", read, dump, key="expected", optional=True)
    if file.field("findings_", read_findings, plain, optional=True) is not None and file.loading:
        vars(model).setdefault("evaluation_", None)
    form(model, file)


def _dump_trend(trend: Trend) -> Stored:
    return {"coding": dump_encoder(trend.encoder), "multiplies": trend.multiplies}


def _read_trend(stored: Stored) -> Trend:
    return Trend(read_encoder(stored["coding"]), bool(stored["multiplies"]))


def _dump_unfitted(model: Any) -> Stored:
    method, params = method_of(model), model.get_params(deep=False)
    stored = {name: _dump_param(params[name]) for name in params}
    return {"method": method, "task": _task_of(model), "params": stored}


def _read_unfitted(stored: Stored) -> Any:
    task = stored.get("task", "classification")  # version 1 had no other
    require(stored["method"] in BY_TASK.get(task, ()), "it names no known method")
    params = {name: _read_param(value) for name, value in stored["params"].items()}
    return method_class(stored["method"], task)(**params)


def _dump_param(value: Any) -> Any:
    if isinstance(value, np.random.RandomState | np.random.Generator):
        return None  # it has moved on since the fit, so it would not repeat that fit anyway
    if callable(value):
        return True  # a scoring function for `oob_score`: code is never stored
    if hasattr(value, "get_params"):
        return _dump_unfitted(value)
    if isinstance(value, dict):
        return {"pairs": list(value.items())}  # JSON would turn the keys into text
    return sorted(value) if isinstance(value, set | frozenset) else value


def _read_param(value: Any) -> Any:
    if not isinstance(value, dict):
        return tuple(value) if isinstance(value, list) else value
    if "tree" in value:  # the only estimator that a parameter held in version 1
        value = {"method": "tree", "params": value["tree"]}
    return _read_unfitted(value) if "method" in value else dict(value["pairs"])
