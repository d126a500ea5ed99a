"""What a regressor needs in order to aim at a score: a loss, a link, and the best constant."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import xlogy

from woodgrain._base.arrays import Bools, Floats
from woodgrain._base.errors import InputError
from woodgrain._base.words import counted, which_rows


class Objective:
    """The squared error, whose best answer is the mean. A subclass changes what differs."""

    link = "identity"  # or "log": the scale on which a model's terms add up
    quantile: float | None = None  # of the target, if that is the best answer

    @property
    def degree(self) -> float | None:
        """Scaling target and prediction by c scales the loss by c to this power, if by any."""
        return 2

    @property
    def lightgbm(self) -> dict[str, Any]:
        return {"objective": "l2"}

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return (y - predicted) ** 2

    def constant(self, y: Floats, weights: Floats) -> float:
        """The one answer with the least loss."""
        size = np.abs(y).max() or 1.0  # so that no sum overflows
        return float(np.average(y / size, weights=weights) * size)

    def floor(self, y: Floats) -> float:
        """The least prediction that the loss can bear."""
        return -np.inf

    def working_weights(self, y: Floats, predicted: Floats, rounded: float = 1e-3) -> Floats:
        """Least squares with these weights steps towards the least loss (IRLS).

        A loss with a corner is `rounded` within this share of the median residual.
        """
        return np.ones(len(y))

    def outside(self, y: Floats) -> tuple[Bools, str]:
        """The targets for which the loss is undefined, and what it needs of them."""
        return np.zeros(len(y), bool), ""

    def reduction(self, y: Floats) -> "Reduction | None":
        """For a loss that is another one on a changed target, or with weights."""
        return None

    def check(self, name: str, y: Floats, rows: Any) -> None:
        outside, needed = self.outside(y)
        if outside.any():
            where = which_rows([rows[outside.argmax()]])
            raise InputError(
                f"The score {name} needs a target {needed}, but {where} "
                f"has {y[outside.argmax()]:g} ({counted(int(outside.sum()), 'such row')} in all). "
                "Correct those rows, or choose another score, such as rmse or mae."
            )

    def exposure_weights(self, exposure: Floats) -> Floats:
        """With these, the loss of the rate is that of the rate times the exposure."""
        if self.degree is None:
            raise InputError(
                "This score cannot be fitted with an exposure. Choose another, such as "
                "poisson_deviance."
            )
        return (exposure / exposure.max()) ** self.degree


@dataclass(frozen=True, eq=False)
class Reduction:
    scoring: str
    y: Floats
    weights: Floats | float = 1.0
    log1p: bool = False  # whether `y` is the logarithm of 1 plus the target


@dataclass(frozen=True)
class Pinball(Objective):
    """The pinball loss, times `factor`. Twice the median's is the absolute error."""

    quantile: float
    factor: float = 1.0

    @property
    def degree(self) -> float:
        return 1

    @property
    def lightgbm(self) -> dict[str, Any]:
        """It gets `working_weights`. Its own "quantile" sees only signs, and learns slowly."""
        return {"objective": "none"}

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        misses = y - predicted
        return self.factor * misses * (self.quantile - (misses < 0))

    def constant(self, y: Floats, weights: Floats) -> float:
        return float(np.quantile(y, self.quantile, weights=weights, method="inverted_cdf"))

    def working_weights(self, y: Floats, predicted: Floats, rounded: float = 1e-3) -> Floats:
        sizes = np.abs(y - predicted)
        some = np.sort(sizes[:: len(y) // 1000 + 1])
        # Most residuals may be 0, and a few wild ones may make up the mean.
        mean = min(sizes.mean(), some[len(some) * 19 // 20] or np.inf)
        usual = max(some[len(some) // 2], 0.1 * mean) or 1
        return np.abs(self.quantile - (y < predicted)) / np.maximum(sizes / usual, rounded)


@dataclass(frozen=True)
class Tweedie(Objective):
    """The deviance of a variance that grows as the mean to this power: 1 is Poisson, 2 gamma."""

    power: float
    link = "log"

    @property
    def degree(self) -> float:
        return 2 - self.power

    @property
    def lightgbm(self) -> dict[str, Any]:
        if self.power == 2:
            return {"objective": "gamma"}
        # LightGBM's own "poisson" halves every step.
        return {"objective": "tweedie", "tweedie_variance_power": self.power}

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        """NaN for a prediction that is not above 0."""
        mean, p = np.where(predicted > 0, predicted, np.nan), self.power
        if p == 1:
            return 2 * (xlogy(y, y / mean) - y + mean)
        if p == 2:
            return 2 * (np.log(mean / y) + y / mean - 1)
        own = y ** (2 - p) / ((1 - p) * (2 - p))
        return 2 * (own - y * mean ** (1 - p) / (1 - p) + mean ** (2 - p) / (2 - p))

    def floor(self, y: Floats) -> float:
        return float(y[y > 0].min(initial=1e-3 * y.mean())) or 1e-300

    def working_weights(self, y: Floats, predicted: Floats, rounded: float = 1e-3) -> Floats:
        return np.maximum(predicted / predicted.mean(), 1e-9) ** -self.power

    def outside(self, y: Floats) -> tuple[Bools, str]:
        return (y <= 0, "above 0") if self.power == 2 else (y < 0, "of 0 or more")


class SquaredLogError(Objective):
    @property
    def degree(self) -> None:
        return None

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return (np.log1p(y) - np.log1p(np.where(predicted > -1, predicted, np.nan))) ** 2

    def constant(self, y: Floats, weights: Floats) -> float:
        return float(np.expm1(np.average(np.log1p(y), weights=weights)))

    def outside(self, y: Floats) -> tuple[Bools, str]:
        return y <= -1, "above -1"

    def reduction(self, y: Floats) -> Reduction:
        return Reduction("rmse", np.log1p(y), log1p=True)


class PercentageError(Objective):
    @property
    def degree(self) -> float:
        return 0

    def losses(self, y: Floats, predicted: Floats) -> Floats:
        return np.abs((y - predicted) / y)

    def constant(self, y: Floats, weights: Floats) -> float:
        return Pinball(0.5).constant(y, weights * self.reduction(y).weights)

    def outside(self, y: Floats) -> tuple[Bools, str]:
        return y == 0, "other than 0"

    def reduction(self, y: Floats) -> Reduction:
        return Reduction("mae", y, np.abs(y).min() / np.abs(y))
