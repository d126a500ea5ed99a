"""The training and test rows of each fold of a cross-validation."""

import numpy as np
import pandas as pd

from woodgrain._base.arrays import Array, Ints
from woodgrain._base.errors import InputError

FOLDS = 5
INNER_FOLDS = "inner folds"  # the random stream that gives `auto` and an analysis the same folds


def draw_folds(
    strata: Ints,
    groups: Ints | None,
    random: np.random.Generator,
    folds: int = FOLDS,
    time: Array | None = None,
) -> list[tuple[Ints, Ints]]:
    """Random folds, each with its share of every stratum. Rows of one group stay together.

    With `time`, the later half of the rows is tested in consecutive blocks instead, each after
    learning from the earlier rows of other groups.
    """
    if time is not None:
        return _forward_folds(time, groups, folds)
    fold = _assign(strata, groups, folds, random)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]


def time_blocks(time: Array, tested: Ints) -> Ints:
    """A block for every row, which cuts the `tested` ones into stretches of about equal size."""
    starts = np.sort(time[tested])[len(tested) * np.arange(1, FOLDS) // FOLDS]
    return np.searchsorted(starts, time, side="right")


def _forward_folds(time: Array, groups: Ints | None, folds: int) -> list[tuple[Ints, Ints]]:
    """Rows of equal time stay in one block, so there may be fewer blocks than `folds`."""
    ordered = np.sort(time)
    later = ordered[ordered > ordered[0]]
    wanted = ordered[len(time) * np.arange(folds, 2 * folds) // (2 * folds)]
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


def _assign(strata: Ints, groups: Ints | None, folds: int, random: np.random.Generator) -> Ints:
    if groups is not None:
        return _assign_groups(strata, groups, folds, random)
    shuffled = random.permutation(len(strata))
    # Strata go in order of appearance, so that the classes' names do not matter.
    turn, _ = pd.factorize(strata[shuffled])
    fold = np.empty(len(strata), np.int64)
    fold[shuffled[np.argsort(turn, kind="stable")]] = np.arange(len(strata)) % folds
    return fold


def _assign_groups(strata: Ints, groups: Ints, folds: int, random: np.random.Generator) -> Ints:
    """Each group, in random order, goes to the fold that has least of the strata in it."""
    counts = np.zeros((groups.max() + 1, strata.max() + 1))
    np.add.at(counts, (groups, strata), 1)
    shares = counts / np.maximum(counts.sum(axis=0), 1)
    held, fold = np.zeros((folds, shares.shape[1])), np.zeros(len(shares), np.int64)
    for group in random.permutation(len(shares)):
        fold[group] = np.lexsort((held.sum(axis=1), held @ shares[group]))[0]
        held[fold[group]] += shares[group]
    return fold[groups]
