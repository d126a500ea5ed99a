"""Flat trees as ONNX operators.

ONNX's own operator for trees tests one column at a node, and holds one number in a leaf. Trees that
need more are walked by a loop, which moves each row down each tree until it is at a leaf.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Bools, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._kernels.trees.structures import LEVELS, LINEAR
from woodgrain.serving.export.builder import DOUBLE, INT, Graph, Value, check_size
from woodgrain.serving.export.packing import packed
from woodgrain.tree.trees import Trees, levels_in

_MOST_TERMS = 16  # in a step of the loop
_STEP_COST = 2  # in terms
_STEPS_A_TURN = 4  # between which the loop sets aside the rows that are at a leaf


class _Cuts(NamedTuple):
    """Every inner node as a weighted sum. Nodes are counted through all the trees."""

    nodes: Ints
    left: Ints
    thresholds: Floats
    sizes: Ints  # how many terms each has
    columns: Ints  # this and the next have the cuts' terms, end to end
    weights: Floats
    width: int  # of the rows that they read
    # Those are X, then a column for each set of levels. For each of X's columns that has sets,
    # this is codes × sets: whether the code goes right. NaN takes the last row.
    sets: dict[int, Bools]


def predicted(graph: Graph, trees: Trees, X: Value, width: int) -> Value:
    """`Trees.predict`, of encoded rows with `width` columns."""
    if not np.isin(trees.arrays.nodes["kind"], (LINEAR, LEVELS)).all():
        raise InputError(
            "This model cannot be exported: it has cuts that are boxes, balls or other shapes. "
            "Cuts on one column or on a weighted sum of columns can."
        )
    check_size(8 * len(trees.arrays.nodes) * (1 if trees.n_summed else trees.n_outputs))
    divisor = float(1 if trees.n_summed else len(trees))
    trees, values = _with_shared_cuts(trees)
    cuts, is_leaf = _cuts(trees, width), trees.arrays.nodes["child"] == 0
    X = _extended(graph, X, cuts)
    plain = (cuts.sizes == 1).all() and (np.abs(cuts.weights) == 1).all()
    if plain and values.shape[1] == 1:
        return _by_operator(graph, trees, cuts, X) / divisor
    leaves = _by_loop(graph, trees, cuts, X)
    # Listed for each class, smoothed leaves would outweigh the model's own file.
    if trees.smoothing and values.shape[1] > 1 and trees.weights.all():
        table = _smoothed_leaves(graph, trees)
    else:
        table = packed(graph, values[is_leaf])
    reached = graph("Gather", table, leaves)  # trees × rows × values
    if trees.n_summed and values.shape[1] == 1:
        adding = packed(graph, np.eye(trees.n_outputs)[trees.output_of_tree])
        return graph("Transpose", reached.reshape(0, -1)) @ adding
    return reached.sum(0) / divisor


def _with_shared_cuts(trees: Trees) -> tuple[Trees, Floats]:
    """The trees and their nodes' values. Those that come again for each output are given once."""
    outputs = trees.n_summed
    if outputs > 1 and len(trees) % outputs == 0:
        each = len(trees) // outputs
        parts = [trees[k * each : (k + 1) * each] for k in range(outputs)]
        if all(
            (part.output_of_tree == k).all()
            and all(map(np.array_equal, part.arrays, parts[0].arrays))
            for k, part in enumerate(parts)
        ):
            return parts[0], np.hstack([part.values for part in parts])
    return trees, trees.values


def _cuts(trees: Trees, width: int) -> _Cuts:
    starts, nodes, _, columns, params = trees.arrays
    inner = np.flatnonzero(nodes["child"])
    cuts, offsets = nodes[inner], starts[trees.tree_of_node[inner]]
    sizes, first_params = cuts["n_columns"].astype(np.int64), offsets[:, 2] + cuts["param"]
    cut, term = _ragged(sizes)
    own = columns[(offsets[:, 1] + cuts["column"])[cut] + term].astype(np.int64)
    weights, firsts = params[first_params[cut] + term], np.flatnonzero(term == 0)

    sets, place = {}, width
    on_levels = np.flatnonzero(cuts["kind"] == LEVELS)
    read = own[firsts[on_levels]]
    for column in np.unique(read).tolist():
        numbers: dict[bytes, int] = {}
        for k in on_levels[read == column].tolist():
            words = params[first_params[k] :][: cuts["n_params"][k]].tobytes()
            own[firsts[k]], weights[firsts[k]] = place + numbers.setdefault(words, len(numbers)), 1
        levels = [levels_in(np.frombuffer(words)) for words in numbers]
        codes = np.arange(max(codes.max(initial=0) for codes in levels) + 2)
        sets[column] = np.column_stack([~np.isin(codes, left) for left in levels])
        place += len(levels)
    left = offsets[:, 0] + cuts["child"]
    return _Cuts(inner, left, cuts["threshold"], sizes, own, weights, place, sets)


def _ragged(sizes: Ints) -> tuple[Ints, Ints]:
    """For runs of these sizes, end to end: each element's run, and its place in that."""
    runs = np.repeat(np.arange(len(sizes)), sizes)
    return runs, np.arange(len(runs)) - (np.cumsum(sizes) - sizes)[runs]


def _extended(graph: Graph, X: Value, cuts: _Cuts) -> Value:
    blocks = [X]
    for column, table in cuts.sets.items():
        last = len(table) - 1
        codes = graph("Min", X.take(column).filled(float(last)).to(INT), last)
        blocks.append(graph("Gather", packed(graph, table), codes).to(DOUBLE))
    return graph.concat(blocks)


def _by_operator(graph: Graph, trees: Trees, cuts: _Cuts, X: Value) -> Value:
    """The operator numbers cuts and leaves apart, and a tree of one leaf needs a cut above it."""
    roots, is_leaf = trees.arrays.starts[:-1, 0], trees.arrays.nodes["child"] == 0
    lone = roots[is_leaf[roots]]
    numbers, listed = np.cumsum(is_leaf) - 1, np.zeros(len(is_leaf), np.int64)
    listed[np.append(cuts.nodes, lone)] = np.arange(len(cuts.nodes) + len(lone))
    numbers[cuts.nodes] = listed[cuts.nodes]
    # A weight of −1 is how a cut sends missing values to the side of the low values.
    flipped, nothing = cuts.weights < 0, np.zeros(len(lone), np.int64)
    splits = np.where(flipped, np.nextafter(-cuts.thresholds, -np.inf), cuts.thresholds)
    low, high = np.append(cuts.left + flipped, lone), np.append(cuts.left + ~flipped, lone)
    # ONNX Runtime 1.21 takes a root for a leaf if its children have one number, even as a cut and
    # a leaf. Such a root gets a copy of its leaf, whose number no cut has.
    children, leaves = np.array([low, high]), np.flatnonzero(is_leaf)
    ids = numbers[children]
    clashes = listed[roots][np.equal(*ids[:, listed[roots]])]
    copied = is_leaf[high[clashes]].astype(int), clashes
    ids[copied] = len(leaves) + np.arange(len(clashes))
    leaves = np.append(leaves, children[copied])
    return graph(
        "TreeEnsemble",
        X,
        n_targets=trees.n_outputs,
        tree_roots=listed[roots].tolist(),
        nodes_modes=np.zeros(len(low), np.uint8),  # "at most"
        nodes_featureids=np.append(cuts.columns, nothing).tolist(),
        nodes_splits=np.append(splits, nothing),
        nodes_missing_value_tracks_true=np.append(flipped, nothing).tolist(),
        nodes_truenodeids=ids[0].tolist(),
        nodes_trueleafs=is_leaf[low].astype(int).tolist(),
        nodes_falsenodeids=ids[1].tolist(),
        nodes_falseleafs=is_leaf[high].astype(int).tolist(),
        leaf_targetids=trees.output_of_tree[trees.tree_of_node[leaves]].tolist(),
        leaf_weights=trees.values[leaves, 0],
    )


class _Steps(NamedTuple):
    """The loop's tables. Step n is node n, and a long sum goes on in further steps at the end."""

    strides: Ints  # terms × steps: each term's column, less that of the term before it in the step
    weights: Floats  # terms × steps; a short sum reads its last column again, with a weight of 0
    thresholds: Floats  # NaN in a leaf, and where the sum goes on
    jumps: Ints  # to the next step, or to the right child; 0 in a leaf


def _steps(trees: Trees, cuts: _Cuts) -> _Steps:
    visits = trees.weights[cuts.nodes] + 1e-9
    costs = [(k + _STEP_COST) * (visits @ -(-cuts.sizes // k)) for k in range(1, _MOST_TERMS + 1)]
    terms, nodes = int(np.argmin(costs)) + 1, len(trees.arrays.nodes)
    needed = -(-cuts.sizes // terms)
    cut, number = _ragged(needed)
    places = np.where(number == 0, cuts.nodes[cut], nodes - 1 + np.cumsum(number > 0))
    count, last = nodes + np.count_nonzero(number), number == needed[cut] - 1
    steps = _Steps(
        np.zeros((terms, count), np.int64),
        np.zeros((terms, count)),
        np.full(count, np.nan),
        np.zeros(count, np.int64),
    )
    steps.thresholds[places[last]] = cuts.thresholds
    steps.jumps[places] = np.where(last, cuts.left[cut] + 1, np.roll(places, -1)) - places
    cut, term = _ragged(cuts.sizes)
    cells = term % terms, places[(np.cumsum(needed) - needed)[cut] + term // terms]
    steps.strides[cells] = cuts.columns - np.roll(cuts.columns, 1) * (cells[0] > 0)
    steps.weights[cells] = cuts.weights
    return steps


def _by_loop(graph: Graph, trees: Trees, cuts: _Cuts, X: Value) -> Value:
    """Trees × rows: the leaf that each row reaches, counted among the leaves."""
    steps = _steps(trees, cuts)
    tables = graph("CumSum", packed(graph, steps.strides), 0), packed(graph, steps.weights)
    terms = [[graph("Gather", table, k) for table in tables] for k in range(len(steps.weights))]
    thresholds, jumps = packed(graph, steps.thresholds), packed(graph, steps.jumps)
    is_leaf, cells, rows = graph("Equal", jumps, 0), X.reshape(-1), graph.rows(X)
    roots = graph("Add", trees.arrays.starts[:-1, :1], graph("Range", 0, rows, 1) * 0).reshape(-1)

    def turn(walks: Value, at: Value, sums: Value, reached: Value) -> list[Value]:
        """Walk w is that of row w % rows down tree w // rows."""
        row_starts = graph("Mod", walks, rows) * cuts.width

        def step(at: Value, sums: Value) -> list[Value]:
            # From left to right, as the model adds: another order may round a tie the other way.
            for columns, weights in terms:
                sums = sums + cells.at(columns.at(at) + row_starts) * weights.at(at)
            limits = thresholds.at(at)
            after = at + jumps.at(at) - (sums <= limits).to(INT)
            return [after, graph("Where", graph("IsNaN", limits), sums, 0.0)]

        at, sums = graph.repeated(_STEPS_A_TURN, [at, sums], [INT, DOUBLE], step)
        going = graph("NonZero", graph("Not", is_leaf.at(at))).reshape(-1)
        reached = graph("ScatterElements", reached, walks, at)
        return [graph("Size", going) >= 1, walks.at(going), at.at(going), sums.at(going), reached]

    start = [graph("Range", 0, rows * len(trees), 1), roots, (roots * 0).to(DOUBLE), roots]
    reached = graph.while_(True, start, [INT, INT, DOUBLE, INT], turn)[-1]
    numbers = graph("CumSum", is_leaf.to(INT), 0, exclusive=1)
    return numbers.at(reached).reshape(len(trees), -1)


def _smoothed_leaves(graph: Graph, trees: Trees) -> Value:
    """The leaves' `Trees.values`, worked out from the nodes' counts, most of which are zero.

    A value is a mean of the class shares on its path. Each node counts as much as the step to it,
    less the step from it.
    """
    nodes = trees.arrays.nodes
    children = trees.arrays.starts[trees.tree_of_node, 0] + nodes["child"]
    levels = [trees.arrays.starts[:-1, 0]]
    while len(inner := levels[-1][nodes["child"][levels[-1]] > 0]):
        levels.append((children[inner, None] + [0, 1]).ravel())
    order = np.concatenate(levels)
    counts, is_inner = packed(graph, trees.counts[order]), packed(graph, nodes["child"][order] > 0)
    weights = counts.sum(1, keep=True)
    step_from = weights / (weights + float(trees.smoothing)) * is_inner.to(DOUBLE).reshape(-1, 1)
    # In this order, nodes 2k and 2k + 1 after the roots are the children of the k-th inner node.
    strides = packed(graph, np.diff(np.flatnonzero(nodes["child"][order]), prepend=0))
    parents = graph("Expand", graph("CumSum", strides, 0).reshape(-1, 1), [1, 2]).reshape(-1)
    at_roots = packed(graph, np.ones((len(trees), 1)))
    step_to = graph("Concat", at_roots, graph("Gather", step_from, parents), axis=0)
    own, ends = counts * ((step_to - step_from) / weights), np.cumsum([0, *map(len, levels)])
    totals = [graph("Slice", own, [0], ends[1:2])]
    for above, start, stop in zip(ends, ends[1:], ends[2:], strict=False):
        places = graph("Slice", parents, [start - len(trees)], [stop - len(trees)]) - above
        totals.append(graph("Gather", totals[-1], places) + graph("Slice", own, [start], [stop]))
    leaves = packed(graph, np.argsort(order)[nodes["child"] == 0])
    return graph("Gather", graph("Concat", *totals, axis=0), leaves)
