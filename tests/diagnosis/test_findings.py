"""Each kind of finding on a fault that it must find, and on the honest look-alike of that fault."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from benchmarks.faults import FAULTS
from benchmarks.findings import context_of, is_found, read
from woodgrain._base.results import plain
from woodgrain.data.structure import Structure
from woodgrain.diagnosis.findings import (
    checks_run,
    duplicates,
    find_all,
    group,
    leak,
    outlier,
    time,
)
from woodgrain.diagnosis.findings.leak import _explained
from woodgrain.evaluation.scores import SCORES

TASKS = pytest.mark.parametrize("numeric", [False, True], ids=["classes", "numbers"])


def table(numeric=False, rows=900, noise=1.0):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(10, 1, (rows, 3)), columns=["a", "b", "c"])
    y = (X["a"] + X["b"] + random.normal(0, noise, rows)).to_numpy()
    return X, y if numeric else 1 * (y > 20.7)


def found(kind, X, y, **given):
    context = context_of(X, y)
    score = given.pop("score", context.score)
    table = replace(context.table, structure=Structure(**given))
    return list(kind.find(replace(context, table=table, score=score)))


@TASKS
@pytest.mark.parametrize("fault", FAULTS, ids=" ".join)
def test_a_planted_fault_is_found(fault, numeric):
    assert is_found(fault[0], FAULTS[fault](*table(numeric, 2000), np.random.default_rng(1)))


@TASKS
def test_a_clean_table_has_no_warning(numeric):
    assert all(finding.severity == "note" for finding in find_all(context_of(*table(numeric))))


def test_warnings_come_first_and_are_the_same_on_any_threads():
    X, y = table()
    X = X.assign(told=y + 0.0, c=X["c"].mask(X.index < 30, -999))
    context = context_of(X.set_axis([f"r{i}" for i in X.index]), y)
    first, second, *_ = findings = find_all(context)
    assert (first.kind, first.severity, first.columns) == ("leak", "warning", ("told",))
    assert first.evidence["score_with"] == 1 and first.evidence["score_without"] < 0.9
    assert "--drop told" in first.action
    assert (second.kind, second.severity, second.rows[:2]) == ("outlier", "note", ("r0", "r1"))
    assert find_all(replace(context, n_jobs=2)) == findings
    json.dumps(plain(findings), allow_nan=False)


@TASKS
def test_what_a_column_explains_is_its_leave_one_out_r2(numeric):
    sample = context_of(*table(numeric, rows=60)).table
    bins, weights = np.arange(60) % 4, 1 / sample.counts[sample.labels]
    Y = pd.Series(sample.y).rank().to_numpy()[:, None] if numeric else np.eye(2)[sample.y]
    mates = (bins[:, None] == bins) & ~np.eye(60, dtype=bool)
    answers = [np.average(Y[mate], axis=0, weights=weights[mate]) for mate in mates]
    errors = [((Y - a) ** 2).sum(axis=1) @ weights for a in (answers, weights @ Y / weights.sum())]
    assert _explained(sample, bins, weights) == pytest.approx(1 - errors[0] / errors[1])


def test_a_strong_column_that_others_can_replace_is_no_leak():
    for load in (load_iris, load_wine, load_breast_cancer):
        X, y = load(return_X_y=True, as_frame=True)
        assert not [f for f in found(leak, X, y.to_numpy()) if f.severity == "warning"]
    X, y = load_iris(return_X_y=True, as_frame=True)
    assert not found(leak, X, y.to_numpy())


def test_bands_of_the_target_are_a_leak_even_where_other_columns_do_better():
    X, y = table(numeric=True, noise=0.1)
    band = pd.qcut(y, 5, labels=False)
    band[::15] = band[::15][::-1]
    (finding,) = found(leak, X.assign(band=band), y)
    assert (finding.severity, finding.columns) == ("warning", ("band",))
    assert "bands of the target" in finding.message
    measured = pd.qcut(y + np.random.default_rng(1).normal(0, 0.5, len(y)), 5, labels=False)
    assert not found(leak, X.assign(band=measured), y)


@TASKS
def test_gaps_that_follow_the_target_are_a_leak_even_where_other_columns_do_better(numeric):
    X, y = table(numeric, noise=0.05)
    planted = FAULTS["leak", "gaps, 97% right"](X, y, np.random.default_rng(0))
    (finding,) = found(leak, planted.X, y)
    assert (finding.severity, finding.columns) == ("warning", ("fee",))


def test_two_leaks_do_not_hide_each_other():
    X, y = table()
    told = np.where(np.arange(len(y)) % 40, y, 1 - y)
    (finding,) = found(leak, X.assign(one=told, other=1 - told), y)
    assert set(finding.columns) == {"one", "other"}


@TASKS
def test_near_copies_of_a_strong_column_are_named_together(numeric):
    X, y = table(numeric)
    net = FAULTS["leak", "a number, with noise"](X, y, np.random.default_rng(0)).X["amount"]
    net += np.random.default_rng(1).normal(0, 0.3, len(y)) * numeric
    (finding,) = found(leak, X.assign(net=net, gross=1.2 * net), y)
    assert (finding.severity, set(finding.columns)) == ("note", {"net", "gross"})


def test_a_job_title_and_a_hiring_date_are_no_reason_for_distrust():
    random = np.random.default_rng(0)
    titles = np.minimum(random.zipf(1.18, 1500), 400 + random.integers(200, size=1500))
    days, pay = random.integers(9000, size=1500), random.normal(size=600)
    X = pd.DataFrame({"title": [f"t{k}" for k in titles], "noise": random.normal(size=1500)})
    (finding,) = found(group, X, pay[titles] + random.normal(size=1500) / 10)
    assert finding.severity == "note"
    dates = pd.Timestamp("1995") + pd.to_timedelta(days, "D")
    for name, severity in {"HireDate": "note", "paid on": "warning"}.items():
        (finding,) = found(time, X[["noise"]].assign(**{name: dates}), X["noise"] - days / 900)
        assert finding.severity == severity


def test_one_strong_cause_of_a_number_is_no_warning():
    X, _ = table()
    y = (X["a"] + np.random.default_rng(1).normal(0, 0.25, len(X))).to_numpy()
    assert [finding.severity for finding in found(leak, X, y)] == ["note"]
    assert [f.severity for f in found(leak, X[["a"]], 1 * (y > 10))] != ["warning"]


def test_rows_that_the_users_time_keeps_together_get_no_warning():
    X, y = table()
    twice, day = (pd.concat([X, X], ignore_index=True), np.tile(y, 2)), np.arange(2 * len(y))
    assert not found(duplicates, *twice, time=day % len(y))
    assert found(duplicates, *twice, time=day)[0].severity == "warning"
    visits = FAULTS["group", "20 visits, numbered"](X, y, np.random.default_rng(0))
    assert not found(group, visits.X, visits.y, time=visits.X["person"].to_numpy())
    assert found(group, visits.X, visits.y, time=np.arange(len(visits.y)))


def test_a_value_that_only_one_class_has_is_a_leak():
    X, y = table(rows=2000, noise=3)
    refund = np.where((y == 1) & (np.arange(len(y)) % 3 == 0), X["c"], 0)
    (finding,) = found(leak, X.assign(refund=refund), y)
    assert "100.0% of the rows in which it is not 0 are of class '1'" in finding.message


@TASKS
def test_separate_cases_that_coincide_are_not_copies(numeric):
    X, y = table(numeric)
    (finding,) = found(duplicates, X.round(), y)
    assert finding.severity == "note" and "separate cases" in finding.message


def test_what_the_user_has_named_is_not_found_again():
    X, y = table()
    twice = pd.concat([X, X], ignore_index=True), np.tile(y, 2)
    assert found(duplicates, *twice)[0].evidence["copies"] == len(y)
    assert not found(duplicates, *twice, groups=np.tile(np.arange(len(y)), 2))
    assert not found(group, *twice)
    visits = FAULTS["group", "4 visits, named"](X, y, np.random.default_rng(0))
    assert "--group person" in found(group, visits.X, visits.y)[0].action
    assert not found(group, visits.X, visits.y, groups=visits.X["person"].cat.codes.to_numpy())
    drifting = FAULTS["time", "by degrees, dated"](X, y, np.random.default_rng(0))
    assert "--time opened" in found(time, drifting.X, drifting.y)[0].action
    assert not found(time, drifting.X, drifting.y, time=np.arange(len(y)))


@TASKS
def test_a_quantity_with_repeated_values_is_no_group(numeric):
    X, y = table(numeric)
    assert not found(group, X.assign(a=(20 * X["a"]).round()), y)


@TASKS
def test_a_file_that_is_merely_sorted_has_no_change_over_time(numeric):
    X, y = table(numeric, noise=0.2)
    band = pd.qcut(X["a"], 3, labels=["low", "middle", "high"])
    for sorted_by in (X.assign(a=X["a"].round(1)), X, X.assign(a=band)):
        for key in (y, sorted_by["a"].to_numpy(object)):
            order = np.argsort(key, kind="stable")
            assert not found(time, sorted_by.iloc[order], y[order])


def test_a_row_number_does_not_hide_a_change_along_the_file():
    X, y = table(numeric=True)
    (finding,) = found(time, X.assign(entry=X.index), y + 5 * (X.index >= 600))
    assert finding.severity == "warning"


def test_only_the_checks_that_could_run_are_listed():
    X, y = table()
    dated = X.assign(seen=pd.date_range("2024-01-01", periods=len(X)))
    assert checks_run(context_of(X, y)) == ("leak", "duplicates", "group", "outlier")
    assert "time" in checks_run(context_of(dated, y))
    assert "time" not in checks_run(context_of(dated.assign(seen=dated["seen"][0]), y))
    assert checks_run(context_of(dated[:30], y[:30])) == ("leak", "outlier")


def test_every_column_that_alone_tells_the_class_is_named():
    X, _ = table()
    y = np.digitize(X["a"], [9.5, 11.9])
    codes = pd.Categorical(y * 100 + np.arange(len(y)) % 20)
    X = X.assign(code=codes, twice=2 * X["a"], minus=-X["a"], label=y)
    findings = found(leak, X, y)
    assert set(leak.leaking_columns(findings)) == {"a", "code", "twice", "minus", "label"}


def test_long_tails_and_true_zeros_are_no_outliers():
    random, (X, y) = np.random.default_rng(0), table()
    X["income"] = random.lognormal(10, 1, len(y))
    X["claims"] = np.where(random.random(len(y)) < 0.8, 0, random.gamma(2, 500, len(y)))
    X["visits"], X["change"] = random.poisson(3, len(y)), random.integers(-9, 10, len(y))
    assert not found(outlier, X, y)


def test_odd_targets_that_decide_the_score_are_a_warning():
    X, y = table(numeric=True)
    (finding,) = found(outlier, X, np.where(np.arange(len(y)) < 4, -999.0, y))
    assert (finding.severity, finding.rows) == ("warning", (0, 1, 2, 3))
    assert "the target has −999 in 4 rows" in finding.message
    odd = np.where(np.arange(len(y)) < 4, -999.0, y)
    assert found(outlier, X, odd, score=SCORES["mae"])[0].severity == "note"


@pytest.mark.parametrize("rows", [2, 5, 19, 70])
@TASKS
def test_tiny_and_awkward_tables_pass(rows, numeric):
    X, y = table(numeric, rows=rows)
    y = y if numeric else np.minimum(np.arange(rows) % 40, 2)
    X = X.assign(empty=np.nan, same=1, told=y, text=[f"t{i // 2}" for i in range(rows)])
    context = context_of(X, y)
    kinds = {
        f.kind for kind in (leak, duplicates, group, time, outlier) for f in kind.find(context)
    }
    assert ("leak" in kinds) == (rows == 70)


def test_bank_marketing_is_in_time_order(public_data):
    (finding,) = found(time, *read(public_data / "larger", "bank_marketing"))
    assert finding.severity == "warning"
    assert finding.evidence["score_later"] < finding.evidence["score_shuffled"] - 0.1
