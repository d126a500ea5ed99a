"""The base of every estimator: it checks and encodes its own input."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.exceptions import DataConversionWarning
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import DriftWarning, InputError, check_number
from woodgrain._base.seeds import generator
from woodgrain._base.threads import spans
from woodgrain._base.words import listed
from woodgrain.data.cells import spelling
from woodgrain.data.columns import Columns, as_columns
from woodgrain.data.decision import Decision
from woodgrain.data.drift_warning import drift_note
from woodgrain.data.encoder import Encoder
from woodgrain.data.graph import Node, NoGraph
from woodgrain.data.many_levels import (
    encode_training,
    level_statistics,
    with_more_levels,
    with_statistics,
)
from woodgrain.data.matching import Matcher
from woodgrain.data.missing import with_indicators
from woodgrain.data.monotonic import Constraints, check_named, constrained, constraints_of
from woodgrain.data.problem import check_no_exposure, class_order
from woodgrain.data.rounding import without_noise
from woodgrain.data.row_arguments import RowArguments, normalised
from woodgrain.data.structure import FOLDS, INNER_FOLDS, Folds, Structure
from woodgrain.data.summary import Summary
from woodgrain.data.text.features import with_text_outputs
from woodgrain.data.text.scores import with_text_scores
from woodgrain.data.time_order import Horizon, without_restated_dates, without_unseen_cycles
from woodgrain.reading.labels import (
    as_labels,
    as_values,
    check_varies,
    choose_task,
    unlabelled_note,
)
from woodgrain.reading.notation import Notation

_OF_ONE_FIT = (
    *("_notation", "_summary", "_target_name", "_row_columns", "_positive", "_decision"),
    "_horizon",
    *("feature_names_in_", "evaluation_", "findings_"),
)

_BLOCK_CELLS = 2**21
FEWEST_TO_HOLD_OUT = 10
MOST_ROWS_FOR_FOLDS = 100_000  # beyond, one model on most rows is as good as five
_HOLDOUT_FOLDS = 8  # a single test is one of this many folds


class Training(NamedTuple):
    """Encoded rows to learn from. Rows of weight zero, or with no target, are already gone."""

    X: Floats
    y: Array  # positions in `classes_`, or the numbers to fit: a rate, if there is an exposure
    weights: Floats  # the user's, times those of the classes or of the objective
    classes: int  # 0 for numbers
    rows: Ints  # each row's position in the input
    given: int  # rows in the input
    columns: Columns  # the same rows, before encoding
    structure: Structure
    target: "Target"
    tested: bool = False  # whether held-out predictions are wanted
    final: bool = False  # whether a user gets this model, and not only its predictions
    nested: bool = False  # whether it is a fold of another's test, and so runs no test of its own
    seed: int | None = None  # of the folds, if it is to be cross-validated beside other models

    @property
    def fitted_structure(self) -> Structure:
        """For a part of this model, which is to fit the same `y` with the same `weights`."""
        return replace(
            self.structure, weights=normalised(self.weights), exposure=None, exposure_name=None
        )

    def folds(self, seed: int, count: int | str = "auto") -> Folds:
        """The same for every model with this seed. A tiny table has none."""
        if len(self.y) < FEWEST_TO_HOLD_OUT:
            return []
        if isinstance(count, str):
            count = FOLDS if len(self.y) <= MOST_ROWS_FOR_FOLDS else 1
        # Forward folds share only the later half of the rows.
        drawn = count if count > 1 else _HOLDOUT_FOLDS // (1 if self.structure.time is None else 2)
        strata = self.y if self.classes else np.zeros(len(self.y), np.int64)
        return self.structure.folds(strata, generator(seed, INNER_FOLDS), drawn)[-count:]

    def unanswered(self) -> Floats:
        """Held-out predictions, before any row has one."""
        return np.full((len(self.y), self.classes) if self.classes else len(self.y), np.nan)

    def by_input_row(self, values: Floats) -> Floats:
        """With NaN for the rows that were left out."""
        found = np.full((self.given, *values.shape[1:]), np.nan)
        found[self.rows] = values
        return found


class Target(NamedTuple):
    y: Array  # positions in `classes`, or the numbers as given
    classes: Array | None = None
    order: Ints | None = None  # as `Problem.order`


class TableEstimator(BaseEstimator):
    """An estimator of any table, and its description. Subclasses have a `scale`, and write `_fit`.

    A model that can aim at a score has a `scoring`. Its `_graph` and its stored form, which stand
    beside it, let it be explained, exported and saved.

    `X` is a `Columns` only in the product's own fits, of folds and members. Those give no warnings,
    and keep no summary for drift.
    """

    scale: str
    classes_: Array
    _encoder: Encoder
    _light: ClassVar[dict[str, Any]] = {}  # parameters for a quick fit, where many are needed
    _extrapolates: ClassVar[bool] = False  # whether its answers go on beyond the rows it has seen
    _ordered_statistics: ClassVar[bool] = False  # see `LevelStatistics.cross_fitted`
    _notation = Notation()  # of the file that a command fitted it to
    _summary: Summary | None = None
    _horizon: Horizon | None = None
    _target_name: str | None = None
    _row_columns: Mapping[str, str] = {}  # see `RowArguments.column_names`

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        *,
        groups: Any = None,
        time: Any = None,
        exposure: Any = None,
    ) -> Self:
        """Learn from a table of numbers, text, dates and missing values.

        The other arguments are each a value for every row, or the name of a column of `X`. Rows of
        weight 0 are absent. Wherever the model holds rows out, it keeps each of the `groups`
        together, and tests on a later `time`. A regressor with an `exposure` learns a rate.
        """
        arguments = RowArguments(groups, time, sample_weight, exposure)
        self._learn(self._training(X, y, arguments))
        self._row_columns = arguments.column_names
        return self

    def _learn(self, data: Training) -> Floats | None:
        """`_fit`, and whatever a kind of model then learns from its held-out predictions."""
        return self._fit(data)

    def _fit(self, data: Training) -> Floats | None:
        """Returns each row's held-out prediction, or NaN, if the fit itself makes those.

        Where they are wanted of a model that returns None, it is cross-validated.
        """
        raise NotImplementedError

    def _graph(self) -> Node:
        raise NoGraph(type(self).__name__)

    def _whole_graph(self) -> Node:
        """`_graph`, and whatever a kind of model does after it."""
        return self._graph()

    def _target(self, y: Any, rows: int, by_user: bool) -> Target:
        raise NotImplementedError

    def _fitted_target(
        self, target: Target, structure: Structure, rows: Ints
    ) -> tuple[Array, Floats]:
        """What the model is to fit, and what multiplies each row's weight."""
        return target.y, np.ones(len(rows))

    def _is_warm(self) -> bool:
        """Whether this fit keeps the encoder and the classes of the last."""
        return False

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        return Encoder.learn(columns, self.scale, weights)

    @property
    def _constraints(self) -> Constraints:
        """A model that honours them has a `monotonic_cst`."""
        return self._constraints_on(self._encoder, getattr(self, "classes_", None))

    def _constraints_on(self, encoder: Encoder, classes: Array | None) -> Constraints:
        count = 0 if classes is None else len(classes)
        return constraints_of(getattr(self, "monotonic_cst", None), encoder.schema, count)

    def _for_later_rows(
        self, encoder: Encoder, columns: Columns, structure: Structure, y: Array
    ) -> Encoder:
        """The encoder, less the steps that would mislead about later rows."""
        if self._extrapolates:
            encoder = without_restated_dates(encoder, columns)
        return without_unseen_cycles(encoder, columns, structure)

    def _input_encoder(self) -> Encoder:
        """The encoder of the rows that the subclass gets."""
        return self._encoder

    def _training(self, X: Any, y: Any, arguments: RowArguments, final: bool = False) -> Training:
        """Check and encode the input. A fit to the user's own `X` is always `final`."""
        check_named(getattr(self, "monotonic_cst", None), arguments)
        X, arguments = arguments.from_columns(X)
        relearn, by_user = not self._is_warm(), not isinstance(X, Columns)
        if not relearn and arguments.exposure_name is not None:
            raise InputError("A warm start takes an exposure as values, not as a column's name.")
        columns = as_columns(X) if relearn else self._columns(X)
        given = len(columns)
        present, target = arguments.weights(given) > 0, self._target(y, given, by_user)
        if np.asarray(y).ndim == 2:
            message = "A column-vector y was passed when a 1d array was expected."
            warnings.warn(message, DataConversionWarning, stacklevel=3)
        if target.classes is None:
            present &= ~np.isnan(target.y)
        else:
            check_no_exposure(arguments)
            present &= _class_weights(self, target, np.ones(given))[target.y] > 0
        if not len(rows := np.flatnonzero(present)):
            raise InputError("Every row has a weight of zero, so there is nothing to learn from.")
        if len(rows) < given:
            columns, target = columns.take(rows), target._replace(y=target.y[rows])
        if not (relearn or target.classes is None or np.array_equal(target.classes, self.classes_)):
            raise InputError("A warm start needs the same classes as the first fit.")
        columns, structure = without_noise(columns), arguments.structure(given, rows)
        if by_user:
            structure = structure.with_copies(columns, target.y)
        fitted, factors = self._fitted_target(target, structure, rows)
        own = np.ones(len(rows)) if structure.weights is None else structure.weights
        kept = () if relearn else self._encoder.steps
        columns = with_text_scores(columns, fitted, target.classes, own * factors, structure, kept)
        encoder = self._learn_encoder(columns, structure.weights) if relearn else self._encoder
        if relearn:
            encoder = constrained(encoder, self._constraints_on(encoder, target.classes))
            encoder = self._for_later_rows(encoder, columns, structure, fitted)
            encoder = with_more_levels(encoder, columns, target.classes)
            encoder = with_indicators(encoder, columns, fitted, target.classes is not None)
        statistics = level_statistics(
            encoder, columns, fitted, target.classes, own, structure, self._ordered_statistics
        )
        if relearn:
            encoder = with_statistics(encoder, statistics, self.scale) if statistics else encoder
            self._adopt(encoder, target.classes)
            if target.classes is not None and len(target.classes) == 2:
                self._positive: int | None = int(np.average(target.y, weights=own) <= 0.5)
        else:
            for name in ("evaluation_", "findings_", "_decision"):
                self.__dict__.pop(name, None)
        if relearn and (final or by_user):
            self._summarise(columns, structure)
        if relearn and by_user:
            for caution in encoder.cautions(columns):
                warnings.warn(caution, stacklevel=3)
        X = encode_training(self._input_encoder(), columns, statistics)
        if (margin := getattr(self, "max_extrapolation", None)) is not None:
            self._encoder = encoder.limited(X, check_number("max_extrapolation", margin, 0))
        classes = 0 if target.classes is None else len(target.classes)
        data = Training(
            X,
            fitted,
            own * factors,
            classes,
            rows,
            given,
            columns,
            structure,
            target,
            final=final or by_user,
        )
        if relearn and data.final and structure.time is not None:
            with suppress(InputError):  # a model that holds no rows out needs no folds
                self._horizon = Horizon.of(columns, structure, data.folds(0))
        return data

    def _adopt(self, encoder: Encoder, classes: Array | None = None) -> None:
        for name in _OF_ONE_FIT:
            self.__dict__.pop(name, None)
        self._encoder = encoder
        self.n_features_in_ = len(encoder.names)
        if classes is not None:
            self.classes_ = classes
        if encoder.named:
            self.feature_names_in_ = np.array(encoder.names, dtype=object)

    def _notes(self, columns: Columns) -> list[str]:
        """What it assumed of the columns that it learnt from."""
        return list(self._encoder.notes(columns))

    def _summarise(self, columns: Columns, structure: Structure) -> None:
        self._summary = Summary.of(self._encoder.schema, columns, structure)

    @property
    def _matcher(self) -> Matcher:
        if not hasattr(self, "_encoder"):  # scikit-learn's check is slow beside one row
            check_is_fitted(self, "_encoder")
        return self._encoder.matcher(self._notation, self._summary, type(self).__name__)

    def _columns(self, X: Any) -> Columns:
        """New rows as the model's columns. Members and folds take these with no further work."""
        columns = self._matcher.match(X)
        if not isinstance(X, Columns) and (note := self._drift_note(columns)):
            warnings.warn(note, DriftWarning, stacklevel=4)
        return columns

    def _drift_note(self, columns: Columns) -> str | None:
        drifted = drift_note(self._encoder, self._summary, columns)
        notes = drifted, self._horizon.note(columns) if self._horizon else None
        return " ".join(filter(None, notes)) or None

    def _coded(self, X: Any) -> Floats:
        columns = self._columns(X)
        return self._input_encoder().apply(columns)

    def _answers(self, X: Any, answer: Callable[[Floats], Floats]) -> Floats:
        return np.concatenate([answer(block) for _, block in self._blocks(self._columns(X))])

    def _blocks(self, columns: Columns) -> Iterator[tuple[slice, Floats]]:
        """Encoded rows, a block at a time, since they may be many times as wide as the table."""
        encoder = self._input_encoder()
        if len(columns) * encoder.width <= _BLOCK_CELLS:
            yield slice(None), encoder.apply(columns)
            return
        columns = with_text_outputs(columns, encoder.steps)
        for rows in spans(len(columns), max(_BLOCK_CELLS // encoder.width, 1)):
            yield rows, encoder.apply(columns.take(rows))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.string = True
        return tags


class TableClassifier(ClassifierMixin, TableEstimator):
    """A classifier of any table. Subclasses write `_fit` and `_proba`."""

    _positive: int | None = None  # the class of interest, of two: by default the rarer
    _decision: Decision | None = None

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        return self._answers(X, self._proba)

    def predict(self, X: Any) -> Array:
        """Each row's likeliest class; among equals, the first in `classes_`.

        A model with a threshold, or fitted for a score that needs one, answers by its own rule.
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

    @property
    def _threshold(self) -> float | None:
        """Of two classes, the least probability at which the positive one is the answer."""
        cuts = None if self._decision is None else self._decision.cuts
        return float(cuts[0]) if cuts is not None and len(cuts) == 1 else None

    def _proba(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _decide(self, proba: Floats) -> Ints:
        """The answers for these probabilities, as positions in `classes_`."""
        return proba.argmax(axis=-1) if self._decision is None else self._decision(proba)

    def _target(self, y: Any, rows: int, by_user: bool) -> Target:
        classes, labels = as_labels(y, rows)
        if by_user and choose_task(y) == "regression":
            warnings.warn(
                f"The target has {len(classes):,} different numbers, and each is taken as a class. "
                "To predict a quantity, use a regressor.",
                stacklevel=4,
            )
        return Target(
            labels, classes, class_order(y, classes) if getattr(self, "scoring", None) else None
        )

    def _fitted_target(
        self, target: Target, structure: Structure, rows: Ints
    ) -> tuple[Array, Floats]:
        weights = np.ones(len(rows)) if structure.weights is None else structure.weights
        return target.y, _class_weights(self, target, weights)[target.y]


class TableRegressor(RegressorMixin, TableEstimator):
    """A regressor of any table. Subclasses write `_fit` and `_predict`."""

    def predict(self, X: Any) -> Floats:
        """Each row's expected target."""
        return self._answers(X, self._predict)

    def _predict(self, X: Floats) -> Floats:
        raise NotImplementedError

    def _target(self, y: Any, rows: int, by_user: bool) -> Target:
        values = as_values(y, rows)
        if by_user:  # a fold of a good target may well be constant
            check_varies(values)
            if note := unlabelled_note(values):
                warnings.warn(note, stacklevel=4)
        return Target(values)


def _class_weights(model: TableEstimator, target: Target, weights: Floats) -> Floats:
    class_weight, (labels, classes, _) = getattr(model, "class_weight", None), target
    assert classes is not None
    if class_weight is None:
        return np.ones(len(classes))
    if class_weight in ("balanced", "balanced_subsample"):
        mass = np.bincount(labels, weights, len(classes))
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
