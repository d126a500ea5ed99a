"""Tables in memory keep their declared types, and new rows are converted to the model's."""

import datetime
import warnings
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import woodgrain as wg
from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder

NAN = np.nan
pytestmark = pytest.mark.filterwarnings("error::UserWarning")


def converted(learnt, new):
    """One column's new cells as the model that learnt from `learnt` encodes them."""
    encoder = Encoder.learn(as_columns(pd.DataFrame({"c": learnt})), "none")
    return encoder.apply(encoder.matcher().match(pd.DataFrame({"c": new}))).tolist()


def table(seed, rows=60):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "size": random.normal(size=rows).round(3),
            "count": pd.array(random.integers(0, 9, rows), "Int64"),
            "member": pd.array(random.random(rows) < 0.5, "boolean"),
            "code": random.choice(["1", "01", "001"], rows),
            "colour": pd.Categorical(random.choice(["red", "blue"], rows)),
            "seen": pd.to_datetime(random.integers(1.6e9, 1.7e9, rows), unit="s"),
            "sent": pd.to_datetime(random.integers(1.6e9, 1.7e9, rows), unit="s", utc=True),
            "wait": pd.to_timedelta(random.integers(0, 10**6, rows), unit="s"),
        }
    )
    X["sent"] = X["sent"].dt.tz_convert("Europe/Paris")
    return X.mask(random.random(X.shape) < 0.1), random.choice(["a", "b"], rows)


CONTAINERS = {
    "pandas": lambda X: X,
    "reordered": lambda X: X.iloc[:, ::-1].assign(extra=1),
    "objects": lambda X: X.astype(object),
    "nullable": lambda X: X.convert_dtypes(),
    "backed by Arrow": lambda X: pa.table(X).to_pandas(types_mapper=pd.ArrowDtype),
    "Arrow": lambda X: pa.Table.from_pandas(X, preserve_index=True),
    "Arrow batch": lambda X: pa.RecordBatch.from_pandas(X, preserve_index=False),
    "Polars": pl.from_pandas,
    "Polars through Arrow": lambda X: pa.table(pl.from_pandas(X)),
}
AT_PREDICTION = CONTAINERS | {
    "text": lambda X: X.astype(str).where(X.notna()),
    "categories": lambda X: X.astype("category"),
    "array": lambda X: X.to_numpy(object),
    "lists": lambda X: X.to_numpy(object).tolist(),
}


@pytest.mark.parametrize("container", sorted(set(CONTAINERS) - {"reordered"}))
def test_every_container_gives_the_same_columns(container):
    X = table(0)[0]
    expected, found = as_columns(X), as_columns(CONTAINERS[container](X))
    assert found.types == (*["number"] * 3, "category", "category", "date", "date", "duration")
    assert (found.names, found.levels) == (expected.names, expected.levels)
    np.testing.assert_array_equal(found.values, expected.values)
    np.testing.assert_array_equal(found.zones[6].changes, expected.zones[6].changes)


@pytest.mark.parametrize("container", AT_PREDICTION)
def test_new_rows_are_encoded_alike_in_any_container_and_any_batch(container):
    encoder, new = Encoder.learn(as_columns(table(0)[0]), "range"), table(1)[0]
    expected = encoder.apply(as_columns(new))
    for rows in (slice(None), slice(9), *(slice(i, i + 1) for i in range(12))):
        found = encoder.apply(encoder.matcher().match(AT_PREDICTION[container](new[rows])))
        np.testing.assert_array_equal(found, expected[rows])


def test_masked_cells_are_missing():
    masked = np.ma.masked_equal([[1, -9], [-9, 4]], -9)
    np.testing.assert_array_equal(as_columns(masked).values, [[1, NAN], [NAN, 4]])
    words = np.ma.masked_equal([["a"], ["none"], ["b"]], "none")
    np.testing.assert_array_equal(as_columns(words).values, [[0], [NAN], [1]])


@pytest.mark.parametrize("dtype", [object, "string", "category", pd.ArrowDtype(pa.string())])
@pytest.mark.parametrize(
    "codes",
    [["1", "01", "001"], [str(2**53 + k) for k in range(3)], ["1.1", "1.10"], ["1"] * 29 + ["Y"]],
)
def test_text_in_a_frame_is_a_category(codes, dtype):
    columns = as_columns(pd.DataFrame({"c": pd.Series(codes * 2, dtype=dtype)}))
    assert columns.levels == (tuple(sorted(set(codes))),)


def test_text_that_could_be_no_category_and_is_plainly_measured_stays_numbers():
    cells = [" ", "?", *map(str, np.arange(40) + 0.25)]
    columns = as_columns(pd.DataFrame({"charges": cells}))
    np.testing.assert_array_equal(columns.values[:3, 0], [NAN, NAN, 0.25])


@pytest.mark.parametrize(
    ("cells", "advice"),
    [
        ([*map(str, range(12)), "?"] * 3, "to_numeric"),
        ([f"2024-01-{day}" for day in range(10, 30)] * 2, "to_datetime"),
    ],
)
def test_text_that_looks_like_something_else_is_not_silently_a_category(cells, advice):
    with pytest.warns(UserWarning, match=f"'c' holds text.*{advice}"):
        wg.make_classifier("cart").fit(pd.DataFrame({"c": cells}), np.arange(len(cells)) % 2)


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1", " 2.5 ", "?", None, "n/a"], [1, 2.5, NAN, NAN, NAN]),
        ([True, None, False], [1, NAN, 0]),
        ([Decimal("0.1"), 0.1 + 0.2, pd.NA], [0.1, 0.1 + 0.2, NAN]),
        ([None, None], [NAN, NAN]),
    ],
)
def test_an_array_declares_no_types_so_its_numerals_are_numbers(cells, numbers):
    columns = as_columns(np.array(cells, dtype=object)[:, None])
    np.testing.assert_array_equal(columns.values[:, 0], numbers)


@pytest.mark.parametrize(
    "cells", [["2", "4", "more"] * 20, ["NA", "None"], ["+", "-"], ["1_2", "3_4"], ["a", 1, "b"]]
)
def test_an_arrays_words_are_categories(cells):
    assert as_columns([[cell] for cell in cells]).types == ("category",)


def test_a_missing_value_does_not_respell_a_category():
    columns = as_columns(pd.DataFrame({"c": [1, 1.0, "1", None, "NA", "b", "b", "b"]}))
    assert columns.levels == (("1", "NA", "b"),)


@pytest.mark.parametrize(
    ("cells", "why"),
    [
        (lambda n: [[i, i] for i in range(n)], "nested"),
        (lambda n: [{"a": i} for i in range(n)], "nested"),
        (lambda n: [bytes([255, i % 3]) for i in range(n)], "binary"),
        (lambda n: [f"order {i}" for i in range(n - 1)] + ["order 0"], "identifier"),
    ],
)
@pytest.mark.parametrize("frame", [pd.DataFrame, pa.table, pl.DataFrame])
def test_an_unusable_column_is_left_out_with_a_note(cells, why, frame, tmp_path):
    x = np.arange(60.0)
    X, y = frame({"odd": cells(60), "x": x}), x > 30
    with pytest.warns(UserWarning, match=f"'odd' is left out.*{why}"):
        model = wg.make_classifier("cart").fit(X, y)
    wg.save(model, tmp_path / "m.wg")
    for rows in (X, frame({"x": x})):
        assert (wg.load(tmp_path / "m.wg").predict(rows) == y).all()
    assert any("'odd' is left out" in note for note in wg.measure(X, y, measures="F1").notes)
    with pytest.raises(wg.InputError, match=f"nothing to learn from.*{why}"):
        model.fit(frame({"odd": cells(60)}), y)


@pytest.mark.parametrize(
    "labels",
    [
        [2019, 2020],
        [0, 1],
        [1, 0],
        [0.5, True],
        pd.MultiIndex.from_tuples([("s", 1), ("n", 1)]),
        pd.to_datetime(["2024-01-01", "2024-01-02"]),
    ],
)
def test_columns_are_matched_by_names_of_any_type(labels, tmp_path):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 2)), columns=labels)
    y = X.iloc[:, 0] > 0
    wg.save(wg.make_classifier("cart").fit(X, y), tmp_path / "m.wg")
    for rows in (X.iloc[:, ::-1], X.to_numpy()):
        assert (wg.load(tmp_path / "m.wg").predict(rows) == y).all()


def test_other_names_are_refused_and_no_names_go_by_position():
    def match(learnt, given):
        encoder = Encoder.learn(as_columns(pd.DataFrame([[1, 2]], columns=learnt)), "none")
        return (
            encoder.matcher()
            .match(pd.DataFrame([range(len(given))], columns=given))
            .values.tolist()
        )

    assert match(["a", "b"], [0, 1]) == match(["a", "b"], [1, 2]) == [[0, 1]]
    assert match(["a", "b"], [" b", "a "]) == [[1, 0]]
    for learnt, given in ((["a", "b"], ["a", "c"]), ([2019, 2020], [2021, 2022])):
        with pytest.raises(wg.InputError, match="lacks"):
            match(learnt, given)
    with pytest.raises(wg.InputError, match="More than one column is named 'b'"):
        match(["a", "b"], ["a", "b", "b"])


@pytest.mark.parametrize(
    ("learnt", "new"),
    [
        (["blue", "red"], [" blue", "red\xa0"]),
        ([" blue", " red"], ["blue", "red"]),
        (["007", "010"], [7, 10]),
        (["1", "2"], ["1.0", "2.0"]),
        (["1.50", "x"], [1.5, "x"]),
        (["FALSE", "TRUE"], [False, True]),
        (["False", "True"], ["false", "true"]),
        (["2024-01-01", "2024-02-01"], [datetime.date(2024, 1, 1), pd.Timestamp("2024-02-01")]),
    ],
)
@pytest.mark.parametrize("repeats", [1, 20])
def test_a_level_is_known_however_it_arrives(learnt, new, repeats):
    assert converted(learnt, new * repeats) == [[1, 0], [0, 1]] * repeats


def test_a_code_is_never_taken_for_another():
    assert converted(["1", "x"], ["01"]) == converted(["01", "001"], [1]) == [[0, 0]]


@pytest.mark.parametrize(
    ("learnt", "new"),
    [
        ([1.0, 2.0, 3.0], ["3", "three"]),
        ([1.0, 2.0, 3.0], [[3], [3]]),
        (pd.to_datetime(["2024-01-01"] * 3), ["2024-01-01", "soon"]),
        (pd.to_timedelta([1, 2, 3], "s"), pd.to_datetime(["2024-01-01"] * 2)),
    ],
)
def test_a_cell_that_cannot_be_converted_is_refused(learnt, new):
    with pytest.raises(wg.InputError, match=r"Column 'c'.* row [12] has"):
        converted(learnt, new)


def test_mostly_unknown_values_get_a_warning_and_a_few_do_not():
    X = pd.DataFrame({"colour": ["red", "blue"] * 30})
    model = wg.make_classifier("cart").fit(X, [0, 1] * 30)
    model.predict(X.replace("red", "pink")[1:4])
    with pytest.warns(wg.DriftWarning, match=r"Most values of 'colour' are unknown.*'der'"):
        model.predict(X.map(lambda word: word[::-1]))


@pytest.mark.parametrize("weights", [{"0": 1, "1": 3}, {0: 1, 1: 3}, {"1": 3}])
@pytest.mark.parametrize("labels", [["0", "1"], [0, 1], [0.0, 1.0]])
def test_class_weights_find_labels_that_are_digits(weights, labels):
    model = wg.ObliqueForestClassifier(1, bootstrap=False, smoothing=0, class_weight=weights)
    assert model.fit([[0], [0]], labels).predict_proba([[0]])[0] == pytest.approx([0.25, 0.75])
    with pytest.raises(wg.InputError, match="class_weight does not fit"):
        model.set_params(class_weight={"yes": 2}).fit([[0], [0]], labels)


def test_the_products_own_fits_say_nothing():
    columns = as_columns(pd.DataFrame({"id": [f"r{i}" for i in range(60)], "x": range(60)}))
    with warnings.catch_warnings(record=True) as heard:
        warnings.simplefilter("always")
        model = wg.make_classifier("cart").fit(columns, np.arange(60) > 30)
    assert not heard and model._summary is None
