"""Monotone constraints: no method that takes one breaks it, in memory, in its file or in ONNX."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import woodgrain as wg
from woodgrain.registry import BY_TASK, described

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CONSTRAINTS = {"income": -1, "debt": 1, "opened": 1, "visits": 1}
ABLE = [
    (name, task)
    for task, methods in BY_TASK.items()
    for name in methods
    if "monotonic_cst" in described(name, task).get_params()
]


def loans(rows=700, seed=0):
    """Everything tempts a break: waves, a ratio, a weekday, a direction and exact values."""
    random = np.random.default_rng(seed)
    words = np.array(["late", "paid", "new", "car", "home", "boat", "twice", "never", "again"])
    X = pd.DataFrame(
        {
            "income": random.lognormal(0, 0.5, rows),
            "debt": random.normal(0, 1, rows),
            "age": random.normal(0, 1, rows),
            "visits": random.integers(0, 20, rows).astype(float),
            "opened": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.permutation(rows), "D"),
            "shop": random.choice([f"s{k}" for k in range(40)], rows),
            "note": [" ".join(random.choice(words, 7)) for _ in range(rows)],
        }
    )
    score = np.sin(3 * X.debt) + X.debt * X.age + X.age / X.income + (X.visits % 2) - X.visits / 9
    score += 2 * (X.opened.dt.day_of_week > 4) + (X.shop < "s2") + X.note.str.count("late") + X.debt
    for name in ("income", "debt", "opened", "shop"):
        X[name] = X[name].mask(random.random(rows) < 0.1)
    return X, (score + random.normal(0, 0.3, rows)).to_numpy()


def sweeps(X, name, steps=40):
    """Some rows, each with `name` at rising values that run beyond those learnt."""
    known = X[name].dropna().sort_values()
    low, high = known.iloc[0], known.iloc[-1]
    inside = known.iloc[np.linspace(0, len(known) - 1, steps - 2).astype(int)]
    rows = X.iloc[np.repeat(np.arange(25), steps)].reset_index(drop=True)
    rows[name] = [low - (high - low), *inside, high + (high - low)] * 25
    return rows


def answers(model, X):
    return model.predict_proba(X)[:, 1] if hasattr(model, "classes_") else model.predict(X)


def worst_break(model, X):
    rises = {n: np.diff(answers(model, sweeps(X, n)).reshape(25, -1)) for n in CONSTRAINTS}
    return max((-sign * rises[name]).max() for name, sign in CONSTRAINTS.items())


def test_the_methods_that_take_constraints():
    both = {"additive", "boosted-forest", "extra-boosted-forest", "auto"}
    assert {name for name, _ in ABLE} == both | {"logistic", "linear"}


@pytest.mark.parametrize("timed", [False, True])
@pytest.mark.parametrize(("name", "task"), ABLE)
def test_no_constraint_is_broken(name, task, timed, tmp_path):
    X, y = loans(seed=int(timed))
    y = y if task == "regression" else y > np.median(y)
    if timed:
        X["opened"] = X["opened"].ffill().bfill()
    model = described(name, task, random_state=0, monotonic_cst=CONSTRAINTS)
    if "boosted" in name:
        model.set_params(max_iter=30, directions=True)
    model.fit(X, y, time="opened" if timed else None)
    wg.save(model, tmp_path / "m.wg")
    loaded = wg.load(tmp_path / "m.wg")
    assert loaded.monotonic_cst == CONSTRAINTS and loaded._encoder.types[-1] == "text"
    assert max(worst_break(model, X), worst_break(loaded, X)) < 1e-12
    assert np.ptp(answers(model, sweeps(X, "debt")[:40])) > 0.01


@pytest.mark.parametrize("name", ["additive", "boosted-forest", "linear"])
def test_the_table_does_break_a_free_model(name):
    X, y = loans()
    assert worst_break(described(name, "regression", random_state=0).fit(X, y), X) > 0.05


@pytest.mark.parametrize("scoring", ["mae", "pinball:0.9", "poisson_deviance", "rmsle"])
@pytest.mark.parametrize("name", ["additive", "boosted-forest", "linear"])
def test_every_objective_keeps_them(name, scoring):
    X, y = loans(400)
    model = described(name, "regression", scoring=scoring, monotonic_cst=CONSTRAINTS)
    model.set_params(**{"max_iter": 20, "random_state": 0} if name != "linear" else {})
    assert worst_break(model.fit(X, np.exp(y / 4)), X) < 1e-12


@pytest.mark.parametrize("slope", [-1, 1])
@pytest.mark.parametrize("name", ["boosted-forest", "auto"])
def test_a_trend_in_time_keeps_them(name, slope):
    X, y = loans(400)
    X = X.drop(columns="note").assign(opened=pd.date_range("2020", periods=400))
    model = described(name, "regression", random_state=0, monotonic_cst=CONSTRAINTS)
    assert worst_break(model.fit(X, y + slope * np.arange(400) / 10, time="opened"), X) < 1e-12


def test_a_scorecard_keeps_them():
    X, y = loans()
    model = wg.AdditiveClassifier(points=True, monotonic_cst=CONSTRAINTS, random_state=0)
    assert worst_break(model.fit(X, y > np.median(y)), X) <= 0


def test_bounded_least_squares_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 4)) @ random.normal(size=(4, 4))
    y = X @ [1, -2, 0.5, -0.1] + random.normal(size=200)
    model = wg.make_regressor("linear", alpha=1e-9, monotonic_cst=[1] * 4).fit(X, y)
    expected = LinearRegression(positive=True).fit(X, y).predict(X)
    np.testing.assert_allclose(model.predict(X), expected, atol=1e-5)


def test_fit_gives_the_cost_and_warns_of_a_wrong_direction():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(600, 2)), columns=["debt", "income"])
    y = X.debt - X.income + random.logistic(size=600) > 0.7
    right = wg.fit(X, y, "additive", monotonic_cst={"debt": 1, "income": -1})
    assert not right.findings_
    assert any("constraints cost" in note for note in right.evaluation_.notes)
    with pytest.warns(
        UserWarning, match="against the constraint on 'income'.*'True' may only rise"
    ):
        wrong = wg.fit(X, y, "logistic", monotonic_cst={"debt": 1, "income": 1})
    assert [one.columns for one in wrong.findings_] == [("income",)]
    assert any("constraints cost 0.0" in n or "cost 0.1" in n for n in wrong.evaluation_.notes)


@pytest.mark.parametrize(
    ("method", "given", "message"),
    [
        ("cart", {"debt": 1}, "'cart' cannot honour"),
        ("additive", {"dept": 1}, "names 'dept'"),
        ("additive", {"debt": 2}, "1, 0 or -1"),
        ("additive", {"shop": 1}, "no order"),
        ("additive", [1, 0], "each of the 7 columns"),
        ("auto:combine=local", {"debt": 1}, "would break"),
    ],
)
def test_refusals(method, given, message):
    X, y = loans(60)
    with pytest.raises(wg.InputError, match=message):
        wg.fit(X, y > np.median(y), method, monotonic_cst=given)


def test_many_classes_are_refused():
    X, y = loans(60)
    with pytest.raises(wg.InputError, match="two classes or a number"):
        wg.AdditiveClassifier(monotonic_cst={"debt": 1}).fit(X, np.digitize(y, [0, 2]))


def test_a_position_is_refused_where_a_named_column_would_shift_it():
    X = pd.DataFrame(np.random.default_rng(0).uniform(1, 2, (50, 3)), columns=["w", "a", "b"])
    for given in ({1: 1}, [0, 1, 0]):
        with pytest.raises(wg.InputError, match="position in monotonic_cst"):
            wg.fit(X, X["a"], "linear", sample_weight="w", monotonic_cst=given)
        with pytest.raises(wg.InputError, match="position in monotonic_cst"):
            wg.make_regressor("linear", monotonic_cst=given).fit(X, X["a"], "w")


def test_a_wrong_direction_is_found_though_a_related_column_takes_over_its_effect():
    random = np.random.default_rng(0)
    X = pd.DataFrame(
        random.normal(size=(600, 1)) + random.normal(0, 0.15, (600, 2)), columns=["a", "b"]
    )
    with pytest.warns(UserWarning, match="runs against the constraint on 'a'"):
        wg.fit(X, X["a"] + random.normal(0, 0.5, 600), "linear", monotonic_cst={"a": -1})
