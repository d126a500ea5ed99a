"""Small trees of single-column cuts, laid out for a large batch of rows (see `bit_walk`)."""

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._kernels.trees.bit_walk import (
    FIRST_CUT,
    GROUP,
    MOST_LEAVES,
    PLACES,
    BinnedTrees,
    fill_sets,
    walk_sets,
)
from woodgrain._kernels.trees.row_sets import ROWS
from woodgrain._kernels.trees.structures import LEVELS, LINEAR, Forest
from woodgrain._kernels.vectors import WIDTH

_MOST_COLUMNS_A_TREE = 4  # with more, binning a row takes longer than walking it


def binned_trees(forest: Forest, values: Floats, outputs: Ints) -> BinnedTrees | None:
    """None unless each tree is small, and each cut is a threshold or a set of levels."""
    starts, nodes, _, columns, params = forest
    n_cuts = np.diff(starts[:, 0]) // 2
    if n_cuts.max() >= MOST_LEAVES or nodes["n_columns"].max() > 1:
        return None
    is_cut, tree = nodes["child"] != 0, np.repeat(np.arange(len(n_cuts)), n_cuts)
    cuts = {name: nodes[name][is_cut] for name in nodes.dtype.names or ()}
    column, param = columns[starts[tree, 1] + cuts["column"]], starts[tree, 2] + cuts["param"]
    threshold, weight, on_levels = cuts["threshold"], params[param], cuts["kind"] == LEVELS
    plain = (cuts["kind"] == LINEAR) & (np.abs(weight) == 1) & np.isfinite(threshold)
    used, known = np.unique(column), plain | (on_levels & (threshold == 0.5))
    if not known.all() or len(used) > _MOST_COLUMNS_A_TREE * len(n_cuts):
        return None

    # With a weight of −1, the rows that go left are those up to infinity but not under −threshold.
    flipped = plain & (weight < 0)
    edge = np.where(flipped, np.nextafter(-threshold, -np.inf), threshold)
    which_set, owner, term_column, term_edge = _level_sets(
        column[on_levels], param[on_levels], cuts["n_params"][on_levels], params
    )
    asked = [
        (column[plain], edge[plain]),
        (term_column, term_edge),
        (used, np.full(len(used), np.inf)),
        (used, np.full(len(used), np.nan)),
    ]
    every_column, every_edge = map(np.concatenate, zip(*asked, strict=True))
    edges, ranks = np.unique(every_edge, return_inverse=True)
    keys, places = np.unique(
        every_column.astype(np.int64) * len(edges) + ranks, return_inverse=True
    )
    of_plain, terms, of_infinity, of_missing = np.split(
        places, np.cumsum([len(part) for part, _ in asked[:-1]])
    )

    table = np.full((len(column), 4), len(keys), np.uint32)
    table[plain, 0], table[on_levels, 0] = of_plain, len(keys) + 1 + which_set
    table[flipped, 1] = of_infinity[used.searchsorted(column[flipped])]
    cut_starts = np.append(0, np.cumsum(n_cuts))
    cuts_before = np.cumsum(is_cut) - is_cut
    for side in (0, 1):
        child = cuts["child"] + side
        node = starts[tree, 0] + child
        before = cuts_before[node] - cut_starts[tree]
        table[:, 2 + side] = np.where(is_cut[node], FIRST_CUT + before, child - before)

    seats, group_outputs = _grouped(outputs)
    seated_cuts = np.zeros(GROUP * len(group_outputs), np.int64)
    seated_cuts[seats] = n_cuts
    of_leaves = np.zeros((values.shape[1], len(seated_cuts), n_cuts.max() + 1))
    tree_of_leaf, leaf = np.nonzero(np.arange(of_leaves.shape[2]) <= n_cuts[:, None])
    of_leaves[:, seats[tree_of_leaf], leaf] = values[~is_cut].T
    return BinnedTrees(
        used.astype(np.int64),
        np.append(0, of_missing + 1),
        edges[keys % max(len(edges), 1)],
        owner.searchsorted(np.arange(which_set.max(initial=-1) + 2)),
        terms,
        np.append(0, np.cumsum(seated_cuts)),
        table[np.argsort(seats[tree], kind="stable")],
        of_leaves,
        group_outputs,
    )


def _grouped(outputs: Ints) -> tuple[Ints, Ints]:
    """Each tree's place among the groups, and each group's output. An output keeps its order."""
    counts = np.bincount(outputs)
    spare = -counts % GROUP
    places = np.argsort(np.argsort(outputs, kind="stable")) + (np.cumsum(spare) - spare)[outputs]
    return places, np.repeat(np.arange(len(counts)), (counts + spare) // GROUP)


def set_votes(trees: BinnedTrees, X: Floats, votes: Floats) -> None:
    """Sum the values of each row's leaves in the order of the trees, as the other walks do."""
    sets = _aligned(len(trees.edges) + len(trees.term_starts))
    reached, leaves = _aligned(PLACES), _aligned(GROUP * ROWS // WIDTH).reshape(GROUP, -1, WIDTH)
    cells, bins = np.empty(ROWS), np.empty(ROWS, np.uint64)
    for first in range(0, len(X), ROWS):
        block, sums = X[first : first + ROWS], np.zeros((votes.shape[1], ROWS))
        fill_sets(trees, block, cells, bins, sets)
        walk_sets(trees, sets, reached, leaves, sums)
        votes[first : first + ROWS] = sums[:, : len(block)].T


def _level_sets(
    column: Array, param: Ints, n_params: Array, params: Floats
) -> tuple[Ints, Ints, Array, Floats]:
    """Number the distinct sets of levels. A set is the XOR of "under c", for each code c at which
    it starts or stops. Returns each cut's set, and each such term's set, column and edge.
    """
    word = np.arange(n_params.max(initial=1))
    words = np.where(word < n_params[:, None], params.take(param[:, None] + word, mode="clip"), 0)
    keys = np.column_stack([column, words.astype(np.int64)]).astype("<u4")
    as_bytes = keys.view(f"V{keys.itemsize * keys.shape[1]}").ravel()
    _, firsts, which = np.unique(as_bytes, return_index=True, return_inverse=True)
    bits = np.unpackbits(keys[firsts].view(np.uint8)[:, 4:], axis=1, bitorder="little")
    owner, code = np.nonzero(np.diff(bits, prepend=np.uint8(0), append=np.uint8(0)))
    return which, owner, column[firsts][owner], np.nextafter(code.astype(float), -np.inf)


def _aligned(count: int) -> Array:
    """Room for sets of rows, each within one cache line."""
    room = np.empty((count + 1) * WIDTH, np.uint8)
    return room[-room.ctypes.data % WIDTH :][: count * WIDTH].reshape(count, WIDTH)
