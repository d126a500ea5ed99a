"""The table's rows as points under one distance."""

from dataclasses import dataclass, replace
from math import prod
from typing import Any

import numpy as np
from numpy.typing import DTypeLike
from scipy.spatial.distance import cdist

from woodgrain._base.arrays import Array, Bools, Floats, Ints, down_columns
from woodgrain._kernels.geometry.index import (
    EUCLIDEAN,
    GOWER,
    GOWER_MISSING,
    MANHATTAN,
    Index,
    arrange,
    new_walk,
)
from woodgrain._kernels.geometry.lanes import WIDTH
from woodgrain.data.columns import Columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.text.features import text_models

METRICS = ("euclidean", "manhattan", "gower")
_FEWEST_ROWS_TO_PACK, _FEWEST_COLUMNS_TO_PACK = 1000, 8
_LEAST_STEPS_APART = 200  # between nearest rows of a sample, in every column


@dataclass(frozen=True, eq=False)
class Space:
    """Points, in the order of the problem's rows, in a unit that keeps squares finite."""

    metric: int
    points: Floats
    centre: Floats  # taken off before rounding to float32
    diameter: float  # no two points are farther apart
    unit: float = 1.0  # the length of 1, in the units of the distance that was asked for
    step: float = 0.0  # if not 0, coarse distances come from cells in int16, in this unit
    categories: Bools | None = None  # the columns that hold a category's codes

    def index(self, points: Floats, keys: Array) -> tuple[Index, Ints]:
        """A tree over some points, and the point in each of its slots."""
        rows, columns = points.shape
        leaves = -(-rows // WIDTH)
        coarse = np.empty(points.shape, np.float32)
        np.subtract(points, self.centre, out=coarse, casting="same_kind")
        order, cuts = np.arange(rows), np.zeros((2 * leaves, 2), np.int64)
        known = np.nan_to_num(coarse) if self.metric == GOWER_MISSING else coarse
        arrange(known, order, np.empty(rows, np.float32), cuts, new_walk().stack)

        slots = np.append(order, np.full(leaves * WIDTH - rows, order[-1]))
        tiles = _aligned((leaves, columns, WIDTH), np.float32)
        tiles[...] = coarse.take(slots, axis=0).reshape(leaves, WIDTH, columns).transpose(0, 2, 1)
        occupied = np.full(leaves, -1)
        occupied[-1] = np.uint64(2 ** (rows - (leaves - 1) * WIDTH) - 1).view(np.int64)
        points = points.take(slots, axis=0)
        by_slot = points, tiles.ravel(), self._packed(tiles), self._tolerance(tiles), keys[slots]
        low = by_node(np.minimum, tiles.min(axis=2), cuts)
        high = by_node(np.maximum, tiles.max(axis=2), cuts)
        by_leaf = occupied, _all_copies(points)
        return Index(self.metric, self.step, *by_slot, *by_leaf, low, high, cuts), order

    def _packed(self, tiles: Array) -> Array:
        """The tiles in whole steps, laid out for `packed_squares` and `packed_lengths`."""
        leaves, columns, _ = tiles.shape
        if not self.step:
            return np.empty((leaves, 0), np.int32)
        cells = np.rint(tiles * np.float32(1 / self.step)).astype(np.int32)
        packed = _aligned((leaves, 1 + (columns + 1) // 2, WIDTH), np.int32)
        packed[:, 0] = (cells * cells if self.metric == EUCLIDEAN else cells).sum(axis=1)
        packed[:, 1:] = cells[:, ::2] & 0xFFFF
        packed[:, 1 : 1 + columns // 2] |= cells[:, 1::2] << 16
        return packed.reshape(leaves, -1)

    def _tolerance(self, tiles: Array) -> Floats:
        """Rounding moves a point by 2⁻²⁴ of its length, and a point near it by about as much."""
        leaves, columns, _ = tiles.shape
        if self.metric >= GOWER:
            return np.full(leaves * WIDTH, 2.0**-22)
        if self.step:  # then each cell of both points moves by half a step, and a trifle
            return np.full(leaves * WIDTH, 1.02 * self.step * _reach(self.metric, columns))
        if self.metric == EUCLIDEAN:
            length = np.sqrt(np.einsum("icj,icj->ij", tiles, tiles), dtype=np.float64)
        else:
            length = np.abs(tiles).sum(axis=1).astype(np.float64)
        return 2.0**-22 * length.ravel() + 1e-17  # below that, float32 squares vanish


def _reach(metric: int, columns: int) -> float:
    """The length of a move by 1 in every column."""
    return columns**0.5 if metric == EUCLIDEAN else columns


def by_node(reduce: np.ufunc, by_leaf: Array, cuts: Ints) -> Array:
    """The least or the largest value among each node's leaves."""
    sizes = cuts[:, 1]
    first = (np.arange(len(sizes)) + 1) // 2 - sizes // 2
    ranges = np.stack([first, first + sizes], axis=1).ravel()
    return reduce.reduceat(np.concatenate([by_leaf, by_leaf[-1:]]), ranges)[::2].copy()


def encoded_space(encoded: Floats, metric: str) -> Space:
    """Encoded columns under the Euclidean or the Manhattan distance."""
    low, high = down_columns(np.minimum, encoded), down_columns(np.maximum, encoded)
    varied = _some(high > low)
    exponent = int(np.frexp((high / 2 - low / 2).max())[1]) + 1
    points = encoded if varied.all() else encoded.compress(varied, axis=1)
    if abs(exponent) <= 2:  # as it is for columns that run from 0 to 1
        exponent = 0
    else:
        points = np.ldexp(points, -exponent)
    low, high = np.ldexp(low[varied], -exponent), np.ldexp(high[varied], -exponent)
    kind, span = EUCLIDEAN if metric == "euclidean" else MANHATTAN, high - low
    diameter = float(np.sqrt(span @ span) if kind == EUCLIDEAN else span.sum())
    with np.errstate(over="ignore"):
        unit = float(np.ldexp(1.0, exponent))
    if step := _step(kind, points, span):
        return Space(kind, points, low + span / 2, diameter, unit, step)
    return Space(
        kind, points, np.median(points[:: 1 + len(points) // 1000], axis=0), diameter, unit
    )


def _step(metric: int, points: Floats, span: Floats) -> float:
    """The unit for cells in int16, or 0 where those would not pay or could not tell rows apart."""
    rows, columns = points.shape
    if rows < _FEWEST_ROWS_TO_PACK or not _FEWEST_COLUMNS_TO_PACK <= columns <= 2000:
        return 0.0
    # A squared distance must fit in an int32, or the sum of every other cell in an int16.
    if metric == EUCLIDEAN:
        step = np.sqrt(span @ span) / 46_000
    else:
        step = max(span[::2].sum(), span[1::2].sum()) / 64_000
    sample = points[:: max(1, rows // 64)]
    apart = cdist(sample, sample, "euclidean" if metric == EUCLIDEAN else "cityblock")
    nearest = np.median(np.where(apart > 0, apart, np.inf).min(axis=1))
    return float(step) if nearest > _LEAST_STEPS_APART * step * _reach(metric, columns) else 0.0


def gower_space(columns: Columns, encoder: Encoder) -> Space:
    """Gower's distance: the mean, over the columns that two rows both have, of their difference.

    Numbers differ by a share of the column's range, and categories by 0 or 1. Columns that tell
    nothing (constants, identifiers) are left out.
    """
    values, used, categories = columns.values, np.diff(encoder.starts) > 0, encoder.is_category
    for j, model in text_models(encoder.steps).items():  # its length and directions stand for it
        values, used[j] = np.hstack([values, model.outputs(columns, j)]), False
        used, categories = (
            np.append(used, [True] * model.width),
            np.pad(categories, (0, model.width)),
        )
    low, high = (down_columns(side, values) / 2 for side in (np.fmin, np.fmax))
    kept = _some((high > low) & used)
    categories = categories[kept]
    span = np.where(categories | ~(high > low)[kept], 0.5, (high - low)[kept])
    points = (values.compress(kept, axis=1) / 2 - low[kept]) / span
    missing = np.isnan(points).any()
    if missing or categories.any():
        return Space(
            GOWER_MISSING if missing else GOWER,
            points,
            np.zeros(len(span)),
            1.0,
            categories=categories,
        )
    space = encoded_space(points, "manhattan")
    return replace(space, unit=space.unit / len(span))


def joined(indexes: list[Index]) -> Index:
    """Several trees as one index."""
    if len(indexes) == 1:
        return indexes[0]
    fields: dict[str, Any] = {}
    for name, *parts in list(zip(Index._fields, *indexes, strict=True))[2:]:
        shape = sum(map(len, parts)), *parts[0].shape[1:]
        room = _aligned(shape, parts[0].dtype) if name in ("tiles", "packed") else None
        fields[name] = np.concatenate(parts, out=room)
    return indexes[0]._replace(**fields)


def _all_copies(points: Floats) -> Bools:
    """Whether each leaf holds copies of one row. Bits are compared, so NaN equals NaN."""
    bits = points.view(np.int64).reshape(-1, WIDTH, points.shape[1])
    copies = (bits[:, 0] == bits[:, -1]).all(axis=1)
    copies[copies] = (bits[copies] == bits[copies, :1]).all(axis=(1, 2))
    return copies


def _some(columns: Bools) -> Bools:
    """These columns, or the first if there are none: a space needs one."""
    return columns if columns.any() else np.arange(len(columns)) == 0


def _aligned(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Room for 4-byte cells that starts on a cache line, so that no vector load straddles two."""
    room = np.empty(prod(shape) + 16, dtype)
    start = -room.ctypes.data % 64 // 4
    return room[start : start + prod(shape)].reshape(shape)
