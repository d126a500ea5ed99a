"""The model files and study folders that the release wrote still open, with the same answers."""

import io
import json
import shutil

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.neighbors import KNeighborsClassifier

import woodgrain as wg
from tests.release.support import HERE, run

MODELS = HERE / "models"
# For each model: how it was fitted, a file of new rows, and the release's answers for that file.
# Where the release refused the rows as pandas reads them, only the command's answers are kept.
CASES = json.loads((MODELS / "answers.json").read_text("utf-8"))


def answers(model, case):
    rows = pd.read_csv(MODELS / case["rows"], **case["read_csv"])
    return model.predict(rows).tolist(), model.predict_proba(rows)


@pytest.mark.parametrize("name", [name for name in CASES if "proba" in CASES[name]])
def test_a_model_loads_and_can_be_saved_again(name, tmp_path):
    case, model = CASES[name], wg.load(MODELS / f"{name}.wg")
    wg.save(model, tmp_path / "again.wg")
    for one in (model, wg.load(tmp_path / "again.wg")):
        labels, proba = answers(one, case)
        assert labels == case["labels"]
        assert proba == pytest.approx(np.array(case["proba"]), abs=1e-8)
        assert getattr(one, "feature_importances_", []) == pytest.approx(case["importances"])


@pytest.mark.parametrize("name", CASES)
def test_the_predict_command_gives_the_same_answers(name):
    case = CASES[name]
    printed = run("predict", MODELS / case["rows"], "--model", MODELS / f"{name}.wg")
    found, expected = (
        pd.read_csv(io.StringIO(text), dtype={"prediction": str})
        for text in (printed, case["printed"])
    )
    pd.testing.assert_frame_equal(found, expected, atol=1e-8)
    assert run("explain", "--model", MODELS / f"{name}.wg")


STUDIES = {
    "default": dict,
    "preset": lambda: {"preset": "ho2002", "subspace_sizes": [0.5], "max_rows": 50},
    "parameters": lambda: {
        "measures": "survey",
        "methods": {
            "few": "bagging:n_estimators=3",
            "made": wg.make_classifier("oblique-forest", n_estimators=4, max_depth=3),
            "cart": "cart",
        },
    },
    "scikit-learn": lambda: {"methods": {"tree": "tree", "mine": KNeighborsClassifier(3)}},
}


@pytest.mark.parametrize("name", STUDIES)
def test_a_study_resumes_and_computes_only_what_changed(name, tmp_path, monkeypatch):
    # A study rightly computes again under another version of a classifier's package.
    monkeypatch.setattr(sklearn, "__version__", "1.9.1")
    out = shutil.copytree(HERE / "study" / name, tmp_path / "out")

    def records():
        return {path.name: path.stat().st_ino for path in (out / "results").iterdir()}

    before, expected = records(), pd.read_csv(out / "problems.csv")
    wg.study(HERE / "study" / "tables", out=out, **STUDIES[name]())
    changed = ["cart"] * (name == "parameters")
    assert before.items() <= records().items() and len(records()) == len(before) + len(changed)
    same = [
        column for column in expected if not column.endswith(("_cart", "winner")) or not changed
    ]
    pd.testing.assert_frame_equal(pd.read_csv(out / "problems.csv")[same], expected[same])
