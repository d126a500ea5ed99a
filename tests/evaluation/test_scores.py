from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn import metrics

from woodgrain import InputError
from woodgrain.evaluation.held_out import HeldOut
from woodgrain.evaluation.intervals import interval
from woodgrain.evaluation.scores import (
    SCORES,
    choose_positive,
    choose_score,
    default_scoring,
    standard_scores,
)

CASES = [
    (name, classes)
    for name in (*SCORES, "pinball:0.9", "tweedie_deviance:1.2")
    for classes in ((0,) if SCORES[name].task == "regression" else (2, 4))
]


def sample(classes, rows=120, seed=0, weighted=True):
    """Predictions with many ties."""
    random = np.random.default_rng(seed)
    weights = random.uniform(0.5, 2, rows) if weighted else np.ones(rows)
    if not classes:
        y = random.gamma(4, size=rows) / 4
        return HeldOut(np.arange(rows), y, y * random.uniform(0.6, 1.4, rows), None, weights, 0)
    y = np.minimum(random.geometric(0.5, rows) - 1, classes - 1)
    proba = softmax(np.round(np.eye(classes)[y] + random.normal(size=(rows, classes))), axis=1)
    return HeldOut(np.arange(rows), y, proba.argmax(axis=1), proba, weights, classes)


def by_scikit_learn(name, held):
    y, answers, proba, weighted = (
        held.y,
        held.predicted,
        held.proba,
        {"sample_weight": held.weights},
    )
    if held.classes:
        hits = np.eye(held.classes)[y]
        ranked = (y, proba[:, 1]) if held.classes == 2 else (hits, proba)
    return {
        "error": lambda: 1 - metrics.accuracy_score(y, answers, **weighted),
        "balanced_error": lambda: 1 - metrics.balanced_accuracy_score(y, answers, **weighted),
        "log_loss": lambda: metrics.log_loss(y, proba, **weighted),
        "brier": lambda: metrics.brier_score_loss(y, proba, **weighted),
        "roc_auc": lambda: metrics.roc_auc_score(*ranked, **weighted),
        "average_precision": lambda: metrics.average_precision_score(*ranked, **weighted),
        "f1": lambda: metrics.f1_score(
            y, answers, average="binary" if held.classes == 2 else "macro", **weighted
        ),
        "f1_macro": lambda: metrics.f1_score(y, answers, average="macro", **weighted),
        "kappa": lambda: metrics.cohen_kappa_score(y, answers, weights="quadratic", **weighted),
        "pinball:0.9": lambda: metrics.mean_pinball_loss(y, answers, alpha=0.9, **weighted),
        "poisson_deviance": lambda: metrics.mean_poisson_deviance(y, answers, **weighted),
        "gamma_deviance": lambda: metrics.mean_gamma_deviance(y, answers, **weighted),
        "tweedie_deviance": lambda: metrics.mean_tweedie_deviance(
            y, answers, power=1.5, **weighted
        ),
        "tweedie_deviance:1.2": lambda: metrics.mean_tweedie_deviance(
            y, answers, power=1.2, **weighted
        ),
        "rmsle": lambda: metrics.root_mean_squared_log_error(y, answers, **weighted),
        "mape": lambda: metrics.mean_absolute_percentage_error(y, answers, **weighted),
        "rmse": lambda: metrics.root_mean_squared_error(y, answers, **weighted),
        "mae": lambda: metrics.mean_absolute_error(y, answers, **weighted),
        "r2": lambda: metrics.r2_score(y, answers, **weighted),
    }[name]()


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_each_score_is_scikit_learns(name, classes):
    for seed in range(6):
        held = sample(classes, seed=seed, weighted=seed % 2)
        assert SCORES[name](held) == pytest.approx(by_scikit_learn(name, held))


@pytest.mark.parametrize("name", [name for name, classes in CASES if not classes])
@pytest.mark.parametrize("exposed", [False, True])
def test_no_constant_beats_the_baseline(name, exposed):
    held, score = sample(0), SCORES[name]
    exposure = np.linspace(0.2, 3, 120) if exposed and name != "rmsle" else None
    held, scale = replace(held, exposure=exposure), 1 if exposure is None else exposure
    rivals = [replace(held, predicted=np.full(120, c) * scale) for c in np.geomspace(1e-3, 5, 900)]
    best = min(score.loss(score(rival)) for rival in rivals)
    assert 0.99 * best < score.loss(score.baseline(held)) <= best + 1e-12


@pytest.mark.parametrize(("name", "classes"), CASES)
def test_a_rows_influence_is_what_a_little_more_weight_does(name, classes):
    held, score = sample(classes), SCORES[name]
    value, influence = score.estimate(held)
    for row in range(0, 120, 7):
        heavier = held.weights * np.where(np.arange(120) == row, 1 + 1e-6, 1)
        change = (score(replace(held, weights=heavier)) - value) / 1e-6
        assert change == pytest.approx(influence[row], abs=1e-7)


@pytest.mark.parametrize(("name", "classes"), [case for case in CASES if case[1] < 4])
def test_nine_intervals_in_ten_hold_the_true_score(name, classes):
    score = SCORES[name]
    truth = score(sample(classes, 200_000, weighted=False))
    ends = [
        interval(score, sample(classes, 300, seed, False))
        for seed in range(1, 301 if classes else 1001)
    ]
    assert 0.85 <= np.mean([low <= truth <= high for low, high in ends]) <= 0.95


def test_copies_of_a_row_in_one_cluster_do_not_narrow_the_interval():
    held, score = sample(2), SCORES["roc_auc"]
    copied = held.take(np.repeat(np.arange(120), 9))
    alone = np.ptp(interval(score, held))
    assert np.ptp(interval(score, copied)) < alone / 2.5
    assert np.ptp(interval(score, copied, np.arange(120))) == pytest.approx(alone, rel=0.03)


def test_a_perfect_score_on_few_rows_still_has_doubt():
    y = np.arange(40) % 2
    proba = expit(np.column_stack([1 - 2 * y, 2 * y - 1]))
    held = HeldOut(np.arange(40), y, y, proba, np.ones(40), 2)
    assert interval(SCORES["error"], held) == pytest.approx((0, 0.0634), abs=1e-4)
    assert interval(SCORES["roc_auc"], held) == pytest.approx((0.9366, 1), abs=1e-4)


def test_baselines_worked_by_hand():
    y = np.array([0, 0, 0, 1])
    held = HeldOut(np.arange(4), y, y, np.eye(2)[y], np.ones(4), 2)
    found = [score.baseline(held) for score in standard_scores("classification").values()]
    assert found == pytest.approx([0.25, 0.5, 0.562335, 0.1875, 0.5, 0.25])
    numbers = HeldOut(np.arange(4), 4.0 * y, 4.0 * y, None, np.ones(4), 0)
    found = [score.baseline(numbers) for score in standard_scores("regression").values()]
    assert found == pytest.approx([3**0.5, 1, 0])


@pytest.mark.parametrize(
    ("scoring", "counts", "name"),
    [
        (None, [90, 10], "roc_auc"),
        (None, [50, 30, 20], "error"),
        (None, [90, 7, 3], "balanced_error"),
        (None, [], "rmse"),
        ("accuracy", [1, 1], "error"),
        ("balanced_accuracy", [1, 1], "balanced_error"),
        ("neg_log_loss", [1, 1], "log_loss"),
        ("neg_brier_score", [1, 1], "brier"),
        ("roc_auc_ovr", [1, 1, 1], "roc_auc"),
        ("neg_root_mean_squared_error", [], "rmse"),
        ("neg_mean_absolute_error", [], "mae"),
        ("neg_mean_poisson_deviance", [], "poisson_deviance"),
        ("neg_mean_absolute_percentage_error", [], "mape"),
        ("neg_root_mean_squared_log_error", [], "rmsle"),
        ("pinball:.90", [], "pinball:0.9"),
    ],
)
def test_the_choice_of_score(scoring, counts, name):
    task = "classification" if counts else "regression"
    scoring = scoring or default_scoring(np.array(counts), np.ones(1), exposed=False)
    assert choose_score(scoring, task).name == name


@pytest.mark.parametrize(
    ("scoring", "message"),
    [
        ("rmse", "for regression"),
        ("roc", "roc_auc"),
        ("pinball:90", "between 0 and 1"),
        ("pinball:x", "a number"),
    ],
)
def test_a_wrong_score_is_refused_with_the_choices(scoring, message):
    with pytest.raises(InputError, match=message):
        choose_score(scoring, "classification")


def test_the_positive_class_is_the_rarer_unless_named_in_any_spelling():
    classes = np.array([0, 1])
    assert [choose_positive(None, classes, counts) for counts in ([1, 9], [9, 1], [5, 5])] == [
        0,
        1,
        1,
    ]
    assert [choose_positive(label, classes, [9, 1]) for label in (0, "0", 0.0, "1")] == [0, 0, 0, 1]
    with pytest.raises(InputError, match="the classes are '0' and '1'"):
        choose_positive("yes", classes, [9, 1])
    with pytest.raises(InputError, match="3 classes"):
        choose_positive(1, np.arange(3), [1, 1, 1])


def test_with_blocks_a_ranking_is_the_mean_over_those_that_define_it():
    random = np.random.default_rng(0)
    blocks, p = np.repeat([0, 1, 2], [60, 30, 10]), random.random(100)
    y = 1 * (random.random(100) < p) * (blocks < 2)
    held = HeldOut(np.arange(100), y, y, np.column_stack([1 - p, p]), np.ones(100), 2, 1, blocks)
    each = [metrics.roc_auc_score(y[blocks == k], p[blocks == k]) for k in (0, 1)]
    value, influence = SCORES["roc_auc"].estimate(held)
    assert value == pytest.approx(np.average(each, weights=[60, 30]))
    nudged = replace(held, weights=held.weights + 1e-6 * (np.arange(100) == 70))
    assert influence[70] == pytest.approx((SCORES["roc_auc"](nudged) - value) / 1e-6, rel=1e-3)
