"""Balls around the rows of one tree: what each holds, which hold each, and a cover by them."""

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.distance import bound, branch, exact, near_box, shortlist, within
from woodgrain._kernels.geometry.index import EUCLIDEAN, Index, Leaves, Walk, node_of, push
from woodgrain._kernels.geometry.lanes import (
    WIDTH,
    absolute,
    at_most,
    broadcast,
    count,
    greater,
    load,
    lowest,
    only,
    rest,
    store,
)
from woodgrain._kernels.jit import helper


@entry
def members(
    index: Index,
    leaves: Leaves,
    centres: int,
    radii: Floats,
    among: Ints,
    sizes: Ints,
    bits: Ints,
    walk: Walk,
) -> None:
    """For the lanes `centres` of some leaves, count the rows of `among` nearer than their radius.

    `among` has a mask for each leaf. `sizes` is by slot. Unless it has no columns, `bits` gets a
    row of such masks for each slot of these leaves.
    """
    stack, limits = walk.stack, walk.limits
    metric, columns = index.metric, index.points.shape[1]
    # In many columns a box costs one centre more than it saves.
    use_boxes = columns < 8 or rest(centres) != 0
    for leaf in range(leaves[0], leaves[1]):
        lanes = active = centres & index.occupied[leaf]
        row = (leaf - leaves[0]) * WIDTH
        while lanes:
            lane, lanes = lowest(lanes), rest(lanes)
            centre = leaf * WIDTH + lane
            limits[lane] = bound(metric, columns, radii[centre], index.tolerance[centre], 1.0)
            sizes[centre] = 0
            for word in range(bits.shape[1]):
                bits[row + lane, word] = 0
        top = push(stack, 0, 0, len(among))
        while top:
            top -= 1
            first, stop = stack[top, 0], stack[top, 1]
            lanes = active if stop - first > 1 or among[first] else 0
            if lanes and use_boxes:
                lanes &= near_box(index, leaf, index, node_of(first, stop), limits)
            if lanes and stop - first > 1:
                middle = (first + stop) // 2
                top = push(stack, push(stack, top, middle, stop), first, middle)
                continue
            lanes = shortlist(index, leaf, lanes, index, first, walk)
            while lanes:
                lane, lanes = lowest(lanes), rest(lanes)
                centre = leaf * WIDTH + lane
                hits = among[first] & within(walk, lane, limits[lane])
                sure = bound(metric, columns, radii[centre], index.tolerance[centre], -1.0)
                unsure = hits & ~within(walk, lane, sure)
                while unsure:
                    other, unsure = lowest(unsure), rest(unsure)
                    slot = first * WIDTH + other
                    if exact(metric, index.points, centre, index.points, slot) >= radii[centre]:
                        hits &= 0 if index.copies[first] else ~only(other)
                    if index.copies[first]:
                        break
                sizes[centre] += count(hits)
                if bits.shape[1]:
                    bits[row + lane, first] = hits


_members = members.kernel  # type: ignore[attr-defined]


@entry
def holders(
    index: Index,
    leaves: Leaves,
    inner: Floats,
    least: Floats,
    outer: Floats,
    coarse_outer: Array,
    node_outer: Floats,
    most: int,
    counts: Ints,
    needs: Array,
    walk: Walk,
) -> None:
    """For each row i, count up to `most` rows j with max(distance, least[i]) + inner[i] < outer[j].

    That is, the outer balls which hold i's inner ball. `coarse_outer` is a float32 safely above
    `outer`, and `node_outer` is its largest value in each node. `needs` is scratch for two tiles.
    """
    stack, limits, metric = walk.stack, walk.limits, index.metric
    for leaf in range(leaves[0], leaves[1]):
        active = index.occupied[leaf]
        for lane in range(WIDTH):
            row = leaf * WIDTH + lane
            needs[lane], needs[WIDTH + lane] = (
                inner[row] - index.tolerance[row],
                inner[row] + least[row],
            )
        top = push(stack, 0, 0, len(index.occupied))
        while top:
            top -= 1
            first, stop = stack[top, 0], stack[top, 1]
            node = node_of(first, stop)
            widest = broadcast(node_outer[node])
            lanes = active & at_most(load(needs, WIDTH), widest) if node_outer[node] else 0
            if lanes:
                store(limits, 0, _coarse(metric, widest - load(needs, 0)))
                lanes &= near_box(index, leaf, index, node, limits)
            if lanes and stop - first > 1:
                top = branch(index, index, leaf, first, stop, stack, top)
                continue
            lanes = shortlist(index, leaf, lanes, index, first, walk)
            while lanes:
                lane, lanes = lowest(lanes), rest(lanes)
                row = leaf * WIDTH + lane
                room = _coarse(metric, load(coarse_outer, first * WIDTH) - broadcast(needs[lane]))
                hits = index.occupied[first] & at_most(load(walk.coarse, lane * WIDTH), room)
                distance = -1.0
                while hits and counts[row] < most:
                    slot, hits = first * WIDTH + lowest(hits), rest(hits)
                    if distance < 0 or not index.copies[first]:
                        distance = exact(metric, index.points, row, index.points, slot)
                    counts[row] += greater(distance, least[row]) + inner[row] < outer[slot]
                if counts[row] == most:
                    active &= ~only(lane)


@helper
def _coarse(metric: int, lengths: Array) -> Array:
    return lengths * absolute(lengths) if metric == EUCLIDEAN else lengths


@entry
def cover(
    index: Index,
    radii: Floats,
    ranked: Ints,
    heap: Ints,
    greedy: bool,
    any_centre: bool,
    uncovered: Ints,
    sizes: Ints,
    bits: Ints,
    walk: Walk,
) -> int:
    """How many balls it takes to cover the rows. A ball always covers its own centre.

    `heap` holds size × rows + rank for each ball, largest first, and `ranked` the slot of each
    rank. If `greedy`, the next ball is the one with most uncovered rows; otherwise it is the
    largest. Unless `any_centre`, its own centre must be uncovered.
    """
    rows = len(heap)
    left, taken = rows, 0
    while left:
        size, rank = heap[0] // rows, heap[0] % rows
        slot = ranked[rank]
        leaf, lane = slot // WIDTH, slot % WIDTH
        bare = uncovered[leaf] & only(lane)
        if size == 1:  # no ball can now cover more than one row
            return taken + left
        gain = 0
        if any_centre or bare:
            _members(index, (leaf, leaf + 1), only(lane), radii, uncovered, sizes, bits, walk)
            bits[lane, leaf] |= bare
            gain = sizes[slot] or count(bare)
        if gain == size or (gain and not greedy):
            for word in range(len(uncovered)):
                uncovered[word] &= ~bits[lane, word]
            left, taken, gain = left - gain, taken + 1, 0
        # Gains only fall, so a stale one is an upper bound and is renewed when it comes up.
        _sink(heap, gain * rows + rank)
    return taken


@helper
def _sink(heap: Ints, entry: int) -> None:
    """Replace the top of a heap, largest first, by `entry`."""
    place, size = 0, len(heap)
    while 2 * place + 1 < size:
        child = 2 * place + 1
        if child + 1 < size and heap[child + 1] > heap[child]:
            child += 1
        if heap[child] <= entry:
            break
        heap[place] = heap[child]
        place = child
    heap[place] = entry
