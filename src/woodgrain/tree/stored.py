"""Fitted trees as a model file holds them."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array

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
from woodgrain.tree.trees import Trees


def dump_trees(trees: Trees) -> Stored:
    starts, nodes, counts, columns, params = trees.arrays
    return {
        "starts": starts,
        "nodes": {field: nodes[field] for field in NODE.names or ()},
        "counts": counts,
        "columns": columns,
        "params": params,
        "smoothing": float(trees.smoothing),
        **({} if trees.means is None else {"means": trees.means}),
        **({} if trees.outputs is None else {"outputs": trees.outputs, "summed": trees.n_summed}),
        **({} if trees.sparse_counts is None else {"held": _dump_sparse(trees.sparse_counts)}),
    }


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
    nodes = np.empty(len(counts), NODE)
    for field in NODE.names or ():
        nodes[field] = checked_array(stored["nodes"][field], field, NODE[field], len(nodes))
    arrays = Forest(
        checked_array(stored["starts"], "starts", np.int64, None, 3),
        nodes,
        counts,
        checked_array(stored["columns"], "columns", np.uint32, None),
        checked_array(stored["params"], "params", np.float64, None, finite=False),
    )
    trees = Trees(arrays, float(stored["smoothing"]))
    if "held" in stored:
        trees = replace(trees, sparse_counts=_read_sparse(stored["held"], len(nodes), classes))
    elif "means" in stored:
        trees = replace(trees, means=checked_array(stored["means"], "means", float, len(nodes)))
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
    _check_trees(trees, width)
    return trees


def _check_trees(trees: Trees, width: int) -> None:
    starts, nodes, counts, columns, params = trees.arrays
    require(len(starts) > 1 and not starts[0].any() and (starts >= 0).all(), "it has no trees")
    sizes = np.diff(starts, axis=0)
    require(
        (sizes >= (1, 0, 0)).all() and tuple(starts[-1]) == (len(nodes), len(columns), len(params)),
        "its trees do not fill their arrays",
    )
    require((columns < width).all(), "a cut names a column that the model lacks")
    require(not np.isnan(params).any(), "a cut has no value")

    tree, inner = trees.tree_of_node, np.flatnonzero(nodes["child"])
    cuts = {field: nodes[field][inner].astype(np.int64) for field in (NODE.names or ())[1:]}
    first, room = starts[tree[inner], 0], sizes[tree[inner]]
    left = first + cuts["child"]
    require(((left > inner) & (cuts["child"] + 1 < room[:, 0])).all(), "a branch leaves its tree")
    reached = np.concatenate([starts[:-1, 0], left, left + 1])
    require((np.bincount(reached, minlength=len(nodes)) == 1).all(), "its branches form no tree")
    for which, part in enumerate(("column", "param"), start=1):
        start, length = cuts[part], cuts[f"n_{part}s"]
        inside = (start >= 0) & (length > 0) & (start + length <= room[:, which])
        require(inside.all(), "a cut lies outside its tree")
    k, size, kind = cuts["n_columns"], cuts["n_params"], cuts["kind"]
    whole = (
        ((kind == LINEAR) & (size == k))
        | ((kind == LEVELS) & (k == 1))
        | (np.isin(kind, (BOX, BALL)) & (size == 2 * k))
        | ((kind == POLYTOPE) & (size % (k + 1) == 0))
        | (np.isin(kind, (KERNEL, VORONOI)) & (size > k) & (size % (k + 1) == k))
    )
    require(whole.all(), "a cut is of no known kind")

    require(((counts >= 0) & (counts < 1e300)).all(), "a node has an impossible weight")
    require(counts[starts[:-1, 0]].sum(axis=1).all(), "a tree has no rows")
    if trees.sparse_counts is not None:
        held = trees.sparse_counts
        adds_up = np.allclose(held.sum(axis=1), counts[:, 0], rtol=1e-6, atol=0)
        require(adds_up and (held.data >= 0).all(), "a node has an impossible weight")
    split = counts[left] + counts[left + 1]
    require(
        np.allclose(counts[inner], split, rtol=1e-6, atol=0), "its nodes' weights do not add up"
    )
