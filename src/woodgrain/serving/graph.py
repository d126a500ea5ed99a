"""A fitted model as a small graph of operations, which contributions and export both read.

Each node stands for an array of rows × outputs. The graph's last node is the model's probabilities,
or its prediction as one output.
"""

from dataclasses import dataclass, field, replace
from functools import singledispatch
from typing import Any, TypeAlias

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain.classic.boosting import BoostedTrees
from woodgrain.data.encoder import Encoder
from woodgrain.data.estimator import TableEstimator
from woodgrain.models.auto.forest import AutoForest
from woodgrain.models.auto.regions import LIFT_FLOOR, SHARPNESS, Regions
from woodgrain.models.boosted.forest import BoostedForest
from woodgrain.models.linear import LinearRegressor
from woodgrain.models.logistic import LogisticClassifier
from woodgrain.tree.base import TreeModel
from woodgrain.tree.trees import Trees

Node: TypeAlias = "TreeSum | Linear | Softmax | Exp | Log | Weighted | Gated"

_NEVER = -1e4  # the score of a class that had no rows: finite, and its exponential is 0


@dataclass(frozen=True, eq=False)
class TreeSum:
    """`Trees.predict` of the encoded columns."""

    encoder: Encoder
    trees: Trees
    spread: Floats  # each column's mean absolute deviation in training
    augmented: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int64))  # Ho's features


@dataclass(frozen=True, eq=False)
class Linear:
    """(The encoded and scaled columns − centre) @ weights + intercept."""

    encoder: Encoder
    weights: Floats  # columns × outputs
    intercept: Floats
    centre: Floats | None = None  # the training rows' mean, if the model keeps it


@dataclass(frozen=True, eq=False)
class Softmax:
    scores: Node


@dataclass(frozen=True, eq=False)
class Exp:
    scores: Node


@dataclass(frozen=True, eq=False)
class Log:
    """log(shares + floor)."""

    shares: Node
    floor: float


@dataclass(frozen=True, eq=False)
class Weighted:
    """`bias`, plus each part times its coefficient."""

    parts: tuple[Node, ...]
    coefficients: Floats
    bias: Floats


@dataclass(frozen=True, eq=False)
class Gated:
    """The sum of the parts, each times its output of `shares`."""

    parts: tuple[Node, ...]
    shares: Node


def graph_of(model: Any, purpose: str) -> Node:
    """`purpose` completes "cannot be ...", for a model that has no graph."""
    if not isinstance(model, TableEstimator):
        raise InputError(f"Only woodgrain's own models can be {purpose}, not {model!r:.80}.")
    if not hasattr(model, "_encoder"):
        raise InputError(f"This model cannot be {purpose}: it is not fitted yet. Call fit first.")
    try:
        return _graph(model)
    except _NoGraph as error:
        raise InputError(
            f"{error} cannot be {purpose}. Trees, forests, boosted forests, linear and logistic "
            "regression, and auto's mixtures of them can."
        ) from None


def has_graph(model: Any) -> bool:
    try:
        _graph(model)
    except _NoGraph:
        return False
    return True


class _NoGraph(Exception):
    pass


@singledispatch
def _graph(model: Any) -> Node:
    raise _NoGraph(type(model).__name__)


@_graph.register
def _forest(model: TreeModel) -> Node:
    if not hasattr(model, "_trees"):
        raise _NoGraph(f"A {type(model).__name__} whose members are not Ho's trees")
    node = TreeSum(model._encoder, model._trees, model._spread)
    return replace(node, augmented=model._features) if hasattr(model, "_features") else node


@_graph.register
def _weighted_vote(model: BoostedTrees) -> Node:
    """Each leaf votes for one class, so a tree is a booster's tree for every class."""
    trees, classes = model._trees, model.n_classes_
    shares = model.estimator_weights_ / model.estimator_weights_.sum()
    votes, share = trees.values.argmax(axis=1), shares[trees.tree_of_node]
    parts = [_adding(trees, (votes == label) * share, label, classes) for label in range(classes)]
    return TreeSum(model._encoder, Trees.joined(parts), model._spread)


@_graph.register
def _booster(model: BoostedForest) -> Node:
    trees = TreeSum(model._encoder, model._trees, model._spread)
    scores = Weighted((trees,), np.ones(1), np.maximum(model._intercept, _NEVER))
    if hasattr(model, "classes_"):
        return Softmax(scores)
    scores = replace(scores, bias=model._intercept)
    return Exp(scores) if model.loss_ == "tweedie" else scores


@_graph.register
def _ridge(model: LinearRegressor) -> Node:
    return Linear(model._encoder, model.coef_[:, None], np.array([model.intercept_]))


@_graph.register
def _logistic(model: LogisticClassifier) -> Node:
    inner, (centre, size) = model.estimator_, model._centring
    weights = np.zeros((len(centre), model.n_classes_))
    intercept = np.full(model.n_classes_, _NEVER)
    intercept[inner.classes_] = 0
    if hasattr(inner, "coef_"):  # of two classes, only the second has a score
        scored = inner.classes_[-len(inner.coef_) :]
        weights[:, scored], intercept[scored] = inner.coef_.T / size, inner.intercept_
    return Softmax(Linear(model._encoder, weights, intercept, centre))


@_graph.register
def _auto(model: AutoForest) -> Node:
    parts, mixture = tuple(map(_graph, model.members_.values())), model._mixture
    shares = np.array([*model.weights_.values()])
    if model._regions is not None:
        return Gated(parts, _local_shares(model._regions, shares))
    if mixture is None:
        return Weighted(parts, shares, np.zeros(1))
    if not hasattr(model, "classes_"):
        return Weighted(parts, mixture.coefficients, mixture.bias)
    logs = tuple(map(Log, parts, mixture.floors.tolist()))
    return Softmax(Weighted(logs, mixture.coefficients, np.maximum(mixture.bias, _NEVER)))


def _local_shares(regions: Regions, overall: Floats) -> Node:
    """`Regions.shares`, as a softmax. A member that the gate never saw win has a lift of 1."""
    gate, members = regions.gate, len(overall)
    trees, everywhere = gate._trees, np.zeros(members)
    values = trees.values / len(trees)
    everywhere[gate.classes_] = values[trees.arrays.starts[:-1, 0]].sum(axis=0)
    parts = [_adding(trees, *own, members) for own in zip(values.T, gate.classes_, strict=True)]
    wins = Log(TreeSum(gate._encoder, Trees.joined(parts), gate._spread), LIFT_FLOOR)
    bias = np.log(overall) - SHARPNESS * np.log(everywhere + LIFT_FLOOR)
    return Softmax(Weighted((wins,), np.array([float(SHARPNESS)]), bias))


def _adding(trees: Trees, values: Floats, output: int, n_outputs: int) -> Trees:
    """The same cuts, as a booster's trees that add `values` to one output."""
    arrays = trees.arrays._replace(counts=trees.weights[:, None])
    return Trees(arrays, means=values, outputs=np.full(len(trees), output), n_summed=n_outputs)
