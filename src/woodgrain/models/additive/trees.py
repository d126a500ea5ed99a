"""One round's small trees, as tables.

A round does not pick one tree. It averages every stump of a column, and every small tree of a
pair, each weighted by a power of its gain. Steps then stay sharp where the rows insist, and
are smooth elsewhere. Each array has a line for each bin, and a column for each fold and output.
"""

from collections.abc import Sequence

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain.models.additive.bins import Binned

PAIR_BINS = 32  # of each column

# Prior weights, beside a weight of 1 for all of a column's cuts together.
_LONE_BINS, _LINE = 0.1, 0.3
_FEWEST_BINS_FOR_BUMPS = 9


def _weighted_steps(
    gradients: Array, inverse_hessians: Array, priors: Array | float, power: int
) -> Array:
    """Each tree's Newton step, times its prior weight and its gain to this power."""
    steps = gradients * inverse_hessians
    if power:
        gains = steps * gradients
        for _ in range(power):
            steps *= gains
    steps *= priors
    return steps


class Stumps:
    """Of all columns, end to end. A stump cuts a number, or sets one bin apart from the rest.

    A straight line in a number's ranks competes with them.
    """

    def __init__(self, columns: Sequence[Binned], signs: Floats) -> None:
        self.sizes = np.array([own.size for own in columns])
        self.starts = self.sizes.cumsum() - self.sizes
        place = np.arange(self.sizes.sum()) - self._spread(self.starts)
        ordered = self._spread(np.array([own.edges is not None for own in columns]))
        shares = np.concatenate([own.counts / len(own.bins) for own in columns])
        count, self._signs = self._spread(self.sizes - 1.0), self._spread(signs[:, None])
        self._filled = (place > 0)[:, None]
        # A cut lies below its bin, so the first bin of numbers has none.
        self._cut_priors = (ordered * (place > 1) / np.maximum(count - 1, 1))[:, None]
        numbers = _LONE_BINS * np.where(place > 0, shares * (count > 2), 1)
        alone = np.where(ordered, numbers, 1 / np.sqrt(count))[:, None]
        self._bin_priors = alone * ((self._signs == 0) | ~self._filled)
        self._ranks = self._up_to(shares[:, None]) - shares[:, None] / 2
        self._ranks *= ordered[:, None] & self._filled
        self.constrained = bool(signs.any())

    def prepare(self, hessians: Floats, penalty: Floats) -> None:
        known = hessians * self._filled
        whole, filled = self._totals(hessians) + 1e-12, self._totals(known) + 1e-12
        self._alone, self._above = hessians / whole, self._from(hessians) / filled
        self._inverse_alone = 1 / (hessians * (1 - self._alone) + penalty)
        self._inverse_above = 1 / (filled * self._above * (1 - self._above) + penalty)
        self._line = (self._ranks - self._totals(self._ranks * known) / filled) * self._filled
        self._inverse_line = 1 / (self._totals(self._line**2 * known) + penalty / 12)

    def direction(self, gradients: Floats, tables: Floats, power: int) -> Floats:
        whole = self._totals(gradients)
        filled = whole - self._spread(gradients[self.starts])
        above = self._from(gradients) - filled * self._above
        cuts = _weighted_steps(above, self._inverse_above, self._cut_priors, power)
        slopes = _weighted_steps(
            self._totals(self._line * gradients), self._inverse_line, _LINE, power
        )
        if self.constrained:  # a step may be taken back, but no further
            cuts *= (cuts * self._signs >= 0) | (self._rises(tables) * self._signs > 1e-12)
            slopes *= slopes * self._signs >= 0
        alone = gradients - whole * self._alone
        alone = _weighted_steps(alone, self._inverse_alone, self._bin_priors, power)
        steps = (self._up_to(cuts) - self._totals(cuts * self._above)) * self._filled
        return steps + slopes * self._line + alone - self._totals(alone * self._alone)

    def correction(self, tables: Floats) -> Floats:
        """What takes out each step that goes against its column's constraint."""
        rises = self._rises(tables)
        undone = np.where(rises * self._signs < 0, -rises, 0)
        return (self._up_to(undone) - self._totals(undone * self._above)) * self._filled

    def _rises(self, tables: Floats) -> Floats:
        return np.diff(tables, axis=0, prepend=0) * (self._cut_priors > 0)

    def _spread(self, by_column: Array) -> Array:
        return np.repeat(by_column, self.sizes, axis=0)

    def _totals(self, values: Floats) -> Floats:
        return self._spread(np.add.reduceat(values, self.starts))

    def _up_to(self, values: Floats) -> Floats:
        """The sums from each column's bin 1 to each bin."""
        sums = values.cumsum(axis=0)
        return sums - self._spread(sums[self.starts])

    def _from(self, values: Floats) -> Floats:
        """The sums from each bin, after bin 0, to its column's last."""
        sums = values.cumsum(axis=0)
        return (self._spread(sums[self.starts + self.sizes - 1]) - sums + values) * self._filled


class Crosses:
    """Of some pairs, each on a square grid. A tree is the product of a stump from either column."""

    def __init__(self, pairs: Sequence[tuple[Binned, Binned]], side: int = PAIR_BINS) -> None:
        self._shape = len(pairs), side, side
        first, second = (np.stack([_stumps(pair[k], side) for pair in pairs]) for k in (0, 1))
        self._first, self._second = first, second
        used = np.any(first, axis=2, keepdims=True) & np.any(second, axis=2, keepdims=True).mT
        self._priors = (used / np.maximum(used.sum(axis=(1, 2), keepdims=True), 1)).astype(
            np.float32
        )

    def prepare(self, hessians: Array, penalty: Floats) -> None:
        self._inverses = 1 / (
            self._square_sums(hessians) + penalty[:, None, None, None].astype(np.float32)
        )

    def direction(self, gradients: Array, power: int) -> Array:
        steps = _weighted_steps(self._sums(gradients), self._inverses, self._priors, power)
        return (self._first.mT @ steps @ self._second).reshape(len(steps), -1).T

    def z_squares(self, gradients: Array, squares: Array) -> Floats:
        """Pairs × folds and outputs: that of each pair's best tree, by the gradients' spread."""
        return (
            (self._sums(gradients) ** 2 / (self._square_sums(squares) + 1e-12)).max(axis=(2, 3)).T
        )

    def gains(self, gradients: Array) -> Floats:
        return (self._sums(gradients) ** 2 * self._inverses).max(axis=(2, 3)).T

    def _square_sums(self, values: Array) -> Array:
        return self._first**2 @ self._grids(values) @ self._second.mT**2

    def _sums(self, gradients: Array) -> Array:
        return self._first @ self._grids(gradients) @ self._second.mT

    def _grids(self, values: Array) -> Array:
        return np.ascontiguousarray(values.T).reshape(-1, *self._shape)


def _stumps(column: Binned, side: int) -> Array:
    """Stumps × bins, each with a mean of 0 over the rows. Narrow bumps make local effects."""
    shares, stumps = np.zeros(side), np.eye(side)
    shares[: column.size] = column.counts / len(column.bins)
    among = np.ones((side, side))
    if column.edges is not None:
        stumps[1:], among[1:, 0] = np.triu(among)[1:], 0
    places, centres = np.arange(side), np.arange(1, side, 2)[:, None]
    bumps = np.maximum(1 - np.abs(places - centres) / 2, 0) * (places > 0) * (centres < column.size)
    bumps *= column.edges is not None and column.size >= _FEWEST_BINS_FOR_BUMPS
    stumps, among = np.vstack([stumps, bumps]), np.vstack([among, among[-len(bumps) :]])
    means = (stumps @ shares) / np.maximum(among @ shares, 1e-12)
    varies = (means > 1e-9) & (means < 1 - 1e-9)
    return ((stumps - means[:, None] * among) * varies[:, None]).astype(np.float32)
