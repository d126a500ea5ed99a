"""Cuts on one column: a threshold on a number, or a subset of a category's values."""

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._kernels.jit import inline, subroutine
from woodgrain._kernels.trees.sampling import draw_class, draw_next
from woodgrain._kernels.trees.sorting import sort_keys
from woodgrain._kernels.trees.split_gain import total
from woodgrain._kernels.trees.splitting import score_trial, try_at, try_split
from woodgrain._kernels.trees.structures import LINEAR, VARIANCE, Node, Work


@subroutine
def column_rule(node: Node, work: Work, settings: Floats) -> None:
    """Settings: how many varying columns to try (0 for all, in order).

    Each of a category's 0/1 columns stands alone.
    """
    _try_columns(node, work, int(settings[0]), None)


@subroutine
def category_rule(node: Node, work: Work, settings: Floats) -> None:
    """As `column_rule`, but a category is one column, cut into two sets of values.

    The second setting is the cost of a value. Needs 2 × (values + 1) floats.
    """
    _try_columns(node, work, int(settings[0]), settings[1])


@inline
def _try_columns(node: Node, work: Work, wanted: int, level_cost: float | None) -> None:
    """Given None, Numba compiles nothing for categories."""
    tried = 0
    for drawn in range(len(node.columns)):
        column = draw_next(work.random, node.columns, drawn) if wanted else node.columns[drawn]
        if level_cost is None or node.levels[column] < 2:
            work.columns[0], work.params[0] = column, 1.0
            tried += try_split(node, work, LINEAR, 1, 1, 0.0)
        elif node.first[column] == column:
            tried += _try_subset(node, work, column, level_cost)
        if wanted and tried == wanted:
            return


@inline
def _try_subset(node: Node, work: Work, first: int, level_cost: float) -> bool:
    """Order the values by their mean target or share of one class, and cut that order once."""
    levels, target = np.int64(node.levels[first]), draw_class(work.random, node.counts)
    numeric = node.criterion == VARIANCE
    weight, hits = work.floats[: levels + 1], work.floats[levels + 1 :]
    for level in range(levels + 1):
        weight[level] = hits[level] = 0
    for i in range(len(node.rows)):
        cells, level = node.X[node.rows[i], first:], int(levels)  # a row with no column comes last
        for j in range(levels):  # with no early exit, which would be mispredicted
            level = j if cells[j] != 0 else level
        weight[level] += node.weights[i]
        hits[level] += node.weights[i] * (node.targets[i] if numeric else node.labels[i] == target)
    present, order = 0, work.order[0]
    for level in range(levels + 1):
        if weight[level] > 0:
            work.keys[0, present], order[present] = hits[level] / weight[level], level
            present += 1
    if present < 2:
        return False
    sort_keys(work.keys, work.order, present)

    whole, left, excess = total(weight), 0.0, 0.0
    all_hits = 0.0 if numeric else node.counts[target]
    most, place, left_is_lighter = -1.0, 0, True
    for i in range(present - 1):
        left += weight[order[i]]
        excess += hits[order[i]] - weight[order[i]] * all_hits / whole
        if excess * excess / (left * (whole - left)) > most:
            most = excess * excess / (left * (whole - left))
            place, left_is_lighter = i + 1, 2 * left < whole
    # The cut lists one side's values. Unlisted ones join the rare values, or else the heavier side.
    list_left = left_is_lighter
    for i in range(present):
        if order[i] == levels:
            list_left = i >= place
    start, stop = (0, place) if list_left else (place, present)
    for t in range(stop - start):
        work.columns[t], work.params[t] = first + order[start + t], 1.0
    score_trial(node, work, LINEAR, stop - start, stop - start)
    try_at(node, work, LINEAR, stop - start, stop - start, 0.5, level_cost * (present - 2))
    return True
