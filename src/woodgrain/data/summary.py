"""A few figures on each training column, which a model keeps in order to notice drift."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._base.seeds import generator
from woodgrain.data.columns import Columns
from woodgrain.data.design_effects import Design, clusters, measured_effects
from woodgrain.data.kinds.category import FEW_VALUES, LEAST_ROWS, MOST_VALUES
from woodgrain.data.schema import Schema
from woodgrain.data.structure import Structure

MOST_ROWS = 20_000  # a sample of these gives any share to within a point
_QUANTILES = np.array([0, 0.002, 0.01, 0.025, *np.arange(1, 20) / 20, 0.975, 0.99, 0.998, 1])
_USUAL = [2, -3]  # the positions among them of 1% and 99%
_OUTWARDS = np.array([-1.0, 1.0])
EDGES = len(_QUANTILES) + 1
_FEWEST_TIMES = 20  # fewer are periods, between which a change is what drift looks for
_TIME_MARGIN = 10  # times the range

# The shares of a column that are compared, as `shares` lays them out. The first is a share of all
# the rows, and the others of those that are filled.
BLANK, OUTSIDE, FROM_LAST_EDGE, OFF_THE_EDGES = (slice(k, k + 1) for k in range(4))
BELOW = slice(4, 4 + 2 * EDGES)  # below each edge, and up to it
AT = slice(BELOW.stop, BELOW.stop + EDGES)
BETWEEN = slice(AT.stop, AT.stop + EDGES - 1)
SHARES = BETWEEN.stop


@dataclass(frozen=True, eq=False)
class Summary:
    """How the training rows fall about some edges in each column. It holds none of the rows.

    A number's edges are its quantiles. A category's are the codes of its commonest levels, and last
    the code for unknown values. Rows count by their weights, which are scaled to a mean of 1.
    """

    rows: int  # those counted, which may be a sample
    edges: Floats  # columns × EDGES, rising, with repeats
    counts: Ints  # for each column: its cells below and up to each edge in turn, then all filled
    usual: Floats  # columns × 2: the range of all but the outer 1% on each side
    design: Design = field(default_factory=Design)
    unseen: Floats | None = None  # see `unknown`; model file format 2 lacks it
    time: int | None = None  # the column of numbers, if any, that the rows were ordered by

    @classmethod
    def of(cls, schema: Schema, columns: Columns, structure: Structure) -> "Summary":
        weights = np.ones(len(columns)) if structure.weights is None else structure.weights
        groups = _related(structure)
        rows: Array | slice = slice(None)
        if len(columns) > MOST_ROWS:
            rows = generator(0, "summary").choice(len(columns), MOST_ROWS, replace=False)
        cells = comparable(schema, columns.take(rows))
        edges, usual = _quantiles(cells, weights[rows])
        codes = schema.codes(columns)
        filled = {j: ~np.isnan(columns.values[:, j]) for j in codes}
        for j, own in codes.items():
            edges[j] = _commonest(own[filled[j]], weights[filled[j]], len(schema.positions[j]))
        unseen = np.zeros(len(edges))
        summary = cls(cells.shape[1], edges, np.zeros(0, np.int64), usual, unseen=unseen)
        counts, design = summary.tally(
            schema, cells, weights[rows], None if groups is None else groups[rows]
        )
        copies = design.copies / (1 + design.by_chance(design))
        for j, own in codes.items():
            related = None if groups is None else groups[filled[j]]
            lost = _left_out_unknown(own[filled[j]], len(schema.positions[j]), related, copies)
            unseen[j] = weights[filled[j]] @ lost / (weights @ filled[j] or 1)
        times = (j for j, own in enumerate(columns.values.T) if np.all(own == structure.time))
        time = None if structure.time is None else next(times, None)
        return replace(summary, counts=counts.round().astype(np.int64), design=design, time=time)

    def tally(
        self, schema: Schema, cells: Floats, weights: Floats, groups: Ints | None
    ) -> tuple[Floats, Design]:
        """The `counts` and the `design` of any rows, whose `cells` are `comparable`."""
        weights = weights / weights.mean()
        design = Design.of(cells[[kind.used for kind in schema.kinds]], weights, groups)
        limits = np.column_stack([self.limits(schema), np.full(len(cells), np.nan)])  # sorts last
        if (cluster := clusters(weights, groups)) is None:
            counts = [*map(np.searchsorted, np.sort(cells, axis=1), limits)]
            return np.array(counts, dtype=float), design
        sizes, bins = np.bincount(cluster, weights), limits.shape[1] + 1
        totals, effects = np.empty(limits.shape), np.empty((len(cells), SHARES))
        for j, rising in enumerate(np.sort(limits, axis=1)):
            places = cluster * bins + rising.searchsorted(cells[j], "right")
            binned = np.bincount(places, weights, len(sizes) * bins).reshape(-1, bins)
            own = binned.cumsum(axis=1)[:, rising.searchsorted(limits[j])]
            totals[j] = own.sum(axis=0)
            effects[j] = measured_effects(*shares(own, sizes))
        return totals, replace(design, effects=effects if cluster.any() else None)

    def limits(self, schema: Schema) -> Floats:
        """For each column: the least value that counts as each edge, and the least that is more."""
        margins = self._margins(schema, self.edges)
        with np.errstate(over="ignore"):
            ends = self.edges - margins, np.nextafter(self.edges + margins, np.inf)
        return np.stack(ends, axis=2).reshape(len(self.edges), -1)

    def usual_limits(self, schema: Schema) -> Floats:
        """Columns × 2: `usual`, with what only rounding puts outside it."""
        return self.usual + _OUTWARDS * self._margins(schema, self.usual)

    def far_limits(self, schema: Schema) -> Floats:
        """Columns × 2: the range, widened by its length on each side, and for a time by more.

        New rows are nearly always later than the old, so a time beyond the range is no surprise.
        """
        ends = self.edges[:, [0, -1]]
        later = np.array([[kind.drift_margin] for kind in schema.kinds])
        with np.errstate(over="ignore"):
            if self.time is not None and not schema.kinds[self.time].dated:
                later[self.time] = _TIME_MARGIN * np.diff(ends[self.time])
            return ends + _OUTWARDS * (np.diff(ends) + later + self._margins(schema, ends))

    def times(self, schema: Schema) -> Bools:
        """Whether each column is a point in time, and so is expected to move on."""
        return np.array([kind.dated or j == self.time for j, kind in enumerate(schema.kinds)])

    @cached_property
    def blanks(self) -> Floats:
        """Each column's share of missing values."""
        return 1 - self.counts[:, -1] / self.rows

    def unknown(self, j: int) -> float:
        """The share of a category's filled cells that fresh rows should have unknown values in."""
        if self.unseen is not None:
            return float(self.unseen[j])
        # Format 2 counted the levels seen once as unknown. Up to `MOST_VALUES` the model did not
        # keep those, so the levels seen twice belong here too, and their rows can only be bounded.
        once, known = self.counts[j, -1] - self.counts[j, -3], self.edges[j, -1]
        twice = (
            min(3 * once, 2 * known) if once + known > FEW_VALUES and known <= MOST_VALUES else 0
        )
        return float(min((once + twice) / max(self.counts[j, -1], 1), 1))

    def level_count(self, j: int, code: int) -> int:
        """The rows of one level, or for any but the commonest, the most that it can have had."""
        codes, counts = self.edges[j, :-1], np.diff(self.counts[j])[:-2:2]
        if code in codes:
            return int(counts[codes == code][0])
        return int(
            min(counts.min(), self.counts[j, -1] - counts[np.diff(codes, prepend=-1) > 0].sum())
        )

    def _margins(self, schema: Schema, values: Floats) -> Floats:
        """How far rounding may move each of a column's `values`.

        Six digits survive float32 and most programs' text. That is too coarse for a column such as
        a latitude, so a margin is at most 1% of the range. Near zero, the column's size sets it.
        """
        size = np.abs(self.usual).max(axis=1, keepdims=True)
        largest = np.abs(self.edges).max(axis=1, keepdims=True)
        hundredth = self.edges[:, -1:] / 100 - self.edges[:, :1] / 100
        hundredth[hundredth <= 1e-14 * largest] = np.inf  # a constant has no range to go by
        floor = 1e-12 * np.where(size > 0, size, np.where(largest > 0, largest, 1))
        if self.unseen is None:  # format 2 counted tiny values apart from each other
            floor = floor * (values == 0)
        margins = np.minimum(1e-5 * np.abs(values) + floor, hundredth)
        return margins * np.array([not kind.coded for kind in schema.kinds])[:, None]


def comparable(schema: Schema, columns: Columns) -> Floats:
    """Columns × rows, with each category's cells as the schema's codes, and NaN where missing."""
    cells = np.array(columns.values.T, order="C")
    for j, codes in schema.codes(columns).items():
        np.copyto(cells[j], codes, where=~np.isnan(cells[j]))
    return cells


def shares(counts: Array, rows: Array | float) -> tuple[Floats, Floats]:
    """The numerators and denominators of a column's shares, along the last axis of its counts."""
    below, filled, rows = counts[..., :-1], counts[..., -1:], np.asarray(rows)[..., None]
    steps = np.diff(below)
    between = np.maximum(steps[..., 1::2], 0)
    outside, last = below[..., :1] + filled - below[..., -1:], filled - below[..., -2:-1]
    off = below[..., :1] + between.sum(axis=-1, keepdims=True)
    events = np.concatenate(
        [rows - filled, outside, last, off, below, steps[..., ::2], between], -1
    )
    totals = np.where(np.arange(SHARES) == 0, rows, filled).astype(float)
    return np.clip(events, 0, totals), totals


def _related(structure: Structure) -> Ints | None:
    """The groups, or else the rows of each time, which share whatever happened then."""
    if structure.groups is not None or structure.time is None:
        return structure.groups
    times, places = np.unique(structure.time, return_inverse=True)
    return places if _FEWEST_TIMES <= len(times) < len(places) else None


def _quantiles(cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The `edges` and `usual` of columns of numbers."""
    ordered = np.sort(cells, axis=1)
    last = np.maximum((~np.isnan(cells)).sum(axis=1, keepdims=True) - 1, 0)
    places = np.round(last * _QUANTILES).astype(int)
    for j in range(len(cells)) if np.ptp(weights) else ():
        reached = weights[cells[j].argsort()][: last[j, 0] + 1].cumsum()
        places[j, :-1] = reached.searchsorted(_QUANTILES[:-1] * reached[-1])
    # In a column of mostly zeros, a smaller unit shows only below the least other value.
    second = np.minimum((ordered == ordered[:, :1]).sum(axis=1, keepdims=True), last)
    edges = np.nan_to_num(np.take_along_axis(ordered, np.hstack([places, second]), axis=1))
    return np.sort(edges, axis=1), edges[:, :-1][:, _USUAL]


def _commonest(codes: Ints, weights: Floats, unknown: int) -> Ints:
    """The `edges` of a category."""
    totals = np.bincount(codes, weights, unknown + 1)[:unknown]
    return np.append(np.sort(np.resize(np.argsort(-totals, kind="stable"), EDGES - 1)), unknown)


def _left_out_unknown(codes: Ints, unknown: int, groups: Ints | None, copies: float) -> Array:
    """Whether each row's level would be unknown to a model that lacked it and its related rows.

    That is how often a fresh row can be expected to bring an unknown value (Good, 1953).
    """
    times = np.bincount(codes, minlength=unknown + 1)
    related = np.full(len(codes), round(max(copies, 1)))
    if groups is not None:
        _, pair, together = np.unique(groups * len(times) + codes, False, True, True)
        related = np.maximum(together[pair], related)
    many = np.count_nonzero(times[:-1]) + times[-1] > FEW_VALUES
    return (codes == unknown) | (times[codes] - related < (LEAST_ROWS if many else 1))
