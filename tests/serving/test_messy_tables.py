"""A table as people keep it gives one answer, from a file or a frame, and errors name its lines."""

import io
import json
import warnings

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app
from woodgrain.data.columns import as_columns
from woodgrain.data.problem import as_problem

RANDOM = np.random.default_rng(0)
SIZE = RANDOM.uniform(1, 9, 120).round(2)
COST = pd.Series(300 * SIZE + RANDOM.normal(0, 30, 120), name="cost").round(2)
X = pd.DataFrame({"size": SIZE, "years": RANDOM.uniform(0.5, 1, 120).round(2)})
LATE = pd.Series(np.where(SIZE + RANDOM.normal(0, 2, 120) > 6, "Yes", "No"), name="late")
WRITTEN = {
    "dollars": "${:,.2f}".format,
    "euros": lambda x: f"{x:,.2f} €".translate(str.maketrans(",.", ".,")),
    "thousands": "{:,.2f}".format,
}
FIT = "fit t.csv --model m.wg --method linear --target"


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def command(frame, words):
        frame.to_csv("t.csv", index=False)
        return CliRunner().invoke(app, words.split())

    return command


@pytest.mark.parametrize("form", WRITTEN)
def test_amounts_as_text_are_numbers_in_a_frame(form):
    texts = COST.map(WRITTEN[form])
    columns = as_columns(texts.to_frame())
    assert list(columns.values[:, 0]) == list(COST) and not columns.notes
    assert list(as_problem(X, texts).values) == list(COST)
    model = wg.make_regressor("linear").fit(texts.to_frame(), SIZE)
    assert model.predict(texts.to_frame()) == pytest.approx(model.predict(COST.to_frame()))


def test_amounts_as_text_are_numbers_in_parquet(tmp_path):
    texts = COST.map(WRITTEN["dollars"])
    pd.DataFrame({"paid": texts, "cost": texts}).to_parquet(tmp_path / "t.parquet")
    table = wg.read_table(tmp_path / "t.parquet")
    assert list(table.X["paid"]) == list(table.y) == list(COST)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (COST.map(WRITTEN["dollars"]).mask(COST.index == 4, "pending"), "row 5.*'pending'"),
        (COST.map(WRITTEN["dollars"]).mask(COST.index == 4, "€5.50"), r"mixes \$ and €"),
        (COST.map("${:,.0f}".format), "may part thousands or decimals"),
    ],
)
def test_amounts_in_doubt_are_refused(texts, message):
    for given in ((texts.to_frame(), SIZE), (X, texts)):
        with pytest.raises(wg.InputError, match=message):
            as_problem(*given)


def test_labels_in_another_letter_case_are_one_class(run):
    y = LATE.mask(LATE.index % 7 == 0, LATE.str.lower())
    with warnings.catch_warnings(action="ignore"):
        model = wg.fit(X, y, "logistic", positive="yes")
    assert list(model.classes_) == ["No", "Yes"] and model.evaluation_.positive == "Yes"
    assert any("'Yes' and 'yes' are read as one" in note for note in model.evaluation_.notes)
    assert wg.evaluate(model, X, LATE.str.upper()).scores == wg.evaluate(model, X, LATE).scores
    assert len(as_problem(X, y.astype("category")).classes) == 4
    assert len(wg.make_classifier("logistic").fit(X, y).classes_) == 4
    assert run(X.assign(late=y), f"{FIT} late --categorical late").exit_code == 0
    assert len(wg.load("m.wg").classes_) == 4


def test_a_new_spelling_is_the_commonest_in_the_graph_too(run):
    runtime = pytest.importorskip("onnxruntime")
    plan = np.where(SIZE > 5, "Yearly", "Monthly").astype(object)
    plan[::15] = [text.upper() for text in plan[::15]]
    fitted = run(pd.DataFrame({"plan": plan, "cost": COST}), f"{FIT} cost")
    assert "'MONTHLY' and 'Monthly' look alike" in fitted.stderr
    model, new = wg.load("m.wg"), pd.DataFrame({"plan": ["yearly", "monthly ", "YEARLY"]})
    wanted = model.predict(pd.DataFrame({"plan": ["Yearly", "Monthly", "YEARLY"]}))
    assert list(model.predict(new)) == list(wanted) and len(set(wanted)) == 3
    wg.export(model, "m.onnx")
    found = runtime.InferenceSession("m.onnx").run(None, {"plan": new.to_numpy(object)})[0]
    assert found == pytest.approx(wanted)


@pytest.mark.parametrize(
    ("column", "cell", "flags"),
    [
        ("years", 0, "cost --exposure years"),
        ("years", -1, "cost --weight years"),
        ("years", None, "cost --group years"),
        ("years", None, "cost --time years"),
        ("cost", -5, "cost --scoring gamma_deviance"),
        ("late", "Maybe", "late --drop cost"),
    ],
)
def test_a_command_names_the_line_in_the_file(run, column, cell, flags):
    frame = X.assign(cost=COST, late=LATE)
    assert run(frame, f"{FIT} {flags.split()[0]}").exit_code == 0
    frame.loc[:9, ["cost", "late"]], frame.loc[50, column] = None, cell
    if "--time" not in flags and column != "late":
        assert "line 52" in run(frame, f"evaluate t.csv --model m.wg --target {flags}").stderr
    assert "line 52" in run(frame, f"{FIT} {flags}").stderr
    with pytest.raises(wg.InputError, match="row 1"):
        wg.fit(X, COST, sample_weight=-X["years"])


def test_a_row_with_no_exposure_is_marked_and_gets_no_answer(run):
    run(X.assign(cost=COST), f"{FIT} cost --exposure years")
    new = pd.DataFrame({"size": [2, 3, 4, "Total"], "years": [1, None, -1, None]})
    assert "line 3" in run(new, "predict t.csv --model m.wg").stderr
    found = pd.read_csv(
        io.StringIO(run(new, "predict t.csv --model m.wg --mark-unreadable").stdout)
    )
    assert list(found["prediction"].notna()) == [True, False, False, False]
    assert list(found["unreadable"].fillna("")) == ["", "years", "years", ""]


def test_a_third_class_is_named_with_its_remedy(run):
    refused = run(X.assign(late=LATE.mask(LATE.index < 6, "Unknown")), f"{FIT} late --cost-ratio 5")
    assert "'No', 'Unknown' and 'Yes'" in refused.stderr and "--missing Unknown" in refused.stderr


def test_fit_warns_of_a_target_that_swamps_the_rest():
    with pytest.warns(UserWarning, match="odd targets make up 100%"):
        wg.fit(X[["years"]], COST.mask(COST.index == 60, COST.sum()), "linear", scoring="RMSE")


@pytest.mark.parametrize("scoring", ["balanced_error", "kappa"])
def test_the_exported_rule_gives_the_models_answers(run, scoring):
    runtime = pytest.importorskip("onnxruntime")
    frame = X.assign(grade=np.digitize(SIZE + 3 * np.sin(np.arange(120)), [6, 9]))
    run(frame, f"{FIT.replace('linear', 'logistic')} grade --scoring {scoring}")
    assert "`decision`" in run(frame, "export --model m.wg --out m.onnx").stderr
    session = runtime.InferenceSession("m.onnx")
    p = session.run(None, {name: X[[name]].to_numpy() for name in X})[0]
    rule = json.loads(session.get_modelmeta().custom_metadata_map["decision"])
    values, cuts = rule["values"], rule["cuts"]
    if scoring == "kappa":
        answers = np.argsort(values)[(cuts <= (p @ values)[:, None]).sum(axis=1)]
    else:
        answers = np.argmax(p * values, axis=1)
        assert cuts is None
    assert list(answers) == list(wg.load("m.wg").predict(X))
