"""The additive model, for classes and for numbers."""

from dataclasses import replace
from itertools import compress
from typing import Any, ClassVar, cast

import numpy as np
import pandas as pd
import scipy
from scipy.special import expit, softmax
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import InputError, check_count
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import Seed, one_seed
from woodgrain._base.stored import Fields, form
from woodgrain._base.words import listed
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableEstimator, Training
from woodgrain.data.graph import LARGEST_LOG, NEVER, Exp, Node, Softmax, TableSum
from woodgrain.data.kinds import UNNEEDED
from woodgrain.data.monotonic import MonotonicCst, signs
from woodgrain.data.steps import Calendar, Number, Ordinal
from woodgrain.data.structure import Folds
from woodgrain.data.text.features import TextOutput, scored_texts
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.scores import SCORES
from woodgrain.models.additive import frames
from woodgrain.models.additive.bins import Binned, binned
from woodgrain.models.additive.boosting import Boosting
from woodgrain.models.additive.pairs import add_pairs
from woodgrain.models.additive.scorecard import Scorecard, scorecard
from woodgrain.models.additive.tables import Tables
from woodgrain.models.additive.terms import COLUMN_PRICE, PAIR_PRICE, collapsed, needed
from woodgrain.models.boosted.losses import LogLoss, Loss, NumberLoss
from woodgrain.models.classifier import Classifier
from woodgrain.models.parameters import parameters
from woodgrain.models.regressor import Regressor

# Pairs are sought early, before the columns' shapes have bent to stand in for them.
_PAIRS_A_SEARCH, _ROUNDS_A_SEARCH = 5, 8
_FEWEST_FOR_PAIRS, _MOST_CLASSES_FOR_PAIRS = 100, 8  # rows, and classes
_ROUNDS_UNTESTED = 12  # where no row can be held out
_SKEWED, _LINK_MARGIN = 0.5, 0.97  # the log link is tried beyond this, and must gain so much


@parameters
class Additive(TableEstimator):
    """The mean of a boosted model for each fold, as one set of tables."""

    max_pairs: int = 20
    max_iter: int = 400
    n_folds: int = 5
    points: bool = False
    monotonic_cst: MonotonicCst = None
    scoring: str | None = None
    scale: str = "range"
    n_jobs: int | None = None
    random_state: Seed = None

    _light: ClassVar = {"n_folds": 1, "max_pairs": 0, "max_iter": 40}
    _card = cast("Scorecard | None", None)  # an annotation would make it a parameter
    _logged = False  # whether the tables add up to the prediction's logarithm

    @property
    def effects_(self) -> dict[str | tuple[str, str], pd.DataFrame]:
        check_is_fitted(self)
        return frames.effects(self._tables, self._encoder, *self._orientation)

    @property
    def intercept_(self) -> Any:
        check_is_fitted(self)
        sign, labels = self._orientation
        own = self._tables.intercept[self._tables.outputs]
        return own if labels else float(sign * own[0] + self._shift)

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        sizes = np.zeros(self._encoder.width)
        for term in self._tables.terms:
            sizes[[axis.column for axis in term.axes]] += term.size / len(term.axes)
        return self._encoder.by_source(sizes) / (sizes.sum() or 1)

    def scorecard(self) -> pd.DataFrame:
        """A simpler model to add up by hand: a frame of ``column, bin, points``.

        A row gets the points of one bin in each column. Of two classes, the log-odds of the
        positive one are ``attrs["base"] + attrs["unit"] * total``. For numbers, that is the
        prediction or its logarithm, as in `effects_`. With ``points=True``, this is the model.
        """
        card, (sign, _) = self._checked_card(), self._orientation
        return frames.points(card.tables, card.unit, self._encoder, sign, self._shift)

    def _points(self, X: Any) -> Floats:
        """Each row's total on the scorecard."""
        card, (sign, _) = self._checked_card(), self._orientation
        scores = card.tables.with_intercept(np.zeros(len(card.tables.intercept)))
        least = sum((sign * term.values).min() for term in scores.terms)
        total = sign * scores.scores(self._encoder, self._columns(X))[:, scores.outputs[0]]
        return np.round((total - least) / card.unit).astype(np.int64)

    def _checked_card(self) -> Scorecard:
        check_is_fitted(self)
        if self._card is None:
            raise InputError(
                "This model has no scorecard, which needs two classes or a number, and a column "
                "that is not text. A member of auto has none either."
            )
        return self._card

    @property
    def _orientation(self) -> tuple[int, list[Any]]:
        """The sign that makes the tables speak of the positive class, and the labels of many."""
        return 1, []

    @property
    def _shift(self) -> float:
        return 0.0

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        """Nobody can read a text's latent directions, so it has only its length and scores."""
        encoder = Encoder.learn(columns, self.scale, weights, keep_missing=True, ordinal=True)
        steps = [s for s in encoder.steps if not (isinstance(s, TextOutput) and s.is_direction)]
        scored = scored_texts(steps)
        steps = [s for s in steps if not (isinstance(s, Ordinal) and s.source in scored)]
        return Encoder.of(encoder.schema, steps)

    def _loss(self, data: Training, columns: list[Binned], signs: Floats, folds: Folds) -> Loss:
        raise NotImplementedError

    def _fit(self, data: Training) -> Floats | None:
        check_count("max_pairs", self.max_pairs, 0)
        check_count("max_iter", self.max_iter)
        check_count("n_folds", self.n_folds)
        if self.points and data.classes > 2:
            raise InputError(
                f"A scorecard needs two classes or a number, but the target has {data.classes}."
            )
        seed = one_seed(self.random_state) if data.seed is None else data.seed
        # Beside a trend, the folds of a model that is itself a fold only stop its boosting.
        single = data.nested and getattr(self, "_trend", None) is not None
        with one_blas_thread:
            return self._boost(data, data.folds(seed, 1 if single else self.n_folds))

    def _boost(self, data: Training, tested: Folds) -> Floats | None:
        """With a time, later rows stop the boosting of one more model, which learns from all."""
        every, columns = np.arange(len(data.y)), binned(self._encoder, data.X)
        own = signs(self._encoder, self._constraints)[[column.column for column in columns]]
        folds, whole = tested or [(every, every)], [(every, every[:0])]
        loss, held = self._loss(data, columns, own, folds), data.unanswered()
        self._card = None
        if not columns or not np.ptp(data.y):
            self._tables, self.n_iter_ = Tables(loss.intercept, loss.outputs, ()), 0
            if self.points:
                raise InputError("A scorecard needs a column and a target that vary.")
            return None
        timed = data.structure.time is not None
        boosting = Boosting(columns, own, loss, folds + whole * timed)
        most = self.max_iter if tested else min(self.max_iter, _ROUNDS_UNTESTED)
        self._grow(boosting, most)
        kept = needed(boosting, range(len(columns)), COLUMN_PRICE)
        final = slice(-1, None) if timed else slice(None)
        self._tables = collapsed(boosting, kept, final, len(tested))
        self.n_iter_, (rows, scores) = boosting.rounds, boosting.held_out(boosting.scores)

        # What is learnt from the words of a text cannot be looked up by hand.
        steps = [self._encoder.step_of[column.column] for column in columns]
        by_hand = [isinstance(step, Number | Calendar | Ordinal) for step in steps]
        if self.points and not any(by_hand):
            raise InputError("A scorecard needs numbers, dates or categories, and not only text.")
        if (data.final or self.points) and data.classes <= 2 and any(by_hand):
            plain = Boosting([*compress(columns, by_hand)], own[by_hand], loss, folds + whole)
            tables, unit, *stages = scorecard(plain, most)
            each = [boosting.answers(v) for v in (scores, *(plain.held_out(s)[1] for s in stages))]
            each *= bool(tested)
            losses = np.array([loss.total(rows, answers) for answers in each])
            aucs = [_auc(data, rows, loss.answers(answers)) for answers in each if data.classes]
            self._card = Scorecard(tables, unit, losses, np.array(aucs, float))
            if self.points:
                self._tables, scores = tables, plain.held_out(stages[-1])[1]
            if self.points and data.final and tables.terms:
                self._narrow_to(self._card, data)
        if tested:
            held[rows] = loss.answers(boosting.answers(scores))
        return held

    def _narrow_to(self, card: Scorecard, data: Training) -> None:
        """From now on the model reads only the card's columns, and any time."""
        kept = sorted(card.tables.limits)
        steps = [self._encoder.step_of[column] for column in kept]
        needed = {step.sources[0] for step in steps}
        needed |= {self._horizon.column} if self._horizon else set()
        self._encoder = Encoder.of(self._encoder.schema.needing(needed), steps)
        self._tables = card.tables.within(kept)
        self._card = card._replace(tables=self._tables)
        self._summarise(data.columns, data.structure)

    def _notes(self, columns: Columns) -> list[str]:
        schema, notes = self._encoder.schema, super()._notes(columns)
        if spare := [*compress(schema.names, (kind is UNNEEDED for kind in schema.kinds))]:
            notes.append(f"The scorecard does without {listed(spare)}, and so may new rows.")
        return notes

    def _grow(self, boosting: Boosting, most: int) -> None:
        """Boost, add the pairs that stand out, and boost anew without those that save little."""
        few = len(boosting.scores) < _FEWEST_FOR_PAIRS or boosting.outputs > _MOST_CLASSES_FOR_PAIRS
        searches = range(0, 0 if few else self.max_pairs, _PAIRS_A_SEARCH)
        for done in tracked("Looking for pairs", searches, len(searches)):
            boosting.run(min(_ROUNDS_A_SEARCH, most))
            if not add_pairs(boosting, min(_PAIRS_A_SEARCH, self.max_pairs - done)):
                break
        boosting.run(most)
        if boosting.pairs:
            singles = len(boosting.columns)
            kept = needed(boosting, range(singles, len(boosting.sizes)), PAIR_PRICE)
            if not kept[singles:].all():
                boosting.keep_pairs(kept[singles:])
                boosting.run(most)
        # Greedy rounds pass over weak, broad effects, and even ones over narrow spikes.
        for power in (0, 2):
            boosting.run(max(most - boosting.rounds, 0), power, patience=1)


def _auc(data: Training, rows: Any, proba: Floats) -> float:
    y, blocks = data.y[rows], data.structure.blocks(rows)
    held = HeldOut(rows, y, y, proba, data.weights[rows], 2)
    return SCORES["roc_auc"](held if blocks is None else replace(held, blocks=blocks[rows]))


@form.register
def _form(model: Additive, file: Fields) -> None:
    context = model._encoder, getattr(model, "n_classes_", 1)
    file.part("_tables", Tables, *context)
    file.part("_card", Scorecard, *context, optional=True)
    file.field("_logged", bool)
    file.field("n_iter_", int)


@parameters
class AdditiveClassifier(Additive, Classifier):
    """A generalised additive model with a few pairs (``additive``), which people can read.

    The log-odds are a sum of look-ups: one in a table for each column, and one for each pair. The
    tables are boosted from small trees, and only those that the held-out loss needs are kept.

    Parameters
    ----------
    max_pairs : int, default=20
    max_iter : int, default=400
        The most rounds of boosting. It stops when the held-out loss stops falling.
    n_folds : int, default=5
        The model is the mean of one for each fold, and their spread gives the bands.
    points : bool, default=False
        Make the model its own `scorecard`. New rows then need only the columns on the card.
    monotonic_cst : dict or None, default=None
        {column: 1 or -1}: the probability of ``classes_[1]`` may only rise, or only fall, as that
        column grows. Such a column is in no pair.
    scoring : str or None, default=None
        For "balanced_error", "f1" and "kappa", `predict` follows a rule learnt on held-out rows.
    class_weight : dict, "balanced" or None, default=None
    scale : {"range", "standard", "none"}, default="range"
        Every method takes it. The tables do not depend on it.
    n_jobs : int or None, default=None
        Threads for prediction. The result does not depend on it.
    random_state : int, generator or None, default=None

    Attributes
    ----------
    effects_ : dict
        A frame for each column, and for each pair of columns, strongest first. It has each `bin`
        (of a pair, `bin` and `other_bin`), its `effect` on the log-odds of the positive class, a
        90% band from `low` to `high`, and its `share` of the rows. Of more than two classes, it has
        these for each `class`. A number's bins run from `start` to just below `stop`.
    intercept_ : float, or an array for more than two classes
    feature_importances_ : array, one for each column of X
        Each one's share of the mean absolute effects.
    n_iter_ : int
    """

    class_weight: dict[Any, float] | str | None = None

    @property
    def _orientation(self) -> tuple[int, list[Any]]:
        if self.n_classes_ != 2:
            return 1, self.classes_[self._tables.outputs].tolist()
        return -1 if self._positive == 0 else 1, []

    def _loss(self, data: Training, columns: list[Binned], signs: Floats, folds: Folds) -> Loss:
        return LogLoss(data.y, data.classes, data.weights)

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        columns = self._columns(X)
        scores = self._tables.scores(self._encoder, columns, self.n_jobs)
        if self.n_classes_ != 2:
            return softmax(scores, axis=1)
        return expit(scores - scores[:, ::-1])

    def _graph(self) -> Node:
        finite = self._tables.with_intercept(np.maximum(self._tables.intercept, NEVER))
        return Softmax(TableSum(self._encoder, finite))


@parameters
class AdditiveRegressor(Additive, Regressor):
    """A generalised additive model with a few pairs, for a numeric target (``additive``).

    Its other parameters and attributes are `AdditiveClassifier`'s.

    Parameters
    ----------
    scoring : str or None, default=None
        The score to aim at: by default "rmse", or with an exposure "poisson_deviance".
    trend : {"auto", "additive", "multiplicative", "level"} or None, default="auto"
        As `BoostedForestRegressor`'s. The effects stand beside the trend. With ``points=True``
        there is none, since the card must be the whole model.

    Attributes
    ----------
    link_ : {"identity", "log"}
        Whether the effects add up to the prediction or to its logarithm. A deviance has the log
        link, and so has a skewed target whose squared error is clearly less with it.
    """

    trend: str | None = "auto"

    @property
    def link_(self) -> str:
        check_is_fitted(self)
        return "log" if self._logged else "identity"

    @property
    def _shift(self) -> float:
        return self._output.shift

    def _size_inputs(self, data: Training) -> Floats:
        return self._encoder.apply(data.columns) if self.points else data.X

    def _loss(self, data: Training, columns: list[Binned], signs: Floats, folds: Folds) -> Loss:
        y, objective = data.y, self._objective
        name = "squared_error" if objective.quantile is None else "quantile"
        loss = NumberLoss(
            "tweedie" if objective.link == "log" else name, y, data.weights, objective
        )
        free = type(objective) is Objective and not self._output.log1p and len(folds[0][1]) < len(y)
        free &= self._trend is None or self._trend.multiplies
        if free and columns and 0 <= y.min() < y.max() and scipy.stats.skew(loss.labels) > _SKEWED:
            logged = NumberLoss("tweedie", y, data.weights, objective)
            plain, other = (
                Boosting(columns, signs, own, folds[-2:]).run(min(self.max_iter, 40))
                for own in (loss, logged)
            )
            units = logged.answers(np.ones(1))[0] / loss.unit
            loss = logged if other * units**2 < _LINK_MARGIN * plain else loss
        self._logged = loss.name == "tweedie"
        return loss

    def _fitted_values(self, columns: Columns) -> Floats:
        scores = self._tables.scores(self._encoder, columns, self.n_jobs)[:, 0]
        fitted = np.exp(np.minimum(scores, LARGEST_LOG)) if self._logged else scores
        return fitted if self._trend is None else self._trend.restored(fitted, columns)

    def _graph(self) -> Node:
        scores = TableSum(self._encoder, self._tables)
        return Exp(scores) if self._logged else scores
