"""The additive and linear models as tables and sentences, for the terminal and the page alike."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from woodgrain._base.words import UNDEFINED, counted, minus, percent
from woodgrain.data.graph import Linear
from woodgrain.models.additive import frames
from woodgrain.models.additive.model import Additive
from woodgrain.models.additive.scorecard import POINTS_TO_DOUBLE
from woodgrain.report.formats import Listing, number
from woodgrain.serving.coefficients import coefficients, linear_part
from woodgrain.serving.constraints import direction

_MOST_CLASSES = 6
_PROBABILITIES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 0.9, 0.99)


def listings(model: Any, whole: Any, digits: int | None = None) -> list[Listing]:
    """For `whole`, or a member of it. A model of another kind has none."""
    if isinstance(model, Additive):
        return scorecard(model) if model.points else _shapes(model, whole)
    return [] if (node := linear_part(model)) is None else [_linear(node, model, whole, digits)]


def sum_of(model: Any, whole: Any) -> str:
    """What the terms add up to."""
    if hasattr(model, "classes_"):
        if len(model.classes_) != 2:
            return "each class's score, of which the highest wins"
        return f"the log-odds of {_positive(whole)!r}"
    output = model._output
    what = "the prediction" if output.exposure is None else "the predicted rate"
    if output.log1p:
        what = f"the logarithm of 1 plus {what}"
    elif _logged(model):
        what = f"the logarithm of {what}"
    if (trend := model._trend) is None:
        return what
    scaled = trend.multiplies and not _logged(model)
    return f"{what} (before a trend in time {'multiplies it' if scaled else 'is added'})"


def constraints(model: Any) -> list[str]:
    """A sentence for each direction that the model is held to."""
    by_way: dict[tuple[str, bool], list[str]] = {}
    for j, sign in model._constraints.items():
        way = direction(model, sign, getattr(model, "_positive", None))
        by_way.setdefault(way, []).append(repr(model._encoder.names[j]))
    return [
        f"{subject[0].upper()}{subject[1:]} can only {'rise' if rises else 'fall'} with "
        f"{', '.join(names)}."
        for (subject, rises), names in by_way.items()
    ]


def size_of(model: Additive) -> str:
    pairs = sum(len(term.axes) > 1 for term in model._tables.terms)
    singles = len(model._tables.terms) - pairs
    if model.points:
        return f"a scorecard of {counted(singles, 'column')}"
    return f"{counted(singles, 'shape')} and {counted(pairs, 'pair')}"


def scorecard(model: Additive) -> list[Listing]:
    """The points, and for classes what their total means."""
    card = model.scorecard()
    base, unit = card.attrs["base"], card.attrs["unit"]
    rows = _once_each([[name, text, str(points)] for name, text, points in card.to_numpy()])
    lead = "Give a row the points of one bin in each column, and add them up."
    if not hasattr(model, "classes_"):
        rule = f"{sum_of(model, model)} is {minus(f'{base:.10g}')} + {unit:g} × the total"
        notes = (f"Then {rule}.", *_bounds(model), *_card_costs(model))
        return [Listing(lead, ["column", "bin", "points"], rows, 2, notes)]
    even, label = round(-base / unit), _positive(model)
    most = card.groupby("column")["points"].max().sum()
    totals = {0, most, *np.round(even + logit(_PROBABILITIES) / unit).clip(0, most).astype(int)}
    rule = (
        f"The probability of {label!r} is 1 / (1 + 2^(({minus(str(even))} − total) / "
        f"{POINTS_TO_DOUBLE})), so every {POINTS_TO_DOUBLE} points double its odds."
    )
    scale = [[str(total), percent(expit((total - even) * unit))] for total in sorted(totals)]
    return [
        Listing(f"{lead} More make {label!r} likelier.", ["column", "bin", "points"], rows, 2),
        Listing(rule, ["total", "probability"], scale, 0, _card_costs(model)),
    ]


def _card_costs(model: Additive) -> tuple[str, ...]:
    card = model._checked_card()
    if not len(card.losses) or not card.losses[0] > 0:
        return ()
    _, binned, rounded = (percent(loss / card.losses[0] - 1) for loss in card.losses)
    cost = (
        f"Beside that of the whole additive model, the held-out loss changes by {binned} with only "
        f"these columns and bins, and by {rounded} once the points are rounded too."
    )
    if len(card.aucs):
        cost = (
            "On held-out rows the ROC AUC is {:.4f} for the whole additive model, {:.4f} with only "
            "these columns and bins, and {:.4f} once the points are rounded."
        ).format(*card.aucs)
    other = "predict answers by the whole model. To answer by this table, run fit --scorecard."
    return (cost,) if model.points else (cost, other)


def _shapes(model: Additive, whole: Any) -> list[Listing]:
    encoder, tables, labels = model._encoder, model._tables, model._orientation[1][:_MOST_CLASSES]
    sign = -1 if getattr(whole, "_positive", None) == 0 and not labels else 1
    singles = [term for term in tables.terms if len(term.axes) == 1]
    digits = _decimals(max((term.size for term in tables.terms), default=1))
    rows = []
    for term in singles:
        few = frames.in_few_bins(term)
        for k, text in frames.bins_of(few.axes[0], encoder)["bin"].items():
            if few.shares[k]:
                effects = [_signed(sign * value, digits) for value in few.values[k, :_MOST_CLASSES]]
                margin = (
                    UNDEFINED
                    if few.errors is None
                    else f"{frames.Z * few.errors[k, 0]:,.{digits}f}"
                )
                cells = [frames.name_of(term.axes[0], encoder), text, percent(few.shares[k], 0)]
                rows.append([*cells, *effects, *[margin] * (not labels)])
    starts = np.atleast_1d(
        model.intercept_ if labels else sign * model._orientation[0] * model.intercept_
    )
    start = ", ".join(_signed(value, digits) for value in starts[:_MOST_CLASSES])
    lead = f"From {start}, each column adds its effect to {sum_of(model, whole)}."
    note = (
        "Like bins are joined here, and their mean effect is shown. A value of a kind that is not "
        "listed adds 0. explain --html draws every bin."
    )
    headings = [*map(str, labels)] or ["effect", "± (90%)"]
    found = [Listing(lead, ["column", "bin", "rows", *headings], _once_each(rows), 2, (note,))]
    if pairs := tables.terms[len(singles) :]:
        sizes = [
            [*(frames.name_of(axis, encoder) for axis in term.axes), f"{term.size:,.{digits}f}"]
            for term in pairs
        ]
        lead = "These pairs add what neither of their columns explains alone."
        found.append(Listing(lead, ["column", "with", "mean size"], sizes, 2))
    return found


def _linear(node: Linear, model: Any, whole: Any, digits: int | None) -> Listing:
    table, fills = coefficients(node, model, whole)
    weights = table.columns[2:][:_MOST_CLASSES]
    factors = len(weights) == 1 and (hasattr(model, "classes_") or _logged(model))

    def cells(line: pd.Series) -> list[str]:
        own = [number(line[name], digits or 4) for name in weights]
        own += [number(np.exp(min(line[weights[0]], 700)), digits or 4)] * factors
        return [line["term"], line["level"], *own]

    factor = "odds ratio" if hasattr(model, "classes_") else "factor"
    headings = ["term", "", *(weights if len(weights) > 1 else ["weight"]), *[factor] * factors]
    lead = (
        f"These terms add up to {sum_of(model, whole)}. A number's weight is for each unit of it."
    )
    rows = _once_each([cells(line) for _, line in table.iterrows()])
    return Listing(lead, headings, rows, 2, (*fills, *_limits(model), *_bounds(model)))


def _limits(model: Any) -> tuple[str, ...]:
    if (margin := model.max_extrapolation) is None:
        return ()
    return (f"A value counts as at most {margin:g} times its training range beyond that range.",)


def _bounds(model: Any) -> tuple[str, ...]:
    if hasattr(model, "classes_"):
        return ()
    ends = {"at least": model._output.low, "at most": model._output.high}
    said = [f"{words} {number(end, 6)}" for words, end in ends.items() if np.isfinite(end)]
    return (f"The prediction is kept to {' and '.join(said)}.",) if said else ()


def _logged(model: Any) -> bool:
    return getattr(model, "_logged", False) or model._objective.link == "log"


def _positive(model: Any) -> str:
    return str(model.classes_[0 if model._positive == 0 else 1])


def _once_each(rows: list[list[str]]) -> list[list[str]]:
    """A name in the first cell stands only on its first line."""
    before = [None, *(row[0] for row in rows)]
    return [
        ["" if row[0] == last else row[0], *row[1:]]
        for row, last in zip(rows, before, strict=False)
    ]


def _decimals(size: float) -> int:
    return int(np.clip(1 - np.floor(np.log10(size or 1)), 0, 12))


def _signed(value: float, digits: int) -> str:
    return minus(f"{round(value, digits) + 0.0:+,.{digits}f}")
