"""The arrays that the grower, its rules and a grown tree are made of.

Trees work in the user's own units: `X` is filled and encoded, but not scaled. A rule that needs a
common scale divides by `Node.unit` and converts its cut back. So the cut that is printed is the
cut that is followed.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats

# A row goes left when its score is at most the threshold. With k columns, a cut's params are:
LINEAR = 0  # k weights; the score is the weighted sum
BOX = 1  # k lows, then k highs; the score is the farthest step outside
POLYTOPE = 2  # faces of k weights and a bound; the score is the largest (sum − bound)
BALL = 3  # k units, then a centre; the score is the squared distance, in those units
KERNEL = 4  # k units, then points of k places and a weight; the sum of weight × exp(−distance²)
VORONOI = 5  # as KERNEL, weights ±1; the least distance² to a −1 point, less that to a +1 point
LEVELS = 6  # a set of one column's codes, 32 bits a param; the score is 0 in the set, and else 1
# A missing value goes right. A cut that sends it left has a weight of −1, and swapped children.

# A cut at a round number lies this share of it higher, so that 0.1 + 0.2 goes where 0.3 does. A cut
# at 0 lies at this number. Both are printed as the round number.
ALLOWANCE = 2.0**-47

ENTROPY, GINI, ERRORS, VARIANCE = 0, 1, 2, 3
ALL_ROWS, BOOTSTRAP, SUBSAMPLE = 0, 1, 2

# Offsets count from the start of the node's own tree.
NODE = np.dtype(
    [
        ("threshold", "f8"),
        ("child", "i4"),  # the left child, with the right one next to it; 0 in a leaf
        ("kind", "i4"),
        ("column", "i4"),
        ("n_columns", "i4"),
        ("param", "i4"),
        ("n_params", "i4"),
    ]
)

# What the grower remembers of a node only while the tree grows.
NODE_RECORD = np.dtype(
    [
        ("start", "i8"),
        ("middle", "i8"),
        ("stop", "i8"),
        ("parent", "i8"),
        ("depth", "i8"),
        ("gain", "f8"),
    ]
)

# The best cut so far. Its threshold will lie between `low` and `high`.
SPLIT_RECORD = np.dtype(
    [
        ("gain", "f8"),
        ("low", "f8"),
        ("high", "f8"),
        ("kind", "i8"),
        ("n_columns", "i8"),
        ("n_params", "i8"),
    ]
)


class Forest(NamedTuple):
    """Trees, end to end. Tree t has the nodes, columns and params from starts[t] on."""

    starts: Array  # int64, (trees + 1) × 3
    nodes: Array  # NODE
    counts: Floats  # the training weight that reached each node: by class, or in one column
    columns: Array  # uint32
    params: Floats


class Limits(NamedTuple):
    """When to stop cutting, and how cuts are scored."""

    criterion: int
    max_depth: int
    max_leaves: int  # 0 for no limit; otherwise the leaf with the best cut is split first
    min_split: int  # rows
    min_leaf: int  # rows; 0 allows empty cells
    min_share: float  # of the tree's weight, in each leaf
    min_gain: float  # a cut must exceed this
    split_pure: bool  # for trees that ignore the labels
    sampling: int
    sample_size: int
    search_rows: int  # a node with more than twice as many is searched on a sample of about these
    least_competing: int  # a node of fewer rows tries only the rules that do not compete
    n_competing: int  # of the rules; the rest are tried in turn while no cut is found


class Data(NamedTuple):
    """What all trees of a fit share. Nothing here is written to."""

    X: Floats
    y: Array  # uint32: each row's class; empty for a numeric target
    targets: Floats  # each row's number, between −1 and 1; empty for classes
    weights: Floats
    unit: Floats  # per column
    first: Array  # uint32 per column: the first 0/1 column of its category, or itself
    levels: Array  # uint32 per column: how many 0/1 columns its category has, or 0 for a number
    xlogx: Floats  # x log x for whole x; empty unless all weights are whole
    groups: Array  # int64: the sets of rows that a sample takes whole; empty for single rows


class Node(NamedTuple):
    """What a split rule sees."""

    X: Floats
    unit: Floats
    first: Array
    levels: Array
    xlogx: Floats
    rows: Array  # uint32: the rows of X here. The next three run beside them.
    labels: Array  # places in `counts`; all 0 for a numeric target
    targets: Floats  # a numeric target, with a mean of 0 and a variance of 1 here
    weights: Floats
    counts: Floats  # the weight of each class here
    columns: Array  # uint32: the columns that this tree may use. Rules may reorder them.
    number: int  # this node's place in `Work.records` and `Work.nodes`
    depth: int
    criterion: int
    min_leaf: int
    min_weight: float  # on each side of a cut


class Work(NamedTuple):
    """One thread's scratch space, allocated once, so that kernels allocate nothing."""

    random: Array  # uint64: the state of this tree's stream
    # A rule writes a trial cut here and tries it (see `splitting`).
    columns: Array
    params: Floats
    scores: Floats
    # The best cut tried at this node.
    best: Array
    best_columns: Array
    best_params: Floats
    best_scores: Floats
    # For sorting and scanning scores.
    keys: Floats  # 2 × rows
    order: Array  # uint32, 4 × rows
    sides: Floats  # 4 × classes; a rule may use the first two rows
    # For the rule's own use, in the sizes that it asked for.
    floats: Floats
    ints: Array
    # The tree so far, for rules that need a node's ancestors.
    records: Array
    nodes: Array
    tree_columns: Array
    search: int  # the address of `splitting.search`
