"""The imported trees against LightGBM's own predictions."""

import sys
from types import SimpleNamespace

import numpy as np
import pytest

from woodgrain import InputError
from woodgrain.data.steps import Number, Ordinal
from woodgrain.evaluation.objectives import Objective
from woodgrain.models.boosted.engine import Booster
from woodgrain.models.boosted.losses import LogLoss, NumberLoss

ROWS = 900
STEPS = [Number(0, np.nan), Number(1, np.nan), Ordinal(2, 3), Ordinal(3, 70), Number(4, np.nan)]
PARAMS = {"num_threads": 1, "min_data_in_leaf": 3, "min_data_per_group": 2, "cat_smooth": 1}


def rows(random):
    X = np.column_stack(
        [
            random.normal(size=ROWS),
            random.integers(-2, 3, ROWS),
            random.integers(0, 3, ROWS),
            random.integers(0, 70, ROWS),
            random.integers(1, 3, ROWS),
        ]
    )
    X[:, :4][random.random((ROWS, 4)) < 0.1] = np.nan
    return X


def problem(kind):
    random = np.random.default_rng(0)
    X, weights = rows(random), random.uniform(0.5, 2, ROWS)
    filled = np.nan_to_num(X, nan=2)
    signal = filled[:, 0] - filled[:, 1] + (filled[:, 2] == 1) + filled[:, 3] % 3 + 3 * filled[:, 4]
    if isinstance(kind, int):
        return X, LogLoss(signal.argsort().argsort() * kind // ROWS, kind, weights)
    return X, NumberLoss(kind, 100 * np.exp(signal / 4), weights, Objective())


def boosted(X, loss, **params):
    every = np.arange(ROWS)
    return Booster(dict(zip(STEPS, X.T, strict=True)), loss, every, every, PARAMS | params)


@pytest.mark.parametrize("extra_trees", [False, True])
@pytest.mark.parametrize("kind", [2, 3, "squared_error", "tweedie", "huber"])
def test_the_flat_trees_predict_as_lightgbm_does(kind, extra_trees):
    X, loss = problem(kind)
    booster = boosted(X, loss, extra_trees=extra_trees, bagging_fraction=0.7, bagging_freq=1)
    followed = booster.advance(12)
    trees = booster.trees(12, range(5), 1)
    new = rows(np.random.default_rng(1))
    new[:100, 1] += 0.5 * (np.abs(new[:100, 1] + 0.5) > 1)  # on the thresholds, but those beside 0
    new[np.abs(new[:, 0]) < 0.02, 0] = 1
    own = booster._booster.predict(new, raw_score=True).reshape(ROWS, -1) * loss.unit
    assert trees.predict(new)[:, loss.outputs] == pytest.approx(own, rel=1e-12, abs=1e-12)
    assert set(trees.arrays.columns) == set(range(5))

    scores = loss.intercept + trees.predict(X)
    if kind in (2, 3):
        scores = np.exp(scores) / np.exp(scores).sum(axis=1, keepdims=True)
    expected = np.exp(scores) if kind == "tweedie" else scores
    assert loss.answers(followed).reshape(ROWS, -1) == pytest.approx(expected)


def test_a_missing_value_in_a_column_that_had_none_goes_with_most_rows():
    X, _ = problem(2)
    X[:, 0] = np.arange(ROWS) + 1
    booster = boosted(
        X, NumberLoss("squared_error", X[:, 0] > 100.0, np.ones(ROWS), Objective()), num_leaves=2
    )
    booster.advance(1)
    new = X[[0, -1, -1]]
    new[2, 0] = np.nan
    low, high, missing = booster.trees(1, range(5), 1).predict(new)[:, 0]
    assert low < high == missing


@pytest.mark.parametrize("unit", [1, 1e-40, 1e-300, 1e200])
def test_cuts_lie_midway_between_values_in_any_unit_and_beside_zero(unit):
    X, _ = problem(2)
    X[:, 0] = unit * np.resize([-3, 0, 1, 2], ROWS)
    booster = boosted(
        X, NumberLoss("squared_error", X[:, 0] / unit, np.ones(ROWS), Objective()), num_leaves=4
    )
    booster.advance(1)
    tree = booster.trees(1, range(5), 1)
    cuts = [tree.cut(node) for node in np.flatnonzero(tree.arrays.nodes["child"])]
    found = sorted(threshold / weights[0] / unit for _, _, weights, threshold in cuts)
    assert found == pytest.approx([-1.5, 0.5, 1.5])


def test_a_fit_leaves_lightgbms_log_level_as_it_was(capfd):
    import lightgbm

    X, loss = problem(2)
    for verbosity, warns in ((-1, False), (1, True)):
        lightgbm.Dataset(X, params={"verbosity": verbosity}).construct()
        boosted(X, loss).advance(2)
        assert not capfd.readouterr().out
        lightgbm.Dataset(X, params={"num_leafs": 3}).construct()
        assert ("num_leafs" in capfd.readouterr().out) == warns


def test_a_missing_openmp_says_what_to_install(monkeypatch):
    def find_spec(name, *_):
        if name == "lightgbm":
            raise OSError("libgomp.so.1: cannot open shared object file")

    monkeypatch.delitem(sys.modules, "lightgbm", raising=False)
    monkeypatch.setattr(sys, "meta_path", [SimpleNamespace(find_spec=find_spec), *sys.meta_path])
    with pytest.raises(InputError, match="apt-get install libgomp1"):
        boosted(*problem(2))
