"""Rows that belong together, repeat, or come in order."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain._kernels.trees.structures import BOOTSTRAP, SUBSAMPLE
from woodgrain.data.columns import as_columns
from woodgrain.data.copies import exact_copies
from woodgrain.data.structure import Structure
from woodgrain.evaluation.testing import fit_and_test
from woodgrain.registry import METHODS, REGRESSORS, light
from woodgrain.tree.growing import Sampling


def patients(count, visits, seed):
    """A patient's visits are nearly equal, and share a level that the columns tell in part."""
    random, patient = np.random.default_rng(seed), np.arange(count * visits) // visits
    centres = random.normal(size=(count, 2))
    level = centres[:, 0] + random.normal(size=count)
    X = centres[patient] + random.normal(0, 0.01, (len(patient), 2))
    return X, level[patient] + random.normal(0, 0.1, len(patient)), patient


def quick(name, task):
    model = light(name, task, random_state=0)
    limits = {"n_estimators": 12, "n_folds": 4, "max_iter": 30}
    return model.set_params(**{k: v for k, v in limits.items() if k in model.get_params()})


def coverage(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))


@pytest.mark.parametrize("name", METHODS)
def test_no_classifier_recognises_a_held_out_group(name):
    X, _, patient = patients(40, 4, 0)
    y = np.random.default_rng(1).permutation(40)[patient] % 2
    model = quick(name, "classification")
    held = fit_and_test(model, as_columns(X), y, Structure(groups=patient), 0)
    tested = ~np.isnan(held[:, 0])
    assert tested.mean() > 0.8 and np.mean(held.argmax(axis=1)[tested] == y[tested]) < 0.7
    assert model.fit(X, y, groups=patient).predict(X).shape == y.shape


@pytest.mark.parametrize("name", REGRESSORS)
def test_every_regressors_intervals_hold_on_new_groups(name):
    X, y, patient = patients(200, 4, 0)
    model = quick(name, "regression").fit(X, y, groups=patient)
    assert 0.82 < coverage(model, *patients(1500, 1, 1)[:2]) < 0.97


@pytest.mark.parametrize("name", ["oblique-forest", "cart", "linear"])
def test_intervals_hold_on_later_days(name):
    X, y, day = patients(400, 3, 0)
    model = quick(name, "regression").fit(X, y, time=day)
    assert coverage(model, *patients(1500, 1, 1)[:2]) > 0.82


@pytest.mark.parametrize("name", ["oblique-forest", "cart", "boosted-forest"])
def test_exact_copies_do_not_shrink_the_intervals(name):
    X, y, _ = patients(300, 1, 0)
    model = quick(name, "regression").fit(np.tile(X, (3, 1)), np.tile(y, 3))
    assert coverage(model, *patients(1500, 1, 1)[:2]) > 0.84


def test_smoothing_and_pruning_are_chosen_for_new_groups():
    X, _, patient = patients(120, 5, 0)
    y = np.random.default_rng(1).integers(2, size=120)[patient]
    forest, cart = quick("oblique-forest", "classification"), quick("cart", "classification")
    assert forest.fit(X, y).smoothing_ <= 3 and forest.fit(X, y, groups=patient).smoothing_ >= 100
    assert cart.fit(X, y, groups=patient)._trees.n_leaves[0] < cart.fit(X, y)._trees.n_leaves[0] / 2


@pytest.mark.parametrize("kind", [SUBSAMPLE, BOOTSTRAP])
def test_a_bag_takes_whole_groups_as_it_would_take_rows(kind):
    groups = Structure(groups=np.random.default_rng(0).integers(20, size=100)).bags
    count = groups.max() + 1
    sampling = Sampling(kind, 50).by_groups(groups)
    for seed in range(20):
        assert (sampling.times(seed, 100) == Sampling(kind, 10).times(seed, count)[groups]).all()


def test_copies_are_told_from_cases_that_are_merely_alike():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(200, 3)), random.integers(2, size=200)
    twice = np.tile(np.arange(200), 2)
    assert (exact_copies(as_columns(X[twice]), y[twice]) == twice).all()
    oversampled = np.append(np.arange(200), np.repeat(np.arange(8), 25))
    assert (exact_copies(as_columns(X[oversampled]), y[oversampled]) == oversampled).all()
    customers = pd.DataFrame({"name": twice.astype(str), "kind": twice % 3}).astype("category")
    for alike, labels in (
        (X[twice], random.integers(2, size=400)),
        (X.round(), y),
        (np.vstack([X, 0 * X]), np.append(y, 0 * y)),
        (customers, y[twice]),
    ):
        assert exact_copies(as_columns(alike), labels) is None


def test_copies_join_the_groups_that_they_link():
    X, y, patient = patients(60, 2, 0)
    rows = np.append(np.arange(120), np.arange(0, 40, 2))
    given = Structure(groups=np.append(patient, 60 + np.arange(20)))
    assert (given.with_copies(as_columns(X[rows]), y[rows]).groups == patient[rows]).all()


def test_a_named_column_of_groups_or_weights_is_not_learnt_from_or_needed():
    X, y, patient = patients(40, 3, 0)
    frame, weights = pd.DataFrame(X, columns=["a", "b"]), 1.0 + patient % 3
    whole = frame.assign(patient=patient, size=weights)
    named = quick("oblique-forest", "regression").fit(whole, y, "size", groups="patient")
    given = quick("oblique-forest", "regression").fit(frame, y, weights, groups=patient)
    assert (named.predict(frame) == given.predict(frame)).all()
    assert (named.predict(whole) == given.predict(frame)).all()
    with pytest.raises(wg.InputError, match="groups names the column 'site', which X lacks"):
        wg.fit(whole, y, groups="site")


def test_ridges_penalty_is_chosen_for_new_groups():
    random, site = np.random.default_rng(0), np.arange(400) // 10
    X, y = random.normal(size=(40, 35))[site], random.normal(size=40)[site]
    X, model = X + random.normal(0, 1e-3, X.shape), wg.make_regressor("linear")
    new = random.normal(size=(500, 35))
    assert (
        model.fit(X, y, groups=site).predict(new).std() < 0.6 < model.fit(X, y).predict(new).std()
    )
