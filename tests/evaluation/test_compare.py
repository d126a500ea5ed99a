import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_wine
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from woodgrain import InputError, analyze, make_classifier
from woodgrain.evaluation.compare import compare

WINE = load_wine(return_X_y=True)
NEAREST = {"nearest": KNeighborsClassifier(1)}


def spy():
    """A nearest-neighbour classifier, and the (training X, y, test X, answers) of its fits."""
    seen = []

    class Spy(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            self.X_, self.y_ = X, y
            return self

        def predict(self, X):
            answers = KNeighborsClassifier(1).fit(self.X_, self.y_).predict(X)
            seen.append((self.X_, self.y_, X, answers))
            return answers

    return Spy(), seen


def mixed_table(rows=80):
    random = np.random.default_rng(0)
    colour = random.choice(["red", "blue"], rows)
    size = np.where(np.arange(rows) == 7, np.nan, random.random(rows))
    return pd.DataFrame({"colour": colour, "size": size}), np.where(colour == "red", "yes", "no")


def test_every_figure_follows_from_the_answers_that_were_given():
    random = np.random.default_rng(0)
    y = random.choice(["a", "b", "c"], 61, p=[0.6, 0.3, 0.1])
    X = np.column_stack([np.arange(61), 100 * (y == "a") + 60 * random.normal(size=61)])
    model, seen = spy()
    result = compare(X, y, methods={"spy": model}, scale="none", n_jobs=1)

    truths = [y[test[:, 0].astype(int)] for _, _, test, _ in seen]
    answers = [fit[3] for fit in seen]
    wrong = [(truth != answer).sum() for truth, answer in zip(truths, answers, strict=True)]
    ten = np.reshape(wrong, (10, 2)).sum(axis=1) / 61
    recalls = recall_score(np.concatenate(truths), np.concatenate(answers), average=None)
    assert all(sorted([*a[:, 0], *b[:, 0]]) == list(range(61)) for a, _, b, _ in seen)
    assert result.halvings["spy"] == pytest.approx(ten)
    assert result.errors["spy"] == pytest.approx(ten.mean())
    assert result.error_stds["spy"] == pytest.approx(ten.std(ddof=1))
    assert result.recalls["spy"] == pytest.approx(dict(zip("abc", recalls, strict=True)))
    assert result.balanced_errors["spy"] == pytest.approx(1 - recalls.mean())
    assert result.baseline == pytest.approx((y != "a").mean())


def test_scaling_is_learnt_from_the_training_half_alone():
    model, seen = spy()
    compare(*WINE, methods={"spy": model})
    assert all((a.min(axis=0) == 0).all() and (a.max(axis=0) == 1).all() for a, *_ in seen)
    assert all(test.max() > 1 for _, _, test, _ in seen)


def test_the_papers_three_methods_by_default():
    result = compare(*WINE)
    assert list(result.errors) == ["tree", "bagging", "subspace"]
    assert result.group in (1, 2, 3, 4)
    tree, bagging = result.errors["tree"], result.errors["bagging"]
    assert result.improvements["bagging"] == pytest.approx((tree - bagging) / tree)
    assert f"{tree:.1%}" in repr(result)
    assert len(repr(result).splitlines()) < 12

    renamed = compare(*WINE, methods={"S": "subspace", "T": "tree", "B": "bagging"})
    assert (renamed.reference, renamed.group) == ("T", result.group)
    assert renamed.halvings["B"] == result.halvings["bagging"]


def test_a_name_takes_the_comparisons_scale_and_an_instance_keeps_its_own():
    methods = {"name": "tree", "instance": make_classifier("tree", scale="range")}
    errors = compare(*WINE, methods=methods, scale="none").errors
    assert errors["instance"] == compare(*WINE, methods=["tree"]).errors["tree"]
    assert errors["name"] > 2 * errors["instance"]


def test_threads_change_nothing_but_the_seed_does():
    methods = {"tree": "tree", "forest": RandomForestClassifier(3, n_jobs=-1)}
    one, three = (compare(*WINE, methods=methods, n_jobs=jobs).to_json() for jobs in (1, 3))
    assert one == three
    assert one != compare(*WINE, methods=methods, random_state=1).to_json()
    assert methods["forest"].random_state is None
    assert not hasattr(methods["forest"], "classes_")


def test_groups_stop_copies_of_a_row_from_flattering_the_error():
    random = np.random.default_rng(0)
    patient = np.repeat(np.arange(100), 8)
    X, y = random.random((100, 3))[patient], random.integers(2, size=100)[patient]
    assert compare(X, y, methods=NEAREST).errors["nearest"] > 0.35  # exact copies need no groups
    X = X + random.normal(0, 1e-6, X.shape)
    assert compare(X, y, methods=NEAREST).errors["nearest"] < 0.05
    for max_rows in (None, 500):
        grouped = compare(X, y, methods=NEAREST, groups=patient, max_rows=max_rows)
        assert grouped.errors["nearest"] > 0.35


def test_too_few_groups_are_called_out():
    result = compare(*WINE, methods=["tree"], groups=np.arange(178) % 2)
    assert any("1 distinct halving" in note for note in result.notes)


def test_a_samples_floor_is_undone_in_the_errors():
    y = np.arange(5000) < 25
    X = np.random.default_rng(0).random((5000, 2))
    result = compare(X, y, methods={"largest": DummyClassifier()}, max_rows=100)
    assert result.rows == 100
    assert result.errors["largest"] == pytest.approx(0.005) == result.baseline
    assert result.balanced_errors["largest"] == 0.5
    assert "sample of 100" in result.notes[0]


def test_classes_of_one_or_two_rows():
    X, y = [[0.0], [0.1], [0.2], [0.3], [5.0], [5.1], [9.0]], list("aaaabbc")
    result = compare(X, y, methods=["tree"])
    assert result.recalls["tree"] == {"a": 1, "b": 1, "c": 0}
    assert "class 'c'" in result.notes[0]


def test_a_training_half_of_one_class_does_not_stop_a_classifier_that_needs_two():
    result = compare(np.arange(6.0)[:, None], [0] * 5 + [1], methods=[LogisticRegression()])
    assert result.recalls["LogisticRegression"][1] == 0


def test_what_is_undefined_says_why_and_the_json_stays_strict():
    y = np.arange(20) % 2
    result = compare(y[:, None], y, methods={"tree": "tree", "largest": DummyClassifier()})
    record = json.loads(result.to_json(), parse_constant=pytest.fail)
    assert record["improvements"] == {"tree": None, "largest": None}
    assert (record["tests"][0]["t"], record["tests"][0]["significant"]) == (None, True)
    assert record["group"] is None
    assert set(record["undefined"]) == {"group", "improvements", "tests", "score_tests"}


@pytest.mark.parametrize("kind", [pd.DataFrame, lambda frame: pl.DataFrame(frame.to_dict("list"))])
def test_a_pipeline_gets_the_frame_even_inside_a_search(kind):
    X, y = mixed_table()
    steps = make_column_transformer((OneHotEncoder(), ["colour"]))
    pipeline = make_pipeline(steps, LogisticRegression())
    search = GridSearchCV(pipeline, {"logisticregression__C": [1]}, cv=2)
    result = compare(kind(X), y, methods={"pipeline": pipeline, "search": search}, max_rows=60)
    assert result.errors == {"pipeline": 0, "search": 0}
    assert not any("refused" in note for note in result.notes)


def test_classifiers_of_numbers_get_text_and_missing_values_coded():
    methods = {
        "plain": LogisticRegression(class_weight={"yes": 2, "no": 1}),
        "scaled": make_pipeline(StandardScaler(), LogisticRegression()),
    }
    result = compare(*mixed_table(), methods=methods)
    assert result.errors == {"plain": 0, "scaled": 0}
    assert any("'scaled' got coded columns" in note for note in result.notes)
    assert any("1 missing cell" in note for note in result.notes)


@pytest.mark.parametrize("classes", [[3.0, 3.5], [1.0, 2.0], [False, True], ["b", "a"]])
def test_any_kind_of_label(classes):
    side = np.arange(20) % 2
    result = compare(side[:, None], np.array(classes)[side], methods={**NEAREST, "tree": "tree"})
    assert result.recalls["nearest"] == result.recalls["tree"] == dict.fromkeys(classes, 1)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"methods": ["baging"]}, "Did you mean 'bagging'"),
        ({"methods": []}, "no methods"),
        ({"methods": ["tree", "tree"]}, "more than once"),
        ({"methods": {"line": LinearRegression()}}, "'line' must be"),
        ({"methods": {"class": LogisticRegression}}, "instance"),
        ({"methods": {"many": KNeighborsClassifier(500)}}, "'many' failed"),
        ({"scale": "log"}, "Unknown scale"),
    ],
)
def test_bad_arguments_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        compare(*WINE, **arguments)


def test_a_classifiers_failure_of_any_type_names_the_method():
    class Broken(DummyClassifier):
        def fit(self, X, y):
            raise RuntimeError("boom")

    class Inventive(DummyClassifier):
        def predict(self, X):
            return np.full(len(X), 7)

    with pytest.raises(InputError, match=r"'mine' failed .* RuntimeError: boom") as caught:
        compare(*WINE, methods={"mine": Broken()})
    assert isinstance(caught.value.__cause__, RuntimeError)
    with pytest.raises(InputError, match="'7', which is not a class"):
        compare(*WINE, methods=[Inventive()])


def test_a_pipelines_first_error_is_the_one_reported():
    X = pd.DataFrame({"kind": list("abc") * 10})
    typo = make_pipeline(make_column_transformer((OneHotEncoder(), ["knid"])), DummyClassifier())
    with pytest.raises(InputError, match=r"'typo' failed on the table as given: .*knid"):
        compare(X, np.arange(30) % 2, methods={"typo": typo})


def test_one_distinct_halving_allows_no_test():
    groups = np.arange(len(WINE[1])) % 2
    result = compare(*WINE, groups=groups)
    assert result.tests[["t", "p", "corrected_t", "corrected_p"]].isna().all(axis=None)
    assert not result.tests[["significant", "corrected_significant"]].any(axis=None)
    assert result.group is result.corrected_group is None
    assert "all the same one" in result.undefined["tests"]
    assert "178 rows, in 2 groups kept together" in repr(result)
    assert "not tested" in analyze(*WINE, groups=groups).to_html()


@pytest.mark.parametrize(
    ("columns", "method", "noted"),
    [(2, "subspace", True), (3, "subspace", False), (2, "subspace:max_features=2", False)],
)
def test_subspace_on_two_columns_gets_a_note(columns, method, noted):
    notes = compare(WINE[0][:, :columns], WINE[1], methods=[method]).notes
    assert any("sees just one" in note for note in notes) == noted


def test_the_headline_score_can_rank_methods_that_the_error_cannot():
    random = np.random.default_rng(0)
    X = random.normal(size=(600, 1))
    y = X[:, 0] + 1.5 * random.normal(size=600) > 2.6
    methods = {"largest": DummyClassifier(), "line": LogisticRegression(C=0.01)}
    found = compare(X, y, methods=methods)
    assert (found.scoring, found.positive, found.ranking) == ("roc_auc", True, ("line", "largest"))
    assert found.scores == pytest.approx({"largest": 0.5, "line": roc_auc_score(y, X)}, abs=0.002)
    assert found.score_tests["corrected_significant"].all() and not found.tests["significant"].any()
    assert (found.best, compare(X, y, methods=methods, scoring="roc_auc").best) == (
        "largest",
        "line",
    )
    assert compare(X, y, methods=methods, scoring="accuracy").scores == found.errors


def test_with_time_every_test_is_on_later_rows():
    time = np.random.default_rng(0).permutation(200)
    model, seen = spy()
    found = compare(time[:, None], time // 5 % 2, methods={"spy": model}, time=time, scale="none")
    assert len(seen) == len(found.halvings["spy"]) == 10
    assert all(train.max() < test.min() for train, _, test, _ in seen)
    assert found.errors["spy"] == 0.5 and found.by_time
    assert compare(time[:, None], time // 5 % 2, methods=NEAREST).errors["nearest"] < 0.3


def test_one_later_time_allows_no_test():
    found = compare(*WINE, time=np.arange(178) % 2, scoring="log_loss")
    assert found.score_tests["corrected_p"].isna().all() and found.group is None
    assert json.loads(found.to_json())["score_stds"]["tree"] is None


def test_a_numeric_target():
    random = np.random.default_rng(0)
    X = random.normal(size=(300, 2))
    y = 3 * X[:, 0] + random.normal(size=300)
    found = compare(X, y, methods={"mean": DummyRegressor(), "line": LinearRegression()})
    assert (found.task, found.scoring, found.best, found.errors) == (
        "regression",
        "rmse",
        "line",
        {},
    )
    assert found.scores == pytest.approx({"mean": y.std(), "line": 1}, rel=0.1)
    assert found.tests["corrected_significant"].all() and "RMSE" in repr(found)
    tiny = compare(X, y * 1e-15, methods={"mean": DummyRegressor(), "line": LinearRegression()})
    assert tiny.tests["t"][0] == pytest.approx(found.tests["t"][0])
    with pytest.raises(InputError, match="scikit-learn regressor"):
        compare(X, y, methods=[LogisticRegression()])


def test_the_balanced_error_is_that_of_the_class_likeliest_for_its_size():
    random, y = np.random.default_rng(0), np.repeat([0, 1, 2], [800, 60, 60])
    X = random.normal(size=(920, 2)) + 1.3 * np.eye(3)[y, 1:]
    methods = {
        "plain": LogisticRegression(),
        "weighted": make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        "margins": RidgeClassifier(),
    }
    found, by_error = (compare(X, y, methods=methods, scoring=s, n_jobs=1) for s in (None, "error"))
    assert found.scoring == "balanced_error" and "best rule" in found.notes[-1]
    assert (found.balanced_errors, found.best) == (by_error.balanced_errors, by_error.best)
    assert found.scores["plain"] < found.balanced_errors["plain"] - 0.15
    assert found.scores["plain"] == pytest.approx(found.scores["weighted"], abs=0.02)
    for own in ("weighted", "margins"):
        assert found.scores[own] == pytest.approx(found.balanced_errors[own])


@pytest.mark.parametrize("time", [None, np.random.default_rng(0).permutation(178)])
def test_a_note_says_that_the_papers_test_is_not_for_blocks_of_time(time):
    found = compare(*WINE, methods={"constant": DummyClassifier(), **NEAREST}, time=time, n_jobs=1)
    assert any("made for random halves" in note for note in found.notes) == (time is not None)
