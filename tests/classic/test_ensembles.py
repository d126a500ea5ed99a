"""The forests, the boosted trees and the layered neighbours against their definitions."""

import numpy as np
import pytest
from scipy.stats import entropy
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from tests.classic import literal
from tests.classic.family import small
from tests.classic.literal import tiny_problem
from woodgrain import InputError
from woodgrain.registry import make_classifier

TREES = (
    *("tree", "cart", "stoller-tree", "rectangle-tree", "optimal-tree"),
    *("median-tree", "kd-tree", "hyperplane-tree"),
)


def disc(seed, rows):
    X = np.random.default_rng(seed).uniform(-1, 1, (rows, 2))
    return X, (X**2).sum(axis=1) < 0.6


def root_cuts(model, X):
    """The rows that each tree's first cut sends left."""
    roots = (model._trees[t].cut(0) for t in range(len(model._trees)))
    return [X[:, columns[0]] <= threshold for _, columns, _, threshold in roots]


@pytest.mark.parametrize(("classes", "rate"), [(2, 1.0), (3, 0.5)])
def test_boosting_by_reweighting_is_scikit_learns_adaboost(classes, rate):
    random = np.random.default_rng(0)
    X = random.integers(1000, size=(300, 4)).astype(float)
    y = (X[:, 0] + X[:, 1] + random.normal(0, 200, 300)).argsort().argsort() * classes // 300
    stump = make_classifier("cart", max_depth=1, ccp_alpha=None)
    ours = small("boosting", estimator=stump, n_estimators=20, learning_rate=rate, resample=False)
    theirs = AdaBoostClassifier(
        DecisionTreeClassifier(max_depth=1), n_estimators=20, learning_rate=rate, random_state=0
    )
    assert ours.fit(X, y).estimator_weights_ == pytest.approx(theirs.fit(X, y).estimator_weights_)
    assert (ours.predict(X) == theirs.predict(X)).all()


@pytest.mark.parametrize("name", ["boosting", "arcing"])
@pytest.mark.parametrize("base", TREES)
def test_any_single_tree_gains_from_reweighting(name, base):
    X, y = disc(0, 200)
    one, many = (small(name, estimator=small(base), n_estimators=n).fit(X, y) for n in (1, 30))
    test = disc(1, 2000)
    assert many.score(*test) > one.score(*test) + 0.01


def test_arcing_draws_missed_rows_more_often():
    X, y = disc(0, 300)
    stump = make_classifier("cart", max_leaf_nodes=3, ccp_alpha=None)
    arced, bagged = (small("arcing", estimator=stump, n_estimators=40, power=p) for p in (4, 0))
    assert arced.fit(X, y).score(X, y) > bagged.fit(X, y).score(X, y) + 0.05


@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_boosting_survives_trees_that_are_perfect_or_useless():
    X = np.arange(20.0)[:, None]
    perfect = small("boosting", resample=False).fit(X, X[:, 0] > 9)
    assert np.isfinite(perfect.estimator_weights_).all()
    assert perfect.score(X, X[:, 0] > 9) == 1
    useless = small("boosting", resample=False).fit(0 * X, np.arange(20) % 2)
    assert useless.predict_proba(X).sum(axis=1) == pytest.approx(1)


def test_boosting_refuses_a_base_that_is_no_single_tree():
    with pytest.raises(InputError, match="single trees"):
        small("boosting", estimator="linear").fit(*disc(0, 20))


@pytest.mark.parametrize("scale", ["none", "range"])
def test_random_forest_is_scikit_learns_even_at_its_thresholds(scale):
    random = np.random.default_rng(0)
    far = [0, 2**24 * (scale == "none")]  # from here on, single precision rounds whole numbers
    X, y = 2 * random.integers(20, size=(200, 2)) + far, random.integers(3, size=200)
    new, low, span = random.integers(40, size=(500, 2)) + far, 0, 1
    if scale == "range":
        low, span = X.min(axis=0), np.ptp(X, axis=0)
    ours = small("random-forest", scale=scale).fit(X, y)
    theirs = RandomForestClassifier(5, random_state=ours.estimator_.random_state)
    expected = theirs.fit((X - low) / span, y).predict_proba((new - low) / span)
    assert ours.predict_proba(new) == pytest.approx(expected, abs=1e-12)


def test_boosting_weighs_each_trees_importances_by_its_vote():
    # The first stump misses 1 row in 8, and the second, on the other column, a weight of 1 in 14.
    X = np.array([[0, 0]] * 3 + [[0, 1]] + [[1, 1]] * 3 + [[1, 0]])
    stump = make_classifier("cart", max_depth=1, ccp_alpha=None)
    model = small("boosting", estimator=stump, n_estimators=2, learning_rate=1, resample=False)
    model.fit(X, [0, 0, 0, 1, 1, 1, 1, 1])
    counts = model._trees.arrays.counts
    entropies = counts.sum(axis=1) * entropy(counts, axis=1)
    gains = entropies.reshape(2, 3) @ [1, -1, -1] * model.estimator_weights_
    assert model.estimator_weights_ == pytest.approx(np.log([7, 13]))
    assert model.feature_importances_[model._trees.arrays.columns] == pytest.approx(
        gains / gains.sum()
    )


def test_purely_random_cuts_depend_only_on_the_bounding_box():
    corners = [[-1, -1], [1, 1]]
    fits = [
        small("purely-random-forest", n_leaves=40).fit(np.vstack([corners, X]), [0, 1, *y])
        for X, y in (disc(0, 5), disc(1, 300))
    ]
    probe = disc(2, 500)[0]
    assert np.array_equal(fits[0].apply(probe), fits[1].apply(probe))
    assert set(fits[0]._trees.n_leaves) == {40}
    assert fits[0].predict_proba(probe).sum(axis=1) == pytest.approx(1)  # most leaves are empty


def test_purely_random_trees_cut_a_uniform_leaf_at_a_uniform_place():
    model = small("purely-random-forest", n_leaves=4, n_estimators=3000).fit([[0], [1]], [0, 1])
    nodes = model._trees.arrays.nodes.reshape(3000, 7)
    # The third cut balances the tree if it takes the one shallow leaf among three.
    assert (nodes["child"][:, 1:3] > 0).all(axis=1).mean() == pytest.approx(1 / 3, abs=0.03)
    left = nodes[nodes["child"][:, 1] > 0]
    shares = left["threshold"][:, 1] / left["threshold"][:, 0]
    assert np.quantile(shares, [0, 0.25, 0.5, 1]) == pytest.approx([0, 0.25, 0.5, 1], abs=0.03)


def test_every_pert_tree_fits_perfectly():
    X, y, _ = tiny_problem(0, 200, 3, classes=3, values=10**6)
    assert np.array_equal(small("pert").fit(X, y).predict_proba(X), np.eye(3)[y])


def test_pert_cuts_anywhere_between_rows_of_different_classes():
    model = small("pert", n_estimators=1000).fit([[2], [2], [6]], [0, 0, 1])
    cuts = model._trees.arrays.nodes["threshold"][::3]
    assert np.quantile(cuts, [0, 0.25, 0.5, 1]) == pytest.approx([2, 3, 4, 6], abs=0.2)


def test_dietterich_takes_each_of_the_best_cuts_and_no_other():
    X, y, _ = tiny_problem(3, 60, 3, classes=3, values=15)
    model = small("dietterich-forest", n_best=6, n_estimators=100, max_depth=1).fit(X, y)
    ranked = sorted(literal.entropy_left(left, y) for left in literal.cuts(X))
    taken = sorted({literal.entropy_left(left, y) for left in root_cuts(model, X)})
    assert taken == pytest.approx(ranked[:6])


def test_amit_geman_ranges_from_any_cut_to_the_best():
    X, y, _ = tiny_problem(3, 60, 2, classes=3)

    def taken(queries):
        model = small("amit-geman-forest", n_queries=queries, n_estimators=200, max_depth=1)
        return sorted({literal.entropy_left(left, y) for left in root_cuts(model.fit(X, y), X)})

    ranked = sorted({literal.entropy_left(left, y) for left in literal.cuts(X)})
    assert taken(1) == pytest.approx(ranked)
    assert taken(300) == pytest.approx(ranked[:1])


def test_subsampled_trees_have_one_sampled_row_in_each_leaf():
    trees = make_classifier("subsampled-forest", random_state=0).fit(*disc(0, 1000))._trees
    assert list(trees.n_leaves) == [100] * 100
    assert set(trees.arrays.counts[trees.arrays.nodes["child"] == 0].sum(axis=1)) == {1}


@pytest.mark.parametrize(("columns", "values"), [(1, 20), (2, 5), (2, 1000), (4, 4)])
def test_layered_neighbours_follow_the_definition(columns, values):
    X, y, weights = tiny_problem(0, 80, columns, classes=3, values=values)
    points = np.random.default_rng(1).integers(-2, 2 * values + 2, (60, columns)) / 2
    expected = [literal.layered_shares(X, y, weights, point) for point in points]
    model = make_classifier("layered-nn").fit(X, y, weights)
    assert model.predict_proba(points) == pytest.approx(np.array(expected))


@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_layered_neighbours_look_past_the_sixty_third_column():
    X, y, weights = tiny_problem(0, 40, 2, values=20)
    X = np.hstack([np.zeros((40, 70)), X])
    expected = [literal.layered_shares(X, y, weights, point) for point in X + 0.5]
    model = make_classifier("layered-nn").fit(X, y, weights)
    assert model.predict_proba(X + 0.5) == pytest.approx(np.array(expected))
