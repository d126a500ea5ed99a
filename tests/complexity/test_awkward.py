"""Awkward input, and changes to a table that must change nothing."""

import json
import tracemalloc
import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

from tests.complexity.tables import TABLES, blobs, mixed
from woodgrain import InputError
from woodgrain.complexity.engine import cost, encoded
from woodgrain.complexity.measuring import measure, measure_problem
from woodgrain.data.encoder import Encoder
from woodgrain.data.problem import as_problem


def everything(X, y, **options):
    return measure(X, y, measures="all", **options).values


def test_four_rows_on_a_line():
    values = everything([[0], [1], [3], [4]], list("AABB"), scale="none")
    expected = {"nn_ratio": 0.4, "boundary": 0.5, "fisher": 9, "N2": 2 / 7}
    assert {name: values[name] for name in expected} == pytest.approx(expected)


def test_iris():
    X, y = load_iris(return_X_y=True)
    setosa = everything(X, y == 0)
    assert (round(setosa["fisher"], 3), round(setosa["F1"], 4)) == (16.665, 0.1485)
    # Where pymfe 0.4.4 follows the same definition, these are its values.
    pymfe = {"F1": 0.3142, "F1v": 0.0657, "F2": 0.0191, "F3": 0.37, "F4": 0.13, "N1": 0.13}
    pymfe |= {"N3": 0.1, "LSC": 0.8224, "T2": 0.04, "T3": 0.03, "T4": 0.75}
    values = everything(X[50:], y[50:])
    assert {name: round(values[name], 4) for name in pymfe} == pymfe


@pytest.mark.parametrize("scale", ["range", "standard"])
@pytest.mark.parametrize("table", ["plane", "grid", "bits", "gaps"])
def test_row_order_and_class_names_change_no_bit(table, scale):
    X, y = TABLES[table]()
    X, order = pd.DataFrame(X), np.random.default_rng(0).permutation(len(y))
    values = everything(X, y, scale=scale)
    assert everything(X.iloc[order], y[order], scale=scale) == values
    assert everything(X, np.array(["z", "x", "y"])[y], scale=scale) == values
    assert everything(X, y == 0 if y.max() == 1 else 9 - y, scale=scale) == values


@pytest.mark.parametrize("table", ["plane", "many columns", "grid", "bits"])
def test_units_change_nothing(table):
    X, y = TABLES[table]()
    units = np.resize([1e-9, 1e150, 2.54, 1e-300], X.shape[1])
    assert everything(X * units, y) == pytest.approx(everything(X, y), abs=1e-7)


@pytest.mark.parametrize("unit", [1e-200, 1e200])
def test_one_unit_for_all_columns_changes_nothing_unscaled(unit):
    X, y = blobs(200, 3)
    expected = everything(X, y, scale="none")
    assert everything(X * unit, y, scale="none") == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("scale", ["range", "none"])
def test_an_offset_changes_nothing(scale):
    X, y = blobs(300, 5)
    expected = everything(X, y, scale=scale)
    assert everything(X + 1e9, y, scale=scale) == pytest.approx(expected, abs=1e-5)


def test_a_constant_column_only_counts_as_a_column():
    X, y = blobs(200, 3, 3)
    plain, padded = everything(X, y), everything(np.column_stack([X, np.full(200, 0.1)]), y)
    changed = {name for name in plain if plain[name] != pytest.approx(padded[name], abs=1e-8)}
    assert changed - {"nn_nonlinearity", "linear_nonlinearity", "L3", "N4"} == {
        "points_per_dimension",
        "T2",
        "T4",
    }


def test_a_column_constant_within_one_pair():
    X, y = blobs(200, 3, 3)
    X[y < 2, 0] = 0.3
    assert np.isfinite(list(everything(X, y).values())).all()


def test_nothing_but_constants():
    profile = measure(np.ones((12, 2)), [0, 1] * 6, measures="all")
    assert {n for n, v in profile.values.items() if np.isnan(v)} == {"nn_ratio", "N2"}
    assert profile.reasons["N2"] == "every row has a copy in another class"
    assert (profile.values["fisher"], profile.values["L2"]) == (0, 0.5)
    assert profile.conflicting_rows == 12


def test_a_column_constant_in_each_class():
    X = pd.DataFrame({"noise": [1, 5, 2, 4, 3, 6], "leak": [0.1, 0.1, 0.1, 0.7, 0.7, 0.7]})
    profile = measure(X, list("aaabbb"), measures="all", scale="none")
    assert (profile.values["fisher"], profile.values["F1"], profile.values["F1v"]) == (np.inf, 0, 0)
    written = json.loads(profile.to_json())
    assert written["values"]["fisher"] is None
    assert "'leak' is constant in each class" in written["reasons"]["fisher"]


def test_duplicates_are_joined_and_conflicts_counted():
    profile = measure([[0], [0], [0], [5], [5], [9], [9]], list("aaaabbb"))
    assert (profile.duplicate_rows, profile.conflicting_rows) == (4, 2)
    assert "2 rows conflict" in profile.notes[0]
    copies = measure([[0]] * 4 + [[1]] * 4, list("aaaabbbb")).values
    assert (copies["boundary"], copies["nn_ratio"]) == (2 / 8, 0)


def test_a_class_of_one_row():
    X, y = blobs(60, 2)
    y[0] = 2
    profile = measure(X, y, measures="all")
    lone = profile.pairs.query("class_b == 2")
    assert set(lone.columns[lone.isna().any()]) == {"fisher", "nn_ratio", "F1v"}
    assert "fisher: a class of one row has no variance" in lone["reason"].iloc[0]
    assert profile.values["fisher"] == profile.pairs["fisher"].iloc[0]
    assert "undefined for 2 of 3 class pairs" in profile.reasons["fisher"]
    assert np.isfinite(list(profile.values.values())).all()


def test_two_rows():
    profile = measure([[0], [1]], ["a", "b"], measures="all", bayes=True, curve=True, shuffled=True)
    assert {n for n, v in profile.values.items() if np.isnan(v)} == set(profile.reasons) - {"bayes"}
    assert profile.values["boundary"] == 1


@pytest.mark.parametrize(
    ("X", "y", "options", "cause"),
    [
        ([[0], [1]], [1, 1], {}, "only one class"),
        (np.empty((0, 2)), [], {}, "no rows"),
        (np.empty((2, 0)), [0, 1], {}, "no columns"),
        ([[0], [np.inf]], [0, 1], {}, "infinite value in row 2"),
        ([[0], [1]], [0, 1], {"measures": "n1"}, "Choose from: ho, .*boundary.*ClsCoef"),
        ([[0], [1]], [0, 1], {"measures": []}, "No measure"),
        ([[0], [1]], [0, 1], {"measures": None}, "list of names"),
        ([[0], [1]], [0, 1], {"metric": "cosine"}, "euclidean, manhattan, gower"),
        ([[0], [1]], [0, 1], {"scale": "log", "measures": "C1"}, "range, standard, none"),
        ([[0], [1]], [0, 1], {"neighbours": 0}, "neighbours"),
        ([[0], [1]], [0, 1], {"repeats": 1}, "repeats"),
        ([[0], [1]], [0, 1], {"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_input_names_its_cause(X, y, options, cause):
    with pytest.raises(InputError, match=cause):
        measure(X, y, **options)


def test_missing_values_are_filled_by_the_stated_rule():
    X, y = mixed(0.1)
    filled = X.fillna(X.median(numeric_only=True)).fillna("~")
    profile = measure(X, y)
    assert profile.values["nn_ratio"] == pytest.approx(measure(filled, y).values["nn_ratio"])
    assert "median" in profile.notes[0]
    assert "a value of its own" in profile.notes[1]


def test_a_very_wide_table_needs_no_square_of_its_columns():
    X, y = blobs(20, 40_000)
    measure(X[:, :30], y, measures="all")  # compiles
    tracemalloc.start()
    profile = measure(X, y, measures="all")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert profile.pairs["separable"].item() is True
    assert peak < 1e9  # a square would take 12.8e9


def test_only_what_is_asked_for_is_computed(monkeypatch):
    X, y = blobs(100, 2)
    monkeypatch.delattr(encoded, "separate")
    assert measure(X, y, measures="boundary").pairs["separable"].item() is None
    monkeypatch.delattr(encoded, "order_rows")
    monkeypatch.delattr(encoded, "Encoder")
    assert list(measure(X, y, measures="C1").values) == ["C1"]


def test_a_measure_does_not_depend_on_the_others_asked_for():
    X, y = TABLES["grid"]()
    together = everything(X, y)
    assert {name: measure(X, y, measures=name).values[name] for name in together} == together


def test_a_pair_alone_is_measured_as_among_all_classes():
    problem = as_problem(*mixed())
    among = measure_problem(problem).pairs.iloc[2]
    alone = measure_problem(problem.pair(1, 2), encoder=Encoder.learn(problem.columns, "range"))
    assert alone.values == pytest.approx(among[list(alone.values)].to_dict(), abs=1e-12)
    assert measure_problem(problem, "C1", separable=True).pairs["separable"].notna().all()


def test_the_callers_array_is_untouched():
    X, y = blobs(100, 3)
    frozen = np.asfortranarray(X)
    frozen.flags.writeable = X.flags.writeable = False
    assert everything(frozen, y, scale="none") == everything(X, y, scale="none")


def test_a_sample_is_disclosed():
    profile = measure(*blobs(500, 2), max_rows=100)
    assert (profile.rows, profile.given_rows) == (100, 500)
    assert "sample of 100 of the 500 rows" in profile.notes[0]


def test_long_work_is_announced_and_still_exact(monkeypatch):
    X, y = blobs(400, 3)
    expected = measure(X, y).values
    monkeypatch.setattr(cost, "PATIENCE", 1e-9)
    monkeypatch.setattr(cost, "_SECONDS_A_PAIR", 0)
    with pytest.warns(UserWarning, match="Exact work on 400 rows .* max_rows"):
        assert measure(X, y).values == expected
    with pytest.warns(UserWarning, match="Exact work on 400 rows"):
        measure(X, y, measures="C1", bayes=True)


def test_a_thousand_classes_are_announced_before_any_work():
    X, y = blobs(3000, 2)[0], np.arange(3000) % 1000
    with warnings.catch_warnings(action="error"), pytest.raises(UserWarning, match="499,500 class"):
        measure(X, y, max_pairs=None)
