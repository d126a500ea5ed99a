"""Fitted trees as a model file holds them.

It holds the cuts, and what the leaves hold. An inner node's counts are the sum of its children's,
and its value is their mean, so it holds only the bits in which those differ: their `residues`.
Versions 1 and 2 held every field of every node.
"""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.stored import Stored, checked_array, require
from woodgrain._kernels.trees.structures import (
    BALL,
    BOX,
    KERNEL,
    LEVELS,
    LINEAR,
    NODE,
    POLYTOPE,
    VORONOI,
    Forest,
)
from woodgrain._kernels.trees.unpacking import fill_nodes, joint_mean, link_nodes
from woodgrain.tree.trees import Trees

_ROUNDED_BITS = 24  # a value that differs from the mean in more is something else, as a quantile is


def dump_trees(trees: Trees) -> Stored:
    starts, nodes, counts, columns, params = trees.arrays
    is_leaf = nodes["child"] == 0
    inner = np.flatnonzero(~is_leaf)
    firsts = np.repeat(starts[:-1], trees.n_leaves - 1, axis=0)
    left = firsts[:, 0] + nodes["child"][inner]
    order = np.argsort(left, kind="stable")
    cuts = {field: nodes[field][inner[order]] for field in NODE.names or ()}
    stored = {
        "n_cuts": trees.n_leaves - 1,
        "steps": (left - inner)[order].astype(np.int32),
        "thresholds": cuts["threshold"],
        **{field: cuts[field] for field in ("kind", "n_columns", "n_params")},
        "columns": columns[_runs(firsts[:, 1] + cuts["column"], cuts["n_columns"])],
        "params": params[_runs(firsts[:, 2] + cuts["param"], cuts["n_params"])],
        "counts": counts[is_leaf],
        "count_residues": _residues(counts[inner], counts[left] + counts[left + 1]),
        "smoothing": float(trees.smoothing),
    }
    if (means := trees.means) is not None:
        joint = joint_mean(means[left], means[left + 1], counts[left, 0], counts[left + 1, 0])
        residues = _residues(means[inner], joint)
        if 2 * np.count_nonzero(residues >> _ROUNDED_BITS) > len(inner):
            stored["means"] = means
        else:
            stored |= {"means": means[is_leaf], "mean_residues": residues}
    if trees.outputs is not None:
        stored |= {"outputs": trees.outputs, "summed": trees.n_summed}
    if trees.sparse_counts is not None:
        stored["held"] = _dump_sparse(trees.sparse_counts)
    return stored


def _runs(starts: Ints, lengths: Array) -> Ints:
    """The places in these runs, end to end."""
    return np.arange(lengths.sum()) + np.repeat(starts + lengths - np.cumsum(lengths), lengths)


def _residues(values: Floats, foreseen: Floats) -> Array:
    return values.view(np.uint64) ^ foreseen.view(np.uint64)


def _dump_sparse(counts: Any) -> Stored:
    ends, labels = counts.indptr.astype(np.int64), counts.indices.astype(np.int32)
    return {"ends": ends, "labels": labels, "counts": counts.data}


def _read_sparse(stored: Stored, nodes: int, classes: int) -> Any:
    ends = checked_array(stored["ends"], "ends", np.int64, nodes + 1)
    counts = checked_array(stored["counts"], "counts", np.float64, ends[-1])
    labels = checked_array(stored["labels"], "labels", np.int32, ends[-1])
    require(ends[0] == 0 and (np.diff(ends) >= 0).all(), "its nodes' classes are out of order")
    require(((labels >= 0) & (labels < classes)).all(), "a node holds a class that the model lacks")
    return csr_array((counts, labels, ends), (nodes, classes))


def read_trees(stored: Stored, width: int, classes: int) -> Trees:
    """Trees over `width` columns. `classes` is 0 for a numeric target."""
    by_class = "means" not in stored and "held" not in stored
    counts = checked_array(stored["counts"], "counts", np.float64, None, classes if by_class else 1)
    columns = checked_array(stored["columns"], "columns", np.uint32, None)
    params = checked_array(stored["params"], "params", np.float64, None, finite=False)
    require((columns < width).all(), "a cut names a column that the model lacks")
    require(not np.isnan(params).any(), "a cut has no value")
    read = _read_nodes if "nodes" in stored else _read_cuts
    arrays = read(stored, counts, columns, params)
    require(arrays.counts[arrays.starts[:-1, 0]].sum(axis=1).all(), "a tree has no rows")
    trees = Trees(arrays, float(stored["smoothing"]))
    if "held" in stored:
        held = _read_sparse(stored["held"], len(arrays.nodes), classes)
        adds_up = np.allclose(held.sum(axis=1), arrays.counts[:, 0], rtol=1e-6, atol=0)
        require(adds_up and (held.data >= 0).all(), "a node has an impossible weight")
        trees = replace(trees, sparse_counts=held)
    elif "means" in stored:
        trees = replace(trees, means=_read_means(stored, arrays))
        if "outputs" in stored:
            outputs = checked_array(stored["outputs"], "outputs", np.int64, len(trees))
            trees = replace(trees, outputs=outputs, n_summed=int(stored["summed"]))
            known = trees.n_summed == classes or (trees.n_summed == 1 and classes <= 2)
            require(
                known and ((outputs >= 0) & (outputs < trees.n_summed)).all(),
                "a tree adds to a score that the model lacks",
            )
        require(not classes or trees.n_summed, "its leaves hold no classes")
    require(0 <= trees.smoothing < np.inf, "its smoothing is impossible")
    return trees


def _read_cuts(stored: Stored, of_leaves: Floats, columns: Array, params: Floats) -> Forest:
    n_cuts = checked_array(stored["n_cuts"], "n_cuts", np.int64, None)
    require(len(n_cuts) and ((n_cuts >= 0) & (n_cuts < 2**30)).all(), "it has no trees")
    count = int(n_cuts.sum())
    steps, kind, n_columns, n_params = (
        checked_array(stored[field], field, np.int32, count)
        for field in ("steps", "kind", "n_columns", "n_params")
    )
    thresholds = checked_array(stored["thresholds"], "thresholds", np.float64, count)
    _check_kinds(kind, n_columns, n_params)
    starts = np.zeros((len(n_cuts) + 1, 3), np.int64)
    starts[1:, 0] = np.cumsum(2 * n_cuts + 1)
    nodes = np.zeros(starts[-1, 0], NODE)
    linked = link_nodes(steps, kind, n_columns, n_params, thresholds, starts, nodes)
    require(linked, "its branches form no tree")
    require(tuple(starts[-1, 1:]) == (len(columns), len(params)), "a cut lies outside its tree")

    residues = stored["count_residues"]
    counts = _filled(starts, nodes, of_leaves, residues, np.zeros(0))
    arrays = Forest(starts, nodes, counts, columns, params)
    _check_counts(arrays, sums_known=not residues.any())
    return arrays


def _read_means(stored: Stored, arrays: Forest) -> Floats:
    means = checked_array(stored["means"], "means", float, None)
    if "mean_residues" in stored:
        residues, weights = stored["mean_residues"][:, None], arrays.counts.ravel()
        means = _filled(*arrays[:2], means[:, None], residues, weights).ravel()
    return checked_array(means, "means", float, len(arrays.nodes))


def _filled(
    starts: Ints, nodes: Array, of_leaves: Floats, residues: Array, weights: Floats
) -> Floats:
    cuts, width = (len(nodes) - len(starts) + 1) // 2, of_leaves.shape[1]
    require(len(of_leaves) == len(nodes) - cuts, "its trees do not fill their arrays")
    residues = checked_array(residues, "residues", np.uint64, cuts, width, finite=False)
    out = np.empty((len(nodes), width))
    fill_nodes(starts, nodes, of_leaves, residues, weights, out, out.view(np.uint64))
    return out


def _read_nodes(stored: Stored, counts: Floats, columns: Array, params: Floats) -> Forest:
    """Of versions 1 and 2."""
    starts = checked_array(stored["starts"], "starts", np.int64, None, 3)
    nodes = np.empty(len(counts), NODE)
    for field in NODE.names or ():
        nodes[field] = checked_array(stored["nodes"][field], field, NODE[field], len(nodes))
    require(len(starts) > 1 and not starts[0].any() and (starts >= 0).all(), "it has no trees")
    sizes = np.diff(starts, axis=0)
    require(
        (sizes >= (1, 0, 0)).all() and tuple(starts[-1]) == (len(nodes), len(columns), len(params)),
        "its trees do not fill their arrays",
    )
    arrays = Forest(starts, nodes, counts, columns, params)
    tree, inner = Trees(arrays).tree_of_node, np.flatnonzero(nodes["child"])
    cuts = {field: nodes[field][inner].astype(np.int64) for field in (NODE.names or ())[1:]}
    first, room = starts[tree[inner], 0], sizes[tree[inner]]
    left = first + cuts["child"]
    require(((left > inner) & (cuts["child"] + 1 < room[:, 0])).all(), "a branch leaves its tree")
    reached = np.concatenate([starts[:-1, 0], left, left + 1])
    require((np.bincount(reached, minlength=len(nodes)) == 1).all(), "its branches form no tree")
    for which, part in enumerate(("column", "param"), start=1):
        start, length = cuts[part], cuts[f"n_{part}s"]
        inside = (start >= 0) & (start + length <= room[:, which])
        require(inside.all(), "a cut lies outside its tree")
    _check_kinds(cuts["kind"], cuts["n_columns"], cuts["n_params"])
    _check_counts(arrays)
    return arrays


def _check_kinds(kind: Array, n_columns: Array, n_params: Array) -> None:
    require((n_columns > 0).all() and (n_params > 0).all(), "a cut lies outside its tree")
    others = (kind != LINEAR) | (n_params != n_columns)
    kind, k, size = (part[others].astype(np.int64) for part in (kind, n_columns, n_params))
    whole = (
        ((kind == LEVELS) & (k == 1))
        | (np.isin(kind, (BOX, BALL)) & (size == 2 * k))
        | ((kind == POLYTOPE) & (size % (k + 1) == 0))
        | (np.isin(kind, (KERNEL, VORONOI)) & (size > k) & (size % (k + 1) == k))
    )
    require(whole.all(), "a cut is of no known kind")


def _check_counts(arrays: Forest, sums_known: bool = False) -> None:
    starts, nodes, counts = arrays[:3]
    require(counts.min() >= 0 and counts.max() < 1e300, "a node has an impossible weight")
    if not sums_known:
        inner = np.flatnonzero(nodes["child"])
        left = np.repeat(starts[:-1, 0], np.diff(starts[:, 0]) // 2) + nodes["child"][inner]
        adds_up = np.allclose(counts[inner], counts[left] + counts[left + 1], rtol=1e-6, atol=0)
        require(adds_up, "its nodes' weights do not add up")
