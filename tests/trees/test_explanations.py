"""Printed rules, paths, plots and importances."""

import math
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_iris

import woodgrain as wg
from tests.trees.samples import awkward, mixed_table
from woodgrain.data.encoder import Encoder
from woodgrain.tree.base import TreeRegressor
from woodgrain.tree.importing import imported_trees


def follow_by_hand(text, row):
    """The class that the printed rules give a row, read from the text alone."""
    fills = re.search(r"A missing number counts as: (.*)\.$", text, re.M)
    fills = dict(pair.split(" = ") for pair in fills[1].split(", ")) if fills else {}
    cells = {
        name: float(fills.get(name, fills.get(f"`{name}`", "nan"))) if pd.isna(cell) else cell
        for name, cell in row.items()
    }

    def holds(question):
        question = re.sub(r"\[([^]]*)\]", lambda found: str(int(holds(found[1]))), question)
        if " <= " not in question:
            name, _, values = question.partition(" is ")
            return ("missing" if pd.isna(row[name]) else repr(row[name])) in values.split(" or ")
        formula = re.sub(r"`([^`]*)`", r"cells['\1']", question)
        return eval(formula, {"exp": math.exp, "cells": cells, **cells})

    lines, at, indent = text.splitlines(), 0, 0
    while True:
        said = re.sub(r"^([│ ]*[├└]─ (yes|no): |\(\d+\) )", "", lines[at])
        if further := re.fullmatch(r"go on at (\(\d+\)), below", said):
            at, indent = next(i for i, line in enumerate(lines) if line.startswith(further[1])), 0
        elif said.endswith(" ?"):
            mark = "├─ yes" if holds(said[:-2]) else "└─ no"
            at = next(i for i in range(at + 1, len(lines)) if lines[i][indent:].startswith(mark))
            indent += 3
        else:
            return said.removeprefix("answer ").rpartition(" (")[0]


RULES = ("column", "canonical", "kernel", "voronoi", "ball", "simplex")


@pytest.mark.parametrize(
    "model",
    [
        wg.ObliqueTreeClassifier(),
        wg.SubspaceForestClassifier(1, augment=True, random_state=0),
        *(wg.ObliqueForestClassifier(1, rules=rule, random_state=0) for rule in RULES),
    ],
    ids=["tree", "augmented", *RULES],
)
def test_printed_rules_give_the_models_answer(model):
    text = model.fit(*mixed_table(120)).to_text()
    new = mixed_table(60, seed=1)[0]
    new.loc[:5, "colour"] = "unseen"
    assert [follow_by_hand(text, row) for row in new.to_dict("records")] == model.predict(
        new
    ).tolist()


def test_deep_branches_continue_below():
    X, y = pd.DataFrame({"x": np.arange(60.0)}), np.array(["a", "b"] * 30)
    text = wg.ObliqueForestClassifier(1, rules="column", bootstrap=False).fit(X, y).to_text()
    assert "go on at" in text
    assert [follow_by_hand(text, {"x": x}) for x in X["x"]] == y.tolist()


def test_a_small_tree_reads_plainly():
    X = pd.DataFrame({"price ($)": [2.4, 2.4, 2.5, 2.5, 9.0, 9.0]})
    model = wg.ObliqueTreeClassifier().fit(X, ["no", "no", "yes", "yes", "yes", "yes"])
    assert model.to_text() == (
        "`price ($)` <= 2.45 ?\n├─ yes: answer no (100%; 2 rows)\n"
        "└─ no: answer yes (100%; 4 rows)\n\n"
        "A missing number counts as: `price ($)` = 2.5."
    )
    path = "`price ($)` <= 2.45 ?\n  no: `price ($)` = 3\nSo: yes (100%; 4 rows)"
    for row in ({"price ($)": 3}, [3], pd.Series({"price ($)": 3}), X[:1] + 0.6):
        assert model.explain_row(row) == path
    assert "rounded" in model.to_text(digits=1)
    assert model.to_text(max_depth=0) == "more questions, leaning to yes (67%; 6 rows)"
    assert model.decision_path(X[1:3]).toarray().tolist() == [[1, 1, 0], [1, 0, 1]]
    with pytest.raises(wg.InputError, match="has 1 tree"):
        model.to_text(1)


def test_split_importances_are_scikit_learns_on_single_columns():
    from sklearn.tree import DecisionTreeClassifier

    X, y = awkward("smooth", 0, rows=400)
    ours = wg.ObliqueForestClassifier(
        1, rules="column", max_features=None, bootstrap=False, max_depth=3
    )
    theirs = DecisionTreeClassifier(criterion="entropy", max_depth=3).fit(X, y)
    assert ours.fit(X, y).feature_importances_ == pytest.approx(theirs.feature_importances_)


def test_both_importances_find_the_columns_that_matter():
    X, y = mixed_table(600)
    forest = wg.ObliqueForestClassifier(40, oob_importance=True, random_state=0).fit(X, y)
    for importances in (forest.feature_importances_, forest.oob_importances_):
        assert set(X.columns[np.argsort(importances)[:2]]) == {"member", "noise"}
    assert forest.feature_importances_.sum() == pytest.approx(1)
    assert forest.oob_importances_[3:] == pytest.approx(0, abs=0.01)


def test_the_plot_shows_the_rules_as_text():
    X, y = load_iris(return_X_y=True, as_frame=True)
    X.columns = ["$a$", "b", "c", "d"]
    model = wg.ObliqueTreeClassifier().fit(X, y)
    texts = wg.plot_tree(model, max_depth=2).axes[0].texts
    assert sum("≤" in text.get_text() for text in texts) == model.to_text(max_depth=2).count(" ?")
    assert any("$a$" in text.get_text() for text in texts)
    assert not any(text.get_parse_math() for text in texts)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_printed_scores_of_logistic_regression_give_its_probabilities(classes):
    X, y = awkward("smooth", 0, classes=classes)
    X = X * [1e3, 1, 0.01, 1] + 5
    model = wg.make_classifier("logistic").fit(X, y)
    formulas = [line.partition(": ")[2] for line in model.to_text().splitlines()]
    cells = {f"x{j + 1}": X[0, j] for j in range(4)}
    odds = np.exp([eval(formula, cells) for formula in formulas])
    assert odds / odds.sum() == pytest.approx(model.predict_proba(X[:1])[0])


def test_a_boosters_tree_names_its_levels_and_says_where_missing_values_go():
    class Imported(TreeRegressor):
        def _learn_encoder(self, columns, weights):
            return Encoder.learn(columns, "none", keep_missing=True, ordinal=True)

        def _fit(self, data):
            leaves = [-1] * 4
            self._trees = imported_trees(
                sizes=[7],
                left=[1, 3, 5, *leaves],
                right=[2, 4, 6, *leaves],
                column=[0, 1, 0, *leaves],
                threshold=[2.5, 0, np.inf, *leaves],
                missing_left=[True] + [False] * 6,
                level_sets={1: [0b101]},
                weights=[4, 2, 2, 1, 1, 1, 1],
                values=[0, 0, 0, 1.5, 2, 3, 4],
                outputs=[0],
                n_outputs=1,
            )

    X = pd.DataFrame({"age": [2.5, np.nan, 3], "town": ["c", "b", "a"]})
    model = Imported().fit(X, [1.0, 2, 3])
    assert model.predict(X).tolist() == [1.5, 2, 3]
    assert model.to_text().splitlines() == [
        "age <= 2.5 or is missing ?",
        "├─ yes: town is 'a' or 'c' ?",
        "│  ├─ yes: add 1.5 to the sum (1 row)",
        "│  └─ no: add 2 to the sum (1 row)",
        "└─ no: age is not missing ?",
        "   ├─ yes: add 3 to the sum (1 row)",
        "   └─ no: add 4 to the sum (1 row)",
        "",
        'A missing number answers no, unless the question says "or is missing".',
    ]
    answers = model.explain_row(X.iloc[[1]]).splitlines()[1::2]
    assert answers == ["  yes: age is missing", "  no: town = 'b'"]
