"""What a node answers: its class shares or its mean, smoothed along the path from the root.

With `smoothing`, the step from a parent of weight n to its child is shrunk by n / (n + smoothing),
so that cuts made on few rows move the answer less. An empty node answers as its parent does.
"""

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, subroutine
from woodgrain._kernels.trees.predictor import NO_LEAF
from woodgrain._kernels.trees.split_gain import total


@entry
def node_values(
    starts: Array, nodes: Array, counts: Floats, sums: Floats, smoothing: float, out: Floats
) -> None:
    """Each node's answer, from weighted `sums` of the target, which for classes are `counts`."""
    for tree in range(len(starts) - 1):
        root = starts[tree, 0]
        for parent in range(root, starts[tree + 1, 0]):
            weight = total(counts[parent])
            if parent == root:
                for c in range(sums.shape[1]):
                    out[root, c] = sums[root, c] / weight
            if nodes[parent]["child"] == 0:
                continue
            for child in range(root + nodes[parent]["child"], root + nodes[parent]["child"] + 2):
                own = total(counts[child])
                for c in range(sums.shape[1]):
                    if own == 0:
                        out[child, c] = out[parent, c]
                    elif smoothing == 0:
                        out[child, c] = sums[child, c] / own
                    else:
                        step = sums[child, c] / own - sums[parent, c] / weight
                        out[child, c] = out[parent, c] + step * weight / (weight + smoothing)


@entry
def add_sparse_votes(
    roots: Array,
    parents: Array,
    weights: Floats,
    ends: Array,
    labels: Array,
    counts: Floats,
    smoothing: float,
    leaves: Array,
    order: Array,
    paths: Array,
    sums: Floats,
    votes: Floats,
) -> None:
    """Add the answers of `leaves` (trees × rows) to `votes`, with no array of nodes × classes.

    `ends`, `labels` and `counts` are a CSR matrix of the nodes' class weights. An answer is a mean
    of the shares on its path: each node counts as much as the step to it, less the step from it.

    Rows are taken in each tree's `order`, so that neighbours share most of a path. `sums[d]` holds
    the part of the answer that comes from the first d nodes of the last row's path.
    """
    path, unseen = paths[0], paths[1]
    for tree in range(len(leaves)):
        depth = 0
        for row in order[tree]:
            if leaves[tree, row] == NO_LEAF:
                continue
            leaf, own, step = roots[tree] + leaves[tree, row], votes[row], 1.0
            while weights[leaf] == 0:
                leaf = parents[leaf]
            if smoothing > 0 and leaf != roots[tree]:
                node, n_unseen = leaf, 0
                while node != roots[tree]:
                    node = parents[node]
                    while depth and path[depth - 1] > node:  # a parent comes before its children
                        depth -= 1
                    if depth and path[depth - 1] == node:
                        break
                    unseen[n_unseen], n_unseen = node, n_unseen + 1
                for i in range(n_unseen):
                    node = path[depth] = unseen[n_unseen - 1 - i]
                    above, below, depth = sums[depth], sums[depth + 1], depth + 1
                    for c in range(len(own)):
                        below[c] = above[c]
                    step = _step(weights[parents[node]], smoothing) if depth > 1 else 1.0
                    share = step - _step(weights[node], smoothing)
                    _add_counts(ends, labels, counts, node, share / weights[node], below)
                for c in range(len(own)):
                    own[c] += sums[depth, c]
                step = _step(weights[parents[leaf]], smoothing)
            _add_counts(ends, labels, counts, leaf, step / weights[leaf], own)


@subroutine
def _step(weight: float, smoothing: float) -> float:
    return weight / (weight + smoothing)


@subroutine
def _add_counts(
    ends: Array, labels: Array, counts: Floats, node: int, factor: float, out: Floats
) -> None:
    for i in range(ends[node], ends[node + 1]):
        out[labels[i]] += factor * counts[i]
