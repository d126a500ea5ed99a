"""The boosted forest, for classes and for numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.folds import FOLDS, INNER_FOLDS, draw_folds
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import Seed, draw_seeds, generator, one_seed
from woodgrain._base.threads import thread_count
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableClassifier, Training
from woodgrain.data.grouping import as_groups, as_time
from woodgrain.data.target_encoding import Targets
from woodgrain.models.boosted.engine import Booster
from woodgrain.models.boosted.features import Features
from woodgrain.models.boosted.losses import NUMBER_LOSSES, LogLoss, Loss, NumberLoss
from woodgrain.models.boosted.pilot import Pilot
from woodgrain.models.boosted.recipe import MOST_ROWS_FOR_FOLDS, boosting_recipe, check_parameters
from woodgrain.models.boosted.stopping import boost
from woodgrain.models.intervals import IntervalRegressor, intervals_wanted
from woodgrain.models.mixture import Mixture
from woodgrain.tree.base import TreeModel
from woodgrain.tree.trees import Trees

Splits = list[tuple[Ints, Ints]]

_FEWEST_TO_HOLD_OUT = 10
_FEWEST_TO_DERIVE = 300  # rows; with fewer, a derived column's gain cannot be told from luck
_HOLDOUT_FOLDS = 8  # a single model is stopped by one of this many
_ROUNDS_A_STEP = 10
_AVERAGED_ROUNDS = 1.15  # an average overfits later than each of its models
LARGEST_LOG = 700.0  # of a prediction, which therefore stays finite


def inner_splits(
    data: Training, groups: Ints | None, time: Ints | None, n_folds: int | str, seed: int
) -> Splits:
    """The rows that each fold learns from and is tested on. A tiny table has no folds."""
    if len(data.y) < _FEWEST_TO_HOLD_OUT:
        return []
    if isinstance(n_folds, str):
        n_folds = FOLDS if len(data.y) <= MOST_ROWS_FOR_FOLDS else 1
    strata = data.y if data.classes else np.zeros(len(data.y), np.int64)
    count = n_folds if n_folds > 1 else _HOLDOUT_FOLDS if time is None else _HOLDOUT_FOLDS // 2
    return draw_folds(strata, groups, generator(seed, INNER_FOLDS), count, time)[-n_folds:]


class BoostedForest(TreeModel):
    """The mean of a gradient-boosted model for each fold. Its score is `_intercept` plus trees."""

    _intercept: Floats
    n_folds: int | str
    splitter: str
    pairs: bool
    directions: bool | str
    n_jobs: int | None
    random_state: Seed

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None
    ) -> Self:
        """Learn from a table of numbers, text, dates and gaps. Rows of weight 0 are absent.

        Rows with one value of `groups` stay in one fold. With a `time` for each row, boosting is
        stopped by later rows, and one model then learns from all rows.
        """
        check_parameters(self)
        data = self._training(X, y, sample_weight)
        groups, time = (
            as_groups(groups, data.given, data.rows),
            as_time(time, data.given, data.rows),
        )
        with one_blas_thread:
            self._boost(data, groups, time, one_seed(self.random_state))
        return self

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        return Encoder.learn(columns, self.scale, weights, keep_gaps=True, ordinal=True).unscaled

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        raise NotImplementedError

    def _learn_from_held_out(
        self, features: Features, rows: Ints, answers: Floats, seed: int, timed: bool
    ) -> None:
        raise NotImplementedError

    def _boost(self, data: Training, groups: Ints | None, time: Ints | None, seed: int) -> None:
        random, every = generator(seed, "boosting"), np.arange(len(data.y))
        held_out = inner_splits(data, groups, time, self.n_folds, seed)
        splits = held_out or [(every, every)]
        classes = self.classes_ if data.classes else None
        targets = Targets.of(data.y, classes, data.weights, random, groups, time)
        features = Features(data, self._encoder, targets, self.splitter == "random")
        pilot, loss = self._pilot(features, splits[-1], seed)
        rows, width = len(splits[-1][0]), len(pilot.booster.steps)
        recipe = boosting_recipe(self, rows, data.classes, len(loss.outputs), pilot.rounds, width)
        derives = len(data.y) >= _FEWEST_TO_DERIVE
        screen = pilot.screen() if self.pairs and derives else None
        oblique = self.directions
        if oblique == "auto":
            oblique = derives and pilot.gains_from_directions(seed)

        def booster(train: Ints, test: Ints, threads: int) -> Booster:
            own = draw_seeds(random, 1)[0]
            chosen = screen.best(train, recipe.most_derived, recipe.least_z) if screen else []
            columns = features.columns(train, chosen)
            if oblique:
                columns |= features.directions(
                    train, pilot.numbers, own, depth=recipe.direction_depth
                )
            params = {**recipe.params, "seed": own, "num_threads": threads}
            return Booster(columns, loss, train, test, params)

        threads = thread_count(self.n_jobs)
        boosters = [booster(*split, threads if len(splits) == 1 else 1) for split in splits]
        stop = boost(boosters, recipe.most_rounds, _ROUNDS_A_STEP, self.n_jobs)
        self.n_iter_ = stop.best
        if time is not None and held_out:  # no fold has learnt from the latest rows
            boosters = [booster(every, every[:1], threads)]
            for _ in tracked("Boosting on all rows", range(stop.best), stop.best):
                boosters[0].advance(1)
        elif len(boosters) > 1:
            self.n_iter_ = min(stop.grown, round(stop.best * _AVERAGED_ROUNDS))
        self._import(boosters)
        tested = np.concatenate([test for _, test in splits])[: None if held_out else 0]
        answers = loss.answers(np.concatenate(stop.predicted))
        self._learn_from_held_out(features, tested, answers[: len(tested)], seed, time is not None)

    def _import(self, boosters: Sequence[Booster]) -> None:
        made = dict.fromkeys(step for booster in boosters for step in booster.steps)
        encoder = self._encoder.with_steps([s for s in made if s not in self._encoder.spans])
        parts = [
            b.trees(self.n_iter_, [encoder.span(step).start for step in b.steps], 1 / len(boosters))
            for b in boosters
        ]
        self._encoder, self._trees = encoder, Trees.joined(parts)
        self._intercept = boosters[0].loss.intercept
        self._spread = np.ones(encoder.width)  # each cut has one column, which gets all its gain

    def _scores(self, X: Floats) -> Floats:
        return self._intercept + self._trees.predict(X, self.n_jobs)


class BoostedForestClassifier(BoostedForest, TableClassifier):
    """Gradient-boosted trees that need no tuning (``boosted-forest``).

    One model is boosted for each fold, all stop when their held-out loss stops falling, and their
    log-odds are averaged and calibrated. Each "auto" is set by the table's size and a quick pilot.

    Parameters
    ----------
    max_iter : int or "auto", default="auto"
        The most rounds of boosting.
    learning_rate : float or "auto", default="auto"
    max_leaf_nodes, min_samples_leaf : int or "auto", default="auto"
    n_folds : int or "auto", default="auto"
        "auto" is 5, or 1 beyond 100,000 rows. A single model holds out an eighth of the rows.
    splitter : {"best", "random"}, default="best"
        "random" draws each column's threshold, as extra trees do, which gives a smoother model.
    pairs : bool, default=True
        Add the useful differences, sums, ratios and products of two numbers, and the useful target
        statistics of two categories or of a number's exact values.
    directions : bool or "auto", default="auto"
        Add the weighted sums on which an oblique tree cuts. "auto" does so if they clearly help.
    class_weight : dict, "balanced" or None, default=None
    scale : {"range", "standard", "none"}, default="range"
        Every method takes it. These trees do not depend on it.
    n_jobs : int or None, default=None
        Threads. The result does not depend on it.
    random_state : int, generator or None, default=None

    Attributes
    ----------
    n_iter_ : int
        The rounds of boosting in each fold's model.
    oob_decision_function_ : array, rows × classes
        Each row's probabilities by the model that did not learn from it, or NaN if there is none.
    feature_importances_ : array, one for each column of X
    """

    def __init__(
        self,
        *,
        max_iter: int | str = "auto",
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | str = "auto",
        min_samples_leaf: int | str = "auto",
        n_folds: int | str = "auto",
        splitter: str = "best",
        pairs: bool = True,
        directions: bool | str = "auto",
        class_weight: dict[Any, float] | str | None = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.n_folds = n_folds
        self.splitter = splitter
        self.pairs = pairs
        self.directions = directions
        self.class_weight = class_weight
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        data = features.data
        loss = LogLoss(data.y, data.classes, data.weights)
        return Pilot.fit(features, loss, split, generator(seed, "pilot")), loss

    def _learn_from_held_out(
        self, features: Features, rows: Ints, answers: Floats, seed: int, timed: bool
    ) -> None:
        data = features.data
        self.oob_decision_function_ = np.full((data.given, data.classes), np.nan)
        if len(rows):
            # Boosting grows too sure of itself, above all that a row is not of a rare class.
            mixture = Mixture.learn(answers[None], data.y[rows], data.weights[rows], not timed)
            self.oob_decision_function_[data.rows[rows]] = mixture.apply(answers[None])
            factor, trees = mixture.coefficients[0], self._trees
            self._trees = replace(trees, means=factor * trees.values[:, 0])
            self._intercept = factor * self._intercept + mixture.bias

    def _proba(self, X: Floats) -> Floats:
        return softmax(self._scores(X), axis=1)


class BoostedForestRegressor(BoostedForest, IntervalRegressor):
    """Gradient-boosted trees for a numeric target (``boosted-forest``).

    Its other parameters and attributes are `BoostedForestClassifier`'s.

    Parameters
    ----------
    loss : {"auto", "squared_error", "tweedie", "huber"}, default="auto"
        "tweedie" models the logarithm of the mean, for a skewed target or one with many zeros.
        "huber" resists wild values. "auto" tries them where the target calls for it, and keeps the
        one with the least squared error on held-out rows.

    Attributes
    ----------
    loss_ : str
    oob_prediction_ : array, one for each row
        By the model that did not learn from the row, or NaN if there is none.
    """

    def __init__(
        self,
        *,
        loss: str = "auto",
        max_iter: int | str = "auto",
        learning_rate: float | str = "auto",
        max_leaf_nodes: int | str = "auto",
        min_samples_leaf: int | str = "auto",
        n_folds: int | str = "auto",
        splitter: str = "best",
        pairs: bool = True,
        directions: bool | str = "auto",
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.loss = loss
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.max_leaf_nodes = max_leaf_nodes
        self.min_samples_leaf = min_samples_leaf
        self.n_folds = n_folds
        self.splitter = splitter
        self.pairs = pairs
        self.directions = directions
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        check_choice("loss", self.loss, ("auto", *NUMBER_LOSSES))
        y, weights = features.data.y, features.data.weights
        if self.loss == "tweedie" and y.min() < 0:
            raise InputError(f'loss="tweedie" needs a target of 0 or more, but it has {y.min():g}.')
        plain = NumberLoss("squared_error", y, weights)
        pilot = Pilot.fit(features, plain, split, generator(seed, "pilot"))
        if self.loss != "auto":
            loss: Loss = NumberLoss(self.loss, y, weights, pilot.bend)
        else:
            pilot = pilot.with_best_loss()
            loss = pilot.loss
        self.loss_ = loss.name
        return pilot, loss

    def _learn_from_held_out(
        self, features: Features, rows: Ints, answers: Floats, seed: int, timed: bool
    ) -> None:
        data = features.data
        self.oob_prediction_ = np.full(data.given, np.nan)
        self.oob_prediction_[data.rows[rows]] = answers
        self._intervals = None
        if intervals_wanted():
            X = features.cross_fitted(self._encoder)
            self._calibrate(X, self.oob_prediction_[data.rows], data.y, data.weights, seed)

    def _predict(self, X: Floats) -> Floats:
        scores = self._scores(X)[:, 0]
        return np.exp(np.minimum(scores, LARGEST_LOG)) if self.loss_ == "tweedie" else scores
