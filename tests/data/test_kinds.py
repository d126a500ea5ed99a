"""A new kind of column is one class and one line of registration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import woodgrain as wg
from woodgrain.data import cells, steps
from woodgrain.data.kinds import KINDS
from woodgrain.data.kinds.base import Converted
from woodgrain.data.kinds.category import CategoryKind
from woodgrain.serving.predicting import Scorer


@dataclass(frozen=True, eq=False)
class Depth(steps.Filled):
    def encode(self, inputs, out):
        depths = [level.count("/") for level in inputs.columns.levels[self.source]]
        codes = np.nan_to_num(inputs.values[:, self.source], nan=-1).astype(int)
        out[:, 0] = np.array([*depths, self.fill])[codes]

    def terms(self, schema):
        return [f"depth({schema.names[self.source]})"]

    def fits(self, schema):
        return True


class PathKind(CategoryKind):
    name = "path"

    def read(self, name, column, held, declared, reader):
        if held == "text" and column.str.startswith("/").all():
            values, levels = cells.as_category(column)
            return Converted(values, levels=levels)

    def learn(self, columns, j, ordinal):
        return (), [Depth(j, np.nan)]

    def has_levels(self, levels):
        return levels == ()


@pytest.fixture(autouse=True)
def registered(monkeypatch):
    others = dict(KINDS)
    for name in others:
        monkeypatch.delitem(KINDS, name)
    for name, kind in ({"path": PathKind()} | others).items():
        monkeypatch.setitem(KINDS, name, kind)
    monkeypatch.setitem(steps.STEPS, "depth", Depth)
    yield
    monkeypatch.undo()
    for name in others:  # in their first order
        KINDS[name] = KINDS.pop(name)


@pytest.mark.parametrize("method", ["cart", "logistic", "boosted-forest"])
def test_it_is_learnt_stored_printed_and_read_from_a_file(method, tmp_path):
    depths = np.arange(160) % 4 + 1
    X = pd.DataFrame({"page": [f"/{k}" * depth for k, depth in enumerate(depths)]})
    wg.save(wg.make_classifier(method).fit(X[:120], depths[:120] > 2), tmp_path / "m.wg")
    model = wg.load(tmp_path / "m.wg")
    assert model.score(X[120:], depths[120:] > 2) == 1 and "depth(page)" in model.to_text()
    X[120:].to_csv(tmp_path / "new.csv", index=False)
    (answers,) = Scorer(model, str(tmp_path / "new.csv")).frames()
    assert answers["prediction"].tolist() == (depths[120:] > 2).tolist()
