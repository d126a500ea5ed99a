"""The scores by name. Each brings its formula, and what a model needs in order to aim at it."""

import math
import shlex
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError, check_choice
from woodgrain._base.words import listed, minus, percent
from woodgrain.data.cells import spelling
from woodgrain.data.decision import Decision
from woodgrain.data.problem import Problem
from woodgrain.evaluation import decisions, estimates, objectives
from woodgrain.evaluation.estimates import Estimate, RowLosses
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.objectives import Objective
from woodgrain.reading.names import likeness

_VERY_UNEVEN = 10  # times as many rows in the largest class as in the smallest


@dataclass(frozen=True)
class Score:
    name: str
    title: str  # in a sentence
    estimate: Callable[[HeldOut], Estimate]
    row_losses: RowLosses  # which rows it suffers from
    row_loss: str  # the name of the score that is their mean
    task: str = "classification"
    higher_is_better: bool = False  # and then 1 is perfect; otherwise 0 is
    is_share: bool = False  # whether it stays between 0 and 1, like a share of rows
    needs_proba: bool = False
    # Classifiers aim at the log loss, and then decide. Without a rule, the likeliest class is best.
    decision: Callable[[HeldOut], Decision] | None = None
    objective: Objective = Objective()  # noqa: RUF009 (it has no state)
    standard: bool = True  # whether it is given beside any other of its task
    format: Callable[[float], str] | None = None

    def __call__(self, held: HeldOut) -> float:
        return self.estimate(held).value

    def loss(self, value: Any) -> Any:
        """The distance from a perfect score. It also turns such a distance back into a score."""
        return 1 - value if self.higher_is_better else value

    def decided(self, held: HeldOut) -> HeldOut:
        """With the answers that are best for this score, given the probabilities."""
        if self.decision is None:
            return held
        return replace(held, predicted=self.decision(held)(held.probabilities))

    def baseline(self, held: HeldOut) -> float:
        """The score of the best constant answer for these rows, or of the best constant rate."""
        return self(self.constant(held))

    def constant(self, held: HeldOut) -> HeldOut:
        """The same rows with that answer. In time order, it is learnt from the earlier rows."""
        if held.past:
            return self._past_constant(held)
        if held.classes:
            shares = held.class_weights / held.weights.sum()
            held = replace(held, proba=np.broadcast_to(shares, (len(held), held.classes)))
            rivals = {int(shares.argmax()), held.positive if held.classes == 2 else 0}
            found = [replace(held, predicted=np.full(len(held), k)) for k in sorted(rivals)]
            return min(found, key=lambda own: (math.isnan(value := self(own)), self.loss(value)))
        exposure, weights = np.ones(len(held)), held.weights
        if held.exposure is not None:
            exposure = held.exposure
            weights = weights * (exposure / exposure.max()) ** (self.objective.degree or 0)
        rate = self.objective.constant(held.y / exposure, weights)
        return replace(held, predicted=rate * exposure)

    def _past_constant(self, held: HeldOut) -> HeldOut:
        known = [self.constant(past) for past in held.past]
        answers = np.array([own.predicted[0] for own in known])[held.blocks]
        if held.classes:
            # A class that the earlier rows lack is not ruled out.
            shares = [
                (len(own) * own.probabilities[0] + 0.5) / (len(own) + held.classes / 2)
                for own in known
            ]
            return replace(held, predicted=answers, proba=np.array(shares)[held.blocks])
        if held.exposure is not None:
            exposures = np.array([1 if own.exposure is None else own.exposure[0] for own in known])
            answers = answers / exposures[held.blocks] * held.exposure
        return replace(held, predicted=answers)

    def text(self, value: float) -> str:
        """A value as it is shown everywhere."""
        if not math.isfinite(value):
            return percent(value)
        return self.format(value) if self.format else minus(f"{round(value, 3) + 0.0:.3f}")


def _amount(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"


def _mean_of(name: str, title: str, losses: RowLosses, **more: Any) -> Score:
    return Score(name, title, partial(estimates.mean_loss, losses), losses, name, **more)


def _losses(objective: Objective, held: HeldOut) -> Floats:
    return objective.losses(held.y, held.predicted)


def _of_numbers(name: str, title: str, objective: Objective, **more: Any) -> Score:
    """The mean of the objective's losses."""
    more = {"task": "regression", "standard": False, "format": _amount} | more
    return _mean_of(name, title, partial(_losses, objective), objective=objective, **more)


_MAE = _of_numbers("mae", "MAE", objectives.Pinball(0.5, 2), standard=True)


def _root(name: str, title: str, objective: Objective, **more: Any) -> Score:
    root = partial(estimates.root_mean_loss, partial(_losses, objective))
    return replace(_MAE, name=name, title=title, estimate=root, objective=objective, **more)


def _pinball(quantile: float) -> Score:
    if not 0 < quantile < 1:
        raise InputError(f"pinball's quantile must lie between 0 and 1, not {quantile:g}.")
    title = f"pinball loss at {quantile:g}"
    return _of_numbers(f"pinball:{quantile:g}", title, objectives.Pinball(quantile))


def _tweedie(power: float) -> Score:
    if not 1 <= power <= 2:
        raise InputError(f"tweedie_deviance's power must be from 1 to 2, not {power:g}.")
    name = "tweedie_deviance" + (f":{power:g}" if power != 1.5 else "")
    return _of_numbers(name, "Tweedie deviance", objectives.Tweedie(power))


_of_answers = partial(Score, row_losses=estimates.misses, row_loss="error")


def _of_ranks(name: str, title: str, of: Any) -> Score:
    kind: dict[str, Any] = {"higher_is_better": True, "is_share": True, "needs_proba": True}
    return Score(
        name, title, partial(estimates.ranking, of), estimates.log_losses, "log_loss", **kind
    )


def _kappa(order: Ints | None = None) -> Score:
    ranks = None if order is None else np.argsort(order).astype(float)
    return _of_answers(
        "kappa",
        "quadratic kappa",
        partial(estimates.kappa, ranks),
        higher_is_better=True,
        decision=partial(decisions.for_kappa, ranks),
        standard=False,
    )


# The scores that take a number after a colon.
_FAMILIES: dict[str, Callable[[float], Score]] = {"pinball": _pinball, "tweedie_deviance": _tweedie}


class _Scores(dict[str, Score]):
    def __missing__(self, name: str) -> Score:
        family, _, number = name.partition(":")
        return _FAMILIES[family](float(number))


SCORES = _Scores(
    (score.name, score)
    for score in (
        _mean_of("error", "error", estimates.misses, is_share=True, format=percent),
        _of_answers(
            "balanced_error",
            "balanced error",
            estimates.balanced_error,
            is_share=True,
            decision=decisions.for_balanced_error,
            format=percent,
        ),
        _mean_of("log_loss", "log loss", estimates.log_losses, needs_proba=True),
        _mean_of("brier", "Brier score", estimates.briers, needs_proba=True),
        _of_ranks("roc_auc", "ROC AUC", estimates.auc),
        _of_ranks("average_precision", "average precision", estimates.average_precision),
        _of_answers(
            "f1",
            "F1",
            estimates.f1,
            higher_is_better=True,
            is_share=True,
            decision=decisions.for_f1,
            standard=False,
        ),
        _of_answers(
            "f1_macro",
            "macro F1",
            partial(estimates.f1, macro=True),
            higher_is_better=True,
            is_share=True,
            decision=decisions.for_macro_f1,
            standard=False,
        ),
        _kappa(),
        _root("rmse", "RMSE", Objective()),
        _MAE,
        replace(
            _root("r2", "R²", Objective()),
            estimate=estimates.r2,
            higher_is_better=True,
            format=None,
        ),
        _of_numbers("poisson_deviance", "Poisson deviance", objectives.Tweedie(1)),
        _of_numbers("gamma_deviance", "gamma deviance", objectives.Tweedie(2)),
        _tweedie(1.5),
        _root("rmsle", "RMSLE", objectives.SquaredLogError(), standard=False),
        _of_numbers("mape", "MAPE", objectives.PercentageError(), format=percent),
    )
)
# scikit-learn's names, less any "neg_" before them and "_score" after.
_SPELLINGS = {
    "accuracy": "error",
    "balanced_accuracy": "balanced_error",
    "brier_score_loss": "brier",
    "auc": "roc_auc",
    "roc_auc_ovr": "roc_auc",
    "cohen_kappa": "kappa",
    "root_mean_squared_error": "rmse",
    "mean_squared_error": "rmse",
    "mean_absolute_error": "mae",
    "mean_pinball_loss": "pinball",
    "mean_poisson_deviance": "poisson_deviance",
    "mean_gamma_deviance": "gamma_deviance",
    "mean_tweedie_deviance": "tweedie_deviance",
    "root_mean_squared_log_error": "rmsle",
    "mean_squared_log_error": "rmsle",
    "mean_absolute_percentage_error": "mape",
}


def standard_scores(task: str) -> dict[str, Score]:
    return {name: own for name, own in SCORES.items() if own.task == task and own.standard}


def named_score(scoring: Any) -> Score:
    """By our name or scikit-learn's. `kappa` gets its classes' order from `choose_score`."""
    name, colon, setting = str(scoring).partition(":")
    name = name if name in SCORES else name.lower()
    name = name.removeprefix("neg_").removesuffix("_score")
    name = _SPELLINGS.get(name, name)
    if name in _FAMILIES and (colon or name not in SCORES):
        try:
            number = float(setting or 0.5)
        except ValueError:
            raise InputError(f"In scoring {scoring!r}, write a number after the colon.") from None
        return _FAMILIES[name](number)
    known = name in SCORES and (not colon or name == "kappa")
    check_choice("scoring", name if known else scoring, [*SCORES, "pinball:Q"])
    return SCORES[name]


def task_of(scoring: str | None, task: str | None = None) -> str | None:
    """`task` if it is given, or else the one that the score belongs to."""
    return named_score(scoring).task if task is None and scoring is not None else task


def choose_score(
    scoring: str | None, task: str, classes: Array | None = None, order: Ints | None = None
) -> Score:
    """The score that `scoring` names, for these classes and their order, if they have one."""
    score = named_score(scoring or ("rmse" if task == "regression" else "log_loss"))
    if score.task != task:
        names = [name for name, own in SCORES.items() if own.task == task]
        raise InputError(
            f"{scoring!r} is a score for {score.task}, but the task (--task) is {task}. "
            f"Choose from: {', '.join(names)}."
        )
    if score.name != "kappa" or classes is None:
        return score
    return _kappa(_listed_order(str(scoring).partition(":")[2], classes, order))


def default_scoring(counts: Array, y: Array, exposed: bool) -> str:
    """For classes with these counts of rows, or for numbers, which have none."""
    if not len(counts):
        return "poisson_deviance" if exposed and y.min() >= 0 else "rmse"
    if len(counts) == 2:
        return "roc_auc"
    return "balanced_error" if counts.max() >= _VERY_UNEVEN * counts[counts > 0].min() else "error"


def score_for(scoring: str | None, problem: Problem) -> Score:
    """The headline score of a problem, once it is known to be defined for every row."""
    counts, exposure = problem.given_counts[: len(problem.classes)], problem.structure.exposure
    scoring = scoring or default_scoring(counts, problem.y, exposure is not None)
    score = choose_score(scoring, problem.task, problem.classes, problem.order)
    score.objective.check(score.name, problem.y, problem.rows)
    if exposure is not None:
        score.objective.exposure_weights(exposure)
    return score


def _listed_order(text: str, classes: Array, order: Ints | None) -> Ints:
    if not text and (order is not None or len(classes) == 2):
        return np.arange(2) if order is None else order
    positions = class_positions([label.strip() for label in text.split(",")], classes)
    positions = positions[positions >= 0]
    if not np.array_equal(np.sort(positions), np.arange(len(classes))):
        raise InputError(
            f"kappa needs the order of the classes, which are {listed(classes)}. List each once, "
            'from the lowest up, as in "kappa:low,medium,high".'
        )
    return positions


def choose_positive(positive: Any, classes: Array, counts: Array) -> int:
    """The position of the class of interest: by default the rarer of two, or else the second."""
    if positive is None:
        return int(len(classes) == 2 and counts[1] <= counts[0])
    if len(classes) != 2:
        raise InputError(
            f"positive (--positive) picks one of two classes, {not_two(classes, counts)}"
        )
    (position,) = class_positions([positive], classes)
    if position < 0:
        raise InputError(
            f"positive (--positive) is {positive!r}, but the classes are {listed(classes)}."
        )
    return int(position)


def not_two(classes: Array, counts: Array) -> str:
    """The end of a message that refuses a target which lacks exactly two classes."""
    if not len(classes):
        return "but the target has numbers."
    has = f"but the target has {len(classes):,} classes, {listed(classes)}."
    if len(classes) not in (3, 4):
        return has
    rarest = shlex.quote(str(classes[np.argmin(counts)]))
    return f"{has} If one means no label, leave its rows out, as --missing {rarest} does."


def class_positions(labels: Any, classes: Array) -> Ints:
    """Where each label is among `classes`, or −1. 1 matches "1", and YES matches a lone Yes."""
    keys = [likeness(spelling(label)) for label in classes.tolist()]
    alike = {key: k for k, key in enumerate(keys) if keys.count(key) == 1}
    known = {spelling(label): k for k, label in enumerate(classes.tolist())}
    known |= {label: k for k, label in enumerate(classes.tolist())}
    return np.array(
        [
            known.get(label, known.get(text, alike.get(likeness(text), -1)))
            for label, text in zip(labels, map(spelling, labels), strict=True)
        ]
    )
