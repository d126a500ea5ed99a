"""Packed arrays and packed trees come back to the last bit."""

import io
import zipfile

import numpy as np
import pytest

import woodgrain as wg
from woodgrain._base.stored import Damage
from woodgrain.store.archive import read_contents, read_header, write_archive
from woodgrain.store.packing import PACKED
from woodgrain.tree.stored import dump_trees, read_trees


def archived(contents):
    write_archive(stream := io.BytesIO(), contents)
    return zipfile.ZipFile(stream)


@pytest.mark.parametrize("size", [0, 1, 16, 17, 3000])
@pytest.mark.parametrize("dtype", ["u1", "i2", "i4", "u4", "i8", "u8", "f4", "f8", ">f8", "?"])
def test_every_bit_of_an_array_comes_back(dtype, size):
    random = np.random.default_rng(size)
    noise = random.normal(size=(size, 2)) * 1e9
    odd = [-0.0, 0, np.nan, np.inf, -np.inf, 5e-324, 2.0**32, -1]
    with np.errstate(invalid="ignore"):
        arrays = [
            array.astype(dtype)
            for array in (
                noise,
                noise.T,
                np.zeros(size),
                np.full(size, -0.0),
                np.full(size, 1e9 + 0.5),
                np.where(noise > 0, 1, noise),
                random.integers(70_000, size=size),
                random.choice(odd, size),
                np.append((noise / 1e7).round(3), odd),
            )
        ]
    for given, found in zip(arrays, read_contents(archived({"a": arrays}))["a"], strict=True):
        assert (found.dtype, found.shape) == (given.dtype, given.shape)
        assert found.tobytes() == given.tobytes()


def test_an_array_that_claims_too_much_is_refused_before_it_is_made():
    claim = {PACKED: "<f8", "shape": [10**15], "planes": np.zeros((0, 600), np.int8)}
    with pytest.raises(wg.InputError, match="memory"):
        read_header(archived({"a": claim}))
    with pytest.raises(Damage, match="wrong type or shape"):
        read_contents(archived({"a": claim | {"shape": [600]}}))


@pytest.mark.parametrize(
    ("method", "task", "params"),
    [
        ("oblique-forest", "regression", {"n_estimators": 3}),
        ("oblique-forest", "regression", {"n_estimators": 3, "scoring": "mae"}),
        ("oblique-forest", "classification", {"n_estimators": 3, "max_leaf_nodes": 9}),
        ("oblique-forest", "classification", {"n_estimators": 3, "rules": ("ball", "voronoi")}),
        ("cart", "classification", {}),
    ],
)
def test_every_node_comes_back_in_its_place(method, task, params):
    random = np.random.default_rng(0)
    X, weights = random.normal(size=(300, 3)), random.random(300)
    y = X[:, 0] * X[:, 1] + random.normal(size=300) / 3
    classes = 2 * (task == "classification")
    make = wg.make_classifier if classes else wg.make_regressor
    trees = make(method, random_state=0, **params).fit(X, y > 0 if classes else y, weights)._trees
    found = read_trees(read_contents(archived(dump_trees(trees))), 3, classes)
    assert np.array_equal(found.arrays.nodes["child"], trees.arrays.nodes["child"])
    assert np.array_equal(found.counts, trees.counts) and np.array_equal(found.means, trees.means)
    for tree in range(len(trees)):
        for node in np.flatnonzero(trees[tree].arrays.nodes["child"]):
            assert all(map(np.array_equal, found[tree].cut(node), trees[tree].cut(node)))


def test_a_node_that_is_cut_twice_is_refused():
    X = np.arange(8.0)[:, None]
    stored = dump_trees(wg.ObliqueTreeClassifier().fit(X, np.arange(8) // 2)._trees)
    stored["steps"][1] = 3
    with pytest.raises(Damage, match="form no tree"):
        read_trees(stored, 1, 4)


def test_a_forest_for_numbers_takes_few_bytes_a_node(tmp_path):
    X = np.random.default_rng(0).normal(size=(2000, 4)).round(2)
    model = wg.ObliqueForestRegressor(20, random_state=0).fit(X, X[:, 0] * X[:, 1])
    wg.save(model, tmp_path / "m")
    assert (tmp_path / "m").stat().st_size < 8 * len(model._trees.arrays.nodes)
