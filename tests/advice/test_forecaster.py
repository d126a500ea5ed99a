import numpy as np
import pandas as pd
import pytest

from benchmarks.advice import outcomes
from scripts.model_atlas import build_model_atlas
from woodgrain.advice.atlas import MODELS, model_atlas
from woodgrain.advice.forecaster import family_weights
from woodgrain.research.study.jobs import runner_for


def test_every_family_counts_once():
    atlas = model_atlas("classification")
    totals = pd.Series(family_weights(atlas)).groupby(atlas["family"]).sum()
    assert len(totals) > 80 and totals.to_numpy() == pytest.approx(1)


def test_the_forecast_holds_on_families_that_it_did_not_learn_from():
    atlas = model_atlas("classification")
    found = outcomes(atlas, pd.factorize(atlas["family"])[0] % 8)
    means = family_weights(atlas) @ found / atlas["family"].nunique()
    assert means["regret, the adviser"] < 0.8 * min(means[f"regret, always {m}"] for m in MODELS)
    assert means["miss"] < 0.025 and 0.83 <= means["covered"] <= 0.97


def test_the_model_atlas_takes_classes_and_numbers(tmp_path):
    X = np.random.default_rng(0).normal(size=(60, 2))
    for name, y in (("classes", X[:, 0] > X[:, 1]), ("numbers", (9 * X[:, 0]).round())):
        (tmp_path / name).mkdir()
        pd.DataFrame(X, columns=["a", "b"]).assign(target=y).to_csv(
            tmp_path / name / f"{name}.csv", index=False
        )
    (tmp_path / "classes" / "index.csv").write_text("name,family\nclasses,blobs\n")
    with runner_for(None, 1) as runner:
        build_model_atlas([tmp_path / "classes"], [tmp_path / "numbers"], tmp_path, None, runner)
    built = pd.read_csv(tmp_path / "models.csv")
    assert list(built) == list(model_atlas("regression"))
    assert built[["classes", "rows"]].values.tolist() == [[2, 40]] * 3 + [[0, 40]] * 3
    assert built["loss_logistic"][3:].max() < built["loss_oblique-forest"][3:].min() < 0.5
    assert built["family"].unique().tolist() == ["blobs", "numbers"]
