"""The published measures of a single row. Each runs from 0 to 1, and higher is harder.

The catalogue has each one's formula and source.
"""

from itertools import product

import numpy as np
from scipy.special import softmax
from sklearn.tree import DecisionTreeClassifier

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.threads import spans
from woodgrain.complexity.engine.encoded import EncodedProblem
from woodgrain.complexity.engine.kd_tree import KDTree
from woodgrain.complexity.engine.neighbourhood import Neighbourhood

Measures = dict[str, Floats]

_CELLS_AT_ONCE = 50_000
_PRUNED_LEAF = 5  # the fewest rows in a leaf of the pruned tree
_LEAST_VARIANCE = 1e-3  # of a column's whole variance, so that a constant class rules nothing out


def of_neighbours(near: Neighbourhood) -> Measures:
    enemies, k = near.enemies_among(near.neighbours)
    friend, enemy = near.friend_distances, near.enemy_distances
    size = near.counts[near.labels]
    holders = np.concatenate(list(map(KDTree.holder_counts, near.kd_trees, near.by_class(enemy))))
    widest = np.concatenate([kd_tree.farthest_distances() for kd_tree in near.kd_trees])
    with np.errstate(invalid="ignore", divide="ignore"):
        radius = np.where(enemy > 0, np.minimum(enemy / widest, 1), 0)
        ratio = np.where(np.isinf(friend), 1, np.nan_to_num(friend / (friend + enemy), nan=0.5))
    found = {
        "kDN": enemies / k,
        "N1": near.crossings / np.bincount(near.tree.ravel()),
        "N2": ratio,
        "LSC": 1 - near.local_sets / size,
        "LSR": 1 - radius,
        "usefulness": 1 - holders / np.maximum(size - 1, 1),
        "harmfulness": np.bincount(near.enemies, minlength=len(near)) / (len(near) - size),
    }
    return {name: near.in_given_order(values) for name, values in found.items()}


def of_ranges(data: EncodedProblem) -> Measures:
    """Where the row's cells lie in the intervals that its class shares with each other class."""
    lows, highs = np.array([(part.low, part.high) for part in data.moments]).transpose(1, 0, 2)
    found = np.zeros((4, len(data.problem)))
    for label, own in enumerate(data.moments):
        others, whole = np.delete(np.arange(len(lows)), label), data.cells[label]
        for block, some in product(_blocks(*whole.shape), _blocks(len(others), whole.size)):
            rows, cells = data.rows.classes[label].rows[block], whole[block]
            low = np.maximum(own.low, lows[others[some], None])
            high = np.minimum(own.high, highs[others[some], None])
            inside = (low <= cells) & (cells <= high)  # other classes × rows × columns
            # Halves cannot overflow. Where the ranges do not meet, this is the gap between them.
            width, offset = np.abs(high / 2 - low / 2), np.abs(cells / 2 - (low / 4 + high / 4))
            closeness = np.divide(width, width + offset, out=inside.astype(float), where=width > 0)
            by_other = inside.mean(2), closeness.min(2), closeness.mean(2), closeness.max(2)
            found[:, rows] += np.sum(by_other, axis=1)
    return dict(zip(("F1", "F2", "F3", "F4"), found / (len(lows) - 1), strict=True))


def of_likelihoods(data: EncodedProblem) -> Measures:
    """Naive Bayes, with equal priors."""
    X, y, parts = data.encoded, data.problem.labels, data.moments
    rows, scaled = np.arange(len(y)), np.ldexp(X, -parts[0].exponent)
    varied = np.ptp(scaled, axis=0) > 0
    floor = _LEAST_VARIANCE * scaled.var(axis=0)[varied]
    fit = np.zeros((len(y), len(parts)))
    for label, part in enumerate(parts):
        variance = part.scatter[varied] / part.rows + floor
        mean, spread = part.mean[varied], np.log(variance).sum()
        for block in _blocks(*X.shape):
            steps = (scaled[block, varied] - mean) ** 2 / variance
            fit[block, label] = -(steps.sum(axis=1) + spread) / 2
    likelihood = softmax(fit, axis=1)
    own = likelihood[rows, y]
    likelihood[rows, y] = 0
    return {"CL": 1 - own, "CLD": (1 - own + likelihood.max(axis=1)) / 2}


def of_trees(data: EncodedProblem) -> Measures:
    """Where the row lands in a decision tree of single-column cuts."""
    y = data.problem.labels
    # The tree works in float32, which ranks survive and a large offset does not.
    ranks = np.empty(data.encoded.shape, np.float32, order="F")
    for own, cells in zip(ranks.T, data.encoded.T, strict=True):
        own[:] = np.unique(cells, return_inverse=True)[1]

    def leaves(fewest: int) -> tuple[Ints, Floats, Floats]:
        model = DecisionTreeClassifier(
            criterion="entropy", min_samples_leaf=fewest, random_state=data.settings.seed % 2**32
        )
        leaf = model.fit(ranks, y).apply(ranks)
        depth = model.tree_.compute_node_depths()[leaf] - 1
        return np.bincount(leaf)[leaf], model.tree_.value[leaf, 0, y], depth / max(depth.max(), 1)

    size, _, depth = leaves(1)
    _, share, pruned_depth = leaves(_PRUNED_LEAF)
    return {"DS": 1 - size / size.max(), "DCP": 1 - share, "TD_U": depth, "TD_P": pruned_depth}


def of_classes(data: EncodedProblem) -> Measures:
    shares = data.problem.shares[data.problem.labels]
    return {"MV": 1 - shares / shares.max(), "CB": 1 - shares}


def of_targets(data: EncodedProblem, near: Neighbourhood) -> Measures:
    """The row's own term in four measures of a numeric target."""
    (kd_tree,), y, rows = near.kd_trees, near.target, len(near)
    steps = np.abs(y[near.tree[:, 0]] - y[near.tree[:, 1]])
    lengths = kd_tree.segment_lengths() / (kd_tree.space.diameter or 1.0)
    given = np.argsort(kd_tree.members.rows)

    def mean_over(ends: Ints, values: Floats) -> Floats:
        return np.bincount(ends.ravel(), np.tile(values, 2), rows) / np.bincount(ends.ravel())

    return {
        "L1": np.minimum(np.abs(data.residuals), 1)[given],
        "S1": near.in_given_order(mean_over(near.tree.T, steps)),
        "S2": mean_over(kd_tree.members.ends, lengths)[given],
        "S3": near.in_given_order(np.abs(y[near.nearest(near.neighbours)].mean(axis=1) - y)),
    }


def _blocks(count: int, cells_in_each: int) -> list[slice]:
    """Few enough at a time to stay in the cache."""
    return spans(count, max(1, _CELLS_AT_ONCE // cells_in_each))
