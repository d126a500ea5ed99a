"""Distances: coarse ones to 64 rows or from 64 rows at a time, and exact ones between two rows.

A coarse Euclidean distance is left squared.
"""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.index import (
    EUCLIDEAN,
    GOWER,
    MANHATTAN,
    Index,
    Walk,
    node_of,
    push,
)
from woodgrain._kernels.geometry.lanes import (
    WIDTH,
    absolute,
    at_most,
    broadcast,
    larger,
    load,
    lowest,
    only,
    packed_lengths,
    packed_squares,
    rest,
    smaller,
    store,
)
from woodgrain._kernels.jit import helper, reordering, subroutine

ROUNDING = 2.0**-23  # twice the relative error of one float32 operation


@subroutine
def shortlist(queries: Index, leaf: int, lanes: int, index: Index, target: int, walk: Walk) -> int:
    """Compare some lanes of a leaf with the rows of `target`, and return those that have hits.

    Nearly all the time goes here. As a function of its own, it keeps its sums in registers.
    """
    found = 0
    while lanes:
        lane, lanes = lowest(lanes), rest(lanes)
        distances = to_leaf(queries, leaf, lane, index, target)
        if at_most(distances, broadcast(walk.limits[lane])):
            found |= only(lane)
            store(walk.coarse, lane * WIDTH, distances)
    return found


@helper
def within(walk: Walk, lane: int, limit: np.float32) -> int:
    """The rows of the leaf just shortlisted whose coarse distance from a lane is within `limit`."""
    return at_most(load(walk.coarse, lane * WIDTH), broadcast(limit))


@helper
def to_leaf(queries: Index, leaf: int, lane: int, index: Index, target: int) -> Array:
    """Coarse distances from one lane of a leaf to the rows of `target`."""
    metric = index.metric
    if index.step:
        size = index.packed.shape[1]
        at, start = leaf * size + lane, target * size
        if metric == EUCLIDEAN:
            squares = packed_squares(queries.packed, at, index.packed, start, size)
            return squares * broadcast(index.step * index.step)
        return packed_lengths(queries.packed, at, index.packed, start, size) * broadcast(index.step)
    own, tiles, size = queries.tiles, index.tiles, index.points.shape[1] * WIDTH
    at, start = leaf * size + lane, target * size
    zero, one = broadcast(0.0), broadcast(1.0)
    total, c = zero, 0
    if metric == EUCLIDEAN:
        while c < size:
            step = broadcast(own[at + c]) - load(tiles, start + c)
            total, c = total + step * step, c + WIDTH
        return total
    if metric == MANHATTAN:
        while c < size:
            step = absolute(broadcast(own[at + c]) - load(tiles, start + c))
            total, c = total + step, c + WIDTH
        return total
    if metric == GOWER:
        while c < size:
            step = absolute(broadcast(own[at + c]) - load(tiles, start + c))
            total, c = total + smaller(step, one), c + WIDTH
        return total * broadcast(WIDTH / size)
    shared = zero
    while c < size:
        step = absolute(broadcast(own[at + c]) - load(tiles, start + c))
        total, c = total + larger(smaller(one, step), zero), c + WIDTH
        shared = shared + larger(step * zero + one, zero)
    return smaller(total / shared, one)


@subroutine
def near_box(queries: Index, leaf: int, index: Index, node: int, limits: Array) -> int:
    """The lanes of a leaf whose coarse distance to a node's box is within their limit."""
    metric, tiles, low, high = index.metric, queries.tiles, index.low, index.high
    columns = low.shape[1]
    zero = broadcast(0.0)
    total = zero
    for c in range(columns):
        cells = load(tiles, (leaf * columns + c) * WIDTH)
        step = larger(
            larger(broadcast(low[node, c]) - cells, cells - broadcast(high[node, c])), zero
        )
        if metric == EUCLIDEAN:
            total = total + step * step
        elif metric == MANHATTAN:
            total = total + step
        else:
            total = total + smaller(step, broadcast(1.0))
    return at_most(total / broadcast(columns) if metric >= GOWER else total, load(limits, 0))


@helper
def bound(metric: int, columns: int, distance: float, tolerance: float, side: float) -> np.float32:
    """With `side` 1, a coarse distance above that of every row within `distance`.

    With `side` −1, one below that of every row not within it.
    """
    moved = distance * (1 + side * (columns + 8) * ROUNDING) + side * tolerance
    return np.float32(moved * abs(moved) if metric == EUCLIDEAN else moved)


@reordering
def exact(metric: int, these: Floats, i: int, those: Floats, j: int) -> float:
    total = 0.0
    if metric == EUCLIDEAN:
        for c in range(these.shape[1]):
            step = these[i, c] - those[j, c]
            total += step * step
        return math.sqrt(total)
    if metric == MANHATTAN:
        for c in range(these.shape[1]):
            total += abs(these[i, c] - those[j, c])
        return total
    shared = 0
    for c in range(these.shape[1]):
        step = abs(these[i, c] - those[j, c])
        if step == step:
            total += step if step < 1 else 1.0
            shared += 1
    return total / shared if shared else 1.0


@helper
def rounded(distance: float) -> float:
    """A distance cut to 32 bits, so that a tie survives a change of units."""
    split = distance * (2.0**21 + 1)
    return split - (split - distance)


@helper
def edge_hash(key: np.uint64, other: np.uint64) -> np.uint64:
    """A symmetric hash of two rows' keys. Among edges of equal length, the lowest wins."""
    mixed = key + other
    mixed = (mixed ^ (mixed >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)


@helper
def branch(
    index: Index, queries: Index, leaf: int, first: int, stop: int, stack: Ints, top: int
) -> int:
    """Push a node's two sides, so that the one nearer to a leaf of queries is walked first."""
    middle, column = (first + stop) // 2, index.cuts[node_of(first, stop), 0]
    centre = queries.low[2 * leaf, column] + queries.high[2 * leaf, column]
    cut = index.high[node_of(first, middle), column] + index.low[node_of(middle, stop), column]
    if centre < cut:
        return push(stack, push(stack, top, middle, stop), first, middle)
    return push(stack, push(stack, top, first, middle), middle, stop)


@entry
def lengths(metric: int, points: Floats, these: Ints, those: Ints, out: Floats) -> None:
    """The exact distance between each two slots."""
    for i in range(len(out)):
        out[i] = exact(metric, points, these[i], points, those[i])
