"""From the command line: constraints, the scorecard, adverse reasons and subgroups."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

import woodgrain as wg
from benchmarks.export import served
from tests.store.test_commands import woodgrain


def loans(rows=1200, seed=0):
    """The positive class, "bad", is the first. The model is never given `region`."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(
        {"income": random.lognormal(10, 0.5, rows).round(), "debt": random.random(rows)}
    )
    X["home"] = random.choice(["own", "rent", "<b>boat"], rows, p=[0.3, 0.6, 0.1])
    risk = expit(18 - 2 * np.log(X.income) + 2 * X.debt - (X.home == "own"))
    X["region"] = random.choice(["north", "south", "isle", None], rows, p=[0.5, 0.44, 0.03, 0.03])
    return X.assign(label=np.where(random.random(rows) < risk, "bad", "good"))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("loans")
    loans().drop(columns="region").to_csv(folder / "old.csv", index=False)
    loans(seed=1).to_csv(folder / "new.csv", index=False)
    flags = "--decreasing", "income", "--increasing", "debt", "--threshold", 0.3
    woodgrain("fit", folder / "old.csv", "--model", folder / "card", "--scorecard", *flags)
    woodgrain("fit", folder / "old.csv", "--model", folder / "line", "--method", "logistic")
    return folder


@pytest.fixture(autouse=True)
def in_the_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def predicted(*flags):
    printed = woodgrain("predict", "new.csv", "--model", *flags).stdout
    return pd.read_csv(io.StringIO(printed), engine="pyarrow")  # which reads every digit


def test_the_flags_speak_of_the_positive_class_also_in_the_export():
    model = wg.load("card")
    assert model.monotonic_cst == {"income": 1, "debt": -1}
    rows = pd.DataFrame({"income": np.geomspace(1, 1e6, 300), "debt": 0.5, "home": "own"})
    wg.export(model, "card.onnx")
    risk = served("card.onnx", rows)[:, 0]
    assert np.diff(risk).max() <= 1e-15 and risk[0] > risk[-1] + 0.2


def test_the_printed_rule_turns_the_printed_points_into_the_probability():
    printed = " ".join(woodgrain("explain", "--model", "card", "--scorecard").stdout.split())
    assert "can only fall with 'income'" in printed and "once the points are rounded" in printed
    even = int(re.search(r"'bad' is 1 / \(1 \+ 2\^\(\((\d+) − total\) / 20\)\)", printed)[1])
    answers = predicted("card")
    np.testing.assert_allclose(answers.proba_bad, 1 / (1 + 2 ** ((even - answers.points) / 20)))


@pytest.mark.parametrize("name", ["card", "line"])
def test_adverse_reasons_are_the_largest_positive_contributions(name):
    answers = predicted(name, "--reasons", 3, "--adverse")
    parts = wg.contributions(wg.load(name), loans(seed=1), "bad").drop(columns="base")
    expected = -np.sort(-parts.where(parts > 0).to_numpy())
    np.testing.assert_allclose(answers.filter(like="_contribution"), expected)
    names = answers.filter(regex=r"reason_\d$")
    assert np.array_equal(names.isna(), np.isnan(expected)) and names.isna().any(axis=None)
    assert (names.reason_1 == parts.idxmax(axis=1))[names.reason_1.notna()].all()


def test_the_linear_table_adds_up_to_the_positive_class():
    printed = woodgrain("explain", "--model", "line", "--digits", 9).stdout.replace("−", "-")
    assert "log-odds of 'bad'" in printed and "rent (reference)" in printed

    def weight(term):
        return float(re.search(rf"{re.escape(term)} +(-?\d\S*)", printed)[1])

    total = weight("(intercept)") + 2e4 * weight("income") + 0.4 * weight("debt") + weight("own")
    row = pd.DataFrame({"income": [2e4], "debt": [0.4], "home": ["own"]})
    assert total == pytest.approx(logit(wg.load("line").predict_proba(row)[0, 0]), abs=1e-6)


def test_the_linear_table_owns_up_to_a_trend():
    woodgrain("fit", "demo:rents", "--model", "m", "--method", "linear", "--time", "listed")
    assert "before a trend in time" in " ".join(woodgrain("explain", "--model", "m").stdout.split())


def test_subgroups_by_a_column_that_the_model_lacks():
    words = "evaluate", "new.csv", "--model", "card", "--by", "region"
    found = json.loads(woodgrain(*words, "--json", "--html", "page.html").stdout)
    groups = pd.DataFrame(found["subgroups"]).set_index("group")
    assert groups.uncertain.to_dict() == {"isle": 1, "north": 0, "south": 0, "(missing)": 1}
    rows = loans(seed=1).join(predicted("card")).query("region == 'north'")
    bad, flagged, north = rows.label == "bad", rows.proba_bad >= 0.3, groups.loc["north"]
    slope = LogisticRegression(C=1e9, tol=1e-9).fit(logit(rows[["proba_bad"]]), bad).coef_.item()
    expected = {
        "rows": len(rows),
        "score": roc_auc_score(bad, rows.proba_bad),
        "flagged": flagged.mean(),
        "false_positive_rate": flagged[~bad].mean(),
        "false_negative_rate": 1 - flagged[bad].mean(),
        "predicted": rows.proba_bad.mean(),
        "observed": bad.mean(),
        "calibration_slope": slope,
    }
    assert north[[*expected]].to_dict() == pytest.approx(expected, rel=1e-4)
    assert north.low < north.score < north.high
    assert "isle *" in woodgrain(*words).stdout
    with open("page.html", encoding="utf-8") as file:
        page = file.read()
    assert "isle *" in page and "How does each column act?" in page and "<b>boat" not in page


def test_subgroups_of_any_model_and_of_many_numbers():
    table = loans()
    model = LogisticRegression().fit(table[["debt"]], table.label)
    found = wg.evaluate(model, table[["debt", "income"]], table.label, by="income")
    assert found.subgroups.rows.between(235, 245).all() and found.by == "income"
    bins = found.calibration
    error = np.average(abs(bins.predicted - bins.observed), weights=bins.rows)
    assert found.calibration_error == pytest.approx(error)
    with pytest.raises(wg.InputError, match="each of 1,200 rows"):
        wg.evaluate(model, table[["debt"]], table.label, by=[1, 2])


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("predict new.csv --model card --adverse", "needs --reasons"),
        ("explain --model line --scorecard", "needs an additive model"),
        ("fit old.csv --model m --method cart --increasing debt", "'cart' cannot honour"),
        ("fit old.csv --model m --increasing debt --decreasing debt", "both"),
        ("fit old.csv --model m --increasing dept", "dept"),
        ("evaluate new.csv --model card --by sex", "sex"),
        ("evaluate new.csv --model card --by region --by age", "takes one column"),
    ],
)
def test_refusals(words, message):
    assert message in " ".join(woodgrain(*words.split(), code=2).output.split())
