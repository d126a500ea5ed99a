"""The target, the task, class pairs and samples."""

import numpy as np
import pandas as pd
import pytest

from woodgrain import InputError, make_regressor
from woodgrain.data.problem import as_problem


def problem_of(counts, **options):
    y = np.repeat(np.arange(len(counts)), counts)
    return as_problem(np.arange(len(y))[:, None], y, **options)


def test_a_sample_keeps_the_class_shares_and_says_so():
    sample = problem_of([6000, 3000, 1000], max_rows=500)
    assert sample.counts.tolist() == [300, 150, 50]
    assert sample.sampling_weights is None
    assert "500 of the 10,000 rows" in sample.notes[0]
    assert (sample.columns.values[:, 0] == sample.rows).all()
    assert problem_of([60, 30], max_rows=90).notes == ()


def test_a_rare_class_gets_a_floor_that_weights_undo():
    sample = problem_of([9977, 20, 3], max_rows=500)
    assert sample.counts.tolist() == [487, 10, 3]
    assert np.bincount(sample.labels, sample.sampling_weights) / 500 == pytest.approx(
        [0.9977, 2e-3, 3e-4]
    )


def test_a_pair_keeps_its_rows_places():
    pair = problem_of([2, 1, 2]).pair(0, 2)
    assert (pair.rows.tolist(), pair.labels.tolist()) == ([0, 1, 3, 4], [0, 0, 1, 1])


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 4, "only one class, 'a'"),
        (["a", "b", np.nan, "a"], "first in row 3"),
        (["a", 1, "a", 1], "mixes labels"),
        ([0, 1], "4 rows, but y has 2"),
        ([0.1, 0.2, 0.3, 0.4], "regression"),
    ],
)
def test_bad_labels_are_named(y, message):
    with pytest.raises(InputError, match=message):
        as_problem(np.zeros((4, 1)), y, task="classification")


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (np.arange(400) / 7, "regression"),
        (np.arange(400) * 3, "regression"),
        ((np.arange(400) / 7).astype(str), "regression"),
        (np.arange(400) % 9 / 2, "classification"),
        (np.arange(400) % 26, "classification"),
        (np.arange(400) % 26 * 50, "regression"),
        (pd.Categorical(np.arange(400) % 26 * 50), "classification"),
    ],
)
def test_the_task_follows_the_target(y, task):
    problem = as_problem(np.zeros((400, 1)), y)
    assert problem.task == task


def test_a_price_with_hundreds_of_values_is_a_quantity_unless_told_otherwise():
    X, y = np.zeros((2260, 1)), np.arange(2260) % 452 * 100
    assert len(as_problem(X, y, task="classification").classes) == 452
    assert as_problem(X, y).y.tolist() == y.tolist()
    with pytest.raises(InputError, match=r"2,260 classes.*--task"):
        as_problem(X, np.arange(2260), task="classification")


def test_rows_with_no_number_are_left_out_with_a_note():
    X, y = np.arange(60.0)[:, None], np.ma.masked_less(np.arange(60) / 7, 0.2)
    problem = as_problem(X, y, max_rows=20)
    assert (len(problem), problem.given, problem.sampling_weights) == (20, 60, None)
    assert (problem.y == problem.rows / 7).all() and (
        problem.columns.values == X[problem.rows]
    ).all()
    assert problem.notes[0] == "Left out 2 rows with no target (rows 1 and 2)."
    with pytest.warns(UserWarning, match="Left out 2 rows"):
        assert make_regressor("linear").fit(X, y).predict([[0]]) == pytest.approx(0, abs=0.1)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([2.5] * 40, "constant: it is 2.5"),
        ([np.inf, *np.arange(38) / 7, -np.inf], "infinite in rows 1 and 40"),
        ([*np.arange(39) / 7, "lots"], "text in row 40, such as 'lots'"),
        ([np.nan] * 40, "missing .* in every row"),
    ],
)
def test_a_bad_numeric_target_is_named(y, message):
    X = np.arange(40)[:, None]
    with pytest.raises(InputError, match=message):
        as_problem(X, y, task="regression" if len(set(y)) == 1 else None)
    with pytest.raises(InputError, match=message):
        make_regressor("linear").fit(X, y)
