"""``fit``, ``predict`` and ``explain``."""

import io
import re

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

import woodgrain as wg
from tests.trees.samples import mixed_table
from woodgrain.cli.app import app
from woodgrain.complexity.catalogue import MEASURES
from woodgrain.registry import METHODS


def woodgrain(*words, code=0):
    result = CliRunner().invoke(app, [str(word) for word in words])
    assert result.exit_code == code, result.output
    return result


@pytest.fixture
def table(tmp_path):
    X, y = mixed_table()
    X.assign(label=pd.Series(y).replace("top", "=1+1")).to_csv(tmp_path / "t.csv", index=False)
    return tmp_path / "t.csv"


@pytest.mark.parametrize(
    "method", ["tree", "bagging", "subspace", "wide-forest", "logistic", "auto", "cart"]
)
def test_the_commands_give_what_python_gives(table, tmp_path, method):
    woodgrain("fit", table, "--model", tmp_path / "m", "--method", method)
    new = mixed_table(50, seed=1)[0]
    ids = [f"{i:04}" for i in range(50)]
    new.assign(id=ids).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    written = woodgrain("predict", tmp_path / "new.csv", "--model", tmp_path / "m", "--keep", "id")
    answers = pd.read_csv(io.StringIO(written.stdout), dtype={"id": str})
    data = wg.read_table(table)
    model = wg.make_classifier(method, random_state=0).fit(data.X, data.y)
    assert list(answers) == ["id", "prediction", "proba_=1+1", "proba_low", "proba_mid"]
    assert answers["id"].tolist() == ids
    assert answers.iloc[:, 2:].to_numpy() == pytest.approx(model.predict_proba(new))
    assert answers["prediction"].tolist() == [p.replace("=", "'=") for p in model.predict(new)]


def test_a_few_new_rows_are_read_as_the_training_file_was(tmp_path):
    rows = [f"{40 + i}.705;{'-999' if i % 9 == 0 else f'{i % 2},5'};{i > 20}" for i in range(40)]
    (tmp_path / "t.csv").write_text("\n".join(["pay;rate;label", *rows]))
    (tmp_path / "new.csv").write_text("pay;rate\n75.705;-999\n45.705;1")
    woodgrain("fit", tmp_path / "t.csv", "--model", tmp_path / "m", "--missing", "-999")
    notation = wg.load(tmp_path / "m")._notation
    assert notation[:2] == (",", ("-999",))
    written = woodgrain("predict", tmp_path / "new.csv", "--model", tmp_path / "m").stdout
    new = pd.DataFrame({"pay": [75705, 45705], "rate": [None, 1]})
    found = pd.read_csv(io.StringIO(written)).iloc[:, 1:].to_numpy()
    assert found == pytest.approx(wg.load(tmp_path / "m").predict_proba(new))
    assert found.argmax(axis=1).tolist() == [1, 0]

    data = wg.read_table(tmp_path / "t.csv")
    wg.save(wg.ObliqueTreeClassifier().fit(data.X, data.y), tmp_path / "m")
    by_range = woodgrain("predict", tmp_path / "new.csv", "--model", tmp_path / "m").stdout
    assert pd.read_csv(io.StringIO(by_range))["prediction"].tolist() == [True, False]


def test_fit_sets_the_error_beside_its_yardsticks_and_can_balance_the_classes(tmp_path):
    random = np.random.default_rng(0)
    y = np.arange(1500) % 25 == 0
    pd.DataFrame({"x": random.normal(y), "label": y}).to_csv(tmp_path / "t.csv", index=False)
    recalls = []
    for flags in ([], ["--balance"]):
        said = woodgrain("fit", tmp_path / "t.csv", "--model", tmp_path / "m", *flags).stdout
        assert re.search(r"\nerror .* to .* 4\.0%", said)
        recalls.append(int(re.search(r"recall\s+is\s+(\d+)%", said)[1]))
    assert recalls[0] + 5 < recalls[1]


@pytest.mark.parametrize("method", ["histogram", "neural-net", "boosting", "random-forest"])
def test_the_classic_methods_go_through_every_command(table, tmp_path, method):
    woodgrain("fit", table, "--model", tmp_path / "m", "--method", method)
    assert len(woodgrain("predict", table, "--model", tmp_path / "m").stdout.splitlines()) > 100
    said = woodgrain("explain", "--model", tmp_path / "m").stdout
    assert said.startswith(f"{method}: ")
    assert ("The top of tree 0" in said) == (method in ("boosting", "random-forest"))


def test_predict_names_a_missing_column_and_writes_nothing(table, tmp_path):
    woodgrain("fit", table, "--model", tmp_path / "m", "--trees", 3)
    pd.read_csv(table).drop(columns="height").to_csv(table, index=False)
    result = woodgrain("predict", table, "--model", tmp_path / "m", "--out", tmp_path / "o", code=2)
    assert "'height'" in result.stderr
    assert {path.name for path in tmp_path.iterdir()} == {"m", "t.csv"}


def test_explain_prints_a_saved_models_rules(table, tmp_path):
    woodgrain("fit", table, "--model", tmp_path / "m", "--trees", 5, "--importances")
    result = woodgrain(
        "explain", "--model", tmp_path / "m", "--tree", 2, "--plot", tmp_path / "t.svg"
    )
    assert wg.load(tmp_path / "m").to_text(2) in result.stdout
    assert "shuffled" in result.stdout and "Out of bag" in result.stdout
    assert "net worth" in (tmp_path / "t.svg").read_text()


@pytest.mark.parametrize("method", ["logistic", "auto", "column-forest"])
def test_explain_names_the_method_and_prints_its_rules(table, tmp_path, method):
    woodgrain("fit", table, "--model", tmp_path / "m", "--method", method)
    said = woodgrain("explain", "--model", tmp_path / "m").stdout
    assert said.startswith(f"{method}: ") and "`net worth`" in said


def test_explain_knows_every_measure_and_method():
    listing = woodgrain("explain").stdout
    for name in (*MEASURES, *METHODS):
        assert name in listing
        assert woodgrain("explain", name).stdout.startswith(f"{name}: ")
    assert "Did you mean 'boundary'" in woodgrain("explain", "boundry", code=2).stderr
