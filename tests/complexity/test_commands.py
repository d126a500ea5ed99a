"""``measure`` and ``explain`` on the command line, and the reference that shares their source."""

import json
import runpy
from pathlib import Path

import pytest
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app
from woodgrain.complexity.catalogue import BY_TASK, MEASURES, ROWS_BY_TASK, SETS
from woodgrain.complexity.engine import cost

RESAMPLED = (
    "measure demo:iris --measures kDN,fisher --shuffled --spread --curve --bayes --repeats 2"
)


def woodgrain(line):
    result = CliRunner().invoke(app, line.split())
    assert result.exit_code == 0, result.output
    return result


def flat(text):
    return " ".join(text.split())


def test_json_is_what_python_gives():
    table = wg.read_table("demo:iris")
    asked = dict.fromkeys(["shuffled", "spread", "curve", "bayes"], True)
    profile = wg.measure(table.X, table.y, measures="kDN,fisher", repeats=2, **asked)
    found = json.loads(woodgrain(f"{RESAMPLED} --json").stdout)
    assert found == json.loads(profile.to_json())
    assert all(found[part] for part in asked)


def test_the_summary_shows_each_part_that_was_asked_for():
    text = flat(woodgrain(RESAMPLED).stdout)
    assert "kDN 0.0547 high" in text
    assert "virginica 50 0.0960" in text
    assert "versicolor / virginica 100 4.28" in text
    assert "labels shuffled p on random halves" in text
    assert "on this many rows 36 75 150" in text
    assert "nearest neighbour 2.4% 4.7%" in text


def test_long_work_is_announced_beside_the_json(monkeypatch):
    monkeypatch.setattr(cost, "PATIENCE", 1e-9)
    result = woodgrain("measure demo:iris --measures N3 --json")
    assert "--max-rows" in result.stderr
    assert json.loads(result.stdout)["rows"] == 150


@pytest.mark.parametrize("catalogue", [*BY_TASK.values(), *ROWS_BY_TASK.values()])
def test_explain_gives_each_formula_and_source(catalogue):
    for name, entry in catalogue.items():
        text = flat(woodgrain(f"explain {name}").stdout)
        assert f"Formula {entry.formula}" in text
        assert f"Source {entry.source}" in text


def test_explain_states_the_limit_of_clscoef():
    assert "Exact up to 10,000 rows a class" in flat(woodgrain("explain ClsCoef").stdout)


def test_the_reference_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "scripts" / "measure_reference.py"))
    page = script["PAGE"].read_text("utf-8")
    assert page == script["refreshed"](page), "run python scripts/measure_reference.py"
    for by_task in (BY_TASK, ROWS_BY_TASK):
        assert all(f"| `{name}` |" in page for names in by_task.values() for name in names)


@pytest.mark.parametrize("name", SETS)
def test_explain_lists_a_set(name):
    starts = [
        line.split()[0] for line in woodgrain(f"explain {name}").stdout.splitlines() if line.strip()
    ]
    assert tuple(word for word in starts if word in MEASURES) == SETS[name]


def test_explain_gives_a_methods_own_parameters_and_one_summary():
    text = flat(woodgrain("explain narrow-forest").stdout)
    assert "ObliqueForestClassifier(rules='canonical', max_features='sqrt')" in text
    assert "default='sqrt'" in text
    assert "also cuts along" not in text
    assert flat(woodgrain("explain subspace").stdout).count("own random columns") == 1


def test_no_heading_is_broken_to_fit():
    text = woodgrain("measure demo:breast-cancer --measures all").stdout
    (heading,) = (line for line in text.splitlines() if line.startswith("class "))
    assert "nn_nonlinearity" in heading.split() and set(heading.split()[2:]) <= set(MEASURES)
