from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.diagnosis.verdict import difficulty, evidence
from woodgrain.evaluation.significance import pairwise_tests


@pytest.mark.parametrize(
    ("scoring", "score", "baseline", "level"),
    [
        ("error", 0.0, 0.5, "easy"),
        ("error", 0.04, 0.5, "easy"),
        ("error", 0.1, 0.9, "moderate"),
        ("error", 0.3, 0.9, "hard"),
        ("error", 0.45, 0.5, "very hard"),
        ("error", 0.01, 0.01, "very hard"),  # a low error that the baseline has too
        ("roc_auc", 0.95, 0.5, "easy"),
        ("roc_auc", 0.83, 0.5, "moderate"),
        ("roc_auc", 0.65, 0.5, "hard"),
        ("roc_auc", 0.55, 0.5, "very hard"),
        ("rmse", 300, 1000, "moderate"),
        ("gamma_deviance", 0.09, 1, "moderate"),
    ],
)
def test_difficulty_weighs_the_score_against_its_baseline(scoring, score, baseline, level):
    def evaluation(half):
        return SimpleNamespace(
            task="classification",
            scoring=scoring,
            scores={scoring: score},
            baselines={scoring: baseline},
            intervals={scoring: (score - half, score + half)},
        )

    assert difficulty(evaluation(0.001)) == level
    assert difficulty(evaluation(abs(score - baseline) + 0.001)) == "very hard"


@pytest.mark.parametrize(
    ("forest", "gain"), [(0.2, "clear"), (0.29, "weak"), (0.299, "none"), (0.4, "none")]
)
def test_only_the_corrected_test_is_clear_evidence(forest, gain):
    ten = {"tree": 0.3 + np.array([0.01, -0.01] * 5), "bagging": np.full(10, forest)}
    tests = pairwise_tests(ten, {name: np.repeat(errors, 2) for name, errors in ten.items()})
    assert evidence(SimpleNamespace(tests=tests), "bagging", "tree") == gain


def test_tic_tac_toe_has_no_wrong_labels_and_no_change_over_time():
    table = wg.read_table("demo:tic-tac-toe")
    found = wg.analyze(table.X, table.y, n_jobs=1)
    assert not {"labels", "time"} & {finding.kind for finding in found.findings}
    assert "over time" not in " ".join((repr(found) + found.to_html()).split())


def test_the_data_is_not_blamed_without_naming_the_columns_left_out(tmp_path):
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"id": range(120), "x": random.normal(size=120), "y": list("ab") * 60})
    frame.sample(frac=1, random_state=0).to_csv(tmp_path / "t.csv", index=False)
    table = wg.read_table(tmp_path / "t.csv")
    found = wg.analyze(table.X.assign(key=[f"k{i}" for i in range(120)]), table.y, n_jobs=1)
    assert found.left_out == ("id", "key")
    assert "No model saw 'id', 'key'" in " ".join(repr(found).replace(" and ", ", ").split())
