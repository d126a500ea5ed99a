"""Drift: the summary that a model keeps, the report, the warning and the command."""

import json
import warnings
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from benchmarks.drift import GENERATED, generated_trials, people, warns
from tests.release.support import HERE, run
from woodgrain.data.columns import as_columns
from woodgrain.data.summary import comparable
from woodgrain.registry import BY_TASK
from woodgrain.serving.drift import drift_of_file


def table(rows, seed):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "income": random.lognormal(10, 0.5, rows),
            "age": random.integers(18, 80, rows).astype(float),
            "gain": random.exponential(900, rows).round() * (random.random(rows) < 0.1),
            "town": random.choice(["Ayr", "Bath", "Cork"], rows, p=[0.6, 0.3, 0.1]),
            "shop": [f"s{k}" for k in random.zipf(1.3, rows)],
            "day": pd.to_datetime(random.integers(0, 300, rows) + 19_000 + 300 * seed, unit="D"),
        }
    )
    X.loc[random.random(rows) < 0.05, ["age", "town"]] = None
    return X


@cache
def model():
    X = table(3000, 0)
    return wg.make_classifier("cart", max_depth=2).fit(X, X["income"] > 22_000)


def test_fresh_rows_raise_no_alarm_though_they_are_later():
    for seed, rows in enumerate([1, 5, 12, 50, 50, 300, 5000], 1):
        assert not wg.drift(model(), table(rows, seed)).drifted
        with warnings.catch_warnings(action="error"):
            model().predict(table(rows, seed))


CHANGES = [
    ("income", lambda c: c * 1000, r"about (9\d0|1,[01]00) times as large", True),
    ("income", lambda c: c / 100, r"about (9\d|1[01]0) times smaller", True),
    ("income", lambda c: c * 1.4, r"It is (below|at most) ", False),
    ("gain", lambda c: c / 1e6, r"times smaller", False),
    ("age", lambda c: np.nan, r"blank in 100% of the rows, against \d% in training", True),
    ("age", lambda c: c.mask(c > 70, -999), r"outside its range in training, 18 to 79,", False),
    ("town", lambda c: c + "2", r"new values, such as 'Ayr2', 'Bath2' and 'Cork2'", True),
    ("town", lambda c: c.replace("Cork", "Corcaigh"), r"new values, such as 'Corcaigh'", False),
    ("town", lambda c: "Cork", r"It is 'Cork' in 100% of the rows, against 1?\d%", True),
    ("shop", lambda c: "s40", r"It is 's40' in 100% of the rows, against at most", True),
    ("shop", lambda c: "new " + c, r"new values, such as 'new s1'", True),
    ("day", lambda c: pd.Timestamp("1970-01-20"), r"ten years outside .* 2022-01-08 to", True),
]


@pytest.mark.parametrize(("column", "change", "message", "gross"), CHANGES)
def test_a_change_is_named_and_told_and_a_gross_one_warned_of(column, change, message, gross):
    X = table(500, 1)
    X[column] = change(X[column])
    found = wg.drift(model(), X)
    assert found.drifted and found.columns["drifted"].tolist() == [True] + [False] * 5
    assert found.columns["column"][0] == column
    assert found.columns["message"].str.findall(message)[0], found.columns["message"][0]
    with warnings.catch_warnings(record=True, action="always") as heard:
        model().predict_proba(X)
    assert [(w.category, repr(column) in str(w.message)) for w in heard] == [
        (wg.DriftWarning, True)
    ] * gross


def test_the_summary_counts_what_it_says():
    X, summary = table(3000, 0), model()._summary
    cells = comparable(model()._encoder.schema, as_columns(X))
    for j in (0, 1, 2, 3, 5):
        literal = [(cells[j] < limit).sum() for limit in summary.limits(model()._encoder.schema)[j]]
        assert summary.counts[j].tolist() == [*literal, X.iloc[:, j].count()]
    fresh = table(20_000, 1)["shop"].isin(model()._encoder.levels[4])
    assert summary.unknown(4) == pytest.approx(1 - fresh.mean(), abs=0.04)


@pytest.mark.parametrize("task", BY_TASK)
@pytest.mark.parametrize("method", ["oblique-forest", "boosted-forest", "auto"])
def test_each_model_keeps_a_summary_in_its_file_and_warns_once(task, method, tmp_path):
    X = table(60, 0).drop(columns="shop")
    make, y = (
        (wg.make_regressor, X["income"])
        if task == "regression"
        else (wg.make_classifier, X["gain"] > 0)
    )
    wg.save(make(method, random_state=0).fit(X, y), tmp_path / "m.wg")
    loaded, new = wg.load(tmp_path / "m.wg"), X.assign(income=X["income"] * 100)
    assert wg.drift(loaded, new).columns["column"][0] == "income"
    with pytest.warns(wg.DriftWarning) as heard:
        loaded.predict(new)
    assert len(heard) == 1


def test_odd_columns_are_compared_too():
    X = pd.DataFrame({"same": 1.0, "blank": np.nan, "huge": [-8e307, 8e307] * 20, "word": "a"})
    fitted = wg.make_classifier("cart").fit(X, X["huge"] > 0)
    assert wg.drift(fitted, X).columns["distance"].max() == 0
    found = wg.drift(fitted, X.assign(same=2, blank=0, huge=1e-300, word=None))
    assert found.columns["drifted"].all()


def test_a_model_with_no_summary_says_so():
    rows = pd.read_csv(HERE / "models" / "plain.csv")
    with pytest.raises(wg.InputError, match=r"no summary.*model file format 1"):
        wg.drift(wg.load(HERE / "models" / "cart.wg"), rows)
    with pytest.raises(wg.InputError, match="one of woodgrain's models"):
        wg.drift("cart.wg", rows)


def test_the_command(tmp_path):
    old, new, saved = (tmp_path / name for name in ("old.csv", "new.csv", "m.wg"))
    X = table(400, 0).rename(columns={"income": "[red]pay"})
    X.assign(label=X["age"] > 40).to_csv(old, index=False)
    X.assign(**{"[red]pay": X["[red]pay"] * 12}).to_csv(new, index=False)
    run("fit", old, "--model", saved, "--method", "cart")
    assert "No column has drifted in 400 new rows" in run("drift", old, "--model", saved)
    X[:1].to_csv(one := tmp_path / "one.csv", index=False)
    assert "so few rows" in run("drift", one, "--model", saved)
    assert "\n  age: It is blank" in repr(wg.drift(wg.load(saved), X.assign(age=np.nan)))
    shown = run("drift", new, "--model", saved)
    assert "1 of 6 columns has drifted" in shown and "[red]pay" in shown and "12 times" in shown
    found = json.loads(run("drift", new, "--model", saved, "--json"))
    assert found["drifted"] and list(found["columns"][0]) == [
        "column",
        "distance",
        "drifted",
        "message",
    ]


def learnt(X, **options):
    y = np.random.default_rng(9).normal(size=len(X))
    return wg.make_regressor("cart", max_depth=1).fit(X, y, **options)


def is_quiet(fitted, X):
    return not wg.drift(fitted, X).drifted and not warns(fitted, X)


@pytest.mark.parametrize(("levels", "rows"), [(60, 150), (150, 400), (250, 400), (2000, 3000)])
def test_fresh_rows_of_many_rare_levels_are_quiet(levels, rows):
    X = pd.DataFrame({"town": np.random.default_rng(0).integers(levels, size=rows + 4000)})
    X = X.astype(str).astype("category").assign(x=1.0)
    assert is_quiet(learnt(X[:rows]), X[rows:])


@pytest.mark.parametrize("levels", [50, 1000])
@pytest.mark.parametrize("share", [1, 0.3])
def test_a_category_that_sticks_on_a_lesser_level_has_drifted(levels, share):
    random = np.random.default_rng(0)
    old, new = (
        pd.Series(random.integers(levels, size=rows)).map("s{}".format) for rows in (4000, 300)
    )
    level = old.value_counts().index[40]
    fitted = learnt(old.to_frame("shop"))
    new = new.mask(random.random(300) < share, level).to_frame("shop")
    found = wg.drift(fitted, new)
    assert found.drifted and repr(level) in found.columns["message"][0]
    assert warns(fitted, new) == (share == 1)


@pytest.mark.parametrize("values", [(False, True), (1, 0), ("no", "yes")])
def test_a_rare_flag_that_dies_has_drifted(values):
    X = pd.DataFrame({"late": np.where(np.arange(2000) % 25, *values)})
    assert is_quiet(fitted := learnt(X), X)
    dead = X.assign(late=values[0])
    assert wg.drift(fitted, dead).drifted and warns(fitted, dead)


def test_rounding_is_no_drift_but_a_small_true_change_is():
    X = pd.DataFrame(
        {
            "rate": np.tile([0.0, 0.1, 0.2, 0.7], 100),
            "constant": 0.1,
            "zero": 0.0,
            "tiny": np.tile([1e-30, 3e-30], 200),
            "third": np.tile([1 / 3, 2 / 3], 200),
            "latitude": np.tile([52.1234, 52.1236, 52.1238, 52.1239], 100),
        }
    )
    noisy = X + (0.1 + 0.2 - 0.3) * (X.columns != "tiny")
    printed = X.map(lambda cell: float(f"{cell:g}"))
    for rounded in (X.astype("float32"), noisy, printed):
        assert is_quiet(learnt(X), rounded) and is_quiet(learnt(rounded.assign(zero=0)), X)
    moved = wg.drift(learnt(X), X.assign(latitude=X["latitude"] + 3e-4, tiny=X["tiny"] * 2)).columns
    assert set(moved["column"][moved["drifted"]]) == {"latitude", "tiny"}


def test_a_long_file_is_sampled_from_end_to_end(tmp_path):
    X = table(30_000, 1)
    X.assign(age=X["age"].mask(X.index >= 24_000)).to_parquet(path := tmp_path / "t.parquet")
    found = drift_of_file(model(), path)
    assert found.rows == 30_000 and found.columns["column"][0] == "age"
    assert found.columns["distance"][0] == pytest.approx(0.19, abs=0.02)


@pytest.mark.parametrize("kind", [kind for kind in GENERATED if kind != "few large groups"])
def test_related_rows_raise_no_alarm_and_hide_no_large_change(kind):
    found = pd.DataFrame(generated_trials(kind, seed) for seed in range(6))
    assert not found["false alarm"].any() and found["2 sd"].sum() >= 5


def test_groups_are_taken_by_name_and_from_the_model_file(tmp_path):
    random = np.random.default_rng(0)
    old, new = (X.assign(who=who) for X, who in (people(random, n, 10) for n in (100, 30)))
    assert wg.drift(learnt(old.drop(columns="who")), new).drifted
    assert not wg.drift(learnt(old.drop(columns="who")), new, "who").drifted
    old.assign(y=old["a"]).to_csv(tmp_path / "old.csv", index=False)
    saved, path = tmp_path / "m.wg", tmp_path / "new.csv"
    run("fit", tmp_path / "old.csv", "--model", saved, "--method", "cart", "--group", "who")
    new.to_csv(path, index=False)
    assert "No column has" in run("drift", path, "--model", saved, "--group", "who")
    new.assign(who=new["who"].mask(new.index == 5)).to_csv(path, index=False)
    with pytest.raises(wg.InputError, match="group is missing in line 7"):
        drift_of_file(wg.load(saved), path)


def test_weights_count_on_both_sides_but_balanced_classes_do_not(tmp_path):
    X = pd.DataFrame({"x": np.random.default_rng(0).normal(size=2000)})
    X["w"] = np.where(X["x"] > 0, 5.0, 1.0)
    wg.save(learnt(X, sample_weight="w"), saved := tmp_path / "m.wg")
    fitted = wg.load(saved)
    assert wg.drift(fitted, X[["x"]]).drifted and not wg.drift(fitted, X).drifted
    assert not wg.drift(
        fitted, X.sample(500, weights="w", replace=True, random_state=0)[["x"]]
    ).drifted
    X.to_csv(path := tmp_path / "t.csv", index=False)
    assert not drift_of_file(fitted, path).drifted
    X[["x"]].assign(y=X["x"] > 1.3).to_csv(path, index=False)
    run("fit", path, "--model", saved, "--method", "cart", "--balance")
    assert not wg.drift(wg.load(saved), X).drifted


def test_a_time_that_is_a_number_moves_on_without_drifting():
    X = pd.DataFrame({"day": np.arange(900) // 3, "x": np.random.default_rng(0).normal(size=900)})
    fitted = learnt(X[:300], time="day")
    assert is_quiet(fitted, X[300:330]) and not wg.drift(fitted, X[300:]).drifted
    assert "far outside" in wg.drift(fitted, X.assign(day=20_240_101)).columns["message"][0]


def test_copies_are_one_row_but_rows_that_are_equal_by_chance_are_many():
    random = np.random.default_rng(0)
    for _ in range(5):
        old, new = (pd.DataFrame(random.normal(size=(rows, 2))) for rows in (100, 20))
        fitted, new = learnt(pd.concat([old] * 10)), pd.concat([new] * 30)
        assert is_quiet(fitted, new) and wg.drift(fitted, new + 3).drifted
    old, new = (pd.DataFrame(random.random((1000, 3)) < [0.5, 0.3, p]) for p in (0.3, 0.45))
    assert wg.drift(learnt(old), new).columns["drifted"].tolist() == [True, False, False]


def test_bad_groups_are_refused():
    X = table(20, 1)
    for groups, message in [
        ("patient", "'patient', which X lacks"),
        ([1, 2], "each of the 20 rows"),
        ([1] * 19 + [None], "missing in row 20"),
    ]:
        with pytest.raises(wg.InputError, match=message):
            wg.drift(model(), X, groups)


@pytest.mark.filterwarnings("ignore:.*holds text")
def test_a_summary_of_format_2_allows_for_the_levels_seen_twice():
    towns = pd.DataFrame({"town": np.random.default_rng(0).integers(150, size=4400).astype(str)})
    fitted = learnt(towns[:400])
    times = towns["town"][:400].value_counts()
    counts = fitted._summary.counts.copy()
    counts[0, -3] = 400 - (times == 1).sum()
    old = replace(fitted._summary, counts=counts, unseen=None)
    unknown = ~towns["town"][400:].isin(times.index[times > 1])
    assert unknown.mean() - 0.05 < old.unknown(0) < unknown.mean() + 0.15
