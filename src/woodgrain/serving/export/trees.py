"""Flat trees as ONNX operators.

ONNX's own operator for trees tests one column at a node, and holds one number in a leaf. Trees that
need more are walked by a loop, which moves every row one level down every tree at each turn.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._kernels.trees.structures import LEVELS, LINEAR
from woodgrain.serving.export.builder import DOUBLE, INT, Graph, Value
from woodgrain.tree.trees import Trees, levels_in

_BLOCK = 128  # rows at a time, which bounds the memory that a large batch takes


class _Cuts(NamedTuple):
    """Every inner node as a weighted sum. Nodes are counted through all the trees."""

    nodes: Ints
    left: Ints
    thresholds: Floats
    columns: Array  # cuts × the most terms, padded with `zeros`
    weights: Floats
    zeros: int  # a column of zeros, which follows X's own
    # A cut on a set of levels reads a column of its own, after those. For each column that has
    # such cuts, this is codes × sets: whether the code goes right. A gap takes the last row.
    sets: dict[int, Array]


def predicted(graph: Graph, trees: Trees, X: Value, width: int) -> Value:
    """`Trees.predict`, of encoded rows with `width` columns."""
    if not np.isin(trees.arrays.nodes["kind"], (LINEAR, LEVELS)).all():
        raise InputError(
            "This model cannot be exported: it has cuts that are boxes, balls or other shapes. "
            "Cuts on one column or on a weighted sum of columns can."
        )
    graph.reserve(8 * len(trees.arrays.nodes) * (1 if trees.n_summed else trees.n_outputs))
    cuts = _cuts(graph, trees, width)
    plain = trees.values.shape[1] == 1 and (np.abs(cuts.weights) == 1).all()
    sums = _by_operator if plain and cuts.columns.shape[1] == 1 else _by_loop

    rows = graph.rows(X)
    blocks = (rows + (_BLOCK - 1)) / _BLOCK
    size = graph("Min", rows, _BLOCK)

    def block(number: Value) -> Value:
        places = graph("Min", graph("Range", 0, size, 1) + number * size, rows - 1)
        return sums(graph, trees, cuts, _extended(graph, graph("Gather", X, places), cuts))

    padded = graph.stacked(blocks, block).reshape(-1, trees.n_outputs)
    total = graph("Slice", padded, [0], rows.reshape(1), [0])
    return total if trees.n_summed else total / float(len(trees))


def _cuts(graph: Graph, trees: Trees, width: int) -> _Cuts:
    starts, nodes, _, columns, params = trees.arrays
    inner = np.flatnonzero(nodes["child"])
    cuts, offsets = nodes[inner], starts[trees.tree_of_node[inner]]
    terms = np.arange(cuts["n_columns"].max(initial=1))
    graph.reserve(12 * len(inner) * len(terms))
    used, first_params = terms < cuts["n_columns"][:, None], offsets[:, 2] + cuts["param"]
    own, weights = np.full(used.shape, width, np.int32), np.zeros(used.shape)
    own[used] = columns[((offsets[:, 1] + cuts["column"])[:, None] + terms)[used]]
    weights[used] = params[(first_params[:, None] + terms)[used]]

    sets, place = {}, width + 1
    on_levels = np.flatnonzero(cuts["kind"] == LEVELS)
    read = own[on_levels, 0]
    for column in np.unique(read).tolist():
        numbers: dict[bytes, int] = {}
        for cut in on_levels[read == column].tolist():
            words = params[first_params[cut] :][: cuts["n_params"][cut]].tobytes()
            own[cut, 0], weights[cut, 0] = place + numbers.setdefault(words, len(numbers)), 1
        levels = [levels_in(np.frombuffer(words)) for words in numbers]
        codes = np.arange(max(codes.max(initial=0) for codes in levels) + 2)
        sets[column] = np.column_stack([~np.isin(codes, left) for left in levels])
        place += len(levels)
    return _Cuts(inner, offsets[:, 0] + cuts["child"], cuts["threshold"], own, weights, width, sets)


def _extended(graph: Graph, X: Value, cuts: _Cuts) -> Value:
    blocks = [graph("Pad", X, [0, 0, 0, 1])]
    for column, table in cuts.sets.items():
        last = len(table) - 1
        codes = graph("Min", X.take(column).filled(float(last)).to(INT), last)
        blocks.append(graph("Gather", table, codes).to(DOUBLE))
    return graph.concat(blocks)


def _by_operator(graph: Graph, trees: Trees, cuts: _Cuts, X: Value) -> Value:
    """The operator numbers cuts and leaves apart, and a tree of one leaf needs a cut above it."""
    roots, is_leaf = trees.arrays.starts[:-1, 0], trees.arrays.nodes["child"] == 0
    lone = roots[is_leaf[roots]]
    numbers, listed = np.cumsum(is_leaf) - 1, np.zeros(len(is_leaf), np.int64)
    listed[np.append(cuts.nodes, lone)] = np.arange(len(cuts.nodes) + len(lone))
    numbers[cuts.nodes] = listed[cuts.nodes]
    # A weight of −1 is how a cut sends gaps to the side of the low values.
    flipped, nothing = cuts.weights[:, 0] < 0, np.zeros(len(lone), np.int64)
    splits = np.where(flipped, np.nextafter(-cuts.thresholds, -np.inf), cuts.thresholds)
    low, high = np.append(cuts.left + flipped, lone), np.append(cuts.left + ~flipped, lone)
    return graph(
        "TreeEnsemble",
        X,
        n_targets=trees.n_outputs,
        tree_roots=listed[roots].tolist(),
        nodes_modes=np.zeros(len(low), np.uint8),  # "at most"
        nodes_featureids=np.append(cuts.columns[:, 0], nothing).tolist(),
        nodes_splits=np.append(splits, nothing),
        nodes_missing_value_tracks_true=np.append(flipped, nothing).tolist(),
        nodes_truenodeids=numbers[low].tolist(),
        nodes_trueleafs=is_leaf[low].astype(int).tolist(),
        nodes_falsenodeids=numbers[high].tolist(),
        nodes_falseleafs=is_leaf[high].astype(int).tolist(),
        leaf_targetids=trees.output_of_tree[trees.tree_of_node[is_leaf]].tolist(),
        leaf_weights=trees.values[is_leaf, 0],
    )


def _by_loop(graph: Graph, trees: Trees, cuts: _Cuts, X: Value) -> Value:
    """A leaf has a last, empty cut, which sends every row "left" to the leaf itself."""
    count = len(trees.arrays.nodes)
    right, cut_of = np.arange(count) + 1, np.full(count, len(cuts.nodes), np.int32)
    right[cuts.nodes], cut_of[cuts.nodes] = cuts.left + 1, np.arange(len(cuts.nodes))
    thresholds, terms = np.append(cuts.thresholds, np.inf), cuts.columns.shape[1]
    columns, weights = (np.pad(a, ((0, 1), (0, 0))) for a in (cuts.columns, cuts.weights))
    columns[-1] = cuts.zeros

    def down(nodes: Value) -> Value:
        cut = graph("Gather", cut_of, nodes)
        cells = graph("GatherElements", X, graph("Gather", columns, cut).reshape(0, -1), axis=1)
        products = cells.reshape(0, -1, terms) * graph("Gather", weights, cut)
        # From left to right, as the model adds: a reduction may round a tie to the other side.
        scores = graph("Gather", graph("CumSum", products, 2), -1, axis=2)
        return graph("Gather", right, nodes) - (scores <= graph("Gather", thresholds, cut)).to(INT)

    shape = graph("Concat", graph.rows(X).reshape(1), [1], axis=0)
    leaves = graph.settled(graph("Expand", trees.arrays.starts[None, :-1, 0], shape), down)
    values = graph("Gather", trees.values, leaves)
    if not trees.n_summed:
        return values.sum(1)
    return values.reshape(0, -1) @ np.eye(trees.n_outputs)[trees.output_of_tree]
