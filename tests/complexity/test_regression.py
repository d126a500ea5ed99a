"""The measures of a numeric target: by hand, against their twins, and on awkward tables."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.complexity import regression_twins, twins
from tests.complexity.tables import TABLES
from tests.complexity.test_commands import flat, woodgrain
from woodgrain import InputError
from woodgrain.complexity.catalogue import BY_TASK
from woodgrain.complexity.engine import rows as drawing
from woodgrain.complexity.engine.encoded import EncodedProblem, Settings
from woodgrain.complexity.engine.ranks import Ranks
from woodgrain.complexity.measuring import measure
from woodgrain.data.problem import as_problem


def numeric(table):
    """One of the awkward tables, with a target that has some ties."""
    X, labels = TABLES[table]()
    first = pd.DataFrame(X).iloc[:, -1 if table == "wild" else 0].fillna(0).to_numpy()
    noise = np.random.default_rng(0).normal(size=len(labels))
    return X[:300], np.round(labels + np.sin(first) + noise / 2, 1)[:300]


def values(X, y, **options):
    return measure(X, y, task="regression", **options).values


def test_by_hand(monkeypatch):
    chained = drawing._chained
    monkeypatch.setattr(drawing, "_chained", lambda *a: replace(chained(*a), along=np.full(4, 0.5)))
    # Scaled, x is 0, .1, .3, .6, 1 and y is 0, .4, .2, 1, .6. The second column is constant.
    found = values([[0, 5], [1, 5], [3, 5], [6, 5], [10, 5]], [0, 4, 2, 10, 6])
    residuals = np.array([-102, 83, -97, 238, -122]) / 550  # of the line of slope 7/11
    expected = {
        "C1": 1 - 6 * 4 / (5 * 24),  # four ranks are off by one
        "C2": 0.8 / 2,
        "C3": 2 / 5,  # one row of each swapped pair
        "C4": 4 / 5,  # the line misses every row, and the constant's mean of .44 is near .4 alone
        "L1": np.abs(residuals).mean(),
        "L2": np.mean(residuals**2),
        "L3": (99.5**2 + 7**2 + 19.5**2 + 58**2) / 550**2 / 4,  # the midpoints' residuals
        "S1": (0.4 + 0.2 + 0.8 + 0.4) / 5,
        "S2": (0.3 + 0.2 + 0.9 + 0.4) / 5,  # in order of target, x is 0, .3, .1, 1, .6
        "S3": (0.4**2 + 0.4**2 + 0.2**2 + 0.8**2 + 0.4**2) / 5,
        "S4": (0.3**2 + 0.1**2 + 0.5**2 + 0.2**2) / 4,  # at x = .15, .2, .55 and .8
        "T2": 5 / 2,
    }
    assert list(found) == list(expected)
    assert found == pytest.approx(expected)


def drawn(X, y, metric):
    """The problem, its scaled target, and the package's random draws by row."""
    settings = Settings.checked("none", metric, 5, 0, 1)
    data = EncodedProblem(as_problem(X, y, task="regression"), settings)
    (members,) = data.rows.classes
    keys = members.keys[np.argsort(members.rows)]
    return data, (y - y.min()) / np.ptp(y), members, np.lexsort((keys, y)), keys


@pytest.mark.parametrize("table", [name for name in TABLES if name != "many columns"])
def test_measures_of_columns_against_their_twins(table):
    X, y = numeric(table)
    data, scaled, members, chain, _ = drawn(X[:150], y[:150], None)
    expected = regression_twins.of_columns(data.encoded, scaled, chain, members.along)
    found = values(X[:150], y[:150], measures=list(expected), scale="none")
    assert found == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "gower"])
@pytest.mark.parametrize("table", TABLES)
def test_measures_of_distance_against_their_twins(table, metric):
    X, y = numeric(table)
    data, scaled, members, chain, keys = drawn(X, y, metric)
    points, distance = data.encoded, getattr(twins, metric)
    probes = regression_twins.between(points, chain, members.along)
    if metric == "gower":
        points, categories = data.problem.columns.values, data.encoder.is_category
        probes = regression_twins.between(points, chain, members.along)
        nearer = points[np.where(members.along < 0.5, chain[:-1], chain[1:])]
        probes = np.where(categories | np.isnan(probes), nearer, probes)
        distance = twins.gower(points, categories)
    twin = twins.Neighbours(distance(points, points), np.arange(len(y)), keys)
    order = twins.edge_hashes(members.keys[:-1], keys), twins.rounded(distance(probes, points))
    targets = regression_twins.between(scaled[:, None], chain, members.along)[:, 0]
    expected = {
        "S1": sum(abs(scaled[a] - scaled[b]) for a, b in twin.tree()) / len(y),
        "S2": twin.D[chain[:-1], chain[1:]].sum() / len(y),
        "S3": np.mean((scaled[twin.ranked[:, 0]] - scaled) ** 2),
        "S4": np.mean((scaled[np.lexsort(order)[:, 0]] - targets) ** 2),
    }
    found = values(X, y, measures=list(expected), metric=metric, scale="none")
    assert found == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(60))
def test_removals_against_their_twin(seed):
    random = np.random.default_rng(seed)
    rows = 700 if seed < 9 else random.integers(2, 80)
    x, noise = random.normal(size=(2, rows))
    y = random.choice([-2, 0, 0.5, 1]) * x + noise
    coarsen = [lambda a: a, np.round, lambda a: (a > 1) * 1.0]
    x, y = coarsen[seed % 3](x), coarsen[seed // 3 % 3](y)
    ranks, expected = Ranks.of(x[:, None], y, np.arange(rows)), regression_twins.removals(x, y)
    assert ranks.removals(0, rows) == expected
    assert ranks.removals(0, expected // 2) == expected // 2


@pytest.mark.parametrize("table", ["plane", "grid", "gaps"])
def test_the_order_of_rows_the_units_and_the_threads_change_nothing(table):
    X, y = numeric(table)
    first = values(X, y, n_jobs=1)
    assert values(X[::-1], y[::-1], n_jobs=3) == first
    assert values(X, y * 1e130 + 1e130) == pytest.approx(first)
    assert {name: values(X, y, measures=name)[name] for name in first} == first


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [1]], [0.5, 1]),
        (np.ones((9, 2)), np.arange(9) / 2),
        ([[-1e300], [0], [1e300]], [1, 3, 2]),
    ],
)
def test_degenerate_tables_give_numbers_in_range(X, y):
    for name, value in values(X, y).items():
        assert 0 <= value <= BY_TASK["regression"][name].high + 1e-12, name


def test_a_smooth_target_is_easier_than_chance_and_than_noise():
    X = np.random.default_rng(0).random((200, 2))
    profile = measure(X, X @ [1, 3], shuffled=True, curve=True, repeats=4)
    assert (profile.task, len(profile.pairs), len(profile.classes)) == ("regression", 0, 0)
    assert set(profile.shuffled.query("measure != 'T2'")["p"]) == {1 / 5}
    assert profile.curve.query("measure == 'S3'")["mean"].is_monotonic_decreasing


def test_rows_with_no_target_are_left_out_and_conflicts_noted():
    X, y = np.arange(30.0).reshape(-1, 1) // 2, np.append(np.arange(28) / 7, [np.nan] * 2)
    profile = measure(X, y)
    assert (profile.rows, profile.duplicate_rows, profile.conflicting_rows) == (28, 14, 28)
    assert profile.values == measure(X[:28], y[:28]).values
    assert "with another target" in profile.notes[-1]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"measures": "survey"}, "'survey' is for classification.*--task classification"),
        ({"measures": "S1", "task": "classification"}, "'S1' is for regression"),
        ({"measures": "S9"}, "Unknown measure"),
        ({"bayes": True}, "not of regression"),
    ],
)
def test_what_belongs_to_the_other_task_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        measure(
            np.arange(40.0).reshape(-1, 1), np.arange(40) % 4, **{"task": "regression"} | options
        )


def test_the_command_takes_the_task(tmp_path):
    X, y = np.random.default_rng(0).random((60, 2)).round(3), np.arange(60) % 4
    pd.DataFrame(X, columns=["a", "b"]).assign(stars=y).to_csv(tmp_path / "t.csv", index=False)
    line = f"measure {tmp_path / 't.csv'} --task regression"
    assert json.loads(woodgrain(f"{line} --json").stdout)["values"] == pytest.approx(values(X, y))
    text = flat(woodgrain(f"{line} --shuffled --curve --repeats 2").stdout)
    assert "60 rows, 2 columns, a numeric target" in text
    assert "T2 30.0 low Rows per column" in text
