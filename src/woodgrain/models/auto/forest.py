"""The model that chooses itself: a mixture of what works on the table at hand."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.errors import InputError, check_choice, check_count
from woodgrain._base.progress import tracked
from woodgrain._base.seeds import Seed, draw_seeds, generator, one_seed
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableClassifier, TableEstimator, Training
from woodgrain.data.grouping import as_groups, as_time
from woodgrain.evaluation.scores import SCORES
from woodgrain.models.auto.blending import blend_weights
from woodgrain.models.auto.members import CandidateFitter, Plan, plan
from woodgrain.models.auto.regions import Regions
from woodgrain.models.boosted.forest import BoostedForest
from woodgrain.models.intervals import IntervalRegressor, without_intervals
from woodgrain.models.mixture import Mixture
from woodgrain.models.out_of_bag import brier
from woodgrain.registry import make_classifier, make_regressor

_LEAST_BLENDED = 0.02  # a member with less is not worth its time in prediction
_EARNS_TREES = 0.3  # a small forest with this share is grown in full


class AutoForest(TableEstimator):
    """Candidates, fitted once each, and mixed by their answers for rows that they did not see."""

    n_estimators: int
    candidates: Sequence[str] | None
    combine: str
    n_jobs: int | None
    random_state: Seed
    errors_: dict[str, float]
    _combinations: tuple[str, ...]
    _mixture: Mixture | None = None  # without one, the members are averaged by their shares
    _regions: Regions | None = None

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, *, groups: Any = None, time: Any = None
    ) -> Self:
        """Learn from a table of numbers, text, dates and gaps. Rows of weight 0 are absent.

        With `groups` or `time`, a value for each row, the candidates are judged on other groups or
        on later rows than they learnt from.
        """
        check_choice("combine", self.combine, self._combinations)
        check_count("n_estimators", self.n_estimators)
        data, seed = self._training(X, y, sample_weight), one_seed(self.random_state)
        order = as_groups(groups, data.given, data.rows), as_time(time, data.given, data.rows)
        fitter = CandidateFitter(
            data, self.classes_ if data.classes else None, *order, seed, self.n_jobs
        )
        chosen = self._plan(data)
        models = {n: self._candidate(n, data, seed, own) for n, own in chosen.candidates.items()}
        with one_blas_thread, without_intervals():
            names = tracked("Fitting candidates", models, len(models))
            self.held_out_ = {name: fitter.fit(models[name]) for name in names}
            shares = self._settle(data, seed, time is not None)
            for (name, model), share in zip(models.items(), shares, strict=True):
                trees = chosen.candidates[name].get("n_estimators", self.n_estimators)
                if trees < self.n_estimators and share >= _EARNS_TREES:
                    self.held_out_[name] = fitter.grow(model, self.n_estimators)
                    shares = self._settle(data, seed, time is not None)
            held = np.stack([*self.held_out_.values()])
            mixed = self._mixture.apply(held) if self._mixture else np.tensordot(shares, held, 1)
        self._note_held_out(data, mixed, seed)
        kept, listed = _kept(shares), list(models)
        self._mixture = self._mixture and self._mixture.take(kept)
        self.members_ = {listed[i]: models[listed[i]] for i in kept}
        self.weights_ = {listed[i]: float(shares[i]) for i in kept}
        self.reasons_ = (chosen.reason, self._outcome(weighted=bool(np.ptp(data.weights))))
        return self

    def set_params(self, **params: Any) -> Self:
        """`n_jobs` also reaches the fitted members, so that it applies to predictions."""
        super().set_params(**params)
        for member in getattr(self, "members_", {}).values():
            if hasattr(member, "n_jobs"):
                member.n_jobs = self.n_jobs
        return self

    @property
    def method_(self) -> str:
        return next(iter(self.weights_))

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        total = np.zeros(self.n_features_in_)
        for name, member in self.members_.items():
            total += self.weights_[name] * getattr(member, "feature_importances_", 0)
        return total / (total.sum() or 1)

    def _learn_encoder(self, columns: Columns, weights: Floats | None) -> Encoder:
        """Each member has an encoder of its own, so this one stays narrow."""
        return Encoder.learn(columns, self.scale, weights, ordinal=True).unscaled

    def _plan(self, data: Training) -> Plan:
        if self.candidates is None:
            return plan(data, self.n_estimators)
        given = [self.candidates] if isinstance(self.candidates, str) else self.candidates
        if not isinstance(given, Sequence) or not given or "auto" in given:
            raise InputError(f"candidates must be a list of other methods, not {given!r}.")
        return Plan({name: {} for name in given}, "The candidates were given.")

    def _candidate(self, name: str, data: Training, seed: int, params: dict[str, Any]) -> Any:
        # Each forest has a stream of its own, so that they leave out different rows.
        own = draw_seeds(generator(seed, str(name)), 1)[0]
        make = make_classifier if data.classes else make_regressor
        model = make(name, scale=self.scale, random_state=own, n_jobs=self.n_jobs)
        if isinstance(model, BoostedForest):
            model.random_state = seed  # which gives it the fitter's folds
        shared = [n for n in ("n_estimators", "min_weight_fraction_leaf") if hasattr(model, n)]
        return model.set_params(
            **{n: getattr(self, n) for n in shared if hasattr(self, n)} | params
        )

    def _settle(self, data: Training, seed: int, timed: bool) -> Floats:
        """Set `errors_` and the rule of mixing. Returns each candidate's share."""
        held = np.stack([*self.held_out_.values()])[:, data.rows]
        tested = ~np.isnan(held).reshape(*held.shape[:2], -1).any(axis=(0, 2))
        self._mixture, self._regions, self.errors_ = None, None, {}
        if not tested.any():
            return np.eye(len(held))[0]
        held, y, weights = held[:, tested], data.y[tested], data.weights[tested]
        self.errors_ = dict(zip(self.held_out_, self._errors(held, y, weights), strict=True))
        if self.combine == "blend":
            self._mixture = Mixture.learn(held, y, weights, intercept=not timed)
            return self._mixture.shares
        if not data.classes:
            return np.eye(len(held))[np.argmin([*self.errors_.values()])]
        losses = np.stack([brier(proba, y) for proba in held])
        if self.combine == "best":
            return np.eye(len(held))[np.argmin(losses @ weights)]
        shares = blend_weights(held, y, weights)
        shares[shares < min(_LEAST_BLENDED, shares.max())] = 0
        if len(kept := _kept(shares)) > 1:
            rows = data.columns.take(np.flatnonzero(tested))
            self._regions = Regions.learn(rows, losses[kept], weights, seed, self.n_jobs)
        return shares / shares.sum()

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        raise NotImplementedError

    def _note_held_out(self, data: Training, mixed: Floats, seed: int) -> None:
        raise NotImplementedError

    def _outcome(self, weighted: bool) -> str:
        by_class = hasattr(self, "classes_")
        text = SCORES["error" if by_class else "rmse"].text
        errors = ", ".join(f"{name} {text(error)}" for name, error in self.errors_.items())
        kind = "weighted " * weighted + ("errors" if by_class else "root mean squared errors")
        tried = f"{kind.capitalize()} on held-out rows: {errors}."
        tried = tried if errors else "No row could be held out."
        if len(self.weights_) == 1:
            return f"{tried} It keeps {self.method_}."
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.weights_.items())
        local = ", and each region shifts these shares" if self._regions else ""
        answers = "probabilities" if by_class else "predictions"
        return f"{tried} Their {answers} fit those rows best when mixed as {shares}{local}."


class AutoForestClassifier(AutoForest, TableClassifier):
    """Fits boosters, forests and a linear model, and mixes those that work (``auto``).

    The candidates depend on the table's size. Each is judged on rows that it did not learn from:
    a forest out of bag, and any other by five-fold cross-validation.

    Parameters
    ----------
    n_estimators : int, default=100
        The trees in each forest. On a large table, a forest gets them all only if it earns them.
    candidates : sequence of method names or None, default=None
        None chooses them by the table's size.
    combine : {"blend", "best", "local"}, default="blend"
        "blend" mixes the log-odds, and calibrates them, for the least log loss. "best" keeps the
        candidate with the least Brier score. "local" averages the probabilities, and lets each
        region of the space shift the shares towards the members that do best there.
    min_weight_fraction_leaf : float, default=0.0
        For the forests. Above 0, it lets class weights tell more.
    class_weight : dict, "balanced" or None, default=None
    scale : {"range", "standard", "none"}, default="range"
    n_jobs : int or None, default=None
        Threads. The result does not depend on it.
    random_state : int, generator or None, default=None

    Attributes
    ----------
    method_ : str
        The member with the most weight.
    members_, weights_ : dict
        The fitted classifier and the share of each candidate that was kept, largest first.
    errors_ : dict
        Each candidate's error on held-out rows, by any sample and class weights.
    held_out_ : dict
        Each candidate's held-out probabilities, rows × classes, NaN for a row that has none.
    oob_decision_function_ : array, rows × classes
        Their overall mixture. The shares were chosen on these rows, so it flatters a little.
    reasons_ : tuple of str
        What was chosen and why, in plain words.
    feature_importances_ : array, one for each column of X
        The weighted mean over the members that have them.
    """

    _combinations = ("blend", "best", "local")

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        candidates: Sequence[str] | None = None,
        combine: str = "blend",
        min_weight_fraction_leaf: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.candidates = candidates
        self.combine = combine
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        columns = self._columns(X)
        answers = np.stack([member.predict_proba(columns) for member in self.members_.values()])
        if self._mixture is not None:
            return self._mixture.apply(answers)
        shares = np.array([list(self.weights_.values())])
        if self._regions is not None:
            shares = self._regions.shares(columns, shares[0])
        return sum(shares.T[:, :, None] * answers, np.zeros(1))

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        return list(map(float, np.average(held.argmax(axis=2) != y, axis=1, weights=weights)))

    def _note_held_out(self, data: Training, mixed: Floats, seed: int) -> None:
        self.oob_decision_function_ = mixed


class AutoForestRegressor(AutoForest, IntervalRegressor):
    """Fits boosters, a forest and a linear model to a numeric target, and mixes them (``auto``).

    Its other parameters and attributes are `AutoForestClassifier`'s.

    Parameters
    ----------
    combine : {"blend", "best"}, default="blend"
        "blend" is the weighted sum with the least squared error. "best" keeps one candidate.

    Attributes
    ----------
    errors_ : dict
        Each candidate's root mean squared error on held-out rows.
    oob_prediction_ : array, one for each row
        The mixture of the held-out predictions, NaN for a row that has none.
    """

    _combinations = ("blend", "best")

    def __init__(
        self,
        n_estimators: int = 100,
        *,
        candidates: Sequence[str] | None = None,
        combine: str = "blend",
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.candidates = candidates
        self.combine = combine
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict(self, X: Any) -> Floats:
        """Each row's expected target."""
        columns = self._columns(X)
        answers = np.stack([member.predict(columns) for member in self.members_.values()])
        return answers[0] if self._mixture is None else self._mixture.apply(answers)

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        misses = (held - y) * np.sqrt(weights / weights.sum())
        return list(map(float, np.hypot.reduce(misses, axis=1, initial=0)))  # cannot overflow

    def _note_held_out(self, data: Training, mixed: Floats, seed: int) -> None:
        self.oob_prediction_ = mixed
        self._calibrate(data.X, mixed[data.rows], data.y, data.weights, seed)


def _kept(shares: Floats) -> Ints:
    """The candidates with a share, largest first: the order of the members, and of the regions'."""
    return np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]
