"""Text as a kind of column: finding it, its vectors, and what models learn from it."""

import pickle
import zipfile
from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from sklearn.linear_model import Ridge
from sklearn.metrics import roc_auc_score

import woodgrain as wg
from tests.data.texts import comments, japanese
from woodgrain.data.columns import as_columns
from woodgrain.data.structure import Structure
from woodgrain.data.text import features, scores
from woodgrain.data.text.features import text_models
from woodgrain.data.text.vocabulary import Vocabulary
from woodgrain.data.text.words import Words, grams

FIRST = ["Ada", "Bo", "Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo"]
LAST = ["Park", "Stone", "Hill", "Marsh", "Wood", "Brook", "Field", "Lake", "Ford", "Dale"]


@pytest.mark.parametrize(
    ("cell", "kind"),
    [
        (lambda k: f"the parcel came on day {k} and was fine", "text"),
        (lambda k: f"{FIRST[k % 10]} {LAST[k // 10]}", "text"),
        (lambda k: f"{FIRST[k % 10]}|{LAST[k // 10]}|drama".lower(), "text"),
        (lambda k: "nestle" if k % 2 else f"nes{chr(97 + k % 26)}l{chr(97 + k // 26)}", "text"),
        (lambda k: f"配送が{chr(0x4E00 + k)}遅くて困りました", "text"),
        (lambda k: ["very good indeed thank you", "not good at all sorry"][k % 2], "category"),
        (lambda k: f"Order {k}", "category"),
        (lambda k: f"{FIRST[k % 10]}_{LAST[k // 10]}".upper(), "category"),
        (lambda k: f"{k * 2654435761:08x}-ab-{k:04x}", "category"),
        (lambda k: f"{k + 1} {LAST[k % 10]} Street, Springfield", "category"),
        (lambda k: f"{LAST[k % 10]}straße {k + 1}, Bad Homburg", "category"),
        (lambda k: f"https://example.org/{FIRST[k % 10]}/{LAST[k // 10]}", "category"),
        (lambda k: f"{FIRST[k % 10]}.{LAST[k // 10]}@example.org", "category"),
        (lambda k: f"+1 (555) 010-{k:04}", "category"),
    ],
)
def test_text_is_told_from_codes_in_a_frame_and_in_a_file(cell, kind, tmp_path):
    frame = pd.DataFrame({"a": [cell(k) for k in range(100)], "b": np.arange(100) % 7})
    assert as_columns(frame).types[0] == kind
    frame.assign(y=np.arange(100) % 2).to_csv(tmp_path / "t.csv", index=False)
    assert ("text" in as_columns(wg.read_table(tmp_path / "t.csv").X).types) == (kind == "text")
    assert as_columns(frame.astype({"a": "category"})).types[0] == "category"


def test_the_user_can_insist(tmp_path):
    path = tmp_path / "t.csv"
    codes = [f"E{k % 9} I{k % 11} {k}" for k in range(99)]
    pd.DataFrame({"a": codes, "n": np.arange(99) / 7, "y": np.arange(99) % 9 > 4}).to_csv(path)
    assert "a" not in wg.read_table(path).X
    assert as_columns(wg.read_table(path, text=["a", "n"]).X).types == ("text", "text")
    with pytest.raises(wg.InputError, match="either --text or --categorical"):
        wg.read_table(path, text="a", categorical="a")


def test_lists_of_tags_are_text_in_every_container(tmp_path):
    X, y = comments(200)
    tags = X.assign(comment=X["comment"].str.split().astype(object))
    model = wg.make_classifier("logistic").fit(tags, y)
    expected = model.predict_proba(X)
    assert roc_auc_score(y, expected[:, 1]) > 0.9
    tags.assign(y=y).to_parquet(tmp_path / "t.parquet")
    tags.assign(y=y).to_json(tmp_path / "t.jsonl", orient="records", lines=True)
    files = [wg.read_table(tmp_path / name).X for name in ("t.parquet", "t.jsonl")]
    for rows in (tags, pa.table(tags), pd.read_parquet(tmp_path / "t.parquet"), *files):
        assert np.allclose(model.predict_proba(rows), expected)


def test_words_are_split_and_folded():
    words = Words(["Café, CAFE\u0301!\n<b>x</b>", "", "¿Sí?\ud83d"])
    assert [words.distinct[k] for k in words.codes] == ["café", "café", "b", "x", "b", "sí"]
    assert words.rows.tolist() == [0, 0, 0, 0, 0, 2] and words.lengths.tolist() == [11, 0, 2]
    assert grams("a😀") == [" a😀", "a😀 ", " a😀 ", "😀"]


def test_vectors_are_those_of_the_definition():
    texts = comments(60)[0]["comment"].fillna("").tolist()
    known = Vocabulary.learn(words := Words(texts))
    lists = [[words.distinct[k] for k in words.codes[words.rows == row]] for row in range(60)]

    def ngrams(own):
        pairs = {("pair", " ".join(pair)) for pair in pairwise(own)}
        parts = [("gram", gram) for word in set(own) for gram in grams(word)]
        return [*{("word", word) for word in own}, *pairs, *parts]

    rows = Counter(ngram for own in lists for ngram in set(ngrams(own)))
    kinds = ["word"] * len(known.words) + ["pair"] * len(known.pairs) + ["gram"] * len(known.grams)
    places = {(kind, known.name(k)): k for k, kind in enumerate(kinds)}
    assert set(places) == {ngram for ngram, count in rows.items() if count >= 3}
    expected = np.zeros((60, len(known)))
    for row, own in enumerate(lists):
        found = [ngram for ngram in ngrams(own) if ngram in places]
        sizes = [(1 + np.log(61 / (1 + rows[g]))) * (0.45 if g[0] == "gram" else 1) for g in found]
        np.add.at(
            expected[row],
            [places[g] for g in found],
            np.array(sizes) / max(np.linalg.norm(sizes), 1),
        )
    assert np.allclose(known.vectors(words).times(np.eye(len(known))), expected)


def test_each_part_gets_the_ridge_of_the_other_rows(monkeypatch):
    monkeypatch.setattr(scores, "_PENALTIES", (2.0,))
    monkeypatch.setattr(scores, "_TOLERANCE", 1e-10)
    X, y = comments(150)
    corpus, weights = features.Corpus(as_columns(X), 0), np.tile([0.5, 1.5], 75)
    parts, learnt = scores._parts(Structure(), 150)
    fits = scores._cross_fitted(corpus.vectors, y[:, None] - 0.5, weights, parts, learnt)
    dense = corpus.vectors.times(np.eye(len(corpus.vocabulary)))
    for part, rows in ((1, parts != 1), (-1, parts >= 0)):
        ridge = Ridge(2.0, fit_intercept=False).fit(dense[rows], y[rows] - 0.5, weights[rows])
        assert np.allclose(fits[:, part, 0], ridge.coef_, atol=1e-4)


def test_tested_times_learn_only_from_earlier_rows_of_other_groups():
    time, groups = np.arange(200.0), np.arange(200) // 7
    parts, learnt = scores._parts(Structure(time=time, groups=groups), 200)
    for part in np.unique(parts[100:]):
        assert time[learnt[:, part]].max() < time[parts == part].min()
        assert not set(groups[learnt[:, part]]) & set(groups[parts == part])


@pytest.mark.parametrize("make", [comments, japanese])
@pytest.mark.parametrize("method", ["logistic", "boosted-forest", "additive"])
def test_it_is_learnt_and_stored(make, method, tmp_path):
    X, y = make(500)
    model = wg.make_classifier(method, random_state=0).fit(X[:300], y[:300])
    proba = model.predict_proba(X[300:])
    assert roc_auc_score(y[300:], proba[:, 1]) > 0.85
    wg.save(model, tmp_path / "m.wg")
    for copy in (wg.load(tmp_path / "m.wg"), pickle.loads(pickle.dumps(model))):
        assert np.array_equal(copy.predict_proba(X[300:]), proba)
    assert np.allclose(model.predict_proba(X[303:304]), proba[3], rtol=1e-12)


def test_auto_reads_the_text_once_and_is_not_flattered(monkeypatch, tmp_path):
    X, y = comments(700)
    X.loc[:1, "comment"] += " zyxqwv"
    learn, calls = Vocabulary.learn, []
    monkeypatch.setattr(Vocabulary, "learn", lambda words: calls.append(1) or learn(words))
    model = wg.AutoForestClassifier(40, random_state=0).fit(X[:300], y[:300])
    assert len(calls) == 1
    fresh = roc_auc_score(y[300:], model.predict_proba(X[300:])[:, 1])
    assert all(roc_auc_score(y[:300], own[:, 1]) < fresh + 0.05 for own in model.held_out_.values())
    wg.save(model, tmp_path / "m.wg")
    with zipfile.ZipFile(tmp_path / "m.wg") as archive:
        stored = b"".join(map(archive.read, archive.namelist()))
    assert b"superb" in stored and b"zyx" not in stored and b"zyx" not in pickle.dumps(model)


@pytest.mark.parametrize("grouped", [False, True])
def test_useless_text_gives_only_its_length(grouped):
    X, _ = comments(300)
    groups = np.arange(300) // (5 if grouped else 1)
    X["comment"] = X["comment"].fillna("") + [f" author{group}" for group in groups]
    y = np.random.default_rng(1).normal(size=300)[groups]
    model = wg.make_regressor("linear").fit(X, y, groups=groups)
    assert text_models(model._encoder.steps)[0].width == 1


def test_a_long_column_is_learnt_from_a_sample(monkeypatch):
    monkeypatch.setattr(features, "_MOST_ROWS", 200)
    X, y = comments(600)
    (found,) = scores.with_text_scores(
        as_columns(X), y, np.arange(2), np.ones(600), Structure()
    ).texts.values()
    assert found.model.vocabulary.rows == 200 and roc_auc_score(y, found.values[:, -1]) > 0.8


def test_a_few_wild_targets_do_not_hide_the_words():
    X, y = comments(400)
    amounts = np.exp(2 * y + np.random.default_rng(0).normal(size=400))
    amounts[:3] = 1e6
    model = wg.make_regressor("linear", scoring="mae")
    assert roc_auc_score(y[300:], model.fit(X[:300], amounts[:300]).predict(X[300:])) > 0.8


@pytest.mark.parametrize("method", ["linear", "additive", "boosted-forest"])
@pytest.mark.filterwarnings("ignore:.*near copy", "ignore:Rows that share")
def test_repeated_texts_do_not_take_a_held_out_score_below_the_noise(method):
    random = np.random.default_rng(0)
    words = ["".join(random.choice(list("abcdefghijklmnop"), 7)) for _ in range(840)]
    titles, title = (
        np.array([" ".join(own) for own in np.reshape(words, (120, 7))]),
        np.arange(960) % 120,
    )
    noise = random.normal(size=960)
    model = wg.fit(
        pd.DataFrame({"title": titles[title]}), random.normal(size=120)[title] + noise, method
    )
    assert model._encoder.types == ("text",)
    assert noise.std() < model.evaluation_.scores["rmse"] < 1.2
