"""Each encoded column in bins. Bin 0 holds missing numbers, or rare and unknown levels."""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.dates import DAY
from woodgrain.data.encoder import Encoder
from woodgrain.data.rounding import NOISE
from woodgrain.data.steps import Number, Ordinal

_MOST_BINS, _LEAST_ROWS = 255, 5
_MOST_IN_ALL, _FEWEST_BINS = 25_000, 16  # a wide table has fewer for each column
_MOST_SORTED = 200_000  # rows
_GRID = 2**14
_SINGLE_DIGITS = 6  # so many survive single precision


class Binned(NamedTuple):
    column: int  # among the encoded ones
    edges: Floats | None  # the least value of each bin but the first. A category has none
    groups: Ints  # the bin of each of the `slots`
    bins: Array  # each training row's

    @property
    def size(self) -> int:
        return int(self.groups.max()) + 1

    @property
    def counts(self) -> Ints:
        return np.bincount(self.bins, minlength=self.size)

    def merged(self, into: Ints) -> "Binned":
        """`into` has a new bin for each of these."""
        return self._replace(groups=into[self.groups], bins=into[self.bins].astype(np.int32))

    def coarse(self, most: int) -> "Binned":
        """At most so many bins: of about equal rows, or for the commonest levels."""
        counts, into = self.counts, np.zeros(self.size, np.int64)
        if self.edges is None:
            common = np.sort(np.argsort(-counts[1:], kind="stable")[: most - 1]) + 1
            into[common] = 1 + np.arange(len(common))
        else:
            into[1 + _even_cuts(counts[1:], most - 1)] = 1
            into[1:] = 1 + into[1:].cumsum()
        return self.merged(into)


def binned(encoder: Encoder, X: Floats) -> list[Binned]:
    """The columns that vary."""
    found, most = [], min(_MOST_BINS, _MOST_IN_ALL // encoder.width, len(X) // _LEAST_ROWS)
    for column, step in enumerate(encoder.step_of):
        cells, edges = np.ascontiguousarray(X[:, column]), None
        if not isinstance(step, Ordinal):
            timed = isinstance(step, Number) and not encoder.schema.kinds[step.source].plain
            some = cells[:: len(cells) // _MOST_SORTED + 1]
            edges = _edges(some, max(most, _FEWEST_BINS), DAY if timed else 1)
        own = slots(cells, None if edges is None else thresholds(edges))
        groups = np.arange(slot_count(encoder, column, edges))
        if edges is None:
            common = np.bincount(own, minlength=len(groups)) >= np.clip(
                len(own) // 10, 1, _LEAST_ROWS
            )
            common[0] = False
            groups = common.cumsum() * common
        if np.ptp(bins := groups[own].astype(np.int32)):
            found.append(Binned(column, edges, groups, bins))
    return found


def slot_count(encoder: Encoder, column: int, edges: Floats | None) -> int:
    if edges is None:
        return 1 + len(encoder.levels[encoder.sources[column]] or ())
    return 2 + len(edges)


def slots(cells: Floats, limits: Floats | None) -> Ints:
    """0 for NaN. Otherwise 1, plus the level's position or the number of `limits` reached."""
    if limits is None:
        return np.fmax(cells + 1, 0).astype(np.int64)
    found = limits.searchsorted(cells, side="right")
    found += 1
    found[np.isnan(cells)] = 0
    return found


class Guide:
    """`slots` for many rows, several times as fast, by a guide table (Chen and Asau, 1974).

    An even grid gives each number's slot to within one, but where the limits crowd together.
    """

    def __init__(self, limits: Floats) -> None:
        self._limits, self._next = limits, np.concatenate([[np.nan], limits, [np.nan]])
        with np.errstate(all="ignore"):
            self._scale = float(np.clip((_GRID - 3) / np.ptp(limits), 1e-300, 1e300))
        counts = np.bincount(self._places(limits), minlength=_GRID + 1)
        self._first = np.where(counts > 1, -1, 1 + counts.cumsum() - counts).astype(np.int16)
        self._first[0] = 0

    def slots(self, cells: Floats) -> Ints:
        found = self._first.take(self._places(cells)).astype(np.int64)
        found += cells >= self._next.take(found)
        if found.min() < 0:
            crowded = np.flatnonzero(found < 0)
            found[crowded] = slots(cells[crowded], self._limits)
        return found

    def _places(self, cells: Floats) -> Ints:
        """They never fall as a number rises. NaN has place 0."""
        with np.errstate(over="ignore"):
            places = cells - self._limits[0]
            places *= self._scale
        places += 2
        return np.fmax(places.clip(1, _GRID, out=places), 0, out=places).astype(np.int64)


def thresholds(edges: Floats) -> Floats:
    """The edges, lowered so that 0.7 reaches an edge of 0.7 when it comes as 0.1 × 7 or a float32.

    The noise about 0 is in proportion to the other edges. Long whole numbers are exact.
    """
    short = np.array([float(f"{edge:.{_SINGLE_DIGITS}g}") for edge in edges.tolist()]) == edges
    short &= (edges % 1 != 0) & (np.abs(edges) > np.finfo(np.float32).tiny)
    lowered = np.minimum(edges, np.where(short, edges, 0).astype(np.float32))
    sizes = np.abs(edges)
    noise = NOISE * np.where(sizes > 0, sizes, np.median(sizes) if len(sizes) else 0)
    noise[sizes < 2.0**63] = noise[sizes < 2.0**63].clip(max=0.25)
    return np.maximum.accumulate(np.minimum(np.where(short, lowered, edges), edges - noise))


def _edges(cells: Floats, most: int, unit: float) -> Floats:
    """Round numbers, in `unit`s if they can be, which part the rows about evenly."""
    values, counts = np.unique(cells[~np.isnan(cells)], return_counts=True)
    cuts = _even_cuts(counts, most)
    if not len(cuts):
        return np.zeros(0)
    # An edge may move nearly halfway to either neighbour to find a round number.
    ends = np.concatenate([[0], cuts, [len(values)]])
    low = values[cuts - 1 - (cuts - ends[:-2] - 1) // 2]
    high = values[cuts + (ends[2:] - cuts - 1) // 2]
    if unit != 1 and (high / unit - low / unit >= 1).all():
        return np.unique(_roundest(low / unit, high / unit) * unit)
    edges = np.unique(_roundest(low, high))
    return edges if edges.any() else _roundest(low, low / 2)  # a lone 0 has no scale for its noise


def _even_cuts(counts: Ints, most: int) -> Ints:
    """The values that start each of at most so many bins. A common value takes only one."""
    if len(counts) <= most:
        return np.arange(1, len(counts))
    cap = counts.sum() / most
    for _ in range(8):
        cap = np.minimum(counts, cap).sum() / most
    mass = np.minimum(counts, cap)
    middles = (mass.cumsum() - mass / 2) * (most / mass.sum())
    return np.flatnonzero(np.diff(np.minimum(middles.astype(int), most - 1))) + 1


def _roundest(low: Floats, high: Floats) -> Floats:
    """The number with the fewest digits that is above `low`, and at most `high`."""
    found = high.copy()
    with np.errstate(all="ignore"):
        finest = np.floor(np.log10(high / 2 - low / 2))
        for power in finest + np.arange(3)[:, None]:
            ten = 10.0 ** np.abs(power)
            for multiple in (1, 5):
                steps = np.floor(np.where(power < 0, high * ten, high / ten) / multiple + 1e-9)
                tried = np.where(power < 0, steps * multiple / ten, steps * multiple * ten)
                found = np.where((low < tried) & (tried <= high), tried, found)
    return found + 0.0
