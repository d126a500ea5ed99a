"""New rows mean the same to a model, whether they come from a file or from a frame."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from benchmarks.export import served
from woodgrain.data.steps import Lookup
from woodgrain.reading.notation import Notation
from woodgrain.serving.chunks import chunks_for


@pytest.mark.parametrize("mark", ["?", " ?"])
def test_a_question_mark_that_the_model_learnt_is_no_gap_in_a_file(tmp_path, mark):
    X = pd.DataFrame({"job": [mark, "clerk", "smith"] * 10, "age": range(30)})
    X.to_csv(path := tmp_path / "t.csv", index=False)
    model = wg.make_classifier("logistic").fit(X, X["job"] == mark)
    (chunk,) = chunks_for(model, path)
    np.testing.assert_array_equal(model.predict_proba(chunk.X), model.predict_proba(X))


@pytest.mark.parametrize("rows", [1, 60])
def test_numbers_that_the_file_meant_as_dates_are_dates_in_a_frame(tmp_path, rows):
    days = pd.date_range("2023-06-01", periods=60, freq="7D")
    frame = pd.DataFrame({"order_date": days.strftime("%Y%m%d").astype(int), "class": days.year})
    frame.to_csv(path := tmp_path / "t.csv", index=False)
    table = wg.read_table(path)
    model = wg.make_classifier("logistic").fit(table.X, table.y)
    wanted = model.predict_proba(table.X[:rows])
    np.testing.assert_array_equal(model.predict_proba(frame[:rows]), wanted)


def test_a_number_that_was_named_as_a_gap_is_one_in_a_frame_an_array_and_an_export(tmp_path):
    X = pd.DataFrame({"age": [*range(20, 49), np.nan]})
    model = wg.make_classifier("logistic").fit(X, X["age"] > 30)
    model._notation, marked = Notation(missing=("-999", "unknown")), X.fillna(-999)
    wg.export(model, path := tmp_path / "m.onnx")
    cells = marked.to_numpy(copy=True)
    for found in (model.predict_proba(marked), model.predict_proba(cells), served(path, marked)):
        np.testing.assert_allclose(found, model.predict_proba(X))
    assert cells.min() == -999


def test_a_decimal_is_looked_up_in_either_precision(tmp_path):
    random = np.random.default_rng(0)
    codes = random.integers(150, size=1500)
    X, y = pd.DataFrame({"dose": 0.1 * codes + 0.01}), random.random(150)[codes] > 0.5
    model = wg.BoostedForestClassifier(n_folds=1, max_iter=10, random_state=0).fit(X, y)
    lookups = [span for step, span in model._encoder.spans.items() if isinstance(step, Lookup)]
    double, single = (model._coded(rows) for rows in (X, X.astype(np.float32)))
    assert lookups and all(np.array_equal(double[:, span], single[:, span]) for span in lookups)
    wg.export(model, path := tmp_path / "m.onnx")
    np.testing.assert_allclose(served(path, X), model.predict_proba(X))


def test_an_ambiguous_date_is_refused_with_the_name_of_its_column():
    X = pd.DataFrame({"sold": pd.date_range("2024-01-01", periods=20)})
    model = wg.make_classifier("logistic").fit(X, X.index > 9)
    with pytest.raises(wg.InputError, match="'sold', '01/02/2024' could be day-first"):
        model.predict(pd.DataFrame({"sold": ["01/02/2024"]}))
