"""The distance from each row of a tree to the row farthest from it."""

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.distance import bound, exact, to_leaf
from woodgrain._kernels.geometry.index import EUCLIDEAN, GOWER, GOWER_MISSING, Index, Leaves
from woodgrain._kernels.geometry.lanes import (
    WIDTH,
    at_most,
    broadcast,
    larger,
    load,
    lowest,
    rest,
    smaller,
)
from woodgrain._kernels.jit import helper


@entry
def farthest(index: Index, leaves: Leaves, lengths: Floats, limits: Array) -> None:
    """Write `lengths` by slot for some leaves. `limits` is scratch for a tile."""
    metric, points = index.metric, index.points
    hint = 0  # far from the last leaf, so far from its neighbour too
    for leaf in range(leaves[0], leaves[1]):
        for lane in range(WIDTH):
            row = leaf * WIDTH + lane
            lengths[row] = exact(metric, points, row, points, hint)
            limits[lane] = _limit(index, row, lengths[row])
        for target in range(len(index.occupied)):
            lanes = index.occupied[leaf] & _passing(index, leaf, target, limits)
            while lanes:
                lane, lanes = lowest(lanes), rest(lanes)
                row = leaf * WIDTH + lane
                if metric >= GOWER and lengths[row] == 1:  # as far as two rows can be
                    continue
                coarse = to_leaf(index, leaf, lane, index, target)
                hits = at_most(broadcast(limits[lane]), coarse) & (
                    1 if index.copies[target] else -1
                )
                while hits:
                    slot, hits = target * WIDTH + lowest(hits), rest(hits)
                    distance = exact(metric, points, row, points, slot)
                    if distance > lengths[row]:
                        lengths[row], hint = distance, slot
                        limits[lane] = _limit(index, row, distance)
                        hits &= at_most(broadcast(limits[lane]), coarse)


@helper
def _limit(index: Index, row: int, length: float) -> np.float32:
    """A coarse distance below that of every row farther than `length`."""
    return bound(index.metric, index.points.shape[1], length, index.tolerance[row], -1.0)


@helper
def _passing(index: Index, leaf: int, target: int, limits: Array) -> int:
    """The lanes of a leaf for which the far corner of another leaf's box reaches their limit."""
    if index.metric == GOWER_MISSING:  # a mean over fewer columns can be larger
        return -1
    columns, total = index.points.shape[1], broadcast(0.0)
    for c in range(columns):
        cells = load(index.tiles, (leaf * columns + c) * WIDTH)
        low, high = broadcast(index.low[2 * target, c]), broadcast(index.high[2 * target, c])
        step = larger(cells - low, high - cells)
        if index.metric == EUCLIDEAN:
            step = step * step
        elif index.metric == GOWER:
            step = smaller(step, broadcast(1.0)) / broadcast(columns)
        total = total + step
    return at_most(load(limits, 0), total)
