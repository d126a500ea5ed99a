import numpy as np
import pytest
from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import cross_val_predict
from sklearn.multiclass import OutputCodeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler

import woodgrain as wg
from woodgrain.data.problem import as_problem
from woodgrain.data.structure import Structure
from woodgrain.evaluation.estimators import Estimator, bind
from woodgrain.evaluation.loop import cross_predict
from woodgrain.evaluation.splits import Split, seeded

X, NUMBERS = load_wine(return_X_y=True)
Y = np.array(["a", "b", "c"])[NUMBERS]
FOLDS = Structure().folds(NUMBERS, np.random.default_rng(0))
SPLITS = seeded(FOLDS, np.random.default_rng(1))
WITHOUT_B = [Split(np.flatnonzero(Y != "b"), np.arange(len(Y)), 0)]


def predictions(model, splits=SPLITS, **options):
    return cross_predict([bind("it", model, as_problem(X, Y))], splits, **options)["it"]


def test_the_loop_gives_what_scikit_learns_does():
    pipeline = make_pipeline(MinMaxScaler(), LogisticRegression())
    expected = cross_val_predict(pipeline, X, Y, cv=FOLDS, method="predict_proba")
    for fold in predictions(LogisticRegression(), n_jobs=2):
        assert fold.proba == pytest.approx(expected[fold.rows], abs=1e-6)
        assert (fold.predicted == expected[fold.rows].argmax(axis=1)).all()


@pytest.mark.parametrize("splits", [SPLITS[:1], WITHOUT_B])
@pytest.mark.parametrize(
    "model", [RidgeClassifier(), OutputCodeClassifier(LogisticRegression(), code_size=4), "tree"]
)
def test_any_classifier_has_probabilities_that_agree_with_its_answers(model, splits):
    (fold,) = predictions(model, splits)
    assert fold.proba.sum(axis=1) == pytest.approx(1)
    assert (fold.proba.argmax(axis=1) == fold.predicted).all()
    assert fold.proba[:, 1].any() == (splits is not WITHOUT_B)


def test_row_weights_reach_the_fit_and_the_fitted_model_can_be_inspected():
    weights = np.where(Y == "c", 0.0, 1.0)
    tree = Estimator(
        "tree", wg.make_classifier("tree"), X, NUMBERS, np.arange(3), Structure(weights)
    )
    folds = cross_predict([tree], SPLITS, inspect=lambda model, train, test: model.predict(test))
    assert all(set(fold.inspected) == set(fold.predicted) == {0, 1} for fold in folds["tree"])


@pytest.mark.parametrize("labels", [Y, NUMBERS + 1, NUMBERS == 0])
def test_xgboost_and_catboost_enter(labels):
    xgboost, catboost = pytest.importorskip("xgboost"), pytest.importorskip("catboost")
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1, "border_count": 16}
    methods = {
        "xgboost": xgboost.XGBClassifier(n_estimators=3, n_jobs=1),
        "piped": make_pipeline(MinMaxScaler(), xgboost.XGBClassifier(n_estimators=3, n_jobs=1)),
        "catboost": catboost.CatBoostClassifier(5, depth=3, **quiet),
    }
    assert max(wg.compare(X, labels, methods=methods, n_jobs=1).errors.values()) < 0.2
    assert set(predictions(methods["xgboost"], WITHOUT_B)[0].predicted) == {0, 2}


def test_a_cluster_gives_what_threads_give():
    distributed = pytest.importorskip("distributed")
    loopback = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": "127.0.0.1:0"}
    methods = {"tree": "tree", "logistic": LogisticRegression()}
    with distributed.LocalCluster(n_workers=1, processes=False, **loopback) as cluster:
        far = wg.compare(X, Y, methods=methods, scheduler=cluster.scheduler_address)
        with pytest.raises(wg.InputError, match="'bad' failed"):
            bad = {"bad": LogisticRegression(C=-1)}
            wg.compare(X, Y, methods=bad, scheduler=cluster.scheduler_address)
    assert far.to_json() == wg.compare(X, Y, methods=methods).to_json()
