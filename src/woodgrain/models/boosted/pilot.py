"""A quick booster on a sample, from which the real ones learn what this table needs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy.stats

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.progress import listening
from woodgrain.evaluation.objectives import Objective
from woodgrain.models.boosted.engine import Booster
from woodgrain.models.boosted.features import Features
from woodgrain.models.boosted.losses import Loss, NumberLoss
from woodgrain.models.boosted.screening import Cells, Residuals, Screen, quantile_cells
from woodgrain.models.boosted.stopping import boost

MOST_ROWS = 16_000
MOST_ROUNDS = 60
_PARAMS = {
    "learning_rate": 0.25,
    "num_leaves": 16,
    "max_bin": 63,
    "lambda_l2": 5,
    "feature_fraction": 0.7,
    "cat_smooth": 30,
    "num_threads": 1,
}
_CLEAR_GAIN, _SOME_GAIN = 0.95, 0.99  # of the loss
_MOST_IN_DIRECTIONS = 24  # columns
_DIRECTION_TREES, _DIRECTION_Z = 4, 6  # one tree may well miss the direction that helps
_SKEWED, _HEAVY_TAILED = 1.0, 10.0  # the target's skewness, and its residuals' excess kurtosis


@dataclass(frozen=True, eq=False)
class Pilot:
    features: Features
    booster: Booster
    train: Ints  # in random order, as are the booster's test rows
    rounds: int  # that it took to learn all that it could: few where the signal is weak
    predicted: Floats

    @classmethod
    def fit(
        cls, features: Features, loss: Loss, split: tuple[Ints, Ints], random: np.random.Generator
    ) -> "Pilot":
        train, test = (random.permutation(rows)[:MOST_ROWS] for rows in split)
        test = test[: MOST_ROWS // 2]
        pilot = cls._on(features, loss, train, test)
        pilot = pilot._or(features.with_sets(), _CLEAR_GAIN)
        return pilot._or(pilot.features.with_level_pairs(pilot.ranked), _SOME_GAIN)

    def _or(self, features: Features | None, gain: float) -> "Pilot":
        """This pilot, unless other features leave less than this share of its loss."""
        if features is None:
            return self
        loss, test = self.loss, self.booster.test
        rival = self._on(features, loss, self.train, test)
        better = loss.total(test, rival.predicted) < gain * loss.total(test, self.predicted)
        return rival if better else self

    @classmethod
    def _on(cls, features: Features, loss: Loss, train: Ints, test: Ints) -> "Pilot":
        params = {**_PARAMS, "min_data_in_leaf": int(np.clip(len(train) // 50, 1, 20))}
        columns = features.columns(train)
        booster = Booster(columns, loss, train, test, params | features.params(columns))
        with listening():
            stop = boost([booster], MOST_ROUNDS, 4)
        return cls(features, booster, train, stop.best, stop.predicted[0])

    @property
    def loss(self) -> Loss:
        return self.booster.loss

    @cached_property
    def bend(self) -> float:
        """Where Huber's loss should turn linear: beyond nine residuals in ten."""
        return float(np.quantile(np.abs(self._misses), 0.9)) or 1.0

    def with_best_loss(self) -> "Pilot":
        """This pilot of the squared error, or one whose loss gives it less on the test rows."""
        y, weights, test = self.features.data.y, self.loss.weights, self.booster.test
        losses, squared = [], Objective()
        if np.ptp(self._misses) > 1e-6:
            if y.min() >= 0 and scipy.stats.skew(self.loss.labels) > _SKEWED:
                losses.append(NumberLoss("tweedie", y, weights, squared))
            if scipy.stats.kurtosis(self._misses) > _HEAVY_TAILED:
                losses.append(NumberLoss("huber", y, weights, squared, self.bend))

        def error(pilot: "Pilot") -> float:
            misses = (pilot.loss.answers(pilot.predicted) - y[test]) / self.loss.unit
            return float(np.cov(misses, aweights=weights[test], bias=True))  # the mean will be kept

        rivals = [self._on(self.features, loss, self.train, test) for loss in losses]
        return min([self, *rivals], key=error) if rivals else self

    @cached_property
    def ranked(self) -> list[int]:
        """The columns from which others may be derived, from the one whose cuts gained most."""
        gains: dict[int, float] = {}
        for step, gain in self.booster.gains().items():
            gains[step.sources[0]] = gains.get(step.sources[0], 0) + gain
        free = (source for source in gains if source not in self.features.constraints)
        return sorted(free, key=lambda source: -gains[source])

    @property
    def numbers(self) -> list[int]:
        """The strongest numbers, which directions may combine."""
        kinds = self.features.encoder.schema.kinds
        return sorted([j for j in self.ranked if kinds[j].plain][:_MOST_IN_DIRECTIONS])

    def screen(self) -> Screen:
        rows = np.concatenate([self.train, self.booster.test])
        predicted = np.concatenate([self.booster.fitted(), self.predicted])
        residuals = Residuals(*self.loss.residuals(rows, predicted))
        return Screen(self.features.inputs, self.ranked, rows, residuals)

    def gains_from_directions(self, seed: int) -> bool:
        """Whether a direction clearly explains the residuals of rows that it was not fitted to."""
        test = self.booster.test
        residuals = Residuals(*self.loss.residuals(test, self.predicted))
        columns = self.features.directions(
            self.train, self.numbers, seed, _DIRECTION_TREES
        ).values()
        cells = (Cells(quantile_cells(column[test]), residuals) for column in columns)
        return any(own.gain(residuals.gradients) > _DIRECTION_Z * own.std for own in cells)

    @cached_property
    def _misses(self) -> Floats:
        return self.loss.labels[self.booster.test] - self.predicted
