import json

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn import metrics
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import woodgrain as wg

RANDOM = np.random.default_rng(0)
X = pd.DataFrame(RANDOM.normal(size=(2000, 2)), columns=["a", "b"])
Y = np.where(2 * X["a"] + RANDOM.logistic(size=2000) > 2, "ill", "well")
MODEL = LogisticRegression().fit(X[:500], Y[:500])


@pytest.mark.parametrize(("positive", "label"), [(None, "ill"), ("well", "well")])
def test_scores_and_thresholds_are_for_the_positive_class(positive, label):
    found = wg.evaluate(MODEL, X, Y, positive=positive)
    proba, hit = MODEL.predict_proba(X)[:, list(MODEL.classes_).index(label)], label == Y
    assert (found.scoring, found.positive, found.rows) == ("roc_auc", label, 2000)
    assert found.scores["average_precision"] == pytest.approx(
        metrics.average_precision_score(hit, proba)
    )
    assert found.baselines["average_precision"] == pytest.approx(hit.mean())
    assert 50 < len(found.thresholds) <= 102
    for threshold, *rest in found.thresholds.to_numpy():
        flagged = proba >= threshold
        precision = hit[flagged].mean()
        assert rest == pytest.approx(
            [flagged.mean(), precision, flagged[hit].mean(), precision / hit.mean()]
        )


def test_calibration_shows_a_model_that_is_too_sure():
    def gap(model):
        bins = wg.evaluate(model, X, Y).calibration
        assert bins["rows"].tolist() == [200] * 10
        return (bins["predicted"] - bins["observed"]).abs().max()

    bold = LogisticRegression().fit(X[:500], Y[:500])
    bold.coef_, bold.intercept_ = 5 * bold.coef_, 5 * bold.intercept_
    assert gap(MODEL) < 0.1 < gap(bold)


def test_a_regressor_leaves_out_rows_with_no_target_and_its_weak_segment_is_named():
    y = (X["a"] + RANDOM.normal(size=2000) * np.where(X["b"] > 1, 3, 0.3)).to_numpy(copy=True)
    model = LinearRegression().fit(X, y)
    y[0] = np.nan
    found = wg.evaluate(model, X, y, "r2")
    assert found.scores["r2"] == pytest.approx(model.score(X[1:], y[1:]))
    assert found.rows == 1999 and "no target" in found.notes[0] and found.thresholds.empty
    assert "b" in found.segments["rule"][0]
    assert repr(found).splitlines()[2].startswith("r2")


def test_our_own_model_takes_reordered_columns_and_labels_of_another_type():
    model = wg.make_classifier("tree").fit(X[:500], 1 * (Y[:500] == "ill"))
    found = wg.evaluate(model, X[["b", "a"]], np.where(Y == "ill", "1", "0"), "accuracy")
    assert found.scores["error"] == pytest.approx(1 - model.score(X, 1 * (Y == "ill")))


def test_a_model_without_probabilities_on_input_that_is_no_table():
    sparse = csr_array(X.to_numpy())
    model = LinearSVC().fit(sparse, Y)
    found = wg.evaluate(model, sparse, Y)
    expected = metrics.roc_auc_score(Y == "well", model.decision_function(sparse))
    assert found.scores["roc_auc"] == pytest.approx(expected)
    assert len(found.notes) == 2 and found.segments.empty


def test_rows_of_one_class_or_of_an_unknown_one():
    alone = wg.evaluate(MODEL, X[Y == "well"], Y[Y == "well"])
    assert json.loads(alone.to_json())["scores"]["roc_auc"] is None and "roc_auc" in alone.undefined
    assert list(alone.recalls) == ["well"] and alone.scores["error"] < 0.1
    strange = wg.evaluate(MODEL, X, np.where(np.arange(2000) < 300, "new", Y))
    assert strange.recalls["new"] == 0 and "300 rows wrong" in strange.notes[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((MODEL, X, np.arange(2000) % 2), "the model's classes are 'ill' and 'well'"),
        ((MODEL, X, Y[1:]), "1,999 labels"),
        (("tree", X, Y), "fitted classifier"),
        ((LogisticRegression(), X, Y), "LogisticRegression is not fitted"),
        ((LinearRegression(), X, X["a"]), "LinearRegression is not fitted"),
        ((wg.ObliqueForestClassifier(), X, Y), "is not fitted"),
        ((wg.AutoForestRegressor(), X, X["a"]), "is not fitted"),
        ((MODEL, X, Y, "rmse"), "for regression"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(wg.InputError, match=message):
        wg.evaluate(*arguments)


def test_one_stray_label_leaves_two_classes_two():
    groups, y = np.arange(200) // 4, np.where(np.arange(200) == 0, "ilk", Y[:200])
    found = wg.evaluate(MODEL, X[:200], y, positive="ill", groups=groups)
    clean = wg.evaluate(MODEL, X[1:200], Y[1:200], groups=groups[1:])
    assert (found.scoring, found.rows) == ("roc_auc", 199) and len(found.thresholds)
    assert found.scores == pytest.approx(clean.scores)
    assert found.intervals["error"] == pytest.approx(clean.intervals["error"])
    assert found.notes[0].startswith("Left out 1 row labelled 'ilk'")
