"""Each row's weight, exposure, group and time, and so the ways in which rows may be held out.

Every fold, bag, pruning, early stop, target encoding, calibration and interval asks a `Structure`.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain.data.columns import Columns
from woodgrain.data.copies import exact_copies

FOLDS = 5
INNER_FOLDS = "inner folds"  # the random stream that gives every model of a table the same folds
_TIME_BAGS = 20  # stretches of time, which a tree's bag takes or leaves whole

Folds = list[tuple[Ints, Ints]]  # the training and the test rows of each


@dataclass(frozen=True, eq=False)
class Structure:
    """None stands for equal weights, an exposure of 1, unrelated rows, and rows in no order."""

    weights: Floats | None = None  # positive
    exposure: Floats | None = None  # positive
    groups: Ints | None = None  # numbered from 0
    time: Floats | None = None  # seconds for dates, ranks for an ordered category, or as given
    copies: bool = False  # whether the groups are only those of exact copies
    exposure_name: str | None = None  # the column that a model is to read it from
    dated: bool = False  # whether the time was given as dates

    def take(self, rows: Array) -> "Structure":
        weights, exposure, time = (
            None if own is None else own[rows] for own in (self.weights, self.exposure, self.time)
        )
        groups = (
            None if self.groups is None else np.unique(self.groups[rows], return_inverse=True)[1]
        )
        return replace(self, weights=weights, exposure=exposure, groups=groups, time=time)

    @property
    def independent(self) -> bool:
        return self.groups is None and self.time is None

    @property
    def keywords(self) -> dict[str, Any]:
        """As `fit` takes them. A part of a table may have one group or one time, and so none."""
        related = {"groups": self.groups, "time": self.time}
        found: dict[str, Any] = {"sample_weight": self.weights, "exposure": self.exposure}
        found |= {name: own for name, own in related.items() if own is not None and np.ptp(own)}
        return {name: own for name, own in found.items() if own is not None}

    @property
    def held_out(self) -> str:
        """Which rows its folds test, to begin a sentence."""
        grouped = self.groups is not None
        if self.time is not None:
            return "On later rows" + " of other groups" * grouped
        if self.copies:
            return "On held-out rows and their copies"
        return "On held-out groups" if grouped else "On held-out rows"

    def as_read(self, columns: Columns) -> Columns:
        """The columns that a model reads: those that it learns from, and then a named exposure."""
        if self.exposure_name is None or self.exposure is None:
            return columns
        return replace(
            columns,
            values=np.column_stack([columns.values, self.exposure]),
            names=(*columns.names, self.exposure_name),
            types=(*columns.types, "number"),
            levels=(*columns.levels, None),
        )

    def with_copies(self, columns: Columns, y: Array) -> "Structure":
        """Exact copies join one group, where they would otherwise vouch for each other.

        In time order they stay apart: later rows will repeat earlier ones in use too.
        """
        copies = exact_copies(columns, y) if self.time is None else None
        if copies is None:
            return self
        if self.groups is None:
            return replace(self, groups=copies, copies=True)
        count = int(self.groups.max()) + 1
        links = coo_array((np.ones(len(y)), (self.groups, count + copies)), (count + len(y),) * 2)
        joined = connected_components(links, directed=False)[1][self.groups]
        if 2 * np.bincount(joined).max() > len(y):  # too little would be left to test on
            return self
        return replace(self, groups=np.unique(joined, return_inverse=True)[1])

    def folds(self, strata: Ints, random: np.random.Generator, count: int = FOLDS) -> Folds:
        """Random folds, each with its share of every stratum. Rows of one group stay together.

        With a time, the later half of the rows is tested in consecutive blocks instead, each after
        learning from the earlier rows of other groups.
        """
        if self.time is not None:
            return _forward_folds(self.time, self.groups, count)
        if self.groups is None:
            fold = _stratified(strata, count, random)
        else:
            fold = _stratified_groups(strata, self.groups, count, random)
        return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]

    def partition(self, rows: int, random: np.random.Generator, count: int) -> Ints:
        """A part for every row, for cross-fitting. A stretch of time, or else a group, is whole."""
        if self.time is not None:
            return _stretches(self.time, count)
        units = np.arange(rows) if self.groups is None else self.groups
        return random.permutation(units.max() + 1)[units] % count

    @property
    def bags(self) -> Ints | None:
        """The sets of rows that a tree's sample takes or leaves whole, numbered as they appear.

        With a time, the rows left out are no test of a tree, since it has seen later ones.
        """
        units = self.groups
        if units is None and self.time is not None:
            units = _stretches(self.time, _TIME_BAGS)
        return None if units is None or not np.ptp(units) else pd.factorize(units)[0]

    def blocks(self, tested: Ints) -> Ints | None:
        """A block of time for every row, which cuts the `tested` ones into about equal parts."""
        if self.time is None:
            return None
        starts = np.sort(self.time[tested])[len(tested) * np.arange(1, FOLDS) // FOLDS]
        return np.searchsorted(starts, self.time, side="right")

    def clusters(self, tested: Ints) -> Ints | None:
        """For every row, the set that may err with it: its block of time, or else its group."""
        return self.groups if self.time is None else self.blocks(tested)


def _stretches(time: Floats, count: int) -> Ints:
    return np.sort(time).searchsorted(time) * count // len(time)


def _forward_folds(time: Floats, groups: Ints | None, count: int) -> Folds:
    """Rows of equal time stay in one block, so there may be fewer blocks than `count`."""
    ordered = np.sort(time)
    later = ordered[ordered > ordered[0]]
    wanted = ordered[len(time) * np.arange(count, 2 * count) // (2 * count)]
    starts = np.unique(np.maximum(wanted, later[0])) if len(later) else later
    block, found = np.searchsorted(starts, time, side="right"), []
    for k in range(1, len(starts) + 1):
        train, test = block < k, block == k
        if groups is not None:
            train &= ~np.isin(groups, groups[test])
        if train.any():
            found.append((np.flatnonzero(train), np.flatnonzero(test)))
    if not found:
        why = "every group reaches into the later rows. Give either groups or time"
        raise InputError(
            "No rows can be tested on a later time than those learnt from: "
            f"{why if len(later) else 'all have one time'}."
        )
    return found


def _stratified(strata: Ints, count: int, random: np.random.Generator) -> Ints:
    shuffled = random.permutation(len(strata))
    # Strata go in order of appearance, so that the classes' names do not matter.
    turn, _ = pd.factorize(strata[shuffled])
    fold = np.empty(len(strata), np.int64)
    fold[shuffled[np.argsort(turn, kind="stable")]] = np.arange(len(strata)) % count
    return fold


def _stratified_groups(strata: Ints, groups: Ints, count: int, random: np.random.Generator) -> Ints:
    """Each group, in random order, goes to the fold that has least of the strata in it."""
    sizes = np.bincount(groups)
    if sizes.max() * 100 * count < len(groups):  # none can tip a fold, so deal them like rows
        rarest_first = np.argsort(np.bincount(strata)[strata], kind="stable")
        firsts = np.unique(groups[rarest_first], return_index=True)[1]
        return _stratified(strata[rarest_first[firsts]], count, random)[groups]
    counts = np.zeros((len(sizes), strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    held, fold = np.zeros((count, shares.shape[1])), np.zeros(len(shares), np.int64)
    for group in random.permutation(len(shares)):
        fold[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold[group]] += shares[group]
    return fold[groups]
