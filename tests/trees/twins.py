"""Slow, literal twins of the tree kernels, written from their definitions."""

import itertools
import math

import numpy as np


def ho_cut(X, y, weights, unit):
    """Which rows Ho's cut puts on the side of the heaviest class, or None if there is no cut."""
    Z = X / unit
    mass = {c: weights[y == c].sum() for c in np.unique(y)}
    mean = {c: np.average(Z[y == c], axis=0, weights=weights[y == c]) for c in mass}
    a = max(mass, key=mass.get)

    def between(c):
        return round(mass[c] / (mass[a] + mass[c]) * ((mean[c] - mean[a]) ** 2).sum(), 11)

    b = max((c for c in mass if c != a), key=between)
    line = mean[b] - mean[a]
    if np.abs(line).max() < 1e-12:
        return None
    # Along the line, a's centroid is at 0 and b's at 1.
    places = np.round((Z - mean[a]) @ line / (line @ line), 10)
    marks = sorted({0.0, 1.0, *places[(places > 0) & (places < 1)]})
    cuts = [(low + high) / 2 for low, high in itertools.pairwise(marks)]

    def badness(cut):
        wrong = weights[((y == a) & (places > cut)) | ((y == b) & (places <= cut))].sum()
        return round(wrong, 9), round(abs(cut - 0.5), 8)

    least = min(map(badness, cuts))
    return [places <= cut for cut in cuts if badness(cut) == least]


def impurity(y, weights, criterion):
    if criterion == "variance":
        return weights @ (y - np.average(y, weights=weights)) ** 2
    total = weights.sum()
    shares = [weights[y == c].sum() / total for c in np.unique(y)]
    if criterion == "entropy":
        return -total * sum(p * math.log(p) for p in shares)
    return total * (1 - (sum(p * p for p in shares) if criterion == "gini" else max(shares)))


def gain(left, y, weights, criterion="entropy"):
    parts = [impurity(y[side], weights[side], criterion) for side in (left, ~left)]
    return impurity(y, weights, criterion) - sum(parts)


def best_gain(scores, y, weights, criterion="entropy", min_leaf=1):
    sides = [scores <= value for value in np.unique(scores)]
    allowed = [left for left in sides if min(left.sum(), (~left).sum()) >= min_leaf]
    return max((gain(left, y, weights, criterion) for left in allowed), default=-np.inf)


def score(kind, x, params):
    """The score of the cells `x` under a cut: linear, box, polytope, ball, kernel or Voronoi."""
    k = len(x)
    if kind == 0:
        return sum(float(w) * float(v) for w, v in zip(params, x, strict=True))
    if kind == 1:
        return max(*(params[:k] - x), *(x - params[k:]))
    if kind == 2:
        return max(score(0, x, face[:k]) - face[k] for face in params.reshape(-1, k + 1))
    if kind == 3:
        return (((x - params[k:]) / params[:k]) ** 2).sum()
    points = params[k:].reshape(-1, k + 1)
    distances = (((x - points[:, :k]) / params[:k]) ** 2).sum(axis=1)
    if kind == 4:
        return points[:, k] @ np.exp(-distances)
    return distances[points[:, k] < 0].min() - distances[points[:, k] > 0].min()


def path(tree, x):
    """The nodes that one row passes in a single tree."""
    nodes = [0]
    while child := tree.arrays.nodes["child"][nodes[-1]]:
        kind, columns, params, threshold = tree.cut(nodes[-1])
        nodes.append(int(child + (score(kind, x[columns], params) > threshold)))
    return nodes


def boosted(booster, x):
    """One row's sums over trees that are given as `imported_trees` takes them."""
    sums, first = np.zeros(booster["n_outputs"]), 0
    for size, output in zip(booster["sizes"], booster["outputs"], strict=True):
        node = first
        while booster["left"][node] >= 0:
            value, words = x[booster["column"][node]], booster["level_sets"].get(node)
            if words is not None:
                bits = sum(int(word) << 32 * place for place, word in enumerate(words))
                left = 0 <= value < 1000 and bits >> int(value) & 1
            elif math.isnan(value):
                left = booster["missing_left"][node]
            else:
                left = value <= booster["threshold"][node]
            node = first + booster["left" if left else "right"][node]
        sums[output] += booster["values"][node]
        first += size
    return sums


def smoothed_shares(counts, smoothing):
    """The answer at the end of a path with these class counts."""
    shares = counts[0] / counts[0].sum()
    for parent, child in itertools.pairwise(counts):
        step = child / child.sum() - parent / parent.sum()
        shares = shares + step / (1 + smoothing / parent.sum())
    return shares


def forward_selection(X, y, most, entry):
    """The columns that stepwise regression of the class indicators takes, in order."""
    targets = np.column_stack([(y == c) / np.sqrt(np.mean(y == c)) for c in np.unique(y)])

    def unexplained(columns):
        design = np.column_stack([np.ones(len(y)), X[:, columns]])
        return ((targets - design @ np.linalg.lstsq(design, targets)[0]) ** 2).sum()

    taken = []
    while len(taken) < min(most, X.shape[1]):
        best = min(set(range(X.shape[1])) - set(taken), key=lambda j: unexplained([*taken, j]))
        rest = unexplained([*taken, best])
        if len(taken) > 1 and (unexplained(taken) - rest) * len(y) < entry * rest:
            break
        taken.append(best)
    return taken


def splitmix(seed):
    """The stream of uniform numbers that starts from `seed`."""
    while True:
        bits = seed = (seed + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        yield ((bits ^ bits >> 31) >> 11) / 2**53
