"""The additive model: its trees against literal ones, its tables, and its scorecard."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

import woodgrain as wg
from tests.estimator_checks import RANDOM_DRAWS, estimator_checks
from woodgrain.models.additive.bins import Binned, Guide, _edges, slots
from woodgrain.models.additive.scorecard import _segments
from woodgrain.models.additive.trees import Crosses, Stumps

pytestmark = pytest.mark.filterwarnings("ignore::woodgrain.DriftWarning")


def table(rows=3000, seed=0):
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 6)).round(2), columns=[*"abcd", "noise", "more"])
    X["kind"] = random.choice(["x", "y", "z", "rare"], rows, p=[0.4, 0.3, 0.299, 0.001])
    truth = np.sin(2 * X.a) + (X.b > 0.5) + X.c * X.d + (X.kind == "y")
    X["a"] = X.a.mask(absent := random.random(rows) < 0.1)
    return X, (truth + 2 * absent).to_numpy(), random


@pytest.fixture(scope="module")
def regressor():
    X, truth, random = table()
    return wg.AdditiveRegressor(random_state=0).fit(X, truth + random.normal(0, 0.3, len(X))), X


@pytest.fixture(scope="module")
def classifier():
    X, truth, random = table()
    y = np.where(random.random(len(X)) < expit(truth - 2), "bad", "good")
    return wg.AdditiveClassifier(random_state=0).fit(X, y), X, y


def in_bin(cell, label):
    """As a person reads a bin."""
    if label in ("(missing)", "(other)") or pd.isna(cell):
        return label == "(missing)" and pd.isna(cell)
    if isinstance(cell, str):
        return cell in label.split(", ")
    low, _, high = label.removeprefix(">= ").partition("< ")
    return float(low.removesuffix(" to ") or "-inf") <= cell < float(high or "inf")


def read(frame, cell, label="bin"):
    found = frame[[in_bin(cell, text) for text in frame[label]]]
    return found if len(found) else frame[frame[label] == "(other)"]


@estimator_checks(
    (wg.AdditiveClassifier(max_iter=12), RANDOM_DRAWS),
    (wg.AdditiveRegressor(max_iter=12), RANDOM_DRAWS),
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_round_is_the_weighted_mean_of_every_stump():
    random = np.random.default_rng(0)
    columns = [
        Binned(0, np.arange(4.0), np.arange(6), random.integers(0, 6, 80)),
        Binned(1, None, np.arange(4), random.integers(0, 4, 80)),
    ]
    g, h, penalty = random.normal(size=80), random.random(80), 0.7
    stumps = Stumps(columns, np.zeros(2))
    sums = [np.concatenate([np.bincount(c.bins, v) for c in columns])[:, None] for v in (g, h)]
    stumps.prepare(sums[1], np.array([penalty]))
    expected = []
    for own in columns:
        place, shares = np.arange(own.size), own.counts / 80
        every, filled = np.ones(own.size), 1.0 * (place > 0)
        if own.edges is None:
            trees = [(place == b, every, 3**-0.5, penalty) for b in place]
        else:
            trees = [(place >= b, filled, 1 / 4, penalty) for b in place[2:]]
            trees += [(place == b, every, 0.1 * (shares[b] if b else 1), penalty) for b in place]
            trees += [
                (((shares * filled).cumsum() - shares / 2) * filled, filled, 0.3, penalty / 12)
            ]
        total = np.zeros(own.size)
        for tree, among, prior, ridge in trees:
            tree = (tree - np.average(tree[own.bins], weights=h * among[own.bins])) * among
            step = g @ tree[own.bins] / (h @ tree[own.bins] ** 2 + ridge)
            total += prior * step * (g @ tree[own.bins]) * step * tree
        expected += [*total]
    np.testing.assert_allclose(stumps.direction(sums[0], 0 * sums[0], 1)[:, 0], expected, atol=1e-9)


def test_a_pairs_round_is_the_weighted_mean_of_every_product_of_stumps():
    random = np.random.default_rng(0)
    pair = [Binned(k, np.arange(2.0), np.arange(4), random.integers(1, 4, 60)) for k in (0, 1)]
    g, h, cells = random.normal(size=60), random.random(60), pair[0].bins * 4 + pair[1].bins
    trees = Crosses([pair], 4)
    trees.prepare(np.bincount(cells, h, 16)[:, None], np.array([0.5]))
    found = trees.direction(np.bincount(cells, g, 16)[:, None], 2)[cells, 0]
    expected = np.zeros(60)
    for cuts in product((2, 3), repeat=2):
        first, second = (own.bins >= cut for own, cut in zip(pair, cuts, strict=True))
        tree = (first - first.mean()) * (second - second.mean())
        step = g @ tree / (h @ tree**2 + 0.5)
        expected += step * (step * g @ tree) ** 2 * tree / 4
    np.testing.assert_allclose(found, expected, rtol=1e-4, atol=1e-8)


def test_segments_are_the_best_of_all():
    random = np.random.default_rng(0)

    def cost(parts):
        means = np.bincount(parts, mass * values) / np.bincount(parts, mass)
        return mass @ (values - means[parts]) ** 2 + 0.2 * parts.max()

    for _ in range(5):
        values, mass = random.normal(size=9), random.random(9)
        every = (cuts for count in range(7) for cuts in combinations(range(1, 9), count))
        least = min(cost(np.searchsorted(cuts, range(9), side="right")) for cuts in every)
        assert cost(_segments(values, mass, 0.2)) == pytest.approx(least)


def test_edges_are_round_and_part_the_rows():
    assert _edges(np.array([0, 0, 1, 2, 17.0, 4321]), 16, 1).tolist() == [1, 2, 10, 4000]
    cells = np.random.default_rng(0).lognormal(10, 1, 5000)
    edges = _edges(cells, 16, 1)
    assert all(float(f"{edge:.2g}") == edge for edge in edges)
    assert np.bincount(edges.searchsorted(cells)).max() < 2 * 5000 / 16


@pytest.mark.parametrize("size", [1, 1e-305, 1e307])
def test_the_guide_table_is_a_binary_search(size):
    random = np.random.default_rng(0)
    for limits in ([0.0], np.arange(9.0), random.normal(size=200), random.lognormal(-12, 4, 200)):
        limits = np.unique(np.clip(limits, -9, 9)) * size
        near = [np.nextafter(limits, end) for end in (-np.inf, np.inf)]
        cells = np.concatenate(
            [limits, *near, random.normal(size=500) * size, [np.nan, -1e308, 1e308]]
        )
        assert np.array_equal(Guide(limits).slots(cells), slots(cells, limits))


def test_it_finds_the_terms_and_no_others(regressor):
    model, _ = regressor
    assert set(model.effects_) - {"noise", "more"} == {*"abcd", "kind", ("c", "d")}
    assert model.feature_importances_[4:6].sum() < 0.01
    assert model.effects_["kind"]["bin"].tolist() == ["x", "y", "z", "(other)"]
    b = model.effects_["b"].dropna()
    step = np.where(b.start >= 0.5, 1, 0) - 0.31
    assert np.average(np.abs(b.effect - step), weights=b.share) < 0.06
    assert (b.low < b.effect).all() and 0.005 < (b.high - b.low).median() < 0.2


def test_the_frames_are_the_whole_model(regressor, classifier):
    for model, X, *_ in (regressor, classifier):
        effects, totals = model.effects_, []
        for _, row in X[:12].iterrows():
            totals.append(model.intercept_)
            for key, frame in effects.items():
                if isinstance(key, tuple):
                    frame, key = read(frame, row[key[1]], "other_bin"), key[0]
                totals[-1] += read(frame, row[key])["effect"].item()
        numbers = not hasattr(model, "classes_")
        own = model.predict(X[:12]) if numbers else logit(model.predict_proba(X[:12])[:, 0])
        np.testing.assert_allclose(totals, own, atol=1e-9)
        parts = wg.contributions(model, X[:12])
        np.testing.assert_allclose(parts.sum(axis=1), own, atol=1e-6)
        b = [read(effects["b"], cell)["effect"].item() for cell in X.b[:12]]
        np.testing.assert_allclose(parts["b"], b, atol=1e-6)


def test_a_pair_holds_no_main_effect(regressor):
    pair = regressor[0].effects_["c", "d"]
    for axis in ("bin", "other_bin"):
        assert (pair.effect * pair.share).groupby(pair[axis]).sum().abs().max() < 1e-4


def test_single_precision_gives_the_same_answers(regressor):
    model, X = regressor
    single = X.astype(dict.fromkeys(X.columns[:-1], "float32"))
    assert np.array_equal(model.predict(single), model.predict(X))


def test_noise_gets_no_credit_on_held_out_rows():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(400, 40)), random.random(400) < 0.5
    for points in (False, True):
        model = wg.fit(X, y, wg.AdditiveClassifier(points=points))
        assert model.evaluation_.scores["roc_auc"] < 0.58


def test_a_product_gets_the_log_link():
    random = np.random.default_rng(0)
    X = random.normal(size=(1500, 4))
    y = np.exp(X.sum(axis=1) / 2) * random.gamma(50, 1 / 50, 1500)
    assert wg.AdditiveRegressor(random_state=0).fit(X, y).link_ == "log"
    assert wg.AdditiveRegressor(random_state=0).fit(X, np.exp(X).sum(axis=1)).link_ == "identity"


def test_a_scorecard_adds_up_by_hand(classifier, tmp_path):
    whole, X, y = classifier
    wg.save(wg.AdditiveClassifier(points=True, random_state=0).fit(X, y), tmp_path / "m.wg")
    model = wg.load(tmp_path / "m.wg")
    card = model.scorecard()
    pd.testing.assert_frame_equal(card, whole.scorecard())
    assert card.groupby("column").size().max() <= 8
    assert (card.groupby("column").points.min() == 0).all()
    totals = np.array(
        [
            sum(read(own, row[name]).points.item() for name, own in card.groupby("column"))
            for _, row in X[:30].iterrows()
        ]
    )
    assert np.array_equal(totals, model._points(X[:30]))
    bad = expit(card.attrs["base"] + card.attrs["unit"] * totals)
    np.testing.assert_allclose(bad, model.predict_proba(X[:30])[:, 0])
    fresh, truth, random = table(seed=1)
    found = roc_auc_score(random.random(3000) < expit(truth - 2), model._points(fresh))
    assert found == pytest.approx(model._card.aucs[-1], abs=0.03)


def test_a_scorecard_has_twelve_columns_at_most():
    X = np.random.default_rng(0).normal(size=(800, 16))
    card = wg.AdditiveRegressor(random_state=0, max_pairs=0).fit(X, X.sum(axis=1)).scorecard()
    assert card["column"].nunique() == 12


@pytest.mark.filterwarnings("ignore:'a' may give the target away")
@pytest.mark.parametrize("by_class", [False, True])
def test_a_scorecard_needs_only_its_own_columns(by_class, tmp_path):
    X, truth, random = table(2000)
    X = X[["noise", "a", "b", "kind"]].assign(town=random.choice([*"pq"], len(X)), a=truth)
    y = truth + random.normal(0, 0.3, len(X))
    make = wg.AdditiveClassifier if by_class else wg.AdditiveRegressor
    blank = make(points=True, max_pairs=0, monotonic_cst={"noise": 1})
    fitted = wg.fit(X, y > 1 if by_class else y, method=blank, n_jobs=1)
    wg.save(fitted, tmp_path / "m.wg")
    model = wg.load(tmp_path / "m.wg")
    used = [*model.scorecard()["column"].unique()]
    assert "a" in used and not {"noise", "town"} & {*used}
    few, answer = X[used], "predict_proba" if by_class else "predict"
    expected = getattr(fitted, answer)(X)
    for rows in (few, X.assign(noise="?"), X.to_numpy()):
        assert np.array_equal(getattr(model, answer)(rows), expected)
    assert wg.contributions(model, few)["a"].std() > 0
    assert not wg.drift(model, few).drifted
    if not by_class:
        assert np.array_equal(model.predict_interval(few), fitted.predict_interval(X))
    with pytest.raises(wg.InputError, match="lacks 'a'"):
        model.predict(X.drop(columns="a"))

    wg.export(model, tmp_path / "m.onnx")
    session = pytest.importorskip("onnxruntime").InferenceSession(tmp_path / "m.onnx")
    (exported,) = session.run(None, {name: few[[name]].to_numpy() for name in few})
    assert exported == pytest.approx(expected)


def test_a_scorecard_for_a_number_is_fine_enough():
    random = np.random.default_rng(0)
    X = random.uniform(0, 40, (2000, 2))
    y = X.sum(axis=1) + random.normal(0, 2, len(X))
    model = wg.AdditiveRegressor(points=True, max_pairs=0, random_state=0).fit(X[:1500], y[:1500])
    assert np.std(model.predict(X[1500:]) - y[1500:]) < 2.5  # seven bins would give 3.1


def test_many_classes_have_effects_but_no_scorecard():
    wine = wg.read_table("demo:wine")
    model = wg.AdditiveClassifier(random_state=0).fit(wine.X, wine.y)
    assert set(next(iter(model.effects_.values()))["class"]) == set(model.classes_)
    with pytest.raises(wg.InputError, match="two classes"):
        model.scorecard()
