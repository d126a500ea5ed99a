"""A linear model's weights, one term to a line, in the user's units."""

from typing import Any

import numpy as np
import pandas as pd

from woodgrain.data.dates import DAY
from woodgrain.data.graph import Exp, Linear, NoGraph, Softmax
from woodgrain.data.steps import Filled, Missing, Number, OneHot
from woodgrain.models.additive.frames import MISSING, OTHER
from woodgrain.serving.contributions.columns import Reference
from woodgrain.tree.wording import Wording


def linear_part(model: Any) -> Linear | None:
    try:
        node = model._graph()
    except NoGraph:
        return None
    node = node.scores if isinstance(node, Softmax | Exp) else node
    return node if isinstance(node, Linear) else None


def coefficients(node: Linear, model: Any, whole: Any) -> tuple[pd.DataFrame, list[str]]:
    """A frame of ``term, level`` and a weight for each output, and notes on how to read it.

    Of two classes there is one weight, for the positive class of `whole`. A category's levels are
    set against its commonest.
    """
    encoder, weights = node.encoder, node.weights
    intercept = node.intercept - (0 if node.centre is None else node.centre @ weights)
    labels = [repr(str(label)) for label in getattr(model, "classes_", [""])]
    if len(labels) == 2:
        contrast = np.array([[1.0], [-1.0]]) * (1 if whole._positive == 0 else -1)
        weights, intercept, labels = weights @ contrast, intercept @ contrast, ["weight"]
    elif not hasattr(model, "classes_"):
        intercept = intercept + model._output.shift
    weights = weights / encoder.coded_unit[:, None]
    intercept = intercept - encoder.coded_offset @ weights
    shares = Reference(whole).mean(encoder) if node.centre is None else node.centre

    lines, words, fills = [], Wording(encoder, encoder.terms, 6), []
    for step, span in encoder.spans.items():
        name, own = encoder.names[step.sources[0]], weights[span]
        if isinstance(step, OneHot):
            levels = [level or MISSING for level in step.levels(encoder.schema)]
            usual = int(shares[span].argmax())
            intercept = intercept + own[usual]
            lines.append((name, f"{levels[usual]} (reference)", *0 * own[usual]))
            lines += [(name, v, *own[k] - own[usual]) for k, v in enumerate(levels) if k != usual]
            lines.append((name, OTHER, *-own[usual]))
        elif isinstance(step, Missing):
            lines.append((name, MISSING, *own[0]))
        elif isinstance(step, Number) and not (kind := encoder.schema.kinds[step.source]).plain:
            lines.append((name, "days since 1970" if kind.dated else "days", *own[0] * DAY))
        else:
            lines += [(t, "", *w) for t, w in zip(encoder.coded_names[span], own, strict=True)]
        if isinstance(step, Filled) and not np.isnan(step.fill):
            fills.append(words.cell(span.start, step.fill))
    frame = pd.DataFrame(
        [("(intercept)", "", *intercept), *lines], columns=["term", "level", *labels]
    )
    return frame, [f"A missing number counts as: {', '.join(fills)}."] if fills else []
