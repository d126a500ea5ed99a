"""Cuts that are placed without looking for the best one."""

import math

import numpy as np

from woodgrain._base.arrays import Floats
from woodgrain._kernels.classic.scanning import read_column
from woodgrain._kernels.jit import subroutine
from woodgrain._kernels.trees.routing import project
from woodgrain._kernels.trees.sampling import below, draw_next, normal, uniform
from woodgrain._kernels.trees.split_gain import gain_at
from woodgrain._kernels.trees.splitting import keep, rounding_error, sort_scores
from woodgrain._kernels.trees.structures import LINEAR, Node, Work

MEDIAN, RANDOM_ROW, QUERIES, HYPERPLANE, PERT, RANDOM_CELL = range(6)
_PERT_TRIES = 10


@subroutine
def blind_rule(node: Node, work: Work, settings: Floats) -> None:
    """The first setting is the kind of cut, and the rest are its own. One kernel compiles once."""
    kind = int(settings[0])
    if kind == MEDIAN:
        _median(node, work)
    elif kind in (RANDOM_ROW, QUERIES):
        for _ in range(int(settings[1]) if kind == QUERIES else 1):
            _random_row(node, work, kind == QUERIES)
    elif kind == HYPERPLANE:
        _hyperplane(node, work, int(settings[1]))
    elif kind == PERT:
        _pert(node, work)
    else:
        _random_cell(node, work, settings[1:])


@subroutine
def _gap_above(scores: Floats, value: float, tolerance: float) -> tuple[float, float]:
    """The ends of the gap above `value`. The upper one is infinite if no score is higher."""
    low, high = value, np.inf
    for score in scores:
        if score > value + tolerance:
            high = min(high, score)
        else:
            low = max(low, score)
    return low, high


@subroutine
def _median(node: Node, work: Work) -> None:
    """Each column in turn, at the gap that comes nearest to halving the rows."""
    count, keys, width = len(node.rows), work.keys[0], len(node.columns)
    turn = 0
    if node.depth:
        turn = work.tree_columns[work.nodes[work.records[node.number]["parent"]]["column"]] + 1
    for step in range(width):
        if read_column(node, work, (turn + step) % width):
            sort_scores(work, count)
            left = 0
            for i in range(1, count):
                if keys[i] > keys[i - 1] and abs(2 * i - count) < abs(2 * left - count):
                    left = i
            keep(node, work, LINEAR, 1, 1, keys[left - 1], keys[left], 0.0)
            return


@subroutine
def _random_row(node: Node, work: Work, scored: bool) -> None:
    """A random column, just above a random row that is not its highest."""
    scores = work.scores[: len(node.rows)]
    for drawn in range(len(node.columns)):
        if read_column(node, work, draw_next(work.random, node.columns, drawn)):
            top, low = scores[0], scores[below(work.random, len(scores))]
            for score in scores:
                top = max(top, score)
            while low == top:
                low = scores[below(work.random, len(scores))]
            low, high = _gap_above(scores, low, 0.0)
            gain = gain_at(node, scores, low, work.sides) if scored else 0.0
            keep(node, work, LINEAR, 1, 1, low, high, gain)
            return


@subroutine
def _hyperplane(node: Node, work: Work, most_rows: int) -> None:
    """A random hyperplane through some random rows, which go left.

    Needs most_rows × columns floats.
    """
    width, scores = len(node.columns), work.scores[: len(node.rows)]
    pivot = below(work.random, len(node.rows))
    origin, spanned = node.X[node.rows[pivot]], 0
    for _ in range(min(most_rows, width, len(node.rows) - 1) - 1):
        row, side = (
            node.X[node.rows[below(work.random, len(scores))]],
            work.floats[spanned * width :],
        )
        for j in range(width):
            side[j] = (row[j] - origin[j]) / node.unit[j]
        spanned += _orthogonalise(work, spanned, width)
    direction = work.floats[spanned * width :]
    for j in range(width):
        direction[j] = normal(work.random)
    _orthogonalise(work, spanned, width)
    for sign in (1.0, -1.0):
        for j in range(width):
            work.columns[j], work.params[j] = j, sign * direction[j] / node.unit[j]
        project(node.X, node.rows, work.columns[:width], work.params, work.scores)
        low, high = _gap_above(scores, scores[pivot], rounding_error(node, work, width))
        if high < np.inf:
            keep(node, work, LINEAR, width, width, low, high, 0.0)
            return


@subroutine
def _orthogonalise(work: Work, number: int, width: int) -> bool:
    """Make a vector a unit at right angles to those before it. False if it lay in their span."""
    vector = work.floats[number * width : (number + 1) * width]
    before = _dot(vector, vector)
    for earlier in range(number):
        other = work.floats[earlier * width :]
        along = _dot(vector, other)
        for j in range(width):
            vector[j] -= along * other[j]
    after = _dot(vector, vector)
    for j in range(width):
        vector[j] /= math.sqrt(after)
    return after > 1e-12 * before


@subroutine
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for j in range(len(a)):
        total += a[j] * b[j]
    return total


@subroutine
def _pert(node: Node, work: Work) -> None:
    """Anywhere between two random rows of different classes, on a random column."""
    count = len(node.rows)
    for _ in range(_PERT_TRIES):
        a = b = 0
        while node.labels[a] == node.labels[b]:
            a, b = below(work.random, count), below(work.random, count)
        for drawn in range(len(node.columns)):
            column = draw_next(work.random, node.columns, drawn)
            x, y = node.X[node.rows[a], column], node.X[node.rows[b], column]
            if x != y:
                read_column(node, work, column)
                cut = _between(work, min(x, y), max(x, y))
                keep(node, work, LINEAR, 1, 1, cut, cut, 0.0)
                return


@subroutine
def _between(work: Work, low: float, high: float) -> float:
    share = uniform(work.random)
    cut = low * (1 - share) + high * share
    return cut if low <= cut < high else low


@subroutine
def _random_cell(node: Node, work: Work, box: Floats) -> None:
    """Anywhere along a random side of the cell. `box` is the root's lows, then its highs.

    The gain is minus the time at which the cell's exponential clock rings. Such clocks have no
    memory, so the leaf of most gain is a uniformly random leaf.
    """
    width = len(node.columns)
    for drawn in range(width):
        column = draw_next(work.random, node.columns, drawn)
        low, high, number = box[column], box[width + column], node.number
        if low == high:
            continue
        while number:
            parent = work.records[number]["parent"]
            cut = work.nodes[parent]
            if work.tree_columns[cut["column"]] == column:
                if number == cut["child"]:
                    high = min(high, cut["threshold"])
                else:
                    low = max(low, cut["threshold"])
            number = parent
        born = work.records[work.records[node.number]["parent"]]["gain"] if node.depth else 0.0
        read_column(node, work, column)
        place = _between(work, low, high)
        keep(node, work, LINEAR, 1, 1, place, place, born + math.log(1 - uniform(work.random)))
        return
