"""The error budget, on tables whose truth is known."""

import math

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from benchmarks.known_floors import PLANTED, lab
from woodgrain.complexity.disagreement import error_parts
from woodgrain.data.columns import as_columns
from woodgrain.diagnosis import leaderboard
from woodgrain.diagnosis.budget import Band, Outlook, error_budget, largest_part
from woodgrain.diagnosis.forecast import SIGNALS, Forecaster
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.diagnosis.variogram import squared_errors
from woodgrain.evaluation.scores import SCORES
from woodgrain.evaluation.segments import weak_segments

HALVED = Outlook(
    SCORES["roc_auc"], Band(0.2, 0.18, 0.23), Band(math.log(2), 0.3, 1.2), rows=500, given=500
)


def test_the_parts_are_the_linear_models_excess_the_forecast_gain_and_the_rest():
    budget = error_budget(HALVED, Band(0.05, -0.01, 0.11))
    assert budget["loss"].to_dict() == pytest.approx(
        {"boundary": 0.05, "rows": 0.1, "overlap": 0.1}
    )
    assert budget["share"].tolist() == pytest.approx([0.2, 0.4, 0.4])
    assert HALVED.to_frame()["score"].iloc[[0, -1]].tolist() == pytest.approx([0.8, 0.9])


@pytest.mark.parametrize("excess", [0.3, 0, -0.05, -0.15, -0.2])
def test_no_part_is_negative_even_if_the_linear_model_is_ahead(excess):
    budget = error_budget(HALVED, Band(excess, excess - 0.01, excess + 0.01))
    assert budget["loss"].sum() == pytest.approx(0.2 + excess)
    assert budget.eval("0 <= low <= loss <= high").all()
    assert (largest_part(budget, "classification") is None) == (excess == -0.2)


def test_the_ceiling_is_in_the_score_and_no_better_than_conflicts_allow():
    low, high = HALVED.ceiling()
    assert 0.77 <= low < 0.9 < high < 1
    assert HALVED.ceiling(forced=0.08) == pytest.approx((low, 0.92))


def test_the_forecaster_recovers_a_law_that_the_atlas_follows():
    signals = np.random.default_rng(0).uniform(0.05, 1, (200, len(SIGNALS)))
    atlas = pd.DataFrame(signals, columns=SIGNALS).assign(scoring=["error", "rmse"] * 100)
    falls = (atlas["neighbours"] + 0.2) * np.tile([1, 0.5], 100)
    learnt = Forecaster.learn(atlas.assign(removed=-np.expm1(-falls)))
    case = dict.fromkeys(SIGNALS, 0.3) | {"scoring": "rmse", "slope": 0, "lead": 0}
    fall = learnt.fall(case, pattern=True)
    assert fall.value == pytest.approx(0.25, abs=0.01) and fall.high - fall.low < 0.05
    ahead = learnt.fall(case | {"lead": 0.2}, pattern=True)
    assert ahead.value == pytest.approx(fall.value - 0.1)


def test_neighbours_point_to_the_noise_and_never_come_from_a_rows_own_group():
    random = np.random.default_rng(0)
    X = random.random((800, 2))
    y = np.sin(6 * X[:, 0]) + random.normal(size=800) / 2

    def least(X, y, **arguments):
        experiment = Modelling.of(X, y, **arguments).experiment
        constant = experiment.held_out(np.arange(len(y)), np.full(len(y), y.mean()))
        error, denser = squared_errors(experiment, constant)
        return denser / error * y.var()

    assert least(X, y) == pytest.approx(0.25, rel=0.2)
    groups = np.arange(800) // 2  # pairs of rows that share their noise
    twins = X[2 * groups] + random.normal(size=(800, 2)) / 1e4, y[2 * groups]
    assert least(*twins) < 0.1 < 0.18 < least(*twins, groups=groups)


def test_more_rows_are_not_promised_to_beat_the_known_noise_of_the_rents():
    table = wg.read_table("demo:rents")
    models, floor = Modelling.of(table.X, table.y), 0.08 * np.sqrt(np.mean(table.y**2))
    assert models.board.method == "additive"
    assert models.budget["loss"]["overlap"] == pytest.approx(floor, rel=0.07)


@pytest.mark.parametrize("name", ["gaussians", "noisy plane", "rings", "wide classes"])
def test_a_planted_cause_is_named(name):
    cause, rows, source = PLANTED[name]
    X, y, _ = source(rows, np.random.default_rng(0))
    models = Modelling.of(X, y)
    assert largest_part(models.budget, models.experiment.problem.task) == cause
    assert cause != "rows" or models.next_steps["step"][0] == "rows"


def test_rows_gain_little_on_a_plane_that_forests_learn_slowly():
    X = np.random.default_rng(0).normal(size=(400, 6))
    models = Modelling.of(X[:, 1:], X[:, 1:].sum(axis=1) + X[:, 0] / 10)
    assert models.budget["share"]["rows"] < 0.1


def test_flipping_labels_raises_the_overlap_as_theory_says():
    """Flipping a share r turns a least error e into e + r (1 − 2e)."""
    X, y, _ = lab("gaussians", 0, 1200, np.random.default_rng(0))
    clean, flipped = (
        Modelling.of(X, own, scoring="error").budget["loss"]["overlap"]
        for own in (y, y ^ (np.arange(len(y)) % 5 == 0))
    )
    assert flipped == pytest.approx(clean + 0.2 * (1 - 2 * clean), abs=0.035)


@pytest.mark.parametrize("argument", ["groups", "time", "sample_weight"])
def test_the_budget_adds_up_to_the_linear_models_loss_under_any_structure(argument):
    random = np.random.default_rng(0)
    X = random.normal(size=(200, 2))
    y = X[:, 0] + np.abs(X[:, 1]) + random.normal(size=200) / 2
    models = Modelling.of(X, y, scoring="r2", **{argument: 1 + np.arange(200) // 5})
    linear = models.board.table.set_index("method")["score"]["linear"]
    assert models.budget["loss"].sum() == pytest.approx(1 - linear)


def test_a_linear_model_that_is_too_slow_for_the_leaderboard_gets_fewer_rows(monkeypatch):
    X, y, _ = lab("rings", 0.05, 400, np.random.default_rng(0))
    models = Modelling.of(X, y)
    del models.board.entries["logistic"]
    monkeypatch.setattr(leaderboard, "_CHEAP_LINEAR", 4 * 250)
    assert "learnt from 250 rows" in models.linear[1]
    assert models.budget["loss"].sum() == pytest.approx(0.5, abs=0.12)


def test_a_small_table_has_no_budget_and_says_why():
    found = wg.analyze(*lab("gaussians", 0, 60, np.random.default_rng(0))[:2])
    assert found.budget is found.ceiling is found.verdict.cause is None
    assert set(found.undefined) == {"budget", "outlook", "ceiling"}
    assert "too few rows" in found.to_html()


def test_the_two_parts_of_each_rows_error_add_up_to_it():
    a, b = np.random.default_rng(0).dirichlet(np.ones(3), (2, 20))
    y = np.arange(20) % 3
    squares = [((own - np.eye(3)[y]) ** 2).sum(axis=1) for own in (a, b)]
    assert sum(error_parts(y, a, b)) == pytest.approx(np.mean(squares, axis=0))


@pytest.fixture(scope="module")
def two_troubles():
    """One kind of row is noisy, and the other follows a clean but intricate rule."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(900, 3)), columns=list("abc"))
    X["kind"] = random.choice(["noisy", "intricate", "plain", "simple"], 900)
    y = np.select(
        [X["kind"] == "noisy", X["kind"] == "intricate"],
        [2 * random.normal(size=900), 2 * X["a"] * np.sign(X["b"])],
    )
    return X, y + random.normal(size=900) / 10


def test_noise_is_placed_in_its_segment_which_then_wants_columns(two_troubles):
    models = Modelling.of(*two_troubles)
    worst = models.budget_segments.query("part == 'overlap'").iloc[0]
    assert "'noisy'" in worst["rule"] and worst["share"] > 2 * worst["row_share"]
    assert "'noisy'" in models.next_steps.set_index("step")["subject"]["columns"]
    assert models.next_steps["gain"].is_monotonic_decreasing


def test_hardness_shares_the_error_among_the_rows(two_troubles):
    X, y = two_troubles
    by_kind = wg.hardness(X, y)[["disagreement", "irreducible"]].groupby(X["kind"]).sum()
    assert by_kind.to_numpy().sum() == pytest.approx(1)
    assert by_kind["irreducible"].idxmax() == "noisy"
    ratios = by_kind["disagreement"] / by_kind["irreducible"]
    assert ratios["intricate"] > ratios["noisy"]


def test_large_amounts_are_no_weak_segment_for_their_large_errors():
    random = np.random.default_rng(0)
    size, odd = np.exp(random.normal(size=2000)), random.random(2000) < 0.2
    columns = as_columns(pd.DataFrame({"size": size, "odd": 1.0 * odd}))
    losses = size * np.abs(random.normal(size=2000)) * np.where(odd, 2, 1)
    assert "size" in weak_segments(columns, losses)["rule"][0]
    assert weak_segments(columns, losses, sizes=size).attrs["columns"] == [("odd",)]
