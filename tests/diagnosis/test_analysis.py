import json

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg


def neighbours(rows=60):
    """Classes a and b overlap in the column "tell"; c and d lie far off."""
    random = np.random.default_rng(0)
    y = np.repeat(list("abcd"), rows)
    centres = np.repeat([[0, 0], [1.5, 0], [0, 20], [0, 40]], rows, axis=0)
    X = pd.DataFrame(random.normal(centres), columns=["tell", "far"])
    return X.assign(noise=random.random(len(X))), y


@pytest.fixture(scope="module")
def analysis():
    return wg.analyze(*neighbours(), n_jobs=1)


def test_the_parts_are_what_measure_and_compare_give(analysis):
    X, y = neighbours()
    assert analysis.profile.values == wg.measure(X, y).values
    assert analysis.comparison.to_json() == wg.compare(X, y).to_json()


def test_a_wrong_label_heads_the_hard_rows_under_its_own_index():
    X, y = neighbours()
    y[130] = "a"
    worst = wg.analyze(X.set_axis(X.index + 1000), y).hard_rows.iloc[0]
    assert worst[["row", "label", "likeliest", "enemy_label"]].tolist() == [1130, "a", "c", "c"]


def test_a_problem_stands_where_its_measures_put_it_on_the_atlas(analysis):
    mixed = wg.analyze(neighbours()[0], np.arange(240) % 2)
    assert mixed.percentiles["boundary"] > 0.9 > 0.8 > analysis.percentiles["boundary"]
    assert "your table" in mixed.to_html() and "your hardest pair" in analysis.to_html()


def test_the_hardest_pair_comes_first_and_is_compared_alone(analysis):
    X, y = neighbours()
    pair = analysis.hard_pairs[0]
    assert (pair.class_a, pair.class_b, pair.separable) == ("a", "b", False)
    assert pair.comparison.errors == wg.compare(X[:120], y[:120]).errors
    assert pair.rule.group == pair.comparison.group
    assert pair.columns.iloc[0][["column", "higher_in"]].tolist() == ["tell", "b"]
    assert pair._view.boundary.mean() == pair.values["boundary"]


def test_equal_input_gives_equal_bytes_on_any_number_of_threads(analysis):
    again = wg.analyze(*neighbours(), n_jobs=3)
    assert again.to_json() == analysis.to_json()
    assert again.to_html() == analysis.to_html()


def test_the_json_is_strict_and_has_every_part(analysis):
    record = json.loads(analysis.to_json(), parse_constant=pytest.fail)
    assert {"schema_version", "verdict", "profile", "comparison", "hard_pairs"} <= set(record)
    (line,) = (one for one in record["leaderboard"] if one["method"] == record["verdict"]["best"])
    assert line["score"] == record["verdict"]["score"] == record["evaluation"]["scores"]["error"]


def test_the_repr_is_a_short_verdict(analysis):
    assert "problem: expect about" in repr(analysis).splitlines()[0]
    assert len(repr(analysis).splitlines()) < 20


def test_a_sample_is_disclosed_everywhere():
    sampled = wg.analyze(*neighbours(), max_rows=80)
    assert sampled.profile.rows == sampled.comparison.rows == 80
    for form in (repr(sampled), sampled.to_json(), sampled.to_html()):
        assert "80 of the 240 rows" in " ".join(form.split())


def test_two_tiny_classes_do_not_crowd_out_the_real_pairs():
    X, y = neighbours()
    y[[200, 201]], y[[202, 203]] = "e", "f"
    pairs = wg.analyze(X, y).hard_pairs
    assert not {"e", "f"} & {label for pair in pairs for label in (pair.class_a, pair.class_b)}


def test_where_all_classes_are_small_the_boundary_still_decides():
    X, y = neighbours(16)
    kept = (y > "b") | (np.arange(64) % 16 < 10)
    pair = wg.analyze(X[kept], y[kept]).hard_pairs[0]
    assert (pair.class_a, pair.class_b) == ("a", "b")


def test_groups_reach_every_comparison_and_a_pair_inside_one_group_is_passed_over():
    X, y = neighbours(20)
    groups = np.where(y < "c", -1, np.arange(80) // 4)
    found = wg.analyze(X, y, groups=groups)
    assert found.comparison.recalls["tree"]["a"] == 0
    assert len(found.hard_pairs) == 3
    for pair in found.hard_pairs:
        assert (pair.class_a, pair.class_b) != ("a", "b")
        assert pair.comparison.recalls["tree"].get("a", 0) == 0


def test_a_column_that_gives_the_label_away():
    y = np.arange(40) % 2
    found = wg.analyze(y[:, None], y)
    assert (found.verdict.difficulty, found.verdict.paper_method) == ("easy", "tree")
    assert found.to_dict()["profile"]["values"]["fisher"] is None
    assert "∞" in found.to_html()
    assert found.leaking_columns == ("x1",) and "'x1'" in repr(found)


@pytest.mark.parametrize(
    ("X", "y"),
    [
        ([[0], [1]], [0, 1]),
        ([[0, 1, 2], [1, 2, 0], [2, 2, 2]], ["a", "b", "c"]),
        (np.ones((12, 3)), np.arange(12) % 2 == 0),
        ([["x", None], ["y", 1], ["x", 2], [None, 3]] * 3, [0.5, 1.5, 1.5, 2.5] * 3),
        (np.random.default_rng(0).random((12, 600)), np.arange(12) % 2),
    ],
    ids=["two rows", "a row a class", "constant", "text and gaps", "wide"],
)
def test_degenerate_tables_still_get_a_report(X, y):
    found = wg.analyze(X, y, random_state=np.random.default_rng(0))
    assert json.loads(found.to_json())["verdict"]["best"] == found.verdict.best
    assert repr(found).startswith(found.verdict.headline[:40])
    assert all(part in found.to_html() for part in found.verdict.headline.split(": "))
