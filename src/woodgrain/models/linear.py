"""The baseline for a numeric target: one weighted sum of the columns."""

import numpy as np
from sklearn.utils.validation import check_is_fitted

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import check_limit, check_number
from woodgrain.data.estimator import Training
from woodgrain.models.intervals import IntervalRegressor
from woodgrain.models.parameters import parameters
from woodgrain.tree.wording import Wording

_ALPHAS = np.geomspace(1e-8, 10, 19)  # times the mean variance of a column, for each row
FAR = 1e100  # a new row may be any distance from the scaled training rows


@parameters
class LinearRegressor(IntervalRegressor):
    """Ridge regression (``linear``), with intervals from its leave-one-out errors.

    Parameters
    ----------
    alpha : float or "auto", default="auto"
        The penalty on the squared weights. "auto" takes that with the least leave-one-out error.
    scale : {"standard", "range", "none"}, default="standard"
        The units in which the weights are penalised.

    Attributes
    ----------
    coef_ : array, one for each encoded and scaled column
    intercept_ : float
    alpha_ : float
    """

    alpha: float | str = "auto"
    scale: str = "standard"

    def to_text(self, *, digits: int | None = None) -> str:
        """The prediction, in the columns' own names and units."""
        check_is_fitted(self)
        words = Wording(self._encoder, self._encoder.terms, check_limit("digits", digits))
        return words.linear(self.coef_, self.intercept_)

    def _fit(self, data: Training) -> None:
        unit = np.abs(data.y).max() or 1.0  # so that no square overflows
        roots = np.sqrt(data.weights)
        centre = np.average(data.X, axis=0, weights=data.weights)
        mean = np.average(data.y / unit, weights=data.weights)
        y = (data.y / unit - mean) * roots
        left, sizes, right = np.linalg.svd((data.X - centre) * roots[:, None], full_matrices=False)
        kept = sizes > 1e-12 * sizes[0]
        left, sizes, right = left[:, kept], sizes[kept], right[kept]
        if self.alpha == "auto":
            alphas = _ALPHAS * (sizes @ sizes / data.X.shape[1])
        else:
            alphas = np.array([check_number('alpha, unless "auto",', self.alpha, 0)])

        along, shrunk = y @ left, sizes[:, None] ** 2 / (sizes[:, None] ** 2 + alphas)
        leverage = left**2 @ shrunk + (data.weights / data.weights.sum())[:, None]
        left_out = (y[:, None] - left @ (shrunk * along[:, None])) / np.maximum(1 - leverage, 1e-12)
        best = int((left_out**2).sum(axis=0).argmin())
        self.alpha_ = float(alphas[best])
        self.coef_ = unit * (shrunk[:, best] * along / sizes) @ right
        self.intercept_ = float(unit * mean - centre @ self.coef_)
        self._calibrate(data.X, data.y - unit * left_out[:, best] / roots, data.y, data.weights, 0)

    def _predict(self, X: Floats) -> Floats:
        # Not a matrix product, whose rounding would depend on the other rows.
        return (np.clip(X, -FAR, FAR) * self.coef_).sum(axis=1) + self.intercept_
