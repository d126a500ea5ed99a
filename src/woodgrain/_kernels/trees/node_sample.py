"""A node's random columns on a sample of its rows, standardised: what directions are fitted to."""

import math
from typing import NamedTuple

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import inline, reordering, subroutine
from woodgrain._kernels.trees.sampling import below, draw_next, uniform
from woodgrain._kernels.trees.splitting import lead_with, try_split
from woodgrain._kernels.trees.structures import LINEAR, VARIANCE, Node, Work

# However many values a category has, it is drawn no more often than this many numeric columns.
MOST_DRAWS_OF_A_CATEGORY = 4


class NodeSample(NamedTuple):
    width: int
    size: int
    columns: Array  # of X; `work.columns` starts with the same
    rows: Array
    cells: Floats  # column j is cells[j * size : (j + 1) * size], with mean 0 and variance 1
    labels: Array
    targets: Floats  # a numeric target's standard scores times `weights`; empty for classes
    weights: Floats  # these sum to 1
    shares: Floats  # of each class
    centre: Floats  # per column, in the user's units
    spread: Floats
    spare: Floats  # the rest of `work.floats`


def sample_floats(width: int, size: int, classes: int) -> int:
    """The floats that a sample takes. It also takes 2 × size + width ints."""
    return (width + 2) * size + 2 * width + classes


@reordering
def dot(a: Floats, b: Floats, count: int) -> float:
    """Added in any order, so that it vectorises. It proposes directions, and never routes a row."""
    total = 0.0
    for i in range(count):
        total += a[i] * b[i]
    return total


@subroutine
def draw_sample(node: Node, work: Work, wanted: int, most_rows: int, resample: bool) -> NodeSample:
    """Up to `wanted` columns that vary over at most `most_rows` rows, drawn with replacement."""
    count, classes = len(node.rows), len(node.counts)
    size = min(count, most_rows)
    rows, labels = work.ints[:size], work.ints[size : 2 * size]
    columns = work.ints[2 * size :]
    centre, spread, rest = work.floats[:wanted], work.floats[wanted:], work.floats[2 * wanted :]
    shares, weights, rest = rest[:classes], rest[classes : classes + size], rest[classes + size :]
    targets, cells = rest[: size * (node.criterion == VARIANCE)], rest[size:]
    mass = 0.0
    for i in range(size):
        place = below(work.random, count) if resample or size < count else i
        rows[i], labels[i], weights[i] = node.rows[place], node.labels[place], node.weights[place]
        mass += weights[i]
        if len(targets):
            targets[i] = node.targets[place]
    for c in range(classes):
        shares[c] = 0
    for i in range(size):
        weights[i] /= mass
        shares[labels[i]] += weights[i]
    if len(targets):
        variance = _centre(targets, weights, dot(targets, weights, size), 1.0)
        for i in range(size):
            targets[i] *= weights[i] / math.sqrt(variance + 1e-20)

    width = 0
    for drawn in range(len(node.columns)):
        column = draw_next(work.random, node.columns, drawn)
        levels = node.levels[column]
        if levels > MOST_DRAWS_OF_A_CATEGORY and (
            uniform(work.random) * levels > MOST_DRAWS_OF_A_CATEGORY
        ):
            continue
        own = cells[width * size : (width + 1) * size]
        centre[width], spread[width] = _standardise(node.X, rows, column, weights, own)
        if spread[width] > 0:
            columns[width] = work.columns[width] = column
            width += 1
            if width == wanted:
                break
    spare = cells[width * size :]
    return NodeSample(
        width, size, columns, rows, cells, labels, targets, weights, shares, centre, spread, spare
    )


@subroutine
def _standardise(
    X: Floats, rows: Array, column: int, weights: Floats, out: Floats
) -> tuple[float, float]:
    """Fill `out` with a column's standard scores. Returns its mean and deviation."""
    origin, extent = X[rows[0], column], 0.0
    for i in range(len(out)):
        out[i] = X[rows[i], column] - origin
        extent = max(extent, abs(out[i]))
    if not 1e-300 < extent < 1e300:
        return origin, 0.0
    mean, shrink = dot(out, weights, len(out)), 1 / extent  # so that no square overflows
    variance = _centre(out, weights, mean, shrink)
    if not variance > 0:
        return origin, 0.0
    stretch = 1 / math.sqrt(variance)
    for i in range(len(out)):
        out[i] *= stretch
    return origin + mean, extent / stretch


@reordering
def _centre(values: Floats, weights: Floats, mean: float, shrink: float) -> float:
    variance = 0.0
    for i in range(len(values)):
        values[i] = (values[i] - mean) * shrink
        variance += weights[i] * values[i] * values[i]
    return variance


@subroutine
def class_moments(sample: NodeSample, moments: Floats) -> None:
    """moments[j × classes + c] is class c's share times its mean in column j.

    A numeric target counts as one class, whose moments are its correlations with the columns.
    """
    classes = len(sample.shares)
    for j in range(sample.width):
        own, cells = moments[j * classes : (j + 1) * classes], sample.cells[j * sample.size :]
        if len(sample.targets):
            own[0] = dot(cells, sample.targets, sample.size)
            continue
        for c in range(classes):
            own[c] = 0
        for i in range(sample.size):
            own[sample.labels[i]] += sample.weights[i] * cells[i]


@inline
def try_direction(node: Node, work: Work, sample: NodeSample, direction: Floats) -> None:
    """Try the cut along `direction`, which weighs the sample's standard scores."""
    largest = 0.0
    for j in range(len(direction)):
        largest = max(largest, abs(direction[j]))
    k, lead, sign = 0, -1, 1.0
    for j in range(len(direction)):
        if abs(direction[j]) > 1e-9 * largest:
            if lead < 0 and abs(direction[j]) >= largest * (1 - 1e-9):
                lead, sign = k, math.copysign(1.0, direction[j])
            work.columns[k] = sample.columns[j]
            work.params[k] = direction[j] / largest / sample.spread[j]
            k += 1
    if lead >= 0:
        lead_with(work, k, lead)
        for t in range(k):
            work.params[t] *= sign
        try_split(node, work, LINEAR, k, k, 0.0)
