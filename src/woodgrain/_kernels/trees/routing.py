"""Which side of a cut each row goes to. Growing and predicting both use these."""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import helper, subroutine
from woodgrain._kernels.trees.structures import BALL, BOX, KERNEL, LEVELS, LINEAR, POLYTOPE


@helper
def score_rows(
    X: Floats, rows: Array, kind: int, columns: Array, params: Floats, scores: Floats
) -> None:
    if kind == LINEAR:
        project(X, rows, columns, params, scores)
    else:
        for i in range(len(rows)):
            scores[i] = score_row(X[rows[i]], kind, columns, params)


@helper
def project(X: Floats, rows: Array, columns: Array, weights: Floats, scores: Floats) -> None:
    """Weighted sums, each added up from left to right, as a reader of the printed rule would."""
    fours = len(rows) // 4
    for four in range(fours):  # four sums at once hide the wait for each addition
        i = 4 * four
        a, b, c, d = X[rows[i]], X[rows[i + 1]], X[rows[i + 2]], X[rows[i + 3]]
        sum_a = sum_b = sum_c = sum_d = 0.0
        for t in range(len(columns)):
            column, weight = columns[t], weights[t]
            sum_a += weight * a[column]
            sum_b += weight * b[column]
            sum_c += weight * c[column]
            sum_d += weight * d[column]
        scores[i], scores[i + 1], scores[i + 2], scores[i + 3] = sum_a, sum_b, sum_c, sum_d
    for i in range(4 * fours, len(rows)):
        scores[i] = _weighted_sum(X[rows[i]], columns, weights)


@helper
def partition(rows: Array, scores: Floats, threshold: float, spare: Array) -> int:
    """Move the rows that go left to the front, keeping each side's order. Returns their number."""
    left = right = np.uint64(0)
    for i in range(len(rows)):  # without a branch, which would be mispredicted half the time
        rows[left] = spare[right] = rows[i]
        goes_left = np.uint64(scores[i] <= threshold)
        left += goes_left
        right += np.uint64(1) - goes_left
    rest = rows[np.int64(left) :]
    for i in range(len(rest)):
        rest[i] = spare[i]
    return len(rows) - len(rest)


@subroutine
def _weighted_sum(x: Floats, columns: Array, weights: Floats) -> float:
    total = 0.0
    for t in range(len(columns)):
        total += weights[t] * x[columns[t]]
    return total


@subroutine
def _squared_distance(x: Floats, columns: Array, units: Floats, point: Floats) -> float:
    total = 0.0
    for t in range(len(columns)):
        step = (x[columns[t]] - point[t]) / units[t]
        total += step * step
    return total


@subroutine
def score_row(x: Floats, kind: int, columns: Array, params: Floats) -> float:
    """One row's score under a cut of any kind but LINEAR."""
    if kind == LEVELS:
        if not 0 <= x[columns[0]] < 32 * len(params):
            return 1.0
        code = int(x[columns[0]])
        return 1.0 - (int(params[code >> 5]) >> (code & 31) & 1)
    k = len(columns)
    score = -np.inf
    if kind == BOX:
        for t in range(k):
            score = max(score, params[t] - x[columns[t]], x[columns[t]] - params[k + t])
        return score
    if kind == POLYTOPE:
        for face in range(0, len(params), k + 1):
            score = max(score, _weighted_sum(x, columns, params[face:]) - params[face + k])
        return score
    if kind == BALL:
        return _squared_distance(x, columns, params, params[k:])
    score, to_left, to_right = 0.0, np.inf, np.inf
    for point in range(k, len(params), k + 1):
        distance = _squared_distance(x, columns, params, params[point:])
        if kind == KERNEL:
            score += params[point + k] * math.exp(-distance)
        elif params[point + k] < 0:
            to_left = min(to_left, distance)
        else:
            to_right = min(to_right, distance)
    return score if kind == KERNEL else to_left - to_right
