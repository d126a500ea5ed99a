import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor

import woodgrain as wg
from woodgrain.data.columns import as_columns
from woodgrain.evaluation.segments import weak_segments

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame(
    {
        "age": RANDOM.integers(10, size=3000),
        "town": RANDOM.choice(list("abcd"), 3000),
        "pay": np.where(RANDOM.random(3000) < 0.1, np.nan, RANDOM.random(3000)),
        "day": pd.Timestamp("2024-03-01") + pd.to_timedelta(RANDOM.integers(3, size=3000), "D"),
    }
)


@pytest.mark.parametrize(
    ("rule", "inside"),
    [
        ("age > 5 and town = 'b'", (TABLE["age"] > 5) & (TABLE["town"] == "b")),
        ("pay is missing", TABLE["pay"].isna()),
        ("day <= 2024-03-01", TABLE["day"] <= "2024-03-01"),
    ],
)
def test_a_planted_segment_is_found_and_nothing_else(rule, inside):
    wrong = np.random.default_rng(1).random(3000) < np.where(inside, 0.5, 0.1)
    found = weak_segments(as_columns(TABLE), 1.0 * wrong)
    assert found.values.tolist() == [
        [rule, inside.sum(), pytest.approx(0.5, abs=0.08), pytest.approx(0.1, abs=0.03)]
    ]


def test_noise_is_not_confirmed():
    columns = as_columns(TABLE[:600])
    noise = (np.random.default_rng(seed).exponential(size=600) for seed in range(30))
    assert sum(len(weak_segments(columns, losses)) for losses in noise) <= 1


def test_the_luck_of_some_groups_is_no_segment():
    groups, alone, together = np.arange(1000) // 25, 0, 0
    for random in map(np.random.default_rng, range(20)):
        X = random.normal(size=(40, 4))[groups]
        y = random.exponential(size=40)[groups] * random.exponential(size=1000)
        model = DummyRegressor(strategy="constant", constant=0).fit(X, y)
        alone += len(wg.evaluate(model, X, y).segments) > 0
        together += len(wg.evaluate(model, X, y, groups=groups).segments) > 0
    assert together <= 1 and alone >= 15


@pytest.mark.parametrize("column", ["row", "group"])
def test_a_true_segment_is_confirmed_in_other_groups(column):
    random, groups = np.random.default_rng(0), np.arange(3000) // 30
    table = pd.DataFrame({"row": random.integers(3, size=3000), "group": groups % 3})
    losses = random.exponential(size=3000) + random.random(100)[groups] + (table[column] == 2)
    found = weak_segments(as_columns(table), losses.to_numpy(), groups)
    assert found["rule"][0] == f"{column} > 1"


def test_a_rule_that_merely_contains_a_segment_is_not_another():
    for seed in range(8):
        random = np.random.default_rng(seed)
        level = random.integers(10, size=4000)
        losses = random.exponential(np.where(level > 7, 4, 1))
        found = weak_segments(as_columns(pd.DataFrame({"level": level})), losses)
        assert found["rule"].tolist() == ["level > 7"]
