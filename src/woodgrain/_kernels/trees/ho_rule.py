"""Ho's cut: perpendicular to the line between two class centroids, with the fewest errors."""

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import helper, inline, subroutine
from woodgrain._kernels.trees.routing import project
from woodgrain._kernels.trees.sorting import sort_keys
from woodgrain._kernels.trees.split_gain import TIE, total
from woodgrain._kernels.trees.splitting import ROUNDING, keep, lead_with, rounding_error
from woodgrain._kernels.trees.structures import LINEAR, Node, Work


@subroutine
def ho_rule(node: Node, work: Work, settings: Floats) -> None:
    """Needs classes × columns floats."""
    width = node.X.shape[1]
    _centroids(node, work.floats, work.order[0])
    a, b = _two_classes(node, work.floats)
    from_a, to_b = work.floats[a * width :], work.floats[b * width :]
    k, lead, longest = 0, 0, 0.0
    for column in node.columns:
        step = to_b[column] - from_a[column]
        if abs(step) > ROUNDING * abs(from_a[column]):
            step /= node.unit[column]
            work.columns[k], work.params[k] = column, step / node.unit[column]
            if abs(step) > longest * (1 + 1e-9):
                lead, longest = k, abs(step)
            k += 1
    if k == 0:
        return
    lead_with(work, k, lead)
    if work.params[0] < 0:  # so that the printed rule starts with a plain column
        a, b = b, a
        for t in range(k):
            work.params[t] = -work.params[t]
    project(node.X, node.rows, work.columns[:k], work.params, work.scores)
    errors, low, high = _fewest_errors(node, work, a, b, rounding_error(node, work, k))
    keep(node, work, LINEAR, k, k, low, high, min(node.counts[a], node.counts[b]) - errors)


@inline
def _centroids(node: Node, means: Floats, places: Array) -> None:
    """Each class's mean, as a step from the node's first row: a large offset then costs nothing."""
    width = node.X.shape[1]
    for j in range(len(node.counts) * width):
        means[j] = 0
    if len(node.counts) == 2 and len(node.rows) > 16:
        for c in range(2):
            _add_class(node, c, means[c * width :], places)
    else:
        for i in range(len(node.rows)):
            _add_row(node, i, means[node.labels[i] * width :])
    for c in range(len(node.counts)):
        if node.counts[c] > 0:
            sums = means[c * width :]
            for j in range(width):
                sums[j] /= node.counts[c]


@helper
def _add_row(node: Node, i: int, sums: Floats) -> None:
    x, origin, weight = node.X[node.rows[i]], node.X[node.rows[0]], node.weights[i]
    for j in range(len(x)):
        sums[j] += weight * (x[j] - origin[j])


@helper
def _add_class(node: Node, label: int, sums: Floats, places: Array) -> None:
    """As `_add_row` on each of a class's rows, to the last bit, but storing once for four rows."""
    X, rows, weights = node.X, node.rows, node.weights
    found = np.uint64(0)
    for i in range(len(rows)):
        places[found] = i
        found += np.uint64(node.labels[i] == label)
    count, origin = np.int64(found), X[rows[0]]
    for four in range(count // 4):
        p, q, r, s = (
            places[4 * four],
            places[4 * four + 1],
            places[4 * four + 2],
            places[4 * four + 3],
        )
        a, b, c, d = X[rows[p]], X[rows[q]], X[rows[r]], X[rows[s]]
        of_a, of_b, of_c, of_d = weights[p], weights[q], weights[r], weights[s]
        for j in range(len(origin)):
            zero = origin[j]
            two = sums[j] + of_a * (a[j] - zero) + of_b * (b[j] - zero)
            sums[j] = two + of_c * (c[j] - zero) + of_d * (d[j] - zero)
    for i in range(count - count % 4, count):
        _add_row(node, np.int64(places[i]), sums)  # type: ignore[arg-type]


@inline
def _two_classes(node: Node, means: Floats) -> tuple[int, int]:
    """The heaviest class, and the one with the largest sum of squares between it and that."""
    counts, width = node.counts, node.X.shape[1]
    a = 0
    for c in range(len(counts)):
        if counts[c] > counts[a]:
            a = c
    if len(counts) == 2:
        return a, 1 - a
    b, most = a, -1.0
    for c in range(len(counts)):
        if c != a and counts[c] > 0:
            squares = 0.0
            for column in node.columns:
                step = (means[c * width + column] - means[a * width + column]) / node.unit[column]
                squares += step * step
            squares *= counts[c] / (counts[a] + counts[c])
            if squares > most * (1 + 1e-9):
                b, most = c, squares
    return a, b


@inline
def _fewest_errors(
    node: Node, work: Work, a: int, b: int, tolerance: float
) -> tuple[float, float, float]:
    """The errors, and the ends, of the best gap between the centroids of `a` (low) and `b`.

    Among equals it is the gap whose middle is nearest the midpoint. Other classes do not count.
    """
    scores, labels, weights = work.scores, node.labels, node.weights
    sum_a = sum_b = 0.0
    for i in range(len(labels)):
        moment = weights[i] * (scores[i] - scores[0])
        sum_a += moment * (labels[i] == a)
        sum_b += moment * (labels[i] == b)
    start, stop = scores[0] + sum_a / node.counts[a], scores[0] + sum_b / node.counts[b]

    # Only the rows between the centroids need sorting.
    keys, order = work.keys[0], work.order[0]
    found, errors = np.uint64(0), node.counts[a]
    for i in range(len(labels)):
        errors += weights[i] * (scores[i] <= start) * (int(labels[i] == b) - int(labels[i] == a))
        keys[found], order[found] = scores[i], i
        found += np.uint64((scores[i] > start) & (scores[i] < stop))
    count = np.int64(found)
    sort_keys(work.keys, work.order, count)  # type: ignore[arg-type]

    tie, near = TIE * total(node.counts), 1e-9 * (stop - start)
    fewest, nearest, best_low, best_high = np.inf, np.inf, 0.0, 0.0
    low = start
    for i in range(count + 1):
        high = keys[i] if i < count else stop
        if errors <= fewest + tie and high - low > max(tolerance, ROUNDING * (stop - start)):
            distance = abs((low - start) + (high - stop))
            if errors < fewest - tie or distance < nearest - near:
                fewest, nearest, best_low, best_high = errors, distance, low, high
        if i < count:
            label = labels[order[i]]
            errors += weights[order[i]] * (int(label == b) - int(label == a))
        low = high
    return fewest, best_low, best_high
