"""The k-d tree of tiles, and how it is built.

A row's *slot* is 64 × its leaf + its lane. A node is a range of leaves, cut at the middle one, so
the tree needs no links, and trees laid end to end are still trees.
"""

from typing import NamedTuple

import numpy as np

from woodgrain._base.arrays import Array, Bools, Floats, Ints
from woodgrain._kernels.geometry.buffers import entry
from woodgrain._kernels.geometry.lanes import WIDTH
from woodgrain._kernels.jit import helper

Leaves = tuple[int, int]  # a range of them

EUCLIDEAN = 0
MANHATTAN = 1
GOWER = 2  # the mean of min(|difference|, 1) over the columns
GOWER_MISSING = 3  # the same, over the columns where neither row has NaN

_SAMPLE = 64  # rows of a node, or more, choose the column to cut it on


class Index(NamedTuple):
    """One or more trees. The spare slots of a tree's last leaf repeat its last row."""

    metric: int
    step: float  # the unit of `packed`, or 0 if there is none
    points: Floats  # slots × columns
    tiles: Array  # the coarse points: centred, in float32, as leaves × columns × lanes, flat
    packed: Array  # by leaf: the points in int16, which compare twice as fast as `tiles`
    tolerance: Floats  # by slot: how far coarse rounding can move a distance from this row
    keys: Array  # by slot: a random uint64 that breaks ties
    occupied: Ints  # by leaf: the mask of lanes that hold a row
    copies: Bools  # by leaf: whether its rows are all equal, so that one distance serves for all
    low: Array  # nodes × columns: the box of a node's coarse points; NaN if one is missing
    high: Array
    cuts: Ints  # by node: the column that it was cut on, and how many leaves it has


class Walk(NamedTuple):
    """The scratch space of one walk. Each thread needs its own."""

    stack: Ints  # ranges of leaves
    limits: Array  # by lane: the coarse distance beyond which a query has no interest
    coarse: Array  # lanes × lanes, flat: from each query to the rows of the leaf at hand


def new_walk() -> Walk:
    limits, coarse = np.empty(WIDTH, np.float32), np.empty(WIDTH * WIDTH, np.float32)
    return Walk(np.empty((WIDTH, 2), np.int64), limits, coarse)


@helper
def node_of(first: int, stop: int) -> int:
    """Leaves take the even numbers, and a cut takes the odd number between its two sides."""
    return 2 * first if stop - first == 1 else (first + stop) // 2 * 2 - 1


@helper
def push(stack: Ints, top: int, first: int, stop: int) -> int:
    stack[top, 0] = first
    stack[top, 1] = stop
    return top + 1


@entry
def arrange(coarse: Array, order: Ints, cells: Array, cuts: Ints, stack: Ints) -> None:
    """Reorder `order` into a tree, cutting each node on the column that varies most in a sample.

    `coarse` has no NaN, and `cells` is scratch for one of its columns.
    """
    rows, columns = coarse.shape
    top = push(stack, 0, 0, len(cuts) // 2)
    while top:
        top -= 1
        first, stop = stack[top, 0], stack[top, 1]
        node, middle = node_of(first, stop), (first + stop) // 2
        cuts[node, 1] = stop - first
        if stop - first == 1:
            continue
        begin, end = first * WIDTH, stop * WIDTH if stop * WIDTH < rows else rows
        step, widest = (end - begin) // _SAMPLE, -1.0
        for c in range(columns):
            total = squares = 0.0
            for i in range(_SAMPLE):
                offset = np.float64(coarse[order[begin + i * step], c] - coarse[order[begin], c])
                total, squares = total + offset, squares + offset * offset
            if squares - total * total / _SAMPLE > widest:
                widest, cuts[node, 0] = squares - total * total / _SAMPLE, c
        column = cuts[node, 0]
        for i in range(begin, end):
            cells[i] = coarse[order[i], column]
        _select(cells, order, begin, end, middle * WIDTH)
        top = push(stack, push(stack, top, first, middle), middle, stop)


@helper
def _select(cells: Array, order: Ints, begin: int, end: int, place: int) -> None:
    """Quickselect, with no branch on a cell: none before `place` exceeds any from there on."""
    draw, pivot, ties = begin + 1, cells[begin], False
    while begin < place < end:
        if not ties:
            draw = draw * 48271 % 2147483647
            pivot = cells[begin + draw % (end - begin)]
        split = begin
        for i in range(begin, end):
            cell, row = cells[i], order[i]
            cells[i], order[i] = cells[split], order[split]
            cells[split], order[split] = cell, row
            split += (cell < pivot) | (ties & (cell == pivot))
        if ties and split >= place:
            return
        ties = split == begin  # the pivot was the least, so the next pass takes its equals
        begin, end = (split, end) if split <= place else (begin, split)
