import numpy as np
import pandas as pd
import pytest

from woodgrain.data.columns import as_columns
from woodgrain.data.encoder import Encoder
from woodgrain.data.structure import Structure
from woodgrain.data.target_encoding import LevelStatistics, Targets

ROWS, PRIOR_ROWS = 150, 8
SOURCES = [(0,), (0, 1), (2,)]


def table(seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "city": random.choice([*"abcdefgh", None], ROWS),
            "job": random.choice([*"xyz"], ROWS),
            "grade": random.choice([1.5, 2, 7, np.nan], ROWS),
        }
    )
    return X, random.normal(size=ROWS), random.uniform(0.5, 2, ROWS)


def statistics(X, y, weights, sources, **order):
    columns = as_columns(X)
    encoder = Encoder.learn(columns, "none", keep_missing=True, ordinal=True)
    targets = Targets.of(y, None, weights, Structure(**order), np.random.default_rng(0))
    return encoder, targets, LevelStatistics(encoder.inputs(columns), sources, targets)


def alike(X, sources, row):
    """The rows of this row's level. Missing is a level of a category, and no value of a number."""
    cells = X.iloc[:, list(sources)] if sources == (2,) else X.iloc[:, list(sources)].fillna("")
    return (cells == cells.iloc[row]).all(axis=1).to_numpy()


def literal(y, weights, known, same):
    prior = np.average(y[known], weights=weights[known])
    level = known & same
    return (weights[level] @ y[level] + PRIOR_ROWS * prior) / (weights[level].sum() + PRIOR_ROWS)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("sources", SOURCES)
def test_the_statistics_follow_their_definition(sources, ordered):
    X, y, weights = table()
    encoder, targets, found = statistics(X, y, weights, sources)
    train = np.arange(ROWS) < 100
    counts, means = found.cross_fitted(np.flatnonzero(train), ordered).values()
    tables = Encoder.of(encoder.schema, found.lookups).apply(as_columns(X))
    for row in range(ROWS):
        same, others = alike(X, sources, row), np.arange(ROWS) != row
        known = train & (targets.folds != targets.folds[row]) if train[row] else train
        counted = same & (targets.folds < targets.folds[row]) if ordered and train[row] else same
        assert means[row] == pytest.approx(literal(y, targets.weights, known, counted))
        assert counts[row] == pytest.approx((same & train & others).sum() * 1.5)
        everyone = literal(y, targets.weights, np.ones(ROWS, bool), same)
        assert tables[row] == pytest.approx([same.sum(), everyone])


@pytest.mark.parametrize("sources", SOURCES)
@pytest.mark.parametrize("order", ["groups", "time"])
def test_no_label_reaches_its_own_row_or_the_rows_that_belong_with_it(sources, order):
    X, y, weights = table()
    together = np.arange(ROWS) // 5
    changed = np.where(together == 3, 1000, y)
    before, after = (
        [
            *statistics(X, own, weights, sources, **{order: together})[2]
            .cross_fitted(np.arange(ROWS))
            .values()
        ][1]
        for own in (y, changed)
    )
    assert after[together == 3] == pytest.approx(before[together == 3])
    assert after.max() > before.max() + 10


def test_an_unknown_level_has_no_count_and_the_overall_mean():
    X, y, weights = table()
    new = pd.DataFrame({"city": ["new"], "job": ["x"], "grade": [3.0]})
    for sources in SOURCES:
        encoder, _, found = statistics(X, y, weights, sources)
        encoded = Encoder.of(encoder.schema, found.lookups).apply(as_columns(new))
        assert encoded[0] == pytest.approx([0, np.average(y, weights=weights)])


def test_no_table_has_a_number_of_fewer_than_three_rows():
    accounts = np.repeat(np.arange(60.0), np.arange(60) % 4 + 1)
    y = np.arange(len(accounts)) * 1.0
    _, _, found = statistics(pd.DataFrame({"account": accounts}), y, np.ones(len(y)), (0,))
    assert found.lookups[0].keys.tolist() == [k for k in range(60) if k % 4 >= 2]


def test_no_table_has_a_pair_of_levels_of_fewer_than_three_rows():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.integers(0, 12, (300, 2)), columns=["street", "born"]).astype(
        "category"
    )
    counts = statistics(X, random.normal(size=300), np.ones(300), (0, 1))[2].lookups[0].values
    sizes = X.value_counts()
    assert (sizes == 1).any() and sorted(counts[:-1]) == sorted(sizes[sizes >= 3])
