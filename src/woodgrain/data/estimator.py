"""The base of every estimator: it checks and encodes its own input."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import DriftWarning, InputError
from woodgrain._base.threads import spans
from woodgrain._base.words import listed
from woodgrain.data.cells import spelling
from woodgrain.data.columns import Columns, as_columns
from woodgrain.data.drift_warning import drift_note
from woodgrain.data.encoder import Encoder
from woodgrain.data.many_levels import encode_training, level_statistics, with_statistics
from woodgrain.data.summary import Summary
from woodgrain.reading.labels import (
    as_labels,
    as_values,
    check_varies,
    choose_task,
    unlabelled_note,
)
from woodgrain.reading.notation import Notation

_OF_ONE_FIT = (
    *("_notation", "_summary", "_target_name", "_expected", "_positive", "_threshold"),
    "feature_names_in_",
)

_BLOCK_CELLS = 2**23


class Training(NamedTuple):
    """Encoded rows to learn from. Rows of weight zero, or with no target, are already gone."""

    X: Floats
    y: Array  # positions in `classes_`, or the target's numbers
    weights: Floats
    classes: int  # 0 for numbers
    rows: Ints  # each row's position in the input
    given: int  # rows in the input
    columns: Columns  # the same rows, before encoding


class _Target(NamedTuple):
    y: Array
    classes: Array | None
    weights: Floats  # what the target itself multiplies each row's weight by


class TableEstimator(BaseEstimator):
    """An estimator of any table. Subclasses have a `scale`, and write `_fit`.

    `X` is a `Columns` only in the product's own fits, of folds and members. Those give no warnings,
    and keep no summary for drift unless `_summarise` is called.
    """

    scale: str
    _notation = Notation()  # of the file that a command fitted it to
    _summary: Summary | None = None
    # The `fit` command sets these two: the target's column, and its `Expected` scores.
    _target_name: str | None = None
    _expected: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from a table of numbers, text, dates and gaps. Rows of weight 0 are absent."""
        self._fit(self._training(X, y, sample_weight))
        return self

    def _fit(self, data: Training) -> None:
        raise NotImplementedError

    def _target(self, y: Any, weights: Floats, by_user: bool) -> _Target:
        raise NotImplementedError

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        return Encoder.learn(columns, self.scale, weights)

    def _input_encoder(self) -> Encoder:
        """The encoder of the rows that the subclass gets."""
        return self._encoder

    def _training(self, X: Any, y: Any, sample_weight: Any, *, relearn: bool = True) -> Training:
        """Check and encode the input. Without `relearn`, keep the encoder and classes of before."""
        columns = as_columns(X) if relearn else self._columns(X)
        given, by_user = len(columns), not isinstance(X, Columns)
        weights = _checked_weights(sample_weight, given)
        target = self._target(y, weights, by_user)
        if np.asarray(y).ndim == 2:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=3)
        rows = np.flatnonzero(weights * target.weights)
        if len(rows) == 0:
            raise InputError("Every row has a weight of zero, so there is nothing to learn from.")
        if len(rows) < given:
            columns, weights = columns.take(rows), weights[rows]
        if not (relearn or target.classes is None or np.array_equal(target.classes, self.classes_)):
            raise InputError("A warm start needs the same classes as the first fit.")
        uneven = None if (weights == 1).all() else weights
        encoder = self._learn_encoder(columns, uneven) if relearn else self._encoder
        statistics = level_statistics(encoder, columns, target.y[rows], target.classes, weights)
        if relearn:
            encoder = with_statistics(encoder, statistics, self.scale) if statistics else encoder
            self._adopt(encoder, target.classes)
            if target.classes is not None and len(target.classes) == 2:
                self._positive: int | None = int(target.y[rows].mean() <= 0.5)
        if relearn and by_user:
            self._summarise(columns)
            for caution in encoder.cautions(columns):
                warnings.warn(caution, stacklevel=3)
        return Training(
            encode_training(self._input_encoder(), columns, statistics),
            target.y[rows],
            weights * target.weights[rows],
            0 if target.classes is None else len(target.classes),
            rows,
            given,
            columns,
        )

    def _adopt(self, encoder: Encoder, classes: Array | None = None) -> None:
        for name in _OF_ONE_FIT:
            self.__dict__.pop(name, None)
        self._encoder = encoder
        self.n_features_in_ = len(encoder.names)
        if classes is not None:
            self.classes_ = classes
        if encoder.named:
            self.feature_names_in_ = np.array(encoder.names, dtype=object)

    def _summarise(self, columns: Columns) -> None:
        self._summary = Summary.of(self._encoder.schema, columns)

    def _columns(self, X: Any) -> Columns:
        """New rows as the model's columns. Members and folds take these with no further work."""
        if not hasattr(self, "_encoder"):  # scikit-learn's check is slow beside one row
            check_is_fitted(self, "_encoder")
        columns = self._encoder.match(X, type(self).__name__, self._notation)
        if not isinstance(X, Columns) and (note := self._drift_note(columns)):
            warnings.warn(note, DriftWarning, stacklevel=4)
        return columns

    def _drift_note(self, columns: Columns) -> str | None:
        return drift_note(self._encoder.schema, self._summary, columns)

    def _coded(self, X: Any) -> Floats:
        columns = self._columns(X)
        return self._input_encoder().apply(columns)

    def _answers(self, X: Any, answer: Callable[[Floats], Floats]) -> Floats:
        """A block at a time, since the encoded rows may be many times as wide as the table."""
        columns = self._columns(X)
        encoder = self._input_encoder()
        if len(columns) * encoder.width <= _BLOCK_CELLS:
            return answer(encoder.apply(columns))
        blocks = spans(len(columns), max(_BLOCK_CELLS // encoder.width, 1))
        parts = (columns.take(np.arange(block.start, block.stop)) for block in blocks)
        return np.concatenate([answer(encoder.apply(part)) for part in parts])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


class TableClassifier(ClassifierMixin, TableEstimator):
    """A classifier of any table. Subclasses write `_fit` and `_proba`."""

    _positive: int | None = None  # the class of interest, of two: by default the rarer
    _threshold: float | None = None  # the least probability at which that class is the answer

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._answers(X, self._proba)

    def predict(self, X: Any) -> Array:
        """Each row's likeliest class; among equals, the first in `classes_`.

        A model from ``fit --threshold`` or ``--cost-ratio`` answers by its stored rule instead.
        """
        decided = self._decide(self.predict_proba(X))
        return self.classes_[decided]

    def predict_log_proba(self, X: Any) -> Floats:
        """The logarithm of `predict_proba`."""
        with np.errstate(divide="ignore"):
            return np.log(self.predict_proba(X))

    @property
    def n_classes_(self) -> int:
        return len(self.classes_)

    def _proba(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _decide(self, proba: Floats) -> Ints:
        """The answers for these probabilities, as positions in `classes_`."""
        if self._threshold is None or self._positive is None:
            return proba.argmax(axis=-1)
        flagged = proba[..., self._positive] >= self._threshold
        return np.where(flagged, self._positive, 1 - self._positive)

    def _target(self, y: Any, weights: Floats, by_user: bool) -> _Target:
        classes, labels = as_labels(y, len(weights))
        if by_user and choose_task(y) == "regression":
            warnings.warn(
                f"The target has {len(classes):,} different numbers, and each is taken as a class. "
                "To predict a quantity, use a regressor.",
                stacklevel=4,
            )
        by_class = _class_weights(getattr(self, "class_weight", None), classes, labels, weights)
        return _Target(labels, classes, by_class[labels])


class TableRegressor(RegressorMixin, TableEstimator):
    """A regressor of any table. Subclasses write `_fit` and `_predict`."""

    def predict(self, X: Any) -> Floats:
        """Each row's expected target."""
        return self._answers(X, self._predict)

    def _predict(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _target(self, y: Any, weights: Floats, by_user: bool) -> _Target:
        values = as_values(y, len(weights))
        if by_user:  # a fold of a good target may well be constant
            check_varies(values)
            if note := unlabelled_note(values):
                warnings.warn(note, stacklevel=4)
        return _Target(values, None, np.where(np.isnan(values), 0.0, 1.0))


def _checked_weights(sample_weight: Any, rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must be numbers: {error}.") from error
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {rows:,} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must be finite and not negative.")
    return weights


def _class_weights(class_weight: Any, classes: Array, labels: Ints, weights: Floats) -> Floats:
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight in ("balanced", "balanced_subsample"):
        mass = np.bincount(labels, weights)
        return np.divide(mass[mass > 0].mean(), mass, out=np.zeros_like(mass), where=mass > 0)
    if not isinstance(class_weight, Mapping):
        raise InputError(f'class_weight must be a dictionary or "balanced", not {class_weight!r}.')
    # A label's own key comes first, and then one that is spelt the same: 1 for "1".
    keys = {spelling(key): key for key in class_weight}
    found = [c if c in class_weight else keys.get(spelling(c), c) for c in classes.tolist()]
    if set(class_weight) - set(found) and (unweighted := set(found) - set(class_weight)):
        raise InputError(
            f"class_weight does not fit the labels: it names {listed(class_weight)}, but not "
            f"{listed(sorted(unweighted))}."
        )
    try:
        by_class = np.array([class_weight.get(key, 1) for key in found], dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"class_weight must hold numbers: {error}.") from error
    if not (np.isfinite(by_class) & (by_class >= 0)).all():
        raise InputError("class_weight must be finite and not negative.")
    return by_class
