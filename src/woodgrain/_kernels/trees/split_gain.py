"""How a split is scored: by its gain, the impurity that it removes times the node's weight.

For a numeric target it is half the sum of squares removed, in units of the node's own variance.
That is a log-likelihood, as entropy's gain is, so costs and tolerances mean the same for both.
"""

import math

import numpy as np

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import helper, subroutine
from woodgrain._kernels.trees.structures import ENTROPY, ERRORS, GINI, VARIANCE, Node

# Gains closer than this share of the node's weight are equal, and the earlier cut stands.
TIE = 1e-11


@subroutine
def total(values: Floats) -> float:
    result = 0.0
    for i in range(len(values)):
        result += values[i]
    return result


@subroutine
def _term(weight: float, criterion: int, xlogx: Floats) -> float:
    if criterion == GINI:
        return weight * weight
    if len(xlogx):
        return xlogx[np.uint32(weight)]
    return weight * math.log(weight) if weight > 0 else 0.0


@subroutine
def _from_terms(weight: float, terms: float, criterion: int, xlogx: Floats) -> float:
    if criterion == ENTROPY:
        return _term(weight, criterion, xlogx) - terms
    return weight - terms / weight if weight > 0 else 0.0


@subroutine
def impurity(counts: Floats, criterion: int, xlogx: Floats) -> float:
    weight = terms = most = 0.0
    for c in range(len(counts)):
        weight += counts[c]
        terms += _term(counts[c], criterion, xlogx)
        most = max(most, counts[c])
    return weight - most if criterion == ERRORS else _from_terms(weight, terms, criterion, xlogx)


@subroutine
def gain_at(node: Node, scores: Floats, threshold: float, sides: Floats) -> float:
    """The gain of one threshold, or −inf if it leaves a side too few rows."""
    classes = len(node.counts)
    for c in range(classes):
        sides[0, c] = sides[1, c] = 0
    right, moment = 0, 0.0
    for i in range(len(node.rows)):
        side = int(scores[i] > threshold)
        sides[side, node.labels[i]] += node.weights[i]
        right += side
    if min(right, len(node.rows) - right) < node.min_leaf:
        return -np.inf
    if min(total(sides[0, :classes]), total(sides[1, :classes])) < node.min_weight:
        return -np.inf
    if node.criterion == VARIANCE:
        for i in range(len(node.rows)):
            moment += node.weights[i] * node.targets[i] * (scores[i] > threshold)
        return _variance_gain(moment, sides[0, 0], sides[1, 0])
    gain = impurity(node.counts, node.criterion, node.xlogx)
    for side in range(2):
        gain -= impurity(sides[side, :classes], node.criterion, node.xlogx)
    return gain


@subroutine
def _variance_gain(moment: float, left: float, right: float) -> float:
    """From either side's weighted sum of targets, and the weights of both."""
    return moment * moment * (left + right) / (2 * left * right) if left * right > 0 else 0.0


@subroutine
def _best_for_variance(
    node: Node, keys: Floats, order: Array, tolerance: float
) -> tuple[float, int]:
    weight, min_leaf = node.counts[0], max(node.min_leaf, 1)
    most, place, left, moment = -np.inf, -1, 0.0, 0.0
    for i in range(len(node.rows) - min_leaf):
        left += node.weights[order[i]]
        moment += node.weights[order[i]] * node.targets[order[i]]
        gain = _variance_gain(moment, left, weight - left)
        allowed = i + 1 >= min_leaf and min(left, max(weight - left, 0.0)) >= node.min_weight
        if gain > most and allowed and keys[i + 1] - keys[i] > tolerance:
            most, place = gain + TIE * weight, i
    return most - TIE * weight, place


@helper
def best_threshold(
    node: Node, keys: Floats, order: Array, tolerance: float, sides: Floats
) -> tuple[float, int]:
    """The best gain over sorted scores, and the last place that then goes left (−1 if none).

    Scores within `tolerance` of each other are not told apart.
    """
    criterion, xlogx, labels, weights = node.criterion, node.xlogx, node.labels, node.weights
    if criterion == VARIANCE:
        return _best_for_variance(node, keys, order, tolerance)
    left, right = sides[0, : len(node.counts)], sides[1, : len(node.counts)]
    left_weight = left_terms = right_terms = 0.0
    for c in range(len(node.counts)):
        left[c], right[c] = 0, node.counts[c]
        right_terms += _term(right[c], criterion, xlogx)
    weight = total(node.counts)
    least, place = np.inf, -1
    min_leaf = max(node.min_leaf, 1)
    most_weight = weight - node.min_weight if node.min_weight else np.inf
    for i in range(len(labels) - min_leaf):
        label, moved = labels[order[i]], weights[order[i]]
        before, after = left[label], right[label]
        left[label], right[label] = before + moved, after - moved
        left_weight += moved
        left_terms += _term(before + moved, criterion, xlogx) - _term(before, criterion, xlogx)
        right_terms += _term(after - moved, criterion, xlogx) - _term(after, criterion, xlogx)
        if left_weight > most_weight:
            break
        if (
            keys[i + 1] - keys[i] > tolerance
            and i + 1 >= min_leaf
            and left_weight >= node.min_weight
        ):
            if criterion == ERRORS:
                rest = impurity(left, ERRORS, xlogx) + impurity(right, ERRORS, xlogx)
            else:
                rest = _from_terms(left_weight, left_terms, criterion, xlogx)
                rest += _from_terms(weight - left_weight, right_terms, criterion, xlogx)
            if rest < least:
                least, place = rest - TIE * weight, i
    return impurity(node.counts, criterion, xlogx) - least - TIE * weight, place
