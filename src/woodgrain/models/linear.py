"""The baseline for a numeric target: one weighted sum of the columns."""

from typing import NamedTuple

import numpy as np
import scipy
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError, check_limit, check_number
from woodgrain._base.stored import Fields, form, require
from woodgrain.data.estimator import Training
from woodgrain.data.graph import LARGEST_LOG, Exp, Linear, Node
from woodgrain.data.monotonic import MonotonicCst, bounds, signs
from woodgrain.evaluation.objectives import Objective
from woodgrain.models.parameters import parameters
from woodgrain.models.regressor import Regressor
from woodgrain.tree.wording import Wording

_ALPHAS = np.geomspace(1e-8, 10, 19)  # times the mean variance of a column, for each row
_MOST_STEPS, _LEAST_FALL = 50, 1e-5  # of iteratively reweighted least squares, and of its loss
FAR = 1e100  # a new row may be any distance from the scaled training rows


@parameters
class LinearRegressor(Regressor):
    """Ridge regression (``linear``), with intervals from its held-out errors.

    Parameters
    ----------
    alpha : float or "auto", default="auto"
        The penalty on the squared weights. "auto" takes that with the least held-out error.
    monotonic_cst : dict or None, default=None
        {column: 1 or -1}: the sign that each such column's weight must have.
    scoring : str or None, default=None
        The score to aim at. A deviance makes it a generalised linear model with a log link, and
        "mae" or "pinball:Q" a quantile regression.
    trend : {"auto", "additive", "multiplicative", "level"} or None, default="auto"
        With a time column, the target's trend is taken out before the fit, and carried on with
        damping. "auto" multiplies where the target's spread grows with its level. "level" does the
        same, but stays where the rows end.
    half_life : float or None, default=None
        With a time, a row's weight halves with each such share of the rows' span in its age.
    max_extrapolation : float or None, default=None
        A new row's value counts as at most this many of its column's ranges beyond the training
        rows, so that a wild cell cannot throw the answer. `auto` sets 1.
    scale : {"standard", "range", "none"}, default="standard"
        The units in which the weights are penalised.

    Attributes
    ----------
    coef_ : array, one for each encoded and scaled column
    intercept_ : float
    alpha_ : float
    """

    alpha: float | str = "auto"
    monotonic_cst: MonotonicCst = None
    scoring: str | None = None
    trend: str | None = "auto"
    half_life: float | None = None
    max_extrapolation: float | None = None
    scale: str = "standard"

    _extrapolates = True

    def to_text(self, *, digits: int | None = None) -> str:
        """The prediction, in the columns' own names and units."""
        check_is_fitted(self)
        words = Wording(self._encoder, self._encoder.terms, check_limit("digits", digits))
        output, trend = self._output, self._trend
        scaled = trend is not None and trend.multiplies and self._objective.link != "log"
        text = words.linear(self.coef_, self.intercept_ + output.shift * (not scaled))
        if trend is not None:
            text = f"({text}) * exp({trend.text()})" if scaled else f"{text} + {trend.text()}"
            text += f" + {output.shift!r}" if scaled and output.shift else ""
        if output.log1p or self._objective.link == "log":
            text = f"exp({text})" + " - 1" * output.log1p
        if output.exposure is None:
            return text
        return f"{self._encoder.names[output.exposure]} * ({text})"

    def _fit(self, data: Training) -> Floats | None:
        unit = np.abs(data.y).max() or 1.0  # so that no square overflows
        y, objective = data.y / unit, self._objective
        alpha = (
            None if self.alpha == "auto" else check_number('alpha, unless "auto",', self.alpha, 0)
        )
        logged, plain = objective.link == "log", type(objective) is Objective
        start = (y + (np.average(y, weights=data.weights) or 1e-9)) / 2
        z, weights = _working(objective, y, data.weights, start) if logged else (y, data.weights)
        if alpha is None and not data.structure.independent:
            alpha = _cross_validated_alpha(data, z, weights)
        fit = _ridge(data.X, z, weights, alpha)
        own = signs(self._encoder, self._constraints)
        plain &= bool((fit.coef * own >= 0).all())
        coef, intercept = (
            fit[:2] if plain else _reweighted(objective, data.X, y, data.weights, fit, own)
        )
        self.alpha_ = fit.alpha
        self.coef_ = coef if logged else unit * coef
        self.intercept_ = float(intercept + np.log(unit) if logged else unit * intercept)
        # The formula for leaving out one row holds only if the others' limits would not clip it.
        plain &= self.max_extrapolation is None or not _has_far_row(data.X, self.max_extrapolation)
        return unit * fit.left_out if plain and data.structure.independent else None

    def _predict(self, X: Floats) -> Floats:
        # Not a matrix product, whose rounding would depend on the other rows.
        scores = (np.clip(X, -FAR, FAR) * self.coef_).sum(axis=1) + self.intercept_
        return np.exp(np.minimum(scores, LARGEST_LOG)) if self._objective.link == "log" else scores

    def _graph(self) -> Node:
        node = Linear(self._encoder, self.coef_[:, None], np.array([self.intercept_]))
        return Exp(node) if self._objective.link == "log" else node


@form.register
def _form(model: LinearRegressor, file: Fields) -> None:
    require(not model._encoder.keeps_missing, "it does not fill missing values")
    file.array("coef_", model._encoder.width)
    require(np.isfinite(file.field("intercept_", float)), "its intercept is not finite")
    file.field("alpha_", float)


class _Ridge(NamedTuple):
    coef: Floats
    intercept: float
    alpha: float
    left_out: Floats  # each row's prediction by the fit to the others


def _ridge(X: Floats, y: Floats, weights: Floats, alpha: float | None) -> _Ridge:
    roots = np.sqrt(weights)
    centre, mean = np.average(X, axis=0, weights=weights), np.average(y, weights=weights)
    z = (y - mean) * roots
    left, sizes, right = np.linalg.svd((X - centre) * roots[:, None], full_matrices=False)
    kept = sizes > 1e-12 * sizes[0]
    left, sizes, right = left[:, kept], sizes[kept], right[kept]
    alphas = _ALPHAS * (sizes @ sizes / X.shape[1]) if alpha is None else np.array([alpha])
    along, shrunk = z @ left, sizes[:, None] ** 2 / (sizes[:, None] ** 2 + alphas)
    leverage = left**2 @ shrunk + (weights / weights.sum())[:, None]
    misses = (z[:, None] - left @ (shrunk * along[:, None])) / np.maximum(1 - leverage, 1e-12)
    best = int((misses**2).sum(axis=0).argmin())
    coef = (shrunk[:, best] * along / sizes) @ right
    return _Ridge(coef, mean - centre @ coef, float(alphas[best]), y - misses[:, best] / roots)


def _has_far_row(X: Floats, margin: float) -> bool:
    """Whether one row lies more than `margin` times the others' range beyond them."""
    if len(X) < 3:
        return False
    least, low, high, most = np.partition(X, [0, 1, -2, -1], axis=0)[[0, 1, -2, -1]]
    far = (most - high > margin * (high - least)) | (low - least > margin * (most - low))
    return bool((far & (low < high)).any())  # a column that is otherwise constant gets no weight


def _cross_validated_alpha(data: Training, y: Floats, weights: Floats) -> float | None:
    """Leaving out one row is no test where its group, or later rows, stay in."""
    try:
        folds = data.folds(0)
    except InputError:  # a part of a table may be too little to split again
        return None
    X = data.X - np.average(data.X, axis=0, weights=weights)
    alphas, losses = _ALPHAS * (weights @ X**2).mean(), np.zeros(len(_ALPHAS))
    for train, test in folds:
        centre, mean = (np.average(own[train], 0, weights[train]) for own in (X, y))
        weighted = (X[train] - centre).T * weights[train]
        sizes, axes = np.linalg.eigh(weighted @ (X[train] - centre))
        along = (weighted @ (y[train] - mean)) @ axes
        coefs = along[:, None] / np.maximum(sizes.clip(0)[:, None] + alphas, 1e-300)
        losses += weights[test] @ ((X[test] - centre) @ axes @ coefs + mean - y[test, None]) ** 2
    return float(alphas[losses.argmin()]) if folds else None


def _working(
    objective: Objective, y: Floats, weights: Floats, predicted: Floats
) -> tuple[Floats, Floats]:
    """The working response and weights, on the scale of the link."""
    weights = weights * objective.working_weights(y, predicted)
    if objective.link != "log":
        return y, weights
    return np.log(predicted) + y / predicted - 1, weights * (predicted / predicted.mean()) ** 2


def _reweighted(
    objective: Objective, X: Floats, y: Floats, weights: Floats, start: _Ridge, signs: Floats
) -> tuple[Floats, float]:
    """Iteratively reweighted least squares. A step that raises the loss is halved."""
    centre = np.average(X, axis=0, weights=weights)
    X, penalty = np.column_stack([X - centre, np.ones(len(y))]), np.full(len(centre), start.alpha)
    penalties = np.diag(np.append(penalty, 0))

    def tried(point: Floats) -> tuple[float, Floats, Floats]:
        predicted = X @ point
        predicted = np.exp(predicted.clip(-30, 10)) if objective.link == "log" else predicted
        return float(weights @ objective.losses(y, predicted)), point, predicted

    limits = bounds(np.append(signs, 0))
    first = np.append(start.coef, start.intercept + centre @ start.coef).clip(*limits)
    loss, point, predicted = tried(first)
    for _ in range(_MOST_STEPS):
        z, own = _working(objective, y, weights, predicted)
        rooted = X * np.sqrt(own)[:, None]
        step = _solved(rooted.T @ rooted + penalties, (own * z) @ X, limits) - point
        halves = (tried(point + step / 2**k) for k in range(8))
        last, (loss, point, predicted) = (
            loss,
            next((h for h in halves if h[0] < loss), tried(point)),
        )
        if loss >= last * (1 - _LEAST_FALL):
            break
    point = point.clip(*limits)
    return point[:-1], point[-1] - centre @ point[:-1]


def _solved(gram: Floats, sums: Floats, limits: tuple[Floats, Floats]) -> Floats:
    """The normal equations, within bounds."""
    free = np.linalg.lstsq(gram, sums)[0].astype(float)
    if np.array_equal(free, free.clip(*limits)):
        return free
    sizes, axes = np.linalg.eigh(gram)
    root = np.sqrt(sizes.clip(0))[:, None] * axes.T
    return scipy.optimize.lsq_linear(root, root @ free, limits, method="bvls").x
