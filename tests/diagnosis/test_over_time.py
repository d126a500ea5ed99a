"""What an analysis says of change over time."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.diagnosis.modelling import Modelling
from woodgrain.diagnosis.over_time import LAST_LEVEL, LAST_SEASON, over_time
from woodgrain.evaluation.estimators import bind
from woodgrain.evaluation.loop import cross_predict


def table(target, count=600):
    random, day = np.random.default_rng(0), np.arange(count)
    X = pd.DataFrame({"date": pd.date_range("2021-01-01", periods=count)})
    X["x"] = random.normal(size=count)
    return X, target(day, X["x"]) + random.normal(size=count)


def of_a_line(X, y):
    experiment = Modelling.of(X, y, time="date").experiment
    line = bind("line", "linear", experiment.problem)
    output = experiment.output(cross_predict([line], experiment.folds)["line"])
    rows = np.flatnonzero(~np.isnan(output))
    held = experiment.held_out(rows, output[rows])
    return over_time(experiment, held), experiment.score.baseline(held)


@pytest.mark.parametrize(
    ("change", "target"),
    [
        (None, lambda day, x: 2 * x),
        ("rising level", lambda day, x: x + 5 * (day // 130)),
        ("relation", lambda day, x: 3 * x * np.sign(350 - day)),
        ("season", lambda day, x: x + 9 * np.sin(2 * np.pi * day / 365)),
    ],
)
def test_the_change_is_named(change, target):
    assert of_a_line(*table(target))[0].change == change


def test_baselines_know_only_the_past():
    X, y = table(lambda day, x: day / 10 + 8 * (day % 7 > 4), 320)
    found, constant = of_a_line(X, y)
    starts = np.repeat(np.arange(160, 320, 32), 32)

    def rmse(answers):
        return np.sqrt(np.mean((y[160:] - answers) ** 2))

    assert constant == pytest.approx(rmse([y[:start].mean() for start in starts]))
    weeks_before = starts - 7 + (np.arange(160, 320) - starts) % 7
    assert found.naive[LAST_SEASON] == pytest.approx(rmse(np.asarray(y)[weeks_before]))
    assert found.naive[LAST_SEASON] < found.naive[LAST_LEVEL] < constant


def test_a_series_is_no_leak():
    X = pd.DataFrame({"month": np.arange(240) // 8, "shop": [*"abcdefgh"] * 30})
    y = 100 * (np.arange(240) % 8) + np.random.default_rng(0).normal(size=240)
    found = wg.fit(X, y, "linear", time="month", n_jobs=1).findings_
    assert "leak" not in [one.kind for one in found]


def test_analyze_and_fit_agree_and_a_trend_is_no_leak():
    X, y = table(lambda day, x: day + x, 150)
    analysis, model = wg.analyze(X, y, time="date", n_jobs=1), wg.fit(X, y, time="date", n_jobs=1)
    auto = analysis.leaderboard.set_index("method")["score"]["auto"]
    assert auto == pytest.approx(model.evaluation_.scores["rmse"])
    assert analysis.verdict.baseline == pytest.approx(model.evaluation_.baselines["rmse"])
    assert "leak" not in [one.kind for one in (*analysis.findings, *model.findings_)]
    assert "When to fit again?" in analysis._repr_html_()
