"""The boosted forest, for classes and for numbers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, ClassVar

import numpy as np
from scipy.special import softmax

from woodgrain._base import deadline
from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import Seed, draw_seeds, generator, one_seed
from woodgrain._base.stored import Fields, check_scores, form, require
from woodgrain._base.threads import thread_count
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import Training
from woodgrain.data.graph import LARGEST_LOG, NEVER, Exp, Node, Softmax, TreeSum, Weighted
from woodgrain.data.monotonic import MonotonicCst
from woodgrain.data.steps import Lookup
from woodgrain.data.target_encoding import Targets
from woodgrain.evaluation.objectives import Objective
from woodgrain.evaluation.testing import answered
from woodgrain.models.boosted.engine import Booster
from woodgrain.models.boosted.features import Features
from woodgrain.models.boosted.losses import NUMBER_LOSSES, LogLoss, Loss, NumberLoss
from woodgrain.models.boosted.pilot import Pilot
from woodgrain.models.boosted.recipe import boosting_recipe, check_parameters
from woodgrain.models.boosted.stopping import boost
from woodgrain.models.classifier import Classifier
from woodgrain.models.mixture import Mixture
from woodgrain.models.regressor import Regressor
from woodgrain.models.trend import Trend, recent_first, trend_kind
from woodgrain.tree.base import TreeModel, trees_form
from woodgrain.tree.trees import Trees

_FEWEST_TO_DERIVE = 300  # rows; with fewer, a derived column's gain cannot be told from luck
_ROUNDS_A_STEP = 10
_BEFORE_REFIT = 0.4  # of a time limit
_AVERAGED_ROUNDS = 1.15  # an average overfits later than each of its models


class BoostedForest(TreeModel):
    """The mean of a gradient-boosted model for each fold. Its score is `_intercept` plus trees."""

    _revision = 2  # of its results, in the keys of a study
    _intercept: Floats
    _trend: Trend | None = None
    n_folds: int | str
    splitter: str
    pairs: bool
    directions: bool | str
    n_jobs: int | None
    random_state: Seed

    _light: ClassVar = {
        "n_folds": 1,
        "pairs": False,
        "directions": False,
        "learning_rate": 0.2,
        "max_iter": 60,
    }

    def _fit(self, data: Training) -> Floats:
        check_parameters(self)
        with one_blas_thread:
            return self._boost(
                data, one_seed(self.random_state) if data.seed is None else data.seed
            )

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        return Encoder.learn(columns, self.scale, weights, keep_missing=True, ordinal=True).unscaled

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        raise NotImplementedError

    def _calibrated(self, data: Training, held: Floats, boosters: Sequence[Booster]) -> Floats:
        """Correct the model by its held-out predictions. Returns those, corrected alike."""
        raise NotImplementedError

    def _boost(self, data: Training, seed: int) -> Floats:
        """With a time, boosting is stopped by later rows, and one model then learns from all."""
        random, every = generator(seed, "boosting"), np.arange(len(data.y))
        # Beside a trend the folds only stop the boosting, and the latest one is enough for that.
        single = self._trend is not None and self.n_folds == "auto"
        held_out = data.folds(seed, 1 if single else self.n_folds)
        splits = held_out or [(every, every)]
        targets = Targets.of(data.y, data.target.classes, data.weights, data.structure, random)
        features = Features(
            data, self._encoder, targets, self.splitter == "random", self._constraints
        )
        pilot, loss = self._pilot(features, splits[-1], seed)
        rows, width = len(splits[-1][0]), len(pilot.booster.steps)
        recipe = boosting_recipe(self, rows, data.classes, len(loss.outputs), pilot.rounds, width)
        derives = len(data.y) >= _FEWEST_TO_DERIVE
        screen = pilot.screen() if self.pairs and derives else None
        oblique = self.directions
        if oblique == "auto":
            oblique = derives and pilot.gains_from_directions(seed)

        def booster(train: Ints, test: Ints, threads: int) -> Booster:
            deadline.check()
            own = draw_seeds(random, 1)[0]
            chosen = screen.best(train, recipe.most_derived, recipe.least_z) if screen else []
            columns = pilot.features.columns(train, chosen)
            if oblique:
                columns |= features.directions(
                    train, pilot.numbers, own, depth=recipe.direction_depth
                )
            params = {
                **recipe.params,
                **features.params(columns),
                "seed": own,
                "num_threads": threads,
            }
            return Booster(columns, loss, train, test, params)

        threads = thread_count(self.n_jobs)
        boosters = [booster(*split, threads if len(splits) == 1 else 1) for split in splits]
        refits = data.structure.time is not None and held_out  # no fold learns from the latest rows
        share = _BEFORE_REFIT if refits else 1
        stop = boost(boosters, recipe.most_rounds, _ROUNDS_A_STEP, self.n_jobs, share)
        self.n_iter_ = stop.best
        if refits:
            boosters = [booster(every, every[:1], threads)]
            for done in tracked("Boosting on all rows", range(stop.best), stop.best):
                deadline.check()
                if done == _ROUNDS_A_STEP and stop.faster > 1:
                    boosters[0].speed_up(stop.faster)
                boosters[0].advance(1)
        elif len(boosters) > 1:
            self.n_iter_ = min(stop.grown, round(stop.best * _AVERAGED_ROUNDS))
        self._import(boosters)
        held = data.unanswered()
        for (_, test), predicted in zip(held_out, stop.predicted, strict=False):
            held[test] = loss.answers(predicted)
        return self._calibrated(data, held, boosters)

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

    def _scores_graph(self, intercept: Floats) -> Node:
        return Weighted((TreeSum(self._encoder, self._trees, self._spread),), np.ones(1), intercept)


@form.register
def _form(model: BoostedForest, file: Fields) -> None:
    trees_form(model, file)
    classes = getattr(model, "n_classes_", 0)
    require(model._trees.n_summed == max(classes, 1), "its trees are not a booster's")
    check_scores(file.array("_intercept", max(classes, 1), finite=False))
    file.field("n_iter_", int)
    require(classes or file.field("loss_", str) in NUMBER_LOSSES, "its loss is unknown")


class BoostedForestClassifier(BoostedForest, Classifier):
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
    trend : "auto" or None, default="auto"
        With a time column, the trend of the log-odds is carried on, with damping.
    half_life : float or None, default=None
        With a time, a row's weight halves with each such share of the rows' span in its age.
    splitter : {"best", "random"}, default="best"
        "random" draws each column's threshold, as extra trees do, which gives a smoother model.
    pairs : bool, default=True
        Add the useful differences, sums, ratios and products of two numbers, and the useful target
        statistics of two categories or of a number's exact values.
    directions : bool or "auto", default="auto"
        Add the weighted sums on which an oblique tree cuts. "auto" does so if they clearly help.
    monotonic_cst : dict or None, default=None
        {column: 1 or -1}: the probability of ``classes_[1]``, or the prediction, may only rise or
        only fall as that column grows. No column is derived from such a column.
    scoring : str or None, default=None
        For "balanced_error", "f1" and "kappa", `predict` follows a rule learnt on held-out rows.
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
        trend: str | None = "auto",
        half_life: float | None = None,
        splitter: str = "best",
        pairs: bool = True,
        directions: bool | str = "auto",
        monotonic_cst: MonotonicCst = None,
        scoring: str | None = None,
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
        self.trend = trend
        self.half_life = half_life
        self.splitter = splitter
        self.pairs = pairs
        self.directions = directions
        self.monotonic_cst = monotonic_cst
        self.scoring = scoring
        self.class_weight = class_weight
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        if self._trend is None:
            return super().predict_proba(X)
        columns = self._columns(X)
        return softmax(self._answers(columns, self._scores) + self._trend.scores(columns), axis=1)

    def _fit(self, data: Training) -> Floats:
        """The trees follow the trend as far as their rows go, and `_trend` goes on from there."""
        self._trend = None
        held, schema = super()._fit(recent_first(self, data)), self._encoder.schema
        if trend_kind(self, data.columns, data.structure, self._constraints) is None:
            return held
        self._trend = Trend.of_classes(data, schema, np.arange(len(data.y)))
        for train, test in data.folds(0, self.n_folds):
            if own := Trend.of_classes(data, schema, train):
                odds = held[test] * softmax(own.scores(data.columns.take(test)), axis=1)
                held[test] = odds / odds.sum(axis=1, keepdims=True)
        self.oob_decision_function_ = data.by_input_row(held)
        return held

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        data = features.data
        loss = LogLoss(data.y, data.classes, data.weights)
        return Pilot.fit(features, loss, split, generator(seed, "pilot")), loss

    def _calibrated(self, data: Training, held: Floats, boosters: Sequence[Booster]) -> Floats:
        if (rows := answered(held)).any():
            # Boosting grows too sure of itself, above all that a row is not of a rare class.
            answers, shuffled = held[None, rows], data.structure.time is None
            mixture = Mixture.learn(answers, data.y[rows], data.weights[rows], shuffled)
            held[rows] = mixture.apply(answers)
            factor, trees = mixture.coefficients[0], self._trees
            self._trees = replace(trees, means=factor * trees.values[:, 0])
            self._intercept = factor * self._intercept + mixture.bias
        self.oob_decision_function_ = data.by_input_row(held)
        return held

    def _proba(self, X: Floats) -> Floats:
        return softmax(self._scores(X), axis=1)

    def _graph(self) -> Node:
        scores = self._scores_graph(np.maximum(self._intercept, NEVER))
        return Softmax(scores if self._trend is None else self._trend.graph(scores))


class BoostedForestRegressor(BoostedForest, Regressor):
    """Gradient-boosted trees for a numeric target (``boosted-forest``).

    Its other parameters and attributes are `BoostedForestClassifier`'s.

    Parameters
    ----------
    loss : {"auto", "squared_error", "tweedie", "huber"}, default="auto"
        "tweedie" models the logarithm of the mean, for a skewed target or one with many zeros.
        "huber" resists wild values. "auto" follows `scoring`. For the squared error it tries the
        others where the target calls for it, and corrects the one that it keeps to the right mean.
    scoring : str or None, default=None
        The score to aim at: by default "rmse", or with an exposure "poisson_deviance".
    trend : {"auto", "additive", "multiplicative", "level"} or None, default="auto"
        With a time column, the target's trend is taken out before the fit, and carried on with
        damping. "auto" multiplies where the target's spread grows with its level. "level" does the
        same, but stays where the rows end.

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
        trend: str | None = "auto",
        half_life: float | None = None,
        splitter: str = "best",
        pairs: bool = True,
        directions: bool | str = "auto",
        monotonic_cst: MonotonicCst = None,
        scoring: str | None = None,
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
        self.trend = trend
        self.half_life = half_life
        self.splitter = splitter
        self.pairs = pairs
        self.directions = directions
        self.monotonic_cst = monotonic_cst
        self.scoring = scoring
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _pilot(self, features: Features, split: tuple[Ints, Ints], seed: int) -> tuple[Pilot, Loss]:
        check_choice("loss", self.loss, ("auto", "squared_error", "tweedie", "huber"))
        y, weights, objective = features.data.y, features.data.weights, self._objective
        if self.loss == "tweedie" and y.min() < 0:
            raise InputError(f'loss="tweedie" needs a target of 0 or more, but it has {y.min():g}.')
        own = "squared_error" if objective.quantile is None else "quantile"
        own = "tweedie" if objective.link == "log" else own
        first = NumberLoss(own if self.loss == "auto" else "squared_error", y, weights, objective)
        pilot = Pilot.fit(features, first, split, generator(seed, "pilot"))
        if self.loss != "auto":
            loss: Loss = NumberLoss(self.loss, y, weights, objective, pilot.bend)
        else:
            pilot = pilot.with_best_loss() if own == "squared_error" else pilot
            loss = pilot.loss
        self.loss_ = loss.name
        return pilot, loss

    def _calibrated(self, data: Training, held: Floats, boosters: Sequence[Booster]) -> Floats:
        """A loss that was chosen in place of the squared error must still keep the mean."""
        stands_in = self.loss == "auto" and self.loss_ != "squared_error"
        if not stands_in or type(self._objective) is not Objective:
            return held
        rows, predicted = np.flatnonzero(answered(held)), held[answered(held)]
        if data.structure.time is not None or not len(rows):  # later rows would show their drift
            rows, predicted = boosters[0].train, boosters[0].loss.answers(boosters[0].fitted())
        wanted, found = (
            self._objective.constant(v, data.weights[rows]) for v in (data.y[rows], predicted)
        )
        if self.loss_ == "huber":
            self._intercept = self._intercept + wanted - found
            return held + wanted - found
        factor = wanted / found if wanted > 0 and found > 0 else 1.0
        self._intercept = self._intercept + np.log(factor)
        return held * factor

    def _note_held_out(self, data: Training, predicted: Floats) -> None:
        self.oob_prediction_ = data.by_input_row(predicted)

    def _size_inputs(self, data: Training) -> Floats:
        X = self._encoder.apply(data.columns)
        X[:, [isinstance(step, Lookup) for step in self._encoder.step_of]] = 0
        return X

    def _predict(self, X: Floats) -> Floats:
        scores = self._scores(X)[:, 0]
        return np.exp(np.minimum(scores, LARGEST_LOG)) if self.loss_ == "tweedie" else scores

    def _graph(self) -> Node:
        scores = self._scores_graph(self._intercept)
        return Exp(scores) if self.loss_ == "tweedie" else scores
