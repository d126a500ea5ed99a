"""The model that chooses itself: a mixture of what works on the table at hand."""

from collections.abc import Sequence
from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.blas import one_blas_thread
from woodgrain._base.deadline import Deadline
from woodgrain._base.errors import InputError, check_choice, check_count, check_number
from woodgrain._base.seeds import Seed, draw_seeds, generator, one_seed
from woodgrain._base.stored import Fields, Stored, checked_texts, form, positions, require
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import FEWEST_TO_HOLD_OUT, TableEstimator, Training
from woodgrain.data.graph import NEVER, Gated, Log, Node, Softmax, Weighted
from woodgrain.data.monotonic import MonotonicCst
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.scores import SCORES, Score, named_score
from woodgrain.evaluation.testing import answered
from woodgrain.models.auto.candidates import Candidates
from woodgrain.models.auto.members import Plan, monotone_plan, plan
from woodgrain.models.auto.regions import Regions, blend_weights
from woodgrain.models.classifier import Classifier
from woodgrain.models.mixture import Mixture
from woodgrain.models.out_of_bag import brier
from woodgrain.models.regressor import Regressor
from woodgrain.models.trend import has_trend
from woodgrain.registry import described
from woodgrain.tree.base import TreeModel

_LEAST_BLENDED = 0.02  # a member with less is not worth its time in prediction
_LEAST_ASKED = 1e-10  # a share; with less, a member is there only for `explain --tree`


class AutoForest(TableEstimator):
    """Candidates, fitted once each, and mixed by their answers for rows that they did not see."""

    _revision = 3  # of its results, in the keys of a study
    n_estimators: int
    candidates: Sequence[str] | None
    combine: str
    time_limit: float | None
    n_jobs: int | None
    random_state: Seed
    errors_: dict[str, float]
    _combinations: tuple[str, ...]
    _mixture: Mixture | None = None  # without one, the members are averaged by their shares
    _regions: Regions | None = None
    _time_limit_notes: Sequence[str] = ()
    _fits_another_target = False  # a rate, a logarithm, or one weighted by its own size

    def _training(self, *args: Any, **kwargs: Any) -> Training:
        self.__dict__.pop("_deadline", None)
        if self.time_limit is not None:
            self._deadline = Deadline.after(check_number("time_limit", self.time_limit, 0))
        return super()._training(*args, **kwargs)

    def _fit(self, data: Training) -> Floats:
        check_choice("combine", self.combine, self._combinations)
        check_count("n_estimators", self.n_estimators)
        seed, chosen = (
            one_seed(self.random_state) if data.seed is None else data.seed,
            self._plan(data),
        )
        if self._constraints:
            if self.combine == "local":
                raise InputError('combine="local" would break monotone constraints. Use "blend".')
            chosen = monotone_plan(chosen, data, self.candidates is not None)
        chosen = chosen._replace(task="classification" if data.classes else "regression")
        fitted = Candidates(data, seed, partial(self._candidate, data), partial(self._loss, data))
        with one_blas_thread:
            self._time_limit_notes = fitted.fit_plan(chosen, self.__dict__.pop("_deadline", None))
            held = fitted.mixed
            models = {name: fitted.models[name] for name in held}
            self.errors_ = self._held_out_errors(data, fitted.held)
            shares = self._choose_shares(data, held, seed)
            shares = self._keeping_a_tree(shares, list(models.values()))
            mixed = self._mixed(data, np.stack([*held.values()]), shares, seed)
        self.held_out_ = {n: self._in_users_terms(data, own) for n, own in fitted.held.items()}
        kept, listed = _kept(shares), list(models)
        self._mixture = self._mixture and self._mixture.take(kept)
        self.members_ = {listed[i]: models[listed[i]] for i in kept}
        self.weights_ = {listed[i]: float(shares[i]) for i in kept}
        self.reasons_ = (
            chosen.reason,
            *self._time_limit_notes,
            self._outcome(weighted=bool(np.ptp(data.weights))),
        )
        return mixed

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
            return plan(data, self.n_estimators, self._score.objective)
        given = [self.candidates] if isinstance(self.candidates, str) else self.candidates
        if not isinstance(given, Sequence) or not given or "auto" in given:
            raise InputError(f"candidates must be a list of other methods, not {given!r}.")
        return Plan({name: {} for name in given}, "The candidates were given.")

    def _candidate(self, data: Training, name: str, seed: int, params: dict[str, Any]) -> Any:
        # Each forest has a stream of its own, so that they leave out different rows.
        own = draw_seeds(generator(seed, str(name)), 1)[0]
        scoring = {} if data.classes else {"scoring": self._score.name}
        task = "classification" if data.classes else "regression"
        model = described(
            str(name), task, scale=self.scale, random_state=own, n_jobs=self.n_jobs, **scoring
        )
        if constraints := self._constraints:
            model.monotonic_cst = {self._encoder.names[j]: s for j, s in constraints.items()}
        shared = [n for n in ("n_estimators", "min_weight_fraction_leaf") if hasattr(model, n)]
        return model.set_params(
            **{n: getattr(self, n) for n in shared if hasattr(self, n)} | params
        )

    def _held_out_errors(self, data: Training, answers: dict[str, Floats]) -> dict[str, float]:
        held, rows = _stacked(answers)
        if not rows.any():
            return {}
        errors = self._errors(held[:, rows], data.y[rows], data.weights[rows])
        return dict(zip(answers, errors, strict=True))

    def _choose_shares(self, data: Training, answers: dict[str, Floats], seed: int) -> Floats:
        """Set the rule of mixing. Returns each candidate's share."""
        held, tested = _stacked(answers)
        self._mixture, self._regions = None, None
        if not tested.any():
            return np.eye(len(held))[0]
        held, y, weights = held[:, tested], data.y[tested], data.weights[tested]
        if self.combine == "blend":
            self._mixture = self._blend(data, held, tested)
            return self._mixture.shares
        if not data.classes:
            return np.eye(len(held))[np.argmin([self.errors_[name] for name in answers])]
        losses = np.stack([brier(proba, y) for proba in held])
        if self.combine == "best":
            return np.eye(len(held))[np.argmin(losses @ weights)]
        shares = blend_weights(held, y, weights)
        shares[shares < min(_LEAST_BLENDED, shares.max())] = 0
        if len(kept := _kept(shares)) > 1:
            rows = data.columns.take(np.flatnonzero(tested))
            self._regions = Regions.learn(rows, losses[kept], weights, seed, self.n_jobs)
        return shares / shares.sum()

    def _keeping_a_tree(self, shares: Floats, models: list[Any]) -> Floats:
        """`explain --tree` needs one to show, so a model of trees stays with next to no share."""
        of_trees = np.flatnonzero([isinstance(model, TreeModel) for model in models])
        if self._mixture is None or self.candidates or shares[of_trees].any() or not len(of_trees):
            return shares
        self._mixture = self._mixture.with_least_share(of_trees[-1])
        return self._mixture.shares

    def _blend(self, data: Training, held: Floats, rows: Array) -> Mixture:
        shuffled, objective = data.structure.time is None, self._score.objective
        y, weights = data.y[rows], data.weights[rows]
        mixture = Mixture.learn(held, y, weights, shuffled, objective)
        if data.classes or not has_trend(data.columns, data.structure):
            return mixture
        return mixture.hedged(np.array(self._errors(held, y, weights)))

    def _loss(self, data: Training, answers: dict[str, Floats]) -> float:
        """That of these candidates' blend, on held-out rows."""
        held, rows = _stacked(answers)
        if not rows.any():
            return 0.0
        held, y, weights = held[:, rows], data.y[rows], data.weights[rows]
        mixed = self._blend(data, held, rows).apply(held)
        if not data.classes:
            return self._errors(mixed[None], y, weights)[0]
        right = mixed[np.arange(len(y)), y].clip(1e-15)
        return float(np.average(-np.log(right), weights=weights))

    def _mixed(self, data: Training, held: Floats, shares: Floats, seed: int) -> Floats:
        """The mixture's held-out predictions. To test it, each fold's is learnt from the other
        folds, or from the earlier ones.
        """
        mixed = self._mixture.apply(held) if self._mixture else np.tensordot(shares, held, 1)
        if data.classes:
            self.oob_decision_function_ = data.by_input_row(mixed)
        if self._mixture is None or not data.tested or len(held) == 1:
            return mixed
        tested, time = np.all([answered(own) for own in held], axis=0), data.structure.time
        for train, test in data.folds(seed):
            if len(known := train[tested[train]]) >= FEWEST_TO_HOLD_OUT:
                mixed[test] = self._blend(data, held[:, known], known).apply(held[:, test])
            elif time is not None:
                mixed[test] = held[:, test].mean(axis=0)
        return mixed

    def _members_answers(self, columns: Columns, method: str) -> Floats:
        """A member with next to no share is not asked. The first member's answer stands in."""
        answers: list[Floats] = []
        for name, member in self.members_.items():
            asked = not answers or self.weights_[name] > _LEAST_ASKED
            answers.append(getattr(member, method)(columns) if asked else answers[0])
        return np.stack(answers)

    def _notes(self, columns: Columns) -> list[str]:
        return [*self.members_[self.method_]._notes(columns), *self._time_limit_notes]

    def _graph(self) -> Node:
        parts, mixture = tuple(m._whole_graph() for m in self.members_.values()), self._mixture
        shares = np.array([*self.weights_.values()])
        if self._regions is not None:
            return Gated(parts, self._regions.graph(shares))
        if mixture is None:
            return Weighted(parts, shares, np.zeros(1))
        if not hasattr(self, "classes_"):
            return Weighted(parts, mixture.coefficients, mixture.bias)
        logs = tuple(map(Log, parts, mixture.floors.tolist()))
        return Softmax(Weighted(logs, mixture.coefficients, np.maximum(mixture.bias, NEVER)))

    @property
    def _score(self) -> Score:
        """That of `errors_`."""
        raise NotImplementedError

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        raise NotImplementedError

    def _in_users_terms(self, data: Training, held: Floats) -> Floats:
        return data.by_input_row(held)

    def _outcome(self, weighted: bool) -> str:
        by_class = hasattr(self, "classes_")
        text = self._score.text
        errors = ", ".join(f"{name} {text(error)}" for name, error in self.errors_.items())
        tried = (
            f"{'Weighted' if weighted else 'The'} {self._score.title} on held-out rows: {errors}."
        )
        if errors and self._fits_another_target:
            least = min(self.errors_.values()) or 1
            errors = ", ".join(f"{name} {own / least:.3g}" for name, own in self.errors_.items())
            tried = f"The loss on held-out rows, as a multiple of the least: {errors}."
        tried = tried if errors else "No row could be held out."
        if len(self.weights_) == 1:
            return f"{tried} It keeps {self.method_}."
        shares = ", ".join(f"{name} {share:.0%}" for name, share in self.weights_.items())
        local = ", and each region shifts these shares" if self._regions else ""
        answers = "probabilities" if by_class else "predictions"
        return f"{tried} Their {answers} fit those rows best when mixed as {shares}{local}."


class AutoForestClassifier(AutoForest, Classifier):
    """Fits boosters, forests, an additive and a linear model, and mixes those that work (``auto``).

    The candidates depend on the table's size. Each is judged on rows that it did not learn from:
    a forest out of bag, and any other by five-fold cross-validation.

    Parameters
    ----------
    n_estimators : int, default=100
        The trees in each forest. On a large table, 30 are grown first, to see if they help.
    candidates : sequence of method names or None, default=None
        None chooses them by the table's size.
    combine : {"blend", "best", "local"}, default="blend"
        "blend" mixes the log-odds, and calibrates them, for the least log loss. "best" keeps the
        candidate with the least Brier score. "local" averages the probabilities, and lets each
        region of the space shift the shares towards the members that do best there.
    time_limit : float or None, default=None
        Seconds, not counting the compiling. Candidates are hurried or left out to keep to it, but
        one quick model of all the rows is always fitted. Time to spare goes to further candidates.
        With a limit, the result depends on the machine.
    monotonic_cst : dict or None, default=None
        {column: 1 or -1}: the probability of ``classes_[1]``, or the prediction, may only rise or
        only fall as that column grows. Candidates that cannot promise that stay out.
    scoring : str or None, default=None
        For "balanced_error", "f1" and "kappa", `predict` follows a rule learnt on held-out rows.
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
        time_limit: float | None = None,
        monotonic_cst: MonotonicCst = None,
        scoring: str | None = None,
        min_weight_fraction_leaf: float = 0.0,
        class_weight: dict[Any, float] | str | None = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.candidates = candidates
        self.combine = combine
        self.time_limit = time_limit
        self.monotonic_cst = monotonic_cst
        self.scoring = scoring
        self.min_weight_fraction_leaf = min_weight_fraction_leaf
        self.class_weight = class_weight
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    def predict_proba(self, X: Any) -> Floats:
        """Each row's probability of each class, in the order of `classes_`."""
        columns = self._columns(X)
        answers = self._members_answers(columns, "predict_proba")
        if self._mixture is not None:
            return self._mixture.apply(answers)
        shares = np.array([list(self.weights_.values())])
        if self._regions is not None:
            shares = self._regions.shares(columns, shares[0])
        return sum(shares.T[:, :, None] * answers, np.zeros(1))

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        return list(map(float, np.average(held.argmax(axis=2) != y, axis=1, weights=weights)))

    @property
    def _score(self) -> Score:
        return SCORES["error"]


class AutoForestRegressor(AutoForest, Regressor):
    """Fits several kinds of model to a numeric target, and mixes those that work (``auto``).

    Its other parameters and attributes are `AutoForestClassifier`'s.

    Parameters
    ----------
    combine : {"blend", "best"}, default="blend"
        "blend" is the weighted sum with the least loss. "best" keeps one candidate.
    scoring : str or None, default=None
        The score for which the members are fitted, stopped and mixed: by default "rmse", or with
        an exposure "poisson_deviance".

    Attributes
    ----------
    errors_ : dict
        Each candidate's loss on held-out rows. With an exposure it is that of the rate.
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
        time_limit: float | None = None,
        monotonic_cst: MonotonicCst = None,
        scoring: str | None = None,
        scale: str = "range",
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.candidates = candidates
        self.combine = combine
        self.time_limit = time_limit
        self.monotonic_cst = monotonic_cst
        self.scoring = scoring
        self.scale = scale
        self.n_jobs = n_jobs
        self.random_state = random_state

    @property
    def _score(self) -> Score:
        return SCORES["rmse" if self._fitted_scoring == "r2" else self._fitted_scoring]

    def _fit(self, data: Training) -> Floats:
        exposed, asked = data.structure.exposure is not None, named_score(self.scoring or "rmse")
        self._fits_another_target = exposed or asked.name != self._fitted_scoring
        return super()._fit(data)

    def _fitted_values(self, columns: Columns) -> Floats:
        answers = self._members_answers(columns, "predict")
        return answers[0] if self._mixture is None else self._mixture.apply(answers)

    def _errors(self, held: Floats, y: Array, weights: Floats) -> list[float]:
        unit, rows = np.abs(y).max() or 1.0, np.arange(len(y))  # so that no square overflows
        degree = 1 if self._score.name == "rmse" else self._objective.degree or 0
        if self._objective.quantile is not None:  # as the mixture will shift each
            held = held + [[self._objective.constant(y - own, weights)] for own in held]
        found = (HeldOut(rows, y / unit, own / unit, None, weights, 0) for own in held)
        return [float(self._score(own) * unit**degree) for own in found]

    def _in_users_terms(self, data: Training, held: Floats) -> Floats:
        exposure = 1 if data.structure.exposure is None else data.structure.exposure
        return data.by_input_row(self._output.rates(held) * exposure)

    def _note_held_out(self, data: Training, predicted: Floats) -> None:
        self.oob_prediction_ = data.by_input_row(predicted)

    def _read_also(self, name: str) -> None:
        super()._read_also(name)
        for member in self.members_.values():
            member._read_also(name)


def _stacked(answers: dict[str, Floats]) -> tuple[Floats, Array]:
    """The candidates' held-out predictions, and the rows for which all of them have one."""
    held = np.stack([*answers.values()])
    return held, np.all([answered(own) for own in held], axis=0)


def _kept(shares: Floats) -> Ints:
    """The candidates with a share, largest first: the order of the members, and of the regions'."""
    return np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)]


@form.register
def _form(model: AutoForest, file: Fields) -> None:
    def read(stored: Stored) -> Any:
        require(stored["method"] != "auto", "it holds itself")
        part = file.read_model(stored)
        require(part._encoder.names == model._encoder.names, "its parts' columns differ")
        return part

    def by_name(name: str, key: str, read: Any, write: Any) -> Any:
        found = file.field(
            name,
            lambda stored: dict(zip(names, map(read, stored), strict=True)),
            lambda own: write(own.values()),
            key=key,
        )
        return list(found.values())

    names = file.field("members_", checked_texts, list, key="names")
    for member in by_name("members_", "members", read, lambda own: [*map(file.dump_model, own)]):
        own, whole = (getattr(part, "classes_", ()) for part in (member, model))
        require(np.array_equal(own, whole), "its members' classes differ")
    classes = getattr(model, "n_classes_", 0)
    mixture = file.part("_mixture", Mixture, len(names), max(classes, 1), optional=True)
    require(classes or mixture or len(names) == 1, "its members have no mixture")
    shares = by_name("weights_", "shares", float, lambda own: np.array([*own]))
    require(min(shares) > 0 and abs(sum(shares) - 1) < 1e-9, "its shares do not add up")
    file.field("errors_", lambda stored: {name: float(stored[name]) for name in stored})
    file.field("reasons_", checked_texts)
    if regions := file.field(
        "_regions",
        lambda stored: None if stored is None else Regions(read(stored)),
        lambda own: own and file.dump_model(own.gate),
        key="gate",
    ):
        require(isinstance(regions.gate, TreeModel), "its regions are no forest")
        positions(regions.gate.classes_, len(names))
