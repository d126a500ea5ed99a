"""The one grower. A node is a slice of one array of rows, which is reordered in place."""

import math
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, helper, inline, subroutine
from woodgrain._kernels.trees.dispatch import call_rule
from woodgrain._kernels.trees.node_rows import (
    count_classes,
    drop_absent_classes,
    standardise_targets,
    thin_rows,
)
from woodgrain._kernels.trees.routing import partition, score_rows
from woodgrain._kernels.trees.sampling import draw_rows
from woodgrain._kernels.trees.split_gain import total
from woodgrain._kernels.trees.splitting import copy
from woodgrain._kernels.trees.structures import (
    ALLOWANCE,
    LINEAR,
    VARIANCE,
    Data,
    Forest,
    Limits,
    Node,
    Work,
)


@entry
def grow_trees(
    rules: Any,
    settings: Floats,
    data: Data,
    limits: Limits,
    seeds: Array,
    subspaces: Array,
    work: Work,
    ints: Array,
    floats: Floats,
    queue: Array,
    out: Forest,
) -> int:
    """Grow a tree for each seed into `out`. Returns how many there was room for.

    `ints` (4 × max(rows, columns, classes)), `floats` (3 × rows) and `queue` (2 × nodes) are
    scratch. Unless `out.counts` has a column for each class, it gets each node's weight and mean.
    """
    for t in range(len(seeds)):
        work.random[0] = seeds[t]
        weights, rows = floats[0], ints[0]
        draw_rows(work.random, limits.sampling, limits.sample_size, data.groups, weights)
        count = 0
        for row in range(len(weights)):
            weights[row] *= data.weights[row]
            rows[count] = row
            count += weights[row] > 0
        subspace = subspaces[t % len(subspaces)]
        columns = ints[2, : len(subspace)]
        for j in range(len(subspace)):
            columns[j] = subspace[j]

        first_node, first_column, first_param = out.starts[t, 0], out.starts[t, 1], out.starts[t, 2]
        tree = Forest(
            out.starts[t + 1 :],
            out.nodes[first_node:],
            out.counts[first_node:],
            out.columns[first_column:],
            out.params[first_param:],
        )
        if not _grow(
            rules, settings, data, limits, count, columns, work, ints, floats, queue, tree
        ):
            return t
        for kind in range(3):
            out.starts[t + 1, kind] += out.starts[t, kind]
    return len(seeds)


@inline
def _grow(
    rules: Any,
    settings: Floats,
    data: Data,
    limits: Limits,
    count: int,
    columns: Array,
    work: Work,
    ints: Array,
    floats: Floats,
    queue: Array,
    tree: Forest,
) -> bool:
    """Grow one tree, with its sizes in tree.starts[0]. False if it runs out of room."""
    records, best, used = work.records, work.best[0], tree.starts[0]
    unseen, ready = queue[0], queue[1]  # nodes yet to be looked at; nodes whose cut is known
    if len(tree.nodes) == 0:
        return False
    min_weight = limits.min_share * total(floats[0]) if limits.min_share else 0.0
    _add_node(records, 0, 0, count, 0, 0)
    used[0], used[1], used[2] = 1, 0, 0
    unseen[0], n_unseen, n_ready, in_full = 0, 1, 0, -1
    while n_unseen or n_ready:
        has_room = limits.max_leaves == 0 or (used[0] + 1) // 2 < limits.max_leaves
        if n_ready and (limits.max_leaves == 0 or n_unseen == 0):
            if not has_room:
                break
            if used[0] + 2 > len(tree.nodes):
                return False
            number, left = _pop_best(ready, n_ready, records), used[0]
            record = records[number]
            _add_node(records, left, record["start"], record["middle"], number, record["depth"] + 1)
            _add_node(
                records, left + 1, record["middle"], record["stop"], number, record["depth"] + 1
            )
            tree.nodes[number]["child"] = work.nodes[number]["child"] = left
            unseen[n_unseen], unseen[n_unseen + 1] = left + 1, left
            used[0], n_unseen, n_ready = left + 2, n_unseen + 2, n_ready - 1
            continue

        n_unseen -= 1
        number = unseen[n_unseen]
        record = records[number]
        rows = ints[0, record["start"] : record["stop"]]
        node = Node(
            data.X,
            data.unit,
            data.first,
            data.levels,
            data.xlogx,
            rows,
            ints[1, : len(rows)],
            floats[2],
            floats[1, : len(rows)],
            work.sides[2],
            columns,
            number,
            record["depth"],
            limits.criterion,
            limits.min_leaf,
            min_weight,
        )
        stored, classes, gain_unit = tree.counts[number], len(node.counts), 1.0
        if limits.criterion == VARIANCE:
            stored[1], variance = standardise_targets(node, data.targets, floats[0])
            stored[0], mixed, gain_unit = node.counts[0], variance > 0, 2 * variance
        else:
            present = count_classes(node, data.y, floats[0])
            mixed = present > 1
            if len(stored) == classes:
                copy(node.counts, stored, classes)
            else:
                drop_absent_classes(node.labels, node.counts, ints[3])
                stored[0], classes = total(node.counts[:present]), present
        _write(tree.nodes[number], 0.0, LINEAR, 0, 0, 0, 0)
        if (
            not has_room
            or not (mixed or limits.split_pure)
            or node.depth >= limits.max_depth
            or len(rows) < limits.min_split
        ):
            continue
        searched, sampled = rows, len(rows) > 2 * limits.search_rows and number != in_full
        node = _narrowed(node, searched, classes)
        if sampled:
            searched = ints[3, : thin_rows(node, work, limits.search_rows, ints[3])]
            node = _narrowed(node, searched, classes)
        best["gain"] = -np.inf
        for r in range(limits.n_competing * (len(rows) < limits.least_competing), len(rules)):
            if r < limits.n_competing or best["gain"] == -np.inf:
                call_rule(rules[r], (node, work, settings[r]))
        best["gain"] *= gain_unit
        if not best["gain"] > limits.min_gain:
            if sampled:  # look again, at all of its rows
                in_full, n_unseen = number, n_unseen + 1
            continue
        if sampled:
            cut = work.best_columns[: best["n_columns"]], work.best_params[: best["n_params"]]
            score_rows(data.X, rows, best["kind"], cut[0], cut[1], work.best_scores)
        threshold = _threshold(best)
        left = partition(rows, work.best_scores, threshold, work.order[1])
        if min(left, len(rows) - left) < limits.min_leaf:
            continue
        if not _record(tree, number, threshold, work):
            return False
        record["middle"], record["gain"] = record["start"] + left, best["gain"]
        ready[n_ready] = number
        n_ready += 1
    return True


@helper
def _narrowed(node: Node, rows: Array, classes: int) -> Node:
    """The node with these rows, and only its first `classes` counts."""
    return Node(
        node.X,
        node.unit,
        node.first,
        node.levels,
        node.xlogx,
        rows,
        node.labels[: len(rows)],
        node.targets,
        node.weights[: len(rows)],
        node.counts[:classes],
        node.columns,
        node.number,
        node.depth,
        node.criterion,
        node.min_leaf,
        node.min_weight,
    )


@subroutine
def _add_node(records: Array, number: int, start: int, stop: int, parent: int, depth: int) -> None:
    record = records[number]
    record["start"], record["stop"], record["parent"], record["depth"] = start, stop, parent, depth


@helper
def _pop_best(ready: Array, count: int, records: Array) -> int:
    """Take out the node whose cut has most gain; among equals, the oldest."""
    place = 0
    for i in range(1, count):
        if records[ready[i]]["gain"] > records[ready[place]]["gain"]:
            place = i
    number = ready[place]
    for i in range(place, count - 1):
        ready[i] = ready[i + 1]
    return number


@subroutine
def _threshold(best: Any) -> float:
    """The middle of the best gap. On one column, a number with few digits just at or above it.

    New rows often score the very middle, so the cut lies a little higher than rounding can reach.
    """
    low, high = best["low"], best["high"]
    middle = low / 2 + high / 2
    if best["n_columns"] > 1:
        middle += 1e-9 * (high / 2 - low / 2)
    elif 1e-12 < high - low < 1e7:
        steps = 10.0 ** (7.0 - math.floor(math.log10(high - low)))
        rounded = np.ceil(middle * steps - 1e-3) / steps
        if abs(rounded - middle) < 1e-6 * (high - low):
            allowance = ALLOWANCE * (abs(rounded) + (rounded == 0))
            middle = rounded + allowance * (allowance < 1e-3 * (high - low))
    return middle if low <= middle < high else low


@subroutine
def _write(
    node: Any, threshold: float, kind: int, column: int, n_columns: int, param: int, n_params: int
) -> None:
    node["threshold"], node["child"], node["kind"] = threshold, 0, kind
    node["column"], node["n_columns"] = column, n_columns
    node["param"], node["n_params"] = param, n_params


@helper
def _record(tree: Forest, number: int, threshold: float, work: Work) -> bool:
    """Store the best cut as this node's. False if there is no room."""
    best, used = work.best[0], tree.starts[0]
    n_columns, n_params = best["n_columns"], best["n_params"]
    if used[1] + n_columns > len(tree.columns) or used[2] + n_params > len(tree.params):
        return False
    _write(tree.nodes[number], threshold, best["kind"], used[1], n_columns, used[2], n_params)
    _write(work.nodes[number], threshold, best["kind"], used[1], n_columns, used[2], n_params)
    for t in range(n_columns):
        tree.columns[used[1] + t] = work.tree_columns[used[1] + t] = work.best_columns[t]
    copy(work.best_params, tree.params[used[2] :], n_params)
    used[1] += n_columns
    used[2] += n_params
    return True
