"""A missing value tells something to every model, and rounding noise tells nothing."""

import re

import numpy as np
import pandas as pd
import pytest
from sklearn.neighbors import KNeighborsClassifier

import woodgrain as wg
from benchmarks.export import served
from woodgrain.data.columns import as_columns
from woodgrain.data.rounding import without_noise

RANDOM = np.random.default_rng(0)
BLANK = RANDOM.random(300) < 0.4
CELLS = {
    "1 or blank": np.ones(300),
    "few values": RANDOM.integers(0, 3, 300),
    "income": RANDOM.lognormal(size=300),
    "date": pd.to_datetime(RANDOM.integers(1.6e9, 1.7e9, 300), unit="s"),
    "duration": pd.to_timedelta(RANDOM.integers(0, 5, 300), unit="h"),
}


def table(cells):
    return pd.DataFrame({"c": pd.Series(CELLS[cells]).mask(BLANK), "noise": np.arange(300) % 7})


def small(model):
    return model.set_params(**{"n_estimators": 10} if "n_estimators" in model.get_params() else {})


@pytest.mark.parametrize("cells", CELLS)
@pytest.mark.parametrize("method", ["oblique-forest", "cart", "logistic"])
def test_it_is_learnt_stored_and_exported(method, cells, tmp_path):
    X = table(cells)
    wg.save(small(wg.make_classifier(method)).fit(X[:200], BLANK[:200]), tmp_path / "m.wg")
    model = wg.load(tmp_path / "m.wg")
    assert model.score(X[200:], BLANK[200:]) > 0.97
    wg.export(model, tmp_path / "m.onnx")
    np.testing.assert_allclose(served(tmp_path / "m.onnx", X), model.predict_proba(X), atol=1e-9)


def test_it_is_printed_and_credited_to_its_column():
    X = table("1 or blank")
    model = wg.make_classifier("cart").fit(X, BLANK)
    assert "c is missing" in model.to_text() and model.feature_importances_.tolist() == [1, 0]
    linear = wg.make_regressor("linear").fit(X, 5.0 * BLANK + 0.01 * X["noise"])
    assert "[c is missing]" in linear.to_text()
    parts = wg.contributions(linear, X)["c"]
    assert parts[BLANK].mean() - parts[~BLANK].mean() == pytest.approx(5, abs=0.1)


def test_a_missing_income_that_doubles_the_risk():
    random = np.random.default_rng(1)
    absent = random.random(900) < 0.2
    X = pd.DataFrame({"income": np.where(absent, np.nan, random.lognormal(size=900))})
    model = wg.make_classifier("logistic").fit(X, random.random(900) < 0.15 * (1 + absent))
    risk = model.predict_proba(pd.DataFrame({"income": [1, np.nan]}))[:, 1]
    assert risk[1] > 1.5 * risk[0]


def test_a_users_own_estimator_is_told_too():
    found = wg.compare(table("1 or blank"), BLANK, methods={"mine": KNeighborsClassifier()})
    assert found.errors["mine"] < 0.02


def test_values_missing_at_random_add_next_to_no_columns():
    X = RANDOM.normal(size=(200, 50))
    model = wg.make_classifier("logistic").fit(np.where(X > 1.2, np.nan, X), np.arange(200) % 2)
    assert model._encoder.width <= 54


@pytest.mark.parametrize("method", ["linear", "oblique-forest"])
def test_noise_that_follows_the_target_is_not_learnt(method):
    y = RANDOM.normal(size=200)
    X = pd.DataFrame(
        {
            "constant": np.where(y > 0.5, 0.1 + 0.2, 0.3),
            "owed": np.where(np.arange(200) % 2, 4, np.where(y > 0, 0.1 + 0.2 - 0.3, 0)),
        }
    )
    model = small(wg.make_regressor(method)).fit(X, y)
    new = pd.DataFrame({"constant": [0.3, 0.1 + 0.2], "owed": [0, 0.1 + 0.2 - 0.3]})
    assert np.ptp(model.predict(new)) < 1e-9


@pytest.mark.parametrize("method", ["additive", "boosted-forest", "cart", "oblique-forest"])
def test_new_rows_with_noise_get_the_same_answers(method):
    """They hold the training values, and those halfway between, where the cuts are."""
    random = np.random.default_rng(0)
    steps = np.column_stack(
        [
            random.integers(-9, 9, (400, 2)),
            random.choice([-1, 1], 400),
            -random.integers(2, size=400),
        ]
    )
    y = steps @ [1, 1, 5, 5] + random.normal(size=400)
    model = small(wg.make_regressor(method, random_state=0)).fit(steps / [5, 1, 1, 1], y)
    new = (2 * steps + random.integers(-1, 2, steps.shape)) / [10, 2, 1, 2]
    new[:, 2] = random.integers(-1, 2, 400)
    for noise in (-4e-16, 4e-16):
        noisy = new * (1 + noise) + noise / 4 * (new == 0)
        np.testing.assert_allclose(model.predict(noisy), model.predict(new), atol=1e-9)


@pytest.mark.parametrize("method", ["boosted-forest", "cart"])
@pytest.mark.parametrize(("low", "high", "cut"), [(0.1, 0.2, "0.15"), (-1, 1, "0"), (-7, -3, "-5")])
def test_a_round_cut_is_printed_as_it_is(method, low, high, cut):
    X = pd.DataFrame({"a": [low, high] * 50})
    text = wg.make_regressor(method).fit(X, X["a"] * 1.0).to_text()
    assert set(re.findall(r"a <= ([-\d.e]+)", text)) == {cut}


@pytest.mark.parametrize(
    "cells",
    [
        2.0**52 + np.arange(3),
        1.7e9 + 1e-6 * np.arange(500),
        10.0 ** -np.arange(0, 300, 20),
        [0, 1, 2, 1e30],
        2.0**-100 * np.arange(5),
        [0, 1e-12, 5],
    ],
)
def test_fine_but_real_differences_stay(cells):
    columns = as_columns(np.array(cells)[:, None])
    np.testing.assert_array_equal(without_noise(columns).values, columns.values)
