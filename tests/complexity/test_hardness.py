"""Row hardness, the measures behind it, and its command."""

import io

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB
from typer.testing import CliRunner

from tests.complexity import twins
from tests.complexity.tables import TABLES, blobs, mixed
from tests.complexity.test_by_hand import LINE
from tests.complexity.test_twins import Setting
from woodgrain.cli.app import app
from woodgrain.complexity.catalogue import ROW_MEASURES
from woodgrain.complexity.confusion import confused_pairs, separating_columns
from woodgrain.complexity.hardness import hardness, row_hardness, suspects
from woodgrain.data.problem import as_problem


def planted():
    """Three clear classes, with rows 7 and 100 mislabelled."""
    y = np.arange(150) % 3
    X = np.random.default_rng(0).normal(size=(150, 3)) + 10 * np.eye(3)[y]
    y[[7, 100]] = (y[[7, 100]] + 1) % 3
    return X, y


def test_by_hand():
    frame = hardness(*LINE)  # a at 0, 1, 3 and 14; b at 10, 33, 35 and 40
    expected = {
        "nearest_enemy": [4, 4, 4, 4, 3, 3, 3, 3],
        "kDN": [0.4, 0.4, 0.4, 0.4, 0.8, 0.4, 0.4, 0.4],
        "N1": [0, 0, 1 / 2, 1, 1, 1 / 2, 0, 0],
        "N2": [1 / 11, 1 / 10, 2 / 9, 11 / 15, 23 / 27, 2 / 21, 2 / 23, 5 / 31],
        "LSC": [1 / 4, 1 / 4, 1 / 4, 3 / 4, 3 / 4, 1 / 4, 1 / 4, 1 / 4],
        "LSR": [4 / 14, 4 / 13, 4 / 11, 10 / 14, 26 / 30, 4 / 23, 4 / 25, 4 / 30],
        "usefulness": [1 / 3, 1 / 3, 1 / 3, 1, 1, 1 / 3, 1 / 3, 1 / 3],
        "harmfulness": [0, 0, 0, 1, 1, 0, 0, 0],
        "F1": [0, 0, 0, 1, 1, 0, 0, 0],
        # The classes share 10 to 14, and the cells are 12, 11, 9, 2, 2, 21, 23 and 28 from 12.
        "F3": [4 / 16, 4 / 15, 4 / 13, 4 / 6, 4 / 6, 4 / 25, 4 / 27, 4 / 32],
        "DS": [0, 0, 0, 2 / 3, 2 / 3, 0, 0, 0],
        "DCP": [1 / 2] * 8,  # eight rows are too few for two leaves of five
        "TD_P": [0] * 8,
        "MV": [0] * 8,
        "CB": [1 / 2] * 8,
    }
    for name, values in expected.items():
        assert list(frame[name]) == pytest.approx(values), name
    assert sorted(frame["TD_U"]) == pytest.approx([1 / 3] * 3 + [2 / 3] * 3 + [1] * 2)


@pytest.mark.parametrize("metric", ["gower", "euclidean"])
@pytest.mark.parametrize(
    "table", ["plane", "many columns", "grid", "copies", "wild", "mixed", "gaps"]
)
def test_neighbour_measures_against_their_twins(table, metric):
    X, y = TABLES[table]()
    frame = hardness(X, y, metric=metric, scale="none", neighbours=7)
    twin, _ = Setting(X, y, metric).neighbours(slice(None))
    size, edges = np.bincount(y)[y], np.array(sorted(twin.tree()))
    crossing = edges[y[edges[:, 0]] != y[edges[:, 1]]]
    expected = pd.DataFrame(
        {
            "kDN": twin.enemies(7) / 7,
            "N1": np.bincount(crossing.ravel(), minlength=len(y)) / np.bincount(edges.ravel()),
            "LSC": 1 - twin.local.sum(axis=1) / size,
            "LSR": 1 - np.minimum(twin.reach / np.where(twin.friend, twin.D, 0).max(axis=1), 1),
            "usefulness": 1 - (twin.local.sum(axis=0) - 1) / (size - 1),
            "harmfulness": np.bincount(twin.enemy, minlength=len(y)) / (len(y) - size),
        }
    )
    # Copies of a row may swap their tie-breaking keys.
    assert np.sort(frame[expected.columns], axis=0) == pytest.approx(np.sort(expected, axis=0))
    assert twin.D[np.arange(len(y)), frame["nearest_enemy"]] == pytest.approx(twin.reach)
    assert (frame["enemy_label"] == y[frame["nearest_enemy"]]).all()


@pytest.mark.parametrize("table", ["plane", "islands", "bits", "constant"])
def test_range_measures_against_their_twins(table):
    X, y = TABLES[table]()
    expected = [twins.in_ranges(X, y, row) for row in range(len(y))]
    found = hardness(X, y)[["F1", "F2", "F3", "F4"]]
    assert found.to_numpy() == pytest.approx(np.array(expected))


def test_class_likelihood_is_naive_bayes():
    X, y = blobs(200, 4, 3, gap=2)
    frame = hardness(X, y)
    proba = GaussianNB(priors=[1 / 3] * 3).fit(X, y).predict_proba(X)
    own = np.eye(3, dtype=bool)[y]
    best_other = np.where(own, 0, proba).max(axis=1)
    assert list(frame["CL"]) == pytest.approx(1 - proba[own], abs=0.01)
    assert list(frame["CLD"]) == pytest.approx((1 - proba[own] + best_other) / 2, abs=0.01)


def test_flipped_labels_are_found_better_than_by_kdn():
    X, y = blobs(500, 12, gap=3)
    flipped = np.arange(500) % 10 == 0
    frame = hardness(X, y ^ flipped)
    assert roc_auc_score(flipped, frame["hardness"]) > max(
        0.95, roc_auc_score(flipped, frame["kDN"])
    )


def test_suspects_are_the_planted_rows_and_not_a_tiny_class():
    X, y = planted()
    y[[0, 1]] = 9
    assert set(suspects(row_hardness(as_problem(X, y))).index) == {7, 100}
    assert list(hardness(X, y).query("suspect").index) == [7, 100]


def test_the_index_is_kept_and_names_the_nearest_enemy():
    X, y = mixed(0.1)
    X.index = [f"id{i}" for i in range(len(y))]
    frame = hardness(X, np.array(["x", "y", "z"])[y])
    assert frame.index.equals(X.index)
    assert list(frame.loc[frame["nearest_enemy"], "label"]) == list(frame["enemy_label"])
    numbers = frame.select_dtypes(float)
    assert list(numbers) == [*ROW_MEASURES, "disagreement", "irreducible"]
    assert ((numbers >= 0) & (numbers <= 1)).all(axis=None)
    assert "missing cell" in frame.attrs["notes"][0]


def test_row_order_class_names_and_threads_change_nothing():
    X, y = blobs(150, 3, 3)
    first = hardness(X, y, n_jobs=1).select_dtypes(float)
    second = hardness(X[::-1], -y[::-1], n_jobs=3).select_dtypes(float)
    assert np.array_equal(first, second[::-1])


def test_rows_outside_a_sample_still_get_a_hardness():
    X, y = planted()
    frame = hardness(X, y, max_rows=60)
    assert (frame["hardness"].count(), frame["kDN"].count()) == (150, 60)
    assert list(frame["label"]) == list(y)
    assert set(frame["hardness"].nlargest(2).index) == {7, 100}
    assert "sample of 60" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("X", "y"),
    [([[0], [1]], [0, 1]), (np.ones((9, 2)), [0, 1, 2] * 3), ([[0], [1], [2], [9]], [0, 0, 0, 1])],
)
def test_degenerate_tables_give_numbers(X, y):
    assert hardness(X, y).notna().all(axis=None)


def test_separating_columns():
    X = pd.DataFrame(
        {
            "noise": [1, 2, 3, 1, 2, 3, 0],
            "size": [1, 2, 5, 4, 6, 7, 0],
            "colour": ["red", "red", "red", "blue", "blue", "green", "red"],
        }
    )
    found = separating_columns(as_problem(X, list("aaabbbc")), 0, 1)
    assert found.to_numpy().tolist() == [
        ["colour=red", 1, "a"],
        ["size", pytest.approx(8 / 9), "b"],
    ]


def test_confused_pairs():
    problem = as_problem(pd.DataFrame({"size": range(10)}), list("aaaabbbbcc"))
    found = confused_pairs(problem, pd.DataFrame({"likeliest": list("aaabbbbcbc")}))
    assert [pair[:3] for pair in found] == [("b", "c", 2 / 6), ("a", "b", 1 / 8)]
    assert found[0].columns.to_numpy().tolist() == [["size", 1, "c"]]
    assert confused_pairs(problem, pd.DataFrame({"likeliest": list("aaaabbbbcc")})) == []


@pytest.fixture
def table(tmp_path):
    X, y = planted()
    frame = pd.DataFrame(X, columns=list("abc")).assign(label=np.array(["=1+1", "[red]", "z"])[y])
    frame.to_csv(tmp_path / "table.csv", index=False)
    return tmp_path / "table.csv"


def test_the_command_pipes_every_row(table):
    result = CliRunner().invoke(app, ["hardness", str(table)])
    frame = pd.read_csv(io.StringIO(result.stdout), index_col="row")
    assert list(frame.index) == list(range(1, 151))
    assert set(frame["hardness"].nlargest(2).index) == {8, 101}
    assert list(frame.loc[frame["nearest_enemy"], "label"]) == list(frame["enemy_label"])
    assert not frame["label"].str.startswith("=").any()


@pytest.mark.parametrize("more", [[], ["--max-rows", "60"]])
def test_the_command_writes_a_file_and_lists_suspects(table, more):
    out = table.with_name("out.csv")
    result = CliRunner().invoke(app, ["hardness", str(table), "--out", str(out), *more])
    assert len(pd.read_csv(out)) == 150
    listed = result.stdout.split("nearest enemy")[1].strip().splitlines()
    assert {line.split()[0] for line in listed[1:3]} == {"8", "101"}
    assert "[red] / z" in result.stdout.split("best columns")[1]


def test_the_command_refuses_bad_input_and_writes_nothing(table):
    out = table.with_name("out.csv")
    result = CliRunner().invoke(app, ["hardness", str(table), "--out", str(out), "--metric", "x"])
    assert (result.exit_code, out.exists()) == (2, False)
    assert "Unknown metric" in result.stderr


def test_a_samples_floor_under_rare_classes_does_not_make_the_common_one_hard():
    random = np.random.default_rng(0)
    y = np.concatenate([np.zeros(4900, int), np.arange(100) % 5 + 1])
    rows = hardness(random.normal(size=(5000, 3)), y, max_rows=250)
    assert rows["hardness"][y == 0].mean() < 0.1
