"""Prediction intervals for any regressor, by normalised conformal prediction.

A small forest learns how large a model's held-out errors are in each region. Each error, divided
by the size expected of it, is a score. Each end of an interval is the prediction plus its row's
expected size times a quantile of those scores. No training row is kept. In time order, the
size also grows with the distance from the last training row, as it did in the forward folds.
"""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.progress import listening
from woodgrain._base.stored import Fields, form, require
from woodgrain._base.words import counted
from woodgrain._kernels.trees.structures import SUBSAMPLE
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import Training
from woodgrain.data.steps import Number
from woodgrain.data.time_order import Horizon, distances
from woodgrain.evaluation.intervals import effective_rows
from woodgrain.evaluation.objectives import Objective, Pinball
from woodgrain.models.out_of_bag import OutOfBag
from woodgrain.tree import rules
from woodgrain.tree.growing import Dataset, Recipe, Sampling, grow
from woodgrain.tree.stored import dump_trees, read_trees
from woodgrain.tree.trees import Trees

_TREES, _MIN_LEAF, _SMOOTHING = 24, 10, 20
_MOST_ROWS = 20_000
_MOST_SCORES = 2000
_LEAST_SIZE = 0.05  # of the mean size: no row is taken to be free of error
_GROWTHS, _GROWTH_POWER = np.geomspace(0.05, 20, 25), 1.5  # between a random walk and a wrong slope
_NEAREST = 0.3  # of the horizon: too few tested rows are nearer to vouch for narrower intervals
_MOST_TIMES = 60  # that the growth is taken to rest on, since close times err together
_MISSING = -1e150  # below any number, so that a cut can set the missing values apart


@dataclass(frozen=True, eq=False)
class Intervals:
    """What a regressor keeps in order to give intervals."""

    trees: Trees  # of the encoded columns and the prediction; they answer the root of an error
    least: float  # added to each expected size
    scores: Floats  # rising, and evenly spaced in rank
    rows: int  # how many independent errors the scores are worth
    low: float  # the target's bounds
    high: float = np.inf
    two_sided: bool = False  # whether the scores have signs, as from version 3 of the model file
    growth: float = 0.0  # of the errors with the distance ahead: see `_widening`
    exposures: Floats | None = None  # the least and the most for which errors were seen

    @classmethod
    def learn(
        cls,
        data: Training,
        predicted: Floats,
        bounds: tuple[float, float],
        encoder: Encoder,
        random: np.random.Generator,
        n_jobs: int | None = None,
        horizon: Horizon | None = None,
        quantile: float | None = None,
    ) -> "Intervals | None":
        """From held-out predictions, which are NaN for rows that have none.

        `quantile` is that of the target which they aim at, if any.
        """
        rows = random.permutation(np.flatnonzero(np.isfinite(predicted)))[:_MOST_ROWS]
        if len(rows) < 2:
            return None
        errors, structure = (data.target.y - predicted)[rows], data.structure.take(rows)
        weights = np.ones(len(rows)) if structure.weights is None else structure.weights
        weights = weights / weights.mean()
        related, growth = structure.groups, 0.0
        if data.structure.time is not None:
            time = data.structure.time
            related = np.unique(time[rows], return_inverse=True)[1] if related is None else related
            if horizon is not None:
                ahead = distances(time, data.folds(0))[rows] / horizon.reach
                growth = _growth(errors, ahead, weights, len(np.unique(time[rows])))
                errors = errors / _widening(growth, ahead)
        # The mean of the errors' roots is steadier than their own mean where the tails are heavy.
        roots = np.sqrt(np.abs(errors))
        inputs = _inputs(data.X[rows], predicted[rows])
        if horizon is not None:  # that the last fold happened to be easy says little of later rows
            timed = [type(s) is Number and s.source == horizon.column for s in encoder.step_of]
            inputs[:, np.flatnonzero(timed)] = 0
        dataset = Dataset.of(inputs, roots, weights, 0, encoder)
        together = len(rows) / effective_rows(roots / (roots.max() or 1), related)
        column = rules.column(dataset, -(-len(np.unique(dataset.first)) // 3), level_cost=1)
        # A fold's rows share one model's errors, so in time order a bag takes or leaves it whole.
        blocks = structure.blocks(np.arange(len(rows)))
        bags = structure.bags if blocks is None or not np.ptp(blocks) else pd.factorize(blocks)[0]
        sampling = Sampling(SUBSAMPLE, len(rows) // 2).by_groups(bags)
        recipe = Recipe((column,), min_leaf=round(_MIN_LEAF * together), search_rows=256)
        seeds = random.integers(2**63, size=_TREES).astype(np.uint64)
        with listening():
            trees = grow(dataset, replace(recipe, sampling=sampling), seeds, None, n_jobs)
        trees = replace(trees, smoothing=_SMOOTHING * together)
        expected = OutOfBag(dataset, trees, seeds, sampling, n_jobs).answers()
        sizes = np.nan_to_num(expected[:, 0], nan=roots.mean()) ** 2
        least = float(_LEAST_SIZE * sizes.mean()) or 1.0
        own, ranks = errors / (sizes + least), _ranks(min(len(rows), _MOST_SCORES))
        pooled = (own, weights) if blocks is None else _either_way(own, weights, blocks, quantile)
        scores = np.quantile(pooled[0], ranks, weights=pooled[1], method="inverted_cdf")
        outer = 1.0 * (np.abs(own) >= np.quantile(np.abs(own), 0.9))
        independent = round(effective_rows(outer, related))
        exposure = structure.exposure
        exposures = None if exposure is None else np.quantile(exposure, [0.02, 0.98])
        return cls(trees, least, scores, independent, *bounds, True, growth, exposures)

    def around(
        self,
        blocks: Iterable[tuple[slice, Floats]],
        predicted: Floats,
        coverage: float,
        n_jobs: int | None,
        ahead: Floats | None = None,
        exposure: Floats | None = None,
    ) -> Floats:
        """Rows × (low, high), from blocks of encoded rows. For `ahead`, see `Horizon.ahead`."""
        # A new error is as likely to fall in any of the n + 1 spaces among n errors.
        most = (self.rows - self.two_sided) / (self.rows + 1)
        if coverage > most:
            warnings.warn(
                f"The intervals were calibrated on {counted(self.rows, 'independent row')}, too "
                f"few for a coverage of {coverage:g}. Expect about {most:.4g}.",
                stacklevel=3,
            )
        if self.two_sided:
            tail = ((1 - coverage) / 2 * (self.rows + 1) - 0.5) / self.rows
            below, above = np.interp([tail, 1 - tail], _ranks(len(self.scores)), self.scores)
        else:
            rank = min(coverage / most, 1) * len(self.scores) * (1 - 1e-12)
            below = -(above := self.scores[int(np.ceil(rank)) - 1])
        beyond = np.ones(len(predicted))  # times the nearest exposure that was seen
        if self.exposures is not None:
            own = beyond if exposure is None else exposure
            beyond = own / own.clip(*self.exposures)
        seen = predicted / np.maximum(beyond, 1e-300)
        roots = [self.trees.predict(_inputs(X, seen[rows]), n_jobs)[:, 0] for rows, X in blocks]
        sizes = np.concatenate(roots) ** 2 + self.least
        # Errors grow at least as the root of the exposure, and at most as it does. Take the wider.
        sizes *= np.maximum(beyond, np.sqrt(beyond))
        sizes = sizes if ahead is None else sizes * _widening(self.growth, ahead)
        low = np.minimum(np.maximum(predicted + below * sizes, self.low), predicted)
        high = np.maximum(np.minimum(predicted + above * sizes, self.high), predicted)
        return np.column_stack([low, high])


@form.register
def _form(intervals: Intervals, file: Fields, width: int) -> None:
    trees = file.field("trees", lambda stored: read_trees(stored, width + 1, 0), dump_trees)
    scores, least = file.array("scores", None), file.field("least", float)
    rising = len(scores) and (np.diff(scores) >= 0).all()
    possible = rising and 0 < least < np.inf and file.field("rows", int) > 0 and not trees.n_summed
    if file.field("two_sided", bool, optional=True):
        possible &= file.number("low") <= file.number("high")
    else:  # version 2 said only whether any target was negative
        file.field("low", lambda signed: -np.inf if signed else 0.0, bool, key="signed")
        possible &= scores[0] >= 0
    possible &= 0 <= (file.field("growth", float, optional=True) or 0) < np.inf
    exposures = file.array("exposures", 2, optional=True)
    possible &= exposures is None or 0 < exposures[0] <= exposures[1]
    require(possible, "its intervals are impossible")


def _either_way(
    scores: Floats, weights: Floats, blocks: Ints, quantile: float | None
) -> tuple[Floats, Floats]:
    """The scores, and those if each block of time had drifted the other way, as the next may."""
    aim, mirrored = Objective() if quantile is None else Pinball(quantile), scores.copy()
    for rows in (blocks == block for block in np.unique(blocks)):
        mirrored[rows] -= 2 * aim.constant(scores[rows], weights[rows])
    return np.append(scores, mirrored), np.tile(weights, 2)


def _widening(growth: float, ahead: Floats) -> Floats:
    """A row with no time is taken to lie at the horizon."""
    return np.sqrt(1 + (growth * np.nan_to_num(ahead, nan=1).clip(_NEAREST, 1e6)) ** _GROWTH_POWER)


def _growth(errors: Floats, ahead: Floats, weights: Floats, times: int) -> float:
    """The posterior mean over a grid, for errors of Laplace's distribution."""
    sizes = np.abs(errors) / (np.abs(errors).max() or 1) + 1e-12
    widths = np.stack([_widening(growth, ahead) for growth in _GROWTHS])
    losses = np.log((sizes / widths) @ weights) + np.log(widths) @ weights / weights.sum()
    odds = np.exp(min(times, _MOST_TIMES) * (losses.min() - losses))
    return float(np.exp(np.average(np.log(_GROWTHS), weights=odds)))


def _ranks(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _inputs(X: Floats, predicted: Floats) -> Floats:
    inputs = np.column_stack([X, predicted])
    inputs[np.isnan(inputs)] = _MISSING
    return inputs
