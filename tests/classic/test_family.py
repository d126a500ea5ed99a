"""What every classic method must do."""

import numpy as np
import pandas as pd
import pytest

from tests.classic.family import NAMES, small
from woodgrain import InputError
from woodgrain.classic.costs import TooCostly
from woodgrain.evaluation.compare import compare
from woodgrain.registry import make_classifier
from woodgrain.tree.base import TreeModel

every_method = pytest.mark.parametrize("name", NAMES)


def blobs(seed=0, rows=240):
    y = np.arange(rows) % 3
    return np.random.default_rng(seed).normal(size=(rows, 2)) + 6 * np.eye(3)[y, :2], y


@every_method
def test_three_named_classes(name):
    labels = np.array(["ash", "elm", "oak"])
    (X, y), (new, truth) = blobs(), blobs(1)
    model = small(name).fit(X, labels[y])
    assert model.score(new, labels[truth]) > 0.7
    assert model.predict_proba(new).sum(axis=1) == pytest.approx(1)


@every_method
def test_text_missing_values_and_unseen_values(name):
    y = np.arange(120) % 2
    X = pd.DataFrame({"kind": np.where(y, "a", "b"), "size": y + np.linspace(0, 0.5, 120)})
    X.loc[::17, "size"], X["constant"] = np.nan, 7.0
    model = small(name).fit(X, y)
    assert model.score(X, y) > 0.8
    strange = pd.DataFrame({"kind": ["new", None], "size": [1e300, -1e300], "constant": [0, None]})
    assert model.predict_proba(strange).sum(axis=1) == pytest.approx(1)


@every_method
def test_units_do_not_matter(name):
    (X, y), new = blobs(), blobs(1)[0]
    plain = small(name).fit(X, y).predict(new)
    moved = small(name).fit(X * [1e-9, 1e150] + [1e-3, 0], y)
    assert (moved.predict(new * [1e-9, 1e150] + [1e-3, 0]) == plain).mean() > 0.98


@every_method
@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_one_class_one_row_and_equal_rows(name):
    X, y = blobs(rows=30)
    assert set(small(name).fit(X, y, y == 1).predict(X)) == {1}
    assert set(small(name).fit(X[:1], ["only"]).predict(X)) == {"only"}
    assert small(name).fit(0 * X, y).predict_proba(X).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("name", [n for n in NAMES if "n_jobs" in small(n).get_params()])
def test_threads_do_not_change_a_bit(name):
    X, y = blobs()
    one, four = (small(name, n_jobs=jobs).fit(X / 4, y).predict_proba(X) for jobs in (1, 4))
    assert np.array_equal(one, four)


@pytest.mark.parametrize("name", [n for n in NAMES if isinstance(small(n), TreeModel)])
def test_trees_print_their_rules(name):
    X, y = blobs()
    model = small(name).fit(pd.DataFrame(X, columns=["width", "depth"]), y)
    assert "width" in model.to_text()
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_compare_takes_them_by_name():
    comparison = compare(*blobs(), methods=["median-tree", "linear", "cart"], n_jobs=1)
    assert max(comparison.errors.values()) < 0.2


@pytest.mark.parametrize(
    ("name", "shape", "params"),
    [
        ("optimal-tree", (2000, 20), {}),
        ("optimal-tree", (500, 2), {"max_leaf_nodes": 400}),
        ("layered-nn", (50_000, 12), {}),
        ("stoller-tree", (200_000, 2), {"stop": "pure", "max_leaf_nodes": None}),
        ("rectangle-tree", (20_000, 2), {"grid": 20_000}),
        ("purely-random-forest", (10, 2), {"n_leaves": 10**7}),
        ("arrangement", (1000, 2), {"n_planes": 10**8}),
        ("committee", (1000, 2), {"n_planes": 10**7 + 1}),
    ],
)
def test_what_would_not_finish_is_refused(name, shape, params):
    X = np.random.default_rng(0).random(shape)
    with pytest.raises(TooCostly, match=r"steps, and the limit is .* Use "):
        make_classifier(name, **params).fit(X, np.arange(len(X)) % 2)


def test_pairwise_voting_refuses_too_many_classes():
    X = np.arange(2000.0)[:, None]
    with pytest.raises(TooCostly, match="pairs of classes"):
        make_classifier("linear").fit(X, np.arange(2000) // 4)


@pytest.mark.parametrize(
    ("name", "parameter", "value"),
    [
        ("histogram", "bins", 0),
        ("median-tree", "leaf_size", "many"),
        ("stoller-tree", "cuts", "wavy"),
        ("stoller-tree", "stop", "never"),
        ("optimal-tree", "max_leaf_nodes", 1),
        ("cart", "ccp_alpha", -1),
        ("cart", "cv", 1),
        ("committee", "n_planes", 4),
        ("boosting", "learning_rate", 0),
        ("subsampled-forest", "max_samples", 1000),
        ("random-forest", "max_features", "most"),
        ("logistic", "C", -1),
        ("pert", "n_estimators", 0),
    ],
)
def test_a_bad_parameter_is_named(name, parameter, value):
    with pytest.raises(InputError, match=parameter):
        make_classifier(name, **{parameter: value}).fit(*blobs())
