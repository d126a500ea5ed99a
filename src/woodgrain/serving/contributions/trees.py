"""Credit for the answers of some trees, by encoded column."""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import roots_sh_legendre

from woodgrain._base.arrays import Floats, Ints
from woodgrain._base.threads import spans
from woodgrain._kernels.trees.credit import path_credit, survey_trees, tree_shap
from woodgrain.data.encoder import Encoder
from woodgrain.data.graph import TreeSum
from woodgrain.data.steps import Indicators, Lookup, OneHot
from woodgrain.models.augment import augmented
from woodgrain.serving.contributions.columns import DAMPING
from woodgrain.tree.trees import Trees

_LANES = 64  # rows that go through a tree together


class _Batch(NamedTuple):
    trees: Trees
    values: Floats  # an inner node's are the mean of its leaves'
    outputs: Ints
    depth: int
    points: Ints  # that each tree's integrals need; −1 if a cut combines columns


class TreeCredit:
    """TreeSHAP for trees whose cuts each read one player, and the path's changes for the rest.

    A player is one of the user's columns, with all that is encoded from it alone, or else an
    encoded column of several sources. Its credit goes to the first of its encoded columns.
    """

    def __init__(self, node: TreeSum) -> None:
        self._node, trees = node, node.trees
        self._players = np.append(
            _players(node.encoder), node.encoder.width + np.arange(len(node.augmented))
        )
        centre = _centre(node.encoder, node.spread)[None]
        self._centre = augmented(centre, node.augmented, node.encoder)[0]
        self._share = 1.0 if trees.n_summed else 1 / len(trees)
        # With many classes, the nodes' values of all the trees would not fit in memory.
        self._whole = [self._batch(trees)] if trees.sparse_counts is None else None
        self.base = np.zeros(trees.n_outputs)
        for batch in self._batches():
            roots = batch.values[batch.trees.arrays.starts[:-1, 0]]
            places = batch.outputs[:, None] + np.arange(roots.shape[1])
            np.add.at(self.base, places, self._share * roots)

    def credit(self, X: Floats, slopes: Floats) -> Floats:
        """Rows × encoded columns, which add up to Σ slope × (output − base)."""
        slopes, credit = np.ascontiguousarray(slopes * self._share), np.zeros(X.shape)
        for batch in self._batches():
            for points in np.unique(batch.points[batch.points > 0]).tolist():
                self._add_shapley_values(batch, points, X, slopes, credit)
            if len(oblique := np.flatnonzero(batch.points < 0)):
                trees = batch.trees.arrays, batch.values, batch.outputs, oblique
                path_credit(*trees, self._centre, self._node.spread, DAMPING, X, slopes, credit)
        own, derived = np.hsplit(credit, [self._node.encoder.width])
        for columns in self._node.augmented[:, 1:].T:
            np.add.at(own.T, columns, derived.T / 2)
        return own

    def _add_shapley_values(
        self, batch: _Batch, points: int, X: Floats, slopes: Floats, credit: Floats
    ) -> None:
        which, levels = np.flatnonzero(batch.points == points), batch.depth + 1
        trees = batch.trees.arrays, batch.trees.weights, self._players, batch.values, batch.outputs
        scratch = (
            np.zeros((3, levels), np.int64),
            np.zeros(X.shape[1], np.int64),
            np.zeros(levels),
            np.zeros((2, levels, _LANES)),
            np.zeros((2, levels, points, _LANES)),
        )
        for span in spans(len(X), _LANES):
            rows = np.arange(span.start, span.stop, dtype=np.uint32)
            gains = np.zeros((X.shape[1], len(rows)))
            tree_shap(*trees, which, _rule(points), X, rows, slopes[span].T.copy(), *scratch, gains)
            credit[span] += gains.T

    def _batches(self) -> Iterable[_Batch]:
        trees = self._node.trees
        return self._whole or (self._batch(trees[t]) for t in range(len(trees)))

    def _batch(self, trees: Trees) -> _Batch:
        values, shapes = trees.values.copy(), np.zeros((len(trees), 2), np.int64)
        scratch = np.empty((4, len(values)), np.int64)
        survey_trees(trees.arrays, trees.weights, self._players, values, scratch, shapes)
        depths, players = shapes.T
        exact = players >= 0
        outputs = trees.output_of_tree
        points = np.where(exact, (players + 1) // 2, -1)
        return _Batch(trees, values, outputs, int(depths[exact].max(initial=0)), points)


@cache
def _rule(points: int) -> Floats:
    return np.array(roots_sh_legendre(points))


def _players(encoder: Encoder) -> Ints:
    first: dict[object, int] = {}
    keys = (step.sources if len(step.sources) == 1 else step for step in encoder.step_of)
    return np.array([first.setdefault(key, place) for place, key in enumerate(keys)], np.int64)


def _centre(encoder: Encoder, spread: Floats) -> Floats:
    """Each encoded column's median, or for a 0/1 column its share of the training rows."""
    centre = np.zeros(encoder.width)
    for step, span in encoder.spans.items():
        if isinstance(step, Indicators):
            # A share p has a spread of 2p(1 − p). Only the commonest level can be the larger root.
            shares = (1 - np.sqrt(np.maximum(1 - 2 * spread[span], 0))) / 2
            if isinstance(step, OneHot) and 1 - shares.sum() > 0.5 - shares.max():
                shares[shares.argmax()] = 1 - shares.max()
            centre[span] = shares
        else:
            centre[span] = step.values[-1] if isinstance(step, Lookup) else getattr(step, "fill", 0)
    return np.nan_to_num(centre)
