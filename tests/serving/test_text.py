"""Text in findings, reasons, drift, pages and export."""

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from tests.data.texts import FILLER, comments, japanese
from woodgrain.data.problem import as_problem
from woodgrain.diagnosis.findings import check_data
from woodgrain.evaluation.scores import score_for
from woodgrain.report.model.page import model_page
from woodgrain.serving.contributions.effects import effects_of
from woodgrain.serving.predicting import Scorer

AWKWARD = [
    *("", " ", "?", "#N/A", "!!!", "superb superb SUPERB, lovely;late", "GÉNIAL génial плохо"),
    *("lovely😀😡 lovely😀🙈", "a\tb\nbroken\xa0late", "superb" * 30, "最高" * 30, "late " * 3000),
]


@pytest.fixture(scope="module")
def model():
    X, y = comments(400)
    candidates = ["logistic", "boosted-forest"]
    return wg.AutoForestClassifier(candidates=candidates, random_state=0).fit(X, y)


def findings(X, y):
    problem = as_problem(X, y).with_copies()
    return {one.kind: one for one in check_data(problem, score_for(None, problem), 1, 0, 1)}


def test_honest_text_has_no_findings():
    X, y = comments(300)
    assert not findings(X.dropna().assign(size=1.0 * (X["size"] > 0)), y[X["comment"].notna()])


def test_a_word_that_gives_the_class_away_is_a_leak():
    X, y = comments(300)
    X["comment"] = X["comment"].fillna("") + np.where(y, " Refunded.", "")
    leak = findings(X, y)["leak"]
    assert (leak.severity, leak.columns) == ("warning", ("comment",))
    assert "'refunded'" in leak.message


def test_a_text_that_quotes_its_number_is_a_leak():
    X, _ = comments(300)
    points = np.random.default_rng(0).integers(80, 100, 300)
    X["comment"] = X["comment"].fillna("") + [f" {own} points" for own in points]
    assert "own target" in findings(X, points + 0.5)["leak"].message


def test_near_copies_are_duplicates():
    X, _ = comments(200)
    y = np.random.default_rng(1).integers(2, size=200)
    copies = [
        X.assign(comment=X["comment"] + f" {end}", size=X["size"] + k)
        for k, end in enumerate("xyz")
    ]
    found = findings(pd.concat(copies, ignore_index=True), np.tile(y, 3))["duplicates"]
    assert (found.severity, found.columns) == ("warning", ("comment",))
    assert found.evidence["copies"] == 2 * 196


def test_reasons_name_the_words_of_the_row(model, tmp_path):
    texts = [f"{FILLER[0]} {word} {FILLER[9]} {FILLER[20]}" for word in ("superb", "broken")]
    X = pd.DataFrame({"comment": texts, "size": 0.0})
    X.to_csv(tmp_path / "new.csv", index=False)
    (answers,) = Scorer(model, str(tmp_path / "new.csv"), reasons=1).frames()
    assert answers["reason_1"].tolist() == ["comment"] * 2
    assert [own.split(", ")[0] for own in answers["reason_1_value"]] == ["superb", "broken"]
    proba = model.predict_proba(X)[:, model._positive]
    assert np.allclose(wg.contributions(model, X).sum(axis=1), np.log(proba / (1 - proba)))


def test_drift_sees_new_words_and_lengths(model):
    X, _ = comments(300, seed=1)
    assert not wg.drift(model, X).drifted
    for texts, told in (
        (X["comment"].str.replace("ee", "oy"), "new words"),
        (X["comment"] + " " + X["comment"], "length"),
    ):
        first = wg.drift(model, X.assign(comment=texts)).columns.iloc[0]
        assert first["drifted"] and first["column"] == "comment" and told in first["message"]
    with pytest.warns(wg.DriftWarning, match="Most words in 'comment' are unknown"):
        model.predict(X.assign(comment=japanese(300)[0]["comment"]))


def test_the_pages_list_the_telling_words(model):
    effects = effects_of(model)
    assert effects.sizes.index[0] == "comment"
    assert {"superb", "génial"} <= set(effects.words.query("toward == '1'")["word"])
    assert "плохо" in model_page("m", model, effects=effects)
    X, y = japanese(200)
    analysis = wg.analyze(X.rename(columns={"comment": "<i>c"}), y, n_jobs=1)
    assert analysis.importances["column"][0] == "<i>c" and not analysis.left_out
    page = analysis._repr_html_()
    assert "故障" in page and "<i>c" not in page


def test_the_exported_graph_reads_text_alike(model, tmp_path):
    runtime = pytest.importorskip("onnxruntime")
    wg.export(model, tmp_path / "m.onnx")
    session = runtime.InferenceSession(tmp_path / "m.onnx")
    X = comments(300, seed=2)[0].fillna("")
    X.loc[: len(AWKWARD) - 1, "comment"] = AWKWARD
    for rows in (X, X[:1], X[5:6]):
        given = {"comment": rows[["comment"]].to_numpy(object), "size": rows[["size"]].to_numpy()}
        assert np.allclose(session.run(None, given)[0], model.predict_proba(rows), atol=1e-6)
    with pytest.raises(wg.InputError, match=r"'comment' holds text with no spaces.*--drop"):
        wg.export(wg.make_classifier("logistic").fit(*japanese(100)), tmp_path / "j.onnx")
