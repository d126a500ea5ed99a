"""The four classifiers as users call them, on awkward input too."""

import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.datasets import make_circles
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import woodgrain as wg
from tests.estimator_checks import RANDOM_DRAWS, estimator_checks
from tests.trees.samples import awkward, mixed_table

METHODS = ("tree", "bagging", "subspace", "oblique-forest")
every_method = pytest.mark.parametrize("method", METHODS)


def model(method, **params):
    size = {} if method == "tree" else {"n_estimators": 15}
    return wg.make_classifier(method, **{"random_state": 0, **size, **params})


def fitted_proba(method):
    X, y = awkward("smooth", 0)
    return model(method, n_jobs=2).fit(X, y).predict_proba(X + 0.1)


@estimator_checks(
    (wg.ObliqueTreeClassifier(), {}),
    (wg.BaggedForestClassifier(8), RANDOM_DRAWS),
    (wg.SubspaceForestClassifier(8), {}),
    (wg.ObliqueForestClassifier(8), RANDOM_DRAWS),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("method", ["tree", "oblique-forest"])
def test_coinciding_centroids_do_not_stop_a_tree(method):
    angles = np.arange(16) * np.pi / 8
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    for X, y in (
        ([[0, 0], [1, 1], [0, 1], [1, 0]], [0, 0, 1, 1]),
        (np.vstack([ring, 3 * ring]), [0] * 16 + [1] * 16),
    ):
        assert model(method).fit(X, y).score(X, y) == 1


@every_method
def test_one_column_gives_an_ordinary_threshold(method):
    X, y = np.repeat([[1], [2], [5], [6]], 10, axis=0), np.repeat(["a", "b"], 20)
    assert model(method).fit(X, y).predict([[3.5], [3.5001]]).tolist() == ["a", "b"]


@pytest.mark.parametrize("method", ["tree", "subspace", "oblique-forest"])
@pytest.mark.parametrize("gap", [1e-9, 1e-12])
def test_rows_a_hair_apart_are_split(method, gap):
    X = np.array([[5.0], [5.0 + gap]])
    fitted = model(method).fit(X, [0, 1])
    threshold = float(fitted.to_text().split("<= ")[1].split()[0])
    at_the_cut = [[threshold], [threshold + gap / 100]]
    assert fitted.predict(X).tolist() == fitted.predict(at_the_cut).tolist() == [0, 1]


@every_method
def test_the_form_of_an_array_does_not_matter(method):
    X, y = awkward("ties", 0)
    expected = model(method).fit(X, y).predict_proba(X)
    frozen = X.copy()
    frozen.flags.writeable = False
    strided = np.repeat(X, 2, axis=1)[:, ::2]
    for form in (frozen, np.asfortranarray(X), strided, X.astype(int), X.astype("f4"), X.tolist()):
        assert (model(method).fit(form, y).predict_proba(form) == expected).all()
        assert (np.asarray(form) == awkward("ties", 0)[0]).all()


@every_method
def test_units_do_not_matter(method):
    X, y = awkward("smooth", 1, rows=200)
    expected = model(method).fit(X[:150], y[:150]).predict_proba(X[150:])
    for other in (X * [1e-9, 1e150, np.pi, 1], X + 1e6):
        found = model(method).fit(other[:150], y[:150]).predict_proba(other[150:])
        assert found == pytest.approx(expected, abs=1e-9)


@every_method
@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_frames_are_matched_by_name(method):
    X, y = mixed_table()
    fitted = model(method).fit(X, y)
    expected = fitted.predict_proba(X)
    assert fitted.feature_names_in_.tolist() == list(X)
    assert (fitted.predict_proba(X[X.columns[::-1]].assign(extra=1)) == expected).all()
    assert (model(method).fit(pl.from_pandas(X), y).predict_proba(X) == expected).all()
    assert fitted.predict_proba(X.assign(colour="mauve")).sum(axis=1) == pytest.approx(1)
    with pytest.raises(wg.InputError, match="lacks 'colour'"):
        fitted.predict(X.drop(columns="colour"))


@pytest.mark.filterwarnings("ignore:.*identifier")
def test_a_many_valued_category_is_used_when_it_matters_and_harmless_when_not():
    random = np.random.default_rng(0)
    town, x = random.integers(0, 150, 3000), random.normal(size=3000)
    X = pd.DataFrame(
        {"town": [f"t{t}" for t in town], "x": x, "id": [f"r{i}" for i in range(3000)]}
    )
    for y in (town % 2, x > 0):
        assert model("oblique-forest").fit(X[:2000], y[:2000]).score(X[2000:], y[2000:]) > 0.98


def test_a_tree_thousands_of_levels_deep():
    X, y = np.arange(3000.0)[:, None], np.arange(3000) % 2
    deep = wg.ObliqueForestClassifier(1, rules="column", bootstrap=False).fit(X, y)
    assert deep.decision_path(X[::500])[0].sum(axis=1).max() > 2000
    assert pickle.loads(pickle.dumps(deep)).score(X, y) == 1
    assert deep.to_text().count(" ?") == 2999


def test_twenty_rows_of_forty_thousand_columns():
    X, y = np.random.default_rng(0).normal(size=(20, 40_000)), np.arange(20) % 2
    for method in METHODS:
        assert model(method).fit(X, y).score(X, y) >= 0.9


@pytest.mark.parametrize("method", METHODS[1:])
def test_threads_do_not_change_a_bit(method):
    X, y = awkward("smooth", 2, rows=700, classes=3)
    one, four = (model(method, n_estimators=70, n_jobs=j).fit(X, y) for j in (1, 4))
    assert (one.predict_proba(X + 0.1) == four.predict_proba(X + 0.1)).all()
    other = model(method, n_estimators=70, random_state=1).fit(X, y)
    assert (one.predict_proba(X + 0.1) != other.predict_proba(X + 0.1)).any()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_fits_after_a_fork_and_on_two_threads_agree():
    expected = fitted_proba("oblique-forest")
    with multiprocessing.get_context("fork").Pool(1) as pool:
        forked = pool.apply_async(fitted_proba, ["oblique-forest"]).get(120)
    with ThreadPoolExecutor(2) as threads:
        for found in (forked, *threads.map(fitted_proba, ["oblique-forest"] * 2)):
            assert (found == expected).all()


@every_method
def test_rows_of_weight_zero_are_absent(method):
    X, y = awkward("smooth", 3, rows=10)
    keep = [y.argmin(), y.argmax()]
    found = model(method).fit(X, y, np.isin(np.arange(10), keep)).predict_proba(X)
    assert (found == model(method).fit(X[sorted(keep)], y[sorted(keep)]).predict_proba(X)).all()
    assert found.sum(axis=1) == pytest.approx(1)


def test_out_of_bag_results_change_nothing_and_are_honest():
    X, y = np.arange(600)[:, None], np.random.default_rng(0).integers(0, 2, 600)
    plain = model("oblique-forest").fit(X, y)
    scored = model("oblique-forest", oob_score=True, oob_importance=True).fit(X, y)
    assert (plain.predict_proba(X) == scored.predict_proba(X)).all()
    assert scored.oob_score_ == pytest.approx(0.5, abs=0.06)
    assert scored.smoothing_ >= 30 > model("oblique-forest").fit(X, X[:, 0] // 50 % 2).smoothing_


def test_a_warm_start_ends_where_one_fit_does():
    X, y = mixed_table()
    warm = model("oblique-forest", n_estimators=6, oob_score=True).fit(X, y)
    warm.set_params(warm_start=True, n_estimators=15).fit(X, y)
    cold = model("oblique-forest", oob_score=True).fit(X, y)
    assert (warm.predict_proba(X) == cold.predict_proba(X)).all()
    assert warm.oob_score_ == cold.oob_score_
    with pytest.warns(UserWarning, match="adds no trees"):
        warm.fit(X, y)
    with pytest.raises(wg.InputError, match="from 15 trees down to 3"):
        warm.set_params(n_estimators=3).fit(X, y)
    assert len(warm.set_params(n_estimators=20).fit(*mixed_table(90, 1)).estimators_) == 20


def test_class_weights_move_the_answer():
    random = np.random.default_rng(0)
    y = (random.random(2000) < 0.1).astype(int)
    X = random.normal(size=(2000, 2)) + y[:, None] / 2

    def recall(class_weight):
        fitted = model("oblique-forest", class_weight=class_weight, min_samples_leaf=20)
        return fitted.fit(X[:1000], y[:1000]).predict(X[1000:])[y[1000:] == 1].mean()

    assert recall(None) < 0.1 < 0.3 < recall("balanced") < recall({1: 100})


@pytest.mark.parametrize("rules", [("canonical", "column"), "voronoi", "ball"])
def test_no_leaf_is_lighter_than_its_least_share(rules):
    X, y = mixed_table()
    weights = np.random.default_rng(0).exponential(size=len(y))
    forest = model("oblique-forest", rules=rules, min_weight_fraction_leaf=0.1).fit(X, y, weights)
    for tree in map(forest._trees.__getitem__, range(15)):
        mass = tree.arrays.counts.sum(axis=1)
        assert len(mass) > 1 and mass.min() >= 0.0999 * mass[0]


def test_the_forest_works_inside_scikit_learns_wrappers():
    X, y = awkward("smooth", 4, rows=200)
    pipeline = make_pipeline(StandardScaler(), model("oblique-forest"))
    search = GridSearchCV(pipeline, {"obliqueforestclassifier__max_cut_columns": [1, 3]}, cv=2)
    assert search.fit(X, y).best_score_ > 0.7
    table, labels = mixed_table()
    calibrated = CalibratedClassifierCV(model("oblique-forest"), cv=2).fit(table, labels)
    assert calibrated.score(*mixed_table(seed=1)) > 0.8


@pytest.mark.parametrize(
    "rule", ["canonical", "centroid", "sparse", "margin", "voronoi", "simplex"]
)
def test_cuts_keep_to_the_cap_on_columns(rule):
    X, y = awkward("smooth", 5, rows=200, width=9)
    nodes = model("oblique-forest", rules=rule, max_cut_columns=2).fit(X, y)._trees.arrays.nodes
    assert nodes["n_columns"].max() == 2


def test_rules_mix_in_one_tree():
    X, y = make_circles(300, noise=0.15, factor=0.5, random_state=0)
    forest = model("oblique-forest", rules=["column", "kernel", "voronoi"]).fit(X, y)
    nodes = forest._trees[0].arrays.nodes
    assert len(set(nodes["kind"][nodes["child"] > 0])) > 1


@pytest.mark.parametrize(("width", "size"), [(1, 1), (2, 1), (3, 2), (10, 8), (16, 13)])
def test_a_subspace_is_four_fifths_of_the_columns_but_never_all(width, size):
    X = np.random.default_rng(0).normal(size=(60, width))
    trees = model("subspace").fit(X, np.arange(60) % 2)._trees
    assert {len(set(trees[t].arrays.columns)) for t in range(15)} == {size}


def test_augmented_features_find_a_product():
    X = np.random.default_rng(0).uniform(-1, 1, (1100, 2))
    y = X[:, 0] * X[:, 1] > 0
    stump = wg.ObliqueTreeClassifier(max_depth=1)
    stumps = {"estimator": stump, "max_features": 1, "scale": "none", "n_estimators": 60}
    plain, augmented = (
        1 - model("subspace", augment=how, **stumps).fit(X[:300], y[:300]).score(X[300:], y[300:])
        for how in (False, "product")
    )
    assert plain > 0.25  # stumps on x and y alone get at most three of the four quadrants right
    assert augmented < 0.1


@pytest.mark.parametrize("method", ["bagging", "subspace"])
@pytest.mark.parametrize("base", [KNeighborsClassifier(), LinearSVC(), "oblique-forest"])
def test_any_base_classifier(method, base):
    X, y = mixed_table()
    y[0] = "lone"  # most bootstrap samples then lack a class
    fitted = model(method, estimator=base, n_estimators=5).fit(X, y)
    assert fitted.score(*mixed_table(seed=1)) > 0.55
    assert fitted.predict_proba(X).sum(axis=1) == pytest.approx(1)
    assert not hasattr(fitted, "feature_importances_")


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("oblique-forest", {"rules": "colum"}, "Did you mean 'column'"),
        ("oblique-forest", {"max_features": 0}, "max_features"),
        ("oblique-forest", {"smoothing": -1}, "smoothing"),
        ("oblique-forest", {"oob_score": True, "bootstrap": False}, "leave rows out"),
        ("oblique-forest", {"n_jobs": 0}, "n_jobs"),
        ("bagging", {"n_estimators": 0}, "n_estimators"),
        ("bagging", {"estimator": 3}, "must be a classifier"),
        ("subspace", {"max_features": 9}, "only 4 columns"),
        ("subspace", {"augment": "ratio"}, "sum, difference, product"),
        ("tree", {"scale": "unit"}, "range, standard, none"),
    ],
)
def test_bad_parameters_are_named(method, params, message):
    with pytest.raises(wg.InputError, match=message):
        model(method, **params).fit(*awkward("smooth", 0))
