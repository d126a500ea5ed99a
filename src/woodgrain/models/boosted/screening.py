"""Which derived columns are worth making: those that explain what a quick booster gets wrong.

A candidate cuts the rows into cells: by the quantiles of a difference, sum, ratio or product of
two numbers, by a pair of levels, or by a number's exact value. Its gain is the fall in loss from
giving each cell its mean residual, less what each row would gain from its own.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy.stats

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain.data.steps import OPERATIONS, Inputs, Lookup, Pair
from woodgrain.models.boosted.features import Candidate

_STRONGEST = 9  # all pairs are tried among this many numbers, and this many categories
_MOST_COMPARED = 30  # each of this many numbers is also tried with the two that are most like it
_MOST_NUMBERS = 100
_OFTEN_EQUAL = 0.25  # of the rows
_FEWEST_VALUES = 5  # of a number in a pair
_FEWEST_VALUES_LOOKED_UP = 13
_QUANTILES = 16
_SAMPLE = 1024  # rows, for quantiles and correlations
_PRIOR_ROWS = 20
_SHORTLIST = 30
_STEP = 0.7  # of a chosen candidate's means is taken off the residuals


class Residuals(NamedTuple):
    gradients: Floats  # outputs × rows
    hessians: Floats

    def take(self, rows: Bools | Ints | slice) -> "Residuals":
        return Residuals(self.gradients[:, rows], self.hessians[:, rows])


class Cells:
    """A candidate's cells in some rows, with the sums that stay as the residuals shrink."""

    def __init__(self, cells: Ints, residuals: Residuals) -> None:
        self.cells = cells.astype(np.intp)
        mass = np.array([np.bincount(self.cells, h) for h in residuals.hessians])
        squares = np.array([np.bincount(self.cells, g * g) for g in residuals.gradients])
        total = mass.sum(axis=1, keepdims=True)
        self._mass = mass + _PRIOR_ROWS * total / len(cells)
        self._noise = np.maximum(squares.sum(axis=1, keepdims=True) / total, 1e-12)
        self._own = float((squares / self._mass / self._noise).sum())
        shared = 1 - 1 / np.maximum(np.bincount(self.cells), 1)
        self.std = float(np.sqrt(2 * (shared * (mass / self._mass) ** 2).sum() + 1))

    def means(self, gradients: Floats) -> Floats:
        return np.array([np.bincount(self.cells, g) for g in gradients]) / self._mass

    def gain(self, gradients: Floats) -> float:
        """By luck alone it is 0, give or take `std`."""
        return float((self.means(gradients) ** 2 * self._mass / self._noise).sum()) - self._own


class Screen:
    """The candidates among a table's strongest columns, in a sample of its rows."""

    def __init__(self, inputs: Inputs, ranked: list[int], rows: Ints, residuals: Residuals) -> None:
        """`ranked` lists the columns, strongest first. `rows` are in random order."""
        self._rows, self._residuals, schema = rows, residuals, inputs.schema
        codes = {j: own[rows] for j, own in inputs.codes.items()}
        sample = Inputs(schema, np.asfortranarray(inputs.values[rows]), codes)
        numbers = [j for j in ranked if schema.levels[j] is None][:_MOST_NUMBERS]
        exact = {j: pd.factorize(sample.values[:, j], use_na_sentinel=False)[0] for j in numbers}
        self._pairs: dict[Candidate, Ints] = {}
        varied = [j for j in numbers if exact[j].max() >= _FEWEST_VALUES - 1]
        for a, b, operation in _pairs(sample, varied):
            Pair((a, b), operation).encode(sample, column := np.zeros((len(rows), 1)))
            self._pairs[a, b, operation] = quantile_cells(column[:, 0])
        self._levels: dict[Candidate, Ints] = {
            (j,): exact[j]
            for j in numbers[:_MOST_COMPARED]
            if schema.kinds[j].plain
            and _FEWEST_VALUES_LOOKED_UP <= exact[j].max() + 1 < len(rows) / 3
        }
        for pair in combinations(sorted([j for j in ranked if j in codes][:_STRONGEST]), 2):
            self._levels[pair] = pd.factorize(Lookup.key(sample, pair))[0]

    def best(self, train: Ints, most: int, least_z: float) -> list[Candidate]:
        """At most `most` of each kind, judged on the sample's `train` rows."""
        inside = np.flatnonzero(np.isin(self._rows, train, kind="table"))
        residuals = self._residuals.take(inside)
        return [
            candidate
            for kind, bar in ((self._pairs, least_z), (self._levels, max(least_z, 3)))
            for candidate in _forward_selection(
                {key: Cells(cells[inside], residuals) for key, cells in kind.items()},
                residuals,
                most,
                bar,
            )
        ]


def quantile_cells(values: Floats) -> Ints:
    """Values in random order as cells of about equal size. NaN has a cell of its own."""
    some = np.sort(values[:_SAMPLE])
    cells = np.isnan(values).astype(np.uint8) * np.uint8(_QUANTILES)
    for edge in np.unique(some[np.arange(1, _QUANTILES) * len(some) // _QUANTILES]):
        cells += values > edge  # quicker than a binary search among so few
    return cells  # type: ignore[return-value]


def _pairs(sample: Inputs, numbers: list[int]) -> list[tuple[int, int, str]]:
    pairs = [(a, b, op) for a, b in combinations(numbers[:_STRONGEST], 2) for op in OPERATIONS]
    if len(numbers) > _STRONGEST:
        alike = _near_copies(sample.values[:_SAMPLE, numbers])
        pairs += [(numbers[a], numbers[b], op) for a, b in alike for op in "-/"]
    dates = {j for j in numbers if sample.schema.kinds[j].dated}
    # A date less a plain number is only the date again, which a model with a trend has left out.
    times = {j for j in numbers if not sample.schema.kinds[j].plain}
    return [
        (a, b, op)
        for a, b, op in dict.fromkeys(pairs)
        if not dates & {a, b} or (op == "-" and {a, b} <= times)
    ]


def _near_copies(values: Floats) -> list[list[int]]:
    """Pairs of columns that rise together, or that are often equal, as a bill and its payment are.

    What tells two such columns apart is the hardest thing for a tree to find.
    """
    ranks = scipy.stats.rankdata(np.nan_to_num(values, nan=-np.inf), axis=0)
    centred = ranks - ranks.mean(axis=0)
    centred /= np.maximum(np.linalg.norm(centred, axis=0), 1e-9)
    correlations = centred.T @ centred - 2 * np.eye(values.shape[1])
    nearest = np.argsort(-correlations[:_MOST_COMPARED], axis=1, kind="stable")[:, :2]
    pairs = [sorted((a, b)) for a, others in enumerate(nearest.tolist()) for b in others]

    # Equal by more than the luck of sharing a common value, which the row before would share too.
    before = np.roll(values, 1, axis=0)
    equal = np.array([(column == values.T).mean(axis=1) for column in values.T])
    lucky = np.array([(column == before.T).mean(axis=1) for column in values.T])
    often = np.triu((equal - lucky > _OFTEN_EQUAL) & (equal < 0.99), 1)
    return pairs + np.argwhere(often)[:_MOST_COMPARED].tolist()


def _forward_selection(
    candidates: dict[Candidate, Cells], residuals: Residuals, most: int, least_z: float
) -> list[Candidate]:
    """Take the best, fit it, and judge the rest again, so that those taken differ."""
    gradients, chosen = residuals.gradients.copy(), list[Candidate]()
    left = list(candidates)
    while len(chosen) < most:
        gains = {key: candidates[key].gain(gradients) for key in left}
        left = [key for key in left if gains[key] > least_z * candidates[key].std]
        if not left:
            break
        best, *left = sorted(left, key=lambda key: -gains[key])[:_SHORTLIST]
        chosen.append(best)
        cells = candidates[best]
        gradients -= _STEP * residuals.hessians * cells.means(gradients)[:, cells.cells]
    return chosen
