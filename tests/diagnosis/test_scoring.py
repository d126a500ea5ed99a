"""The leaderboard, the outlook, the ceiling and the importances, on tables whose truth is known."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.special import ndtr, softmax

import woodgrain as wg
from woodgrain.data.problem import as_problem
from woodgrain.diagnosis import leaderboard as module
from woodgrain.diagnosis.conflicts import conflicts
from woodgrain.diagnosis.experiment import Experiment
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.evaluation.scores import SCORES

SHIFT, RARE = 1.4, 0.08


@pytest.fixture(scope="module")
def rare():
    """No model beats always answering no by much, yet one column ranks the rows well."""
    random = np.random.default_rng(0)
    y = random.random(2100) < RARE
    X = pd.DataFrame({"tell": random.normal(SHIFT * y), "noise": random.normal(size=2100)})
    X["seen"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(99, size=2100), "D")
    return wg.analyze(X.assign(code=random.integers(80, size=2100).astype(str)), y)


def test_a_rare_class_is_judged_by_how_well_it_is_ranked(rare):
    low, high = rare.evaluation.intervals["roc_auc"]
    assert low < ndtr(SHIFT / 2**0.5) < high
    assert (rare.verdict.scoring, rare.verdict.difficulty) == ("roc_auc", "moderate")
    assert rare.evaluation.scores["error"] == pytest.approx(RARE, abs=0.02)
    assert "a ROC AUC of about 0.8" in rare.verdict.headline
    assert not [finding for finding in rare.findings if finding.severity == "warning"]


def test_the_leaderboard_has_the_five_methods_best_first(rare):
    board = rare.leaderboard
    assert set(board["method"]) == {
        "logistic",
        "additive",
        "oblique-forest",
        "boosted-forest",
        "auto",
    }
    assert board["score"].is_monotonic_decreasing and board["tied"][0]
    assert ((board["low"] < board["score"]) & (board["score"] < board["high"])).all()
    assert (rare.rows, rare.profile.rows, rare.comparison.rows) == (2100, 2100, 1000)
    assert any("and forests use a sample of 1,000" in note for note in rare.notes)


def test_the_ceiling_and_the_outlook_hold_the_best_possible_score(rare):
    assert rare.ceiling[0] < ndtr(SHIFT / 2**0.5) < rare.ceiling[1] < 0.95
    assert rare.outlook["rows"].tolist() == [2100, 4200, 8400, 16_800, 33_600]
    assert rare.outlook["score"][0] == pytest.approx(rare.verdict.score)
    assert rare.outlook["low"][2] < ndtr(SHIFT / 2**0.5) < rare.outlook["high"][2]


def test_many_levels_earn_a_column_no_importance(rare):
    found = rare.importances.set_index("column")
    assert found.index[0] == "tell" and found.loc["tell", "low"] > 0.2
    assert abs(found.loc["code", "importance"]) < 0.03


def test_a_numeric_target_with_time():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(400, 2)), columns=["a", "b"])
    time = random.permutation(400)
    y = 3 * X["a"] + random.normal(size=400) * np.where(time < 200, 0.1, 1)
    found = wg.analyze(X, y, time=time)
    assert (found.task, found.by_time, found.evaluation.rows) == ("regression", True, 200)
    assert found.verdict.score == pytest.approx(1, abs=0.12)  # the later rows' noise
    assert (found.verdict.difficulty, found.importances["column"][0]) == ("moderate", "a")
    record = json.loads(found.to_json(), parse_constant=pytest.fail)
    assert record["comparison"] is None and record["ceiling"][0] < 1 < record["ceiling"][1]
    assert [part["part"] for part in record["budget"]] == ["boundary", "rows", "overlap"]


def step_in_time(rows=600):
    random = np.random.default_rng(0)
    X = random.normal(size=(rows, 2))
    return X, X[:, 0] + random.normal(size=rows) + 6 * (np.arange(rows) >= rows / 2)


def test_with_time_no_mixture_learns_a_drift_from_later_rows():
    X, y = step_in_time()
    time = np.arange(len(y))
    scores = Modelling.of(X, y, time=time).board.table.set_index("method")["score"]
    assert scores["auto"] > 0.95 * scores.drop("auto").min()
    model = wg.AutoForestRegressor(random_state=0).fit(X, y, time=time)
    assert np.nanmean(y - model.oob_prediction_) > 3
    assert model.predict(X).mean() == pytest.approx(y.mean(), abs=0.3)


def test_with_time_the_boosters_calibration_learns_no_drift():
    X, y = step_in_time()
    model = wg.BoostedForestClassifier(random_state=0).fit(X, y > 1, time=np.arange(len(y)))
    assert np.nanmean(model.oob_decision_function_[:, 1]) < 0.7  # every later row is positive


def test_with_time_a_class_that_grows_more_common_earns_no_auc():
    random, time = np.random.default_rng(0), np.arange(1500)
    y = random.random(1500) < np.interp(time, [600, 1500], [0.05, 0.8])
    found = Modelling.of(random.normal(size=(1500, 2)), y, time=time).evaluation
    assert found.scores["roc_auc"] == pytest.approx(0.5, abs=0.06)


def test_the_hard_rows_are_those_that_the_finding_names_and_counts_are_the_tables():
    random = np.random.default_rng(0)
    X = random.normal(size=(1200, 2))
    y = (X[:, 0] > 0) ^ (random.random(1200) < 0.03)
    X[:100, 1] = np.nan
    found = wg.analyze(X, y, max_rows=1100)
    (finding,) = (one for one in found.findings if one.kind == "labels")
    assert set(found.hard_rows["row"]) <= set(finding.rows[:20]) and len(found.hard_rows) > 5
    assert (found.hard_rows["label"] != found.hard_rows["likeliest"]).all()
    assert [note[:18] for note in found.notes if "missing cells in" in note] == [
        "100 missing cells "
    ]


def test_where_the_later_rows_cannot_be_scored_nothing_is_trusted():
    X, y = step_in_time(200)
    text = " ".join(repr(wg.analyze(X, y > 1, time=np.arange(len(y)))).split())
    assert "Can I trust this? No." in text and "too few rows to tell what more" not in text


def test_with_no_pattern_the_bands_are_wide():
    random = np.random.default_rng(0)
    found = wg.analyze(random.normal(size=(320, 3)), np.arange(320) % 2)
    assert (found.verdict.difficulty, found.verdict.beats_baseline) == ("very hard", False)
    assert found.ceiling[0] < 0.55 and found.ceiling[1] == 1
    assert found.budget["low"]["rows"] == 0 and found.budget["high"]["rows"] > 0.4
    assert found.verdict.more_rows_help is None and not found.undefined


def board_of(monkeypatch, seed, skills):
    """A leaderboard of made-up predictions, each with its own noise."""
    random, y = np.random.default_rng(seed), np.arange(200) % 2
    members = {
        name: softmax(skill * np.eye(2)[y] + random.normal(size=(200, 2)), axis=1)
        for name, skill in zip(
            ["logistic", "oblique-forest", "boosted-forest"], skills, strict=True
        )
    }
    mixed = (
        np.mean([*members.values()], axis=0) if np.ptp(skills) == 0 else members["oblique-forest"]
    )
    monkeypatch.setattr(module, "_auto", lambda task: (mixed, members))
    problem = as_problem(np.zeros((200, 1)), y)
    return module.leaderboard(Experiment(problem, SCORES["roc_auc"], 1, seed, 1))


def test_picking_the_best_of_equals_does_not_flatter_the_evaluation(monkeypatch):
    boards = [board_of(monkeypatch, seed, [0, 0, 0]) for seed in range(25)]
    typical = np.mean([board.table["score"].mean() for board in boards])
    assert np.mean([board.table["score"][0] for board in boards]) > typical + 0.02
    assert np.mean([SCORES["roc_auc"](board.best) for board in boards]) < typical + 0.015
    assert np.mean([board.table["tied"].mean() for board in boards]) > 0.9


def test_a_clear_winner_keeps_its_score_and_has_no_tie(monkeypatch):
    board = board_of(monkeypatch, 0, [0, 2, 0])
    assert set(board.table["method"][board.table["tied"]]) == {"oblique-forest", "auto"}
    assert SCORES["roc_auc"](board.best) == pytest.approx(board.table["score"][0], abs=0.01)


def test_conflicting_rows_are_set_against_the_error():
    X = [[0, np.nan]] * 4 + [[1, 0.0], [1, -0.0]] + [[2, 0]] * 4
    problem = as_problem(np.array(X), [0, 0, 0, 1, 0, 1, 1, 1, 1, 1])
    found = conflicts(problem, 0.3)
    assert (found.rows, found.least_error, found.matter) == (6, 0.2, True)
    assert "too little" in conflicts(problem, 0.9).note


def test_of_too_many_pairs_to_measure_the_two_that_coincide_are_named():
    y = np.arange(1000) % 100
    X = np.random.default_rng(0).normal(size=(1000, 2)) + 50.0 * np.where(y == 73, 17, y)[:, None]
    found = wg.analyze(X, y, task="classification")
    assert not (
        (found.profile.pairs["class_a"] == 17) & (found.profile.pairs["class_b"] == 73)
    ).any()
    assert (found.hard_pairs[0].class_a, found.hard_pairs[0].class_b) == (17, 73)


def test_two_groups_still_give_a_curve_of_fewer_rows():
    X = np.random.default_rng(0).normal(size=(400, 2))
    curve = Modelling.of(X, X.prod(axis=1) > 0, groups=np.arange(400) % 2).curve.to_frame()
    assert curve["rows"].tolist() == pytest.approx([50, 100, 200], abs=1)
    assert curve["score"][0] < curve["score"][2]
