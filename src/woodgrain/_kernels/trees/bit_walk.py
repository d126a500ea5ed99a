"""Send 512 rows at once down small trees whose cuts each read one column.

As in QuickScorer (Lucchese et al., 2015), every cut is tested and nothing branches on a row. Here
the bits stand for rows, so one instruction sends a whole block through a cut.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry
from woodgrain._kernels.trees.row_sets import ROWS, filled, load, shifted_in, store
from woodgrain._kernels.vectors import WIDTH

MOST_LEAVES = 256  # so that a leaf's number is a byte
# Places in `reached`: a tree's leaves, one spare, its cuts, then each bit of the leaves' numbers.
FIRST_CUT = MOST_LEAVES + 1
_FIRST_BIT = FIRST_CUT + MOST_LEAVES
PLACES = _FIRST_BIT + 8


class BinnedTrees(NamedTuple):
    """Trees whose cuts are sets of rows. Set e holds the rows whose value is at most edges[e].

    The empty set comes next. Then comes one for each run of `terms`: the XOR of those sets.
    """

    columns: Array  # int64: those that are cut
    edge_starts: Array  # int64: where each column's edges start
    edges: Floats  # rising within a column, and then NaN, whose set takes in the rest
    term_starts: Array  # int64
    terms: Array  # int64
    cut_starts: Array  # int64: where each tree's cuts start. A tree has one more leaf than cuts.
    cuts: Array  # uint32, cuts × 4: two sets whose XOR goes left, and the children's places
    values: Floats  # a row for each column of the nodes' values, and a column for each leaf
    outputs: Array  # int64: the first output that each tree adds to


@entry
def fill_sets(trees: BinnedTrees, X: Floats, cells: Floats, bins: Array, sets: Array) -> None:
    """Fill `sets` for at most 512 rows. `cells` and `bins` (uint64) are scratch for a column."""
    edges = trees.edges
    for j in range(len(trees.columns)):
        first, stop = trees.edge_starts[j], trees.edge_starts[j + 1]
        column = np.uint64(trees.columns[j])
        for row in range(len(X)):
            cells[row], bins[row] = X[row, column], first
        size = stop - first
        while size > 1:  # a binary search, in which all rows take each step together
            half = np.uint64(size >> 1)
            for row in range(len(X)):
                at = bins[row]
                bins[row] = at if cells[row] <= edges[at + half - np.uint64(1)] else at + half
            size -= size >> 1
        for edge in range(first, stop):
            store(sets, edge, filled(0))
        for row in range(len(X)):
            sets[bins[row], row & (WIDTH - 1)] |= 1 << (row >> 6)
        rows = filled(0)
        for edge in range(first, stop):
            rows = rows | load(sets, edge)
            store(sets, edge, rows)
    store(sets, len(edges), filled(0))
    for run in range(len(trees.term_starts) - 1):
        rows = filled(0)
        for term in trees.terms[trees.term_starts[run] : trees.term_starts[run + 1]]:
            rows = rows ^ load(sets, term)
        store(sets, len(edges) + 1 + run, rows)


@entry
def walk_sets(
    trees: BinnedTrees, sets: Array, reached: Array, leaves: Array, votes: Floats
) -> None:
    """Add to `votes` (outputs × 512), tree by tree. `reached` and `leaves` (512) are scratch."""
    for tree in range(len(trees.outputs)):
        cuts = trees.cuts[trees.cut_starts[tree] : trees.cut_starts[tree + 1]]
        store(reached, FIRST_CUT, filled(255))
        for k in range(len(cuts)):
            rows = load(reached, FIRST_CUT + k)
            left = rows & (load(sets, cuts[k, 0]) ^ load(sets, cuts[k, 1]))
            store(reached, cuts[k, 2], left)
            store(reached, cuts[k, 3], rows ^ left)

        # The odd leaves hold the rows whose leaf has a last bit of 1. Join pairs, and repeat.
        size, bits = len(cuts) + 1, 0
        while size > 1:
            store(reached, size, filled(0))
            size, rows = (size + 1) >> 1, filled(0)
            for pair in range(size):
                odd = load(reached, 2 * pair + 1)
                rows = rows | odd
                store(reached, pair, odd | load(reached, 2 * pair))
            store(reached, _FIRST_BIT + bits, rows)
            bits += 1
        for eighth in range(8):
            numbers = filled(0)
            for bit in range(bits):
                rows = load(reached, _FIRST_BIT + bits - 1 - bit)
                numbers = shifted_in(numbers, rows, 1 << eighth)
            store(leaves, eighth, numbers)

        for c in range(len(trees.values)):
            own = trees.values[c, trees.cut_starts[tree] + tree :]
            sums = votes[trees.outputs[tree] + c]
            for eighth in range(ROWS // WIDTH):
                for i in range(WIDTH):
                    sums[eighth * WIDTH + i] += own[leaves[eighth, i]]
