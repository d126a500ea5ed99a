"""One LightGBM booster: growing its trees, and reading them back. Only fitting imports LightGBM."""

import re
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import wraps
from itertools import pairwise
from typing import Any, NamedTuple, ParamSpec, TypeVar

import numpy as np

from woodgrain._base.arrays import Array, Floats, Ints
from woodgrain._base.errors import InputError
from woodgrain._kernels.trees.structures import ALLOWANCE
from woodgrain.data.steps import Ordinal, Step
from woodgrain.models.boosted.losses import Loss
from woodgrain.tree.importing import imported_trees
from woodgrain.tree.round_cuts import with_allowance
from woodgrain.tree.trees import Trees

P = ParamSpec("P")
R = TypeVar("R")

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
_ON_LEVELS, _MISSING_LEFT = 1, 2
_MOST_RATE = 0.4
_FEWEST_COLUMNS = 3  # for each tree
_ZERO = float(np.float32(1e-35))  # LightGBM takes anything nearer to 0 as 0


def _lightgbm() -> Any:
    try:
        import lightgbm
    except OSError as error:
        raise InputError(
            f"LightGBM, which boosts the trees, cannot be loaded: {error}. It needs OpenMP. "
            "Install that with `apt-get install libgomp1` (Debian, Ubuntu), `dnf install libgomp` "
            "(Fedora), `apk add libgomp` (Alpine) or `brew install libomp` (macOS)."
        ) from error
    return lightgbm


def _on_own_thread(method: Callable[P, R]) -> Callable[P, R]:
    """Run it on a thread of its own. LightGBM's log level belongs to the thread and cannot be read,
    so that is the one way to silence it and leave the user's as it was.
    """

    @wraps(method)
    def on_a_thread(*args: P.args, **kwargs: P.kwargs) -> R:
        with ThreadPoolExecutor(1) as pool:
            return pool.submit(method, *args, **kwargs).result()

    return on_a_thread


class Booster:
    """Learns from the `train` rows of some encoded columns, and follows the `test` rows."""

    @_on_own_thread
    def __init__(
        self,
        columns: dict[Step, Floats],
        loss: Loss,
        train: Ints,
        test: Ints,
        params: dict[str, Any],
    ) -> None:
        lightgbm = _lightgbm()
        self.steps, self.loss, self.train, self.test = list(columns), loss, train, test
        params = {**_FIXED, **loss.params, **params}
        # A tree that drew one column of two could never learn how they act together.
        drawn = max(params.get("feature_fraction", 1), _FEWEST_COLUMNS / len(self.steps))
        params["feature_fraction"] = min(drawn, 1)
        self._quiet = _QUIET | {"num_threads": params["num_threads"]}
        self._rate = params.get("learning_rate", 0.1)
        categories = [j for j, step in enumerate(self.steps) if isinstance(step, Ordinal)]

        def dataset(X: Floats, rows: Ints, weights: Floats, reference: Any = None) -> Any:
            return lightgbm.Dataset(
                X if (self._known.units == 1).all() else X / self._known.units,
                loss.labels[rows],
                reference,
                weights,
                init_score=np.repeat(loss.start, len(rows)),
                categorical_feature=categories,
                params=params,
            )

        X, weights = _taken(columns, train), loss.weights[train]
        self._known = _Columns.of(X)
        if params.get("extra_trees"):
            # LightGBM never draws the cut below a column's last bin, so a column of 1s and 2s would
            # go unused. A weightless row of NaN makes that bin an empty one.
            X = np.vstack([X, np.full(len(columns), np.nan)])
            train, weights = np.append(train, train[0]), np.append(weights, 0)
        learnt = dataset(X, train, weights)

        def derivatives(predicted: Floats, _: Any) -> tuple[Floats, ...]:
            return tuple(weights * own for own in loss.derivatives(train, predicted))

        self._derivatives = derivatives if params["objective"] == "none" else None
        self._booster = lightgbm.Booster(params, learnt)
        self._booster.add_valid(
            dataset(_taken(columns, test), test, loss.weights[test], learnt), ""
        )

    @_on_own_thread
    def advance(self, rounds: int) -> Floats:
        """Boost for some more rounds. Returns the predictions for the test rows."""
        _lightgbm().Dataset(np.zeros((1, 1)), params=self._quiet).construct()  # sets the log level
        for _ in range(rounds):
            self._booster.update(fobj=self._derivatives)
        return _predictions(self._booster.eval_valid)

    def speed_up(self, factor: float) -> None:
        """Multiply the learning rate of the rounds to come."""
        self._rate = min(self._rate * factor, max(self._rate, _MOST_RATE))
        _on_own_thread(self._booster.reset_parameter)(self._quiet | {"learning_rate": self._rate})

    def fitted(self) -> Floats:
        """The predictions for the training rows."""
        return _predictions(self._booster.eval_train)[: len(self.train)]  # less any row of NaN

    def gains(self) -> dict[Step, float]:
        return dict(zip(self.steps, self._booster.feature_importance("gain"), strict=True))

    def trees(self, rounds: int, places: Sequence[int], share: float) -> Trees:
        """The first rounds' trees, times `share`. `places` has the model's column for each step."""
        text = self._booster.model_to_string(num_iteration=rounds)
        return _read_trees(text, np.array(places), self._known, self.loss, share)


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


def _read_trees(text: str, places: Ints, known: "_Columns", loss: Loss, share: float) -> Trees:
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
    # In a column that had none, LightGBM would take a missing value as 0. It goes with most rows.
    missing_left = np.where(
        known.has_missing[column], kind & _MISSING_LEFT > 0, rows[lefts] >= rows[rights]
    )
    words = numbers("cat_threshold", np.uint32)
    lengths = np.diff(numbers("cat_boundaries"))  # each tree's start again from 0
    ends = np.cumsum(np.append(0, lengths[lengths > 0])).tolist()
    sets = [words[start:stop] for start, stop in pairwise(ends)]
    return imported_trees(
        sizes,
        of_cuts(left, -1),
        of_cuts(right, -1),
        of_cuts(places[column]),
        of_cuts(known.thresholds(column, threshold)),
        of_cuts(missing_left),
        dict(zip(inner[on_levels].tolist(), sets, strict=True)),
        rows,
        sums / rows * (loss.unit * share),
        np.resize(loss.outputs, len(cuts)),
        len(loss.intercept),
    )


class _Columns(NamedTuple):
    """What is known of the training columns, to undo how LightGBM treats 0 and missing values."""

    has_missing: Array
    units: Floats  # powers of two, which bring very small or large numbers near 1
    beside_zero: Floats  # columns × (below, above): halfway across each end of its bin for 0

    @classmethod
    def of(cls, X: Floats) -> "_Columns":
        units, beside = np.ones(X.shape[1]), np.zeros((X.shape[1], 2))
        for j, column in enumerate(X.T):
            sizes = np.abs(column)
            if (sizes := sizes[sizes > 0]).size:
                usual = np.median(sizes[:: len(sizes) // 200 + 1])
                units[j] = 1 if 1e-15 < usual < 1e15 else 2.0 ** (np.frexp(usual)[1] - 1)
            scaled = column / units[j]
            for side, end in enumerate((-_ZERO, _ZERO)):
                below, above = column[scaled <= end], column[scaled > end]
                if below.size and above.size:
                    middle = below.max() / 2 + above.min() / 2
                    beside[j, side] = middle or ALLOWANCE * (above.min() > 1e3 * ALLOWANCE)
        return cls(np.isnan(X).sum(axis=0) > 0, units, beside)

    def thresholds(self, columns: Ints, found: Floats) -> Floats:
        """In the columns' units, and fit to print: LightGBM writes 2.5 as 2.5000000000000004."""
        with np.errstate(over="ignore"):
            plain = np.nextafter(found, -np.inf) * self.units[columns]
        at_zero = np.isclose(np.abs(found), _ZERO, rtol=1e-3, atol=0)
        return with_allowance(np.where(at_zero, self.beside_zero[columns, 1 * (found > 0)], plain))
