"""What the user says of the rows and the score reaches every part of an analysis."""

import re

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.data.problem import as_problem
from woodgrain.data.row_arguments import RowArguments
from woodgrain.diagnosis.conflicts import conflicts
from woodgrain.diagnosis.findings import check_data
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.segments import weak_segments
from woodgrain.report.analysis.next_steps import fit_code

ROWS = 300


@pytest.fixture
def random():
    return np.random.default_rng(0)


@pytest.fixture
def X(random):
    return pd.DataFrame(random.normal(size=(ROWS, 2)), columns=["a", "b"])


def test_a_stray_label_is_a_finding_and_changes_nothing_else(X, random):
    y = np.where(X["a"] + random.normal(size=ROWS) > 0, "yes", "no")
    y[7] = "yse"
    found, clean = wg.analyze(X, y, positive="yes"), Modelling.of(X.drop(7), np.delete(y, 7))
    assert (found.verdict.scoring, found.verdict.difficulty) == ("roc_auc", "moderate")
    assert found.verdict.score == pytest.approx(clean.evaluation.scores["roc_auc"])
    (finding,) = (one for one in found.findings if "strays" in one.evidence)
    assert finding.rows == (7,) and "'yse'" in finding.message


def test_weights_decide_the_score_the_baseline_and_the_importances(X, random):
    heavy = np.arange(ROWS) % 2 == 0
    y = np.where(heavy, X["a"], 3 * X["b"]) + random.normal(0, 0.3, ROWS)
    found = wg.analyze(X.assign(w=np.where(heavy, 1e4, 1)), y, sample_weight="w")
    assert found.verdict.score < 0.45
    assert found.verdict.baseline == pytest.approx(y[heavy].std(), rel=0.01)
    assert found.importances["column"].tolist() == ["a", "b"]
    assert fit_code(found).endswith(", sample_weight='w')")


def test_a_leak_among_the_rows_that_count_is_found(X, random):
    heavy, y = np.arange(ROWS) % 2 == 0, random.normal(size=ROWS)
    X["told"] = np.where(heavy, y, random.normal(size=ROWS))
    plain, weighted = (
        check_data(
            as_problem(X, y, arguments=RowArguments(sample_weight=w)), SCORES["rmse"], 0, 0, 1
        )
        for w in (None, np.where(heavy, 1e4, 1))
    )
    assert not plain and weighted[0].columns == ("told",)


def test_weights_reach_the_weak_segments_and_the_conflicts(random):
    columns = as_problem(random.random((2000, 1)), np.arange(2000) % 2).columns
    odd = (columns.values[:, 0] > 0.8) & (np.arange(2000) % 2 == 0)
    losses = random.random(2000) + 5 * odd
    assert len(weak_segments(columns, losses))
    assert not len(weak_segments(columns, losses, weights=np.where(odd, 1e-6, 1)))
    arguments = RowArguments(sample_weight=[1, 3, 4])
    problem = as_problem([[0], [0], [1]], ["a", "b", "a"], arguments=arguments)
    assert conflicts(problem, 0.5).least_error == pytest.approx(1 / 8)


def test_an_exposure_is_in_the_baseline_and_gives_no_column_its_credit(X, random):
    years = random.lognormal(1, 1, ROWS)
    y = random.poisson(years * np.exp(X["a"] / 2))
    found = wg.analyze(X.assign(years=years), y, exposure="years")
    assert found.verdict.scoring == "poisson_deviance"
    assert found.verdict.score < 1.4 < 1.8 < found.verdict.baseline < 4
    assert found.learning_curve["score"].iloc[-1] < 1.6
    assert found.importances.set_index("column")["importance"]["a"] > 1
    assert "deviance judges" in found.to_html()


def test_every_fit_is_for_the_users_score_and_fit_gives_the_same(X, random):
    y = np.exp(X["a"] + random.normal(size=ROWS))
    found = wg.analyze(X, y, scoring="pinball:0.1")
    assert found.leaderboard["score"].max() < 1.05 * found.verdict.baseline
    assert found.learning_curve["score"].iloc[-1] < 1.05 * found.verdict.baseline
    auto = found.leaderboard.set_index("method")["score"]["auto"]
    assert wg.fit(X, y, scoring="pinball:0.1").evaluation_.scores["pinball:0.1"] == pytest.approx(
        auto
    )


def test_copies_are_held_out_together_and_noted(X, random):
    found = wg.analyze(pd.concat([X, X]), np.tile(random.integers(2, size=ROWS), 2))
    assert found.verdict.score < 0.62 and found.comparison.errors["tree"] > 0.4
    (finding,) = (one for one in found.findings if one.kind == "duplicates")
    assert finding.severity == "note" and found.kept_together is None


def test_a_skewed_target_is_told_which_score_would_suit(X, random):
    for y, name in (
        (random.poisson(np.exp(1.5 * X["a"][:80])), "poisson"),
        (np.exp(X["a"][:80] * 2), "gamma"),
    ):
        notes = wg.analyze(X[:80], y, task="regression").notes
        assert sum(f"--scoring {name}_deviance" in note for note in notes) == 1


def test_no_page_holds_a_rare_value_of_a_many_level_column(random):
    people = np.append([0, 0, 1, 1, 1, 2, 2, 2], random.integers(3, 60, 150))
    X = pd.DataFrame({"email": [f"user{i}@example.com" for i in people], "x": random.random(158)})
    found = wg.analyze(X, np.select([people == 0, people < 3], ["a", "b"], "c"))
    shown = re.findall(r"user\d+@example.com", found.to_html() + found.to_json())
    assert shown and X["email"].value_counts()[shown].min() >= 3
