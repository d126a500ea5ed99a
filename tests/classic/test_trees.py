"""Each single tree against its definition."""

import numpy as np
import pytest

from tests.classic import literal
from tests.classic.literal import tiny_problem
from woodgrain import InputError
from woodgrain.classic import optimal
from woodgrain.registry import make_classifier


def grown(name, X, y, weights=None, **params):
    return make_classifier(name, **{"random_state": 0} | params).fit(X, y, weights)


def training_errors(model, X, y, weights):
    return weights[model.predict(X) != y].sum()


def cells(model, X):
    leaves = model.apply(X)
    return {frozenset(np.flatnonzero(leaves == leaf).tolist()) for leaf in set(leaves)}


@pytest.mark.parametrize(("leaves", "classes"), [(2, 2), (3, 3), (4, 2), (4, 3), (5, 2)])
def test_optimal_tree_equals_brute_force(leaves, classes):
    for seed in range(12):
        X, y, weights = tiny_problem(seed, 14, classes=classes, values=4 if leaves == 5 else 6)
        model = grown("optimal-tree", X, y, weights, max_leaf_nodes=leaves)
        least = literal.fewest_errors(X, y, weights, leaves)
        assert training_errors(model, X, y, weights) == least
        used = len(cells(model, X))
        assert used <= leaves
        assert used == 1 or literal.fewest_errors(X, y, weights, used - 1) > least


def test_optimal_tree_bounds_lose_nothing_among_many_cuts():
    for seed in range(4):
        X, y, weights = tiny_problem(seed, 40, values=1000)
        model = grown("optimal-tree", X, y, weights, max_leaf_nodes=3)
        assert training_errors(model, X, y, weights) == literal.fewest_errors(X, y, weights, 3)


def test_optimal_tree_solves_exclusive_or_where_no_first_cut_gains():
    X, y = np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), [0, 1, 1, 0]
    assert grown("optimal-tree", X, y).score(X, y) == 1
    assert grown("stoller-tree", X, y).score(X, y) == 0.5


def test_optimal_tree_gives_up_a_search_that_overruns_its_estimate(monkeypatch):
    monkeypatch.setattr(optimal, "_OVERRUN", 1e-5)
    with pytest.raises(InputError, match="was not found in"):
        grown("optimal-tree", *tiny_problem(0, 40, values=1000))


@pytest.mark.parametrize("classes", [2, 3])
def test_stoller_cut_has_the_fewest_errors(classes):
    for seed in range(20):
        X, y, weights = tiny_problem(seed, 20, 3, classes)
        model = grown("stoller-tree", X, y, weights, max_leaf_nodes=2)
        assert training_errors(model, X, y, weights) == literal.fewest_errors(X, y, weights, 2)


def test_stoller_tree_cuts_the_best_leaf_first():
    y = np.repeat([2, 0, 1, 3], [2, 20, 20, 5])
    X = np.arange(len(y))[:, None]
    assert set(grown("stoller-tree", X, y, max_leaf_nodes=3).predict(X)) == {0, 1, 3}


@pytest.mark.parametrize(
    ("cuts", "inside", "most"),
    [
        ("linear", lambda X: X[:, 0] + 2 * X[:, 1] < 0.2, 0.01),
        ("ball", lambda X: (X**2).sum(axis=1) < 0.5, 0.02),
        ("simplex", lambda X: (X[:, 1] > -0.8) & (X[:, 1] + 2 * np.abs(X[:, 0]) < 1), 0.02),
    ],
)
def test_one_shaped_cut_finds_its_own_shape_in_any_units(cuts, inside, most):
    X = np.random.default_rng(0).uniform(-1, 1, (800, 2))
    y, X = inside(X), X * [1e-3, 1e3] + [0, 1e6]
    assert (
        1 - grown("stoller-tree", X, y, cuts=cuts, tries=2000, max_leaf_nodes=2).score(X, y) < most
    )
    assert 1 - grown("stoller-tree", X, y, max_leaf_nodes=2).score(X, y) > most + 0.08


@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_a_simplex_is_closed():
    X = np.random.default_rng(0).uniform(-1, 1, (300, 3))
    for seed in range(10):
        model = grown(
            "stoller-tree",
            X,
            (X**2).sum(axis=1) < 1,
            cuts="simplex",
            tries=1,
            stop="pure",
            max_leaf_nodes=2,
            random_state=seed,
        )
        assert set(model.apply(1e9 * X)) == {2}


@pytest.mark.parametrize(("columns", "values"), [(1, 200), (2, 6)])
def test_rectangle_is_the_best_there_is(columns, values):
    for seed in range(25):
        X, y, weights = tiny_problem(seed, 30, columns, values=values)
        model = grown("rectangle-tree", X, y, weights, max_leaf_nodes=2)
        assert training_errors(model, X, y, weights) == literal.fewest_box_errors(X, y, weights)


def test_rectangle_is_no_worse_than_an_orthogonal_cut_on_a_coarse_grid():
    for seed in range(20):
        X, y, weights = tiny_problem(seed, 40, 6, values=30)
        model = grown("rectangle-tree", X, y, weights, max_leaf_nodes=2, grid=3)
        assert training_errors(model, X, y, weights) <= literal.fewest_errors(X, y, weights, 2)


def test_rectangle_finds_a_box_in_three_of_eight_columns():
    X = np.random.default_rng(0).random((2000, 8))
    y = (np.abs(X[:, [1, 4, 6]] - 0.5) < 0.25).all(axis=1)
    assert grown("rectangle-tree", X, y, max_leaf_nodes=2).score(X, y) == 1


@pytest.mark.parametrize("name", ["rectangle-tree", "optimal-tree", "stoller-tree", "pert"])
def test_neighbouring_floats_are_parted(name):
    X = 2.0**52 + np.arange(3.0)[:, None]  # whole numbers, which are never taken for rounding noise
    for y in ([0, 1, 1], [0, 0, 1], [1, 1, 0]):
        assert grown(name, X, y).score(X, y) == 1


@pytest.mark.parametrize(("rows", "columns", "most"), [(101, 3, 7), (64, 2, 4), (30, 1, 1)])
def test_median_tree_halves_each_column_in_turn(rows, columns, most):
    X = np.random.default_rng(0).random((rows, columns))
    model = grown("median-tree", X, np.arange(rows) % 2, leaf_size=most)
    assert cells(model, X) == literal.median_cells(X, most)


@pytest.mark.parametrize("name", ["median-tree", "kd-tree", "hyperplane-tree"])
def test_blind_trees_ignore_the_labels_and_keep_to_their_leaf_size(name):
    X, y, _ = tiny_problem(0, 400, 3, values=1000)
    found = cells(grown(name, X, y), X)
    assert found == cells(grown(name, X, np.zeros(400)), X)
    assert 10 < max(map(len, found)) <= 20


@pytest.mark.parametrize("name", ["median-tree", "kd-tree", "hyperplane-tree"])
def test_blind_trees_part_all_distinct_rows_even_on_one_plane(name):
    X, y, _ = tiny_problem(0, 60, 2, values=4)
    X = np.column_stack([X, X.sum(axis=1), np.ones(60)])
    assert len(cells(grown(name, X, y, leaf_size=1), X)) == len(np.unique(X, axis=0))


def test_hyperplane_passes_through_as_many_rows_as_there_are_columns():
    X = np.random.default_rng(0).random((500, 3))
    _, columns, weights, threshold = grown("hyperplane-tree", X, X[:, 0] > 0.5)._trees.cut(0)
    scores = X[:, columns] @ weights
    assert np.isclose(scores, scores[scores <= threshold].max(), rtol=0, atol=1e-12).sum() == 3


@pytest.mark.parametrize("price", [0, 0.01, 0.025, 0.05, 1])
def test_cart_keeps_the_smallest_subtree_of_least_cost(price):
    for seed in range(8):
        X, y, _ = tiny_problem(seed, 40, 3, classes=3)
        full = grown("cart", X, y, ccp_alpha=None)._trees.arrays
        options = literal.subtrees(full.nodes["child"], full.counts.sum(1) - full.counts.max(1))
        best = min(options, key=lambda tree: (round(tree[0] + 40 * price * tree[1], 9), tree[1]))
        model = grown("cart", X, y, ccp_alpha=price)
        assert ((model.predict(X) != y).sum(), len(cells(model, X))) == best


def test_cart_prunes_noise_away_by_cross_validation():
    random = np.random.default_rng(0)
    X = random.random((1000, 3))
    y = ((X[:, 0] > 0.3) & (X[:, 1] > 0.4)) ^ (random.random(1000) < 0.15)
    assert len(cells(grown("cart", X, y), X)) == 3
    assert len(cells(grown("cart", X, y, ccp_alpha=None), X)) > 100
