"""Prediction intervals for any regressor, by normalised conformal prediction.

A small forest learns how large a model's out-of-sample errors are in each region. Each error,
divided by the size expected of it, is a score. An interval reaches as far from the prediction as
its row's expected size times a quantile of those scores. No training row is kept.
"""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._base.errors import InputError, check_number
from woodgrain._base.progress import listening
from woodgrain._base.seeds import Seed, generator
from woodgrain._base.words import counted
from woodgrain._kernels.trees.structures import SUBSAMPLE
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableRegressor
from woodgrain.models.out_of_bag import OutOfBag
from woodgrain.tree import rules
from woodgrain.tree.growing import Dataset, Recipe, Sampling, grow
from woodgrain.tree.trees import Trees

_TREES, _MIN_LEAF, _SMOOTHING = 24, 10, 20
_MOST_ROWS = 20_000
_MOST_SCORES = 2000
_LEAST_SIZE = 0.05  # of the mean size: no row is taken to be free of error
_GAP = -1e150  # below any number, so that a cut can set the gaps apart
_wanted = ContextVar("intervals wanted", default=True)


@contextmanager
def without_intervals() -> Iterator[None]:
    """Regressors fitted inside are parts of another model, and do not calibrate intervals."""
    token = _wanted.set(False)
    try:
        yield
    finally:
        _wanted.reset(token)


def intervals_wanted() -> bool:
    return _wanted.get()


@dataclass(frozen=True, eq=False)
class Intervals:
    """What a regressor keeps in order to give intervals."""

    trees: Trees  # of the encoded columns and the prediction; they answer the root of an error
    least: float  # added to each expected size
    scores: Floats  # rising, and evenly spaced in rank
    rows: int  # how many errors the scores came from
    signed: bool  # whether any target was negative; if not, intervals stop at 0

    @classmethod
    def learn(
        cls,
        X: Floats,
        predicted: Floats,
        y: Floats,
        weights: Floats,
        encoder: Encoder,
        random: np.random.Generator,
        n_jobs: int | None = None,
    ) -> "Intervals | None":
        """From out-of-sample predictions, which are NaN for rows that have none."""
        rows = random.permutation(np.flatnonzero(np.isfinite(predicted)))[:_MOST_ROWS]
        if len(rows) < 2:
            return None
        errors, weights = np.abs(y - predicted)[rows], weights[rows] / weights[rows].mean()
        # The mean of the errors' roots is steadier than their own mean where the tails are heavy.
        dataset = Dataset.of(
            _inputs(X[rows], predicted[rows]), np.sqrt(errors), weights, 0, encoder
        )
        column = rules.column(dataset, -(-len(np.unique(dataset.first)) // 3), level_cost=1)
        sampling = Sampling(SUBSAMPLE, len(rows) // 2)
        recipe = Recipe((column,), min_leaf=_MIN_LEAF, sampling=sampling, search_rows=256)
        seeds = random.integers(2**63, size=_TREES).astype(np.uint64)
        with listening():
            trees = replace(grow(dataset, recipe, seeds, None, n_jobs), smoothing=_SMOOTHING)
        roots = next(OutOfBag(dataset, trees, seeds, sampling, n_jobs).predictions([_SMOOTHING]))
        sizes = np.nan_to_num(roots[:, 0], nan=dataset.y.mean()) ** 2
        least = float(_LEAST_SIZE * sizes.mean()) or 1.0
        count = min(len(rows), _MOST_SCORES)
        ranks = (np.arange(count) + 1 - 1e-9) / count
        scores = np.quantile(
            errors / (sizes + least), ranks, weights=weights, method="inverted_cdf"
        )
        return cls(trees, least, scores, len(rows), bool(y.min() < 0))

    def around(self, X: Floats, predicted: Floats, coverage: float, n_jobs: int | None) -> Floats:
        """Rows × (low, high)."""
        # A new error is as likely to fall in any of the n + 1 gaps among n errors.
        rank = coverage * (self.rows + 1) / self.rows
        if rank > 1:
            warnings.warn(
                f"The intervals were calibrated on {counted(self.rows, 'row')}, too few for a "
                f"coverage of {coverage:g}. Expect about {self.rows / (self.rows + 1):.4g}.",
                stacklevel=3,
            )
        score = self.scores[int(np.ceil(min(rank, 1) * len(self.scores) * (1 - 1e-12))) - 1]
        sizes = self.trees.predict(_inputs(X, predicted), n_jobs)[:, 0] ** 2
        half = score * (sizes + self.least)
        low = np.maximum(predicted - half, -np.inf if self.signed else np.minimum(predicted, 0))
        return np.column_stack([low, predicted + half])


class IntervalRegressor(TableRegressor):
    """A regressor whose `_fit` ends by calling `_calibrate`."""

    _intervals: Intervals | None = None

    def predict_interval(self, X: Any, coverage: float = 0.9) -> Floats:
        """A range for each row's target: an array of rows × (low, high).

        Of new rows like the training rows, a share of about `coverage` falls inside its range.
        Ranges are wider where the model errs more, and always hold the prediction.
        """
        if check_number("coverage (--interval)", coverage, 0, 1) in (0, 1):
            raise InputError(f"coverage (--interval) must lie between 0 and 1, not {coverage!r}.")
        columns = self._columns(X)
        if self._intervals is None:
            raise InputError(
                "This model has no intervals: it had no held-out rows to calibrate them on, or is "
                "a member of auto. Fit it to more rows, and let a forest's trees leave some out."
            )
        encoded, n_jobs = self._input_encoder().apply(columns), getattr(self, "n_jobs", None)
        return self._intervals.around(encoded, self.predict(columns), coverage, n_jobs)

    def _calibrate(
        self, X: Floats, predicted: Floats, y: Floats, weights: Floats, random_state: Seed
    ) -> None:
        """`X` is as `_input_encoder` gives it, and `predicted` is out of sample, or else NaN."""
        random, n_jobs = generator(random_state, "intervals"), getattr(self, "n_jobs", None)
        self._intervals = None
        if intervals_wanted():
            self._intervals = Intervals.learn(
                X, predicted, y, weights, self._encoder, random, n_jobs
            )


def _inputs(X: Floats, predicted: Floats) -> Floats:
    inputs = np.column_stack([X, predicted])
    inputs[np.isnan(inputs)] = _GAP
    return inputs
