"""Counts and target statistics: a number for each level of a category, or pair of levels.

A statistic is the target's mean in a level, drawn towards its mean in all rows. New rows look it up
in a table. The rows that a model learns from get cross-fitted values instead, made without their
own fold, so that no row's label reaches its own features.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.kinds.category import rare
from woodgrain.data.steps import Inputs, Lookup, quoted_level
from woodgrain.data.structure import Structure

_FOLDS = 10
_PRIOR_ROWS = 8.0  # the mean of all rows counts as this many rows of each level
_MOST_CLASSES = 6  # the commonest get a statistic each


@dataclass(frozen=True, eq=False)
class Targets:
    """What is averaged in each level: a number, or a 0/1 column for each of some classes."""

    values: Floats  # statistics × rows
    titles: Sequence[str]
    weights: Floats  # with a mean of 1
    folds: Ints

    @classmethod
    def of(
        cls,
        y: Array,
        classes: Array | None,
        weights: Floats,
        structure: Structure,
        random: np.random.Generator,
    ) -> "Targets":
        """`y` holds positions in `classes`, if any."""
        folds = structure.partition(len(y), random, _FOLDS)
        if classes is None:
            return cls(y[None, :], ["mean target by"], weights / weights.mean(), folds)
        counts = np.bincount(y)
        commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        chosen = commonest[-1:] if len(commonest) <= 2 else commonest[:_MOST_CLASSES]
        titles = [f"share of {quoted_level(str(label))} by" for label in classes[chosen]]
        return cls((y == chosen[:, None]).astype(float), titles, weights / weights.mean(), folds)


class LevelStatistics:
    """The count and the target statistics of one category, two, or a number's exact values."""

    def __init__(self, inputs: Inputs, sources: tuple[int, ...], targets: Targets) -> None:
        self.sources, self._targets = sources, targets
        keys, levels = Lookup.key(inputs, sources), inputs.schema.levels[sources[0]]
        self._keys: Floats | None = None
        if len(sources) == 1 and levels is not None:
            self._codes, self._size = keys.astype(np.int64), len(levels)
        else:
            distinct, counts = np.unique(keys[~np.isnan(keys)], return_counts=True)
            # A number or a pair of levels may be one person's, as a level may.
            self._keys = distinct[~rare(counts)].astype(float)
            self._size, known = len(self._keys), np.isin(keys, self._keys)
            self._codes = np.where(known, self._keys.searchsorted(keys), self._size)

    @cached_property
    def lookups(self) -> list[Lookup]:
        """The tables for new rows, learnt from all rows. The first is the count."""
        targets, codes = self._targets, self._codes
        tables = [self._sums(codes)[:, 0]]
        mass = self._sums(codes, targets.weights)[:, 0]
        for values in targets.values:
            prior = np.average(values, weights=targets.weights)
            tables.append(_smoothed(self._sums(codes, targets.weights * values)[:, 0], mass, prior))
        return [
            Lookup(self.sources, title, table, self._keys)
            for title, table in zip(["count of", *targets.titles], tables, strict=True)
        ]

    def cross_fitted(self, train: Ints, ordered: bool = False) -> dict[Lookup, Floats]:
        """Each table's column for all rows, as learnt from the `train` rows alone.

        A row among them does not count itself, and has the statistics of the other folds, or if
        `ordered`, of the earlier ones. Within a level, the other folds' mean is low just where a
        fold's own is high. A fully grown tree learns that, and it flatters its out-of-bag rows.
        """
        targets, codes = self._targets, self._codes
        own, folds, weights = codes[train], targets.folds[train], targets.weights[train]
        counts = self._sums(own)[codes, 0]
        counts[train] = np.maximum(counts[train] - 1, 0)
        columns = [counts * len(codes) / len(train)]

        cells, others = own * _FOLDS + folds, _earlier if ordered else _others
        mass = self._sums(cells, weights, _FOLDS)
        level_mass, other_mass = mass.sum(axis=1), others(mass)[own, folds]
        fold_mass = _others(np.bincount(folds, weights, _FOLDS))
        for values in targets.values:
            weighted = weights * values[train]
            sums = self._sums(cells, weighted, _FOLDS)
            column = _smoothed(sums.sum(axis=1), level_mass, weighted.sum() / weights.sum())[codes]
            priors = _others(np.bincount(folds, weighted, _FOLDS)) / np.maximum(fold_mass, 1e-300)
            column[train] = _smoothed(others(sums)[own, folds], other_mass, priors[folds])
            columns.append(column)
        return dict(zip(self.lookups, columns, strict=True))

    def _sums(self, cells: Ints, amounts: Floats | None = None, folds: int = 1) -> Floats:
        """Levels × folds. The last level stands for unknown values, and stays empty."""
        sums = np.bincount(cells, amounts, (self._size + 1) * folds).astype(float)
        sums[-folds:] = 0
        return sums.reshape(-1, folds)


def _others(sums: Array) -> Floats:
    """For each fold, on the last axis, the sum of the other folds."""
    return sums.sum(axis=-1, keepdims=True) - sums


def _earlier(sums: Array) -> Floats:
    return sums.cumsum(axis=-1) - sums


def _smoothed(sums: Floats, mass: Floats, prior: Floats | float) -> Floats:
    return (sums + _PRIOR_ROWS * prior) / (mass + _PRIOR_ROWS)
