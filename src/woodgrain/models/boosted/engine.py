"""One LightGBM booster: growing its trees, and reading them back. Only fitting imports LightGBM."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain.data.steps import Ordinal, Step
from woodgrain.models.boosted.losses import Loss
from woodgrain.tree.importing import imported_trees
from woodgrain.tree.trees import Trees

_QUIET = {"verbosity": -1}
_FIXED = {
    **_QUIET,
    "metric": "None",
    "boost_from_average": False,
    "feature_pre_filter": False,
    # These three keep LightGBM's sums in one order on any number of threads.
    "deterministic": True,
    "force_col_wise": True,
    "is_enable_sparse": False,
}
# The bits of a cut's `decision_type` in LightGBM's model text.
_ON_LEVELS, _GAPS_LEFT = 1, 2


class Booster:
    """Learns from the `train` rows of some encoded columns, and follows the `test` rows."""

    def __init__(
        self,
        columns: dict[Step, Floats],
        loss: Loss,
        train: Ints,
        test: Ints,
        params: dict[str, Any],
    ) -> None:
        import lightgbm

        self.steps, self.loss, self.test = list(columns), loss, test
        params = {**_FIXED, **loss.params, **params}
        self._threads = {"num_threads": params["num_threads"]}
        categories = [j for j, step in enumerate(self.steps) if isinstance(step, Ordinal)]

        def dataset(X: Floats, rows: Ints, weights: Floats, reference: Any = None) -> Any:
            return lightgbm.Dataset(
                X,
                loss.labels[rows],
                reference,
                weights,
                init_score=np.repeat(loss.start, len(rows)),
                categorical_feature=categories,
                params=params,
            )

        X, weights = _taken(columns, train), loss.weights[train]
        self._has_gaps = np.array([np.isnan(column).any() for column in X.T])
        if params.get("extra_trees"):
            # LightGBM never draws the cut below a column's last bin, so a column of 1s and 2s would
            # go unused. A weightless row of gaps makes that bin an empty one.
            X = np.vstack([X, np.full(len(columns), np.nan)])
            train, weights = np.append(train, train[0]), np.append(weights, 0)
        learnt = dataset(X, train, weights)
        self._booster = lightgbm.Booster(params, learnt)
        self._booster.add_valid(
            dataset(_taken(columns, test), test, loss.weights[test], learnt), ""
        )

    def advance(self, rounds: int, new_thread: bool = False) -> Floats:
        """Boost for some more rounds. Returns the predictions for the test rows."""
        if new_thread:
            import lightgbm

            # Its verbosity belongs to the thread, and is set only when parameters are read.
            lightgbm.Dataset(np.zeros((1, 1)), params=_QUIET | self._threads).construct()
        for _ in range(rounds):
            self._booster.update()
        return _predictions(self._booster.eval_valid)

    def fitted(self) -> Floats:
        """The predictions for the training rows."""
        return _predictions(self._booster.eval_train)

    def gains(self) -> dict[Step, float]:
        return dict(zip(self.steps, self._booster.feature_importance("gain"), strict=True))

    def trees(self, rounds: int, places: Sequence[int], share: float) -> Trees:
        """The first rounds' trees, times `share`. `places` has the model's column for each step."""
        text = self._booster.model_to_string(num_iteration=rounds)
        return _read_trees(text, np.array(places), self._has_gaps, self.loss, share)


def _taken(columns: dict[Step, Floats], rows: Ints) -> Floats:
    X = np.empty((len(rows), len(columns)), order="F")
    for j, column in enumerate(columns.values()):
        X[:, j] = column[rows]
    return X


def _predictions(evaluate: Any) -> Floats:
    """LightGBM keeps its predictions up to date, but shows them only to a metric."""
    seen = []

    def metric(predicted: Floats, _: Any) -> tuple[str, float, bool]:
        seen.append(predicted.copy())
        return "", 0.0, False

    evaluate(metric)
    return seen[0]


def _read_trees(text: str, places: Ints, has_gaps: Array, loss: Loss, share: float) -> Trees:
    """From LightGBM's model text, in which a tree lists its cuts, and then its leaves."""

    def lines(key: str) -> list[str]:
        return re.findall(f"\n{key}=(.*)", text)

    def numbers(key: str, dtype: Any = np.int64) -> Array:
        return np.fromstring(" ".join(filter(None, lines(key))), dtype, sep=" ")

    cuts = numbers("num_leaves") - 1
    sizes = 2 * cuts + 1
    tree, firsts = np.repeat(np.arange(len(cuts)), sizes), np.cumsum(sizes) - sizes
    is_cut = np.arange(len(tree)) - firsts[tree] < cuts[tree]
    inner = np.flatnonzero(is_cut)

    def of_cuts(values: Array, in_leaves: Any = 0) -> Array:
        spread = np.full(len(tree), in_leaves, values.dtype)
        spread[inner] = values
        return spread

    # Leaf k is written as the child −(k + 1).
    left, right = (
        np.where(child < 0, cuts[tree[inner]] + ~child, child)
        for child in map(numbers, ("left_child", "right_child"))
    )
    lefts, rights = firsts[tree[inner]] + left, firsts[tree[inner]] + right
    rows, sums = np.zeros((2, len(tree)))
    rows[~is_cut] = np.maximum(numbers("leaf_count"), 1)
    sums[~is_cut] = rows[~is_cut] * numbers("leaf_value", float)
    while not np.array_equal(rows[inner], below := rows[lefts] + rows[rights]):
        rows[inner], sums[inner] = below, sums[lefts] + sums[rights]

    column, kind = numbers("split_feature"), numbers("decision_type")
    threshold, on_levels = numbers("threshold", float), kind & _ON_LEVELS > 0
    # LightGBM would take a gap as 0 in a column that had none. It goes with most rows instead.
    gaps_left = np.where(has_gaps[column], kind & _GAPS_LEFT > 0, rows[lefts] >= rows[rights])
    words = numbers("cat_threshold", np.uint32)
    lengths = np.diff(numbers("cat_boundaries"))  # each tree's start again from 0
    ends = np.cumsum(np.append(0, lengths[lengths > 0])).tolist()
    sets = [words[start:stop] for start, stop in pairwise(ends)]
    return imported_trees(
        sizes,
        of_cuts(left, -1),
        of_cuts(right, -1),
        of_cuts(places[column]),
        of_cuts(_midpoints(threshold)),
        of_cuts(gaps_left),
        dict(zip(inner[on_levels].tolist(), sets, strict=True)),
        rows,
        sums / rows * (loss.unit * share),
        np.resize(loss.outputs, len(cuts)),
        len(loss.intercept),
    )


def _midpoints(thresholds: Floats) -> Floats:
    """Thresholds fit to print: LightGBM writes 2.5 as 2.5000000000000004, and 0 as 1e-35."""
    return np.where(np.abs(thresholds - 1e-35) < 1e-36, 0, np.nextafter(thresholds, -np.inf))
