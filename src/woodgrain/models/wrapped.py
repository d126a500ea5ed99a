"""The base of the models that give an encoded table to one of scikit-learn's estimators."""

from contextlib import nullcontext
from functools import partial
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._base.stored import (
    Fields,
    dump_part,
    positions,
    read_part,
    require,
)
from woodgrain._base.threads import spans
from woodgrain._base.warning_filters import ignoring
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.models.centring import Centring
from woodgrain.models.parameters import parameters

SEEDS = 2**32  # scikit-learn takes none larger
_BLOCK = 4096  # rows predicted at a time


def fitted(estimator: Any, X: Floats, y: Any, weights: Floats) -> Any:
    """`estimator` after learning. Its refusal of a parameter becomes an `InputError`."""
    extra = {} if (weights == 1).all() else {"sample_weight": weights}
    # With so many classes, scikit-learn would ask whether the task is not regression.
    many = y.dtype.kind != "f" and 2 * len(np.unique(y)) > len(y)
    try:
        with ignoring(UserWarning) if many else nullcontext():
            return estimator.fit(X, y, **extra)
    except ValueError as error:
        raise InputError(str(error)) from error


@parameters
class Wrapped(TableClassifier):
    """A subclass names the estimator, which is kept as `estimator_` once fitted.

    It learns from encoded, scaled and centred columns, and from class numbers.
    """

    scale: str = "range"

    def _estimator(self, data: Training) -> Any:
        raise NotImplementedError

    def _fit(self, data: Training) -> None:
        self._centring = Centring.learn(data.X, data.weights)
        estimator = self._estimator(data)
        if (data.y == data.y[0]).all():  # some refuse a single class
            estimator = DummyClassifier()
        self.estimator_ = fitted(estimator, self._centring.apply(data.X), data.y, data.weights)
        self.n_iter_ = int(np.max(getattr(estimator, "n_iter_", 1)))

    def _proba(self, X: Floats) -> Floats:
        proba = np.zeros((len(X), len(self.classes_)))
        for rows in spans(len(X), _BLOCK):
            proba[rows, self.estimator_.classes_] = self._shares(self._centring.apply(X[rows]))
        return proba

    def _shares(self, X: Floats) -> Floats:
        return self.estimator_.predict_proba(X)


def wrapped_form(model: Wrapped, file: Fields, blank: Any) -> Fields | None:
    """The fields of scikit-learn's estimator, unless it saw one class and so has none."""
    require(not model._encoder.keeps_missing, "it does not fill missing values")
    width = model._encoder.width
    if file.loading:
        model._centring, model.estimator_ = read_part(Centring, file.stored, width), blank
        blank.n_features_in_ = width
    else:
        file.stored.update(dump_part(model._centring, width))
    inner = Fields(model.estimator_, file.stored, file.loading)
    seen = inner.field("classes_", partial(positions, count=model.n_classes_), key="seen")
    if len(seen) == 1:
        model.estimator_ = constant(seen, width)
    return inner if len(seen) > 1 else None


def n_scores(estimator: Any) -> int:
    return 1 if len(estimator.classes_) == 2 else len(estimator.classes_)


def constant(classes: Ints, width: int) -> Any:
    return DummyClassifier().fit(np.zeros((1, width)), classes)
