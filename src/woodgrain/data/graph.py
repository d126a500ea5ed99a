"""A fitted model as a small graph of operations, which contributions and export both read.

Each node stands for an array of rows × outputs. The graph's last node is the model's probabilities,
or its prediction as one output.
"""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain.data.encoder import Encoder

Node: TypeAlias = (
    "TreeSum | TableSum | Linear | Softmax | Exp | Log | Clip | Exposed | Weighted | Gated"
)

NEVER = -1e4  # the score of a class that had no rows: finite, and its exponential is 0
LARGEST_LOG = 700.0  # of a prediction, which therefore stays finite


@dataclass(frozen=True, eq=False)
class TreeSum:
    """`Trees.predict` of the encoded columns."""

    encoder: Encoder
    trees: Any  # `Trees`
    spread: Floats  # each column's mean absolute deviation in training
    augmented: Ints = field(default_factory=lambda: np.zeros((0, 3), np.int64))  # Ho's features


@dataclass(frozen=True, eq=False)
class TableSum:
    """`Tables.scores` of the encoded columns."""

    encoder: Encoder
    tables: Any  # `Tables`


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
    """exp(min(scores, `LARGEST_LOG`))."""

    scores: Node


@dataclass(frozen=True, eq=False)
class Log:
    """log(shares + floor)."""

    shares: Node
    floor: float


@dataclass(frozen=True, eq=False)
class Clip:
    """Either bound may be infinite."""

    values: Node
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Exposed:
    """A rate, times one of the user's columns as it is given."""

    rate: Node
    source: int
    mean: float  # of that column in training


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
    if not hasattr(model, "_graph"):
        raise InputError(f"Only woodgrain's own models can be {purpose}, not {model!r:.80}.")
    if not hasattr(model, "_encoder"):
        raise InputError(f"This model cannot be {purpose}: it is not fitted yet. Call fit first.")
    try:
        return model._whole_graph()
    except NoGraph as error:
        raise InputError(
            f"{error} cannot be {purpose}. Trees, forests, boosted forests, additive models, "
            "linear and logistic regression, and auto's mixtures of them can."
        ) from None


def has_graph(model: Any) -> bool:
    try:
        model._whole_graph()
    except NoGraph:
        return False
    return True


class NoGraph(Exception):
    """Raised by a model that has no graph, with what it is."""
