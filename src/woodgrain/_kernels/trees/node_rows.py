"""Gather a node's rows for the split rules: their weights, and their classes or numbers."""

import math

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import helper, subroutine
from woodgrain._kernels.trees.sampling import below
from woodgrain._kernels.trees.structures import VARIANCE, Node, Work


@helper
def count_classes(node: Node, y: Array, row_weights: Floats) -> int:
    """Fill the node's labels, weights and counts. Returns how many classes it has."""
    rows, labels, weights, counts = node.rows, node.labels, node.weights, node.counts
    if len(counts) == 2:  # two sums fit in registers, and so never wait for memory
        first = second = 0.0
        for i in range(len(rows)):
            label, weight = y[rows[i]], row_weights[rows[i]]
            labels[i], weights[i] = label, weight
            own = weight * label
            first, second = first + (weight - own), second + own
        counts[0], counts[1] = first, second
        return int(first > 0) + int(second > 0)
    for c in range(len(counts)):
        counts[c] = 0
    for i in range(len(rows)):
        label, weight = y[rows[i]], row_weights[rows[i]]
        labels[i], weights[i] = label, weight
        counts[label] += weight
    classes = 0
    for c in range(len(counts)):
        classes += counts[c] > 0
    return classes


@subroutine
def drop_absent_classes(labels: Array, counts: Floats, places: Array) -> None:
    """Renumber the classes that are present from 0, so that the others cost a rule nothing."""
    present = 0
    for c in range(len(counts)):
        places[c], counts[present] = present, counts[c]
        present += counts[c] > 0
    for i in range(len(labels)):
        labels[i] = places[labels[i]]


@helper
def standardise_targets(node: Node, y: Floats, row_weights: Floats) -> tuple[float, float]:
    """Fill the node's labels, targets, weights and count. Returns their mean and variance."""
    rows, labels, targets, weights = node.rows, node.labels, node.targets, node.weights
    origin = y[rows[0]]  # so that equal numbers have exactly their own mean, and no variance
    weight = mean = variance = 0.0
    for i in range(len(rows)):
        labels[i], targets[i], weights[i] = 0, y[rows[i]] - origin, row_weights[rows[i]]
        weight += weights[i]
        mean += weights[i] * targets[i]
    mean /= weight
    for i in range(len(rows)):
        variance += weights[i] * (targets[i] - mean) ** 2
    variance /= weight
    stretch = 1 / math.sqrt(variance)
    for i in range(len(rows)):
        targets[i] = (targets[i] - mean) * stretch
    node.counts[0] = weight
    return origin + mean, variance


@subroutine
def thin_rows(node: Node, work: Work, wanted: int, sample: Array) -> int:
    """Put about `wanted` of the node's rows in `sample`, and return their number.

    Each class has an equal share of the sample, or all its rows. It gives a random one from each
    run of `step` rows, with `step` times the weight. The node's other arrays are changed to match.
    """
    labels, targets, weights, counts = node.labels, node.targets, node.weights, node.counts
    step, ahead, behind = work.sides[0], work.sides[1], work.sides[3]
    present = size = 0
    for c in range(len(counts)):
        present += counts[c] > 0
        step[c] = counts[c] = 0
    for i in range(len(labels)):
        step[labels[i]] += 1
    for c in range(len(counts)):
        step[c] = max(1, int(step[c] * min(present, wanted) / wanted))
        ahead[c] = behind[c] = below(work.random, int(step[c]))
    moment = 0.0
    for i in range(len(labels)):
        c = labels[i]
        ahead[c] -= 1
        if ahead[c] < 0:
            place = below(work.random, int(step[c]))
            ahead[c], behind[c] = step[c] - 1 - behind[c] + place, place
            sample[size], labels[size], weights[size] = node.rows[i], c, weights[i] * step[c]
            counts[c] += weights[size]
            if node.criterion == VARIANCE:
                targets[size] = targets[i]
                moment += weights[size] * targets[i]
            size += 1
    for i in range(size if node.criterion == VARIANCE else 0):
        targets[i] -= moment / counts[0]
    return size
