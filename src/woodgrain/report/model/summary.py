"""A fitted model, summed up for a terminal."""

from typing import Any

import numpy as np
from rich.console import Group, RenderableType

from woodgrain.evaluation.evaluate import Evaluation
from woodgrain.models.additive.model import Additive
from woodgrain.report.comparison import lowest_recall
from woodgrain.report.evaluation.summary import score_table
from woodgrain.report.formats import number, percent
from woodgrain.report.model.wording import decision_rule, description, made_of_trees, title
from woodgrain.report.terminal import name, table, words

_MOST_COLUMNS = 12


def model_summary(model: Any, importances: bool = True) -> RenderableType:
    evaluation: Evaluation | None = getattr(model, "evaluation_", None)
    lines: list[RenderableType] = [words(title(model), "bold"), *map(words, description(model))]
    if evaluation and (expected := evaluation.expected):
        heading = f"{expected.held_out} ({expected.rows:,} rows tested) it scores:"
        lines += ["", words(heading), score_table(expected)]
    elif hasattr(model, "oob_score_") and made_of_trees(model):
        lines.append(words(_out_of_bag(model)))
    if rule := decision_rule(model, evaluation):
        lines += ["", words(rule)]
    elif evaluation is not None and evaluation.recalls:
        lines += ["", words(f"Its lowest recall is {lowest_recall(evaluation.recalls)}.")]
    if importances and np.any(getattr(model, "feature_importances_", 0)):
        hint = "Gain flatters columns of many values. explain --html shows their effects."
        if isinstance(model, Additive):
            hint = "explain prints each column's effect, and explain --html draws them."
        lines += ["", _importances(model), words(hint, "dim")]
    return Group(*lines)


def _out_of_bag(model: Any) -> str:
    if not hasattr(model, "classes_"):
        return f"Out of bag its R² is {number(model.oob_score_)}."
    wrong, baseline = percent(1 - model.oob_score_), percent(model._grown().baseline)
    return f"Out of bag it gets {wrong} wrong; the baseline is {baseline}."


def _importances(model: Any) -> RenderableType:
    what = "the effects" if isinstance(model, Additive) else "the cuts' gain"
    kinds = {f"share of {what}": model.feature_importances_}
    if hasattr(model, "oob_importances_"):
        lost = "certainty" if hasattr(model, "classes_") else "R²"
        kinds[f"{lost} lost when shuffled"] = model.oob_importances_
    order = np.argsort(-[*kinds.values()][-1], kind="stable")
    rows: list[list[object]] = [
        [name(model._encoder.names[j], 40), *(percent(values[j]) for values in kinds.values())]
        for j in order[:_MOST_COLUMNS]
    ]
    if len(order) > _MOST_COLUMNS:
        rest = model.feature_importances_[order[_MOST_COLUMNS:]]
        rows.append([f"({len(rest):,} more)", percent(rest.sum())])
    return table(["column", *kinds], rows, "lr")
