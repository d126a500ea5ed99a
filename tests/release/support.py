"""The table, the results and the command that these tests share."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from typer.testing import CliRunner

import woodgrain as wg
from woodgrain.cli.app import app

HERE = Path(__file__).parent
SURFACE = json.loads((HERE / "surface.json").read_text("utf-8"))
TABLE = HERE / "table.csv"  # 90 rows of three overlapping classes, with a category and gaps


def run(*words):
    """What a command prints. It must succeed."""
    done = CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)
    assert done.exit_code == 0, (words, done.output)
    return done.stdout


def table():
    frame = pd.read_csv(TABLE)
    return frame.drop(columns="kind"), frame["kind"]


@cache
def fitted(method):
    model = wg.make_classifier(method, random_state=0)
    if "n_estimators" in model.get_params():
        model.set_params(n_estimators=8)
    X, y = table()
    return model.fit(X[:75], y[:75])


RESULTS = {
    "read_table": lambda X, y: wg.read_table(TABLE),
    "measure": lambda X, y: wg.measure(X, y, measures="all"),
    "measure-judged": lambda X, y: wg.measure(
        X, y, measures="N1,N3", shuffled=True, spread=True, curve=True, bayes=True, repeats=3
    ),
    "hardness": lambda X, y: wg.hardness(X, y),
    "compare": lambda X, y: wg.compare(X, y),
    "compare-groups": lambda X, y: wg.compare(
        X, y, methods=["tree", "logistic"], groups=np.arange(len(y)) // 3
    ),
    "advise": lambda X, y: wg.advise(X, y),
    "analyze": lambda X, y: wg.analyze(X, y),
    "evaluate": lambda X, y: wg.evaluate(fitted("oblique-forest"), X, y),
    "drift": lambda X, y: wg.drift(fitted("oblique-forest"), X),
    "study": lambda X, y: wg.study({"plants": (X, y)}),
    "consistency": lambda X, y: wg.consistency("histogram", sizes=[40, 80], test_rows=200),
}


@cache
def result(name):
    return RESULTS[name](*table())


def leaves(value, path=()):
    """Each value of a JSON document, with the keys and positions that lead to it."""
    if isinstance(value, dict | list) and value:
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, (*path, key))
    else:
        yield path, value
