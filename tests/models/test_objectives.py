"""Models are fitted for the user's score, weights and exposure."""

import numpy as np
import pandas as pd
import pytest
from sklearn import linear_model, metrics

import woodgrain as wg
from tests.models.test_related_rows import quick
from woodgrain.registry import METHODS, REGRESSORS
from woodgrain.tree.quantiles import pooled, with_quantiles

every_regressor = pytest.mark.parametrize("name", [n for n in REGRESSORS if "extra" not in n])


def amounts(rows, seed):
    """A target whose mean, median and other quantiles lie far apart."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.uniform(-1, 1, (rows, 2)), columns=["a", "b"])
    return X, np.exp(2 + X["a"].to_numpy() + random.normal(size=rows))


def claims(rows, seed):
    random = np.random.default_rng(seed)
    X = amounts(rows, seed)[0].assign(years=random.uniform(0.05, 4, rows) ** 2)
    X["years"] = X["years"].sample(frac=1, random_state=seed).to_numpy()
    rate = 0.5 * np.exp(X["a"].to_numpy())
    return X, random.poisson(rate * X["years"]), rate


@every_regressor
def test_a_model_fitted_for_a_score_beats_the_mean_model_by_it(name):
    (X, y), new = amounts(800, 0), amounts(4000, 1)
    mean = quick(name, "regression").fit(X, y)
    for scoring in ("mae", "pinball:0.9", "rmsle", "mape"):
        aimed = quick(name, "regression").set_params(scoring=scoring).fit(X, y)
        found, rival = wg.evaluate(aimed, *new), wg.evaluate(mean, *new, scoring)
        assert found.scoring == scoring
        assert found.scores[scoring] < min(0.98 * rival.scores[scoring], found.baselines[scoring])
        if scoring == "pinball:0.9":
            assert np.mean(new[1] <= aimed.predict(new[0])) == pytest.approx(0.9, abs=0.04)


@every_regressor
def test_an_exposure_is_an_offset(name):
    (X, y, _), (new, _, rate) = claims(800, 0), claims(300, 1)
    model = quick(name, "regression").fit(X, y, exposure="years")
    predicted = model.predict(new)
    assert np.median(np.abs(predicted / new["years"] / rate - 1)) < 0.15
    assert model.predict(new.assign(years=2 * new["years"])) == pytest.approx(2 * predicted)
    by_values = quick(name, "regression").fit(X[["a", "b"]], y, exposure=X["years"])
    assert by_values.predict(new[["a", "b"]]) * new["years"].to_numpy() == pytest.approx(predicted)
    with pytest.raises(wg.InputError, match="years"):
        model.predict(new[["a", "b"]])
    with pytest.raises(wg.InputError, match="exposure is negative in 1 row, first in row 2"):
        model.predict(new[:3].assign(years=[1, -1, 0]))


@pytest.mark.parametrize("name", ["linear", "auto"])
@pytest.mark.parametrize("scoring", ["poisson_deviance", "pinball:0.8", "rmsle"])
def test_the_file_the_contributions_and_the_export_carry_link_and_offset(name, scoring, tmp_path):
    onnxruntime = pytest.importorskip("onnxruntime")
    X, y, _ = claims(250, 0)
    exposure = None if scoring == "rmsle" else "years"
    model = quick(name, "regression").set_params(scoring=scoring).fit(X, y, exposure=exposure)
    new = X.assign(a=3 * X["a"])  # which takes some predictions to their bound
    predicted = model.predict(new)
    wg.save(model, tmp_path / "m.wg")
    loaded = wg.load(tmp_path / "m.wg")
    assert (loaded.predict(new) == predicted).all()
    assert (loaded.predict_interval(new) == model.predict_interval(new)).all()
    assert wg.contributions(loaded, new).sum(axis=1).to_numpy() == pytest.approx(
        predicted, abs=1e-8
    )
    wg.export(loaded, tmp_path / "m.onnx")
    session = onnxruntime.InferenceSession(str(tmp_path / "m.onnx"))
    (found,) = session.run(None, {name: new[[name]].to_numpy() for name in new})
    assert found == pytest.approx(predicted, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize(
    ("scoring", "peer"),
    [
        ("poisson_deviance", linear_model.PoissonRegressor(alpha=0, tol=1e-9)),
        ("gamma_deviance", linear_model.GammaRegressor(alpha=0, tol=1e-9)),
        ("tweedie_deviance", linear_model.TweedieRegressor(power=1.5, alpha=0, tol=1e-9)),
        ("pinball:0.7", linear_model.QuantileRegressor(quantile=0.7, alpha=0)),
    ],
)
def test_linear_reaches_the_loss_of_scikit_learns_models(scoring, peer):
    X, y = amounts(300, 0)
    weights = np.random.default_rng(1).uniform(0.2, 3, 300)
    ours = wg.make_regressor("linear", alpha=0, scoring=scoring).fit(X, y, weights)
    found, least = (
        wg.evaluate(model, X, y, scoring, sample_weight=weights).scores[scoring]
        for model in (ours, peer.fit(X, y, weights))
    )
    assert found == pytest.approx(least, rel=2e-3)


def test_a_nodes_quantile_is_that_of_its_rows():
    random = np.random.default_rng(0)
    X, y, weights = random.random((90, 2)), random.integers(9, size=90) * 1.0, random.random(90)
    tree = wg.make_regressor("cart", ccp_alpha=None, max_depth=4).fit(X, y)._trees
    found, passed = with_quantiles(tree, X, y, weights, 0.3), tree.paths(tree.leaves(X)).toarray()
    literal = [
        np.quantile(y[rows], 0.3, weights=weights[rows], method="inverted_cdf")
        for rows in passed.T == 1
    ]
    assert found.means.tolist() == literal
    for node, value in enumerate(pooled(found, 20).means):
        while tree.weights[node] < 20:
            node = tree.parents[node]
        assert value == literal[node]


@every_regressor
def test_intervals_miss_as_often_below_as_above(name):
    new, truth = amounts(6000, 1)
    low, high = quick(name, "regression").fit(*amounts(1500, 0)).predict_interval(new).T
    assert [np.mean(truth < low), np.mean(truth > high)] == pytest.approx([0.05, 0.05], abs=0.025)


@every_regressor
@pytest.mark.parametrize(("low", "high"), [(0, 1), (0, 100), (1, 5), (-np.inf, 0)])
def test_predictions_and_intervals_keep_the_natural_bounds(name, low, high):
    X, _ = amounts(250, 0)
    share = 1 / (1 + np.exp(-6 * X["a"] - np.random.default_rng(1).normal(size=250)))
    y = {1: share, 100: 100 * share, 5: (1 + 4 * share).round(), 0: -share}[high]
    model, new = quick(name, "regression").fit(X, y), X * 3
    answers = np.column_stack([model.predict(new), model.predict_interval(new)])
    assert low <= answers.min() and answers.max() <= high


@pytest.mark.parametrize(("sign", "loss"), [(-1, "huber"), (1, "tweedie")])
def test_the_booster_keeps_the_mean_whichever_loss_it_picks(sign, loss, monkeypatch):
    from woodgrain.models.boosted import losses, pilot

    def forced(self):
        data = self.features.data
        own = losses.NumberLoss(loss, data.y, data.weights, self.loss.objective, self.bend)
        return self._on(self.features, own, self.train, self.booster.test)

    monkeypatch.setattr(pilot.Pilot, "with_best_loss", forced)
    X, y = amounts(1000, 0)
    y = 30 + 9 * X["a"] + sign * 10 * y * (np.arange(1000) % 15 == 0)
    for time in (None, np.arange(1000)):
        model = quick("boosted-forest", "regression").fit(X, y, time=time)
        assert model.loss_ == loss and model.predict(X).mean() == pytest.approx(y.mean(), rel=0.02)


@pytest.mark.parametrize(
    ("name", "task"),
    [(name, "classification") for name in METHODS] + [(name, "regression") for name in REGRESSORS],
)
def test_scaling_the_weights_changes_nothing_and_zero_is_absent(name, task):
    X, y = amounts(70, 0)
    y, weights = y if task == "regression" else y > 7, np.random.default_rng(1).uniform(0.2, 3, 70)
    answer = "predict" if task == "regression" else "predict_proba"
    plain = quick(name, task).fit(X[10:], y[10:], weights[10:])
    other = quick(name, task).fit(X, y, weights * 1e-3 * (np.arange(70) >= 10))
    assert (getattr(plain, answer)(X) == getattr(other, answer)(X)).all()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"sample_weight": [1, -1] + [1] * 28}, "weight .* is negative in 1 row, first in row 2"),
        (
            {"sample_weight": [1, 1, None] + [1] * 27},
            "weight .* is missing in 1 row, first in row 3",
        ),
        ({"sample_weight": ["heavy"] + [1] * 29}, "not a finite number in 1 row, first in row 1"),
        ({"exposure": [1, 0] + [1] * 28}, "exposure is zero or negative in 1 row, first in row 2"),
        ({"exposure": [1] * 30, "scoring": "f1"}, "taken as classes"),
        ({"scoring": "poisson_deviance"}, "0 or more, but row 1 has -1"),
        ({"scoring": "gamma_deviance"}, "above 0, but row 1 has -1 .2 such rows"),
        ({"scoring": "mape"}, "other than 0, but row 2 has 0"),
        ({"scoring": "rmsle"}, "above -1, but row 1 has -1"),
    ],
)
def test_bad_input_names_the_row_and_the_cause(arguments, message):
    X, y = amounts(30, 0)[0], np.arange(30) - 1
    for entry in (wg.fit, wg.compare, wg.analyze):
        with pytest.raises(wg.InputError, match=message):
            entry(X, y, **arguments)


def grades(rows, seed):
    X, y = amounts(rows, seed)
    return X, np.array(["low", "fair", "good", "top"])[np.digitize(y, [5, 15, 40])]


@pytest.mark.parametrize("name", ["oblique-forest", "boosted-forest", "auto"])
def test_a_classifier_learns_its_scores_rule_on_held_out_rows(name):
    (X, y), (new, truth) = grades(700, 0), grades(5000, 1)
    rare = ["good", "top"]
    for scoring, labels, new_labels in (
        ("f1", np.isin(y, rare), np.isin(truth, rare)),
        ("balanced_error", np.isin(y, rare), np.isin(truth, rare)),
        ("kappa:low,fair,good,top", y, truth),
    ):
        aimed = quick(name, "classification").set_params(scoring=scoring).fit(X, labels)
        found = wg.evaluate(aimed, new, new_labels)
        aimed._decision = None
        likeliest = wg.evaluate(aimed, new, new_labels, scoring)
        gain = found.scores[found.scoring] - likeliest.scores[found.scoring]
        assert (-gain if scoring == "balanced_error" else gain) > 0.02


def test_kappa_takes_the_order_from_a_category_from_numbers_or_from_a_list():
    (X, y), order = grades(300, 0), ["low", "fair", "good", "top"]
    ranks = np.array([order.index(label) for label in y])
    models = [
        wg.fit(X, target, "logistic", scoring)
        for target, scoring in (
            (pd.Categorical(y, order, ordered=True), "kappa"),
            (y, "kappa:low,fair,good,top"),
            (10 * ranks, "kappa"),
        )
    ]
    scores = [model.evaluation_.scores["kappa"] for model in models]
    assert scores == pytest.approx([scores[0]] * 3, abs=1e-3)
    answers = [order.index(label) for label in models[1].predict(X)]
    expected = metrics.cohen_kappa_score(ranks, answers, weights="quadratic")
    assert wg.evaluate(models[1], X, y).scores["kappa"] == pytest.approx(expected)
    with pytest.raises(wg.InputError, match="kappa needs the order of the classes"):
        wg.fit(X, y, "logistic", "kappa")


def test_weights_and_exposure_reach_compare_and_evaluate():
    X, y, _ = claims(200, 0)
    plain, weights = X[["a", "b"]], 1.0 + 5 * (X["b"] > 0)
    methods = {"ours": "linear:alpha=0", "theirs": linear_model.PoissonRegressor(alpha=0)}
    found = wg.compare(X, y, methods=methods, exposure="years", sample_weight=weights)
    assert found.scoring == "poisson_deviance"
    assert found.scores["ours"] == pytest.approx(found.scores["theirs"], rel=1e-3)
    assert found.scores["ours"] < 1.4 < found.score_baseline
    model = methods["theirs"].fit(plain, y / X["years"])
    scores = wg.evaluate(model, X, y, exposure="years", sample_weight=weights).scores
    predicted = model.predict(plain) * X["years"]
    expected = metrics.mean_poisson_deviance(y, predicted, sample_weight=weights)
    assert scores["poisson_deviance"] == pytest.approx(expected)
    wrong = wg.compare(
        plain, X["a"] + X["b"] ** 9 > 0, methods="cart", sample_weight=1.0 * (X["b"].abs() < 0.5)
    )
    assert wrong.errors["cart"] < 0.04 and wrong.rows == (X["b"].abs() < 0.5).sum()


@pytest.mark.filterwarnings("ignore:.*the target away")
def test_a_limit_that_no_row_presses_against_is_not_a_bound():
    quantity = np.random.default_rng(0).integers(1, 6, (200, 1))
    assert wg.fit(quantity, 12.5 * quantity[:, 0], "linear", "rmse").predict(
        [[8]]
    ) == pytest.approx(100)
    X = np.random.default_rng(0).uniform(0, 1, (300, 1))
    price = 90 * X[:, 0] + np.random.default_rng(1).uniform(0, 6, 300)
    assert wg.fit(X, price, "linear").predict([[1.5]]) == pytest.approx(138, rel=0.02)


@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_intervals_follow_an_exposure_that_training_never_had():
    X, y, _ = claims(1000, 0)
    new, _, rate = claims(2000, 1)
    model = wg.make_regressor("linear").fit(X, y, exposure="years")
    low, high = model.predict_interval(new.assign(years=200)).T
    counts = np.random.default_rng(2).poisson(200 * rate)
    assert np.mean((low <= counts) & (counts <= high)) > 0.87
    assert not model.predict_interval(new.assign(years=0)).any()
    assert wg.contributions(model, X)["base"][0] == pytest.approx(y.mean(), rel=0.25)


@pytest.mark.parametrize("name", ["cart", "boosted-forest"])
def test_a_model_fitted_for_a_median_ignores_wild_values(name):
    X, _ = amounts(800, 0)
    y = 5.0 * (X["a"] > 0) + 3 * (X["b"] > 0.4) + np.random.default_rng(1).normal(0, 0.1, 800)
    wild = y + 1e4 * (np.arange(800) % 50 == 0)
    model = quick(name, "regression").set_params(scoring="mae").fit(X, wild)
    assert np.abs(model.predict(X) - y).mean() < 0.2


def test_evaluate_compares_only_scores_that_are_alike():
    X, y, _ = claims(400, 0)
    plain, weights = X[["a", "b"]], 1 + 9 * (X["a"] > 0)
    model = wg.fit(plain, y, "linear", sample_weight=weights, exposure=X["years"])
    with pytest.raises(wg.InputError, match="predicts a rate"):
        wg.evaluate(model, plain, y)
    unweighted = wg.evaluate(model, X, y, exposure="years")
    assert unweighted.change is None and "cannot be compared" in unweighted.notes[-1]
    one_site = {"groups": np.zeros(400), "sample_weight": weights, "exposure": "years"}
    assert wg.evaluate(model, X, y, **one_site).change == "same"
    with pytest.raises(wg.InputError, match="reads its exposure from 'years'"):
        wg.evaluate(wg.fit(X, y, "linear", exposure="years"), X, y, exposure=weights)


def test_the_rarer_class_is_that_of_less_weight_and_a_weightless_row_needs_no_label():
    X, y = amounts(200, 0)
    labels = np.where(y > 5, "many", "few").astype(object)
    weights = np.where(y > 5, 1.0, 9)
    labels[0], weights[0] = None, 0
    assert wg.fit(X, labels, "logistic", sample_weight=weights).evaluation_.positive == "many"
