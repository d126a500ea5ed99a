"""Time limits, on a clock that moves only when work is done, so that no test depends on speed."""

import re
import time
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import woodgrain as wg
from woodgrain._base import deadline
from woodgrain._base.errors import InputError
from woodgrain._base.threads import in_threads
from woodgrain.data import estimator
from woodgrain.data.estimator import TableEstimator
from woodgrain.models.additive.boosting import Boosting
from woodgrain.models.auto import candidates, members
from woodgrain.models.boosted.engine import Booster
from woodgrain.tree import growing

pytestmark = pytest.mark.filterwarnings("ignore:To keep to the time limit")


class Clock:
    """In a second, a million rows pass through a tree, or a tenth as many through an encoder."""

    seconds = 0.0

    def perf_counter(self):
        return self.seconds


@pytest.fixture
def clock(monkeypatch):
    clock = Clock()

    def charge(owner, name, rows):
        plain = getattr(owner, name)

        def charged(*args, **kwargs):
            clock.seconds += rows(*args) / 1e6
            return plain(*args, **kwargs)

        monkeypatch.setattr(owner, name, charged)

    charge(Booster, "advance", lambda booster, rounds: len(booster.train) * rounds)
    charge(growing, "_grow_batch", lambda data, *rest: len(data.X) * len(rest[3]))
    charge(Boosting, "_round", lambda shapes, *rest: shapes.scores.size // 10)
    charge(TableEstimator, "_training", lambda model, X, *rest: 10 * len(X))
    monkeypatch.setattr(deadline, "time", clock)
    monkeypatch.setattr(deadline, "_compiling", lambda: SimpleNamespace(done=False))
    return clock


def table(rows, kind="classes"):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd"))
    signal = np.sin(2 * X["a"]) + X["b"] * X["c"] + random.normal(0, 0.3, rows)
    return X, signal > 0 if kind == "classes" else signal


def notes(model):
    return " ".join(model.evaluation_.notes)


@pytest.mark.parametrize("kind", ["classes", "numbers"])
@pytest.mark.parametrize("limit", [1.5, 4])
def test_a_short_limit_is_kept_with_a_useful_model_that_says_what_it_left_out(clock, kind, limit):
    X, y = table(3000, kind)
    model = wg.fit(X[:2500], y[:2500], time_limit=limit, n_jobs=1)
    assert clock.seconds <= 1.1 * limit
    assert "To keep to the time limit" in notes(model)
    assert model.score(X[2500:], y[2500:]) > 0.75
    assert model.time_limit == limit


@pytest.mark.parametrize(
    "arguments",
    [{"time": np.arange(2500)}, {"groups": np.arange(2500) // 5}, {"monotonic_cst": {"d": 1}}],
    ids=["time", "groups", "constraints"],
)
def test_the_limit_holds_whatever_the_rows_structure(clock, arguments):
    model = wg.fit(*table(2500, "numbers"), time_limit=4, n_jobs=1, **arguments)
    assert clock.seconds <= 4.4
    assert np.isfinite(model.predict_interval(table(5)[0])).all()


def test_a_table_too_long_for_the_limit_is_sampled(clock):
    with pytest.warns(UserWarning, match=r"learnt from a random [\d,]+ of the 60,000 rows"):
        model = wg.fit(*table(60_000), time_limit=3, n_jobs=1)
    assert clock.seconds <= 3.3
    assert model.score(*table(500)) > 0.8


def with_faults(rows=2000):
    """A copy of the target, and visits by the same people."""
    (X, y), random = table(rows, "numbers"), np.random.default_rng(1)
    people = random.integers(200, size=rows)
    y = y + 2 * random.normal(size=200)[people]
    return X.assign(person=[f"p{one}" for one in people], later=2 * y), y


@pytest.mark.filterwarnings("ignore:'later' gives the target away")
def test_the_checks_keep_to_their_share_and_still_name_what_they_suspect(clock):
    model = wg.fit(*with_faults(), time_limit=0.5, n_jobs=1)
    assert clock.seconds <= 0.55
    leak, group = model.findings_
    assert (leak.kind, leak.severity, leak.columns) == ("leak", "warning", ("later",))
    assert "did not allow a refit" in leak.message
    assert (group.kind, group.severity) == ("group", "note")
    assert "cut short the check for repeated entities" in group.message


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_with_time_enough_the_findings_are_those_without_a_limit(clock, monkeypatch):
    monkeypatch.setattr(members, "_FURTHER", ())
    X, y = with_faults(600)
    plain, limited = (wg.fit(X, y, time_limit=limit, n_jobs=1) for limit in (None, 1e6))
    assert limited.findings_ == plain.findings_ != []


def test_a_limit_that_was_missed_is_owned_up_to(clock):
    assert "over its time limit of 0.001" in notes(wg.fit(*table(500), time_limit=1e-3, n_jobs=1))
    assert "over its time limit" not in notes(wg.fit(*table(500), time_limit=2, n_jobs=1))


def test_with_many_classes_the_quick_model_is_a_forest(clock):
    X, y = table(2400, "numbers")
    model = wg.make_classifier("auto", time_limit=0).fit(X, pd.qcut(y, 12, labels=False))
    assert model.method_ == "oblique-forest #quick"


def test_a_long_limit_buys_further_candidates_and_stops_by_itself(clock, tmp_path, monkeypatch):
    monkeypatch.setattr(members, "_FURTHER", members._FURTHER[:1])
    X, y = table(300, "numbers")
    plain, model = wg.fit(X, y, n_jobs=1), wg.fit(X, y, time_limit=1e6, n_jobs=1)
    assert "it tried 2 further candidates." in notes(model)
    assert set(plain.held_out_) < set(model.held_out_)
    for name, held in plain.held_out_.items():
        assert np.array_equal(held, model.held_out_[name], equal_nan=True)
    assert model.evaluation_.scores["rmse"] < plain.evaluation_.scores["rmse"]
    wg.save(model, tmp_path / "model.wg")
    assert np.array_equal(wg.load(tmp_path / "model.wg").predict(X), model.predict(X))


def test_further_candidates_stop_once_they_gain_nothing(clock, monkeypatch):
    monkeypatch.setattr(candidates, "_LEAST_GAIN", 1)
    monkeypatch.setattr(candidates, "_PATIENCE", 2)
    X, y = table(200)
    model = wg.make_classifier("auto", time_limit=1e6, random_state=0).fit(X, y)
    assert sum("#" in name for name in model.held_out_) == candidates._PATIENCE
    assert len(members._FURTHER) > candidates._PATIENCE
    assert "stopped when more gained nothing" in " ".join(model.reasons_)


def test_further_candidates_share_the_one_fold_of_a_long_table(clock, monkeypatch):
    monkeypatch.setattr(estimator, "MOST_ROWS_FOR_FOLDS", 100)
    monkeypatch.setattr(members, "_FURTHER", members._FURTHER[1:3])
    model = wg.fit(*table(400, "numbers"), time_limit=1e6, n_jobs=1)
    further = [held for name, held in model.held_out_.items() if "#" in name]
    assert len(further) == 4
    assert np.isfinite(further).all(axis=0).sum() == 50


def test_a_hurried_booster_is_refitted_at_its_faster_rate(clock):
    X, y = table(3000, "numbers")
    booster = wg.BoostedForestRegressor(trend=None, n_folds=1, pairs=False, random_state=0)
    with deadline.within(0.45) as limit:
        booster.fit(X[:2500], y[:2500], time=np.arange(2500))
    assert limit.hurried and booster.n_iter_ <= 40
    slow = clone(booster).set_params(max_iter=booster.n_iter_)
    slow.fit(X[:2500], y[:2500], time=np.arange(2500))
    assert booster.score(X[2500:], y[2500:]) > slow.score(X[2500:], y[2500:]) + 0.02


def test_a_forest_gets_the_trees_that_there_is_time_for(clock):
    model = wg.make_classifier("auto", time_limit=0.2, random_state=0).fit(*table(1500))
    assert 16 < model.members_["oblique-forest"].n_estimators < 100
    assert re.search("gave 'oblique-forest'.* fewer trees", " ".join(model.reasons_))
    assert clock.seconds <= 0.22


def test_with_no_time_at_all_there_is_still_a_model(clock):
    X, y = table(500)
    model = wg.make_classifier("auto", time_limit=0, random_state=0).fit(X, y)
    assert len(model.members_) == 1
    assert model.score(X, y) > 0.8


def test_threads_give_up_when_the_time_is_over(clock):
    def work(item):
        clock.seconds += 1

    with pytest.raises(deadline.OutOfTime), deadline.within(2.5):
        list(in_threads(work, range(100), 2))
    assert clock.seconds <= 4
    assert deadline.remaining() == np.inf


def test_the_clock_stands_still_while_a_kernel_compiles():
    import numba

    def behind():
        return time.perf_counter() - deadline.now()

    deadline.now()
    before, compiled = behind(), deadline._compiling()
    spent = compiled.duration if compiled.done else 0
    numba.njit(lambda x: x + 1)(1)
    assert compiled.duration > spent
    assert behind() > before + (compiled.duration - spent) / 2


@pytest.mark.parametrize("limit", [0, -1, np.inf, np.nan, "60", True])
def test_a_limit_that_is_no_time_is_refused(limit):
    with pytest.raises(InputError, match="time_limit"):
        wg.fit(*table(50), time_limit=limit)


def test_a_method_that_cannot_keep_to_a_limit_refuses_one():
    with pytest.raises(InputError, match="Only auto"):
        wg.fit(*table(50), method="cart", time_limit=10)
