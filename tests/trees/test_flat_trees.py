"""Flat trees that hold numbers, a booster's values or many classes, against literal twins."""

import itertools
import pickle
from dataclasses import replace

import numpy as np
import pytest
from sklearn.tree import DecisionTreeRegressor

import woodgrain as wg
from tests.trees import twins
from tests.trees.samples import KINDS, awkward, dataset_of
from woodgrain._base.stored import Damage
from woodgrain._kernels.jit import entry
from woodgrain._kernels.trees.node_rows import thin_rows
from woodgrain._kernels.trees.structures import Node, Work
from woodgrain.tree import growing, rules
from woodgrain.tree.growing import Recipe, grow, tree_seeds
from woodgrain.tree.importance import split_importances
from woodgrain.tree.importing import imported_trees
from woodgrain.tree.stored import dump_trees, read_trees
from woodgrain.tree.trees import Trees, levels_in

SEED = tree_seeds(0, 1)


def numbers(kind, seed, rows=70):
    X, _ = awkward(kind, seed, rows)
    return X, X[:, 0] + X[:, 2] ** 2 + np.random.default_rng(seed + 1).normal(size=rows)


@pytest.mark.parametrize(("kind", "min_leaf"), [*itertools.product(KINDS, (1, 4))])
def test_every_cut_removes_the_most_squared_error_and_every_node_holds_its_mean(kind, min_leaf):
    X, y = numbers(kind, 1, 40)
    weights = np.random.default_rng(0).uniform(0.1, 2, len(y))
    dataset = dataset_of(X, y, weights)
    tree = grow(dataset, Recipe((rules.column(dataset),), min_leaf=min_leaf, max_depth=3), SEED)
    passes = tree.paths(tree.leaves(X)).toarray().T > 0
    assert len(passes) > 5
    for node, rows in enumerate(passes):
        assert tree.means[node] == pytest.approx(np.average(y[rows], weights=weights[rows]))
        assert tree.weights[node] == pytest.approx(weights[rows].sum())
        if child := tree.arrays.nodes["child"][node]:
            here = y[rows], weights[rows], "variance"
            best = max(twins.best_gain(column, *here, min_leaf) for column in X[rows].T)
            assert twins.gain(passes[child][rows], *here) == pytest.approx(best)


@pytest.mark.parametrize("unit", [1, 1e-200, 1e200])
def test_limits_and_importances_for_numbers_are_scikit_learns(unit):
    X, y = numbers("smooth", 2, 300)
    dataset = dataset_of(X, y * unit)
    recipe = Recipe((rules.column(dataset),))
    limits = [({"max_leaves": 9}, {"max_leaf_nodes": 9})]
    limits += [({"min_gain": 0.1 * 300}, {"min_impurity_decrease": 0.1})] * (unit == 1)
    for own, their in limits:
        ours, theirs = grow(dataset, replace(recipe, **own), SEED), DecisionTreeRegressor(**their)
        assert ours.predict(X)[:, 0] / unit == pytest.approx(theirs.fit(X, y).predict(X))
        gains = split_importances(ours, np.ones(4))
        assert gains / gains.sum() == pytest.approx(theirs.feature_importances_)


def test_a_category_is_cut_into_the_sets_that_part_its_means_best():
    random = np.random.default_rng(0)
    level = random.integers(0, 6, 300)
    y = np.array([1, 8, 2, 9, 4.5, 7])[level] + random.normal(size=300)
    dataset = dataset_of(np.eye(6)[level], y)
    dataset = dataset._replace(first=np.zeros(6, np.uint32), levels=np.full(6, 6, np.uint32))
    tree = grow(dataset, Recipe((rules.column(dataset, level_cost=1),), max_depth=1), SEED)
    subsets = (s for size in range(1, 6) for s in itertools.combinations(range(6), size))
    best = max(twins.gain(np.isin(level, s), y, dataset.weights, "variance") for s in subsets)
    left = tree.leaves(dataset.X)[:, 0] == 1
    assert twins.gain(left, y, dataset.weights, "variance") == pytest.approx(best)


def test_the_direction_for_numbers_is_the_ridge_regression_of_the_resampled_rows():
    random = np.random.default_rng(0)
    X = random.normal(size=(120, 4)) * [1, 10, 1e3, 1e-2] + 100
    y = X @ [1, -0.2, 1e-3, 50] + random.normal(size=120) / 10
    dataset = dataset_of(X, y)
    rule = rules.NAMED["ridge"](dataset, rules.MaxFeatures(1, 4, 4))
    _, columns, weights, _ = grow(dataset, Recipe((rule,), max_depth=1), SEED).cut(0)
    stream = twins.splitmix(int(SEED[0]))
    rows = [int(next(stream) * 120) for _ in range(120)]
    ridge = np.corrcoef(X[rows].T) + rule.settings[4] * 4 / 120 * np.eye(4)
    slopes = np.linalg.solve(ridge, np.corrcoef(X[rows].T, y[rows])[-1, :4]) / X[rows].std(axis=0)
    assert len(columns) == 4 and weights == pytest.approx(slopes[columns] / slopes[columns[0]])


@pytest.mark.parametrize("target", ["even", "rare", "number"])
def test_a_large_node_is_cut_near_its_best_threshold_from_a_sample_and_counted_in_full(target):
    x = np.arange(20_000.0)
    y = {"even": (x > 12_000) * 1, "rare": (x > 19_980) * 1, "number": (x > 12_000) * 2.5}[target]
    dataset = dataset_of(x[:, None], y)
    recipe = Recipe((rules.column(dataset),), search_rows=200)
    tree = grow(dataset, recipe, SEED)
    assert 0 < abs(tree.cut(0)[3] - np.argmax(y) + 0.5) < 200
    assert tree.weights[0] == 20_000 and (tree.predict(dataset.X)[:, -1] == y).all()


@pytest.mark.parametrize("wanted", [2, 20, 90, 900])
def test_a_nodes_sample_has_one_row_from_each_run_of_each_class(wanted):
    labels = np.random.default_rng(0).choice(3, 300, p=[0.8, 0.18, 0.02]).astype(np.uint32)
    sizes, stream = np.bincount(labels), twins.splitmix(5)
    steps = [min(size, max(1, size * 3 // wanted)) for size in sizes]
    due, seen, expected = [int(next(stream) * step) for step in steps], [0, 0, 0], []
    for row, c in enumerate(labels):
        if seen[c] == due[c]:
            expected.append((row, c, steps[c]))
            due[c] = (seen[c] // steps[c] + 1) * steps[c] + int(next(stream) * steps[c])
        seen[c] += 1

    rows, sample = np.arange(300, dtype=np.uint32), np.zeros(300, np.uint32)
    node = Node(*[0] * len(Node._fields))._replace(
        rows=rows, labels=labels, targets=np.zeros(300), weights=np.ones(300), counts=1.0 * sizes
    )
    work = Work(*[0] * len(Work._fields))
    work = work._replace(random=np.array([5], np.uint64), sides=np.zeros((4, 3)))
    size = entry(lambda a, b, c, d: thin_rows(a, b, c, d))(node, work, wanted, sample)
    assert list(zip(sample, node.labels, node.weights, strict=True))[:size] == expected
    assert (node.counts <= 2 * sizes).all()


def test_a_cut_that_the_sample_misses_is_found_among_all_the_rows():
    X = (np.arange(5000) == 77)[:, None] * 1.0
    dataset = dataset_of(X, np.arange(5000) % 2)
    trees = grow(dataset, Recipe((rules.column(dataset),), search_rows=50), tree_seeds(0, 5))
    assert (trees.n_leaves == 2).all()


def random_booster(random, n_trees=70, n_outputs=3, sizes_of_trees=range(8)):
    """Arrays for `imported_trees`, with each tree's inner nodes first, as LightGBM has them."""
    sizes, left, right = [], [], []
    for _ in range(n_trees):
        cuts = sizes_of_trees[random.integers(len(sizes_of_trees))]
        children = np.full((2, 2 * cuts + 1), -1)
        free = [(0, 0), (1, 0)] if cuts else []
        for node in range(1, 2 * cuts + 1):
            children[free.pop(random.integers(len(free)))] = node
            free += [(0, node), (1, node)] if node < cuts else []
        sizes, left, right = [*sizes, 2 * cuts + 1], [*left, *children[0]], [*right, *children[1]]
    left, right, nodes = np.array(left), np.array(right), len(left)
    column = random.integers(3, size=nodes)
    weights = np.ones(nodes)
    for node, first in reversed([*enumerate(np.repeat(np.cumsum(sizes) - sizes, sizes))]):
        if left[node] >= 0:
            weights[node] = weights[first + left[node]] + weights[first + right[node]]
    return {
        "sizes": np.array(sizes),
        "left": left,
        "right": right,
        "column": column,
        "threshold": random.choice([-1, 0, 0.5, np.inf], nodes),
        "missing_left": random.random(nodes) < 0.5,
        "level_sets": {
            node: random.integers(2**32, size=random.integers(1, 3), dtype=np.uint32)
            for node in np.flatnonzero((column == 2) & (left >= 0))
        },
        "weights": weights,
        "values": random.normal(size=nodes),
        "outputs": np.arange(n_trees) % n_outputs,
        "n_outputs": n_outputs,
    }


def test_imported_trees_add_up_their_leaves_for_few_rows_and_for_many():
    random = np.random.default_rng(0)
    booster = random_booster(random)
    X = random.choice([-1, 0, 0.5, 0.7, np.nan], (300, 3))
    X[:, 2] = random.choice([*range(70), np.nan, -1, 1e300], 300)
    trees, expected = imported_trees(**booster), np.array([twins.boosted(booster, x) for x in X])
    assert (trees.predict(X) == expected).all()
    assert (trees.predict(X[:1]) == expected[:1]).all()
    assert (trees.leaves(X[:9]) == trees.leaves(X)[:9]).all()
    for same in (
        Trees.joined([trees[:20], trees[20:]]),
        trees.take(np.arange(70)),
        pickle.loads(pickle.dumps(trees)),
        read_trees(dump_trees(trees), 3, 3),
    ):
        assert (same.predict(X) == expected).all()
    assert levels_in(np.array([5.0, 2.0**31])).tolist() == [0, 2, 63]
    with pytest.raises(Damage, match="a score that the model lacks"):
        read_trees(dump_trees(trees) | {"outputs": booster["outputs"] + 1}, 3, 3)


@pytest.fixture
def binning(monkeypatch):
    """Batches of 64 rows or more are binned, however few the trees."""
    monkeypatch.setattr("woodgrain.tree.trees._LEAST_BINNED_WALKS", 0)


@pytest.mark.parametrize("cuts", [range(8), [0], [31, 32, 33, 100], [255], [256]])
def test_binned_rows_get_the_sums_of_the_literal_walk(cuts, binning):
    random = np.random.default_rng(len(cuts))
    booster = random_booster(random, 9, sizes_of_trees=cuts)
    edges = [-1, -0.0, 0, 5e-324, 0.5, np.nextafter(0.5, 1), 1e300, *random.normal(size=30)]
    booster["threshold"] = random.choice(edges, len(booster["left"]))
    X = random.choice([*edges, np.nan, np.nan, np.inf, -np.inf], (1100, 3))
    X[:, 2] = random.choice([*range(70), np.nan, -1, 1e300], len(X))
    trees, expected = imported_trees(**booster), np.array([twins.boosted(booster, x) for x in X])
    for rows, n_jobs in ((1100, 1), (1100, 2), (512, 1), (65, 1)):
        assert (trees.predict(X[:rows], n_jobs) == expected[:rows]).all()
    assert (vars(trees)["_binned"] is None) == (cuts == [256])


def test_many_small_batches_are_binned_once_they_add_up(monkeypatch):
    monkeypatch.setattr("woodgrain.tree.trees._LEAST_BINNED_WALKS", 70 * 250)
    random = np.random.default_rng(0)
    trees, X = imported_trees(**random_booster(random)), random.integers(0, 3, (100, 3)) / 1
    first = trees.predict(X)
    for binned in (False, True):
        assert (trees.predict(X) == first).all() and ("_binned" in vars(trees)) == binned


@pytest.mark.parametrize(("rule", "binned"), [("column", True), ("canonical", False)])
def test_a_forest_of_single_column_cuts_is_binned_too(rule, binned, binning):
    X, y = awkward("ties", 3, rows=300, classes=3)
    trees = wg.ObliqueForestClassifier(20, rules=rule, random_state=0).fit(X, y)._trees
    X = np.ascontiguousarray(X, float)
    in_parts = np.concatenate([trees.predict(part) for part in np.split(X, 6)])
    assert (trees.predict(X) == in_parts).all() and (trees.likeliest(X) == in_parts.argmax(1)).all()
    assert (vars(trees)["_binned"] is not None) == binned


def test_a_large_batch_gets_the_weighted_sums_of_a_small_one(monkeypatch):
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 5))
    model = wg.BoostedForestRegressor(max_iter=2, n_folds=2, directions=True, random_state=0)
    encoder = model.fit(X, X @ np.arange(5))._encoder
    X[random.random(X.shape) < 0.1], X[:3, 1:] = np.nan, 1.7e308
    columns = model._matcher.match(X)
    expected = encoder.apply(columns)
    monkeypatch.setattr("woodgrain.data.encoder._MANY_CELLS", 0)
    monkeypatch.delattr("woodgrain.data.steps.Sum.encode")
    assert encoder._sums and encoder.apply(columns).tobytes() == expected.tobytes()


@pytest.mark.parametrize("rule", rules.FOR_CLASSES)
def test_a_row_reaches_the_same_leaf_alone_as_among_many(rule):
    X, y = awkward("ties", 3, rows=300, classes=3)
    forest = wg.ObliqueForestClassifier(3, rules=rule, random_state=0).fit(X, y)
    assert (forest.predict_proba(X[:20]) == forest.predict_proba(X)[:20]).all()


@pytest.mark.parametrize(
    ("method", "params"),
    [
        ("column-forest", {"n_estimators": 12, "smoothing": 5, "oob_score": True}),
        ("oblique-forest", {"n_estimators": 12, "oob_importance": True, "max_depth": 2}),
        ("subspace", {"n_estimators": 20, "max_features": 3}),
        ("purely-random-forest", {"n_estimators": 3}),
        ("dietterich-forest", {"n_estimators": 2}),
        ("random-forest", {"n_estimators": 2}),
        ("cart", {}),
    ],
)
def test_with_many_classes_a_node_stores_only_its_own(method, params, monkeypatch, tmp_path):
    X, y = awkward("smooth", 4, rows=300, classes=40)
    new, weights = awkward("smooth", 5)[0], np.arange(300) % 3 + 1
    model = wg.make_classifier(method, random_state=0, **params).fit(X, y, weights)
    trees = model._trees
    assert method == "cart" or trees.sparse_counts.nnz == np.count_nonzero(trees.counts)
    wg.save(model, tmp_path / "model")
    assert (wg.load(tmp_path / "model").predict_proba(new) == model.predict_proba(new)).all()

    dense = Trees(trees.arrays._replace(counts=trees.counts), trees.smoothing)
    assert model.predict_proba(new) == pytest.approx(dense.predict(new))
    assert Trees.joined([dense, trees]).predict(new) == pytest.approx(dense.predict(new))
    spread = np.ones(4)
    assert split_importances(trees, spread) == pytest.approx(split_importances(dense, spread))
    assert model.to_text(max_depth=1)
    if method in ("column-forest", "cart"):  # other rules break ties by the classes' numbers
        monkeypatch.setattr(growing, "MOST_DENSE_CLASSES", 40)
        twin = wg.make_classifier(method, random_state=0, **params).fit(X, y, weights)
        assert twin._trees.counts == pytest.approx(trees.counts)
        votes = (getattr(m, "oob_decision_function_", np.zeros(1)) for m in (model, twin))
        assert np.allclose(*votes, equal_nan=True)
