"""Encoding, filling and scaling."""

import numpy as np
import pandas as pd
import pytest

from woodgrain import InputError, make_classifier
from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import Sum

TABLE = pd.DataFrame({"x": [0, 1, None, 10], "c": ["b", "a", None, "b"], "k": 5})


def coded(learnt_from, applied_to, scale="range"):
    encoder = Encoder.learn(as_columns(learnt_from), scale)
    return encoder.apply(encoder.matcher().match(applied_to))


def test_a_table_worked_by_hand():
    expected = [[0, 0, 1, 0, 0], [0.1, 1, 0, 0, 0], [0.1, 0, 0, 1, 0], [1, 0, 1, 0, 0]]
    assert coded(TABLE, TABLE).tolist() == expected
    assert coded(TABLE, TABLE, "none")[:, [0, 4]].tolist() == [[0, 5], [1, 5], [1, 5], [10, 5]]
    standard = coded(TABLE, TABLE, "standard")
    assert (standard[:, 0].mean(), standard[:, 0].std()) == pytest.approx((0, 1))
    columns = as_columns(TABLE)
    assert ["median" in note for note in Encoder.learn(columns, "none").notes(columns)] == [1, 0]


def test_only_the_learning_rows_are_learnt_from():
    columns = as_columns(TABLE)
    encoder = Encoder.learn(columns.take(slice(1, 2)), "range")
    assert encoder.coded_names == ("x", "c=a", "k")
    assert encoder.apply(columns).tolist() == [[-1, 0, 0], [0, 1, 0], [0, 0, 0], [9, 0, 0]]


@pytest.mark.parametrize("scale", ["range", "standard"])
def test_a_weight_acts_as_repeated_rows(scale):
    random = np.random.default_rng(0)
    X, times = random.normal(size=(12, 5)), random.integers(1, 4, 12)
    X[random.random(X.shape) < 0.3] = np.nan
    weighted = Encoder.learn(as_columns(X), scale, times * 1.0)
    assert weighted.apply(as_columns(X)) == pytest.approx(coded(X.repeat(times, axis=0), X, scale))
    fills = [step.fill for step in weighted.steps]
    assert fills == pytest.approx(np.nanmedian(X.repeat(times, axis=0), axis=0))


def test_an_identifier_codes_to_nothing_and_says_so():
    columns = as_columns(pd.DataFrame({"id": [f"r{i}" for i in range(99)], "x": range(99)}))
    encoder = Encoder.learn(columns, "range")
    assert encoder.coded_names == ("x",)
    assert "'id' is left out" in encoder.notes(columns)[0]


def test_a_category_of_numbers_matches_however_they_are_typed():
    learnt = pd.DataFrame({"c": pd.Categorical([1, 2])})
    for cells in ([2, 1], [2.0, 1.0], ["2", "1"]):
        assert coded(learnt, pd.DataFrame({"c": cells})).tolist() == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.zeros((0, 2)), "no rows"),
        (np.zeros((2, 0)), "no columns"),
        ([1, 2], "Reshape"),
        (pd.Series({"a": 1}), "to_frame"),
        ({"a": 1}, "pandas.DataFrame"),
        ([{"a": 1}], "pandas.DataFrame"),
        ([[1], [2, 3]], "differ in length"),
        (pd.DataFrame({"a": [1, np.inf]}), "'a' has an infinite value in row 2"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "named 'a'"),
        (pd.DataFrame({"a": [*range(30), "oops"]}), "row 31 has 'oops'"),
    ],
)
def test_bad_tables_are_named(X, message):
    with pytest.raises(InputError, match=message):
        as_columns(X)


def test_a_few_rows_get_the_sums_that_many_do():
    random = np.random.default_rng(0)
    X = random.normal(size=(40, 5))
    columns = as_columns(np.where(random.random(X.shape) < 0.2, np.nan, X))
    sums = [
        Sum(sources, *random.random((3, len(sources)))) for sources in ((3, 1), (0, 2, 4), (4,))
    ]
    encoder = Encoder.learn(columns, "range").with_steps(sums)
    singly = [encoder.apply(columns.take(slice(row, row + 1))) for row in range(40)]
    assert (np.vstack(singly) == encoder.apply(columns)).all()


@pytest.mark.parametrize(
    ("spelling", "advice"),
    [
        ("2024-03-{:02}", "to_datetime"),
        ("{:02}/03/2024", "to_datetime"),
        ("Mar {}, 2024", "to_datetime"),
        ("{},5", "decimal"),
        ("{},250.5", "thousands"),
        ("shop {}", None),
    ],
)
def test_text_that_looks_like_dates_or_numbers_gets_a_note(spelling, advice):
    notes = as_columns(pd.DataFrame({"a": [spelling.format(n) for n in range(1, 25)] * 2})).notes
    assert [advice in note for note in notes] == ([True] if advice else [])


def test_a_target_that_is_a_quantity_or_a_name_is_pointed_out():
    X, model = pd.DataFrame({"area": np.arange(40)}), make_classifier("cart")
    with pytest.warns(UserWarning, match="40 different numbers.*use a regressor"):
        model.fit(X, X["area"] * 1000)
    with pytest.raises(InputError, match=r"not its name.*frame\['price'\]"):
        model.fit(X, "price")
