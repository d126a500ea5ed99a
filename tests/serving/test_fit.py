import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import Ridge

import woodgrain as wg
from tests.models.test_objectives import amounts, claims, grades
from tests.store.test_commands import woodgrain


def run(words):
    return woodgrain(*words.split()).stdout


def test_python_and_the_command_make_the_same_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y, _ = claims(240, 0)
    table = X.round(3).assign(site=np.arange(240) // 4, size=np.arange(240) % 3 + 1)
    table.assign(claims=y).to_csv("claims.csv", index=False)
    run("fit claims.csv --model m.wg --trees 8 --group site --weight size --exposure years")
    loaded = wg.load("m.wg")
    model = wg.fit(
        table, y, "auto:n_estimators=8", groups="site", sample_weight="size", exposure="years"
    )
    assert type(loaded) is wg.AutoForestRegressor
    assert (loaded.predict(X) == model.predict(X)).all()
    assert loaded.evaluation_.to_dict() == model.evaluation_.to_dict()
    assert model.evaluation_.scoring == "poisson_deviance"
    assert model.evaluation_.expected.held_out == "On held-out groups"
    printed = run("evaluate claims.csv --model m.wg --weight size --json")
    assert wg.evaluate(model, table, y, sample_weight="size").to_json() == printed.strip()


def test_a_saved_model_keeps_its_evaluation_findings_and_rule(tmp_path):
    X, y = grades(300, 0)
    y = np.where(y == "low", "low", "high")
    X["verdict"] = np.where(y == "low", "no", "yes")
    with pytest.warns(UserWarning, match="verdict"):
        model = wg.fit(X, y, "logistic", positive="high", threshold=0.2)
    wg.save(model, tmp_path / "m.wg")
    loaded = wg.load(tmp_path / "m.wg")
    assert loaded.findings_ == model.findings_ and loaded.findings_[0].columns == ("verdict",)
    assert loaded.evaluation_.to_json() == model.evaluation_.to_json()
    assert loaded.evaluation_.positive == "high" and loaded._threshold == 0.2
    assert "<html" in loaded.evaluation_.to_html()
    assert not hasattr(clone(model).fit(X, y), "evaluation_")
    assert not hasattr(loaded.fit(X, y), "findings_")


def test_copies_of_random_labels_score_as_chance():
    X, y = amounts(200, 0)[0], np.random.default_rng(1).integers(2, size=200)
    found = wg.fit(pd.concat([X, X]), np.tile(y, 2), "oblique-forest").evaluation_
    assert found.scores["roc_auc"] < 0.62 and "exact copies" in found.notes[0]


def test_one_stray_label_leaves_the_model_and_its_score_as_they_were():
    X, y = amounts(200, 0)
    labels = np.where(y > 7, "yes", "no").astype(object)
    clean = wg.fit(X[1:], labels[1:], "logistic")
    labels[0] = "ye"
    with pytest.warns(UserWarning, match="too few to learn as a class"):
        model = wg.fit(X, labels, "logistic")
    assert model.evaluation_.scores == clean.evaluation_.scores
    assert "'ye' (first in row 1)" in model.evaluation_.notes[0]


def test_a_score_settles_the_task_and_an_estimator_is_copied():
    X, y = amounts(100, 0)
    ratings, given = np.digitize(y, [3, 6, 12]), wg.ObliqueForestRegressor(5, scoring="mae")
    assert hasattr(wg.fit(X, ratings, "cart"), "classes_")
    assert wg.fit(X, ratings, "cart", "rmse").evaluation_.task == "regression"
    assert wg.fit(X, ratings, given).evaluation_.scoring == "mae" and not hasattr(given, "_trees")
    with pytest.raises(wg.InputError, match="one of woodgrain's estimators"):
        wg.fit(X, y, Ridge())


def test_too_few_rows_give_a_model_with_no_scores():
    with pytest.warns(UserWarning, match="No rows could test"):
        assert wg.fit(*amounts(6, 0), task="regression").evaluation_ is None


@pytest.mark.filterwarnings("ignore:.*the target away")
def test_auto_shows_a_tree_even_where_a_line_is_exact(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X = amounts(80, 0)[0]
    model = wg.fit(X, 3 * X["a"] - X["b"], "auto:n_estimators=5")
    wg.save(model, "m.wg")
    assert model.weights_["linear"] == pytest.approx(1)
    assert "Tree 1 of oblique-forest" in run("explain --model m.wg --tree 1")
