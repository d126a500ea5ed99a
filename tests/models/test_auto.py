import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import woodgrain as wg
from tests.estimator_checks import RANDOM_DRAWS, estimator_checks
from tests.models.test_boosted_forest import rich_table
from tests.trees.samples import mixed_table
from woodgrain.models.auto.regions import blend_weights
from woodgrain.models.mixture import Mixture


def auto(**params):
    return wg.AutoForestClassifier(**{"n_estimators": 30, "random_state": 0, **params})


@estimator_checks(
    (wg.AutoForestClassifier(8), RANDOM_DRAWS),
    (wg.AutoForestRegressor(8), RANDOM_DRAWS),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("seed", range(4))
def test_no_mixture_on_a_grid_beats_the_blend(seed):
    random = np.random.default_rng(seed)
    y, weights = random.integers(0, 3, 50), random.random(50)
    skill = random.random((3, 1, 1))
    probas = skill * np.eye(3)[y] + (1 - skill) * random.dirichlet(np.ones(3) / 3, (3, 50))

    def loss(shares):
        return weights @ ((np.tensordot(shares, probas, 1) - np.eye(3)[y]) ** 2).sum(axis=1)

    grid = [(a, b, 20 - a - b) for a, b in itertools.product(range(21), repeat=2) if a + b <= 20]
    shares = blend_weights(probas, y, weights)
    assert shares.min() >= 0 and shares.sum() == pytest.approx(1)
    assert loss(shares) <= min(loss(np.array(point) / 20) for point in grid) + 1e-6


def test_the_mixture_calibrates_finds_the_weights_and_drops_noise():
    random = np.random.default_rng(0)
    first, second, noise = random.normal(size=(3, 20_000))
    truth = expit(2 * first + second - 1)
    y = (random.random(20_000) < truth).astype(int)
    held = expit(np.stack([first, second, noise])[:, :, None] * [-1, 1])
    mixture = Mixture.learn(held, y, np.ones(len(y)))
    assert mixture.coefficients == pytest.approx([2, 1, 0], abs=0.1) and mixture.shares[2] == 0
    assert mixture.apply(held)[:, 1] == pytest.approx(truth, abs=0.03)


@pytest.mark.parametrize("unit", [1, 1e-100, 1e100])
def test_the_mixture_of_numbers_is_least_squares_with_no_negative_weight(unit):
    held = np.random.default_rng(0).normal(size=(3, 5000)) + 7
    y = 0.7 * held[0] + 0.3 * held[1] - 0.1 * held[2] + 5
    mixture = Mixture.learn(unit * held, unit * y, np.ones(len(y)))
    assert mixture.coefficients == pytest.approx([0.7, 0.3, 0], abs=0.01)
    assert mixture.apply(unit * held) / unit == pytest.approx(y, abs=0.5)


def test_on_many_rows_forests_are_grown_in_full_only_if_a_small_one_helps(monkeypatch):
    monkeypatch.setattr("woodgrain.models.auto.members._SMALL", 300)
    X = np.random.default_rng(0).normal(size=(400, 4))
    models = []
    for gain in (-1, 1):
        monkeypatch.setattr("woodgrain.models.auto.candidates._FOREST_GAIN", gain)
        models.append(auto(n_estimators=40).fit(X, X[:, 0] * X[:, 1] + X[:, 2] > 0))
    helped, unhelped = models
    assert len(helped.members_["oblique-forest"].estimators_) == 40
    assert "column-forest" in helped.errors_ and "goes to boosting" in helped.reasons_[0]
    assert "oblique-forest" in unhelped.errors_.keys() - unhelped.members_.keys()
    assert "column-forest" not in unhelped.errors_


@pytest.mark.parametrize("rows, least", [(1500, 0.8), (2100, 0.9)])  # 256 columns would give 0.83
def test_many_classes_are_learnt_from_the_levels_that_mark_them(rows, least):
    random = np.random.default_rng(0)
    team = random.integers(300, size=2700)
    X = pd.DataFrame({"team": [f"t{n}" for n in team], "noise": random.normal(size=2700)})
    model = auto(n_estimators=10).fit(X[:rows], team[:rows] % 100)
    assert model.members_["column-forest"].criterion == "gini"
    assert not any("share of" in term for term in model.members_["column-forest"]._encoder.terms)
    assert model.score(X[2100:], team[2100:] % 100) > least


@pytest.mark.parametrize("joint", [False, True])
def test_a_second_booster_is_fitted_only_where_columns_act_together(joint):
    X = np.random.default_rng(0).normal(size=(2100, 4))
    signal = np.prod(np.sign(X[:, 1:]), axis=1) * 2 if joint else np.abs(X[:, 1]) + X[:, 2]
    model = wg.AutoForestRegressor(5, random_state=0).fit(X[:, 1:], signal + X[:, 0])
    assert ("extra-boosted-forest" in model.errors_) == joint
    assert joint or model.method_ == "additive"


def test_with_groups_every_candidate_is_judged_on_other_groups():
    random = np.random.default_rng(0)
    group = np.arange(300) // 6
    X, y = random.normal(size=(50, 3))[group], random.integers(0, 2, 50)[group]
    X += random.normal(0, 1e-6, X.shape)
    model = auto(candidates=["oblique-forest", "boosted-forest"])
    assert max(model.fit(X, y).errors_.values()) < 0.15
    assert min(model.fit(X, y, groups=group).errors_.values()) > 0.3


def test_the_regressor_matches_its_best_member_gives_intervals_and_saves(tmp_path):
    (X, y), (new, truth) = rich_table(300), rich_table(1000, seed=1)
    y = np.append(np.nan, y[1:])
    with pytest.warns(UserWarning, match="1 row"):
        model = wg.AutoForestRegressor(30, random_state=0).fit(X, y)
    assert np.isnan(model.oob_prediction_).nonzero()[0][0] == 0 and len(model.members_) > 1
    assert (
        model.score(new, truth) > max(m.score(new, truth) for m in model.members_.values()) - 0.015
    )
    low, high = model.predict_interval(new).T
    assert 0.85 < np.mean((low <= truth) & (truth <= high)) < 0.97
    wg.save(model, tmp_path / "model")
    assert (wg.load(tmp_path / "model").predict_interval(new) == np.c_[low, high]).all()


def test_it_says_what_it_chose_and_answers_by_that():
    X, y = mixed_table()
    model = auto().fit(X, y)
    assert {"boosted-forest", "oblique-forest", "logistic"} <= set(model.errors_)
    assert model.weights_[model.method_] == max(model.weights_.values())
    assert model.method_ in model.reasons_[1]
    assert sum(model.weights_.values()) == pytest.approx(1) and "240 rows" in model.reasons_[0]
    mixed = model._mixture.apply(np.stack([m.predict_proba(X) for m in model.members_.values()]))
    assert model.predict_proba(X[X.columns[::-1]]) == pytest.approx(mixed)
    assert (auto(n_jobs=3).fit(X, y).predict_proba(X) == model.predict_proba(X)).all()
    assert (pickle.loads(pickle.dumps(model)).predict(X) == model.predict(X)).all()


def test_a_candidate_without_bags_is_judged_on_rows_it_did_not_see():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = random.normal(0.5 * y[:, None], size=(400, 4))
    model = auto(candidates=["tree", "logistic"], combine="best").fit(X, y)
    assert model.errors_["tree"] > model.errors_["logistic"] > 0.2  # the tree fits its own rows
    assert model.weights_ == {"logistic": 1}


def test_regions_find_where_each_member_is_right():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (3000, 30))
    y = np.where(X[:, 0] > -0.4, X[:, 1:].sum(axis=1) > 0, X[:, 0] > -0.7)
    pair = ["column-forest", "logistic"]
    local = auto(candidates=pair, combine="local").fit(X[:2000], y[:2000])
    overall = np.array(list(local.weights_.values()))
    shares = local._regions.shares(local._encoder.matcher().match(X[2000:]), overall)
    linear = shares[:, list(local.weights_).index("logistic")]
    assert linear[X[2000:, 0] > -0.4].mean() > 1.5 * linear[X[2000:, 0] < -0.4].mean()
    assert local.predict_proba(X[2000:]).sum(axis=1) == pytest.approx(1)


def test_rows_of_weight_zero_are_absent_even_where_they_are_a_whole_class():
    X, y = mixed_table()
    y[:5] = "nil"
    model = auto(candidates=["oblique-forest", "logistic"]).fit(X, y, y != "nil")
    assert not model.predict_proba(X)[:, list(model.classes_).index("nil")].any()


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"combine": "vote"}, "blend, best, local"),
        ({"candidates": []}, "list of other methods"),
        ({"candidates": ["auto"]}, "list of other methods"),
        ({"candidates": ["forest"]}, "Unknown method 'forest'"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(wg.InputError, match=message):
        auto(**params).fit(*mixed_table())


def test_a_member_with_next_to_no_share_is_not_walked(monkeypatch):
    X = np.random.default_rng(0).normal(size=(150, 4))
    model = wg.AutoForestRegressor(5, random_state=0).fit(X, X @ np.arange(1, 5))
    assert [*model.members_] == ["linear", "oblique-forest"]
    whole = model._mixture.apply(np.stack([own.predict(X) for own in model.members_.values()]))
    monkeypatch.delattr("woodgrain.tree.trees.Trees.predict")
    assert model.predict(X) == pytest.approx(whole, abs=1e-10)


def wines(rows=400):
    random = np.random.default_rng(0)
    X = pd.DataFrame({"year": random.integers(1995, 2015, rows) * 1.0, "x": random.random(rows)})
    return X, 90 - 0.2 * (X["year"] - 2005) + 5 * X["x"] + random.normal(size=rows)


@pytest.mark.filterwarnings("ignore::woodgrain._base.errors.DriftWarning")
@pytest.mark.parametrize("by_class", [False, True])
def test_a_wild_cell_does_not_throw_the_linear_member(by_class, tmp_path):
    X, y = wines(150)
    model = auto() if by_class else wg.AutoForestRegressor(30, random_state=0)
    model.fit(X, y > 92.5 if by_class else y)
    assert model.weights_["logistic" if by_class else "linear"] > 0.2
    new = pd.DataFrame({"year": [200.0, 1976, 2014, 2014], "x": [0, 0, 1e9, 2]})
    wg.save(model, tmp_path / "model.wg")
    loaded = wg.load(tmp_path / "model.wg")
    answers = loaded.predict_proba(new)[:, 1] if by_class else loaded.predict(new)
    assert answers[::2] == pytest.approx(answers[1::2], rel=0.02)  # as if one range beyond
    if not by_class:
        assert wg.contributions(loaded, new).sum(axis=1).to_numpy() == pytest.approx(answers)
    wg.export(loaded, tmp_path / "model.onnx")
    session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "model.onnx")
    exported = session.run(None, {name: new[[name]].to_numpy() for name in new})
    assert exported[-1 if by_class else 0].reshape(4, -1)[:, -1] == pytest.approx(answers, rel=1e-5)


def test_a_wild_training_cell_does_not_spoil_the_linear_members_test():
    X, y = wines(150)
    X.loc[0, "year"] = 200
    model = wg.AutoForestRegressor(30, random_state=0).fit(X, y)
    assert abs(model.held_out_["linear"][0] - y[0]) < 12
