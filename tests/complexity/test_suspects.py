"""Which labels and targets are doubted."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import woodgrain as wg
from tests.complexity.test_commands import flat, woodgrain
from woodgrain.complexity.catalogue import ROWS_BY_TASK
from woodgrain.complexity.hardness import suspects
from woodgrain.complexity.suspects import _flip_rates, suspect_labels, suspect_targets, worst_first


def logistic(slope, offset, flips):
    """Labels, their true probabilities, and which were flipped, at a rate for each class."""
    random = np.random.default_rng(0)
    p = expit(slope * random.normal(size=6000) + offset)
    true = (random.random(len(p)) < p).astype(int)
    flipped = random.random(len(p)) < np.array(flips)[true]
    p = p * (1 - flips[1]) + (1 - p) * flips[0]
    return true ^ flipped, np.column_stack([1 - p, p]), flipped


@pytest.mark.parametrize("offset", [-1.3, -3])
def test_honest_members_of_a_rare_class_are_not_suspects(offset):
    labels, proba, _ = logistic(1.5, offset, (0, 0))
    outvoted = (proba.argmax(axis=1) != labels).sum()
    assert suspect_labels(labels, proba)[1].sum() < outvoted / 20


@pytest.mark.parametrize("offset", [0, -12])
@pytest.mark.parametrize("flips", [(0.02, 0.02), (0.15, 0.15), (0.05, 0.1)])
def test_flipped_labels_are_suspects_in_even_and_uneven_classes(offset, flips):
    labels, proba, flipped = logistic(12, offset, flips)
    suspicion, suspect = suspect_labels(labels, proba)
    assert flipped[suspect].mean() > 0.8 and suspect[flipped].mean() > 0.65
    assert roc_auc_score(flipped, suspicion) > 0.98


def test_the_form_of_the_mistakes_decides_which_class_is_doubted_first():
    def rates(flips):
        labels, proba, _ = logistic(12, -12, flips)
        return _flip_rates(labels, proba, np.bincount(labels))

    assert rates((0.1, 0.1)) == pytest.approx([0.1, 0.1], rel=0.3)
    common, rare = rates((0.02, 0.12))
    assert common > 3 * rare


def test_probabilities_that_say_little_make_few_suspects():
    labels, proba, _ = logistic(0.5, -2.5, (0, 0))
    assert suspect_labels(labels, proba)[1].sum() < labels.sum() / 20


def test_a_target_is_judged_against_the_usual_error():
    found = suspect_targets(np.array([0.0, 7, 7, 1]), np.zeros(4), np.array([0.0, 1, 2, 0]))
    assert list(found[0]) == [0, 7 / 13, 7 / 19, 1]
    assert list(found[1]) == [False, True, False, True]


def prices(rows=400):
    """The noise grows with the price. Rows 7, 100 and 200 are wrong, and one of them wildly."""
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.random((rows, 2)).round(4), columns=["size", "age"])
    X.loc[[7, 100, 200], "size"] = 0.1, 0.5, 0.9
    y = 100 * np.exp(3 * X["size"] + random.normal(size=rows) / 20)
    y[[7, 100, 200]] *= np.array([2, 1000, 0.1])
    return X, y.round(2)


def test_wrong_targets_rank_first_though_larger_errors_are_honest():
    X, y = prices()
    frame = wg.hardness(X, y)
    assert (
        set(suspects(frame, 3).index) == set(frame["hardness"].nlargest(3).index) == {7, 100, 200}
    )
    assert frame["suspect"].sum() <= 5
    errors = (frame["target"] - frame["predicted"]).abs()
    assert (errors > errors[7]).sum() > 5
    measures = frame[list(ROWS_BY_TASK["regression"])]
    assert ((measures >= 0) & (measures <= 1)).all(axis=None)
    assert list(frame["nearest_target"]) == list(y[frame["nearest_row"]])
    backwards = wg.hardness(X[::-1], y[::-1], n_jobs=1)
    assert backwards[::-1].equals(frame)


def test_the_row_measures_of_a_target_by_hand():
    X, y = [[3], [0], [10], [1], [6]], [2, 0, 6, 4, 10]
    frame = wg.hardness(X, y, task="regression", neighbours=1).iloc[[1, 3, 0, 4, 2]]
    expected = {  # in order of x, which is 0, .1, .3, .6, 1 where y is 0, .4, .2, 1, .6
        "L1": np.array([102, 83, 97, 238, 122]) / 550,
        "S1": [0.4, 0.3, 0.5, 0.6, 0.4],
        "S2": [0.3, 0.55, 0.25, 0.4, 0.65],
        "S3": [0.4, 0.4, 0.2, 0.8, 0.4],
    }
    for name, values in expected.items():
        assert list(frame[name]) == pytest.approx(values), name


def test_rows_outside_the_sample_or_with_no_target_keep_their_places():
    X, y = prices()
    X.index, y[3] = X.index + 1000, np.nan
    frame = wg.hardness(X, y.to_numpy(), max_rows=250)
    assert frame.index.equals(X.index)
    assert (frame["hardness"].count(), frame["S1"].count()) == (399, 250)
    assert set(frame["hardness"].nlargest(3).index) == {1007, 1100, 1200}
    assert frame["suspect"].dtype == bool and not frame["suspect"][1003]


@pytest.mark.parametrize(
    ("X", "y"),
    [([[0], [1]], [0.5, 1]), (np.ones((9, 2)), [0.5] * 8 + [1]), (np.eye(4), [0, 0, 1, 1])],
)
def test_degenerate_targets_give_numbers(X, y):
    assert wg.hardness(X, y, task="regression").notna().all(axis=None)


def test_the_command_lists_wrong_targets(tmp_path):
    X, y = prices()
    X.assign(price=y).to_csv(tmp_path / "t.csv", index=False)
    text = flat(woodgrain(f"hardness {tmp_path / 't.csv'} --out {tmp_path / 'out.csv'}").stdout)
    assert f"101 {y[100]:,.0f}" in text.split("Targets most likely to be wrong")[1]
    piped = pd.read_csv(io.StringIO(woodgrain(f"hardness {tmp_path / 't.csv'}").stdout))
    assert piped.equals(pd.read_csv(tmp_path / "out.csv"))
    assert {8, 101, 201} <= set(piped.query("suspect")["row"])


@pytest.mark.parametrize(("usual", "share"), [(0, 0.02), (0, 0.3), (100, 0.1)])
def test_the_minority_of_a_mostly_constant_target_is_judged_among_itself(usual, share):
    random = np.random.default_rng(0)
    y = np.where(random.random(1000) < share, random.uniform(20, 60, 1000), usual)
    y[0] = 4000
    predicted = y[1:].mean() + random.normal(0, 0.1, 1000)
    assert worst_first(y, predicted).tolist() == [0]
