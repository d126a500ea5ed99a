"""Tables in time order: trends, cycles, intervals that widen, and the horizon."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain._base.errors import DriftWarning, InputError
from woodgrain.data.dates import DAY
from woodgrain.data.time_order import length_text
from woodgrain.models.smoothing import smoothed
from woodgrain.registry import light

pytestmark = pytest.mark.filterwarnings("ignore::woodgrain._base.errors.DriftWarning")


def days(count, level=lambda day: day / 20, seed=0):
    random, day = np.random.default_rng(seed), np.arange(count)
    X = pd.DataFrame({"date": pd.date_range("2021-01-01", periods=count)})
    X["x"] = random.normal(size=count)
    return X, 20 + level(day) + 2 * X["x"] + random.normal(size=count)


def shops(months=60):
    """One shop grows, one shrinks, and one stays as it is."""
    random, month = np.random.default_rng(0), np.repeat(np.arange(months), 3)
    X = pd.DataFrame({"date": pd.date_range("2015-01-01", periods=months, freq="MS")[month]})
    X["shop"], X["hours"] = [*"abc"] * months, random.uniform(1, 3, len(X))
    rate = np.tile([100, 1000, 30], months) * np.exp(np.tile([0.02, -0.02, 0], months) * month)
    return X, rate * X["hours"] * random.lognormal(0, 0.02, len(X))


def regressor(method, **params):
    return light(method, "regression", random_state=0, **params)


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.mark.parametrize(
    ("shape", "expected"),
    [(lambda t: 10 * t, 13), (lambda t: 0 * t, 0), (lambda t: 5.0 * (t > 0.5), 5)],
)
def test_a_series_is_carried_on_as_it_went(shape, expected):
    times = np.linspace(0, 1, 32)
    means = shape(times) + np.random.default_rng(0).normal(0, 0.1, (1, 32))
    assert smoothed(times, means, np.ones((1, 32)), np.array([1.3])) == pytest.approx(
        expected, abs=0.6
    )


@pytest.mark.parametrize("method", ["linear", "boosted-forest"])
@pytest.mark.parametrize("scoring", ["rmse", "mae", "poisson_deviance", "rmsle", "mape"])
def test_a_trend_is_carried_on_for_any_score(method, scoring):
    X, y = days(500, lambda day: np.exp(3 + day / 300) - 20 if scoring == "rmsle" else day / 5)
    errors = [
        rmse(
            regressor(method, scoring=scoring, trend=trend).fit(X[:400], y[:400], time="date"),
            X[400:],
            y[400:],
        )
        for trend in ("auto", "level")
    ]
    assert errors[0] < 0.5 * errors[1]


def test_auto_carries_it_on_and_keeps_its_promise():
    X, y = days(330)
    model = wg.fit(X[:280], y[:280], time="date", n_jobs=1)
    assert rmse(model, X[280:], y[280:]) < 1.35
    assert y[280:].between(*model.predict_interval(X[280:]).T).mean() > 0.8
    assert model.evaluation_.expected.held_out == "On later rows, up to 28 days ahead"


def test_the_additive_model_carries_it_on_but_a_scorecard_adds_up():
    X, y = days(330)
    model = regressor("additive").fit(X[:280], y[:280], time="date")
    assert rmse(model, X[280:], y[280:]) < 1.4
    model.set_params(points=True).fit(X[:280], y[:280], time="date")
    card = model.scorecard().attrs
    assert card["base"] + card["unit"] * model._points(X) == pytest.approx(model.predict(X))


def test_the_trend_is_damped():
    X, y = days(400)
    model = regressor("linear").fit(X, y, time="date")
    far = pd.DataFrame({"date": pd.to_datetime(["2030-01-01", "2090-01-02"]), "x": 0.0})
    assert model.predict(far) == pytest.approx([54, 54], abs=2)


def test_two_years_of_seasons_are_not_taken_for_a_trend():
    """Spells that come and go have no trend. Free bends gave them one with a range of 3.7."""
    X, _ = days(700)
    spells = pd.Series(np.random.default_rng(2).normal(size=1000)).ewm(alpha=0.15).mean()[300:]
    model = regressor("linear", trend="additive").fit(X[["date"]], 50 + 10 * spells, time="date")
    assert np.ptp(model._trend.scores(model._columns(X))) < 2


def test_no_pair_brings_back_the_time_that_a_trend_took_out():
    X, y = days(900, lambda day: 6 * np.sin(day / 9))
    model = wg.BoostedForestRegressor(max_iter=20, random_state=0).fit(X, y, time="date")
    assert not [term for term in model._encoder.terms if "seconds(date)" in term]


def test_counts_may_begin_late():
    X, _ = days(240)
    y = np.random.default_rng(0).poisson(3 * (X.index > 200))
    model = regressor("boosted-forest", scoring="poisson_deviance").fit(X, y, time="date")
    assert 1.5 < model.predict(X[-20:]).mean() < 4.5


def test_times_as_values_only_order_the_rows():
    X, y = days(200)
    assert regressor("linear").fit(X[["x"]], y, time=X["date"])._trend is None


def test_one_year_of_dates_does_not_throw_a_line():
    X, y = days(366, lambda day: 9 * np.sin(day / 58) + day % 30 / 9)
    terms = regressor("linear").fit(X[:365], y[:365])._encoder.terms
    assert "month(date)" not in terms and "weekday(date)" in terms


def test_a_cycle_must_be_seen_twice():
    for count, parts in ((40, 1), (365, 2), (730, 3)):
        model = regressor("linear", trend=None).fit(*days(count), time="date")
        expected = ["weekday(date)", "day(date)", "month(date)"][:parts]
        assert {*model._encoder.terms} == {"x", "seconds(date)", *expected}


@pytest.mark.parametrize("method", ["linear", "boosted-forest", "additive"])
def test_each_series_has_its_own_trend_in_every_form(method, tmp_path):
    X, y = shops()
    early = X["date"] < "2019-07-01"
    model = regressor(method).fit(X[early], y[early], time="date", exposure="hours")
    later = X[~early].reset_index(drop=True)
    assert model.predict(later) == pytest.approx(y[~early], rel=0.1)

    later.loc[0, "shop"], later.loc[1, "date"] = "new", pd.NaT
    predicted = model.predict(later)
    wg.save(model, tmp_path / "model.wg")
    loaded = wg.load(tmp_path / "model.wg")
    assert np.array_equal(loaded.predict(later), predicted)
    assert np.array_equal(loaded.predict_interval(later), model.predict_interval(later))
    assert wg.contributions(loaded, later).sum(axis=1).to_numpy() == pytest.approx(predicted)
    assert exported(loaded, later, tmp_path) == pytest.approx(predicted)


def exported(model, X, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    wg.export(model, tmp_path / "model.onnx")
    X = X.assign(date=(X["date"] - pd.Timestamp(0)).dt.total_seconds())
    inputs = {name: X[[name]].to_numpy(object if name == "shop" else float) for name in X}
    return runtime.InferenceSession(tmp_path / "model.onnx").run(None, inputs)[0]


def test_the_log_odds_go_on(tmp_path):
    X, y = days(1500, lambda day: day / 200)
    model = light("boosted-forest", "classification", random_state=0).fit(X, y > 26, time="date")
    later = pd.DataFrame({"date": X["date"].max() + pd.to_timedelta([0, 1461], "D"), "x": -1.0})
    now, then = model.predict_proba(later)[:, 1]
    assert then > 1.25 * now
    wg.save(model, tmp_path / "model.wg")
    assert exported(wg.load(tmp_path / "model.wg"), later, tmp_path)[:, 1] == pytest.approx(
        [now, then]
    )


def test_recent_rows_may_count_more():
    X, y = days(400, lambda day: 0)
    y -= 4 * X["x"] * (X.index > 200)
    plain, recent = (regressor("linear", half_life=h).fit(X, y, time="date") for h in (None, 0.1))
    assert rmse(recent, X[300:], y[300:]) < 0.6 * rmse(plain, X[300:], y[300:])


@pytest.mark.parametrize("params", [{"trend": "linear"}, {"half_life": 0}])
def test_wrong_settings_are_named(params):
    with pytest.raises(InputError, match=next(iter(params))):
        regressor("linear", **params).fit(*days(50), time="date")


def test_intervals_widen_where_errors_grow_with_distance():
    def widening(level):
        X, y = days(600, level)
        model = regressor("linear").fit(X, y, time="date")
        later = pd.DataFrame({"date": X["date"].max() + pd.to_timedelta([1, 120], "D"), "x": 0.0})
        near, far = np.diff(model.predict_interval(later))[:, 0]
        return far / near

    walk = np.random.default_rng(1).normal(size=600).cumsum()
    assert 1 < widening(lambda day: 0) < 1.3 < widening(lambda day: 100 + walk)


def test_rows_beyond_the_tests_are_named():
    X, y = days(500)
    model = regressor("linear").fit(X[:400], y[:400], time="date")
    assert wg.drift(model, X[400:440]).ahead is None
    assert "reach 100 days past" in wg.drift(model, X[400:]).ahead
    with pytest.warns(DriftWarning, match="tested only 40 days ahead"):
        model.predict(X[-1:])


@pytest.mark.parametrize(
    ("count", "text"),
    [(1, "1 day"), (73, "73 days"), (92, "3 months"), (731, "2 years"), (0.25, "6 hours")],
)
def test_lengths_in_words(count, text):
    assert length_text(count * DAY, dated=True) == text


def test_a_quantiles_shift_does_not_learn_the_drift_of_the_rows_that_test_it():
    random, time = np.random.default_rng(0), np.arange(400)
    X = random.normal(size=(400, 1))
    model = wg.fit(X, 0.25 * time + X[:, 0], "linear", "mae", time=time)
    assert model.evaluation_.scores["mae"] > 10  # with the drift known, it would be about 7


@pytest.mark.filterwarnings("ignore:.*the target away")
def test_a_column_that_changes_slowly_but_is_no_trend_is_learnt_from():
    random, price = np.random.default_rng(0), np.repeat([3.0, 5, 2, 6, 4, 7, 3, 5], 50)
    X = pd.DataFrame({"day": np.arange(400), "price": price})
    model = wg.fit(X, 100 - 8 * price + random.normal(size=400), "linear", time="day")
    cheap, dear = model.predict(pd.DataFrame({"day": 401, "price": [2.0, 7]}))
    assert cheap - dear == pytest.approx(40, rel=0.2)
    with pytest.warns(wg.DriftWarning, match="'day' is missing in 1 row"):
        model.predict(pd.DataFrame({"day": [401, np.nan], "price": 3.0}))
