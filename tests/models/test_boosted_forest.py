import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

import woodgrain as wg
from tests.estimator_checks import RANDOM_DRAWS, estimator_checks
from tests.trees.samples import mixed_table
from woodgrain.data.steps import Sum


def classifier(**params):
    return wg.BoostedForestClassifier(**{"max_iter": 60, "random_state": 0, **params})


def regressor(**params):
    return wg.BoostedForestRegressor(**{"max_iter": 60, "random_state": 0, **params})


def rules(model):
    return "\n".join(model.to_text(tree, digits=3) for tree in range(10))


def rich_table(rows, seed=0):
    """Its signal needs a ratio, a direction, a pair of categories and a many-valued category."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 5)), columns=[*"abcde"])
    X["income"] = np.exp(random.normal(10, 1, rows))
    X["debt"] = X["income"] * (share := random.uniform(0.8, 1.2, rows))
    shop, day, city = (random.integers(0, levels, rows) for levels in (9, 7, 60))
    signal = X[[*"abcde"]].sum(axis=1) + 15 * share + 3 * ((shop + day) % 2) + city % 3
    X = X.assign(shop=[f"s{v}" for v in shop], day=[f"d{v}" for v in day])
    X["city"] = [f"c{v}" for v in city]
    X.loc[random.random(rows) < 0.03, ["a", "income", "city"]] = None
    return X, signal.to_numpy()


@estimator_checks(
    (wg.BoostedForestClassifier(max_iter=20, n_folds=2), RANDOM_DRAWS),
    (wg.BoostedForestRegressor(max_iter=60, n_folds=2), RANDOM_DRAWS),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.fixture(scope="module")
def rich():
    return regressor(directions=True, loss="squared_error").fit(*rich_table(1500))


def test_derived_columns_help_and_print_in_the_users_units(rich):
    new, truth = rich_table(500, seed=1)
    plain = regressor(pairs=False, directions=False).fit(*rich_table(1500))
    assert 1 - rich.score(new, truth) < 0.5 * (1 - plain.score(new, truth))
    terms = " ".join(rich._encoder.terms)
    assert "(debt / income)" in terms or "(income / debt)" in terms
    assert "by shop and day]" in terms or "by day and shop]" in terms
    assert "[count of city]" in terms and " * b + " in rules(rich)


def test_a_saved_model_predicts_without_lightgbm(rich, tmp_path):
    new, _ = rich_table(50, seed=1)
    new.loc[:5, ["shop", "city"]] = "unknown"
    new.to_pickle(tmp_path / "new")
    wg.save(rich, tmp_path / "model")
    loaded = wg.load(tmp_path / "model")
    assert (loaded.predict_interval(new) == rich.predict_interval(new)).all()
    assert rules(loaded) == rules(rich)
    code = (
        "import sys; sys.modules['lightgbm'] = None; import pandas, woodgrain;"
        "print(woodgrain.load('model').predict(pandas.read_pickle('new')).tolist())"
    )
    done = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stdout.strip() == str(rich.predict(new).tolist()), done.stderr


@pytest.mark.parametrize("params", [{}, {"n_folds": 1}, {"splitter": "random", "directions": True}])
def test_threads_change_no_bit_and_print_nothing(params, capfd):
    X, signal = rich_table(1400)
    y = np.digitize(signal, [16, 19])
    one, three = (classifier(max_iter=20, n_jobs=n, **params).fit(X, y) for n in (1, 3))
    assert (one.predict_proba(X) == three.predict_proba(X)).all()
    assert capfd.readouterr() == ("", "")


def test_on_noise_it_stops_early_and_its_held_out_answers_know_nothing():
    scores = []
    for seed in range(4):
        X, _ = rich_table(500, seed)
        y = np.random.default_rng(seed + 9).integers(0, 2, 500)
        model = classifier(max_iter="auto").fit(X, y)
        assert model.n_iter_ <= 40
        scores.append(roc_auc_score(y, model.oob_decision_function_[:, 1]))
    assert np.mean(scores) < 0.53


def test_weights_move_the_answer_and_rows_without_any_are_absent():
    X, y = np.zeros((300, 1)), np.arange(300) % 3
    assert classifier().fit(X, y, y * 1.0).predict_proba(X)[0] == pytest.approx(
        [0, 1 / 3, 2 / 3], abs=0.02
    )
    balanced = classifier(class_weight="balanced").fit(X, y == 0)
    assert balanced.predict_proba(X)[0] == pytest.approx([0.5, 0.5], abs=0.02)
    X, y = mixed_table()
    kept = np.arange(len(y)) % 4 > 0
    weighted, subset = classifier().fit(X, y, kept), classifier().fit(X[kept], y[kept])
    assert (weighted.predict_proba(X) == subset.predict_proba(X)).all()
    assert np.isnan(weighted.oob_decision_function_[~kept]).all()


def test_a_class_of_one_row_stays_possible_and_unlikely():
    X, y = mixed_table()
    y[0] = "one"
    model = classifier().fit(X, y)
    lone = model.predict_proba(X)[1:, list(model.classes_).index("one")]
    assert lone.min() > 1e-6 and lone.max() < 0.1 and model.score(X, y) > 0.85


def test_only_categories_with_seven_thousand_levels():
    random = np.random.default_rng(0)
    level = np.append(np.tile(np.arange(7000), 3), random.integers(0, 7000, 2000))
    X = pd.DataFrame({"user": level, "kind": level % 3}).astype(str).astype("category")
    y = random.random(7000)[level] < 0.5
    model = classifier(n_folds=1, max_iter=40).fit(X[:21000], y[:21000])
    assert log_loss(y[21000:], model.predict_proba(X[21000:])) < 0.35
    unknown = pd.DataFrame({"user": ["new"], "kind": ["0"]})
    assert model.predict_proba(unknown)[0, 1] == pytest.approx(0.5, abs=0.15)


def test_a_rare_class_is_forecast_about_as_often_as_it_comes():
    X = np.random.default_rng(0).normal(size=(700, 8))
    y = X[:, :4].sum(axis=1) > 3.3
    model = classifier(learning_rate=0.5, pairs=False, directions=False).fit(X, y)
    assert model.oob_decision_function_[:, 1].mean() == pytest.approx(y.mean(), rel=0.12)
    held = model.set_params(n_folds=1).fit(X, y).oob_decision_function_
    tested = ~np.isnan(held[:, 0])
    assert model.predict_proba(X[tested]) == pytest.approx(held[tested], abs=0.01)


def test_two_columns_that_are_often_equal_are_compared_however_weak_each_is():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(1200, 25))).add_prefix("x")
    short = random.random(1200) < 0.6
    X["paid"] = np.where(short, random.normal(size=1200), X["x24"])
    y = X.iloc[:, :12].sum(axis=1) + 4 * short
    assert "paid" in " ".join(
        term for term in regressor(n_folds=1, max_iter=1).fit(X, y)._encoder.terms if "x24" in term
    )


def test_groups_keep_the_held_out_answers_honest():
    random = np.random.default_rng(0)
    group = np.arange(600) // 6
    X, y = random.normal(size=(100, 3))[group], random.integers(0, 2, 100)[group]
    X += random.normal(0, 1e-6, X.shape)
    shuffled, grouped = (classifier().fit(X, y, groups=own) for own in (None, group))
    assert roc_auc_score(y, shuffled.oob_decision_function_[:, 1]) > 0.8
    assert roc_auc_score(y, grouped.oob_decision_function_[:, 1]) < 0.65


def test_with_time_only_later_rows_are_tested_and_the_latest_are_learnt_from():
    day = np.arange(400.0)
    X, y = np.column_stack([day, day % 2]), 5 * (day % 2) + 3 * (day >= 370)
    model = regressor().fit(X, y, time=day)
    assert np.isnan(model.oob_prediction_[:200]).all()
    assert model.oob_prediction_[-2] < 1 < 2 < model.predict(X)[-2]


@pytest.mark.parametrize(("offset", "unit"), [(1e12, 1), (0, 1e-60), (0, 1e130)])
def test_the_targets_units_do_not_matter(offset, unit):
    X, y = rich_table(200)
    model = regressor(loss="squared_error").fit(X, offset + unit * y)
    plain = regressor(loss="squared_error").fit(X, y).predict(X)
    assert np.corrcoef((model.predict(X) - offset) / unit, plain)[0, 1] > 0.99


def test_a_smooth_target_gets_more_directions_than_a_noisy_one():
    random = np.random.default_rng(0)
    X = random.normal(size=(1000, 4))
    curved = np.sin(X[:, 0] + X[:, 1]) * (X[:, 2] - X[:, 3])

    def directions(y):
        model = wg.make_regressor("extra-boosted-forest", n_folds=1, max_iter=20, random_state=0)
        return sum(isinstance(step, Sum) for step in model.fit(X, y)._encoder.steps)

    assert directions(curved + 5 * random.normal(size=1000)) <= 7 < 14 < directions(curved)


@pytest.mark.parametrize("make", [wg.BoostedForestClassifier, wg.BoostedForestRegressor])
def test_predicting_in_blocks_changes_no_bit(make, monkeypatch):
    X = np.random.default_rng(0).normal(size=(101, 3))
    model = make(max_iter=10, random_state=0).fit(X, 1 * (X[:, 0] > 0))
    answer = getattr(model, "predict_proba", model.predict)
    whole = answer(X)
    monkeypatch.setattr("woodgrain.data.estimator._BLOCK_CELLS", 30)
    assert np.array_equal(answer(X), whole)


def test_the_loss_follows_the_target():
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (1500, 4))
    signal = X.sum(axis=1)
    wild = signal + 40 * random.normal(size=1500) * (random.random(1500) < 0.03)
    counts = random.poisson(np.exp(1.5 * signal)).astype(float)
    models = [regressor(pairs=False, directions=False).fit(X, y) for y in (signal, wild, counts)]
    assert [model.loss_ for model in models] == ["squared_error", "huber", "tweedie"]
    assert models[1].score(X, signal) > 0.7 and models[2].predict(X).min() > 0


def test_noise_gets_little_importance():
    X, y = mixed_table(600)
    importances = dict(
        zip(X, classifier(directions=True).fit(X, y).feature_importances_, strict=True)
    )
    assert importances["noise"] < 0.06 and importances["height"] > 0.2


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"max_iter": 0}, 'max_iter, unless "auto", must be'),
        ({"learning_rate": "fast"}, "learning_rate"),
        ({"splitter": "rand"}, "Did you mean 'random'"),
        ({"directions": "yes"}, "directions must be"),
        ({"loss": "l2"}, "squared_error"),
        ({"loss": "tweedie"}, "needs a target of 0 or more, but it has -1"),
    ],
)
def test_bad_parameters_are_named(params, message):
    with pytest.raises(wg.InputError, match=message):
        regressor(**params).fit(np.eye(20), np.arange(20.0) - 1)


def test_with_little_noise_well_filled_levels_are_told_apart():
    random = np.random.default_rng(0)
    shop, x = random.integers(40, size=5000), random.random(5000)
    X = pd.DataFrame({"shop": pd.Categorical(shop.astype(str)), "x": x})
    y = 10 * x * random.normal(size=40)[shop] + random.normal(0, 0.01, 5000)
    model = regressor(n_folds=1, max_iter=150, learning_rate=0.3).fit(X[:4000], y[:4000])
    assert model.score(X[4000:], y[4000:]) > 0.997
    assert not any("by shop" in term for term in model._encoder.terms)


@pytest.mark.parametrize("together", [True, False])
def test_pairs_of_many_level_categories_are_all_used_where_they_help(together):
    random = np.random.default_rng(0)
    person = np.arange(6000) // 6
    codes = random.integers(0, 200, (1000, 3))[person]
    y = random.normal(size=1000)[person] * together + 0.1 * np.sin(codes).sum(axis=1)
    X = pd.DataFrame(codes, columns=["a", "b", "c"]).astype("category")
    model = wg.make_regressor("boosted-forest", n_folds=1, max_iter=30, random_state=0)
    steps = model.fit(X, y + random.normal(0, 0.3, 6000))._encoder.steps
    pairs = {frozenset(step.sources) for step in steps if len(step.sources) == 2}
    assert len(pairs) == 3 * together
