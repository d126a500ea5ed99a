"""Send 512 rows at once down small trees whose cuts each read one column.

As in QuickScorer (Lucchese et al., 2015), every cut is tested and nothing branches on a row. Here
the bits stand for rows, so one instruction sends a whole block through a cut.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, helper
from woodgrain._kernels.trees.row_sets import ROWS, filled, load, shifted_in, store
from woodgrain._kernels.vectors import WIDTH

MOST_LEAVES = 256  # so that a leaf's number is a byte
GROUP = 8  # trees whose values are added to a row's sum while that stays in a register
# Places in `reached`: a tree's leaves, three spare, and its cuts.
FIRST_CUT = MOST_LEAVES + 3
PLACES = FIRST_CUT + MOST_LEAVES


class BinnedTrees(NamedTuple):
    """Trees whose cuts are sets of rows. Set e holds the rows whose value is at most edges[e].

    The empty set comes next. Then comes one for each run of `terms`: the XOR of those sets.
    The trees come in groups that add to one output. Empty trees fill up each output's last group.
    """

    columns: Array  # int64: those that are cut
    edge_starts: Array  # int64: where each column's edges start
    edges: Floats  # rising within a column, and then NaN, whose set takes in the rest
    term_starts: Array  # int64
    terms: Array  # int64
    cut_starts: Array  # int64: where each tree's cuts start. A tree has one more leaf than cuts.
    cuts: Array  # uint32, cuts × 4: two sets whose XOR goes left, and the children's places
    values: Floats  # columns of the nodes' values × trees × leaves
    outputs: Array  # int64: the first output that each group adds to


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
    """Add to `votes` (outputs × 512), tree by tree.

    `reached` and `leaves` (a group's 8 × 8 × 64) are scratch.
    """
    for group in range(len(trees.outputs)):
        first = group * GROUP
        for t in range(GROUP):
            cuts = trees.cuts[trees.cut_starts[first + t] : trees.cut_starts[first + t + 1]]
            store(reached, FIRST_CUT, filled(255))
            for k in range(len(cuts)):
                rows = load(reached, FIRST_CUT + k)
                left = rows & (load(sets, cuts[k, 0]) ^ load(sets, cuts[k, 1]))
                store(reached, cuts[k, 2], left)
                store(reached, cuts[k, 3], rows ^ left)
            _number_leaves(reached, len(cuts) + 1, leaves[t])

        for c in range(len(trees.values)):
            own, sums = trees.values[c, first:], votes[trees.outputs[group] + c]
            for eighth in range(ROWS // WIDTH):
                for i in range(WIDTH):
                    total = sums[eighth * WIDTH + i]
                    for t in range(GROUP):
                        total += own[t, leaves[t, eighth, i]]
                    sums[eighth * WIDTH + i] = total


@helper
def _number_leaves(reached: Array, count: int, numbers: Array) -> None:
    """Each row's leaf as a byte. Set bk gathers the rows whose leaf's number has bit k."""
    for spare in range(3):
        store(reached, count + spare, filled(0))
    b0 = b1 = b2 = b3 = b4 = b5 = b6 = b7 = filled(0)
    for leaf in range(0, count, 4):
        second, fourth = load(reached, leaf + 1), load(reached, leaf + 3)
        upper = load(reached, leaf + 2) | fourth
        rows = load(reached, leaf) | second | upper
        b0, b1 = b0 | second | fourth, b1 | upper
        b2 = b2 | rows & filled(255 * (leaf >> 2 & 1))
        b3 = b3 | rows & filled(255 * (leaf >> 3 & 1))
        b4 = b4 | rows & filled(255 * (leaf >> 4 & 1))
        b5 = b5 | rows & filled(255 * (leaf >> 5 & 1))
        b6 = b6 | rows & filled(255 * (leaf >> 6 & 1))
        b7 = b7 | rows & filled(255 * (leaf >> 7 & 1))
    for eighth in range(ROWS // WIDTH):
        number = filled(0)
        for rows in (b7, b6, b5, b4, b3, b2, b1, b0):
            number = shifted_in(number, rows, 1 << eighth)
        store(numbers, eighth, number)
