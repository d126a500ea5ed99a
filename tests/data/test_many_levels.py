"""A category of thousands of levels is of use to any model, in a few columns."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import woodgrain as wg

RANDOM = np.random.default_rng(0)
SHOPS = RANDOM.integers(0, 1000, 7000)
X = pd.DataFrame({"shop": [f"s{k}" for k in SHOPS], "noise": RANDOM.normal(size=7000)})


@pytest.mark.parametrize(
    ("method", "params"),
    [("oblique-forest", {"n_estimators": 10}), ("cart", {"max_depth": 2}), ("logistic", {})],
)
def test_a_classifier_learns_it(method, params, tmp_path):
    y = SHOPS % 2 == 0
    model = wg.make_classifier(method, random_state=0, **params).fit(X[:6000], y[:6000])
    assert model._encoder.width < 300
    wg.save(model, tmp_path / "m.wg")
    assert wg.load(tmp_path / "m.wg").score(X[6000:], y[6000:]) > 0.93
    assert "[share of 'True' by shop]" in model.to_text() or "'False' by shop]" in model.to_text()


def test_a_regressor_learns_it():
    y = SHOPS % 7 * 1.5
    assert wg.make_regressor("linear").fit(X[:6000], y[:6000]).score(X[6000:], y[6000:]) > 0.7


def test_no_rows_own_label_reaches_it_even_on_a_warm_start():
    y = np.random.default_rng(1).random(len(X)) < 0.5
    forest = wg.ObliqueForestClassifier(5, max_depth=3, oob_score=True, warm_start=True)
    assert forest.set_params(random_state=0).fit(X, y).oob_score_ < 0.54
    assert forest.set_params(n_estimators=15).fit(X, y).oob_score_ < 0.54


@pytest.mark.parametrize("method", ["auto", "boosted-forest", "oblique-forest", "logistic"])
def test_no_file_holds_a_value_of_fewer_than_three_rows(method, tmp_path):
    random = np.random.default_rng(2)
    people = random.integers(0, 250, 500)
    frame = pd.DataFrame({"email": [f"<{k}@example.com>" for k in people], "x": random.random(500)})
    params = {"auto": {"n_estimators": 5}, "boosted-forest": {"max_iter": 5}}.get(method, {})
    model = wg.make_classifier(method, **params).fit(frame, random.random(250)[people] < 0.3)
    wg.save(model, tmp_path / "m.wg")
    wg.export(model, tmp_path / "m.onnx")
    with zipfile.ZipFile(tmp_path / "m.wg") as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    counts = frame["email"].value_counts()
    for contents in (stored, (tmp_path / "m.onnx").read_bytes()):
        held = {email for email in counts.index if email.encode() in contents}
        assert held == set(counts.index[counts >= 3])


def test_a_column_with_no_value_of_three_rows_is_left_out():
    frame = pd.DataFrame({"pair": [f"p{k // 2}" for k in range(100)], "x": range(100)})
    with pytest.warns(UserWarning, match="'pair' is left out"):
        wg.make_classifier("cart").fit(frame, frame["x"] > 50)


def test_a_forest_cannot_read_an_out_of_bag_label_from_its_levels_statistic():
    random = np.random.default_rng(0)
    sizes = np.append(np.arange(20, 60), np.full(400, 3))  # a level's count tells which it is
    X = pd.DataFrame({"shop": np.repeat(np.arange(len(sizes)), sizes)}, dtype="category")
    y = random.random(len(X)) < 0.3
    model = wg.make_classifier("column-forest", n_estimators=30, oob_score=True, random_state=0)
    assert "[count of shop]" in model.fit(X, y)._encoder.terms
    assert roc_auc_score(y, np.nan_to_num(model.oob_decision_function_[:, 1], nan=0.3)) < 0.54
