import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.neighbors import KNeighborsClassifier

import woodgrain as wg
from tests.trees.samples import mixed_table
from woodgrain.advice.atlas import MODELS
from woodgrain.advice.probes import PROBES, Probes, probe_inputs


def gaussians(rows, gap=2.0, width=4, seed=0):
    y = np.arange(rows) % 2
    X = np.random.default_rng(seed).normal(size=(rows, width))
    return X + y[:, None] * gap / np.sqrt(width), y


def test_the_interval_holds_a_known_error():
    advice = wg.advise(*gaussians(1500))
    low, high = advice.interval
    assert low < norm.cdf(-1) < high < low + 0.1
    assert low < advice.expected_error == advice.errors[advice.method] < high
    assert advice.familiar and advice.baseline == 0.5
    assert advice.forest_beats == {"tree": True, "logistic": False}
    assert advice.close_call and "no firm grounds" in advice.reasons[0]
    assert advice.shortlist[0] == advice.method and set(advice.shortlist) <= set(MODELS)


def test_rings_need_a_forest():
    rings = wg.read_table("demo:rings")
    advice = wg.advise(rings.X, rings.y)
    assert advice.forest_beats["logistic"] and "logistic" not in advice.shortlist


@pytest.mark.parametrize(
    ("method", "shape", "shared", "rule"),
    [
        ("boosted-forest", (900, 40), 0, lambda X: (X[:, 0] > -0.4) & (X[:, 1] > -0.4)),
        ("oblique-forest", (150, 3), 30, lambda X: X[:, 0] > X[:, 1]),
        ("logistic", (900, 40), 0, lambda X: X.sum(axis=1) + 2 * np.sin(99 * X[:, 0]) > 0),
    ],
)
def test_each_model_is_advised_where_it_suits(method, shape, shared, rule):
    random = np.random.default_rng(0)
    X = random.normal(size=shape) + shared * random.normal(size=(shape[0], 1))
    advice = wg.advise(X, rule(X))
    assert advice.method == method and advice.losses[method] == min(advice.losses.values()) == 1
    assert advice.expected_error == advice.errors[method]


def test_a_numeric_target_gets_a_model_and_an_rmse():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 12))
    y = 100 + 10 * X.sum(axis=1) + 5 * random.normal(size=600)
    advice = wg.advise(X, y)
    low, high = advice.interval
    assert (advice.task, advice.method) == ("regression", "linear")
    assert low < 5 < high < 10 and advice.baseline == pytest.approx(y.std())
    assert json.loads(advice.to_json())["expected_error"] is None
    assert "expect an RMSE of" in repr(advice) and not re.search(r"\bnan\b", repr(advice))
    assert wg.advise(X, np.sign(X[:, 0] * X[:, 1]), task="regression").method != "linear"


@pytest.mark.filterwarnings("error")
def test_many_classes_are_not_boosted():
    y = np.arange(320) % 40
    advice = wg.advise(np.random.default_rng(0).normal(y[:, None], size=(320, 3)), y)
    assert set(advice.losses) == {"oblique-forest", "logistic"}


def test_coin_flips_get_no_promise():
    random = np.random.default_rng(0)
    found = [wg.advise(random.random((150, 8)), random.integers(0, 2, 150)) for _ in range(12)]
    assert sum(advice.interval[0] < 0.5 < advice.interval[1] for advice in found) >= 11
    assert sum("no method will gain much" in " ".join(advice.reasons) for advice in found) >= 11


def test_no_forest_is_worth_it_where_one_column_decides():
    X, y = gaussians(600, gap=100)
    assert wg.advise(X, y).forest_beats == {"tree": False, "logistic": False}


def test_a_class_inside_one_group_is_named():
    X, y = gaussians(100)
    assert (
        "No method can get class '1'"
        in wg.advise(X, y, groups=(1 - y) * np.arange(1, 101)).notes[0]
    )


def test_threads_and_units_do_not_matter():
    X, y = mixed_table()
    advice = wg.advise(X, y, n_jobs=1)
    assert wg.advise(X, y, n_jobs=3).to_json() == advice.to_json()
    assert json.loads(advice.to_json())["interval"] == list(advice.interval)
    X, y = gaussians(300)
    moved = wg.advise(X * [1e-9, 1e100, 3, 1] + [0, 0, 0, 1e6], y)
    assert moved.expected_error == pytest.approx(wg.advise(X, y).expected_error, abs=0.002)


def test_groups_expose_rows_that_only_resemble_their_own_group():
    random, patient = np.random.default_rng(0), np.arange(400) // 5
    X = random.normal(size=(80, 6))[patient] + random.normal(0, 0.01, (400, 6))
    y = random.integers(0, 2, 80)[patient]
    assert wg.advise(X, y).expected_error < 0.1
    grouped = wg.advise(X, y, groups=patient)
    assert grouped.expected_error > 0.3
    assert np.ptp(grouped.interval) > 1.5 * np.ptp(wg.advise(*gaussians(400, gap=0)).interval)


def test_a_sample_is_disclosed_and_the_error_is_for_all_the_rows():
    X = np.random.default_rng(0).random((3000, 2))
    y = (6 * X).astype(int).sum(axis=1) % 2
    sampled, small = wg.advise(X, y, max_rows=600), wg.advise(X[:600], y[:600])
    assert "600 of the 3,000 rows" in sampled.notes[0]
    assert sampled.expected_error < 0.7 * small.expected_error


@pytest.mark.parametrize(
    ("shape", "words"), [((20, 3), "fewer than"), ((100, 3000), "encoded columns")]
)
def test_an_unusual_table_is_called_so(shape, words):
    advice = wg.advise(*gaussians(shape[0], width=shape[1]))
    assert not advice.familiar
    assert "unlike the known problems" in advice.reasons[0] and words in advice.reasons[0]


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [1]], [0, 1]),
        (np.ones((12, 3)), np.arange(12) % 2),
        (np.arange(30)[:, None], [0] * 29 + [1]),
        (pd.DataFrame({"a": ["x", None, "y"] * 5}), list("abc") * 5),
    ],
)
def test_degenerate_tables_get_finite_advice(X, y):
    advice = wg.advise(X, y)
    assert 0 <= advice.interval[0] <= advice.expected_error <= advice.interval[1] <= 1
    assert not re.search(r"\bnan\b", repr(advice))


def test_the_probes_agree_with_scikit_learns():
    X, _ = gaussians(400)
    y = (X[:, 0] > 0) + 2 * (X[:, 1] > 1)  # class 1 is absent
    y = np.where(y > 0, y + 1, 0)
    inputs, starts = probe_inputs(X)
    proba = Probes(starts, 0).fit(inputs[:200], y[:200]).predict_proba(inputs[200:])
    found = dict(zip(PROBES, proba.swapaxes(0, 1), strict=True))
    for name, twin in (
        ("nearest", KNeighborsClassifier(1)),
        ("sharp", LinearDiscriminantAnalysis()),
    ):
        expected = twin.fit(X[:200], y[:200]).predict_proba(X[200:])
        assert found[name] == pytest.approx(expected, abs=0.02)
    for proba in found.values():
        assert proba.sum(axis=1) == pytest.approx(1)
