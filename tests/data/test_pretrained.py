"""A pretrained encoder of text. The one here is made up: it knows which words mean the same."""

import json

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

import woodgrain as wg
from tests.data.texts import FILLER, comments
from woodgrain.data.columns import as_columns

onnx = pytest.importorskip("onnx")
hub = pytest.importorskip("huggingface_hub")
pytest.importorskip("tokenizers")

GOOD, BAD = ["superb", "lovely", "grand", "fab"], ["broken", "late", "duff", "naff"]


def write_encoder(folder, seed=0):
    words = ["[UNK]", *GOOD, *BAD, *FILLER]
    table = 0.3 * np.random.default_rng(seed).normal(size=(len(words), 6)).astype(np.float32)
    table[1:9, 0] = [3] * 4 + [-3] * 4
    make = onnx.helper
    graph = make.make_graph(
        [make.make_node("Gather", ["table", "input_ids"], ["vectors"])],
        "encoder",
        [make.make_tensor_value_info("input_ids", onnx.TensorProto.INT64, [1, "tokens"])],
        [make.make_tensor_value_info("vectors", onnx.TensorProto.FLOAT, [1, "tokens", 6])],
        [onnx.numpy_helper.from_array(table, "table")],
    )
    folder.mkdir()
    model = make.make_model(graph, opset_imports=[make.make_opsetid("", 17)], ir_version=8)
    onnx.save(model, folder / "model.onnx")
    vocabulary = {word: k for k, word in enumerate(words)}
    rules = {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(rules))
    return folder


@pytest.fixture(autouse=True)
def no_downloads(monkeypatch):
    monkeypatch.setattr(hub, "hf_hub_download", lambda *_: pytest.fail("It tried to download."))


def test_words_that_training_lacked_are_understood(tmp_path, monkeypatch):
    X, y = comments(200, 0, GOOD[:2], BAD[:2])
    new, truth = comments(200, 1, GOOD[2:], BAD[2:])
    folder = write_encoder(tmp_path / "encoder")
    X.assign(y=y).to_csv(tmp_path / "t.csv", index=False)
    read = wg.read_table(tmp_path / "t.csv", text_encoder=folder).X
    plain, model, same = (
        wg.make_classifier("logistic").fit(rows, y)
        for rows in (X, wg.as_text(X, encoder=folder), read)
    )
    proba = model.predict_proba(new)
    assert roc_auc_score(truth, plain.predict_proba(new)[:, 1]) < 0.65
    assert roc_auc_score(truth, proba[:, 1]) > 0.85 and np.allclose(same.predict_proba(new), proba)
    with pytest.raises(wg.InputError, match=r"'comment' is read by a pretrained encoder"):
        wg.export(model, tmp_path / "m.onnx")

    wg.save(model, tmp_path / "m.wg")
    loaded, moved = wg.load(tmp_path / "m.wg"), folder.rename(tmp_path / "moved")
    monkeypatch.setenv("WOODGRAIN_TEXT_ENCODER", str(moved))
    assert np.array_equal(loaded.predict_proba(new), proba)
    monkeypatch.setenv("WOODGRAIN_TEXT_ENCODER", str(write_encoder(tmp_path / "other", 1)))
    with pytest.raises(wg.InputError, match=r"not the .* that the model learnt with"):
        loaded.predict(new)
    monkeypatch.setenv("WOODGRAIN_TEXT_ENCODER", "nobody/nothing")
    with pytest.raises(wg.InputError, match="not on this machine"):
        loaded.predict(new)


def test_a_wrong_request_is_named(tmp_path):
    X, y = comments(60)
    with pytest.raises(wg.InputError, match=r"Cannot open the text encoder.*tokenizer\.json"):
        wg.make_classifier("logistic").fit(wg.as_text(X, encoder=tmp_path), y)
    with pytest.raises(wg.InputError, match="No column holds text"):
        wg.as_text(X[["size"]], encoder=tmp_path)
    declared = wg.as_text(X.astype({"comment": "category"}), "comment")
    assert as_columns(declared[:30]).types == ("text", "number") and not X.attrs
