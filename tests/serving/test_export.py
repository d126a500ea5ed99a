"""`wg.export`, judged by ONNX Runtime."""

import json

import numpy as np
import onnx
import pandas as pd
import pytest

import woodgrain as wg
from benchmarks.export import served, shops
from tests.serving.tables import MODELS, fitted, fresh_rows, table
from tests.serving.test_contributions import RELEASED
from tests.store.test_commands import woodgrain
from tests.trees.samples import mixed_table
from woodgrain.data.columns import as_columns
from woodgrain.data.dates import PARTS
from woodgrain.data.encoder import Encoder
from woodgrain.data.steps import (
    STEPS,
    Calendar,
    Lookup,
    Missing,
    Number,
    OneHot,
    Ordinal,
    Pair,
    Sum,
)
from woodgrain.serving.export import builder
from woodgrain.serving.export.columns import RawColumns
from woodgrain.serving.export.packing import packed

pytestmark = pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")


def answers(model, X):
    return model.predict_proba(X) if hasattr(model, "classes_") else model.predict(X)


@pytest.mark.parametrize(("method", "kind", "params"), MODELS, ids=str)
def test_the_graph_answers_as_the_model_does(method, kind, params, tmp_path):
    wg.save(fitted(method, kind, **params), tmp_path / "m")
    model, X, path = wg.load(tmp_path / "m"), fresh_rows(), tmp_path / "m.onnx"
    wg.export(model, path)
    onnx.checker.check_model(path, full_check=True)
    np.testing.assert_allclose(served(path, X), answers(model, X), rtol=1e-9, atol=1e-12)
    np.testing.assert_allclose(served(path, X[:1]), answers(model, X[:1]), rtol=1e-9, atol=1e-12)
    assert served(path, X[:0]).shape == answers(model, X)[:0].shape


@pytest.mark.parametrize("name", ["auto", "tree", "bagging", "subspace", "logistic"])
def test_files_of_the_release_are_exported(name, tmp_path):
    woodgrain("export", "--model", RELEASED / f"{name}.wg", "--out", tmp_path / "m.onnx")
    X = mixed_table(40, seed=1)[0]
    wanted = wg.load(RELEASED / f"{name}.wg").predict_proba(X)
    np.testing.assert_allclose(served(tmp_path / "m.onnx", X), wanted, atol=1e-12)


def test_every_kind_of_step_gives_the_encoders_bits():
    X = fresh_rows(600).assign(a=lambda X: X["a"].round())
    days = pd.to_timedelta(np.arange(600) * 171.25 - 60_000, "D")
    X["day"] = (pd.Timestamp("2000-02-29") + days).where(X["a"].notna())
    schema = Encoder.learn(as_columns(table()[0].assign(day=X["day"])), "none", ordinal=True).schema
    steps = [
        Number(1, 3.5),
        Number(6, np.nan),
        Missing(7),
        *(Calendar(j, fill, part) for j, fill in ((5, np.nan), (7, 2.0)) for part in PARTS),
        OneHot(4, np.array([0, 2])),
        Ordinal(3, 20),
        Lookup((3,), "", np.arange(21.0)),
        Lookup((0,), "", np.arange(4.0), np.array([-1.0, 0.0, 2.0])),
        Lookup((3, 4), "", np.arange(31.0), np.arange(0.0, 60, 2)),
        *(Pair((1, 0), operation) for operation in "+-*/"),
        Sum((0, 1, 2), np.array([1, -0.3, 7]), np.array([0.0, 100, 1]), np.ones(3)),
    ]
    untried = {step.__name__ for step in set(STEPS.values()) - set(map(type, steps))}
    assert untried <= {"Curve", "TextOutput"}  # tested with the trend and with text
    encoder, graph = Encoder.of(schema, steps), builder.Graph(schema.names)
    kinds = [builder.DOUBLE if levels is None else builder.STRING for levels in schema.levels]
    encoded = RawColumns(
        dict(enumerate(map(graph.input, schema.names, kinds))), schema, ()
    ).encoded(encoder)
    contents = graph.model(encoded, "out", [None, None], {}).SerializeToString()
    np.testing.assert_array_equal(served(contents, X), encoder.apply(encoder.matcher().match(X)))


def test_the_inputs_and_output_are_as_documented_and_the_operators_standard(tmp_path):
    X, y = table(120)
    X.rename(columns={"a": "_0"}).assign(y=y > 2.5).to_csv(tmp_path / "t.csv", index=False)
    woodgrain(
        "fit", tmp_path / "t.csv", "--model", tmp_path / "m", "--trees", 3, "--threshold", 0.2
    )
    woodgrain("export", "--model", tmp_path / "m", "--out", tmp_path / "m.onnx")
    file = onnx.load(tmp_path / "m.onnx")
    assert [
        onnx.printer.to_text(file.graph).count(f"{kind}[rows,1]") for kind in ("double", "string")
    ] == [5, 2]
    assert [value.name for value in file.graph.input] == ["_0", *X.columns[1:]]
    assert [value.name for value in file.graph.output] == ["probabilities"]
    assert all(node.name for node in file.graph.node[:-1])  # ONNX Runtime 1.21 needs the names
    assert {opset.domain for opset in file.opset_import} == {"", "ai.onnx.ml"}
    about = {entry.key: json.loads(entry.value) for entry in file.metadata_props}
    assert about["threshold"] == 0.2 and about["positive"] == about["classes"][1]
    assert about["columns"]["when"] == "date"


def test_codes_and_booleans_are_known_as_other_programs_spell_them(tmp_path):
    X = pd.DataFrame({"code": ["1", "2", "3"] * 20, "paid": ["True", "False"] * 30})
    model = wg.make_regressor("linear").fit(X.astype("category"), np.arange(60) % 6 + 0.5)
    wg.export(model, tmp_path / "m.onnx")
    respelt = pd.DataFrame({"code": X["code"] + ".0", "paid": X["paid"].str.lower()})
    np.testing.assert_allclose(served(tmp_path / "m.onnx", respelt), model.predict(X))


@pytest.mark.parametrize("method", ["linear", "boosted-forest"])
def test_any_spelling_is_matched_as_the_model_matches_it(method, tmp_path):
    towns = ["Oslo", "New York", "ÉVORA", "rome", "Rome", " Lima", "?", None]
    X = pd.DataFrame({"town": towns * 30, "paid": ["yes", "no", "no"] * 80})
    model = wg.make_regressor(method).fit(X, np.arange(240) % 8 + (X["paid"] == "no") / 2)
    wg.export(model, tmp_path / "m.onnx")
    cases = (str, str.upper, str.lower, str.title)
    pads = ("{}", " {}  ", "\t\t{}\r\n", "\ufeff \xa0{}\u200b\u3000")
    words = [*towns[:-1], "New\xa0York", "New  York", "E\u0301vora", "Bern", "", "#N/A"]
    spelt = [pad.format(case(word)) for word in words for case in cases for pad in pads]
    new = pd.DataFrame({"town": spelt, "paid": np.resize(["YES", "false ", "1", ""], len(spelt))})
    for rows in (new, new[:1], new[new["town"] == ""]):
        np.testing.assert_allclose(served(tmp_path / "m.onnx", rows), model.predict(rows))
    assert len(np.unique(model.predict(new[:16].assign(paid="no")))) == 1


def test_trees_without_cuts_are_exported(tmp_path):
    X = pd.DataFrame({"x": np.ones(40)})
    for model in (wg.BoostedForestRegressor(), wg.ObliqueForestClassifier(3)):
        wg.export(model.fit(X, np.arange(40) % 2), tmp_path / "m.onnx")
        np.testing.assert_allclose(served(tmp_path / "m.onnx", X), answers(model, X))


def test_what_cannot_be_exported_is_refused_and_nothing_is_written(tmp_path, monkeypatch):
    X, y = table(60)
    for model, message in [
        (wg.load(RELEASED / "curved-cuts.wg"), "other shapes"),
        (wg.make_classifier("histogram").fit(X[["a"]], y > 0), "cannot be exported"),
    ]:
        with pytest.raises(wg.InputError, match=message):
            wg.export(model, tmp_path / "m.onnx")
    monkeypatch.setattr(builder, "_MOST_BYTES", 5000)
    with pytest.raises(wg.InputError, match="too large"):
        wg.export(fitted("oblique-forest", "two"), tmp_path / "m.onnx")
    assert not list(tmp_path.iterdir())


def test_no_root_gives_its_children_one_number(tmp_path):
    """ONNX Runtime 1.21 would take it for a leaf."""
    X = pd.DataFrame({"x": np.arange(100) % 3})
    for y in (X["x"] ** 2.0, -((2 - X["x"]) ** 2.0), np.arange(100) % 2.0):
        model = wg.make_regressor("cart").fit(X, y)
        wg.export(model, path := tmp_path / "m.onnx")
        (loop,) = (node for node in onnx.load(path).graph.node if node.op_type == "Loop")
        (trees,) = (node for node in loop.attribute[0].g.node if node.op_type == "TreeEnsemble")
        lists = {attribute.name: attribute.ints for attribute in trees.attribute}
        assert lists["nodes_truenodeids"][0] != lists["nodes_falsenodeids"][0]
        np.testing.assert_allclose(served(path, X), model.predict(X))


def test_any_column_name_will_do(tmp_path):
    names = ["prediction", "prediction_", "", "column_3", "a\0b", "_1", " é/😀\n"]
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 7)), columns=names)
    model = wg.make_regressor("linear").fit(X, X @ np.arange(7))
    wg.export(model, tmp_path / "m.onnx")
    graph = onnx.load(tmp_path / "m.onnx").graph
    inputs = ["prediction", "prediction_", "column_3_", "column_3", "column_5", *names[5:]]
    assert [value.name for value in (*graph.input, *graph.output)] == [*inputs, "prediction__"]
    np.testing.assert_allclose(served(tmp_path / "m.onnx", X), model.predict(X))


@pytest.mark.parametrize(
    ("method", "classes", "params"),
    [
        ("oblique-forest", 0, {"n_estimators": 10}),
        ("oblique-forest", 2, {"n_estimators": 10}),
        ("oblique-forest", 12, {"n_estimators": 5, "smoothing": 10}),
        ("column-forest", 40, {"n_estimators": 5, "smoothing": 10}),
        ("boosting", 12, {"n_estimators": 20}),
        ("boosted-forest", 0, {"max_iter": 30, "n_folds": 2}),
    ],
)
def test_a_graph_is_at_most_three_times_the_models_file(method, classes, params, tmp_path):
    X, y = shops(3000)
    make = wg.make_classifier if classes else wg.make_regressor
    y = pd.qcut(y, classes, labels=False) if classes else y
    wg.save(model := make(method, random_state=0, **params).fit(X, y), tmp_path / "m.wg")
    wg.export(model, path := tmp_path / "m.onnx")
    assert path.stat().st_size < 3 * (tmp_path / "m.wg").stat().st_size
    np.testing.assert_allclose(served(path, X[:600]), answers(model, X[:600]), atol=1e-12)


def test_packed_arrays_come_back_exactly():
    random = np.random.default_rng(0)
    noise, rare = random.normal(size=5000), random.random(5000) < 0.01
    for array, most in [
        (noise, 40_000),
        (noise.round(1), 6000),
        (noise.astype(np.float32).astype(float), 20_000),
        (np.where(rare, noise, np.nan).reshape(50, 100), 1100),
        (np.full(5000, np.inf), 0),
        ((noise * 1e4).astype(np.int64), 20_000),
        (np.arange(5000) + 2**40, 40_000),
        (rare[:4999], 630),
    ]:
        graph = builder.Graph(["x"])
        result = packed(graph, array).to(builder.DOUBLE)
        contents = graph.model(result, "out", array.shape, {}).SerializeToString()
        assert len(contents) < most + 1000
        np.testing.assert_array_equal(served(contents, pd.DataFrame()), array)
