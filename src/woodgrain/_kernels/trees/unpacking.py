"""Rebuild trees' nodes from the little that a model file holds of them (see `tree/stored.py`)."""

from typing import Any

from woodgrain._base.arrays import Array, Floats
from woodgrain._kernels.jit import entry, helper


@entry
def link_nodes(
    steps: Array,
    kinds: Array,
    n_columns: Array,
    n_params: Array,
    thresholds: Floats,
    starts: Array,
    nodes: Array,
) -> bool:
    """Write the cuts into `nodes`, which are all leaves so far. False if they form no trees.

    A tree's cut k has the children 2k + 1 and 2k + 2, and stands `steps` before the first of them.
    `starts` comes with where each tree's nodes start, and gets the rest.
    """
    cut = 0
    for tree in range(len(starts) - 1):
        own = nodes[starts[tree, 0] : starts[tree + 1, 0]]
        column = param = 0
        for child in range(1, len(own), 2):
            if not 0 < steps[cut] <= child or own[child - steps[cut]]["child"]:
                return False
            node = own[child - steps[cut]]
            node["threshold"], node["child"], node["kind"] = thresholds[cut], child, kinds[cut]
            node["column"], node["n_columns"] = column, n_columns[cut]
            node["param"], node["n_params"] = param, n_params[cut]
            column, param, cut = column + int(n_columns[cut]), param + int(n_params[cut]), cut + 1
        if (column | param | len(own)) >> 31:  # a node's fields would have overflowed
            return False
        starts[tree + 1, 1], starts[tree + 1, 2] = starts[tree, 1] + column, starts[tree, 2] + param
    return True


@helper
def joint_mean(left: Any, right: Any, left_weight: Any, right_weight: Any) -> Any:
    """Model files depend on every bit of this, so it is never NaN, and must not change."""
    weight = left_weight + right_weight + 1e-300
    return left * (left_weight / weight) + right * (right_weight / weight)


@entry
def fill_nodes(
    starts: Array,
    nodes: Array,
    of_leaves: Floats,
    residues: Array,
    weights: Floats,
    out: Floats,
    bits: Array,
) -> None:
    """Each node's row of `out`: a leaf's is given, and another's is the sum of its children's, or
    with `weights` their mean. Its `residues` then flip the `bits` of `out` that rounding changed.
    """
    leaf, cut = len(of_leaves), len(residues)
    for tree in range(len(starts) - 2, -1, -1):
        root = starts[tree, 0]
        for node in range(starts[tree + 1, 0] - 1, root - 1, -1):
            left = root + nodes[node]["child"]
            if left == root:
                leaf -= 1
                for c in range(out.shape[1]):
                    out[node, c] = of_leaves[leaf, c]
                continue
            cut -= 1
            for c in range(out.shape[1]):
                a, b = out[left, c], out[left + 1, c]
                if len(weights):
                    out[node, c] = joint_mean(a, b, weights[left], weights[left + 1])
                else:
                    out[node, c] = a + b
                bits[node, c] ^= residues[cut, c]
