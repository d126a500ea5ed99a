"""How many independent rows a sample is worth, given its weights, its groups and its exact copies.

A share's design effect is its variance, over what that would be with as many independent rows of
equal weight (Kish, 1965). A test divides its counts by that (Rao and Scott, 1981).
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.copies import equal_rows

_MOST_CLUSTERS = 1024  # more are merged at random, which leaves a variance's estimate unbiased
_FEW_DISTINCT = 32
_FEWEST_DISTINCT = 10  # copies count as this many rows at least: a feed that sticks is a change


@dataclass(frozen=True, eq=False)
class Design:
    """How the rows of a sample depend on each other. The defaults are for independent rows."""

    weighting: float = 1.0  # the design effect of the weights alone
    group_size: float = 0.0  # that of a random row's group, or 0 if groups are not known
    copies: float = 1.0  # how many rows equal a random row, with that row
    chance_copies: float = 0.0  # how many others would, if the columns were independent
    distinct: int = 0  # rows, or 0 if not known
    effects: Floats | None = None  # columns × shares, as measured; None if all are 1

    @classmethod
    def of(cls, cells: Floats, weights: Floats, groups: Ints | None) -> "Design":
        """All but the `effects`. `cells` is columns × rows, and the weights have a mean of 1."""
        squares = weights @ weights
        size = 0.0 if groups is None else (np.bincount(groups, weights) ** 2).sum() / squares
        return cls(float(squares / len(weights)), float(size), *_copies(cells))

    def by_chance(self, training: "Design") -> float:
        """The copies of a row that chance explains, in a table whose values all recur.

        A training table of very few distinct rows is as one category, whose rows all recur.
        """
        return np.inf if 0 < training.distinct <= _FEW_DISTINCT else self.chance_copies

    def correlations(self, j: int) -> Floats | float:
        """The intraclass correlation of each of a column's shares, or NaN if nothing shows it."""
        if self.effects is None or self.group_size < 1.5 or not self.effects[j].any():
            return np.nan
        return np.clip((self.effects[j] / self.weighting - 1) / (self.group_size - 1), 0, 1)

    def effect(
        self, j: int, correlations: Floats | float, group_size: float, chance: float
    ) -> Floats | float:
        """Of each of a column's shares. So many copies of a row are put down to `chance`."""
        copies = self.copies / (1 + chance)
        grouped = 1 + max(group_size - 1, 0) * np.nan_to_num(correlations, nan=1)
        related = np.maximum(grouped, copies)
        return np.maximum(self.weighting * related, 1 if self.effects is None else self.effects[j])


def clusters(weights: Floats, groups: Ints | None) -> Ints | None:
    """Each row's cluster, for `measured_effects`, or None if the rows are all alike."""
    if groups is None and np.ptp(weights) == 0:
        return None
    units = np.arange(len(weights)) if groups is None else pd.factorize(groups)[0]
    count = units.max() + 1
    return generator(0, "clusters").permutation(count)[units] % _MOST_CLUSTERS


def measured_effects(events: Floats, totals: Floats) -> Floats:
    """The design effects of some shares, from the weights of clusters × shares.

    A share of almost none or all of the rows shows little of its variance, so each is given at
    least the column's mean effect. Those of a constant column are 0, for unknown.
    """
    whole = np.maximum(totals.sum(axis=0), 1e-12)
    shares = events.sum(axis=0) / whole
    unbiased = np.maximum(1 - ((totals / whole) ** 2).sum(axis=0), 1e-3)
    variances = ((events - shares * totals) ** 2).sum(axis=0) / whole / unbiased
    binomial = shares * (1 - shares)
    if not (varied := binomial > 1e-9).any():
        return np.zeros(len(shares))
    own = np.divide(variances, binomial, out=np.zeros(len(shares)), where=varied)
    return np.maximum(own, max(variances[varied].sum() / binomial[varied].sum(), 1))


def g_test(before: Any, old_rows: Any, now: Any, new_rows: Any) -> Any:
    """The evidence, in nats, that two shares of so many independent rows differ."""
    pooled = (before * old_rows + now * new_rows) / (old_rows + new_rows)
    pooled = np.clip(pooled, 1e-15, 1 - 1e-15)
    return sum(
        rows * (rel_entr(share, pooled) + rel_entr(1 - share, 1 - pooled))
        for rows, share in ((old_rows, before), (new_rows, now))
    )


def _copies(cells: Floats) -> tuple[float, float, int]:
    rows = cells.shape[1]
    if (kinds := equal_rows(cells.T, 0.5 / rows)) is None:
        return 1.0, 0.0, rows
    times = np.bincount(kinds)
    # A few very common rows, such as one of all zeros, are part of the distribution.
    most = min(2 * np.quantile(times, 0.99, method="lower"), max(rows / _FEWEST_DISTINCT, 1))
    ties = (np.unique(column, return_counts=True)[1] for column in cells)
    chance = np.prod([own @ (own - 1) / (rows * (rows - 1)) for own in ties])
    return float(times @ np.minimum(times, most) / rows), float((rows - 1) * chance), len(times)
