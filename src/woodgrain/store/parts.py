"""The stored form of what models are made of: classes, notation and trees."""

from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from woodgrain._base.arrays import Array
from woodgrain._base.errors import InputError
from woodgrain._base.results import plain
from woodgrain._kernels.trees.structures import NODE, Forest
from woodgrain.evaluation.expected import Expected
from woodgrain.evaluation.scores import scores_for
from woodgrain.models.centring import Centring
from woodgrain.models.intervals import Intervals
from woodgrain.reading.notation import Notation
from woodgrain.store.checks import check_trees, checked_array, checked_texts, require
from woodgrain.store.fields import Fields, Stored, form
from woodgrain.tree.trees import Trees


def dump_classes(classes: Array) -> Any:
    if classes.dtype != object:
        return classes
    for label in classes:
        if not isinstance(label, str | Real):
            raise InputError(f"A model file holds labels that are text or numbers, not {label!r}.")
    return classes.tolist()


def read_classes(stored: Any) -> Array:
    if isinstance(stored, list):
        require(all(isinstance(label, str | Real) for label in stored), "a class is not a label")
        stored = np.array(stored, dtype=object)
    require(
        stored.ndim == 1 and 0 < len(set(stored)) == len(stored), "its classes are not distinct"
    )
    return stored


@form.register
def _notation(notation: Notation, file: Fields) -> None:
    file.field("decimal", lambda mark: mark)
    require(notation.decimal in (None, ".", ","), "its decimal mark is unknown")
    file.field("missing", checked_texts)
    file.field("day_first", bool, optional=True)


@form.register
def _expected(expected: Expected, file: Fields, task: str) -> None:
    def by_score(field: str, read: Any) -> Any:
        names = scores_for(task)
        return file.field(field, lambda s: {n: read(s[n]) for n in names if n in s}, plain)

    def number(stored: Any) -> float:
        return np.nan if stored is None else float(stored)

    scores, baselines = by_score("scores", number), by_score("baselines", number)
    intervals = by_score("intervals", lambda ends: (number(ends[0]), number(ends[1])))
    whole = file.field("scoring", str) in scores and [*scores] == [*baselines] == [*intervals]
    require(whole, "it lacks an expected score")
    file.field("rows", int)
    file.field("held_out", str)


@form.register
def _centring(centring: Centring, file: Fields, width: int) -> None:
    file.array("centre", width)
    require(0 < file.field("size", float) < np.inf, "its scale is impossible")


@form.register
def _intervals(intervals: Intervals, file: Fields, width: int) -> None:
    trees = file.field("trees", lambda stored: read_trees(stored, width + 1, 0), dump_trees)
    scores, least = file.array("scores", None), file.field("least", float)
    rising = len(scores) and (np.diff(scores, prepend=0) >= 0).all()
    possible = rising and 0 < least < np.inf and file.field("rows", int) > 0 and not trees.n_summed
    require(possible, "its intervals are impossible")
    file.field("signed", bool)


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
    check_trees(trees, width)
    return trees
