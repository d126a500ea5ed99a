"""Send rows down grown trees, and add up what their leaves hold.

`leaves` has a row for each tree, or one row that all trees reuse. `votes` has a row for each row of
`X`, or none. Tree t adds its leaf's `values` to the columns of `votes` from outputs[t] on.
"""

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, inline
from woodgrain._kernels.trees.routing import partition, score_row, score_rows
from woodgrain._kernels.trees.sampling import draw_rows
from woodgrain._kernels.trees.structures import ALL_ROWS, LINEAR, Forest

NO_LEAF = 2**32 - 1


@inline
def _find_leaves(
    forest: Forest, tree: int, X: Floats, count: int, ints: Array, scores: Floats, leaves: Array
) -> None:
    """Set leaves[row] for the rows in ints[0, :count]."""
    nodes = forest.nodes[forest.starts[tree, 0] :]
    columns = forest.columns[forest.starts[tree, 1] :]
    params = forest.params[forest.starts[tree, 2] :]
    numbers, starts, stops = ints[2], ints[3], ints[4]
    numbers[0], starts[0], stops[0], waiting = 0, 0, count, 1
    while waiting:
        waiting -= 1
        number, start, stop = numbers[waiting], starts[waiting], stops[waiting]
        node, rows = nodes[number], ints[0, start:stop]
        if node["child"] == 0:
            for i in range(len(rows)):
                leaves[rows[i]] = number
            continue
        own_columns = columns[node["column"] : node["column"] + node["n_columns"]]
        own_params = params[node["param"] : node["param"] + node["n_params"]]
        score_rows(X, rows, node["kind"], own_columns, own_params, scores)
        middle = start + partition(rows, scores, node["threshold"], ints[1])
        numbers[waiting], starts[waiting], stops[waiting] = node["child"] + 1, middle, stop
        waiting += middle < stop
        numbers[waiting], starts[waiting], stops[waiting] = node["child"], start, middle
        waiting += start < middle


@entry
def walk_nodes(
    forest: Forest,
    values: Floats,
    outputs: Array,
    X: Floats,
    seeds: Array,
    sampling: int,
    sample_size: int,
    groups: Array,
    ints: Array,
    floats: Floats,
    leaves: Array,
    votes: Floats,
) -> None:
    """Walk a node at a time, so that each cut is read once for many rows.

    Each tree skips the rows that its `sampling` drew, unless that is ALL_ROWS; the `seeds` are used
    up. `ints` (5 × (rows + 1)) and `floats` (rows) are scratch.
    """
    for tree in range(len(forest.starts) - 1):
        count = len(X)
        if sampling == ALL_ROWS:
            for row in range(len(X)):
                ints[0, row] = row
        else:
            draw_rows(seeds[tree:], sampling, sample_size, groups, floats)
            count = 0
            for row in range(len(X)):
                ints[0, count] = row
                count += floats[row] == 0
        reached = leaves[tree % len(leaves)]
        _find_leaves(forest, tree, X, count, ints, floats, reached)
        own, first = values[forest.starts[tree, 0] :], np.uint64(outputs[tree])
        for i in range(count if len(votes) else 0):
            voter = np.uint64(i) if count == len(X) else np.uint64(ints[0, i])
            for c in range(values.shape[1]):
                votes[voter, first + np.uint64(c)] += own[reached[voter], c]


@entry
def walk_rows(
    forest: Forest,
    values: Floats,
    outputs: Array,
    X: Floats,
    ints: Array,
    leaves: Array,
    votes: Floats,
) -> None:
    """Walk a row at a time, for few rows. `ints` (2 × lanes) is scratch.

    A row steps down that many trees in turn, so that their waits for memory overlap.
    """
    starts, nodes, _, columns, params = forest
    at, walking = ints[0], ints[1]
    for first in range(0, len(starts) - 1, len(at)):
        own = starts[first:]
        lanes = min(len(at), len(own) - 1)
        for row in range(len(X)):
            x, n_walking = X[row], lanes
            for lane in range(lanes):
                at[lane], walking[lane] = own[lane, 0], lane
            while n_walking:
                kept = np.uint64(0)
                for i in range(n_walking):  # apart from the steps, which then wait for nothing
                    walking[kept] = t = walking[i]
                    kept += np.uint64(nodes[at[t]]["child"] != 0)
                n_walking = int(np.int64(kept))
                for i in range(n_walking):
                    t = walking[i]
                    node = nodes[at[t]]
                    column, param = own[t, 1] + node["column"], own[t, 2] + node["param"]
                    if node["kind"] == LINEAR:
                        score = params[np.uint64(param)] * x[columns[np.uint64(column)]]
                        k = 1
                        while k < node["n_columns"]:
                            weight = params[np.uint64(param + k)]
                            score += weight * x[columns[np.uint64(column + k)]]
                            k += 1
                    else:
                        its_columns = columns[column : column + node["n_columns"]]
                        its_params = params[param : param + node["n_params"]]
                        score = score_row(x, node["kind"], its_columns, its_params)
                    at[t] = own[t, 0] + node["child"] + 1 - (score <= node["threshold"])
            for lane in range(lanes):
                if len(votes):
                    for c in range(values.shape[1]):
                        votes[row, outputs[first + lane] + c] += values[at[lane], c]
                else:
                    leaves[first + lane, row] = np.int64(at[lane]) - own[lane, 0]
