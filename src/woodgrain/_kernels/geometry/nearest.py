"""Each query's nearest rows, ordered by rounded distance and then by `edge_hash`."""

import math
from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.distance import (
    ROUNDING,
    bound,
    branch,
    edge_hash,
    exact,
    near_box,
    rounded,
    shortlist,
    within,
)
from woodgrain._kernels.geometry.index import (
    EUCLIDEAN,
    Index,
    Leaves,
    Walk,
    node_of,
    push,
)
from woodgrain._kernels.geometry.lanes import (
    WIDTH,
    count,
    differing,
    greater,
    larger,
    load,
    lowest,
    only,
    rest,
    smaller,
    store,
)
from woodgrain._kernels.jit import helper, subroutine

EMPTY = -1


class Lists(NamedTuple):
    """For each query slot, the nearest rows found so far. An empty place holds `EMPTY`."""

    distances: Floats
    slots: Array  # int32


class Components(NamedTuple):
    """Sets of rows in which none is another's neighbour. Each is named by one of its slots.

    A search that has no such sets is given empty arrays.
    """

    of: Array  # by slot, int32; `EMPTY` for a spare slot
    of_node: Array  # by node, int32: the component that holds all of it, or `EMPTY`
    shortest: Floats  # by component: the length of its best outgoing edge so far, or −1 to skip it


NO_LISTS = Lists(np.empty((0, 1)), np.empty((0, 1), np.int32))
NO_COMPONENTS = Components(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0))


@helper
def insert(
    lists: Lists, query: int, key: np.uint64, keys: Array, distance: float, slot: int
) -> None:
    """Put a row in its place in a query's list, if it has one."""
    distances, slots = lists
    size = place = distances.shape[1]
    while place > 0:
        held, holder = distances[query, place - 1], slots[query, place - 1]
        if distance > held:
            break
        if (
            distance == held
            and holder != EMPTY
            and edge_hash(key, keys[slot]) > edge_hash(key, keys[holder])
        ):
            break
        if place < size:
            distances[query, place], slots[query, place] = held, holder
        place -= 1
    if place < size:
        distances[query, place], slots[query, place] = distance, slot


@subroutine
def candidates(
    lists: Lists, query: int, key: np.uint64, keys: Array, distance: float, leaf: int
) -> int:
    """The lanes that could get a place in a query's list, of a leaf that is all at `distance`.

    A table of few distinct rows ties nearly every pair, and this settles 64 ties at once.
    """
    last = lists.slots.shape[1] - 1
    held, holder = lists.distances[query, last], lists.slots[query, last]
    if distance > held:
        return 0
    if distance < held or holder == EMPTY:
        return -1
    worst, lanes = edge_hash(key, keys[holder]), 0
    for lane in range(WIDTH):
        if edge_hash(key, keys[leaf * WIDTH + lane]) <= worst:
            lanes |= only(lane)
    return lanes


@helper
def _seed_limits(index: Index, leaf: int, k: int, walk: Walk) -> None:
    """Lower each limit to what the k nearest rows in the query's own leaf assure.

    Without this, most rows of that leaf would enter a list only to be pushed out again. The leaf's
    distances are symmetric, so a vector holds one row's distance from every query, and k + 1
    passes of bubble sort find each lane's k + 1 least at once. One of them is the query itself.
    """
    coarse, rows = walk.coarse, count(index.occupied[leaf])
    for place in range(k + 1):
        least = load(coarse, place * WIDTH)
        for row in range(place + 1, rows):
            other = load(coarse, row * WIDTH)
            store(coarse, row * WIDTH, larger(least, other))
            least = smaller(least, other)
        store(coarse, place * WIDTH, least)
    metric, columns = index.metric, index.points.shape[1]
    for lane in range(rows):
        tolerance = index.tolerance[leaf * WIDTH + lane]
        reach: float = np.float64(coarse[k * WIDTH + lane])
        reach = math.sqrt(reach) if metric == EUCLIDEAN else reach
        reach = reach * (1 + (2 * columns + 16) * ROUNDING) + 3 * tolerance  # an exact bound
        walk.limits[lane] = bound(metric, columns, reach, tolerance, 1.0)


@entry
def nearest(
    index: Index,
    roots: Ints,
    queries: Index,
    leaves: Leaves,
    same: bool,
    lists: Lists,
    closest: Lists,
    components: Components,
    walk: Walk,
) -> None:
    """Improve the `lists` of some leaves of queries with the rows under `roots`.

    `closest`, unless it is empty, gets the very nearest of those rows, even one too far for the
    list. If `same`, the queries are the index's own rows, and none is its own neighbour.

    Given `components`, it looks outside each query's own, and only for the unknown edges that
    could beat that component's best. Threads may race to lower `shortest`: whatever it holds is
    the length of a real edge, so only time is lost.
    """
    stack, limits, (of, of_node, shortest) = walk.stack, walk.limits, components
    metric, columns, k = index.metric, index.points.shape[1], lists.slots.shape[1]
    spanning, twice = len(of) > 0, len(closest.slots) > 0
    for leaf in range(leaves[0], leaves[1]):
        active = queries.occupied[leaf]
        for lane in range(count(active)):
            query = leaf * WIDTH + lane
            reach = lists.distances[query, k - 1]
            if twice:
                reach = greater(reach, closest.distances[query, 0])
            if spanning:
                if lists.slots[query, 0] != EMPTY or reach > shortest[of[query]]:
                    active &= ~only(lane)
                    continue
                reach = lists.distances[query, 0] = shortest[of[query]]
            limits[lane] = bound(metric, columns, reach, queries.tolerance[query], 1.0)
        if same and k < count(active) // 4:
            shortlist(index, leaf, active, index, leaf, walk)
            _seed_limits(index, leaf, k, walk)
        for root in range(len(roots) if active else 0):
            top = push(stack, 0, roots[root, 0], roots[root, 1])
            while top:
                top -= 1
                first, stop = stack[top, 0], stack[top, 1]
                node = node_of(first, stop)
                lanes = active & differing(of, leaf * WIDTH, of_node[node]) if spanning else active
                if lanes:
                    lanes &= near_box(queries, leaf, index, node, limits)
                if lanes and stop - first > 1:
                    top = branch(index, queries, leaf, first, stop, stack, top)
                    continue
                lanes = shortlist(queries, leaf, lanes, index, first, walk)
                while lanes:
                    lane, lanes = lowest(lanes), rest(lanes)
                    query = leaf * WIDTH + lane
                    hits = index.occupied[first] & within(walk, lane, limits[lane])
                    if spanning:
                        hits &= differing(of, first * WIDTH, of[query])
                    elif same and first == leaf:
                        hits &= ~only(lane)
                    key, tied = queries.keys[query], index.copies[first]
                    while hits:
                        slot, hits = first * WIDTH + lowest(hits), rest(hits)
                        distance = rounded(exact(metric, queries.points, query, index.points, slot))
                        insert(lists, query, key, index.keys, distance, slot)
                        reach = lists.distances[query, k - 1]
                        if twice:
                            insert(closest, query, key, index.keys, distance, slot)
                            reach = greater(reach, closest.distances[query, 0])
                        if tied:
                            wanted = candidates(lists, query, key, index.keys, distance, first)
                            if twice:
                                wanted |= candidates(
                                    closest, query, key, index.keys, distance, first
                                )
                            hits, tied = hits & wanted, False
                        if spanning:
                            best = shortest[of[query]]
                            if reach < best:
                                shortest[of[query]] = reach
                            elif best < reach:
                                reach = lists.distances[query, 0] = best
                                lists.slots[query, 0] = EMPTY
                        limit = bound(metric, columns, reach, queries.tolerance[query], 1.0)
                        if limit < limits[lane]:
                            limits[lane] = limit
                            hits &= within(walk, lane, limit)
