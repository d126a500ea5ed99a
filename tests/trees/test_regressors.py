"""The regressors, and the intervals that they share."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge, RidgeCV

import woodgrain as wg
from tests.estimator_checks import RANDOM_DRAWS, WEIGHTS_AVERAGE_ONE, estimator_checks
from tests.trees.samples import mixed_table
from woodgrain.registry import described
from woodgrain.tree.growing import Sampling, tree_seeds

SMALL = {"oblique-forest": {"n_estimators": 30}, "cart": {}, "linear": {}}
every_method = pytest.mark.parametrize("method", SMALL)


def model(method, **params):
    return wg.make_regressor(method, **{"random_state": 0, **SMALL[method], **params})


def noisier_on_the_right(rows, seed):
    random = np.random.default_rng(seed)
    X = random.uniform(-1, 1, (rows, 3))
    return X, 2 * X[:, 1] - X[:, 2] + np.where(X[:, 0] > 0, 1, 0.2) * random.normal(size=rows)


def priced_table():
    X, _ = mixed_table()
    X["sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(len(X)) * 3, "D")
    return X, (X["net worth"] / 1e3 + 40 * (X["colour"] == "red") + 50).to_numpy()


FOLDS = dict.fromkeys(RANDOM_DRAWS, "Repeating a row changes the folds that choose the penalty.")


@estimator_checks(
    (model("oblique-forest", n_estimators=5), RANDOM_DRAWS),
    (model("cart", cv=2), FOLDS),
    (model("linear", alpha=0.1), WEIGHTS_AVERAGE_ONE),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@every_method
def test_intervals_cover_as_asked_and_widen_with_the_noise(method):
    fitted, (X, y) = (
        model(method).fit(*noisier_on_the_right(2000, 0)),
        noisier_on_the_right(4000, 1),
    )
    for coverage in (0.5, 0.9):
        low, high = fitted.predict_interval(X, coverage).T
        assert ((low <= y) & (y <= high)).mean() == pytest.approx(coverage, abs=0.05)
    assert ((low < fitted.predict(X)) & (fitted.predict(X) < high)).all()
    assert (high - low)[X[:, 0] > 0].mean() > 1.8 * (high - low)[X[:, 0] < 0].mean()
    assert (fitted.predict_interval(X[:1]) == [low[0], high[0]]).all()


def test_intervals_follow_the_rows_weights():
    X, y = noisier_on_the_right(3000, 0)
    fitted = model("linear").fit(X[:, 1:], y, np.where(X[:, 0] > 0, 1e-3, 1))
    low, high = fitted.predict_interval(X[:, 1:]).T
    assert ((low <= y) & (y <= high))[X[:, 0] < 0].mean() == pytest.approx(0.9, abs=0.04)


def test_intervals_stop_at_zero_only_if_no_target_was_negative():
    X, y = noisier_on_the_right(300, 0)
    assert model("cart").fit(X, np.maximum(y, 0)).predict_interval(X).min() == 0
    assert model("cart").fit(X, y).predict_interval(X).min() < -0.1


def test_intervals_that_cannot_be_given_say_why():
    X, y = noisier_on_the_right(12, 0)
    fitted = model("linear").fit(X, y)
    for coverage in (0, 1, 90, "0.9", np.nan):
        with pytest.raises(wg.InputError, match="coverage"):
            fitted.predict_interval(X, coverage)
    with pytest.warns(UserWarning, match=r"12 independent rows, too few .* about 0\.846"):
        fitted.predict_interval(X, 0.99)
    forest = model("oblique-forest").fit(X, y).set_params(bootstrap=False).fit(X, y)
    with pytest.raises(wg.InputError, match="no held-out rows"):
        forest.predict_interval(X)


@every_method
def test_a_mixed_table_is_learnt_saved_and_loaded(method, tmp_path):
    X, y = priced_table()
    fitted = model(method).fit(X[::2], y[::2])
    assert fitted.score(X[1::2], y[1::2]) > 0.9
    wg.save(fitted, tmp_path / "model")
    loaded = wg.load(tmp_path / "model")
    assert type(loaded) is type(fitted) and loaded.get_params() == fitted.get_params()
    assert (loaded.predict(X) == fitted.predict(X)).all()
    assert (loaded.predict_interval(X) == fitted.predict_interval(X)).all()


@every_method
@pytest.mark.parametrize("unit", [2.0**-400, 2.0**400])
def test_the_targets_unit_does_not_matter(method, unit):
    X, y = noisier_on_the_right(150, 0)
    plain, scaled = (model(method).fit(X, y * u).predict_interval(X) / u for u in (1, unit))
    assert scaled == pytest.approx(plain)


def test_rules_importances_and_plots_are_in_the_users_terms():
    X = pd.DataFrame({"age": np.arange(40.0), "noise": np.arange(40) % 3})
    tree = model("cart").fit(X, np.where(X["age"] > 9, 250.5, 100))
    lines = ["age <= 9.5 ?", "├─ yes: answer 100 (10 rows)", "└─ no: answer 250.5 (30 rows)"]
    assert tree.to_text().splitlines()[:3] == lines
    assert tree.explain_row(X.iloc[20]).endswith("So: 250.5 (30 rows)")
    assert tree.feature_importances_.tolist() == [1, 0]
    assert "250.5 (30 rows)" in [
        text.get_text() for text in wg.plot_tree(tree, digits=4).axes[0].texts
    ]


def test_cart_prunes_noise_away_and_keeps_steps():
    random = np.random.default_rng(0)
    X = random.uniform(size=(600, 3))
    y = 3 * (X[:, 0] > 0.5) + 2 * (X[:, 1] > 0.3) + random.normal(size=600) / 2
    assert 4 <= model("cart").fit(X, y)._trees.n_leaves[0] <= 6
    assert model("cart", ccp_alpha=None).fit(X, y).predict(X) == pytest.approx(y)


def test_linear_is_scikit_learns_ridge_with_the_best_leave_one_out_penalty():
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(40, 20)), random.uniform(0.5, 2, 40)
    y, weights = X[:, 0] + random.normal(size=40), weights / weights.mean()
    ours = model("linear", scale="none").fit(X, y, weights)
    assert ours.predict(X) == pytest.approx(
        Ridge(ours.alpha_).fit(X, y, weights).predict(X), abs=1e-6
    )
    alphas = ours.alpha_ * 10.0 ** np.array([-1, -0.5, 0, 0.5, 1])
    assert RidgeCV(alphas).fit(X, y, weights).alpha_ == ours.alpha_


def test_out_of_bag_predictions_come_from_the_trees_that_left_each_row_out():
    X, y = noisier_on_the_right(70, 0)
    forest = model("oblique-forest", n_estimators=12, oob_score=True, oob_importance=True).fit(X, y)
    sampling = forest._bagged[0][1:]
    left_out = np.array([Sampling(*sampling).times(s, 70) == 0 for s in tree_seeds(0, 12)])
    sums = (np.array([tree.predict(X) for tree in forest.estimators_]) * left_out).sum(axis=0)
    voted = left_out.any(axis=0)
    expected = sums[voted] / left_out.sum(axis=0)[voted]
    assert forest.oob_prediction_[voted] == pytest.approx(expected)
    assert np.isnan(forest.oob_prediction_[~voted]).all()
    assert forest.oob_score_ == pytest.approx(
        1 - np.mean((expected - y[voted]) ** 2) / y[voted].var()
    )
    assert forest.oob_importances_.argmax() == 1


@pytest.mark.parametrize("rule", ["ridge", "sparse", "ball"])
def test_threads_and_warm_starts_change_nothing(rule):
    X, y = noisier_on_the_right(300, 0)
    plain = model("oblique-forest", rules=rule).fit(X, y)
    warm = model("oblique-forest", rules=rule, n_estimators=10, warm_start=True, n_jobs=2).fit(X, y)
    warm.set_params(n_estimators=30).fit(X, y)
    assert (warm.predict_interval(X) == plain.predict_interval(X)).all()
    assert plain.score(*noisier_on_the_right(300, 1)) > 0.5


def test_names_and_rules_that_are_for_classes_are_refused():
    assert described("cart:max_depth=2", "regression").max_depth == 2
    with pytest.raises(wg.InputError, match="Unknown regression method 'bagging'"):
        wg.make_regressor("bagging")
    with pytest.raises(wg.InputError, match=r"split rule 'margin'.*ridge"):
        model("oblique-forest", rules="margin").fit(*noisier_on_the_right(30, 0))


@pytest.mark.parametrize(
    ("low", "high", "shown"),
    [
        (1 / 3, 250 / 3, ["0.333333", "83.3333"]),
        (1e6 / 3, 1e8 / 3, ["333333.33", "33333333"]),
        (2000 + 1 / 3000, 2000 + 2 / 3000, ["2000.00033333", "2000.00066667"]),
    ],
)
def test_leaves_print_short_but_apart_while_cuts_stay_exact(low, high, shown):
    X = pd.DataFrame({"age": np.arange(40) / 7})
    lines = model("cart").fit(X, np.repeat([low, high], 20)).to_text().splitlines()
    assert lines[0] == "age <= 2.78571429 ?"
    assert [line.split()[3] for line in lines[1:3]] == shown
