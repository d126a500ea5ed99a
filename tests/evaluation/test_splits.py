import numpy as np
import pandas as pd
import pytest

from woodgrain import InputError
from woodgrain.data.problem import as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.data.structure import Structure
from woodgrain.evaluation.intervals import effective_rows
from woodgrain.evaluation.splits import draw_halvings, subsample


def structure(rows, **arguments):
    return RowArguments(**arguments).structure(rows, np.arange(rows))


def draw_folds(strata, groups, random, count=5, time=None):
    return Structure(groups=groups, time=time).folds(strata, random, count)


def halvings(labels, groups=None, stratify=True, seed=0):
    problem = as_problem(
        np.ones((len(labels), 1)), labels, None, 0, "classification", RowArguments(groups)
    )
    splits = draw_halvings(problem, stratify, seed)
    return np.array([np.isin(np.arange(len(labels)), split.test) for split in splits[::2]])


@pytest.mark.parametrize("seed", range(5))
def test_stratified_halves_split_every_class_and_the_whole_evenly(seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(9), random.integers(1, 12, 9)))
    drawn = halvings(labels, seed=seed)
    assert len({h.tobytes() for h in drawn}) == 10
    for second in drawn:
        assert abs(2 * second.sum() - len(labels)) <= 1
        excess = 2 * np.bincount(labels[second], minlength=9) - np.bincount(labels)
        assert np.abs(excess).max() <= 1


def test_unstratified_halves_are_even_but_let_the_classes_drift():
    labels = np.arange(200) % 2
    drawn = halvings(labels, stratify=False)
    assert set(drawn.sum(axis=1)) == {100}
    assert len({labels[second].sum() for second in drawn}) > 3


def test_renaming_the_classes_changes_no_halving():
    labels = np.random.default_rng(0).integers(3, size=41)
    assert np.array_equal(halvings(labels), halvings(2 - labels))


@pytest.mark.parametrize("seed", range(5))
def test_groups_stay_whole_and_the_classes_stay_near_even(seed):
    random = np.random.default_rng(seed)
    groups = np.repeat(np.arange(60), random.integers(1, 9, 60))
    labels = groups % 3
    for second in halvings(labels, groups, seed=seed):
        assert not set(groups[second]) & set(groups[~second])
        assert np.abs(np.bincount(labels[second]) / np.bincount(labels) - 0.5).max() < 0.08


def test_two_groups_with_no_class_in_common_go_to_different_halves():
    labels = np.array([0, 0, 0, 1, 1])
    assert all(0 < second.sum() < 5 for second in halvings(labels, labels))


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 2, 3], "each of the 4 rows"),
        ("site", "not 'site'"),
        (["a", "b", None, "a"], "first in row 3"),
        (["a"] * 4, "one group"),
    ],
)
def test_bad_groups_are_refused(groups, message):
    with pytest.raises(InputError, match=message):
        structure(4, groups=groups)


def test_time_folds_learn_from_earlier_rows_only_and_test_the_later_half():
    time = np.random.default_rng(0).permutation(200) // 4
    folds = draw_folds(np.zeros(200, int), None, np.random.default_rng(0), time=time)
    assert [(len(train), len(test)) for train, test in folds] == [
        (100 + 20 * k, 20) for k in range(5)
    ]
    assert all(time[train].max() < time[test].min() for train, test in folds)


def test_time_folds_with_few_times_or_with_groups():
    def folds(time, groups=None):
        found = draw_folds(np.zeros(len(time), int), groups, None, time=np.array(time))
        return [(train.tolist(), test.tolist()) for train, test in found]

    assert folds([0] * 30 + [1]) == [(list(range(30)), [30])]
    assert folds([0, 0, 1, 1], np.array([0, 1, 1, 2])) == [([0], [2, 3])]
    with pytest.raises(InputError, match="one time"):
        folds([3, 3, 3])
    with pytest.raises(InputError, match="every group"):
        folds([0, 0, 1, 1], np.array([0, 1, 0, 1]))


@pytest.mark.parametrize(
    "time",
    [
        [10, 9, 10, 200.5],
        ["10", "9", "10", "200"],
        ["2024-03-01", "2023-12-31 10:00", "2024-03-01", "2024-11-01"],
        pd.to_datetime(["2024-03-01", "2023-12-31", "2024-03-01", "2024-11-01"], utc=True),
        pd.Series(
            ["Apr", "Mar", "Apr", "Dec"], dtype=pd.CategoricalDtype(["Mar", "Apr", "Dec"], True)
        ),
        np.array([[5], [1], [5], [6]], "datetime64[D]"),
        ["13/03/2024", "02/01/2024", "13/03/2024", "01/04/2024"],
        ["2024-03", "2023-12", "2024-03", "2024-11"],
    ],
)
def test_any_kind_of_time_gives_its_order(time):
    assert np.unique(structure(4, time=time).time, return_inverse=True)[1].tolist() == [1, 0, 1, 2]


@pytest.mark.parametrize(
    ("time", "message"),
    [
        ([1, 2], "each of the 3"),
        ([1, None, 2], "row 2"),
        (list("abc"), "'a'"),
        ([1] * 3, "one time"),
    ],
)
def test_bad_times_are_refused(time, message):
    with pytest.raises(InputError, match=message):
        structure(3, time=time)


def test_folds_spread_each_class_and_keep_groups_whole():
    labels, random = np.repeat([0, 1, 2], [52, 10, 3]), np.random.default_rng(0)
    counts = [
        np.bincount(labels[test], minlength=3) for _, test in draw_folds(labels, None, random)
    ]
    assert np.ptp(counts, axis=0).max() == 1
    groups = np.arange(65) // 2
    for train, test in draw_folds(labels, groups, random):
        assert len(train) + len(test) == 65 and not set(groups[train]) & set(groups[test])
        assert (labels[test] == 1).sum() == 2


def test_a_subsample_keeps_every_class_or_whole_groups_and_nests():
    rows, labels = np.arange(8, 49), np.arange(49) // 48
    quarter, half = (
        subsample(rows, labels, None, s, np.random.default_rng(0)) for s in (0.25, 0.5)
    )
    assert np.bincount(labels[quarter]).tolist() == [10, 1] and set(quarter) < set(half)
    kept = subsample(rows[:-1], labels, np.arange(49) // 4, 0.5, np.random.default_rng(0))
    assert np.unique(kept // 4, return_counts=True)[1].tolist() == [4] * 5


def test_rows_that_err_together_count_as_their_groups():
    random, groups = np.random.default_rng(0), np.arange(2000) // 50
    assert effective_rows(1.0 * (random.random(40) < 0.3)[groups], groups) == 40
    assert effective_rows(1.0 * (random.random(2000) < 0.3), groups) > 1300
