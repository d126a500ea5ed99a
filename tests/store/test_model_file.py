"""Models survive their file, and a bad file is refused."""

import json
import zipfile
from pathlib import Path

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

import woodgrain as wg
from tests.classic.family import small
from tests.trees.samples import awkward, mixed_table
from woodgrain.registry import METHODS
from woodgrain.store.archive import read_contents, write_archive

HERE = Path(__file__).parent
MODELS = {
    "tree": wg.ObliqueTreeClassifier(scale="standard"),
    "bagging": wg.BaggedForestClassifier(2, estimator=wg.ObliqueTreeClassifier(max_depth=3)),
    "subspace": wg.SubspaceForestClassifier(
        2, augment=("sum", "product"), max_features=4, random_state=0
    ),
    "oblique-forest": wg.ObliqueForestClassifier(
        2, rules=("canonical", "column", "voronoi"), class_weight={"low": 2}, oob_score=True
    ),
}
OTHERS = {
    "logistic": wg.make_classifier("logistic"),
    "auto": wg.AutoForestClassifier(
        6,
        candidates=("column-forest", "oblique-forest", "logistic"),
        combine="local",
        random_state=0,
    ),
}
EVERY = {
    **{method: small(method) for method in METHODS},
    "bagged-cart": small("bagging", estimator="cart"),
    "subspace-of-planes": small("subspace", estimator=small("linear"), augment=True),
    "boosted-balls": small("boosting", estimator=small("stoller-tree", cuts="ball", tries=3)),
    "auto-of-others": small("auto", candidates=("histogram", "pert", "linear"), combine="local"),
    "relu-net": small("neural-net", activation="relu", units=2, max_iter=20),
}


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("models") / "forest.wg"
    model = wg.SubspaceForestClassifier(2, augment=True, max_features=3, random_state=0)
    wg.save(model.fit(*mixed_table(40)), path)
    return path


def rewritten(path, target, change):
    with zipfile.ZipFile(path) as archive:
        contents = read_contents(archive)
    change(contents)
    with target.open("wb") as stream:
        write_archive(stream, contents)
    return target


def load_and_use(path):
    model = wg.load(path)
    with np.errstate(all="ignore"):
        parts = getattr(model, "members_", {"": model}).values()
        texts = [p.to_text() for p in parts if hasattr(p, "_trees") or hasattr(p, "C")]
        proba = model.predict_proba(mixed_table(20)[0])
        assert proba.shape == (20, len(model.classes_))
        return proba, texts, getattr(model, "feature_importances_", None)


@pytest.mark.parametrize("method", MODELS)
def test_a_loaded_model_is_the_saved_one(method, tmp_path):
    model, new = MODELS[method].fit(*mixed_table()), mixed_table(seed=1)[0]
    wg.save(model, tmp_path / "a")
    loaded = wg.load(tmp_path / "a")
    assert (loaded.predict_proba(new) == model.predict_proba(new)).all()
    assert (repr(loaded), loaded.to_text()) == (repr(model), model.to_text())
    assert (loaded.feature_importances_ == model.feature_importances_).all()
    wg.save(loaded, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


@pytest.mark.parametrize("method", EVERY)
@pytest.mark.parametrize("classes", [1, 2, 3])
def test_every_method_saves_and_loads(method, classes, tmp_path):
    X, y = mixed_table(60)
    weights = np.isin(y, np.unique(y)[-classes:])  # the other classes are known, but never seen
    model, new = EVERY[method].fit(X, y, weights), mixed_table(seed=1)[0]
    wg.save(model, tmp_path / "a")
    loaded = wg.load(tmp_path / "a")
    assert loaded.predict_proba(new) == pytest.approx(model.predict_proba(new), abs=1e-12)
    assert repr(loaded) == repr(model)
    if hasattr(model, "feature_importances_"):
        assert (loaded.feature_importances_ == model.feature_importances_).all()
    wg.save(loaded, tmp_path / "b")
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()


def test_a_weighted_blend_with_a_many_valued_category_loads(tmp_path):
    X, y = mixed_table()
    X["town"] = [f"t{min(i, 100)}" for i in range(len(y))]
    model = wg.AutoForestClassifier(5, class_weight={"low": 3}, random_state=0).fit(X, y)
    wg.save(model, tmp_path / "m")
    assert (wg.load(tmp_path / "m").predict(X) == model.predict(X)).all()
    assert "Weighted error" in model.reasons_[1]


@pytest.mark.parametrize("method", [*MODELS, *OTHERS, "curved-cuts"])
def test_files_of_version_1_still_give_their_answers(method):
    expected = json.loads((HERE / "version_1" / "answers.json").read_text())
    found = wg.load(HERE / "version_1" / f"{method}.wg").predict_proba(expected["rows"])
    assert found == pytest.approx(np.array(expected[method]))


@pytest.mark.parametrize(
    "labels", [[True, False], [3, -1], [0.5, 2.0], ["é", ""], np.array(["a", "b"], dtype=object)]
)
def test_labels_keep_their_type(labels, tmp_path):
    X, y = awkward("smooth", 0)
    model = wg.ObliqueTreeClassifier().fit(X, np.asarray(labels)[y])
    wg.save(model, tmp_path / "m")
    predicted = wg.load(tmp_path / "m").predict(X)
    assert predicted.dtype == model.classes_.dtype and (predicted == np.asarray(labels)[y]).all()


def test_what_cannot_be_saved_leaves_the_old_file(tmp_path):
    X, y = awkward("smooth", 0)
    (path := tmp_path / "m").write_text("old")
    for model, message in (
        (LogisticRegression().fit(X, y), "cannot hold a LogisticRegression"),
        (wg.ObliqueForestClassifier(), "not fitted"),
        (
            wg.BaggedForestClassifier(2, estimator=LogisticRegression()).fit(X, y),
            "cannot hold a Log",
        ),
    ):
        with pytest.raises(wg.InputError, match=message):
            wg.save(model, path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_missing_foreign_and_newer_files(saved, tmp_path):
    with pytest.raises(wg.InputError, match="No such file"):
        wg.load(tmp_path / "absent")
    with pytest.raises(wg.InputError, match="not a woodgrain model file"):
        wg.load(__file__)
    with pytest.raises(wg.InputError, match=r"version 4.*Upgrade"):
        wg.load(rewritten(saved, tmp_path / "m", lambda c: c.update(format_version=4, model=None)))


def test_a_pickle_inside_is_never_run(saved, tmp_path):
    class Trap:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(tmp_path / "m", "w") as new:
        for name in old.namelist():
            with new.open(name, "w") as member:
                if name.endswith("/0.npy"):
                    np.save(member, np.array([Trap()]))
                else:
                    member.write(old.read(name))
    with pytest.raises(wg.InputError):
        wg.load(tmp_path / "m")
    assert not (tmp_path / "ran").exists()


def test_damaged_bytes_are_refused_or_harmless(saved, tmp_path):
    whole, random, path = saved.read_bytes(), np.random.default_rng(0), tmp_path / "m"
    expected = load_and_use(saved)[1]
    for _ in range(150):
        place = random.integers(len(whole))
        path.write_bytes(whole[:place])
        with pytest.raises(wg.InputError):
            wg.load(path)
        path.write_bytes(whole[:place] + random.bytes(1) + whole[place + 1 :])
        try:
            assert load_and_use(path)[1] == expected  # the byte was a date, or the like
        except wg.InputError as error:
            assert str(path) in str(error) or "memory" in str(error)


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("n_cuts", -1, "no trees"),
        ("n_cuts", 10**6, "wrong type or shape"),
        ("steps", 10**6, "form no tree"),
        ("steps", 0, "form no tree"),
        ("n_columns", -1, "outside its tree"),
        ("n_params", 10**6, "no known kind"),
        ("kind", 9, "no known kind"),
        ("columns", 10**6, "column that the model lacks"),
        ("counts", -1, "impossible weight"),
        ("count_residues", 2**50, "do not add up"),
    ],
)
def test_a_bad_index_is_refused_before_any_walk(saved, tmp_path, part, value, message):
    def change(contents):
        contents["model"]["trees"][part].flat[0] = value

    with pytest.raises(wg.InputError, match=message):
        wg.load(rewritten(saved, tmp_path / "m", change))


@pytest.mark.parametrize(
    ("part", "value", "message"),
    [
        ("child", 10**6, "leaves its tree"),
        ("child", -1, "leaves its tree"),
        ("child", 3, "form no tree"),
        ("column", -1, "outside its tree"),
        ("n_params", 10**6, "outside its tree"),
        ("kind", 9, "no known kind"),
        ("columns", 10**6, "column that the model lacks"),
        ("counts", -1, "impossible weight"),
    ],
)
def test_a_bad_index_in_an_old_file_is_refused(tmp_path, part, value, message):
    def change(contents):
        trees = contents["model"]["trees"]
        {**trees, **trees["nodes"]}[part].flat[0] = value

    with pytest.raises(wg.InputError, match=message):
        wg.load(rewritten(HERE / "version_1" / "subspace.wg", tmp_path / "m", change))


@pytest.mark.parametrize(
    "method",
    [
        *("subspace", "auto", "histogram", "arrangement", "committee", "relu-net", "boosting"),
        *("layered-nn", "subspace-of-planes"),
    ],
)
@pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")
def test_any_wrong_value_ends_in_a_result_or_a_refusal(tmp_path, method):
    random, refused, tries = np.random.default_rng(0), 0, 80
    model = (EVERY | MODELS | OTHERS)[method]
    wg.save(model.fit(*mixed_table(60)), saved := tmp_path / "whole")

    def places(nest):
        for key in nest if isinstance(nest, dict) else range(len(nest)):
            yield nest, key
            if isinstance(nest[key], dict | list):
                yield from places(nest[key])

    def change(contents):
        options = list(places(contents))
        arrays = [(nest, key) for nest, key in options if getattr(nest[key], "size", 0)]
        if random.random() < 0.5:
            nest, key = arrays[random.integers(len(arrays))]
            wrong = np.array(random.choice([-1, 0, 1, 2, 7, 2**31 - 1])).astype(nest[key].dtype)
            nest[key].flat[random.integers(nest[key].size)] = wrong
        else:
            nest, key = options[random.integers(len(options))]
            nest[key] = [None, -1, "x", [], {}, 1e300, np.zeros(2), True][random.integers(8)]

    for _ in range(tries):
        try:
            load_and_use(rewritten(saved, tmp_path / "m", change))
        except wg.InputError:
            refused += 1
    assert tries / 4 < refused < tries
